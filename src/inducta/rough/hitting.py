"""Minimal hitting sets of clauses that are found along the way.

This is MMCS (Murakami and Uno 2014), with the late clauses of HPIValid (Birnick et al. 2020).
Sets of attributes and sets of clauses are both Python integers, one bit for each member.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

CLAUSES_COMPARED = 12


def members(bits: int) -> list[int]:
    """
    >>> members(0b1101)
    [0, 2, 3]
    """
    found = []
    while bits:
        lowest = bits & -bits
        found.append(lowest.bit_length() - 1)
        bits ^= lowest
    return found


def as_bits(attributes: Sequence[int]) -> int:
    return sum(1 << attribute for attribute in attributes)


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
        self.ceiling: int | None = None
        """If set, only cheaper sets are wanted. It may be lowered during a search."""
        self.work = 0
        self.is_exhausted = False
        self._clauses: list[int] = []
        self._hits = [0] * len(prices)

    def search(self, candidates: int, may_go_on: Callable[[], bool]) -> Iterator[tuple[int, ...]]:
        """Yield each minimal hitting set within the candidates once."""
        self.is_exhausted = False
        stack = [iter([Node((), candidates, 0, 0, 0)])]
        while stack:
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
            elif not may_go_on():
                return
            elif self._unhit(node) or self._add(self.missed_clause(node.chosen)):
                stack.append(self._children(node))
            else:
                yield node.chosen
        self.is_exhausted = True

    def _unhit(self, node: Node) -> int:
        return node.hit ^ ((1 << len(self._clauses)) - 1)

    def _add(self, clause: int) -> bool:
        if clause:
            bit, attributes = 1 << len(self._clauses), members(clause)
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
        hits, unhit = self._hits, self._unhit(node)
        if self._is_too_dear(node, unhit):
            return
        branches = self._shortest(unhit, node.candidates)
        candidates = node.candidates ^ branches
        for attribute in members(branches):
            price = node.price + self.prices[attribute]
            if self.ceiling is not None and price >= self.ceiling:
                continue
            self._spend(8 + len(node.chosen))
            hit = node.hit | hits[attribute]
            once = (node.hit_once | (hit ^ node.hit)) ^ (node.hit_once & hits[attribute])
            for earlier in node.chosen:
                if not hits[earlier] & once:  # it would be needless
                    break
            else:
                yield Node((*node.chosen, attribute), candidates, hit, once, price)
                candidates |= 1 << attribute

    def _shortest(self, unhit: int, candidates: int) -> int:
        """The fewest candidates that any of the latest unhit clauses has."""
        shortest, length = candidates, candidates.bit_count()
        for _ in range(CLAUSES_COMPARED):
            latest = unhit.bit_length() - 1
            clause = self._clauses[latest] & candidates
            if clause.bit_count() < length:
                shortest, length = clause, clause.bit_count()
            unhit ^= 1 << latest
            self._spend(3)
            if not unhit or length <= 1:
                break
        return shortest

    def _is_too_dear(self, node: Node, unhit: int) -> bool:
        """Clauses that share no candidate each need an attribute of their own."""
        if self.ceiling is None:
            return False
        price = node.price
        while unhit and price < self.ceiling:
            attributes = members(self._clauses[unhit.bit_length() - 1] & node.candidates)
            price += min(map(self.prices.__getitem__, attributes), default=self.ceiling)
            for attribute in attributes:
                unhit ^= unhit & self._hits[attribute]
            self._spend(6 + 3 * len(attributes))
        return price >= self.ceiling

    def _spend(self, operations: int) -> None:
        self.work += operations * (20 + (len(self._clauses) + len(self.prices)) // 300)
