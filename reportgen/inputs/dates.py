"""Dates in any common spelling: as a feature, or as the time order of rows."""

import re
import warnings
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen import host
from reportgen.errors import InputError, quoted
from reportgen.inputs import numbers
from reportgen.inputs.arrays import as_text, is_text, to_numpy
from reportgen.inputs.table import Table
from reportgen.stats.sample import Array

if TYPE_CHECKING:
    import pandas as pd

_DAY_AND_MONTH = re.compile(r"(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b(.*)")
_MONTH_NAMES = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
LOOKS_LIKE_DATE = re.compile(
    rf"(\d{{4}}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{{2,4}}|(\d\d?[ -])?({_MONTH_NAMES})[a-z]*\.?[ "
    rf"-][\d, -]{{2,}})"
    r"([ T,].*\d:\d\d.*)?",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)|^\d{8}(T|$)")
_NUMBER = re.compile(r"(?!\d{8}$)[-+]?\d*[.,]?\d*")  # but for 20240331
_ZONE = re.compile(r":\d\d(?:\.\d+)? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)$")
_MISSING = "the time is missing. Every row needs one, to be put in order."


def time_order(table: Table, name: str, date_order: str | None) -> Array:
    """Return a number for each row that grows with time."""
    if table.is_numeric(name) or all(
        is_text(sheet.columns[name].type) and not len(numbers.parse(sheet, name, table.missing).unreadable)
        for sheet, _ in table.spans(name)
    ):
        values = table.numbers(name)
        table.refuse(name, np.isnan(values), _MISSING)
        return values
    texts, codes = _distinct_texts(table, name)
    table.refuse(name, _are_blank(table, texts)[codes], _MISSING)
    moments = _moments(_year_first(texts, date_order, table, name, codes))
    _refuse_other_than_dates(table, name, texts, codes, np.isnat(moments))
    return moments.astype(np.int64)[codes]


def date_column(table: Table, name: str) -> "pd.Series":
    """Return a column as timestamps, with NaT for blanks. They keep an offset that all share; several become UTC."""
    import pandas as pd

    sheets = [sheet for sheet, _ in table.spans(name)]
    columns = [sheet.columns[name] for sheet in sheets]
    if all(pa.types.is_timestamp(column.type) and column.type.tz == columns[0].type.tz for column in columns):
        return pd.concat([column.to_pandas() for column in columns], ignore_index=True)

    texts, codes = _distinct_texts(table, name)
    are_blank = _are_blank(table, texts)
    texts = ["" if is_blank else text for text, is_blank in zip(texts, are_blank, strict=True)]
    rewritten = _year_first(texts, sheets[0].stated.date_order, table, name, codes)
    moments = _moments([text if _names_a_date(text) else "" for text in rewritten])
    _refuse_other_than_dates(table, name, texts, codes, np.isnat(moments) & ~are_blank)

    dates = pd.Series(moments[codes])
    text_by_zone = {match[1]: text for text in rewritten if (match := _ZONE.search(text))}
    zones = [pd.Timestamp(text).tzinfo for text in text_by_zone.values()]
    if not zones:
        return dates
    return dates.dt.tz_localize("UTC").dt.tz_convert(zones[0] if len(zones) == 1 else "UTC")


def _distinct_texts(table: Table, name: str) -> tuple[list[str], Array]:
    """Return a column's distinct texts, and each row's place among them."""
    cells = pa.concat_arrays([as_text(sheet.columns[name]) for sheet, _ in table.spans(name)])
    encoded = cells.fill_null("").dictionary_encode()
    return encoded.dictionary.to_pylist(), to_numpy(encoded.indices, -1)


def _are_blank(table: Table, texts: list[str]) -> Array:
    blanks = {*numbers.MISSING_NUMBERS, "NaT", *table.missing}
    return np.array([text in blanks for text in texts])


def _names_a_date(text: str) -> bool:
    """pandas would also make a date of `today`, `10:30`, `May` or `1500`."""
    return not _NUMBER.fullmatch(text) and bool(_YEAR.search(text) or LOOKS_LIKE_DATE.fullmatch(text))


def _refuse_other_than_dates(table: Table, name: str, texts: list[str], codes: Array, faulty_texts: Array) -> None:
    if faulty_texts.any():
        faulty_rows = faulty_texts[codes]
        cell = texts[codes[faulty_rows.argmax()]]
        table.refuse(name, faulty_rows, f"{quoted(cell)} is not a date. Write it as 2024-03-31.")


def _year_first(texts: list[str], date_order: str | None, table: Table, name: str, codes: Array) -> list[str]:
    """Settle day and month once for the whole column, never value by value."""
    matches = {code: match for code, text in enumerate(texts) if (match := _DAY_AND_MONTH.fullmatch(text))}
    day_first, month_first = (any(int(match[group]) > 12 for match in matches.values()) for group in (1, 2))
    unclear = [code for code, match in matches.items() if int(match[1]) != int(match[2])]
    if date_order is None and day_first == month_first and unclear:
        problem = "mixes day-first and month-first dates" if day_first else "could have the day or the month first"
        raise InputError(
            f"{table.at((codes == unclear[0]).argmax(), name)}: {quoted(texts[unclear[0]])} is ambiguous: the column "
            f"{problem}. Add `read: {{date_order: day_first}}` or `month_first`, or write dates as 2024-03-31."
        )
    day, month = (1, 2) if date_order == "day_first" or (date_order is None and day_first) else (2, 1)
    rewritten = list(texts)
    for code, match in matches.items():
        year = int(match[3]) if len(match[3]) == 4 else 1969 + (int(match[3]) - 69) % 100
        is_real = int(match[month]) <= 12
        rewritten[code] = f"{year}-{match[month]:0>2}-{match[day]:0>2}{match[4].lstrip(',')}" if is_real else "?"
    return rewritten


def _moments(texts: list[str]) -> Array:
    import pandas as pd

    with host.settings_lock, warnings.catch_warnings(action="ignore"):
        moments = pd.to_datetime(pd.Series(texts), format="mixed", errors="coerce", utc=True)
    return moments.dt.tz_localize(None).to_numpy()
