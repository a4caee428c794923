"""The rows under evaluation: their truth, their parts, and any saved predictions."""

from dataclasses import dataclass, field, replace

import numpy as np

from reportgen import limits
from reportgen.core.arrays import RowIndex
from reportgen.core.classes import Classes
from reportgen.core.output import Output
from reportgen.core.rows import Truth
from reportgen.core.segments import SliceCodes
from reportgen.errors import InputError, quoted
from reportgen.findings import Finding
from reportgen.inputs.slices import Cut
from reportgen.stats.sample import Array


@dataclass(frozen=True)
class Reading:
    """How the text of a table is understood. Partitions all use the one that was settled for the whole."""

    classes: Classes
    cuts: dict[str, Cut]  # by slice column


@dataclass(frozen=True)
class Dataset:
    """All usable rows, before any split. Each array has the shape (rows,)."""

    reading: Reading
    truth: Truth
    saved_outputs: dict[str, Output]  # by model, for those whose predictions are columns
    slices: list[SliceCodes]
    part: Array | None = None  # each row's index into PARTS, if the data says
    saved_folds: SliceCodes | None = None  # each row's cross-validation fold, if a column names it
    time: Array | None = None  # a number that grows with time, under `split.order_by`
    origin: Array | None = None  # each row's place in the table, once rows are dropped or repeated
    dropped: dict[str, int] = field(default_factory=dict)  # how many rows were left out, by reason
    findings: list[Finding] = field(default_factory=list)

    @property
    def classes(self) -> Classes:
        """The classes that the codes in `truth` and `saved_outputs` stand for."""
        return self.reading.classes

    def __len__(self) -> int:
        return len(self.truth.actual)

    def take(self, rows: Array) -> "Dataset":
        """Return the rows at these indices, which still know their places in the table."""
        return replace(
            self,
            truth=self.truth.take(rows),
            saved_outputs={name: output.take(rows) for name, output in self.saved_outputs.items()},
            slices=[codes.take(rows) for codes in self.slices],
            part=None if self.part is None else self.part[rows],
            saved_folds=None if self.saved_folds is None else self.saved_folds.take(rows),
            time=None if self.time is None else self.time[rows],
            origin=rows if self.origin is None else self.origin[rows],
        )

    def expanded(self, at: str) -> "Dataset":
        """Return one row for each that `count` stands for, so that they can be split and fitted like any others."""
        units = self.truth.units
        if units.count is None or units.weight is None:
            return self
        if (added := units.count.sum() - len(self)) > limits.ADDED_ROWS:
            raise InputError(
                f"{at}: to be split or fitted, the counts would add {added:,.0f} rows to the table; the limit is "
                f"{limits.ADDED_ROWS:,}. For saved predictions, split before you aggregate and name each row's part "
                "in `split: {column: }`; to fit a model, use `weight` in place of `count`."
            )
        single = units.of(None, units.weight / units.count if units.weighted else None, units.group)
        rows = np.repeat(np.arange(len(self)), units.count.astype(np.int64))
        return replace(self, truth=Truth(self.truth.actual, single)).take(rows)

    def table_rows(self, rows: RowIndex) -> RowIndex:
        """Return the places in the table of some of the dataset's rows."""
        return rows if self.origin is None else self.origin[rows]


def refuse_empty(rows: int, name: str, why: str = "it has a header and no rows") -> None:
    """Refuse the data called `name` if it has no rows."""
    if not rows:
        raise InputError(f"{quoted(name, 200)} has no rows to evaluate: {why}.")
