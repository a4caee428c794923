"""A figure with its uncertainty, and all the figures of one model on one set of rows."""

from typing import Literal, NotRequired, cast

from typing_extensions import TypedDict

RowCount = int | float  # weighted rows need not be whole
Outcome = Literal["better", "worse", "different", "no detectable difference"]


class Estimate(TypedDict):
    """A value with its interval and the interval's method, or null with the reason.

    `noise_ceiling` is how high chance alone can take an error that is never below 0, on these rows.
    """

    value: float | None
    low: NotRequired[float]
    high: NotRequired[float]
    method: NotRequired[str]
    reason: NotRequired[str]
    noise_ceiling: NotRequired[float]


class Difference(Estimate):
    """One value minus another. Without a paired test, `p_value` is null and `reason` says why."""

    p_value: NotRequired[float | None]
    p_adjusted: NotRequired[float | None]
    detectable: NotRequired[float]
    outcome: NotRequired[Outcome]


class ClassResult(TypedDict, extra_items=Estimate):  # type: ignore[call-arg]
    """One class against the rest: its weighted `support`, its `rows`, and an estimate under each metric's name."""

    support: RowCount
    rows: int


class Evaluation(TypedDict):
    """One model on one set of rows. `confusion` is actual: predicted: rows, where an absent cell is 0."""

    rows: int
    confusion: dict[str, dict[str, RowCount]]
    metrics: dict[str, Estimate]
    per_class: dict[str, ClassResult]


def class_estimates(result: ClassResult) -> dict[str, Estimate]:
    """Return a class's estimates by metric."""
    return cast(dict[str, Estimate], {name: item for name, item in result.items() if isinstance(item, dict)})


def value_in(evaluation: Evaluation, metric: str) -> float | None:
    """Return a metric's value, or None if it is undefined or does not apply."""
    estimate = evaluation["metrics"].get(metric)
    return None if estimate is None else estimate["value"]
