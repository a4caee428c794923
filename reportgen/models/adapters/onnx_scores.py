"""Tell what an ONNX graph's scores are. One called "probabilities" may hold margins, which only its values show."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import quoted
from reportgen.models.adapters.onnx_outputs import ChosenOutputs, ScoreOutput
from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array, ScoreKind

_RANGE_TOLERANCE = 1e-5
_SUM_TOLERANCE = 1e-2
_LEAST_AGREEMENT = 0.9  # of the labels with the top margin, for the margins to be believed


@dataclass(frozen=True)
class GraphAnswer:
    """What a graph gave: labels of shape (rows,), scores of shape (rows, columns), or both."""

    labels: Array | None
    scores: Array | None

    @classmethod
    def joined(cls, parts: list["GraphAnswer"]) -> "GraphAnswer":
        """Return the answers for several runs of rows as one, in order."""
        labels = [part.labels for part in parts if part.labels is not None]
        scores = [part.scores for part in parts if part.scores is not None]
        return cls(np.concatenate(labels) if labels else None, np.concatenate(scores) if scores else None)


@dataclass(frozen=True)
class ScoreReading:
    """How to read a graph's scores: as what `kind`, or None if there are none to use, and times what `factor`."""

    kind: ScoreKind | None
    factor: float = 1.0

    def by_class(self, scores: Array) -> Array:
        """Return the scores with a column for each class: a single column speaks for the second of two."""
        is_single = scores.shape[1] == 1
        if self.kind == "probability":
            return np.clip(np.hstack([1 - scores, scores]) if is_single else scores, 0, 1)
        return self.factor * (np.hstack([-scores / 2, scores / 2]) if is_single else scores)


def judge_scores(answer: GraphAnswer, outputs: ChosenOutputs, stated: ScoreKind | None) -> ScoreReading:
    """Return how to read the scores, or raise a ModelError if they contradict `stated` or need it to be given."""
    scores, output = answer.scores, outputs.scores
    if scores is None or output is None:
        return ScoreReading(None)
    described = f"its output {quoted(output.name)}"
    if max(2, scores.shape[1]) != len(outputs.classes):
        if answer.labels is not None and stated is None:
            return ScoreReading(None)
        raise ModelError(
            f"{described} is {scores.shape[1]} wide, but the graph declares {len(outputs.classes)} classes. Export it "
            "with a fixed column for each class"
        )

    if _are_probabilities(scores, output, stated):
        if stated == "logit":
            raise ModelError(f"{described} holds probabilities, not logits. Remove `score_kind`")
        return ScoreReading("probability")
    span = f"runs from {scores.min():.3g} to {scores.max():.3g}"
    if stated == "probability":
        raise ModelError(
            f"{described} {span}, but probabilities lie from 0 to 1 and sum to 1 over the classes. If it holds "
            "logits, set `score_kind: logit`"
        )
    if stated is None and not _are_plainly_margins(answer, outputs):
        raise ModelError(
            f"{described} {span}, and nothing shows what it holds. Set `score_kind` to `logit`, `probability` or "
            "`rank`. If the model is a regressor, it cannot be evaluated"
        )

    sign = _sign(scores, answer.labels, outputs.classes)
    if stated is None:
        return ScoreReading(None) if sign is None else ScoreReading("rank", sign)
    # ONNX's own classifiers write one logit z as (-z, z), and the difference would count it twice.
    is_mirrored = outputs.lists_classes and scores.shape[1] == 2 and np.allclose(scores[:, 0], -scores[:, 1])
    scale = 0.5 if stated == "logit" and is_mirrored else 1.0
    return ScoreReading(stated, scale * (sign or 1))


def _are_probabilities(scores: Array, output: ScoreOutput, stated: ScoreKind | None) -> bool:
    if scores.min() < -_RANGE_TOLERANCE or scores.max() > 1 + _RANGE_TOLERANCE:
        return False
    if scores.shape[1] > 1:
        return np.allclose(scores.sum(axis=1), 1, rtol=0, atol=_SUM_TOLERANCE)
    # One column of logits can lie from 0 to 1 by chance.
    if output.is_normalised or stated == "probability":
        return True
    return stated is None and (output.is_called_probability or not (output.is_called_logit or output.is_unbounded))


def _are_plainly_margins(answer: GraphAnswer, outputs: ChosenOutputs) -> bool:
    """A network's logits rank the rows of many classes only after a softmax, and a lone column may be a regression."""
    assert answer.scores is not None
    assert outputs.scores is not None
    if outputs.lists_classes or answer.scores.shape[1] == 2:
        return True
    return answer.scores.shape[1] == 1 and (answer.labels is not None or outputs.scores.is_called_logit)


def _sign(scores: Array, labels: Array | None, classes: Array) -> int | None:
    """Return the sign under which the margins give the model's own labels, if either does. Converters differ in it."""
    if labels is None:
        return 1
    for sign in (1, -1):
        top_labels = classes[ScoreReading("rank", sign).by_class(scores).argmax(axis=1)]
        if np.mean(top_labels == labels) > _LEAST_AGREEMENT:
            return sign
    return None
