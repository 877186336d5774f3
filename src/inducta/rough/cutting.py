"""Choosing the cuts of a whole table, by any of the methods."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np

from inducta.document import Section
from inducta.errors import InputError
from inducta.model import Attribute
from inducta.model.spelling import spell, spell_date, spell_ordered, to_seconds
from inducta.rough.boolean_cuts import BooleanCuts
from inducta.rough.naming import by_position
from inducta.rough.options import Cutting, Definition
from inducta.table import Levels, Table
from inducta.table.discretization import Cuts, apply_cuts, entropy_cuts, frequency_cuts

FEW_VALUES = 10
CUTS_SHOWN = 30


def discretized(table: Table, chosen: Cutting, definition: Definition = "raw") -> Table:
    """The table with its numbers and dates cut. Under `raw`, contradictions stay just as they are."""
    table = apply_cuts(table, blind_cuts(table, chosen))
    return apply_cuts(table, consistent_cuts(table, chosen, definition)[0])


def blind_cuts(table: Table, chosen: Cutting) -> Cuts:
    """The cuts that pay no heed to contradictions: by hand, by entropy or by frequency."""
    given = by_position(table, chosen.cut_at, "age=18,65")
    cuts = {at: _by_hand(table.levels[at].attribute, points) for at, points in given.items()}
    for at in _uncut(table):
        if at not in cuts and chosen.cuts == "entropy":
            cuts[at] = entropy_cuts(table, at)
        elif at not in cuts and chosen.cuts == "frequency":
            cuts[at] = frequency_cuts(table, at, chosen.bins)
    return cuts


def consistent_cuts(table: Table, chosen: Cutting, definition: Definition) -> tuple[Cuts, Cuts]:
    """Cuts for the columns that have none yet, and those of them that entropy vouches for.

    Boolean reasoning alone favours cuts near the median, wherever the classes change. So the
    default starts from the entropy cuts, and it leaves a column of codes or grades all its values.
    """
    attributes = _uncut(table)
    if not attributes or chosen.cuts not in ("consistent", "boolean"):
        return {}, {}
    telling: Cuts = {}
    given: Cuts = {}
    if chosen.cuts == "consistent":
        telling = {at: entropy_cuts(table, at) for at in attributes}
        given = {at: _between_grades(table, at) or telling[at] for at in attributes}
    cutter = BooleanCuts(table, attributes, definition)
    return cutter.thinned(cutter.completed(given), given), telling


def _uncut(table: Table) -> list[int]:
    return [at for at in np.flatnonzero(table.is_ordered).tolist() if not table.levels[at].is_cut]


def _between_grades(table: Table, at: int) -> list[float]:
    """Every cut of a column that has two values, or a few that repeat; otherwise none."""
    levels = table.levels[at]
    if levels.size > max(2, min(FEW_VALUES, table.n_rows // 3)):
        return []
    present = np.flatnonzero(np.bincount(table.codes[at])[: levels.size])
    return [levels.threshold(below, above) for below, above in pairwise(present)]


def _by_hand(attribute: Attribute, given: Any) -> list[float]:
    if not attribute.is_ordered:
        raise InputError(f"Cannot cut {attribute.name!r}: it holds categories, not numbers.")
    points = given.split(",") if isinstance(given, str) else given
    points = points if isinstance(points, Iterable) else [points]
    return sorted({_point(attribute, point) for point in points})


def _point(attribute: Attribute, given: Any) -> float:
    is_date = attribute.kind == "date"
    try:
        point = to_seconds(datetime.fromisoformat(str(given).strip())) if is_date else float(given)
    except (TypeError, ValueError):
        point = math.nan
    if not math.isfinite(point):
        wanted = "dates such as 2024-01-31" if is_date else "numbers such as 2.5"
        raise InputError(
            f"Cannot cut {attribute.name!r} at {given!r}: give {wanted}, with commas between."
        )
    return point + 0.0


def cuts_of(levels: Sequence[Levels]) -> dict[str, list[Any]]:
    """The cuts of each attribute that was cut: numbers, or dates as text."""
    return {
        level.attribute.name: [
            spell_date(cut) if level.attribute.kind == "date" else cut
            for cut in level.tops[:-1].tolist()
        ]
        for level in levels
        if level.is_cut
    }


def cut_sections(levels: Sequence[Levels], closing: Sequence[str] = ()) -> list[Section]:
    rows = []
    for level in levels:
        if level.is_cut:
            cuts, is_date = level.tops[:-1], level.attribute.kind == "date"
            listed = ", ".join(spell_ordered(cut, is_date) for cut in cuts[:CUTS_SHOWN])
            more = f" and {len(cuts) - CUTS_SHOWN:,} more" if len(cuts) > CUTS_SHOWN else ""
            rows.append((spell(level.attribute.name), level.size, (listed or "none") + more))
    header = ("attribute", "intervals", "cuts")
    return [Section("Cuts", (), header, rows, closing=closing)] if rows else []
