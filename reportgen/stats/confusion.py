"""The confusion matrix as sparse cells that add up, with each class's one-against-the-rest counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats.sample import Array, Numbers, Sample, Units

TP, FP, FN, TN = range(4)
_SLIVER = 1e-6  # of a total: a smaller remainder has lost too many digits to the subtraction
# Weights are concentrated when they leave under this share of the rows' worth. Log-normal ones do from a sigma of 0.83.
_LEAST_EVEN = 0.5
_AMPLE_ROWS = 10_000  # a class that is worth this many even rows shows its own variance well


class Margins(NamedTuple):
    """The weight that is rightly given each label, that is actually so, and that is predicted so.

    The labels are on each array's last axis.
    """

    right: Array
    actual: Array
    predicted: Array


class ClassSizes(NamedTuple):
    """Kish's effective number of units that are of a class, and that are not."""

    members: Numbers
    others: Numbers

    @property
    def paired(self) -> Numbers:
        """The size of a comparison between the two: 1 / (1 / members + 1 / others)."""
        return self.members * self.others / (self.members + self.others)


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix. `cells` has one row for each occupied (actual, predicted) cell, or each cell and group."""

    cells: Sample
    labels: int

    @classmethod
    def of(cls, sample: Sample, labels: int) -> "Confusion":
        """Return the matrix of rows whose class codes are below `labels`."""
        parts = [cls._collapsed(block, labels) for block in sample.blocks()]
        return parts[0] if len(parts) == 1 else cls.merged(parts)

    @classmethod
    def _collapsed(cls, sample: Sample, labels: int) -> "Confusion":
        (actual, predicted), units = sample.units.collapse([sample.actual, sample.predicted], labels)
        return cls(Sample(actual, predicted, None, units), labels)

    @classmethod
    def merged(cls, parts: list["Confusion"]) -> "Confusion":
        """Return the sum of several matrices, without their groups."""
        cells = [part.cells for part in parts]
        count, weight, square = (
            np.concatenate([getattr(part.units, name) for part in cells]) for name in ("count", "weight", "square")
        )
        units = Units(count, weight, square) if cells[0].units.weighted else Units.of(count)
        actual = np.concatenate([part.actual for part in cells])
        predicted = np.concatenate([part.predicted for part in cells])
        return cls._collapsed(Sample(actual, predicted, None, units), parts[0].labels)

    @property
    def weight(self) -> Array:
        """Each cell's weight, shape (cells,)."""
        assert self.cells.units.weight is not None
        return self.cells.units.weight

    @cached_property
    def class_rows(self) -> Array:
        """The number of rows that are actually of each label, whatever their weight, shape (labels,)."""
        return np.bincount(self.cells.actual, self.cells.units.count, self.labels)

    @cached_property
    def rows(self) -> int:
        """The number of rows, whatever their weight."""
        return round(self.class_rows.sum())

    @cached_property
    def total(self) -> float:
        """The weight of all the rows."""
        return float(self.weight.sum())

    @cached_property
    def has_heavy_rows(self) -> bool:
        """Whether a few rows hold much of some class's weight. Weights that only balance the classes do not count."""
        cells = self.cells
        if not cells.units.weighted:
            return False
        squares = np.bincount(cells.actual, cells.units.square, self.labels)
        least_effective_rows = np.minimum(_LEAST_EVEN * self.class_rows, _AMPLE_ROWS)
        return bool((self.margins.actual**2 < least_effective_rows * squares).any())

    @cached_property
    def margins(self) -> Margins:
        """The diagonal, row sums and column sums, each of shape (labels,)."""
        hits, false_alarms, misses, _ = self.outcomes.T
        return Margins(right=hits, actual=hits + misses, predicted=hits + false_alarms)

    @cached_property
    def outcomes(self) -> Array:
        """The weight of TP, FP, FN and TN for each label against the rest, shape (labels, 4)."""
        return self._by_outcome(self.weight)

    def _by_outcome(self, amounts: Array) -> Array:
        """Per label: the cells' amounts, summed as TP, FP, FN and TN."""
        cells, total = self.cells, float(amounts.sum())
        sums = _outcomes(cells, cells.actual, cells.predicted, amounts, self.labels, total)
        for label in np.flatnonzero(sums[:, TN] < _SLIVER * total):  # at most two, as a cell has two labels
            sums[label, TN] = amounts[(cells.actual != label) & (cells.predicted != label)].sum()
        return sums

    @cached_property
    def products(self) -> Array:
        """Sums over independent units of the pairwise products of TP, FP, FN and TN, shape (labels, 4, 4)."""
        units = self.cells.units
        if units.group is not None:
            return self._products_by_group(units.group)
        assert units.square is not None
        products, diagonal = np.zeros((self.labels, 4, 4)), np.arange(4)
        products[:, diagonal, diagonal] = self._by_outcome(units.square)  # a row has just one outcome
        return products

    def _products_by_group(self, group: Array) -> Array:
        cells, products = self.cells, np.zeros((self.labels, 4, 4))
        # A group adds only true negatives to a label that it never touches, so the pairs can stay sparse.
        keys = np.concatenate([group * self.labels + cells.actual, group * self.labels + cells.predicted])
        pairs, index = np.unique(keys, return_inverse=True)
        pair_group, pair_label = np.divmod(pairs, self.labels)
        group_weights = np.bincount(group, self.weight)
        pair_weights = group_weights[pair_group]
        actual_pair, predicted_pair = index[: len(cells)], index[len(cells) :]
        counts = _outcomes(cells, actual_pair, predicted_pair, self.weight, len(pairs), pair_weights).T
        for first, second in zip(*np.triu_indices(4), strict=True):
            summed = np.bincount(pair_label, counts[first] * counts[second], self.labels)
            products[:, first, second] = products[:, second, first] = summed
        products[:, TN, TN] += (group_weights**2).sum() - np.bincount(pair_label, pair_weights**2, self.labels)
        return products

    @cached_property
    def class_sizes(self) -> ClassSizes:
        """The sizes for every label, each of shape (labels,)."""
        return ClassSizes(members=self._size_of([TP, FN]), others=self._size_of([FP, TN]))

    def sizes_of(self, label: int) -> ClassSizes:
        """Return the sizes for one label."""
        return ClassSizes(float(self.class_sizes.members[label]), float(self.class_sizes.others[label]))

    def _size_of(self, kinds: list[int]) -> Array:
        squares = self.products[:, kinds][:, :, kinds].sum(axis=(1, 2))
        return self.outcomes[:, kinds].sum(axis=1) ** 2 / np.where(squares > 0, squares, 1)


def _outcomes(cells: Sample, actual: Array, predicted: Array, amounts: Array, size: int, total: Numbers) -> Array:
    """Return TP, FP, FN and TN, shape (size, 4). `actual` and `predicted` say where each cell's amount is counted."""
    right = np.where(cells.actual == cells.predicted, amounts, 0.0)
    wrong = amounts - right
    counts = np.empty((4, size))
    counts[TP] = np.bincount(actual, right, size)
    counts[FP] = np.bincount(predicted, wrong, size)
    counts[FN] = np.bincount(actual, wrong, size)
    rest = total - counts[:TN].sum(axis=0)
    counts[TN] = np.where(rest > 1e-13 * total, rest, 0)  # weights leave rounding dust where there is no row
    return counts.T
