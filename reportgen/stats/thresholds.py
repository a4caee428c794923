"""Choose a threshold from a ranking."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.stats import rates
from reportgen.stats.metrics import METRICS
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array, Task

Merit = Callable[[Array, Array], Array]  # of thresholds and their TP, FP, FN and TN; NaN or -inf rules one out

_RUN_LENGTH = 1 << 14


class ThresholdRun(NamedTuple):
    """Ascending thresholds, shape (n,), with TP, FP, FN and TN at each, shape (4, n)."""

    thresholds: Array
    outcomes: Array


def metric_at(name: str, outcomes: Array, task: Task) -> Array:
    """Return a metric, or Youden's (1950) J, from outcomes of shape (4, thresholds). NaN is undefined."""
    with np.errstate(invalid="ignore", divide="ignore"):
        if name == "youden":
            return rates.RECALL.of_counts(outcomes) - rates.FALSE_POSITIVE_RATE.of_counts(outcomes)
        compute = METRICS[name].at_thresholds
        assert compute
        return compute(outcomes, task)


def merit_of(name: str, task: Task) -> Merit:
    """Return the merit that is highest where this metric, or `youden`, is best."""
    sign = 1 if name == "youden" else METRICS[name].merit(1.0)
    return lambda thresholds, outcomes: sign * metric_at(name, outcomes, task)


def _flag_nothing(ranking: Ranking, task: Task) -> Iterator[ThresholdRun]:
    """Yield a threshold above every score, unless the top one is the largest float."""
    top = max(side.scores[-1] for side in ranking.sides)
    above = np.array([1.0 if task.kind == "probability" and top < 1 else np.nextafter(top, np.inf)])
    if np.isfinite(above[0]):
        yield ThresholdRun(above, ranking.outcomes(above))


def every_threshold(ranking: Ranking, task: Task) -> Iterator[ThresholdRun]:
    """Yield each distinct score from the lowest, and then a threshold that flags nothing."""
    levels = np.unique(np.concatenate([side.scores for side in ranking.sides]))
    for block in np.array_split(levels, math.ceil(len(levels) / _RUN_LENGTH)):
        yield ThresholdRun(block, ranking.outcomes(block))
    yield from _flag_nothing(ranking, task)


def positive_thresholds(ranking: Ranking, task: Task) -> Iterator[ThresholdRun]:
    """Yield only the positives' scores, and then a threshold that flags nothing.

    That is enough for any goal that a false positive never helps.
    """
    positives, negatives = ranking.positives, ranking.negatives
    for steps in ranking.steps():
        misses, cleared = positives.weight_before(steps.positives[:-1]), negatives.weight_before(steps.below[:-1])
        outcomes = np.array([positives.total - misses, negatives.total - cleared, misses, cleared])
        yield ThresholdRun(steps.levels, outcomes)
    yield from _flag_nothing(ranking, task)


def best(candidates: Iterator[ThresholdRun], merits: Sequence[Merit]) -> list[float | None]:
    """Return for each merit the highest of its best thresholds, or None if it rules them all out."""
    best_merits = [-math.inf] * len(merits)
    best_thresholds: list[float | None] = [None] * len(merits)
    for thresholds, outcomes in candidates:
        for index, merit in enumerate(merits):
            values = merit(thresholds, outcomes)
            top = float(np.fmax.reduce(values))
            slack = 1e-13 * abs(top)  # merits that differ by rounding alone are tied
            if top > -math.inf and top >= best_merits[index] - slack:
                best_merits[index] = top
                best_thresholds[index] = float(thresholds[np.flatnonzero(values >= top - slack)[-1]])
    return best_thresholds
