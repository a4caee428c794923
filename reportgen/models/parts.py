"""The estimators within an estimator, the settings of each, and copies of the whole."""

import copy
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.models.allowances import is_estimator

GRID_PARAMS = ("param_grid", "param_distributions")


@dataclass(frozen=True)
class Setting:
    """A value that a parameter has, or that a search will give it."""

    name: str
    value: Any


def is_frozen(estimator: Any) -> bool:
    """Return whether this is a FrozenEstimator, which every clone shares and no fit changes."""
    return type(estimator).__module__.startswith("sklearn.frozen")


def library_name(estimator: Any) -> str:
    """Return the top-level module that an estimator's class comes from."""
    return type(estimator).__module__.partition(".")[0]


def outermost_estimators(value: Any) -> Iterator[Any]:
    """Yield the value if it is an estimator, or else those that its lists and mappings hold."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from outermost_estimators(item)
    elif is_estimator(value) and not inspect.isclass(value):
        yield value


def parts_of(value: Any, *, within_frozen: bool = False) -> Iterator[Any]:
    """Yield each estimator in a value, and then its parts at any depth, those in a search's grid among them."""
    for estimator in outermost_estimators(value):
        yield estimator
        if within_frozen or not is_frozen(estimator):
            yield from parts_of(estimator.get_params(deep=False), within_frozen=within_frozen)


def grids_of(estimator: Any) -> list[dict[str, Any]]:
    """Return the grids of a search such as GridSearchCV; none for any other estimator."""
    params = estimator.get_params(deep=False)
    grids: Any = next((params[name] for name in GRID_PARAMS if name in params), [])
    return [grid for grid in (grids if isinstance(grids, list | tuple) else [grids]) if isinstance(grid, dict)]


def settings_of(estimator: Any) -> Iterator[Setting]:
    """Yield an estimator's own parameters and, if it is a search, each choice in its grids."""
    for name, value in estimator.get_params(deep=False).items():
        yield Setting(name, value)
    for grid in grids_of(estimator):
        for path, choices in grid.items():
            for choice in choices if is_listed(choices) else [choices]:
                yield Setting(str(path).rpartition("__")[2], choice)


def is_listed(value: Any) -> bool:
    """Return whether a value is a list, a tuple or an array."""
    return isinstance(value, list | tuple | np.ndarray)


def unfitted_copy(value: Any) -> Any:
    """Return what scikit-learn's `clone` would, also where a CatBoost model holds a list or a mapping.

    `clone` demands that `get_params` return the very objects that the constructor took, and CatBoost returns deep
    copies. So in the copy such values are their own deep copies, and any wrapper can clone it.
    """
    from sklearn.base import clone

    return clone(_clonable(value))


class _SharedList(list[Any]):
    def __deepcopy__(self, memo: Any) -> "_SharedList":
        return self


class _SharedDict(dict[Any, Any]):
    def __deepcopy__(self, memo: Any) -> "_SharedDict":
        return self


def _shared(value: Any) -> Any:
    if isinstance(value, dict):
        return _SharedDict(value)
    if hasattr(value, "tolist"):  # an array, or a DataFrame's columns
        value = value.tolist()
    return _SharedList(value) if isinstance(value, list | tuple) else value


def _holds_catboost(value: Any) -> bool:
    return any(library_name(part) == "catboost" for part in parts_of(value))


def _clonable(value: Any) -> Any:
    if not _holds_catboost(value):
        return value
    if isinstance(value, dict):
        return {key: _clonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_clonable, value))
    params = value.get_params(deep=False)
    if library_name(value) == "catboost":
        return type(value)(**{name: _shared(item) for name, item in params.items()})
    holders = {name: _clonable(item) for name, item in params.items() if _holds_catboost(item)}
    return copy.copy(value).set_params(**holders)
