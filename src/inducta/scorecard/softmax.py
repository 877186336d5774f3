"""The log loss of several classes, summed over covariate patterns, with its derivatives.

A score is a natural logarithm of odds. The first scores are the classes' starting ones, and the
rules' follow.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inducta.compute.intrinsics import lowest_one, unsigned
from inducta.compute.kernels import inner, kernel
from inducta.compute.threads import in_parallel
from inducta.core.arrays import Floats, Ints
from inducta.scorecard.patterns import BITS, Patterns
from inducta.scorecard.penalty import Penalty
from inducta.scorecard.quadratic import Expansion

UNLIKELY = 0.002
_START_RIDGE = 1e-3  # keeps the score of a class with no rows finite
_NEAR = 0.7
"""Scores that have all moved by less may keep their hessian."""
_PATTERNS_PER_PART, _MAX_PARTS = 3_000, 4
_PATTERNS_LOOKED_AT = 500


class SoftmaxLoss:
    """Called on some scores, it is the objective: their log loss plus the penalty on them."""

    def __init__(
        self, patterns: Patterns, n_classes: int, targets: Sequence[int], penalty: Penalty
    ) -> None:
        """`targets` are the rules' classes."""
        self.patterns, self.n_classes, self.penalty = patterns, n_classes, penalty
        self.classes = np.array([*range(n_classes), *targets], dtype=np.int64)
        self.probabilities = np.empty((len(patterns.y), n_classes))
        """Each pattern's, at the scores that were last given."""
        self._known: tuple[Floats, Floats] | None = None
        self._turned, self._turn = patterns, None
        if len(patterns.y) > _PATTERNS_PER_PART:
            self._turned, self._turn = _with_common_rules_turned(patterns, n_classes, targets)

    def __call__(self, scores: Floats) -> Expansion:
        """The hessian is most of the work, and is kept while the scores stay near."""
        if self._known and np.abs(scores - self._known[0]).max() < _NEAR:
            expansion = self._summed(scores, order=1)._replace(hessian=self._known[1])
        else:
            expansion = self.unpenalised(scores)
            self._known = scores.copy(), expansion.hessian
        return expansion.plus(*self.penalty_at(scores))

    def value_at(self, scores: Floats) -> float:
        return self.nats_at(scores) + self.penalty_at(scores)[0]

    def nats_at(self, scores: Floats) -> float:
        return self._summed(scores, order=0).value

    def unpenalised(self, scores: Floats) -> Expansion:
        return self._summed(scores, order=2)

    def penalty_at(self, scores: Floats) -> tuple[float, Floats, Floats]:
        """Its cost, slopes and ridges. Only the differences between starting scores count."""
        starts, rules = scores[: self.n_classes], scores[self.n_classes :]
        starts, (costs, ridges) = starts - starts.sum() / len(starts), self.penalty.at(rules)
        cost = costs.sum() + _START_RIDGE * (starts @ starts) / 2
        ridges = np.concatenate([[_START_RIDGE] * self.n_classes, ridges])
        return float(cost), ridges * np.concatenate([starts, rules]), ridges

    def _summed(self, scores: Floats, order: int) -> Expansion:
        """With the derivatives up to an order. The others are 0."""
        if (turn := self._turn) is None:
            return self._of_part(scores, order, (0, len(self.patterns.y)))
        height = len(self.patterns.y)
        n_parts = min(height // _PATTERNS_PER_PART + 1, _MAX_PARTS)  # whatever the threads
        spans = pairwise(height * part // n_parts for part in range(n_parts + 1))
        parts = in_parallel(partial(self._of_part, turn @ scores, order), spans, height * len(turn))
        value, gradient, hessian = (sum(each[1:], each[0]) for each in zip(*parts, strict=True))
        return Expansion(value, gradient @ turn, turn.T @ hessian @ turn if order > 1 else hessian)

    def _of_part(self, scores: Floats, order: int, span: tuple[int, int]) -> Expansion:
        gradient, lower = np.zeros(len(scores)), np.zeros((len(scores), len(scores)))
        work = Workspace(*np.empty((5, len(scores)), dtype=np.int64))
        nats = _log_loss(
            self._turned,
            *span,
            self.classes,
            scores,
            order,
            self.probabilities,
            gradient,
            lower,
            work,
        )
        return Expansion(nats, gradient, lower + lower.T - np.diag(lower.diagonal()))


def _with_common_rules_turned(
    patterns: Patterns, n_classes: int, targets: Sequence[int]
) -> tuple[Patterns, Floats]:
    """A rule that fits most patterns gives way to its opposite, which is much less work.

    Also returns the matrix that gives the scores which then say the same.
    """
    some = patterns.fits[:, :: len(patterns.y) // _PATTERNS_LOOKED_AT + 1]
    flips, turn = np.zeros((len(some), 1), np.uint16), np.eye(n_classes + len(targets))
    for rule, target in enumerate(targets):
        word, bit, term = rule // BITS, 1 << rule % BITS, n_classes + rule
        if 2 * np.count_nonzero(some[word] & bit) > some.shape[1]:
            flips[word] |= bit
            turn[term, term], turn[target, term] = -1, 1
    return patterns._replace(fits=patterns.fits ^ flips), turn


class Workspace(NamedTuple):
    """The terms that fit one pattern: the classes' starts, and then rules."""

    fitting: Ints
    earlier: Ints
    """For each term, the one before it that is of the same class, or -1."""
    latest: Ints
    likely: Ints
    likely_classes: Ints


@kernel
def _log_loss(
    patterns: Patterns,
    start: int,
    stop: int,
    classes: Ints,
    scores: Floats,
    order: int,
    probabilities: Floats,
    gradient: Floats,
    hessian: Floats,
    work: Workspace,
) -> float:
    """The loss of some patterns.

    It also fills in their probabilities and, as the order asks, the gradient and the hessian's
    lower triangle.
    """
    loss = 0.0
    for pattern in range(start, stop):
        p, label, weight = probabilities[pattern], patterns.y[pattern], patterns.weights[pattern]
        n_fitting = _add_scores(patterns.fits, pattern, classes, scores, p, work)
        top = -math.inf
        for c in range(len(p)):
            top = max(top, p[c])
        own, total = p[label] - top, 0.0
        for c in range(len(p)):
            p[c] = math.exp(p[c] - top)
            total += p[c]
        for c in range(len(p)):
            p[c] /= total
        loss += weight * (math.log(total) - own)
        for at in range(n_fitting if order > 0 else 0):
            term = work.fitting[at]
            gradient[term] += weight * (p[classes[term]] - (classes[term] == label))
        if order > 1:
            _add_to_hessian(p, weight, classes, n_fitting, work, hessian)
    return loss


@inner
def _add_scores(
    fits: Ints, pattern: int, classes: Ints, scores: Floats, totals: Floats, work: Workspace
) -> int:
    """Find each class's total score, and list the terms that fit. Returns their number."""
    n_fitting = n_classes = len(totals)
    for c in range(n_classes):
        totals[c] = scores[c]
        work.fitting[c], work.latest[c], work.earlier[c] = c, c, -1
    for at in range(len(fits)):
        word = unsigned(fits[at, pattern])
        while word:
            term = n_classes + BITS * at + lowest_one(word)
            c = classes[term]
            totals[c] += scores[term]
            work.fitting[n_fitting] = term
            work.earlier[term], work.latest[c] = work.latest[c], term
            n_fitting += 1
            word &= word - unsigned(1)
    return n_fitting


@inner
def _add_to_hessian(
    p: Floats, weight: float, classes: Ints, n_fitting: int, work: Workspace, hessian: Floats
) -> None:
    """How a class that is UNLIKELY competes with others is left out of the hessian.

    That keeps many classes cheap, and does not move the optimum.
    """
    n_likely = 0
    for at in range(n_fitting):
        term = other = work.fitting[at]
        c, row = classes[term], hessian[term]
        expected = weight * p[c]
        if p[c] > UNLIKELY:
            work.likely[n_likely], work.likely_classes[n_likely] = term, c
            n_likely += 1
            for place in range(n_likely):
                rival = work.likely_classes[place]
                covariance = expected * ((1 if rival == c else 0) - p[unsigned(rival)])
                row[unsigned(work.likely[place])] += covariance
        else:
            while other >= 0:
                row[other] += expected
                other = work.earlier[other]
