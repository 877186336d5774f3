"""The rows on which rules are searched for, and the selectors that can be made of their bins."""

from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from inducta.compute.quantiles import quantile_gaps
from inducta.compute.sparse_rows import SparseRows
from inducta.compute.threads import in_parallel
from inducta.core.arrays import Bools, Floats, Ints
from inducta.core.trace import Trace
from inducta.model import Condition
from inducta.scorecard.patterns import look_up
from inducta.table import Table

MAX_ROWS = 50_000
MAX_CELLS = 2**25
MAX_BINS, FEWEST_BINS, BINS_IN_ALL = 256, 32, 2**14
"""A number's bins are fewer in a wide table, whose histograms then still fit the cache."""
MANY_VALUES, CHEAPEST_LISTING = 64, 0.15
AT_MOST, ABOVE = 0, 1
_COVERS_KEPT = 1_000


class Selector(NamedTuple):
    """A condition, as the bins of one attribute that it allows. The last bin is the blank."""

    attribute: int
    side: int
    """For a number, AT_MOST or ABOVE."""
    allowed: bytes
    listing: float
    """The extra price of naming a category's values."""

    @property
    def kind(self) -> tuple[int, int]:
        """A premise has at most one selector of each kind."""
        return self.attribute, self.side

    @property
    def mask(self) -> Bools:
        return np.frombuffer(self.allowed, dtype=bool)


Premise = tuple[Selector, ...]
"""A conjunction, in sorted order."""


def shortenings(premise: Premise) -> list[Premise]:
    """The premise without each of its selectors in turn."""
    return [premise[:at] + premise[at + 1 :] for at in range(len(premise))]


class SearchSample:
    """A table's rows, or a fair part of a big table's, in an order that is not the file's."""

    def __init__(
        self, table: Table, max_rows: int | None = None, events: Bools | None = None
    ) -> None:
        """The rows with `events` and the others share the room, as classes do."""
        self.table = table
        room = min(max_rows or MAX_ROWS, MAX_CELLS // max(table.n_attributes, 2 * table.n_classes))
        self.rows, self.weights = table.sample(
            room, None if events is None else events.astype(np.uint16)
        )
        noises = self.weights
        if events is not None:
            noises = noises * (events[self.rows] - np.average(events, weights=table.weights)) ** 2
        self.inflation = float(
            (noises * self.weights).sum() / (noises * table.weights[self.rows]).sum()
        )
        """How many times larger a gain by chance is here than on the whole table."""
        self.by_weight = np.argsort(self.weights, kind="stable").astype(np.uint32)
        self.y = table.y[self.rows]
        self.codes = table.codes.take(self.rows, axis=1)
        self.copies = table.copies[self.rows] * (self.weights / table.weights[self.rows])
        """How many of the table's rows each stands for."""
        self.uniform_draws = (table.keys[self.rows] & np.uint64(2**32 - 1)) * 2.0**-32
        """For each row, from 0 to 1. They follow from its content, and not from its place."""
        self.everything = np.ones(len(self.rows), dtype=bool)
        n_numbers = int(np.count_nonzero(table.is_ordered & (table.sizes > FEWEST_BINS)))
        self._max_bins = min(max(BINS_IN_ALL // max(n_numbers, 1), FEWEST_BINS), MAX_BINS)
        binned = in_parallel(self._bin, range(table.n_attributes), table.codes.size)
        self.bin_of_level = [bin_of_level for bin_of_level, _ in binned]
        shape = table.n_attributes, len(self.rows)
        self.columns = np.array([column for _, column in binned], np.uint16).reshape(shape)
        self.sizes = np.array([bin_of_level[-1] for bin_of_level in self.bin_of_level], np.int64)
        self.starts = np.append(0, (self.sizes + 1).cumsum())
        """Where each attribute's bins begin, when all lie side by side."""
        self.is_ordered: list[bool] = table.is_ordered.tolist()
        self.listing_rates = np.clip(table.sizes / MANY_VALUES, CHEAPEST_LISTING, 1.0)
        """The more values there are to pick from, the more a set must earn for each."""
        self._passing: dict[Selector, Bools] = {}

    @cached_property
    def sparse_rows(self) -> SparseRows:
        return SparseRows(self.columns, self.starts)

    def note_size(self, trace: Trace, lines: str, amounts: str) -> None:
        """If it is only a part of the table. The words are the card's own."""
        if (searched := len(self.rows)) < (n_rows := self.table.n_rows):
            trace.note(
                f"{lines} were searched for on a sample of {searched:,} of the {n_rows:,} "
                f"distinct rows. Their {amounts} and counts come from all rows."
            )

    def _bin(self, attribute: int) -> tuple[Ints, Ints]:
        codes, size = self.codes[attribute], self.table.sizes[attribute]
        bin_of_level = np.arange(size + 1)
        if self.table.is_ordered[attribute] and size > self._max_bins:
            weights = np.bincount(codes, self.weights, size + 1)[:-1]
            bin_of_level = _even_bins(weights, self._max_bins)
        return bin_of_level, bin_of_level.astype(np.uint16).take(codes)

    def passing(self, selector: Selector) -> Bools:
        if (passed := self._passing.get(selector)) is None:
            if len(self._passing) >= _COVERS_KEPT:
                self._passing.clear()
            passed = look_up(selector.mask, self.columns[selector.attribute])
            self._passing[selector] = passed
        return passed

    def cover(self, premise: Premise) -> Bools:
        return reduce(np.logical_and, map(self.passing, premise)) if premise else self.everything

    def opposite(self, selector: Selector) -> Selector:
        """The selector for the other rows. It allows blanks only if there are some."""
        allowed = ~selector.mask
        allowed[-1] &= (self.columns[selector.attribute] == len(allowed) - 1).any()
        side = 1 - selector.side if self.is_ordered[selector.attribute] else AT_MOST
        return selector._replace(side=side, allowed=allowed.tobytes())

    def condition(self, selector: Selector) -> Condition:
        """The selector in the user's terms, by the shorter list where it names values."""
        levels = self.table.levels[selector.attribute]
        allowed = selector.mask[self.bin_of_level[selector.attribute]]
        known = np.flatnonzero(allowed[:-1]).tolist()
        if not levels.is_ordered:
            return levels.among(allowed, negated=len(known) > max(levels.size / 2, 1))
        first, last = (known[0], known[-1]) if known else (1, 0)
        return levels.between(first, last, or_missing=bool(allowed[-1]))


def _even_bins(weights: Ints | Floats, n_bins: int) -> Ints:
    """Half of the cuts part the weight evenly and half the values, so a thin tail has its share."""
    shares = weights / (weights.sum() or 1) + 1 / len(weights)
    gaps = quantile_gaps(shares, n_bins)
    return np.append(np.searchsorted(gaps, np.arange(len(weights))), len(gaps) + 1)
