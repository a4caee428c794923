"""From the arrays that `evaluate` is given to a spec with one table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs.arrays import arrow_column

_MODEL_COLUMNS = ("score", "prediction")


def spec_of_arrays(
    y_true: Any, arrays: Mapping[str, Any], scores: Any, slices: Any, classes: Sequence[Any] | None
) -> dict[str, Any]:
    """Return the keys of a spec whose `data` holds these arrays. `arrays` is by keyword, None if not given."""
    given = {name: values for name, values in arrays.items() if values is not None}
    by_class = {} if scores is None else _by_class(scores, classes)
    score_columns = {label: f"scores of {label}" for label in by_class}
    columns = given | {score_columns[label]: values for label, values in by_class.items()}
    slice_columns = _slice_columns(slices)

    target = getattr(y_true, "name", None)
    if not isinstance(target, str) or target in columns or target in slice_columns:
        target = "label"
    columns = {target: y_true} | columns
    for name, values in slice_columns.items():
        if columns.get(name, values) is not values:
            raise InputError(f"The slice {name!r} has the name of another argument. Rename it.")
    return {
        **{name: name for name in given if name not in _MODEL_COLUMNS},
        "data": _table(columns | slice_columns, target),
        "target": target,
        "slices": list(slice_columns) or None,
        "model": {**{name: name for name in given if name in _MODEL_COLUMNS}, "scores": score_columns or None},
    }


def _slice_columns(slices: Any) -> dict[str, Any]:
    if slices is None:
        return {}
    if hasattr(slices, "to_frame"):  # one Series
        slices = slices.to_frame()
    elif not hasattr(slices, "items"):  # one bare array
        slices = {"slice": slices}
    return {str(name): values for name, values in slices.items()}


def _by_class(scores: Any, classes: Sequence[Any] | None) -> dict[Any, Any]:
    if hasattr(scores, "items"):
        is_numbered_frame = classes is not None and list(scores) == list(range(len(classes)))
        if not is_numbered_frame:
            return dict(scores.items())
    matrix = np.asarray(scores)
    if matrix.ndim != 2 or classes is None or len(classes) != matrix.shape[1]:
        raise InputError(
            f"`scores` has the shape {matrix.shape}. A matrix needs one class for each column, in order, as in "
            "`classes=model.classes_`: the order is never guessed."
        )
    return dict(zip(classes, matrix.T, strict=True))


def _table(columns: dict[str, Any], target: str) -> pa.Table:
    arrays = {}
    for name, values in columns.items():
        arrays[name] = arrow_column(_one_value_a_row(values, name, is_target=name == target))
        if len(arrays[name]) != len(arrays[target]):
            raise InputError(
                f"`{name}` has {len(arrays[name]):,} values but `y_true` has {len(arrays[target]):,}. They must match."
            )
    return pa.table(arrays)


def _one_value_a_row(values: Any, name: str, is_target: bool) -> Any:
    """Return the values as a list, a Series or a flat array, or refuse a matrix."""
    if isinstance(values, list | tuple):
        is_nested = bool(values) and isinstance(values[0], list | tuple | np.ndarray)
        if not is_nested:
            return values
        values = np.array(values, object)
    is_series = hasattr(values, "iloc") and values.ndim == 1
    if is_series:
        return values
    array = np.asarray(values)
    if array.ndim == 1 or array.shape[1:] == (1,):
        return array.ravel()
    if is_target:
        name, remedy = "y_true", "Pass one label per row; multi-label targets are not supported."
    else:
        remedy = "For a column per class, use `scores=`."
    raise InputError(f"`{name}` has the shape {array.shape}, not one value per row. {remedy}")
