"""One fit: preprocess the training rows, resample them, and fit a copy of an estimator."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.models.adapters.libraries import adapter_for
from reportgen.models.adapters.protocol import Adapter
from reportgen.models.batches import rows_of
from reportgen.models.class_map import ClassMap
from reportgen.models.failures import ModelError, their_code
from reportgen.stats.sample import Array


@dataclass(frozen=True)
class Training:
    """Rows to fit on. `labels` are places among the sorted classes; the fitted `steps` made `features`."""

    features: Any
    labels: Array
    weights: Array | None
    steps: list[Any] = field(default_factory=list)

    def take(self, rows: Array) -> "Training":
        """Return some of the rows."""
        weights = None if self.weights is None else self.weights[rows]
        return Training(rows_of(self.features, rows), self.labels[rows], weights, self.steps)

    def through(self, steps: list[Any]) -> "Training":
        """Return the rows after a copy of each step has been fitted on them and applied."""
        from sklearn.base import clone

        features, labels, transformers = self.features, self.labels, []
        for step in map(clone, steps):
            if not hasattr(step, "fit_resample"):
                features = step.fit_transform(features, labels)
                transformers.append(step)
            elif self.weights is None:
                features, labels = step.fit_resample(features, labels)
            else:
                raise ModelError(f"{type(step).__name__} changes the rows, so `weight` cannot follow; use `resample`")
        if hasattr(features, "tocsr"):  # the sparse format whose rows can be taken
            features = features.tocsr()
        return Training(features, labels, self.weights, transformers)

    def resampled(self, how: str | None, seed: int) -> "Training":
        """Return the rows with the classes balanced by "weight", "over" or "under"; for None, as they are."""
        if how is None:
            return self
        if how == "weight":
            weights = np.ones(len(self.labels)) if self.weights is None else self.weights
            class_totals = np.bincount(self.labels, weights)[self.labels]
            shares = np.divide(weights, class_totals, out=np.zeros(len(weights)), where=class_totals > 0)
            return replace(self, weights=shares)
        return self.take(_resampled_rows(self.labels, how, seed))

    @property
    def unit_weights(self) -> Array | None:
        """The weights with a mean of 1, so that their scale does not act as regularisation."""
        return None if self.weights is None else self.weights / self.weights.mean()


def _resampled_rows(labels: Array, how: str, seed: int) -> Array:
    rng = np.random.default_rng(seed)
    rows_by_class = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    if how == "over":
        size = max(map(len, rows_by_class))
        repeats = [rng.choice(rows, size - len(rows)) for rows in rows_by_class]
        return np.concatenate([np.arange(len(labels)), *repeats])
    size = min(map(len, rows_by_class))
    return np.sort(np.concatenate([rng.choice(rows, size, replace=False) for rows in rows_by_class]))


def transformed(features: Any, steps: list[Any]) -> Any:
    """Return the features after each of these fitted steps."""
    for step in steps:
        features = step.transform(features)
    return features


def weight_argument(estimator: Any) -> str | None:
    """Return the keyword by which an estimator's `fit` takes weights, or None if it takes none."""
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(estimator, "steps"):
        step_name, last_step = estimator.steps[-1]
        keyword = weight_argument(last_step)
        return None if keyword is None else f"{step_name}__{keyword}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def class_weights(estimator: Any) -> dict[str, dict[Any, float]]:
    """Return each `class_weight` within an estimator that is a mapping from labels, by the parameter's path."""
    params = estimator.get_params()
    return {path: value for path, value in params.items() if path.endswith("class_weight") and isinstance(value, dict)}


@dataclass(frozen=True)
class SortedClasses:
    """The classes in their labels' sorted order, whose places an estimator is fitted on."""

    class_map: ClassMap
    place_of: dict[Any, int]  # for each label that a `class_weight` names, as it is written there


@dataclass(frozen=True)
class Fit:
    """A fitted copy of an estimator, which of the report's classes its own are, and whether it converged."""

    adapter: Adapter
    class_map: ClassMap
    has_converged: bool


def fit(estimator: Any, training: Training, classes: SortedClasses) -> Fit:
    """Return a copy of the estimator fitted on these rows, or raise a ModelError."""
    from sklearn.base import clone
    from sklearn.exceptions import ConvergenceWarning

    with their_code() as caught:
        present, labels = np.unique(training.labels, return_inverse=True)
        if len(present) < 2:
            raise ModelError("the training rows hold one class only")
        model = clone(estimator)
        # `class_weight` is written with labels, but the estimator is fitted on codes.
        for path, by_label in class_weights(model).items():
            by_place = {classes.place_of[label]: weight for label, weight in by_label.items()}
            model.set_params(**{path: {code: by_place.get(place, 1.0) for code, place in enumerate(present.tolist())}})
        weights = training.unit_weights
        keywords = {} if weights is None else {str(weight_argument(model)): weights}
        model.fit(training.features, labels, **keywords)
        codes = classes.class_map.codes[present][np.asarray(model.classes_, int)]
    has_converged = not any(issubclass(item.category, ConvergenceWarning) for item in caught)
    return Fit(adapter_for(model), replace(classes.class_map, codes=codes), has_converged)
