"""Applying a model to a Dask frame, one partition at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any


def lazily(frame: Any, answer: Callable[[Any], Any], names: str | list[Any], dtype: Any) -> Any:
    """A Dask series for one name, or a frame for a list, with the same index and partitions."""
    import pandas as pd

    is_series = isinstance(names, str)
    label = partial(pd.Series, name=names) if is_series else partial(pd.DataFrame, columns=names)
    label = partial(label, dtype=dtype)
    return frame.map_partitions(partial(_labelled, answer, label), meta=label())


def _labelled(answer: Callable[[Any], Any], label: Callable[..., Any], part: Any) -> Any:
    return label(answer(part), index=part.index)
