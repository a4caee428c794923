"""A score column sorted once, per class: the tally that every curve and threshold reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.stats.sample import BLOCK, Array, Units


def _running(values: Array) -> Array:
    total = np.zeros(len(values) + 1)
    np.cumsum(values, out=total[1:])
    return total


def run_starts(ordered: Array) -> Array:
    """Where each run of equal values begins."""
    is_new = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    return np.flatnonzero(is_new)


@dataclass(frozen=True)
class Side:
    """One class's scores in ascending order, with the mass and squared weight before each (None: all 1)."""

    scores: Array
    masses: Array | None = None
    squares: Array | None = None

    @classmethod
    def of(cls, scores: Array, units: Units, member: Array) -> "Side":
        if units.weight is None or units.square is None:
            chosen = scores[member]
            chosen.sort()
            return cls(chosen)
        rows = np.flatnonzero(member & (units.weight > 0))
        rows = rows[np.argsort(scores[rows])]
        masses = _running(units.weight[rows])
        return cls(scores[rows], masses, _running(units.square[rows]) if units.weighted else masses)

    @classmethod
    def merged(cls, sides: list["Side"]) -> "Side":
        """The sum of several sides, with one entry for each distinct score."""
        scores, index = np.unique(np.concatenate([side.scores for side in sides]), return_inverse=True)
        edges = [np.arange(len(side) + 1) for side in sides]
        mass = np.concatenate([np.diff(side.weight(at)) for side, at in zip(sides, edges, strict=True)])
        square = np.concatenate([np.diff(side.square(at)) for side, at in zip(sides, edges, strict=True)])
        return cls(scores, _running(np.bincount(index, mass)), _running(np.bincount(index, square)))

    def __len__(self) -> int:
        return len(self.scores)

    def weight(self, before: Any) -> Any:
        return before * 1.0 if self.masses is None else self.masses[before]

    def square(self, before: Any) -> Any:
        return before * 1.0 if self.squares is None else self.squares[before]

    @property
    def total(self) -> float:
        return float(self.weight(len(self)))

    @property
    def size(self) -> float:
        """Kish's effective number of rows."""
        return self.total**2 / float(self.square(len(self)))

    def reaching(self, thresholds: Any) -> Any:
        """The mass with score >= threshold."""
        return self.total - self.weight(np.searchsorted(self.scores, thresholds))

    def quantiles(self, shares: Array) -> Array:
        places: Array = shares * self.total
        if self.masses is not None:
            places = np.searchsorted(self.masses, places, "right") - 1
        return self.scores[np.clip(places.astype(np.int64), 0, len(self) - 1)]

    def bins(self, cuts: Array) -> tuple[Array, Array, Array]:
        """Mass, squared weight and summed score in the len(cuts) + 1 bins that the cuts close from above."""
        edges = np.concatenate([[0], np.searchsorted(self.scores, cuts, "right"), [len(self)]])
        filled = np.flatnonzero(np.diff(edges))
        sums = np.zeros(len(cuts) + 1)
        weighted = self.scores if self.masses is None else self.scores * np.diff(self.masses)
        sums[filled] = np.add.reduceat(weighted, edges[filled])
        mass, squares = np.diff(self.weight(edges)), self.square(edges)
        # After a huge weight, a running sum can round a small one's square away.
        return mass, np.maximum(np.diff(squares), (mass > 0) * np.spacing(squares[1:])), sums

    def negated(self) -> "Side":
        masses, squares = (None if sums is None else sums[-1] - sums[::-1] for sums in (self.masses, self.squares))
        return Side(-self.scores[::-1], masses, squares)


@dataclass(frozen=True)
class Steps:
    """Some consecutive distinct scores of the positives, and where they fall in each side."""

    levels: Array
    positives: Array  # places before each level, and after the last
    below: Array  # the negatives' places before each level, and before the level after the last
    through: Array  # the negatives' places after each level


@dataclass(frozen=True)
class Ranking:
    positives: Side
    negatives: Side

    @classmethod
    def of(cls, scores: Array, is_positive: Array, units: Units) -> "Ranking":
        return cls(Side.of(scores, units, is_positive), Side.of(scores, units, ~is_positive))

    @classmethod
    def merged(cls, parts: list["Ranking"]) -> "Ranking":
        return cls(Side.merged([part.positives for part in parts]), Side.merged([part.negatives for part in parts]))

    @property
    def sides(self) -> list[Side]:
        """The sides that have rows."""
        return [side for side in (self.positives, self.negatives) if len(side)]

    @property
    def has_both(self) -> bool:
        return len(self.sides) == 2

    @property
    def total(self) -> float:
        return self.positives.total + self.negatives.total

    def mapped(self, monotone: Callable[[Array], Array]) -> "Ranking":
        """The same rows, with their scores put through a function that keeps their order."""
        return Ranking(*(replace(side, scores=monotone(side.scores)) for side in (self.positives, self.negatives)))

    def flipped(self) -> "Ranking":
        """The other class's ranking, by the negated scores."""
        return Ranking(self.negatives.negated(), self.positives.negated())

    def outcomes(self, thresholds: Any) -> Array:
        """TP, FP, FN and TN when a score that reaches the threshold is flagged."""
        hits, false_alarms = self.positives.reaching(thresholds), self.negatives.reaching(thresholds)
        return np.array([hits, false_alarms, self.positives.total - hits, self.negatives.total - false_alarms])

    def steps(self) -> Iterator[Steps]:
        positives, negatives, start = self.positives.scores, self.negatives.scores, 0
        while start < len(positives):
            stop = int(positives.searchsorted(positives[min(start + BLOCK // 4, len(positives)) - 1], "right"))
            first = start + run_starts(positives[start:stop])
            levels = positives[first]
            low, high = negatives.searchsorted([levels[0], positives[stop] if stop < len(positives) else np.inf])
            window = negatives[low:high]
            below = window.searchsorted(levels)
            has_ties = len(window) and (window.take(below, mode="clip") == levels).any()
            through = window.searchsorted(levels, "right") if has_ties else below
            yield Steps(levels, np.append(first, stop), np.append(low + below, high), low + through)
            start = stop
