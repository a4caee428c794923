"""How well the scores sort the rows: ROC, precision and recall, score distributions, and gains."""

from typing import Any

from reportgen.outputs.charts import CONTRAST, DOTTED, INK, Axis, Chart, Series, guide, nth
from reportgen.outputs.sections.base import Section, unavailable
from reportgen.outputs.view import View
from reportgen.wording import closed, decimal, percent, rounded, with_range

FALSE_ALARMS = Axis("False positive rate", percent=True)
CAUGHT = Axis("True positive rate (recall)", percent=True)
RECALL, PRECISION = Axis("Recall", percent=True), Axis("Precision", percent=True)
CHANCE = guide([0, 1], [0, 1], "Chance")


def score_axis(view: View, span: tuple[float, float], what: str = "") -> Axis:
    label = what or {"probability": "Predicted probability", "logit": "Score (log-odds)"}.get(
        view.model["score_kind"] or "", "Score"
    )
    return Axis(label, span)


def threshold_line(view: View, top: float, bottom: float = 0) -> list[Series]:
    cut = view.model["threshold"]
    return (
        []
        if cut is None
        else [Series("line", [cut, cut], [bottom, top], f"Threshold {rounded(cut)}", INK, DOTTED, 0.7)]
    )


def _in_use(view: View, x: str, y: str) -> list[Series]:
    point = view.value(x), view.value(y)
    return [] if None in point else [Series("dots", [point[0]], [point[1]], "Threshold in use", CONTRAST, size=1.35)]


def _area(view: View, metric: str) -> str:
    return with_range(view.test["metrics"][metric], False)


def roc_chart(view: View) -> Chart:
    roc = view.curves["roc"]
    series = [
        Series("line", roc["x"], roc["y"], f"AUC {_area(view, 'roc_auc')}"),
        Series("band", roc["band"]["x"], label=f"{view.level} band", low=roc["band"]["low"], high=roc["band"]["high"]),
        CHANCE,
        *_in_use(view, "false_positive_rate", "recall"),
    ]
    alt = (
        f"ROC curve with AUC {_area(view, 'roc_auc')}. In use, the true positive rate is "
        f"{percent(view.value('recall'))} "
        f"and the false positive rate {percent(view.value('false_positive_rate'))}."
    )
    return Chart("ROC curve", alt, FALSE_ALARMS, CAUGHT, series)


def _precision_chart(view: View) -> Chart:
    curve, share = (
        view.curves["precision_recall"],
        view.test["per_class"][view.positive or ""]["support"] / view.test["rows"],
    )
    series = [
        Series("line", curve["x"], curve["y"], f"Average precision {_area(view, 'average_precision')}"),
        guide([0, 1], [share, share], "Chance"),
        *_in_use(view, "recall", "precision"),
    ]
    alt = (
        f"Precision-recall curve with average precision {_area(view, 'average_precision')}; chance is {decimal(share)}."
    )
    return Chart("Precision and recall", alt, RECALL, PRECISION, series)


def _distribution_chart(view: View) -> Chart:
    found: Any = view.curves["distribution"]
    edges, is_binary = found["edges"], view.positive is not None
    names = (
        {"negatives": f"Actually {view.no}", "positives": f"Actually {view.yes}"}
        if is_binary
        else {"positives": "Right", "negatives": "Wrong"}
    )
    names = {side: name for side, name in names.items() if side in found}
    top = 1.04 * max(max(found[side]) for side in names)
    (filled, name), *others = names.items()
    series = [Series("area", edges, found[filled], name)]
    series += [Series("outline", edges, found[side], name, CONTRAST) for side, name in others]
    peaks = {name: found[side].index(max(found[side])) for side, name in names.items()}
    alt = "Histogram of scores. " + " ".join(
        f"{name}: most often {edges[at]:g} to {edges[at + 1]:g}." for name, at in peaks.items()
    )
    x = score_axis(view, (edges[0], edges[-1]), "" if is_binary else "Top score")
    title = "Scores by actual class" if is_binary else "Top score of right and wrong answers"
    return Chart(title, alt, x, Axis("Share of each", (0, top), True), series + threshold_line(view, top))


def _gains_chart(view: View) -> Chart:
    gains = view.curves["gains"]
    x, y = [0, *gains["share"]], [0, *gains["captured"]]
    alt = (
        f"Gains curve: the top-scored 10% of rows hold {percent(y[1])} of the positives, and the top 50% hold "
        f"{percent(y[5])}."
    )
    series = [Series("line", x, y, f"Share of {view.yes} reached"), CHANCE]
    return Chart(
        "Gains",
        alt,
        Axis("Rows taken, highest score first", percent=True),
        Axis("Positives reached", percent=True),
        series,
    )


def _class_charts(view: View) -> list[Chart]:
    classes, charts = view.curves["classes"], []
    which = (
        "each class"
        if len(classes) == sum(bool(item["support"]) for item in view.test["per_class"].values())
        else f"the {len(classes)} weakest classes"
    )
    for key, metric, title, axes in (
        ("roc", "roc_auc", f"ROC curve and AUC of {which}", (FALSE_ALARMS, CAUGHT)),
        (
            "precision_recall",
            "average_precision",
            f"Average precision of {which}",
            (RECALL, PRECISION),
        ),
    ):
        labels = [
            f"{closed(view.display(label))}: {decimal(view.test['per_class'][label][metric]['value'])}"
            for label in classes
        ]
        series = [
            nth(index, "line", found[key]["x"], found[key]["y"], labels[index])
            for index, found in enumerate(classes.values())
        ]
        charts.append(
            Chart(
                title,
                f"{title}. {'; '.join(labels)}.",
                *axes,
                series + [CHANCE] * (key == "roc"),
            )
        )
    return charts


def ranking(view: View) -> Section:
    if view.model["score_kind"] is None:
        return unavailable(
            "Ranking", "ROC and precision-recall curves need scores: give the model `score` or `scores`."
        )
    if (auc := view.value("roc_auc")) is None:
        return Section(
            "Ranking", "Only one class occurs, so there is no ranking to measure.", [_distribution_chart(view)]
        )
    if view.positive is None:
        reading = (
            "Given one row of a class and one outside it, that class's score is higher for the right one "
            f"{percent(auc)} of the time, on average over the classes."
        )
        return Section("Ranking", reading, [*_class_charts(view), _distribution_chart(view)])
    reading = (
        f"Given one {view.yes} and one {view.no}, the model scores the {view.yes} higher {percent(auc)} of the time; "
        "a coin would manage 50%."
    )
    return Section(
        "Ranking", reading, [roc_chart(view), _precision_chart(view), _distribution_chart(view), _gains_chart(view)]
    )
