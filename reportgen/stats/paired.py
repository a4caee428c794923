"""Tests of the difference between two models on the same rows, or on the same folds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats import payoffs, rounding
from reportgen.stats.design_effects import group_spread
from reportgen.stats.intervals import Interval, Statistic, critical, two_sided_p, unseen_share, wald
from reportgen.stats.metrics import Metric
from reportgen.stats.payoffs import Payoffs, WorstRows
from reportgen.stats.sample import Array, Sample
from reportgen.stats.tally import RowsTally

_POWER_Z = 0.8416  # the normal quantile of 0.8, for 80% power


@dataclass(frozen=True)
class PairedTest:
    """One model's value less another's, with its interval and two-sided p-value."""

    value: float
    low: float
    high: float
    p_value: float
    detectable: float  # the true difference that this test would find four times in five
    method: str


class _Samples(NamedTuple):
    """Two models' answers, aligned row by row or cell by cell."""

    first: Sample
    second: Sample


class Discordant(NamedTuple):
    """The numbers of rows that are a success for one model alone."""

    first_only: float
    second_only: float


def _normal_test(value: float, variance: float, confidence: float, degrees: float | None, method: str) -> PairedTest:
    z, deviation = critical(confidence, degrees), math.sqrt(variance)
    p_value = two_sided_p(value / deviation, degrees) if deviation else float(value == 0)
    return PairedTest(value, *wald(value, variance, z), p_value, (z + _POWER_Z) * deviation, method)


def mcnemar(first_only: float, second_only: float) -> float:
    """Return the exact two-sided p-value (McNemar 1947), from the numbers of rows that only one model gets."""
    from scipy.special import betainc

    fewer, more = sorted((first_only, second_only))
    return 1.0 if fewer == more else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def _exact_limits(first_only: float, second_only: float, confidence: float) -> Interval:
    """Return limits for first_only - second_only that hold 0 exactly when McNemar's test finds no difference.

    They are Clopper and Pearson's (1934) for one model's share of the discordant rows.
    """
    from scipy.special import betaincinv

    def least_lead(wins: float, losses: float) -> float:
        share = float(betaincinv(wins, losses + 1, (1 - confidence) / 2)) if wins else 0.0
        return (2 * share - 1) * (wins + losses)

    return Interval(least_lead(first_only, second_only), -least_lead(second_only, first_only))


@dataclass(frozen=True)
class Pair:
    """Two models' tallies of the same rows, in the same order."""

    first: RowsTally
    second: RowsTally

    def difference(self, metric: Metric, first: Statistic, second: Statistic, confidence: float) -> PairedTest | None:
        """Return the test of first - second, or None if the metric has no paired test.

        A share of plain rows gets McNemar's test. Anything else gets the delta method on the difference in influence,
        which for an AUC is the test of DeLong, DeLong and Clarke-Pearson (1988). A cost also allows for a costly row
        that the sample lacks.
        """
        if first.influence is None or second.influence is None:
            return None
        samples = self._cells if first.by_cell else _Samples(self.first.rows, self.second.rows)
        units, size = samples.first.units, min(first.size, second.size)
        influence = first.influence(samples.first) - second.influence(samples.second)
        variance = units.variance(influence)
        has_few_groups = self.first.without_few_groups is not None
        if has_few_groups and (spread := group_spread(influence, samples.first)):
            variance = max(spread.variance, units.independent.variance(influence))
        value = first.value - second.value
        if abs(value) < 1e-14:
            value = 0.0
        if variance < 1e-24:
            # No row tells the models apart by chance; allow for the rows that this sample could have missed.
            z = critical(confidence)
            variance = (unseen_share(size, z) / z) ** 2

        rows_are_plain = not units.weighted and not self.first.grouped
        if metric.successes is not None and rows_are_plain:
            return _mcnemar_test(value, variance, size, self.discordant(metric), confidence)
        degrees = size - 1 if self.first.grouped else None
        if metric.amounts is not None:
            worst = self._worst_rows(metric.amounts(self.first.task), value)
            return _worst_row_test(value, variance, worst, confidence, degrees)
        method = "paired DeLong" if metric.name.startswith("roc_auc") else "paired delta method"
        if any(rounding.ALLOWED_FOR in statistic.method for statistic in (first, second)):
            method += rounding.ALLOWED_FOR
        if has_few_groups:
            method += ", jackknife"
        return _normal_test(value, variance, confidence, degrees, method)

    def _worst_rows(self, amounts: Payoffs, difference: float) -> WorstRows:
        """Return the pull of a row on which one model does its best and the other its worst."""
        first, second = (amounts.extremes(_only_answer(cells)) for cells in self._cells)
        gaps = Interval(first.low - second.high, first.high - second.low)
        return WorstRows.of(self.first.confusion, difference, gaps)

    @cached_property
    def _cells(self) -> _Samples:
        """Both models on the cells of their joint confusion matrix, which is all that count metrics need."""
        rows = self.first.rows
        codes = [rows.actual, rows.predicted, self.second.rows.predicted]
        (actual, first, second), units = rows.units.collapse(codes, self.first.task.labels)
        return _Samples(Sample(actual, first, None, units), Sample(actual, second, None, units))

    def discordant(self, metric: Metric) -> Discordant:
        """Return the rows on which the models differ, for a metric that has `successes`."""
        assert metric.successes
        first, second = (metric.successes(cells, self.first.task) for cells in self._cells)
        count = self._cells.first.units.count
        assert count is not None
        return Discordant(float(count[first & ~second].sum()), float(count[second & ~first].sum()))


def _only_answer(cells: Sample) -> int | None:
    """Return the answer of a model that always gives the same one, and so cannot make every kind of mistake."""
    answers = np.unique(cells.predicted)
    return int(answers[0]) if len(answers) == 1 else None


def _worst_row_test(
    value: float, variance: float, worst: WorstRows, confidence: float, degrees: float | None
) -> PairedTest:
    """The p-value is that of the limit nearer to 0, so the test and the interval agree."""
    z = critical(confidence, degrees)
    towards_0 = worst.down if value > 0 else worst.up
    deviation = math.sqrt(variance + towards_0**2)
    p_value = two_sided_p(max(abs(value) - towards_0, 0) / deviation, degrees)
    detectable = towards_0 + (z + _POWER_Z) * deviation
    return PairedTest(value, *worst.limits(value, variance, z), p_value, detectable, f"paired {payoffs.METHOD}")


def _mcnemar_test(value: float, variance: float, size: float, discordant: Discordant, confidence: float) -> PairedTest:
    """The interval spans the exact limits and a normal interval with one more discordant row imagined."""
    normal = _normal_test(value, variance + 1 / size**2, confidence, None, "exact McNemar")
    exact = _exact_limits(*discordant, confidence)
    return replace(
        normal,
        low=max(min(normal.low, exact.low / size), -1),
        high=min(max(normal.high, exact.high / size), 1),
        p_value=mcnemar(*discordant),
    )


def nadeau_bengio(differences: Array, held_out_to_training: float, confidence: float) -> PairedTest:
    """Return the corrected t-test (Nadeau and Bengio 2003) of differences by fold, shape (folds,).

    Folds share training rows, so the plain t-test's variance is too small.
    """
    variance = float(np.var(differences, ddof=1)) * (1 / len(differences) + held_out_to_training)
    return _normal_test(float(np.mean(differences)), variance, confidence, len(differences) - 1, "Nadeau-Bengio")


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values adjusted for their number (Holm 1979), in the order given."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()
