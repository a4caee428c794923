"""What the adapters of bare boosters share. A bare booster is a library's own model, without scikit-learn's methods."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from reportgen.core.output import Output
from reportgen.errors import quoted
from reportgen.models.adapters.protocol import Answers, KnownCategories, class_scores
from reportgen.models.batches import predict_parts
from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array, ScoreKind


class NotAClassifierError(ModelError):
    """A booster is sound, but gives no classes. The message says what it is, and what to do."""

    @classmethod
    def with_objective(cls, objective: str) -> "NotAClassifierError":
        """Return the error for a regressor or a ranker."""
        return cls(f"a regressor or a ranker, with the objective {quoted(objective)}. Give a classifier")

    @classmethod
    def with_several_targets(cls) -> "NotAClassifierError":
        """Return the error for a multi-label model."""
        return cls("a model of several targets at once. Give a classifier that puts each row in one class")


@dataclass(frozen=True)
class BareBooster(ABC):
    """The `Adapter` for a bare booster. It cannot be refitted, and it predicts each row once."""

    booster: Any
    classes: Array
    score_kind: ScoreKind

    name: ClassVar[str]
    estimator: ClassVar[None] = None
    takes_bare_array: ClassVar[bool] = False
    wants_category_type: ClassVar[bool] = True
    knows_score_kind: ClassVar[bool] = True

    @property
    @abstractmethod
    def feature_names(self) -> list[str]:
        """The names that the booster gives its features."""

    @property
    def feature_count(self) -> int:
        """How many features it takes."""
        return len(self.feature_names)

    @abstractmethod
    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categories of the features with these names."""

    @abstractmethod
    def predict(self, features: Any) -> Output:
        """Return each row's place in `classes`, and scores of shape (classes, rows)."""

    def answer(self, features: Any, parts: Mapping[str, Array]) -> Answers:
        """Return the output for each part of the rows."""
        return Answers(predict_parts(self.predict, features, parts), self)


def class_codes(outputs_per_row: int) -> Array:
    """Return the classes of a booster that keeps no labels. One output a row stands for two classes."""
    return np.arange(max(outputs_per_row, 2))


def kind_of_custom_scores(outputs_per_row: int, stated: ScoreKind | None, described: str) -> ScoreKind:
    """Return what a custom objective's scores are. With one a row, only the spec can tell it from a regressor's."""
    if stated is not None:
        return stated
    if outputs_per_row > 1:
        return "rank"
    raise NotAClassifierError(
        f"{described}. If it is a classifier, say what its scores are: `score_kind: logit`, `probability` or `rank`"
    )


def top_class_output(classes: Array, scores: Array, kind: ScoreKind) -> Output:
    """Return the output that picks the top score. `scores` has shape (rows, classes), or is the second class's."""
    if scores.ndim == 1 and kind == "probability":
        scores = np.vstack([1 - scores, scores]).T
    by_class = class_scores(classes, scores, kind)
    if by_class is None:
        raise ModelError(f"it gives {scores.shape[1]} scores a row for {len(classes)} classes")
    return Output(by_class.labels(), by_class)
