"""The model under review against the other models, and against a baseline report."""

from typing import NotRequired

from typing_extensions import TypedDict

from reportgen.results.estimates import ClassResult, Difference, Estimate, RowCount

CostTable = dict[str, dict[str, float]]  # actual: predicted: cost


class FoldDifference(Difference):
    """The mean difference in `metric` over the same folds."""

    metric: str


class ComparisonDetails(TypedDict):
    """The deciding `metric`, and the rows that only the model under review gets right (`fixes`) or wrong (`breaks`)."""

    metric: str
    fixes: int
    breaks: int
    folds: NotRequired[FoldDifference]


class ComparisonBlock(TypedDict):
    """By the other model's name. Each difference, by metric, is the model under review less that one."""

    comparisons: dict[str, dict[str, Difference]]
    comparison_details: dict[str, ComparisonDetails]


class RivalComparisonBlock(TypedDict, total=False):
    """Where a rival beats the model under review: the best one: each other: metric: the best less the other."""

    rival_comparisons: dict[str, dict[str, dict[str, Difference]]]


class BaselineEvaluation(TypedDict):
    """An evaluation without its confusion matrix, and with classes only if a gate needs them."""

    rows: int
    metrics: dict[str, Estimate]
    per_class: dict[str, ClassResult]


class Baseline(TypedDict):
    """What is kept of an earlier report, so that `verify` can do without its file.

    `doubts` are the causes for which its figures cannot be trusted, and `supports` its test rows by class.
    """

    title: str
    version: str | None
    created: str
    test_labels_sha256: str
    positive: str | None
    costs: CostTable | None
    threshold: float | None
    test: BaselineEvaluation
    slices: dict[str, dict[str, BaselineEvaluation]]
    sha256: str
    doubts: NotRequired[list[str]]
    supports: NotRequired[dict[str, RowCount]]


class BaselineBlock(TypedDict, total=False):
    """Each difference, by metric, is this report less the baseline."""

    baseline: Baseline
    baseline_comparison: dict[str, Difference]
