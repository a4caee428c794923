"""Set an estimator's parameters, refusing those that it lacks and those that need trust."""

import inspect
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from reportgen.errors import InputError, quoted, suggestion
from reportgen.models.allowances import ESTIMATORS, GRID, NUMBER, Allowance, is_callers_object, is_estimator
from reportgen.models.parameters import BY_LIBRARY
from reportgen.models.parts import parts_of, unfitted_copy

HOW_TO_TRUST = "If you trust this spec, pass --trust (in Python, trust=True)."


@dataclass(frozen=True)
class Guard:
    """The checks on the parameters at one place in a spec."""

    is_trusted: bool
    at: str

    def construct(self, kind: type, params: Mapping[str, Any]) -> Any:
        """Return a new estimator of this class."""
        for name, value in params.items():
            self._check(kind, name, value, also_named=[])
        estimator = kind(**params)
        self._check_searches(estimator)
        return estimator

    def configure(self, estimator: Any, params: Mapping[str, Any]) -> Any:
        """Return the same estimator, with these parameters set. A key may be a path such as `step__name`."""
        for path in sorted(params, key=_setting_order):
            self._check_path(estimator, path, params[path])
            estimator.set_params(**{path: params[path]})
        if params:
            self._check_searches(estimator)
        return estimator

    def check_refit(self, model: Any) -> None:
        """Refuse a model from a file whose fitting would use a cache of pickles."""
        for estimator in parts_of(model, within_frozen=True):
            params = estimator.get_params(deep=False)
            if "memory" in params:
                self._check(type(estimator), "memory", params["memory"], also_named=["memory"])
        self._check_searches(model)

    def check_loaded(self, model: Any) -> None:
        """Refuse a model from a file that would, to predict, read the files that cells name."""
        for estimator in parts_of(model, within_frozen=True):
            params = estimator.get_params(deep=False)
            if "input" in params:
                self._check(type(estimator), "input", params["input"], also_named=["input"])

    def _check_path(self, estimator: Any, path: str, value: Any) -> None:
        *route, name = path.split("__")
        owner = estimator
        for step in route:
            parts = {key: part for key, part in owner.get_params().items() if hasattr(part, "get_params")}
            if step not in parts:
                hint = suggestion(path, list(estimator.get_params()), "parameters", 30)
                raise InputError(f"{self.at}: {type(estimator).__name__} has no parameter {quoted(path)}. {hint}")
            owner = parts[step]
        self._check(type(owner), name, value, also_named=[key for key in owner.get_params() if "__" not in key])

    def _check(self, kind: type, name: str, value: Any, also_named: list[str]) -> None:
        """`also_named` is what an instance reports beyond its constructor's parameters, such as a pipeline's steps."""
        signature = _signature(kind)
        table = BY_LIBRARY.get(kind.__module__.partition(".")[0])
        known = list(dict.fromkeys([*signature.defaults, *also_named]))
        if name not in known and not signature.takes_any_keyword:
            hint = suggestion(str(name), known, "parameters", 30)
            raise InputError(f"{self.at}: {kind.__name__} has no parameter {quoted(name)}. {hint}")
        # Without trust, a class of any other library can only be an object that the calling program made.
        if self.is_trusted or table is None or is_callers_object(value):
            return
        if signature.takes_any_keyword and name not in table and name not in known:
            hint = suggestion(str(name), [*known, *table], "parameters", 8)
            raise InputError(f"{self.at}: {kind.__name__} documents no parameter {quoted(name)}. {hint} {HOW_TO_TRUST}")
        allowance = _allowance(signature, table, name)
        is_default_text = isinstance(value, str) and value == signature.defaults.get(name)
        if not (is_default_text or allowance.admits(value)):
            raise InputError(
                f"{self.at}: the parameter {quoted(name)} of {kind.__name__} takes only {allowance.wording}, since "
                f"other values may reach files, the network or code; found {quoted(value)}. {HOW_TO_TRUST}"
            )

    def _check_searches(self, estimator: Any) -> None:
        """A search such as GridSearchCV sets parameters itself as it fits, so try out what it would set."""
        from sklearn.base import clone

        if self.is_trusted:
            return
        for search, grid in _search_grids(estimator):
            choices = {str(path): list(values) for path, values in grid.items() if isinstance(values, Iterable)}
            # Only a value with parts of its own can change what another path leads to.
            shaping = {path: values for path, values in choices.items() if any(map(_has_parts, values))}
            for combination in itertools.product(*shaping.values()):
                chosen = clone(dict(zip(shaping, combination, strict=True)), safe=False)
                searched = self.configure(unfitted_copy(search.estimator), chosen)
                for path, values in choices.items():
                    for value in () if path in shaping else values:
                        self._check_path(searched, path, value)


@dataclass(frozen=True)
class _Signature:
    """What a class's constructor takes."""

    defaults: dict[str, Any]
    takes_any_keyword: bool


@cache
def _signature(kind: type) -> _Signature:
    parameters = inspect.signature(kind).parameters.values()
    named = {item.name: item.default for item in parameters if item.kind is not item.VAR_KEYWORD}
    return _Signature(named, takes_any_keyword=len(named) < len(parameters))


def _allowance(signature: _Signature, table: Mapping[str, Allowance], name: str) -> Allowance:
    is_step = name not in signature.defaults and not signature.takes_any_keyword
    return ESTIMATORS if is_step else table.get(name, NUMBER)


def _setting_order(path: str) -> tuple[int, bool]:
    """As in scikit-learn: a list of steps, then one step by its name, then what is inside a step."""
    return path.count("__"), path.rpartition("__")[2] not in ("steps", "estimators", "transformers", "transformer_list")


def _has_parts(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_parts, value))
    return isinstance(value, dict) or is_estimator(value)


def _search_grids(estimator: Any) -> Iterator[tuple[Any, dict[Any, Any]]]:
    """Each search within an estimator, with each of its grids."""
    for part in parts_of(estimator, within_frozen=True):
        for name, value in part.get_params(deep=False).items():
            if BY_LIBRARY["sklearn"].get(name) is GRID and GRID.admits(value):
                yield from ((part, grid) for grid in ([value] if isinstance(value, dict) else value))
