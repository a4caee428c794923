"""A model whose output is in the data already. Running it needs neither pandas nor scikit-learn."""

from dataclasses import dataclass
from typing import ClassVar

from reportgen.core.folds import CrossValidation, FoldScorer, Trial
from reportgen.core.output import Output
from reportgen.core.prediction import Prediction
from reportgen.errors import InputError
from reportgen.models.data import SplitData
from reportgen.stats.sample import ScoreKind


@dataclass(frozen=True)
class ReadyPredictions:
    """The `ReadyModel` for saved predictions."""

    name: str
    data: SplitData

    knows_score_kind: ClassVar[bool] = True

    @property
    def output(self) -> Output:
        """For all the dataset's rows."""
        return self.data.dataset.saved_outputs[self.name]

    @property
    def score_kind(self) -> ScoreKind | None:
        """What its scores are."""
        return self.output.kind

    @property
    def has_folds(self) -> bool:
        """Whether a column names each row's fold."""
        return self.data.dataset.saved_folds is not None

    def run(self, scorer: FoldScorer | None) -> Prediction:
        """Return the saved output by part, without the training rows unless they all have one."""
        outputs: dict[str, Output] = {part: self.output.take(rows) for part, rows in self.data.split.parts.items()}
        if "train" in outputs and outputs["train"].missing.any():
            del outputs["train"]
        cross_validation = None if scorer is None else self._score_folds(scorer)
        return Prediction(outputs, {"source": "saved predictions"}, cross_validation=cross_validation)

    def _score_folds(self, scorer: FoldScorer) -> CrossValidation:
        folds = self.data.folds
        outputs = [self.output.take(fold.held_out) for fold in folds.folds]
        if any(output.missing.any() for output in outputs):
            at = self.data.loaded.model_at(self.name)
            raise InputError(f"{at}: some training rows have a fold but no saved prediction. Fill them in.")
        scores = [scorer.score(fold, output) for fold, output in zip(folds.folds, outputs, strict=True)]
        return CrossValidation(scorer, folds, [Trial({}, scores)], chosen=0, outputs=list(outputs))
