"""Opening a model, saved as JSON or written as text, alone or for use on a table."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from inducta.files import PathLike
from inducta.model import Model
from inducta.model.saved import from_json, read_bytes

if TYPE_CHECKING:
    from inducta.export.text.vocabulary import Sample
    from inducta.read import Batch, FileOptions

_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")


def load(path: PathLike) -> Model:
    """Open a model that was saved as JSON or written as text. No code in it is ever run."""
    return load_with_notes(path)[0]


def load_with_notes(path: PathLike, sample: "Sample | None" = None) -> tuple[Model, list[str]]:
    """The model, and what a command should say of it, such as that an edit dropped some counts."""
    data = read_bytes(path)
    if _JSON.match(data):
        return from_json(data, str(path)), []
    from inducta.export.text.reading import decoded, from_text

    text = decoded(data, str(path))
    if text.lstrip().startswith("{"):  # JSON that a shell saved as UTF-16
        return from_json(text.encode(), str(path)), []
    return from_text(text, str(path), sample)


@contextmanager
def load_for(
    path: PathLike,
    table: PathLike,
    file: "FileOptions",
    *,
    with_target: bool = False,
    target: str | None = None,
    weight: str | None = None,
) -> Iterator[tuple[Model, Iterator["Batch"]]]:
    """A model, and the table's rows as it needs them. Notes on the model come with the first batch.

    The table supplies what typed rules do not declare: its columns' names and kinds and, with
    `with_target`, the classes. Their column is `target`, else the model's, else the last.
    """
    from inducta.read import read_for_model
    from inducta.sampling import sampled

    with sampled(table, file, with_target=with_target, target=target, weight=weight) as sample:
        model, notes = load_with_notes(path, sample)
        if target is not None:
            model = replace(model, schema=replace(model.schema, target=target))
        batches = read_for_model(
            sample.source, model.schema, model.tested, file, with_target=with_target, weight=weight
        )
        yield model, _with_notes(batches, notes)


def _with_notes(batches: Iterator["Batch"], notes: list[str]) -> Iterator["Batch"]:
    for batch in batches:
        yield replace(batch, notes=(*notes, *batch.notes))
        notes = []
