"""Get each model of a spec ready to run: all that can be checked without fitting or predicting is checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from reportgen.core.folds import CrossValidation, FoldScorer, Trial
from reportgen.core.output import Output
from reportgen.core.prediction import Prediction
from reportgen.errors import InputError
from reportgen.inputs.columns import ColumnChoice
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.table import Table
from reportgen.models import splits
from reportgen.models.estimators import Trust
from reportgen.models.parallel import Workers
from reportgen.models.saved import Saved
from reportgen.models.splits import Split
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import ScoreKind


class ReadyModel(Protocol):
    """A model whose long work is still to do."""

    @property
    def score_kind(self) -> ScoreKind | None:
        """What its scores will be; None for labels alone, or if that is not known."""

    @property
    def knows_score_kind(self) -> bool:
        """Whether `score_kind` can be told before it runs."""

    @property
    def has_folds(self) -> bool:
        """Whether it will be cross-validated."""

    def run(self, scorer: FoldScorer | None) -> Prediction:
        """Return its prediction for every part of the rows. It is given a `scorer` if it `has_folds`."""


@dataclass(frozen=True)
class SavedPredictions:
    """A model whose output is in the data already."""

    loaded: LoadedSpec
    name: str
    dataset: Dataset
    split: Split
    knows_score_kind: bool = True

    @property
    def output(self) -> Output:
        """For all the dataset's rows."""
        return self.dataset.saved_outputs[self.name]

    @property
    def score_kind(self) -> ScoreKind | None:
        """What its scores are."""
        return self.output.kind

    @property
    def has_folds(self) -> bool:
        """Whether a column names each row's fold."""
        return self.dataset.saved_folds is not None

    def run(self, scorer: FoldScorer | None) -> Prediction:
        """Return the saved output by part, without the training rows unless they all have one."""
        outputs: dict[str, Output] = {part: self.output.take(rows) for part, rows in self.split.parts.items()}
        if "train" in outputs and outputs["train"].missing.any():
            del outputs["train"]
        validation = None if scorer is None else self._saved_folds(scorer)
        return Prediction(outputs, {"source": "saved predictions"}, cross_validation=validation)

    def _saved_folds(self, scorer: FoldScorer) -> CrossValidation:
        folds = splits.folds_of(self.loaded, self.dataset, self.split)
        outputs = [self.output.take(fold.held_out) for fold in folds.folds]
        if any(output.missing.any() for output in outputs):
            at = self.loaded.model_at(self.name)
            raise InputError(f"{at}: some training rows have a fold but no saved prediction. Fill them in.")
        scores = [scorer.score(fold, output) for fold, output in zip(folds.folds, outputs, strict=True)]
        return CrossValidation(scorer, folds, [Trial({}, scores)], chosen=0, outputs=list(outputs))


def get_ready(
    loaded: LoadedSpec,
    dataset: Dataset,
    table: Table | None,
    columns: ColumnChoice,
    split: Split,
    fitted: Mapping[str, Saved],
    trust: Trust,
    jobs: int | None,
    dask: str | None,
) -> dict[str, ReadyModel]:
    """Return each of the spec's models, in its order. `table` holds the features, if any model needs them."""
    models: dict[str, ReadyModel] = {
        name: SavedPredictions(loaded, name, dataset, split) for name in dataset.saved_outputs
    }
    if table is not None:
        from reportgen.models import asking, training
        from reportgen.models.runner import Runner

        runner = Runner(loaded, dataset, table, columns.features, split, trust, Workers(jobs, dask is not None))
        for name in loaded.spec.named_models:
            if name in fitted:
                models[name] = asking.plan(runner, name, fitted[name], columns.fitted_columns.get(name))
            elif name not in models:
                models[name] = training.plan(runner, name)
    return {name: models[name] for name in loaded.spec.named_models}
