"""What a model says about some rows: its own labels, its scores, or both."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import RowIndex, narrow_type
from reportgen.stats.sample import Array, ScoreKind, decide


@dataclass(frozen=True)
class PositiveScore:
    """For two classes: one score a row, of shape (rows,), which rises with the class `positive`. NaN is missing."""

    values: Array
    kind: ScoreKind
    positive: int
    default_threshold: float | None  # a saved rank has none

    @property
    def missing(self) -> Array:
        """Whether each row lacks its score."""
        return np.isnan(self.values)

    def labels(self, threshold: float | None) -> Array | None:
        """Return the class codes at this threshold, else at the default one; None if there is neither."""
        threshold = self.default_threshold if threshold is None else threshold
        return None if threshold is None else decide(self.values, threshold, self.positive)

    def contradicts(self, predicted: Array, threshold: float | None) -> Array:
        """Return the rows whose label is not the one that the score implies. A tie contradicts nothing."""
        threshold = self.default_threshold if threshold is None else threshold
        if threshold is None:
            return np.empty(0, np.intp)
        rows = np.flatnonzero(self.labels(threshold) != predicted)
        return rows[self.values[rows] != threshold]


@dataclass(frozen=True)
class ClassScores:
    """For many classes: a score for each, of shape (classes, rows). The top score decides, never a threshold."""

    values: Array
    kind: ScoreKind
    default_threshold: None = None

    @property
    def missing(self) -> Array:
        """Whether each row lacks a score."""
        return np.isnan(self.values.sum(axis=0))

    def labels(self, threshold: float | None = None) -> Array:
        """Return the code of each row's first top score: argmax, without the transposed copy that NumPy makes."""
        best = self.values[0].copy()
        codes = np.zeros(len(best), narrow_type(len(self.values)))
        for code in range(1, len(self.values)):
            np.putmask(codes, self.values[code] > best, code)
            np.maximum(best, self.values[code], out=best)
        return codes

    def contradicts(self, predicted: Array, threshold: float | None) -> Array:
        """Return the rows whose label does not have the top score. A tie contradicts nothing."""
        top = self.labels()
        rows = np.flatnonzero(top != predicted)
        predicted_class = np.minimum(predicted[rows], len(self.values) - 1)
        return rows[self.values[predicted_class, rows] != self.values[top[rows], rows]]


Scores = PositiveScore | ClassScores


def scores_by_class(matrix: Array, kind: ScoreKind, positive: int | None) -> Scores:
    """Return the scores of a (classes, rows) matrix. Two classes reduce to one; logits of many become probabilities."""
    if positive is not None and kind == "probability":
        return PositiveScore(matrix[positive].copy(), kind, positive, default_threshold=0.5)
    if positive is not None:
        return PositiveScore(matrix[positive] - matrix[1 - positive], kind, positive, default_threshold=0.0)
    if kind == "logit":
        odds = np.exp(matrix - matrix.max(axis=0))
        return ClassScores(odds / odds.sum(axis=0), "probability")
    return ClassScores(matrix, kind)


@dataclass(frozen=True)
class Output:
    """One model's answers for some rows. `predicted` holds class codes, with -1 for a missing one."""

    predicted: Array | None = None
    scores: Scores | None = None

    @classmethod
    def joined(cls, parts: list["Output"]) -> "Output":
        """Return one model's outputs for several runs of rows as one, in order."""
        labels = [part.predicted for part in parts if part.predicted is not None]
        scores = [part.scores for part in parts if part.scores is not None]
        return cls(
            np.concatenate(labels) if labels else None,
            replace(scores[0], values=np.concatenate([part.values for part in scores], axis=-1)) if scores else None,
        )

    @property
    def kind(self) -> ScoreKind | None:
        """What the scores are; None for labels alone."""
        return None if self.scores is None else self.scores.kind

    @property
    def default_threshold(self) -> float | None:
        """The threshold that the scores' scale implies, if it implies one."""
        return None if self.scores is None else self.scores.default_threshold

    @property
    def missing(self) -> Array:
        """Whether each row lacks a label or a score."""
        if self.scores is None:
            assert self.predicted is not None
            return self.predicted < 0
        if self.predicted is None:
            return self.scores.missing
        return self.scores.missing | (self.predicted < 0)

    def take(self, rows: RowIndex) -> "Output":
        """Return the output for some of the rows."""
        predicted = None if self.predicted is None else self.predicted[rows]
        scores = None if self.scores is None else replace(self.scores, values=self.scores.values[..., rows])
        return Output(predicted, scores)

    def labels(self, threshold: float | None) -> Array:
        """Return the class codes. A threshold decides if there is one; else the model's own labels; else its scores."""
        if threshold is None and self.predicted is not None:
            return self.predicted
        labels = None if self.scores is None else self.scores.labels(threshold)
        assert labels is not None
        return labels
