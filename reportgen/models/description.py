"""Estimators as the record keeps them: plain values, with no memory address, secret or path."""

import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.models.redaction import HIDDEN, is_secret_name, public_value

_MOST_ITEMS = 200
_MOST_DEPTH = 12
# The keys of these are labels, words or columns, so one such as "secret" names no secret.
_KEYED_BY_DATA = ("class_weight", "_weights", "vocabulary", "sampling_strategy", "monotonic_cst", "_constraints")


def plain(value: Any, depth: int = 0, name: str | None = None) -> Any:
    """Return the value of the parameter `name` as JSON can hold it and a report may show it."""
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
    """Yield the values that `plain` hides in an estimator or its parameters, which an error message may repeat."""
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
    """Return the class name of the estimator that decides: a search's best, a pipeline's last."""
    model = getattr(model, "best_estimator_", model)
    return final_name(model.steps[-1][1]) if hasattr(model, "steps") else type(model).__name__


def libraries(estimator: Any, depth: int = 0) -> set[str]:
    """Return the top-level modules that an estimator and its parts come from."""
    if isinstance(estimator, list | tuple):
        return {name for item in estimator[:_MOST_ITEMS] for name in libraries(item, depth + 1)}
    if not _has_params(estimator) or depth > _MOST_DEPTH:
        return set()
    parts = list(estimator.get_params(deep=False).values())
    return {type(estimator).__module__.partition(".")[0]} | libraries(parts, depth + 1)
