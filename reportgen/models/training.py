"""Train an estimator: cross-validate its grid, refit the best candidate, and predict."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from reportgen.core.folds import FoldScorer
from reportgen.core.prediction import Prediction
from reportgen.errors import InputError
from reportgen.findings import Finding, note, warning
from reportgen.models import fitting
from reportgen.models.adapters.libraries import adapter_for
from reportgen.models.batches import predict_parts
from reportgen.models.coding import Convention
from reportgen.models.data import FeatureSource, SplitData
from reportgen.models.description import final_name, libraries, plain
from reportgen.models.estimators import Factory
from reportgen.models.failures import ModelError, their_code
from reportgen.models.fitting import Fit, Training
from reportgen.models.grid import Candidate, candidates
from reportgen.models.parallel import Workers, thread_limit
from reportgen.models.predictor import ModelPredictor
from reportgen.models.preprocess import Preprocessing, preprocessing_for
from reportgen.models.search import Search, SearchOutcome
from reportgen.models.trust import Trust
from reportgen.results.provenance import ModelRecord
from reportgen.stats.sample import ScoreKind
from reportgen.wording import counted


@dataclass(frozen=True)
class ReadyToTrain:
    """The `ReadyModel` for an estimator that is trained here."""

    name: str
    preprocessing: Preprocessing
    search: Search
    workers: Workers
    at: str  # the estimator's place in the spec

    knows_score_kind: ClassVar[bool] = True
    has_folds: ClassVar[bool] = True

    @property
    def score_kind(self) -> ScoreKind | None:
        """What the first candidate's scores will be."""
        return adapter_for(self.search.candidates[0].estimator).score_kind

    def run(self, scorer: FoldScorer | None) -> Prediction:
        """Return the prediction of the best candidate, refitted on all the training rows."""
        assert scorer is not None
        search, parts = self.search, self.search.data.parts
        outcome = search.run(scorer, self.workers)
        best = search.candidates[outcome.cross_validation.chosen]
        try:
            with thread_limit(best.estimator, only="blas"):
                training = search.training(parts["train"], best.steps)
                fit = fitting.fit(best.estimator, training, search.recipe)
                predictor = self._predictor(fit, training)
                with their_code():
                    outputs = predict_parts(predictor.predict_arranged, search.all_rows.features, parts)
        except ModelError as error:
            raise self._refusal(best, error) from None
        return Prediction(
            outputs=outputs,
            record=self._record(best),
            predictor=predictor,
            features=self.preprocessing.frame,
            cross_validation=outcome.cross_validation,
            resampled=self._class_sizes(training) if search.resample else None,
            libraries=frozenset(libraries([best.estimator, *best.steps])),
            findings=self.preprocessing.findings + _not_converged(self.name, fit, outcome),
        )

    def _predictor(self, fit: Fit, training: Training) -> ModelPredictor:
        return ModelPredictor(
            column_types=dict(self.preprocessing.frame.dtypes),
            layout=self.preprocessing.layout,
            adapter=fit.adapter,
            class_map=fit.class_map,
            at=self.at,
            steps=training.steps,
            has_one_blas_thread=True,
        )

    def _refusal(self, best: Candidate, error: ModelError) -> InputError:
        if "cat_feature" in str(error):
            remedy = "Give CatBoost those columns as text or integers without blanks, and set `preprocess: none`."
        elif not self.preprocessing.is_automatic and re.search("string|NaN", str(error)):
            remedy = "Start `preprocess` with `auto`, which encodes text and fills blanks."
        else:
            remedy = "Check its `params`."
        return InputError(f"{self.at}: {final_name(best.estimator)} failed: {error}. {remedy}")

    def _record(self, best: Candidate) -> ModelRecord:
        if self.preprocessing.is_automatic:
            steps = ["auto", *plain(best.steps[1:])]
        else:
            steps = plain(best.steps)
        return {
            "source": "trained",
            "estimator": final_name(best.estimator),
            "params": plain(best.estimator.get_params(deep=False)),
            "preprocess": steps,
            "resample": self.search.resample,
            "features": list(self.preprocessing.frame),
        }

    def _class_sizes(self, training: Training) -> dict[str, float]:
        """Return the training rows of each class after resampling, or their weight if that did the balancing."""
        class_map = self.search.recipe.coding.class_map
        weights = training.unit_weights if self.search.resample == "weight" else None
        sizes = np.bincount(class_map.codes[training.labels], weights, len(class_map.classes.names))
        return dict(zip(class_map.classes.names, sizes.round(6).tolist(), strict=True))


def ready_to_train(name: str, data: SplitData, features: FeatureSource, trust: Trust, workers: Workers) -> ReadyToTrain:
    """Return a model with every candidate of its grid built, or refuse one that cannot be."""
    model_spec, factory = data.loaded.spec.named_models[name], Factory.of(data.loaded, name, trust)
    estimator = factory.make(model_spec.estimator, model_spec.params)
    _require_classifier(estimator, factory.at)
    preprocessing = preprocessing_for(
        estimator, model_spec.preprocess, features.training_frame, data.parts["train"], factory
    )
    grid_points = candidates(model_spec.grid, preprocessing.steps, estimator, factory)
    arranged = preprocessing.layout.arrange(preprocessing.frame)
    search = Search.of(name, data, arranged, grid_points, Convention.of_spec(data.dataset.classes))
    return ReadyToTrain(name, preprocessing, search, workers, factory.at)


def _require_classifier(estimator: Any, at: str) -> None:
    from sklearn.base import is_classifier, is_regressor

    name = type(estimator).__name__
    try:
        if not hasattr(estimator, "__sklearn_tags__") or is_classifier(estimator):
            return
    except (AttributeError, TypeError, ValueError):  # a wrapper answers by asking what it wraps
        raise InputError(
            f"{at}: {name} lacks the estimators that it wraps. Write each in `params` as {{estimator: NAME}}."
        ) from None
    kind = "a regression model, not a classifier" if is_regressor(estimator) else "not a classifier"
    raise InputError(f"{at}: {name} is {kind}. Name one, such as LogisticRegression.")


def _not_converged(name: str, final_fit: Fit, outcome: SearchOutcome) -> list[Finding]:
    """Return a warning if a fit of the chosen candidate did not converge, and a note if only others' did not."""
    unconverged = outcome.unconverged_fits
    if final_fit.has_converged and not any(unconverged):
        return []
    which = counted(sum(unconverged), "cross-validation fit") if final_fit.has_converged else "The final fit"
    text = (
        f"{which} stopped before converging, so the scores may understate the model. Raise `max_iter`, or scale "
        "the features."
    )
    concerns_chosen = not final_fit.has_converged or unconverged[outcome.cross_validation.chosen] > 0
    finding = warning if concerns_chosen else note
    return [finding("not_converged", text, name)]
