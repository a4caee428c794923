"""Whether the probabilities can be taken at their word, and whether acting on them pays."""

from reportgen.outputs.charts import DOTTED, MUTED, Axis, Chart, Series, guide
from reportgen.outputs.sections.base import Section, unavailable
from reportgen.outputs.view import View
from reportgen.results.model import ModelResults
from reportgen.wording import amount, decimal, percent

NAMES = ("brier", "log_loss", "ece", "calibration_slope", "calibration_intercept", "net_benefit")


def _reliability_chart(view: View) -> Chart:
    bins, found = view.curves["reliability"], view.curves["distribution"]
    stated, happened, low, high = ([item[key] for item in bins] for key in ("stated", "value", "low", "high"))
    top = min(1.0, 1.1 * max(*stated, *high))
    top = 1.0 if top > 0.6 else top
    series = [
        Series("ranges", stated, happened, f"Observed, with {view.level} interval", low=low, high=high),
        guide([0, top], [0, top], "Perfect"),
    ]
    if view.model["score_kind"] == "probability":
        share = found["positive_share"]
        empty = [0.0] * (len(found["edges"]) - 1)
        rows = [
            share * yes + (1 - share) * no
            for yes, no in zip(found.get("positives", empty), found.get("negatives", empty), strict=True)
        ]
        series.insert(
            0,
            Series(
                "area", found["edges"], [0.16 * top * size / max(rows) for size in rows], "Where the rows are", MUTED
            ),
        )
    pairs = "; ".join(
        f"{percent(said, 0)} said, {percent(seen, 0)} seen" for said, seen in zip(stated, happened, strict=True)
    )
    labels = (
        ("Predicted probability", "How often it happened")
        if view.positive
        else ("Top probability", "How often it was right")
    )
    x, y = (Axis(label, (0, top), True) for label in labels)
    return Chart("Reliability", f"Reliability diagram: {pairs}.", x, y, series)


def _decision_chart(view: View) -> Chart:
    curve = view.curves["decision"]
    x, top = curve["threshold"], 1.08 * max(*curve["model"], *curve["all"], 1e-9)
    series = [
        Series("line", x, curve["model"], "Act on the model"),
        guide(x, curve["all"], "Act on all"),
        guide([0, x[-1]], [0, 0], "Act on none", DOTTED),
    ]
    ahead = sum(model > max(everyone, 0) for model, everyone in zip(curve["model"], curve["all"], strict=True))
    alt = (
        f"Decision curve: the model beats acting on all and on none at {ahead} of {len(x)} thresholds up to "
        f"{percent(x[-1], 0)}."
    )
    return Chart(
        "Decision curve", alt, Axis("Threshold", (0, x[-1]), True), Axis("Net benefit", (-0.2 * top, top)), series
    )


def _reading(view: View) -> str:
    gap = f"On average, stated chances differ from what happened by {amount(view.value('ece'), True)}"
    if any(item["code"] == "miscalibrated" and item.get("model") == view.name for item in view.results["findings"]):
        return f"{gap}: they are clearly off, and should not be taken at face value."
    if view.test["metrics"]["ece"]["high"] > 0.1:
        return f"{gap}, but there are too few rows to tell how far they can be trusted."
    return f"{gap}, with no clear sign of a bias that matters."


def _resampling_effect(name: str, model: ModelResults, how: str) -> str | None:
    """What balancing the classes did to the probabilities."""
    metrics = model["test"]["metrics"]
    doing = {"over": "oversampling", "under": "undersampling", "weight": "class weighting"}[how]
    subject = f"After {doing}, {name}"
    intercept = metrics.get("calibration_intercept", {"value": None})
    if intercept["value"] is None:
        error = metrics.get("ece", {"value": None})["value"]
        return (
            None
            if error is None
            else f"{subject} probabilities differ from what happened by {amount(error, True)} on average."
        )
    figure = f"(calibration intercept {decimal(intercept['value'], 2)}, where 0 is ideal)"
    if intercept["low"] <= 0 <= intercept["high"]:
        return f"{subject} probabilities show no clear shift {figure}."
    return (
        f"{subject} probabilities run too {'high' if intercept['value'] < 0 else 'low'} {figure}: it was trained as "
        "if the classes were equally common."
    )


def calibration(view: View) -> Section:
    if "reliability" not in view.curves:
        return unavailable("Calibration", "This needs scores that are probabilities or logits.")
    charts = [_reliability_chart(view), *([_decision_chart(view)] if "decision" in view.curves else [])]
    described = view.results["provenance"]["models"]
    effects = [
        _resampling_effect(f"{name}'s" if view.has_rivals else "the model's", model, described[name]["resample"])
        for name, model in view.results["models"].items()
        if described[name].get("resample")
    ]
    data = {
        "names": [name for name in NAMES if name in view.test["metrics"]],
        "effects": [text for text in effects if text],
    }
    return Section("Calibration", _reading(view), charts, data)
