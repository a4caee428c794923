"""One fit: preprocess the training rows, resample them, and fit a copy of an estimator."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.models.adapters.libraries import adapter_for
from reportgen.models.adapters.protocol import Adapter
from reportgen.models.batches import rows_of
from reportgen.models.booster_defaults import set_booster_defaults
from reportgen.models.class_map import ClassMap
from reportgen.models.coding import Coding
from reportgen.models.failures import ModelError, their_code
from reportgen.models.label_params import set_codes
from reportgen.models.parts import unfitted_copy
from reportgen.models.weights import fit_weighted
from reportgen.stats.sample import Array


@dataclass(frozen=True)
class Recipe:
    """What all the fits of one model share: the codes of the classes, and the spec's seed."""

    coding: Coding
    seed: int

    def ready_copy(self, estimator: Any) -> Any:
        """Return a copy of an estimator or a step, ready to be fitted on the codes."""
        model = unfitted_copy(estimator)
        set_codes(model, self.coding)
        set_booster_defaults(model, self.seed)
        return model


@dataclass(frozen=True)
class Training:
    """Rows to fit on. `labels` are the codes of a `Coding`; the fitted `steps` made `features`."""

    features: Any
    labels: Array
    weights: Array | None
    steps: list[Any] = field(default_factory=list)

    def take(self, rows: Array) -> "Training":
        """Return some of the rows."""
        weights = None if self.weights is None else self.weights[rows]
        return Training(rows_of(self.features, rows), self.labels[rows], weights, self.steps)

    def through(self, steps: list[Any], recipe: Recipe) -> "Training":
        """Return the rows after a copy of each step has been fitted on them and applied."""
        features, labels, transformers = self.features, self.labels, []
        for step in map(recipe.ready_copy, steps):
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


@dataclass(frozen=True)
class Fit:
    """A fitted copy of an estimator, which of the report's classes its own are, and whether it converged."""

    adapter: Adapter
    class_map: ClassMap
    has_converged: bool


def fit(estimator: Any, training: Training, recipe: Recipe) -> Fit:
    """Return a copy of the estimator fitted on these rows, or raise a ModelError."""
    from sklearn.exceptions import ConvergenceWarning

    with their_code() as caught:
        present, labels = np.unique(training.labels, return_inverse=True)
        if len(present) < 2:
            raise ModelError("the training rows hold one class only")
        coding = recipe.coding.among(present)
        model = replace(recipe, coding=coding).ready_copy(estimator)
        if (weights := training.unit_weights) is None:
            model.fit(training.features, labels)
        else:
            fit_weighted(model, training.features, labels, weights)
        codes = coding.class_map.codes[np.asarray(model.classes_, int)]
    has_converged = not any(issubclass(item.category, ConvergenceWarning) for item in caught)
    return Fit(adapter_for(model), replace(coding.class_map, codes=codes), has_converged)
