"""The ways to part a histogram's levels in two: at a threshold, or into sets of values.

Splits are enumerated here, once, with the sums of both sides. A learner only scores those sums.
"""

from typing import NamedTuple

import numpy as np

from inducta.compute.histogram import Histograms, attribute_of, entries_of
from inducta.compute.intrinsics import lowest_one, quick_view, unsigned
from inducta.compute.kernels import inner, kernel
from inducta.compute.loops import sort_by, sum_of
from inducta.core.arrays import Bools, Floats, Ints
from inducta.core.tolerances import TIE

LEFT, RIGHT, NEITHER = 0, 1, -1
BLANKS_LEFT, BLANKS_RIGHT, SINGLE, SUBSET, RANKED = range(5)
"""The kinds of split. `RANKED + i` is a prefix of the values in their i-th ranking."""


class SplitSpace(NamedTuple):
    """The splits to try."""

    sizes: Ints
    """Each attribute's number of known levels, which is also its code for a blank."""
    is_ordered: Bools
    excluded: Ints
    """For each attribute, a value that is on neither side, or -1."""
    singles: bool = False
    """Whether to try each value against the rest."""
    max_rankings: int = 0
    """By the shares of how many classes, the heaviest first, to rank the values."""
    max_exhaustive: int = 0
    """Up to how many values every set is tried, where two classes' ranking does not suffice."""
    first_weight: int = 0
    """The first statistic that is a weight. If it is 1, values are ranked by the mean of 0."""
    ridge: float = 0.0
    """A weight that shrinks a value's mean toward that of all the values."""


class Splits(NamedTuple):
    """Histogram h has the splits from `starts[h]` to `starts[h + 1]`.

    If it has blanks, its n thresholds follow a split of blank against known, and come twice: with
    the blanks on the left, and then on the right.
    """

    starts: Ints
    sums: Floats
    """`sums[statistic, side, split]`."""
    weights: Floats
    """`weights[side, split]`."""
    kinds: Ints
    numbers: Ints
    """How many known or ranked levels are on the left, or which single value, or a set's bits."""
    ranks: Ints
    """`ranks[0]` numbers each category's entries, and the other rows rank them. -1 is excluded."""


def enumerate_splits(histograms: Histograms, space: SplitSpace) -> Splits:
    n_entries, n_statistics = histograms.sums.shape
    starts = np.empty(len(histograms.starts), np.int64)
    totals = np.zeros((len(starts) - 1, n_statistics))
    n_thresholds, n_sets, longest = _count_splits(histograms, space, totals, starts)
    n_splits = n_thresholds + n_sets
    sums, has_one_weight = np.empty((n_statistics, 2, n_splits)), space.first_weight > 0
    splits = Splits(
        starts,
        sums,
        sums[-1] if has_one_weight else np.empty((2, n_splits)),
        np.empty(n_splits, np.int8),
        np.empty(n_splits, np.int32),
        np.empty((1 + min(space.max_rankings, n_statistics), n_entries), np.int32),
    )
    room = max(longest, n_statistics)
    orders = np.empty((3, room), np.uint32)
    if n_thresholds:
        _list_thresholds(histograms, space, orders[0], splits)
    if n_sets:
        _list_value_sets(histograms, space, totals, orders, np.empty(room), splits)
    if not has_one_weight:
        np.add.reduce(sums, out=splits.weights)
    return splits


@inner
def side_of(splits: Splits, split: int, entry: int) -> int:
    """The side on which a split of a category puts one of its entries."""
    kind, number = splits.kinds[split], splits.numbers[split]
    rank = splits.ranks[max(kind - SUBSET, 0), entry]
    if rank < 0:
        return NEITHER
    if kind == SINGLE:
        return LEFT if rank == number else RIGHT
    if kind == SUBSET:
        return LEFT if number >> rank & 1 else RIGHT
    return LEFT if rank < number else RIGHT


@kernel
def _count_splits(
    histograms: Histograms, space: SplitSpace, totals: Floats, starts: Ints
) -> tuple[int, int, int]:
    """Fill in `starts` and each category's totals.

    Returns the numbers of thresholds and of value sets, and the most entries in a histogram.
    """
    n_thresholds = n_sets = longest = starts[0] = 0
    for at in range(len(totals)):
        attribute = attribute_of(histograms, at)
        levels = histograms.levels[entries_of(histograms, at)]
        longest = max(longest, len(levels))
        if len(levels) > 1 and space.is_ordered[attribute]:
            has_blanks = levels[-1] == space.sizes[attribute]
            n_thresholds += 2 * len(levels) - 3 if has_blanks else len(levels) - 1
        elif len(levels) > 1:
            n_values = 0
            for entry in range(histograms.starts[at], histograms.starts[at + 1]):
                if histograms.levels[entry] != space.excluded[attribute]:
                    n_values += 1
                    for statistic in range(totals.shape[1]):
                        totals[at, statistic] += histograms.sums[entry, statistic]
            n_singles, n_subsets, n_rankings = _plan_value_sets(space, totals[at], n_values)
            n_sets += n_singles + n_subsets + n_rankings * (n_values - 1)
        starts[at + 1] = n_thresholds + n_sets
    return n_thresholds, n_sets, longest


@inner
def _plan_value_sets(space: SplitSpace, totals: Floats, n_values: int) -> tuple[int, int, int]:
    """How many single values, subsets and rankings to try.

    For two classes, or for a mean, the best set is a prefix of one ranking (Breiman et al. 1984).
    """
    n_classes = 0
    for statistic in range(space.first_weight, len(totals)):
        n_classes += int(totals[statistic] > 0)
    n_singles = 0
    if space.singles:
        n_singles = n_values if n_values > 2 else n_values - 1
    if n_values < (4 if space.singles else 2):
        return n_singles, 0, 0
    if n_classes <= 2:
        return n_singles, 0, min(1, space.max_rankings)
    if n_values <= space.max_exhaustive:
        return n_singles, (1 << n_values - 1) - 1, 0
    return n_singles, 0, min(n_classes, space.max_rankings)


@kernel
def _list_thresholds(
    histograms: Histograms, space: SplitSpace, order: Ints, splits: Splits
) -> None:
    for at in range(len(splits.starts) - 1):
        attribute, split = attribute_of(histograms, at), splits.starts[at]
        if split == splits.starts[at + 1] or not space.is_ordered[attribute]:
            continue
        starts = quick_view(histograms.starts)
        first, end = starts[at], starts[at + 1]
        has_blanks = histograms.levels[end - 1] == space.sizes[attribute]
        for kind in range(BLANKS_LEFT if has_blanks else BLANKS_RIGHT, BLANKS_RIGHT + 1):
            n_levels, n_before = end - first, int(kind == BLANKS_LEFT)
            for place in range(n_levels - n_before):
                order[unsigned(place + n_before)] = first + place
            if kind == BLANKS_LEFT:
                order[0] = end - 1
            count = n_levels - 1 - int(has_blanks and kind == BLANKS_RIGHT)
            _prefixes(histograms.sums, order[:n_levels], count, kind, splits, split)
            split += count


@kernel
def _list_value_sets(
    histograms: Histograms,
    space: SplitSpace,
    totals: Floats,
    orders: Ints,
    keys: Floats,
    splits: Splits,
) -> None:
    for at in range(len(totals)):
        is_ordered = space.is_ordered[attribute_of(histograms, at)]
        if splits.starts[at] < splits.starts[at + 1] and not is_ordered:
            _value_sets(histograms, at, space, totals[at], orders, keys, splits)


@inner
def _prefixes(sums: Floats, order: Ints, count: int, kind: int, splits: Splits, first: int) -> None:
    """The first `count` splits of the entries in this order. Each side is summed from its end."""
    amounts, entries = quick_view(sums), quick_view(order)
    for statistic in range(sums.shape[1]):
        left = quick_view(splits.sums[statistic, LEFT, first : first + count])
        right = quick_view(splits.sums[statistic, RIGHT, first : first + count])
        left_sum = right_sum = 0.0
        for place in range(count + 1, len(order)):
            right_sum += amounts[entries[place], statistic]
        for place in range(count):
            left_sum += amounts[entries[place], statistic]
            right_sum += amounts[entries[unsigned(count - place)], statistic]
            left[place], right[unsigned(count - 1 - place)] = left_sum, right_sum
    kinds, numbers = quick_view(splits.kinds[first:]), quick_view(splits.numbers[first:])
    for place in range(count):
        kinds[place] = kind
        numbers[place] = place if kind == BLANKS_LEFT else place + 1


@inner
def _value_sets(
    histograms: Histograms,
    at: int,
    space: SplitSpace,
    totals: Floats,
    orders: Ints,
    keys: Floats,
    splits: Splits,
) -> None:
    sums, split = histograms.sums, splits.starts[at]
    values, ranking, heaviest = orders[0], orders[1], orders[2]
    n_values = 0
    for entry in range(histograms.starts[at], histograms.starts[at + 1]):
        splits.ranks[:, entry] = -1
        if histograms.levels[entry] != space.excluded[attribute_of(histograms, at)]:
            splits.ranks[0, entry], values[n_values] = n_values, entry
            n_values += 1
    n_singles, n_subsets, n_rankings = _plan_value_sets(space, totals, n_values)
    for value in range(n_singles):
        for statistic in range(len(totals)):
            splits.sums[statistic, LEFT, split] = sums[values[value], statistic]
        _complete(splits, split, SINGLE, value, totals)
        split += 1
    subset = 0
    for step in range(n_subsets):  # a Gray code visits every set by moving one value at a time
        value = lowest_one(np.uint64(step + 1))
        subset ^= 1 << value
        sign = 1.0 if subset >> value & 1 else -1.0
        for statistic in range(len(totals)):
            before = splits.sums[statistic, LEFT, split - 1] if step else 0.0
            splits.sums[statistic, LEFT, split] = before + sign * sums[values[value], statistic]
        _complete(splits, split, SUBSET, subset, totals)
        split += 1
    if n_rankings:
        n_rankable = space.first_weight or len(totals)
        for statistic in range(n_rankable):
            keys[statistic], heaviest[statistic] = -totals[statistic], statistic
        sort_by(keys[:n_rankable], heaviest)
    for number in range(n_rankings):
        _rank(sums, values[:n_values], heaviest[number], space, totals, keys, ranking)
        for place in range(n_values):
            splits.ranks[1 + number, ranking[place]] = place
        _prefixes(sums, ranking[:n_values], n_values - 1, RANKED + number, splits, split)
        split += n_values - 1


@inner
def _complete(splits: Splits, split: int, kind: int, number: int, totals: Floats) -> None:
    """Describe a split whose left side is summed, and give the right side the rest."""
    splits.kinds[split], splits.numbers[split] = kind, number
    for statistic in range(len(totals)):
        left = splits.sums[statistic, LEFT, split]
        splits.sums[statistic, RIGHT, split] = totals[statistic] - left


@inner
def _rank(
    sums: Floats,
    values: Ints,
    statistic: int,
    space: SplitSpace,
    totals: Floats,
    keys: Floats,
    ranking: Ints,
) -> None:
    """Order the values by how far their mean of a statistic is above that of them all."""
    mean = totals[statistic] / sum_of(totals[space.first_weight :]) if space.ridge else 0.0
    for place in range(len(values)):
        entry = ranking[place] = values[place]
        weight = sum_of(sums[entry, space.first_weight :])
        excess = sums[entry, statistic] - mean * weight
        keys[place] = np.rint(excess / (weight + space.ridge) / TIE)
    sort_by(keys[: len(values)], ranking)
