"""From names in a spec to estimator objects, without letting the spec run code."""

import importlib
import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from reportgen.errors import InputError, quoted, suggestion
from reportgen.models.allowances import is_estimator
from reportgen.models.guard import HOW_TO_TRUST, Guard

_LIBRARIES = {
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "xgboost": "xgboost",
    "lightgbm": "lightgbm",
    "catboost": "catboost",
}
_SHORT_NAMES = {"XGBClassifier": "xgboost", "LGBMClassifier": "lightgbm", "CatBoostClassifier": "catboost"}
# Tried in turn before scikit-learn's full list, which imports all of it.
_USUAL_MODULES = ("linear_model", "preprocessing", "svm", "tree", "ensemble", "neighbors", "decomposition")
# The public modules that hold estimators. Others, such as xgboost.dask and imblearn.keras, are not even imported.
_ALLOWED_MODULE = re.compile(
    r"""sklearn\.(calibration|cluster|compose|covariance|cross_decomposition|decomposition|discriminant_analysis|dummy
        |ensemble|feature_extraction(\.text|\.image)?|feature_selection|frozen|gaussian_process|impute|isotonic
        |kernel_approximation|kernel_ridge|linear_model|manifold|mixture|model_selection|multiclass|multioutput
        |naive_bayes|neighbors|neural_network|pipeline|preprocessing|random_projection|semi_supervised|svm|tree)
    | imblearn(\.(base|combine|ensemble|over_sampling|pipeline|under_sampling))?
    | (xgboost|lightgbm)(\.sklearn)?
    | catboost(\.core)?""",
    re.VERBOSE,
)
_TUPLES = ("_range", "_sizes", "cat_features", "text_features")  # CatBoost cannot be cloned with lists


@dataclass(frozen=True)
class Trust:
    """What the command line allows. Nothing in a spec can add to it."""

    everything: bool = False
    types: tuple[str, ...] = ()


def install_hint(module: str | None) -> str:
    root = (module or "").partition(".")[0]
    if root in _LIBRARIES:
        return f"Install it with: python -m pip install {_LIBRARIES[root]}"
    return "Install the package that provides it, or put its folder on PYTHONPATH."


def _scikit_learn_class(name: str, at: str) -> Any:
    for module in _USUAL_MODULES:
        if inspect.isclass(kind := getattr(importlib.import_module(f"sklearn.{module}"), name, None)):
            return kind
    from sklearn.utils import all_estimators

    known = dict(all_estimators())
    if name not in known:
        hint = suggestion(name, [*known, *_SHORT_NAMES], "names", 0)
        hint = (
            hint
            if hint.startswith("Did")
            else "Other libraries' classes go by dotted path, such as xgboost.XGBClassifier."
        )
        raise InputError(f"{at}: scikit-learn has no estimator {quoted(name)}. {hint}")
    return known[name]


def _is_allowed(kind: type) -> bool:
    """A class is judged by where it is defined: lightgbm also offers those of lightgbm.dask, which open sockets."""
    public_module = kind.__module__.partition("._")[0]
    return bool(_ALLOWED_MODULE.fullmatch(public_module))


def _class_named(name: str, trust: Trust, at: str) -> Any:
    module, _, attribute = (f"{_SHORT_NAMES[name]}.{name}" if name in _SHORT_NAMES else name).rpartition(".")
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(
            f"{at}: {quoted(name)} is not a class name. Give the name alone, and its arguments as `params`."
        )
    if not module:
        kind = _scikit_learn_class(name, at)
    elif not (trust.everything or _ALLOWED_MODULE.fullmatch(module)):
        raise InputError(
            f"{at}: {quoted(name)} is not an estimator of {', '.join(_LIBRARIES.values())}. Name a class of theirs, "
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

    @property
    def _guard(self) -> Guard:
        return Guard(self.trust.everything, self.at)

    def make(self, given: Any, params: Mapping[str, Any]) -> Any:
        """An unfitted estimator from a name or an object, with every unset `random_state` filled."""
        from sklearn.base import clone

        if not isinstance(params, Mapping):
            raise InputError(f"{self.at}: `params` must map names to values, as in {{C: 1}}; found {quoted(params)}.")
        with self._building():
            if not isinstance(given, str):
                return self.configured(clone(given() if inspect.isclass(given) else given), params)
            kind = _class_named(given.strip(), self.trust, self.at)
            quiet = {"allow_writing_files": False} if kind.__module__.startswith("catboost") else {}
            return self.seeded(clone(self._guard.construct(kind, quiet | self._values(params))))

    def configured(self, estimator: Any, params: Mapping[str, Any]) -> Any:
        """The same estimator, with these parameters set and every unset `random_state` filled."""
        with self._building():
            return self.seeded(self._guard.configure(estimator, self._values(params)))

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
        """The same estimator, with every unset `random_state` filled."""
        params = estimator.get_params()
        unset = [key for key, value in params.items() if key.rpartition("__")[2] == "random_state" and value is None]
        return estimator.set_params(**dict.fromkeys(unset, self.seed)) if unset else estimator

    def _values(self, params: Mapping[str, Any]) -> dict[str, Any]:
        return {str(key): self._value(str(key), value) for key, value in params.items()}

    def _value(self, key: str, value: Any) -> Any:
        """A value as its library takes it, with nested estimators built."""
        if _describes_estimator(value):
            return self.make(value["estimator"], value.get("params") or {})
        if isinstance(value, dict):
            return {name: self._value(str(name), item) for name, item in value.items()}
        if isinstance(value, list):
            items = [self._value("", item) for item in value]
            is_named_step = len(items) > 1 and isinstance(items[0], str) and hasattr(items[1], "fit")
            return tuple(items) if key.endswith(_TUPLES) or is_named_step else items  # YAML has no tuples
        return value


def _describes_estimator(value: Any) -> bool:
    return isinstance(value, dict) and "estimator" in value and value.keys() <= {"estimator", "params"}
