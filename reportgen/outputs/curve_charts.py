"""The axes, marks and charts of scores that several sections and the email share."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.outputs.charts import CONTRAST, DOTTED, INK, Axis, Chart, Series, guide, nth_line
from reportgen.outputs.view import View, defined
from reportgen.results.curves import Curve
from reportgen.wording import closed, decimal, percent, with_range

FALSE_POSITIVE_RATE = Axis("False positive rate", percent=True)
TRUE_POSITIVE_RATE = Axis("True positive rate (recall)", percent=True)
RECALL = Axis("Recall", percent=True)
PRECISION = Axis("Precision", percent=True)
CHANCE = guide([0, 1], [0, 1], "Chance")


@dataclass(frozen=True)
class NamedCurve:
    """The curve of one class or one model, with the area under it."""

    name: str
    curve: Curve
    area: float

    @property
    def label(self) -> str:
        """Its entry in a legend."""
        return f"{closed(self.name)}: {decimal(self.area)}"


def threshold_line(view: View, top: float) -> list[Series]:
    """Return an upright line at the threshold in use, or nothing if there is none."""
    threshold = view.model["threshold"]
    if threshold is None:
        return []
    return [
        Series(
            "line", [threshold, threshold], [0, top], f"Threshold {view.threshold_text(threshold)}", INK, DOTTED, 0.7
        )
    ]


def point_in_use(view: View, x_metric: str, y_metric: str) -> list[Series]:
    """Return a dot where the model's answers lie on a curve, or nothing if either metric is undefined."""
    x, y = view.value(x_metric), view.value(y_metric)
    if x is None or y is None:
        return []
    return [Series("dots", [x], [y], "Threshold in use", CONTRAST, size=1.35)]


def roc_chart(view: View) -> Chart:
    """Return the ROC curve of two classes, with its band and the point in use."""
    roc, auc = view.curves["roc"], with_range(view.test["metrics"]["roc_auc"], False)
    band = roc["band"]
    series = [
        Series("line", roc["x"], roc["y"], f"AUC {auc}"),
        Series("band", band["x"], label=f"{view.level} band", low=band["low"], high=band["high"]),
        CHANCE,
        *point_in_use(view, "false_positive_rate", "recall"),
    ]
    alt = (
        f"ROC curve with AUC {auc}. In use, the true positive rate is {percent(defined(view.value('recall')))} "
        f"and the false positive rate {percent(defined(view.value('false_positive_rate')))}."
    )
    return Chart("ROC curve", alt, FALSE_POSITIVE_RATE, TRUE_POSITIVE_RATE, series)


def roc_overlay(title: str, curves: Sequence[NamedCurve]) -> Chart:
    """Return several ROC curves in one chart."""
    return Chart(title, _alt(title, curves), FALSE_POSITIVE_RATE, TRUE_POSITIVE_RATE, [*_lines(curves), CHANCE])


def precision_recall_overlay(title: str, curves: Sequence[NamedCurve]) -> Chart:
    """Return several precision-recall curves in one chart."""
    return Chart(title, _alt(title, curves), RECALL, PRECISION, _lines(curves))


def _lines(curves: Sequence[NamedCurve]) -> list[Series]:
    return [nth_line(index, item.curve["x"], item.curve["y"], item.label) for index, item in enumerate(curves)]


def _alt(title: str, curves: Sequence[NamedCurve]) -> str:
    return f"{title}. {'; '.join(curve.label for curve in curves)}."
