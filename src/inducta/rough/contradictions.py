"""Finding rows that agree on all but the class, resolving them, and listing them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from inducta.arrays import Bools, Ints
from inducta.document import Cell, Section, plural
from inducta.errors import InputError
from inducta.learner import Contradictions
from inducta.model.spelling import spell
from inducta.rough import wording
from inducta.rough.equivalence import Equivalence
from inducta.table import Table

NAMES_SHOWN = 8
_POLICIES = {
    "majority": "In each, the rows of the commonest class stay and the others go.",
    "drop": "All of them go.",
    "keep": "All of them stay, and each contradiction counts as one row with a set of classes.",
    None: "",
}


@dataclass(frozen=True)
class Conflicts:
    """A table's contradictions, and what a policy does with them if there is one."""

    groups: Equivalence
    policy: Contradictions | None = None

    @cached_property
    def mixed(self) -> list[int]:
        return np.flatnonzero(self.groups.is_mixed).tolist()

    @cached_property
    def n_rows(self) -> int:
        """How many input rows are in a contradiction."""
        return int(self.groups.table.copies[self.groups.in_boundary].sum())

    @cached_property
    def stays(self) -> Bools:
        if self.policy == "majority" and self.mixed:
            return self.groups.majority_rows()
        return ~self.groups.in_boundary | (self.policy != "drop")

    def resolved(self) -> Table:
        table = self.groups.table
        if not self.stays.any():
            raise InputError(
                "Every row contradicts another, so dropping contradictions leaves nothing. "
                "Resolve them by majority or keep them, or add an attribute that tells them apart."
            )
        return table if self.stays.all() else table.take(np.flatnonzero(self.stays))

    def section(self, max_rows: int, title: str = "Contradictions") -> Section:
        table = self.groups.table
        if not self.mixed:
            return Section(title, ["None: rows that agree on every attribute have the same class."])
        weighted = wording.is_weighted(table)
        header = ["#", "rows", *wording.headings(table), "count", *["weight"] * weighted]
        rows: list[list[Cell]] = []
        shown = 0
        while shown < len(self.mixed) and len(rows) < max_rows:
            group, shown = self.mixed[shown], shown + 1
            for row, inputs in self._sides(group):
                names = wording.list_rows(table, inputs, max(NAMES_SHOWN, max_rows // 100))
                label = spell(table.classes[table.y[row]])
                counts: list[Cell] = [len(inputs), *[float(table.weights[row])] * weighted]
                outcome = [self._outcome(group, row)] if self.policy else []
                rows.append([shown, names, *wording.cells(table, row), label, *counts, *outcome])
        found = (
            f"{plural(len(self.mixed), 'contradiction')}: {plural(self.n_rows, 'row')} agree with "
            f"another on every attribute but not on the class. {_POLICIES[self.policy]}"
        )
        header += ["outcome"] if self.policy else []
        closing = wording.left_out(len(self.mixed), shown, "contradiction")
        return Section(title, [found.rstrip()], header, rows, closing=closing)

    def as_data(self) -> list[dict[str, Any]]:
        table = self.groups.table
        return [
            {
                "values": wording.plain_values(table, self.groups.first[group]),
                "classes": [
                    {
                        "class": table.classes[table.y[row]],
                        "rows": wording.row_names(table, inputs),
                        "weight": float(table.weights[row]),
                        **({"kept": bool(self.stays[row])} if self.policy else {}),
                    }
                    for row, inputs in self._sides(group)
                ],
            }
            for group in self.mixed
        ]

    def _sides(self, group: int) -> list[tuple[int, Ints]]:
        """Each row of the group, with the input rows that it stands for."""
        inputs = self.groups.inputs_of(group)
        became = self.groups.table.row_of_input[inputs]
        return [(row, inputs[became == row]) for row in self.groups.rows_of(group)]

    def _outcome(self, group: int, row: int) -> str:
        table = self.groups.table
        if not self.stays[row]:
            return "removed"
        if self.policy == "keep":
            return "kept"
        rows = [other for other in self.groups.rows_of(group) if other != row]
        tied = [table.y[r] for r in rows if table.weights[r] >= table.weights[row] * (1 - 1e-12)]
        if not tied:
            return "kept: the majority"
        if table.y[row] == table.positive:
            return "kept: a tie, and it is the positive class"
        totals = table.totals.weights
        if all(totals[c] < totals[table.y[row]] * (1 - 1e-12) for c in tied):
            return "kept: a tie, and it is commoner in the table"
        return "kept: a tie, and it is first in sorted order"
