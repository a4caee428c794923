"""The shapes in which a model takes its features.

A layout is fixed once, from all the rows under evaluation, so a row comes out the same whichever rows are beside it.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from reportgen.core.features import is_text
from reportgen.errors import InputError, listed
from reportgen.models.adapters.libraries import adapter_for
from reportgen.models.adapters.protocol import Adapter
from reportgen.stats.sample import Array


class Layout(Protocol):
    """One shape of input."""

    def arrange(self, frame: pd.DataFrame) -> Any:
        """Return the frame's rows as the model, or the first step before it, takes them."""


@dataclass(frozen=True)
class FrameLayout:
    """A DataFrame, with some columns in pandas' category type."""

    category_types: dict[str, pd.CategoricalDtype]

    def arrange(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the frame with those columns converted."""
        return frame.astype(self.category_types) if self.category_types else frame


@dataclass(frozen=True)
class ArrayLayout:
    """A bare array, for a model that was fitted on one."""

    def arrange(self, frame: pd.DataFrame) -> Array:
        """Return an array of shape (rows, features)."""
        return frame.to_numpy()


@dataclass(frozen=True)
class DocumentLayout:
    """One column of text, for a vectorizer."""

    column: str

    def arrange(self, frame: pd.DataFrame) -> pd.Series:
        """Return the documents, with an empty one for each blank."""
        return frame[self.column].astype(object).fillna("").astype(str)


@dataclass(frozen=True)
class CodedLayout:
    """An array of floats, with each text as its place in its column's sorted values, and anything else after them."""

    codes: dict[str, dict[Any, int]]  # by text column, then by value

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "CodedLayout":
        """Return the layout that codes the values in this frame."""
        codes = {}
        for name in _text_columns(frame):
            _, values = pd.factorize(frame[name].drop_duplicates().astype(object), sort=True)
            codes[name] = {value: code for code, value in enumerate(values)}
        return cls(codes)

    def arrange(self, frame: pd.DataFrame) -> Array:
        """Return an array of shape (rows, features)."""
        columns = {name: self._coded(frame[name]) if name in self.codes else frame[name] for name in frame}
        return pd.DataFrame(columns, dtype=float).to_numpy()

    def _coded(self, column: pd.Series) -> Array:
        codes = self.codes[column.name]
        other = len(codes)
        places, values = pd.factorize(column.astype(object))  # a blank's place is -1
        return np.array([*(codes.get(value, other) for value in values), other])[places]


def layout_for(adapter: Adapter, frame: pd.DataFrame, at: str) -> FrameLayout | DocumentLayout:
    """Return the layout for a model or a step that does its own preparation."""
    texts = _text_columns(frame)
    if _takes_documents(adapter.estimator):
        if len(texts) != 1 and frame.shape[1] != 1:
            raise InputError(
                f"{at}: a text model takes one column, not {listed(frame)}. Name it: `features: [COLUMN]`."
            )
        return DocumentLayout(texts[0] if texts else frame.columns[0])
    if (chosen_by_search := getattr(adapter.estimator, "best_estimator_", None)) is not None:
        adapter = adapter_for(chosen_by_search)
    if adapter.wants_category_type:
        return FrameLayout({name: frame[name].astype("category").dtype for name in texts})
    return FrameLayout({})


def _text_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name, column in frame.items() if is_text(column)]


def _takes_documents(estimator: Any) -> bool:
    """Return whether the first part to see the features is a vectorizer."""
    for name in ("best_estimator_", "estimator"):
        if hasattr(estimator, name):
            return _takes_documents(getattr(estimator, name))
    if steps := getattr(estimator, "steps", None) or getattr(estimator, "transformer_list", None):
        return _takes_documents(steps[0][1])
    return hasattr(estimator, "build_analyzer")
