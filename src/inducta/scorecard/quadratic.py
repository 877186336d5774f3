"""The one fit of every card: a loss near its minimum is a quadratic in the amounts.

Newton's method finds that quadratic. Dropping an amount, keeping it to a sign and rounding it are
then all one move: hold it at some value, and let the others make up for that.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from inducta.core.arrays import Floats, Ints

TOLERANCE = 0.0025  # nats
_MAX_STEPS, _LONGEST_STEP = 100, 4.0
_MANY_NATS = 170
"""Past a loss of about this much, the tolerance grows with it."""
_DAMPING = 1e-7  # keeps the matrix invertible where weights dwarf the ridge
_NEARLY = 1e-6  # an inverse magnifies the error of a sum, and that must not choose between equals


class Expansion(NamedTuple):
    """A function's value at some amounts, with its first and second derivatives there."""

    value: float
    gradient: Floats
    hessian: Floats

    def plus(self, cost: float, slopes: Floats | float, ridges: Floats) -> "Expansion":
        """With a penalty in which each amount counts by itself."""
        return Expansion(self.value + cost, self.gradient + slopes, self.hessian + np.diag(ridges))


Objective = Callable[[Floats], Expansion]


class Quadratic(NamedTuple):
    """The best amounts, and the objective's value there."""

    amounts: Floats
    value: float
    covariance: Floats
    """How each amount would move if another were held off its best. It is 0 for those held."""

    @classmethod
    def about(cls, amounts: Floats, expansion: Expansion) -> "Quadratic":
        """The quadratic that has this expansion at these amounts."""
        covariance = np.asarray(np.linalg.inv(expansion.hessian), np.float64)
        step = covariance @ expansion.gradient
        value = expansion.value - float(step @ expansion.gradient) / 2
        return cls(amounts - step, value, covariance)

    @property
    def variances(self) -> Floats:
        return self.covariance.diagonal()

    @property
    def is_held(self) -> list[bool]:
        return (self.variances <= 0).tolist()

    @property
    def savings(self) -> Floats:
        """How much the value would rise without each amount."""
        return self.amounts**2 / np.where(self.variances > 0, 2 * self.variances, np.inf)

    def held(self, at: int, amount: float) -> "Quadratic":
        """The fit when one amount must have this value."""
        change, variance = amount - self.amounts[at], self.variances[at]
        if variance <= 0:
            variance = math.inf  # it is held already, so nothing else follows it
        pull = self.covariance[at] / variance
        amounts = self.amounts + pull * change
        covariance = self.covariance - np.outer(self.covariance[at], pull)
        amounts[at] = amount
        covariance[at] = covariance[:, at] = 0
        return Quadratic(amounts, self.value + change / variance * change / 2, covariance)

    def within(self, signs: Floats | Ints, least_z: Floats | float = 0.0) -> "Quadratic":
        """Amounts that go against their signs are held at 0, the worst first. 0 allows either.

        So is one that goes its own way by fewer standard errors than `least_z`.
        """
        fit = self
        while np.any(signs):
            z = np.sqrt(2 * fit.savings) * np.sign(fit.amounts * signs)
            shortfalls = np.where(fit.variances > 0, least_z - z, 0.0)
            if not shortfalls.max() > 0:
                break
            fit = fit.held(first_best(shortfalls), 0.0)
        return fit

    def pruned(
        self, value_at: Callable[[Floats], float], prices: Floats, at_least: int = 0
    ) -> tuple["Quadratic", dict[int, float]]:
        """Drop the amounts that earn less than their prices, or `at_least` the weakest few.

        The prices are those of the last amounts. Also returns what each that was dropped earned,
        by the position of its price.
        """
        fit, first, dropped = self, len(self.amounts) - len(prices), dict[int, float]()
        untried = np.ones(len(prices), dtype=bool)
        while untried.any():
            estimates = np.where(untried, fit.savings[first:], np.inf)
            must = len(dropped) < at_least
            at = first_best(-estimates if must else -estimates / prices)
            if estimates[at] >= prices[at] and not must:
                break
            untried[at] = False
            # The estimate is too low for a large amount, so the objective itself decides.
            without = fit.held(first + at, 0.0)
            earned = value_at(without.amounts) - fit.value
            if must or earned < prices[at]:
                fit, dropped[at] = without._replace(value=fit.value + earned), earned
        return fit, dropped

    def rounded(
        self,
        nearest: Callable[[int, float, float], float],
        positions: Iterable[int],
        signs: Floats | Ints | None = None,
        in_order: bool = False,
    ) -> Floats:
        """Round these amounts one by one, the surest first, so that the rest can make up for each.

        `nearest` takes an amount's position, its best value and its variance.
        """
        fit, waiting = self, list(positions)
        while waiting:
            at = waiting.pop(0 if in_order else first_best(-fit.variances[waiting]))
            best = fit if signs is None else fit.within(signs)
            fit = fit.held(at, nearest(at, float(best.amounts[at]), float(best.variances[at])))
        return fit.amounts


def minimise(
    objective: Objective,
    guess: Floats,
    held: Sequence[int] = (),
    tolerance: float = TOLERANCE,
    polish: bool = False,
) -> Quadratic:
    """Newton's method, until a step would gain less than the tolerance. `held` amounts stay put.

    That last step is taken only to `polish`. Without it, the objective was last given the result.
    """
    amounts, value, step = guess, math.inf, np.zeros(len(guess))
    for _ in range(_MAX_STEPS):
        expansion = objective(trial := amounts + step)
        if expansion.value > value:
            step /= 2
            continue
        amounts, value = trial, expansion.value
        expansion.hessian.flat[:: len(guess) + 1] *= 1 + _DAMPING
        fit = Quadratic.about(amounts, expansion)
        for at in held:
            fit = fit.held(at, amounts[at])
        if value - fit.value < tolerance * (1 + abs(value) / _MANY_NATS):
            break
        step = fit.amounts - amounts
        step *= _LONGEST_STEP / max(_LONGEST_STEP, *map(abs, step.tolist()))
    return fit if polish else Quadratic(amounts, value, fit.covariance)


def minimise_within(objective: Objective, guess: Floats, signs: Ints, least_z: Floats) -> Quadratic:
    """The same, fitted again whenever more amounts must be held to their signs."""
    fit = minimise(objective, guess)
    while (within := fit.within(signs, least_z)) is not fit:
        held = np.flatnonzero(within.is_held).tolist()
        fit = minimise(objective, np.where(within.is_held, 0.0, guess), held)
    return fit


def first_best(merits: Floats | Ints) -> int:
    """The position of the highest. Those that differ only by rounding error tie."""
    best = merits.max()
    return int(np.argmax(merits >= best - _NEARLY * abs(best)))
