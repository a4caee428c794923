"""Find the categories that a fitted model knows, however deep in it the part that keeps them lies."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.models.adapters.libraries import adapter_for
from reportgen.models.adapters.protocol import Adapter, KnownCategories
from reportgen.models.failures import ModelError, their_code

_WRAPPED = ("best_estimator_", "_preprocessor", "estimator_", "estimator")
_MEMBERS = ("calibrated_classifiers_", "named_estimators_", "transformer_list")

_ByFeature = Iterator[tuple[str, KnownCategories]]


def known_categories(adapter: Adapter, names: list[str]) -> dict[str, KnownCategories]:
    """Return the categories that can be found, by feature. The first part to take a column speaks for it."""
    if adapter.estimator is None:
        return adapter.categories(names) or {}
    by_feature: dict[str, KnownCategories] = {}
    with contextlib.suppress(ModelError), their_code():
        for name, known in _within(adapter.estimator, names):
            if name in names:
                by_feature.setdefault(name, known)
    return by_feature


def _within(estimator: Any, names: list[str]) -> _ByFeature:
    """`names` are the columns that reach this part of the model."""
    width = getattr(estimator, "n_features_in_", None)
    if width and width != len(names):
        return
    if hasattr(estimator, "steps"):
        yield from _within_steps([step for _, step in estimator.steps if step not in (None, "passthrough")], names)
    elif hasattr(estimator, "transformers_"):
        for _, transformer, selection in estimator.transformers_:
            yield from _within(transformer, _selected(names, selection))
    elif (kept := adapter_for(estimator).categories(names)) is not None:
        yield from kept.items()
    else:
        for part in _parts(estimator):
            yield from _within(part, names)


def _selected(names: list[str], selection: Any) -> list[str]:
    """Return the names that a ColumnTransformer's selection picks: names, places, a mask or a slice."""
    columns = pd.Series(names, names)
    keys = [selection.start, selection.stop] if isinstance(selection, slice) else np.ravel(selection)
    indexer = columns.loc if any(isinstance(key, str) for key in keys) else columns.iloc
    return np.ravel(indexer[selection]).tolist()


def _within_steps(steps: list[Any], names: list[str]) -> _ByFeature:
    is_direct = True
    for step in steps:
        if not is_direct:
            names = list(getattr(step, "feature_names_in_", names))
        for name, known in _within(step, names):
            yield name, replace(known, is_direct=is_direct and known.is_direct)
        # An imputer and a sampler pass the values on as they are.
        if type(step).__name__ == "SimpleImputer":
            names = list(step.get_feature_names_out(getattr(step, "feature_names_in_", names)))
        elif not hasattr(step, "fit_resample"):
            is_direct = False


def _parts(estimator: Any) -> list[Any]:
    """Return the parts that are given the same columns as the whole."""
    if members := next((getattr(estimator, name) for name in _MEMBERS if hasattr(estimator, name)), None):
        members = members.values() if isinstance(members, dict) else members
        return [member[1] if isinstance(member, tuple) else member for member in members]
    if hasattr(estimator, "estimators_features_"):  # each member has columns of its own
        return []
    if isinstance(members := getattr(estimator, "estimators_", None), list):
        return members[:1]
    return [part for name in _WRAPPED if (part := getattr(estimator, name, None)) is not None][:1]
