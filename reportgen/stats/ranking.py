"""A score column sorted once, per class: what every curve and threshold reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.stats.sample import BLOCK, Array, Numbers, Units


def _running(values: Array) -> Array:
    total = np.zeros(len(values) + 1)
    np.cumsum(values, out=total[1:])
    return total


def _run_starts(ordered: Array) -> Array:
    """Return where each run of equal values begins."""
    is_new = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    return np.flatnonzero(is_new)


def _reversed(running: Array | None) -> Array | None:
    """Return a running sum as it would be from the other end."""
    return None if running is None else running[-1] - running[::-1]


@dataclass(frozen=True)
class BinSums:
    """Sums over the rows in each bin of scores. Each array has shape (bins,)."""

    weight: Array
    square: Array  # of the squared weights
    score_sum: Array  # of weight * score


@dataclass(frozen=True)
class Side:
    """One class's scores in ascending order, shape (n,).

    The running sums of weight and of squared weight start at 0 and have shape (n + 1,). None means weights of 1.
    """

    scores: Array
    running_weight: Array | None = None
    running_square: Array | None = None

    @classmethod
    def of(cls, scores: Array, units: Units, is_member: Array) -> "Side":
        """Return the side of the member rows that have any weight."""
        if units.weight is None or units.square is None:
            chosen = scores[is_member]
            chosen.sort()
            return cls(chosen)
        rows = np.flatnonzero(is_member & (units.weight > 0))
        rows = rows[np.argsort(scores[rows])]
        running_weight = _running(units.weight[rows])
        running_square = _running(units.square[rows]) if units.weighted else running_weight
        return cls(scores[rows], running_weight, running_square)

    @classmethod
    def merged(cls, sides: list["Side"]) -> "Side":
        """Return the sum of several sides, with one entry for each distinct score."""
        scores, index = np.unique(np.concatenate([side.scores for side in sides]), return_inverse=True)
        weights = np.concatenate([side.weights() for side in sides])
        squares = np.concatenate([side.squares() for side in sides])
        return cls(scores, _running(np.bincount(index, weights)), _running(np.bincount(index, squares)))

    def __len__(self) -> int:
        return len(self.scores)

    def weight_before(self, places: Numbers) -> Numbers:
        """Return the weight of the entries before each place."""
        return places * 1.0 if self.running_weight is None else self.running_weight[places]

    def square_before(self, places: Numbers) -> Numbers:
        """Return the sum of the squared weights before each place."""
        return places * 1.0 if self.running_square is None else self.running_square[places]

    def weights(self) -> Array:
        """Return each entry's weight, shape (n,)."""
        return np.ones(len(self)) if self.running_weight is None else np.diff(self.running_weight)

    def squares(self) -> Array:
        """Return each entry's squared weight, shape (n,)."""
        return np.ones(len(self)) if self.running_square is None else np.diff(self.running_square)

    @cached_property
    def total(self) -> float:
        """The sum of the weights."""
        return float(self.weight_before(len(self)))

    @property
    def total_square(self) -> float:
        """The sum of the squared weights."""
        return float(self.square_before(len(self)))

    @property
    def size(self) -> float:
        """Kish's effective number of rows."""
        return self.total**2 / self.total_square

    def reaching(self, thresholds: Numbers) -> Numbers:
        """Return the weight with score >= each threshold."""
        return self.total - self.weight_before(np.searchsorted(self.scores, thresholds))

    def quantiles(self, shares: Array) -> Array:
        """Return the score at each share of the weight, without interpolation."""
        places: Array = shares * self.total
        if self.running_weight is not None:
            places = np.searchsorted(self.running_weight, places, "right") - 1
        return self.scores[np.clip(places.astype(np.int64), 0, len(self) - 1)]

    def bins(self, cuts: Array) -> BinSums:
        """Return the sums in the len(cuts) + 1 bins that the cuts close from above."""
        edges = np.concatenate([[0], np.searchsorted(self.scores, cuts, "right"), [len(self)]])
        filled = np.flatnonzero(np.diff(edges))
        weighted_scores = self.scores if self.running_weight is None else self.scores * self.weights()
        score_sum = np.zeros(len(cuts) + 1)
        score_sum[filled] = np.add.reduceat(weighted_scores, edges[filled])
        weight, running_square = np.diff(self.weight_before(edges)), self.square_before(edges)
        # After a huge weight, a running sum can round a small one's square away.
        least_square = np.where(weight > 0, np.spacing(running_square[1:]), 0.0)
        return BinSums(weight, np.maximum(np.diff(running_square), least_square), score_sum)

    def negated(self) -> "Side":
        """Return the same rows with their scores negated."""
        return Side(-self.scores[::-1], _reversed(self.running_weight), _reversed(self.running_square))


@dataclass(frozen=True)
class Steps:
    """Some consecutive distinct scores of the positives (levels), and where they fall in each side.

    `levels` and `through` have shape (levels,), and the other two (levels + 1,).
    """

    levels: Array
    positives: Array  # places before each level, and after the last
    below: Array  # the negatives' places before each level, and before the level after the last
    through: Array  # the negatives' places after each level


@dataclass(frozen=True)
class Ranking:
    """The sorted scores of one class's rows, and of all the others."""

    positives: Side
    negatives: Side

    @classmethod
    def of(cls, scores: Array, is_positive: Array, units: Units) -> "Ranking":
        """Return the ranking of rows. Both arrays have shape (rows,)."""
        return cls(Side.of(scores, units, is_positive), Side.of(scores, units, ~is_positive))

    @classmethod
    def merged(cls, parts: list["Ranking"]) -> "Ranking":
        """Return the ranking of all the parts' rows together."""
        return cls(Side.merged([part.positives for part in parts]), Side.merged([part.negatives for part in parts]))

    @property
    def sides(self) -> list[Side]:
        """The sides that have rows."""
        return [side for side in (self.positives, self.negatives) if len(side)]

    @property
    def has_both(self) -> bool:
        """Whether there are positives and negatives, without which no area is defined."""
        return len(self.sides) == 2

    @property
    def total(self) -> float:
        """The weight of all the rows."""
        return self.positives.total + self.negatives.total

    def mapped(self, monotone: Callable[[Array], Array]) -> "Ranking":
        """Return the same rows, with their scores put through a function that keeps their order."""
        return Ranking(*(replace(side, scores=monotone(side.scores)) for side in (self.positives, self.negatives)))

    def flipped(self) -> "Ranking":
        """Return the other class's ranking, by the negated scores."""
        return Ranking(self.negatives.negated(), self.positives.negated())

    def outcomes(self, thresholds: Numbers) -> Array:
        """Return TP, FP, FN and TN, shape (4, thresholds), when a score that reaches the threshold is flagged."""
        hits, false_alarms = self.positives.reaching(thresholds), self.negatives.reaching(thresholds)
        return np.array([hits, false_alarms, self.positives.total - hits, self.negatives.total - false_alarms])

    def steps(self) -> Iterator[Steps]:
        """Yield the levels from the lowest, in runs short enough to stay in the processor's cache."""
        positives, negatives, start = self.positives.scores, self.negatives.scores, 0
        while start < len(positives):
            last_level = positives[min(start + BLOCK // 4, len(positives)) - 1]
            stop = int(positives.searchsorted(last_level, "right"))  # a tie is never split
            first = start + _run_starts(positives[start:stop])
            levels = positives[first]
            next_level = positives[stop] if stop < len(positives) else np.inf
            low, high = negatives.searchsorted([levels[0], next_level])
            window = negatives[low:high]
            below = window.searchsorted(levels)
            has_ties = len(window) and (window.take(below, mode="clip") == levels).any()
            through = window.searchsorted(levels, "right") if has_ties else below
            yield Steps(levels, np.append(first, stop), np.append(low + below, high), low + through)
            start = stop
