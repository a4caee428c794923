"""From a tally to its figures, as the results hold them. A test set, a segment and a fold all come through here."""

from collections.abc import Collection, Sequence
from typing import Any, cast

import numpy as np

from reportgen.core.context import Context
from reportgen.results.estimates import ClassResult, Estimate, Evaluation, RowCount
from reportgen.stats.intervals import Measure, Undefined
from reportgen.stats.metrics import class_metrics, overall_metrics
from reportgen.stats.sample import Array, Task
from reportgen.stats.tally import Tally


def row_count(amount: float) -> RowCount:
    """Return a weighted number of rows, as an integer if it is whole but for rounding."""
    is_whole = abs(amount - round(amount)) <= 1e-12 * amount
    return round(amount) if is_whole else float(f"{amount:.12g}")


def drawn(values: Array) -> list[Any]:
    """Return the points of a curve to four digits, which is more than a figure shows. An undefined point is None."""
    return [None if value != value else float(f"{value:.4g}") for value in np.asarray(values, float).tolist()]


def row_scale(tally: Tally) -> float:
    """Return the factor that makes the weights sum to the number of rows, so that scaling them changes nothing."""
    return tally.confusion.rows / tally.confusion.total


def estimate(context: Context, measure: Measure, tally: Tally) -> Estimate:
    """Return a measure of this tally with its interval at the spec's level, or the reason why it has no value."""
    if isinstance(measure, Undefined):
        return {"value": None, "reason": measure.reason}
    low, high = measure.interval(context.spec.confidence, tally.grouped)
    method = measure.method
    if tally.grouped:
        method += ", by group"
    elif tally.confusion.cells.units.weighted:
        method += ", weighted"
    result: Estimate = {"value": float(measure.value), "low": low, "high": high, "method": method}
    if measure.noise_ceiling is not None:
        result["noise_ceiling"] = measure.noise_ceiling(context.spec.confidence)
    return result


def evaluate(
    context: Context, tally: Tally, skipped: Collection[str] = (), detailed: Sequence[int] | None = None
) -> Evaluation:
    """Return every metric that applies but the `skipped`, with details of the classes `detailed` (by default, all)."""
    codes = range(len(context.classes.names)) if detailed is None else detailed
    metrics = [metric for metric in overall_metrics(tally.task) if metric.name not in skipped]
    return {
        "rows": tally.confusion.rows,
        "confusion": _confusion(context, tally, codes),
        "metrics": {metric.name: estimate(context, metric.overall(tally), tally) for metric in metrics},
        "per_class": _per_class(context, tally, codes),
    }


def size_alone(task: Task, rows: int, reason: str, skipped: Collection[str]) -> Evaluation:
    """Return an evaluation of so many rows in which every metric is undefined for one reason."""
    names = [metric.name for metric in overall_metrics(task) if metric.name not in skipped]
    metrics: dict[str, Estimate] = {name: {"value": None, "reason": reason} for name in names}
    return {"rows": rows, "confusion": {}, "metrics": metrics, "per_class": {}}


def _confusion(context: Context, tally: Tally, codes: Sequence[int]) -> dict[str, dict[str, RowCount]]:
    labels, scale = context.classes.labels, row_scale(tally)
    ungrouped = tally.confusion.merged([tally.confusion]) if tally.grouped else tally.confusion
    cells = zip(
        ungrouped.cells.actual.tolist(), ungrouped.cells.predicted.tolist(), ungrouped.weight.tolist(), strict=True
    )
    matrix: dict[str, dict[str, RowCount]] = {labels[code]: {} for code in codes}
    for actual, predicted, weight in cells:
        if weight:
            matrix.setdefault(labels[actual], {})[labels[predicted]] = row_count(weight * scale)
    return matrix


def _per_class(context: Context, tally: Tally, codes: Sequence[int]) -> dict[str, ClassResult]:
    measures = {metric.name: metric.per_class for metric in class_metrics(tally.task) if metric.per_class}
    supports = (tally.confusion.margins.actual * row_scale(tally)).tolist()
    rows = tally.confusion.class_rows.tolist()
    results = {}
    for code in codes:
        estimates = {name: estimate(context, measure(tally, code), tally) for name, measure in measures.items()}
        result = {"support": row_count(supports[code]), "rows": round(rows[code]), **estimates}
        results[context.classes.names[code]] = cast(ClassResult, result)
    return results
