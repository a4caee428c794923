"""Conversions to and from Arrow's arrays, and tests of their types."""

from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.stats.sample import Array


def arrow_column(values: Any) -> pa.ChunkedArray:
    """Return a list, NumPy array, Series or Arrow array as an Arrow column, in which NaN is null."""
    try:
        array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # a mix of types is read as a text file would be
        array = pa.array([None if value is None or value != value else str(value) for value in values], pa.string())
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def to_numpy(array: pa.Array, null: Any) -> Array:
    """Return an array of numbers or booleans, with `null` for its nulls. The result may be read-only.

    The buffers are read by hand because Arrow's conversion imports pandas, which makes a 2,000-row build 23% slower.
    """
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.int8()), null).view(bool)
    kind = _numpy_kind(array.type)
    dtype = np.dtype(f"{kind}{array.type.byte_width}")
    if not len(array):
        return np.empty(0, dtype)
    values = np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)
    if not array.null_count:
        return values
    return np.where(to_numpy(array.is_null(), False), null, values.astype(np.int64) if kind == "u" else values)


def _numpy_kind(kind: pa.DataType) -> str:
    if pa.types.is_floating(kind):
        return "f"
    return "u" if pa.types.is_unsigned_integer(kind) else "i"


def is_numeric(kind: pa.DataType) -> bool:
    """Whether the values are floats, integers or decimals."""
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind))


def value_type(kind: pa.DataType) -> pa.DataType:
    """Return the type of the values, looking through a dictionary's encoding."""
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def is_text(kind: pa.DataType) -> bool:
    """Whether the values are strings."""
    kind = value_type(kind)
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_binary(kind: pa.DataType) -> bool:
    """Whether the values are bytes."""
    checks = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view, pa.types.is_fixed_size_binary)
    return any(check(value_type(kind)) for check in checks)


def as_text(column: pa.ChunkedArray) -> pa.Array:
    """Return a column as one array of trimmed strings."""
    import pyarrow.compute as pc

    return pc.utf8_trim_whitespace(column.cast(pa.large_string()).combine_chunks())
