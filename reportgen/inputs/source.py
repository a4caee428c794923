"""What every format provides: a header, and then the columns that are asked for."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Literal

from reportgen.errors import InputError, quoted, suggestion
from reportgen.inputs.sheet import Sheet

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

    @abstractmethod
    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        """Return those of the columns in `kinds` that the source has."""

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


def _indices(names: Iterable[str]) -> dict[str, list[int]]:
    indices: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        indices.setdefault(name, []).append(index)
    return indices
