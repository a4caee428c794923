"""The rows that models are judged on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from reportgen.core.arrays import RowIndex, rows_by_code
from reportgen.core.classes import Classes
from reportgen.core.output import Output
from reportgen.core.segments import Slice, SliceCodes
from reportgen.spec.data import Part
from reportgen.stats.sample import Array, Sample, Units

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


@dataclass(frozen=True)
class Truth:
    """The actual class code of each row, and how much each row counts."""

    actual: Array
    units: Units

    @property
    def size(self) -> int:
        """The number of rows, where each stands for its `count`."""
        return len(self.actual) if self.units.count is None else round(self.units.count.sum())

    def take(self, rows: RowIndex) -> "Truth":
        """Return the truth of some of the rows."""
        return Truth(self.actual[rows], self.units.take(rows))

    def class_sizes(self, classes: Classes) -> dict[str, int]:
        """Return the number of rows of each class."""
        return dict(zip(classes.names, rows_by_code(self.actual, self.units.count, len(classes.names)), strict=True))

    def against(self, output: Output, threshold: float | None) -> Sample:
        """Return these rows beside a model's answers for them, as the statistics take them."""
        scores = None if output.scores is None else output.scores.values
        return Sample(self.actual, output.labels(threshold), scores, self.units)


class Columns(Protocol):
    """The data's other columns, which are read only when an analysis asks for them."""

    def frame(self, names: Sequence[str], rows: RowIndex) -> "pd.DataFrame":
        """Return these columns for some of the dataset's rows, with numbers recognised however they are typed."""

    def ids(self, rows: RowIndex) -> "pa.Array | None":
        """Return the ids of some of the dataset's rows as text, or None if the spec has no `id`."""


@dataclass(frozen=True)
class Rows:
    """One set of rows: a test set, or the training or validation rows. Its arrays are aligned."""

    name: str
    part: Part
    index: RowIndex  # its places in the dataset
    truth: Truth
    slice_codes: list[SliceCodes]
    time: Array | None  # a number that grows with time, if the spec orders the rows
    columns: Columns

    @cached_property
    def slices(self) -> list[Slice]:
        """The spec's slices of these rows."""
        return [codes.cut(self.truth.units.count) for codes in self.slice_codes]

    def frame(self, names: Sequence[str]) -> "pd.DataFrame":
        """Return any columns of the data for these rows."""
        return self.columns.frame(names, self.index)

    def ids(self) -> "pa.Array | None":
        """Return these rows' ids as text, or None if the spec has no `id`."""
        return self.columns.ids(self.index)
