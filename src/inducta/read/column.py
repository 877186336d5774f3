"""The typing step that all formats share: a column of cells becomes numbers, dates or text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from inducta.errors import InputError
from inducta.read import dates, numbers
from inducta.read.options import FileOptions
from inducta.read.raw import Lines, RawTable, listed, quoted
from inducta.read.text import tidy, usual_spellings

SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class Habits:
    """How a file writes numbers and dates, as far as the options and its first rows tell."""

    table: RawTable
    file: FileOptions
    sample: pl.DataFrame

    @cached_property
    def _values(self) -> pl.Series:
        columns = [cells for cells in self.sample if cells.dtype == pl.String]
        return tidy(pl.concat(columns).unique()).drop_nulls()

    @cached_property
    def marks(self) -> set[str]:
        shown = numbers.marks_shown(numbers.without_units(self._values))
        # A stored number says nothing of how someone typed the text beside it.
        return shown - {"."} if self.table.stores_numbers else shown

    @cached_property
    def orders(self) -> set[str]:
        return dates.orders_shown(
            dates.readings(self._values.filter(dates.date_shaped(self._values)))
        )


@dataclass(frozen=True)
class Column:
    """Cells and their places. Text is worked on once for each distinct value."""

    cells: pl.Series
    lines: Lines
    habits: Habits

    @property
    def name(self) -> str:
        return self.cells.name

    def typed(self) -> pl.Series:
        """The column with the type that its cells suggest."""
        if self.cells.dtype != pl.String:
            return self._stored()
        if self.name in self.habits.table.text_columns or not self.cells.count():
            return self.as_text()
        if (plain := self._plain_numbers()) is not None:
            return self.as_text() if self.cells.str.contains(numbers.LEADING_ZERO).any() else plain
        if not self.values.str.contains("[0-9]").any():
            return self.as_text()
        if self._is_mostly(self._is_number, "number") and not self._are_codes():
            return self._numbers()
        if self._is_mostly(self._is_date, "date"):
            return self._dates()
        return self.as_text()

    def as_text(self) -> pl.Series:
        """The column as categories, each in its most frequent spelling."""
        if self.cells.dtype == pl.Enum:
            return self.cells
        text = self.tidied()
        spellings = self.values.drop_nulls().unique()
        for stem in spellings.filter((spellings + ".").is_in(spellings.implode())).sort()[:1]:
            self._note(f"{quoted(stem)} and {quoted(stem + '.')} are different values.")
        alike = spellings.filter(spellings.str.to_lowercase().is_duplicated())
        if alike.is_empty():
            return text
        counts = text.filter(text.is_in(alike.implode())).alias("value").value_counts()
        changes = usual_spellings(counts.iter_rows(), self.habits.file.case)
        if changes:
            shown = [f"{quoted(old)} as {quoted(new)}" for old, new in list(changes.items())[:3]]
            more = " and so on" if len(changes) > 3 else ""
            self._note(f"read {', '.join(shown)}{more}; --case keep tells them apart.")
        return text.replace(changes)

    def as_numbers(self, why: str) -> pl.Series:
        """The column as numbers; `why` says in a refusal what needs them."""
        if self.cells.dtype.is_numeric():
            return self._stored()
        if self.cells.dtype != pl.String:
            return self._spelled().as_numbers(why)
        if (plain := self._plain_numbers()) is not None:
            return plain
        self.refuse(self._is_filled & ~self._is_number, f"is not a number, {why}.")
        return self._numbers()

    def as_dates(self, why: str) -> pl.Series:
        if self.cells.dtype in (pl.Date, pl.Datetime):
            return self._stored()
        if self.cells.dtype != pl.String:
            return self._spelled().as_dates(why)
        self.refuse(self._is_filled & ~self._is_date, f"is not a date, {why}.")
        return self._dates()

    def tidied(self) -> pl.Series:
        return self.spread(self.values)

    @cached_property
    def text(self) -> pl.Series:
        """The cells as they would be typed."""
        if self.cells.dtype in (pl.String, pl.Categorical):
            return self.cells.cast(pl.String)
        stored = self._stored()
        text = stored.cast(pl.String)
        return text.str.strip_suffix(".0") if stored.dtype.is_float() else text

    @cached_property
    def distinct(self) -> pl.Series:
        return self.text.unique(maintain_order=True).drop_nulls()

    @cached_property
    def values(self) -> pl.Series:
        return tidy(self.distinct)

    def spread(self, results: pl.Series) -> pl.Series:
        """A result for each distinct value becomes a result for each row."""
        if results.dtype == pl.String and results.equals(self.distinct):
            return self.text
        if results.is_empty():
            return self.text.cast(results.dtype)
        return self.text.replace_strict(
            self.distinct, results, default=None, return_dtype=results.dtype
        )

    def refuse(self, is_wrong: pl.Series, problem: str | Callable[[str], str]) -> None:
        """Name the first cell whose distinct value is wrong, if any is."""
        for index in is_wrong.arg_true()[:1]:
            value = self.values[index]
            row = (self.text == self.distinct[index]).arg_true()[0]
            said = problem if isinstance(problem, str) else problem(value)
            raise self.error(f"{quoted(value)} {said}", row)

    def error(self, problem: str, row: int | None = None) -> InputError:
        line = None if row is None else self.lines[row]
        return self.habits.table.error(problem, line, self.name)

    def _note(self, text: str) -> None:
        self.habits.table.note(f"Column {quoted(self.name)}: {text}")

    def _spelled(self) -> "Column":
        return Column(self.text, self.lines, self.habits)

    def _stored(self) -> pl.Series:
        """A column that came with a type, in one of ours. Doubles are not copied."""
        cells, dtype = self.cells, self.cells.dtype
        if dtype.is_integer():
            whole = cells.cast(pl.Int64, strict=False)
            return whole if whole.count() == cells.count() else cells.cast(pl.String)
        if dtype.is_numeric():
            cells = cells.cast(pl.Float64)
            return cells.fill_nan(None) if cells.is_nan().any() else cells
        if isinstance(dtype, pl.Datetime):
            if dtype.time_zone:
                cells = cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
            return dates.as_days_if_whole(cells.dt.cast_time_unit("us"))
        if dtype == pl.Duration:
            return cells.dt.total_microseconds() / 1e6
        if dtype in (pl.Boolean, pl.Date, pl.Enum):
            return cells
        if dtype == pl.Categorical:
            return self.as_text()
        if dtype in (pl.Null, pl.Time):
            return cells.cast(pl.String)
        raise self.error(
            f"cells of type {dtype} cannot be learned from. Leave it out with --ignore."
        )

    @cached_property
    def _is_filled(self) -> pl.Series:
        return ~self.values.is_in(list(numbers.MISSING_MARKS)).fill_null(True)

    def _is_mostly(self, fits: pl.Series, kind: str) -> bool:
        """Whether every value fits. A few that do not are refused, being likelier slips."""
        is_odd = self._is_filled & ~fits
        if not fits.any() or not is_odd.any():
            return bool(fits.any())
        if kind == "number" and self._are_codes():
            return False
        good, odd = (int(self.spread(which).sum()) for which in (fits, is_odd))
        is_measured = kind == "date" or self.values.filter(fits).str.contains("[.,]").any()
        if good >= 9 * odd or (odd == 1 and good >= 4 and is_measured):
            cure = "Correct or clear the cell, or use --categorical or --ignore."
            self.refuse(is_odd, f"is not a {kind}, but {good:,} other cells are. {cure}")
        if odd == 1 and good >= 3:
            self._note(
                f"read as categories, since {listed(self.values.filter(is_odd))} is no {kind}."
            )
        return False

    def _note_missing_marks(self) -> None:
        marks = self.values.filter(~self._is_filled).drop_nulls().unique(maintain_order=True)
        for mark in marks:
            if mark != "NA":
                self._note(f"read {quoted(mark)} as missing.")

    def _plain_numbers(self) -> pl.Series | None:
        plain = numbers.plain_numbers(self.cells)
        if plain is None or plain.dtype == pl.Int64 or self.habits.table.stores_numbers:
            return plain
        decimal = self.habits.file.decimal
        is_sure = decimal == "." or (not decimal and "." in numbers.marks_shown(self._first_cells))
        return plain if is_sure else None

    @property
    def _first_cells(self) -> pl.Series:
        return self._evidence(self.cells).head(100)

    def _evidence(self, cells: pl.Series) -> pl.Series:
        """What settles a doubt: in a stream the first rows only, wherever its batches break."""
        if self.habits.table.is_streamed:
            return tidy(self.habits.sample[self.name].cast(pl.String))
        return cells

    @cached_property
    def _bare(self) -> pl.Series:
        return numbers.without_units(self.values)

    @cached_property
    def _readings(self) -> dict[str, pl.Series]:
        """Each value as a plain number, for each decimal mark that the options allow."""
        found = {
            m: numbers.spelled_plainly(self._bare, m) for m in self.habits.file.decimal or ".,"
        }
        if self.habits.table.stores_numbers:
            is_stored = self.values.cast(pl.Float64, strict=False).is_finite().fill_null(False)
            found = {mark: self.values.zip_with(is_stored, text) for mark, text in found.items()}
        return found

    @cached_property
    def _is_number(self) -> pl.Series:
        either = pl.select(pl.coalesce(self._readings.values())).to_series()
        return either.cast(pl.Float64).is_finite().fill_null(False)

    def _are_codes(self) -> bool:
        """Whether reading numbers would lose something: zeros in front, digits, or currencies."""
        values = self.values.filter(self._is_number)
        is_long = (
            values.str.contains("^[0-9]{19,}$") & values.cast(pl.Int64, strict=False).is_null()
        )
        units = values.str.extract(numbers.UNIT, 0).drop_nulls()
        return (values.str.contains(numbers.LEADING_ZERO) | is_long).any() or units.n_unique() > 1

    def _numbers(self) -> pl.Series:
        readings = list(self._readings.values())
        if len(readings) == 2:
            is_unsure = numbers.could_be_either(self._bare) & (readings[0] != readings[1])
            if is_unsure.any() and self._decimal_mark(is_unsure) == ",":
                readings.reverse()
        text = pl.select(pl.coalesce(readings)).to_series()
        is_share = self.values.str.ends_with("%").fill_null(False)
        if is_share.any():
            self._note("read per cents as fractions, so that 5% is 0.05.")
            shares = text.str.replace("^([^eE]*)$", "${1}e-2")
            text = shares.zip_with(is_share, text)
        self._note_missing_marks()
        whole = text.cast(pl.Int64, strict=False)
        return self.spread(whole if whole.count() == text.count() else text.cast(pl.Float64))

    def _decimal_mark(self, is_unsure: pl.Series) -> str:
        shown = numbers.marks_shown(numbers.without_units(self._evidence(self.values)))
        if self.habits.table.stores_numbers:
            shown -= {"."}
        shown = shown or self.habits.marks
        if len(shown) == 1:
            return next(iter(shown))
        # Where commas separate cells, or nothing does, a point is a decimal point.
        if self.habits.table.separator in (",", "\x1f"):
            is_unsure &= self.values.str.contains(",", literal=True)
        cure = "Name the decimal mark with --decimal ',' or --decimal '.'."
        self.refuse(is_unsure, f"could have a decimal mark or grouped thousands. {cure}")
        return "."

    @cached_property
    def _moments(self) -> pl.DataFrame:
        return dates.readings(self.values, self.habits.file.date_order)

    @cached_property
    def _is_date(self) -> pl.Series:
        is_shaped = dates.date_shaped(self.values).fill_null(False)
        if not is_shaped.any():
            return is_shaped
        return self._moments.select(pl.any_horizontal(pl.all().is_not_null())).to_series()

    def _dates(self) -> pl.Series:
        read, order = self._moments, self.habits.file.date_order
        moments = read.select(pl.coalesce(pl.all())).to_series()
        if order is None and not all(other.equals(moments) for other in read):
            shown = dates.orders_shown(dates.readings(self._evidence(self.values)))
            shown = shown or self.habits.orders
            cure = "Name the order with --date-order dmy, mdy or ymd."
            if len(shown) == 1:
                moments = read[next(iter(shown))]
                self.refuse(
                    self._is_date & moments.is_null(),
                    f"has another order than the dates before it. {cure}",
                )
            else:
                is_unsure = read.min_horizontal() != read.max_horizontal()
                self.refuse(is_unsure, f"could have the day or the month first. {cure}")
                if len(dates.orders_shown(read)) > 1 and not self.habits.table.is_streamed:
                    self.refuse(
                        self._is_date & read["dmy"].is_null(),
                        f"has another order than other dates. {cure}",
                    )
        elif order is not None:
            moments = read[order]
            self.refuse(self._is_date & moments.is_null(), f"is not a date in the order {order}.")
        self._note_missing_marks()
        return self.spread(dates.as_days_if_whole(moments))
