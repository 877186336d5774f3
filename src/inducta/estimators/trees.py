"""The tree learners as scikit-learn classifiers."""

from inducta.estimators.base import Classifier, estimator
from inducta.trees.options import ID3


@estimator
class ID3Classifier(Classifier, ID3):
    pass
