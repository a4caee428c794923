"""Widens any statistic's interval where a few groups, or a few heavy rows, carry the sample.

A sample shows the variance of so few units badly. Each remedy works from the rows' influence, and scales the critical
value of the statistic's own interval by the root of a design effect, so the interval keeps its shape and its range.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.stats.intervals import Measure, Statistic, Undefined
from reportgen.stats.sample import Array, Sample
from reportgen.stats.tally import Tally

_NO_VARIANCE = 1e-24  # anything smaller is rounding error
_WHOLE = 1 - 1e-9  # the leverage of a group on which a statistic rests alone


@dataclass(frozen=True)
class GroupSpread:
    """What leaving out one group at a time shows: a variance, and the effective number of groups behind it."""

    variance: float
    groups: float


def allowing_for_design(measure: Callable[[Tally], Measure], tally: Tally) -> Measure:
    """Return a measure of the tally, with an interval that allows for few groups and for concentrated weights."""
    if tally.without_few_groups is None:
        return _allowing_for_heavy_rows(measure(tally), tally)
    by_row = _allowing_for_heavy_rows(measure(tally.without_few_groups), tally)
    if isinstance(by_row, Undefined):
        return by_row
    by_group = _allowing_for_groups(by_row, tally)
    # Where the groups cannot be compared, each counts as one observation.
    return measure(tally) if by_group is None else by_group


def group_spread(influence: Array, sample: Sample) -> GroupSpread | None:
    """Return the linearised jackknife over groups, or None if no row has influence or one group has it all.

    Leaving out a group moves a ratio by the group's influence / (1 - its leverage). This is the variance CR3 of
    MacKinnon, Nielsen and Webb (2022). With equal leverages, the effective number of groups is their number.
    """
    if sample.units.independent.variance(influence) < _NO_VARIANCE:
        return None
    leverage = _leverage(influence, sample)
    if leverage.max() > _WHOLE:
        return None
    moves, groups = sample.units.by_group(influence) / (1 - leverage), np.count_nonzero(leverage)
    return GroupSpread(float((groups - 1) / groups * (moves**2).sum()), float(1 / (leverage**2).sum()))


def _leverage(influence: Array, sample: Sample) -> Array:
    """Return each group's share of the rows that bear on a statistic, shape (groups,).

    A class counts by its part of the variance, so a group that holds most of a rare class has a high leverage.
    """
    bears = influence != 0
    class_variance = np.bincount(sample.actual, sample.units.squares(influence))
    class_weight = np.bincount(sample.actual, sample.units.weighed(bears))
    per_weight = np.divide(class_variance, class_weight, out=np.zeros(len(class_weight)), where=class_weight > 0)
    return sample.units.by_group(bears * per_weight[sample.actual]) / class_variance.sum()


def _allowing_for_groups(statistic: Statistic, tally: Tally) -> Statistic | None:
    """Groups never count as more precise than independent rows, as in Korn and Graubard's (1998) interval."""
    sample = _sample_for(statistic, tally)
    if sample is None or statistic.influence is None:
        return None
    influence = statistic.influence(sample)
    spread = group_spread(influence, sample)
    if spread is None:
        return None
    by_row = max(statistic.variance, _NO_VARIANCE)
    widened = _widened(statistic, max(spread.variance / by_row, 1), "jackknife")
    return replace(widened, size=spread.groups, degrees=spread.groups - 1)


def _allowing_for_heavy_rows(measure: Measure, tally: Tally) -> Measure:
    """A few heavy rows may all happen to be right, so take them to vary at least as the rest of their class does."""
    if isinstance(measure, Undefined) or not tally.confusion.has_heavy_rows:
        return measure
    sample = _sample_for(measure, tally)
    if sample is None or measure.influence is None or measure.variance < _NO_VARIANCE:
        return measure
    units, influence = sample.units, measure.influence(sample)
    class_weight = np.bincount(sample.actual, units.weight)
    mean_square = np.bincount(sample.actual, units.weighed(influence**2)) / np.where(class_weight > 0, class_weight, 1)
    expected = float((mean_square * np.bincount(sample.actual, units.square)).sum())
    if expected <= measure.variance:
        return measure
    return _widened(measure, expected / measure.variance, "Kish's design effect")


def _sample_for(statistic: Statistic, tally: Tally) -> Sample | None:
    return tally.confusion.cells if statistic.by_cell else tally.sample


def _widened(statistic: Statistic, design_effect: float, remedy: str) -> Statistic:
    limits, stretch = statistic.limits, math.sqrt(design_effect)
    return replace(
        statistic,
        variance=statistic.variance * design_effect,
        method=f"{statistic.method}, {remedy}",
        limits=lambda z: limits(z * stretch),
    )
