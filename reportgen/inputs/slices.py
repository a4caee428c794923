"""Slice columns: text values as they are, numbers in bins, and intersections of both."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen import limits
from reportgen.core.arrays import narrow_type
from reportgen.core.classes import in_order, meaning
from reportgen.core.segments import SliceCodes
from reportgen.errors import InputError, listed
from reportgen.inputs.labels import looks_missing, preferred
from reportgen.inputs.numbers import FEW_VALUES
from reportgen.inputs.table import Coded, Table, TooManyValues
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import Array

BLANK = "(blank)"


@dataclass(frozen=True)
class BinCut:
    """A column of numbers, cut at ascending `edges`. A bin holds its lower edge; the outer bins have no end."""

    edges: list[float]

    def apply(self, name: str, numbers: Array) -> SliceCodes:
        """Return each row's bin, and the value `BLANK` for NaN."""
        codes = np.zeros(len(numbers), np.int8)
        for edge in self.edges[1:-1]:
            codes += numbers >= edge
        codes[np.isnan(numbers)] = len(self.edges) - 1
        bins = [f"{low:.12g} to {high:.12g}" for low, high in itertools.pairwise(self.edges)]
        return SliceCodes((name,), [(value,) for value in [*bins, BLANK]], codes)


@dataclass(frozen=True)
class ValueCut:
    """A column cut by its values. `shown` has the name of each, by its case-folded spelling."""

    shown: dict[str, str]

    @classmethod
    def of(cls, values: list[str]) -> "ValueCut":
        """Return the cut that joins values which differ only in letter case."""
        markers = looks_missing(values)
        spellings: dict[str, list[str]] = {}
        for text in values:
            spellings.setdefault(text.casefold(), []).append(BLANK if text in markers else text)
        return cls({key: preferred(texts) for key, texts in spellings.items()})

    def apply(self, column: Coded) -> SliceCodes:
        """Return each row's value. They are in sorted order, and `BLANK` is last."""
        values = [*in_order(set(self.shown.values()) - {BLANK}), BLANK]
        code_of = {value: code for code, value in enumerate(values)}
        lookup = [code_of[self.shown[text.casefold()]] for text in column.values]
        codes = np.array([*lookup, code_of[BLANK]], narrow_type(len(values)))[column.codes]
        return SliceCodes((column.name,), [(value,) for value in values], codes)


Cut = BinCut | ValueCut


@dataclass(frozen=True)
class Sliced:
    """The spec's slices in order, and how each of their columns was cut."""

    slices: list[SliceCodes]
    cuts: dict[str, Cut]


def _too_many(table: Table, columns: tuple[str, ...]) -> InputError:
    return InputError(
        f"{table.sheets[0].name}: the slice {listed(columns)} has more than the limit of {limits.SLICE_VALUES:,} "
        "distinct values. Slice by a coarser column."
    )


def read(loaded: LoadedSpec, table: Table, settled: Mapping[str, Cut]) -> Sliced:
    """Return the spec's slices of a table. A partition passes the cuts that were `settled` for the whole."""
    slice_columns = loaded.spec.slice_columns
    by_column: dict[str, SliceCodes] = {}
    cuts: dict[str, Cut] = {}
    for name in dict.fromkeys(itertools.chain.from_iterable(slice_columns)):
        cut = settled.get(name)
        categories = _categories(table, name, cut)
        if categories is None:
            numbers = table.numbers(name)
            cut = cut if isinstance(cut, BinCut) else BinCut(_edges(numbers))
            by_column[name] = cut.apply(name, numbers)
        else:
            table.refuse_long_labels(categories)
            cut = cut if isinstance(cut, ValueCut) else ValueCut.of(categories.values)
            by_column[name] = cut.apply(categories)
        cuts[name] = cut
    return Sliced([_intersect(table, [by_column[name] for name in columns]) for columns in slice_columns], cuts)


def refuse_too_many_cells(loaded: LoadedSpec, slices: list[SliceCodes], class_count: int) -> None:
    """Every model is evaluated for every class in every slice value, so their product is limited."""
    models = len(loaded.spec.named_models)
    values = sum(len(codes.sizes(None)) for codes in slices)
    if models * values * class_count > limits.SLICE_CELLS:
        raise InputError(
            f"{loaded.at('slices' if loaded.spec.slices else 'gates')}: models × slice values × classes is "
            f"{models:,} × {values:,} × {class_count:,}, past the limit of {limits.SLICE_CELLS:,}. Slice by fewer or "
            "coarser columns."
        )


def _edges(values: Array) -> list[float]:
    """Return the edges of about five bins of equal size, at round numbers."""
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
    present = set(labels) - looks_missing(labels)
    return len(present) > FEW_VALUES and all(map(_is_amount, present))


def _is_amount(label: str) -> bool:
    """Codes with leading zeros, such as postcodes, are not amounts."""
    digits = label.strip("$€£¥% ").replace(",", "").replace(" ", "").replace(".", "")
    has_leading_zero = label[0] == "0" and label[1:2].isdigit()
    return not isinstance(meaning(digits), str) and not has_leading_zero


def _categories(table: Table, name: str, settled: Cut | None) -> Coded | None:
    """Return a column's values, or None if it holds quantities, which go in bins."""
    if isinstance(settled, BinCut):
        return None
    is_open = settled is None
    try:
        coded = table.labels(name, FEW_VALUES if is_open and table.is_numeric(name) else limits.SLICE_VALUES)
    except TooManyValues as many:
        if _is_quantity(many.some):
            return None
        raise _too_many(table, (name,)) from None
    return None if is_open and _is_quantity(coded.values) else coded


def _intersect(table: Table, parts: list[SliceCodes]) -> SliceCodes:
    """Return the combinations of values that occur in some row."""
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
