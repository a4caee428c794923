"""One model on one set of rows, as the results hold it. A test set, a slice and a fold all come through here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.labels import Vocabulary
from reportgen.predictions import Output, Truth
from reportgen.results import Estimate, Evaluation
from reportgen.spec.load import LoadedSpec
from reportgen.spec.schema import Spec
from reportgen.stats.intervals import Measure, Undefined
from reportgen.stats.metrics import class_metrics, overall_metrics
from reportgen.stats.sample import ScoreKind, Task
from reportgen.stats.tally import Tally


def whole_if_possible(amount: float) -> int | float:
    return round(amount) if abs(amount - round(amount)) <= 1e-12 * amount else float(f"{amount:.12g}")


def drawn(values: Any) -> list[Any]:
    """Points of a curve: four digits are more than a figure shows. An undefined point is null."""
    return [None if value != value else float(f"{value:.4g}") for value in np.asarray(values, float).tolist()]


def row_scale(tally: Tally) -> float:
    """Weights are scaled to sum to the number of rows, so that scaling them all changes nothing."""
    return tally.confusion.rows / tally.confusion.total


def _costs(loaded: LoadedSpec, words: Vocabulary) -> dict[tuple[int, int], float] | None:
    given, at = loaded.spec.costs, loaded.at("costs")
    if given is None:
        return None
    if "" not in given:
        return {
            (words.require(actual, at, "the cost's label"), words.require(predicted, at, "the cost's label")): cost
            for actual, row in given.items()
            for predicted, cost in row.items()
        }
    if words.positive is None:
        raise InputError(
            f"{at}: false positives and negatives need two classes. Write {{ACTUAL: {{PREDICTED: cost}}}}."
        )
    yes, no = words.positive, 1 - words.positive
    cells = {
        "true_positive": (yes, yes),
        "false_positive": (no, yes),
        "false_negative": (yes, no),
        "true_negative": (no, no),
    }
    return {cells[outcome]: cost for outcome, cost in given[""].items()}


@dataclass(frozen=True)
class Context:
    """What every step of the analysis shares."""

    loaded: LoadedSpec
    words: Vocabulary
    base: Task

    @classmethod
    def of(cls, loaded: LoadedSpec, words: Vocabulary) -> "Context":
        return cls(
            loaded, words, Task(len(words.classes), len(words.labels), words.positive, costs=_costs(loaded, words))
        )

    @property
    def spec(self) -> Spec:
        return self.loaded.spec

    def task(self, kind: ScoreKind | None, threshold: float | None = None) -> Task:
        return replace(self.base, kind=kind, threshold=threshold)

    def tally(self, truth: Truth, output: Output, threshold: float | None, implied: float | None = None) -> Tally:
        """`implied` is the threshold that matches the model's own labels, when those decide."""
        return Tally(
            self.task(output.kind, implied if threshold is None else threshold),
            truth.against(output, threshold, self.words.positive),
        )

    def estimate(self, measure: Measure, tally: Tally) -> Estimate:
        if isinstance(measure, Undefined):
            return {"value": None, "reason": measure.reason}
        low, high = measure.interval(self.spec.confidence, tally.grouped)
        design = ", by group" if tally.grouped else ", weighted" if tally.confusion.cells.units.weighted else ""
        return {"value": float(measure.value), "low": low, "high": high, "method": measure.method + design}

    def withheld(self, task: Task, rows: int, reason: str, skip: Collection[str] = ()) -> Evaluation:
        """Return an evaluation that has its size alone, and says why each metric is absent."""
        names = [metric.name for metric in overall_metrics(task) if metric.name not in skip]
        metrics: dict[str, Estimate] = {name: {"value": None, "reason": reason} for name in names}
        return {"rows": rows, "confusion": {}, "metrics": metrics, "per_class": {}}

    def evaluation(self, tally: Tally, skip: Collection[str] = (), classes: Sequence[int] | None = None) -> Evaluation:
        """Return every metric but those to `skip`, with details for `classes` (by default, all)."""
        detailed = range(len(self.words.classes)) if classes is None else classes
        confusion, labels, scale = tally.confusion, self.words.labels, row_scale(tally)
        cells = confusion.merged([confusion]) if tally.grouped else confusion
        matrix: dict[str, dict[str, int | float]] = {labels[code]: {} for code in detailed}
        for actual, predicted, mass in zip(
            *(part.tolist() for part in (cells.cells.actual, cells.cells.predicted, cells.mass)), strict=True
        ):
            if mass:
                matrix.setdefault(labels[actual], {})[labels[predicted]] = whole_if_possible(mass * scale)
        by_class = [(metric.name, metric.per_class) for metric in class_metrics(tally.task) if metric.per_class]
        metrics = [metric for metric in overall_metrics(tally.task) if metric.name not in skip]
        supports, rows = confusion.margins[1].tolist(), confusion.class_rows.tolist()
        return {
            "rows": confusion.rows,
            "confusion": matrix,
            "metrics": {metric.name: self.estimate(metric.overall(tally), tally) for metric in metrics},
            "per_class": {
                labels[code]: {
                    "support": whole_if_possible(supports[code] * scale),
                    "rows": round(rows[code]),
                    **{name: self.estimate(measure(tally, code), tally) for name, measure in by_class},
                }
                for code in detailed
            },
        }

    def about(self, name: str | None, text: str) -> str:
        """A sentence on one model, which it names unless that is the one under review."""
        return text if name in (None, next(iter(self.spec.named_models))) else f"{name}: {text}"
