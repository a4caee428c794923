"""Choose a threshold from a ranking."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from reportgen.stats import rates
from reportgen.stats.metrics import METRICS
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array, Task

Merit = Callable[[Array, Array], Array]  # of thresholds and their TP, FP, FN and TN; NaN or -inf rules one out


def metric_at(name: str, outcomes: Array, task: Task) -> Array:
    with np.errstate(invalid="ignore", divide="ignore"):
        if name == "youden":
            return rates.RECALL.of_counts(outcomes) - rates.FALSE_POSITIVE_RATE.of_counts(outcomes)
        compute = METRICS[name].at_thresholds
        assert compute
        return compute(outcomes, task)


def merit_of(name: str, task: Task) -> Merit:
    sign = 1 if name == "youden" else METRICS[name].merit(1.0)
    return lambda thresholds, outcomes: sign * metric_at(name, outcomes, task)


def _flag_nothing(ranking: Ranking, task: Task) -> Iterator[tuple[Array, Array]]:
    """A threshold above every score, unless the top one is the largest float."""
    top = max(side.scores[-1] for side in ranking.sides)
    above = np.array([1.0 if task.kind == "probability" and top < 1 else np.nextafter(top, np.inf)])
    if np.isfinite(above[0]):
        yield above, ranking.outcomes(above)


def every_threshold(ranking: Ranking, task: Task) -> Iterator[tuple[Array, Array]]:
    levels = np.unique(np.concatenate([side.scores for side in ranking.sides]))
    for block in np.array_split(levels, math.ceil(len(levels) / 2**14)):
        yield block, ranking.outcomes(block)
    yield from _flag_nothing(ranking, task)


def positive_thresholds(ranking: Ranking, task: Task) -> Iterator[tuple[Array, Array]]:
    """Enough for any goal that a false positive never helps: its best threshold is some positive's score."""
    positives, negatives = ranking.positives, ranking.negatives
    for steps in ranking.steps():
        misses, cleared = positives.weight(steps.positives[:-1]), negatives.weight(steps.below[:-1])
        yield steps.levels, np.array([positives.total - misses, negatives.total - cleared, misses, cleared])
    yield from _flag_nothing(ranking, task)


def best(candidates: Iterator[tuple[Array, Array]], merits: Sequence[Merit]) -> list[float | None]:
    """For each merit the highest of its best thresholds, or None if it rules them all out."""
    leaders: list[tuple[float, float | None]] = [(-math.inf, None)] * len(merits)
    for thresholds, outcomes in candidates:
        for index, merit in enumerate(merits):
            values = merit(thresholds, outcomes)
            top = float(np.fmax.reduce(values))
            slack = 1e-13 * abs(top)
            if top > -math.inf and top >= leaders[index][0] - slack:
                leaders[index] = top, float(thresholds[np.flatnonzero(values >= top - slack)[-1]])
    return [threshold for _, threshold in leaders]
