"""What a probability of exactly 0 or 1 stands for, when scores are rounded or are shares of a few votes."""

import numpy as np

from reportgen.stats.intervals import Interval
from reportgen.stats.losses import EPSILON
from reportgen.stats.ranking import Ranking, Side
from reportgen.stats.sample import Array

_NEIGHBOURS = 12  # distinct scores of each class that must lie on the grid
_DECIMAL_GRIDS = (10, 100, 1000, 10_000)  # in steps from 0 to 1
_TOLERANCE = 1e-7  # covers scores that were saved as float32
_MOST_HIDDEN = 0.05  # a grid coarser than one decimal does not excuse more than one decimal does

UNROUNDED = Interval(EPSILON, 1 - EPSILON)
ALLOWED_FOR = ", rounding allowed for"  # ends the name of every method whose numbers this changes


def meant_extremes(ranking: Ranking) -> Interval:
    """Return the chances that probabilities of 0 and of 1 stand for; `UNROUNDED` if they are to be taken literally.

    Saved to two decimals, 0 is any chance below 0.005. Of those, the one that best explains its rows is returned.
    """
    low = _hidden_chance(ranking, end=0.0, surprises=ranking.positives)
    high = 1 - _hidden_chance(ranking, end=1.0, surprises=ranking.negatives)
    return Interval(low, high)


def _hidden_chance(ranking: Ranking, end: float, surprises: Side) -> float:
    """Return the share of surprises among the rows scored `end`, as far as rounding can account for it."""
    surprising = _weight_at(surprises, end)
    if not surprising:
        return EPSILON
    steps = _grid_steps(np.unique(np.concatenate([_nearest_distances(side, end) for side in ranking.sides])))
    if steps is None:
        return EPSILON
    share = surprising / sum(_weight_at(side, end) for side in ranking.sides)
    return max(min(share, 0.5 / steps, _MOST_HIDDEN), EPSILON)


def _weight_at(side: Side, score: float) -> float:
    first, last = side.scores.searchsorted(score, "left"), side.scores.searchsorted(score, "right")
    return float(side.weight_before(last) - side.weight_before(first))


def _nearest_distances(side: Side, end: float) -> Array:
    """Return how far from `end` the nearest distinct scores between 0 and 1 are, without a pass over the rows."""
    scores = side.scores[side.scores.searchsorted(0.0, "right") : side.scores.searchsorted(1.0, "left")]
    nearest: list[float] = []
    while len(scores) and len(nearest) < _NEIGHBOURS:
        if end == 0:
            nearest.append(scores[0])
            scores = scores[scores.searchsorted(scores[0], "right") :]
        else:
            nearest.append(scores[-1])
            scores = scores[: scores.searchsorted(scores[-1], "left")]
    return np.abs(np.array(nearest, float) - end)


def _grid_steps(distances: Array) -> int | None:
    """Return the steps from 0 to 1 of the coarsest grid that holds these ascending distances, or None if none does."""
    if not len(distances) or distances[0] < _TOLERANCE or distances[-1] > 1 - _TOLERANCE:
        return None  # rounding leaves nothing so near to 0 or 1
    gaps = np.diff(distances, prepend=0)
    smallest_gap = gaps[gaps >= _TOLERANCE].min()
    voters = min(round(1 / smallest_gap), _DECIMAL_GRIDS[-1])
    for steps in sorted({voters, *_DECIMAL_GRIDS}):
        if np.abs(distances - np.round(distances * steps) / steps).max() < _TOLERANCE:
            return steps
    return None
