"""Levels for numbers and dates: every distinct value, or bins where there are very many.

Bins depend only on which values each class has, not on their order, repeats or weights. So a
weight of k still equals k copies, and the partitions of a table agree with the whole.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from inducta.compute.intrinsics import unsigned
from inducta.compute.kernels import inner, kernel
from inducta.core.arrays import Floats, Ints, Words
from inducta.model import Attribute, Condition
from inducta.table.levels import Levels
from inducta.table.thresholds import threshold, thresholds_between

MAX_EXACT_VALUES = 2**15
BINS = 1024
_ROWS_WORTH_A_KERNEL = 2_000


def ordered_levels(
    attribute: Attribute, values: Floats, y: Ints, n_classes: int, exact: bool
) -> Levels:
    # The first rows are usually enough to show that there are too many values.
    found = distinct(values if exact else values[: MAX_EXACT_VALUES * 5 // 4])
    if not exact and len(found) <= MAX_EXACT_VALUES < len(values) * 4 // 5 + 1:
        found = distinct(values)
    if exact or len(found) <= MAX_EXACT_VALUES:
        return Levels(attribute, found)
    rows = landmarks(values, y, n_classes)
    marks = distinct(_with_margins(values[rows], y[rows]))
    return Levels.cut_at(attribute, thresholds_between(marks, attribute.counts_seconds))


def cut_for(conditions: Sequence[Condition], levels: Levels, values: Floats) -> Levels:
    """With more cuts, so that each condition holds for all of a bin or for none of it."""
    if not (conditions and levels.is_cut):
        return levels
    cuts, ordered = set(levels.tops[:-1].tolist()), distinct(values)
    for cut in {cut for each in conditions for cut in each.cuts}:
        cuts.add(cut)
        at = int(np.searchsorted(ordered, cut))
        # The bin that ends at the cut is stood in for by it, and so must hold no lower value.
        if at and any(_parts_below(each, cut) for each in conditions):
            cuts.add(threshold(ordered[at - 1], cut, levels.attribute.counts_seconds))
    return Levels.cut_at(levels.attribute, sorted(cuts))


def _parts_below(condition: Condition, cut: float) -> bool:
    return condition.holds(cut) != condition.holds(float(np.nextafter(cut, -np.inf)))


def _with_margins(marks: Floats, y: Ints) -> Floats:
    """Add a mark just outside each class's range, so that its outermost rows get a close cut."""
    outside = []
    for c in np.unique(y):
        least, greatest = float(marks[y == c].min()), float(marks[y == c].max())
        margin = (greatest - least or abs(least)) / BINS
        outside += [least - margin, greatest + margin]
    return np.append(marks, [mark for mark in outside if marks.min() < mark < marks.max()])


def distinct(values: Floats) -> Floats:
    """The values that are not blank, sorted."""
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    is_new = np.ones(len(ordered), dtype=bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new] + 0.0


def landmarks(values: Floats, y: Ints, n_classes: int) -> Ints:
    """Rows that sample each class's distinct values evenly, with its least and greatest.

    Every class gets the same share, so that a rare one has cuts close around it.
    """
    share, values = max(BINS // n_classes, 8), read_only(values)
    # Guess how small the winning hashes are, which saves most insertions; widen if that was wrong.
    reach = 2 * share / np.maximum(np.bincount(y[:: 1 + len(y) // 4096], minlength=n_classes), 0.01)
    reach = np.minimum(reach / (1 + len(y) // 4096), 1)
    while True:
        limits = np.array([min(int(r * 2**64), 2**64 - 1) for r in reach], dtype=np.uint64)
        hashes = np.repeat(limits[:, None], share, axis=1)
        rows = np.full((n_classes, share + 2), -1)
        _keep_smallest_hashes(values, y, hashes, rows, np.tile([np.inf, -np.inf], (n_classes, 1)))
        if not (is_short := (rows[:, share - 1] < 0) & (reach < 1)).any():
            return rows[rows >= 0]
        reach[is_short] = 1


@kernel
def _keep_smallest_hashes(
    values: Floats, y: Ints, hashes: Words, rows: Ints, ranges: Floats
) -> None:
    """Each class's rows end with those of its least and greatest value."""
    last = hashes.shape[1] - 1
    for row in range(len(values)):
        value, c = values[row], y[row]
        if value < ranges[c, 0]:
            ranges[c, 0], rows[c, last + 1] = value, row
        if value > ranges[c, 1]:
            ranges[c, 1], rows[c, last + 2] = value, row
        key = np.float64(value + 0.0).view(np.uint64)
        key = (key ^ (key >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
        key = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        if key < hashes[c, last] and value == value:
            _insert(key, row, hashes[c], rows[c])


@inner
def _insert(key: Any, row: int, hashes: Words, rows: Ints) -> None:
    """Put a new key in its place among the sorted hashes, and let the greatest go."""
    place, end = 0, len(hashes) - 1
    while place < end:
        middle = (place + end) // 2
        place, end = (middle + 1, end) if hashes[middle] < key else (place, middle)
    if hashes[place] != key:
        for slot in range(len(hashes) - 1, place, -1):
            to, source = unsigned(slot), unsigned(slot - 1)
            hashes[to], rows[to] = hashes[source], rows[source]
        hashes[place], rows[place] = key, row


def read_only(values: Any) -> Floats:
    """Contiguous doubles as one type of array, so that a kernel is compiled for them once."""
    view: Floats = np.require(values, np.float64, "C").view()
    view.flags.writeable = False
    return view


def find_levels(values: Floats, tops: Floats, codes: Ints) -> None:
    """Fill in each value's level: the first whose top is not below it, or one more for a blank."""
    if len(values) < _ROWS_WORTH_A_KERNEL or len(tops) < 2:
        codes[:] = np.searchsorted(tops, values)
        return
    # An even grid over the bulk of the levels leaves one or two to search in most of its cells.
    low, high = np.clip(tops[[len(tops) // 128, -2 - len(tops) // 128]], -1e150, 1e150).tolist()
    n_cells = min(16 * len(tops), max(2**14, 2 * len(tops)))
    scale = n_cells / max(high - low, 1e-150)
    _search_grid(
        read_only(values), read_only(tops), low, scale, np.zeros(n_cells + 2, np.uint32), codes
    )


@kernel
def _search_grid(
    values: Floats, tops: Floats, low: float, scale: float, starts: Ints, codes: Ints
) -> None:
    last = len(starts) - 2.0
    for top in tops:
        starts[int(min(max((top - low) * scale, 0.0), last)) + 1] += 1
    for at in range(1, len(starts)):
        starts[at] += starts[at - 1]
    one = np.uint64(1)
    for row in range(len(values)):
        value = values[row]
        if value != value:
            codes[row] = len(tops)
            continue
        cell = np.uint64(np.int64(min(max((value - low) * scale, 0.0), last)))
        first, end = np.uint64(starts[cell]), np.uint64(starts[cell + one])
        while end - first > one:
            middle = (first + end) >> one
            first, end = (middle, end) if tops[middle - one] < value else (first, middle)
        codes[row] = first + np.uint64(tops[first] < value)
