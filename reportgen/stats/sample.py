"""Rows as the statistics see them: class codes, scores, and how much each row counts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = Any  # a number, or an array of them
ScoreKind = Literal["probability", "logit", "rank"]

# Rows handled at once: temporaries stay in the processor's cache, whatever the size of the input.
BLOCK = 1 << 16


def dot(left: Array, right: Array) -> float:
    """Return an inner product whose rounding, unlike BLAS's, does not depend on the number of threads."""
    return float(np.einsum("i,i->", left, right, dtype=np.float64))


def expit(logit: Numbers) -> Numbers:
    """Return the probability that has these log-odds."""
    return 1 / (1 + np.exp(-np.maximum(logit, -700)))


@dataclass(frozen=True)
class Units:
    """How much each row counts, and which rows stand or fall together.

    Each array has shape (rows,). None means 1 for every row, or no groups. Without sampling weights, `count`, `weight`
    and `square` are one and the same array.
    """

    count: Array | None = None
    weight: Array | None = None  # count * sampling weight
    square: Array | None = None  # count * sampling weight ** 2
    group: Array | None = None

    @classmethod
    def of(cls, count: Array | None = None, weight: Array | None = None, group: Array | None = None) -> "Units":
        """Return the units of rows that each stand for `count` rows with a sampling `weight`."""
        if weight is None:
            return cls(count, count, count, group)
        total_weight = weight if count is None else count * weight
        return cls(count, total_weight, total_weight * weight, group)

    @property
    def weighted(self) -> bool:
        """Whether there are sampling weights. Counts alone are only repeated rows."""
        return self.weight is not self.count

    @property
    def independent(self) -> "Units":
        """The same units without their groups."""
        return replace(self, group=None)

    def take(self, rows: Array | slice) -> "Units":
        """Return the units of the rows at these places."""
        count = _take(self.count, rows)
        if self.weighted:
            weight, square = _take(self.weight, rows), _take(self.square, rows)
        else:
            weight = square = count
        group = _take(self.group, rows)
        if group is not None and len(group) and group.max() > 8 * len(group):
            group = np.unique(group, return_inverse=True)[1]  # sums by group take room for every code up to the largest
        return Units(count, weight, square, group)

    def total(self, values: Array) -> float:
        """Return the weighted sum of `values`, shape (rows,)."""
        return float(values.sum(dtype=np.float64)) if self.weight is None else dot(self.weight, values)

    def weighed(self, values: Array) -> Array:
        """Return each row's value times its weight, shape (rows,)."""
        return values if self.weight is None else values * self.weight

    def squares(self, values: Array) -> Array:
        """Return each row's squared value times its squared weight, shape (rows,)."""
        return values * values if self.square is None else values * values * self.square

    def by_group(self, values: Array) -> Array:
        """Return the weighted sum of `values` in each group, shape (groups,)."""
        assert self.group is not None
        return np.bincount(self.group, self.weighed(values))

    def variance(self, influence: Array) -> float:
        """Return a statistic's variance by the delta method, from each row's influence on it, shape (rows,)."""
        if self.group is not None:
            influence = self.by_group(influence)
        elif self.square is not None:
            return dot(influence * self.square, influence)
        return dot(influence, influence)

    def collapse(self, codes: list[Array], size: int) -> tuple[list[Array], "Units"]:
        """Merge the rows that share every code (each below `size`) and their group; return their codes and units."""
        columns, shape = list(codes), [size] * len(codes)
        if self.group is not None:
            columns, shape = [self.group, *columns], [int(self.group.max(initial=0)) + 1, *shape]
        key = columns[0].astype(np.int64)
        for column in columns[1:]:
            key *= size
            key += column
        distinct = None
        is_sparse = np.prod(shape, dtype=float) > 4 * len(key) + 1024
        if is_sparse:
            distinct, key = np.unique(key, return_inverse=True)
        counts = np.bincount(key, self.count).astype(float)
        used = np.flatnonzero(counts)
        count = weight = square = counts[used]
        if self.weighted:
            weight, square = np.bincount(key, self.weight)[used], np.bincount(key, self.square)[used]
        merged = list(np.unravel_index(used if distinct is None else distinct[used], shape))
        group = None if self.group is None else merged.pop(0)
        return merged, Units(count, weight, square, group)


def _take(values: Array | None, rows: Array | slice) -> Array | None:
    return None if values is None else values[rows]


@dataclass(frozen=True)
class Task:
    """What is being predicted. Codes from `classes` up to `labels` are predictions that name no class."""

    classes: int
    labels: int
    positive: int | None = None  # read it through `is_binary` and `positive_class`
    kind: ScoreKind | None = None  # None: labels only
    threshold: float | None = None
    costs: Mapping[tuple[int, int], float] | None = None  # by (actual, predicted); an absent cell costs 0

    @property
    def is_binary(self) -> bool:
        """Whether there are two classes, one of which is to be detected."""
        return self.positive is not None

    @property
    def positive_class(self) -> int:
        """The code of the class to detect, in a binary task."""
        assert self.positive is not None
        return self.positive

    @property
    def has_probabilities(self) -> bool:
        """Whether the scores are probabilities, or can be turned into them."""
        return self.kind in ("probability", "logit")

    def probability(self, scores: Numbers) -> Numbers:
        """Return logits as probabilities, and other scores as they are."""
        return expit(scores) if self.kind == "logit" else scores


@dataclass(frozen=True)
class Sample:
    """Row-aligned class codes and scores.

    `actual` and `predicted` have shape (rows,). `scores` is the positive class's, shape (rows,), or with many classes
    has shape (classes, rows).
    """

    actual: Array
    predicted: Array
    scores: Array | None = None
    units: Units = Units()

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def independent(self) -> "Sample":
        """The same rows without their groups."""
        return replace(self, units=self.units.independent)

    def scores_for(self, label: int, task: Task) -> Array:
        """Return scores that rise with one class, shape (rows,)."""
        assert self.scores is not None
        if not task.is_binary:
            return self.scores[label]
        return self.scores if label == task.positive_class else -self.scores

    def take(self, rows: Array | slice) -> "Sample":
        """Return the rows at these places."""
        scores = self.scores
        if scores is not None:
            scores = scores[..., rows] if isinstance(rows, slice) else scores.take(rows, axis=-1)
        return Sample(self.actual[rows], self.predicted[rows], scores, self.units.take(rows))

    def blocks(self) -> Iterator["Sample"]:
        """Yield runs of rows whose tallies add up to this sample's. Groups must stay whole, so they make one run."""
        if self.units.group is not None or len(self) <= BLOCK:
            yield self
        else:
            yield from (self.take(slice(start, start + BLOCK)) for start in range(0, len(self), BLOCK))

    def decided_at(self, threshold: float, positive: int) -> "Sample":
        """Return the same rows, with the predictions that this threshold gives."""
        assert self.scores is not None
        return replace(self, predicted=decide(self.scores, threshold, positive))


def decide(scores: Array, threshold: float, positive: int) -> Array:
    """Return class codes for two classes: positive when the score reaches the threshold."""
    flagged = scores >= threshold
    return (flagged if positive == 1 else ~flagged).view(np.int8)
