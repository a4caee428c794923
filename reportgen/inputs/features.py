"""Feature columns as a DataFrame, with numbers recognised however they are typed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen.inputs import numbers
from reportgen.inputs.arrays import as_text, is_text
from reportgen.inputs.sheet import Sheet
from reportgen.inputs.table import Table

if TYPE_CHECKING:
    import pandas as pd

_MOSTLY = 0.9


def feature_frame(table: Table, names: Sequence[str], as_pandas_reads: bool) -> "pd.DataFrame":
    """Return these columns for all rows of the table.

    A saved model was most likely fitted on what `pandas.read_csv` gave, so `as_pandas_reads` types text that way.
    """
    import pandas as pd

    return pd.DataFrame({name: _feature(table, name, as_pandas_reads) for name in names})


def _feature(table: Table, name: str, as_pandas_reads: bool) -> "pd.Series":
    import pandas as pd

    sheets = [sheet for sheet, _ in table.spans(name)]
    for sheet in sheets:
        _refuse_unusable(sheet, name, as_pandas_reads)
    columns = [sheet.columns[name] for sheet in sheets]
    has_text = any(is_text(column.type) for column in columns)
    if as_pandas_reads and all(name in sheet.originals for sheet in sheets):
        return pd.concat([sheet.originals[name] for sheet in sheets], ignore_index=True)
    if all(sheet.typed for sheet in sheets) and (as_pandas_reads or not (has_text or table.is_numeric(name))):
        return pd.concat([column.to_pandas() for column in columns], ignore_index=True)
    if not has_text or _holds_numbers(table, name):
        values = table.numbers(name)
        is_whole = as_pandas_reads and (np.abs(values) < 2**53).all() and (values == values.round()).all()
        return pd.Series(values.astype(np.int64) if is_whole else values)
    return _categories(columns, table.missing, as_pandas_reads)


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


def _refuse_unusable(sheet: Sheet, name: str, as_pandas_reads: bool) -> None:
    from pandas.api.types import infer_dtype, is_hashable

    sheet.refuse_compound(name)
    if not as_pandas_reads:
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
