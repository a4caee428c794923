"""Intervals for metrics of the whole confusion matrix, by the delta method on a smoothed matrix.

The cost does not grow with the rows, and a class without mistakes still adds uncertainty.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats.confusion import Confusion, Margins
from reportgen.stats.intervals import Influence, Interval, Statistic, unseen_share, wald
from reportgen.stats.sample import Sample, Units


class Linearised(NamedTuple):
    """A metric's value on some matrix, and the influence of a row there."""

    value: float
    influence: Influence


@dataclass(frozen=True)
class Smoothed:
    """A confusion matrix with two right and two wrong units imagined, shared among the classes that have rows.

    Agresti and Coull (1998) do so for one proportion. Sharing the units among classes is tuned, not published.
    """

    observed: Confusion

    @cached_property
    def imagined(self) -> Confusion:
        """The imagined units alone. Each weighs what a typical unit of its class does."""
        class_weights = self.observed.margins.actual
        present = np.flatnonzero(class_weights)
        unit_weights = class_weights[present] / self.observed.class_sizes.members[present]
        mistaken = np.roll(present, 1) if len(present) > 1 else (present + 1) % self.observed.labels
        count = 2 / max(len(present), 2)
        units = Units.of(np.full(2 * len(present), count), np.tile(unit_weights, 2))
        cells = Sample(np.tile(present, 2), np.concatenate([present, mistaken]), None, units)
        return Confusion(cells, self.observed.labels)

    @cached_property
    def margins(self) -> Margins:
        """The margins of the observed and imagined units together."""
        return Margins(*np.add(self.observed.margins, self.imagined.margins))

    @cached_property
    def size(self) -> float:
        """Kish's effective number of observed units."""
        cells = self.observed.cells
        return self.observed.total**2 / cells.units.variance(np.ones(len(cells)))

    def statistic(self, observed: Linearised, smoothed: Linearised, scale: Interval) -> Statistic:
        """Return the observed value, with a normal interval around the smoothed one, within the metric's `scale`."""
        parts = self.observed.cells, self.imagined.cells
        variance = sum(cells.units.variance(smoothed.influence(cells)) for cells in parts)
        variance *= 1 + 1 / self.size  # tuned: the variance is itself an estimate

        def limits(z: float) -> Interval:
            low, high = wald(smoothed.value, variance, z)
            unseen = (scale.high - scale.low) * unseen_share(self.size, z) if variance < 1e-300 else 0
            return Interval(max(low - unseen, scale.low), min(high + unseen, scale.high))

        value = min(max(observed.value, scale.low), scale.high)
        method = "delta method, smoothed counts"
        return Statistic(value, variance, self.size, method, limits, observed.influence, by_cell=True)
