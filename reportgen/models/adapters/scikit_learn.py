"""Any object with scikit-learn's interface, and what there is to know of a library that makes such objects."""

import copy
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from reportgen.core.output import Output
from reportgen.models.adapters.protocol import Answers, KnownCategories, class_scores, places_in
from reportgen.models.batches import predict_parts
from reportgen.models.description import final_name
from reportgen.stats.sample import Array, ScoreKind


@dataclass(frozen=True)
class ScikitLearnAdapter:
    """The `Adapter` for an estimator with `predict` and `classes_`. The boosters' adapters extend it."""

    estimator: Any

    takes_bare_array: ClassVar[bool] = True
    wants_category_type: ClassVar[bool] = False
    knows_score_kind: ClassVar[bool] = True

    @property
    def name(self) -> str:
        """The class of the estimator that makes the decision."""
        return final_name(self.estimator)

    @property
    def classes(self) -> Array:
        """The model's labels, in the order of its scores."""
        return np.asarray(self.estimator.classes_)

    @property
    def feature_names(self) -> list[str]:
        """The columns of the DataFrame that it was fitted on."""
        return [str(name) for name in getattr(self.estimator, "feature_names_in_", self._other_feature_names)]

    @property
    def feature_count(self) -> int | None:
        """How many features it was fitted on, if it says."""
        return getattr(self.estimator, "n_features_in_", None) or len(self._other_feature_names) or None

    @property
    def _other_feature_names(self) -> list[str]:
        """Estimators from outside scikit-learn often keep their names under this attribute."""
        return getattr(self.estimator, "feature_names_", None) or []

    @property
    def score_kind(self) -> ScoreKind | None:
        """Probabilities if it has them, else margins, else no scores."""
        if hasattr(self.estimator, "predict_proba"):
            return "probability"
        if hasattr(self.estimator, "decision_function"):
            return "rank"
        return None

    def categories(self, names: list[str]) -> dict[str, KnownCategories] | None:
        """Return an encoder's categories by feature; None for any other estimator."""
        if not hasattr(self.estimator, "categories_"):
            return None
        by_name = zip(names, self.estimator.categories_, strict=False)
        return {name: KnownCategories(values.tolist()) for name, values in by_name}

    def predict(self, features: Any) -> Output:
        """Return each row's place in `classes` and, if the model has them, scores of shape (classes, rows)."""
        classes, kind = self.classes, self.score_kind
        places = places_in(classes, self.estimator.predict(features))
        if kind is None:
            return Output(places)
        if kind == "probability":
            return Output(places, class_scores(classes, self.estimator.predict_proba(features), kind))
        scorer = _one_against_rest(self.estimator) if len(classes) > 2 else self.estimator
        return Output(places, class_scores(classes, scorer.decision_function(features), kind))

    def answer(self, features: Any, parts: Mapping[str, Array]) -> Answers:
        """Return the output for each part of the rows."""
        return Answers(predict_parts(self.predict, features, parts), self)


def _one_against_rest(part: Any) -> Any:
    """Return a fitted model whose margins are by class, where an SVC within it would give one for each pair.

    An SVC is fitted in the same way for either shape. What must change is copied, and the rest is shared.
    """
    if type(part) in (list, tuple):
        items = [_one_against_rest(item) for item in part]
        return part if all(map(operator.is_, items, part)) else type(part)(items)
    if isinstance(part, type) or not (hasattr(part, "decision_function") and hasattr(part, "__dict__")):
        return part
    attributes = vars(part)
    if attributes.get("decision_function_shape") == "ovo":
        changes: dict[str, Any] = {"decision_function_shape": "ovr"}
    else:
        # The margins of earlier steps, and of a stack's members, are features of the last part, so must stay.
        if "steps" in attributes:
            deciding = {"steps": [*part.steps[:-1], _one_against_rest(part.steps[-1])]}
        elif "final_estimator_" in attributes:
            deciding = {"final_estimator_": _one_against_rest(part.final_estimator_)}
        else:
            deciding = {name: _one_against_rest(value) for name, value in attributes.items()}
        changes = {name: value for name, value in deciding.items() if value is not attributes[name]}
    if not changes:
        return part
    changed = copy.copy(part)
    vars(changed).update(changes)
    return changed


@dataclass(frozen=True)
class Library:
    """A library whose estimators a spec may name, and the ways in which it differs from the others."""

    module: str  # as it is imported
    distribution: str  # as it is installed
    # A pattern for the public modules that hold estimators. Without trust no other, such as xgboost.dask, is imported.
    estimator_modules: str
    adapter: type[ScikitLearnAdapter] = ScikitLearnAdapter
    short_names: tuple[str, ...] = ()  # the classes that a spec may name without their module
    default_params: Mapping[str, Any] = field(default_factory=dict)
    tuple_params: tuple[str, ...] = ()  # the endings of parameters that must be tuples, which YAML does not have
    made_up_prefix: str | None = None  # fitted on a bare array, it names each feature by this and a number
    # By a phrase of the warning that it gives on loading an older model: what that was saved with.
    version_warnings: Mapping[str, str] = field(default_factory=dict)


SCIKIT_LEARN = Library(
    module="sklearn",
    distribution="scikit-learn",
    estimator_modules=(
        r"sklearn\.(calibration|cluster|compose|covariance|cross_decomposition|decomposition|discriminant_analysis"
        r"|dummy|ensemble|feature_extraction(\.text|\.image)?|feature_selection|frozen|gaussian_process|impute"
        r"|isotonic|kernel_approximation|kernel_ridge|linear_model|manifold|mixture|model_selection|multiclass"
        r"|multioutput|naive_bayes|neighbors|neural_network|pipeline|preprocessing|random_projection"
        r"|semi_supervised|svm|tree)"
    ),
    tuple_params=("_range", "_sizes"),
)

IMBALANCED_LEARN = Library(
    module="imblearn",
    distribution="imbalanced-learn",
    estimator_modules=r"imblearn(\.(base|combine|ensemble|over_sampling|pipeline|under_sampling))?",
)
