"""The points that the page draws, and the tables of thresholds, as plain lists."""

import numpy as np

from reportgen.analysis.evaluation import Context, drawn, row_scale, whole_if_possible
from reportgen.results import Details
from reportgen.stats import curves, thresholds
from reportgen.stats.areas import RocArea
from reportgen.stats.intervals import Statistic, critical
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array
from reportgen.stats.tally import Tally

_POINTS = 50
_MOST_CLASS_CURVES = 10
_RATES = ("precision", "recall", "f1", "false_positive_rate")


def _xy(curve: tuple[Array, Array]) -> Details:
    return {"x": drawn(curve[0]), "y": drawn(curve[1])}


def class_curves(ranking: Ranking, points: int = _POINTS) -> Details:
    return {"roc": _xy(curves.roc(ranking, points)), "precision_recall": _xy(curves.precision_recall(ranking, points))}


def _distribution(ranking: Ranking, edges: Array) -> Details:
    sides = {"positives": ranking.positives, "negatives": ranking.negatives}
    return {
        "edges": edges.tolist(),
        "positive_share": ranking.positives.total / ranking.total,
        **{name: drawn(curves.histogram(side, edges)) for name, side in sides.items() if len(side)},
    }


def _reliability(context: Context, tally: Tally) -> list[Details]:
    count = int(np.clip(tally.confusion.rows // 20, 3, 10))
    return [
        {"stated": stated, **context.estimate(observed, tally)}
        for stated, observed in tally.calibration.reliability(count)
    ]


def curves_of(context: Context, tally: Tally) -> Details:
    task = tally.task
    if task.kind is None:
        return {}
    found = _many_classes(context, tally) if task.positive is None else _two_classes(context, tally, task.positive)
    return found | ({"reliability": _reliability(context, tally)} if task.has_probabilities else {})


def _many_classes(context: Context, tally: Tally) -> Details:
    areas = {code: area.value for code, area in enumerate(tally.class_areas.roc_auc) if isinstance(area, Statistic)}
    weakest = sorted(sorted(areas, key=areas.__getitem__)[:_MOST_CLASS_CURVES])
    found: Details = {
        "classes": {context.words.classes[code]: class_curves(tally.ranking(code), 24) for code in weakest}
    }
    ranking = tally.calibration.ranking
    span = curves.score_range(ranking, tally.task.has_probabilities, None)
    return found | {"distribution": _distribution(ranking, curves.round_grid(*span, 20))}


def _two_classes(context: Context, tally: Tally, positive: int) -> Details:
    task, ranking = tally.task, tally.ranking(positive)
    span = curves.score_range(ranking, task.kind == "probability", task.threshold)
    grid, fine = curves.round_grid(*span, 20), curves.round_grid(*span, 100)
    outcomes = ranking.outcomes(fine)
    steps = grid[(grid > 0) & (grid < 1)] if task.kind == "probability" else grid
    if len(levels := _few_levels(ranking)):
        steps, grid = levels, np.arange(levels[0] - 0.5, levels[-1] + 1)
    found: Details = {
        "distribution": _distribution(ranking, grid),
        "rates": {
            "threshold": fine.tolist(),
            **{name: drawn(thresholds.metric_at(name, outcomes, task)) for name in _RATES},
        },
        "picker": _at(tally, ranking, np.union1d(steps, [] if task.threshold is None else [task.threshold]).tolist()),
    }
    if not ranking.has_both:
        return found
    goals = ["f1", "youden", *["expected_cost"] * bool(task.costs)]
    best = thresholds.best(
        thresholds.positive_thresholds(ranking, task), [thresholds.merit_of(goal, task) for goal in goals]
    )
    deciles = np.arange(1, 11) / 10
    gains = curves.gains(ranking, deciles)
    found |= class_curves(ranking) | {
        "candidates": dict(
            zip(goals, _at(tally, ranking, [_plainest(ranking, cut) for cut in best if cut is not None]), strict=True)
        ),
        "gains": {"share": deciles.tolist(), "captured": gains.tolist(), "lift": (gains / deciles).tolist()},
    }
    found["roc"]["band"] = _band(context, tally, ranking, positive)
    return found | ({"decision": _decision_curve(tally, ranking)} if task.has_probabilities else {})


def _few_levels(ranking: Ranking) -> Array:
    """The distinct scores, if they are a short scale of whole numbers, such as 1 to 10."""
    marks = np.unique(np.concatenate([side.quantiles(np.linspace(0, 1, 200)) for side in ranking.sides]))
    return marks if len(marks) > 2 and marks[-1] - marks[0] <= 20 and (marks == marks.round()).all() else marks[:0]


def _plainest(ranking: Ranking, threshold: float) -> float:
    """The number with the fewest digits that flags the same rows, so that it can be copied into a spec."""
    shorter = np.array([float(f"{threshold:.{digits}g}") for digits in range(1, 18)])
    magnitude = np.floor(np.log10(abs(threshold) or 1)) - np.arange(17)
    lower = np.array([float(f"{value:.{digits}g}") for digits, value in enumerate(shorter - 10.0**magnitude, 1)])
    tried = np.column_stack([shorter, lower]).ravel()
    tried = tried[np.isfinite(tried)]  # the largest floats round to infinity
    same = (ranking.outcomes(tried) == ranking.outcomes(np.array([threshold]))).all(axis=0)
    return float(tried[same.argmax()])


def _at(tally: Tally, ranking: Ranking, cuts: list[float]) -> list[Details]:
    outcomes = ranking.outcomes(np.array(cuts))
    names = [*_RATES, "accuracy", *["expected_cost"] * bool(tally.task.costs)]
    values = {name: thresholds.metric_at(name, outcomes, tally.task).tolist() for name in names}
    counts = (outcomes.T * row_scale(tally)).tolist()
    return [
        {
            "threshold": cut,
            **dict(zip(("tp", "fp", "fn", "tn"), map(whole_if_possible, counts[index]), strict=True)),
            **{name: None if np.isnan(column[index]) else column[index] for name, column in values.items()},
        }
        for index, cut in enumerate(cuts)
    ]


def _band(context: Context, tally: Tally, ranking: Ranking, positive: int) -> Details:
    sizes = np.array([side.size for side in ranking.sides])
    if tally.grouped:
        # The groups cost the curve as much precision as they cost its area.
        area = tally.area("roc_auc", positive)
        assert isinstance(area, Statistic)
        independent = RocArea(ranking).value_and_variance[1]
        sizes = np.clip(
            sizes * independent / (area.variance or np.inf), tally.confusion.class_sizes[:, positive], sizes
        )
    x, low, high = curves.roc_band(curves.roc(ranking, 4 * _POINTS), tuple(sizes), critical(context.spec.confidence))
    return {"x": drawn(x), "low": drawn(low), "high": drawn(high)}


def _decision_curve(tally: Tally, ranking: Ranking) -> Details:
    share = ranking.positives.total / ranking.total
    used = 0.5 if tally.task.threshold is None else float(tally.task.probability(tally.task.threshold))
    risks = curves.round_grid(0, min(0.98, max(8 * share, 1.5 * used)), 50)[1:]
    risks = risks[risks < 1]
    odds = risks / (1 - risks)
    hits, false_alarms, _, _ = ranking.outcomes(np.log(odds) if tally.task.kind == "logit" else risks) / ranking.total
    return {
        "threshold": risks.tolist(),
        "model": drawn(hits - odds * false_alarms),
        "all": drawn(share - odds * (1 - share)),
    }
