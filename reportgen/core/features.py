"""Feature columns as plain numbers."""

import numpy as np
import pandas as pd

from reportgen.stats.sample import Array


def is_text(column: pd.Series) -> bool:
    """Return whether a column holds anything but numbers and booleans."""
    return not pd.api.types.is_numeric_dtype(column)


def coded(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame as floats, with each text as its place in sorted order and blanks last."""
    return pd.DataFrame(
        {name: _codes(column) if is_text(column) else column for name, column in frame.items()}, dtype=float
    )


def _codes(column: pd.Series) -> Array:
    codes, values = pd.factorize(column.astype(object), sort=True)
    return np.where(codes < 0, len(values), codes)
