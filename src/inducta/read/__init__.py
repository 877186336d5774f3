"""Files become typed tables. Names load on first use, so that `--help` does not load polars."""

from importlib import import_module
from typing import TYPE_CHECKING

from inducta.read.options import ColumnOptions, FileOptions

if TYPE_CHECKING:
    from inducta.read.baskets import read_baskets
    from inducta.read.batches import Batch, read_for_model
    from inducta.read.cases import Cases, read_cases, read_table
    from inducta.read.write import write_csv, write_table

__all__ = [
    "Batch",
    "Cases",
    "ColumnOptions",
    "FileOptions",
    "read_baskets",
    "read_cases",
    "read_for_model",
    "read_table",
    "write_csv",
    "write_table",
]

_HOMES = {
    "Batch": "batches",
    "Cases": "cases",
    "read_baskets": "baskets",
    "read_cases": "cases",
    "read_for_model": "batches",
    "read_table": "cases",
    "write_csv": "write",
    "write_table": "write",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
