"""Segments of very few rows are pooled, since their names and results would give those rows away."""

from collections.abc import Mapping

from reportgen.core.segments import OTHER, Segment, Slice
from reportgen.errors import InputError, listed
from reportgen.spec.load import LoadedSpec

_UNIQUE_SHARE = 0.8
_FEW_VALUES = 20  # a tiny table is not refused for being tiny


def pooled_names(sizes: Mapping[str, int], least_rows: int) -> set[str]:
    """Return the names of the segments that are shown together as `(other)`. One of that very name joins them."""
    small = {name for name, rows in sizes.items() if rows < least_rows}
    return small | (sizes.keys() & {OTHER}) if small else small


def as_shown(data_slice: Slice, least_rows: int) -> dict[str, list[Segment]]:
    """Return the segments under each name that the report shows: one each, then all the small ones as `(other)`."""
    pooled = pooled_names({segment.name: segment.size for segment in data_slice.segments}, least_rows)
    shown = {segment.name: [segment] for segment in data_slice.segments if segment.name not in pooled}
    if pooled:
        shown[OTHER] = [segment for segment in data_slice.segments if segment.name in pooled]
    return shown


def refuse_identifiers(loaded: LoadedSpec, slices: list[Slice]) -> None:
    """Refuse a slice of the test rows that is nearly unique per row."""
    if loaded.as_release_1:
        return
    for data_slice in slices:
        values, rows = len(data_slice.segments), sum(segment.size for segment in data_slice.segments)
        if values > _FEW_VALUES and values >= _UNIQUE_SHARE * rows:
            raise InputError(
                f"{loaded.at('slices' if loaded.spec.slices else 'gates')}: the slice {listed(data_slice.columns)} "
                f"has {values:,} values in {rows:,} test rows, so it picks out single rows, as an identifier does. "
                "Slice by a coarser column."
            )
