"""ROC AUC and average precision of one ranking, with each row's influence on them.

A row's influence depends only on its class and on where its score falls among the positives' distinct scores (the
levels). So one walk up the levels gives the area and its variance, and no row need be looked at.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats.ranking import Ranking, Side, Steps
from reportgen.stats.sample import BLOCK, Array, dot

# The kinds of row at a level: a negative between it and the next, a negative tied with it, and a positive.
NEGATIVE_ABOVE, TIED_NEGATIVE, POSITIVE = range(3)

# Negatives count as thinly sampled from this many times a positive's weight. Tuned: a ratio a little above 1 keeps
# `optimism` away from evenly weighted classes. Without that allowance, 400 oversampled rows are covered in 79% of runs.
_HEAVY_NEGATIVES = 1.5


@dataclass(frozen=True)
class Terms:
    """For a run of levels: their part of the area, and the raw influence of each kind of row, shape (levels,)."""

    steps: Steps
    area: float
    positive: Array
    tied_negative: Array
    negative_above: Array
    self_credit: float = 0.0
    fragile_credit: float = 0.0


class Credit(NamedTuple):
    """Two parts of an average precision that come from counting each positive in the precision at its own score.

    Averaging over classes shrinks neither. `seen` is the bias where negatives outrank the positive. `fragile` is what
    one more negative above every row would add to it, which is all there is to go by for a positive at the very top.
    """

    seen: float
    fragile: float


class Scaling(NamedTuple):
    """Turns one side's raw influence into its influence: (raw - centre) * scale."""

    centre: float
    scale: float


class _ValueAndVariance(NamedTuple):
    value: float
    variance: float


@dataclass(frozen=True)
class Area(ABC):
    """An area of a ranking that has both classes. A negative below every positive has raw influence 0."""

    ranking: Ranking

    @abstractmethod
    def _terms(self) -> Iterator[Terms]:
        """Yield the terms of each run of levels, from the lowest."""

    @abstractmethod
    def _positive_scaling(self, value: float) -> Scaling: ...

    @abstractmethod
    def _negative_scaling(self, value: float) -> Scaling: ...

    @property
    def value(self) -> float:
        """The area, from 0 to 1."""
        return self._summed.value

    @property
    def variance(self) -> float:
        """The area's variance, if the rows are independent."""
        return self._summed.variance

    @cached_property
    def _summed(self) -> _ValueAndVariance:
        positives, negatives = self.ranking.positives, self.ranking.negatives
        value, positive_moments, negative_moments = 0.0, np.zeros(2), np.zeros(2)
        for terms in self._terms():
            value += terms.area
            before = positives.square_before(terms.steps.positives)
            below = negatives.square_before(terms.steps.below)
            through = negatives.square_before(terms.steps.through)
            positive_moments += _moments(terms.positive, before[1:] - before[:-1])
            negative_moments += _moments(terms.tied_negative, through - below[:-1])
            negative_moments += _moments(terms.negative_above, below[1:] - through)
        if value > 1 - 1e-14:
            value = 1.0
        from_positives = _side_variance(positives, positive_moments, self._positive_scaling(value))
        from_negatives = _side_variance(negatives, negative_moments, self._negative_scaling(value))
        return _ValueAndVariance(value, from_positives + from_negatives)

    @cached_property
    def raw_by_slot(self) -> Array:
        """Raw influences, shape (3, levels + 1): by kind of row, and by the number of levels that its score reaches."""
        parts = [np.array([terms.negative_above, terms.tied_negative, terms.positive]) for terms in self._terms()]
        return np.concatenate([np.zeros((3, 1)), *parts], axis=1)

    def influence(self, slots: Array) -> Array:
        """Return each row's influence on the area, shape (rows,), from its place as `slots_of` gives it."""
        positive, negative = self._positive_scaling(self.value), self._negative_scaling(self.value)
        centres, scales = np.array([negative, negative, positive]).T
        return ((self.raw_by_slot - centres[:, None]) * scales[:, None]).take(slots)


def _moments(raw: Array, squared_weight: Array) -> tuple[float, float]:
    """Return the sums of raw and of raw², by squared weight."""
    weighted = squared_weight * raw
    return weighted.sum(), dot(weighted, raw)


def _side_variance(side: Side, moments: Array, scaling: Scaling) -> float:
    (first, second), (centre, scale) = moments, scaling
    return float(scale**2 * max(second - 2 * centre * first + centre**2 * side.total_square, 0))


def slots_of(ranking: Ranking, scores: Array, is_positive: Array) -> Array:
    """Return each row's place in the flattened `Area.raw_by_slot`. All three arrays have shape (rows,)."""
    levels = np.unique(ranking.positives.scores)
    if len(levels) > BLOCK:
        # Searching in order is several times faster once the levels outgrow the cache.
        order = np.argsort(scores)
        slots = np.empty(len(scores), np.intp)
        slots[order] = levels.searchsorted(scores[order], "right")
    else:
        slots = levels.searchsorted(scores, "right")
    at_a_level = np.flatnonzero(np.append(np.nan, levels).take(slots) == scores)
    slots[at_a_level] += (len(levels) + 1) * np.where(is_positive[at_a_level], POSITIVE, TIED_NEGATIVE)
    return slots


class RocArea(Area):
    """ROC AUC, where a tie counts half. The raw influences are those of DeLong, DeLong and Clarke-Pearson (1988)."""

    def _terms(self) -> Iterator[Terms]:
        positives, negatives = self.ranking.positives, self.ranking.negatives
        for steps in self.ranking.steps():
            share = positives.weight_before(steps.positives) / positives.total
            below, through = negatives.weight_before(steps.below[:-1]), negatives.weight_before(steps.through)
            beaten = (below + through) / (2 * negatives.total)
            yield Terms(
                steps,
                area=dot(share[1:] - share[:-1], beaten),
                positive=beaten,
                tied_negative=(share[:-1] + share[1:]) / 2,
                negative_above=share[1:],
            )

    def _positive_scaling(self, value: float) -> Scaling:
        return Scaling(value, _sample_scale(self.ranking.positives))

    def _negative_scaling(self, value: float) -> Scaling:
        return Scaling(1 - value, -_sample_scale(self.ranking.negatives))


def _sample_scale(side: Side) -> float:
    """DeLong's variances are sample variances, with n - 1 below the line."""
    return math.sqrt(side.size / max(side.size - 1, 1)) / side.total


@dataclass(frozen=True)
class PrecisionArea(Area):
    """Average precision: the mean over positives of the precision at their score, without interpolation."""

    unseen: float = 0.0  # the weight of imagined negatives that outrank every row

    def optimism(self) -> float:
        """Return how far the value falls if about half a negative outranks every row. The rule is tuned.

        Negatives that weigh more than the positives are thinly sampled, and mostly absent from the top ranks.
        """
        positive_weight, negative_weight = (side.total / side.size for side in self.ranking.sides)
        if negative_weight < _HEAVY_NEGATIVES * positive_weight:
            return 0.0
        cautious = PrecisionArea(self.ranking, unseen=(negative_weight - positive_weight) / 2)
        return self.value - cautious.value

    def self_credit(self) -> Credit:
        """Return the bias from counting each positive in the precision at its score."""
        sums = np.sum([(terms.self_credit, terms.fragile_credit) for terms in self._terms()], axis=0)
        return Credit(*(sums / self.ranking.positives.size).tolist())

    def _terms(self) -> Iterator[Terms]:
        positives, negatives = self.ranking.positives, self.ranking.negatives
        typical_weight = positives.total / positives.size
        gain = loss = np.zeros(1)
        for steps in self.ranking.steps():
            before = positives.weight_before(steps.positives)
            weight, hits = before[1:] - before[:-1], positives.total - before[:-1]
            false_alarms = (negatives.total + self.unseen) - negatives.weight_before(steps.below[:-1])
            flagged = np.maximum(hits + false_alarms, 1e-300)
            precision, leverage = hits / flagged, weight / flagged
            # At each level that it reaches, any row adds to the flagged (a loss), and a positive to the hits (a gain).
            gain = gain[-1] + leverage.cumsum()
            loss = loss[-1] + (leverage * precision).cumsum()
            yield Terms(
                steps,
                area=dot(weight, precision) / positives.total,
                positive=precision + gain - loss,
                tied_negative=loss,
                negative_above=loss,
                self_credit=dot(leverage, 1 - precision),
                fragile_credit=dot(leverage, precision - hits / (flagged + typical_weight)),
            )

    def _positive_scaling(self, value: float) -> Scaling:
        return Scaling(value, 1 / self.ranking.positives.total)

    def _negative_scaling(self, value: float) -> Scaling:
        return Scaling(0.0, -1 / self.ranking.positives.total)
