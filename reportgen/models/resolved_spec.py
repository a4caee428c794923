"""A spec as the record keeps it: with the defaults that shaped the result, and no secret, path or row."""

import os
from typing import Any

from reportgen.inputs.files import public_name
from reportgen.models.description import plain
from reportgen.models.folds import fold_seed
from reportgen.models.splits import DEFAULT_TEST_SHARE, split_seed
from reportgen.spec.base import SpecPart
from reportgen.spec.schema import Spec

_LOCATION_KEYS = ("data", "file", "baseline")
_ESTIMATOR_KEYS = ("params", "grid", "preprocess", "estimator")


def resolved_spec(spec: Spec, trains: bool) -> dict[str, Any]:
    """Return the spec as JSON, with the defaults that shaped the result written out. It builds as it stands."""
    resolved = _written(spec, defaults=("missing", "confidence", "seed"))
    if spec.slice_columns:
        resolved["min_slice_rows"] = spec.min_slice_rows

    split = spec.split_or_default
    test_share = split.test
    data_names_parts = spec.data_names_parts or split.column
    if trains and not test_share and not data_names_parts:
        test_share = DEFAULT_TEST_SHARE
    if test_share or split.validation:
        resolved["split"] = _written(split, defaults=("stratify",)) | {"seed": split_seed(spec)}
    if test_share:
        resolved["split"]["test"] = test_share

    if (trains or spec.cross_validation) and not spec.fold_column:
        folds = _written(spec.folds_or_default, defaults=("folds", "repeats", "stratify"))
        resolved["cross_validation"] = folds | {"seed": fold_seed(spec)}
    return resolved


def _written(part: SpecPart, defaults: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return the keys that were given, and those in `defaults` whether they were or not."""
    return {
        field.alias or key: _value_of_key(key, getattr(part, key))
        for key, field in type(part).model_fields.items()
        if key in part.model_fields_set or key in defaults
    }


def _value_of_key(key: str, value: Any) -> Any:
    if key in _LOCATION_KEYS:
        return _location(value)
    if key in _ESTIMATOR_KEYS:
        return plain(value)
    if key == "slice" and None in value.values():  # columns without values were written as a list
        return [str(column) for column in value]
    return _value(value)


def _value(value: Any) -> Any:
    if isinstance(value, SpecPart):
        return _written(value)
    if isinstance(value, dict):
        return {str(key): _value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_value(item) for item in value]
    if isinstance(value, str):
        return str(value)
    return getattr(value, "as_written", value)


def _location(given: Any) -> Any:
    if type(given) is dict:
        return {str(part): _location(item) for part, item in given.items()}
    if isinstance(given, list):
        return [_location(item) for item in given]
    if isinstance(given, str | os.PathLike):
        return public_name(str(os.fspath(given)))
    return "(a table in memory)"
