"""CSV and its relatives: Arrow reads the rows, and the `csv` module finds the line when something is wrong."""

import io
import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError, quoted
from reportgen.inputs.arrays import is_text, to_numpy
from reportgen.inputs.formats import long_cells
from reportgen.inputs.formats.compression import open_bytes
from reportgen.inputs.formats.csv_layout import is_blank, layout_of
from reportgen.inputs.numbers import FEW_VALUES, MISSING_NUMBERS, decimal_mark
from reportgen.inputs.sheet import Sheet, SheetRecord
from reportgen.inputs.source import Kind, Source
from reportgen.spec.data import ReadSpec
from reportgen.stats.sample import Array

_LABEL = pa.dictionary(pa.int32(), pa.string())
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)?(\.\d*)?([eE][-+]?\d+)?")


class Delimited(Source):
    """A text file with a separator between its cells."""

    def __init__(self, path: Path, name: str, read: ReadSpec, wanted: Collection[str]) -> None:
        self._path = path
        self._read = read
        self._layout = layout_of(path, name, read, wanted)
        self.name = name
        self.header = self._layout.header

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        """Return the columns: as numbers where the first rows are plain numbers, else as text."""
        positions = self.positions(kinds)
        types: dict[int, pa.DataType] = {}
        for name, index in positions.items():
            kind = self._type(index, kinds[name])
            types[index] = kind if types.get(index, kind) == kind else pa.string()
        table = self._table(types)
        if self._may_have_open_quote(table.num_rows):
            self._refuse_broken_line()
        table = self._without_blank_rows(table)
        return Sheet(
            self.name,
            table.num_rows,
            {name: table[str(index)] for name, index in positions.items()},
            places=self,
            decimal=self._decimal,
            points_may_group=self._points_may_group,
            record=SheetRecord(encoding=self._layout.encoding, separator=self._layout.separator),
        )

    def place(self, row: int) -> str:
        """Return the line that a row starts on. The file is read again, so this is for messages only."""
        lines = (line for line, _ in self._records())
        line = next(itertools.islice(lines, row, None), row + self._layout.skipped_lines + 1)
        return f"line {line:,}"

    def no_column(self, name: str) -> str:
        """Return the usual sentences and, if the header is one cell, a doubt about the separator."""
        message = super().no_column(name)
        if len(self.header) == 1:
            return message + ' If the cells are not apart, name the separator: `read: {separator: ";"}`.'
        return message

    @cached_property
    def _decimal(self) -> str | None:
        if self._read.decimal or self._layout.separator == ",":
            return self._read.decimal
        return decimal_mark(itertools.chain.from_iterable(self._layout.sample[:100]))

    @property
    def _points_may_group(self) -> bool:
        return self._layout.separator == ";" and self._decimal is None

    def _type(self, index: int, kind: Kind) -> pa.DataType:
        if kind in ("label", "text"):
            return _LABEL if kind == "label" else pa.string()
        cells = {row[index] for row in self._layout.sample if len(row) > index}
        pattern = re.compile(r"\d*") if kind == "whole" else _PLAIN_NUMBER
        marks = str.maketrans(",.", ".,") if self._decimal == "," else {}
        is_plain = all(pattern.fullmatch(cell.translate(marks)) or cell in MISSING_NUMBERS for cell in cells)
        if kind == "auto" and (len(cells - set(MISSING_NUMBERS)) <= FEW_VALUES or not is_plain):
            return _LABEL
        if not is_plain or self._points_may_group or self._read.missing_values:
            return pa.string()
        return pa.int64() if kind == "whole" else pa.float64()

    @cached_property
    def _quotes(self) -> int:
        return _count_byte(self._path, b'"')

    def _may_have_open_quote(self, rows: int) -> bool:
        """An unclosed quote swallows the rows after it without a word from Arrow."""
        if self._quotes == 0:
            return False
        has_row_for_each_line = 0 <= self._layout.skipped_lines + rows - _count_byte(self._path, b"\n") <= 1
        return self._quotes % 2 == 1 or not has_row_for_each_line

    def _table(self, types: dict[int, pa.DataType], skip_uneven: bool = False) -> pa.Table:
        try:
            return self._parsed(types, skip_uneven)
        except (pa.ArrowInvalid, UnicodeError) as error:
            numeric = {index: pa.string() for index, kind in types.items() if not is_text(kind)}
            if numeric and "conversion error" in str(error):
                return self._table(types | numeric, skip_uneven)  # a later number is spelt another way
            if "Empty CSV" in str(error) or ("skip" in str(error) and not self._layout.sample):
                return pa.schema({str(index): kind for index, kind in types.items()}).empty_table()
            if skip_uneven:
                raise
            self._refuse_broken_line()
        # Every row with content is sound, so it was a blank row of another width that stopped Arrow.
        return self._table(types, skip_uneven=True)

    def _parsed(self, types: dict[int, pa.DataType], skip_uneven: bool) -> pa.Table:
        with open_bytes(self._path) as stream:
            return pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=[str(index) for index in range(len(self.header))],
                    skip_rows=self._layout.skipped_lines,
                    encoding="utf8" if self._layout.encoding.startswith("utf-8") else self._layout.encoding,
                    block_size=min(max(1 << 20, 500 * self._layout.longest_line), 1 << 25),
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._layout.separator,
                    newlines_in_values=self._quotes > 0,
                    invalid_row_handler=(lambda row: "skip") if skip_uneven else None,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=[str(index) for index in types],
                    column_types={str(index): kind for index, kind in types.items()},
                    null_values=MISSING_NUMBERS,
                    decimal_point=self._decimal or ".",
                ),
            )

    def _without_blank_rows(self, table: pa.Table) -> pa.Table:
        """Drop the rows that are only separators. A row with anything in an unused column is not one."""
        if not _blank_rows(table).any():
            return table
        all_columns = self._table(dict.fromkeys(range(len(self.header)), pa.string()))
        return table.take(np.flatnonzero(~_blank_rows(all_columns)))

    def _records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not blank, with the line that it starts on."""
        with io.TextIOWrapper(open_bytes(self._path), self._layout.encoding, "surrogateescape", newline="") as text:
            below_header = itertools.islice(text, self._layout.skipped_lines, None)
            reader = long_cells.reader(below_header, delimiter=self._layout.separator, strict=strict)
            line = self._layout.skipped_lines + 1
            try:
                for row in reader:
                    if not is_blank(row):
                        yield line, row
                    line = self._layout.skipped_lines + reader.line_num + 1
            except long_cells.Error:
                raise InputError(
                    f"{self.name}, line {line:,}: a quoted cell is not closed where it should be. The file may be "
                    'cut short; if the cell holds a quotation mark, double it ("").'
                ) from None

    def _refuse_broken_line(self) -> None:
        """Raise an error for the first broken line, if there is one."""
        width = len(self.header)
        for line, row in self._records(strict=True):
            if len(row) != width:
                if len(row) < width:
                    cause = f"column {quoted(self.header[len(row)])} is absent, so the file may be cut short"
                else:
                    cause = "quote cells that hold the separator"
                raise InputError(
                    f"{self.name}, line {line:,}: the row has {len(row)} cells where the header has {width} columns "
                    f"({quoted(self._layout.separator.join(row))}): {cause}. Mend or remove the line."
                )
            if not (text := "".join(row)).isascii() and re.search("[\udc80-\udcff]", text):
                raise InputError(
                    f"{self.name}, line {line:,}: this is not {self._layout.encoding} text, as the file's start "
                    "was. Name the encoding, such as `read: {encoding: cp1252}`, or save the file as UTF-8."
                )


def _count_byte(path: Path, byte: bytes) -> int:
    total = 0
    with open_bytes(path) as stream:
        while chunk := stream.read(1 << 20):
            if byte in chunk:
                total += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(byte)))
    return total


def _blank_rows(table: pa.Table) -> Array:
    blank = np.ones(table.num_rows, bool)
    for column in sorted(table.columns, key=lambda column: is_text(column.type)):
        if not is_text(column.type) and not column.null_count:
            return np.zeros(0, bool)
        if blank.any():
            blank &= np.concatenate([_blank_cells(chunk) for chunk in column.chunks])
    return blank


def _blank_cells(chunk: pa.Array) -> Array:
    import pyarrow.compute as pc

    if pa.types.is_dictionary(chunk.type):
        return _blank_cells(chunk.dictionary)[to_numpy(chunk.indices, 0)]
    if is_text(chunk.type):
        return to_numpy(pc.utf8_length(pc.utf8_trim_whitespace(chunk)), 0) == 0
    return to_numpy(chunk.is_null(), False)
