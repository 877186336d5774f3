"""One class against the rest: what a single rule is worth while all the others stand still."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from inducta.compute.kernels import kernel, summing
from inducta.core.arrays import Bools, Floats, Ints
from inducta.core.tolerances import SUM_ERROR
from inducta.model import Condition
from inducta.scorecard.gains import ALL_ROWS_UP_TO, GRADIENT, HESSIAN, Derivatives, NewtonStep
from inducta.scorecard.penalty import Penalty
from inducta.scorecard.quadratic import TOLERANCE, Expansion, minimise
from inducta.scorecard.sample import Premise

THINNING = 0.15
_SCORE = 1  # a rule is fitted as two amounts: the shift of its class's start, and its score
_CLOSELY, _ROUGHLY = 0.1, 0.25  # nats, before a last step; each proposal fits the shift again
_LEAST_HESSIAN = 1e-6


@dataclass(frozen=True, eq=False)
class DraftRule:
    """A rule, which adds its score to one class for the rows that it covers."""

    premise: Premise
    target: int
    cover: Bools
    score: float = 0.0
    given: tuple[Condition, ...] = ()
    """The conditions of a line that the user gave. It has no premise."""

    @cached_property
    def n_covered(self) -> int:
        return int(np.count_nonzero(self.cover))


@dataclass(frozen=True, eq=False)
class Proposal:
    """A rule at its best score, with the shift of its class's start and the loss that they save."""

    rule: DraftRule
    shift: float
    gain: float


@dataclass(frozen=True, eq=False)
class Margin:
    p: Floats
    """Each row's probability of the class."""
    hits: Floats
    """Each row's weight if it is of the class, and else 0."""
    weights: Floats
    by_weight: Ints
    """The rows, in order of weight."""
    penalty: Penalty

    def derivatives(self, uniform_draws: Floats) -> Derivatives:
        """Rows that are already well answered say little, so a big table's are mostly skipped.

        A row is kept with a chance in proportion to its gradient and hessian, and then stands for
        those left out. A gradient is less what the start would take up by itself.
        """
        p, hits, weights, rate = self.p, self.hits, self.weights, 1e300
        if len(p) > ALL_ROWS_UP_TO:
            rate = THINNING * len(p) / (float((weights * p) @ (1 - p)) + _LEAST_HESSIAN)
        kept, of_rows = np.empty(len(p), dtype=bool), np.empty((len(p), 2))
        _draw_rows(p, hits, weights, uniform_draws, rate, kept)
        rows = kept.nonzero()[0].astype(np.uint32)
        all_hessians = _fill_derivatives(p, hits, weights, rate, rows, of_rows)
        return Derivatives(kept, of_rows, NewtonStep(all_hessians, self.penalty.ridge))

    def propose(self, rule: DraftRule, shift: float = 0.0) -> Proposal:
        """The rule at its best, found from its present score and this shift."""
        guess = np.array([shift, rule.score])
        # A small table's passes are cheap, and its working may be checked by hand.
        tolerance = _CLOSELY if len(self.p) > ALL_ROWS_UP_TO else TOLERANCE
        fit = minimise(partial(self._objective, rule.cover), guess, (), tolerance, polish=True)
        shift, score = fit.amounts.tolist()
        return Proposal(replace(rule, score=score), shift, -fit.value)

    def without(self, rule: DraftRule) -> tuple["Margin", float]:
        """The margin if a rule were gone and the start shifted to suit, and that shift."""
        guess = np.array([0.0, -rule.score])
        fit = minimise(partial(self._objective, rule.cover), guess, [_SCORE], _ROUGHLY, polish=True)
        shift, score = fit.amounts.tolist()
        p = np.empty(len(self.p))
        _raise_probabilities(self.p, rule.cover, score, shift, p)
        return replace(self, p=p), shift

    def _objective(self, cover: Bools, amounts: Floats) -> Expansion:
        """How the log loss changes with a shift and a score, plus the penalty on that score."""
        (shift, score), totals = amounts.tolist(), np.empty(len(self.p))
        scored, gradient, hessian, gradient_inside, hessian_inside = _sum_derivatives(
            self.p, self.hits, self.weights, cover, score, shift, totals
        )
        lost = _sum_logarithms(totals, self.weights, self.by_weight) if shift or score else 0.0
        cost, ridge = self.penalty.at(score)
        return Expansion(
            float(lost - scored + cost),
            np.array([gradient, gradient_inside + ridge * score]),
            np.array([[hessian, hessian_inside], [hessian_inside, hessian_inside + ridge]]),
        )


@summing
def _sum_derivatives(
    p: Floats,
    hits: Floats,
    weights: Floats,
    cover: Bools,
    score: float,
    shift: float,
    totals: Floats,
) -> tuple[float, float, float, float, float]:
    """What the class's own rows score; the gradient and hessian of all rows; of those covered.

    It also fills `totals` with the factor by which each row's odds grow in all.
    """
    outside, inside, scored = math.exp(shift), math.exp(shift + score), 0.0
    gradient, hessian, gradient_inside, hessian_inside = 0.0, _LEAST_HESSIAN, 0.0, 0.0
    for row in range(len(p)):
        raised = p[row] * (inside if cover[row] else outside)
        totals[row] = total = max(1 - p[row] + raised, 1e-300)
        scored += hits[row] * (shift + score if cover[row] else shift)
        q = raised / total
        own_gradient, own_hessian = weights[row] * q - hits[row], weights[row] * q * (1 - q)
        gradient += own_gradient
        hessian += own_hessian
        gradient_inside += own_gradient if cover[row] else 0.0
        hessian_inside += own_hessian if cover[row] else 0.0
    return scored, gradient, hessian, gradient_inside, hessian_inside


@kernel
def _sum_logarithms(factors: Floats, weights: Floats, by_weight: Ints) -> float:
    """The weighted sum. Logarithms are slow, so factors of equal weight are multiplied first."""
    total, product, weight = 0.0, 1.0, 0.0
    for row in by_weight:
        if weights[row] != weight or not 1e-7 < product < 1e7:
            total += weight * math.log(product)
            product, weight = 1.0, weights[row]
        product *= factors[row]
    return total + weight * math.log(product)


@kernel
def _raise_probabilities(p: Floats, cover: Bools, score: float, shift: float, q: Floats) -> None:
    outside, inside = math.exp(shift), math.exp(shift + score)
    for row in range(len(p)):
        raised = p[row] * (inside if cover[row] else outside)
        q[row] = raised / (1 - p[row] + raised)


@kernel
def _draw_rows(
    p: Floats, hits: Floats, weights: Floats, uniform_draws: Floats, rate: float, kept: Bools
) -> None:
    for row in range(len(p)):
        expected = weights[row] * p[row]
        kept[row] = uniform_draws[row] < rate * (
            abs(expected - hits[row]) + expected * (1 - p[row])
        )


@kernel
def _fill_derivatives(
    p: Floats, hits: Floats, weights: Floats, rate: float, rows: Ints, derivatives: Floats
) -> float:
    all_gradients, all_hessians = 0.0, SUM_ERROR
    for row in rows:
        expected = weights[row] * p[row]
        gradient, hessian = expected - hits[row], expected * (1 - p[row])
        scale = 1 / max(min(1.0, rate * (abs(gradient) + hessian)), 1e-100)
        derivatives[row, GRADIENT], derivatives[row, HESSIAN] = gradient * scale, hessian * scale
        all_gradients += gradient * scale
        all_hessians += hessian * scale
    for row in rows:
        derivatives[row, GRADIENT] -= derivatives[row, HESSIAN] * (all_gradients / all_hessians)
    return all_hessians
