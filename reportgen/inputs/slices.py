"""Slice columns: text values as they are, numbers in bins, and intersections of both."""

import itertools
import math
from collections.abc import Mapping

import numpy as np

from reportgen import limits
from reportgen.core.arrays import narrow_type
from reportgen.core.classes import in_order, meaning
from reportgen.core.segments import SliceCodes
from reportgen.errors import InputError, listed
from reportgen.inputs.labels import looks_missing, preferred
from reportgen.inputs.numbers import FEW_VALUES
from reportgen.inputs.table import Table, TooManyValues
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import Array

BLANK = "(blank)"
# How a column is cut: the edges of its bins, or its values' names by their folded spelling.
Cut = list[float] | dict[str, str]


def _too_many(table: Table, columns: tuple[str, ...]) -> InputError:
    return InputError(
        f"{table.sheets[0].name}: the slice {listed(columns)} has more than the limit of {limits.SLICE_VALUES:,} "
        "distinct values. Slice by a coarser column."
    )


def read(loaded: LoadedSpec, table: Table, settled: Mapping[str, Cut]) -> tuple[list[SliceCodes], dict[str, Cut]]:
    """Return the spec's slices, and how each column was cut. Partitions pass the cuts `settled` for the whole."""
    single, cuts = {}, {}
    for name in dict.fromkeys(name for columns in loaded.spec.slice_columns for name in columns):
        single[name], cuts[name] = _cut_column(table, name, settled.get(name))
    return [_intersect(table, [single[name] for name in columns]) for columns in loaded.spec.slice_columns], cuts


def refuse_too_many_cells(loaded: LoadedSpec, slices: list[SliceCodes], classes: int) -> None:
    """Every model is evaluated for every class in every slice value, so their product is limited."""
    models = len(loaded.spec.named_models)
    values = sum(len(cut.sizes(None)) for cut in slices)
    if models * values * classes > limits.SLICE_CELLS:
        raise InputError(
            f"{loaded.at('slices' if loaded.spec.slices else 'gates')}: models × slice values × classes is "
            f"{models:,} × {values:,} × {classes:,}, past the limit of {limits.SLICE_CELLS:,}. Slice by fewer or "
            "coarser columns."
        )


def _edges(values: Array) -> list[float]:
    """About five bins of equal size, at round numbers."""
    values = values[~np.isnan(values)]
    some = np.sort(values[:: max(1, len(values) // 500_000)])
    inner = np.quantile(some, [0.2, 0.4, 0.6, 0.8])
    if len(set(inner)) < 3:
        inner = np.quantile(np.unique(some), [0.01, 0.33, 0.67])
    digits = -math.floor(math.log10((inner[-1] - inner[0]) / 8 or 1))
    digits = min(digits, 0) if (some == some.round()).all() else digits
    scale = 10.0**digits
    ends = [math.floor(values.min() * scale) / scale, math.ceil(values.max() * scale) / scale]
    return sorted({round(float(edge), digits) + 0.0 for edge in [*ends, *inner]})


def _is_quantity(labels: list[str]) -> bool:
    """Codes with leading zeros, such as postcodes, are not quantities."""
    labels = list(set(labels) - looks_missing(labels))
    return len(labels) > FEW_VALUES and not any(
        isinstance(meaning(label.strip("$€£¥% ").replace(",", "").replace(" ", "").replace(".", "")), str)
        or (label[0] == "0" and label[1:2].isdigit())
        for label in labels
    )


def _cut_column(table: Table, name: str, cut: Cut | None = None) -> tuple[SliceCodes, Cut]:
    if not isinstance(cut, list):
        try:
            coded = table.labels(name, FEW_VALUES if cut is None and table.is_numeric(name) else limits.SLICE_VALUES)
        except TooManyValues as many:
            if not _is_quantity(many.some):
                raise _too_many(table, (name,)) from None
        else:
            if cut is not None or not _is_quantity(coded.values):
                table.refuse_long_labels(coded)
                cut = _names(coded.values) if cut is None else cut
                values = in_order(set(cut.values()) - {BLANK})
                places = {value: code for code, value in enumerate([*values, BLANK])}
                lookup = [places[cut[text.casefold()]] for text in coded.values] + [len(values)]
                codes = np.array(lookup, narrow_type(len(places)))[coded.codes]
                return SliceCodes((name,), [(value,) for value in places], codes), cut
    numbers = table.numbers(name)
    edges = cut if isinstance(cut, list) else _edges(numbers)
    codes = np.zeros(len(numbers), np.int8)
    for edge in edges[1:-1]:
        codes += numbers >= edge
    codes[np.isnan(numbers)] = len(edges) - 1
    return SliceCodes(
        (name,), [*((f"{low:.12g} to {high:.12g}",) for low, high in itertools.pairwise(edges)), (BLANK,)], codes
    ), edges


def _names(values: list[str]) -> dict[str, str]:
    blank, spellings = looks_missing(values), dict[str, list[str]]()
    for text in values:
        spellings.setdefault(text.casefold(), []).append(BLANK if text in blank else text)
    return {folded: preferred(texts) for folded, texts in spellings.items()}


def _intersect(table: Table, parts: list[SliceCodes]) -> SliceCodes:
    result = parts[0]
    for part in parts[1:]:
        keys = result.codes.astype(np.int64) * len(part.values) + part.codes
        if len(result.values) * len(part.values) > 4 * len(keys):
            used, codes = np.unique(keys, return_inverse=True)
        else:
            is_used = np.bincount(keys) > 0
            used, codes = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[keys]
        columns = result.columns + part.columns
        if len(used) > limits.SLICE_VALUES:
            raise _too_many(table, columns)
        pairs = zip(*np.divmod(used, len(part.values)), strict=True)
        values = [result.values[first] + part.values[second] for first, second in pairs]
        result = SliceCodes(columns, values, codes.astype(narrow_type(len(values))))
    return result
