"""Columns of a pandas, polars or pyarrow frame, or of an array, as plain numpy data."""

import numbers
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, cast

import narwhals as nw
import numpy as np

from inducta.core.arrays import Floats, Ints
from inducta.core.errors import InputError
from inducta.core.forking import before_polars
from inducta.model.schema import Attribute, Kind, Label
from inducta.model.spelling import spell_date, to_seconds
from inducta.model.written import seconds_in

_CELLS_AT_ONCE, _ROWS_IN_CACHE = 500_000, 2_048
_FEW_ROWS = 1_000  # up to here, Python numbers text faster than a call to polars does


@dataclass(frozen=True)
class Column:
    kind: Kind
    data: Any
    """Numbers or seconds, with NaN for a blank; or positions in `values`, with -1 for a blank."""
    values: tuple[Label, ...] = ()
    is_declared: bool = False
    """Whether `values` came from the column's type, and so stand even if no row has them."""
    is_ordinal: bool = False
    """Whether they are also in order, from the lowest."""
    special_values: tuple[float, ...] = ()
    unit: str = ""
    texts: Mapping[float, str] = field(default_factory=dict)
    """How a time of day or a period prints, by its seconds. As a category, it is that text."""

    def attribute(self, name: str) -> Attribute:
        """That of a column of numbers or dates."""
        return Attribute(name, self.kind, special_values=self.special_values, unit=self.unit)

    def numbers(self) -> Floats:
        return np.asarray(self.data, dtype=np.float64)

    def ordinary_numbers(self) -> Floats:
        """The numbers as contiguous doubles, with each special code made a blank."""
        numbers: Floats = np.require(self.data, np.float64, "C")
        if not self.special_values:
            return numbers
        return np.where(np.isin(numbers, self.special_values), np.nan, numbers)

    def as_category(self) -> "Column":
        if self.kind == "category":
            return self
        ordered = np.sort(self.data)  # sorting first is several times as fast as `unique` alone
        found = np.unique(np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))
        is_whole = found.dtype.kind == "i" and len(found) > 0
        if is_whole and int(found[-1]) - int(found[0]) < len(found):  # consecutive, so no search
            codes = self.data.astype(np.int64, copy=False) - found[0]
        else:
            codes = np.searchsorted(found, self.data)
        first = np.empty(len(found), np.int32)
        first[codes[::-1]] = np.arange(len(codes), dtype=np.int32)[::-1]
        values = [None if value != value else value for value in found.tolist()]
        if self.texts:
            values = [None if value is None else self.texts[value] for value in values]
        elif self.kind == "date":
            values = [None if value is None else spell_date(value) for value in values]
        order = np.argsort(first)
        seen = categories(np.argsort(order), [values[position] for position in order])
        return Column("category", seen.data.take(codes), seen.values)

    def take(self, rows: Any) -> "Column":
        return replace(self, data=self.data[rows])


def contiguous(columns: Sequence[Column]) -> list[Column]:
    """Those that are views of one array are copied in blocks of rows, which are fetched once."""
    views = [each.data for each in columns]
    if all(view.flags.contiguous for view in views):
        return list(columns)
    copies = [np.empty(len(view), view.dtype) for view in views]
    for start in range(0, len(views[0]), _ROWS_IN_CACHE):
        for view, copy in zip(views, copies, strict=True):
            copy[start : start + _ROWS_IN_CACHE] = view[start : start + _ROWS_IN_CACHE]
    return [replace(each, data=copy) for each, copy in zip(columns, copies, strict=True)]


class Columns(NamedTuple):
    """A frame whose columns are already plain."""

    by_name: dict[str, Column]
    height: int


class Frame:
    """Any table of attributes. Columns that are only numbered are called x0, x1 and so on."""

    def __init__(self, X: Any, units: Mapping[str, str] | None = None) -> None:
        self._units = units or {}
        self._source, self.height, given = _opened(X)
        self.is_named = given != list(range(len(given)))
        self.is_array = isinstance(self._source, np.ndarray)
        self.names = [f"x{name}" if type(name) is int else str(name) for name in given]
        for name, count in Counter(self.names).items():
            if count > 1:
                places = [str(at + 1) for at, other in enumerate(self.names) if other == name]
                raise InputError(f"Columns {' and '.join(places)} are all called {name!r}.")

    def column(self, position: int) -> Column:
        column, unit = self._column(position), self._units.get(self.names[position])
        return replace(column, unit=unit) if unit and column.kind == "number" else column

    def _column(self, position: int) -> Column:
        source, name = self._source, self.names[position]
        if isinstance(source, list):
            return source[position]
        if isinstance(source, nw.DataFrame):
            native = source.to_native()
            if nw.dependencies.is_polars_dataframe(native):  # narwhals is slow on small batches
                series = native.to_series(position)
                if series.dtype.is_float() or series.dtype.is_integer():
                    return Column("number", _within_64_bits(series).to_numpy())
                if name in self._texts:
                    return self._texts[name]
            return to_column(source.get_column(name).to_native(), name)
        return to_column(source[:, position] if self.is_array else source.iloc[:, position], name)

    @cached_property
    def _texts(self) -> dict[str, Column]:
        """A small polars frame's text columns, numbered in two queries and not three apiece."""
        import polars as pl

        frame = self._source.to_native()
        places = [at for at, dtype in enumerate(frame.dtypes) if dtype == pl.String]
        if not places or not 0 < self.height * len(places) <= _CELLS_AT_ONCE:
            return {}
        before_polars()
        distinct = pl.nth(places).drop_nulls().unique(maintain_order=True)
        found = frame.select(distinct.implode()).row(0)
        coded = (pl.nth(at).cast(pl.Enum(values)) for at, values in zip(places, found, strict=True))
        codes = frame.select(each.to_physical().cast(pl.Int32).fill_null(-1) for each in coded)
        return {
            cells.name: Column("category", cells.to_numpy(), tuple(values))
            for cells, values in zip(codes, found, strict=True)
        }


def as_frame(X: Any) -> Frame:
    return X if isinstance(X, Frame) else Frame(X)


def _opened(X: Any) -> tuple[Any, int, list[Any]]:
    """What the columns are taken from, the number of rows, and the names as they were given."""
    if isinstance(X, Columns):
        return list(X.by_name.values()), X.height, list(X.by_name)
    if nw.dependencies.is_pandas_dataframe(X):
        return X, len(X), list(X.columns)
    if isinstance(X, Mapping):
        raise InputError(
            "X is a dict. Turn it into a pandas or polars frame or, to answer one case, "
            "pass it to predict_one or predict_proba_one."
        )
    if nw.dependencies.is_dask_dataframe(X) or nw.dependencies.is_polars_lazyframe(X):
        raise InputError(
            f"X is a {type(X).__name__} from {type(X).__module__.partition('.')[0]}. "
            "Turn it into a pandas or polars frame in memory."
        )
    if isinstance(frame := nw.from_native(X, pass_through=True), nw.DataFrame):
        return frame, len(frame), frame.columns
    if hasattr(X, "toarray"):
        raise InputError("A sparse matrix is not supported; pass X.toarray().")
    matrix = as_array(X)
    if matrix.ndim == 1 and len(matrix) and isinstance(matrix[0], dict):
        raise InputError("X is a list of dicts. Turn it into a pandas or polars data frame.")
    if matrix.ndim != 2:
        raise InputError(
            f"X must be a table of rows and columns, but it has {matrix.ndim} dimension(s). "
            "Reshape your data with array.reshape(-1, 1) for one column or (1, -1) for one row."
        )
    return matrix, len(matrix), list(range(matrix.shape[1]))


def as_array(values: Any) -> Any:
    # Left to itself, numpy would turn the numbers in a list that also has text into text.
    return np.asarray(values, dtype=None if hasattr(values, "__array__") else object)


def to_column(values: Any, name: str) -> Column:
    """A series of any library, an array or a list."""
    if nw.dependencies.is_pandas_series(values):
        return _from_pandas(values, name)
    if nw.dependencies.is_pyarrow_chunked_array(values) and _is_ordered_dictionary(values.type):
        return _from_dictionary(values)
    series = nw.from_native(values, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return _from_series(series, name)
    return _from_array(as_array(values), name)


def _from_pandas(series: Any, name: str) -> Column:
    if series.dtype.name == "category":
        codes, values = series.cat.codes.to_numpy(), series.cat.categories.tolist()
        return replace(categories(codes, values, is_declared=True), is_ordinal=series.cat.ordered)
    if _is_ordered_dictionary(getattr(series.dtype, "pyarrow_dtype", None)):
        return _from_dictionary(series.array.__arrow_array__())
    if isinstance(series.dtype, np.dtype):
        return _from_array(series.to_numpy(), name)
    if series.dtype.kind in "Mm":
        return _from_series(nw.from_native(series, series_only=True), name)
    if series.dtype.kind == "f" and getattr(series.dtype, "itemsize", None) == 4:
        return Column("number", series.to_numpy(np.float32, na_value=np.nan))
    if series.dtype.kind in "fiu" and series.hasnans:
        return Column("number", series.to_numpy(np.float64, na_value=np.nan))
    codes, values = series.factorize()
    return _from_objects(codes, values.tolist())


def _is_ordered_dictionary(arrow_type: Any) -> bool:
    return bool(getattr(arrow_type, "ordered", False))


def _from_dictionary(chunks: Any) -> Column:
    array = chunks.combine_chunks()
    codes = array.indices.cast("int32").fill_null(-1).to_numpy()
    column = categories(codes, array.dictionary.to_pylist(), is_declared=True)
    return replace(column, is_ordinal=True)


def _from_series(series: Any, name: str) -> Column:
    dtype = series.dtype
    if dtype.is_numeric():
        plain = series.cast(nw.Float64) if dtype.is_decimal() else series
        if nw.dependencies.is_polars_series(plain.to_native()):
            plain = _within_64_bits(plain.to_native())
        return _from_array(plain.to_numpy(), name)
    if dtype in (nw.Date, nw.Datetime):
        moments = series.cast(nw.Datetime("us")) if dtype == nw.Date else series
        return Column("date", moments.dt.timestamp("us").cast(nw.Float64).to_numpy() / 1e6)
    if dtype == nw.Duration:
        return _from_array(series.to_numpy(), name)
    if dtype.is_nested():
        raise InputError(f"Column {name!r} holds {dtype}, not numbers, dates or categories.")
    is_declared, is_text = dtype == nw.Enum, dtype in (nw.String, nw.Categorical)
    if not (is_declared or (is_text and len(series) > _FEW_ROWS)):
        return _from_objects(*_factorize(series.to_list()))
    import polars as pl

    before_polars()
    native = series.to_native()
    text = native if nw.dependencies.is_polars_series(native) else series.to_polars()
    if not is_declared:
        return _from_text(text.cast(pl.String))
    values = tuple(cast(pl.Enum, text.dtype).categories.to_list())
    return Column("category", _positions(text), values, is_declared=True, is_ordinal=True)


def _from_text(text: Any) -> Column:
    """The first rows have nearly every value, so only rows unlike them are searched for more."""
    import polars as pl

    def numbered(cells: Any, sample: Any) -> tuple[Ints, list[str]]:
        values = sample.unique(maintain_order=True).drop_nulls()
        return _positions(cells.cast(pl.Enum(values), strict=False)), values.to_list()

    codes, values = numbered(text, text[:_FEW_ROWS])
    if np.count_nonzero(codes < 0) > text.null_count():
        rows = np.flatnonzero(codes < 0)
        rest = text.gather(rows)
        later_codes, later_values = numbered(rest, rest)
        codes[rows] = np.where(later_codes < 0, -1, len(values) + later_codes)
        values += later_values
    return Column("category", codes, tuple(values))


def _positions(enumerated: Any) -> Ints:
    """Those of the cells of a polars Enum among its values, with -1 for a blank."""
    import polars as pl

    codes = enumerated.to_physical()
    codes = codes.cast(pl.Int32).fill_null(-1) if codes.has_nulls() else codes
    return np.array(codes.to_numpy(), np.int32)


def _within_64_bits(series: Any) -> Any:
    """NumPy has no type for polars' longest integers."""
    if not str(series.dtype).endswith("Int128"):
        return series
    whole = series.cast(int, strict=False)
    return whole if whole.null_count() == series.null_count() else series.cast(float)


def _times(seconds: Floats) -> Column:
    has_seconds = (seconds[~np.isnan(seconds)] % 60).any()
    return Column("number", seconds, unit="h:mm:ss" if has_seconds else "h:mm")


def _from_array(array: Any, name: str) -> Column:
    if array.dtype.kind in "fiu":
        return Column("number", array)
    if array.dtype.kind == "b":
        seen = Column("number", array.view(np.uint8)).as_category()
        return Column("category", seen.data, tuple(map(bool, seen.values)))
    if array.dtype.kind == "M":
        seconds = (array.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        return Column("date", seconds)
    if array.dtype.kind == "m":
        return _times(array.astype("timedelta64[us]") / np.timedelta64(1, "s"))
    if array.dtype.kind == "c":
        raise InputError(f"Complex data not supported: turn column {name!r} into real numbers.")
    return _from_objects(*_factorize(array.tolist()))


def _factorize(cells: list[Any]) -> tuple[Any, list[Any]]:
    try:
        values = list(dict.fromkeys(cells))
    except TypeError:  # a list or a dict in a cell
        return _factorize([cell if cell.__hash__ else str(cell) for cell in cells])
    positions = {value: position for position, value in enumerate(values)}
    return np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells)), values


def _from_objects(codes: Any, found: list[Any]) -> Column:
    values = [_plain(value) for value in found]
    known = [value for value in values if value is not None]
    if known and all(type(value) is int for value in known) and len(known) == len(values):
        return Column("number", np.array(values)[codes])
    if known and all(type(value) in (int, float) for value in known):
        return Column("number", np.array([*values, None], dtype=np.float64)[codes])
    if known and all(isinstance(value, datetime) for value in known):
        seconds = [None if value is None else to_seconds(value) for value in values]
        return Column("date", np.array([*seconds, None], dtype=np.float64)[codes])
    filled = [cell for cell, value in zip(found, values, strict=True) if value is not None]
    if known and all(type(cell).__name__ == "Period" for cell in filled):
        starts = [to_seconds(cell.start_time.to_pydatetime()) for cell in filled]
        return _with_texts(Column("date", np.array(starts)), codes, values)
    if known and all(isinstance(cell, time | timedelta) for cell in filled):
        naive = (cell.replace(tzinfo=None) if isinstance(cell, time) else cell for cell in filled)
        return _with_texts(_times(np.array([*map(seconds_in, naive)])), codes, values)
    return categories(codes, values)


def _with_texts(distinct: Column, codes: Any, texts: list[Any]) -> Column:
    """The whole column, from that of the distinct values whose `texts` are not None."""
    filled = [position for position, text in enumerate(texts) if text is not None]
    seconds = np.full(len(texts) + 1, np.nan)
    seconds[filled] = distinct.data
    by_seconds = {float(seconds[position]): texts[position] for position in filled}
    return replace(distinct, data=seconds[codes], texts=by_seconds)


def _plain(value: Any) -> Any:
    """The value as a built-in type, and None for every spelling of a blank."""
    if isinstance(value, np.generic):
        value = (value.astype("M8[us]") if isinstance(value, np.datetime64) else value).item()
    if value is None or type(value) in (str, bool, int):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, numbers.Real | Decimal):
        return None if value != value else float(value)
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    return str(value)


def categories(codes: Any, found: Iterable[Any], is_declared: bool = False) -> Column:
    """Give the values one type, which may merge some, and take the blanks out."""
    values = [_plain(value) for value in found]
    types = {type(value) for value in values if value is not None}
    if types != {bool} and types != {int}:
        convert = float if types <= {int, float} else _text
        values = [None if value is None else convert(value) for value in values]
    kept = tuple(value for value in dict.fromkeys(values) if value is not None)
    positions = {value: position for position, value in enumerate(kept)}
    lookup = np.array([*(positions.get(value, -1) for value in values), -1], dtype=np.int32)
    return Column("category", lookup[codes], kept, is_declared)


def _text(value: Any) -> str:
    return spell_date(to_seconds(value)) if isinstance(value, datetime) else str(value)
