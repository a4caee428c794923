"""One fit: preprocess the training rows, resample them, fit, and turn the model's answers into an Output."""

import contextlib
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.core.arrays import narrow_type
from reportgen.core.output import Output, scores_by_class
from reportgen.progress import tracked
from reportgen.stats.sample import Array

_BATCH_ROWS = 50_000


class FitError(Exception):
    """The user's estimator or data failed, not we."""


@contextlib.contextmanager
def their_code() -> Iterator[list[warnings.WarningMessage]]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            yield caught
        except FitError:
            raise
        except Exception as error:
            lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [""]
            raise FitError(f"{type(error).__name__}: {lines[0][:300].rstrip('.')}") from None


def rows_of(features: Any, rows: Any) -> Any:
    return features.iloc[rows] if hasattr(features, "iloc") else features[rows]


@dataclass(frozen=True)
class ClassMap:
    """How a model's own classes map to the report's."""

    count: int
    positive: int | None
    codes: Array  # the report's code for each of the model's classes, in the model's order


def answers(model: Any, features: Any, classes: ClassMap) -> Output:
    """A fitted model's labels, with probabilities if it has them, else margins, else no scores."""
    own = np.asarray(model.classes_)
    order = np.argsort(own)
    labels = np.asarray(model.predict(features)).ravel().astype(own.dtype)
    places = order[np.minimum(np.searchsorted(own, labels, sorter=order), len(own) - 1)]
    if (own[places] != labels).any():
        raise FitError("it predicts labels that are not among its `classes_`")
    predicted = classes.codes[places].astype(narrow_type(classes.count))
    has_probabilities = hasattr(model, "predict_proba")
    if not has_probabilities and not hasattr(model, "decision_function"):
        return Output(predicted)
    scores = np.asarray((model.predict_proba if has_probabilities else model.decision_function)(features), float)
    if not np.isfinite(scores).all():
        raise FitError("some of its scores are not finite numbers")
    if scores.ndim == 1:
        scores = np.column_stack([-scores / 2, scores / 2])
    if scores.shape[1] != len(own) or (not has_probabilities and len(own) > 2 and _is_pairwise(model)):
        return Output(predicted)
    # A class that the model never saw gets no probability, and a margin below any that it gives.
    matrix = np.full((classes.count, len(scores)), 0.0 if has_probabilities else -1e30)
    matrix[classes.codes] = scores.T
    return Output(predicted, scores_by_class(matrix, "probability" if has_probabilities else "rank", classes.positive))


def _is_pairwise(model: Any) -> bool:
    params = model.get_params() if hasattr(model, "get_params") else {}
    return any(key.endswith("decision_function_shape") and value == "ovo" for key, value in params.items())


def in_batches(predict: Any, features: Any, rows: Array) -> list[Any]:
    starts = range(0, len(rows), _BATCH_ROWS)
    batches = (rows_of(features, rows[start : start + _BATCH_ROWS]) for start in starts)
    return [predict(batch) for batch in tracked(batches, "Predicting", len(starts))]


def _resampled_rows(labels: Array, how: str, seed: int) -> Array:
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    if how == "over":
        size = max(map(len, members))
        return np.concatenate([np.arange(len(labels)), *(rng.choice(own, size - len(own)) for own in members)])
    size = min(map(len, members))
    return np.sort(np.concatenate([rng.choice(own, size, replace=False) for own in members]))


@dataclass(frozen=True)
class Training:
    """Training rows after the steps and the resampling. `labels` are in the classes' sorted order."""

    features: Any
    labels: Array
    weights: Array | None
    steps: list[Any] = field(default_factory=list)

    def through(self, steps: list[Any]) -> "Training":
        from sklearn.base import clone

        features, labels, fitted = self.features, self.labels, []
        for step in map(clone, steps):
            if not hasattr(step, "fit_resample"):
                features = step.fit_transform(features, labels)
                fitted.append(step)
            elif self.weights is None:
                features, labels = step.fit_resample(features, labels)
            else:
                raise FitError(f"{type(step).__name__} changes the rows, so `weight` cannot follow; use `resample`")
        return Training(features.tocsr() if hasattr(features, "tocsr") else features, labels, self.weights, fitted)

    def resampled(self, how: str | None, seed: int) -> "Training":
        weights = self.weights
        if how == "weight":
            weights = np.ones(len(self.labels)) if weights is None else weights
            totals = np.bincount(self.labels, weights)[self.labels]
            return replace(self, weights=np.divide(weights, totals, out=np.zeros(len(weights)), where=totals > 0))
        if how is None:
            return self
        rows = _resampled_rows(self.labels, how, seed)
        return Training(
            rows_of(self.features, rows), self.labels[rows], None if weights is None else weights[rows], self.steps
        )

    @property
    def unit_weights(self) -> Array | None:
        """With a mean of 1, so that the weights' scale does not act as regularisation."""
        return None if self.weights is None else self.weights / self.weights.mean()

    def transform(self, features: Any) -> Any:
        for step in self.steps:
            features = step.transform(features)
        return features


def weight_argument(estimator: Any) -> str | None:
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        return (inner := weight_argument(last)) and f"{name}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _with_class_weights(estimator: Any, present: list[int], places: dict[Any, int]) -> None:
    """`class_weight` is written with labels, but the estimator is fitted on codes."""
    for key, value in estimator.get_params().items():
        if key.endswith("class_weight") and isinstance(value, dict):
            by_place = {places[label]: weight for label, weight in value.items()}
            estimator.set_params(**{key: {code: by_place.get(place, 1.0) for code, place in enumerate(present)}})


def fit(estimator: Any, training: Training, classes: ClassMap, places: dict[Any, int]) -> tuple[Any, ClassMap, bool]:
    """The fitted copy, its classes, and whether it converged."""
    from sklearn.base import clone
    from sklearn.exceptions import ConvergenceWarning

    with their_code() as caught:
        present, labels = np.unique(training.labels, return_inverse=True)
        if len(present) < 2:
            raise FitError("the training rows hold one class only")
        model, weights = clone(estimator), training.unit_weights
        _with_class_weights(model, present.tolist(), places)
        model.fit(training.features, labels, **({} if weights is None else {str(weight_argument(model)): weights}))
        own = replace(classes, codes=classes.codes[present][np.asarray(model.classes_, int)])
    return model, own, not any(issubclass(item.category, ConvergenceWarning) for item in caught)
