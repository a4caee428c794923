"""What the start of a CSV file shows: its encoding, its separator, its header and some rows."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError
from reportgen.inputs.formats import header, long_cells
from reportgen.inputs.formats.compression import open_bytes
from reportgen.inputs.formats.encoding import encoding_of
from reportgen.spec.data import ReadSpec

_HEAD_BYTES = 1 << 21
_HEAD_LINES = 1000
_SAMPLE_CELLS = 20_000
_SEPARATORS = "\t;,| "


@dataclass(frozen=True)
class Layout:
    """How a CSV file is laid out."""

    encoding: str
    separator: str
    header: list[str]
    skipped_lines: int  # up to and including the header
    sample: list[list[str]]  # the first rows that are not blank
    longest_line: int  # of those at the start, in characters


@dataclass(frozen=True)
class _HeaderLine:
    index: int
    separator: str
    wanted_names: int
    is_split: bool  # into several cells, by something other than spaces
    fits_next_line: bool
    name_like_cells: int


def layout_of(path: Path, name: str, read: ReadSpec, wanted: Collection[str]) -> Layout:
    """Return a file's layout. `read` overrides what is detected, and the `wanted` columns point to the header."""
    with open_bytes(path) as stream:
        head = stream.read(_HEAD_BYTES)
    is_whole = len(head) < _HEAD_BYTES
    while not is_whole and head[-1:] >= b"\x80":
        head = head[:-2]  # end on a whole character
    encoding = codecs.lookup(read.encoding or encoding_of(head, name)).name
    lines = _lines(head, encoding, name)
    header_line = _find_header(lines[: header.SEARCHED_ROWS + 1], read.delimiter, wanted)

    reader = long_cells.reader(lines[header_line.index :], delimiter=header_line.separator)
    names = next(reader)
    skipped = header_line.index + reader.line_num
    rows = list(itertools.islice(reader, max(20, _SAMPLE_CELLS // max(len(names), 1))))
    sample = [row for row in (rows if is_whole else rows[:-1]) if not is_blank(row)]
    names = _with_unnamed_column(names, sample, lines[header_line.index : skipped + 1])
    return Layout(encoding, header_line.separator, names, skipped, sample, max(map(len, lines)))


def is_blank(cells: list[str]) -> bool:
    """Whether a row holds nothing but spaces and separators."""
    return not "".join(cells).strip()


def _lines(head: bytes, encoding: str, name: str) -> list[str]:
    text = head.decode(encoding, "replace").removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(f"{name} is not text in a known encoding. Check its suffix, or set `read: {{encoding: }}`.")
    if not text.strip():
        raise InputError(f"{name} is empty: it has no header and no rows.")
    return list(itertools.islice(io.StringIO(text, newline=""), _HEAD_LINES))


def _find_header(lines: list[str], given_separator: str | None, wanted: Collection[str]) -> _HeaderLine:
    """Return the first line that names all the wanted columns, else the first that is most like a header."""
    candidates = []
    filled = [index for index, line in enumerate(lines) if line.strip()] or [0]
    for index, following in itertools.zip_longest(filled, filled[1:]):
        separator = given_separator or _sniffed(lines[index])
        cells = _first_row(lines[index:], separator)
        next_cells = cells if following is None else _first_row([lines[following]], separator)
        candidate = _HeaderLine(
            index,
            separator,
            wanted_names=header.count_named(cells, wanted),
            is_split=len(cells) > 1 and separator != " ",
            fits_next_line=len(cells) > 1 and len(cells) == len(next_cells),
            name_like_cells=header.count_name_like(cells),
        )
        if wanted and candidate.wanted_names == len(wanted) and separator != " ":
            return candidate
        candidates.append(candidate)
    return max(
        candidates, key=lambda line: (line.wanted_names, line.is_split, line.fits_next_line, line.name_like_cells)
    )


def _first_row(lines: list[str], separator: str) -> list[str]:
    return next(long_cells.reader(lines, delimiter=separator))


def _sniffed(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # The separator at the end gives the sniffer something to find in a line that has none; it ranks last.
    return sniffer.sniff(re.sub(r"\"[^\"]*\"|[\"']", "x", line[:2000]).strip(" \r\n") + " ", _SEPARATORS).delimiter


def _with_unnamed_column(names: list[str], sample: list[list[str]], top_lines: list[str]) -> list[str]:
    """R's write.table leaves its row names out of the header, and some programs end each row with a separator."""
    if not sample or any(len(row) != len(names) + 1 for row in sample):
        return names
    if not any(row[-1].strip() for row in sample):
        return [*names, ""]
    has_row_names = all(line.startswith('"') for line in top_lines) and re.match(r'"\d+"', top_lines[-1])
    return ["", *names] if has_row_names else names
