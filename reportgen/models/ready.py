"""Get each model of a spec ready to run: all that can be checked without fitting or predicting is checked."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from reportgen.core.folds import FoldScorer
from reportgen.core.prediction import Prediction
from reportgen.models.data import FeatureSource, SplitData
from reportgen.models.parallel import Workers
from reportgen.models.saved_predictions import ReadyPredictions
from reportgen.models.trust import Trust
from reportgen.stats.sample import ScoreKind

if TYPE_CHECKING:
    from reportgen.models.fitted_model import FittedModel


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


def get_ready(
    data: SplitData, features: FeatureSource | None, fitted: Mapping[str, "FittedModel"], trust: Trust, workers: Workers
) -> dict[str, ReadyModel]:
    """Return each of the spec's models, in its order. There are no `features` if all are saved predictions."""
    names = data.loaded.spec.named_models
    if features is None:
        return {name: ReadyPredictions(name, data) for name in names}

    # These import pandas.
    from reportgen.models.fitted import ready_fitted
    from reportgen.models.training import ready_to_train

    models: dict[str, ReadyModel] = {}
    for name in names:
        if name in data.dataset.saved_outputs:
            models[name] = ReadyPredictions(name, data)
        elif name in fitted:
            models[name] = ready_fitted(name, fitted[name], data, features, trust, workers)
        else:
            models[name] = ready_to_train(name, data, features, trust, workers)
    return models
