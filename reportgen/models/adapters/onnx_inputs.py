"""Turn feature columns into the tensors that an ONNX graph takes, and refuse any value that this would change."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from reportgen.errors import quoted
from reportgen.inputs.numbers import MISSING_NUMBERS
from reportgen.models.adapters.onnx_graph import Graph, Vocabulary
from reportgen.models.adapters.protocol import KnownCategories
from reportgen.models.failures import ModelError
from reportgen.stats.sample import Array

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_ELEMENT_TYPES = {
    "tensor(float)": "float32",
    "tensor(double)": "float64",
    "tensor(string)": "object",
    **{f"tensor({name})": name for name in ("float16", "bool", *_INTEGERS)},
}
_BLANK_SPELLINGS = ("", "nan")  # ONNX has no missing text: an imputer is given the first, an encoder writes the second
_EXACT_FLOATS = 2**53  # from here on, a float stands for several whole numbers


@dataclass(frozen=True)
class GraphInput:
    """One input of a graph. A size is None where the graph leaves it open; only text has a `vocabulary`."""

    name: str
    element_type: np.dtype[Any]
    batch_size: int | None
    width: int | None
    is_vector: bool
    vocabulary: Vocabulary | None

    @classmethod
    def of(cls, port: Any, graph: Graph) -> "GraphInput":
        """Return the input that ONNX Runtime describes, or raise a ModelError if columns cannot fill it."""
        if port.type not in _ELEMENT_TYPES or len(port.shape) > 2:
            raise ModelError(
                f"its input {quoted(port.name)} is a {port.type} of shape {port.shape}, which a table cannot fill. "
                "Export it to take numbers or text of shape [rows, features], or save its predictions"
            )
        element_type = np.dtype(_ELEMENT_TYPES[port.type])
        sizes = [size if isinstance(size, int) and size > 0 else None for size in port.shape] or [None, None]
        is_vector = len(sizes) == 1
        vocabulary = graph.vocabulary(port.name) if element_type.kind == "O" else None
        return cls(port.name, element_type, sizes[0], 1 if is_vector else sizes[1], is_vector, vocabulary)

    def categories(self) -> KnownCategories | None:
        """Return the texts that a file's cells must be kept as; None for an input of numbers."""
        if self.vocabulary is None:
            return None
        # Words such as NA stay text, unless the graph has a category for the blanks that they would stand for.
        words = [word for word in MISSING_NUMBERS if word] if self._blank is None else []
        return KnownCategories([*words, *self.vocabulary.texts], is_direct=self.vocabulary.is_complete)

    def tensor(self, columns: pd.DataFrame) -> Array:
        """Return the columns in the input's type and shape, or raise a ModelError that names a value that is unfit."""
        tensor = np.empty(columns.shape, self.element_type)
        for place, (_, column) in enumerate(columns.items()):
            tensor[:, place] = self._converted(column)
        return tensor.ravel() if self.is_vector else tensor

    @property
    def _texts(self) -> list[str]:
        return [] if self.vocabulary is None else self.vocabulary.texts

    @property
    def _blank(self) -> str | None:
        return next((text for text in _BLANK_SPELLINGS if text in self._texts), None)

    def _converted(self, column: pd.Series) -> Array:
        if self.element_type.kind == "O":
            return self._as_text(column.astype(object))
        numbers = self._as_numbers(column)
        return self._as_floats(numbers) if self.element_type.kind == "f" else self._as_whole(numbers)

    def _as_text(self, column: pd.Series) -> Array:
        if infer_dtype(column) != "string":
            is_text = column.map(lambda value: isinstance(value, str))
            mend = f"Give the column as text: for a file, `read: {{types: {{{column.name}: text}}}}`"
            self._refuse(column, column.notna() & ~is_text, mend)
        if self._blank is None and "None" in self._texts:
            mend = "Its category 'None' may or may not stand for a blank, so write the category that is meant"
            self._refuse(column, column.isna(), mend)
        return np.where(column.isna(), self._blank or "", column.to_numpy())

    def _as_numbers(self, column: pd.Series) -> pd.Series:
        if is_numeric_dtype(column):
            return column
        numbers = pd.to_numeric(column.astype(object), errors="coerce")
        self._refuse(column, column.notna() & numbers.isna(), "Encode it as it was when the model was fitted")
        return numbers

    def _as_floats(self, column: pd.Series) -> Array:
        exact = column.to_numpy(float, na_value=np.nan)
        with np.errstate(over="ignore"):
            rounded = exact.astype(self.element_type)
        mend = f"That type ends at {float(np.finfo(self.element_type).max):g}, so export the model with a wider one"
        self._refuse(column, np.isinf(rounded) & np.isfinite(exact), mend)
        return rounded

    def _as_whole(self, column: pd.Series) -> Array:
        mend = "Mend the column, or export the model with a float input"
        self._refuse(column, column.isna(), mend)
        values = column.to_numpy()
        if self.element_type.kind == "b":
            lowest, highest = 0, 1
        else:
            lowest, highest = np.iinfo(self.element_type).min, np.iinfo(self.element_type).max
        if values.dtype.kind == "b":
            return values
        self._refuse(column, (values < lowest) | (values > highest), f"That type holds {lowest} to {highest}. {mend}")
        if values.dtype.kind == "f":
            self._refuse(column, values != values.round(), mend)
            mend = "A float this large has lost digits, so give the column as integers, in Parquet or a DataFrame"
            self._refuse(column, np.abs(values) >= _EXACT_FLOATS, mend)
        return values

    def _refuse(self, column: pd.Series, is_unfit: Any, mend: str) -> None:
        if not is_unfit.any():
            return
        value = column[is_unfit].iloc[0]
        if pd.isna(value):
            shown = "a blank"
        else:
            shown = quoted(value) if isinstance(value, str) else str(value)
        wanted = "text" if self.element_type.kind == "O" else self.element_type.name
        raise ModelError(
            f"column {quoted(column.name)} holds {shown}, but the input {quoted(self.name)} takes {wanted}. {mend}"
        )


def graph_inputs(session: Any, graph: Graph) -> list[GraphInput]:
    """Return a graph's inputs: one for all the features, or one for each. Raise a ModelError for anything else."""
    inputs = [GraphInput.of(port, graph) for port in session.get_inputs()]
    if not inputs:
        raise ModelError("it has no input. Export it again")
    for item in inputs:
        if len(inputs) > 1 and item.width not in (None, 1):
            raise ModelError(
                f"it has several inputs, and nothing says which {item.width} columns make up {quoted(item.name)}. "
                "Export it with a single input, or with one for each column"
            )
    return inputs
