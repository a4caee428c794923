"""Which of the report's classes each of a model's classes is."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import narrow_type
from reportgen.core.classes import Classes
from reportgen.core.output import Output, scores_by_class
from reportgen.errors import InputError, listed
from reportgen.stats.sample import Array

_LOWEST_MARGIN = -1e30


@dataclass(frozen=True)
class ClassMap:
    """The report's `classes`, and in `codes` the code of each of the model's classes, in the model's order."""

    classes: Classes
    codes: Array

    @classmethod
    def matching(cls, labels: list[str], classes: Classes, are_declared: bool, at: str) -> "ClassMap":
        """Return the map for a model with these labels. Numbers stand for the classes if the spec declares an order."""
        codes = [classes.code_of(label) for label in labels]
        numbers = [str(number) for number in range(len(classes.names))]
        is_numbered = labels in (numbers, ["False", "True"], ["0.0", "1.0"])
        if are_declared and is_numbered and set(codes) == {None}:
            return cls(classes, np.arange(len(labels)))
        if None in codes or len(set(codes)) < len(codes):
            raise InputError(
                f"{at}: the model's classes ({listed(labels)}) are not the target's ({listed(classes.names)}). "
                f"Say which is which: `classes: {{{labels[0]}: LABEL, {labels[-1]}: LABEL}}`."
            )
        return cls(classes, np.array(codes))

    def translate(self, output: Output) -> Output:
        """Return an adapter's output in the report's codes."""
        class_count = len(self.classes.names)
        predicted = self.codes[output.predicted].astype(narrow_type(class_count))
        scores = output.scores
        if scores is None:
            return Output(predicted)
        # A class that the model never saw gets no probability, and a margin below any that it gives.
        unseen_score = 0.0 if scores.kind == "probability" else _LOWEST_MARGIN
        matrix = np.full((class_count, len(predicted)), unseen_score)
        matrix[self.codes] = scores.values
        return Output(predicted, scores_by_class(matrix, scores.kind, self.classes.positive))
