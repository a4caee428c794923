"""Metrics of the whole confusion matrix: averages over classes, MCC, kappa, and costs.

Their variance comes from the delta method on a smoothed matrix, so its cost does not grow with the rows
and a class without mistakes still adds uncertainty.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Interval, Measure, Statistic, Undefined, wald, wilson
from reportgen.stats.sample import Array, Sample, Units, dot

Influence = Callable[[Sample], Array]
Payoff = Callable[[Sample], Array]
_STEP = 1e-30  # of the total weight
_LOPSIDED = "one class has all but a trillionth of the weight, which is too little to compute with"


@dataclass(frozen=True)
class Smoothed:
    """A confusion matrix with a few imagined right and wrong units added to each class that has rows."""

    observed: Confusion

    @cached_property
    def extra(self) -> Sample:
        actual = self.observed.margins[1]
        present = np.flatnonzero(actual)
        unit = actual[present] / self.observed.class_sizes[0][present]
        mistaken = np.roll(present, 1) if len(present) > 1 else (present + 1) % self.observed.labels
        share = 2 / max(len(present), 2)
        units = Units.of(np.full(2 * len(present), share), np.tile(unit, 2))
        return Sample(np.tile(present, 2), np.concatenate([present, mistaken]), None, units)

    @cached_property
    def added(self) -> Confusion:
        return Confusion(self.extra, self.observed.labels)

    @cached_property
    def margins(self) -> Array:
        return self.observed.margins + self.added.margins

    @cached_property
    def units(self) -> float:
        cells = self.observed.cells
        return self.observed.total**2 / cells.units.variance(np.ones(len(cells)))

    def statistic(
        self, value: float, influence: Influence, smooth_value: float, smooth_influence: Influence, scale: Interval
    ) -> Statistic:
        """As Agresti and Coull do for a proportion: a normal interval around the smoothed value."""
        observed, (floor, ceiling) = self.observed, scale
        variance = sum(part.units.variance(smooth_influence(part)) for part in (observed.cells, self.extra))
        variance *= 1 + 1 / self.units

        def limits(z: float) -> Interval:
            low, high = wald(smooth_value, variance, z)
            unseen = (ceiling - floor) * wilson(0.0, self.units, z)[1] if variance < 1e-300 else 0
            return max(low - unseen, floor), min(high + unseen, ceiling)

        value = min(max(value, floor), ceiling)
        return Statistic(value, variance, self.units, "delta method, smoothed counts", limits, influence, by_cell=True)


@dataclass(frozen=True)
class Composite:
    """combine(*sums over classes of terms(right, actual, predicted))."""

    terms: Callable[[Any, Any, Any], tuple[Any, ...]]
    combine: Callable[..., Any]
    floor: float = 0.0
    undefined: Callable[[Array], str | None] = lambda margins: None
    classes_only: bool = True  # leave out predicted labels that name no class

    def of_margins(self, margins: Any) -> Any:
        """Margins are (right, actual, predicted), each with the classes on its last axis."""
        return self.combine(*(term.sum(axis=-1) for term in self.terms(*margins)))

    def _linearised(self, margins: Array, used: int) -> tuple[float, Influence]:
        # Complex-step derivatives: exact, and one pass serves every class because each term has one class.
        step = _STEP * margins[1].sum()
        nudged = margins[:, None, :used] + 1j * step * np.eye(3)[:, :, None]
        values = self.combine(*(term.real[0].sum() + 1j * term.imag for term in self.terms(*nudged)))
        slopes = np.zeros(margins.shape)
        slopes[:, :used] = values.imag / step

        def influence(sample: Sample) -> Array:
            right = slopes[0][sample.actual] * (sample.actual == sample.predicted)
            return right + slopes[1][sample.actual] + slopes[2][sample.predicted]

        return float(values.real[0, 0]), influence

    def measure(self, smoothed: Smoothed, classes: int) -> Measure:
        margins = smoothed.observed.margins
        if reason := self.undefined(margins):
            return Undefined(reason)
        used = classes if self.classes_only else margins.shape[1]
        return smoothed.statistic(
            float(self.of_margins(margins[:, :used])),
            lambda sample: self._linearised(margins, used)[1](sample),
            *self._linearised(smoothed.margins, used),
            (self.floor, 1.0),
        )


def _share(top: Any, bottom: Any) -> Any:
    """top / bottom, and 0 where that is undefined, as scikit-learn has it inside averages."""
    defined = bottom.real > 0
    return defined * top / np.where(defined, bottom, 1)


_PER_CLASS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "precision": lambda right, actual, predicted: _share(right, predicted),
    "recall": lambda right, actual, predicted: _share(right, actual),
    "f1": lambda right, actual, predicted: _share(2 * right, actual + predicted),
}


def average(name: str, weight: Callable[[Any, Any], Any]) -> Composite:
    def terms(right: Any, actual: Any, predicted: Any) -> tuple[Any, Any]:
        weights = weight(actual, predicted)
        return weights * _PER_CLASS[name](right, actual, predicted), weights

    return Composite(terms, lambda total, weights: total / weights)


def macro(name: str) -> Composite:
    return average(name, lambda actual, predicted: 1.0 * ((actual + predicted).real > 0))


def weighted(name: str) -> Composite:
    return average(name, lambda actual, predicted: actual)


def _mcc_undefined(margins: Array) -> str | None:
    if np.count_nonzero(margins[1]) < 2:
        return "only one class occurs"
    if np.count_nonzero(margins[2]) < 2:
        return "only one class is predicted"
    return _LOPSIDED if _is_lopsided(margins[1]) or _is_lopsided(margins[2]) else None


def _kappa_undefined(margins: Array) -> str | None:
    if np.count_nonzero(margins[1] + margins[2]) < 2:
        return "only one class occurs and is predicted"
    return _LOPSIDED if _is_lopsided(margins[1] + margins[2]) else None


def _is_lopsided(margin: Array) -> bool:
    """Whether one minus the agreement by chance would be mostly rounding error."""
    return bool(margin.max() > (1 - 1e-12) * margin.sum())


BALANCED_ACCURACY = average("recall", lambda actual, predicted: 1.0 * (actual.real > 0))
MCC = Composite(
    lambda right, actual, predicted: (right, actual, actual * predicted, actual**2, predicted**2),
    lambda right, rows, chance, actual, predicted: (
        (right * rows - chance) / (np.sqrt(rows**2 - actual) * np.sqrt(rows**2 - predicted))
    ),
    floor=-1.0,
    undefined=_mcc_undefined,
    classes_only=False,
)
KAPPA = Composite(
    lambda right, actual, predicted: (right, actual, actual * predicted),
    lambda right, rows, chance: (right * rows - chance) / (rows**2 - chance),
    floor=-1.0,
    undefined=_kappa_undefined,
    classes_only=False,
)


def payoff_of(table: Mapping[tuple[int, int], float], classes: int) -> Payoff:
    """Look cells up in a sparse table. A prediction that names no class takes the largest entry of its row."""
    listed = dict(table)
    for (actual, _), amount in table.items():
        listed[actual, classes] = max(amount, listed.get((actual, classes), 0.0))
    keys, amounts = map(np.array, zip(*sorted((a * (classes + 1) + p, v) for (a, p), v in listed.items()), strict=True))

    def payoff(sample: Sample) -> Array:
        wanted = sample.actual.astype(np.int64) * (classes + 1) + np.minimum(sample.predicted, classes)
        place = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[place] == wanted, amounts[place], 0.0)

    return payoff


def mean_payoff(smoothed: Smoothed, payoff: Payoff, scale: Interval) -> Statistic:
    """The mean over rows of an amount that each confusion cell carries."""

    def linearised(parts: list[Confusion]) -> tuple[float, Influence]:
        total = sum(part.total for part in parts)
        mean = sum(dot(part.weight, payoff(part.cells)) for part in parts) / total
        return mean, lambda sample: (payoff(sample) - mean) / total

    return smoothed.statistic(*linearised([smoothed.observed]), *linearised([smoothed.observed, smoothed.added]), scale)
