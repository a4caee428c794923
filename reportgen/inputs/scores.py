"""Saved predictions: which column holds which class's score, and whether the numbers are what the spec says."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from reportgen.core.classes import Classes
from reportgen.core.output import Output, PositiveScore, scores_by_class
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.source import fold
from reportgen.inputs.table import Table
from reportgen.spec.model import ModelSpec
from reportgen.stats.sample import Array

_RANGE_SLACK = 1e-6
_SUM_SLACK = 0.01  # half-precision networks miss 1 by a few thousandths


def candidates(model: ModelSpec, header: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    """The label that each possible score column stands for."""
    if not isinstance(model.scores, str):
        return {column: label for label, column in (model.scores or {}).items()}
    before, after = (re.escape(part) for part in model.scores.strip().split("{class}"))
    pattern, folded = re.compile(f"{before}(.+){after}", re.IGNORECASE), {fold(name) for name in taken}
    return {name: match[1] for name in header if fold(name) not in folded and (match := pattern.fullmatch(name))}


def classes_without_rows(model: ModelSpec, columns: dict[str, str], table: Table, words: Classes) -> list[str]:
    """A column that fits the pattern but names no known class, such as p_value, is one only if the sum needs it."""
    spare = [column for column, label in columns.items() if words.code_of(label) is None]
    if not spare or model.score_kind != "probability":
        return [] if model.scores == "{class}" else [columns[column] for column in spare]
    means = {}
    for column in columns:
        try:
            values = table.numbers(column)
        except InputError:
            continue
        values = values[~np.isnan(values)]
        if len(values) and values.min() >= 0 and values.max() <= 1:
            means[column] = float(values.mean())
    spare = [column for column in spare if column in means]
    gap, known = abs(1 - sum(means.values())), sum(mean for column, mean in means.items() if column not in spare)
    return [columns[column] for column in spare] if gap <= max(abs(1 - known), 1e-9) else []


def read(
    model: ModelSpec, columns: dict[str, str], table: Table, words: Classes, predicted: Array | None, at: str
) -> Output:
    count = len(words.names)
    if model.score is not None:
        scores = _column(model, model.score, table, np.empty(table.rows))
        assert words.positive is not None
        default = {"probability": 0.5, "logit": 0.0}.get(model.score_kind)
        return Output(predicted, PositiveScore(scores, model.score_kind, words.positive, default))
    if model.scores is None:
        return Output(predicted)
    names = _by_class(model, columns, words, at)
    matrix = np.empty((count, table.rows))
    for name, row in zip(names, matrix, strict=True):
        _column(model, name, table, row)
    if model.score_kind == "probability":
        _check_sums(matrix, table, names)
    output = Output(predicted, scores_by_class(matrix, model.score_kind, words.positive))
    if count == 2 and output.scores is not None:
        problem = f"the scores in {listed(names)} are too far apart for a float to hold their difference. Rescale them."
        table.refuse(names[0], np.isinf(output.scores.values), problem)
    return output


def _by_class(model: ModelSpec, columns: dict[str, str], words: Classes, at: str) -> list[str]:
    found: dict[int, str] = {}
    for column, label in columns.items():
        code = words.code_of(label)
        if code is not None and found.setdefault(code, column) != column:
            raise InputError(f"{at}: {listed([found[code], column])} both hold scores for {quoted(words.names[code])}.")
    if lacking := [label for code, label in enumerate(words.names) if code not in found]:
        expected = f" ({quoted(model.scores.replace('{class}', lacking[0]))})" if isinstance(model.scores, str) else ""
        raise InputError(
            f"{at}: there is no score column for the class {listed(lacking)}{expected}. Name a column for each "
            "class, as in `scores: {CLASS: COLUMN}`; for two classes, `score:` with the positive one's is enough."
        )
    return [found[code] for code in range(len(words.names))]


def _column(model: ModelSpec, name: str, table: Table, out: Array) -> Array:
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
