"""Minimal hitting sets of clauses that are found along the way.

This is MMCS (Murakami and Uno 2014), with the late clauses of HPIValid (Birnick et al. 2020).
Sets of attributes and sets of clauses are both Python integers, one bit for each member.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from inducta.compute.bitsets import mask_members

CLAUSES_COMPARED = 12


class Node(NamedTuple):
    chosen: tuple[int, ...]
    candidates: int
    hit: int
    """The clauses that the chosen attributes hit. One found below this node is never among them."""
    hit_once: int
    price: int


class HittingSets:
    """`missed_clause(chosen)` returns a clause that the attributes miss, or 0 if there is none."""

    def __init__(
        self, missed_clause: Callable[[Sequence[int]], int], prices: Sequence[int]
    ) -> None:
        self.missed_clause = missed_clause
        self.prices = prices
        self.upper_bound: int | None = None
        """If set, only cheaper sets are wanted. It may be lowered during a search."""
        self.work = 0
        self.is_exhausted = False
        self._clauses: list[int] = []
        self._hits = [0] * len(prices)  # for each attribute, the clauses that have it

    def search(self, candidates: int, may_go_on: Callable[[], bool]) -> Iterator[tuple[int, ...]]:
        """Yield each minimal hitting set within the candidates once."""
        stack = [iter([Node((), candidates, 0, 0, 0)])]
        while stack:
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
            elif not may_go_on():
                return
            elif self._uncovered(node) or self._add(self.missed_clause(node.chosen)):
                stack.append(self._children(node))
            else:
                yield node.chosen
        self.is_exhausted = True

    def _uncovered(self, node: Node) -> int:
        return node.hit ^ ((1 << len(self._clauses)) - 1)

    def _add(self, clause: int) -> bool:
        if clause:
            bit = 1 << len(self._clauses)
            attributes = mask_members(clause)
            self._clauses.append(clause)
            for attribute in attributes:
                self._hits[attribute] |= bit
            self._spend(3 * len(attributes))
        return bool(clause)

    def _children(self, node: Node) -> Iterator[Node]:
        """Branch on a short clause that is not hit yet.

        A branch may use the attributes of the earlier ones, not the later. So every set comes
        after its subsets, which is why pruning by the clauses known so far loses no reduct.
        """
        hits, uncovered = self._hits, self._uncovered(node)
        if self._exceeds_bound(node, uncovered):
            return
        branches = self._shortest(uncovered, node.candidates)
        candidates = node.candidates ^ branches
        for attribute in mask_members(branches):
            price = node.price + self.prices[attribute]
            if self.upper_bound is not None and price >= self.upper_bound:
                continue
            self._spend(8 + len(node.chosen))
            hit = node.hit | hits[attribute]
            newly_hit = hit ^ node.hit
            hit_again = node.hit_once & hits[attribute]
            hit_once = (node.hit_once | newly_hit) ^ hit_again
            for earlier in node.chosen:
                if not hits[earlier] & hit_once:  # it has no critical clause left
                    break
            else:
                yield Node((*node.chosen, attribute), candidates, hit, hit_once, price)
                candidates |= 1 << attribute

    def _shortest(self, uncovered: int, candidates: int) -> int:
        """The fewest candidates that any of the latest uncovered clauses has."""
        shortest, length = candidates, candidates.bit_count()
        for _ in range(CLAUSES_COMPARED):
            latest = uncovered.bit_length() - 1
            clause = self._clauses[latest] & candidates
            if clause.bit_count() < length:
                shortest, length = clause, clause.bit_count()
            uncovered ^= 1 << latest
            self._spend(3)
            if not uncovered or length <= 1:
                break
        return shortest

    def _exceeds_bound(self, node: Node, uncovered: int) -> bool:
        """Clauses that share no candidate each need an attribute of their own."""
        if self.upper_bound is None:
            return False
        price = node.price
        while uncovered and price < self.upper_bound:
            attributes = mask_members(self._clauses[uncovered.bit_length() - 1] & node.candidates)
            price += min(map(self.prices.__getitem__, attributes), default=self.upper_bound)
            for attribute in attributes:
                uncovered ^= uncovered & self._hits[attribute]
            self._spend(6 + 3 * len(attributes))
        return price >= self.upper_bound

    def _spend(self, operations: int) -> None:
        """Count work in rows. An operation costs more as the integers grow longer."""
        self.work += operations * (20 + (len(self._clauses) + len(self.prices)) // 300)
