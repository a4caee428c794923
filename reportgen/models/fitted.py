"""Evaluate a fitted model as it is, and cross-validate a clone of it when the spec needs that."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from reportgen.core.folds import CrossValidation, FoldScorer
from reportgen.core.prediction import Prediction
from reportgen.errors import InputError
from reportgen.findings import Finding, warning
from reportgen.models import feature_checks, refitting
from reportgen.models.categories import known_categories
from reportgen.models.class_map import ClassMap
from reportgen.models.coding import Convention
from reportgen.models.data import FeatureSource, SplitData
from reportgen.models.description import libraries, plain
from reportgen.models.early_stopping import copy_to_refit
from reportgen.models.estimators import Factory
from reportgen.models.failures import ModelError, their_code
from reportgen.models.fitted_features import read_feature, unseen_categories
from reportgen.models.fitted_model import FittedModel
from reportgen.models.grid import Candidate
from reportgen.models.guard import Guard
from reportgen.models.layouts import ArrayLayout, DocumentLayout, Layout, layout_for
from reportgen.models.parallel import Workers
from reportgen.models.predictor import ModelPredictor
from reportgen.models.search import Search
from reportgen.models.trust import Trust
from reportgen.results.provenance import ModelRecord
from reportgen.stats.sample import ScoreKind


@dataclass(frozen=True)
class ReadyFitted:
    """The `ReadyModel` for a fitted model."""

    name: str
    model: FittedModel
    data: SplitData
    frame: pd.DataFrame  # the features, under the model's names for them
    layout: Layout
    class_map: ClassMap
    has_folds: bool
    trust: Trust
    workers: Workers
    findings: list[Finding]

    @property
    def score_kind(self) -> ScoreKind | None:
        """What its scores will be, if the spec or the format says."""
        return self.class_map.stated_kind or self.model.adapter.score_kind

    @property
    def knows_score_kind(self) -> bool:
        """Whether the format says what its scores will be."""
        return self.model.adapter.knows_score_kind

    @property
    def _at(self) -> str:
        return self.data.loaded.model_at(self.name, "file")

    def run(self, scorer: FoldScorer | None) -> Prediction:
        """Return the model's prediction for every part, with a clone's cross-validation if there is a `scorer`."""
        features = self.layout.arrange(self.frame)
        parts = dict(self.data.parts)
        if refitting.validates_on_training_rows(self.data):
            del parts["validation"]  # it has seen them
        with self.model.predicting(self._at):
            answers = self.model.adapter.answer(features, parts)
            outputs = {part: self.class_map.translate(output) for part, output in answers.outputs.items()}
        return Prediction(
            outputs=outputs,
            cross_validation=None if scorer is None else self._cross_validate_clone(features, scorer),
            record=self._record(),
            predictor=ModelPredictor(dict(self.frame.dtypes), self.layout, answers.adapter, self.class_map, self._at),
            features=self.frame,
            libraries=self.model.file_libraries | libraries(self.model.adapter.estimator),
            findings=self.findings,
        )

    def _cross_validate_clone(self, features: Any, scorer: FoldScorer) -> CrossValidation:
        loaded = self.data.loaded
        try:
            with their_code():
                clone = copy_to_refit(self.model.adapter.estimator)
                estimator = Factory.of(loaded, self.name, self.trust).seeded(clone)
        except ModelError as error:
            at = loaded.model_at(self.name)
            raise InputError(f"{at}: the model cannot be cloned to be refitted: {error}.") from None
        convention = Convention.of_saved(list(map(str, self.model.adapter.classes.tolist())), self.class_map)
        search = Search.of(self.name, self.data, features, [Candidate({}, [], estimator)], convention)
        if self.model.file is not None:
            Guard(self.trust.everything, self._at).check_refit(estimator)
        return search.run(scorer, self.workers).cross_validation

    def _record(self) -> ModelRecord:
        adapter = self.model.adapter
        record: ModelRecord = {"source": "fitted", "estimator": adapter.name, "features": list(self.frame)}
        if get_params := getattr(adapter.estimator, "get_params", None):
            record["params"] = plain(get_params(deep=False))
        if self.model.saved_with:
            record["saved_with"] = self.model.saved_with
        return record


def ready_fitted(
    name: str, model: FittedModel, data: SplitData, features: FeatureSource, trust: Trust, workers: Workers
) -> ReadyFitted:
    """Return a fitted model with its features read, or refuse one whose features or classes do not fit the data."""
    spec, at = data.loaded.spec, data.loaded.model_at(name, "file")
    columns = features.columns.fitted_columns.get(name) or features.columns.features
    column_of = dict(zip(model.feature_names or columns, columns, strict=True))
    categories = known_categories(model.adapter, list(column_of))
    by_name = {
        feature: read_feature(features.table, column, categories.get(feature)) for feature, column in column_of.items()
    }
    frame = features.under_evaluation(pd.DataFrame(by_name))
    findings = unseen_categories(frame, categories, name)

    layout: Layout = layout_for(model.adapter, frame, at)
    goes_by_position = model.feature_names is None and not isinstance(layout, DocumentLayout)
    if goes_by_position:
        feature_checks.require_order(model, frame, spec, at)
        if model.adapter.takes_bare_array:
            layout = ArrayLayout()
    if model.saved_with:
        findings.append(_version_mismatch(name, model.saved_with))

    stated_kind = spec.named_models[name].stated_score_kind
    class_map = ClassMap.matching(model.labels, data.dataset.classes, stated_kind, at)
    has_folds = refitting.is_cross_validated(name, model, data)
    frame = feature_checks.without_the_answer(frame, spec.target, model, layout, at)
    return ReadyFitted(name, model, data, frame, layout, class_map, has_folds, trust, workers, findings)


def _version_mismatch(name: str, saved_with: str) -> Finding:
    text = (
        f"The model was saved with {saved_with} and run with another version, which can change its "
        "predictions. Evaluate it under the version that it will run with."
    )
    return warning("version_mismatch", text, name)
