"""Intervals for ROC AUC and average precision.

The variances are standard. The constants have no published source: they are tuned, to put the `ORDINARY` scenarios of
benchmarks/interval_coverage.py at 93 to 98%, and its `HELD_OUT` scenarios check them on other shapes of score.

Newcombe's (2006) score interval for the AUC needs no constants, but takes the variance from a model of the scores. It
covered 88% with 20 widely spread positives among 320 rows, and over 99% at an AUC of 0.99 on 2,000 rows.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from reportgen.stats.areas import Area, PrecisionArea, RocArea
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import (
    NO_ROWS,
    ONE_CLASS,
    Interval,
    Measure,
    Statistic,
    logit_wald,
    trusted_size,
    wilson,
)
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array, Sample

AreaName = Literal["roc_auc", "average_precision"]

_NO_VARIANCE = 1e-20  # anything smaller is rounding error

# A variance is itself an estimate, so it is raised by a share that falls with the size, up to a cap.
# That is worth about a point of coverage to average precision on 20 positives, and less to an AUC.
_AUC_INFLATION_CAP = 0.04
_PRECISION_INFLATION = 3
_PRECISION_INFLATION_CAP = 0.15
# How many binomial trials each unit of size is worth to an AUC: in a perfect sample, and at the least in any other.
# Without these bounds, an AUC of 0.95 on 20 positives is covered in 89% of runs.
_PERFECT_TRIALS = 3
_LEAST_TRIALS = 3.75
_SIZE_PER_FURTHER_TRIAL = 20
# With groups, the size is a weighted geometric mean of their number and of the size that the variance implies.
# The implied size alone loses about a point of coverage where 1% of the rows are positive.
_GROUPS_POWER = 0.3
_IMPLIED_POWER = 0.7


def auc_statistic(value: float, variance: float, size: float) -> Statistic:
    """Return an AUC with DeLong's interval on the logit scale, widened by two tuned bounds for small samples.

    `size` is 1 / (1 / positives + 1 / negatives), in effective units.
    """

    def limits(z: float) -> Interval:
        delong = logit_wald(value, variance * (1 + min(1 / size, _AUC_INFLATION_CAP)), z)
        # A small sample that happens to lack bad rows understates its variance; this bound fades as rows grow.
        trials = _LEAST_TRIALS + size / _SIZE_PER_FURTHER_TRIAL if variance > _NO_VARIANCE else _PERFECT_TRIALS
        small = wilson(value, size * trials, z)
        # No sample may look surer than a perfect one, whose limit is a score bound.
        perfect = wilson(1.0, _PERFECT_TRIALS * size, z).low
        return Interval(min(delong.low, small.low, perfect), max(delong.high, small.high, 1 - perfect))

    return Statistic(value, variance, size, "DeLong, logit scale", limits)


def precision_statistic(value: float, variance: float, size: float, optimism: float = 0.0) -> Statistic:
    """Return an average precision with Wilson's interval, on the binomial size that matches its variance.

    `size` is the effective number of positives. The lower limit is for the value less its `optimism`.
    """
    inflated = variance * (1 + min(_PRECISION_INFLATION / size, _PRECISION_INFLATION_CAP))
    trials = trusted_size(value, inflated, size, evidence=size * min(value, 1 - value))

    def limits(z: float) -> Interval:
        return Interval(wilson(max(value - optimism, 0), trials, z).low, wilson(value, trials, z).high)

    return Statistic(value, variance, size, "delta method, score interval", limits)


def measure_area(
    name: AreaName,
    ranking: Ranking,
    confusion: Confusion,
    label: int,
    slots: Callable[[], Array],
    sample: Sample | None,
) -> Measure:
    """Return one class's area against the rest, if the ranking defines it. The rest is as for `area_statistic`."""
    if not ranking.has_both:
        return ONE_CLASS if len(ranking.positives) else NO_ROWS
    area = RocArea(ranking) if name == "roc_auc" else PrecisionArea(ranking)
    return area_statistic(area, confusion, label, slots, sample)


def area_statistic(
    area: Area, confusion: Confusion, label: int, slots: Callable[[], Array], sample: Sample | None
) -> Statistic:
    """Return one class's area with its interval. `slots` places the rows, which is slow, so it is called on demand."""
    ranking, sizes = area.ranking, confusion.sizes_of(label)
    if isinstance(area, PrecisionArea):
        units, rows = sizes.members, ranking.positives.size
    else:
        units, rows = sizes.paired, 1 / sum(1 / side.size for side in ranking.sides)

    variance, size = area.variance, units
    if sample is not None and sample.units.group is not None:
        variance = sample.units.variance(area.influence(slots()))
        # Rows of a group that are only partly alike are worth more than one, and less than their number.
        implied = rows * min(area.variance / variance, 1) if variance > _NO_VARIANCE else units
        size = max(units, units**_GROUPS_POWER * implied**_IMPLIED_POWER)

    if isinstance(area, PrecisionArea):
        statistic = precision_statistic(area.value, variance, size, area.optimism())
    else:
        statistic = auc_statistic(area.value, variance, size)
    return replace(statistic, size=units, influence=lambda _: area.influence(slots()))
