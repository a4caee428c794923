"""Charts of cross-validation: the score and the ROC curve in each fold, and the candidates of a grid."""

from collections.abc import Mapping

from reportgen.outputs.charts import CONTRAST, MUTED, PALE, Axis, Chart, Series, Tick
from reportgen.outputs.curve_charts import CHANCE, FALSE_POSITIVE_RATE, TRUE_POSITIVE_RATE
from reportgen.outputs.view import defined
from reportgen.results.cross_validation import CrossValidationResult
from reportgen.stats.metrics import METRICS
from reportgen.wording import number

_MOST_CANDIDATES = 30
_MOST_DOTS_OF_A_CANDIDATE = 10
_MOST_SCORES_IN_ALT = 20
_TICKS_THAT_CROWD = 13
_MOST_TICK_CHARACTERS = 40
_LONGEST_AXIS_LABEL = 35


def described_params(params: Mapping[str, object]) -> str:
    """Return a candidate's parameters as text, such as "C = 0.1, penalty = l2"."""
    return ", ".join(f"{name} = {_described_value(value)}" for name, value in params.items())


def shown_candidates(result: CrossValidationResult) -> list[int]:
    """Return the indices of the candidates to show, in the grid's order; of a large grid, the best."""
    metric, means = METRICS[result["metric"]], [candidate["mean"] for candidate in result["candidates"]]
    ranked = sorted(range(len(means)), key=lambda index: (means[index] is None, -metric.merit(means[index] or 0)))
    return sorted(ranked[:_MOST_CANDIDATES])


def fold_charts(result: CrossValidationResult, is_binary: bool) -> list[Chart]:
    """Return a chart of the scores if they have a mean, and one of the ROC curves if there are any."""
    charts = []
    if result["candidates"][result["chosen"]]["mean"] is not None:
        charts.append(_scores_chart(result) if len(result["candidates"]) == 1 else _grid_chart(result))
    if "roc" in result:
        charts.append(_roc_chart(result, is_binary))
    return charts


def _described_value(value: object) -> str:
    if isinstance(value, dict) and "estimator" in value:
        return str(value["estimator"])
    return f"{value:g}" if isinstance(value, float) else str(value)


def _score_axis(result: CrossValidationResult) -> Axis:
    metric = METRICS[result["metric"]]
    return Axis(metric.label, None, metric.percent)


def _scores_in_words(result: CrossValidationResult) -> str:
    metric, chosen = METRICS[result["metric"]], result["candidates"][result["chosen"]]
    scores = ", ".join(number(score or 0, metric.percent) for score in chosen["scores"][:_MOST_SCORES_IN_ALT])
    return f"{metric.label} by fold: {scores}; mean {number(defined(chosen['mean']), metric.percent)}."


def _thinned(ticks: list[Tick]) -> list[Tick]:
    return ticks[:: len(ticks) // _TICKS_THAT_CROWD + 1]


def _scores_chart(result: CrossValidationResult) -> Chart:
    (candidate,) = result["candidates"]
    mean, std = defined(candidate["mean"]), candidate["std"] or 0
    folds = range(1, len(candidate["scores"]) + 1)
    span = (0.5, len(folds) + 0.5)
    series = [
        Series("band", span, label="± 1 standard deviation", low=[mean - std] * 2, high=[mean + std] * 2),
        Series("line", span, [mean, mean], "Mean", size=0.7),
        Series("dots", folds, candidate["scores"], "One fold"),
    ]
    x = Axis("Fold", span, ticks=_thinned([Tick(fold, str(fold)) for fold in folds]))
    return Chart("Score in each fold", _scores_in_words(result), x, _score_axis(result), series)


def _grid_chart(result: CrossValidationResult) -> Chart:
    shown, chosen = shown_candidates(result), result["candidates"][result["chosen"]]
    candidates = [result["candidates"][index] for index in shown]
    scored = {place: candidate for place, candidate in enumerate(candidates) if candidate["mean"] is not None}
    means = [defined(candidate["mean"]) for candidate in scored.values()]
    stds = [defined(candidate["std"]) for candidate in scored.values()]
    low = [mean - std for mean, std in zip(means, stds, strict=True)]
    high = [mean + std for mean, std in zip(means, stds, strict=True)]
    dots = [(place, score) for place in scored for score in scored[place]["scores"][:_MOST_DOTS_OF_A_CANDIDATE]]
    series = [
        Series("dots", [place - 0.14 for place, _ in dots], [score for _, score in dots], "One fold", MUTED, size=0.65),
        Series("ranges", list(scored), means, "Mean ± 1 standard deviation", low=low, high=high),
        Series("dots", [shown.index(result["chosen"])], [chosen["mean"]], "Chosen", CONTRAST, size=1.6),
    ]
    alt = f"The chosen candidate has {described_params(chosen['params'])}. {_scores_in_words(result)}"
    title = "The grid, at the default cut-off" if result.get("searched_at_default_cut_off") else "The grid"
    return Chart(title, alt, _candidate_axis(result, shown), _score_axis(result), series)


def _candidate_axis(result: CrossValidationResult, shown: list[int]) -> Axis:
    """Return an axis of the grid's one parameter if its values fit, or else of the candidates' numbers."""
    label, texts = "Candidate, as numbered in the table", [str(index + 1) for index in shown]
    if len(result["candidates"][result["chosen"]]["params"]) == 1:
        (name,) = result["candidates"][result["chosen"]]["params"]
        values = [_described_value(*result["candidates"][index]["params"].values()) for index in shown]
        if max(map(len, values)) * len(values) <= _MOST_TICK_CHARACTERS and len(name) <= _LONGEST_AXIS_LABEL:
            label, texts = name, values
    ticks = [Tick(place, text) for place, text in enumerate(texts)]
    return Axis(label, (-0.5, len(shown) - 0.5), ticks=_thinned(ticks))


def _roc_chart(result: CrossValidationResult, is_binary: bool) -> Chart:
    roc, auc = result["roc"], number(defined(result["summary"]["roc_auc"]["mean"]), False)
    x = [0, *roc["x"]]
    folds = [
        Series("line", x, [0, *heights], "One fold" if index == 0 else None, PALE, size=0.5)
        for index, heights in enumerate(roc["folds"])
    ]
    series = [*folds, Series("line", x, [0, *roc["mean"]], f"Mean, AUC {auc}"), CHANCE]
    title = "ROC curve in each fold" if is_binary else "ROC curve in each fold, averaged over classes"
    return Chart(title, f"{title}; the mean AUC is {auc}.", FALSE_POSITIVE_RATE, TRUE_POSITIVE_RATE, series)
