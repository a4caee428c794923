"""JSON Lines, and JSON files that hold one array of records."""

import contextlib
import json
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, quoted
from reportgen.inputs.formats.cells import CellSource
from reportgen.inputs.formats.compression import open_bytes
from reportgen.inputs.formats.encoding import encoding_of
from reportgen.inputs.sheet import Numbering
from reportgen.spec.data import ReadSpec

# Numbers keep their spelling, since they may be labels.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


class Json(CellSource):
    """A file of JSON records. The header has every key that any of them has."""

    def __init__(self, path: Path, name: str, read: ReadSpec) -> None:
        self.name = name
        self._decimal = read.decimal
        text = _text(path, name, read.encoding)
        if text.lstrip().startswith("["):
            self._records = self._decoded(text, first_line=1)
            self._numbering = Numbering("record", range(1, len(self._records) + 1))
        else:
            lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            self._numbering = Numbering("line", [number for number, line in enumerate(lines, 1) if line.strip()])
            self._records = self._decoded_lines(lines)
        self.header = self._keys()

    def _keys(self) -> list[str]:
        if not self._records:
            raise InputError(f"{self.name} is empty: it has no records.")
        merged: dict[str, object] = {}
        for row, record in enumerate(self._records):
            if not isinstance(record, dict):
                place = self._numbering.place(row)
                raise InputError(f"{self.name}, {place}: expected an object, found {quoted(record)}.")
            merged.update(record)
        if len(self._records) == 1 and all(isinstance(value, dict | list) for value in merged.values()):
            raise InputError(f"{self.name} is not laid out as records. In pandas, save it with `orient='records'`.")
        return list(merged)

    def _decoded_lines(self, lines: list[str]) -> list[Any]:
        """As one array the lines parse twice as fast and share their keys; one by one, they show where a fault is."""
        numbers = self._numbering.numbers
        with contextlib.suppress(InputError):
            records = self._decoded(f"[{','.join(filter(str.strip, lines))}]", first_line=1)
            if len(records) == len(numbers):
                return records
        return [self._decoded(lines[number - 1], number) for number in numbers]

    def _decoded(self, text: str, first_line: int) -> Any:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{self.name}, line {first_line + error.lineno - 1:,}, column {error.colno}: {error.msg}. The file "
                "must hold one JSON object a line, or one array of objects; it may be cut short."
            ) from None

    def _values(self, index: int) -> list[object]:
        key = self.header[index]
        return [record.get(key) for record in self._records]


def _text(path: Path, name: str, encoding: str | None) -> str:
    with open_bytes(path) as stream:
        content = stream.read()
    return content.decode(encoding or encoding_of(content, name)).removeprefix("\ufeff")
