"""The one table of metrics. Results, gates, threshold rules, the schema, the glossary and the docs all read it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from reportgen.stats import composites, losses, payoffs, rates
from reportgen.stats.area_intervals import AreaName
from reportgen.stats.confusion import TN, TP
from reportgen.stats.design_effects import allowing_for_design
from reportgen.stats.intervals import Measure, Undefined
from reportgen.stats.ratio import proportion
from reportgen.stats.sample import Array, Numbers, Sample, Task
from reportgen.stats.tally import Tally

Need = Literal["two classes", "many classes", "scores", "probabilities", "costs"]
HIGHER, LOWER = math.inf, -math.inf


@dataclass(frozen=True)
class Metric:
    """A metric: its `name` in specs and results, its `label` and `meaning` for readers, and how to compute it."""

    name: str
    label: str
    meaning: str
    overall: Callable[[Tally], Measure]
    per_class: Callable[[Tally, int], Measure] | None = None
    needs: tuple[Need, ...] = ()
    best: float | None = HIGHER  # the value to aim for; None when no value is better than another
    percent: bool = False
    at_thresholds: Callable[[Array, Task], Array] | None = None  # from TP, FP, FN and TN, shape (4, thresholds)
    successes: Callable[[Sample, Task], Array] | None = None  # for a share of rows that all models have in common
    amounts: Callable[[Task], payoffs.Payoffs] | None = None  # for a mean of what each row's decision carries

    def unmet(self, task: Task, per_class: bool = False) -> Need | None:
        """Return what the input lacks for this metric, if anything."""
        for need in self.needs:
            if not _is_met(need, task, per_class):
                return need
        return None

    def merit(self, value: Numbers) -> Numbers:
        """Return a number that is higher for a better value, whichever way the metric runs."""
        assert self.best is not None
        if math.isinf(self.best):
            return math.copysign(1, self.best) * value
        return -abs(value - self.best)

    @property
    def direction(self) -> str:
        """Which way is better, as a phrase."""
        if self.best is None:
            return "neither way is better"
        if self.best == HIGHER:
            return "higher is better"
        if self.best == LOWER:
            return "lower is better"
        return f"{self.best:g} is best"


def _is_met(need: Need, task: Task, per_class: bool) -> bool:
    match need:
        case "two classes":
            return per_class or task.is_binary
        case "many classes":
            return not task.is_binary
        case "scores":
            return task.kind is not None
        case "probabilities":
            return task.has_probabilities
        case "costs":
            return task.costs is not None


def _rate(name: str, label: str, meaning: str, rate: rates.Rate, best: float | None = HIGHER) -> Metric:
    def successes(sample: Sample, task: Task) -> Array:
        return rate.is_hit(sample, task.positive_class)

    return Metric(
        name,
        label,
        meaning,
        overall=lambda tally: rate.measure(tally.confusion, tally.task.positive_class),
        per_class=lambda tally, code: rate.measure(tally.confusion, code),
        needs=("two classes",),
        best=best,
        percent=True,
        at_thresholds=lambda outcomes, task: rate.of_counts(outcomes),
        successes=successes if rate.has_fixed_rows else None,
    )


def _composite(name: str, label: str, meaning: str, composite: composites.Composite) -> Metric:
    return Metric(
        name,
        label,
        meaning,
        lambda tally: composite.measure(tally.smoothed, tally.task.classes),
        percent=composite.floor == 0,
        at_thresholds=lambda outcomes, task: composite.at_thresholds(outcomes),
    )


def _area(name: AreaName, label: str, meaning: str) -> Metric:
    def overall(tally: Tally) -> Measure:
        if tally.task.is_binary:
            return tally.area(name, tally.task.positive_class)
        return tally.class_areas.averages[name]

    return Metric(name, label, meaning, overall, lambda tally, code: tally.area(name, code), needs=("scores",))


def _averaged_area(name: str, label: str, meaning: str) -> Metric:
    return Metric(
        name, label, meaning, lambda tally: tally.class_areas.averages[name], needs=("many classes", "scores")
    )


def _loss(name: str, label: str, meaning: str, ceiling: Callable[[Task], float]) -> Metric:
    def overall(tally: Tally) -> Measure:
        return tally.loss(name, ceiling(tally.task))

    return Metric(name, label, meaning, overall, needs=("probabilities",), best=LOWER)


def _top(places: int) -> Metric:
    name = f"top_{places}_accuracy"

    def overall(tally: Tally) -> Measure:
        if tally.task.classes <= places:
            return Undefined(f"with {tally.task.classes} classes, every class is among the top {places}")
        return proportion(tally.mean(name), tally.mean_influence(name))

    meaning = f"How often the actual class is among the {places} that score highest."
    return Metric(name, f"Top-{places} accuracy", meaning, overall, needs=("many classes", "scores"), percent=True)


def _fit_size(tally: Tally) -> float:
    return tally.confusion.sizes_of(tally.task.positive_class).paired


def _for_any_design(metric: Metric) -> Metric:
    """Return the metric with intervals that allow for few groups and for concentrated weights."""
    of_class = metric.per_class

    def per_class(tally: Tally, code: int) -> Measure:
        assert of_class
        return allowing_for_design(lambda rows: of_class(rows, code), tally)

    overall = partial(allowing_for_design, metric.overall)
    return replace(metric, overall=overall, per_class=per_class if of_class else None)


_AVERAGED = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_TABLE = [
    Metric(
        "accuracy",
        "Accuracy",
        "The share of all rows that the model gets right.",
        lambda tally: rates.accuracy(tally.confusion),
        percent=True,
        at_thresholds=lambda outcomes, task: (outcomes[TP] + outcomes[TN]) / outcomes.sum(axis=0),
        successes=lambda sample, task: sample.actual == sample.predicted,
    ),
    _composite(
        "balanced_accuracy",
        "Balanced accuracy",
        "The share of each class that the model finds, averaged so that small classes count as much as large ones.",
        composites.BALANCED_ACCURACY,
    ),
    _composite(
        "mcc",
        "MCC",
        "Matthews' correlation between predicted and actual classes: 0 is guessing, 1 is perfect.",
        composites.MCC,
    ),
    _composite("kappa", "Cohen's kappa", "Agreement beyond chance: 0 is guessing, 1 is perfect.", composites.KAPPA),
    _rate("precision", "Precision", "When the model names a class, how often it is right.", rates.PRECISION),
    _rate("recall", "Recall", "The share of a class that the model finds; the true positive rate.", rates.RECALL),
    _rate("f1", "F1", "Precision and recall in one number, high only when both are.", rates.F1_SCORE),
    _rate("specificity", "Specificity", "The share of the other rows that is rightly left alone.", rates.SPECIFICITY),
    _rate("npv", "Negative predictive value", "When the model rules a class out, how often it is right.", rates.NPV),
    _rate(
        "false_positive_rate",
        "False positive rate",
        "The share of the other rows that is wrongly flagged.",
        rates.FALSE_POSITIVE_RATE,
        LOWER,
    ),
    _rate(
        "false_negative_rate",
        "False negative rate",
        "The share of a class that the model misses.",
        rates.FALSE_NEGATIVE_RATE,
        LOWER,
    ),
    _rate("selection_rate", "Selection rate", "The share of all rows that is flagged.", rates.SELECTION_RATE, None),
    *(
        _composite(f"{name}_{kind}", f"{label}, {kind}", f"{label} averaged over the classes, {how}.", average(name))
        for kind, how, average in (
            ("macro", "each counting equally", composites.macro),
            ("weighted", "each by its size", composites.weighted),
        )
        for name, label in _AVERAGED.items()
    ),
    _area(
        "roc_auc",
        "ROC AUC",
        "How often a row of a class scores above a row outside it: 0.5 is a coin toss, 1 is perfect.",
    ),
    _area(
        "average_precision",
        "Average precision",
        "Precision averaged over every level of recall. Guessing scores the class's share of the rows.",
    ),
    _averaged_area("roc_auc_weighted", "ROC AUC, weighted", "Each class's ROC AUC, averaged by class size."),
    _averaged_area("roc_auc_ovo", "ROC AUC, one against one", "ROC AUC averaged over all pairs of classes."),
    _top(3),
    _top(5),
    _loss(
        "log_loss",
        "Log loss",
        "A penalty on probabilities that is steepest for confident mistakes; 0 is perfect.",
        lambda task: -math.log(losses.EPSILON),
    ),
    _loss(
        "brier",
        "Brier score",
        "The mean squared gap between the probabilities and what happened; 0 is perfect.",
        lambda task: 1.0 if task.is_binary else 2.0,
    ),
    Metric(
        "ece",
        "Calibration error (ECE)",
        "The mean gap between stated probability and observed frequency, over ten equally wide bins.",
        lambda tally: tally.calibration.expected_error(),
        needs=("probabilities",),
        best=LOWER,
    ),
    Metric(
        "calibration_slope",
        "Calibration slope",
        "Below 1 the probabilities are too extreme; above 1 they are too timid.",
        lambda tally: tally.calibration.slope(_fit_size(tally)),
        needs=("two classes", "probabilities"),
        best=1.0,
    ),
    Metric(
        "calibration_intercept",
        "Calibration intercept",
        "Above 0 the probabilities are too low on the whole; below 0 they are too high.",
        lambda tally: tally.calibration.intercept(_fit_size(tally)),
        needs=("two classes", "probabilities"),
        best=0.0,
    ),
    Metric(
        "net_benefit",
        "Net benefit",
        "True positives per row, less false positives weighted by the odds of the threshold.",
        lambda tally: payoffs.net_benefit(tally.confusion, tally.task),
        needs=("two classes", "probabilities"),
        amounts=payoffs.benefits,
    ),
    Metric(
        "expected_cost",
        "Cost per case",
        "The mean cost of the model's decisions, at the costs in the spec.",
        lambda tally: payoffs.expected_cost(tally.confusion, tally.task),
        needs=("costs",),
        best=LOWER,
        at_thresholds=payoffs.cost_at_thresholds,
        amounts=payoffs.costs,
    ),
]
METRICS = {metric.name: _for_any_design(metric) for metric in _TABLE}
# For tables that have a row or a column for each fold or part.
BRIEF = (
    "accuracy",
    "balanced_accuracy",
    "recall",
    "precision",
    "f1",
    "f1_macro",
    "roc_auc",
    "log_loss",
    "expected_cost",
)


def overall_metrics(task: Task) -> list[Metric]:
    """Return the metrics that the task allows for all the rows, in the table's order."""
    return [metric for metric in METRICS.values() if not metric.unmet(task)]


def class_metrics(task: Task) -> list[Metric]:
    """Return the metrics that the task allows for one class against the rest, in the table's order."""
    return [metric for metric in METRICS.values() if metric.per_class and not metric.unmet(task, per_class=True)]
