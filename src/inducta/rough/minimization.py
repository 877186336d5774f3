"""Minimising a decision table: resolve contradictions, keep one reduct, merge what repeats."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from inducta.document import Cell, Section, as_text, plural
from inducta.learner import Contradictions
from inducta.rough import wording
from inducta.rough.boolean_cuts import BooleanCuts
from inducta.rough.contradictions import Conflicts
from inducta.rough.criteria import criterion_for
from inducta.rough.cutting import blind_cuts, consistent_cuts, cut_sections, cuts_of
from inducta.rough.equivalence import Equivalence
from inducta.rough.matrix import show_working
from inducta.rough.naming import names_of, positions
from inducta.rough.options import WORK_FOR_ONE, Minimizing
from inducta.rough.preferences import search_for, superlative
from inducta.table import Table
from inducta.table.discretization import Cuts, apply_cuts
from inducta.trace import Trace

if TYPE_CHECKING:
    import polars as pl

ROWS_SHOWN = 50


def minimize_table(
    table: Table,
    contradictions: Contradictions,
    trace: Trace,
    *,
    keep_attributes: bool = False,
    chosen: Minimizing | None = None,
) -> "Minimization":
    """Minimise a table that was encoded with `exact=True`.

    With `keep_attributes` every attribute stays, and the result says which could go.
    """
    chosen = replace(chosen or Minimizing(), contradictions=contradictions)
    conflicts = Conflicts(Equivalence(apply_cuts(table, blind_cuts(table, chosen))), contradictions)
    trace.step(conflicts.section, ROWS_SHOWN, "Contradictory rows")
    resolved = conflicts.resolved()

    cuts, telling = _cuts(resolved, chosen)
    cut = apply_cuts(resolved, cuts)
    groups = conflicts.groups if cut is conflicts.groups.table else Equivalence(cut)
    show_working(groups, "generalized", trace)
    search = search_for(cut, criterion_for(groups, "generalized", chosen.tolerance), chosen)
    reduct, proved = search.best(WORK_FOR_ONE if chosen.max_work is None else chosen.max_work)

    kept = range(table.n_attributes) if keep_attributes else reduct
    minimized = _only(cut, kept)
    if cuts and not chosen.tolerance and not keep_attributes:
        minimized = _with_fewer_cuts(_only(resolved, kept), kept, cuts, telling)
    names = names_of(table, reduct), names_of(table, search.core)
    return Minimization(minimized, *names, proved, table, conflicts, chosen)


def _only(table: Table, attributes: Any) -> Table:
    levels = [table.levels[at] for at in attributes]
    return table.recoded(levels, [table.codes[at] for at in attributes])


def _cuts(table: Table, chosen: Minimizing) -> tuple[Cuts, Cuts]:
    """Cuts that are enough without the forbidden attributes, if any are."""
    cuts, telling = consistent_cuts(table, chosen, "generalized")
    return cuts, telling


def _with_fewer_cuts(table: Table, kept: Any, cuts: Cuts, telling: Cuts) -> Table:
    cuts = {to: cuts[at] for to, at in enumerate(kept) if at in cuts}
    fixed = {to: telling[at] for to, at in enumerate(kept) if at in telling}
    if cuts:
        cuts = BooleanCuts(table, list(cuts), "generalized").thinned(cuts, fixed)
    return apply_cuts(table, cuts)


@dataclass(frozen=True, eq=False, repr=False)
class Minimization:
    """A minimised table, and how it came about."""

    table: Table
    """What a learner sees: the kept attributes and the surviving rows, each with one class."""
    reduct: tuple[str, ...]
    core: tuple[str, ...]
    proved: bool
    """Whether the search showed that no reduct is shorter, or cheaper if there are costs."""
    original: Table
    conflicts: Conflicts
    chosen: Minimizing

    @property
    def cuts(self) -> dict[str, list[Any]]:
        return cuts_of(self.table.levels)

    @property
    def contradictions(self) -> list[dict[str, Any]]:
        return self.conflicts.as_data()

    def sections(self, max_rows: int = ROWS_SHOWN) -> list[Section]:
        return [
            self.conflicts.section(max_rows),
            *cut_sections(self.table.levels, self._harm_of_cuts()),
            Section("Reduct", self._about_reduct()),
            self._grid(max_rows),
        ]

    def as_data(self) -> dict[str, Any]:
        table, groups = self.table, self._groups
        rows = [
            {
                "row": table.row_name(row),
                "values": wording.plain_values(table, row),
                "classes": [table.classes[table.y[r]] for r in groups.rows_of(group)],
                "counts": table.copies[groups.rows_of(group)].tolist(),
                "weights": table.weights[groups.rows_of(group)].tolist(),
            }
            for group, row in enumerate(groups.first.tolist())
        ]
        return {
            "policy": self.chosen.contradictions,
            "contradictions": self.contradictions,
            "cuts": self.cuts,
            "reduct": list(self.reduct),
            "core": list(self.core),
            "proved": self.proved,
            "attributes": list(table.schema.names),
            "target": table.target,
            "rows": rows,
        }

    def to_frame(self) -> "pl.DataFrame":
        """The attributes, `count` (and `weight`, if rows have weights), then the class.

        A contradiction that was kept has a row for each of its classes.
        """
        import polars as pl

        table, columns = self.table, {}
        for level, codes in zip(table.levels, table.codes, strict=True):
            values = [wording.plain_value(level, code) for code in range(level.size + 1)]
            columns[level.attribute.name] = pl.Series(values, strict=False).gather(codes)
        amounts = {"count": table.copies, "weight": table.weights}
        for name in ["count", *["weight"] * wording.is_weighted(table)]:
            columns[_unused(name, [*columns, table.target])] = pl.Series(amounts[name])
        columns[_unused(table.target, [*columns])] = pl.Series(table.classes).gather(table.y)
        return pl.DataFrame(columns)

    def __repr__(self) -> str:
        return as_text(self.sections()).rstrip("\n")

    @cached_property
    def _groups(self) -> Equivalence:
        return Equivalence(self.table)

    def _harm_of_cuts(self) -> list[str]:
        before = self.conflicts
        if before.groups.table is not self.original:
            before = Conflicts(Equivalence(self.original))
        if added := self.conflicts.n_rows - before.n_rows:
            return [f"Cutting put {plural(added, 'more row')} into contradictions."]
        return ["They add no contradiction."]

    def _about_reduct(self) -> list[str]:
        names, best = self.original.schema.names, superlative(self.chosen)
        needless = wording.braces(name for name in names if name not in self.reduct)
        lines = [f"{wording.braces(self.reduct)}: {len(self.reduct)} of {len(names):,} attributes."]
        if self.chosen.tolerance:
            lines.append(
                f"It gets at most {100 * self.chosen.tolerance:g}% more of the rows wrong."
            )
        elif not self.reduct:
            lines.append("No two rows need to be told apart, so no attribute is needed.")
        if self.reduct:
            other = "other " * bool(positions(self.original, self.chosen.require))
            verdict = f"is the {best}" if self.proved else f"was not proved to be the {best}"
            lines.append(f"No {other}attribute can be removed from it, and it {verdict}.")
        if self.table.n_attributes > len(self.reduct):
            lines.append(f"The attributes were chosen by hand, so all stay; {needless} could go.")
        elif len(names) > len(self.reduct):
            lines.append(f"Removed: {needless}.")
        return lines

    def _grid(self, max_rows: int) -> Section:
        table, groups = self.table, self._groups
        weighted = wording.is_weighted(table)
        rows: list[list[Cell]] = []
        for group, row in enumerate(groups.first[:max_rows].tolist()):
            inputs = groups.inputs_of(group)
            weight = [float(np.sum(table.weights[groups.rows_of(group)]))] if weighted else []
            values = [*wording.cells(table, row), wording.decisions(groups, group)]
            merged = wording.list_rows(table, inputs[1:], 3)
            rows.append([table.input_name(inputs[0]), *values, len(inputs), *weight, merged])
        header = ["row", *wording.headings(table), "count", *["weight"] * weighted, "merged with"]
        size = f"{plural(len(groups), 'row')}, from {sum(self.original.totals.rows):,}."
        closing = wording.left_out(len(groups), max_rows, "row")
        return Section("Minimised table", [size], header, rows, closing=closing)


def _unused(name: str, taken: list[str]) -> str:
    while name in taken:
        name += "_"
    return name
