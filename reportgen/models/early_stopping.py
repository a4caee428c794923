"""Copy a fitted model for refitting, with each booster held to the rounds at which it stopped early.

A fold has no rows to stop by, and a booster that runs on to its limit is another model, with other scores.
"""

from typing import Any

from reportgen.models.parts import library_name, parts_of, unfitted_copy

_LIGHTGBM_ROUNDS = (
    *("n_estimators", "num_iterations", "num_iteration", "n_iter", "num_tree", "num_trees"),
    *("num_round", "num_rounds", "nrounds", "num_boost_round", "max_iter"),
)
_LIGHTGBM_PATIENCE = ("early_stopping_round", "early_stopping_rounds", "early_stopping", "n_iter_no_change")
_CATBOOST_REPLACED = (
    *("iterations", "n_estimators", "num_boost_round", "num_trees", "eta"),
    *("use_best_model", "early_stopping_rounds", "od_type", "od_wait", "od_pval"),
)


def copy_to_refit(fitted: Any) -> Any:
    """Return an unfitted copy whose boosters, at any depth, grow as many rounds as the fitted ones kept."""
    clone = unfitted_copy(fitted)
    for fitted_part, cloned_part in zip(parts_of(fitted), parts_of(clone), strict=True):
        match library_name(fitted_part):
            case "xgboost":
                _hold_xgboost(fitted_part, cloned_part)
            case "lightgbm":
                _hold_lightgbm(fitted_part, cloned_part)
            case "catboost":
                _hold_catboost(fitted_part, cloned_part)
    return clone


def _hold_xgboost(fitted: Any, clone: Any) -> None:
    if fitted.__sklearn_is_fitted__() and hasattr(fitted, "best_iteration"):
        clone.set_params(n_estimators=fitted.best_iteration + 1, early_stopping_rounds=None, callbacks=None)


def _hold_lightgbm(fitted: Any, clone: Any) -> None:
    if rounds := getattr(fitted, "best_iteration_", None):
        given = clone.get_params()
        clone.set_params(**{name: rounds for name in _LIGHTGBM_ROUNDS if name in given})
        clone.set_params(**{name: 0 for name in _LIGHTGBM_PATIENCE if name in given})


def _hold_catboost(fitted: Any, clone: Any) -> None:
    if fitted.is_fitted() and fitted.get_best_iteration() is not None:
        kept = {name: value for name, value in clone.get_params().items() if name not in _CATBOOST_REPLACED}
        # Its default learning rate depends on the number of rounds, and `set_params` cannot unset a parameter.
        held = type(clone)(**kept | {"iterations": fitted.tree_count_, "learning_rate": fitted.learning_rate_})
        vars(clone).update(vars(unfitted_copy(held)))
