"""What training an estimator and asking a fitted one share: features, folds, batches and checks for leaks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.folds import CrossValidation, Folds, FoldScorer, Trial
from reportgen.core.output import Output
from reportgen.core.prediction import Prediction
from reportgen.errors import InputError
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.features import feature_frame
from reportgen.inputs.table import Table
from reportgen.models import fitting, search, splits
from reportgen.models.description import final_name, plain, secrets
from reportgen.models.estimators import Factory, Trust
from reportgen.models.fitting import ClassMap
from reportgen.models.guard import Guard
from reportgen.models.parallel import Workers
from reportgen.models.redaction import public_text
from reportgen.spec.load import LoadedSpec
from reportgen.stats.intervals import Undefined
from reportgen.stats.metrics import METRICS
from reportgen.stats.sample import Array, ScoreKind


@dataclass(frozen=True)
class Planned:
    score_kind: ScoreKind | None
    knows_score_kind: bool
    has_folds: bool
    work: Callable[[Any], Prediction]

    def run(self, scorer: FoldScorer | None) -> Prediction:
        return self.work(scorer)


def score_kind(model: Any) -> ScoreKind | None:
    return "probability" if hasattr(model, "predict_proba") else "rank" if hasattr(model, "decision_function") else None


@dataclass
class Runner:
    loaded: LoadedSpec
    dataset: Dataset
    table: Table
    default_features: list[str]
    split: splits.Split
    trust: Trust
    workers: Workers

    @cached_property
    def parts(self) -> dict[str, Array]:
        return {name: np.arange(len(self.dataset))[rows] for name, rows in self.split.parts.items()}

    @cached_property
    def _folds(self) -> Folds:
        return splits.folds_of(self.loaded, self.dataset, self.split)

    def in_use(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows under evaluation, from those of the table."""
        return frame.iloc[self.dataset.table_rows(slice(None))].reset_index(drop=True)

    @cached_property
    def default_frame(self) -> pd.DataFrame:
        return self.in_use(feature_frame(self.table, self.default_features, as_pandas_reads=False))

    def factory(self, name: str) -> Factory:
        return Factory(self.trust, self.loaded.spec.seed, self.loaded.model_at(name, "estimator"))

    def searcher(self, name: str, features: Any, tried: list[search.Candidate]) -> search.Search:
        spec, words, at = self.loaded.spec, self.dataset.classes, self.loaded.model_at(name)
        resample, weights = spec.named_models[name].resample, self.dataset.truth.units.weight
        if (weights is not None or resample == "weight") and not fitting.weight_argument(tried[0].estimator):
            raise InputError(
                f"{at}: {final_name(tried[0].estimator)} cannot be fitted with weights. Choose another estimator, or "
                "do without `weight` and `resample: weight`."
            )
        places = {}
        for candidate in tried:
            for key, value in candidate.estimator.get_params().items():
                for label in value if key.endswith("class_weight") and isinstance(value, dict) else ():
                    places[label] = words.sorted_codes.index(words.require(str(label), at, "the `class_weight` of"))
        classes = ClassMap(len(words.names), words.positive, np.array(words.sorted_codes))
        return search.Search(features, splits.strata(self.dataset), weights, classes, places, resample, spec.seed)

    def cross_validate(
        self, name: str, runs: search.Search, tried: list[search.Candidate], scorer: FoldScorer
    ) -> CrossValidation:
        if self.loaded.spec.named_models[name].file is not None:
            Guard(self.trust.everything, self.loaded.model_at(name, "file")).check_saved(tried[0].estimator)
        folds = self._folds.folds
        raw, outputs = runs.run(tried, folds, scorer, self.workers)
        trials = []
        for trial, candidate in zip(raw, tried, strict=True):
            hidden = set(secrets([candidate.estimator, *candidate.steps]))
            scores = [Undefined(public_text(s.reason, hidden)) if isinstance(s, Undefined) else s for s in trial.scores]
            trials.append(Trial(plain(trial.params), scores))
        chosen = search.choose(trials, METRICS[scorer.metric].merit, self.loaded.model_at(name))
        kept = outputs[chosen] or replace(runs, unconverged=[]).run([tried[chosen]], folds, scorer, self.workers)[1][0]
        return CrossValidation(scorer, self._folds, trials, chosen, kept)

    def predict(self, predict: Callable[[Any], Output], features: Any) -> dict[str, Output]:
        with fitting.their_code():
            return {
                part: Output.joined(fitting.in_batches(predict, features, rows)) for part, rows in self.parts.items()
            }
