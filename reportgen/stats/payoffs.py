"""Metrics that are the mean of an amount that each confusion cell carries: cost and net benefit.

A sample can easily lack the rare row that costs most, and its variance then knows nothing of that row. So each limit
imagines one more row, of the kind that moves it furthest, as Fay and Feuer (1997) do for a weighted sum of counts.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats.confusion import FN, FP, TN, TP, Confusion
from reportgen.stats.intervals import Interval, Measure, Statistic, Undefined
from reportgen.stats.sample import Array, Sample, Task
from reportgen.stats.smoothing import effective_size

METHOD = "delta method, worst row imagined"
# Tuned. Rows of a group fail together, but to imagine a whole site failing would drown every real difference.
_MOST_ROWS_TOGETHER = 2


@dataclass(frozen=True)
class Payoffs:
    """The amount that a row carries, by its (actual, predicted) cell. An absent cell carries 0.

    The predicted code `classes` stands for every prediction that names no class.
    """

    table: Mapping[tuple[int, int], float]
    classes: int

    def of(self, sample: Sample) -> Array:
        """Return each row's or cell's amount."""
        keys, amounts = self._listed
        wanted = sample.actual.astype(np.int64) * (self.classes + 1) + np.minimum(sample.predicted, self.classes)
        place = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[place] == wanted, amounts[place], 0.0)

    def extremes(self, answer: int | None = None) -> Interval:
        """Return the least and the most that a row of each class carries, given any answer or the one named."""
        if answer is not None:
            amounts = self.of(Sample(np.arange(self.classes), np.full(self.classes, answer)))
            return Interval(amounts, amounts)
        keys, amounts = self._listed
        actual = keys // (self.classes + 1)
        least, most = np.zeros((2, self.classes))
        np.minimum.at(least, actual, amounts)
        np.maximum.at(most, actual, amounts)
        return Interval(least, most)

    @cached_property
    def _listed(self) -> tuple[Array, Array]:
        """The table's cells as ascending keys, and their amounts."""
        cells = sorted(self.table)
        keys = np.array([actual * (self.classes + 1) + predicted for actual, predicted in cells])
        return keys, np.array([self.table[cell] for cell in cells], float)


class WorstRows(NamedTuple):
    """The most that one more row could lower a mean, and raise it. Neither is negative."""

    down: float
    up: float

    @classmethod
    def of(cls, confusion: Confusion, mean: float, extremes: Interval) -> "WorstRows":
        """Return the pull of typical rows that carry each class's `extremes`, two arrays of shape (classes,)."""
        shares = _imagined_weights(confusion)[: len(extremes.low)] / confusion.total
        down, up = shares * (mean - extremes.low), shares * (extremes.high - mean)
        return cls(max(float(down.max()), 0.0), max(float(up.max()), 0.0))

    def limits(self, mean: float, variance: float, z: float) -> Interval:
        """Return a normal interval, each limit of which has its worst row added to the mean and the variance."""
        return Interval(
            mean - self.down - z * math.sqrt(variance + self.down**2),
            mean + self.up + z * math.sqrt(variance + self.up**2),
        )


def _imagined_weights(confusion: Confusion) -> Array:
    """Return the weight of a typical row of each label, or of the few that share a group, shape (labels,).

    A label without rows takes the weight of any row.
    """
    squares = np.bincount(confusion.cells.actual, confusion.cells.units.square, confusion.labels)
    present = confusion.margins.actual > 0
    class_weights = confusion.margins.actual[present]
    of_row, of_group = squares[present] / class_weights, class_weights / confusion.class_sizes.members[present]
    weights = np.full(confusion.labels, squares.sum() / confusion.total)
    weights[present] = np.minimum(of_group, _MOST_ROWS_TOGETHER * of_row)
    return weights


def costs(task: Task) -> Payoffs:
    """Return what each decision costs. A prediction that names no class takes the largest cost of its row."""
    assert task.costs
    table = dict(task.costs)
    for (actual, _), cost in task.costs.items():
        table[actual, task.classes] = max(cost, table.get((actual, task.classes), 0.0))
    return Payoffs(table, task.classes)


def expected_cost(confusion: Confusion, task: Task) -> Statistic:
    """Return the mean cost of a row, at the task's costs."""
    return _mean_payoff(confusion, costs(task))


def cost_at_thresholds(outcomes: Array, task: Task) -> Array:
    """Return the mean cost of a row at each threshold, from TP, FP, FN and TN of shape (4, thresholds)."""
    assert task.costs
    yes, no = task.positive_class, 1 - task.positive_class
    cells = {TP: (yes, yes), FP: (no, yes), FN: (yes, no), TN: (no, no)}
    return sum(outcomes[kind] * task.costs.get(cell, 0.0) for kind, cell in cells.items()) / outcomes.sum(axis=0)


def benefits(task: Task) -> Payoffs:
    """Return 1 for a true positive, and minus the odds of the threshold for a false one."""
    yes, no, risk = task.positive_class, 1 - task.positive_class, _risk(task)
    return Payoffs({(yes, yes): 1.0, (no, yes): -risk / (1 - risk)}, task.classes)


def net_benefit(confusion: Confusion, task: Task) -> Measure:
    """Return (TP - FP * the odds of the threshold) / rows (Vickers and Elkin 2006)."""
    if not 0 <= _risk(task) < 1:
        return Undefined("the threshold is not a probability below 1")
    return _mean_payoff(confusion, benefits(task))


def _risk(task: Task) -> float:
    return 0.5 if task.threshold is None else float(task.probability(task.threshold))


def _mean_payoff(confusion: Confusion, payoffs: Payoffs) -> Statistic:
    cells, total, extremes = confusion.cells, confusion.total, payoffs.extremes()
    least, most = float(extremes.low.min()), float(extremes.high.max())
    mean = min(max(cells.units.total(payoffs.of(cells)) / total, least), most)

    def influence(sample: Sample) -> Array:
        return (payoffs.of(sample) - mean) / total

    variance = cells.units.variance(influence(cells))
    worst = WorstRows.of(confusion, mean, extremes)

    def limits(z: float) -> Interval:
        low, high = worst.limits(mean, variance, z)
        return Interval(max(low, least), min(high, most))

    return Statistic(mean, variance, effective_size(confusion), METHOD, limits, influence, by_cell=True)
