"""Covariate patterns: rows that have the same class and fit the same rules count as one."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inducta.compute.groups import group_rows
from inducta.compute.kernels import kernel
from inducta.compute.threads import in_parallel
from inducta.core.arrays import Bools, Floats, Ints
from inducta.model import Condition
from inducta.model.base import Examples
from inducta.model.rows import Rows
from inducta.table import Table

BITS = 16
_BLOCK, _FEW = 1 << 17, 4


class Patterns(NamedTuple):
    fits: Ints
    """Rule r fits a pattern if `fits[r // BITS, pattern]` has bit `r % BITS` set."""
    y: Ints
    weights: Floats


def look_up(allowed: Bools, codes: Ints) -> Bools:
    """`allowed[codes]`, without NumPy's widened copy of the codes."""
    passed = np.empty(len(codes), dtype=bool)
    _look_up(np.array(allowed), codes, passed)
    return passed


@kernel
def _look_up(allowed: Bools, codes: Ints, passed: Bools) -> None:
    for row in range(len(codes)):
        passed[row] = allowed[codes[row]]


def packed(covers: Sequence[Bools], height: int) -> Ints:
    fits = np.zeros((-(-len(covers) // BITS), height), dtype=np.uint16)
    for rule, cover in enumerate(covers):
        fits[rule // BITS] += cover.view(np.uint8) * np.uint16(1 << rule % BITS)
    return fits


def merge(patterns: Patterns) -> tuple[Patterns, Ints, Ints]:
    """The distinct patterns, the one that each given one became, and the first given of each."""
    group, first = group_rows(patterns.fits, range(len(patterns.fits)), patterns.y)
    weights = np.bincount(group, patterns.weights).astype(np.float64)
    return Patterns(patterns.fits.take(first, axis=1), patterns.y[first], weights), group, first


class RowPatterns(NamedTuple):
    """Some rows' patterns under these covers, with each row's own and the first row of each."""

    y: Ints
    weights: Floats
    covers: Sequence[Bools]
    patterns: Patterns
    of_row: Ints
    first: Ints

    @classmethod
    def of(cls, y: Ints, weights: Floats, covers: Sequence[Bools]) -> "RowPatterns":
        return cls(y, weights, covers, *merge(Patterns(packed(covers, len(y)), y, weights)))

    def for_covers(self, covers: Sequence[Bools]) -> "RowPatterns":
        """The same as `of`, but quicker in the usual case: the same covers, and a few more."""
        n_new = len(covers) - len(self.covers)
        if not 0 <= n_new <= _FEW or not all(map(operator.is_, covers, self.covers)):
            return self.of(self.y, self.weights, covers)
        if not n_new:
            return self
        of_row, first = self.of_row.copy(), self.first
        for cover in covers[-n_new:]:
            n_halves = 2 * len(first)
            first, numbers = np.empty(n_halves, np.int32), np.full(n_halves, -1, np.int32)
            first = first[: _halve(of_row, cover, numbers, first)]
        fits = packed([cover.take(first) for cover in covers], len(first))
        patterns = Patterns(
            fits, self.y[first], np.bincount(of_row, self.weights).astype(np.float64)
        )
        return RowPatterns(self.y, self.weights, covers, patterns, of_row, first)


@kernel
def _halve(of_row: Ints, cover: Bools, numbers: Ints, first: Ints) -> int:
    """Part each pattern by a cover. The halves are numbered as first seen, as in `merge`."""
    n_patterns = 0
    for row in range(len(of_row)):
        half = 2 * of_row[row] + cover[row]
        if numbers[half] < 0:
            numbers[half], first[n_patterns] = n_patterns, row
            n_patterns += 1
        of_row[row] = numbers[half]
    return n_patterns


def condense(table: Table, premises: Sequence[Sequence[Condition]]) -> tuple[Patterns, Examples]:
    """A whole table's patterns, and a row to stand for each. No copy of the table is made."""
    positions = table.schema.positions
    tests = {c: allowed_codes(table, c) for premise in premises for c in premise}

    def cover(premise: Sequence[Condition], block: slice) -> Bools:
        passed = [
            look_up(tests[c], table.codes[positions[c.attribute.name], block]) for c in premise
        ]
        return np.logical_and.reduce(passed)

    def of_block(start: int) -> tuple[Ints, Ints, Floats, Ints, Floats]:
        block = slice(start, start + _BLOCK)
        y = table.y[block]
        fits = packed([cover(premise, block) for premise in premises], len(y))
        patterns, group, first = merge(Patterns(fits, y, table.weights[block]))
        return *patterns, start + first, np.bincount(group, table.copies[block]).astype(np.float64)

    blocks = in_parallel(of_block, range(0, table.n_rows, _BLOCK), table.codes.size)
    fits, y, weights, rows, copies = (np.concatenate(p, axis=-1) for p in zip(*blocks, strict=True))
    patterns, group, first = merge(Patterns(fits, y, weights))
    order = np.lexsort((patterns.y, *patterns.fits))  # so no sum depends on the rows' order
    patterns = Patterns(
        patterns.fits.take(order, axis=1), patterns.y[order], patterns.weights[order]
    )
    rows, copies = rows[first[order]], np.bincount(group, copies)[order].astype(np.int64)
    tested = table.examples({c.attribute.name for c in tests}, rows).rows
    return patterns, Examples(tested, patterns.y, patterns.weights, copies)


def allowed_codes(table: Table, condition: Condition) -> Bools:
    name = condition.attribute.name
    levels = table.levels[table.schema.positions[name]]
    return Rows(levels.size + 1, {name: levels.decoded}).holds(condition)
