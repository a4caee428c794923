"""The rows and the features that all of a spec's models share."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from reportgen.core.folds import Folds
from reportgen.inputs.columns import ColumnChoice
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.features import feature_frame
from reportgen.inputs.table import Table
from reportgen.models.folds import folds_of
from reportgen.models.splits import Split
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class SplitData:
    """A spec's dataset, with its rows divided into parts."""

    loaded: LoadedSpec
    dataset: Dataset
    split: Split

    @cached_property
    def parts(self) -> dict[str, Array]:
        """The numbers of the dataset's rows in each part."""
        return {part: np.arange(len(self.dataset))[rows] for part, rows in self.split.parts.items()}

    @cached_property
    def folds(self) -> Folds:
        """The folds, which are the same for every model."""
        return folds_of(self.loaded, self.dataset, self.split)


@dataclass(frozen=True)
class FeatureSource:
    """The table that a dataset was read from, and which of its columns are features."""

    table: Table
    columns: ColumnChoice
    dataset: Dataset

    def under_evaluation(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """Return the dataset's rows of a frame that has the table's."""
        return frame.iloc[self.dataset.table_rows(slice(None))].reset_index(drop=True)

    @cached_property
    def training_frame(self) -> "pd.DataFrame":
        """The features that a model trained here is offered, for all the dataset's rows."""
        return self.under_evaluation(feature_frame(self.table, self.columns.features, as_pandas_reads=False))
