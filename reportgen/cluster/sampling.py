"""Sample a piece so that the samples of all pieces, read as one table, settle the classes, slices and grids."""

import contextlib
from collections.abc import Mapping

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.inputs.source import Kind
from reportgen.inputs.table import Table, TooManyValues
from reportgen.spec.schema import Spec
from reportgen.stats.sample import Array


def sample_of(table: Table, kinds: Mapping[str, Kind], spec: Spec, size: int) -> Array:
    """Return about `size` random rows, and with them one of every label and slice value, and each extreme."""
    rng = np.random.default_rng(spec.seed)
    picks = [np.arange(table.rows) if table.rows <= size else rng.choice(table.rows, size, replace=False)]
    codes: dict[str, Array] = {}
    for name, kind in kinds.items():
        if kind in ("label", "auto"):
            with contextlib.suppress(TooManyValues):
                codes[name] = table.labels(name, limits.CLASSES).codes
        if kind == "auto" and name not in codes:
            picks.append(_extremes(table, name))
    for columns in [*((name,) for name in codes), *spec.slice_columns]:
        picks.append(_first_of_each([codes[name] for name in columns if name in codes], table.rows))
    if spec.target in codes:
        # A rare class needs a grid as fine as a common one.
        target = codes[spec.target] + 1
        class_sizes = np.bincount(target)
        picks.append(np.flatnonzero(rng.random(table.rows) * class_sizes[target] < size / len(class_sizes)))
    return np.unique(np.concatenate(picks))


def _extremes(table: Table, name: str) -> Array:
    """Return the rows of the least and the greatest number, and of a blank."""
    try:
        values = table.numbers(name)
        return np.array([np.nanargmin(values), np.nanargmax(values), np.isnan(values).argmax()])
    except (InputError, ValueError):  # reading the sample will say what is wrong with the column
        return np.empty(0, np.intp)


def _first_of_each(columns: list[Array], rows: int) -> Array:
    """Return the first row of each combination of these columns' codes."""
    combination = np.zeros(rows, np.int64)
    for codes in columns:
        combination = combination * (limits.CLASSES + 1) + codes
    return np.unique(combination, return_index=True)[1][: limits.CLASSES + 1]
