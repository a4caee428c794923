"""A model's results in each segment of each slice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.analysis import pooling
from reportgen.analysis.base import Analysis
from reportgen.analysis.evaluation import evaluate, size_alone
from reportgen.core.cases import Case
from reportgen.core.context import Context
from reportgen.core.segments import Segment, Slice
from reportgen.progress import tracked
from reportgen.results.estimates import Evaluation
from reportgen.results.model import SlicesBlock
from reportgen.stats.intervals import Statistic
from reportgen.stats.metrics import METRICS

_FITTED_METRICS = {"calibration_slope", "calibration_intercept", "ece"}
_COMPARED_METRICS = ("accuracy", "selection_rate", "recall", "false_positive_rate", "false_negative_rate", "roc_auc")
_MOST_DETAILED_CLASSES = 10


@dataclass(frozen=True)
class SegmentResult:
    """A segment's evaluation, and the defined statistics by which segments are compared, by metric."""

    evaluation: Evaluation
    statistics: dict[str, Statistic]


@dataclass(frozen=True)
class SliceResult:
    """The results of one slice's segments by name, with the small ones pooled."""

    name: str
    segments: dict[str, SegmentResult]

    def statistics(self, metric: str) -> dict[str, Statistic]:
        """Return a metric's statistic in each segment where it is defined."""
        return {
            name: result.statistics[metric] for name, result in self.segments.items() if metric in result.statistics
        }


def evaluate_slices(context: Context, case: Case) -> list[SliceResult]:
    """Return the results of each of the case's slices."""
    return [_evaluate_slice(context, case, data_slice) for data_slice in case.slices]


def analyse(slice_results: list[SliceResult]) -> Analysis[SlicesBlock]:
    """Return each segment's evaluation, by its slice's name and its own."""
    evaluations = {
        result.name: {name: segment.evaluation for name, segment in result.segments.items()} for result in slice_results
    }
    return Analysis({"slices": evaluations})


def evaluate_segments(context: Context, case: Case, segments: Sequence[Segment], least_rows: int = 1) -> SegmentResult:
    """Evaluate some segments together. With under `least_rows` rows, or no weight, their metrics are undefined."""
    rows, skipped = sum(segment.size for segment in segments), _skipped_metrics(context)
    if rows < least_rows:
        return SegmentResult(size_alone(case.tally.task, rows, f"it has under {least_rows:,} rows", skipped), {})
    tally = case.tally_of(segments)
    if not tally.confusion.total:
        return SegmentResult(size_alone(tally.task, rows, "all its weights are 0", skipped), {})
    statistics = {}
    for name in _COMPARED_METRICS:
        if not METRICS[name].unmet(tally.task) and isinstance(measure := METRICS[name].overall(tally), Statistic):
            statistics[name] = replace(measure, influence=None)  # the influence would keep the rows in memory
    return SegmentResult(evaluate(context, tally, skipped, _detailed_classes(context)), statistics)


def _evaluate_slice(context: Context, case: Case, data_slice: Slice) -> SliceResult:
    least_rows = context.loaded.least_slice_rows
    shown = pooling.as_shown(data_slice, least_rows)
    results = {
        name: evaluate_segments(context, case, segments, least_rows)
        for name, segments in tracked(shown.items(), f"Slicing by {data_slice.name}", len(shown))
    }
    return SliceResult(data_slice.name, results)


def _skipped_metrics(context: Context) -> set[str]:
    """Calibration is fitted in a segment only for a gate that asks: most are too small to show it."""
    return _FITTED_METRICS - {gate.metric for gate in context.spec.gates if gate.slice}


def _detailed_classes(context: Context) -> list[int] | None:
    """Of many classes, only those that a gate checks by slice get details in each segment."""
    if len(context.classes.names) <= _MOST_DETAILED_CLASSES or context.loaded.as_release_1:
        return None
    gated = [gate.label for gate in context.spec.gates if gate.slice and gate.label is not None]
    return sorted({context.classes.require(label, context.loaded.at("gates"), "the class") for label in gated})
