"""What the command says on standard error, as warnings for those who call from Python."""

import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from inducta.core.errors import LearningWarning
from inducta.fitting.answers import RANKS_ROWS
from inducta.model import Model
from inducta.model.frames import Column, Frame
from inducta.table import Table
from inducta.table.encoding import column_positions

# Notes that open so report a result, or how a method always works. Every other note is a warning.
_ROUTINE = (
    RANKS_ROWS,
    "Proved ",
    "S = ",
    "G = ",
    "The version space has ",
    "Thresholds on ",
    "Each answer is ",
    "Rows of one group ",
    "Rows that agree on every attribute ",
)
_NUMBERS_FOR_EACH_SLIP = 9  # as in the file readers
_FEW_VALUES = 20


def notes_to_heed(model: Model) -> list[str]:
    return [note for note in model.origin.notes if not note.startswith(_ROUTINE)]


def warn(cautions: Sequence[str]) -> None:
    """Call this from the method that the user called, so that the warning points to their line."""
    for caution in cautions:
        warnings.warn(caution, LearningWarning, stacklevel=3)


def numbers_held_as_text(frame: Frame, table: Table, categorical: Any) -> Iterator[str]:
    """A caution for each column of text that is nearly all numbers and was not declared as text."""
    declared = column_positions(categorical, frame.names)
    for at, level in enumerate(table.levels):
        attribute = level.attribute
        if level.is_ordered or at in declared:
            continue
        # Looking at the values first spares a second reading of every ordinary column of text.
        if attribute.has_rare_values or _may_be_measured(attribute.values):
            column = frame.column(at)
            if not column.is_declared and (finding := _finding(column)):
                yield (
                    f"Column {attribute.name!r} is text, so each value was taken for a category, "
                    f"but {finding}. Turn it into numbers, or name it in categorical."
                )


def _may_be_measured(values: Sequence[Any]) -> bool:
    """Some are numbers, and they are not just a few codes."""
    are_codes = len(values) <= _FEW_VALUES and all(map(_may_be_number, values))
    return not are_codes and any(map(_may_be_number, values))


def _finding(column: Column) -> str | None:
    numbers = _as_numbers(column.values)
    is_filled = column.data >= 0
    is_odd = is_filled & np.append(np.isnan(numbers), False)[column.data]
    n_odd, n_numbers = int(is_odd.sum()), int((is_filled & ~is_odd).sum())
    if not n_odd:  # whole numbers as text are usually codes, and a few fractions may be grades
        is_measured = len(numbers) > _FEW_VALUES and (numbers % 1 > 0).any()
        return "all its cells are numbers" if is_measured else None
    if n_numbers < _NUMBERS_FOR_EACH_SLIP * n_odd:
        return None
    row = int(is_odd.argmax())
    cell = column.values[column.data[row]]
    share = f"{n_numbers:,} of its {n_numbers + n_odd:,} cells are numbers"
    return f"{share}; the first that is not is {cell!r}, in row {row + 1:,}"


def _may_be_number(value: Any) -> bool:
    try:
        return isinstance(value, str) and math.isfinite(float(value))
    except ValueError:
        return False


def _as_numbers(values: Sequence[Any]) -> Any:
    """The finite number that each text spells, or NaN."""
    texts = pl.Series([each if isinstance(each, str) else None for each in values], dtype=pl.String)
    numbers = texts.str.strip_chars().cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)
