"""ROC AUC and average precision of one ranking, with each row's influence on them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.intervals import Interval, Statistic, logit_wald, trusted_size, wilson
from reportgen.stats.ranking import Ranking, Steps
from reportgen.stats.sample import BLOCK, Array, dot


@dataclass(frozen=True)
class Terms:
    """For a run of steps: their part of the area, and the raw influence of a row at or just above each."""

    area: float
    positive: Array
    tied_negative: Array
    negative_above: Array
    self_credit: float = 0.0


@dataclass(frozen=True)
class Area:
    """An area whose influence is (raw - centre) * scale; negatives below every positive have raw 0."""

    ranking: Ranking

    def terms(self) -> Iterator[tuple[Steps, Terms]]:
        raise NotImplementedError

    def centres_and_scales(self, value: float) -> tuple[Interval, Interval]:
        """For the positives, then the negatives."""
        raise NotImplementedError

    @cached_property
    def value_and_variance(self) -> tuple[float, float]:
        """The variance is for independent rows."""
        sides = self.ranking.positives, self.ranking.negatives
        value, moments = 0.0, np.zeros((2, 2))
        for steps, terms in self.terms():
            value += terms.area
            own, below, through = sides[0].square(steps.positives), *map(sides[1].square, (steps.below, steps.through))
            for side, raw, square in (
                (0, terms.positive, own[1:] - own[:-1]),
                (1, terms.tied_negative, through - below[:-1]),
                (1, terms.negative_above, below[1:] - through),
            ):
                square *= raw
                moments[side] += square.sum(), dot(square, raw)
        value = 1.0 if value > 1 - 1e-14 else value
        variance = sum(
            scale**2 * max(second - 2 * centre * first + centre**2 * side.square(len(side)), 0)
            for side, (first, second), (centre, scale) in zip(
                sides, moments, self.centres_and_scales(value), strict=True
            )
        )
        return value, float(variance)

    @cached_property
    def raw_by_slot(self) -> Array:
        """Three rows (negative, tied negative, positive) by the number of levels that a score reaches."""
        parts = [np.array([terms.negative_above, terms.tied_negative, terms.positive]) for _, terms in self.terms()]
        return np.concatenate([np.zeros((3, 1)), *parts], axis=1)

    def influence(self, slots: Array) -> Array:
        positive, negative = self.centres_and_scales(self.value_and_variance[0])
        centres, scales = np.array([negative, negative, positive]).T
        return ((self.raw_by_slot - centres[:, None]) * scales[:, None]).take(slots)


def slots_of(ranking: Ranking, scores: Array, is_positive: Array) -> Array:
    """Each row's place in the flattened `Area.raw_by_slot`."""
    levels = np.unique(ranking.positives.scores)
    if len(levels) > BLOCK:
        # Searching in order is several times faster once the levels outgrow the cache.
        order = np.argsort(scores)
        slots = np.empty(len(scores), np.intp)
        slots[order] = levels.searchsorted(scores[order], "right")
    else:
        slots = levels.searchsorted(scores, "right")
    tied = np.flatnonzero(np.append(np.nan, levels).take(slots) == scores)
    slots[tied] += (len(levels) + 1) * (1 + is_positive[tied])
    return slots


class RocArea(Area):
    def terms(self) -> Iterator[tuple[Steps, Terms]]:
        positives, negatives = self.ranking.positives, self.ranking.negatives
        for steps in self.ranking.steps():
            share = positives.weight(steps.positives) / positives.total
            beaten = (negatives.weight(steps.below[:-1]) + negatives.weight(steps.through)) / (2 * negatives.total)
            yield steps, Terms(dot(share[1:] - share[:-1], beaten), beaten, (share[:-1] + share[1:]) / 2, share[1:])

    def centres_and_scales(self, value: float) -> tuple[Interval, Interval]:
        # DeLong's variances are sample variances, with n - 1 below the line.
        positive, negative = (math.sqrt(side.size / max(side.size - 1, 1)) / side.total for side in self.ranking.sides)
        return (value, positive), (1 - value, -negative)


@dataclass(frozen=True)
class PrecisionArea(Area):
    unseen: float = 0.0  # the mass of imagined negatives that outrank every row

    def optimism(self) -> float:
        """Negatives that weigh more than the positives are thinly sampled, and mostly absent from the top ranks."""
        positive, negative = (side.total / side.size for side in self.ranking.sides)
        if negative < 1.5 * positive:
            return 0.0
        cautious = PrecisionArea(self.ranking, (negative - positive) / 2)
        return self.value_and_variance[0] - cautious.value_and_variance[0]

    def self_credit(self) -> float:
        """The bias from each positive's counting towards its own precision. An average over classes keeps it all."""
        return sum(terms.self_credit for _, terms in self.terms()) / self.ranking.positives.size

    def terms(self) -> Iterator[tuple[Steps, Terms]]:
        positives, negatives = self.ranking.positives, self.ranking.negatives
        gain = loss = np.zeros(1)
        for steps in self.ranking.steps():
            before = positives.weight(steps.positives)
            mass, hits = before[1:] - before[:-1], positives.total - before[:-1]
            false_alarms = (negatives.total + self.unseen) - negatives.weight(steps.below[:-1])
            flagged = np.maximum(hits + false_alarms, 1e-300)
            precision, leverage = hits / flagged, mass / flagged
            gain, loss = gain[-1] + leverage.cumsum(), loss[-1] + (leverage * precision).cumsum()
            area, credit = dot(mass, precision) / positives.total, dot(leverage, 1 - precision)
            yield steps, Terms(area, precision + gain - loss, loss, loss, credit)

    def centres_and_scales(self, value: float) -> tuple[Interval, Interval]:
        total = self.ranking.positives.total
        return (value, 1 / total), (0.0, -1 / total)


def auc_statistic(value: float, variance: float, size: float) -> Statistic:
    """`size` is 1 / (1 / positives + 1 / negatives), in effective units."""

    def limits(z: float) -> Interval:
        cautious = variance * (1 + min(1 / size, 0.04))  # the variance is itself an estimate
        delong = logit_wald(value, cautious, z)
        # A small sample that happens to lack bad rows understates its variance; this bound fades as rows grow.
        small = wilson(value, size * (3.75 + size / 20) if variance > 1e-20 else 3 * size, z)
        # No sample may look surer than a perfect one, whose limit is a score bound.
        perfect = wilson(1.0, 3 * size, z)[0]
        return min(delong[0], small[0], perfect), max(delong[1], small[1], 1 - perfect)

    return Statistic(value, variance, size, "DeLong, logit scale", limits)


def precision_statistic(value: float, variance: float, size: float, optimism: float = 0.0) -> Statistic:
    """`size` is the effective number of positives."""
    binomial = trusted_size(value, variance * (1 + min(3 / size, 0.15)), size, size * min(value, 1 - value))

    def limits(z: float) -> Interval:
        return wilson(max(value - optimism, 0), binomial, z)[0], wilson(value, binomial, z)[1]

    return Statistic(value, variance, size, "delta method, score interval", limits)
