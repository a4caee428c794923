"""The time order of rows, from numbers or from dates in any common spelling."""

import re
import warnings

import numpy as np
import pyarrow as pa

from reportgen import host
from reportgen.errors import InputError, quoted
from reportgen.inputs import numbers
from reportgen.inputs.arrays import as_text, is_text, to_numpy
from reportgen.inputs.table import Table
from reportgen.stats.sample import Array

_DAY_AND_MONTH = re.compile(r"(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b(.*)")
_MONTH_NAMES = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
LOOKS_LIKE_DATE = re.compile(
    rf"(\d{{4}}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{{2,4}}|(\d\d?[ -])?({_MONTH_NAMES})[a-z]*\.?[ "
    rf"-][\d, -]{{2,}})"
    r"([ T,].*\d:\d\d.*)?",
    re.IGNORECASE,
)
_MISSING = "the time is missing. Every row needs one, to be put in order."


def time_order(table: Table, name: str, date_order: str | None) -> Array:
    """Return a number for each row that grows with time."""
    columns = [sheet.columns[name] for sheet, _ in table.spans(name)]
    if table.is_numeric(name) or all(
        is_text(sheet.columns[name].type) and not len(numbers.parse(sheet, name, table.missing).unreadable)
        for sheet, _ in table.spans(name)
    ):
        values = table.numbers(name)
        table.refuse(name, np.isnan(values), _MISSING)
        return values
    encoded = pa.concat_arrays([as_text(column) for column in columns]).fill_null("").dictionary_encode()
    texts, codes = encoded.dictionary.to_pylist(), to_numpy(encoded.indices, -1)
    blanks = {*numbers.MISSING_NUMBERS, *table.missing}
    table.refuse(name, np.array([text in blanks for text in texts])[codes], _MISSING)
    moments = _moments(_year_first(texts, date_order, table, name, codes))
    if np.isnat(moments).any():
        is_no_date = np.isnat(moments)[codes]
        cell = texts[codes[is_no_date.argmax()]]
        table.refuse(name, is_no_date, f"{quoted(cell)} is not a date. Write it as 2024-03-31.")
    return moments.astype(np.int64)[codes]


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
