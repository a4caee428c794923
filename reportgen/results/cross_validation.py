"""Folds, and the candidates of a grid."""

from typing import NotRequired

from typing_extensions import TypedDict

from reportgen.results.estimates import Estimate

AT_SETTLED_THRESHOLD = ", at the settled threshold"  # ends the method of a fold's estimate


class Spread(TypedDict):
    """The mean and NumPy's standard deviation over the folds; null if any fold has no score."""

    mean: float | None
    std: float | None


class CandidateResult(Spread):
    """One combination of the grid, with its score in each fold."""

    params: dict[str, object]
    scores: list[float | None]
    reason: NotRequired[str]
    within_noise: NotRequired[bool]


class FoldResult(TypedDict):
    """The chosen candidate on one fold's held-out rows. It has no metrics if its fit failed."""

    name: str
    rows: int
    metrics: dict[str, Estimate]


class FoldCurves(TypedDict):
    """The height of each fold's ROC curve at the false positive rates `x`, and the mean over all folds."""

    x: list[float]
    folds: list[list[float]]
    mean: list[float]


class CrossValidationResult(TypedDict):
    """`folds`, `summary` and `roc` describe the candidate at the index `chosen`, at the threshold in use.

    `settled_threshold` is that threshold if a rule settled it. A grid is searched before that, so its candidates'
    scores are `searched_at_default_cut_off` if their metric depends on a threshold.
    """

    metric: str
    chosen: int
    candidates: list[CandidateResult]
    scheme: str
    folds: list[FoldResult]
    summary: dict[str, Spread]
    roc: NotRequired[FoldCurves]
    settled_threshold: NotRequired[float]
    searched_at_default_cut_off: NotRequired[bool]
