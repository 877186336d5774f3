"""The cases in a grid of text cells: its rows without repeated headers, totals and notes."""

import math
import re
from collections.abc import Container, Iterator

import polars as pl

from inducta.read.header import FIGURE, Layout
from inducta.read.numbers import rough_numbers
from inducta.read.options import FileOptions
from inducta.read.raw import Chunk, RawTable, joined, quoted
from inducta.read.text import blank_rows

TAIL_ROWS = 1_000
_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|average|mean|разом|[ву]сього|сума|підсумок|середнє|итого|всего"
    r"|razem|suma|ogółem|łącznie|średnia|summe|gesamt)(?: \w+)?\s*(?::.*)?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"[^\W\d][\w ]*:\s.*|[#*] .*|```|\(\d+ rows?\)")


def cases_of(
    chunks: Iterator[Chunk],
    layout: Layout,
    table: RawTable,
    file: FileOptions,
    ragged: Container[int] = (),
) -> Iterator[Chunk]:
    """The chunks with their columns named. The last rows wait until it is known what they are."""
    tail, passed = next(chunks), 0
    for chunk in chunks:
        chunk = _without_headers(chunk, layout, table)
        both = joined([tail, chunk])
        tail = both[-TAIL_ROWS:]
        if len(both) > TAIL_ROWS:
            passed += len(both) - TAIL_ROWS
            yield _named(both[:-TAIL_ROWS], layout, table)
    footer = _Footer(tail, table, ragged, is_whole_table=not passed)
    start = footer.start(file.footer)
    yield _named(tail[:start], layout, table)


def _named(chunk: Chunk, layout: Layout, table: RawTable) -> Chunk:
    columns = {}
    for position, cells in enumerate(chunk.cells):
        if position in layout.names:
            columns[layout.names[position]] = cells
            continue
        for row in (cells.str.strip_chars() != "").arg_true()[:1]:
            problem = f"{quoted(cells[row])} is in column {position + 1}, which has no name."
            raise table.error(f"{problem} Name the column or clear it.", chunk.lines[row])
    return Chunk(pl.DataFrame(columns), chunk.lines)


def _without_headers(chunk: Chunk, layout: Layout, table: RawTable) -> Chunk:
    """Files that were joined end to end repeat their header."""
    names = {at: name for at, name in enumerate(layout.header) if name.strip()}
    last = max(names, default=0)
    if len(names) < 2 or not (chunk.cells.to_series(last) == names[last]).any():
        return chunk
    # The first cell may bring its file's byte-order mark.
    same = (pl.nth(at).str.strip_prefix("\ufeff").eq_missing(name) for at, name in names.items())
    is_header = chunk.cells.select(pl.all_horizontal(same)).to_series()
    if not is_header.any():
        return chunk
    table.note(f"Left out the {table.unit}s that repeat the header.")
    return chunk.without(is_header)


class _Footer:
    def __init__(
        self, tail: Chunk, table: RawTable, ragged: Container[int], *, is_whole_table: bool
    ):
        self.tail, self.table, self.ragged = tail, table, ragged
        self.is_whole_table = is_whole_table

    def start(self, given: int | None) -> int:
        """The first row of the footer, or the number of rows if there is none."""
        filled = (~blank_rows(self.tail.cells)).arg_true().to_list()
        if given is not None:
            return int(filled[-given:][0]) if given and filled else len(self.tail)
        footer = []
        while len(filled) > 1 and self._is_footer(filled[-1], filled[-2]):
            footer.append(filled.pop())
        for row in reversed(footer):
            text = quoted(next(iter(self._cells(row).values())))
            place = f"{self.table.unit} {self.tail.lines[row]} ({text})"
            self.table.note(f"Left out {place} as a total or a note; --footer 0 keeps it.")
        return int(filled[-1]) + 1 if footer else len(self.tail)

    def _cells(self, row: int) -> dict[int, str]:
        cells = enumerate(self.tail.cells.row(row))
        return {at: text for at, cell in cells if cell and (text := cell.strip())}

    def _is_footer(self, row: int, previous: int) -> bool:
        cells = self._cells(row)
        if self.tail.cells.width == 1:
            return False
        position = next((at for at, cell in cells.items() if not FIGURE.fullmatch(cell)), None)
        if position is None:
            return False
        label, others = cells[position], [pair for pair in cells.items() if pair[0] != position]
        above = self.tail.cells[: previous + 1]
        column = above.to_series(position).str.strip_chars()
        if label in self.table.known_values or (column == label).any():
            return False
        line = self.tail.lines[row]
        if not others and position == 0:
            is_apart = line > self.tail.lines[previous] + 1 and line in self.ragged
            is_unlike = not column.str.contains(r":\s").fill_null(False)[0]
            if (is_apart and " " in label) or (_NOTE.fullmatch(label) and is_unlike):
                return True
        if not _TOTAL.fullmatch(label) or not all(FIGURE.fullmatch(cell) for _, cell in others):
            return False
        if not others or line in self.ragged:
            return True
        return any(self._sums_up(cell, above.to_series(at)) for at, cell in others) or (
            self._has_gaps(cells, above)
        )

    def _sums_up(self, cell: str, above: pl.Series) -> bool:
        for mark in ".,":
            total, numbers = rough_numbers(pl.Series([cell]), mark)[0], rough_numbers(above, mark)
            if total is None or numbers.count() < 2:
                continue
            summed = float(numbers.sum())
            if any(math.isclose(total, summed / n, rel_tol=1e-3) for n in (1, numbers.count())):
                return True
            if not self.is_whole_table and abs(total) > abs(summed):
                return True
        return False

    @staticmethod
    def _has_gaps(cells: dict[int, str], above: pl.DataFrame) -> bool:
        """Whether the row is empty in a column that nearly all the others fill."""
        return any(
            position not in cells and 10 * column.null_count() < len(column)
            for position, column in enumerate(above)
        )
