"""The points that the page draws, and what other thresholds would give."""

from typing import cast

import numpy as np

from reportgen.analysis.base import Analysis
from reportgen.analysis.evaluation import drawn, estimate, row_count, row_scale
from reportgen.core.cases import Case
from reportgen.core.context import Context
from reportgen.results.curves import (
    Band,
    ClassCurves,
    Curve,
    Curves,
    DecisionCurve,
    Distribution,
    Gains,
    OperatingPoint,
    RatesByThreshold,
    ReliabilityBin,
)
from reportgen.results.model import CurvesBlock
from reportgen.stats import curves, thresholds
from reportgen.stats.areas import RocArea
from reportgen.stats.intervals import Statistic, critical
from reportgen.stats.metrics import METRICS
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array
from reportgen.stats.tally import Tally

_POINTS, _POINTS_OF_EACH_CLASS = 50, 24
_MOST_CLASS_CURVES = 10
_HISTOGRAM_BINS, _RATE_STEPS = 20, 100
_RATES = ("precision", "recall", "f1", "false_positive_rate")


def analyse(context: Context, case: Case) -> Analysis[CurvesBlock]:
    """Return every curve that the case's scores allow; none for labels alone."""
    tally = case.tally
    if tally.task.kind is None:
        return Analysis({"curves": {}})
    drawn_curves = _two_classes(context, tally) if tally.task.is_binary else _many_classes(context, tally)
    if tally.task.has_probabilities:
        drawn_curves["reliability"] = _reliability(context, tally)
    return Analysis({"curves": drawn_curves})


def _many_classes(context: Context, tally: Tally) -> Curves:
    areas = {code: area.value for code, area in enumerate(tally.class_areas.roc_auc) if isinstance(area, Statistic)}
    weakest = sorted(areas, key=lambda code: areas[code])[:_MOST_CLASS_CURVES]
    by_class = {
        context.classes.names[code]: _class_curves(tally.ranking(code), _POINTS_OF_EACH_CLASS)
        for code in sorted(weakest)
    }
    top_scores = tally.calibration.ranking
    span = curves.score_range(top_scores, tally.task.has_probabilities, None)
    return {"classes": by_class, "distribution": _distribution(top_scores, curves.round_grid(*span, _HISTOGRAM_BINS))}


def _two_classes(context: Context, tally: Tally) -> Curves:
    task, ranking = tally.task, tally.ranking(tally.task.positive_class)
    span = curves.score_range(ranking, task.kind == "probability", task.threshold)
    edges = steps = curves.round_grid(*span, _HISTOGRAM_BINS)
    if (levels := _short_scale(ranking)) is not None:
        steps, edges = levels, np.arange(levels[0] - 0.5, levels[-1] + 1)
    elif task.kind == "probability":
        steps = edges[(edges > 0) & (edges < 1)]
    if task.threshold is not None:
        steps = np.union1d(steps, [task.threshold])
    result: Curves = {
        "distribution": _distribution(ranking, edges),
        "rates": _rates(tally, ranking, curves.round_grid(*span, _RATE_STEPS)),
        "picker": _operating_points(tally, ranking, steps),
    }
    if not ranking.has_both:
        return result
    both = _class_curves(ranking, _POINTS)
    result["roc"] = {**both["roc"], "band": _band(context, tally, ranking)}
    result["precision_recall"] = both["precision_recall"]
    result["candidates"] = _candidates(tally, ranking)
    result["gains"] = _gains(ranking)
    if task.has_probabilities:
        result["decision"] = _decision_curve(tally, ranking)
    return result


def _curve(x: Array, y: Array) -> Curve:
    return {"x": drawn(x), "y": drawn(y)}


def _class_curves(ranking: Ranking, points: int) -> ClassCurves:
    return {
        "roc": _curve(*curves.roc(ranking, points)),
        "precision_recall": _curve(*curves.precision_recall(ranking, points)),
    }


def _distribution(ranking: Ranking, edges: Array) -> Distribution:
    distribution: Distribution = {"edges": edges.tolist(), "positive_share": ranking.positives.total / ranking.total}
    if len(ranking.positives):
        distribution["positives"] = drawn(curves.histogram(ranking.positives, edges))
    if len(ranking.negatives):
        distribution["negatives"] = drawn(curves.histogram(ranking.negatives, edges))
    return distribution


def _reliability(context: Context, tally: Tally) -> list[ReliabilityBin]:
    bins = int(np.clip(tally.confusion.rows // 20, 3, 10))
    return [
        {"stated": stated, **estimate(context, observed, tally)}
        for stated, observed in tally.calibration.reliability(bins)
    ]


def _short_scale(ranking: Ranking) -> Array | None:
    """Return the distinct scores if they are a short scale of whole numbers, such as 1 to 10."""
    levels = np.unique(np.concatenate([side.quantiles(np.linspace(0, 1, 200)) for side in ranking.sides]))
    is_short_scale = len(levels) > 2 and levels[-1] - levels[0] <= 20 and (levels == levels.round()).all()
    return levels if is_short_scale else None


def _rates(tally: Tally, ranking: Ranking, cuts: Array) -> RatesByThreshold:
    outcomes = ranking.outcomes(cuts)
    rates = {name: drawn(thresholds.metric_at(name, outcomes, tally.task)) for name in _RATES}
    return cast(RatesByThreshold, {"threshold": cuts.tolist(), **rates})


def _operating_points(tally: Tally, ranking: Ranking, cuts: Array) -> list[OperatingPoint]:
    outcomes = ranking.outcomes(cuts)
    names = [*_RATES, "accuracy", "expected_cost"] if tally.task.costs else [*_RATES, "accuracy"]
    values = {name: thresholds.metric_at(name, outcomes, tally.task).tolist() for name in names}
    counts = (outcomes.T * row_scale(tally)).tolist()
    points = []
    for index, cut in enumerate(cuts.tolist()):
        tp, fp, fn, tn = map(row_count, counts[index])
        figures = {name: None if np.isnan(values[name][index]) else values[name][index] for name in names}
        points.append(cast(OperatingPoint, {"threshold": cut, "tp": tp, "fp": fp, "fn": fn, "tn": tn, **figures}))
    return points


def _candidates(tally: Tally, ranking: Ranking) -> dict[str, OperatingPoint]:
    goals = ["f1", "youden", "expected_cost"] if tally.task.costs else ["f1", "youden"]
    merits = [thresholds.merit_of(goal, tally.task) for goal in goals]
    best = thresholds.best(thresholds.positive_thresholds(ranking, tally.task), merits)
    cuts = np.array([thresholds.gap_in(ranking, cut).shortest(near=cut) for cut in best if cut is not None])
    return dict(zip(goals, _operating_points(tally, ranking, cuts), strict=True))


def _gains(ranking: Ranking) -> Gains:
    deciles = np.arange(1, 11) / 10
    captured = curves.gains(ranking, deciles)
    return {"share": deciles.tolist(), "captured": captured.tolist(), "lift": (captured / deciles).tolist()}


def _band(context: Context, tally: Tally, ranking: Ranking) -> Band:
    positive = tally.task.positive_class
    sizes = np.array([side.size for side in ranking.sides])
    z = critical(context.spec.confidence)
    if tally.grouped:
        # The groups cost the curve as much precision as they cost its area.
        area = METRICS["roc_auc"].overall(tally)
        assert isinstance(area, Statistic)
        z = critical(context.spec.confidence, area.degrees)
        independent_variance = RocArea(ranking).variance
        implied_sizes = sizes * independent_variance / (area.variance or np.inf)
        sizes = np.clip(implied_sizes, tally.confusion.sizes_of(positive), sizes)
    x, low, high = curves.roc_band(curves.roc(ranking, 4 * _POINTS), tuple(sizes), z)
    return {"x": drawn(x), "low": drawn(low), "high": drawn(high)}


def _decision_curve(tally: Tally, ranking: Ranking) -> DecisionCurve:
    """Vickers and Elkin's net benefit, up to a threshold well past the share of positives and the one in use."""
    task, share = tally.task, ranking.positives.total / ranking.total
    in_use = 0.5 if task.threshold is None else float(task.probability(task.threshold))
    risks = curves.round_grid(0, min(0.98, max(8 * share, 1.5 * in_use)), _POINTS)[1:]
    risks = risks[risks < 1]
    odds = risks / (1 - risks)
    hits, false_alarms, _, _ = ranking.outcomes(np.log(odds) if task.kind == "logit" else risks) / ranking.total
    return {
        "threshold": risks.tolist(),
        "model": drawn(hits - odds * false_alarms),
        "all": drawn(share - odds * (1 - share)),
    }
