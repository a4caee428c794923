"""The rows of the differential test: each spelling of the labels, and each type of feature."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.stats.sample import Array

TRAINING_ROWS, TEST_ROWS = 150, 60
NOMINAL_TYPES = ("codes", "categories", "ordered categories", "integer categories", "categories with blanks")
FEATURE_TYPES = ("floats", "integers", "booleans", "blanks", *NOMINAL_TYPES)
FORMATS = ("csv", "parquet")


@dataclass(frozen=True)
class Spelling:
    """The labels in sorted order, and of two, the positive one. A model `is_encoded` if it is fitted on 0, 1, 2."""

    labels: tuple[Any, ...]
    positive: Any = None
    is_encoded: bool = False


SPELLINGS = {
    "0/1": Spelling((0, 1), 1),
    "1/2": Spelling((1, 2), 1),
    "booleans": Spelling((False, True), True),
    "positive first": Spelling(("fraud", "legit"), "fraud"),
    "positive last": Spelling(("no", "yes"), "yes"),
    "encoded words": Spelling(("bad", "good"), "bad", is_encoded=True),
    "three classes": Spelling(("high", "low", "medium")),
}


@dataclass(frozen=True)
class Rows:
    """The features a, b and c, and each row's place among the sorted labels."""

    features: pd.DataFrame
    codes: Array

    def labelled(self, spelling: Spelling) -> pd.DataFrame:
        """Return the table as a file holds it: with the target `y`, and the features in another order."""
        return self.features.assign(y=np.array(spelling.labels)[self.codes])[["c", "y", "b", "a"]]


def draw(rng: np.random.Generator, feature_type: str, class_count: int) -> tuple[Rows, Rows]:
    """Return training and test rows, whose class depends most on the feature `c` of this type."""
    count = TRAINING_ROWS + TEST_ROWS
    a, b = rng.uniform(0, 3, (2, count)).round(3)  # naive Bayes takes no negative number
    level = rng.integers(0, 4, count)
    level[TRAINING_ROWS:] = rng.integers(1, 4, TEST_ROWS)  # so that the test rows alone would number them wrongly
    signal = a - b / 2 + np.array([1, -1.5, 1.5, 0])[level] + rng.normal(0, 0.7, count)
    codes = np.digitize(signal, np.quantile(signal, [0.35, 0.7] if class_count == 3 else [0.6]))
    features = pd.DataFrame({"a": a, "b": b, "c": _feature(feature_type, level)})
    training = Rows(features[:TRAINING_ROWS], codes[:TRAINING_ROWS])
    return training, Rows(features[TRAINING_ROWS:].reset_index(drop=True), codes[TRAINING_ROWS:])


def _feature(feature_type: str, level: Array) -> Any:
    if feature_type == "codes":
        return pd.Series(np.array(["00", "01", "1", "010"])[level], dtype=object)
    if feature_type == "categories":
        return pd.Categorical.from_codes(level, ["west", "north", "south", "east"])
    if feature_type == "ordered categories":
        return pd.Categorical.from_codes(level, ["tiny", "small", "medium", "large"], ordered=True)
    if feature_type == "integer categories":
        return pd.Categorical.from_codes(level, [2, 10, 11, 300])
    if feature_type == "categories with blanks":
        return pd.Categorical.from_codes(np.array([0, -1, 1, 2])[level], ["west", "north", "south"])
    values = {
        "floats": [0.25, 0.5, 1.75, 2.5],
        "integers": [0, 1, 2, 3],
        "booleans": [True, False, True, False],
        "blanks": [0.25, np.nan, 1.75, 2.5],
    }
    return np.array(values[feature_type])[level]
