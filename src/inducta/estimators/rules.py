"""The rule learners as scikit-learn classifiers."""

from typing import Self

from inducta.estimators.base import Classifier, estimator
from inducta.fitting import judged
from inducta.rules.options import AQ, CN2, LEM2, VersionSpace
from inducta.rules.version_space import eliminate
from inducta.table import Table
from inducta.trace import Trace


@estimator
class CN2Classifier(Classifier, CN2):
    pass


@estimator
class AQClassifier(Classifier, AQ):
    pass


@estimator
class LEM2Classifier(Classifier, LEM2):
    pass


@estimator
class VersionSpaceClassifier(Classifier, VersionSpace):
    """Candidate elimination (Mitchell 1982).

    After `fit`, `specific_` is the boundary S as a `Complex`, `general_` lists G, and
    `n_hypotheses_` counts the version space. The last two are None if they are too large.
    """

    def _fit_table(self, table: Table) -> Self:
        super()._fit_table(table)
        found = eliminate(judged(table, self), Trace())
        self.specific_, self.n_hypotheses_ = found.complex(found.specific), found.n_hypotheses()
        self.general_ = None if found.general is None else list(map(found.complex, found.general))
        return self
