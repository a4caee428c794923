"""Intervals for metrics of the whole confusion matrix, by the delta method on a smoothed matrix.

The cost does not grow with the rows, and a class without mistakes still adds uncertainty.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats.confusion import Confusion, Margins
from reportgen.stats.sample import Array, Sample, dot


class Linearised(NamedTuple):
    """A metric's value on some matrix, and its derivative there by each margin."""

    value: float
    slopes: Margins

    def influence(self, sample: Sample) -> Array:
        """Return each row's or cell's influence on the metric."""
        if_right = np.where(sample.actual == sample.predicted, self.slopes.right[sample.actual], 0.0)
        return if_right + self.slopes.actual[sample.actual] + self.slopes.predicted[sample.predicted]


def effective_size(confusion: Confusion) -> float:
    """Return Kish's effective number of independent rows or groups."""
    cells = confusion.cells
    return confusion.total**2 / cells.units.variance(np.ones(len(cells)))


@dataclass(frozen=True)
class Smoothed:
    """A confusion matrix with two right and two wrong units imagined, shared among the classes that have rows.

    Agresti and Coull (1998) do so for one proportion. Sharing the units among classes is tuned, not published.
    A class's imagined mistakes are spread evenly over the others, so that the order of the classes does not matter.
    """

    observed: Confusion

    @cached_property
    def size(self) -> float:
        """Kish's effective number of observed units."""
        return effective_size(self.observed)

    @cached_property
    def present(self) -> Array:
        """Whether each label is the class of any row, shape (labels,)."""
        return self.observed.margins.actual > 0

    @cached_property
    def unit_weights(self) -> Array:
        """What a typical unit of each class weighs, shape (labels,); 0 for a label that has no rows."""
        class_weights, members = self.observed.margins.actual, self.observed.class_sizes.members
        return np.divide(class_weights, members, out=np.zeros(len(members)), where=self.present)

    @cached_property
    def margins(self) -> Margins:
        """The margins of the observed and imagined units together."""
        right = self._imagined_units * self.unit_weights
        mistaken_for = self._mistakable * _sum_of_others(right) / self._mistakes_per_class
        imagined = Margins(right, actual=2 * right, predicted=right + mistaken_for)
        return Margins(*np.add(self.observed.margins, imagined))

    @property
    def method(self) -> str:
        """The name of the intervals that rest on this matrix."""
        return "delta method, smoothed counts" if self._mistakes_per_class == 1 else "delta method, evenly smoothed"

    def variance(self, metric: Linearised) -> float:
        """Return the variance of a metric that is linearised at the smoothed margins."""
        cells, slopes = self.observed.cells, metric.slopes
        if_right = slopes.right + slopes.actual + slopes.predicted
        # The mean of (slopes.actual[class] + slopes.predicted[other]) ** 2 over the others, without listing the pairs.
        other = _sum_of_others(self._mistakable * slopes.predicted) / self._mistakes_per_class
        other_square = _sum_of_others(self._mistakable * slopes.predicted**2) / self._mistakes_per_class
        if_wrong_square = (slopes.actual + other) ** 2 + np.maximum(other_square - other**2, 0)
        imagined = self._imagined_units * dot(self.unit_weights**2, if_right**2 + if_wrong_square)
        variance = cells.units.variance(metric.influence(cells)) + imagined
        return variance * (1 + 1 / self.size)  # tuned: the variance is itself an estimate

    @cached_property
    def _imagined_units(self) -> float:
        """How many right units each class is given, and how many wrong ones."""
        return 2 / max(int(self.present.sum()), 2)

    @cached_property
    def _mistakable(self) -> Array:
        """Whether imagined mistakes name each label: the classes that have rows or, if only one has, all labels."""
        return self.present if self.present.sum() > 1 else np.ones_like(self.present)

    @cached_property
    def _mistakes_per_class(self) -> int:
        return max(int(self._mistakable.sum()) - 1, 1)


def _sum_of_others(values: Array) -> Array:
    """Return the sum of all values but each one. Subtracting from the total would lose small values beside large."""
    before, after = np.cumsum(values[:-1]), np.cumsum(values[:0:-1])[::-1]
    return np.append(0.0, before) + np.append(after, 0.0)
