"""The libraries whose estimators a spec may name, and the adapter for an estimator of any."""

from typing import Any

from reportgen.models.adapters.boosters import BareBooster
from reportgen.models.adapters.catboost import CATBOOST
from reportgen.models.adapters.catboost_booster import CatBoostBooster
from reportgen.models.adapters.lightgbm import LIGHTGBM, LightGBMBooster
from reportgen.models.adapters.scikit_learn import IMBALANCED_LEARN, SCIKIT_LEARN, Library, ScikitLearnAdapter
from reportgen.models.adapters.xgboost import XGBOOST, XGBoostBooster
from reportgen.stats.sample import ScoreKind

LIBRARIES = (SCIKIT_LEARN, IMBALANCED_LEARN, XGBOOST, LIGHTGBM, CATBOOST)
_BY_MODULE = {library.module: library for library in LIBRARIES}
_BARE_BOOSTERS: dict[str, type[XGBoostBooster | LightGBMBooster | CatBoostBooster]] = {
    "xgboost.core.Booster": XGBoostBooster,
    "lightgbm.basic.Booster": LightGBMBooster,
    "catboost.core.CatBoost": CatBoostBooster,
    # These two have `classes_`, so they would pass for classifiers if that adapter did not refuse them.
    "catboost.core.CatBoostRegressor": CatBoostBooster,
    "catboost.core.CatBoostRanker": CatBoostBooster,
}


def library_of(module: str) -> Library | None:
    """Return the library that a dotted module name belongs to, if it is one of these."""
    return _BY_MODULE.get(module.partition(".")[0])


def adapter_for(estimator: Any) -> ScikitLearnAdapter:
    """Return an estimator behind its library's adapter, or else behind scikit-learn's."""
    library = library_of(type(estimator).__module__) or SCIKIT_LEARN
    return library.adapter(estimator)


def is_bare_booster(model: Any) -> bool:
    """Return whether this is a library's own trained booster, without scikit-learn's interface."""
    return _class_path(model) in _BARE_BOOSTERS


def bare_booster_adapter(booster: Any, stated_kind: ScoreKind | None) -> BareBooster:
    """Return a bare booster behind its adapter, or raise a NotAClassifierError."""
    return _BARE_BOOSTERS[_class_path(booster)].of(booster, stated_kind)


def _class_path(model: Any) -> str:
    return f"{type(model).__module__}.{type(model).__name__}"


def are_made_up(feature_names: list[str]) -> bool:
    """Return whether a library invented these names. Any may have, since a wrapper passes on those of its model."""
    prefixes = [library.made_up_prefix for library in LIBRARIES if library.made_up_prefix is not None]
    return any(feature_names == [f"{prefix}{place}" for place in range(len(feature_names))] for prefix in prefixes)
