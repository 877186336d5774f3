"""Frequent sets of items, one size at a time (Apriori; Agrawal and Srikant 1994)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inducta.associations.baskets import Baskets
from inducta.associations.support import SupportCounter
from inducta.core.arrays import Bools, Floats, Ints

_STEPS_PER_BATCH = 10**8  # a small part of a second, so that Ctrl-C is prompt


class Itemsets(NamedTuple):
    """Sets of one size, a row each, in lexicographic order."""

    items: Ints
    subsets: Ints
    """For each item, where the set without it is among the sets one smaller."""
    counts: Floats
    is_free: Bools
    """Whether each item narrows the rows down. Any other set makes only redundant premises.

    Where those are wanted too, every set counts as free.
    """


def singletons(baskets: Baskets) -> Itemsets:
    items = np.arange(len(baskets.items), dtype=np.int32)[:, None]
    return Itemsets(items, np.zeros_like(items), baskets.counts, baskets.counts < baskets.total)


def next_level(
    level: Itemsets, counter: SupportCounter, only_free: bool, is_last: bool
) -> Iterator[tuple[Itemsets, float]]:
    """Batches of the frequent sets with one more item, each with the share of the work done.

    Sets that begin with a conclusion come first. The others matter only as premises, so they
    grow only while they are frequent together with some conclusion.
    """
    prefixes = level.subsets[:, -1].astype(np.int64)
    keys = prefixes * len(counter.bits) + level.items[:, -1]
    n_later_siblings = np.searchsorted(prefixes, prefixes, "right") - np.arange(1, len(keys) + 1)
    concludes = level.items[:, 0] < counter.baskets.n_conclusions
    is_premise = np.zeros(len(keys), dtype=bool)
    for among in [concludes] if is_last else [concludes, is_premise]:
        parents = np.flatnonzero(among & (n_later_siblings > 0))
        if not len(parents):
            continue
        batch_numbers = np.cumsum(counter.cost(n_later_siblings[parents])) // _STEPS_PER_BATCH
        for batch in np.split(parents, np.flatnonzero(np.diff(batch_numbers)) + 1):
            subsets = _candidates(level, keys, len(counter.bits), batch, n_later_siblings[batch])
            if only_free:
                subsets = subsets[level.is_free[subsets].any(axis=1)]
            found = _frequent(level, subsets, counter, only_free)
            if among is concludes:
                is_premise[found.subsets[:, 0]] = ~concludes[found.subsets[:, 0]]
            yield found, int(batch[-1]) / len(keys)


def _candidates(level: Itemsets, keys: Ints, n_items: int, parents: Ints, sizes: Ints) -> Ints:
    """Apriori-gen: the subsets of each parent joined with a later sibling, if all are frequent."""
    offsets = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    parents = np.repeat(parents, sizes)
    siblings = parents + 1 + offsets
    size = level.items.shape[1]
    subsets = np.empty((len(parents), size + 1), np.int32)
    subsets[:, -1], subsets[:, -2] = parents, siblings
    added = level.items[siblings, -1]
    are_frequent = np.ones(len(parents), dtype=bool)
    for dropped in range(size - 1):
        wanted = level.subsets[parents, dropped].astype(np.int64) * n_items + added
        subsets[:, dropped] = places = np.searchsorted(keys[:-1], wanted)
        are_frequent &= keys.take(places) == wanted
    return subsets.compress(are_frequent, axis=0)


def _frequent(level: Itemsets, subsets: Ints, counter: SupportCounter, only_free: bool) -> Itemsets:
    parents = subsets[:, -1].copy()
    added = level.items[subsets[:, -2], -1]
    counts = counter.extended(level.items, parents, added)
    kept = np.flatnonzero(counts >= counter.baskets.min_count)
    subsets, counts = subsets.take(kept, axis=0), counts[kept]
    items = np.column_stack([level.items.take(parents[kept], axis=0), added[kept]])
    if not only_free:
        return Itemsets(items, subsets, counts, np.ones(len(counts), dtype=bool))
    fewest = level.counts.take(subsets.T).min(axis=0)  # a short last axis is slow to reduce
    return Itemsets(items, subsets, counts, fewest > counts)
