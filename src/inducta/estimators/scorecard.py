"""The scorecard as a scikit-learn classifier."""

from inducta.estimators.base import Classifier, estimator
from inducta.scorecard.options import Scorecard


@estimator
class ScorecardClassifier(Classifier, Scorecard):
    pass
