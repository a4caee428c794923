"""The steps between the feature table and an estimator that is trained here."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.features import is_text
from reportgen.errors import InputError, listed, quoted
from reportgen.findings import Finding, note
from reportgen.inputs.dates import LOOKS_LIKE_DATE
from reportgen.models.adapters.libraries import adapter_for
from reportgen.models.estimators import Factory
from reportgen.models.layouts import CodedLayout, DocumentLayout, Layout, layout_for
from reportgen.stats.sample import Array
from reportgen.wording import joined, named

_MOST_CATEGORIES = 100
_RAREST_CATEGORY = 5
_NEARLY_UNIQUE = "nearly unique per row"


@dataclass(frozen=True)
class Preprocessing:
    """The columns that a model uses, the layout that its first step takes, and the unfitted steps."""

    frame: pd.DataFrame
    layout: Layout
    steps: list[Any]
    is_automatic: bool = False  # the first step is the one that `auto` stands for
    left_out: dict[str, str] = field(default_factory=dict)  # why, for each column that `auto` cannot use

    @property
    def findings(self) -> list[Finding]:
        """A note on the columns that were left out, if any were."""
        if not self.left_out:
            return []
        reasons = joined([f"{named(column)} ({why})" for column, why in self.left_out.items()])
        text = f"Not used as features: {reasons}. Turn them into numbers or categories to use them."
        if _NEARLY_UNIQUE in self.left_out.values():
            text += " Free text needs `preprocess: [TfidfVectorizer]`."
        return [note("feature_left_out", text)]


def preprocessing_for(
    estimator: Any, written: list[Any] | None, frame: pd.DataFrame, training_rows: Array, factory: Factory
) -> Preprocessing:
    """Return what a spec's `preprocess` describes. The default is `auto`, unless the estimator needs none."""
    if written is None:
        written = [] if _prepares_features(estimator) else ["auto"]
    if written and isinstance(written[0], str) and written[0] == "auto":
        further_steps = [_step(step, factory) for step in written[1:]]
        automatic = _automatic(frame, training_rows, factory.at)
        return replace(automatic, steps=automatic.steps + further_steps)
    steps = [_step(step, factory) for step in written]
    layout = layout_for(adapter_for(steps[0] if steps else estimator), frame, factory.at)
    if isinstance(layout, DocumentLayout):
        frame = frame[[layout.column]]
    return Preprocessing(frame, layout, steps)


def _prepares_features(estimator: Any) -> bool:
    """Return whether it holds a pipeline, or a CatBoost model that is told which columns to encode."""
    names = {key.rpartition("__")[2] for key, value in estimator.get_params().items() if value is not None}
    return not names.isdisjoint(("steps", "cat_features", "text_features"))


def _step(written: Any, factory: Factory) -> Any:
    name, params = written, None
    if isinstance(written, dict):
        name, params = next(iter(written.items()), (None, None))
        if len(written) != 1 or not isinstance(params or {}, dict):
            raise InputError(
                f"{factory.at}: write a step as a name, or as {{PCA: {{n_components: 5}}}}; found {quoted(written)}."
            )
    step = factory.make(name, params or {})
    if not (hasattr(step, "transform") or hasattr(step, "fit_resample")):
        raise InputError(f"{factory.at}: {type(step).__name__} is not a transformer, so it cannot be in `preprocess`.")
    return step


def _automatic(frame: pd.DataFrame, training_rows: Array, at: str) -> Preprocessing:
    """Return what `auto` stands for: numbers filled and scaled, text one-hot encoded, and the rest left out."""
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    left_out = {str(name): why for name, column in frame.items() if (why := _why_unusable(column.iloc[training_rows]))}
    frame = frame.drop(columns=list(left_out))
    if not frame.shape[1]:
        raise InputError(
            f"{at}: `preprocess: auto` can use none of the features ({listed(left_out)}). For free text, name its "
            "column under `features` and set `preprocess: [TfidfVectorizer]`."
        )
    are_text = np.array([is_text(column) for _, column in frame.items()])
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist",
        min_frequency=_RAREST_CATEGORY if len(training_rows) > 100 else None,
        max_categories=_MOST_CATEGORIES,
        sparse_output=False,
    )
    step = ColumnTransformer(
        [("numbers", numbers, np.flatnonzero(~are_text)), ("text", one_hot, np.flatnonzero(are_text))]
    )
    return Preprocessing(frame, CodedLayout.of(frame), [step], is_automatic=True, left_out=left_out)


def _why_unusable(column: pd.Series) -> str | None:
    filled = column.dropna()
    if not len(filled):
        return "empty"
    if not is_text(column):
        return None
    if all(LOOKS_LIKE_DATE.fullmatch(str(value)) for value in filled[:200]):
        return "dates"
    if filled.astype(str).nunique() > max(0.5 * len(filled), 20):
        return _NEARLY_UNIQUE
    return None
