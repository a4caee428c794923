"""What the analyses are given: each model on each set of rows."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reportgen.core.context import Context
from reportgen.core.output import Output
from reportgen.core.prediction import Prediction, Predictor
from reportgen.core.rows import Rows
from reportgen.core.segments import Segment, Slice
from reportgen.findings import Finding
from reportgen.results.comparison import Baseline
from reportgen.results.model import DecisionResult
from reportgen.results.provenance import InputRecord
from reportgen.spec.data import Part
from reportgen.stats.tally import RowsTally, SummedTally, Tally
from reportgen.stats.thresholds import ScoreGap

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Case(ABC):
    """One model on one set of rows, as far as tallies tell: all that a cluster keeps of it."""

    model: str
    set: str
    part: Part
    tally: Tally
    slices: list[Slice]  # only test sets are sliced

    @abstractmethod
    def tally_of(self, segments: Sequence[Segment]) -> Tally:
        """Return the tally of some segments of one slice, taken together."""


@dataclass(frozen=True)
class RowsCase(Case):
    """A case whose rows are at hand. Saved predictions have no `predictor`."""

    tally: RowsTally
    rows: Rows
    output: Output
    predictor: Predictor | None
    all_features: "pd.DataFrame | None"  # for all the dataset's rows

    @property
    def features(self) -> "pd.DataFrame | None":
        """These rows' features, as the `predictor` takes them."""
        return None if self.all_features is None else self.all_features.iloc[self.rows.index]

    def tally_of(self, segments: Sequence[Segment]) -> Tally:
        """Return the tally of some segments of one slice, taken together."""
        rows = [segment.rows for segment in segments if segment.rows is not None]
        return self.tally.take(np.concatenate(rows, dtype=np.intp))


@dataclass(frozen=True)
class SummedCase(Case):
    """A case that was tallied in pieces and added up, so that no process held its rows."""

    segment_tallies: Mapping[Segment, SummedTally]

    def tally_of(self, segments: Sequence[Segment]) -> Tally:
        """Return the tally of some segments of one slice, taken together."""
        tallies = [self.segment_tallies[segment] for segment in segments]
        return tallies[0] if len(tallies) == 1 else SummedTally.merged(tallies)


@dataclass(frozen=True)
class Decision:
    """How a model's scores become answers. Without a `threshold`, its own labels decide, or else its top score."""

    threshold: float | None
    result: DecisionResult


@dataclass(frozen=True)
class Agreement:
    """How many of a model's own labels its scores contradict, among so many `rows`. Those of pieces add up.

    For two classes, `gap` lies between the scores of the rows that it flags and of those that it clears.
    """

    contradicted: int
    rows: int
    gap: ScoreGap | None

    def __add__(self, other: "Agreement") -> "Agreement":
        gap = None if self.gap is None or other.gap is None else self.gap.within(other.gap)
        return Agreement(self.contradicted + other.contradicted, self.rows + other.rows, gap)


@dataclass(frozen=True)
class ModelCases:
    """One model with its decision settled, and its case on each set of rows, the test sets first."""

    name: str
    prediction: Prediction
    decision: Decision
    agreement: Agreement  # on the first test set
    cases: list[Case]

    @property
    def test(self) -> Case:
        """The case on the first test set, which the headline figures speak of."""
        return self.cases[0]

    def on(self, part: Part) -> Case | None:
        """Return the case on the training or validation rows, if the model has predictions for them."""
        return next((case for case in self.cases if case.part == part), None)


@dataclass(frozen=True)
class Study:
    """All the cases of one report, and what was learnt of the data on the way to them."""

    context: Context
    models: list[ModelCases]  # the first is under review
    baseline: Baseline | None
    inputs: list[InputRecord]
    class_counts: dict[str, dict[str, int]]  # by set of rows
    dropped: dict[str, int]  # rows left out, by the reason
    test_labels_sha256: str
    findings: list[Finding]  # from reading the data
