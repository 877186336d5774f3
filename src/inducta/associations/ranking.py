"""Rules as arrays, their measures, and keeping the best of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inducta.associations.options import Measure
from inducta.core.arrays import Floats, Ints
from inducta.table.binning import distinct, find_levels

NO_ITEM = -1
_RULES_WORTH_RANKS = 50_000


class Rules(NamedTuple):
    premises: Ints
    """Each premise's place among the frequent sets. Many rules share one."""
    conclusions: Ints
    counts: Floats
    """The weight of the rows that fit both premise and conclusion."""
    premise_counts: Floats
    conclusion_counts: Floats

    def take(self, which: Ints) -> "Rules":
        return Rules._make(column.take(which) for column in self)

    def measure(self, name: Measure, total: float) -> Floats:
        """Each is one division, so that equal fractions give equal numbers and stay tied."""
        if name == "support":
            return self.counts / total
        if name == "confidence":
            return self.counts / self.premise_counts
        unit = 2.0 ** np.frexp(total)[1]  # keeps the products of tiny weights from vanishing
        seen = self.counts * (total / unit)
        by_chance = self.conclusion_counts / unit
        by_chance *= self.premise_counts
        if name == "lift":
            return np.divide(seen, by_chance, out=seen)
        seen -= by_chance
        return np.divide(seen, total / unit * total, out=seen)


NO_RULES = Rules(*np.empty((2, 0), np.int32), *np.empty((3, 0)))


@dataclass
class Ranking:
    """The best `size` of the rules added so far, in memory that does not grow with the rest."""

    size: int
    by: Measure
    total: float
    parts: tuple[Rules, ...] = (NO_RULES,)
    n_added: int = 0

    def add(self, rules: Rules) -> None:
        self.parts += (rules,)
        self.n_added += len(rules.counts)
        if sum(len(part.counts) for part in self.parts) > 2 * self.size + 100_000:
            self.parts = (self.best(),)

    def best(self) -> Rules:
        """Ties go to confidence, then support, then the rule found first: shorter, or leftmost."""
        rules = Rules._make(map(np.concatenate, zip(*self.parts, strict=True)))
        if len(rules.counts) > self.size:
            merits = rules.measure(self.by, self.total)
            enough = np.partition(merits, -self.size)[-self.size]
            rules = rules.take(np.flatnonzero(merits >= enough))
        measures: list[Measure] = [self.by, "confidence", "support"]
        keys = [
            _quick_to_sort(-rules.measure(name, self.total)) for name in dict.fromkeys(measures)
        ]
        return rules.take(np.lexsort(keys[::-1])[: self.size])


def _quick_to_sort(values: Floats) -> Floats | Ints:
    """Many rules share few values, whose ranks fit in 16 bits. NumPy sorts those by radix."""
    if len(values) < _RULES_WORTH_RANKS or len(levels := distinct(values)) >= 2**16:
        return values
    ranks = np.empty(len(values), np.uint16)
    find_levels(values, levels, ranks)
    return ranks


def with_own_premises(rules: Rules, levels: Sequence[Ints]) -> tuple[Rules, Ints]:
    """Of the frequent sets of each size, keep those that are premises, and number them anew.

    Each is a row of items, filled out with NO_ITEM.
    """
    starts = np.cumsum([0, *map(len, levels)])
    is_used = np.zeros(starts[-1], dtype=bool)
    is_used[rules.premises] = True
    premises = np.full((np.count_nonzero(is_used), len(levels)), NO_ITEM, np.int16)
    filled = 0
    for sets, used in zip(levels, np.split(is_used, starts[1:-1]), strict=True):
        kept = sets[used]
        premises[filled : filled + len(kept), : sets.shape[1]] = kept
        filled += len(kept)
    return rules._replace(premises=(is_used.cumsum() - 1)[rules.premises]), premises
