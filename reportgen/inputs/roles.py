"""The columns that say how much a row counts and where it belongs: count, weight, group, part, fold and time."""

import numpy as np

from reportgen.core.classes import in_order
from reportgen.core.segments import SliceCodes
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs import keys
from reportgen.inputs.columns import ColumnChoice
from reportgen.inputs.dates import time_order
from reportgen.inputs.labels import looks_missing
from reportgen.inputs.table import Coded, Table, TooManyValues
from reportgen.spec.data import PARTS, Part
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import Array, Units

_MOST_FOLDS = 1000
_WIDEST_WEIGHT_RATIO = 1e12
_PART_SPELLINGS: dict[Part, tuple[str, ...]] = {
    "train": ("train", "training"),
    "validation": ("validation", "valid", "val", "dev"),
    "test": ("test", "testing", "holdout"),
}
_PART_CODES = {spelling: code for code, part in enumerate(PARTS) for spelling in _PART_SPELLINGS[part]}


def _amounts(table: Table, name: str, what: str) -> Array:
    values = table.numbers(name, whole=what == "count")
    table.refuse(name, np.isnan(values), f"the {what} is missing. Every row needs one; 0 leaves a row out.")
    table.refuse(name, values < 0, f"the {what} is {{}}, but it cannot be negative. Mend the cell.", values)
    return values


def units(loaded: LoadedSpec, table: Table) -> Units:
    """Return each row's count, weight and group, as far as the spec names columns for them."""
    spec = loaded.spec
    count = weight = group = None
    if spec.count is not None:
        count = _amounts(table, spec.count, "count")
        problem = "the count is {}, not a whole number of rows. For sampling weights, use `weight:` instead."
        table.refuse(spec.count, (count != count.round()) | (count > 2**53), problem, count)
    if spec.weight is not None:
        weight = _amounts(table, spec.weight, "weight")
        problem = "the weight {} is outside the range 1e-100 to 1e100. Rescale the column."
        table.refuse(spec.weight, (weight > 1e100) | ((weight < 1e-100) & (weight > 0)), problem, weight)
    if spec.group is not None:
        is_split = spec.split is not None or not all(model.has_columns for model in spec.named_models.values())
        group = keys.group_codes(table, spec.group, in_order=is_split)
    row_units = Units.of(count, weight, group)
    if row_units.weight is not None:
        _refuse_lost_rows(table, [name for name in (spec.weight, spec.count) if name is not None], row_units.weight)
    return row_units


def _refuse_lost_rows(table: Table, columns: list[str], weights: Array) -> None:
    """A float has 16 digits, so a sum with a far heavier row in it keeps nothing of a light one."""
    heaviest = weights.max(initial=0)
    is_lost = (weights > 0) & (weights * _WIDEST_WEIGHT_RATIO < heaviest)
    if is_lost.any():
        problem = (
            f"the row counts for {{}}, and another for {heaviest:.10g} ({table.at(weights.argmax(), columns[0])}). "
            f"Past a ratio of {_WIDEST_WEIGHT_RATIO:.0e}, sums lose the lighter row. Mend the larger value in "
            f"{listed(columns)}, or set negligible ones to 0."
        )
        table.refuse(columns[0], is_lost, problem, weights)


def _few_labels(table: Table, name: str, what: str) -> Coded:
    try:
        coded = table.labels(name, _MOST_FOLDS)
    except TooManyValues:
        raise InputError(
            f"{table.column_at(name)}: it has over {_MOST_FOLDS:,} values, too many to name {what}."
        ) from None
    table.refuse_long_labels(coded)
    return coded


def parts(loaded: LoadedSpec, columns: ColumnChoice, table: Table) -> Array | None:
    """Return each row's index into PARTS, with -1 for a blank; or None if the data does not name the parts."""
    column = loaded.spec.split_or_default.column
    if column is not None:
        coded = _few_labels(table, column, "parts")
        for code, value in enumerate(coded.values):
            if value.casefold() not in _PART_CODES:
                table.refuse(column, coded.codes == code, f"expected train, validation or test, found {quoted(value)}.")
        return coded.recoded([_PART_CODES[value.casefold()] for value in coded.values])
    if not loaded.spec.data_names_parts:
        return None
    indices = np.array([PARTS.index(item.data.part) for item in columns.main.opened], np.int8)
    return np.repeat(indices, [sheet.rows for sheet in table.sheets])


def folds(loaded: LoadedSpec, table: Table) -> SliceCodes | None:
    """Return each row's saved fold, with -1 for a row that has none; or None if no column names the folds."""
    if (column := loaded.spec.fold_column) is None:
        return None
    coded = _few_labels(table, column, "folds")
    names = in_order(set(coded.values) - looks_missing(coded.values))
    return SliceCodes(
        (column,),
        [(name,) for name in names],
        coded.recoded([names.index(text) if text in names else -1 for text in coded.values]),
    )


def time(loaded: LoadedSpec, table: Table) -> Array | None:
    """Return a number for each row that grows with time, or None if the spec has no `split.order_by`."""
    column = loaded.spec.split_or_default.order_by
    return None if column is None else time_order(table, column, loaded.spec.read.date_order)
