"""Conjunctions as bit masks, and two-level minimisation of their sums in the manner of Espresso.

Each attribute's values fall into a few cells that no condition splits, and each cell is a bit. A
cube allows some cells of each attribute, and stands for the rows that have only allowed cells.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from inducta.model import Attribute, Condition, Model

Cube = int


class TooMuchWork(Exception):
    pass


@dataclass(frozen=True)
class Field:
    """One attribute's bits. From the lowest: its cells, values that it never had, a blank, a guard.

    A category has a cell for each value. A number has one for each cut, and each stretch between.
    """

    attribute: Attribute
    cuts: tuple[float, ...]
    offset: int

    @cached_property
    def cells(self) -> int:
        return 2 * len(self.cuts) + 1 if self.attribute.is_ordered else len(self.attribute.values)

    @cached_property
    def unseen(self) -> int:
        return 1 << self.offset + self.cells

    @cached_property
    def blank(self) -> int:
        return self.unseen << 1

    @cached_property
    def mask(self) -> int:
        return (self.blank << 1) - (1 << self.offset)

    @cached_property
    def _places(self) -> dict[float, int]:
        return {cut: 2 * place + 1 for place, cut in enumerate(self.cuts)}

    def bits(self, condition: Condition) -> int:
        if condition.is_range:
            low, high = condition.low, condition.high
            first = 0 if low is None else self._places[low] + (not condition.includes_low)
            last = (
                self.cells - 1
                if high is None
                else self._places[high] - (not condition.includes_high)
            )
            cells = (2 << last) - (1 << first) if first <= last else 0
        elif self.attribute.is_ordered:
            cells = sum(1 << self._places[float(value)] for value in set(condition.values))
        else:
            cells = sum(1 << self.attribute.positions[value] for value in set(condition.values))
        bits = cells << self.offset
        bits = self.mask & ~bits & ~self.blank if condition.negated else bits
        return bits | self.blank * condition.or_missing


class Space:
    """The cells of a model's attributes: all, or only those that its training rows could be in."""

    def __init__(self, model: Model, only_familiar: bool, work: int) -> None:
        self.work = work
        cuts: dict[str, set[float]] = defaultdict(set)
        takes_blanks = set()
        conditions = list(model.conditions())
        for condition in conditions:
            name = condition.attribute.name
            if condition.attribute.is_ordered:
                cuts[name] |= {
                    *map(float, condition.values),
                    *(b for _, b in condition.comparisons),
                }
            if condition.or_missing or (condition.negated and not condition.values):
                takes_blanks.add(name)
        self.fields: dict[str, Field] = {}
        self.everything = self._all = self._guards = offset = 0
        for name in dict.fromkeys(condition.attribute.name for condition in conditions):
            attribute = model.schema[name]
            field = self.fields[name] = Field(attribute, tuple(sorted(cuts[name])), offset)
            is_open = attribute.has_rare_values or not (only_familiar and attribute.values)
            absent = field.unseen * (attribute.is_ordered or not is_open)
            absent |= field.blank * (only_familiar and name not in takes_blanks)
            self.everything |= field.mask & ~absent
            self._all, self._guards = self._all | field.mask, self._guards | field.blank << 1
            offset += field.cells + 3
        self._price = 1 + offset // 1000  # long masks are slower to combine

    def spend(self, steps: int) -> None:
        self.work -= steps * self._price
        if self.work < 0:
            raise TooMuchWork

    def cube(self, conditions: Iterable[Condition], within: Cube | None = None) -> Cube:
        cube = self.everything if within is None else within
        for condition in conditions:
            field = self.fields[condition.attribute.name]
            cube &= ~field.mask | field.bits(condition)
        return cube

    def has_rows(self, cube: Cube) -> bool:
        """Adding all ones to a field carries into its guard just if some bit of it is set."""
        return (cube + self._all) & self._guards == self._guards

    def meeting(self, cube: Cube, others: Sequence[Cube]) -> Iterator[Cube]:
        self.spend(len(others) + 1)
        ones, guards = self._all, self._guards
        return (other for other in others if ((cube & other) + ones) & guards == guards)

    def tested(self, cube: Cube) -> list[Field]:
        self.spend(len(self.fields))
        return [field for field in self.fields.values() if self.everything & field.mask & ~cube]

    def without(self, cubes: Sequence[Cube], removed: Cube) -> list[Cube]:
        """The rows of the cubes that are not in `removed`, as cubes that stay apart."""
        fields, left = self.tested(removed), []
        self.spend(len(cubes) * (1 + len(fields)))
        for cube in cubes:
            if not self.has_rows(cube & removed):
                left.append(cube)
                continue
            for field in fields:
                if cube & field.mask & ~removed:
                    left.append(cube & ~(field.mask & removed))
                    cube &= ~field.mask | removed
        return left

    def covers(self, cubes: Sequence[Cube], cube: Cube) -> bool:
        left = [cube]
        for other in self.meeting(cube, cubes):
            left = self.without(left, other)
            if not left:
                break
        return not left


def simplified(space: Space, inside: Sequence[Cube], outside: Sequence[Cube]) -> list[Cube]:
    """Few, short cubes with just the rows of `inside`, where `outside` has all the other rows."""
    terms: list[Cube] = []
    for cube in sorted(inside, key=lambda cube: len(space.tested(cube))):
        space.spend(len(terms))
        if not any(cube & term == cube for term in terms):
            terms.append(_widened(space, cube, outside))
    for term in terms[::-1]:
        others = [other for other in terms if other != term]
        terms = others if space.covers(others, term) else terms
    for at in range(len(terms)):
        terms[at] = _narrowed(space, terms[at], terms[:at] + terms[at + 1 :])
    return terms


def _widened(space: Space, cube: Cube, outside: Sequence[Cube]) -> Cube:
    """Drop each condition that no row outside needs, then let the others allow what they can."""
    for field in space.tested(cube):
        freed = cube | space.everything & field.mask
        cube = cube if any(space.meeting(freed, outside)) else freed
    for field in space.tested(cube):
        allowed = space.everything & field.mask
        for other in space.meeting(cube | allowed, outside):
            allowed &= ~other
        cube |= (
            _beside(cube & field.mask, allowed, field) if field.attribute.is_ordered else allowed
        )
    return cube


def _beside(bits: int, allowed: int, field: Field) -> int:
    """The allowed cells that join on to an interval, so that it stays one."""
    while (grown := (bits | bits << 1 | bits >> 1 | field.blank) & allowed) != bits:
        bits = grown
    return bits


def _narrowed(space: Space, term: Cube, others: Sequence[Cube]) -> Cube:
    """Take back the values that only repeat what other terms say."""
    for field in space.tested(term):
        is_list = not (field.attribute.is_ordered or term & field.unseen)
        for bit in ((1 << field.offset + cell) for cell in range(field.cells * is_list)):
            if term & bit and space.covers(others, term & ~field.mask | bit):
                term &= ~bit
    return term
