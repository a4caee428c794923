"""What the delta method overlooks in a plain mean over classes that have few rows each.

Each class's share is fitted to its own rows, which hides one row's worth of variance: a class of one row shows none.
Precision and F1 also run low in small classes. Neither fault shrinks as classes are added, while the interval does.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.stats.confusion import Margins
from reportgen.stats.sample import Array
from reportgen.stats.smoothing import Smoothed


class Allowance(NamedTuple):
    """The variance to add, and how far the mean is expected to fall short of the truth."""

    variance: float
    shortfall: float


@dataclass(frozen=True)
class ClassShare:
    """A class's metric, as `metric` of the share of its `trials` that are right."""

    trials: Callable[[Margins], Array]
    metric: Callable[[float], float] = lambda share: share

    def allowance(self, smoothed: Smoothed) -> Allowance:
        """Return the allowance for the mean over the classes that have rows, at a share pooled over the small ones."""
        present = smoothed.present
        trials = self.trials(smoothed.observed.margins)[present] / smoothed.unit_weights[present]
        smallness = 1 / np.maximum(trials, 1)
        shares = smoothed.margins.right[present] / self.trials(smoothed.margins)[present]
        pooled = float(np.average(shares, weights=smallness))
        variance = pooled * (1 - pooled) * float(np.mean(smallness**2)) / len(trials)
        # One trial scores 0 or 1, so its mean is the share and not the metric. Without a trial, a class scores 0.
        truth = self.metric(pooled)
        shortfalls = np.where(trials > 0, (truth - pooled) * smallness, truth)
        return Allowance(variance, float(shortfalls.mean()))


SHARES = {
    "precision": ClassShare(lambda margins: margins.predicted),
    "recall": ClassShare(lambda margins: margins.actual),
    "f1": ClassShare(
        lambda margins: margins.actual + margins.predicted - margins.right, lambda share: 2 * share / (1 + share)
    ),
}
