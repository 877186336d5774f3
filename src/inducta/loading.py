"""Opening a saved model."""

from inducta.files import PathLike
from inducta.model import Model
from inducta.model.saved import from_json, read_bytes


def load(path: PathLike) -> Model:
    """Open a model file, checking that it is whole. No code in it is ever run."""
    return from_json(read_bytes(path), str(path))
