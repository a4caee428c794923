"""Slice values of very few rows are pooled, since their names and results would give those rows away."""

from collections.abc import Mapping

from reportgen.errors import InputError, listed
from reportgen.results import Details
from reportgen.spec.load import LoadedSpec

OTHER = "(other)"
_UNIQUE_SHARE = 0.8
_FEW_VALUES = 20  # a tiny table is not refused for being tiny


def pooled_values(sizes: Mapping[str, float], least_rows: int) -> list[str]:
    """Return the values that are shown together as `(other)`. A value of that very name joins them."""
    if all(rows >= least_rows for rows in sizes.values()):
        return []
    return [value for value, rows in sizes.items() if rows < least_rows or value == OTHER]


def refuse_identifiers(loaded: LoadedSpec, slice_rows: Mapping[tuple[str, ...], Mapping[str, float]]) -> None:
    """Refuse a slice that is nearly unique per row. `slice_rows` has the test rows of each value of each slice."""
    if loaded.as_release_1:
        return
    for columns, sizes in slice_rows.items():
        rows = sum(sizes.values())
        if len(sizes) > _FEW_VALUES and len(sizes) >= _UNIQUE_SHARE * rows:
            raise InputError(
                f"{loaded.at('slices' if loaded.spec.slices else 'gates')}: the slice {listed(columns)} has "
                f"{len(sizes):,} values in {rows:,.0f} test rows, so it picks out single rows, as an identifier "
                "does. Slice by a coarser column."
            )


def pooled_baseline(baseline: Details, least_rows: int) -> Details:
    """Return what is kept of a baseline without its small slice values, which the new report would pass on."""
    slices = {}
    for column, evaluations in baseline["slices"].items():
        sizes = {value: evaluation["rows"] for value, evaluation in evaluations.items()}
        pooled = set(pooled_values(sizes, least_rows))
        slices[column] = {value: evaluation for value, evaluation in evaluations.items() if value not in pooled}
        if pooled:
            slices[column][OTHER] = {"rows": sum(sizes[value] for value in pooled), "metrics": {}, "per_class": {}}
    return baseline | {"slices": slices}
