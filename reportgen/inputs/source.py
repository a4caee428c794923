"""What every format provides: a header, and then the columns that are asked for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import pyarrow as pa

from reportgen.errors import InputError, quoted, suggestion
from reportgen.inputs.arrays import is_binary

# How a column of a text file is first read. "auto" is a number if the first rows are many different numbers.
Kind = Literal["label", "text", "number", "whole", "auto"]


def fold(name: str) -> str:
    return name.strip().casefold()


@dataclass
class Sheet:
    """The columns in use of one file, under the names that they were asked for."""

    name: str
    rows: int
    columns: dict[str, pa.ChunkedArray]
    place: Callable[[int], str]
    typed: bool = False
    decimal: str | None = None  # the decimal mark, where the spec or the file's other cells show it
    points_may_group: bool = False  # 1.234 could be a thousand and more
    record: dict[str, object] = field(default_factory=dict)
    originals: dict[str, Any] = field(default_factory=dict)  # a DataFrame's own columns, which a fitted model gets

    def take(self, rows: Any) -> "Sheet":
        """Some rows, which still know their places in the file."""
        columns, place = {name: column.take(rows) for name, column in self.columns.items()}, self.place
        return replace(self, rows=len(rows), columns=columns, place=lambda row: place(int(rows[row])))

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

    def at(self, row: int, column: str) -> str:
        return f"{self.name}, {self.place(row)}, column {quoted(column)}"


class Source:
    name: str
    header: list[str]
    hint = ""

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        raise NotImplementedError

    @cached_property
    def _places(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        exact: dict[str, list[int]] = {}
        folded: dict[str, list[int]] = {}
        for index, name in enumerate(self.header):
            exact.setdefault(name, []).append(index)
            folded.setdefault(fold(name), []).append(index)
        return exact, folded

    @cached_property
    def names(self) -> list[str]:
        """The header without unnamed columns and the row numbers that pandas and R write."""
        is_index = ("unnamed: ", "__index_level_")
        names = [name.strip() for name in self.header if fold(name) and not fold(name).startswith(is_index)]
        return list(dict.fromkeys(names))

    def find(self, name: str) -> int | None:
        exact, folded = self._places
        places = exact.get(name) or folded.get(fold(name), [])
        if len(places) > 1:
            raise InputError(
                f"{self.name}: the header repeats {quoted(name)}, as columns {places[0] + 1} and {places[1] + 1}. "
                "Rename or remove one of them."
            )
        return places[0] if places else None

    def no_column(self, name: str) -> str:
        return f"{self.name} has no column {quoted(name)}. {suggestion(name, self.names, 'columns')}{self.hint}"

    def positions(self, kinds: Mapping[str, Kind]) -> dict[str, int]:
        return {name: index for name in kinds if (index := self.find(name)) is not None}
