"""Saved scores: which column holds which class's score, and whether the numbers are what the spec says."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from reportgen.core.classes import Classes
from reportgen.core.output import PositiveScore, Scores, scores_by_class
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.source import name_key
from reportgen.inputs.table import Table
from reportgen.spec.model import ModelSpec
from reportgen.stats.sample import Array

_NATURAL_THRESHOLDS = {"probability": 0.5, "logit": 0.0}
_RANGE_SLACK = 1e-6
_SUM_SLACK = 0.01  # half-precision networks miss 1 by a few thousandths


def possible_columns(model: ModelSpec, header: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    """Return the label that each possible score column stands for. A pattern matches no column that is `taken`."""
    if not isinstance(model.scores, str):
        return {column: label for label, column in (model.scores or {}).items()}
    before, after = (re.escape(part) for part in model.scores.strip().split("{class}"))
    pattern = re.compile(f"{before}(.+){after}", re.IGNORECASE)
    taken_keys = {name_key(name) for name in taken}
    free = [name for name in header if name_key(name) not in taken_keys]
    return {name: match[1] for name in free if (match := pattern.fullmatch(name))}


def classes_without_rows(model: ModelSpec, columns: dict[str, str], table: Table, classes: Classes) -> list[str]:
    """Return the classes that only the model's pattern names.

    A column that fits the pattern but names no known class, such as p_value, is one only if the sum needs it.
    """
    if not isinstance(model.scores, str):
        return []
    spare = [column for column, label in columns.items() if classes.code_of(label) is None]
    if not spare:
        return []
    if model.score_kind != "probability":
        matches_any_column = model.scores == "{class}"
        return [] if matches_any_column else [columns[column] for column in spare]
    means = {column: mean for column in columns if (mean := _mean_probability(table, column)) is not None}
    gap_with_spare = abs(1 - sum(means.values()))
    gap_without = abs(1 - sum(mean for column, mean in means.items() if column not in spare))
    if gap_with_spare > max(gap_without, 1e-9):
        return []
    return [columns[column] for column in spare if column in means]


def _mean_probability(table: Table, name: str) -> float | None:
    """Return a column's mean, or None if it does not hold probabilities."""
    try:
        values = table.numbers(name)
    except InputError:
        return None
    values = values[~np.isnan(values)]
    are_probabilities = len(values) > 0 and values.min() >= 0 and values.max() <= 1
    return float(values.mean()) if are_probabilities else None


def read(model: ModelSpec, columns: dict[str, str], table: Table, classes: Classes, at: str) -> Scores | None:
    """Return a model's saved scores, or None if it has labels alone. `columns` has the label of each score column."""
    if model.score is not None:
        assert classes.positive is not None
        values = _column(model, model.score, table, np.empty(table.rows))
        return PositiveScore(values, model.score_kind, classes.positive, _NATURAL_THRESHOLDS.get(model.score_kind))
    if model.scores is None:
        return None
    names = _by_class(model, columns, classes, at)
    matrix = np.empty((len(names), table.rows))
    for name, row in zip(names, matrix, strict=True):
        _column(model, name, table, out=row)
    if model.score_kind == "probability":
        _check_sums(matrix, table, names)
    scores = scores_by_class(matrix, model.score_kind, classes.positive)
    if classes.is_binary:
        problem = f"the scores in {listed(names)} are too far apart for a float to hold their difference. Rescale them."
        table.refuse(names[0], np.isinf(scores.values), problem)
    return scores


def _by_class(model: ModelSpec, columns: dict[str, str], classes: Classes, at: str) -> list[str]:
    """Return each class's score column, in the classes' order."""
    by_code: dict[int, str] = {}
    for column, label in columns.items():
        code = classes.code_of(label)
        if code is not None and by_code.setdefault(code, column) != column:
            both = listed([by_code[code], column])
            raise InputError(f"{at}: {both} both hold scores for {quoted(classes.names[code])}.")
    if lacking := [label for code, label in enumerate(classes.names) if code not in by_code]:
        expected = f" ({quoted(model.scores.replace('{class}', lacking[0]))})" if isinstance(model.scores, str) else ""
        raise InputError(
            f"{at}: there is no score column for the class {listed(lacking)}{expected}. Name a column for each "
            "class, as in `scores: {CLASS: COLUMN}`; for two classes, `score:` with the positive one's is enough."
        )
    return [by_code[code] for code in range(len(classes.names))]


def _column(model: ModelSpec, name: str, table: Table, out: Array) -> Array:
    """Return a column of scores, written into `out`."""
    scores = table.numbers(name, out=out)
    if model.fixed_threshold is not None:
        for sheet, span in table.spans(name):
            if pa.types.is_float32(sheet.columns[name].type):
                # A single-precision 0.7 is just under the threshold 0.7, though it was saved as equal to it.
                scores[span][scores[span] == np.float32(model.fixed_threshold)] = model.fixed_threshold
    if model.score_kind == "probability" and (np.fmin.reduce(scores) < 0 or np.fmax.reduce(scores) > 1):
        table.refuse(
            name,
            (scores < -_RANGE_SLACK) | (scores > 1 + _RANGE_SLACK),
            "{} is not a probability between 0 and 1. Set `score_kind: logit` for log-odds, or `score_kind: rank` "
            "and a `threshold` for any other scale, percentages without a % sign included.",
            scores,
        )
        np.clip(scores, 0, 1, out=scores)
    return scores


def _check_sums(matrix: Array, table: Table, names: list[str]) -> None:
    """Refuse probabilities that miss a sum of 1 by more than their rounding explains."""
    sums = matrix.sum(axis=0)
    suspects = np.flatnonzero(np.abs(sums - 1) > _SUM_SLACK)
    if not len(suspects):
        return
    some = matrix[:, suspects[:200]]
    digits = next((count for count in range(1, 7) if np.allclose(some, some.round(count), 0, 1e-7)), 15)
    slack = min(max(_SUM_SLACK, len(matrix) * 0.5 * 10.0**-digits), 0.3)
    table.refuse(
        names[0],
        np.abs(sums - 1) > slack + 1e-9,
        f"the probabilities in {listed(names, 4)} sum to {{}}, not 1. Is a class's column left out? If they are "
        "not probabilities of one outcome, set `score_kind: rank` or `logit`.",
        sums,
    )
