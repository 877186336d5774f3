"""The best way to join a sequence of fine bins into bands, by dynamic programming."""

import math
from typing import NamedTuple

import numpy as np

from inducta.compute.kernels import inner, kernel
from inducta.core.arrays import Floats, Ints
from inducta.core.tolerances import SUM_ERROR

DOWN, UP = 0, 1


class CutTerms(NamedTuple):
    cut_price: float
    turn_price: float
    """For each change from rising scores to falling ones, or back."""
    direction: int
    """1 if scores may only rise, -1 if they may only fall, and else 0."""
    least_rows: float


def best_cuts(
    sums: Floats, hessians: Floats, rows: Floats, terms: CutTerms
) -> tuple[list[int], float]:
    """The bins at which new bands begin, and what they gain over one band, less their price.

    There is at least one cut, unless the terms allow none.
    """
    n = len(sums)
    totals = np.zeros((3, n + 1))
    totals[0, 1:], totals[1, 1:], totals[2, 1:] = sums, hessians, rows
    profits, sources = np.full((2, n, n + 1), -np.inf), np.empty((2, n, n + 1), np.int64)
    _fill(totals.cumsum(axis=1, out=totals), terms, np.empty((n, n + 1)), profits, sources)
    endings = profits[:, 1:, n].ravel().tolist()
    if (best := max(endings, default=-math.inf)) == -math.inf:
        return [], -math.inf
    way, start = divmod(next(at for at, e in enumerate(endings) if e >= best - SUM_ERROR), n - 1)
    cuts, start, end = [], start + 1, n
    while start:
        cuts.append(start)
        (way, start), end = divmod(int(sources[way, start, end]), n), start
    return cuts[::-1], best - _gain(totals, 0, n)


@inner
def _gain(totals: Floats, start: int, end: int) -> float:
    """What a Newton step gains for the band from bin `start` up to bin `end`."""
    weight = totals[1, end] - totals[1, start] + SUM_ERROR
    return float((totals[0, end] - totals[0, start]) ** 2 / (2 * weight))


@kernel
def _fill(totals: Floats, terms: CutTerms, means: Floats, profits: Floats, sources: Ints) -> None:
    """`profits[way, start, end]` is the most for the bins up to a last band, reached that way."""
    n = len(means)
    for start in range(n):
        for end in range(start + 1, n + 1):
            weight = totals[1, end] - totals[1, start] + SUM_ERROR
            means[start, end] = (totals[0, end] - totals[0, start]) / weight
            if totals[2, end] - totals[2, start] < terms.least_rows:
                continue
            gain = _gain(totals, start, end)
            if start == 0:
                profits[DOWN, 0, end] = profits[UP, 0, end] = gain
            for earlier in range(start):
                way = UP if means[start, end] > means[earlier, start] else DOWN
                if terms.direction == (-1 if way == UP else 1):
                    continue
                came, profit = way, profits[way, earlier, start]
                if profits[1 - way, earlier, start] - terms.turn_price > profit:
                    came, profit = 1 - way, profits[1 - way, earlier, start] - terms.turn_price
                profit += gain - terms.cut_price
                if profit > profits[way, start, end] + SUM_ERROR:
                    profits[way, start, end], sources[way, start, end] = profit, came * n + earlier
