"""Small conventions of the row-aligned arrays that the records hold."""

from typing import Any

import numpy as np

from reportgen.stats.sample import BLOCK, Array

RowIndex = Array | slice  # some rows of a table; a slice, for all of them, copies nothing
MISSING_CODE = -1


def narrow_type(size: int) -> np.dtype[Any]:
    """Return the smallest integer type for codes from -1 up to `size`."""
    return np.min_scalar_type(-size - 1)


def rows_by_code(codes: Array, count: Array | None, size: int) -> list[int]:
    """Return the number of rows with each code below `size`, where a row stands for its `count`."""
    total = np.zeros(size)
    for start in range(0, len(codes), BLOCK):  # bincount copies its input to 64 bits
        block = slice(start, start + BLOCK)
        total += np.bincount(codes[block], None if count is None else count[block], size)
    return [round(rows) for rows in total.tolist()]
