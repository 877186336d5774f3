"""A frame becomes integer codes, weights and a schema, once."""

from inducta.table.encoding import encode
from inducta.table.levels import Levels
from inducta.table.table import Table

__all__ = ["Levels", "Table", "encode"]
