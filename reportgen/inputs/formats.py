"""The formats other than CSV: Parquet, Feather, JSON, Excel, and tables already in memory."""

import contextlib
import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.inputs import header
from reportgen.inputs.arrays import value_type
from reportgen.inputs.compression import open_bytes
from reportgen.inputs.delimited import encoding_of
from reportgen.inputs.source import Kind, Sheet, Source
from reportgen.spec.schema import ReadSpec

_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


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


def _names(schema: pa.Schema) -> list[str]:
    """Unless pandas' own types are registered, a period is read as a bare number."""
    if any((field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas.") for field in schema):
        import pandas.core.arrays.arrow.extension_types  # noqa: F401
    return schema.names


@contextlib.contextmanager
def _names_in_utf8() -> Iterator[None]:
    """Arrow's formats have one encoding, so a name that is not in it is damage, which no setting mends."""
    try:
        yield
    except UnicodeError as error:
        raise pa.ArrowInvalid(str(error)) from None


def _validated(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """Arrow trusts the lengths and offsets that a file states, and a damaged one would crash the process."""
    pa.table(columns, names=[str(place) for place in range(len(columns))]).validate(full=True)
    return columns


class Typed(Source):
    def _columns(self, indices: list[int]) -> list[pa.ChunkedArray]:
        raise NotImplementedError

    first_row = 1

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        positions = self.positions(kinds)
        indices = sorted(set(positions.values()))
        loaded = dict(zip(indices, map(_ordinary, self._columns(indices)), strict=True))
        rows = len(loaded[indices[0]])
        columns = {name: loaded[index] for name, index in positions.items()}
        sheet = Sheet(self.name, rows, columns, lambda row: f"row {row + self.first_row:,}", typed=True)
        for name in columns:
            if kinds[name] == "text":
                sheet.refuse_compound(name)
                sheet.refuse_raw_bytes(name)
        return sheet


class Parquet(Typed):
    """`row_groups` narrows it to one partition."""

    @_names_in_utf8()
    def __init__(self, path: Path, name: str, row_groups: Sequence[int] | None = None) -> None:
        import pyarrow.parquet as pq

        self.name, self._path = name, path
        metadata = pq.read_metadata(path)
        self.header = _names(metadata.schema.to_arrow_schema())
        self.group_rows = [metadata.row_group(index).num_rows for index in range(metadata.num_row_groups)]
        self._groups = range(len(self.group_rows)) if row_groups is None else row_groups
        self.first_row = 1 + sum(self.group_rows[: min(self._groups, default=0)])

    def _columns(self, indices: list[int]) -> list[pa.ChunkedArray]:
        import pyarrow.parquet as pq

        names, columns = [self.header[index] for index in indices], []
        with pq.ParquetFile(self._path, page_checksum_verification=True) as file:
            schema = file.schema_arrow
            # Each column that is being decoded holds buffers of its own, so a wide table is read a few at a time.
            for some in (names[start : start + 16] for start in range(0, len(names), 16)):
                batches = list(file.iter_batches(1 << 20, self._groups, some)) if self._groups else []
                columns += [
                    pa.chunked_array([item[name] for item in batches], schema.field(name).type) for name in some
                ]
        return _validated(columns)


class Feather(Typed):
    @_names_in_utf8()
    def __init__(self, path: Path, name: str) -> None:
        self.name, self._path = name, path
        with pa.OSFile(str(path)) as file:
            self.header = _names(pa.ipc.open_file(file).schema)

    def _columns(self, indices: list[int]) -> list[pa.ChunkedArray]:
        with pa.OSFile(str(self._path)) as file:
            table = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(included_fields=indices)).read_all()
        return _validated(table.columns)


class InMemory(Typed):
    """A pandas DataFrame, or anything that `pyarrow.table` accepts."""

    first_row = 0

    def __init__(self, table: Any, name: str) -> None:
        self.name = name
        if hasattr(table, "iloc"):
            table = table.reset_index() if all(table.index.names) and not set(table.index.names) & set(table) else table
            self.header = [str(column) for column in table.columns]
            self._column: Callable[[int], Any] = lambda index: table.iloc[:, index]
        else:
            arrow = pa.table(table)
            self.header, self._column = arrow.column_names, arrow.column

    def _columns(self, indices: list[int]) -> list[pa.ChunkedArray]:
        return [arrow_column(self._column(index)) for index in indices]

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        sheet = super().load(kinds)
        own = {name: self._column(index) for name, index in self.positions(kinds).items()}
        sheet.originals = {name: column for name, column in own.items() if hasattr(column, "iloc")}
        table, sink = pa.table(sheet.columns).unify_dictionaries(), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        sheet.record = {"sha256": hashlib.sha256(sink.getvalue()).hexdigest(), "in_memory": True}
        return sheet


def arrow_column(values: Any) -> pa.ChunkedArray:
    try:
        array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # a mix of types is read as a text file would be
        array = pa.array([None if value is None or value != value else str(value) for value in values], pa.string())
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value)
    return "" if value is None else value if isinstance(value, str) else str(value)


class Cells(Source):
    """Formats that arrive as Python values. They become text, so that every format means the same."""

    _places_of_rows: Sequence[int]
    _unit: str
    _read: ReadSpec

    def _values(self, index: int) -> list[Any]:
        raise NotImplementedError

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        columns = {}
        for name, index in self.positions(kinds).items():
            values = self._values(index)
            if kinds[name] != "label" and any(type(value) is float for value in values[:100]):
                column = arrow_column([None if value == "" else value for value in values])
            else:
                column = arrow_column([value if type(value) is str else _cell(value) for value in values])
            columns[name] = column
        places, unit = self._places_of_rows, self._unit
        return Sheet(self.name, len(places), columns, lambda row: f"{unit} {places[row]:,}", decimal=self._read.decimal)


class Json(Cells):
    """JSON Lines, or one array of records. Numbers keep their spelling, since they may be labels."""

    def __init__(self, path: Path, name: str, read: ReadSpec) -> None:
        self.name, self._read = name, read
        with open_bytes(path) as stream:
            content = stream.read()
        text = content.decode(read.encoding or encoding_of(content, name)).removeprefix("\ufeff")
        del content
        if text.lstrip().startswith("["):
            self._records = self._decoded(text, 1)
            self._unit, self._places_of_rows = "record", range(1, len(self._records) + 1)
        else:
            self._read_lines(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
        if not self._records:
            raise InputError(f"{name} is empty: it has no records.")
        keys: dict[str, Any] = {}
        for place, record in zip(self._places_of_rows, self._records, strict=True):
            if not isinstance(record, dict):
                raise InputError(f"{name}, {self._unit} {place:,}: expected an object, found {quoted(record)}.")
            keys.update(record)
        if len(self._records) == 1 and all(isinstance(value, dict | list) for value in keys.values()):
            raise InputError(f"{name} is not laid out as records. In pandas, save it with `orient='records'`.")
        self.header = list(keys)

    def _read_lines(self, lines: list[str]) -> None:
        """As one array the lines parse twice as fast and share their keys; one by one, they show where a fault is."""
        self._unit, self._places_of_rows = "line", [number for number, line in enumerate(lines, 1) if line.strip()]
        with contextlib.suppress(InputError):
            self._records = self._decoded(f"[{','.join(filter(str.strip, lines))}]", 1)
            if len(self._records) == len(self._places_of_rows):
                return
        self._records = [self._decoded(lines[number - 1], number) for number in self._places_of_rows]

    def _decoded(self, text: str, line: int) -> Any:
        try:
            return _JSON.decode(text)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{self.name}, line {line + error.lineno - 1:,}, column {error.colno}: {error.msg}. The file must "
                "hold one JSON object a line, or one array of objects; it may be cut short."
            ) from None

    def _values(self, index: int) -> list[Any]:
        key = self.header[index]
        return [record.get(key) for record in self._records]


class Excel(Cells):
    def __init__(self, path: Path, name: str, read: ReadSpec, wanted: Collection[str]) -> None:
        from python_calamine import CalamineError, CalamineWorkbook

        self.name, self._read, self._unit = name, read, "row"
        try:
            with CalamineWorkbook.from_path(path) as book:
                titles = book.sheet_names
                if read.sheet is not None:
                    titles = [title for title in titles if title.casefold() == read.sheet.casefold()]
                    if not titles:
                        hint = suggestion(read.sheet, book.sheet_names, "sheets")
                        raise InputError(f"{name} has no sheet {quoted(read.sheet)}. {hint}")
                sheets = {
                    title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
                    for title in titles
                }
        except CalamineError as error:
            raise InputError(f"{name} cannot be read as a workbook: {error}. Save it again.") from None
        self.sheet, first = self._choose({title: rows for title, rows in sheets.items() if rows}, wanted)
        rows = sheets[self.sheet]
        self.header = [_cell(value) for value in rows[first]]
        filled = [index for index in range(first + 1, len(rows)) if any(_cell(value).strip() for value in rows[index])]
        self._rows, self._places_of_rows = [rows[index] for index in filled], [index + 1 for index in filled]

    def _choose(self, sheets: dict[str, list[list[Any]]], wanted: Collection[str]) -> tuple[str, int]:
        if not sheets:
            raise InputError(f"{self.name} is empty: it has no header and no rows.")
        found = {}
        for title, rows in sheets.items():
            top = [[_cell(value) for value in row] for row in rows[: header.SEARCHED_ROWS]]
            first = header.header_row(top, wanted)
            found[title] = (header.named(top[first], wanted), 0 if wanted else len(rows)), first
        best = max(rank for rank, _ in found.values())
        titles = [title for title, (rank, _) in found.items() if rank == best]
        if len(titles) > 1 and best[0]:
            raise InputError(f"{self.name}: the sheets {listed(titles)} all fit. Choose one with `read: {{sheet: }}`.")
        return titles[0], found[titles[0]][1]

    def _values(self, index: int) -> list[Any]:
        return [row[index] for row in self._rows]

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        sheet = super().load(kinds)
        sheet.record = {"sheet": self.sheet}
        return sheet
