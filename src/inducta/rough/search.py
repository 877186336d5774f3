"""The searches for reducts: greedy, the best, all of them, and the core."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice

from inducta.rough.criteria import Exact
from inducta.rough.hitting import HittingSets, as_bits
from inducta.rough.partition import Partition

Reduct = tuple[int, ...]

_WORK_PER_REPORT = 10_000_000


class Search:
    """Finds sets that hold the required attributes, and from which no other can be removed.

    The required and the free attributes together must be enough.
    """

    def __init__(
        self,
        criterion: Exact,
        required: Sequence[int],
        free: Sequence[int],
        costs: Sequence[Fraction],
        on_progress: Callable[[float], None],
    ) -> None:
        self._on_progress = on_progress
        self._criterion, self._universe = criterion, criterion.universe
        self._costs, self._prices = costs, _prices(costs)
        universe = criterion.universe
        given = universe.refine(universe.whole, required)
        needed = {a for a, rest in universe.without_each(given, free) if criterion.shortfall(rest)}
        self.core: Reduct = tuple(sorted([*required, *needed]))
        self._optional = [attribute for attribute in free if attribute not in needed]
        self._start = universe.refine(given, sorted(needed))

    def price(self, attributes: Sequence[int]) -> int:
        """Orders sets by cost, then by length, then with the leftmost columns first."""
        return sum(self._prices[attribute] for attribute in attributes)

    @cached_property
    def greedy(self) -> Reduct:
        """To the core, add what settles most for its cost (Johnson); then drop what is needless."""
        partition, chosen, left = self._start, [], self._optional
        while self._criterion.shortfall(partition):
            sample = self._criterion.sample(partition)
            merits = {a: merit for a in left if (merit := self._merit(sample, a))}
            chosen.append(max(merits, key=merits.__getitem__))
            left = [a for a in (merits if sample is partition else left) if a != chosen[-1]]
            partition = self._universe.refine(partition, chosen[-1:])
        chosen.sort(key=self._costs.__getitem__)
        return tuple(sorted([*self.core, *self._needed(self._start, chosen)]))

    def _merit(self, partition: Partition, attribute: int) -> tuple[float, ...]:
        """Empty for an attribute that tells no pair apart, and so never will."""
        finer = self._universe.refine(partition, [attribute])
        if finer.pairs == partition.pairs:
            return ()
        gain = self._criterion.shortfall(partition) - self._criterion.shortfall(finer)
        return gain / max(float(self._costs[attribute]), 1e-100), -finer.pairs

    def _needed(self, partition: Partition, attributes: Sequence[int]) -> list[int]:
        """Drop each attribute that the rest can do without, last first, by halving."""
        if not self._criterion.shortfall(partition):
            return []
        if len(attributes) == 1:
            return list(attributes)
        left, right = attributes[: len(attributes) // 2], attributes[len(attributes) // 2 :]
        kept = self._needed(self._universe.refine(partition, left), right)
        return self._needed(self._universe.refine(partition, kept), left) + kept

    def best(self, max_work: int, known: Sequence[Reduct] = ()) -> tuple[Reduct, bool]:
        """The reduct of the lowest price that was found, and whether it is proved the lowest."""
        best = min([self.greedy, *known], key=self.price)
        if best == self.core:
            return best, True
        sets = self._new_sets()
        sets.ceiling = self.price(best) - self.price(self.core)
        for chosen in sets.search(as_bits(self._optional), self._budget(sets, max_work)):
            best, sets.ceiling = tuple(sorted(self.core + chosen)), self.price(chosen)
        return best, sets.is_exhausted

    def all(self, max_reducts: int, max_work: int) -> tuple[list[Reduct], bool]:
        """Reducts, with one more than `max_reducts` if there are more, and whether that is all."""
        sets = self._new_sets()
        found = sets.search(as_bits(self._optional), self._budget(sets, max_work))
        reducts = [tuple(sorted(self.core + chosen)) for chosen in islice(found, max_reducts + 1)]
        return reducts, sets.is_exhausted

    def _budget(self, sets: HittingSets, max_work: int) -> Callable[[], bool]:
        universe = self._universe
        start, reported = sets.work + universe.work, 0

        def may_go_on() -> bool:
            nonlocal reported
            spent = sets.work + universe.work - start
            if spent > reported + _WORK_PER_REPORT:
                reported = spent
                self._on_progress(min(1, spent / max(max_work, 1)))
            return spent < max_work

        return may_go_on

    def _new_sets(self) -> HittingSets:
        universe, criterion, optional = self._universe, self._criterion, self._optional
        path: list[int] = []
        partitions = [self._start]

        def missed_clause(chosen: Sequence[int]) -> int:
            """The search is depth first, so most of the last candidate's partitions still serve."""
            shared = 0
            while shared < min(len(path), len(chosen)) and path[shared] == chosen[shared]:
                shared += 1
            del partitions[shared + 1 :]
            path[:] = chosen
            for attribute in chosen[shared:]:
                partitions.append(universe.refine(partitions[-1], [attribute]))
            if not criterion.shortfall(partitions[-1]):
                return 0
            return criterion.clause(partitions[-1], [a for a in optional if a not in chosen])

        return HittingSets(missed_clause, self._prices)


def _prices(costs: Sequence[Fraction]) -> list[int]:
    """Whole numbers whose sums compare as (cost, length, columns) do, with no rounding."""
    n, scale = len(costs), math.lcm(*(cost.denominator for cost in costs))
    return [
        ((int(cost * scale) * (n + 1) + 1) << n) - (1 << (n - 1 - position))
        for position, cost in enumerate(costs)
    ]
