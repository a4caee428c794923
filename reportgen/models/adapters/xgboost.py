"""XGBoost's classifiers and bare boosters."""

import json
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
from reportgen.models.adapters.protocol import KnownCategories
from reportgen.models.adapters.scikit_learn import Library, ScikitLearnAdapter
from reportgen.models.failures import ModelError
from reportgen.stats.sample import ScoreKind

_KIND_BY_OBJECTIVE: dict[str, ScoreKind] = {
    "binary:logistic": "probability",
    "reg:logistic": "probability",
    "multi:softprob": "probability",
    "multi:softmax": "probability",
    "binary:logitraw": "logit",
    "binary:hinge": "rank",
}
_DEFAULT_OBJECTIVE = "reg:squarederror"  # a booster that was trained with a custom one records this
_CLASSIFIER_CUT_OFF = 0.5  # XGBClassifier.predict applies it even to logits


class XGBoostAdapter(ScikitLearnAdapter):
    """The `Adapter` for an XGBClassifier."""

    wants_category_type = True

    @property
    def score_kind(self) -> ScoreKind:
        """What its objective gives. XGBClassifier makes probabilities of a custom objective's margins."""
        return _KIND_BY_OBJECTIVE.get(str(self.estimator.objective), "probability")

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categorical features, with their categories if the version that fitted it kept them."""
        return _categories(self.estimator.get_booster(), names)

    def predict(self, features: Any) -> Output:
        """Return the labels that its `predict` would give, and its scores, from one pass over the trees."""
        if _Learner.of(self.estimator.get_booster()).target_count > 1:
            raise ModelError("it has several targets, not one class for each row")
        kind = self.score_kind
        if kind == "probability":
            return top_class_output(self.classes, self.estimator.predict_proba(features), kind)
        margins = self.estimator.predict(features, output_margin=True)
        output = top_class_output(self.classes, margins, kind)
        if kind == "logit":
            return replace(output, predicted=(margins > _CLASSIFIER_CUT_OFF).astype(np.int8))
        return output


@dataclass(frozen=True)
class _Learner:
    """The settings of a booster that say how to read its output."""

    objective: str
    outputs_per_row: int
    target_count: int
    is_linear: bool

    @classmethod
    def of(cls, booster: Any) -> "_Learner":
        learner = json.loads(booster.save_config())["learner"]
        return cls(
            objective=learner["objective"]["name"],
            outputs_per_row=max(int(learner["learner_model_param"]["num_class"]), 1),
            target_count=int(learner["learner_model_param"]["num_target"]),
            is_linear=learner["gradient_booster"]["name"] == "gblinear",
        )


@dataclass(frozen=True)
class XGBoostBooster(BareBooster):
    """The `Adapter` for an xgboost.Booster."""

    learner: _Learner

    name = "XGBoost Booster"

    @classmethod
    def of(cls, booster: Any, stated_kind: ScoreKind | None) -> "XGBoostBooster":
        """Return the adapter, or raise a NotAClassifierError."""
        learner = _Learner.of(booster)
        saved_by = json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type", "classifier")
        if saved_by != "classifier" or learner.objective not in (*_KIND_BY_OBJECTIVE, _DEFAULT_OBJECTIVE):
            raise NotAClassifierError.with_objective(learner.objective)
        if learner.target_count > 1:
            raise NotAClassifierError.with_several_targets()
        if learner.objective == _DEFAULT_OBJECTIVE:
            described = "a regressor, or a booster with a custom objective"
            kind = kind_of_custom_scores(learner.outputs_per_row, stated_kind, described)
        else:
            kind = _KIND_BY_OBJECTIVE[learner.objective]
        return cls(booster, class_codes(learner.outputs_per_row), kind, learner)

    @property
    def feature_names(self) -> list[str]:
        """The names of its features; none if it was trained on a bare array."""
        return list(self.booster.feature_names or [])

    @property
    def feature_count(self) -> int:
        """How many features it takes."""
        return int(self.booster.num_features())

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categorical features, with their categories if the version that trained it kept them."""
        return _categories(self.booster, names)

    def predict(self, features: Any) -> Output:
        """Return the output of the rounds up to `best_iteration`, if early stopping set one."""
        from scipy.special import softmax
        from xgboost import DMatrix

        objective = self.learner.objective
        # The features are in the booster's order already, and it may have no names to compare.
        if self.learner.is_linear:
            matrix = DMatrix(features)
            scores = self.booster.predict(matrix, output_margin=self._needs_margins, validate_features=False)
        else:
            best = self.booster.attr("best_iteration")
            scores = self.booster.inplace_predict(
                features,
                iteration_range=(0, 0 if best is None else int(best) + 1),
                predict_type="margin" if self._needs_margins else "value",
                validate_features=False,
            )
        if objective == "multi:softmax":
            scores = softmax(scores, axis=1)
        return top_class_output(self.classes, scores, self.score_kind)

    @property
    def _needs_margins(self) -> bool:
        """Whether its plain prediction is a label, with no score."""
        return self.learner.objective in ("multi:softmax", "binary:hinge")


def _categories(booster: Any, names: list[str]) -> dict[str, KnownCategories]:
    places = [place for place, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    if places and hasattr(booster, "get_categories"):
        kept = booster.get_categories(export_to_arrow=True)
        if not kept.empty():
            columns = [values for _, values in kept.to_arrow()]
            return {
                names[place]: KnownCategories(columns[place].to_pylist(), is_native=True)
                for place in places
                if columns[place] is not None
            }
    return {names[place]: KnownCategories(None, is_native=True) for place in places}


XGBOOST = Library(
    module="xgboost",
    distribution="xgboost",
    estimator_modules=r"xgboost(\.sklearn)?",
    adapter=XGBoostAdapter,
    short_names=("XGBClassifier",),
    version_warnings={"older version of XGBoost": "an older XGBoost"},
)
