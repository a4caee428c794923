"""Evaluate a fitted model as it is, and cross-validate a clone of it when the spec needs that."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from reportgen.core.folds import CrossValidation, FoldScorer
from reportgen.core.prediction import Prediction
from reportgen.errors import InputError, listed
from reportgen.findings import Finding, note, warning
from reportgen.models.adapters.protocol import Answers
from reportgen.models.categories import known_categories
from reportgen.models.class_map import ClassMap
from reportgen.models.data import FeatureSource, SplitData
from reportgen.models.description import libraries, plain
from reportgen.models.estimators import Factory, Trust
from reportgen.models.failures import ModelError, their_code
from reportgen.models.fitted_features import read_feature, unseen_categories
from reportgen.models.fitted_model import FittedModel
from reportgen.models.grid import Candidate
from reportgen.models.guard import Guard
from reportgen.models.layouts import ArrayLayout, DocumentLayout, Layout, layout_for
from reportgen.models.parallel import Workers
from reportgen.models.predictor import ModelPredictor
from reportgen.models.search import Search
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
        """What its scores will be, if the format says."""
        return self.model.adapter.score_kind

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
        answers = self._answers(features)
        return Prediction(
            outputs={part: self.class_map.translate(output) for part, output in answers.outputs.items()},
            cross_validation=None if scorer is None else self._cross_validate_clone(features, scorer),
            record=self._record(),
            predictor=ModelPredictor(dict(self.frame.dtypes), self.layout, answers.adapter, self.class_map, self._at),
            features=self.frame,
            libraries=self.model.file_libraries | libraries(self.model.adapter.estimator),
            findings=self.findings,
        )

    def _answers(self, features: Any) -> Answers:
        try:
            with their_code():
                return self.model.adapter.answer(features, self.data.parts)
        except ModelError as error:
            sentences = [f"{self._at}: the model cannot predict: {error}."]
            if self.model.saved_with:
                sentences.append(f"It was saved with {self.model.saved_with}.")
            sentences.append(
                "Check the features' types. Dates and other special types survive in Parquet or a DataFrame, not in "
                "text."
            )
            raise InputError(" ".join(sentences)) from None

    def _cross_validate_clone(self, features: Any, scorer: FoldScorer) -> CrossValidation:
        from sklearn.base import clone

        loaded = self.data.loaded
        try:
            with their_code():
                estimator = Factory.of(loaded, self.name, self.trust).seeded(clone(self.model.adapter.estimator))
        except ModelError as error:
            at = loaded.model_at(self.name)
            raise InputError(f"{at}: the model cannot be cloned to be refitted: {error}.") from None
        search = Search.of(self.name, self.data, features, [Candidate({}, [], estimator)])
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
        _check_feature_count(model, frame, at)
        is_order_given = bool(spec.features and spec.features.include)
        if frame.shape[1] > 1 and not is_order_given:
            findings.append(_features_by_position(name))
        if model.adapter.takes_bare_array:
            layout = ArrayLayout()
    if model.saved_with:
        findings.append(_version_mismatch(name, model.saved_with))

    class_map = ClassMap.matching(model.labels, data.dataset.classes, spec.classes is not None, at)
    has_folds = _is_cross_validated(name, model, data)
    return ReadyFitted(name, model, data, frame, layout, class_map, has_folds, trust, workers, findings)


def _check_feature_count(model: FittedModel, frame: pd.DataFrame, at: str) -> None:
    expected = model.adapter.feature_count
    if expected is not None and expected != frame.shape[1]:
        raise InputError(
            f"{at}: the model takes {expected} unnamed features, but there are {frame.shape[1]}: {listed(frame)}. "
            "List them under `features`, in the order that it was fitted on."
        )


def _is_cross_validated(name: str, model: FittedModel, data: SplitData) -> bool:
    """Return whether a clone will be refitted on folds. Refuse `cross_validation` if no model can use it."""
    spec = data.loaded.spec
    can_refit = "train" in data.parts and hasattr(model.adapter.estimator, "get_params")
    if spec.cross_validation and not can_refit and len(spec.named_models) == 1:
        raise InputError(
            f"{data.loaded.at('cross_validation')}: to be cross-validated, a saved model must be a scikit-learn "
            "one and have training rows, as in `data: {train: FILE, test: FILE}`."
        )
    rule_needs_folds = spec.named_models[name].rule is not None and "validation" not in data.parts
    return can_refit and (spec.cross_validation is not None or rule_needs_folds)


def _features_by_position(name: str) -> Finding:
    text = (
        "The model does not name its features, so they were passed in the file's order. If it was fitted on "
        "another order, the results are wrong; listing them under `features` settles it."
    )
    return note("features_by_position", text, name)


def _version_mismatch(name: str, saved_with: str) -> Finding:
    text = (
        f"The model was saved with {saved_with} and run with another version, which can change its "
        "predictions. Evaluate it under the version that it will run with."
    )
    return warning("version_mismatch", text, name)
