"""The confusion matrix as sparse cells that add up, with each class's one-against-the-rest counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.sample import Array, Sample, Units

TP, FP, FN, TN = range(4)
_SLIVER = 1e-6  # of a total: a smaller remainder has lost too many digits to the subtraction


@dataclass(frozen=True)
class Confusion:
    """One row per occupied (actual, predicted) cell; with groups, per cell and group."""

    cells: Sample
    labels: int

    @classmethod
    def of(cls, sample: Sample, labels: int) -> "Confusion":
        parts = [cls._collapsed(block, labels) for block in sample.blocks()]
        return parts[0] if len(parts) == 1 else cls.merged(parts)

    @classmethod
    def _collapsed(cls, sample: Sample, labels: int) -> "Confusion":
        (actual, predicted), units = sample.units.collapse([sample.actual, sample.predicted], labels)
        return cls(Sample(actual, predicted, None, units), labels)

    @classmethod
    def merged(cls, parts: list["Confusion"]) -> "Confusion":
        """The sum of several matrices, without their groups."""
        cells = [part.cells for part in parts]
        count, mass, square = (
            np.concatenate([getattr(part.units, name) for part in cells]) for name in ("count", "weight", "square")
        )
        units = Units(count, mass, square) if cells[0].units.weighted else Units.of(count)
        actual = np.concatenate([part.actual for part in cells])
        predicted = np.concatenate([part.predicted for part in cells])
        return cls._collapsed(Sample(actual, predicted, None, units), parts[0].labels)

    @property
    def weight(self) -> Array:
        assert self.cells.units.weight is not None
        return self.cells.units.weight

    @cached_property
    def class_rows(self) -> Array:
        return np.bincount(self.cells.actual, self.cells.units.count, self.labels)

    @cached_property
    def rows(self) -> int:
        return round(self.class_rows.sum())

    @cached_property
    def total(self) -> float:
        return float(self.weight.sum())

    @cached_property
    def margins(self) -> Array:
        """Per label: the mass that is right, that is actually so, and that is predicted so."""
        hits, false_alarms, misses, _ = self.outcomes.T
        return np.array([hits, hits + misses, hits + false_alarms])

    @cached_property
    def outcomes(self) -> Array:
        """Per label: TP, FP, FN and TN."""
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
        """Per label: sums over independent units of the pairwise products of TP, FP, FN and TN."""
        cells, group, products = self.cells, self.cells.units.group, np.zeros((self.labels, 4, 4))
        if group is None:
            square = cells.units.square
            assert square is not None
            diagonal = np.arange(4)
            products[:, diagonal, diagonal] = self._by_outcome(square)
            return products
        # A group adds only true negatives to a label that it never touches, so the pairs can stay sparse.
        keys = np.concatenate([group * self.labels + cells.actual, group * self.labels + cells.predicted])
        pairs, index = np.unique(keys, return_inverse=True)
        pair_group, pair_label = np.divmod(pairs, self.labels)
        sizes = np.bincount(group, self.weight)
        counts = _outcomes(
            cells, index[: len(cells)], index[len(cells) :], self.weight, len(pairs), sizes[pair_group]
        ).T
        for first, second in zip(*np.triu_indices(4), strict=True):
            summed = np.bincount(pair_label, counts[first] * counts[second], self.labels)
            products[:, first, second] = products[:, second, first] = summed
        products[:, TN, TN] += (sizes**2).sum() - np.bincount(pair_label, sizes[pair_group] ** 2, self.labels)
        return products

    @cached_property
    def class_sizes(self) -> Array:
        """Per label: Kish's effective number of units that are actually so, and that are not."""
        sizes = []
        for kinds in ([TP, FN], [FP, TN]):
            squares = self.products[:, kinds][:, :, kinds].sum(axis=(1, 2))
            sizes.append(self.outcomes[:, kinds].sum(axis=1) ** 2 / np.where(squares > 0, squares, 1))
        return np.array(sizes)


def _outcomes(cells: Sample, actual: Array, predicted: Array, mass: Array, size: int, total: float | Array) -> Array:
    right = mass * (cells.actual == cells.predicted)
    wrong = mass - right
    counts = np.empty((4, size))
    counts[TP] = np.bincount(actual, right, size)
    counts[FP] = np.bincount(predicted, wrong, size)
    counts[FN] = np.bincount(actual, wrong, size)
    rest = total - counts[:TN].sum(axis=0)
    counts[TN] = np.where(rest > 1e-13 * total, rest, 0)  # weights leave rounding dust where there is no row
    return counts.T
