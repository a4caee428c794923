"""One model's predictions on every set of rows, however they were obtained."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from reportgen.core.folds import CrossValidation
from reportgen.core.output import Output
from reportgen.findings import Finding
from reportgen.results.provenance import ModelRecord

if TYPE_CHECKING:
    import pandas as pd


class Predictor(Protocol):
    """A fitted model of any format, which answers in the report's class codes."""

    @property
    def classes(self) -> list[str]:
        """The report's classes that the model was fitted on."""

    @property
    def feature_names(self) -> list[str]:
        """The columns that `predict` takes: those of its prediction's `features`."""

    def predict(self, features: "pd.DataFrame") -> Output:
        """Return the model's output for some rows of `features`, changed or not. No row affects another's output."""


@dataclass(frozen=True)
class Prediction:
    """What came of running one model. Saved predictions have neither `predictor` nor `features`."""

    outputs: dict[str, Output]  # by the name of the set of rows
    record: ModelRecord
    predictor: Predictor | None = None
    features: "pd.DataFrame | None" = None  # the columns that the model uses, for all the dataset's rows
    cross_validation: CrossValidation | None = None
    resampled: dict[str, float] | None = None  # the training rows of each class after resampling
    libraries: frozenset[str] = frozenset()  # the top-level modules whose versions belong in the record
    findings: list[Finding] = field(default_factory=list)
