"""From names in a spec to estimator objects, without letting the spec run code."""

import importlib
import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from reportgen.errors import InputError, quoted, suggestion
from reportgen.models.adapters.libraries import LIBRARIES, library_of
from reportgen.models.allowances import is_estimator
from reportgen.models.guard import HOW_TO_TRUST, Guard
from reportgen.models.parts import unfitted_copy
from reportgen.models.trust import Trust
from reportgen.spec.load import LoadedSpec

_MODULE_OF_SHORT_NAME = {name: library.module for library in LIBRARIES for name in library.short_names}
# Tried in turn before scikit-learn's full list, which imports all of it.
_USUAL_MODULES = ("linear_model", "preprocessing", "svm", "tree", "ensemble", "neighbors", "decomposition")
_ALLOWED_MODULE = re.compile("|".join(library.estimator_modules for library in LIBRARIES))
# Of all the libraries, since a parameter's path may lead into an estimator of another.
_TUPLE_PARAMS = tuple(ending for library in LIBRARIES for ending in library.tuple_params)


def install_hint(module: str) -> str:
    """Return a sentence on how to get a module that cannot be imported."""
    if library := library_of(module):
        return f"Install it with: python -m pip install {library.distribution}"
    return "Install the package that provides it, or put its folder on PYTHONPATH."


def _scikit_learn_class(name: str, at: str) -> Any:
    for module in _USUAL_MODULES:
        if inspect.isclass(kind := getattr(importlib.import_module(f"sklearn.{module}"), name, None)):
            return kind
    from sklearn.utils import all_estimators

    known = dict(all_estimators())
    if name not in known:
        hint = suggestion(name, [*known, *_MODULE_OF_SHORT_NAME], "names", 0)
        if not hint.startswith("Did"):
            hint = "Other libraries' classes go by dotted path, such as xgboost.XGBClassifier."
        raise InputError(f"{at}: scikit-learn has no estimator {quoted(name)}. {hint}")
    return known[name]


def _is_allowed(kind: type) -> bool:
    """A class is judged by where it is defined: lightgbm also offers those of lightgbm.dask, which open sockets."""
    public_module = kind.__module__.partition("._")[0]
    return bool(_ALLOWED_MODULE.fullmatch(public_module))


def _class_named(name: str, trust: Trust, at: str) -> Any:
    module, _, attribute = name.rpartition(".")
    module = _MODULE_OF_SHORT_NAME.get(name, module)
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(
            f"{at}: {quoted(name)} is not a class name. Give the name alone, and its arguments as `params`."
        )
    if not module:
        kind = _scikit_learn_class(name, at)
    elif not (trust.everything or _ALLOWED_MODULE.fullmatch(module)):
        distributions = ", ".join(library.distribution for library in LIBRARIES)
        raise InputError(
            f"{at}: {quoted(name)} is not an estimator of {distributions}. Name a class of theirs, "
            f"never a function. Importing another module runs its code. {HOW_TO_TRUST}"
        )
    else:
        try:
            kind = getattr(importlib.import_module(module), attribute, None)
        except ImportError as error:
            raise InputError(f"{at}: {quoted(name)} cannot be imported: {error}. {install_hint(module)}") from None
    if not (inspect.isclass(kind) and is_estimator(kind)):
        raise InputError(f"{at}: {quoted(name)} is not an estimator class. Name a class with `fit`, never a function.")
    if not (trust.everything or _is_allowed(kind)):
        raise InputError(f"{at}: {quoted(name)} may use files or the network. {HOW_TO_TRUST}")
    return kind


@dataclass(frozen=True)
class Factory:
    """Makes the estimators that one place in a spec describes."""

    trust: Trust
    seed: int
    at: str

    @classmethod
    def of(cls, loaded: LoadedSpec, name: str, trust: Trust) -> "Factory":
        """Return the factory for the spec's model of this name."""
        return cls(trust, loaded.spec.seed, loaded.model_at(name, "estimator"))

    @property
    def _guard(self) -> Guard:
        return Guard(self.trust.everything, self.at)

    def make(self, given: Any, params: Mapping[str, Any]) -> Any:
        """Return an unfitted estimator from a name or an object, with every unset `random_state` filled."""
        if not isinstance(params, Mapping):
            raise InputError(f"{self.at}: `params` must map names to values, as in {{C: 1}}; found {quoted(params)}.")
        with self._building():
            if not isinstance(given, str):
                return self.configured(given() if inspect.isclass(given) else given, params)
            kind = _class_named(given.strip(), self.trust, self.at)
            library = library_of(kind.__module__)
            defaults = {} if library is None else library.default_params
            return self.seeded(unfitted_copy(self._guard.construct(kind, {**defaults, **self._values(params)})))

    def configured(self, estimator: Any, params: Mapping[str, Any]) -> Any:
        """Return a copy of the estimator, with these parameters set and every unset `random_state` filled."""
        with self._building():
            changed = self._guard.configure(unfitted_copy(estimator), self._values(params))
            return self.seeded(unfitted_copy(changed))  # a new value may itself stand in the way of cloning

    @contextmanager
    def _building(self) -> Iterator[None]:
        """The libraries raise errors of many types, some their own, at a parameter of the wrong shape."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.at}: the estimator cannot be built: {error}") from None

    def seeded(self, estimator: Any) -> Any:
        """Return the same estimator, with every unset `random_state` filled."""
        params = estimator.get_params()
        unset = [key for key, value in params.items() if key.rpartition("__")[2] == "random_state" and value is None]
        return estimator.set_params(**dict.fromkeys(unset, self.seed)) if unset else estimator

    def _values(self, params: Mapping[str, Any]) -> dict[str, Any]:
        return {str(key): self._value(value, str(key)) for key, value in params.items()}

    def _value(self, value: Any, key: str | None = None) -> Any:
        """Return a value as its library takes it, with nested estimators built. A list's items have no key."""
        if _describes_estimator(value):
            return self.make(value["estimator"], value.get("params") or {})
        if isinstance(value, dict):
            return {name: self._value(item, str(name)) for name, item in value.items()}
        if isinstance(value, list):
            items = [self._value(item) for item in value]
            is_named_step = len(items) > 1 and isinstance(items[0], str) and hasattr(items[1], "fit")
            wants_tuple = key is not None and key.endswith(_TUPLE_PARAMS)
            return tuple(items) if wants_tuple or is_named_step else items  # YAML has no tuples
        return value


def _describes_estimator(value: Any) -> bool:
    return isinstance(value, dict) and "estimator" in value and value.keys() <= {"estimator", "params"}
