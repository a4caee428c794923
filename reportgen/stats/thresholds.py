"""Choose a threshold from a ranking."""

import math
from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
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


class ScoreGap(NamedTuple):
    """The two scores between which a threshold lies. Without a row on one side, that end is infinite."""

    highest_cleared: float
    lowest_flagged: float

    @classmethod
    def around(cls, threshold: float, scores: Array) -> "ScoreGap":
        """Return the gap of the thresholds that flag the same of these scores as this one does."""
        return cls.between(scores, scores >= threshold)

    @classmethod
    def between(cls, scores: Array, is_flagged: Array) -> "ScoreGap":
        """Return the gap between the flagged rows' scores and the others'. It runs backwards if they overlap."""
        return cls(
            float(scores.max(where=~is_flagged, initial=-np.inf)), float(scores.min(where=is_flagged, initial=np.inf))
        )

    @property
    def is_one_cut_off(self) -> bool:
        """Whether there are rows on both sides, and no cleared row scores above a flagged one."""
        return -math.inf < self.highest_cleared <= self.lowest_flagged < math.inf

    def within(self, other: "ScoreGap") -> "ScoreGap":
        """Return the gap for the rows of both."""
        return ScoreGap(
            max(self.highest_cleared, other.highest_cleared), min(self.lowest_flagged, other.lowest_flagged)
        )

    def shortest(self, near: float) -> float:
        """Return the number of fewest digits that flags the same rows as `near`, which lies in the gap, does."""
        exact = Decimal(near)
        tried = [0.0]
        for digits in range(1, 18):
            neighbours = (float(Context(digits, rounding).plus(exact)) for rounding in (ROUND_FLOOR, ROUND_CEILING))
            tried += sorted(neighbours, key=lambda number: abs(number - near))
        return next((number for number in tried if self._holds(number)), near)

    def _holds(self, threshold: float) -> bool:
        # A score that was saved in single precision as equal to a threshold is flagged by it.
        with np.errstate(over="ignore"):
            reaches_a_cleared_row = float(np.float32(threshold)) == self.highest_cleared
        is_inside = self.highest_cleared < threshold <= self.lowest_flagged
        return is_inside and math.isfinite(threshold) and not reaches_a_cleared_row


def gap_in(ranking: Ranking, threshold: float) -> ScoreGap:
    """Return the gap of the thresholds that flag the same of a ranking's rows as this one does."""
    neighbours = []
    for side in ranking.sides:
        place = int(side.scores.searchsorted(threshold))
        neighbours.append(side.scores[max(place - 1, 0) : place + 1])
    return ScoreGap.around(threshold, np.concatenate(neighbours))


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
