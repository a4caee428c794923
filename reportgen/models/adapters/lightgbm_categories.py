"""Find the features that a LightGBM booster's lists of categories belong to.

A booster keeps one list for each column of pandas' category type, in order and without the column's name. The features
that it splits as categories are not always those: an ordered category is split as a number, and integers can be
declared categorical. So each list is matched to a feature by the codes that the booster saw, and then by the data.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.errors import listed
from reportgen.models.adapters.lightgbm_text import declared_categorical, header_of
from reportgen.models.adapters.protocol import KnownCategories
from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array

if TYPE_CHECKING:
    import pandas as pd

# The weight of each sign that a list belongs to a feature.
_IS_DECLARED = 2
_CODES_FILL_THE_LIST = 3
_HAS_CATEGORY_TYPE = 4
_VALUES_ARE_LISTED = 1000  # times the share of the column's values that are
_SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class CategoryColumns:
    """The places of the columns that a booster takes in pandas' category type. It takes numbers in all others."""

    places: frozenset[int]

    def typed(self, features: Any) -> "pd.DataFrame":
        """Return the features with those types. LightGBM itself gives each category the code that it was trained on."""
        import pandas as pd

        frame = pd.DataFrame(features)
        types: dict[Any, Any] = {}
        for place, (name, dtype) in enumerate(frame.dtypes.items()):
            if place in self.places:
                types[name] = "category"
            elif dtype.kind == "O":
                types[name] = float
        return frame.astype(types)


def likely_categories(booster: Any, names: list[str]) -> dict[str, KnownCategories]:
    """Return the categories by feature, for each list that the booster alone points to one feature for."""
    lists = booster.pandas_categorical
    if not lists or len(names) != booster.num_feature():
        return {}
    matches = zip(lists, *_best_matches(_signs_in_booster(booster)), strict=True)
    return {names[first]: KnownCategories(values, is_native=True) for values, first, last in matches if first == last}


def category_columns(booster: Any, features: Any) -> CategoryColumns | None:
    """Return the columns that the lists belong to, or None if there are no lists. Raise a ModelError if in doubt."""
    import pandas as pd

    lists = booster.pandas_categorical
    if not lists:
        return None
    sample = pd.DataFrame(features).iloc[:: max(len(features) // _SAMPLE_ROWS, 1)]
    signs = _signs_in_booster(booster)
    for number, place in np.argwhere(np.isfinite(signs)):
        signs[number, place] += _signs_in_column(sample.iloc[:, place], lists[number])
    first_match, last_match = _best_matches(signs)
    for values, first, last in zip(lists, first_match, last_match, strict=True):
        are_their_own_codes = values == list(range(len(values)))
        if first != last and not are_their_own_codes and not _are_both_unused(booster, first, last):
            raise ModelError(
                f"LightGBM does not keep which feature has the categories {listed(map(str, values))}, and either of "
                f"{listed(map(str, sample.columns[[first, last]]))} could. Give that one the type category"
            )
    return CategoryColumns(frozenset(first_match))


def _are_both_unused(booster: Any, first: int, last: int) -> bool:
    return not booster.feature_importance()[[first, last]].any()


def _signs_in_booster(booster: Any) -> Array:
    """Return weights of shape (lists, features), with minus infinity where the feature's values cannot be codes."""
    text = booster.model_to_string(num_iteration=1)
    ranges, declared = header_of(text).feature_ranges, declared_categorical(text)
    lengths = np.array([len(values) for values in booster.pandas_categorical])
    signs = np.zeros((len(lengths), len(ranges)))
    for place, seen in enumerate(ranges):
        if place in declared:
            signs[:, place] += _IS_DECLARED
        if seen == "none":  # too uniform to split on, so no code of it was kept
            if place in declared:
                signs[:, place] += _CODES_FILL_THE_LIST
            continue
        values = [float(value) for value in seen.strip("[]").split(":")]
        least_code = 0 if seen.startswith("[") else -1  # a category's blanks
        are_codes = all(value.is_integer() and value >= least_code for value in values)
        signs[lengths == max(values) + 1, place] += _CODES_FILL_THE_LIST
        signs[(lengths <= max(values)) | (not are_codes), place] = -np.inf
    return signs


def _signs_in_column(column: "pd.Series", values: list[Any]) -> int:
    filled = column.dropna()
    # A blank column contradicts no list, and text can be nothing but a category.
    is_text = any(isinstance(value, str) and not value.replace(".", "").isdigit() for value in filled.head())
    listed_share = 1.0 if is_text or filled.empty else filled.astype(object).isin(values).mean()
    weight = round(_VALUES_ARE_LISTED * listed_share)
    return weight + _HAS_CATEGORY_TYPE if column.dtype == "category" else weight


def _best_matches(signs: Array) -> tuple[list[int], list[int]]:
    """Return each list's feature in the leftmost and the rightmost of the best matches, which differ in a tie."""
    last_place = signs.shape[1] - 1
    mirrored = _leftmost_best_match(signs[::-1, ::-1])
    return _leftmost_best_match(signs), [last_place - place for place in reversed(mirrored)]


def _leftmost_best_match(signs: Array) -> list[int]:
    """Return rising places, one for each list, with the greatest total weight."""
    totals = signs.copy()  # of the best match of the lists so far that ends at each feature
    for number in range(1, len(totals)):
        totals[number, 0] = -np.inf
        totals[number, 1:] += np.maximum.accumulate(totals[number - 1])[:-1]
    if not np.isfinite(totals[-1].max()):
        raise ModelError("its lists of categories do not fit its features")
    places = [signs.shape[1]]
    for row in totals[::-1]:
        places.append(int(row[: places[-1]].argmax()))
    return places[:0:-1]
