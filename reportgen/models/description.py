"""Specs and estimators as the record keeps them: plain values, with no memory address, secret or path."""

import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.inputs.files import public_name
from reportgen.models.redaction import HIDDEN, is_secret_name, public_value
from reportgen.models.splits import DEFAULT_TEST_SHARE, fold_seed, split_seed
from reportgen.spec.base import SpecPart
from reportgen.spec.schema import Spec

_MOST_ITEMS = 200
_MOST_DEPTH = 12
# The keys of these are labels, words or columns, so one such as "secret" names no secret.
_KEYED_BY_DATA = ("class_weight", "_weights", "vocabulary", "sampling_strategy", "monotonic_cst", "_constraints")


def plain(value: Any, depth: int = 0, name: str | None = None) -> Any:
    """The value of the parameter `name` as JSON can hold it and a report may show it."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, str | os.PathLike):
        return public_value(str(os.fsdecode(value)))
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, dict | list | tuple) and (len(value) > _MOST_ITEMS or depth > _MOST_DEPTH):
        return f"{len(value):,} items"
    if isinstance(value, dict):
        return _plain_mapping(value, depth, is_keyed_by_data=name is not None and name.endswith(_KEYED_BY_DATA))
    if isinstance(value, tuple) and _is_secret_pair(value):
        return [plain(value[0]), HIDDEN]
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1, name) for item in value]
    if _has_params(value):
        return {"estimator": type(value).__name__, "params": plain(value.get_params(deep=False), depth + 1)}
    return getattr(value, "__name__", type(value).__name__)


def _plain_mapping(mapping: dict[Any, Any], depth: int, is_keyed_by_data: bool) -> dict[str, Any]:
    shown: dict[str, Any] = {}
    for place, (key, item) in enumerate(mapping.items(), start=1):
        name = public_value(str(key))
        if name in shown:  # two paths with the same last name
            name = f"{name} ({place})"
        if is_keyed_by_data or not _is_secret(str(key), item):
            shown[name] = plain(item, depth + 1, name)
        else:
            # A grid's values stay a list of the same length.
            shown[name] = [HIDDEN for _ in item] if isinstance(item, list) else HIDDEN
    return shown


def _has_params(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _is_secret(name: str, value: Any) -> bool:
    return is_secret_name(name) and not (value is None or isinstance(value, bool))


def _is_secret_pair(pair: tuple[Any, ...]) -> bool:
    """Whether this is a name with its secret, as in a list of HTTP headers."""
    return len(pair) == 2 and all(isinstance(item, str) for item in pair) and is_secret_name(pair[0])


def secrets(value: Any, depth: int = 0, is_secret: bool = False) -> Iterator[str]:
    """The values that `plain` hides in an estimator or its parameters, which an error message may repeat."""
    if depth > _MOST_DEPTH:
        return
    if _has_params(value):
        yield from secrets(value.get_params(deep=False), depth + 1)
    elif isinstance(value, dict):
        for key, item in value.items():
            if not str(key).endswith(_KEYED_BY_DATA):
                yield from secrets(item, depth + 1, is_secret or _is_secret(str(key), item))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from secrets(item, depth + 1, is_secret)
    elif is_secret and value:
        yield value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def final_name(model: Any) -> str:
    model = getattr(model, "best_estimator_", model)
    return final_name(model.steps[-1][1]) if hasattr(model, "steps") else type(model).__name__


def libraries(estimator: Any, depth: int = 0) -> set[str]:
    """The top-level modules that an estimator and its parts come from."""
    if isinstance(estimator, list | tuple):
        return {name for item in estimator[:_MOST_ITEMS] for name in libraries(item, depth + 1)}
    if not _has_params(estimator) or depth > _MOST_DEPTH:
        return set()
    return {type(estimator).__module__.partition(".")[0]} | libraries(
        [*estimator.get_params(deep=False).values()], depth + 1
    )


def _location(given: Any) -> Any:
    if type(given) is dict:
        return {str(part): _location(item) for part, item in given.items()}
    if isinstance(given, list):
        return [_location(item) for item in given]
    return public_name(str(os.fspath(given))) if isinstance(given, str | os.PathLike) else "(a table in memory)"


def _written(part: SpecPart, defaults: tuple[str, ...] = ()) -> dict[str, Any]:
    """The keys that were given, and these others with their defaults."""

    def value_of(name: str, value: Any) -> Any:
        if name in ("data", "file", "baseline"):
            return _location(value)
        if name in ("params", "grid", "preprocess", "estimator"):
            return plain(value)
        if name == "slice" and None in value.values():
            return [str(column) for column in value]
        if isinstance(value, SpecPart):
            return _written(value)
        if isinstance(value, dict):
            return {str(key): value_of("", item) for key, item in value.items()}
        if isinstance(value, list):
            return [value_of("", item) for item in value]
        return str(value) if isinstance(value, str) else getattr(value, "as_written", value)

    fields = type(part).model_fields.items()
    return {
        item.alias or name: value_of(name, getattr(part, name))
        for name, item in fields
        if name in part.model_fields_set or name in defaults
    }


def resolved_spec(spec: Spec, trains: bool) -> dict[str, Any]:
    """The spec with the defaults that shaped the result written out. It builds as it stands."""
    found = _written(spec, ("missing", "confidence", "seed"))
    if spec.slice_columns:
        found["min_slice_rows"] = spec.min_slice_rows
    split = spec.split_or_default
    test = split.test or (DEFAULT_TEST_SHARE if trains and not spec.data_names_parts and not split.column else None)
    if test or split.validation:
        found["split"] = _written(split, ("stratify",)) | {"seed": split_seed(spec)} | ({"test": test} if test else {})
    if (trains or spec.cross_validation) and not spec.fold_column:
        found["cross_validation"] = _written(spec.folds_or_default, ("folds", "repeats", "stratify")) | {
            "seed": fold_seed(spec)
        }
    return found
