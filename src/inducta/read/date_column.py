"""A column read as dates, with the order of day and month settled or the doubt named."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from inducta.read import dates
from inducta.read.column import Column
from inducta.read.text import MISSING_MARKS


@dataclass(frozen=True)
class DateColumn:
    column: Column

    @cached_property
    def fits(self) -> pl.Series:
        is_shaped = dates.date_shaped(self.column.values).fill_null(False)
        if not is_shaped.any():
            return is_shaped
        return self._readings.select(pl.any_horizontal(pl.all().is_not_null())).to_series()

    def read(self) -> pl.Series:
        column, readings = self.column, self._readings
        moments = readings.select(pl.coalesce(pl.all())).to_series()
        order: str | None = column.habits.file.date_order
        if order is None and not all(reading.equals(moments) for reading in readings):
            order = column.convention(dates.orders_shown)
        cure = "Name the order with --date-order dmy, mdy or ymd, or use --categorical."
        if order is None:
            is_unsure = readings.min_horizontal() != readings.max_horizontal()
            column.refuse(is_unsure, f"could be read as more than one date. {cure}")
        else:
            moments = readings[order]
            column.refuse(self.fits & moments.is_null(), f"is no date in the order {order}. {cure}")
        column.note_missing(MISSING_MARKS)
        return column.spread(dates.as_days_if_whole(moments))

    @cached_property
    def _readings(self) -> pl.DataFrame:
        return dates.readings(self.column.values, self.column.habits.file.date_order)
