"""Arrow to NumPy without Arrow's own conversion, which imports pandas and so doubles a small build's start-up."""

from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.stats.sample import Array


def to_numpy(array: pa.Array, null: Any) -> Array:
    """An array of numbers or booleans, with `null` for its nulls. The result may be read-only."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.int8()), null).view(bool)
    kind = "f" if pa.types.is_floating(array.type) else "u" if pa.types.is_unsigned_integer(array.type) else "i"
    dtype = np.dtype(f"{kind}{array.type.byte_width}")
    if not len(array):
        return np.empty(0, dtype)
    values = np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)
    if not array.null_count:
        return values
    return np.where(to_numpy(array.is_null(), False), null, values.astype(np.int64) if kind == "u" else values)


def is_numeric(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind))


def value_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def is_text(kind: pa.DataType) -> bool:
    kind = value_type(kind)
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_binary(kind: pa.DataType) -> bool:
    """Whether the values are bytes."""
    checks = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view, pa.types.is_fixed_size_binary)
    return any(check(value_type(kind)) for check in checks)


def as_text(column: pa.ChunkedArray) -> pa.Array:
    """One array of trimmed strings."""
    import pyarrow.compute as pc

    return pc.utf8_trim_whitespace(column.cast(pa.large_string()).combine_chunks())
