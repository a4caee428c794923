"""When a fitted model is cloned and refitted on folds, and when its threshold cannot be settled fairly."""

from typing import Any

from reportgen.errors import InputError
from reportgen.models.data import SplitData
from reportgen.models.fitted_model import FittedModel


def is_cross_validated(name: str, model: FittedModel, data: SplitData) -> bool:
    """Return whether a clone will be refitted on folds. Refuse a spec that needs that where it cannot be done."""
    loaded, estimator = data.loaded, model.adapter.estimator
    spec, has_rule = loaded.spec, loaded.spec.named_models[name].rule is not None
    if has_rule and validates_on_training_rows(data):
        raise InputError(
            f"{loaded.at('split', 'validation')}: these rows are cut from the training rows, which the saved model "
            "has seen, so its threshold would not hold on new ones. Name other rows, as in `data: {validation: FILE, "
            "test: FILE}`, or remove `validation` to settle it out of fold."
        )
    can_clone = "train" in data.parts and hasattr(estimator, "get_params")
    is_frozen = can_clone and _keeps_its_fit(estimator)
    rule_needs_folds = has_rule and "validation" not in data.parts
    only_model_needs_folds = spec.cross_validation is not None and len(spec.named_models) == 1
    if is_frozen and (rule_needs_folds or only_model_needs_folds):
        raise InputError(
            f"{loaded.model_at(name)}: part of this model is frozen or prefit, so it cannot be refitted on folds, and "
            "would be scored on its own training rows. Do without `cross_validation`, and settle a threshold on rows "
            "that it has not seen: `data: {validation: FILE, test: FILE}`."
        )
    if only_model_needs_folds and not can_clone:
        raise InputError(
            f"{loaded.at('cross_validation')}: to be cross-validated, a saved model must be a scikit-learn "
            "one and have training rows, as in `data: {train: FILE, test: FILE}`."
        )
    return can_clone and not is_frozen and (spec.cross_validation is not None or rule_needs_folds)


def validates_on_training_rows(data: SplitData) -> bool:
    """Return whether the validation rows are cut from those that the data names as training rows."""
    is_cut_here = bool(data.loaded.spec.split_or_default.validation)
    return is_cut_here and data.dataset.part is not None and "train" in data.parts


def _keeps_its_fit(estimator: Any) -> bool:
    """Return whether some part of it would learn nothing from a refit."""
    params = estimator.get_params(deep=True)
    is_frozen = any(type(part).__name__ == "FrozenEstimator" for part in (estimator, *params.values()))
    settings = [(path.rpartition("__")[2], value) for path, value in params.items() if isinstance(value, str | bool)]
    return is_frozen or ("cv", "prefit") in settings or ("prefit", True) in settings
