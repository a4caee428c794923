"""The categories that a fitted model knows, so that a file's text reaches it as the values it was fitted on.

A text file cannot say whether 01 is a code or a number, or None a plan or a blank. The model can.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.classes import meaning
from reportgen.findings import Finding, note, warning
from reportgen.inputs.numbers import MISSING_NUMBERS
from reportgen.inputs.table import Coded
from reportgen.models.fitting import FitError, their_code
from reportgen.wording import joined, named, percent

_WRAPPED = ("best_estimator_", "_preprocessor", "estimator_", "estimator")
_MEMBERS = ("calibrated_classifiers_", "named_estimators_", "transformer_list")


def is_padded(text: str) -> bool:
    return len(text) > 1 and text[0] == "0" and text.isdigit()


@dataclass(frozen=True)
class Known:
    """`values` is None where a model numbers its categories without keeping them."""

    values: list[Any] | None
    is_native: bool = False  # the model wants pandas' category type
    is_direct: bool = True  # no step that could change the values stands before the one that knows them

    def settles(self, cells: Coded) -> bool:
        """Behind another step, the categories only show how to pass 01, None or a blank."""
        values = self.values or []
        if self.is_direct or not values:
            return bool(values)
        doubtful = {text for text in cells.values if text in MISSING_NUMBERS or is_padded(text)}
        keeps_blanks = any(map(pd.isna, values)) and {*map(str, values)} >= set(cells.values)
        return keeps_blanks or not doubtful.isdisjoint(values)

    def column(self, cells: Coded) -> pd.Series:
        values = self.values or []
        filled = [value for value in values if not pd.isna(value)]
        exact = {str(value).strip(): value for value in filled}
        alike = {meaning(text): value for text, value in exact.items()}
        blank = next((value for value in values[::-1] if pd.isna(value)), exact.get("", np.nan))
        is_text = any(isinstance(value, str) for value in filled)

        def value_of(text: str) -> Any:
            key = meaning(text)
            if text in exact or (text not in MISSING_NUMBERS and key in alike and len(alike) == len(exact)):
                return exact.get(text, alike[key])
            if text in MISSING_NUMBERS:
                return blank
            return text if is_text or isinstance(key, str) else int(key) if key == int(key) else float(key)

        column = pd.Series(np.array([*map(value_of, cells.values), blank], object)[cells.codes], dtype=object)
        return column if is_text else column.infer_objects()


def known_categories(model: Any, names: Sequence[str]) -> dict[str, Known]:
    """Those that can be found. The first part to take a column speaks for it."""
    found: dict[str, Known] = {}
    with contextlib.suppress(FitError), their_code():
        for name, known in _known(model, list(names)):
            if name in names:
                found.setdefault(name, known)
    return found


def _known(model: Any, names: list[str]) -> Iterator[tuple[str, Known]]:
    """`names` are the columns that reach this part of the model."""
    library = type(model).__module__.partition(".")[0]
    if (getattr(model, "n_features_in_", None) or len(names)) != len(names):
        return
    if library in ("lightgbm", "xgboost"):
        yield from _native(model, names, library)
    elif library == "catboost":
        yield from ((names[place], Known(None)) for place in model.get_cat_feature_indices())
    elif hasattr(model, "steps"):
        yield from _through_steps([step for _, step in model.steps if step not in (None, "passthrough")], names)
    elif hasattr(model, "transformers_"):
        for _, part, chosen in model.transformers_:
            columns = pd.Series(names, names)
            keys = [chosen.start, chosen.stop] if isinstance(chosen, slice) else np.ravel(chosen)
            by_name = any(isinstance(key, str) for key in keys)
            yield from _known(part, np.ravel((columns.loc if by_name else columns.iloc)[chosen]).tolist())
    elif hasattr(model, "categories_"):
        yield from ((name, Known(own.tolist())) for name, own in zip(names, model.categories_, strict=False))
    else:
        for part in _parts(model):
            yield from _known(part, names)


def _through_steps(steps: list[Any], names: list[str]) -> Iterator[tuple[str, Known]]:
    is_direct = True
    for step in steps:
        names = names if is_direct else list(getattr(step, "feature_names_in_", names))
        yield from ((name, own if is_direct else replace(own, is_direct=False)) for name, own in _known(step, names))
        if type(step).__name__ == "SimpleImputer":
            names = list(step.get_feature_names_out(getattr(step, "feature_names_in_", names)))
        elif not hasattr(step, "fit_resample"):
            is_direct = False


def _parts(model: Any) -> list[Any]:
    """Those that are given the same columns as the whole."""
    if members := next((getattr(model, name) for name in _MEMBERS if hasattr(model, name)), None):
        members = members.values() if isinstance(members, dict) else members
        return [item[1] if isinstance(item, tuple) else item for item in members]
    if hasattr(model, "estimators_features_"):
        return []
    if isinstance(members := getattr(model, "estimators_", None), list):
        return members[:1]
    return [part for name in _WRAPPED if (part := getattr(model, name, None)) is not None][:1]


def _native(model: Any, names: list[str], library: str) -> Iterator[tuple[str, Known]]:
    if library == "lightgbm":
        lists, params = model.booster_.pandas_categorical or [], model.booster_.params
        places = params.get("categorical_column") or params.get("categorical_feature") or []
        if len(places) == len(lists):
            yield from ((names[place], Known(own, True)) for place, own in zip(sorted(places), lists, strict=True))
        return
    booster = model.get_booster()
    places = [place for place, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    kept = booster.get_categories(export_to_arrow=True) if places and hasattr(booster, "get_categories") else None
    lists = [] if kept is None or kept.empty() else [own for _, own in kept.to_arrow()]
    yield from ((names[place], Known(lists[place].to_pylist() if lists else None, True)) for place in places)


def unseen_finding(frame: pd.DataFrame, known: dict[str, Known]) -> list[Finding]:
    shares = {
        name: float((frame[name].notna() & ~frame[name].isin(own.values)).mean())
        for name, own in known.items()
        if own.values and own.is_direct
    }
    worst = sorted((name for name in shares if shares[name] >= 0.05), key=lambda name: -shares[name])
    if not worst:
        return []
    text = (
        "The model was not fitted on the values of "
        f"{joined([f'{named(name)} in {percent(shares[name])} of the rows' for name in worst], 3)}, so it can make "
        "nothing of them. Check that they are written as in its training data."
    )
    return [(warning if shares[worst[0]] > 0.5 else note)("unseen_categories", text)]
