"""Curves read off a ranking, at few enough points to draw. The metrics never use these."""

import bisect
import math
from typing import NamedTuple

import numpy as np

from reportgen.stats.intervals import Interval, wilson
from reportgen.stats.ranking import Ranking, Side
from reportgen.stats.sample import Array

_FARTHEST_DRAWN = 1e290  # leaves room to take an axis's length and to round its ticks


class CurvePoints(NamedTuple):
    """A curve's points from left to right. Both arrays have shape (points,)."""

    x: Array
    y: Array


class RocBand(NamedTuple):
    """Limits for the true positive rate at each false positive rate `x`. Each array has shape (points,)."""

    x: Array
    low: Array
    high: Array


def _marks(side: Side, points: int) -> Array:
    """Return scores that are evenly spread over a side, and closer together at its top."""
    if len(side) <= 2 * points:
        return side.scores
    return side.quantiles(np.concatenate([np.linspace(0, 1, points), 1 - np.geomspace(1e-4, 1 / points, 8)]))


def _drawn_outcomes(ranking: Ranking, points: int) -> Array:
    """TP, FP, FN and TN from flagging nothing to flagging everything, on both sides of each tie that is drawn."""
    marks = np.concatenate([_marks(side, points) for side in ranking.sides])
    entries = sum(side.scores.searchsorted(marks, "right") - side.scores.searchsorted(marks) for side in ranking.sides)
    ties = marks[entries > 1]
    outcomes = ranking.outcomes(np.unique(np.concatenate([marks, np.nextafter(ties, np.inf), [np.inf]]))[::-1])
    return outcomes[:, np.append(True, np.diff(outcomes).any(axis=0))]


def roc(ranking: Ranking, points: int) -> CurvePoints:
    """Return the true against the false positive rate, at about `points` scores of each class."""
    hits, false_alarms, _, _ = _drawn_outcomes(ranking, points)
    return CurvePoints(false_alarms / ranking.negatives.total, hits / ranking.positives.total)


def precision_recall(ranking: Ranking, points: int) -> CurvePoints:
    """Return precision against recall, at about `points` scores of each class."""
    hits, false_alarms, _, _ = _drawn_outcomes(ranking, points)[:, 1:]
    precision = hits / (hits + false_alarms)
    return CurvePoints(np.append(0, hits / ranking.positives.total), np.append(precision[0], precision))


def height(x: Array, curve: CurvePoints) -> Array:
    """Return the ROC curve at these false positive rates; where it is vertical, its top."""
    return np.interp(x + 1e-12, curve.x, curve.y)


def roc_band(curve: CurvePoints, sizes: tuple[float, float], z: float) -> RocBand:
    """Return a pointwise band, for effective `sizes` of the positives and the negatives.

    Wilson's limits for the true positive rate are joined, as a root sum of squares, with those that the false positive
    rate's limits imply. The construction is not a published one.
    """
    x = np.linspace(0, 1, 41) ** 2
    y = height(x, curve)
    positives, negatives = sizes
    y_low, y_high = wilson(y, positives, z)
    x_low, x_high = wilson(x, negatives, z)
    low = y - np.hypot(y - y_low, y - height(x_low, curve))
    high = y + np.hypot(y_high - y, height(x_high, curve) - y)
    return RocBand(x, np.minimum.accumulate(low[::-1])[::-1].clip(0, 1), np.maximum.accumulate(high).clip(0, 1))


def gains(ranking: Ranking, shares: Array) -> Array:
    """Return the share of all positives that is in each top-scored share of rows. A tie is entered evenly."""
    positives, negatives = ranking.positives, ranking.negatives

    def unflagged(index: int) -> float:
        score = positives.scores[index]
        return ranking.total - positives.reaching(score) - negatives.reaching(score)

    captured = []
    for share in shares:
        place = bisect.bisect_right(range(len(positives)), (1 - share) * ranking.total, key=unflagged)
        score = positives.scores[max(place - 1, 0)]
        hits, false_alarms, _, _ = ranking.outcomes(np.array([np.nextafter(score, np.inf), score]))
        captured.append(np.interp(share * ranking.total, hits + false_alarms, hits))
    return np.array(captured) / positives.total


def round_grid(low: float, high: float, steps: int) -> Array:
    """Return round numbers that cover the range in at most about `steps` equal steps."""
    rough = max(high / steps - low / steps, 1e-9 * max(abs(low), abs(high))) or 1 / steps
    power = math.floor(math.log10(max(rough, 1e-300)))
    step = next(factor for factor in (1, 2, 2.5, 5, 10) if factor * 10.0**power >= rough * (1 - 1e-9)) * 10.0**power
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return np.array([float(f"{index * step:.12g}") for index in range(first, max(last, first + 1) + 1)])


def score_range(ranking: Ranking, is_probability: bool, threshold: float | None) -> Interval:
    """Return where the scores lie, give or take outliers. Probabilities keep 0 to 1 unless all are small."""
    ends = [end for side in ranking.sides for end in side.quantiles(np.array([0.01, 0.99]))]
    if threshold is not None:
        ends.append(threshold)
    if is_probability:
        are_all_small = 0 < max(ends) <= 0.4
        return Interval(0.0, float(max(ends)) if are_all_small else 1.0)
    low, high = np.clip([min(ends), max(ends)], -_FARTHEST_DRAWN, _FARTHEST_DRAWN)
    return Interval(float(low), float(high))


def histogram(side: Side, edges: Array) -> Array:
    """Return the share of weight in each bin, shape (edges - 1,). The outer bins also take what lies beyond them."""
    return -np.diff(np.concatenate([[side.total], side.reaching(edges[1:-1]), [0]])) / side.total
