"""Sizes past which input is refused. Each is well above real use; docs/limits.md lists them."""

MAX_COLUMNS = 10_000
MAX_CLASSES = 1_000
MAX_CELL_CHARACTERS = 100_000
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MODEL_BYTES = 256 * 2**20
