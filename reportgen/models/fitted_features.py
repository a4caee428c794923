"""Read a fitted model's features, so that a file's text reaches it as the values that it was fitted on.

A text file cannot say whether 01 is a code or a number, or None a category or a blank. The model can.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.classes import meaning
from reportgen.errors import InputError, quoted
from reportgen.findings import Finding, note, warning
from reportgen.inputs.features import feature_frame, inferred_column, is_padded
from reportgen.inputs.numbers import MISSING_NUMBERS
from reportgen.inputs.table import Coded, Table
from reportgen.models.adapters.protocol import KnownCategories
from reportgen.spec.data import ColumnType
from reportgen.wording import joined, named, percent

_UNSEEN_SHARE_TO_NOTE = 0.05
_UNSEEN_SHARE_TO_WARN = 0.5
_STORE_CATEGORIES = "Give the data as Parquet or a DataFrame, with the types that it was fitted on."


def read_feature(table: Table, name: str, known: KnownCategories | None) -> pd.Series:
    """Return a column for all the table's rows. A DataFrame's stays as it is; a file's takes the model's categories."""
    if known is None:
        return _as_pandas_reads(table, name)
    stated = table.stated_type(name)
    is_from_file = not all(sheet.originals for sheet in table.sheets)
    cells = table.labels(name, table.rows) if is_from_file else None
    if cells and _agrees(stated, known) and _categories_settle(known, cells):
        column = _as_categories(known.values or [], cells)
        if stated == "category":
            column = column.astype("category")
    else:
        column = _as_pandas_reads(table, name)
    # A model that numbers its categories needs the very list that it was fitted on, which no text file has.
    needs_stored_list = known.is_direct and known.is_native and known.values is None
    if needs_stored_list and inferred_column(table, name, as_pandas_reads=True).dtype != "category":
        raise _unmatched(table, name, _STORE_CATEGORIES)
    if not known.is_direct or column.dtype == "category":
        return column
    if known.values is None and cells and not all(sheet.typed for sheet in table.sheets):
        if stated == "text":
            return column.fillna("")  # such a model takes no blanks, so this is the text that it was fitted on
        if stated is None and (example := _respelt(column, cells)):
            remedy = (
                f"If it was fitted on text such as {example}, add `read: {{types: {{{quoted(name)}: text}}}}`; if on "
                "the values that pandas makes of it, state `category`."
            )
            raise _unmatched(table, name, remedy)
    return column.astype("category") if known.is_native else column


def _respelt(column: pd.Series, cells: Coded) -> str | None:
    """Return a cell that reading has turned into a value of another spelling, as with 01, +1 or true."""
    if column.dtype.kind == "b":
        return cells.values[0]
    if column.dtype.kind in "if":
        return next((text for text in cells.values if is_padded(text) or text.startswith("+")), None)
    return None


def _unmatched(table: Table, name: str, remedy: str) -> InputError:
    return InputError(
        f"{table.column_at(name)}: the model does not keep the names of these categories, so they cannot be "
        f"matched to the file's. {remedy}"
    )


def _as_pandas_reads(table: Table, name: str) -> pd.Series:
    return feature_frame(table, [name], as_pandas_reads=True)[name]


def _agrees(stated: ColumnType | None, known: KnownCategories) -> bool:
    """Return whether the model's categories are values of the stated type, as any are if none is stated."""
    if stated == "text":
        return all(isinstance(value, str) or pd.isna(value) for value in known.values or ())
    return stated in (None, "category")


def _categories_settle(known: KnownCategories, cells: Coded) -> bool:
    """Behind another step, the categories only show how to pass 01, None or a blank."""
    if not known.values:
        return False
    if known.is_direct:
        return True
    doubtful = {text for text in cells.values if text in MISSING_NUMBERS or is_padded(text)}
    keeps_blanks = any(map(pd.isna, known.values)) and {*map(str, known.values)} >= set(cells.values)
    return keeps_blanks or not doubtful.isdisjoint(known.values)


def _as_categories(categories: list[Any], cells: Coded) -> pd.Series:
    """Return each cell as the category that it spells, or else as a new value of the categories' type."""
    filled = [value for value in categories if not pd.isna(value)]
    by_text = {str(value).strip(): value for value in filled}
    by_meaning = {meaning(text): value for text, value in by_text.items()}
    meanings_are_distinct = len(by_meaning) == len(by_text)
    blank = next((value for value in reversed(categories) if pd.isna(value)), by_text.get("", np.nan))
    are_text = any(isinstance(value, str) for value in filled)

    def value_of(text: str) -> Any:
        if text in by_text:
            return by_text[text]
        if text in MISSING_NUMBERS:
            return blank
        meant = meaning(text)
        if meanings_are_distinct and meant in by_meaning:
            return by_meaning[meant]
        if are_text or isinstance(meant, str):
            return text
        return int(meant) if meant == int(meant) else float(meant)

    column = pd.Series(np.array([*map(value_of, cells.values), blank], object)[cells.codes], dtype=object)
    return column if are_text else column.infer_objects()


def unseen_categories(frame: pd.DataFrame, categories: Mapping[str, KnownCategories], model: str) -> list[Finding]:
    """Return a finding if many rows hold values that the model was not fitted on."""
    shares = {
        name: float((frame[name].notna() & ~frame[name].isin(known.values)).mean())
        for name, known in categories.items()
        if known.values and known.is_direct
    }
    worst = sorted((name for name in shares if shares[name] >= _UNSEEN_SHARE_TO_NOTE), key=lambda name: -shares[name])
    if not worst:
        return []
    where = joined([f"{named(name)} in {percent(shares[name])} of the rows" for name in worst], 3)
    text = (
        f"The model was not fitted on the values of {where}, so it can make nothing of them. Check that they are "
        "written as in its training data."
    )
    finding = warning if shares[worst[0]] > _UNSEEN_SHARE_TO_WARN else note
    return [finding("unseen_categories", text, model)]
