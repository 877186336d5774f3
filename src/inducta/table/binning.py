"""Levels for numbers and dates: every distinct value, or bins where there are very many.

Bins depend only on which values each class has, not on their order, repeats or weights. So a
weight of k still equals k copies, and the partitions of a table agree with the whole.
"""

from itertools import pairwise

import numpy as np

from inducta.arrays import Floats, Ints, Words
from inducta.kernels import kernel
from inducta.model import Attribute
from inducta.table.levels import Levels
from inducta.table.thresholds import threshold

MAX_EXACT_VALUES = 2**15
BINS = 1024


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
    marks = distinct(_with_margins(values[rows], y[rows])).tolist()
    is_date = attribute.kind == "date"
    return Levels.cut_at(attribute, [threshold(*gap, is_date) for gap in pairwise(marks)])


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
    hashes = np.full((n_classes, max(BINS // n_classes, 8)), 2**64 - 1, dtype=np.uint64)
    rows, extremes = np.full(hashes.shape, -1, np.int64), np.full((n_classes, 2), -1, np.int64)
    ranges = np.tile([np.inf, -np.inf], (n_classes, 1))
    _keep_smallest_hashes(values, y, hashes, rows, ranges, extremes)
    found = np.concatenate([rows.ravel(), extremes.ravel()])
    return found[found >= 0]


@kernel
def _keep_smallest_hashes(
    values: Floats, y: Ints, hashes: Words, rows: Ints, ranges: Floats, extremes: Ints
) -> None:
    last = hashes.shape[1] - 1
    for row in range(len(values)):
        value, c = values[row], y[row]
        if value < ranges[c, 0]:
            ranges[c, 0], extremes[c, 0] = value, row
        if value > ranges[c, 1]:
            ranges[c, 1], extremes[c, 1] = value, row
        key = np.float64(value + 0.0).view(np.uint64)
        key = (key ^ (key >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
        key = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        if key < hashes[c, last] and value == value:
            place = last
            while place and hashes[c, place - 1] >= key:
                place -= 1
            if hashes[c, place] != key:
                for slot in range(last, place, -1):
                    hashes[c, slot], rows[c, slot] = hashes[c, slot - 1], rows[c, slot - 1]
                hashes[c, place], rows[c, place] = key, row


@kernel
def find_levels(values: Floats, tops: Floats, codes: Ints) -> None:
    """Each value's level. A block of binary searches moves in step, so that none waits."""
    found = np.empty(256, np.uint64)
    for start in range(0, len(values), 256):
        block, out = values[start : start + 256], codes[start : start + 256]
        for i in range(len(block)):
            found[i] = 0
        left = len(tops)
        while left > 1:
            half = np.uint64(left // 2)
            for i in range(len(block)):
                found[i] += half * np.uint64(tops[found[i] + half - np.uint64(1)] < block[i])
            left -= left // 2
        for i in range(len(block)):
            out[i] = found[i] if block[i] == block[i] else np.uint64(len(tops))
