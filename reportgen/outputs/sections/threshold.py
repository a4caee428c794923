"""What moving the threshold would do."""

from dataclasses import dataclass
from typing import Literal

from reportgen.outputs.charts import Axis, Chart, nth_line
from reportgen.outputs.curve_charts import threshold_line
from reportgen.outputs.sections.base import Section, Unavailable
from reportgen.outputs.view import View
from reportgen.results.curves import OperatingPoint
from reportgen.wording import percent

_TITLE = "Threshold"
_RATES: dict[Literal["recall", "precision", "f1", "false_positive_rate"], str] = {
    "recall": "Recall (true positive rate)",
    "precision": "Precision",
    "f1": "F1",
    "false_positive_rate": "False positive rate",
}
_GOALS = {"f1": "Best F1", "youden": "Best Youden's J", "expected_cost": "Least cost"}


@dataclass(frozen=True)
class ThresholdChoice:
    """A threshold that is worth a look, under a `name` that says why."""

    name: str
    point: OperatingPoint
    is_in_use: bool = False


@dataclass(frozen=True)
class MistakeCosts:
    """What each kind of mistake costs."""

    false_positive: float
    false_negative: float


@dataclass(frozen=True)
class ThresholdSection(Section):
    """The `picker` opens at its `selected` step. The tables have a column for each of `metrics`."""

    picker: list[OperatingPoint]
    selected: OperatingPoint
    choices: list[ThresholdChoice]
    metrics: list[str]
    costs: MistakeCosts | None


def section(view: View) -> ThresholdSection | Unavailable:
    """Return the rates at other thresholds, for two classes with scores."""
    if not view.is_binary:
        return Unavailable(_TITLE, "A threshold applies to two classes; here the predicted class decides.")
    if view.model["score_kind"] is None:
        return Unavailable(_TITLE, "To see other thresholds, give the model a `score` column.")
    picker, costs = view.curves["picker"], _costs(view)
    in_use = next((point for point in picker if point["threshold"] == view.model["threshold"]), None)
    selected = in_use or picker[len(picker) // 2]
    metrics = ["recall", "precision", "f1"]
    if costs is not None:
        metrics.append("expected_cost")
    reading = (
        f"{view.model['decision']['text']} A lower threshold catches more {view.yes} cases, at the price of more "
        "false alerts."
    )
    return ThresholdSection(
        _TITLE, reading, picker, selected, _choices(view, in_use), metrics, costs, charts=[_chart(view, selected)]
    )


def _costs(view: View) -> MistakeCosts | None:
    costs = view.results.get("costs")
    if costs is None:
        return None
    return MistakeCosts(
        false_positive=costs.get(view.negative, {}).get(view.positive, 0),
        false_negative=costs.get(view.positive, {}).get(view.negative, 0),
    )


def _choices(view: View, in_use: OperatingPoint | None) -> list[ThresholdChoice]:
    if "candidates" not in view.curves:
        return []
    best = [ThresholdChoice(_GOALS[goal], point) for goal, point in view.curves["candidates"].items()]
    return best if in_use is None else [ThresholdChoice("In use", in_use, is_in_use=True), *best]


def _chart(view: View, selected: OperatingPoint) -> Chart:
    rates = view.curves["rates"]
    x = rates["threshold"]
    lines = [nth_line(index, x, rates[name], _RATES[name]) for index, name in enumerate(_RATES)]
    figures = [f"{label} {percent(rate)}" for name, label in _RATES.items() if (rate := selected[name]) is not None]
    return Chart(
        "Rates as the threshold moves",
        f"Rates against the threshold. At {view.threshold_text(selected['threshold'])}: {', '.join(figures)}.",
        Axis("Threshold", (x[0], x[-1])),
        Axis("Rate", percent=True),
        [*lines, *threshold_line(view, 1)],
    )
