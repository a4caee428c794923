"""What the formats share that store each column's type, and so arrive as Arrow columns."""

import contextlib
from abc import abstractmethod
from collections.abc import Iterator, Mapping

import pyarrow as pa

from reportgen.inputs.arrays import arrow_column, value_type
from reportgen.inputs.sheet import Numbering, Sheet
from reportgen.inputs.source import Kind, Source


class TypedSource(Source):
    """A source whose columns keep their types. `first_row` is the number that messages give its first row."""

    first_row = 1

    @abstractmethod
    def _columns(self, indices: list[int]) -> list[pa.ChunkedArray]:
        """Return the columns at these ascending places in the header."""

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        """Return the columns in the types that they were stored in."""
        positions = self.positions(kinds)
        indices = sorted(set(positions.values()))
        by_index = dict(zip(indices, map(_ordinary, self._columns(indices)), strict=True))
        columns = {name: by_index[index] for name, index in positions.items()}
        rows = len(by_index[indices[0]])
        numbering = Numbering("row", range(self.first_row, self.first_row + rows))
        sheet = Sheet(self.name, rows, columns, numbering, typed=True)
        for name in columns:
            if kinds[name] == "text":
                sheet.refuse_compound(name)
                sheet.refuse_raw_bytes(name)
        return sheet


def _ordinary(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Polars' categories and pandas' periods and intervals, as types that Arrow can compute on."""
    kind = value_type(column.type)
    if pa.types.is_string_view(kind):
        text = pa.large_string()
        return column.cast(text if kind == column.type else pa.dictionary(pa.int32(), text))
    if isinstance(kind, pa.FixedShapeTensorType):
        return column.cast(kind.storage_type)
    if isinstance(kind, pa.BaseExtensionType):
        values = pa.chunked_array(
            [part if part.type == kind else part.dictionary_decode() for part in column.chunks], kind
        ).to_pandas()
        return arrow_column(values.astype(str).where(values.notna()))
    return column


def header_of(schema: pa.Schema) -> list[str]:
    """Return the column names, and register pandas' types if the schema has any: else a period is a bare number."""
    if any((field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas.") for field in schema):
        import pandas.core.arrays.arrow.extension_types  # noqa: F401
    return schema.names


@contextlib.contextmanager
def names_in_utf8() -> Iterator[None]:
    """Report a name that is not UTF-8 as damage: Arrow's formats have one encoding, so no setting mends it."""
    try:
        yield
    except UnicodeError as error:
        raise pa.ArrowInvalid(str(error)) from None


def validated(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """Return the columns if they are sound. Arrow trusts the offsets that a file states, and would crash on damage."""
    pa.table(columns, names=[str(place) for place in range(len(columns))]).validate(full=True)
    return columns
