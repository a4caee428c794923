"""The document in which XGBoost saves a model, as JSON or as Universal Binary JSON (https://ubjson.org).

XGBoost trusts the lengths and indices in it, so a damaged one can crash the process. It is checked here first.
"""

import io
import json
import re
from typing import Any

import numpy as np

from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array

_UBJSON_START = re.compile(rb"\{L\x00{7}\x07learner")
_JSON_START = re.compile(rb'\s*\{.*"learner"\s*:', re.DOTALL)
_NUMBER_TYPES = {b"i": ">i1", b"U": ">u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"T": True, b"F": False, b"Z": None}


def is_document(content: bytes) -> bool:
    """Return whether a file is meant as an XGBoost model, whole or not."""
    return bool(_UBJSON_START.match(content) or _JSON_START.match(content))


def checked_version(content: bytes) -> str:
    """Return the version of XGBoost that saved a document, or raise an error if the document is damaged."""
    if _UBJSON_START.match(content):
        document = _UbjsonReader(content).value()
    else:
        document = json.loads(content)
    learner = document["learner"]
    sizes = learner["learner_model_param"]
    booster = learner["gradient_booster"]
    model = booster.get("gbtree", booster)["model"]  # dart wraps a gbtree
    output_count = max(int(sizes["num_class"]), int(sizes.get("num_target", 1)))
    if not _are_below(model.get("tree_info", []), output_count):
        raise ModelError("its trees do not match its classes")
    for number, tree in enumerate(model.get("trees", [])):
        if not _is_sound(tree, int(sizes["num_feature"])):
            raise ModelError(f"its tree {number} is damaged")
    return ".".join(str(int(number)) for number in document["version"])


def _are_below(indices: Any, count: int) -> bool:
    indices = np.asarray(indices)
    return bool(((indices >= 0) & (indices < count)).all())


def _is_sound(tree: Any, feature_count: int) -> bool:
    """Whether the nodes form a tree and point only at what exists."""
    left, right = np.asarray(tree["left_children"]), np.asarray(tree["right_children"])
    is_branch = left != -1
    children = np.concatenate([left[is_branch], right[is_branch]])
    has_one_parent_each = len(np.unique(children)) == len(children) and 0 not in children
    category_starts = np.asarray(tree.get("categories_segments", []))
    category_ends = category_starts + np.asarray(tree.get("categories_sizes", []))
    return (
        has_one_parent_each
        and _are_below(children, len(left))
        and _are_below(tree["parents"][1:], len(left))
        and _are_below(np.asarray(tree["split_indices"])[is_branch], feature_count)
        and _are_below([category_starts, category_ends], len(tree.get("categories", [])) + 1)
    )


class _UbjsonReader:
    """Reads the part of the format that XGBoost writes."""

    def __init__(self, content: bytes) -> None:
        self._stream = io.BytesIO(content)

    def value(self) -> Any:
        marker = self._take(1)
        if marker in _NUMBER_TYPES:
            return self._numbers(marker, 1).item()
        if marker in _CONSTANTS:
            return _CONSTANTS[marker]
        if marker == b"S":
            return self._text()
        if marker == b"[":
            return self._array()
        if marker == b"{":
            return self._object()
        raise ModelError(f"it is damaged near byte {self._stream.tell():,}")

    def _object(self) -> dict[str, object]:
        members = {}
        while not self._skips(b"}"):
            key = self._text()
            members[key] = self.value()
        return members

    def _array(self) -> Any:
        item_type = self._take(1) if self._skips(b"$") else None
        if not self._skips(b"#"):
            items = []
            while not self._skips(b"]"):
                items.append(self.value())
            return items
        count = self.value()
        if item_type is None:
            return [self.value() for _ in range(count)]
        return self._numbers(item_type, count)

    def _text(self) -> str:
        return self._take(self.value()).decode()

    def _numbers(self, marker: bytes, count: int) -> Array:
        dtype = np.dtype(_NUMBER_TYPES[marker])
        return np.frombuffer(self._take(count * dtype.itemsize), dtype)

    def _skips(self, marker: bytes) -> bool:
        """Whether this marker comes next. If so, it is passed over."""
        if self._take(1) == marker:
            return True
        self._stream.seek(-1, io.SEEK_CUR)
        return False

    def _take(self, length: int) -> bytes:
        taken = self._stream.read(length)
        if len(taken) != length:
            raise ModelError("it is cut short or damaged")
        return taken
