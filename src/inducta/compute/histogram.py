"""Histograms: for some rows and an attribute, the sums of a few statistics at each level.

The statistics are class weights, or gradient and hessian. Many sets of rows and many attributes
are counted in one call, since a call from Python costs as much as counting a few thousand cells.
"""

import threading
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from inducta.compute.bitsets import insert, list_members
from inducta.compute.intrinsics import quick_view, unsigned
from inducta.compute.kernels import inner, kernel
from inducta.compute.threads import threads_for
from inducta.core.arrays import Floats, Ints, Words
from inducta.core.tolerances import SUM_ERROR

BATCH_CELLS = 2**16
"""Histograms are built in batches of about this size, which stay in the cache to be scanned."""
_COLUMNS_AT_ONCE, _CELLS_AT_ONCE = 32, 2**17
_CELLS_WORTH_SUBTRACTING = 100_000
_MAX_KEPT_CELLS = 2**22


class Statistics(NamedTuple):
    """A row adds its one or two `amounts` to the statistics from `places[set, y[row]]` onwards.

    For class weights, each set of rows can thus leave out the classes that it does not have.
    One row of places serves every set.
    """

    y: Ints
    amounts: Floats
    places: Ints
    width: int


class Histograms(NamedTuple):
    """One for each set of rows and attribute, with an entry for each level that the rows have.

    Histogram h has the entries from `starts[h]` to `starts[h + 1]`, and is of set
    `h // n_attributes` and of attribute `first_attribute + h % n_attributes`.
    """

    first_attribute: int
    n_attributes: int
    starts: Ints
    levels: Ints
    sums: Floats
    """`sums[entry, statistic]`."""

    def without(self, part: "Histograms") -> "Histograms":
        """What is left when some of the rows go, which can be quicker than counting the rest."""
        starts, levels = np.empty_like(self.starts), np.empty_like(self.levels)
        rest = Histograms(*self[:2], starts, levels, np.empty_like(self.sums))
        used = _subtract(self, part, rest)
        return Histograms(*rest[:3], rest.levels[:used], rest.sums[:used])


class HistogramBuilder:
    """Counts the rows of `codes[attribute, row]`, where an attribute's size is its blank."""

    def __init__(self, codes: Ints, sizes: Ints) -> None:
        self.codes, self.n_levels = codes, sizes + 1
        self.attributes = range(len(sizes))
        self._level_starts = [0, *accumulate(self.n_levels.tolist())]
        self._bounds = np.array(self._level_starts, np.uint32)
        self.all_levels = self._level_starts[-1]
        self.widest = int(self.n_levels.max(initial=1))
        self.no_values = np.full(len(sizes), -1)
        self._workspace = threading.local()

    def build(
        self, rows: Ints, spans: Ints, attributes: range, statistics: Statistics
    ) -> Histograms:
        """The histograms of the sets `rows[start:end]`, one set for each of the spans."""
        return self._build_from(self.codes, rows, spans, attributes, statistics)

    def _build_from(
        self, codes: Ints, rows: Ints, spans: Ints, attributes: range, statistics: Statistics
    ) -> Histograms:
        first, end, width = attributes.start, attributes.stop, statistics.width
        n_levels = self._level_starts[end] - self._level_starts[first]
        room = min(len(spans) * n_levels, len(rows) * len(attributes)) + 1
        if room > BATCH_CELLS:
            room = int(np.minimum.outer(np.diff(spans), self.n_levels[first:end]).sum()) + 1
        starts = np.empty(len(spans) * len(attributes) + 1, np.int64)
        levels, sums = np.empty(room, np.uint32), np.empty((room, width))
        found = Histograms(first, len(attributes), starts, levels, sums)
        dense, seen = self._zeros(width)
        used = _build(codes, self._bounds, rows, spans, statistics, dense, seen, found)
        return Histograms(first, len(attributes), starts, levels[:used], sums[:used])

    def build_one(self, rows: Ints, statistics: Statistics) -> Histograms:
        """Every attribute's histogram of these rows."""
        span = np.zeros((1, 2), np.int64)
        span[0, 1] = len(rows)
        return self.build(rows.astype(np.uint32), span, self.attributes, statistics)

    def batches(self, spans: Ints, n_statistics: Ints | int) -> list[tuple[slice, range]]:
        """The sets and attributes to build at a time, so that all threads have work."""
        n_rows, n_attributes = spans[:, 1] - spans[:, 0], len(self.attributes)
        cells = np.minimum(n_rows * n_attributes, self.all_levels) * n_statistics
        threads = threads_for(int(n_rows.sum()) * n_attributes)
        cuts = [0, len(spans)]
        if cells.sum() > BATCH_CELLS:
            cuts[1:1] = (np.flatnonzero(np.diff(cells.cumsum() // BATCH_CELLS)) + 1).tolist()
        batches = []
        for start, end in pairwise(cuts):
            parts = max(int(cells[start:end].sum()) // BATCH_CELLS, threads)
            batches += [(slice(start, end), part) for part in self.attributes_in(parts)]
        return batches

    def is_one_batch(self, n_rows: int, n_sets: int, n_statistics: int) -> bool:
        cells, others = n_rows * len(self.attributes), self.all_levels - self.widest
        entries = min(cells, n_sets * others + min(n_rows, n_sets * self.widest))
        return entries * n_statistics <= BATCH_CELLS and threads_for(cells) == 1

    def attributes_in(self, n_parts: int) -> list[range]:
        n_attributes = len(self.attributes)
        n_parts = max(1, min(n_parts, n_attributes))
        ends = (n_attributes * part // n_parts for part in range(n_parts + 1))
        return [range(start, end) for start, end in pairwise(ends)]

    def parts_to_keep(self, n_statistics: int) -> list[range]:
        """The attributes of each part of a big set's histograms, so that all threads have work."""
        n_parts = self.all_levels * n_statistics // BATCH_CELLS
        return self.attributes_in(max(n_parts, threads_for(self.codes.size)))

    def fewest_rows_to_keep(self, weights: Floats, n_statistics: int) -> float:
        """From what size a set keeps its histograms, so that a subset can get its own from them."""
        fewest = max(4 * self.widest, _CELLS_WORTH_SUBTRACTING // max(len(self.attributes), 1))
        if len(weights) < fewest or self.all_levels * n_statistics > _MAX_KEPT_CELLS:
            return np.inf
        is_exact = np.array_equal(weights, np.rint(weights))
        return fewest if is_exact else np.inf

    def _zeros(self, n_statistics: int) -> tuple[Floats, Words]:
        """This thread's workspace, which each kernel leaves all zero again."""
        own = self._workspace
        if getattr(own, "n_statistics", 0) == n_statistics:
            return own.shaped, own.seen
        cells = (
            max(min(_CELLS_AT_ONCE // n_statistics, self.all_levels), self.widest) * n_statistics
        )
        if len(getattr(own, "dense", ())) < cells:
            own.dense = np.zeros(cells)
            own.seen = np.zeros(self.widest // 64 + 1, np.uint64)
        own.shaped, own.n_statistics = own.dense[:cells].reshape(-1, n_statistics), n_statistics
        return own.shaped, own.seen


@kernel
def _build(
    codes: Ints,
    level_starts: Ints,
    rows: Ints,
    spans: Ints,
    statistics: Statistics,
    dense: Floats,
    seen: Words,
    found: Histograms,
) -> int:
    y, amounts, places, _ = statistics
    first, n_attributes, starts, levels, sums = found
    columns, bounds = codes[first : first + n_attributes], level_starts[first:]
    used = starts[0] = 0
    for at in range(len(spans)):
        own, begin, end = rows[spans[at, 0] : spans[at, 1]], 0, 0
        for attribute in range(len(columns)):
            if attribute == end:  # count as many more as `dense` has room for
                begin, last = end, min(end + _COLUMNS_AT_ONCE, len(columns))
                while end < last and bounds[end + 1] - bounds[begin] <= len(dense):
                    end += 1
                own_places = places[at % len(places)]
                _add_rows(columns[begin:end], bounds[begin:], own, y, amounts, own_places, dense)
            low, high = bounds[attribute] - bounds[begin], bounds[attribute + 1] - bounds[begin]
            histogram = dense[low:high]
            used += _compact(histogram, columns[attribute], own, seen, levels[used:], sums[used:])
            starts[at * len(columns) + attribute + 1] = used
    return used


@inner
def _add_rows(
    columns: Ints, bounds: Ints, rows: Ints, y: Ints, amounts: Floats, places: Ints, dense: Floats
) -> None:
    """A row goes to all the columns in turn, so that no addition waits for the one before it."""
    codes, classes, sums = quick_view(columns), quick_view(y), quick_view(dense)
    amount_of, place_of = quick_view(amounts), quick_view(places)
    starts, origin = quick_view(bounds), unsigned(bounds[0])
    if amounts.shape[1] == 1:
        for row in quick_view(rows):
            place, weight = place_of[classes[row]], amount_of[row, 0]
            for column in range(len(columns)):
                sums[starts[column] - origin + codes[column, row], place] += weight
    else:
        for row in quick_view(rows):
            first, second = amount_of[row, 0], amount_of[row, 1]
            for column in range(len(columns)):
                level = starts[column] - origin + codes[column, row]
                sums[level, 0] += first
                sums[level, 1] += second


@inner
def _compact(
    dense: Floats, column: Ints, rows: Ints, seen: Words, levels: Ints, sums: Floats
) -> int:
    """Move the levels that occur out of a dense histogram, and return their number."""
    n_levels = len(dense)
    is_sparse = 2 * len(rows) < dense.size  # then it is quicker to ask the rows for their levels
    if is_sparse:
        words = seen[: n_levels // 64 + 1]
        for row in quick_view(rows):
            insert(words, column[row])
        n_levels = list_members(words, levels)
        words[:] = 0
    source, target, listed = quick_view(dense), quick_view(sums), quick_view(levels)
    used = 0
    for at in range(n_levels):
        level, occurs = unsigned(listed[at] if is_sparse else at), False
        for statistic in range(dense.shape[1]):
            target[unsigned(used), statistic] = amount = source[level, statistic]
            occurs |= amount != 0
            source[level, statistic] = 0.0
        listed[unsigned(used)] = level
        used += occurs
    return used


@kernel
def _subtract(whole: Histograms, part: Histograms, rest: Histograms) -> int:
    used = other = rest.starts[0] = 0
    for at in range(len(whole.starts) - 1):
        for entry in range(whole.starts[at], whole.starts[at + 1]):
            level = whole.levels[entry]
            while other < part.starts[at + 1] and part.levels[other] < level:
                other += 1
            is_shared = other < part.starts[at + 1] and part.levels[other] == level
            occurs = False
            for statistic in range(whole.sums.shape[1]):
                before = whole.sums[entry, statistic]
                after = before - part.sums[other, statistic] if is_shared else before
                is_left = abs(after) > SUM_ERROR * abs(before)
                rest.sums[used, statistic] = after if is_left else 0.0
                occurs |= is_left
            rest.levels[used] = level
            used += occurs
        other = part.starts[at + 1]
        rest.starts[at + 1] = used
    return used


@inner
def attribute_of(histograms: Histograms, at: int) -> int:
    return histograms.first_attribute + at % histograms.n_attributes


@inner
def entries_of(histograms: Histograms, at: int) -> slice:
    return slice(histograms.starts[at], histograms.starts[at + 1])
