"""Predict a batch of rows at a time, which bounds the memory that a model's own copies take."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from reportgen.core.output import Output
from reportgen.progress import tracked
from reportgen.stats.sample import Array

_BATCH_ROWS = 50_000


def rows_of(features: Any, rows: Array) -> Any:
    """Return some rows, by position, of a DataFrame, a Series, an array or a sparse matrix."""
    return features.iloc[rows] if hasattr(features, "iloc") else features[rows]


def batches_of(features: Any, rows: Array) -> Iterator[Any]:
    """Yield the features of these rows in batches, in order, and show the progress."""
    starts = range(0, len(rows), _BATCH_ROWS)
    batches = (rows_of(features, rows[start : start + _BATCH_ROWS]) for start in starts)
    return tracked(batches, "Predicting", len(starts))


def predict_rows(predict: Callable[[Any], Output], features: Any, rows: Array) -> Output:
    """Return the output for these rows."""
    return Output.joined([predict(batch) for batch in batches_of(features, rows)])


def predict_parts(predict: Callable[[Any], Output], features: Any, parts: Mapping[str, Array]) -> dict[str, Output]:
    """Return the output for the rows of each part."""
    return {part: predict_rows(predict, features, rows) for part, rows in parts.items()}
