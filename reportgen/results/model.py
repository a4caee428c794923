"""One model's results. Each block is what one analysis returns, and the model's keys are those of all its blocks."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from reportgen.results.cross_validation import CrossValidationResult
from reportgen.results.curves import Curves
from reportgen.results.estimates import Difference, Estimate, Evaluation, RowCount


class RuleBound(TypedDict):
    """A limit of a threshold rule, with what the rows that it was settled on `reached`."""

    metric: str
    at_least: bool
    value: float
    reached: Estimate


class DecisionResult(TypedDict):
    """How scores became answers. A rule has the `rows` that it was `settled_on`, and its `bounds`.

    `plain_threshold` is the threshold as it is printed: for a rule, the shortest number that flags the same rows.
    """

    by: Literal["rule", "spec", "model", "top score", "default"]
    rule: NotRequired[dict[str, str | int | float]]
    settled_on: NotRequired[str]
    rows: NotRequired[int]
    bounds: NotRequired[list[RuleBound]]
    plain_threshold: NotRequired[float]
    text: str


class ConstantResult(TypedDict):
    """The best `answer` to give every time, its `values` by metric, and the metrics that it is clearly beaten in.

    `cost_difference` is the model's cost less that answer's.
    """

    answer: str
    values: dict[str, float]
    beaten_in: list[str]
    cost_difference: NotRequired[Difference]


class SliceGap(TypedDict):
    """The two values of a slice that lie furthest apart in one rate. `ratio` is the lowest over the highest."""

    highest: str
    lowest: str
    difference: Estimate
    ratio: float | None


class WeakSlice(TypedDict):
    """A slice value whose metric is clearly worse than that of the `rest`."""

    column: str
    metric: str
    slice: str
    value: float
    rest: float
    p_value: float
    p_adjusted: float


class DecisionBlock(TypedDict):
    """`threshold` is null when the model's own labels decide and no threshold reproduces them."""

    threshold: float | None
    decision: DecisionResult
    score_kind: Literal["probability", "logit", "rank"] | None


class PerformanceBlock(TypedDict):
    """The evaluation on each part of the rows that the model has predictions for."""

    test: Evaluation
    validation: NotRequired[Evaluation]
    train: NotRequired[Evaluation]


class ConstantBlock(TypedDict, total=False):
    """Release 1 lacks it."""

    constant: ConstantResult


class SlicesBlock(TypedDict):
    """Column: value: evaluation, on the test rows."""

    slices: dict[str, dict[str, Evaluation]]


class CurvesBlock(TypedDict):
    """The curves of the test rows."""

    curves: Curves


class TrainingBlock(TypedDict, total=False):
    """`resampled` has the training rows of each class after resampling."""

    resampled: dict[str, RowCount]
    cross_validation: CrossValidationResult


class SliceGapsBlock(TypedDict, total=False):
    """Column: rate: the widest gap."""

    slice_gaps: dict[str, dict[str, SliceGap]]


class WeakSlicesBlock(TypedDict, total=False):
    """The clearest first."""

    weak_slices: list[WeakSlice]


class ModelResults(
    DecisionBlock,
    PerformanceBlock,
    ConstantBlock,
    SlicesBlock,
    CurvesBlock,
    TrainingBlock,
    SliceGapsBlock,
    WeakSlicesBlock,
):
    """All that was measured of one model."""
