"""The keys that divide the rows: into parts, and into folds."""

from typing import Self

from pydantic import Field, model_validator

from reportgen.spec.base import SpecPart
from reportgen.spec.values import MetricName, Seed, Share, Text, Whole
from reportgen.stats.metrics import METRICS


class SplitSpec(SpecPart):
    """`split`: how rows divide into training, validation and test rows."""

    test: Share | None = Field(None, description="The share of all rows held out for testing.")
    validation: Share | None = Field(None, description="The share of all rows held out to settle a threshold.")
    seed: Seed | None = Field(None, description="Default: the spec's `seed`.")
    stratify: bool = Field(True, description="Keep the class shares in every part.")
    column: Text | None = Field(None, description="A column that says train, validation or test.")
    order_by: Text | None = Field(None, description="A time column: the latest rows are the test rows.")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.column is not None and self.test is not None:
            raise ValueError("give `column` or `test`, not both.")
        if (self.test or 0) + (self.validation or 0) >= 1:
            raise ValueError("`test` and `validation` are shares of the whole, and must leave rows to train on.")
        return self


class CrossValidationSpec(SpecPart):
    """`cross_validation`: how the training rows divide into folds."""

    folds: Whole = Field(5, ge=2, description="The number of folds.")
    repeats: Whole = Field(1, ge=1, description="How many times to reshuffle and repeat.")
    metric: MetricName | None = Field(None, description="What picks the best candidate; `roc_auc` if there are scores.")
    seed: Seed | None = Field(None, description="Default: the spec's `seed`.")
    stratify: bool = Field(True, description="Keep the class shares in every fold.")
    column: Text | None = Field(None, description="A column that names each row's fold.")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.column is not None and {"folds", "repeats"} & self.model_fields_set:
            raise ValueError("`column` names the folds, so `folds` and `repeats` do not apply.")
        if self.metric and METRICS[self.metric].best is None:
            raise ValueError(f"{self.metric} is neither good nor bad, so it cannot pick a candidate.")
        return self
