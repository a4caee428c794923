"""Tests of the difference between two models on the same rows, or on the same folds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.intervals import Statistic, critical, two_sided_p, wald, wilson
from reportgen.stats.metrics import Metric
from reportgen.stats.sample import Array, Sample
from reportgen.stats.tally import Tally

_POWER_Z = 0.8416  # 80% power


@dataclass(frozen=True)
class PairedTest:
    value: float
    low: float
    high: float
    p_value: float
    detectable: float  # the true difference that this test would find four times in five
    method: str


def _normal_test(value: float, variance: float, confidence: float, degrees: float | None, method: str) -> PairedTest:
    z, deviation = critical(confidence, degrees), math.sqrt(variance)
    p_value = two_sided_p(value / deviation, degrees) if deviation else float(value == 0)
    return PairedTest(value, *wald(value, variance, z), p_value, (z + _POWER_Z) * deviation, method)


def mcnemar(first_only: float, second_only: float) -> float:
    """The exact two-sided p-value, from the rows that only one model gets."""
    from scipy.special import betainc

    fewer, more = sorted((first_only, second_only))
    return 1.0 if fewer == more else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def _exact_limits(first_only: float, second_only: float, confidence: float) -> tuple[float, float]:
    """Limits for first_only - second_only that hold 0 exactly when McNemar's test finds no difference."""
    from scipy.special import betaincinv

    def least(own: float, other: float) -> float:
        share = float(betaincinv(own, other + 1, (1 - confidence) / 2)) if own else 0.0
        return (2 * share - 1) * (own + other)

    return least(first_only, second_only), -least(second_only, first_only)


@dataclass(frozen=True)
class Pair:
    first: Tally
    second: Tally

    @cached_property
    def cells(self) -> tuple[Sample, Sample]:
        """Both models on the cells of their joint confusion matrix, which is all that count metrics need."""
        rows = self.first.rows
        codes = [rows.actual, rows.predicted, self.second.rows.predicted]
        (actual, first, second), units = rows.units.collapse(codes, self.first.task.labels)
        return Sample(actual, first, None, units), Sample(actual, second, None, units)

    def discordant(self, metric: Metric) -> tuple[float, float]:
        """The rows that count as a success for only the first model, and for only the second."""
        assert metric.successes
        first, second = (metric.successes(cells, self.first.task) for cells in self.cells)
        count = self.cells[0].units.count
        assert count is not None
        return float(count[first & ~second].sum()), float(count[second & ~first].sum())

    def difference(self, metric: Metric, first: Statistic, second: Statistic, confidence: float) -> PairedTest | None:
        if first.influence is None or second.influence is None:
            return None
        samples = self.cells if first.by_cell else (self.first.rows, self.second.rows)
        units, size = samples[0].units, min(first.size, second.size)
        variance = units.variance(first.influence(samples[0]) - second.influence(samples[1]))
        value = first.value - second.value
        value = 0.0 if abs(value) < 1e-14 else value
        if variance < 1e-24:
            # No row tells the models apart by chance; allow for the rows that this sample could have missed.
            z = critical(confidence)
            variance = (wilson(0.0, size, z)[1] / z) ** 2
        method = "paired DeLong" if metric.name.startswith("roc_auc") else "paired delta method"
        if metric.successes is None or units.weighted or self.first.grouped:
            return _normal_test(value, variance, confidence, size - 1 if self.first.grouped else None, method)
        test = _normal_test(value, variance + 1 / size**2, confidence, None, method)
        discordant = self.discordant(metric)
        low, high = (end / size for end in _exact_limits(*discordant, confidence))
        limits = max(min(test.low, low), -1), min(max(test.high, high), 1)
        return PairedTest(value, *limits, mcnemar(*discordant), test.detectable, "exact McNemar")


def nadeau_bengio(differences: Array, held_out_to_training: float, confidence: float) -> PairedTest:
    """Folds share training rows, so the plain t-test's variance is too small."""
    variance = float(np.var(differences, ddof=1)) * (1 / len(differences) + held_out_to_training)
    return _normal_test(float(np.mean(differences)), variance, confidence, len(differences) - 1, "Nadeau-Bengio")


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()
