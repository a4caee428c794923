"""Whether the probabilities can be taken at their word, and whether acting on them pays."""

from dataclasses import dataclass

from reportgen.outputs.charts import DOTTED, MUTED, Axis, Chart, Series, guide
from reportgen.outputs.sections.base import Section, Unavailable
from reportgen.outputs.view import View, defined
from reportgen.results.curves import DecisionCurve, Distribution
from reportgen.results.estimates import Evaluation, value_in
from reportgen.wording import amount, decimal, percent

_TITLE = "Calibration"
_METRICS = ("brier", "log_loss", "ece", "calibration_slope", "calibration_intercept", "net_benefit")
_RESAMPLING = {"over": "oversampling", "under": "undersampling", "weight": "class weighting"}
_SMALL_ERROR, _LARGE_ERROR = 0.05, 0.1
_WIDEST_ZOOM = 0.6
_HISTOGRAM_HEIGHT = 0.16  # of the chart's


@dataclass(frozen=True)
class CalibrationSection(Section):
    """`resampling_effects` has a sentence for each model whose classes were balanced for training."""

    metrics: list[str]
    resampling_effects: list[str]


def section(view: View) -> CalibrationSection | Unavailable:
    """Return the reliability diagram and, for two classes, the decision curve."""
    if "reliability" not in view.curves:
        return Unavailable(_TITLE, "This needs scores that are probabilities or logits.")
    charts = [_reliability_chart(view)]
    if "decision" in view.curves:
        charts.append(_decision_chart(view.curves["decision"]))
    metrics = [name for name in _METRICS if name in view.test["metrics"]]
    return CalibrationSection(_TITLE, _reading(view), metrics, _resampling_effects(view), charts=charts)


def _reading(view: View) -> str:
    error = view.test["metrics"]["ece"]
    value = defined(error["value"])
    gap = f"On average, stated chances differ from what happened by {amount(value, True)}"
    codes = [finding["code"] for finding in view.results["findings"] if finding.get("model") == view.name]
    ceiling = error.get("noise_ceiling")  # absent from results that release 1.0 stored
    gap_stands_out = ceiling is not None and value > max(ceiling, _SMALL_ERROR)
    if "miscalibrated" in codes:
        verdict = "they are clearly off, and should not be taken at face value."
        if gap_stands_out or ceiling is None:
            return f"{gap}: {verdict}"
        return f"{gap}. That alone proves little, but by the slope or the intercept {verdict}"
    if gap_stands_out:
        return f"{gap}: more than chance usually gives on so many rows, but too uncertain to call them clearly off."
    if error["high"] > _LARGE_ERROR:
        reading = f"{gap}, but there are too few rows to tell how far they can be trusted."
    else:
        reading = f"{gap}, with no clear sign of a bias that matters."
    if ceiling is not None and value <= ceiling:
        return f"{reading} Chance alone can give a gap of up to {amount(ceiling, True)} on these rows."
    return reading


def _resampling_effects(view: View) -> list[str]:
    sentences = []
    for name, model in view.results["models"].items():
        method = view.results["provenance"]["models"][name].get("resample")
        if method and (effect := _effect_on_probabilities(model["test"])):
            owner = name if view.has_rivals else "the model"
            sentences.append(f"After {_RESAMPLING[method]}, {owner}'s probabilities {effect}.")
    return sentences


def _effect_on_probabilities(test: Evaluation) -> str | None:
    """Return the end of a sentence about resampled probabilities; None if the model gives none."""
    shift = value_in(test, "calibration_intercept")
    if shift is None:
        error = value_in(test, "ece")
        return None if error is None else f"differ from what happened by {amount(error, True)} on average"
    intercept = test["metrics"]["calibration_intercept"]
    figure = f"(calibration intercept {decimal(shift, 2)}, where 0 is ideal)"
    if intercept["low"] <= 0 <= intercept["high"]:
        return f"show no clear shift {figure}"
    direction = "high" if shift < 0 else "low"
    return f"run too {direction} {figure}: it was trained as if the classes were equally common"


def _reliability_chart(view: View) -> Chart:
    bins = view.curves["reliability"]
    stated, observed = [item["stated"] for item in bins], [defined(item["value"]) for item in bins]
    low, high = [item["low"] for item in bins], [item["high"] for item in bins]
    top = 1.1 * max(*stated, *high)
    if top > _WIDEST_ZOOM:
        top = 1.0
    series = [
        Series("ranges", stated, observed, f"Observed, with {view.level} interval", low=low, high=high),
        guide([0, top], [0, top], "Perfect"),
    ]
    if view.model["score_kind"] == "probability":
        series.insert(0, _histogram(view.curves["distribution"], _HISTOGRAM_HEIGHT * top))
    if view.is_binary:
        x_label, y_label = "Predicted probability", "How often it happened"
    else:
        x_label, y_label = "Top probability", "How often it was right"
    pairs = [f"{percent(said, 0)} said, {percent(seen, 0)} seen" for said, seen in zip(stated, observed, strict=True)]
    x, y = Axis(x_label, (0, top), percent=True), Axis(y_label, (0, top), percent=True)
    return Chart("Reliability", f"Reliability diagram: {'; '.join(pairs)}.", x, y, series)


def _histogram(distribution: Distribution, height: float) -> Series:
    """Return the scores of all rows, with the tallest bar at `height`."""
    edges, prevalence = distribution["edges"], distribution["positive_share"]
    no_rows = [0.0] * (len(edges) - 1)
    sides = zip(distribution.get("positives", no_rows), distribution.get("negatives", no_rows), strict=True)
    shares = [prevalence * positives + (1 - prevalence) * negatives for positives, negatives in sides]
    return Series("area", edges, [height * share / max(shares) for share in shares], "Where the rows are", MUTED)


def _decision_chart(curve: DecisionCurve) -> Chart:
    x, top = curve["threshold"], 1.08 * max(*curve["model"], *curve["all"], 1e-9)
    series = [
        Series("line", x, curve["model"], "Act on the model"),
        guide(x, curve["all"], "Act on all"),
        guide([0, x[-1]], [0, 0], "Act on none", DOTTED),
    ]
    ahead = sum(model > max(everyone, 0) for model, everyone in zip(curve["model"], curve["all"], strict=True))
    return Chart(
        "Decision curve",
        f"Decision curve: the model beats acting on all and on none at {ahead} of {len(x)} thresholds up to "
        f"{percent(x[-1], 0)}.",
        Axis("Threshold", (0, x[-1]), percent=True),
        Axis("Net benefit", (-0.2 * top, top)),
        series,
    )
