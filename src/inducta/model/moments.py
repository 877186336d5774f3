"""The rows behind a line of a model that predicts a number: how many, their mean and spread."""

import math
import sys
from dataclasses import dataclass, fields, replace
from decimal import ROUND_HALF_EVEN, Context, Decimal
from typing import Any

import numpy as np

from inducta.core.arrays import Floats, Ints
from inducta.core.tolerances import significant
from inducta.model.rule import Counts
from inducta.model.spelling import spell_number

SPREAD_DIGITS = 3
RATE_DIGITS = 4
_USUAL_DIGITS = 12
MOST_DIGITS = 15
"""Only a target whose spread is tiny beside its mean needs more than the usual."""
FEWEST_ROWS = 5
_DECIMALS = Context(prec=28, rounding=ROUND_HALF_EVEN)


@dataclass(frozen=True, slots=True)
class Moments(Counts):
    """The counts of a numeric target, whose rows are all of one kind.

    >>> Moments((1,), (1.0,), mean=2.0) + Moments((1,), (1.0,), mean=6.0)
    Moments(rows=(2,), weights=(2.0,), mean=4.0, spread=2.0)
    """

    mean: float = 0.0
    spread: float = 0.0
    """The target's standard deviation about its weighted mean."""

    @property
    def squared_error(self) -> float:
        """The weighted sum of squares about the mean."""
        return self.weights[0] * self.spread**2

    @property
    def figures(self) -> dict[str, float]:
        """What is printed after the rows, by name."""
        return {"mean": self.mean, "sd": self.spread}

    def __add__(self, other: Counts) -> "Moments":
        assert isinstance(other, Moments)
        rows, weight = self.rows[0] + other.rows[0], self.weights[0] + other.weights[0]
        if not (self.weights[0] and other.weights[0]):
            return replace(self if self.weights[0] else other, rows=(rows,))
        share, step = other.weights[0] / weight, other.mean - self.mean
        variance = (self.squared_error + other.squared_error) / weight
        variance += share * (1 - share) * step**2
        return Moments((rows,), (weight,), self.mean + share * step, math.sqrt(variance))


@dataclass(frozen=True, slots=True)
class Rates(Moments):
    """Rows with an exposure. Their weight is that exposure, and their mean the observed rate."""

    total: float = 0.0
    is_count: bool = False
    """Whether the total is of events, and not of money or the like."""

    @property
    def figures(self) -> dict[str, float]:
        """What is printed after the rows, by name."""
        noun = "events" if self.is_count else "amount"
        return {"exposure": self.weights[0], noun: self.total, "rate": self.mean}


def as_rates(counts: Counts, is_count: bool) -> Counts:
    """From the moments of rates that were weighted by exposure. Figures are rounded as printed.

    >>> show_moments(as_rates(Moments((812,), (640.5,), 98 / 640.5, 0.4), True))
    '  [812 rows, exposure 640.5, events 98, rate 0.153]'
    """
    if type(counts) is not Moments:
        return counts
    (exposure,), rate = counts.weights, counts.mean
    exposure, total = (
        rounded_within(n, min(1, abs(n) / 1000)) for n in (exposure, rate * exposure)
    )
    return Rates(counts.rows, (exposure,), significant(rate, RATE_DIGITS), 0.0, total, is_count)


def figures_of(counts: Counts) -> tuple[Any, ...]:
    """Its fields after the rows and the weights."""
    return tuple(getattr(counts, each.name) for each in fields(counts)[2:])


def moments_of(targets: Floats, weights: Floats, copies: Ints) -> Moments:
    rows, weight = int(copies.sum()), float(weights.sum())
    if not weight:
        return Moments((rows,), (0.0,))
    mean = float(np.sum(weights * targets)) / weight
    spread = math.sqrt(float(np.sum(weights * (targets - mean) ** 2)) / weight)
    return Moments((rows,), (weight,), mean, spread)


def fewest_rows(n_rows: float) -> int:
    """The rows that a figure must rest on to give no one's number away: 5, or a fifth of few."""
    return min(FEWEST_ROWS, math.ceil(significant(n_rows / FEWEST_ROWS)))


def as_printed(moments: Moments) -> Moments:
    """Without the digits that the spread makes meaningless.

    >>> as_printed(Moments((9,), (9.0,), 134213.6, 21040.2))
    Moments(rows=(9,), weights=(9.0,), mean=134200.0, spread=21000.0)
    """
    if isinstance(moments, Rates):
        return moments
    mean, spread = moments.mean, moments.spread
    shown = rounded_like_a_mean(mean, spread), _rounded_spread(mean, spread)
    return Moments(moments.rows, moments.weights, *shown)


def rounded_like_a_mean(number: float, spread: float) -> float:
    """To the last place that the spread is printed to."""
    return rounded_for_totals(number, _rounded_spread(number, spread) / 10 ** (SPREAD_DIGITS - 1))


def rounded_for_totals(number: float, step: float, mean: float | None = None) -> float:
    """Finer than `step`, if that could move a total of such means by half a per cent.

    >>> rounded_for_totals(288.6, 10), rounded_for_totals(1e-17, 10)
    (289.0, 0.0)
    """
    size = abs(number if mean is None else mean)
    return rounded_within(number, min(step, max(size, step) / 100))


def _rounded_spread(mean: float, spread: float) -> float:
    is_noise = spread <= abs(mean) * 10.0 ** (1 - MOST_DIGITS)
    return 0.0 if is_noise else significant(significant(spread), SPREAD_DIGITS)


def rounded_within(number: float, step: float) -> float:
    """The number rounded to the largest power of ten that is at most `step`.

    >>> rounded_within(134213.6, 250), rounded_within(0.1 + 0.2, 0)
    (134200.0, 0.3)
    """
    if not step:
        return significant(number, _USUAL_DIGITS)
    places = _places_within(step)
    digits = places + math.ceil(math.log10(abs(number) or 1))
    kept = significant(number, min(max(digits + 1, _USUAL_DIGITS), MOST_DIGITS))
    # In decimal, so that a half goes the same way whatever the target's unit.
    whole = _DECIMALS.to_integral_value(_DECIMALS.scaleb(Decimal(repr(kept)), places))
    return float(_DECIMALS.scaleb(whole, -places)) + 0.0


def _places_within(step: float) -> int:
    return -math.floor(math.log10(significant(step)))


def round_numbers_near(numbers: Floats, step: float) -> list[float]:
    """The distinct numbers that rounding these within the step gives, in order.

    >>> round_numbers_near(np.array([0.26, 0.31, 1.25]), 0.2)
    [0.3, 1.2]
    """
    places = _places_within(max(step, sys.float_info.min))
    with np.errstate(over="ignore"):
        wholes = np.unique(np.rint((numbers / 10.0**-places).round(6))) + 0.0
    return [float(f"{whole:.0f}e{-places}") for whole in wholes[np.isfinite(wholes)].tolist()]


def rounded_inward(low: float, high: float, step: float) -> tuple[float, float]:
    """The same for the ends of a range, which must not grow.

    >>> rounded_inward(12789, 755500, 1000)
    (13000.0, 755000.0)
    """
    first, last = -_rounded_down(-low, step) + 0.0, _rounded_down(high, step)
    return (first, last) if low <= first <= last <= high else (float(low), float(high))


def rounded_outward(low: float, high: float, step: float) -> tuple[float, float]:
    """The same for a range that must not shrink.

    >>> rounded_outward(-12789, 755500, 1000)
    (-13000.0, 756000.0)
    """
    return _rounded_down(low, step), -_rounded_down(-high, step) + 0.0


def _rounded_down(number: float, step: float) -> float:
    near = rounded_within(number, step)
    if not step or near <= significant(number, MOST_DIGITS - 2):
        return near
    return rounded_within(near - 10.0 ** -_places_within(step), step)


def rounded_range(values: Floats, copies: Floats | Ints) -> tuple[float, float]:
    """The range of some values, rounded inward by up to a twentieth, so as to show no row's own.

    An end moves by less than lies between it and the fifth row from it.

    >>> rounded_range(np.array([0.0, 1530, 1710, 1980, 2127.3]), np.array([9, 9, 9, 9, 1]))
    (0.0, 2100.0)
    """
    low, high = float(values.min()), float(values.max())
    ends = []
    for side, signed in enumerate([values, -values]):
        gap = near_the_lowest(signed, copies) - float(signed.min())
        step = np.clip(gap, (high - low) / 1e6, (high - low) / 20)
        ends.append(rounded_inward(low, high, float(step))[side])
    return ends[0], ends[1]


def near_the_lowest(values: Floats, copies: Floats | Ints) -> float:
    """The value of the fifth row from the lowest or, with fewer rows, of the last."""
    lowest = np.argpartition(values, min(FEWEST_ROWS, len(values)) - 1)[:FEWEST_ROWS]
    lowest = lowest[np.argsort(values[lowest])]
    reached = min(int(copies[lowest].cumsum().searchsorted(FEWEST_ROWS)), len(lowest) - 1)
    return float(values[lowest[reached]])


def show_rows(counts: Counts) -> str:
    rows, weight = counts.rows[0], counts.weights[0]
    text = f"{rows or 'no'} row{'' if rows == 1 else 's'}"
    return text if weight == rows or isinstance(counts, Rates) else f"{text} (weight {weight:.10g})"


def show_moments(counts: Counts | None) -> str:
    """What follows a tree's line.

    >>> show_moments(Moments((9,), (9.0,), 134200.0, 21000.0))
    '  [9 rows, mean 134200, sd 21000]'
    """
    return f"  [{show_counted(counts)}]" if isinstance(counts, Moments) else ""


def show_counted(counts: Counts) -> str:
    """The rows, and whatever figures are kept about them."""
    figures = counts.figures if isinstance(counts, Moments) and counts.rows[0] else {}
    return ", ".join([show_rows(counts), *(f"{k} {spell_number(n)}" for k, n in figures.items())])
