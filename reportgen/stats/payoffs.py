"""Metrics that are the mean of an amount that each confusion cell carries: cost and net benefit."""

from collections.abc import Callable, Mapping

import numpy as np

from reportgen.stats.confusion import FN, FP, TN, TP, Confusion
from reportgen.stats.intervals import Interval, Measure, Statistic, Undefined
from reportgen.stats.sample import Array, Sample, Task, dot
from reportgen.stats.smoothing import Linearised, Smoothed

_Payoff = Callable[[Sample], Array]  # each row's or cell's amount


def expected_cost(smoothed: Smoothed, task: Task) -> Statistic:
    """Return the mean cost of a row, at the task's costs."""
    assert task.costs
    amounts = [0.0, *task.costs.values()]
    return _mean_payoff(smoothed, _looked_up(task.costs, task.classes), Interval(min(amounts), max(amounts)))


def cost_at_thresholds(outcomes: Array, task: Task) -> Array:
    """Return the mean cost of a row at each threshold, from TP, FP, FN and TN of shape (4, thresholds)."""
    assert task.costs
    yes, no = task.positive_class, 1 - task.positive_class
    cells = {TP: (yes, yes), FP: (no, yes), FN: (yes, no), TN: (no, no)}
    return sum(outcomes[kind] * task.costs.get(cell, 0.0) for kind, cell in cells.items()) / outcomes.sum(axis=0)


def net_benefit(smoothed: Smoothed, task: Task) -> Measure:
    """Return (TP - FP * the odds of the threshold) / rows (Vickers and Elkin 2006)."""
    positive = task.positive_class
    risk = 0.5 if task.threshold is None else float(task.probability(task.threshold))
    if not 0 <= risk < 1:
        return Undefined("the threshold is not a probability below 1")
    harm = risk / (1 - risk)

    def benefit(cells: Sample) -> Array:
        if_flagged = np.where(cells.actual == positive, 1.0, -harm)
        return np.where(cells.predicted == positive, if_flagged, 0.0)

    return _mean_payoff(smoothed, benefit, Interval(-harm, 1.0))


def _looked_up(table: Mapping[tuple[int, int], float], classes: int) -> _Payoff:
    """Look cells up in a sparse table. A prediction that names no class takes the largest entry of its row."""
    listed = dict(table)
    for (actual, _), amount in table.items():
        listed[actual, classes] = max(amount, listed.get((actual, classes), 0.0))
    cells = sorted(listed)
    keys = np.array([actual * (classes + 1) + predicted for actual, predicted in cells])
    amounts = np.array([listed[cell] for cell in cells])

    def payoff(sample: Sample) -> Array:
        wanted = sample.actual.astype(np.int64) * (classes + 1) + np.minimum(sample.predicted, classes)
        place = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[place] == wanted, amounts[place], 0.0)

    return payoff


def _mean_payoff(smoothed: Smoothed, payoff: _Payoff, scale: Interval) -> Statistic:
    def linearised(*parts: Confusion) -> Linearised:
        total = sum(part.total for part in parts)
        mean = sum(dot(part.weight, payoff(part.cells)) for part in parts) / total
        return Linearised(mean, lambda sample: (payoff(sample) - mean) / total)

    return smoothed.statistic(linearised(smoothed.observed), linearised(smoothed.observed, smoothed.imagined), scale)
