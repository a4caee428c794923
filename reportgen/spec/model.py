"""One model of a spec: saved predictions, a saved model, or an estimator to train."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, model_validator

from reportgen import limits
from reportgen.errors import quoted
from reportgen.spec.base import SpecPart
from reportgen.spec.values import Lowered, Parameter, Text, as_list, lowered, metric_name, text, to_number
from reportgen.stats.metrics import METRICS


@dataclass(frozen=True)
class BoundSpec:
    metric: str
    at_least: bool
    value: float


@dataclass(frozen=True)
class ThresholdRule:
    """Among the thresholds within `bounds`, take the one that is best for `goal`."""

    bounds: tuple[BoundSpec, ...]
    goal: str | None
    as_written: dict[str, Any]


def _threshold_metric(given: Any) -> str:
    name = metric_name(given)
    if METRICS[name].at_thresholds is None:
        raise ValueError(f"a threshold cannot be chosen by {name}. Try f1, youden, recall, precision or expected_cost.")
    return name


def _goal(verb: str, given: Any) -> str:
    name = "youden" if lowered(given) == "youden" else _threshold_metric(given)
    if (math.inf if name == "youden" else METRICS[name].best) != (math.inf if verb == "maximize" else -math.inf):
        raise ValueError(f"to {verb} {name} would not pick a good threshold ({name} runs the other way, or neither).")
    return name


def _threshold(given: Any) -> float | ThresholdRule:
    if not isinstance(given, dict):
        return float(to_number(given))
    bounds, goals, written = [], [], dict[str, Any]()
    for key, value in given.items():
        name, _, side = str(key).rpartition("_at_")
        if key in ("maximize", "minimize"):
            goals.append(written.setdefault(str(key), _goal(key, value)))
        elif name and side in ("least", "most"):
            bounds.append(
                BoundSpec(_threshold_metric(name), side == "least", written.setdefault(str(key), to_number(value)))
            )
        else:
            raise ValueError(f"{quoted(key)} is no rule. Use METRIC_at_least, METRIC_at_most, maximize or minimize.")
    if len(goals) > 1 or not given:
        raise ValueError("give a number or one rule, such as {maximize: f1} or {recall_at_least: 0.9}.")
    return ThresholdRule(tuple(bounds), goals[0] if goals else None, written)


def _scores(given: Any) -> str | dict[str, str]:
    if isinstance(given, dict) and all(isinstance(text(column), str) for column in given.values()) and len(given) > 1:
        return {text(label): text(column) for label, column in given.items()}
    if isinstance(given, str) and given.count("{class}") == 1:
        return str(given)
    raise ValueError('give a quoted pattern such as "p_{class}", or a column for each class: {No: p_stay, Yes: p_go}.')


def _steps(given: Any) -> Any:
    if isinstance(given, str) and lowered(given) == "none":
        return []
    return [
        "auto" if lowered(step) == "auto" else step for step in ([given] if hasattr(given, "fit") else as_list(given))
    ]


Threshold = Annotated[
    Any,
    PlainValidator(_threshold, json_schema_input_type=float | dict[str, float | str]),
    PlainSerializer(lambda value: getattr(value, "as_written", value)),
]
Scores = Annotated[str | dict[str, str], PlainValidator(_scores, json_schema_input_type=str | dict[str, str])]
Steps = Annotated[list[Parameter], BeforeValidator(_steps, json_schema_input_type=str | list[str | dict[str, Any]])]
Values = Annotated[list[Parameter], Field(min_length=1), BeforeValidator(as_list, json_schema_input_type=Any)]
_TRAINING_KEYS = ("params", "preprocess", "grid", "resample")


class ModelSpec(SpecPart):
    prediction: Text | None = Field(None, description="The column of predicted labels.")
    score: Text | None = Field(None, description="The column of scores for the positive class.")
    scores: Scores | None = Field(None, description="A score column per class: `p_{class}`, or class -> column.")
    score_kind: Annotated[Literal["probability", "logit", "rank"], Lowered] = Field(
        "probability", description="What the saved scores are."
    )
    data: Any = Field(None, description="A file with this model's predictions, joined to the rows by `id`.")
    file: Text | None = Field(None, description="A saved model: .skops, .onnx, .joblib or .pkl.")
    estimator: Any = Field(None, description="A classifier to train: a scikit-learn name or a dotted path.")
    params: dict[str, Parameter] = Field({}, description="The estimator's parameters.")
    preprocess: Steps | None = Field(None, description="`auto` (the default), `none`, or a list of transformers.")
    grid: dict[str, Values] = Field({}, description="Values to try by cross-validation, for each parameter.")
    resample: Annotated[Literal["over", "under", "weight"], Lowered] | None = Field(
        None, description="Balance the classes of the training rows."
    )
    threshold: Threshold = Field(None, description="A number, or a rule such as `{recall_at_least: 0.9}`.")

    @property
    def has_columns(self) -> bool:
        return any(column is not None for column in (self.prediction, self.score, self.scores))

    @property
    def rule(self) -> ThresholdRule | None:
        return self.threshold if isinstance(self.threshold, ThresholdRule) else None

    @property
    def fixed_threshold(self) -> float | None:
        return None if self.rule else self.threshold

    @property
    def training_keys(self) -> list[str]:
        return [key for key in _TRAINING_KEYS if key in self.model_fields_set]

    @property
    def candidates(self) -> int:
        return math.prod(map(len, self.grid.values()))

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.has_columns + (self.file is not None) + (self.estimator is not None) != 1:
            raise ValueError("give one source: saved columns (`score`, `scores`, `prediction`), `file` or `estimator`.")
        if self.score is not None and self.scores is not None:
            raise ValueError("give `score` (the positive class's) or `scores` (one per class), not both.")
        if self.estimator is None and self.training_keys:
            raise ValueError(f"`{self.training_keys[0]}` applies only to an `estimator` that is trained here.")
        if self.data is not None and not self.has_columns:
            raise ValueError("a model's own `data` holds saved predictions; name their column, or remove it.")
        has_scores = self.score is not None or self.scores is not None
        if "score_kind" in self.model_fields_set and not has_scores:
            raise ValueError("`score_kind` describes `score` or `scores`; a model's own output is recognised.")
        if self.threshold is not None and self.has_columns and not has_scores:
            raise ValueError("a `threshold` needs a `score` column; predicted labels have none.")
        if self.score is not None and self.score_kind == "rank" and self.threshold is self.prediction is None:
            raise ValueError("`score_kind: rank` has no natural cut-off. Add `threshold:` on the column's own scale.")
        if self.candidates > limits.GRID_CANDIDATES:
            raise ValueError(f"the grid has {self.candidates:,} candidates; the limit is {limits.GRID_CANDIDATES:,}.")
        return self
