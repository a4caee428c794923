"""The estimators of the differential test, each as a spec names it and as its own library builds it."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import all_estimators
from xgboost import XGBClassifier

from benchmarks.differential_tables import NOMINAL_TYPES

SEED = 7
BOOSTERS = {"XGBClassifier": XGBClassifier, "LGBMClassifier": LGBMClassifier, "CatBoostClassifier": CatBoostClassifier}
META_ESTIMATORS = (
    "Pipeline",
    "CalibratedClassifierCV",
    "VotingClassifier",
    "StackingClassifier",
    "GridSearchCV",
    "FixedThresholdClassifier",
    "TunedThresholdClassifierCV",
    "OneVsRestClassifier",
)
_FEW_TREES = 8
# The defaults of these are slow, or cannot be fitted on the rows.
_ADJUSTED: dict[str, dict[str, Any]] = {
    "AdaBoostClassifier": {"n_estimators": _FEW_TREES},
    "ExtraTreesClassifier": {"n_estimators": _FEW_TREES},
    "GradientBoostingClassifier": {"n_estimators": _FEW_TREES},
    "RandomForestClassifier": {"n_estimators": _FEW_TREES},
    "HistGradientBoostingClassifier": {"max_iter": _FEW_TREES},
    "QuadraticDiscriminantAnalysis": {"reg_param": 0.1},  # at 0, it refuses one-hot columns
    "MLPClassifier": {"max_iter": 30},
    "LogisticRegressionCV": {"Cs": 3, "cv": 2},
    "RadiusNeighborsClassifier": {"radius": 2.5},  # at 1, it fails on a row without neighbours
}


@cache
def _classes() -> dict[str, Any]:
    return dict(all_estimators()) | BOOSTERS


def estimator_names() -> list[str]:
    """Return every scikit-learn classifier that builds with defaults, the meta-estimators and the boosters."""
    plain = [name for name, kind in all_estimators("classifier") if _builds_with_defaults(kind)]
    return list(dict.fromkeys([*plain, *META_ESTIMATORS, *BOOSTERS]))


def _builds_with_defaults(kind: type) -> bool:
    """A wrapper whose default is to wrap nothing builds, but cannot be fitted."""
    arguments = inspect.signature(kind).parameters.values()
    are_optional = all(argument.default is not argument.empty for argument in arguments)
    return are_optional and kind.__name__ != "SelfTrainingClassifier"


@dataclass(frozen=True)
class Recipe:
    """An estimator's class and parameters, among which may be further recipes."""

    name: str
    params: Mapping[str, Any] = field(default_factory=dict)

    def written(self) -> dict[str, Any]:
        """Return the keys that describe it in a spec."""
        return {"estimator": self.name, "params": {key: _written(value) for key, value in self.params.items()}}

    def built(self) -> Any:
        """Return the unfitted estimator, seeded as a spec's `seed` is documented to."""
        kind = _classes()[self.name]
        argument = inspect.signature(kind).parameters.get("random_state")
        is_unset = self.name in BOOSTERS or (argument is not None and argument.default is None)
        seed = {"random_state": SEED} if is_unset else {}
        return kind(**seed, **{key: _built(value) for key, value in self.params.items()})


def _written(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_written(item) for item in value]
    return value.written() if isinstance(value, Recipe) else value


def _built(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_built, value))
    return value.built() if isinstance(value, Recipe) else value


def recipe_for(name: str, feature_type: str, positive: Any) -> Recipe:
    """Return an estimator's recipe. `positive` is the positive class among the labels that it will be fitted on."""
    linear, tree = Recipe("LogisticRegression"), Recipe("DecisionTreeClassifier", {"max_depth": 3})
    members = [("linear", linear), ("tree", tree)]
    categorical = {"cat_features": ["c"]} if feature_type in NOMINAL_TYPES else {}
    params: dict[str, dict[str, Any]] = {
        **_ADJUSTED,
        "Pipeline": {"steps": [("scale", Recipe("StandardScaler")), ("linear", linear)]},
        "CalibratedClassifierCV": {"estimator": Recipe("LinearSVC"), "cv": 2},
        "VotingClassifier": {"estimators": members, "voting": "soft", "flatten_transform": False},
        "StackingClassifier": {"estimators": members, "cv": 2},
        "GridSearchCV": {"estimator": Recipe("SVC"), "param_grid": {"C": [0.1, 1]}, "cv": 2},
        "FixedThresholdClassifier": {"estimator": linear, "threshold": 0.2, "pos_label": positive},
        "TunedThresholdClassifierCV": {"estimator": linear, "cv": 2, "thresholds": 20},
        "OneVsRestClassifier": {"estimator": linear},
        "XGBClassifier": {"n_estimators": _FEW_TREES, "enable_categorical": True},
        "LGBMClassifier": {"n_estimators": _FEW_TREES, "verbose": -1, "min_child_samples": 5, "min_data_per_group": 5},
        "CatBoostClassifier": {"iterations": _FEW_TREES, "verbose": 0, "allow_writing_files": False, **categorical},
    }
    return Recipe(name, params.get(name, {}))


def prepared(estimator: Any, feature_type: str) -> Any:
    """Return a scikit-learn estimator behind the step that it needs for such features, if it needs one."""
    steps = _steps_for(feature_type)
    return Pipeline([*steps, ("classify", estimator)]) if steps else estimator


def _steps_for(feature_type: str) -> list[tuple[str, Any]]:
    if feature_type == "blanks":
        return [("fill", SimpleImputer())]
    return [("encode", _encoder("passthrough"))] if feature_type in NOMINAL_TYPES else []


def prepared_within(estimator: Any, feature_type: str) -> Any:
    """Return what `prepared` does, except that a meta-estimator has the step inside each of its members."""
    params = estimator.get_params(deep=False)
    if "estimators" in params:
        members = [(name, prepared(member, feature_type)) for name, member in params["estimators"]]
        return estimator.set_params(estimators=members)
    if params.get("estimator") is None:
        return prepared(estimator, feature_type)
    if "param_grid" in params:
        estimator.set_params(param_grid={f"member__{key}": values for key, values in params["param_grid"].items()})
    return estimator.set_params(estimator=Pipeline([*_steps_for(feature_type), ("member", params["estimator"])]))


def behind_auto(estimator: Any) -> Any:
    """Return an estimator behind what `preprocess: auto` is documented to do with two numbers and a text."""
    return make_pipeline(_encoder(StandardScaler()), estimator)


def _encoder(for_numbers: Any) -> ColumnTransformer:
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer([("numbers", for_numbers, ["a", "b"]), ("text", one_hot, ["c"])])
