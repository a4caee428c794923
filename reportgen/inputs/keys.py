"""Columns that identify: ids that join two files, and groups of rows that belong together."""

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, quoted
from reportgen.inputs.arrays import to_numpy
from reportgen.inputs.table import Table
from reportgen.stats.sample import Array


def group_codes(table: Table, name: str, in_order: bool) -> Array:
    """Return each row's group. With `in_order`, codes follow the sorted values, as in scikit-learn's splitters."""
    import pyarrow.compute as pc

    encoded = table.keys(name).dictionary_encode()
    codes, values = to_numpy(encoded.indices, -1).astype(np.intp), encoded.dictionary
    if not in_order:
        return codes
    if to_numpy(pc.match_substring_regex(values, r"^-?\d+(\.\d+)?$"), False).all():
        values = values.cast(pa.float64())
    return (to_numpy(pc.rank(values, tiebreaker="first"), 0).astype(np.intp) - 1)[codes]


def join(table: Table, other: Table, name: str, needed: Array | bool) -> Array:
    """Return, for each row of `table`, the row of `other` with the same id; -1 if it has none and is not `needed`."""
    import pyarrow.compute as pc

    ids, other_ids = table.keys(name), other.keys(name)
    places = to_numpy(pc.index_in(ids, other_ids), -1)
    uses = np.bincount(places + 1, minlength=len(other_ids) + 1)[1:]
    is_unmatched = (places < 0) & needed
    if (uses == 1).all() and not is_unmatched.any():
        return places
    _refuse_repeats(table, name, ids)
    _refuse_repeats(other, name, other_ids)
    if is_unmatched.any():
        raise _unmatched(table, name, ids, is_unmatched, absent_from=other)
    raise _unmatched(other, name, other_ids, uses == 0, absent_from=table)


def _refuse_repeats(table: Table, name: str, ids: pa.Array) -> None:
    import pyarrow.compute as pc

    first = to_numpy(pc.index_in(ids, ids), -1)
    repeats = np.flatnonzero(first != np.arange(len(ids)))
    if len(repeats):
        row = repeats[0]
        raise InputError(
            f"{table.at(row, name)}: the id {quoted(ids[row].as_py())} is repeated (first at "
            f"{table.at(first[row], name)}). Rows are joined one to one, so each id must be unique."
        )


def _unmatched(table: Table, name: str, ids: pa.Array, is_unmatched: Array, absent_from: Table) -> InputError:
    row = is_unmatched.argmax()
    return InputError(
        f"{table.at(row, name)}: the id {quoted(ids[row].as_py())} is missing from {absent_from.sheets[0].name} "
        f"({np.count_nonzero(is_unmatched):,} in all). Both files must hold the same ids."
    )
