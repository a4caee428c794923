"""A statistic with its uncertainty, and the interval formulas that statistics share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

from reportgen.stats.sample import Array, Numbers, Sample, expit

Influence = Callable[[Sample], Array]  # a statistic's derivative by each row's weight, shape (rows,)

# Tuned. Few groups widen an interval less than a plain t would, since each method is cautious already.
_DEGREES_PER_GROUP = 3
# Tuned. With this many units of evidence, an observed variance and the cautious one count equally.
_EVEN_EVIDENCE = 3


class Interval(NamedTuple):
    """A lower and an upper limit."""

    low: Numbers
    high: Numbers


@dataclass(frozen=True)
class Undefined:
    """Stands for a value that these rows do not define, and says why."""

    reason: str


@dataclass(frozen=True)
class Statistic:
    """A value, with what it takes to give its interval at any confidence and to pair it with another model's."""

    value: float
    variance: float
    size: float  # the effective number of independent rows or groups that the value rests on
    method: str
    limits: Callable[[float], Interval]  # of the critical value
    influence: Influence | None = None  # None: there is no paired test
    by_cell: bool = False  # the influence depends on the actual and predicted class alone
    noise_ceiling: Callable[[float], float] | None = None  # of the confidence: how high chance alone takes an error
    degrees: float | None = None  # of freedom, where the variance comes from comparing a few groups

    def critical(self, confidence: float, grouped: bool = False) -> float:
        """Return the critical value at which `limits` has this confidence."""
        if self.degrees is not None:
            return critical(confidence, self.degrees)
        return critical(confidence, _DEGREES_PER_GROUP * self.size if grouped else None)

    def interval(self, confidence: float, grouped: bool = False) -> Interval:
        """Return the two-sided interval, which always holds the value."""
        low, high = self.limits(self.critical(confidence, grouped))
        return Interval(float(min(low, self.value)), float(max(high, self.value)))


Measure = Statistic | Undefined
ONE_CLASS = Undefined("only one class occurs")
NO_ROWS = Undefined("no row is of this class")


@cache
def _normal_critical(confidence: float) -> float:
    return NormalDist().inv_cdf(0.5 + confidence / 2)


def critical(confidence: float, degrees: float | None = None) -> float:
    """Return the two-sided normal quantile, or Student's when degrees of freedom are given."""
    if degrees is None:
        return _normal_critical(confidence)
    from scipy.special import stdtrit

    return float(stdtrit(max(degrees, 1), 0.5 + confidence / 2))


def two_sided_p(score: float, degrees: float | None = None) -> float:
    """Return the p-value of a normal score, or of Student's when degrees of freedom are given."""
    if degrees is None:
        return math.erfc(abs(score) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(max(degrees, 1), -abs(score)))


def wilson(share: Numbers, size: Numbers, z: float) -> Interval:
    """Return the score interval of a proportion (Wilson 1927), for numbers or arrays of one shape.

    The formula is rearranged so that a share of 0 or 1 is exactly one of its limits.
    """
    pull = z * z / size
    spread = (pull * share * (1 - share) + pull * pull / 4) ** 0.5
    return Interval(share**2 / (share + pull / 2 + spread), 1 - (1 - share) ** 2 / (1 - share + pull / 2 + spread))


def unseen_share(size: float, z: float) -> float:
    """Return how common something could be that none of `size` units shows: Wilson's upper limit for 0."""
    return wilson(0.0, size, z).high


def wald(value: float, variance: float, z: float) -> Interval:
    """Return the value less and plus `z` standard errors."""
    reach = z * math.sqrt(variance)
    return Interval(value - reach, value + reach)


def logit_wald(share: float, variance: float, z: float) -> Interval:
    """Return Wald's interval for a share's log-odds, mapped back. At 0 or 1 it has no width."""
    if not 1e-12 < share < 1 - 1e-12:
        return Interval(share, share)
    low, high = wald(math.log(share / (1 - share)), variance / (share * (1 - share)) ** 2, z)
    return Interval(float(expit(low)), float(expit(high)))


def difference_limits(first: tuple[float, float, float], second: tuple[float, float, float]) -> Interval:
    """Return the interval of first - second, two independent (value, low, high) estimates (Newcombe 1998)."""
    first_value, first_low, first_high = first
    second_value, second_low, second_high = second
    gap = first_value - second_value
    return Interval(
        gap - math.hypot(first_value - first_low, second_high - second_value),
        gap + math.hypot(first_high - first_value, second_value - second_low),
    )


def trusted_size(share: float, variance: float, cautious_size: float, evidence: float) -> float:
    """Return the binomial size that has this variance, drawn towards `cautious_size` when `evidence` is thin.

    `evidence` is the number of units that show the variance. The blend is tuned, not published.
    """
    if evidence <= 0 or not 0 < share < 1:
        return cautious_size
    doubt = _EVEN_EVIDENCE**2 / (evidence**2 + _EVEN_EVIDENCE**2)
    return 1 / ((1 - doubt) * variance / (share * (1 - share)) + doubt / cautious_size)
