"""CatBoost's bare models."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.core.output import Output
from reportgen.models.adapters.boosters import BareBooster, NotAClassifierError, top_class_output
from reportgen.models.adapters.protocol import KnownCategories
from reportgen.stats.sample import ScoreKind


def kind_for_loss(loss: str) -> ScoreKind:
    """Return what a loss's scores are. One against all gives each class its own sigmoid, so they do not sum to 1."""
    return "rank" if loss.startswith("MultiClassOneVsAll") else "probability"


@dataclass(frozen=True)
class CatBoostBooster(BareBooster):
    """The `Adapter` for a catboost.CatBoost, which keeps its labels."""

    name = "CatBoost"
    wants_category_type = False

    @classmethod
    def of(cls, booster: Any, stated_kind: ScoreKind | None) -> "CatBoostBooster":
        """Return the adapter, or raise a NotAClassifierError. Even with a custom loss, it knows its kind of score."""
        if not booster.is_fitted():
            raise NotAClassifierError("a CatBoost that has not been fitted. To train one, give a CatBoostClassifier")
        loss = booster.get_all_params()["loss_function"].partition(":")[0]
        if loss in ("MultiLogloss", "MultiCrossEntropy"):
            raise NotAClassifierError.with_several_targets()
        if len(booster.classes_) == 0:
            raise NotAClassifierError.with_objective(loss)
        return cls(booster, np.asarray(booster.classes_), kind_for_loss(loss))

    @property
    def feature_names(self) -> list[str]:
        """The names of its features."""
        return list(self.booster.feature_names_)

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categorical features, without their categories: CatBoost keeps only hashes of them."""
        return {names[place]: KnownCategories(None) for place in self.booster.get_cat_feature_indices()}

    def predict(self, features: Any) -> Output:
        """Return its scores, and the labels that they give at the model's own threshold if it has one."""
        scores = self.booster.predict(features, prediction_type="Probability")
        output = top_class_output(self.classes, scores, self.score_kind)
        threshold = self.booster.get_metadata().get("binclass_probability_threshold")
        if threshold is None:
            return output
        return replace(output, predicted=(scores[:, 1] > float(threshold)).astype(np.int8))
