"""A statistic with its uncertainty, and the interval formulas that they share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np

from reportgen.stats.sample import Array, Sample, Units, dot, expit

Interval = tuple[float, float]


@dataclass(frozen=True)
class Undefined:
    reason: str


@dataclass(frozen=True)
class Statistic:
    value: float
    variance: float
    size: float  # the effective number of independent rows or groups that the value rests on
    method: str
    limits: Callable[[float], Interval]  # of the critical value
    influence: Callable[[Sample], Array] | None = None  # the value's derivative by each row's weight
    by_cell: bool = False  # the influence depends on the actual and predicted class alone

    def interval(self, confidence: float, grouped: bool = False) -> Interval:
        # Few groups widen the interval, though less than a plain t would: each method is cautious already.
        low, high = self.limits(critical(confidence, 3 * self.size if grouped else None))
        return float(min(low, self.value)), float(max(high, self.value))


Measure = Statistic | Undefined


@cache
def _normal_critical(confidence: float) -> float:
    return NormalDist().inv_cdf(0.5 + confidence / 2)


def critical(confidence: float, degrees: float | None = None) -> float:
    """The two-sided normal quantile, or Student's when degrees of freedom are given."""
    if degrees is None:
        return _normal_critical(confidence)
    from scipy.special import stdtrit

    return float(stdtrit(max(degrees, 1), 0.5 + confidence / 2))


def two_sided_p(score: float, degrees: float | None = None) -> float:
    if degrees is None:
        return math.erfc(abs(score) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(max(degrees, 1), -abs(score)))


def wilson(share: Any, size: Any, z: float) -> tuple[Any, Any]:
    """Wilson's score interval, for numbers or arrays. A share of 0 or 1 is its own limit, exactly."""
    pull = z * z / size
    spread = (pull * share * (1 - share) + pull * pull / 4) ** 0.5
    return share**2 / (share + pull / 2 + spread), 1 - (1 - share) ** 2 / (1 - share + pull / 2 + spread)


def wald(value: float, variance: float, z: float) -> Interval:
    return value - z * math.sqrt(variance), value + z * math.sqrt(variance)


def logit_wald(share: float, variance: float, z: float) -> Interval:
    if not 1e-12 < share < 1 - 1e-12:
        return share, share
    low, high = wald(math.log(share / (1 - share)), variance / (share * (1 - share)) ** 2, z)
    return float(expit(low)), float(expit(high))


def difference_limits(first: tuple[float, float, float], second: tuple[float, float, float]) -> Interval:
    """Newcombe's interval for the difference of two independent (value, low, high) estimates."""
    gap = first[0] - second[0]
    return (
        gap - math.hypot(first[0] - first[1], second[2] - second[0]),
        gap + math.hypot(first[2] - first[0], second[0] - second[1]),
    )


def trusted_size(share: float, variance: float, cautious_size: float, evidence: float) -> float:
    """The binomial size with this variance, drawn to a cautious one when few units (`evidence`) show the variance."""
    if evidence <= 0 or not 0 < share < 1:
        return cautious_size
    doubt = 9 / (evidence**2 + 9)
    return 1 / ((1 - doubt) * variance / (share * (1 - share)) + doubt / cautious_size)


@dataclass(frozen=True)
class Ratio:
    """Sums, over independent units, of a numerator and a denominator and of their products. Ratios add."""

    top: float
    bottom: float
    top_top: float
    top_bottom: float
    bottom_bottom: float

    @classmethod
    def mean_of(cls, values: Array, units: Units) -> "Ratio":
        if units.group is not None:
            top, bottom = units.by_group(values), units.by_group(np.ones(len(values)))
            return cls(float(top.sum()), float(bottom.sum()), dot(top, top), dot(top, bottom), dot(bottom, bottom))
        total = units.total(values)
        if units.weight is None or units.square is None:
            return cls(total, len(values), dot(values, values), total, len(values))
        scaled = values * units.square
        return cls(
            total, float(units.weight.sum()), dot(scaled, values), float(scaled.sum()), float(units.square.sum())
        )

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def value(self) -> float:
        return self.top / self.bottom

    @property
    def variance(self) -> float:
        value = self.value
        return max(self.top_top - 2 * value * self.top_bottom + value**2 * self.bottom_bottom, 0) / self.bottom**2

    @property
    def units(self) -> float:
        """Kish's effective number of units."""
        return self.bottom**2 / self.bottom_bottom

    @property
    def binomial_size(self) -> float:
        """For a proportion: the number of independent, equally weighted rows that would be as precise."""
        miss_miss = self.bottom_bottom - 2 * self.top_bottom + self.top_top
        if self.top_top <= 0 or miss_miss <= 0:
            return self.units
        rarer = min(self.top**2 / self.top_top, (self.bottom - self.top) ** 2 / miss_miss)
        return trusted_size(self.value, self.variance, self.units, rarer)


def proportion(ratio: Ratio, influence: Callable[[Sample], Array] | None = None, by_cell: bool = False) -> Statistic:
    share, size = min(max(ratio.value, 0.0), 1.0), ratio.binomial_size
    variance = share * (1 - share) / size
    return Statistic(share, variance, ratio.units, "Wilson", lambda z: wilson(share, size, z), influence, by_cell)
