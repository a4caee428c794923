"""The `gates` key: checks that decide the exit status."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from reportgen.spec.base import SpecPart
from reportgen.spec.values import Lowered, MetricName, Number, Text, Whole, as_list, text
from reportgen.stats.metrics import METRICS


def _gate_slice(given: Any) -> dict[str, str | None]:
    chosen = given if isinstance(given, dict) else dict.fromkeys(map(str, as_list(given)))
    if not chosen or any(isinstance(value, list | dict) for value in chosen.values()):
        raise ValueError("give a column, a list of columns, or {column: value}.")
    return {text(column): text(value) for column, value in chosen.items()}


GateSliceField = Annotated[
    dict[str, str | None], PlainValidator(_gate_slice, json_schema_input_type=str | list[str] | dict[str, Text])
]


class GateSpec(SpecPart):
    """One of `gates`: a limit on a metric."""

    metric: MetricName = Field(description="The metric to check.")
    min: Number | None = Field(None, description="The least that passes.")
    max: Number | None = Field(None, description="The most that passes.")
    max_regression: Number | None = Field(
        None, ge=0, description="How much worse than the baseline report, else the other models, still passes."
    )
    bound: Annotated[Literal["value", "interval"], Lowered] = Field(
        "value", description="With `interval`, the whole interval must clear the limit."
    )
    label: Text | None = Field(None, alias="class", description="Check this class against the rest.")
    slice: GateSliceField | None = Field(None, description="Check each value of a column, or `{column: value}`.")
    min_rows: Whole = Field(1, ge=1, description="Skip slice values with fewer rows.")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        metric = METRICS[self.metric]
        given = [limit for limit in (self.min, self.max, self.max_regression) if limit is not None]
        if not given:
            raise ValueError("a gate needs `min`, `max` or `max_regression`.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass.")
        is_share = metric.percent or "roc_auc" in self.metric
        if is_share and max(given) > 1:
            raise ValueError(f"{self.metric} runs from 0 to 1. Write 0.8 or 80%, not 80.")
        if self.max_regression is not None and metric.best is None:
            raise ValueError(f"{self.metric} is neither good nor bad, so it cannot regress. Use `min` or `max`.")
        if self.label is not None and metric.per_class is None:
            raise ValueError(f"{self.metric} has no value per class. Remove `class`, or use recall, precision or f1.")
        if "min_rows" in self.model_fields_set and self.slice is None:
            raise ValueError("`min_rows` applies to a gate with a `slice`.")
        return self
