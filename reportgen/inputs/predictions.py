"""Saved predictions: from a model's columns to its output for each row of the main table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import MISSING_CODE
from reportgen.core.classes import Classes
from reportgen.core.output import Output
from reportgen.inputs import keys, labels, scores
from reportgen.inputs.columns import ColumnChoice
from reportgen.inputs.label_checks import read_predicted
from reportgen.inputs.table import Coded, Table
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import ModelSpec
from reportgen.stats.sample import Array


@dataclass(frozen=True)
class PredictionColumns:
    """Where one model's saved predictions are: in the main table or, if `is_joined`, in a table apart."""

    name: str
    spec: ModelSpec
    table: Table
    predicted: Coded | None
    score_columns: dict[str, str]  # the label of each column

    @property
    def is_joined(self) -> bool:
        """Whether the rows must be matched to the main table's by id."""
        return self.spec.data is not None


@dataclass(frozen=True)
class SavedOutput:
    """A model's output for the main table's rows. If it was joined, `places` has each one's row in its table."""

    columns: PredictionColumns
    output: Output
    places: Array | None = None

    def gap_at(self, row: int) -> str:
        """Return where the first blank cell is, for a row whose output is missing."""
        model, table = self.columns.spec, self.columns.table
        place = row if self.places is None else int(self.places[row])
        if model.prediction is not None and self.output.predicted is not None and self.output.predicted[row] < 0:
            return table.at(place, model.prediction)
        names = list(self.columns.score_columns) if model.score is None else [model.score]
        return table.at(place, next(name for name in names if np.isnan(table.numbers(name)[place])))


def prediction_columns(
    loaded: LoadedSpec, columns: ColumnChoice, main: Table, joined: Mapping[str, Table]
) -> list[PredictionColumns]:
    """Return the columns of each model that has saved predictions, in the spec's order."""
    models = []
    for name, model in loaded.spec.named_models.items():
        if model.has_columns:
            table = joined.get(name, main)
            predicted = None if model.prediction is None else read_predicted(table, model.prediction)
            models.append(PredictionColumns(name, model, table, predicted, columns.score_columns[name]))
    return models


def read_output(
    loaded: LoadedSpec, model: PredictionColumns, classes: Classes, main: Table, needed: Array | bool
) -> SavedOutput:
    """Return a model's output. A joined table must have each row that is `needed`; the others may be missing."""
    predicted = None if model.predicted is None else labels.encode(classes, model.predicted)
    at = loaded.model_at(model.name)
    output = Output(predicted, scores.read(model.spec, model.score_columns, model.table, classes, at))
    if not model.is_joined:
        return SavedOutput(model, output)
    assert loaded.spec.id is not None
    places = keys.join(main, model.table, loaded.spec.id, needed)
    return SavedOutput(model, _rearranged(output, places), places)


def _rearranged(output: Output, places: Array) -> Output:
    """Return the output at `places`, and missing where a place is -1."""
    output = output.take(places)
    if output.predicted is not None:
        output.predicted[places < 0] = MISSING_CODE
    if output.scores is not None:
        output.scores.values[..., places < 0] = np.nan
    return output
