"""An ONNX classifier: its inputs by name, its classes from the graph, and what its scores really are."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from reportgen.core.output import Output
from reportgen.models.adapters.protocol import Answers, class_scores, places_in
from reportgen.models.batches import batches_of
from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array, ScoreKind

if TYPE_CHECKING:
    import pandas as pd

_INPUT_TYPES = {
    "float": np.float32,
    "double": np.float64,
    "int64": np.int64,
    "int32": np.int32,
    "bool": bool,
    "string": object,
}
_RANGE_TOLERANCE = 1e-5
_SUM_TOLERANCE = 1e-2
_LEAST_AGREEMENT = 0.9  # of the labels with the top margin, for the margins to be believed


@dataclass(frozen=True)
class GraphOutput:
    """What a graph gave: labels of shape (rows,), scores of shape (rows, columns), or both."""

    labels: Array | None
    scores: Array | None


@dataclass(frozen=True)
class ScoreReading:
    """How to read a graph's scores. One called "probabilities" may hold margins, which only its values can tell."""

    kind: ScoreKind | None  # None if there are none to use
    is_in_unit_range: bool = False
    is_negated: bool = False

    def by_class(self, scores: Array) -> Array:
        """Return the scores with a column for each class: a single column speaks for the second of two."""
        if scores.shape[1] != 1:
            return scores
        return np.hstack([1 - scores, scores] if self.is_in_unit_range else [-scores / 2, scores / 2])


@dataclass(frozen=True)
class OnnxAdapter:
    """The `Adapter` for a graph in ONNX Runtime. Without a `reading`, it judges its scores by the rows at hand."""

    session: Any
    classes: Array
    reading: ScoreReading | None = None

    name: ClassVar[str] = "OnnxModel"
    estimator: ClassVar[None] = None
    takes_bare_array: ClassVar[bool] = False  # each column may need a type of its own
    wants_category_type: ClassVar[bool] = False

    @classmethod
    def of(cls, content: bytes) -> "OnnxAdapter":
        """Return the adapter for the bytes of an .onnx file."""
        import onnx
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        listed_classes = _listed_classes(onnx.load_from_string(content).graph)
        return cls(session, _numbered_classes(session) if listed_classes is None else listed_classes)

    @property
    def feature_names(self) -> list[str]:
        """The names of the inputs, if there is one for each feature."""
        inputs = self.session.get_inputs()
        return [item.name for item in inputs] if len(inputs) > 1 else []

    @property
    def feature_count(self) -> int | None:
        """The width of the input, if there is a single one and that is fixed."""
        inputs = self.session.get_inputs()
        return None if len(inputs) > 1 else _fixed_width(inputs[0]) or None

    @property
    def score_kind(self) -> ScoreKind | None:
        """What its scores were found to be."""
        return None if self.reading is None else self.reading.kind

    @property
    def knows_score_kind(self) -> bool:
        """Whether its scores have been judged."""
        return self.reading is not None

    def categories(self, names: list[str]) -> None:
        """Return None: the encoders in a graph are not read."""

    def predict(self, features: "pd.DataFrame") -> Output:
        """Return each row's place in `classes` and, if the model has them, scores of shape (classes, rows)."""
        given = self._run(features)
        return self._output(given, self.reading or self._judge(given))

    def answer(self, features: "pd.DataFrame", parts: Mapping[str, Array]) -> Answers:
        """Return the output for each part, with the scores judged once, on all the rows."""
        batches = [self._run(batch) for batch in batches_of(features, np.arange(len(features)))]
        given = GraphOutput(_joined([batch.labels for batch in batches]), _joined([batch.scores for batch in batches]))
        reading = self._judge(given)
        output = self._output(given, reading)
        return Answers({part: output.take(rows) for part, rows in parts.items()}, replace(self, reading=reading))

    def _feed(self, features: "pd.DataFrame") -> dict[str, Array]:
        inputs = self.session.get_inputs()
        feed = {}
        for item in inputs:
            columns = features[[item.name]] if len(inputs) > 1 else features
            input_type = _INPUT_TYPES[item.type.removeprefix("tensor(").removesuffix(")")]
            if input_type is object:
                columns = columns.astype(object).fillna("").astype(str)
            values = columns.to_numpy(input_type)
            feed[item.name] = values.ravel() if len(item.shape) == 1 else values
        return feed

    def _run(self, features: "pd.DataFrame") -> GraphOutput:
        labels = scores = None
        for output in self.session.run(None, self._feed(features)):
            if isinstance(output, list) and isinstance(output[0], dict):
                classes = self.classes.tolist()
                scores = np.array([[row[label] for label in classes] for row in output], float)
            elif np.asarray(output).dtype.kind == "f":
                scores = np.asarray(output, float).reshape(len(features), -1)
            elif np.size(output) == len(features):
                labels = np.ravel(output)
        if labels is None and scores is None:
            raise ModelError("it gives neither labels nor scores")
        return GraphOutput(labels, scores)

    def _judge(self, given: GraphOutput) -> ScoreReading:
        if given.scores is None:
            return ScoreReading(None)
        is_in_unit_range = bool(given.scores.min() >= -_RANGE_TOLERANCE and given.scores.max() <= 1 + _RANGE_TOLERANCE)
        unusable = ScoreReading(None, is_in_unit_range)
        scores = unusable.by_class(given.scores)
        if is_in_unit_range and np.allclose(scores.sum(axis=1), 1, rtol=0, atol=_SUM_TOLERANCE):
            return ScoreReading("probability", is_in_unit_range)
        if scores.shape[1] != len(self.classes):
            return unusable
        # Converters disagree on a margin's sign, but a model's own labels follow its margins.
        labels = self._top_labels(scores) if given.labels is None else given.labels
        for is_negated in (False, True):
            if np.mean(self._top_labels(-scores if is_negated else scores) == labels) > _LEAST_AGREEMENT:
                return ScoreReading("rank", is_in_unit_range, is_negated)
        return unusable

    def _output(self, given: GraphOutput, reading: ScoreReading) -> Output:
        if given.scores is None:
            return Output(places_in(self.classes, given.labels))
        scores = reading.by_class(given.scores)
        places = places_in(self.classes, self._top_labels(scores) if given.labels is None else given.labels)
        if reading.kind is None:
            return Output(places)
        if reading.kind == "probability":
            scores = np.clip(scores, 0, 1)
        elif reading.is_negated:
            scores = -scores
        return Output(places, class_scores(self.classes, scores, reading.kind))

    def _top_labels(self, scores: Array) -> Array:
        return self.classes[scores.argmax(axis=1) % len(self.classes)]


def _joined(batches: list[Array | None]) -> Array | None:
    arrays = [batch for batch in batches if batch is not None]
    return np.concatenate(arrays) if arrays else None


def _listed_classes(graph: Any) -> Array | None:
    """Return the outermost list of classes in the graph. A neural network has none."""
    import onnx

    stored = {item.name: item for item in graph.initializer if re.fullmatch(r"classes\d*", item.name)}
    for node in reversed(graph.node):
        for attribute in node.attribute:
            if attribute.name.startswith("classlabels_"):
                return _decoded(onnx.helper.get_attribute_value(attribute))
        for name in stored.keys() & set(node.input):
            return _decoded(onnx.numpy_helper.to_array(stored[name]).tolist())
    return None


def _decoded(labels: Iterable[Any]) -> Array:
    return np.array([label.decode() if isinstance(label, bytes) else label for label in labels])


def _numbered_classes(session: Any) -> Array:
    """Return a number for each column of the widest output, and at least two."""
    widths = [width for output in session.get_outputs() if (width := _fixed_width(output))]
    return np.arange(max([2, *widths]))


def _fixed_width(port: Any) -> int | None:
    """Return the number of columns of an input or output, if it is a matrix and the graph fixes that."""
    is_fixed = len(port.shape) == 2 and isinstance(port.shape[1], int)
    return port.shape[1] if is_fixed else None
