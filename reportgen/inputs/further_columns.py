"""Columns that no role needs, read when an analysis asks for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen.core.arrays import RowIndex
from reportgen.errors import InputError
from reportgen.inputs.columns import Selection
from reportgen.inputs.features import feature_frame
from reportgen.inputs.files import unchanged
from reportgen.inputs.source import Kind
from reportgen.inputs.table import Table
from reportgen.spec.schema import Spec
from reportgen.stats.sample import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class FurtherColumns:
    """The main table's sources. `origin` has each of the dataset's rows' place in them, unless all are in place."""

    spec: Spec
    selection: Selection
    origin: Array | None

    def frame(self, names: Sequence[str], rows: RowIndex) -> "pd.DataFrame":
        """Return these columns for some of the dataset's rows, with numbers recognised however they are typed."""
        table = self._load(dict.fromkeys(names, "auto"))
        return feature_frame(table, names, as_pandas_reads=False).iloc[self._places(rows)].reset_index(drop=True)

    def ids(self, rows: RowIndex) -> pa.Array | None:
        """Return the ids of some of the dataset's rows as text, or None if the spec has no `id`."""
        if self.spec.id is None:
            return None
        ids = self._load({self.spec.id: "text"}).keys(self.spec.id)
        return ids.take(np.arange(len(ids))[self._places(rows)])

    def _places(self, rows: RowIndex) -> RowIndex:
        return rows if self.origin is None else self.origin[rows]

    def _load(self, kinds: Mapping[str, Kind]) -> Table:
        for source in self.selection.sources:
            for name in kinds:
                if source.find(name) is None:
                    raise InputError(source.no_column(name))
        with unchanged(self.selection.files):
            return Table.load(self.selection.sources, kinds, self.spec.read.missing_values)
