"""Tables that a program hands over in place of a file."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa

from reportgen.inputs.arrays import arrow_column
from reportgen.inputs.formats.typed import TypedSource
from reportgen.inputs.sheet import Sheet, SheetRecord
from reportgen.inputs.source import Kind

if TYPE_CHECKING:
    import pandas as pd


class _InMemory(TypedSource):
    first_row = 0

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        """Return the columns, with their hash in place of a file's."""
        sheet = super().load(kinds)
        return replace(sheet, record=SheetRecord(sha256_in_memory=_sha256(sheet.columns)))


class PandasTable(_InMemory):
    """A pandas DataFrame. An index that has names counts among the columns."""

    def __init__(self, frame: "pd.DataFrame", name: str) -> None:
        index_is_data = all(frame.index.names) and not set(frame.index.names) & set(frame)
        self._frame = frame.reset_index() if index_is_data else frame
        self.name = name
        self.header = [str(column) for column in self._frame.columns]

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        """Return the columns, and beside them the DataFrame's Series as they are."""
        originals = {name: self._frame.iloc[:, index] for name, index in self.positions(kinds).items()}
        return replace(super().load(kinds), originals=originals)

    def _columns(self, indices: list[int]) -> list[pa.ChunkedArray]:
        return [arrow_column(self._frame.iloc[:, index]) for index in indices]


class ArrowTable(_InMemory):
    """Anything that `pyarrow.table` accepts, such as a Polars DataFrame."""

    def __init__(self, table: object, name: str) -> None:
        self._table = pa.table(table)
        self.name = name
        self.header = self._table.column_names

    def _columns(self, indices: list[int]) -> list[pa.ChunkedArray]:
        return [self._table.column(index) for index in indices]


def _sha256(columns: Mapping[str, pa.ChunkedArray]) -> str:
    table = pa.table(columns).unify_dictionaries()
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return hashlib.sha256(sink.getvalue()).hexdigest()
