"""Areas for each class against the rest, and their averages over many classes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.stats.areas import Area, PrecisionArea, RocArea, auc_statistic, precision_statistic, slots_of
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Measure, Statistic, Undefined
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array, Sample, dot

NO_ROWS = Undefined("no row is of this class")
ONE_CLASS = Undefined("only one class occurs")


def pair_size(confusion: Confusion, label: int) -> float:
    own, others = confusion.class_sizes[:, label]
    return float(own * others / (own + others))


def class_area(
    area: Area, confusion: Confusion, label: int, slots: Callable[[], Array], sample: Sample | None
) -> Measure:
    if not area.ranking.has_both:
        return ONE_CLASS if len(area.ranking.positives) else NO_ROWS
    value, variance = area.value_and_variance
    ranking, is_precision = area.ranking, isinstance(area, PrecisionArea)
    units = size = float(confusion.class_sizes[0, label]) if is_precision else pair_size(confusion, label)
    if sample is not None and sample.units.group is not None:
        independent, variance = variance, sample.units.variance(area.influence(slots()))
        # Rows of a group that are only partly alike are worth more than one, and less than their number.
        rows = ranking.positives.size if is_precision else 1 / sum(1 / side.size for side in ranking.sides)
        implied = rows * min(independent / variance, 1) if variance > 1e-20 else units
        size = max(units, units**0.3 * implied**0.7)  # the implied size is noisy, so it is drawn to the groups'
    if isinstance(area, PrecisionArea):
        statistic = precision_statistic(value, variance, size, area.optimism())
    else:
        statistic = auc_statistic(value, variance, size)
    return replace(statistic, size=units, influence=lambda _: area.influence(slots()))


@dataclass
class _Average:
    """A weighted mean of class areas. They share rows, so its variance needs the summed influence."""

    value: float = 0.0
    weight: float = 0.0
    inverse_size: float = 0.0
    summed_deviation: float = 0.0
    influence: Array | None = None

    def add(self, statistic: Statistic, weight: float, influence: Array | None) -> None:
        self.value += weight * statistic.value
        self.weight += weight
        self.inverse_size += weight**2 / statistic.size
        self.summed_deviation += weight * math.sqrt(statistic.variance)
        if influence is not None:
            self.influence = weight * influence + (0 if self.influence is None else self.influence)

    def finish(self, make: Callable[[float, float, float], Statistic], sample: Sample | None) -> Statistic:
        value, size = min(self.value / self.weight, 1.0), self.weight**2 / self.inverse_size
        if sample is None or self.influence is None:
            statistic = make(value, (self.summed_deviation / self.weight) ** 2, size)
            return replace(statistic, method=f"{statistic.method}, upper bound on the variance")
        influence = self.influence / self.weight
        return replace(make(value, sample.units.variance(influence), size), influence=lambda _: influence)


class ClassAreas:
    """One pass over the score columns, holding one ranking at a time."""

    def __init__(
        self, ranking: Callable[[int], Ranking], classes: int, confusion: Confusion, sample: Sample | None
    ) -> None:
        self._confusion, self._sample = confusion, sample
        self._class_mass = confusion.margins[1][:classes]
        self._present = int(np.count_nonzero(self._class_mass))
        self._macro, self._weighted, self._precision = _Average(), _Average(), _Average()
        self._optimism = 0.0
        self.roc_auc: list[Measure] = [NO_ROWS if mass == 0 else ONE_CLASS for mass in self._class_mass]
        self.average_precision = list(self.roc_auc)
        names = ("roc_auc", "roc_auc_weighted", "roc_auc_ovo", "average_precision")
        self.averages: dict[str, Measure] = dict.fromkeys(names, ONE_CLASS)
        if self._present < 2:
            return
        if sample is not None:
            self._per_class_mass = 1 / np.where(self._class_mass > 0, self._class_mass, np.inf)[sample.actual]
            self._balanced = self._per_class_mass * (1 if sample.units.weight is None else sample.units.weight)
            self._pairwise = np.zeros(len(sample))
        for label in np.flatnonzero(self._class_mass).tolist():
            self._add(label, ranking(label))
        self._finish()

    def _add(self, label: int, ranking: Ranking) -> None:
        sample, slots = self._sample, np.empty(0, np.intp)
        roc, precision = RocArea(ranking), PrecisionArea(ranking)
        if sample is not None:
            assert sample.scores is not None
            slots = slots_of(ranking, sample.scores[label], sample.actual == label)
            self._add_pairs(roc, slots)
        mass = float(self._class_mass[label])
        self._optimism += (precision.self_credit() + precision.optimism()) / self._present
        for area, results, averages in (
            (roc, self.roc_auc, [(self._macro, 1.0), (self._weighted, mass)]),
            (precision, self.average_precision, [(self._precision, 1.0)]),
        ):
            statistic = class_area(area, self._confusion, label, lambda: slots, sample)
            assert isinstance(statistic, Statistic)
            results[label] = replace(statistic, influence=None)
            influence = None if sample is None else area.influence(slots)
            for average, weight in averages:
                average.add(statistic, weight, influence)

    def _add_pairs(self, roc: RocArea, slots: Array) -> None:
        """One against one is one against the rest with the other classes weighted equally: no loop over pairs."""
        between, tied, _ = np.bincount(slots, self._balanced, roc.raw_by_slot.size).reshape(3, -1)
        won = 1 - roc.raw_by_slot
        won[2] = np.cumsum(between + tied) - between - tied / 2
        self._pairwise += won.take(slots)

    def _finish(self) -> None:
        sample, weighted = self._sample, self._weighted
        if sample is not None and weighted.influence is not None:
            # The class shares that weight this average are estimated from the rows too.
            values = np.array([area.value if isinstance(area, Statistic) else 0.0 for area in self.roc_auc])
            weighted.influence += values[sample.actual] - weighted.value / weighted.weight
        macro = self._macro.finish(auc_statistic, sample)
        self.averages = {
            "roc_auc": macro,
            "roc_auc_weighted": weighted.finish(auc_statistic, sample),
            "roc_auc_ovo": self._one_against_one(macro.size),
            "average_precision": self._precision.finish(partial(precision_statistic, optimism=self._optimism), sample),
        }

    def _one_against_one(self, size: float) -> Measure:
        if self._sample is None:
            return Undefined("it needs all the rows in one process, so it is not computed with --dask")
        actual, won = self._sample.actual, self._pairwise / (self._present * (self._present - 1))
        influence = (won - np.bincount(actual, won * self._balanced)[actual]) * self._per_class_mass
        value = min(dot(won, self._balanced) / 2, 1.0)
        return replace(
            auc_statistic(value, self._sample.units.variance(influence), size), influence=lambda _: influence
        )
