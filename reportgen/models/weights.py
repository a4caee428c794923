"""Bring the rows' weights to every classifier within an estimator, or refuse them.

In a pipeline they reach the last step. scikit-learn's metadata routing is not used: CatBoost and AdaBoost lack it.
"""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

from reportgen.errors import InputError
from reportgen.models.failures import ModelError
from reportgen.models.parts import grids_of, is_frozen, outermost_estimators
from reportgen.stats.sample import Array

_UNWEIGHTED_SCORER = "(?s)The scoring .* does not support sample_weight"


def require_weights(estimator: Any, at: str) -> None:
    """Refuse an estimator unless each part of it that learns to classify can be fitted with weights."""
    remedy = "Choose another estimator, or do without `weight` and `resample: weight`."
    for part in _weighted_parts(estimator):
        hands_on = hasattr(part, "steps") or _members(part)  # a grid may supply a pipeline's last step
        if not (hands_on or _names_weights(part)):
            raise InputError(f"{at}: {type(part).__name__} cannot be fitted with weights. {remedy}")
        for _, step in getattr(part, "steps", ()):
            if hasattr(step, "fit_resample"):
                raise InputError(f"{at}: {type(step).__name__} changes the rows, so weights cannot follow. {remedy}")


def fit_weighted(model: Any, features: Any, labels: Array, weights: Array) -> None:
    """Fit a copy of an estimator that `require_weights` has passed. The copy's parts are changed to take them."""
    _, *inner_parts = _weighted_parts(model)
    for part in inner_parts:
        if not _names_weights(part):
            part.__class__ = _naming_weights(part.__class__)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", _UNWEIGHTED_SCORER, UserWarning)
        try:
            model.fit(features, labels, **{_keyword(model): weights})
        except UserWarning:
            raise ModelError("the search's scorer takes no weights; give it a `scoring` such as accuracy") from None


def _weighted_parts(estimator: Any) -> Iterator[Any]:
    """Yield the estimator, and then each part that the weights pass through or end in. A frozen one needs none."""
    yield estimator
    for member in _members(estimator):
        if not is_frozen(member):
            yield from _weighted_parts(member)


def _members(estimator: Any) -> list[Any]:
    """Return the estimators to which a wrapper hands on the weights; none if it uses them itself, or takes none."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.ensemble import StackingClassifier, VotingClassifier

    if hasattr(estimator, "steps"):
        return list(outermost_estimators(estimator.steps[-1]))
    if isinstance(estimator, CalibratedClassifierCV | VotingClassifier | StackingClassifier):
        return list(outermost_estimators(estimator.get_params(deep=False)))
    if grids := grids_of(estimator):
        choices = [choice for choice in outermost_estimators(grids) if hasattr(choice, "predict")]
        return [estimator.estimator, *choices]
    return []


def _names_weights(estimator: Any) -> bool:
    from sklearn.utils.validation import has_fit_parameter

    return bool(has_fit_parameter(estimator, "sample_weight"))


def _keyword(estimator: Any) -> str:
    return f"{estimator.steps[-1][0]}__sample_weight" if hasattr(estimator, "steps") else "sample_weight"


@cache
def _naming_weights(wrapper: Any) -> type:
    """Return a subclass whose `fit` names `sample_weight`, since the wrappers around it look for that name."""

    def fit(self: Any, X: Any, y: Any, sample_weight: Array | None = None) -> Any:
        keywords = {} if sample_weight is None else {_keyword(self): sample_weight}
        return wrapper.fit(self, X, y, **keywords)

    return type(wrapper.__name__, (wrapper,), {"fit": fit})
