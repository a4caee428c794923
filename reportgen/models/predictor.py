"""From feature columns to an output in the report's classes, for a model of any format, fitted here or elsewhere."""

import contextlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.output import Output
from reportgen.errors import InputError
from reportgen.models.adapters.protocol import Adapter
from reportgen.models.batches import predict_rows
from reportgen.models.class_map import ClassMap
from reportgen.models.failures import ModelError, their_code
from reportgen.models.fitting import transformed
from reportgen.models.layouts import Layout
from reportgen.models.parallel import thread_limit


@dataclass(frozen=True)
class ModelPredictor:
    """The `Predictor` that takes columns through a layout, any fitted steps, an adapter and a class map."""

    column_types: dict[str, Any]  # pandas' type of each feature, in order
    layout: Layout
    adapter: Adapter
    class_map: ClassMap
    at: str  # the model's place in the spec
    steps: list[Any] = field(default_factory=list)
    has_one_blas_thread: bool = False  # a model trained here does, so that it rounds alike on every machine

    @property
    def classes(self) -> list[str]:
        """The report's classes that the model was fitted on."""
        return [self.class_map.classes.names[code] for code in sorted(self.class_map.codes)]

    @property
    def feature_names(self) -> list[str]:
        """The columns that `predict` takes."""
        return list(self.column_types)

    def predict(self, features: pd.DataFrame) -> Output:
        """Return the output for these rows, or raise an InputError if the model fails on them."""
        frame = features[self.feature_names].astype(self.column_types)
        try:
            with self._threads(), their_code():
                return predict_rows(self.predict_arranged, self.layout.arrange(frame), np.arange(len(frame)))
        except ModelError as error:
            raise InputError(f"{self.at}: the model cannot predict: {error}.") from None

    def predict_arranged(self, features: Any) -> Output:
        """Return the output for one batch of rows that `layout` has arranged."""
        return self.class_map.translate(self.adapter.predict(transformed(features, self.steps)))

    def _threads(self) -> contextlib.AbstractContextManager[Any]:
        if self.has_one_blas_thread:
            return thread_limit(self.adapter.estimator, only="blas")
        return contextlib.nullcontext()
