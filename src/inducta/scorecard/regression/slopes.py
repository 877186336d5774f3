"""Slopes on one number: the round knots at which they may bend, and a scan for the best."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from inducta.compute.quantiles import quantile_gaps, weighted_quantiles
from inducta.core.arrays import Floats, Ints
from inducta.core.tolerances import SUM_ERROR, at_least
from inducta.model.moments import round_numbers_near, rounded_inward, rounded_range, rounded_within
from inducta.scorecard.gains import HESSIAN
from inducta.scorecard.sample import SearchSample
from inducta.table import Levels

SCANNED_KNOTS = 10
KNOT_STEP = 0.1
"""Knots are rounded to about this share of a number's interquartile range."""
_LARGEST = 1e100


class Slope(NamedTuple):
    """It runs from 0 to 1 between two of an attribute's knots, and is flat outside them."""

    attribute: int
    low: int
    high: int
    counts_down: bool = False


def centres(levels: Levels) -> Floats:
    """The number that stands for each level. An open interval has only its one cut."""
    tops = levels.tops.clip(-_LARGEST, _LARGEST)
    if not levels.is_cut or len(tops) < 2:
        return tops
    return np.concatenate([tops[:1], (tops[:-2] + tops[1:-1]) / 2, tops[-2:-1]])


class Knots:
    """One number's knots, and what each slope gives to the sample's rows."""

    def __init__(self, sample: SearchSample, attribute: int) -> None:
        levels, self.attribute = sample.table.levels[attribute], attribute
        values, codes = centres(levels), sample.codes[attribute]
        weights = np.bincount(codes, sample.weights, levels.size + 1).astype(np.float64)
        seen = np.flatnonzero(weights[:-1] * (abs(values) < _LARGEST))
        copies = np.bincount(codes, sample.copies, levels.size + 1).astype(np.float64)
        ends = rounded_range(values[seen], copies[seen])
        if levels.attribute.is_time:  # a round number of seconds is no round time
            ends = values[seen[0]], values[seen[-1]]
        self.values = _round_knots(values[seen], weights[seen], ends)
        self.typical = _typical(values[seen], weights[seen])
        values = np.append(values, self.typical)
        self._of_rows = values[codes]
        self._codes, self._order = codes, np.argsort(values, kind="stable")
        self._ascending = values[self._order]
        bins = sample.bin_of_level[attribute]
        in_bins = np.bincount(bins, weights).astype(np.float64)
        self._of_bins = np.bincount(bins, weights * values) / np.maximum(in_bins, SUM_ERROR)
        self.scanned = self._slopes_to_scan(in_bins[:-1])
        lows, highs = (
            self.values[[(low, high) for _, low, high, _ in self.scanned]].reshape(-1, 2).T
        )
        self._ramps = _ramp(self._of_bins[:, None], lows, highs, lows)
        self._squared_ramps = self._ramps**2

    def _slopes_to_scan(self, weights: Floats) -> list[Slope]:
        last = len(self.values) - 1
        knots = list(range(last + 1))
        if last > SCANNED_KNOTS:
            shares = weights / weights.sum() + 1 / len(weights)  # so a thin tail has its knots
            quantiles = self._of_bins[quantile_gaps(shares, SCANNED_KNOTS)]
            knots = sorted({0, *self.values[:-1].searchsorted(quantiles).tolist(), last})
        return [Slope(self.attribute, low, high) for low in knots for high in knots if low < high]

    @property
    def whole(self) -> Slope:
        """The slope over the number's whole range."""
        return Slope(self.attribute, 0, len(self.values) - 1)

    def column(self, slope: Slope) -> Floats:
        low, high = self.values[slope.low], self.values[slope.high]
        return _ramp(self._of_rows, low, high, high if slope.counts_down else low)

    def reach(self, copies: Floats, n_rows: int) -> tuple[float, float]:
        """The nth lowest value among the rows with these copies, and the nth highest."""
        at_values = np.bincount(self._codes, copies, len(self._order))[self._order]
        lowest = at_values.cumsum().searchsorted(at_least(n_rows))
        if lowest == len(at_values):
            return math.inf, -math.inf
        highest = at_values[::-1].cumsum()[:-1].searchsorted(at_least(n_rows))
        return float(self._ascending[lowest]), float(self._ascending[-1 - highest])

    def gains(self, sums: Floats, free: Floats, ridge: float) -> Floats:
        """For each premise, what a Newton step gains by each slope of `scanned_at`.

        `sums[statistic, premise, bin]` are their histograms. `free[premise]` is the hessian of the
        rows whose level may move with it: its own if it has a rule, and else all.
        """
        up, totals = sums @ self._ramps, sums.sum(axis=2, keepdims=True)
        gradients, means = np.concatenate([up, totals - up], axis=2)
        squares = sums[HESSIAN] @ self._squared_ramps
        squares = np.concatenate([squares, totals[HESSIAN] - 2 * up[HESSIAN] + squares], axis=1)
        hessians = np.maximum(squares - means**2 / free[:, None], 0)
        return (gradients**2 / (2 * (hessians + ridge))).astype(np.float32)

    def scanned_at(self, place: int) -> Slope:
        """The scanned slopes come twice: counting up, and then down."""
        counts_down, at = divmod(place, len(self.scanned))
        return self.scanned[at]._replace(counts_down=bool(counts_down))

    def neighbours(self, slope: Slope, in_use: Iterable[Slope]) -> list[Slope]:
        """The slope with one end moved by 1, 3, 9... knots, or to where another slope has it."""
        last = len(self.values) - 1
        moves = [sign * 3**power for power in range(6) for sign in (-1, 1)]
        lows = {max(slope.low + move, 0) for move in moves}
        highs = {min(slope.high + move, last) for move in moves}
        for other in in_use:
            if other.attribute == self.attribute:
                lows.add(other.low)
                highs.add(other.high)
        return [
            *(slope._replace(low=low) for low in sorted(lows) if low < slope.high),
            *(slope._replace(high=high) for high in sorted(highs) if high > slope.low),
        ]


def knots_for(sample: SearchSample, barred: Sequence[int]) -> dict[int, Knots]:
    """For each number that has three values or more. With two, a rule says the same."""
    found = {}
    for at, levels in enumerate(sample.table.levels):
        if levels.attribute.kind == "number" and at not in barred and levels.size > 2:
            seen: Ints = np.flatnonzero(np.bincount(sample.codes[at])[: levels.size])
            if np.count_nonzero(abs(centres(levels)[seen]) < _LARGEST) > 2:
                found[at] = Knots(sample, at)
    return {at: knots for at, knots in found.items() if knots.scanned}


def _ramp(values: Floats, low: Any, high: Any, start: Any) -> Floats:
    ramp: Floats = np.maximum(values, low)
    np.minimum(ramp, high, out=ramp)
    ramp -= start
    ramp /= low + high - 2 * start
    return ramp


def _step(values: Floats) -> float:
    lower, upper = values[[len(values) // 4, -1 - len(values) // 4]]
    return float(KNOT_STEP * (upper - lower))


def _round_knots(values: Floats, weights: Floats, ends: tuple[float, float]) -> Floats:
    """Round numbers near the values, and within these ends."""
    step = _step(values)
    low, high = rounded_inward(*ends, step / 10)
    shares = weights / weights.sum() + 1 / len(weights)
    near = weighted_quantiles(values, shares, np.linspace(0, 1, 200).tolist())
    inner = round_numbers_near(near, step)
    return np.unique([low, high, *(knot for knot in inner if low < knot < high)])


def _typical(values: Floats, weights: Floats) -> float:
    (median,) = weighted_quantiles(values, weights, [0.5]).tolist()
    return rounded_within(median, _step(values) / 10)
