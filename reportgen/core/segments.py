"""Parts of a set of rows that are picked out by the values of some columns."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.core.arrays import RowIndex, narrow_type, rows_by_code
from reportgen.stats.sample import Array

OTHER = "(other)"  # the name of the values that are pooled for being small
_AND = " & "


@dataclass(frozen=True)
class Condition:
    """A column has this value: a label, a bin such as `12 to 24`, or `(blank)`."""

    column: str
    value: str


@dataclass(frozen=True)
class Segment:
    """The rows that meet all the `conditions`. `name` is its key in the results, and `size` counts its rows.

    `rows` are their places in the set; None where the set was tallied in pieces.
    """

    name: str
    conditions: tuple[Condition, ...]
    size: int
    rows: Array | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Slice:
    """The segments that a column, or an intersection of columns, cuts a set into. Each has a row or more."""

    columns: tuple[str, ...]
    segments: list[Segment]

    @property
    def name(self) -> str:
        """Its key in the results."""
        return _AND.join(self.columns)


@dataclass(frozen=True)
class SliceCodes:
    """Which segment of a slice each row is in: `codes` index `values`, each of which has a text for every column."""

    columns: tuple[str, ...]
    values: list[tuple[str, ...]]
    codes: Array

    def take(self, rows: RowIndex) -> "SliceCodes":
        """Return the codes of some of the rows."""
        return replace(self, codes=self.codes[rows])

    def sizes(self, count: Array | None) -> dict[tuple[str, ...], int]:
        """Return the number of rows of each value that has any."""
        sizes = rows_by_code(self.codes, count, len(self.values))
        return {value: size for value, size in zip(self.values, sizes, strict=True) if size}

    def members(self) -> dict[tuple[str, ...], Array]:
        """Return the rows of each value that has any, in their order."""
        ends = np.cumsum(np.bincount(self.codes, minlength=len(self.values)))
        order = np.argsort(self.codes, kind="stable").astype(narrow_type(len(self.codes)))
        runs = np.split(order, ends[:-1])
        return {value: rows for value, rows in zip(self.values, runs, strict=True) if len(rows)}

    def cut(self, count: Array | None) -> Slice:
        """Return the slice that these codes make, with each segment's rows."""
        members, sized = self.members(), slice_of(self.columns, self.sizes(count))
        return Slice(self.columns, [replace(item, rows=members[values_of(item)]) for item in sized.segments])


def slice_of(columns: tuple[str, ...], sizes: dict[tuple[str, ...], int]) -> Slice:
    """Return the slice whose values have these numbers of rows."""
    uses = Counter(_AND.join(value) for value in sizes)
    segments = []
    for value, size in sizes.items():
        name = _AND.join(value)
        if uses[name] > 1:  # ("a & b", "c") and ("a", "b & c") must not share a key
            name = _AND.join(f"[{text}]" for text in value)
        segments.append(Segment(name, tuple(map(Condition, columns, value)), size))
    return Slice(columns, segments)


def values_of(segment: Segment) -> tuple[str, ...]:
    """Return a segment's value in each of its columns, as `SliceCodes` has them."""
    return tuple(condition.value for condition in segment.conditions)
