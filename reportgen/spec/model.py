"""One model of a spec: saved predictions, a saved model, or an estimator to train."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from reportgen import limits
from reportgen.spec.base import SpecPart
from reportgen.spec.threshold import ThresholdField, ThresholdRule
from reportgen.spec.values import Lowered, Parameter, Text, as_list, lowered, text


def _scores(given: Any) -> str | dict[str, str]:
    if isinstance(given, dict) and all(isinstance(text(column), str) for column in given.values()) and len(given) > 1:
        return {text(label): text(column) for label, column in given.items()}
    if isinstance(given, str) and given.count("{class}") == 1:
        return str(given)
    raise ValueError('give a quoted pattern such as "p_{class}", or a column for each class: {No: p_stay, Yes: p_go}.')


def _steps(given: Any) -> Any:
    if isinstance(given, str) and lowered(given) == "none":
        return []
    steps = [given] if hasattr(given, "fit") else as_list(given)  # a Pipeline is one step, though it can be iterated
    return ["auto" if lowered(step) == "auto" else step for step in steps]


ScoresField = Annotated[str | dict[str, str], PlainValidator(_scores, json_schema_input_type=str | dict[str, str])]
StepsField = Annotated[
    list[Parameter], BeforeValidator(_steps, json_schema_input_type=str | list[str | dict[str, Any]])
]
ValuesField = Annotated[list[Parameter], Field(min_length=1), BeforeValidator(as_list, json_schema_input_type=Any)]
_TRAINING_KEYS = ("params", "preprocess", "grid", "resample")


class ModelSpec(SpecPart):
    """`model`, or one of `models`. It has exactly one source: saved columns, a `file` or an `estimator`."""

    prediction: Text | None = Field(None, description="The column of predicted labels.")
    score: Text | None = Field(None, description="The column of scores for the positive class.")
    scores: ScoresField | None = Field(None, description="A score column per class: `p_{class}`, or class -> column.")
    score_kind: Annotated[Literal["probability", "logit", "rank"], Lowered] = Field(
        "probability", description="What the saved scores, or a saved model's, are."
    )
    data: Any = Field(None, description="A file with this model's predictions, joined to the rows by `id`.")
    file: Text | None = Field(None, description="A saved model's file, or an MLflow folder.")
    labels: dict[Text, Text] = Field({}, description="For a saved model: each of its classes -> the target's label.")
    estimator: Any = Field(None, description="A classifier to train: a scikit-learn name or a dotted path.")
    params: dict[str, Parameter] = Field({}, description="The estimator's parameters.")
    preprocess: StepsField | None = Field(None, description="`auto` (the default), `none`, or a list of transformers.")
    grid: dict[str, ValuesField] = Field({}, description="Values to try by cross-validation, for each parameter.")
    resample: Annotated[Literal["over", "under", "weight"], Lowered] | None = Field(
        None, description="Balance the classes of the training rows."
    )
    threshold: ThresholdField = Field(None, description="A number, or a rule such as `{recall_at_least: 0.9}`.")

    @property
    def has_columns(self) -> bool:
        """Whether the model is saved predictions, so that nothing needs to be run."""
        return any(column is not None for column in (self.prediction, self.score, self.scores))

    @property
    def rule(self) -> ThresholdRule | None:
        """The rule that chooses the threshold, if the spec gives one."""
        return self.threshold if isinstance(self.threshold, ThresholdRule) else None

    @property
    def fixed_threshold(self) -> float | None:
        """The threshold, if the spec gives a number."""
        return None if self.rule else self.threshold

    @property
    def stated_score_kind(self) -> Literal["probability", "logit", "rank"] | None:
        """The `score_kind`, if the spec gives one."""
        return self.score_kind if "score_kind" in self.model_fields_set else None

    @property
    def training_keys(self) -> list[str]:
        """Those of the given keys that apply only to training."""
        return [key for key in _TRAINING_KEYS if key in self.model_fields_set]

    @property
    def candidates(self) -> int:
        """The number of combinations in the `grid`; 1 without one."""
        return math.prod(map(len, self.grid.values()))

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        sources = [self.has_columns, self.file is not None, self.estimator is not None]
        if sources.count(True) != 1:
            raise ValueError("give one source: saved columns (`score`, `scores`, `prediction`), `file` or `estimator`.")
        if self.score is not None and self.scores is not None:
            raise ValueError("give `score` (the positive class's) or `scores` (one per class), not both.")
        if self.estimator is None and self.training_keys:
            raise ValueError(f"`{self.training_keys[0]}` applies only to an `estimator` that is trained here.")
        if self.data is not None and not self.has_columns:
            raise ValueError("a model's own `data` holds saved predictions; name their column, or remove it.")
        if self.labels and self.has_columns:
            raise ValueError("`labels` is for a saved model. For a column of codes, use `classes: {0: No, 1: Yes}`.")
        has_scores = self.score is not None or self.scores is not None
        if "score_kind" in self.model_fields_set and self.has_columns and not has_scores:
            raise ValueError("`score_kind` describes scores; predicted labels have none.")
        if self.threshold is not None and self.has_columns and not has_scores:
            raise ValueError("a `threshold` needs a `score` column; predicted labels have none.")
        says_how_to_decide = self.threshold is not None or self.prediction is not None
        if self.score is not None and self.score_kind == "rank" and not says_how_to_decide:
            raise ValueError("`score_kind: rank` has no natural cut-off. Add `threshold:` on the column's own scale.")
        if self.candidates > limits.GRID_CANDIDATES:
            raise ValueError(f"the grid has {self.candidates:,} candidates; the limit is {limits.GRID_CANDIDATES:,}.")
        return self
