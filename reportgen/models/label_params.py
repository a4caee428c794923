"""Rewrite the parameters that name classes, from labels to the codes that an estimator is fitted on."""

import copy
from dataclasses import replace
from typing import Any

from reportgen.models.coding import BY_POSITION, Coding
from reportgen.models.failures import ModelError
from reportgen.models.parts import GRID_PARAMS, grids_of, is_frozen, is_listed, library_name, outermost_estimators

_NO_CLASS = -1


def set_codes(estimator: Any, coding: Coding) -> None:
    """Put codes in place of labels throughout an unfitted estimator, or refuse a label that names no class."""
    from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
    from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier

    # The members of these tell one side from the other, so their 0 and 1 are not classes.
    splits_classes = isinstance(estimator, OneVsRestClassifier | OneVsOneClassifier | OutputCodeClassifier)
    if is_frozen(estimator) or (splits_classes and len(coding.convention.listed) > 2):
        return
    params = estimator.get_params(deep=False)
    coded = {name: _coded(estimator, name, value, coding) for name, value in params.items()}
    if grids := grids_of(estimator):
        coded_grids = [_coded_grid(estimator, grid, coding) for grid in grids]
        coded |= {name: coded_grids for name in GRID_PARAMS if name in params}
    if changed := {name: value for name, value in coded.items() if value is not params[name]}:
        estimator.set_params(**changed)
    if splits_classes or isinstance(estimator, VotingClassifier | StackingClassifier | BaggingClassifier):
        coding = replace(coding, convention=coding.convention.numbered())
    for part in outermost_estimators(params):
        set_codes(part, coding)


def _coded_grid(search: Any, grid: dict[str, Any], coding: Coding) -> dict[str, Any]:
    coded = dict(grid)
    for path, choices in grid.items():
        route, _, name = path.rpartition("__")
        owner = search.estimator.get_params().get(route) if route else search.estimator
        owner = next(outermost_estimators(grid.get(route)), owner)  # the grid may also choose the step
        if is_listed(choices):
            coded[path] = [_coded(owner, name, choice, coding) for choice in choices]
    return coded


def _coded(owner: Any, name: str, value: Any, coding: Coding) -> Any:
    """Return a parameter's value in codes; the same object if it names no class."""
    from sklearn.dummy import DummyClassifier
    from sklearn.model_selection import FixedThresholdClassifier

    if value is None:
        takes_positive = name == "pos_label" and isinstance(owner, FixedThresholdClassifier)
        return _code(coding.convention.aimed[-1], name, coding) if takes_positive else None
    if name == "pos_label" or (name == "constant" and isinstance(owner, DummyClassifier)):
        return _code(coding.class_named(value, name), name, coding)
    if name == "outlier_label" and value != "most_frequent":
        named = coding.convention.find(value)
        return coding.order.index(named) if named in coding.order else _NO_CLASS
    if name.endswith("class_weight") and isinstance(value, dict):
        return dict(enumerate(_weights(value, name, coding)))
    if name == "class_weights" and isinstance(value, dict):
        return _weights(value, name, coding)
    if name == "class_names" and library_name(owner) == "catboost":
        _codes_present(value, name, coding)
        return tuple(range(len(coding.order)))  # wrappers take `classes_` to be sorted
    if name in BY_POSITION and is_listed(value):
        return _reordered(owner, name, value, coding)
    if name == "sampling_strategy" and isinstance(value, dict):
        return {code: value[label] for label, code in _codes_present(value, name, coding).items()}
    if name == "sampling_strategy" and is_listed(value):
        return list(_codes_present(value, name, coding).values())
    if name == "scoring":
        return _coded_scoring(value, coding)
    return value


def _code(named: int, parameter: str, coding: Coding) -> int:
    if named not in coding.order:
        raise ModelError(f"the training rows lack the class that `{parameter}` names")
    return coding.order.index(named)


def _codes_present(labels: Any, parameter: str, coding: Coding) -> dict[Any, int]:
    """Return the code of each of these labels whose class the training rows hold."""
    classes = {label: coding.class_named(label, parameter) for label in labels}
    return {label: coding.order.index(named) for label, named in classes.items() if named in coding.order}


def _weights(by_label: dict[Any, float], parameter: str, coding: Coding) -> tuple[float, ...]:
    """Return a weight for each code, which is 1 for a class that is not named."""
    by_code = {code: by_label[label] for label, code in _codes_present(by_label, parameter, coding).items()}
    return tuple(float(by_code.get(code, 1)) for code in range(len(coding.order)))


def _reordered(owner: Any, parameter: str, values: Any, coding: Coding) -> Any:
    """Return a value for each class, in the order of the codes. The library refuses a list of the wrong length."""
    listed = coding.convention.listed
    if parameter == "class_weights" and (names := owner.get_params().get("class_names")):
        listed = [coding.class_named(label, "class_names") for label in names]
    if len(values) != len(listed) or not set(coding.order) <= set(listed):
        return values
    return tuple(float(values[listed.index(named)]) for named in coding.order)


def _coded_scoring(scoring: Any, coding: Coding) -> Any:
    """Return scorers with the `pos_label` and `labels` that `make_scorer` was given in codes."""
    if isinstance(scoring, dict):
        return {name: _coded_scoring(scorer, coding) for name, scorer in scoring.items()}
    if not hasattr(scoring, "_kwargs"):
        return scoring
    keywords = dict(scoring._kwargs)
    if keywords.get("pos_label") is not None:
        keywords["pos_label"] = _code(coding.class_named(keywords["pos_label"], "pos_label"), "pos_label", coding)
    if keywords.get("labels") is not None:
        keywords["labels"] = list(_codes_present(keywords["labels"], "labels", coding).values())
    coded = copy.copy(scoring)
    coded._kwargs = keywords
    return coded
