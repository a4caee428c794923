"""How well the scores sort the rows: ROC, precision and recall, score distributions, and gains."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.outputs import curve_charts
from reportgen.outputs.charts import CONTRAST, Axis, Chart, Series, guide
from reportgen.outputs.curve_charts import CHANCE, PRECISION, RECALL, NamedCurve
from reportgen.outputs.sections.base import Section, Unavailable
from reportgen.outputs.view import View, defined
from reportgen.results.estimates import class_estimates
from reportgen.stats.metrics import METRICS
from reportgen.wording import decimal, percent, with_range

_TITLE = "Ranking"
_SCORE_LABELS: dict[str | None, str] = {
    "probability": "Predicted probability",
    "logit": "Score (log-odds)",
    "rank": "Score",
}


@dataclass(frozen=True)
class Decile:
    """The top-scored `share` of the rows, the share of the positives that it has `captured`, and their ratio."""

    share: float
    captured: float
    lift: float


@dataclass(frozen=True)
class RankingSection(Section):
    """Two classes have `deciles`, and more have `overall_metrics`."""

    overall_metrics: list[str] = field(default_factory=list)
    deciles: list[Decile] = field(default_factory=list)


def section(view: View) -> RankingSection | Unavailable:
    """Return the curves that the model's scores allow."""
    if view.model["score_kind"] is None:
        return Unavailable(_TITLE, "ROC and precision-recall curves need scores: give the model `score` or `scores`.")
    auc = view.value("roc_auc")
    overall_metrics = [] if view.is_binary else _score_metrics(view)
    if auc is None:
        reading = "Only one class occurs, so there is no ranking to measure."
        return RankingSection(_TITLE, reading, overall_metrics, charts=[_distribution_chart(view)])
    if not view.is_binary:
        reading = (
            "Given one row of a class and one outside it, that class's score is higher for the right one "
            f"{percent(auc)} of the time, on average over the classes."
        )
        return RankingSection(
            _TITLE, reading, overall_metrics, charts=[*_class_charts(view), _distribution_chart(view)]
        )
    reading = (
        f"Given one {view.yes} and one {view.no}, the model scores the {view.yes} higher {percent(auc)} of the time; "
        "a coin would manage 50%."
    )
    gains = view.curves["gains"]
    deciles = [Decile(*row) for row in zip(gains["share"], gains["captured"], gains["lift"], strict=True)]
    charts = [curve_charts.roc_chart(view), _precision_chart(view), _distribution_chart(view), _gains_chart(view)]
    return RankingSection(_TITLE, reading, deciles=deciles, charts=charts)


def _score_metrics(view: View) -> list[str]:
    """Return the metrics of the scores, less any top-k accuracy that has too few classes to mean something."""
    names = [name for name in view.test["metrics"] if "scores" in METRICS[name].needs]
    return [name for name in names if not name.startswith("top_") or view.value(name) is not None]


def _precision_chart(view: View) -> Chart:
    curve = view.curves["precision_recall"]
    area = with_range(view.test["metrics"]["average_precision"], False)
    prevalence = view.test["per_class"][view.positive]["support"] / view.test["rows"]
    series = [
        Series("line", curve["x"], curve["y"], f"Average precision {area}"),
        guide([0, 1], [prevalence, prevalence], "Chance"),
        *curve_charts.point_in_use(view, "recall", "precision"),
    ]
    alt = f"Precision-recall curve with average precision {area}; chance is {decimal(prevalence)}."
    return Chart("Precision and recall", alt, RECALL, PRECISION, series)


def _distribution_chart(view: View) -> Chart:
    distribution = view.curves["distribution"]
    edges, positives, negatives = distribution["edges"], distribution.get("positives"), distribution.get("negatives")
    if view.is_binary:
        title, x_label = "Scores by actual class", _SCORE_LABELS[view.model["score_kind"]]
        sides = {f"Actually {view.no}": negatives, f"Actually {view.yes}": positives}
    else:
        title, x_label = "Top score of right and wrong answers", "Top score"
        sides = {"Right": positives, "Wrong": negatives}
    histograms = {name: shares for name, shares in sides.items() if shares is not None}
    top = 1.04 * max(max(shares) for shares in histograms.values())
    filled, *outlined = histograms
    series = [
        Series("area", edges, histograms[filled], filled),
        *(Series("outline", edges, histograms[name], name, CONTRAST) for name in outlined),
        *curve_charts.threshold_line(view, top),
    ]
    peaks = {name: shares.index(max(shares)) for name, shares in histograms.items()}
    sentences = [f"{name}: most often {edges[peak]:g} to {edges[peak + 1]:g}." for name, peak in peaks.items()]
    x, y = Axis(x_label, (edges[0], edges[-1])), Axis("Share of each", (0, top), percent=True)
    return Chart(title, " ".join(["Histogram of scores.", *sentences]), x, y, series)


def _gains_chart(view: View) -> Chart:
    gains = view.curves["gains"]
    taken, captured = [0, *gains["share"]], [0, *gains["captured"]]
    return Chart(
        "Gains",
        f"Gains curve: the top-scored 10% of rows hold {percent(captured[1])} of the positives, and the top 50% hold "
        f"{percent(captured[5])}.",
        Axis("Rows taken, highest score first", percent=True),
        Axis("Positives reached", percent=True),
        [Series("line", taken, captured, f"Share of {view.yes} reached"), CHANCE],
    )


def _class_charts(view: View) -> list[Chart]:
    drawn = len(view.curves["classes"])
    occurring = sum(result["support"] > 0 for result in view.test["per_class"].values())
    which = "each class" if drawn == occurring else f"the {drawn} weakest classes"
    return [
        curve_charts.roc_overlay(f"ROC curve and AUC of {which}", _class_curves(view, "roc", "roc_auc")),
        curve_charts.precision_recall_overlay(
            f"Average precision of {which}", _class_curves(view, "precision_recall", "average_precision")
        ),
    ]


def _class_curves(view: View, kind: Literal["roc", "precision_recall"], metric: str) -> list[NamedCurve]:
    per_class = view.test["per_class"]
    return [
        NamedCurve(view.display(label), curves[kind], defined(class_estimates(per_class[label])[metric]["value"]))
        for label, curves in view.curves["classes"].items()
    ]
