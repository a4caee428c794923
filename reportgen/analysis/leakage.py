"""Leaks through the features: test rows that repeat training rows, and a feature that gives the answer away."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reportgen.core.cases import RowsCase
from reportgen.core.features import coded
from reportgen.findings import Finding, warning
from reportgen.stats.intervals import critical, wilson
from reportgen.stats.sample import Array
from reportgen.wording import joined, named, percent

_OVERLAP_EXCESS = 0.02
_GIVEAWAY = 0.98
_MOST_ROWS = 5000


def check(test: RowsCase, train: RowsCase | None) -> list[Finding]:
    """Return warnings on the features of a model that has some."""
    findings = list(_leaky_features(train or test))
    if train is not None:
        findings += _overlap(train, test)
    return findings


def _overlap(train: RowsCase, test: RowsCase) -> Iterator[Finding]:
    """Chance is how often training rows repeat each other, which in a table of few categories is nearly always."""
    numbers = coded(pd.concat([train.features, test.features], ignore_index=True))
    numbers["\0actual"] = np.concatenate([train.rows.truth.actual, test.rows.truth.actual])
    hashes = pd.util.hash_pandas_object(numbers, index=False).to_numpy()
    train_rows, test_rows = len(train.rows.truth.actual), len(test.rows.truth.actual)
    _, copies = np.unique(hashes[:train_rows], return_counts=True)
    repeats = float(pd.Series(hashes[train_rows:]).isin(hashes[:train_rows]).mean())
    chance = copies[copies > 1].sum() / train_rows
    if repeats > _OVERLAP_EXCESS and len(copies) >= 100:
        # With two finely measured columns rows do not match by chance, so repeats in training are copies too.
        fine = sum(column[:train_rows].nunique() > 0.8 * len(copies) for _, column in numbers.items())
        chance = 0.0 if fine >= 2 else chance
    z = critical(0.99)
    # Repeats in training come in pairs, which halves the evidence.
    is_clear = wilson(repeats, test_rows, z)[0] > wilson(chance, train_rows / 2, z)[1]
    if repeats - chance >= _OVERLAP_EXCESS and is_clear:
        yield warning(
            "train_test_overlap",
            f"{percent(repeats)} of the test rows are exact copies of training rows, where chance explains about "
            f"{percent(chance, 0)}. The model has seen those answers, so the results flatter it. Remove the copies, "
            "or name the column that ties them together as `group`.",
        )


def _alone_predicts(values: Array, actual: Array) -> bool:
    """Each row of one half takes the class of the nearest value in the other half."""
    order = np.argsort(values[::2], kind="stable")
    known, answers, asked, truth = values[::2][order], actual[::2][order], values[1::2], actual[1::2]
    right = np.clip(known.searchsorted(asked), 1, len(known) - 1)
    nearest = right - (asked - known[right - 1] <= known[right] - asked)
    sizes = np.bincount(truth)
    recall = float(np.mean(np.bincount(truth, answers[nearest] == truth)[sizes > 0] / sizes[sizes > 0]))
    return recall >= _GIVEAWAY and wilson(recall, len(truth), critical(0.95))[0] > 0.92 and np.sort(sizes)[-2] >= 5


def _leaky_features(case: RowsCase) -> Iterator[Finding]:
    features = case.features
    assert features is not None
    rows = np.random.default_rng(0).permutation(len(features))[:_MOST_ROWS]
    actual = case.rows.truth.actual[rows]
    if len(rows) < 40 or len(np.unique(actual[1::2])) < 2:
        return
    numbers = coded(features.iloc[rows]).fillna(-1e300)  # being blank can give the answer away too
    leaky = [named(str(name)) for name, column in numbers.items() if _alone_predicts(column.to_numpy(), actual)]
    if leaky:
        yield warning(
            "leaky_feature",
            f"The feature {joined(leaky)} alone gives the answer at least {percent(_GIVEAWAY, 0)} of the time. That "
            "usually means it was recorded after the outcome, and will not be there in use. If so, list it under "
            "`features.exclude`.",
        )
