"""Numbers however they are typed: 1e-3, 0,9, 90%, 1 234,5."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, quoted
from reportgen.inputs.arrays import as_text, is_numeric, is_text, to_numpy, value_type
from reportgen.inputs.sheet import Sheet
from reportgen.stats.sample import Array

MISSING_NUMBERS = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None", "<NA>", "\\N"]
FEW_VALUES = 12  # a column with no more distinct numbers than this is a set of categories

_PLAIN = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_MARKED = {
    ".": r"^[-+]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?|\d*\.\d+(e[-+]?\d+)?)%?$",
    ",": r"^[-+]?([1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d*,\d+(e[-+]?\d+)?)%?$",
}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that some cells can only be read with, if they agree."""
    marks = set()
    for cell in cells:
        if "," in cell or "." in cell:
            fits = [mark for mark, pattern in _MARKED.items() if re.match(pattern, cell.strip().lower())]
            marks.update(fits if len(fits) == 1 else [])
    return marks.pop() if len(marks) == 1 else None


@dataclass(frozen=True)
class Parsed:
    values: Array  # NaN where the cell is missing or is no number
    unreadable: Array  # the rows that hold something else
    ambiguous: int | None = None  # the first row that could be read two ways


def parse(sheet: Sheet, name: str, missing: Sequence[str], whole: bool = False) -> Parsed:
    import pyarrow.compute as pc

    def matches(texts: pa.Array, pattern: str) -> Array:
        return to_numpy(pc.match_substring_regex(texts, pattern), False)

    texts = as_text(sheet.columns[name])
    absent = to_numpy(pc.is_in(texts, pa.array([*MISSING_NUMBERS, *missing, None], pa.large_string())), False)
    texts = pc.ascii_lower(texts)
    if not (matches(texts, r"^[-+\d.,e]*$") | absent).all():
        for pattern, replacement in (
            (r"(\d)[ '’\x{a0}\x{202f}](\d{3})", r"\1\2"),
            (r"(\d)[ '’\x{a0}\x{202f}](\d{3})", r"\1\2"),  # again, as matches cannot overlap
            (r"[ \x{a0}\x{202f}]*([$€£¥]|(%))[ \x{a0}]*", r"\2"),
            (r"^\(([\d.,]+%?)\)$|^−(.*)$", r"-\1\2"),
        ):
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    point, comma = (matches(texts, _MARKED[mark]) for mark in ".,")
    shown = [mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()]
    mark, either = shown[0] if len(shown) == 1 else sheet.decimal, point & comma
    ambiguous = None
    if mark is None and either.any():
        has_comma = matches(texts, ",")
        unsettled = either & (~has_comma if whole else has_comma | sheet.points_may_group)
        ambiguous = int(unsettled.argmax()) if unsettled.any() else None
    comma = comma & (~point | (mark == ","))
    if comma.any():
        swapped = pc.replace_substring(pc.replace_substring(texts, ".", ""), ",", ".")
        texts = pc.if_else(pa.array(comma), swapped, texts)
    texts = pc.if_else(pa.array(point), pc.replace_substring(texts, ",", ""), texts)
    texts = pc.replace_substring(texts, "%", "e-2")
    readable = matches(texts, _PLAIN) & ~absent
    values = to_numpy(pc.if_else(pa.array(readable), texts, None).cast(pa.float64()), np.nan)
    return Parsed(values, np.flatnonzero(~readable & ~absent), ambiguous)


def settled(parsed: Parsed, sheet: Sheet, name: str) -> Array:
    """The values, if every cell is a number that reads one way."""
    column = sheet.columns[name]
    if len(parsed.unreadable):
        row = int(parsed.unreadable[0])
        found, others = str(column[row].as_py()), len(parsed.unreadable) - 1
        remedy = "Mend the cell or, if it means a missing value, list it under `read: {missing_values: [...]}`."
        if found.strip().casefold() == name.casefold():
            remedy = "The header is repeated here; remove the line."
        elif len(parsed.unreadable) == sheet.rows:
            remedy = "Is this the right column? Predicted labels go under `prediction:`."
        more = f" ({others:,} more like it)" if others else ""
        raise InputError(f"{sheet.at(row, name)}: expected a number, found {quoted(found)}{more}. {remedy}")
    if parsed.ambiguous is not None:
        raise InputError(
            f"{sheet.at(parsed.ambiguous, name)}: {quoted(column[parsed.ambiguous].as_py())} is ambiguous: its mark "
            'could set off decimals or thousands. Name the decimal mark: `read: {decimal: ","}` or `"."`.'
        )
    return parsed.values


def fill(out: Array, sheet: Sheet, name: str, missing: Sequence[str], whole: bool = False) -> None:
    """Write a column's numbers into `out`, with NaN for missing ones."""
    column = sheet.columns[name]
    kind = value_type(column.type)
    if not (is_numeric(kind) or pa.types.is_boolean(kind) or pa.types.is_null(kind)):
        if not is_text(kind):
            raise InputError(f"{sheet.name}, column {quoted(name)}: expected numbers, found values of type {kind}.")
        out[:] = settled(parse(sheet, name, missing, whole), sheet, name)
        return
    start = 0
    for chunk in column.chunks:
        is_native = pa.types.is_floating(chunk.type) or pa.types.is_integer(chunk.type)
        out[start : start + len(chunk)] = to_numpy(chunk if is_native else chunk.cast(pa.float64()), np.nan)
        start += len(chunk)
    for marker in missing:
        if re.match(_PLAIN, marker):
            out[out == float(marker)] = np.nan
