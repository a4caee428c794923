"""What the nodes of an ONNX graph tell of its classes, its categories and its outputs."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from reportgen.stats.sample import Array

_RESHAPING = {"Identity", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze"}
_MOVING = _RESHAPING | {"ArrayFeatureExtractor", "Concat", "Gather", "Slice", "Split", "Transpose", "Where"}
_ENCODERS = {"OneHotEncoder", "LabelEncoder", "CategoryMapper"}
_LAYERS = {"MatMul", "Gemm"}


@dataclass(frozen=True)
class Vocabulary:
    """The texts that a graph compares an input with. It is complete if nothing but encoders reads the input."""

    texts: list[str]
    is_complete: bool


class Graph:
    """The outermost graph of a model. ONNX keeps its nodes in the order in which they can run."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.converter = model.producer_name
        self._nodes = list(model.graph.node)
        self._outputs = {output.name for output in model.graph.output}
        self._makers = {name: node for node in self._nodes for name in node.output}
        self._constants = {tensor.name: tensor for tensor in model.graph.initializer}
        for node in self._nodes:
            if node.op_type == "Constant" and (tensor := attribute(node, "value")) is not None:
                self._constants[node.output[0]] = tensor

    def listed_classes(self) -> Array | None:
        """Return the last list of classes in the graph. A neural network has none."""
        for node in reversed(self._nodes):
            for item in node.attribute:
                if item.name.startswith("classlabels_"):
                    return np.array(_values(onnx.helper.get_attribute_value(item)))
            for name in node.input:
                if name in self._constants and re.fullmatch(r"classes\d*", name):
                    return np.array(_values(self._constants[name]))
        return None

    def maker(self, name: str) -> onnx.NodeProto | None:
        """Return the node that computes a value, behind any that only change its shape or type."""
        node = self._makers.get(name)
        while node is not None and node.op_type in _RESHAPING:
            node = self._makers.get(node.input[0])
        return node

    def is_hidden_layer(self, name: str) -> bool:
        """Return whether a value goes through a further layer of weights on its way to an output."""
        reached, weighted = {name}, set[str]()
        for node in self._nodes:
            if not reached.isdisjoint(node.input):
                reached.update(node.output)
                if node.op_type in _LAYERS or not weighted.isdisjoint(node.input):
                    weighted.update(node.output)
        return not weighted.isdisjoint(self._outputs)

    def vocabulary(self, name: str) -> Vocabulary:
        """Return the texts that the graph looks for in a string input."""
        carriers, is_complete = {name}, True
        texts: list[Any] = []
        for node in self._nodes:
            if carriers.isdisjoint(node.input) or node.op_type == "Shape":
                continue
            parses_text = node.op_type == "Cast" and attribute(node, "to") != onnx.TensorProto.STRING
            if node.op_type in _MOVING and not parses_text:
                carriers.update(node.output)
            elif node.op_type in _ENCODERS:
                for key in ("cats_strings", "keys_strings", "keys_tensor"):
                    texts += _values(attribute(node, key) or [])
            else:
                is_complete = False
                for operand in node.input:
                    texts += _values(self._constants.get(operand, []))
        distinct = [text for text in dict.fromkeys(texts) if isinstance(text, str)]
        return Vocabulary(distinct, is_complete and bool(distinct))


def attribute(node: onnx.NodeProto, name: str) -> Any | None:
    """Return the value of a node's attribute, or None if it has none of that name."""
    return next((onnx.helper.get_attribute_value(item) for item in node.attribute if item.name == name), None)


def _values(stored: Any) -> list[Any]:
    """Return the items of a tensor or of an attribute's list, with text decoded."""
    items = onnx.numpy_helper.to_array(stored).ravel().tolist() if isinstance(stored, onnx.TensorProto) else stored
    return [item.decode(errors="replace") if isinstance(item, bytes) else item for item in items]
