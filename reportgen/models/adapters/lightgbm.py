"""LightGBM's classifiers and bare boosters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.core.output import Output
from reportgen.models.adapters.boosters import (
    BareBooster,
    NotAClassifierError,
    class_codes,
    kind_of_custom_scores,
    top_class_output,
)
from reportgen.models.adapters.lightgbm_categories import CategoryColumns, category_columns, likely_categories
from reportgen.models.adapters.lightgbm_text import header_of
from reportgen.models.adapters.protocol import Answers, KnownCategories
from reportgen.models.adapters.scikit_learn import Library, ScikitLearnAdapter
from reportgen.stats.sample import Array, ScoreKind

# Each class has a sigmoid of its own, so a row's scores do not sum to 1.
_ONE_AGAINST_ALL = ("multiclassova", "multiclass_ova", "ova", "ovr")
# The output is a rate of events, and the probability is that of at least one.
_RATES = ("cross_entropy_lambda", "xentlambda")
_PROBABILITIES = ("binary", "multiclass", "cross_entropy", *_RATES)


@dataclass(frozen=True)
class LightGBMAdapter(ScikitLearnAdapter):
    """The `Adapter` for an LGBMClassifier."""

    columns: CategoryColumns | None = None  # None passes the features on as they come

    wants_category_type = True

    @property
    def score_kind(self) -> ScoreKind:
        """Probabilities, unless its objective is a custom one or scores each class apart."""
        if callable(self._objective) or self._objective in _ONE_AGAINST_ALL:
            return "rank"
        return "probability"

    @property
    def _objective(self) -> Any:
        return getattr(self.estimator, "objective_", self.estimator.objective)

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categories of those features that the model alone shows to have them."""
        return likely_categories(self.estimator.booster_, names)

    def predict(self, features: Any) -> Output:
        """Return the labels that its `predict` would give, and its scores, from one pass over the trees."""
        if self.columns is not None:
            features = self.columns.typed(features)
        scores = self.estimator.predict_proba(features, raw_score=callable(self._objective))
        output = top_class_output(self.classes, scores, self.score_kind)
        if self._objective in _RATES and len(self.classes) == 2:
            by_probability = top_class_output(self.classes, _chance_of_any(scores[:, 1]), "probability")
            return replace(output, scores=by_probability.scores)
        return output

    def answer(self, features: Any, parts: Mapping[str, Array]) -> Answers:
        """Return the output for each part of the rows, once they have shown which columns hold categories."""
        settled = replace(self, columns=category_columns(self.estimator.booster_, features))
        return ScikitLearnAdapter.answer(settled, features, parts)


@dataclass(frozen=True)
class LightGBMBooster(BareBooster):
    """The `Adapter` for a lightgbm.Booster."""

    objective: str | None  # None for a custom one
    columns: CategoryColumns | None = None  # None passes the features on as they come

    name = "LightGBM Booster"

    @classmethod
    def of(cls, booster: Any, stated_kind: ScoreKind | None) -> "LightGBMBooster":
        """Return the adapter, or raise a NotAClassifierError."""
        header = header_of(booster.model_to_string(num_iteration=1))
        kind: ScoreKind
        if header.objective is None:
            kind = kind_of_custom_scores(header.outputs_per_row, stated_kind, "a booster with a custom objective")
        elif header.objective in _PROBABILITIES:
            kind = "probability"
        elif header.objective in _ONE_AGAINST_ALL:
            kind = "rank"
        else:
            raise NotAClassifierError.with_objective(header.objective)
        return cls(booster, class_codes(header.outputs_per_row), kind, header.objective)

    @property
    def feature_names(self) -> list[str]:
        """The names of its features, in which LightGBM has put an underscore for each space."""
        return list(self.booster.feature_name())

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categories of those features that the model alone shows to have them."""
        return likely_categories(self.booster, names)

    def predict(self, features: Any) -> Output:
        """Return the booster's output. LightGBM itself stops at `best_iteration`."""
        if self.columns is not None:
            features = self.columns.typed(features)
        scores = self.booster.predict(features)
        if self.objective in _RATES:
            scores = _chance_of_any(scores)
        return top_class_output(self.classes, scores, self.score_kind)

    def answer(self, features: Any, parts: Mapping[str, Array]) -> Answers:
        """Return the output for each part of the rows, once they have shown which columns hold categories."""
        settled = replace(self, columns=category_columns(self.booster, features))
        return BareBooster.answer(settled, features, parts)


def _chance_of_any(rates: Array) -> Array:
    return -np.expm1(-rates)


LIGHTGBM = Library(
    module="lightgbm",
    distribution="lightgbm",
    estimator_modules=r"lightgbm(\.sklearn)?",
    adapter=LightGBMAdapter,
    short_names=("LGBMClassifier",),
    made_up_prefix="Column_",
)
