"""The data sets that scikit-learn ships."""

from typing import TYPE_CHECKING

from reportgen.errors import InputError, quoted, suggestion

if TYPE_CHECKING:
    import pandas as pd

BUNDLED = "sklearn:"  # what `data` starts with to name one
_NAMES = ("breast_cancer", "digits", "iris", "wine")


def bundled_table(name: str, at: str) -> "pd.DataFrame":
    """Return a data set with the class names in the column `target`."""
    if name.lower() not in _NAMES:
        raise InputError(f"{at}: there is no bundled data set {quoted(name)}. {suggestion(name, _NAMES, 'data sets')}")
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name.lower()}")(as_frame=True)
    return bunch.data.assign(target=bunch.target_names[bunch.target].astype(str))
