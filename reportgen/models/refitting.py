"""When a fitted model is cloned and refitted on folds, and when its threshold cannot be settled fairly."""

from typing import Any

from reportgen.errors import InputError
from reportgen.models.data import SplitData
from reportgen.models.fitted_model import FittedModel
from reportgen.models.parts import Setting, is_frozen, parts_of, settings_of

_NAME_UNSEEN_ROWS = "To settle a threshold, name rows that it has not seen: `data: {validation: FILE, test: FILE}`."


def is_cross_validated(name: str, model: FittedModel, data: SplitData) -> bool:
    """Return whether a clone will be refitted on folds. Refuse a spec that needs that where it cannot be done."""
    loaded, estimator = data.loaded, model.adapter.estimator
    spec, has_rule = loaded.spec, loaded.spec.named_models[name].rule is not None
    can_clone = "train" in data.parts and hasattr(estimator, "get_params")
    keeps_its_fit = can_clone and _keeps_its_fit(estimator)
    can_refit = can_clone and not keeps_its_fit
    if has_rule and validates_on_training_rows(data):
        out_of_fold = " Or remove `validation`, to settle it out of fold." if can_refit else ""
        raise InputError(
            f"{loaded.at('split', 'validation')}: these rows are cut from the training rows, which the saved model "
            f"has seen, so its threshold would not hold on new ones. {_NAME_UNSEEN_ROWS}{out_of_fold}"
        )
    rule_needs_folds = has_rule and "validation" not in data.parts
    only_model_needs_folds = spec.cross_validation is not None and len(spec.named_models) == 1
    if keeps_its_fit and (rule_needs_folds or only_model_needs_folds):
        raise InputError(
            f"{loaded.model_at(name)}: part of this model is frozen or prefit, so on folds it would be scored on its "
            f"own training rows. Do without `cross_validation`. {_NAME_UNSEEN_ROWS}"
        )
    if rule_needs_folds and "train" in data.parts and not can_refit:
        raise InputError(
            f"{loaded.model_at(name, 'threshold')}: this kind of model cannot be refitted on folds. {_NAME_UNSEEN_ROWS}"
        )
    if only_model_needs_folds and not can_clone:
        raise InputError(
            f"{loaded.at('cross_validation')}: to be cross-validated, a saved model must be a scikit-learn "
            "one and have training rows, as in `data: {train: FILE, test: FILE}`."
        )
    return can_refit and (spec.cross_validation is not None or rule_needs_folds)


def validates_on_training_rows(data: SplitData) -> bool:
    """Return whether the validation rows are cut from those that the data names as training rows."""
    is_cut_here = bool(data.loaded.spec.split_or_default.validation)
    return is_cut_here and data.dataset.part is not None and "train" in data.parts


def _keeps_its_fit(estimator: Any) -> bool:
    """Return whether some part of it would learn nothing from a refit."""
    parts = list(parts_of(estimator))
    settings = [setting for part in parts for setting in settings_of(part) if isinstance(setting.value, str | bool)]
    return any(map(is_frozen, parts)) or Setting("cv", "prefit") in settings or Setting("prefit", True) in settings
