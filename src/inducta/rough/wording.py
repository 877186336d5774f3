"""How sets, rows and decisions are written in results."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from inducta.arrays import Ints
from inducta.document import plural
from inducta.model import Label
from inducta.model.spelling import spell
from inducta.rough.equivalence import Equivalence
from inducta.table import Levels, Table


def braces(items: Iterable[Label]) -> str:
    return "{" + ", ".join(map(spell, items)) + "}"


def row_names(table: Table, inputs: Ints, limit: int | None = None) -> list[str]:
    return [table.input_name(position) for position in inputs[:limit]]


def list_rows(table: Table, inputs: Ints, limit: int) -> str:
    """The names of the first input rows, and how many more there are."""
    more = f" and {len(inputs) - limit:,} more" if len(inputs) > limit else ""
    return ", ".join(row_names(table, inputs, limit)) + more


def left_out(total: int, shown: int, noun: str, nouns: str = "") -> list[str]:
    if total <= shown:
        return []
    rest = plural(total - shown, "more " + noun, nouns and "more " + nouns)
    return [f"{rest} left out; --max-rows shows more."]


def cells(table: Table, row: int) -> list[str]:
    return [
        level.describe(code)
        for level, code in zip(table.levels, table.codes[:, row].tolist(), strict=True)
    ]


def plain_value(level: Levels, code: int) -> Any:
    """A code as data: the value itself, None for a blank, and text for an interval or a date."""
    if code == level.size:
        return None
    if code < len(level.values):
        return level.values[code]
    if level.attribute.kind == "number" and not level.is_cut and math.isfinite(level.tops[code]):
        return float(level.tops[code])
    return level.describe(code)


def plain_values(table: Table, row: int) -> dict[str, Any]:
    pairs = zip(table.levels, table.codes[:, row].tolist(), strict=True)
    return {level.attribute.name: plain_value(level, code) for level, code in pairs}


def decisions(groups: Equivalence, group: int) -> str:
    """A group's decision, or its set of them."""
    labels = [groups.table.classes[groups.table.y[row]] for row in groups.rows_of(group)]
    return braces(labels) if len(labels) > 1 else spell(labels[0])


def is_weighted(table: Table) -> bool:
    return bool((table.weights != table.copies).any())


def headings(table: Table) -> Sequence[str]:
    return [*map(spell, table.schema.names), spell(table.target)]
