"""From a frame, its target and its weights to a table of codes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from inducta.compute.threads import in_parallel
from inducta.core.arrays import Bools, Floats, Ints
from inducta.core.errors import InputError, suggest
from inducta.core.limits import MAX_CLASSES, MAX_COLUMNS, MAX_TARGET, MAX_UNASKED_CLASSES
from inducta.core.options import as_list
from inducta.model import Attribute, Condition, Label
from inducta.model.frames import Column, Columns, Frame, as_array, as_frame, contiguous, to_column
from inducta.model.labels import target_numbers
from inducta.model.rows import likeness
from inducta.table.binning import cut_for, find_levels, ordered_levels
from inducta.table.groups import Groups
from inducta.table.levels import Levels
from inducta.table.table import Table, empty_codes

MAX_CATEGORIES = 1_000
ROWS_TO_TELL_APART, MAX_WELL_SEEN = 5, 10_000
"""Beyond the commonest, values with so many rows are kept too, up to so many in all."""
_NEIGHBOURS = 5
"""An array's columns are copied out so many at a time, since they lie side by side in memory."""


def encode(
    X: Any,
    y: Any,
    weights: Any = None,
    *,
    categorical: Sequence[str | int] | None = None,
    row_names: Sequence[str] | None = None,
    counts: Any = None,
    exact: bool = False,
    pool_rare: bool = True,
    numeric_target: bool = False,
    groups: Ints | None = None,
    tested: Mapping[str, Sequence[Condition]] | None = None,
    exposure: str | int | None = None,
) -> Table:
    """Encode every column as given, leave out rows of no weight, and merge equal rows.

    `exact` keeps every distinct number however many there are. `pool_rare` gives a category with
    very many values one level for all but its commonest. `counts` says how many rows each one
    stands for; its weight is then that of them all. `groups` numbers the rows that belong together,
    with -1 for a row that stands alone. No bin or pool joins values that the `tested` conditions
    tell apart. `exposure` is the column of times at risk.
    """
    frame = as_frame(X)
    if len(frame.names) > MAX_COLUMNS:
        raise InputError(f"There are {len(frame.names):,} columns; the limit is {MAX_COLUMNS:,}.")
    target, labels = read_target(y, frame.height, "target" if numeric_target else "class")
    # Ones take no memory until merging is over, which is when a big table needs the most.
    row_weights = np.broadcast_to(1.0, frame.height)
    if weights is not None:
        row_weights = read_weights(weights, frame.height)
    kept: Any = slice(None) if row_weights.all() else np.flatnonzero(row_weights)
    row_weights = row_weights[kept]
    targets = known_numbers(labels.take(kept), target) if numeric_target else None
    if targets is None:
        classes, y_codes = encode_classes(labels.take(kept), target)
    else:
        classes, y_codes = (), np.zeros(len(targets), np.uint16)
    copies = np.broadcast_to(np.int64(1), len(y_codes))
    if counts is not None:
        copies = as_copies(counts)[kept]
    as_categories = column_positions(categorical, frame.names)
    exposed = exposures = None
    if exposure is not None:
        exposed = frame.names[at := exposure_position(exposure, frame.names)]
        exposures = read_exposures(frame.column(at), exposed, kept, row_names)

    codes: Ints = np.empty((len(frame.names), len(y_codes)), np.uint16)
    too_wide: dict[int, Ints] = {}

    def encode_columns(positions: range) -> list[Levels]:
        columns = contiguous([frame.column(position).take(kept) for position in positions])
        return list(map(encode_column, positions, columns))

    def encode_column(position: int, column: Column) -> Levels:
        name = frame.names[position]
        if name == exposed:
            codes[position] = 0
            return exposure_levels(name)
        conditions = (tested or {}).get(name, ())
        if column.kind == "category" or position in as_categories:
            column = column.as_category()
            amounts = None if counts is None else copies
            levels = category_levels(name, column, amounts, pool_rare, conditions)
        else:
            column = replace(column, data=np.require(column.data, np.float64, "C"))
            attribute = column.attribute(name)
            numbers = column.ordinary_numbers()
            levels = ordered_levels(attribute, numbers, y_codes, len(classes) or 1, exact)
            levels = cut_for(conditions, levels, numbers)
        if levels.size >= 2**16:
            too_wide[position] = empty_codes([levels], len(y_codes))[0]
        fill_codes(column, levels, too_wide.get(position, codes[position]))
        return levels

    everyone, at_once = range(len(frame.names)), _NEIGHBOURS if frame.is_array else 1
    parts = [everyone[start : start + at_once] for start in everyone[::at_once]]
    levels = tuple(chain(*in_parallel(encode_columns, parts, frame.height * len(everyone))))
    if too_wide:
        narrow, codes = codes, empty_codes(levels, len(y_codes))
        for position in range(len(levels)):
            codes[position] = too_wide.pop(position, narrow[position])
    row_of_input = np.full(frame.height, -1, dtype=np.int32)
    row_of_input[kept] = np.arange(len(y_codes), dtype=np.int32)
    unit = 1.0 if weights is None else weight_unit(row_weights, copies)
    table = Table(
        levels, target, classes, codes, y_codes, row_weights, copies, row_of_input, row_names
    )
    table = replace(table, targets=targets, exposure=exposed, exposures=exposures).collapsed()
    row_weights, copies = np.array(table.weights), np.array(table.copies)
    table = replace(table, weights=row_weights, copies=copies, weight_unit=unit)
    if groups is None:
        return table
    alone = groups.max() + 1 + np.argsort(np.argsort(table.keys[table.row_of_input], kind="stable"))
    of_inputs = np.ones(frame.height, np.int64) if counts is None else as_copies(counts)
    return replace(table, groups=Groups(np.where(groups < 0, alone, groups), of_inputs))


def exposure_levels(name: str) -> Levels:
    """Just one, so that no learner can test it."""
    return Levels(Attribute(name, "number"), np.ones(1))


def exposure_position(exposure: str | int, names: Sequence[str]) -> int:
    if isinstance(exposure, str) and exposure not in names:
        raise InputError(f"--exposure names {exposure!r}. {suggest(exposure, names)}")
    (position,) = column_positions([exposure], names)
    return position


def read_exposures(column: Column, name: str, kept: Any, row_names: Sequence[str] | None) -> Floats:
    if column.kind != "number" or column.unit:
        raise InputError(f"The exposure {name!r} must hold plain numbers, such as years at risk.")
    exposures = column.ordinary_numbers()[kept]
    if len(bad := np.flatnonzero(~((exposures > 0) & (exposures <= MAX_TARGET)))):
        row, value = int(np.arange(len(column.data))[kept][bad[0]]), exposures[bad[0]]
        place = f"row {row + 1}" if row_names is None else row_names[row]
        raise InputError(
            f"The exposure {name!r} is {'blank' if np.isnan(value) else f'{value:g}'} ({place}), "
            "and must be a number above 0. Correct such rows, or leave them out."
        )
    return exposures


def as_copies(counts: Any) -> Ints:
    whole = np.ceil(np.asarray(counts, np.float64))
    if whole.sum() >= 2**53:
        raise InputError("The counts add up to over 9e15 rows. Give such figures as weights.")
    return whole.astype(np.int64)


def weight_unit(weights: Floats, copies: Ints) -> float:
    """The sum of w² over the sum of w, for rows whose copies share their weight."""
    return float(np.average(weights / copies, weights=weights / weights.max()))


def column_positions(given: Any, names: Sequence[str]) -> set[int]:
    """Columns given by name, by position or as a mask."""
    wanted = as_list(given)
    if wanted and all(isinstance(each, bool | np.bool_) for each in wanted):
        wanted = np.flatnonzero(wanted).tolist()
    positions: dict[str | int, int] = {name: at for at, name in enumerate(names)}
    positions |= {at: at for at in range(len(names))}
    for name in wanted:
        if name not in positions:
            raise InputError(f"There is no column {name!r}. {suggest(name, names)}")
    return {positions[name] for name in wanted}


def read_target(y: Any, height: int, unnamed: str = "class") -> tuple[str, Column]:
    """The target's name and column."""
    if y is None:
        raise InputError("Learning requires y to be passed, but the target y is None.")
    if isinstance(y, Columns) or (hasattr(y, "columns") and len(y.columns) == 1):
        name, column = (frame := Frame(y)).names[0], frame.column(0)
    elif (dimensions := len(y.shape if hasattr(y, "shape") else as_array(y).shape)) != 1:
        raise InputError(f"y should be a 1d array, but it has {dimensions} dimensions.")
    else:
        given = getattr(y, "name", None)
        name = given if given and isinstance(given, str) else unnamed
        column = to_column(y, name)
    if len(column.data) != height:
        raise InputError(f"X has {height:,} rows, but y has {len(column.data):,}.")
    if not height:
        raise InputError("There are no rows to learn from.")
    return name, column


def is_numeric_target(target: Column, task: Any) -> bool:
    """As the task says, or else the target's values."""
    if task not in (None, "classification", "regression"):
        raise InputError(f"task cannot be {task!r}. Choose from 'classification', 'regression'.")
    if task is not None or target.kind != "number":
        return bool(task == "regression")
    values = np.unique(target.data[np.isfinite(target.data)])
    if (values % 1).any():
        return True
    if len(values) > MAX_UNASKED_CLASSES:
        raise InputError(
            f"y has {len(values):,} different whole numbers, which may be amounts or classes. "
            "Pass task='regression' to predict the number, or task='classification'."
        )
    return False


def read_weights(weights: Any, height: int, may_be_zero: bool = False) -> Floats:
    if weights is None:
        return np.ones(height)
    try:
        given = np.array(np.asarray(weights), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Weights must be numbers: {error}.") from error
    if given.shape != (height,):
        raise InputError(f"There are {height:,} rows, but the weights have shape {given.shape}.")
    if len(bad := np.flatnonzero(~((given >= 0) & (given < 1e100)))):
        raise InputError(
            f"Row {bad[0] + 1} has the weight {given[bad[0]]}; use a number from 0 up."
        )
    if not (may_be_zero or given.any()):
        raise InputError("Every weight is zero, so there are no rows to learn from.")
    return given


def known_numbers(column: Column, target: str) -> Floats:
    numbers = target_numbers(column, target)
    if len(blanks := np.flatnonzero(np.isnan(numbers))):
        raise InputError(
            f"Input y contains NaN or a blank, first in row {blanks[0] + 1}. "
            "Leave out the rows that have no target."
        )
    return numbers


def encode_classes(column: Column, target: str) -> tuple[tuple[Label, ...], Ints]:
    """The classes that occur, sorted, and each row's position among them."""
    if column.kind == "number" and column.data.dtype.kind == "f":
        if np.isinf(column.data).any():
            raise InputError(f"Input y contains infinity, in the target {target!r}.")
        if len(fractions := column.data[column.data > np.floor(column.data)]):
            raise InputError(
                f"Unknown label type: the target {target!r} is continuous, with values such as "
                f"{fractions[0]}, and this method learns classes. To predict a number, use cart or "
                "scorecard (CARTRegressor or ScorecardRegressor)."
            )
    column = column.as_category()
    if len(blanks := np.flatnonzero(column.data < 0)):
        raise InputError(
            f"Input y contains NaN or a blank, first in row {blanks[0] + 1}. "
            "Leave out the rows that have no class."
        )
    present = np.flatnonzero(np.bincount(column.data)).tolist()
    if len(present) > MAX_CLASSES:
        raise InputError(
            f"The target {target!r} has {len(present):,} different values; the limit is "
            f"{MAX_CLASSES:,} classes. Is it the right column?"
        )
    present.sort(key=column.values.__getitem__)
    ranks = np.zeros(len(column.values), dtype=np.uint16)
    ranks[present] = np.arange(len(present))
    return tuple(column.values[code] for code in present), ranks.take(column.data)


def category_levels(
    name: str,
    column: Column,
    copies: Ints | Floats | None,
    pool_rare: bool,
    tested: Sequence[Condition] = (),
) -> Levels:
    if column.is_ordinal and column.values:
        ranks = np.arange(len(column.values), dtype=np.float64)
        return Levels(Attribute(name, "category", column.values, is_ordinal=True), ranks)
    amounts = np.bincount(column.data + 1, copies, len(column.values) + 1)[1:]
    is_kept = amounts > 0
    has_rare_values = False
    if pool_rare and np.count_nonzero(amounts) > MAX_CATEGORIES:
        is_kept = _are_common(amounts, column.values)
        if named := {likeness(value) for each in tested for value in each.values}:
            is_kept |= [likeness(value) in named for value in column.values]
        has_rare_values = bool(amounts[~is_kept].any())
    elif column.is_declared and len(amounts) <= MAX_CATEGORIES:
        is_kept[:] = True
    values = tuple(column.values[code] for code in np.flatnonzero(is_kept))
    return Levels(Attribute(name, "category", values, has_rare_values))


def _are_common(n_rows: Ints, values: Sequence[Label]) -> Bools:
    """Values that tie for the last place go together or in sorted order, never by the file's."""
    is_common = n_rows > np.partition(n_rows, -MAX_CATEGORIES - 1)[-MAX_CATEGORIES - 1]
    well_seen = np.flatnonzero(n_rows >= ROWS_TO_TELL_APART).tolist()
    well_seen.sort(key=lambda code: (-n_rows[code], values[code]))
    is_common[well_seen[:MAX_WELL_SEEN]] = True
    return is_common


def fill_codes(column: Column, levels: Levels, codes: Ints) -> None:
    if levels.attribute.is_ordered:
        numbers = column.numbers()
        find_levels(numbers, levels.tops, codes)
        if special_values := levels.attribute.special_values:
            codes[np.isnan(numbers)] = levels.size
            for code, value in enumerate(special_values, len(levels.tops)):
                codes[numbers == value] = code
    else:
        ranks = {value: code for code, value in enumerate(levels.values)}
        lookup = [*(ranks.get(value, len(ranks)) for value in column.values), levels.size]
        codes[:] = np.array(lookup, dtype=codes.dtype).take(column.data)
