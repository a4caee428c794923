"""The loaded columns of one file, which can still say where each row came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Protocol

import pyarrow as pa

from reportgen.errors import InputError, quoted
from reportgen.inputs.arrays import is_binary
from reportgen.spec.data import ColumnType
from reportgen.stats.sample import Array

if TYPE_CHECKING:
    import pandas as pd


class RowPlaces(Protocol):
    """Where a sheet's rows are in their file."""

    def place(self, row: int) -> str:
        """Return a row's place as a message gives it, such as "line 12"."""


@dataclass(frozen=True)
class Numbering:
    """Rows whose numbers in the file are known, counted in a `unit` such as "row" or "line"."""

    unit: str
    numbers: Sequence[int]

    def place(self, row: int) -> str:
        """Return the unit and the row's number."""
        return f"{self.unit} {self.numbers[row]:,}"


@dataclass(frozen=True)
class _TakenPlaces:
    whole: RowPlaces
    rows: Array

    def place(self, row: int) -> str:
        return self.whole.place(int(self.rows[row]))


@dataclass(frozen=True)
class SheetRecord:
    """What a report records of how a sheet was read. Each field is None for the formats that lack it."""

    encoding: str | None = None
    separator: str | None = None
    worksheet: str | None = None
    sha256_in_memory: str | None = None  # of the columns in use, for a table that has no file to hash


@dataclass(frozen=True)
class StatedTypes:
    """The types that a spec states for some columns, and how to read the dates among them."""

    by_column: Mapping[str, ColumnType] = field(default_factory=dict)
    date_order: str | None = None


@dataclass(frozen=True)
class Sheet:
    """The columns in use of one file, under the names that they were asked for."""

    name: str
    rows: int
    columns: dict[str, pa.ChunkedArray]
    places: RowPlaces
    typed: bool = False  # the format stores each column's type, as Parquet does
    decimal: str | None = None  # the decimal mark, where the spec or the file's other cells show it
    points_may_group: bool = False  # 1.234 could be a thousand and more
    record: SheetRecord = SheetRecord()
    originals: Mapping[str, "pd.Series"] = field(default_factory=dict)  # a DataFrame's columns, for a fitted model
    stated: StatedTypes = field(default_factory=StatedTypes)

    def take(self, rows: Array) -> "Sheet":
        """Return some rows, which still know their places in the file."""
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, rows=len(rows), columns=columns, places=_TakenPlaces(self.places, rows))

    def at(self, row: int, column: str) -> str:
        """Return where a cell is, to open a message with."""
        return f"{self.name}, {self.places.place(row)}, column {quoted(column)}"

    def refuse_compound(self, column: str) -> None:
        """Stop at a column of lists, records or maps."""
        kind = self.columns[column].type
        if pa.types.is_nested(kind):
            raise self.compound_error(column, str(kind))

    def compound_error(self, column: str, kind: str) -> InputError:
        """The error for a column whose cells hold several values."""
        return InputError(
            f"{self.name}, column {quoted(column)}: expected one value in each cell, found {quoted(kind)}. Give each "
            "value a column of its own or, if this is a feature, leave it out with `features: {exclude: [...]}`."
        )

    def refuse_raw_bytes(self, column: str) -> None:
        """Stop at a column of bytes that do not spell text."""
        if is_binary(self.columns[column].type):
            try:
                self.columns[column].cast(pa.large_string())
            except pa.ArrowInvalid:
                raise InputError(
                    f"{self.name}, column {quoted(column)}: expected text, found bytes that are not UTF-8. Save them "
                    "as text, such as hexadecimal."
                ) from None
