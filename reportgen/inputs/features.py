"""Feature columns as a DataFrame, each in its stated type, or else with numbers recognised however they are typed."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen.inputs import numbers
from reportgen.inputs.arrays import as_text, is_binary, is_text
from reportgen.inputs.dates import date_column
from reportgen.inputs.formats.cells import cell_text
from reportgen.inputs.sheet import Sheet
from reportgen.inputs.table import Table

if TYPE_CHECKING:
    import pandas as pd

_MOSTLY = 0.9
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,14})(\.0)?")  # pandas writes 1.0 in a column that has blanks


def feature_frame(table: Table, names: Sequence[str], as_pandas_reads: bool) -> "pd.DataFrame":
    """Return these columns for all rows of the table.

    A saved model was most likely fitted on what `pandas.read_csv` gave, so `as_pandas_reads` types text that way.
    """
    import pandas as pd

    return pd.DataFrame({name: _feature(table, name, as_pandas_reads) for name in names})


def is_padded(text: str) -> bool:
    """Return whether a text is digits with a zero in front, which a number would lose."""
    return len(text) > 1 and text[0] == "0" and text.isdigit()


def _feature(table: Table, name: str, as_pandas_reads: bool) -> "pd.Series":
    stated = table.stated_type(name)
    for sheet, _ in table.spans(name):
        _refuse_unusable(sheet, name, takes_bytes=as_pandas_reads and stated is None)
    if stated == "date":
        return date_column(table, name)
    if stated == "text":
        return _as_written(table, name, keeps_spaces=as_pandas_reads)
    if stated == "category":
        return _category_column(table, name, as_pandas_reads)
    if stated == "number" and not table.is_numeric(name):
        return _number_column(table, name, as_pandas_reads)
    return inferred_column(table, name, as_pandas_reads)


def inferred_column(table: Table, name: str, as_pandas_reads: bool) -> "pd.Series":
    """Return a column in the type that its format stores or its cells show, whatever the spec states."""
    import pandas as pd

    sheets = [sheet for sheet, _ in table.spans(name)]
    columns = [sheet.columns[name] for sheet in sheets]
    has_text = any(is_text(column.type) for column in columns)
    if as_pandas_reads and all(name in sheet.originals for sheet in sheets):
        return pd.concat([sheet.originals[name] for sheet in sheets], ignore_index=True)
    if all(sheet.typed for sheet in sheets) and (as_pandas_reads or not (has_text or table.is_numeric(name))):
        return pd.concat([column.to_pandas() for column in columns], ignore_index=True)
    if not has_text or _holds_numbers(table, name):
        return _number_column(table, name, as_pandas_reads)
    return _categories(columns, table.missing, as_pandas_reads)


def _number_column(table: Table, name: str, as_pandas_reads: bool) -> "pd.Series":
    import pandas as pd

    values = table.numbers(name)
    is_whole = as_pandas_reads and (np.abs(values) < 2**53).all() and (values == values.round()).all()
    return pd.Series(values.astype(np.int64) if is_whole else values)


def _as_written(table: Table, name: str, keeps_spaces: bool) -> "pd.Series":
    """Return each cell as the text that a CSV file would hold. Only a blank, or what the spec calls missing, is NaN."""
    import pandas as pd

    parts = []
    for sheet, _ in table.spans(name):
        column = sheet.columns[name]
        if is_binary(column.type):
            column = column.cast(pa.large_string())
        codes, values = pd.factorize(column.to_pandas(integer_object_nulls=True))
        texts = [cell_text(value) if keeps_spaces else cell_text(value).strip() for value in values]
        cells = [np.nan if text.strip() in ("", *table.missing) else text for text in texts]
        parts.append(np.array([*cells, np.nan], object)[codes])
    return pd.Series(np.concatenate(parts), dtype=object)


def _category_column(table: Table, name: str, as_pandas_reads: bool) -> "pd.Series":
    """Return a column in pandas' category type. The categories of a text file are integers if all are plainly so."""
    if all(sheet.typed for sheet, _ in table.spans(name)):
        return inferred_column(table, name, as_pandas_reads=True).astype("category")
    column = _as_written(table, name, keeps_spaces=as_pandas_reads).astype("category")
    texts = column.cat.categories
    if all(_INTEGER.fullmatch(text) for text in texts):
        integers = {text: int(text.removesuffix(".0")) for text in texts}
        return column.astype(object).map(integers).astype("Int64").astype(object).astype("category")
    if set(texts) <= {"True", "False"}:
        return column.cat.rename_categories(lambda text: text == "True")
    return column


def _categories(columns: list[pa.ChunkedArray], missing: Sequence[str], as_pandas_reads: bool) -> "pd.Series":
    """Return text with NaN for its blanks, or booleans if it is all true and false."""
    import pandas as pd

    raw = [
        column.cast(pa.large_string()).combine_chunks() if as_pandas_reads else as_text(column) for column in columns
    ]
    encoded = pa.concat_arrays(raw).fill_null("").dictionary_encode()
    blanks = {"", *missing, *(numbers.MISSING_NUMBERS if as_pandas_reads else ())}
    texts = [np.nan if text in blanks else text for text in encoded.dictionary.to_pylist()]
    if all(text.lower() in ("true", "false") for text in texts if isinstance(text, str)):
        truths = [text.lower() == "true" if isinstance(text, str) else text for text in texts]
        return pd.Series(np.array(truths, object)[encoded.indices.to_numpy()]).infer_objects()
    return pd.Series(np.array(texts, object)[encoded.indices.to_numpy()], dtype=object)


def _refuse_unusable(sheet: Sheet, name: str, takes_bytes: bool) -> None:
    from pandas.api.types import infer_dtype, is_hashable

    sheet.refuse_compound(name)
    if not takes_bytes:
        sheet.refuse_raw_bytes(name)
    # Lists that Arrow has no one type for have become text, but are still lists in the DataFrame.
    if name in sheet.originals and infer_dtype(sheet.originals[name]).startswith("mixed"):
        for cell in sheet.originals[name]:
            if not is_hashable(cell):
                raise sheet.compound_error(name, type(cell).__name__)


def _holds_numbers(table: Table, name: str) -> bool:
    """A few stray cells among many different numbers are mistakes to report, not grounds for calling it text."""
    import pyarrow.compute as pc

    readable, unreadable, distinct = 0, 0, 0
    for sheet, _ in table.spans(name):
        if not is_text(sheet.columns[name].type):
            readable += sheet.rows
            continue
        top = as_text(sheet.columns[name][:1000])
        if not pc.any(pc.match_substring_regex(top, r"^[^a-df-zA-DF-Z]*$|^(NA|NaN|nan|null)$")).as_py():
            return False
        parsed = numbers.parse(sheet, name, table.missing)
        known = parsed.values[~np.isnan(parsed.values)]
        readable, unreadable = readable + len(known), unreadable + len(parsed.unreadable)
        distinct = max(distinct, len(np.unique(known)))
        if len(set(sheet.columns[name].take(parsed.unreadable[:1000]).to_pylist())) > 5:
            return False  # codes such as 1234 and A-77, not numbers with a marker
    return not unreadable or (distinct > numbers.FEW_VALUES and readable > _MOSTLY * (readable + unreadable))
