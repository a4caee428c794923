"""Choose which outputs of an ONNX graph hold its labels and its scores, from their names, shapes and nodes."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.errors import listed, quoted
from reportgen.models.adapters.onnx_graph import Graph, attribute
from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array, ScoreKind

_FLOATS = ("tensor(float)", "tensor(double)", "tensor(float16)")
_BY_PRODUCT_NAMES = "embed|hidden|latent|attention"
_REGRESSORS = ("LinearRegressor", "SVMRegressor", "TreeEnsembleRegressor")
_UNBOUNDED = ("MatMul", "Gemm", "Add")


@dataclass(frozen=True)
class ScoreOutput:
    """An output that could hold scores, and what the graph tells of it. `width` is None if the graph leaves it open."""

    name: str
    width: int | None
    is_normalised: bool  # a softmax makes it, or a sigmoid makes its one column
    is_unbounded: bool  # a layer of weights makes it

    @property
    def is_called_logit(self) -> bool:
        """Whether its name says that it holds logits."""
        return _is_called(self.name, "logit")

    @property
    def is_called_probability(self) -> bool:
        """Whether its name says that it holds probabilities."""
        return _is_called(self.name, "prob")


@dataclass(frozen=True)
class ChosenOutputs:
    """A graph's output of labels, of scores, or both. Unless it lists its classes, they are its columns' numbers."""

    labels: str | None
    scores: ScoreOutput | None
    classes: Array
    lists_classes: bool

    @property
    def names(self) -> list[str]:
        """The outputs to ask ONNX Runtime for."""
        scores = None if self.scores is None else self.scores.name
        return [name for name in (self.labels, scores) if name is not None]


def choose_outputs(session: Any, graph: Graph, batch_size: int | None, stated: ScoreKind | None) -> ChosenOutputs:
    """Return the outputs to read, or raise a ModelError if there are none or the evidence leaves several."""
    ports, classes = session.get_outputs(), graph.listed_classes()
    labels = _label_output(ports, batch_size)
    candidates = [
        _score_output(port, graph, batch_size)
        for port in ports
        if port.type in _FLOATS or port.type.startswith("seq(map(")
    ]
    if classes is None:
        candidates = [output for output in candidates if not _is_by_product(output, graph)]
    if labels is None and not candidates:
        raise ModelError(
            f"none of its outputs ({listed(port.name for port in ports)}) holds labels or scores. Export the "
            "classifier with its last layer"
        )
    if stated is not None and not candidates:
        raise ModelError("it gives labels alone, so `score_kind` describes nothing. Remove that key")
    scores = _best_supported(candidates, classes, stated) if candidates else None
    if classes is not None:
        return ChosenOutputs(labels, scores, classes, lists_classes=True)
    if labels is None and scores is not None and _is_regression(scores, graph):
        raise ModelError(
            f"it is a regressor or a transformer, not a classifier: its output {quoted(scores.name)} holds no classes. "
            "Export a classifier, or save these values as a `score` column"
        )
    width = None if scores is None else scores.width
    return ChosenOutputs(labels, scores, np.arange(max(2, width or 2)), lists_classes=False)


def _is_called(name: str, pattern: str) -> bool:
    return re.search(pattern, name, re.IGNORECASE) is not None


def _width(port: Any, batch_size: int | None) -> int | None:
    """Return how many values an output has for each row, if the graph fixes that."""
    has_lost_row_axis = batch_size == 1 and len(port.shape) == 1
    sizes = port.shape if has_lost_row_axis else port.shape[1:]
    is_fixed = port.shape and all(isinstance(size, int) for size in sizes)
    return math.prod(sizes) if is_fixed else None


def _label_output(ports: list[Any], batch_size: int | None) -> str | None:
    names = [
        port.name
        for port in ports
        if re.fullmatch(r"tensor\((u?int\d+|string|bool)\)", port.type)
        and _width(port, batch_size) in (None, 1)
        and port.name != "class_labels"  # skl2onnx's list of the classes
    ]
    names = [name for name in names if _is_called(name, "label|class|pred")] or names
    if len(names) > 1:
        raise ModelError(f"any of its outputs {listed(names)} could hold the labels. Export it with only one of them")
    return names[0] if names else None


def _score_output(port: Any, graph: Graph, batch_size: int | None) -> ScoreOutput:
    maker, width = graph.maker(port.name), _width(port, batch_size)
    operation = None if maker is None else maker.op_type
    is_normalised = operation == "Softmax" or (operation == "Sigmoid" and width == 1)
    return ScoreOutput(port.name, width, is_normalised, operation in _UNBOUNDED)


def _is_by_product(output: ScoreOutput, graph: Graph) -> bool:
    if output.is_called_logit or output.is_called_probability:
        return False
    return _is_called(output.name, _BY_PRODUCT_NAMES) or graph.is_hidden_layer(output.name)


def _best_supported(candidates: list[ScoreOutput], classes: Array | None, stated: ScoreKind | None) -> ScoreOutput:
    """Return the one output that is left when each piece of evidence, strongest first, has narrowed the choice."""
    probabilities = {output for output in candidates if output.is_called_probability}
    normalised = {output for output in candidates if output.is_normalised}
    logits = {output for output in candidates if output.is_called_logit}
    scores = {output for output in candidates if _is_called(output.name, "score")}
    if stated in ("logit", "rank"):
        evidence = [logits, scores - normalised, set(candidates) - probabilities - normalised]
    else:
        evidence = [probabilities, normalised, logits | scores]
    if classes is not None:
        widths = (None, 1, 2) if len(classes) == 2 else (None, len(classes))
        evidence.insert(0, {output for output in candidates if output.width in widths})
    for supported in evidence:
        candidates = [output for output in candidates if output in supported] or candidates
    if len(candidates) > 1:
        raise ModelError(
            f"any of its outputs {listed(output.name for output in candidates)} could hold the scores. Export it with "
            "only that one, or call that one `probabilities` or `logits`"
        )
    return candidates[0]


def _is_regression(output: ScoreOutput, graph: Graph) -> bool:
    maker = graph.maker(output.name)
    if maker is not None and maker.op_type in _REGRESSORS:
        return attribute(maker, "post_transform") in (None, b"NONE")
    return graph.converter == "skl2onnx" and output.name == "variable"
