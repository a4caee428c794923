"""Curves read off a ranking, at few enough points to draw. The metrics never use these."""

import bisect
import math

import numpy as np

from reportgen.stats.intervals import wilson
from reportgen.stats.ranking import Ranking, Side
from reportgen.stats.sample import Array

_FARTHEST_DRAWN = 1e290  # leaves room to take an axis's length and to round its ticks


def _marks(side: Side, points: int) -> Array:
    if len(side) <= 2 * points:
        return side.scores
    return side.quantiles(np.concatenate([np.linspace(0, 1, points), 1 - np.geomspace(1e-4, 1 / points, 8)]))


def drawn_outcomes(ranking: Ranking, points: int) -> Array:
    """TP, FP, FN and TN from flagging nothing to flagging everything, on both sides of each tie that is drawn."""
    marks = np.concatenate([_marks(side, points) for side in ranking.sides])
    ties = marks[
        sum(side.scores.searchsorted(marks, "right") - side.scores.searchsorted(marks) for side in ranking.sides) > 1
    ]
    outcomes = ranking.outcomes(np.unique(np.concatenate([marks, np.nextafter(ties, np.inf), [np.inf]]))[::-1])
    return outcomes[:, np.append(True, np.diff(outcomes).any(axis=0))]


def roc(ranking: Ranking, points: int) -> tuple[Array, Array]:
    hits, false_alarms, _, _ = drawn_outcomes(ranking, points)
    return false_alarms / ranking.negatives.total, hits / ranking.positives.total


def precision_recall(ranking: Ranking, points: int) -> tuple[Array, Array]:
    hits, false_alarms, _, _ = drawn_outcomes(ranking, points)[:, 1:]
    precision = hits / (hits + false_alarms)
    return np.append(0, hits / ranking.positives.total), np.append(precision[0], precision)


def height(x: Array, curve: tuple[Array, Array]) -> Array:
    """The ROC curve at these false positive rates; where it is vertical, its top."""
    return np.interp(x + 1e-12, *curve)


def roc_band(curve: tuple[Array, Array], sizes: tuple[float, float], z: float) -> tuple[Array, Array, Array]:
    """A pointwise band: Wilson's limits for the true positive rate, joined with those that the false one implies."""
    x = np.linspace(0, 1, 41) ** 2
    y = height(x, curve)
    (y_low, y_high), (x_low, x_high) = wilson(y, sizes[0], z), wilson(x, sizes[1], z)
    low = y - np.hypot(y - y_low, y - height(x_low, curve))
    high = y + np.hypot(y_high - y, height(x_high, curve) - y)
    return x, np.minimum.accumulate(low[::-1])[::-1].clip(0, 1), np.maximum.accumulate(high).clip(0, 1)


def gains(ranking: Ranking, shares: Array) -> Array:
    """The share of positives among the top-scored share of rows. A tie is entered evenly."""
    positives, negatives, found = ranking.positives, ranking.negatives, []

    def unflagged(index: int) -> float:
        score = positives.scores[index]
        return ranking.total - positives.reaching(score) - negatives.reaching(score)

    for share in shares:
        place = bisect.bisect_right(range(len(positives)), (1 - share) * ranking.total, key=unflagged)
        score = positives.scores[max(place - 1, 0)]
        hits, false_alarms, _, _ = ranking.outcomes(np.array([np.nextafter(score, np.inf), score]))
        found.append(np.interp(share * ranking.total, hits + false_alarms, hits))
    return np.array(found) / positives.total


def round_grid(low: float, high: float, steps: int) -> Array:
    """At most about `steps` round numbers that cover the range."""
    rough = max(high / steps - low / steps, 1e-9 * max(abs(low), abs(high))) or 1 / steps
    power = math.floor(math.log10(max(rough, 1e-300)))
    step = next(factor for factor in (1, 2, 2.5, 5, 10) if factor * 10.0**power >= rough * (1 - 1e-9)) * 10.0**power
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return np.array([float(f"{index * step:.12g}") for index in range(first, max(last, first + 1) + 1)])


def score_range(ranking: Ranking, is_probability: bool, threshold: float | None) -> tuple[float, float]:
    """Where the scores lie, give or take outliers. Probabilities keep 0 to 1 unless all are small."""
    ends = [end for side in ranking.sides for end in side.quantiles(np.array([0.01, 0.99]))]
    ends += [] if threshold is None else [threshold]
    if is_probability:
        return 0.0, 1.0 if max(ends) > 0.4 or max(ends) <= 0 else float(max(ends))
    low, high = np.clip([min(ends), max(ends)], -_FARTHEST_DRAWN, _FARTHEST_DRAWN)
    return float(low), float(high)


def histogram(side: Side, edges: Array) -> Array:
    """Shares by bin; the outer bins also take what lies beyond them."""
    return -np.diff(np.concatenate([[side.total], side.reaching(edges[1:-1]), [0]])) / side.total
