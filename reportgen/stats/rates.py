"""Metrics that are a share of some rows: accuracy, and one class's precision, recall and the like."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.confusion import FN, FP, TN, TP, Confusion
from reportgen.stats.intervals import NO_ROWS, Interval, Measure, Statistic, Undefined
from reportgen.stats.ratio import Ratio, proportion
from reportgen.stats.sample import Array, Numbers, Sample


def _outcome(sample: Sample, label: int) -> Array:
    """Return which of TP, FP, FN and TN each row is. They are numbered so that this sum gives them."""
    return (sample.actual != label) + 2 * (sample.predicted != label)


@dataclass(frozen=True)
class Rate:
    """hits / (hits + misses), where both are kinds of outcome."""

    hits: tuple[int, ...]
    misses: tuple[int, ...]
    undefined: str  # the reason to give when there is neither

    @property
    def has_fixed_rows(self) -> bool:
        """Whether the rows below the line are the same for every model, as McNemar's test needs."""
        return {*self.hits, *self.misses} in ({TP, FN}, {FP, TN}, {TP, FP, FN, TN})

    def of_counts(self, outcomes: Array) -> Numbers:
        """Return the rate from TP, FP, FN and TN, shape (4,) or (4, thresholds)."""
        hits = sum(outcomes[kind] for kind in self.hits)
        return hits / (hits + sum(outcomes[kind] for kind in self.misses))

    def is_hit(self, sample: Sample, label: int) -> Array:
        """Return whether each row counts above the line, shape (rows,)."""
        return np.isin(_outcome(sample, label), self.hits)

    def ratio(self, confusion: Confusion, label: int) -> Ratio:
        """Return the sums behind one class's rate."""
        counts, products = confusion.outcomes[label].tolist(), confusion.products[label].tolist()
        every = self.hits + self.misses
        top = bottom = top_top = top_bottom = bottom_bottom = 0.0
        for first in every:
            bottom += counts[first]
            for second in every:
                bottom_bottom += products[first][second]
        for first in self.hits:
            top += counts[first]
            for second in self.hits:
                top_top += products[first][second]
            for second in every:
                top_bottom += products[first][second]
        return Ratio(top, bottom, top_top, top_bottom, bottom_bottom)

    def measure(self, confusion: Confusion, label: int) -> Measure:
        """Return one class's rate against the rest, with Wilson's interval."""
        ratio = self.ratio(confusion, label)
        if ratio.bottom <= 0 or ratio.bottom_bottom <= 0:
            return Undefined(self.undefined)

        def influence(sample: Sample) -> Array:
            by_outcome = np.zeros(4)
            by_outcome[list(self.hits)], by_outcome[list(self.misses)] = 1 - ratio.value, -ratio.value
            return by_outcome[_outcome(sample, label)] / ratio.bottom

        return proportion(ratio, influence, by_cell=True)


class F1(Rate):
    """F1 is 2J / (1 + J) for the proportion J = TP / (TP + FP + FN), so J's interval carries over."""

    def of_counts(self, outcomes: Array) -> Numbers:
        """Return F1 from TP, FP, FN and TN, shape (4,) or (4, thresholds)."""
        return 2 * outcomes[TP] / (2 * outcomes[TP] + outcomes[FP] + outcomes[FN])

    def measure(self, confusion: Confusion, label: int) -> Measure:
        """Return one class's F1, with Wilson's interval for J mapped to it."""
        overlap = super().measure(confusion, label)
        if isinstance(overlap, Undefined):
            return overlap
        slope, influence = 2 / (1 + overlap.value) ** 2, overlap.influence
        assert influence

        def limits(z: float) -> Interval:
            low, high = overlap.limits(z)
            return Interval(2 * low / (1 + low), 2 * high / (1 + high))

        value = float(self.of_counts(confusion.outcomes[label]))
        return Statistic(
            value,
            overlap.variance * slope**2,
            overlap.size,
            "Wilson, transformed",
            limits,
            lambda sample: slope * influence(sample),
            by_cell=True,
        )


_NO_OTHERS = "every row is of this class"
PRECISION = Rate((TP,), (FP,), "this class is never predicted")
RECALL = Rate((TP,), (FN,), NO_ROWS.reason)
F1_SCORE = F1((TP,), (FP, FN), "this class neither occurs nor is predicted")
SPECIFICITY = Rate((TN,), (FP,), _NO_OTHERS)
NPV = Rate((TN,), (FN,), "this class is always predicted")
FALSE_POSITIVE_RATE = Rate((FP,), (TN,), _NO_OTHERS)
FALSE_NEGATIVE_RATE = Rate((FN,), (TP,), NO_ROWS.reason)
SELECTION_RATE = Rate((TP, FP), (FN, TN), "there are no rows")


def _is_right(sample: Sample) -> Array:
    return (sample.actual == sample.predicted).astype(float)


def accuracy(confusion: Confusion) -> Statistic:
    """Return the share of rows that are right, with Wilson's interval."""
    ratio = Ratio.mean_of(_is_right(confusion.cells), confusion.cells.units)
    return proportion(ratio, lambda sample: (_is_right(sample) - ratio.value) / ratio.bottom, by_cell=True)
