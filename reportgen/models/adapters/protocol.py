"""What every adapter offers, and the records that it answers with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from reportgen.core.output import ClassScores, Output
from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array, ScoreKind


@dataclass(frozen=True)
class KnownCategories:
    """The categories of one feature. `values` is None where a model numbers them without keeping them."""

    values: list[Any] | None
    is_native: bool = False  # the model wants pandas' category type
    is_direct: bool = True  # no step that could change the values stands before the one that knows them


@dataclass(frozen=True)
class Answers:
    """A model's output for each part of the rows, and the adapter that answers any further rows in the same way."""

    outputs: dict[str, Output]
    adapter: "Adapter"


class Adapter(Protocol):
    """A fitted model of one format, in its own terms: its own classes, and features laid out as it takes them."""

    @property
    def name(self) -> str:
        """What the record calls the model, such as LogisticRegression."""

    @property
    def estimator(self) -> Any | None:
        """The object with scikit-learn's interface, if the format has one. Only that can be refitted."""

    @property
    def classes(self) -> Array:
        """The model's labels, in the order of its scores."""

    @property
    def feature_names(self) -> list[str]:
        """The names that the model gives its features; none if it takes them by position."""

    @property
    def feature_count(self) -> int | None:
        """How many features the model takes, if it says."""

    @property
    def takes_bare_array(self) -> bool:
        """Whether features without names must come as an array, not as a DataFrame."""

    @property
    def wants_category_type(self) -> bool:
        """Whether text must come in pandas' category type."""

    @property
    def score_kind(self) -> ScoreKind | None:
        """What its scores are; None for labels alone, or if that is not known."""

    @property
    def knows_score_kind(self) -> bool:
        """Whether `score_kind` can be told without predicting."""

    def categories(self, names: list[str]) -> dict[str, KnownCategories] | None:
        """Return the categories of the features with these names, or None if it is no model that keeps any."""

    def predict(self, features: Any) -> Output:
        """Return each row's place in `classes` and, if the model has them, scores of shape (classes, rows)."""

    def answer(self, features: Any, parts: Mapping[str, Array]) -> Answers:
        """Return what `predict` gives for each part of the rows under evaluation, which `features` holds in full."""


def places_in(classes: Array, labels: Any) -> Array:
    """Return the place of each predicted label among a model's classes, of shape (rows,)."""
    labels = np.asarray(labels).ravel().astype(classes.dtype)
    order = np.argsort(classes)
    places = order[np.minimum(np.searchsorted(classes, labels, sorter=order), len(classes) - 1)]
    if (classes[places] != labels).any():
        raise ModelError("it predicts labels that are not among its `classes_`")
    return places


def class_scores(classes: Array, scores: Any, kind: ScoreKind) -> ClassScores | None:
    """Return scores of shape (rows, classes), or one margin a row, by class; None unless there is one for each."""
    scores = np.asarray(scores, float)
    if not np.isfinite(scores).all():
        raise ModelError("some of its scores are not finite numbers")
    if scores.ndim == 1:
        scores = np.column_stack([-scores / 2, scores / 2])
    return ClassScores(scores.T, kind) if scores.shape[1] == len(classes) else None
