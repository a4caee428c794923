"""With many classes: the areas of each against the rest, and their averages."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.stats.area_intervals import area_statistic, auc_statistic, precision_statistic
from reportgen.stats.areas import POSITIVE, Area, PrecisionArea, RocArea, slots_of
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import NO_ROWS, ONE_CLASS, Measure, Statistic, Undefined
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array, Sample, dot

_AVERAGES = ("roc_auc", "roc_auc_weighted", "roc_auc_ovo", "average_precision")
_NEEDS_ROWS = Undefined("it needs all the rows in one process, so it is not computed with --dask")


@dataclass(frozen=True)
class ClassAreas:
    """Each class's areas by class code, and their averages over the classes that occur by metric name."""

    roc_auc: list[Measure]
    average_precision: list[Measure]
    averages: Mapping[str, Measure]


@dataclass(frozen=True)
class _OneArea:
    """One class's area, and each row's influence on it if the rows are at hand."""

    statistic: Statistic
    influence: Array | None
    is_lone: bool  # the class has one row


class _LoneClass(NamedTuple):
    area: float
    weight: float


@dataclass(frozen=True)
class _AreaSum:
    """A weighted sum of class areas. They share rows, so the variance of their mean needs the summed influence."""

    value: float = 0.0
    weight: float = 0.0
    inverse_size: float = 0.0
    deviation: float = 0.0
    influence: Array | None = None
    lone: tuple[_LoneClass, ...] = ()

    @property
    def lone_variance(self) -> float:
        """What the classes of one row add to the mean's variance.

        One row shows no variance within its class, so its area's distance from the mean of all stands in for it.
        """
        mean = self.value / self.weight
        return sum((weight * (area - mean)) ** 2 for area, weight in self.lone) / self.weight**2

    def plus(self, area: _OneArea, weight: float = 1.0) -> "_AreaSum":
        """Return the sum with one more class."""
        influence = None
        if area.influence is not None:
            influence = weight * area.influence + (0 if self.influence is None else self.influence)
        return _AreaSum(
            value=self.value + weight * area.statistic.value,
            weight=self.weight + weight,
            inverse_size=self.inverse_size + weight**2 / area.statistic.size,
            deviation=self.deviation + weight * math.sqrt(area.statistic.variance),
            influence=influence,
            lone=(*self.lone, _LoneClass(area.statistic.value, weight)) if area.is_lone else self.lone,
        )


@dataclass(frozen=True)
class _Balanced:
    """Rows, weighted so that each class that occurs has a total of 1. Both arrays have shape (rows,)."""

    sample: Sample
    factor: Array  # 1 / the weight of the row's class
    weight: Array


def measure_class_areas(
    ranking_of: Callable[[int], Ranking], classes: int, confusion: Confusion, sample: Sample | None
) -> ClassAreas:
    """Return every area, from one pass over the score columns that holds one ranking at a time."""
    class_weights = confusion.margins.actual[:classes]
    present = np.flatnonzero(class_weights).tolist()
    roc_aucs: list[Measure] = [ONE_CLASS if weight else NO_ROWS for weight in class_weights]
    average_precisions = list(roc_aucs)
    if len(present) < 2:
        return ClassAreas(roc_aucs, average_precisions, dict.fromkeys(_AVERAGES, ONE_CLASS))

    balanced = None if sample is None else _balance(sample, class_weights)
    pairs_won = np.zeros(0 if sample is None else len(sample))
    auc_sum = weighted_auc_sum = precision_sum = _AreaSum()
    optimism = fragile_credit = 0.0
    for label in present:
        ranking = ranking_of(label)
        roc_area, precision_area = RocArea(ranking), PrecisionArea(ranking)
        slots = np.empty(0, np.intp)
        if sample is not None and balanced is not None:
            assert sample.scores is not None
            slots = slots_of(ranking, sample.scores[label], sample.actual == label)
            pairs_won += _pairs_won(roc_area, slots, balanced)

        auc = _one_area(roc_area, confusion, label, slots, sample)
        roc_aucs[label] = auc.statistic
        auc_sum = auc_sum.plus(auc)
        weighted_auc_sum = weighted_auc_sum.plus(auc, float(class_weights[label]))

        precision = _one_area(precision_area, confusion, label, slots, sample)
        average_precisions[label] = precision.statistic
        precision_sum = precision_sum.plus(precision)
        credit = precision_area.self_credit()
        optimism += (credit.seen + precision_area.optimism()) / len(present)
        fragile_credit += credit.fragile / len(present)

    # The worse the model is over all classes, the likelier it is that a class's top row got there by luck.
    optimism += fragile_credit * (1 - precision_sum.value / precision_sum.weight)
    macro_auc = _average(auc_sum, auc_statistic, sample)
    averages: dict[str, Measure] = {
        "roc_auc": macro_auc,
        "roc_auc_weighted": _average(_with_class_shares(weighted_auc_sum, roc_aucs, sample), auc_statistic, sample),
        "roc_auc_ovo": _one_against_one(pairs_won, len(present), macro_auc.size, auc_sum.lone_variance, balanced),
        "average_precision": _average(precision_sum, partial(_macro_precision, optimism), sample),
    }
    return ClassAreas(roc_aucs, average_precisions, averages)


def _macro_precision(optimism: float, value: float, variance: float, size: float) -> Statistic:
    statistic = precision_statistic(value, variance, size, optimism)
    return replace(statistic, method=f"{statistic.method}, bias allowed for")


def _one_area(area: Area, confusion: Confusion, label: int, slots: Array, sample: Sample | None) -> _OneArea:
    # The statistic outlives the pass, and must not keep the ranking alive.
    influence = partial(_influence_afresh, type(area), label)
    statistic = replace(area_statistic(area, confusion, label, lambda: slots, sample), influence=influence)
    return _OneArea(statistic, None if sample is None else area.influence(slots), confusion.class_rows[label] == 1)


def _influence_afresh(kind: type[Area], label: int, sample: Sample) -> Array:
    assert sample.scores is not None
    scores, is_member = sample.scores[label], sample.actual == label
    ranking = Ranking.of(scores, is_member, sample.units)
    return kind(ranking).influence(slots_of(ranking, scores, is_member))


def _average(total: _AreaSum, make: Callable[[float, float, float], Statistic], sample: Sample | None) -> Statistic:
    """Return the mean area. Without rows, its variance is what perfectly correlated areas would give."""
    value, size = min(total.value / total.weight, 1.0), total.weight**2 / total.inverse_size
    if sample is None or total.influence is None:
        statistic = make(value, (total.deviation / total.weight) ** 2, size)
        return replace(statistic, method=f"{statistic.method}, upper bound on the variance")
    influence = total.influence / total.weight
    statistic = make(value, sample.units.variance(influence) + total.lone_variance, size)
    method = f"{statistic.method}, single rows pooled" if total.lone else statistic.method
    return replace(statistic, method=method, influence=lambda _: influence)


def _with_class_shares(total: _AreaSum, areas: list[Measure], sample: Sample | None) -> _AreaSum:
    """Add each row's influence through the class shares, which weight the average and are estimated too."""
    if sample is None or total.influence is None:
        return total
    values = np.array([area.value if isinstance(area, Statistic) else 0.0 for area in areas])
    return replace(total, influence=total.influence + (values[sample.actual] - total.value / total.weight))


def _balance(sample: Sample, class_weights: Array) -> _Balanced:
    factor = 1 / np.where(class_weights > 0, class_weights, np.inf)[sample.actual]
    return _Balanced(sample, factor, factor if sample.units.weight is None else factor * sample.units.weight)


def _pairs_won(area: RocArea, slots: Array, balanced: _Balanced) -> Array:
    """Return, for each row, the balanced weight on the other side that one class's score orders rightly against it.

    One against one is one against the rest with the other classes weighted equally, so no loop over pairs is needed.
    """
    between, tied, _ = np.bincount(slots, balanced.weight, area.raw_by_slot.size).reshape(3, -1)
    won = 1 - area.raw_by_slot
    won[POSITIVE] = np.cumsum(between + tied) - between - tied / 2
    return won.take(slots)


def _one_against_one(
    pairs_won: Array, classes: int, size: float, lone_variance: float, balanced: _Balanced | None
) -> Measure:
    """Return the AUC averaged over all pairs of classes (Hand and Till 2001)."""
    if balanced is None:
        return _NEEDS_ROWS
    actual, won = balanced.sample.actual, pairs_won / (classes * (classes - 1))
    influence = (won - np.bincount(actual, won * balanced.weight)[actual]) * balanced.factor
    value = min(dot(won, balanced.weight) / 2, 1.0)  # each pair of rows was counted from both ends
    class_rows = np.bincount(actual, balanced.sample.units.count)
    sample_scale = np.sqrt(class_rows / np.maximum(class_rows - 1, 1))
    variance = balanced.sample.units.variance(influence * sample_scale[actual]) + lone_variance
    statistic = auc_statistic(value, variance, size)
    return replace(statistic, method=f"{statistic.method}, variances by class", influence=lambda _: influence)
