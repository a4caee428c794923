"""Folds, the grid, and training rows against test rows."""

from typing import Any

from reportgen.outputs.charts import CONTRAST, MUTED, Axis, Chart, Series
from reportgen.outputs.sections.base import Section, unavailable
from reportgen.outputs.sections.ranking import CAUGHT, CHANCE, FALSE_ALARMS
from reportgen.outputs.view import View
from reportgen.results.cross_validation import CrossValidationResult
from reportgen.stats.metrics import BRIEF, METRICS
from reportgen.wording import counted, in_sentence, number

_MOST_CANDIDATES = 30


def setting(value: Any) -> str:
    if isinstance(value, dict) and "estimator" in value:
        return str(value["estimator"])
    return f"{value:g}" if isinstance(value, float) else str(value)


def _settings(params: dict[str, Any]) -> str:
    return ", ".join(f"{key} = {setting(value)}" for key, value in params.items())


def _shown(folded: CrossValidationResult) -> list[int]:
    """In the grid's order; of a large grid, the best."""
    merit, candidates = METRICS[folded["metric"]].merit, folded["candidates"]
    ranked = sorted(
        range(len(candidates)),
        key=lambda index: (candidates[index]["mean"] is None, -merit(candidates[index]["mean"] or 0)),
    )
    return sorted(ranked[:_MOST_CANDIDATES])


def _scores_chart(folded: CrossValidationResult) -> Chart | None:
    metric, best = METRICS[folded["metric"]], folded["candidates"][folded["chosen"]]
    if best["mean"] is None:
        return None
    y = Axis(metric.label, None, metric.percent)
    alt = (
        f"{metric.label} by fold: {', '.join(number(score or 0, metric.percent) for score in best['scores'][:20])}; "
        f"mean {number(best['mean'], metric.percent)}."
    )
    if len(folded["candidates"]) == 1:
        x = range(1, len(best["scores"]) + 1)
        span, spread = (0.5, len(x) + 0.5), best["std"] or 0
        series = [
            Series(
                "band",
                span,
                label="± 1 standard deviation",
                low=[best["mean"] - spread] * 2,
                high=[best["mean"] + spread] * 2,
            ),
            Series("line", span, [best["mean"]] * 2, "Mean", size=0.7),
            Series("dots", x, best["scores"], "One fold"),
        ]
        return Chart(
            "Score in each fold",
            alt,
            Axis("Fold", span, ticks=[(fold, str(fold)) for fold in x[:: len(x) // 13 + 1]]),
            y,
            series,
        )
    shown = _shown(folded)
    scored: list[tuple[int, Any]] = [
        (place, folded["candidates"][index])
        for place, index in enumerate(shown)
        if folded["candidates"][index]["mean"] is not None
    ]
    label, texts = "Candidate, as numbered in the table", [str(index + 1) for index in shown]
    if len(best["params"]) == 1:
        values = [setting(*folded["candidates"][index]["params"].values()) for index in shown]
        if max(map(len, values)) * len(values) <= 40 and len(*best["params"]) < 36:
            (label,), texts = best["params"], values
    dots = [(place, score) for place, item in scored for score in item["scores"][:10]]
    low, high = ([item["mean"] + sign * item["std"] for _, item in scored] for sign in (-1, 1))
    series = [
        Series("dots", [place - 0.14 for place, _ in dots], [score for _, score in dots], "One fold", MUTED, size=0.65),
        Series(
            "ranges",
            [place for place, _ in scored],
            [item["mean"] for _, item in scored],
            "Mean ± 1 standard deviation",
            low=low,
            high=high,
        ),
        Series("dots", [shown.index(folded["chosen"])], [best["mean"]], "Chosen", CONTRAST, size=1.6),
    ]
    ticks = list(enumerate(texts))[:: len(texts) // 13 + 1]
    return Chart(
        "The grid",
        f"The chosen candidate has {_settings(best['params'])}. {alt}",
        Axis(label, (-0.5, len(shown) - 0.5), ticks=ticks),
        y,
        series,
    )


def _roc_chart(folded: CrossValidationResult, is_binary: bool) -> Chart:
    roc, mean = folded["roc"], folded["summary"]["roc_auc"]["mean"]
    series = [
        Series("line", [0, *roc["x"]], [0, *y], "" if index else "One fold", "#9db9d6", size=0.5)
        for index, y in enumerate(roc["folds"])
    ]
    series += [Series("line", [0, *roc["x"]], [0, *roc["mean"]], f"Mean, AUC {number(mean, False)}"), CHANCE]
    title = "ROC curve in each fold" + ", averaged over classes" * (not is_binary)
    return Chart(title, f"{title}; the mean AUC is {number(mean, False)}.", FALSE_ALARMS, CAUGHT, series)


def _reading(folded: CrossValidationResult) -> str:
    metric, candidates = METRICS[folded["metric"]], folded["candidates"]
    best = candidates[folded["chosen"]]
    if best["mean"] is None:
        return f"Over {folded['scheme']} there is no mean, because {best['reason']}."
    scores = [score or 0 for score in best["scores"]]
    mean, least, most = (number(value, metric.percent) for value in (best["mean"], min(scores), max(scores)))
    text = f"Over {folded['scheme']}, {in_sentence(metric.label)} averages {mean} and runs from {least} to {most}."
    if len(candidates) == 1:
        return text
    alike = sum(item.get("within_noise", False) for item in candidates) - 1
    rest = (
        f"{counted(alike, 'other')} {'is' if alike == 1 else 'are'} no different within noise"
        if alike
        else "every other is clearly worse"
    )
    return (
        f"{text} Of {len(candidates):,} candidates, {_settings(best['params'])} did best and was refitted on all "
        f"training rows; {rest}."
    )


def cross_validation(view: View) -> Section:
    models = view.results["models"]
    folded = {name: model["cross_validation"] for name, model in models.items() if "cross_validation" in model}
    parts = [part for part in ("train", "validation", "test") if part in view.model]
    if not folded and len(parts) == 1:
        return unavailable(
            "Cross-validation",
            "To cross-validate, train an `estimator` here, or name saved folds in `cross_validation.column`.",
        )
    hidden = "f1_macro" if view.positive is not None else ""
    data = {
        "folded": {
            name: {"found": item, "shown": _shown(item), "reading": _reading(item)} for name, item in folded.items()
        },
        "parts": parts,
        "part_metrics": [name for name in BRIEF if name in view.test["metrics"] and name != hidden],
        "settings": _settings,
    }
    if not folded:
        return Section(
            "Other rows", "A model that does much better on the rows it was tuned on has learnt their noise.", data=data
        )
    name, first = next(iter(folded.items()))
    charts = [_scores_chart(first), _roc_chart(first, view.positive is not None) if "roc" in first else None]
    return Section(
        "Cross-validation", f"{name}: " * view.has_rivals + _reading(first), [chart for chart in charts if chart], data
    )
