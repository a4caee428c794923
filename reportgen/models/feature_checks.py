"""Refuse features that would give a fitted model's results by luck of order, or by the answer itself."""

import numpy as np
import pandas as pd

from reportgen.core.output import Output
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.model_classes import as_yaml
from reportgen.inputs.source import name_key
from reportgen.models.fitted_model import FittedModel
from reportgen.models.layouts import Layout
from reportgen.spec.schema import Spec

_PROBED_ROWS = 5000


def require_order(model: FittedModel, frame: pd.DataFrame, spec: Spec, at: str) -> None:
    """Refuse a model of unnamed features, unless the spec lists as many as it takes."""
    expected = model.adapter.feature_count
    if expected is not None and expected != frame.shape[1]:
        raise InputError(
            f"{at}: the model takes {expected} unnamed features, but there are {frame.shape[1]}: {listed(frame)}. "
            "List them under `features`, in the order that it was fitted on."
        )
    is_order_given = bool(spec.features and spec.features.include)
    if frame.shape[1] > 1 and not is_order_given:
        raise InputError(
            f"{at}: the model does not name its features, and in another order they would give wrong results. List "
            "them in the order that it was fitted on. If that is the file's order, add this line:\n"
            f"features: [{', '.join(map(as_yaml, frame))}]"
        )


def without_the_answer(frame: pd.DataFrame, target: str, model: FittedModel, layout: Layout, at: str) -> pd.DataFrame:
    """Return the features with the target, if a model asks for it, held at one value. Refuse a model that uses it.

    A pipeline that was fitted on a whole table asks for every column, and may drop this one.
    """
    column = next((name for name in frame if name_key(name) == name_key(target)), None)
    if column is None:
        return frame
    blinded = frame.copy(deep=False)
    blinded[column] = frame[column].iloc[np.zeros(len(frame), int)].set_axis(frame.index)
    rows = np.flatnonzero(frame[column] != blinded[column])[:_PROBED_ROWS]
    if len(rows):
        with model.predicting(at):
            told, blind = (model.adapter.predict(layout.arrange(table.iloc[rows])) for table in (frame, blinded))
        if not _are_alike(told, blind):
            raise InputError(
                f"{at}: the target {quoted(target)} is among the model's features, and changes its answers. Fit it "
                "again without that column."
            )
    return blinded


def _are_alike(first: Output, second: Output) -> bool:
    if first.scores is None or second.scores is None:
        return np.array_equal(first.labels(None), second.labels(None))
    return np.allclose(first.scores.values, second.scores.values, rtol=1e-6, atol=1e-9)
