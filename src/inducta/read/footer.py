"""Totals and notes under a table, told from its last cases by their words and their sums."""

import math
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

import polars as pl

from inducta.read.header import BLANKS, FIGURE
from inducta.read.numbers import rough_numbers
from inducta.read.raw import Chunk, RawTable, quoted
from inducta.read.text import blank_rows, tidy

_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|average|mean|разом|[ву]сього|загалом|сума|підсумок|середнє"
    r"|итого|всего|razem|suma|ogółem|łącznie|średnia|summe|gesamt)(?: \w+)?\s*(?::.*)?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"[^\W\d][\w ]*:\s.*|[#*] .*|```|\(\d+ rows?\)")

Verdict = Literal["footer", "doubt", "case"]


@dataclass(frozen=True)
class Footer:
    tail: Chunk
    earlier: list[pl.DataFrame] | None
    """The rows before the tail, or None if they are gone."""
    table: RawTable
    ragged: Container[int]

    def start(self, given: int | None) -> int:
        """The first row to leave out, or the number of rows if there is none."""
        table, filled = self.table, (~blank_rows(self.tail.cells)).arg_true().to_list()
        if given is not None:
            return int(filled[-given:][0]) if given and filled else len(self.tail)
        # A glance at a file, which expects no columns, leaves doubts to the reading after it.
        must_know = not table.answers_all and (table.expected or not table.is_streamed)
        footer: list[int] = []
        while len(filled) > 1 and self.tail.cells.width > 1:
            verdict = self._judge(filled[-1], filled[-2])
            if verdict == "doubt" and must_know:
                raise table.error(
                    f"the row with {self._label(filled[-1])} could be a total or a case. Use "
                    f"--footer {len(footer) + 1} to leave it out, or --footer {len(footer)} to "
                    "keep it.",
                    self.tail.lines[filled[-1]],
                )
            if verdict != "footer":
                break
            footer.append(filled.pop())
        for row in reversed(footer):
            place = f"{table.unit} {self.tail.lines[row]} ({self._label(row)})"
            if table.answers_all:
                table.footer_lines.append(int(self.tail.lines[row]))
                cure = f"--footer {len(footer)} leaves it out"
                table.note(f"Answered {place}, which looks like a total or a note; {cure}.")
            else:
                table.note(f"Left out {place} as a total or a note; --footer 0 keeps it.")
        return int(filled[-1]) + 1 if footer and not table.answers_all else len(self.tail)

    def _cells(self, row: int) -> tuple[dict[int, str], dict[int, str]]:
        """The row's words and its figures, by position."""
        cells = {at: (cell or "").strip() for at, cell in enumerate(self.tail.cells.row(row))}
        cells = {at: cell for at, cell in cells.items() if cell and cell not in BLANKS}
        figures = {at: cell for at, cell in cells.items() if FIGURE.fullmatch(cell)}
        return {at: cell for at, cell in cells.items() if at not in figures}, figures

    def _label(self, row: int) -> str:
        words, figures = self._cells(row)
        return quoted(next(iter((words or figures).values())))

    def _judge(self, row: int, previous: int) -> Verdict:
        words, figures = self._cells(row)
        above, line = self.tail.cells[: previous + 1], self.tail.lines[row]
        position, label = next(iter(words.items()), (-1, ""))
        column = above.to_series(position).str.strip_chars()
        if len(words) > 1 or (
            label and (label in self.table.known_values or (column == label).any())
        ):
            return "case"
        if not figures and position == 0:
            is_apart = line > self.tail.lines[previous] + 1 and line in self.ragged
            is_unlike = not column.str.contains(r":\s").fill_null(False)[0]
            if (is_apart and " " in label) or (_NOTE.fullmatch(label) and is_unlike):
                return "footer"
        gaps = [
            at
            for at, cells in enumerate(above)
            if at not in words
            and at not in figures
            and 10 * (cells.is_null() | cells.is_in(list(BLANKS))).sum() < len(cells)
        ]
        if not _TOTAL.fullmatch(label):
            return self._by_sums(figures, above, position, gaps)
        fits = [self._fit(cell, above, at, is_named=True) for at, cell in figures.items()]
        proof, all_fit = sum(filter(None, fits)), None not in fits
        if proof >= 3 or ":" in label or line in self.ragged:
            return "footer"
        # A word such as total or average may also be a category, above all the class.
        leads = position < min(figures, default=above.width - 1)
        if leads and gaps:
            is_sure = proof or all_fit or above.width - 1 in gaps
            return "footer" if is_sure or str(len(above)) in figures.values() else "doubt"
        if leads and all_fit and (not fits or (len(fits) > 1 and len(above) >= 5)):
            return "footer"
        return "doubt" if proof or all_fit else "case"

    def _by_sums(
        self, figures: dict[int, str], above: pl.DataFrame, position: int, gaps: list[int]
    ) -> Verdict:
        """With no word for a total, every figure must sum up its column, and not by chance."""
        sums, last = [], above.width - 1
        for at, cell in figures.items():
            if (fit := self._fit(cell, above, at, is_named=False)) is None:
                return "case"
            sums += [fit] if fit else []
        if sum(sums) < (2 if gaps else 3):
            return "case"
        if last in gaps or (sum(sums) >= 4 and (gaps or len(sums) > 1) and position != last):
            return "footer"
        return "doubt" if gaps or len(sums) > 1 or position == 0 else "case"

    def _fit(self, cell: str, above: pl.DataFrame, at: int, *, is_named: bool) -> int | None:
        """How many additions give this figure: 0 for a mean or a trivial sum, None for neither."""
        for mark in ".,":
            total = rough_numbers(tidy(pl.Series([cell])), mark)[0]
            numbers = rough_numbers(tidy(above.to_series(at)), mark)
            if total is None or not numbers.count():
                continue
            if self.earlier != [] and abs(total) > abs(numbers.sum()):
                if self.earlier is None:
                    return len(numbers) if is_named else None
                rest = pl.concat(cells.to_series(at) for cells in self.earlier)
                numbers = pl.concat([rough_numbers(tidy(rest), mark), numbers])
            summed = float(numbers.sum())
            if math.isclose(total, summed, rel_tol=1e-3 if is_named else 1e-9):
                return int((numbers != 0).sum()) - 1 if (numbers.abs() < abs(total)).all() else 0
            if math.isclose(total, summed / numbers.count(), rel_tol=1e-3):
                return 0
        return None
