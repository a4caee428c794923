"""An ONNX classifier, run by ONNX Runtime."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import onnx
import pandas as pd

from reportgen.core.output import Output
from reportgen.errors import quoted
from reportgen.models.adapters.onnx_graph import Graph
from reportgen.models.adapters.onnx_inputs import GraphInput, graph_inputs
from reportgen.models.adapters.onnx_outputs import ChosenOutputs, choose_outputs
from reportgen.models.adapters.onnx_scores import GraphAnswer, ScoreReading, judge_scores
from reportgen.models.adapters.protocol import Answers, KnownCategories, class_scores, places_in
from reportgen.models.batches import batches_of
from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array, ScoreKind


@dataclass(frozen=True)
class OnnxAdapter:
    """The `Adapter` for a graph in ONNX Runtime. Without a `reading`, it judges its scores by the rows at hand."""

    session: Any
    inputs: list[GraphInput]
    outputs: ChosenOutputs
    batch_size: int | None  # if the graph fixes it
    stated_score_kind: ScoreKind | None
    reading: ScoreReading | None = None

    name: ClassVar[str] = "OnnxModel"
    estimator: ClassVar[None] = None
    takes_bare_array: ClassVar[bool] = False  # each column may need a type of its own
    wants_category_type: ClassVar[bool] = False

    @classmethod
    def of(cls, session: Any, model: onnx.ModelProto, score_kind: ScoreKind | None) -> "OnnxAdapter":
        """Return the adapter for a model and its session, or raise a ModelError if it is no classifier of a table."""
        graph = Graph(model)
        inputs = graph_inputs(session, graph)
        batch_size = next((item.batch_size for item in inputs if item.batch_size), None)
        return cls(session, inputs, choose_outputs(session, graph, batch_size, score_kind), batch_size, score_kind)

    @property
    def classes(self) -> Array:
        """The classes that the graph lists, or else the numbers of its columns."""
        return self.outputs.classes

    @property
    def feature_names(self) -> list[str]:
        """The names of the inputs, if there is one for each feature."""
        return [item.name for item in self.inputs] if len(self.inputs) > 1 else []

    @property
    def feature_count(self) -> int | None:
        """The width of the input, if there is a single one and that is fixed."""
        return None if self.feature_names else self.inputs[0].width

    @property
    def score_kind(self) -> ScoreKind | None:
        """What its scores were found to be."""
        return None if self.reading is None else self.reading.kind

    @property
    def knows_score_kind(self) -> bool:
        """Whether its scores have been judged."""
        return self.reading is not None

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the texts that the graph knows, for each feature that goes to a string input."""
        return {
            name: known
            for item in self.inputs
            if (known := item.categories()) is not None
            for name in self._columns_of(item, names)
        }

    def predict(self, features: pd.DataFrame) -> Output:
        """Return each row's place in `classes` and, if the model has them, scores of shape (classes, rows)."""
        answer = self._run(features)
        return self._output(answer, self.reading or judge_scores(answer, self.outputs, self.stated_score_kind))

    def answer(self, features: pd.DataFrame, parts: Mapping[str, Array]) -> Answers:
        """Return the output for each part, with the scores judged once, on all the rows."""
        answer = GraphAnswer.joined([self._run(batch) for batch in batches_of(features, np.arange(len(features)))])
        reading = judge_scores(answer, self.outputs, self.stated_score_kind)
        output = self._output(answer, reading)
        return Answers({part: output.take(rows) for part, rows in parts.items()}, replace(self, reading=reading))

    def _columns_of(self, item: GraphInput, names: list[str]) -> list[str]:
        return [item.name] if self.feature_names else names

    def _run(self, features: pd.DataFrame) -> GraphAnswer:
        feed = {item.name: item.tensor(features[self._columns_of(item, list(features))]) for item in self.inputs}
        count = len(features)
        if self.batch_size is None:
            return self._run_batch(feed, count, count)
        answers = []
        for start in range(0, count, self.batch_size):
            # Copies of the last row fill a short batch.
            rows = np.minimum(np.arange(start, start + self.batch_size), count - 1)
            batch = {name: tensor[rows] for name, tensor in feed.items()}
            answers.append(self._run_batch(batch, self.batch_size, count - start))
        return GraphAnswer.joined(answers)

    def _run_batch(self, feed: dict[str, Array], size: int, wanted: int) -> GraphAnswer:
        """Return the answer for the first `wanted` rows of a batch of `size`."""
        names = self.outputs.names
        values = dict(zip(names, self.session.run(names, feed), strict=True))
        labels = scores = None
        if self.outputs.labels is not None:
            labels = np.reshape(values[self.outputs.labels], size)[:wanted]
        if self.outputs.scores is not None:
            name = self.outputs.scores.name
            scores = self._matrix(values[name]).reshape(size, -1)[:wanted]
            if not np.isfinite(scores).all():
                raise ModelError(
                    f"its output {quoted(name)} is not a finite number for some rows. Look for blanks and extreme "
                    "values in the features"
                )
        return GraphAnswer(labels, scores)

    def _matrix(self, scores: Array | list[dict[int | str, float]]) -> Array:
        if isinstance(scores, list):
            classes = self.classes.tolist()
            return np.array([[row[label] for label in classes] for row in scores], float)
        return scores.astype(float)

    def _output(self, answer: GraphAnswer, reading: ScoreReading) -> Output:
        if answer.scores is None or reading.kind is None:
            return Output(places_in(self.classes, answer.labels))
        scores = reading.by_class(answer.scores)
        places = scores.argmax(axis=1) if answer.labels is None else places_in(self.classes, answer.labels)
        return Output(places, class_scores(self.classes, scores, reading.kind))
