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
_ORNAMENTS = (
    (r"(\d)[ '’\x{a0}\x{202f}](\d{3})", r"\1\2"),  # spaces and apostrophes between thousands
    (r"(\d)[ '’\x{a0}\x{202f}](\d{3})", r"\1\2"),  # again, as matches cannot overlap
    (r"[ \x{a0}\x{202f}]*([$€£¥]|(%))[ \x{a0}]*", r"\2"),  # currency signs, and the space before %
    (r"^\(([\d.,]+%?)\)$|^−(.*)$", r"-\1\2"),  # an accountant's brackets, and the typographic minus
)
# By decimal mark: the numbers with a point or a comma in them that can be read with it.
_MARKED = {
    ".": r"^[-+]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?|\d*\.\d+(e[-+]?\d+)?)%?$",
    ",": r"^[-+]?([1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d*,\d+(e[-+]?\d+)?)%?$",
}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the mark that some cells can only be read with, if they agree."""
    marks = set()
    for cell in cells:
        if "," in cell or "." in cell:
            fits = [mark for mark, pattern in _MARKED.items() if re.match(pattern, cell.strip().lower())]
            marks.update(fits if len(fits) == 1 else [])
    return marks.pop() if len(marks) == 1 else None


@dataclass(frozen=True)
class Parsed:
    """A column of text read as numbers, with the rows that resisted."""

    values: Array  # NaN where the cell is missing or is no number
    unreadable: Array  # the rows that hold something else
    ambiguous: int | None = None  # the first row that could be read two ways


def parse(sheet: Sheet, name: str, missing: Sequence[str], whole: bool = False) -> Parsed:
    """Return the numbers in a column of text. Among `whole` numbers, 1,234 is a thousand and more."""
    import pyarrow.compute as pc

    texts = as_text(sheet.columns[name])
    absent = to_numpy(pc.is_in(texts, pa.array([*MISSING_NUMBERS, *missing, None], pa.large_string())), False)
    texts = pc.ascii_lower(texts)
    if not (_matches(texts, r"^[-+\d.,e]*$") | absent).all():
        for pattern, replacement in _ORNAMENTS:
            texts = pc.replace_substring_regex(texts, pattern, replacement)

    fits_point, fits_comma = _matches(texts, _MARKED["."]), _matches(texts, _MARKED[","])
    mark = _mark_shown(fits_point, fits_comma) or sheet.decimal
    ambiguous = None
    if mark is None and (fits_both := fits_point & fits_comma).any():
        has_comma = _matches(texts, ",")
        unsettled = fits_both & (~has_comma if whole else has_comma | sheet.points_may_group)
        ambiguous = int(unsettled.argmax()) if unsettled.any() else None

    has_decimal_comma = fits_comma if mark == "," else fits_comma & ~fits_point
    if has_decimal_comma.any():
        swapped = pc.replace_substring(pc.replace_substring(texts, ".", ""), ",", ".")
        texts = pc.if_else(pa.array(has_decimal_comma), swapped, texts)
    texts = pc.if_else(pa.array(fits_point), pc.replace_substring(texts, ",", ""), texts)
    texts = pc.replace_substring(texts, "%", "e-2")

    readable = _matches(texts, _PLAIN) & ~absent
    values = to_numpy(pc.if_else(pa.array(readable), texts, None).cast(pa.float64()), np.nan)
    return Parsed(values, np.flatnonzero(~readable & ~absent), ambiguous)


def _matches(texts: pa.Array, pattern: str) -> Array:
    import pyarrow.compute as pc

    return to_numpy(pc.match_substring_regex(texts, pattern), False)


def _mark_shown(fits_point: Array, fits_comma: Array) -> str | None:
    """Return the decimal mark that some cells need, unless others need the other one."""
    needs_point, needs_comma = (fits_point & ~fits_comma).any(), (fits_comma & ~fits_point).any()
    if needs_point == needs_comma:
        return None
    return "." if needs_point else ","


def _settled(parsed: Parsed, sheet: Sheet, name: str) -> Array:
    """Return the values, if every cell is a number that reads one way."""
    column = sheet.columns[name]
    if len(parsed.unreadable):
        row = int(parsed.unreadable[0])
        cell, others = str(column[row].as_py()), len(parsed.unreadable) - 1
        remedy = "Mend the cell or, if it means a missing value, list it under `read: {missing_values: [...]}`."
        if cell.strip().casefold() == name.casefold():
            remedy = "The header is repeated here; remove the line."
        elif len(parsed.unreadable) == sheet.rows:
            remedy = "Is this the right column? Predicted labels go under `prediction:`."
        more = f" ({others:,} more like it)" if others else ""
        raise InputError(f"{sheet.at(row, name)}: expected a number, found {quoted(cell)}{more}. {remedy}")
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
        out[:] = _settled(parse(sheet, name, missing, whole), sheet, name)
        return
    start = 0
    for chunk in column.chunks:
        is_native = pa.types.is_floating(chunk.type) or pa.types.is_integer(chunk.type)
        out[start : start + len(chunk)] = to_numpy(chunk if is_native else chunk.cast(pa.float64()), np.nan)
        start += len(chunk)
    for marker in missing:
        if re.match(_PLAIN, marker):
            out[out == float(marker)] = np.nan
