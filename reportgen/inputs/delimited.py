"""CSV and its relatives: Arrow reads the rows, and the `csv` module finds the line when something is wrong."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError, quoted
from reportgen.inputs import header, long_cells
from reportgen.inputs.arrays import is_text, to_numpy
from reportgen.inputs.compression import open_bytes
from reportgen.inputs.numbers import FEW_VALUES, MISSING_NUMBERS, decimal_mark
from reportgen.inputs.source import Kind, Sheet, Source
from reportgen.spec.schema import ReadSpec
from reportgen.stats.sample import Array

_HEAD_BYTES = 1 << 21
_SAMPLE_CELLS = 20_000
_SEPARATORS = "\t;,| "
_LABEL = pa.dictionary(pa.int32(), pa.string())
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)?(\.\d*)?([eE][-+]?\d+)?")


def encoding_of(head: bytes, name: str) -> str:
    found = charset_normalizer.from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if found is None:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows text. Name its encoding: `read: {{encoding: ...}}`.")
    return found.encoding


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip()


def _sniffed(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # The separator at the end gives the sniffer something to find in a line that has none; it ranks last.
    return sniffer.sniff(re.sub(r"\"[^\"]*\"|[\"']", "x", line[:2000]).strip(" \r\n") + " ", _SEPARATORS).delimiter


class Delimited(Source):
    def __init__(self, path: Path, name: str, read: ReadSpec, wanted: Collection[str]) -> None:
        self.name, self._path, self._read = name, path, read
        with open_bytes(path) as stream:
            head = stream.read(_HEAD_BYTES)
        is_whole = len(head) < _HEAD_BYTES
        while not is_whole and head[-1:] >= b"\x80":
            head = head[:-2]  # end on a whole character
        self._encoding = codecs.lookup(read.encoding or encoding_of(head, name)).name
        text = head.decode(self._encoding, "replace").removeprefix("\ufeff")
        if "\0" in text:
            raise InputError(
                f"{name} is not text in a known encoding. Check its suffix, or set `read: {{encoding: }}`."
            )
        lines = list(itertools.islice(io.StringIO(text, newline=""), 1000))
        if not text.strip():
            raise InputError(f"{name} is empty: it has no header and no rows.")
        first, self._separator = self._find_header(lines[: header.SEARCHED_ROWS + 1], wanted)
        reader = self._reader(iter(lines[first:]))
        self.header = next(reader)
        self._skipped = first + reader.line_num
        self._sample = list(itertools.islice(reader, max(20, _SAMPLE_CELLS // max(len(self.header), 1))))
        self._sample = [row for row in (self._sample if is_whole else self._sample[:-1]) if not _is_blank(row)]
        self._name_extra_column(lines[first : self._skipped + 1])
        self._block = min(max(1 << 20, 500 * max(map(len, lines))), 1 << 25)
        if len(self.header) == 1:
            self.hint = ' If the cells are not apart, name the separator: `read: {separator: ";"}`.'

    def _reader(self, lines: Iterator[str], separator: str | None = None, strict: bool = False) -> Any:
        return long_cells.reader(lines, delimiter=separator or self._separator, strict=strict)

    def _find_header(self, lines: list[str], wanted: Collection[str]) -> tuple[int, str]:
        ranked = []
        filled = [index for index, line in enumerate(lines) if line.strip()] or [0]
        for index, following in itertools.zip_longest(filled, filled[1:]):
            separator = self._read.delimiter or _sniffed(lines[index])
            cells = next(self._reader(iter(lines[index:]), separator))
            below = None if following is None else next(self._reader(iter([lines[following]]), separator))
            found = header.named(cells, wanted)
            if found == len(wanted) > 0 and separator != " ":
                return index, separator
            ranked.append(
                ((found, separator != " " and len(cells) > 1, header.likeness(cells, below), -index), separator)
            )
        rank, separator = max(ranked)
        return -rank[-1], separator

    def _name_extra_column(self, top: list[str]) -> None:
        """R's write.table leaves its row names out of the header, and some programs end each row with a separator."""
        if self._sample and all(len(row) == len(self.header) + 1 for row in self._sample):
            if not any(row[-1].strip() for row in self._sample):
                self.header.append("")
            elif all(line.startswith('"') for line in top) and re.match(r'"\d+"', top[-1]):
                self.header.insert(0, "")

    @cached_property
    def _decimal(self) -> str | None:
        if self._read.decimal or self._separator == ",":
            return self._read.decimal
        return decimal_mark(itertools.chain.from_iterable(self._sample[:100]))

    @property
    def _points_may_group(self) -> bool:
        return self._separator == ";" and self._decimal is None

    def _type(self, index: int, kind: Kind) -> pa.DataType:
        if kind in ("label", "text"):
            return _LABEL if kind == "label" else pa.string()
        cells = {row[index] for row in self._sample if len(row) > index}
        pattern = re.compile(r"\d*") if kind == "whole" else _PLAIN_NUMBER
        marks = str.maketrans(",.", ".,") if self._decimal == "," else {}
        is_plain = all(pattern.fullmatch(cell.translate(marks)) or cell in MISSING_NUMBERS for cell in cells)
        if kind == "auto" and (len(cells - set(MISSING_NUMBERS)) <= FEW_VALUES or not is_plain):
            return _LABEL
        if not is_plain or self._points_may_group or self._read.missing_values:
            return pa.string()
        return pa.int64() if kind == "whole" else pa.float64()

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        positions = self.positions(kinds)
        types: dict[int, pa.DataType] = {}
        for name, index in positions.items():
            kind = self._type(index, kinds[name])
            types[index] = kind if types.get(index, kind) == kind else pa.string()
        table = self._table(types)
        quotes, lines = self._quotes_and_lines
        if quotes % 2 or (quotes and not 0 <= self._skipped + table.num_rows - lines <= 1):
            self._explain()  # an unclosed quote swallows the rows after it without a word from Arrow
        kept = self._filled_rows(table)
        table = table if kept is None else table.take(kept)
        return Sheet(
            self.name,
            table.num_rows,
            {name: table[str(index)] for name, index in positions.items()},
            lambda row: f"line {self._line_of(row):,}",
            decimal=self._decimal,
            points_may_group=self._points_may_group,
            record={"encoding": self._encoding, "separator": self._separator},
        )

    @cached_property
    def _quotes_and_lines(self) -> tuple[int, int]:
        def count(*marks: bytes) -> list[int]:
            totals = [0] * len(marks)
            with open_bytes(self._path) as stream:
                while chunk := stream.read(1 << 20):
                    for index, mark in enumerate(marks):
                        if mark in chunk:
                            totals[index] += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(mark)))
            return totals

        (quotes,) = count(b'"')
        return quotes, count(b"\n")[0] if quotes else 0

    def _table(self, types: dict[int, pa.DataType], skip_uneven: bool = False) -> pa.Table:
        try:
            return self._parsed(types, skip_uneven)
        except (pa.ArrowInvalid, UnicodeError) as error:
            numeric = {index: pa.string() for index, kind in types.items() if not is_text(kind)}
            if numeric and "conversion error" in str(error):
                return self._table(types | numeric, skip_uneven)  # a later number is spelt another way
            if "Empty CSV" in str(error) or ("skip" in str(error) and not self._sample):
                return pa.schema({str(index): kind for index, kind in types.items()}).empty_table()
            if skip_uneven:
                raise
            self._explain()
        # Every row with content is sound, so it was a blank row of another width that stopped Arrow.
        return self._table(types, skip_uneven=True)

    def _parsed(self, types: dict[int, pa.DataType], skip_uneven: bool) -> pa.Table:
        with open_bytes(self._path) as stream:
            return pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=[str(index) for index in range(len(self.header))],
                    skip_rows=self._skipped,
                    encoding="utf8" if self._encoding.startswith("utf-8") else self._encoding,
                    block_size=self._block,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._separator,
                    newlines_in_values=self._quotes_and_lines[0] > 0,
                    invalid_row_handler=(lambda row: "skip") if skip_uneven else None,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=[str(index) for index in types],
                    column_types={str(index): kind for index, kind in types.items()},
                    null_values=MISSING_NUMBERS,
                    decimal_point=self._decimal or ".",
                ),
            )

    def _filled_rows(self, table: pa.Table) -> Array | None:
        """The rows to keep if some are only separators. A row with anything in an unused column is not one."""
        if not _blank_rows(table).any():
            return None
        return np.flatnonzero(~_blank_rows(self._table(dict.fromkeys(range(len(self.header)), pa.string()))))

    def _records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not blank, with the line that it starts on."""
        with io.TextIOWrapper(open_bytes(self._path), self._encoding, "surrogateescape", newline="") as text:
            reader, line = self._reader(itertools.islice(text, self._skipped, None), strict=strict), self._skipped + 1
            try:
                for row in reader:
                    if not _is_blank(row):
                        yield line, row
                    line = self._skipped + reader.line_num + 1
            except long_cells.Error:
                raise InputError(
                    f"{self.name}, line {line:,}: a quoted cell is not closed where it should be. The file may be "
                    'cut short; if the cell holds a quotation mark, double it ("").'
                ) from None

    def _line_of(self, row: int) -> int:
        return next(itertools.islice(self._records(), row, None), (row + self._skipped + 1,))[0]

    def _explain(self) -> None:
        """Raise an error for the first broken line, if there is one."""
        width = len(self.header)
        for line, row in self._records(strict=True):
            if len(row) != width:
                lost = f"column {quoted(self.header[len(row)])} is absent" if len(row) < width else ""
                cause = f"{lost}, so the file may be cut short" if lost else "quote cells that hold the separator"
                raise InputError(
                    f"{self.name}, line {line:,}: the row has {len(row)} cells where the header has {width} columns "
                    f"({quoted(self._separator.join(row))}): {cause}. Mend or remove the line."
                )
            if not (text := "".join(row)).isascii() and re.search("[\udc80-\udcff]", text):
                raise InputError(
                    f"{self.name}, line {line:,}: this is not {self._encoding} text, as the file's start was. "
                    "Name the encoding, such as `read: {encoding: cp1252}`, or save the file as UTF-8."
                )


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
