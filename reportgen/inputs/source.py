"""What every format provides: a header, and then the columns that are asked for."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Literal, Self

from reportgen.errors import InputError, quoted, suggestion
from reportgen.inputs.sheet import Sheet, StatedTypes
from reportgen.spec.data import ColumnType

# How a column of a text file is first read. "auto" is a number if the first rows are many different numbers.
Kind = Literal["label", "text", "number", "whole", "auto"]

_ROW_NUMBER_PREFIXES = ("unnamed: ", "__index_level_")


def name_key(name: str) -> str:
    """Return what column names are compared by: letter case and outer spaces do not count."""
    return name.strip().casefold()


class Source(ABC):
    """An open file or table whose header has been read. `name` is what messages and the report call it."""

    name: str
    header: list[str]
    _stated = StatedTypes()

    @abstractmethod
    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        """Return those of the columns in `kinds` that the source has."""

    def with_types(self, stated: StatedTypes) -> Self:
        """Return the same source, with the types that `load_as_stated` is to honour."""
        source = copy.copy(self)
        source._stated = stated
        return source

    def load_as_stated(self, kinds: Mapping[str, Kind]) -> Sheet:
        """Return what `load` does, with each stated type under the name that its column was asked for."""
        type_at = {self.find(name): stated for name, stated in self._stated.by_column.items()}
        types = {name: type_at[index] for name, index in self.positions(kinds).items() if index in type_at}
        sheet = self.load({name: _kind_for(types.get(name), kind) for name, kind in kinds.items()})
        return replace(sheet, stated=replace(self._stated, by_column=types))

    @cached_property
    def names(self) -> list[str]:
        """The header without unnamed columns and the row numbers that pandas and R write."""
        named = [name.strip() for name in self.header if name.strip()]
        return list(dict.fromkeys(name for name in named if not name_key(name).startswith(_ROW_NUMBER_PREFIXES)))

    def find(self, name: str) -> int | None:
        """Return a column's index in the header, or None. The exact spelling goes before any other."""
        indices = self._indices_by_name.get(name) or self._indices_by_key.get(name_key(name), [])
        if len(indices) > 1:
            raise InputError(
                f"{self.name}: the header repeats {quoted(name)}, as columns {indices[0] + 1} and {indices[1] + 1}. "
                "Rename or remove one of them."
            )
        return indices[0] if indices else None

    def positions(self, names: Iterable[str]) -> dict[str, int]:
        """Return the index in the header of each of these columns that the source has."""
        return {name: index for name in names if (index := self.find(name)) is not None}

    def no_column(self, name: str) -> str:
        """Return the sentences that say that a column is absent, and what may have been meant."""
        return f"{self.name} has no column {quoted(name)}. {suggestion(name, self.names, 'columns')}"

    @cached_property
    def _indices_by_name(self) -> dict[str, list[int]]:
        return _indices(self.header)

    @cached_property
    def _indices_by_key(self) -> dict[str, list[int]]:
        return _indices(map(name_key, self.header))


def _kind_for(stated: ColumnType | None, kind: Kind) -> Kind:
    """Cells that are stated to be no numbers keep their spelling, so that 1.10 does not become 1.1."""
    if stated in (None, "number"):
        return kind
    return "label" if kind in ("auto", "label") else "text"


def _indices(names: Iterable[str]) -> dict[str, list[int]]:
    indices: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        indices.setdefault(name, []).append(index)
    return indices
