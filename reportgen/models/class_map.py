"""From a model's own classes and scores to the report's."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import narrow_type
from reportgen.core.classes import Classes
from reportgen.core.output import Output, PositiveScore, Scores, scores_by_class
from reportgen.inputs.model_classes import unmatched_classes
from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array, ScoreKind

_LOWEST_MARGIN = -1e30
_ROUNDING = 1e-5  # sums of 32-bit floats leave a probability this far outside its range


@dataclass(frozen=True)
class ClassMap:
    """The report's `classes`, and in `codes` the code of each of the model's classes, in the model's order.

    `stated_kind` is what the spec says that the model's scores are, if it says.
    """

    classes: Classes
    codes: Array
    stated_kind: ScoreKind | None = None

    @classmethod
    def matching(cls, labels: list[str], classes: Classes, stated_kind: ScoreKind | None, at: str) -> "ClassMap":
        """Return the map for a model with these labels, or refuse it if they are not the report's classes."""
        codes = [classes.code_of(label) for label in labels]
        if None in codes or len(set(codes)) < len(codes):
            raise unmatched_classes(at, labels, classes.names)
        return cls(classes, np.array(codes), stated_kind)

    def translate(self, output: Output) -> Output:
        """Return an adapter's output in the report's codes, or raise a ModelError if its scores are of another kind."""
        predicted = self.codes[output.predicted].astype(narrow_type(len(self.classes.names)))
        if output.scores is not None:
            return Output(predicted, self._scores(output.scores))
        if self.stated_kind is not None:
            raise ModelError("it gives labels and no scores, so remove `score_kind`")
        return Output(predicted)

    def _scores(self, scores: Scores) -> Scores:
        kind, values, positive = self.stated_kind or scores.kind, scores.values, self.classes.positive
        if kind == "probability":
            values = _in_range(values)
        elif kind == "logit" and scores.kind == "probability" and _are_probabilities(values):
            raise ModelError("its scores are probabilities, not logits, so remove `score_kind`")
        # A class that the model never saw gets no probability, and a margin below any that it gives.
        matrix = np.full((len(self.classes.names), values.shape[1]), 0.0 if kind == "probability" else _LOWEST_MARGIN)
        matrix[self.codes] = values
        if kind == "rank" and scores.kind == "probability" and positive is not None:
            return PositiveScore(matrix[positive].copy(), kind, positive, None)  # on the model's own scale
        return scores_by_class(matrix, kind, positive)


def _are_probabilities(values: Array) -> bool:
    return bool(values.min() >= -_ROUNDING and np.allclose(values.sum(axis=0), 1, atol=_ROUNDING))


def _in_range(values: Array) -> Array:
    lowest, highest = values.min(), values.max()
    if lowest < -_ROUNDING or highest > 1 + _ROUNDING:
        raise ModelError(
            f"its probabilities run from {lowest:.3g} to {highest:.3g}, not from 0 to 1; if they are logits or ranks, "
            "say so in a saved model's `score_kind`"
        )
    return values.clip(0, 1) if lowest < 0 or highest > 1 else values
