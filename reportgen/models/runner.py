"""What training an estimator and asking a fitted one share: features, folds, batches and checks for leaks."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.features import feature_frame
from reportgen.inputs.table import Table
from reportgen.models import fitting, leakage, search, splits
from reportgen.models.description import final_name, plain, secrets
from reportgen.models.estimators import Factory, Trust
from reportgen.models.fitting import Classes
from reportgen.models.guard import Guard
from reportgen.models.parallel import Workers
from reportgen.models.redaction import public_text
from reportgen.predictions import Fold, Folded, Output
from reportgen.results import Finding
from reportgen.spec.load import LoadedSpec
from reportgen.stats.metrics import METRICS
from reportgen.stats.sample import Array, ScoreKind

# Given a model's name and the kind of score it will have, checks what depends on that and returns its fold metric.
Check = Callable[[str, ScoreKind | None], str]
Score = Callable[[str, str, Fold, Output], float | str]


def score_kind(model: Any) -> ScoreKind | None:
    return "probability" if hasattr(model, "predict_proba") else "rank" if hasattr(model, "decision_function") else None


@dataclass
class Runner:
    loaded: LoadedSpec
    dataset: Dataset
    table: Table
    default_features: list[str]
    splitter: splits.Splitter
    trust: Trust
    workers: Workers
    check: Check
    score: Score
    findings: list[tuple[str | None, Finding]] = field(default_factory=list)
    _examined: set[tuple[str, ...]] = field(default_factory=set)

    @cached_property
    def parts(self) -> dict[str, Array]:
        return {name: np.arange(len(self.dataset))[rows] for name, rows in self.splitter.parts.items()}

    @cached_property
    def _folds(self) -> tuple[list[Fold], str]:
        return self.splitter.folds()

    def in_use(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows under evaluation, from those of the table."""
        return frame.iloc[self.dataset.table_rows(slice(None))].reset_index(drop=True)

    @cached_property
    def default_frame(self) -> pd.DataFrame:
        return self.in_use(feature_frame(self.table, self.default_features, as_pandas_reads=False))

    def factory(self, name: str) -> Factory:
        return Factory(self.trust, self.loaded.spec.seed, self.loaded.model_at(name, "estimator"))

    def searcher(self, name: str, features: Any, tried: list[search.Candidate]) -> search.Search:
        spec, words, at = self.loaded.spec, self.dataset.words, self.loaded.model_at(name)
        resample, weights = spec.named_models[name].resample, self.dataset.truth.units.mass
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
        classes = Classes(len(words.classes), words.positive, np.array(words.sorted_codes))
        return search.Search(features, splits.strata(self.dataset), weights, classes, places, resample, spec.seed)

    def cross_validate(self, name: str, runs: search.Search, tried: list[search.Candidate], metric: str) -> Folded:
        if self.loaded.spec.named_models[name].file is not None:
            Guard(self.trust.everything, self.loaded.model_at(name, "file")).check_saved(tried[0].estimator)
        folds, scheme = self._folds

        def score(fold: Fold, output: Output) -> float | str:
            return self.score(name, metric, fold, output)

        trials, outputs = runs.run(tried, folds, score, self.workers)
        for trial, candidate in zip(trials, tried, strict=True):
            hidden = set(secrets([candidate.estimator, *candidate.steps]))
            trial.params = plain(trial.params)
            trial.outcomes = [public_text(item, hidden) if isinstance(item, str) else item for item in trial.outcomes]
        chosen = search.choose(trials, METRICS[metric].merit, self.loaded.model_at(name))
        kept = outputs[chosen] or replace(runs, unconverged=[]).run([tried[chosen]], folds, score, self.workers)[1][0]
        return Folded(metric, scheme, folds, trials, chosen, kept)

    def predict(self, predict: Callable[[Any], Output], features: Any) -> dict[str, Output]:
        with fitting.their_code():
            return {
                part: Output.joined(fitting.in_batches(predict, features, rows)) for part, rows in self.parts.items()
            }

    def examine(self, frame: pd.DataFrame) -> None:
        if tuple(frame) in self._examined:
            return
        self._examined.add(tuple(frame))
        actual, training = self.dataset.truth.actual, self.parts.get("train")
        found = leakage.leaky_features(frame, actual, self.parts["test"] if training is None else training)
        found += [] if training is None else leakage.overlap(frame, actual, training, self.parts["test"])
        self.findings += [(None, finding) for finding in found]
