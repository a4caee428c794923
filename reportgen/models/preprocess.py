"""The steps between the feature table and the estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.features import coded, is_text
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.dates import LOOKS_LIKE_DATE
from reportgen.models.estimators import Factory
from reportgen.stats.sample import Array

_MOST_CATEGORIES = 100
_RAREST_CATEGORY = 5


def _why_unusable(column: pd.Series) -> str | None:
    known = column.dropna()
    if not len(known):
        return "empty"
    if not is_text(column):
        return None
    if all(LOOKS_LIKE_DATE.fullmatch(str(value)) for value in known[:200]):
        return "dates"
    return "nearly unique per row" if known.astype(str).nunique() > max(0.5 * len(known), 20) else None


@dataclass(frozen=True)
class Prepared:
    """The features as the first step takes them, the unfitted steps, and why any column was left out."""

    features: Any
    steps: list[Any]
    used: list[str]
    left_out: dict[str, str]
    is_automatic: bool = False


def _automatic(frame: pd.DataFrame, training: Array, at: str) -> Prepared:
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    left_out = {str(name): why for name, column in frame.items() if (why := _why_unusable(column.iloc[training]))}
    frame = frame.drop(columns=list(left_out))
    if not frame.shape[1]:
        raise InputError(
            f"{at}: `preprocess: auto` can use none of the features ({listed(left_out)}). For free text, name its "
            "column under `features` and set `preprocess: [TfidfVectorizer]`."
        )
    texts = [is_text(column) for _, column in frame.items()]
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist",
        min_frequency=_RAREST_CATEGORY if len(training) > 100 else None,
        max_categories=_MOST_CATEGORIES,
        sparse_output=False,
    )
    columns = [("numbers", numbers, np.flatnonzero(np.logical_not(texts))), ("text", one_hot, np.flatnonzero(texts))]
    return Prepared(coded(frame).to_numpy(), [ColumnTransformer(columns)], list(frame), left_out)


def takes_one_text(estimator: Any) -> bool:
    """A vectorizer wants a column of documents, not a table."""
    for name in ("best_estimator_", "estimator"):
        if hasattr(estimator, name):
            return takes_one_text(getattr(estimator, name))
    if steps := getattr(estimator, "steps", None) or getattr(estimator, "transformer_list", None):
        return takes_one_text(steps[0][1])
    return hasattr(estimator, "build_analyzer")


def as_given(frame: pd.DataFrame, first: Any, at: str) -> Any:
    """The features for an estimator or step that does its own preparation."""
    texts = [name for name, column in frame.items() if is_text(column)]
    if takes_one_text(first):
        if len(texts) != 1 and frame.shape[1] != 1:
            raise InputError(
                f"{at}: a text model takes one column, not {listed(frame)}. Name it: `features: [COLUMN]`."
            )
        return frame[texts[0] if texts else frame.columns[0]].astype(object).fillna("").astype(str)
    if type(getattr(first, "best_estimator_", first)).__module__.partition(".")[0] in ("lightgbm", "xgboost"):
        return frame.astype(dict.fromkeys(texts, "category"))
    return frame


def _step(given: Any, factory: Factory) -> Any:
    if isinstance(given, dict) and (len(given) != 1 or not isinstance(next(iter(given.values())) or {}, dict)):
        raise InputError(
            f"{factory.at}: write a step as a name, or as {{PCA: {{n_components: 5}}}}; found {quoted(given)}."
        )
    name, params = next(iter(given.items())) if isinstance(given, dict) else (given, {})
    step = factory.make(name, params or {})
    if not (hasattr(step, "transform") or hasattr(step, "fit_resample")):
        raise InputError(f"{factory.at}: {type(step).__name__} is not a transformer, so it cannot be in `preprocess`.")
    return step


def prepare(
    frame: pd.DataFrame, given: list[Any] | None, estimator: Any, training: Array, factory: Factory
) -> Prepared:
    """A pipeline object brings its own preparation, so for it the default is none."""
    is_pipeline = any(key.rpartition("__")[2] == "steps" for key in estimator.get_params())
    given = ["auto"] * (not is_pipeline) if given is None else given
    is_automatic = bool(given) and isinstance(given[0], str) and given[0] == "auto"
    steps = [_step(step, factory) for step in given[is_automatic:]]
    if is_automatic:
        base = _automatic(frame, training, factory.at)
        return Prepared(base.features, base.steps + steps, base.used, base.left_out, is_automatic=True)
    features = as_given(frame, steps[0] if steps else estimator, factory.at)
    return Prepared(features, steps, list(frame) if features.ndim == 2 else [str(features.name)], {})
