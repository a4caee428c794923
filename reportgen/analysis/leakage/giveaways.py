"""A feature that gives the class away: by its values, or by whether it is filled in."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.core.cases import RowsCase
from reportgen.core.features import coded
from reportgen.findings import Finding, warning
from reportgen.stats.intervals import critical, wilson
from reportgen.stats.sample import Array
from reportgen.wording import joined, named, percent

_GIVEAWAY = 0.98
_CLEARLY_ABOVE = 0.97
_SAMPLED_ROWS = 5000
_LEAST_CLASS_ROWS = 5
_LEAST_ROWS_FOR_A_COPY = 40
_LEAST_ROWS_FOR_A_MEASURE = 200  # in a small table, an honest measurement can part the classes
_LEAST_MARKED_SHARE = 0.2
_LEAST_EXPECTED_MARKS = 20
_BLANK = -1e300  # being blank can give the answer away too


@dataclass(frozen=True)
class _ClassSample:
    """Rows drawn alike from each class, so that a rare one counts. They are in order of class."""

    rows: Array
    actual: Array  # the classes, numbered from 0 without gaps
    class_shares: Array  # among all the rows

    @classmethod
    def of(cls, actual: Array) -> "_ClassSample":
        sizes = np.bincount(actual)
        classes = np.flatnonzero(sizes >= _LEAST_CLASS_ROWS)
        most = max(_SAMPLED_ROWS // max(len(classes), 1), 2 * _LEAST_CLASS_ROWS)
        by_class = np.split(np.argsort(actual, kind="stable"), np.cumsum(sizes))
        rng = np.random.default_rng(0)
        drawn = [rng.choice(by_class[code], min(most, sizes[code]), replace=False) for code in classes]
        renumbered = np.repeat(np.arange(len(classes)), [len(rows) for rows in drawn])
        return cls(np.concatenate([np.empty(0, np.intp), *drawn]), renumbered, sizes[classes] / sizes[classes].sum())


def check(case: RowsCase) -> list[Finding]:
    """Return a warning that names the features which give the answer away, if any do."""
    features, actual = case.features, case.rows.truth.actual
    assert features is not None
    by_value = _predicting_alone(features, actual)
    by_blanks = []
    if case.tally.task.is_binary:  # among many classes, one may well have an attribute that the others lack
        by_blanks = [name for name in features if name not in by_value and _blanks_tell(features[name], actual)]
    seen = []
    if by_value:
        seen.append(f"{_subject(by_value)} alone gives the answer at least {percent(_GIVEAWAY, 0)} of the time.")
    if by_blanks:
        seen.append(f"{_subject(by_blanks)} is filled in, or left blank, for rows of one class alone.")
    if not seen:
        return []
    advice = (
        "That usually means it was recorded after the outcome, and will not be there in use. If so, list it under "
        "`features.exclude`."
    )
    return [warning("leaky_feature", " ".join([*seen, advice]))]


def _subject(names: list[str]) -> str:
    shown = joined([named(str(name)) for name in names])
    return f"The feature {shown}" if len(names) == 1 else f"Each of the features {shown}"


def _predicting_alone(features: pd.DataFrame, actual: Array) -> list[str]:
    sample = _ClassSample.of(actual)
    if len(sample.class_shares) < 2 or len(sample.rows) < _LEAST_ROWS_FOR_A_COPY:
        return []
    numbers = coded(features.iloc[sample.rows]).fillna(_BLANK)
    return [name for name in numbers if _predicts_alone(numbers[name].to_numpy(), sample)]


def _predicts_alone(values: Array, sample: _ClassSample) -> bool:
    """Each half of the rows is answered from the other half."""
    actual, answers = sample.actual, np.empty_like(sample.actual)
    answers[1::2] = _nearest_class(values[::2], actual[::2], asked=values[1::2])
    answers[::2] = _nearest_class(values[1::2], actual[1::2], asked=values[::2])
    sizes = np.bincount(actual)
    recalls = np.bincount(actual, answers == actual) / sizes
    if recalls.mean() < _GIVEAWAY:
        return False
    if recalls.min() == 1 and len(np.unique(values)) == len(sizes):
        return True  # the target under another name
    # To find a rare class among many times as many other rows is not to give it away.
    halves_the_mistakes = np.sum(sample.class_shares * (1 - recalls)) <= (1 - sample.class_shares.max()) / 2
    effective_rows = len(sizes) ** 2 / np.sum(1 / sizes)
    is_clear = wilson(recalls.mean(), effective_rows, critical(0.95)).low > _CLEARLY_ABOVE
    return bool(halves_the_mistakes and is_clear and len(actual) >= _LEAST_ROWS_FOR_A_MEASURE)


def _nearest_class(values: Array, actual: Array, asked: Array) -> Array:
    """Return, for each value `asked`, the commonest class at the nearest of the `values`."""
    known, places = np.unique(values, return_inverse=True)
    classes = actual.max() + 1
    cells, sizes = np.unique(places * classes + actual, return_counts=True)
    by_value_then_size = cells[np.lexsort((sizes, cells // classes))]
    last_of_each_value = np.cumsum(np.bincount(cells // classes)) - 1
    commonest = by_value_then_size[last_of_each_value] % classes
    midpoints = known[:-1] / 2 + known[1:] / 2
    return commonest[midpoints.searchsorted(asked)]


def _blanks_tell(column: pd.Series, actual: Array) -> bool:
    is_blank = column.isna().to_numpy()
    if not is_blank.any():
        return False
    sizes, blanks = np.bincount(actual, minlength=2), np.bincount(actual[is_blank], minlength=2)
    return _marks_one_class(blanks, sizes) or _marks_one_class(sizes - blanks, sizes)


def _marks_one_class(marked: Array, sizes: Array) -> bool:
    """Whether a good share of one class's rows is marked, and next to none of the other's. Both have shape (2,)."""
    shares = marked / np.maximum(sizes, 1)
    other, telling = np.argsort(shares)
    is_common = shares[telling] >= _LEAST_MARKED_SHARE
    is_clear = shares[telling] * sizes.min() >= _LEAST_EXPECTED_MARKS
    is_exclusive = marked[other] <= (1 - _GIVEAWAY) * shares[telling] * sizes.min()
    return bool(is_common and is_clear and is_exclusive)
