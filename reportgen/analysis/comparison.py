"""The model under review against each other model, on the same rows and on the same folds."""

from collections.abc import Mapping

from reportgen.analysis.base import Analysis
from reportgen.analysis.differences import clear_outcome, deciding_metric, paired_result, unpaired
from reportgen.analysis.evaluation import estimate
from reportgen.core.cases import ModelCases
from reportgen.core.context import Context
from reportgen.core.folds import CrossValidation
from reportgen.results.comparison import ComparisonBlock, ComparisonDetails, FoldDifference, RivalComparisonBlock
from reportgen.results.estimates import Difference, Evaluation, value_in
from reportgen.stats import paired
from reportgen.stats.intervals import Undefined
from reportgen.stats.metrics import METRICS, Metric, overall_metrics
from reportgen.stats.tally import RowsTally


def analyse(context: Context, models: list[ModelCases], test: Evaluation) -> Analysis[ComparisonBlock]:
    """Return the first model, whose evaluation is `test`, less each other, adjusted for the number of others."""
    reviewed, *rivals = models
    pairs = {rival.name: _pair(reviewed, rival) for rival in rivals}
    comparisons: dict[str, dict[str, Difference]] = {name: {} for name in pairs}
    for metric in overall_metrics(reviewed.test.tally.task):
        by_rival = {
            name: _difference(context, pair, metric) for name, pair in pairs.items() if _is_shared(metric, pair)
        }
        for name, difference in _judged(context, metric, value_in(test, metric.name) or 0.0, by_rival).items():
            comparisons[name][metric.name] = difference
    on_folds = _on_folds(context, reviewed, rivals)
    details: dict[str, ComparisonDetails] = {}
    for name, pair in pairs.items():
        fixes, breaks = pair.discordant(METRICS["accuracy"])
        details[name] = {"metric": deciding_metric(comparisons[name]), "fixes": round(fixes), "breaks": round(breaks)}
        if name in on_folds:
            details[name]["folds"] = on_folds[name]
    return Analysis({"comparisons": comparisons, "comparison_details": details})


def _pair(reviewed: ModelCases, rival: ModelCases) -> paired.Pair:
    first, second = reviewed.test.tally, rival.test.tally
    # A cluster, which keeps no rows, takes only one model.
    assert isinstance(first, RowsTally)
    assert isinstance(second, RowsTally)
    return paired.Pair(first, second)


def among_rivals(context: Context, models: list[ModelCases], best: str, metrics: list[str]) -> RivalComparisonBlock:
    """Return the `best` rival less each other rival, in these metrics, with no adjustment for their number."""
    rivals = {model.name: model for model in models[1:]}
    differences = {}
    for name in [name for name in rivals if name != best]:
        pair = _pair(rivals[best], rivals[name])
        shared = [METRICS[metric] for metric in metrics if not METRICS[metric].unmet(pair.first.task)]
        differences[name] = {
            metric.name: _difference(context, pair, metric) for metric in shared if _is_shared(metric, pair)
        }
    return {"rival_comparisons": {best: differences}} if differences else {}


def _is_shared(metric: Metric, pair: paired.Pair) -> bool:
    if metric.name == "net_benefit" and pair.first.task.threshold != pair.second.task.threshold:
        return False  # each threshold values a false positive differently
    return not metric.unmet(pair.second.task)


def _difference(context: Context, pair: paired.Pair, metric: Metric) -> Difference:
    first, second = metric.overall(pair.first), metric.overall(pair.second)
    if isinstance(first, Undefined):
        return {"value": None, "reason": first.reason, "p_value": None, "p_adjusted": None}
    if isinstance(second, Undefined):
        return {"value": None, "reason": second.reason, "p_value": None, "p_adjusted": None}
    if test := pair.difference(metric, first, second, context.spec.confidence):
        return paired_result(test)
    reason = "noise biases it differently for each model, so it has no paired test"
    untested = unpaired(estimate(context, first, pair.first), estimate(context, second, pair.second), reason)
    return {**untested, "p_adjusted": None}


def _judged(
    context: Context, metric: Metric, value: float, by_rival: Mapping[str, Difference]
) -> dict[str, Difference]:
    """Return the differences from the reviewed model's `value`, the tested ones with Holm's p-value and an outcome."""
    p_values = {name: p for name, difference in by_rival.items() if (p := difference["p_value"]) is not None}
    judged = dict(by_rival)
    for name, p_adjusted in zip(p_values, paired.holm(list(p_values.values())), strict=True):
        difference = by_rival[name]
        if p_adjusted < 1 - context.spec.confidence:
            outcome = clear_outcome(metric, value, value - (difference["value"] or 0))
        else:
            outcome = "no detectable difference"
        judged[name] = {**difference, "p_adjusted": p_adjusted, "outcome": outcome}
    return judged


def _complete_folds(model: ModelCases) -> CrossValidation | None:
    validation = model.prediction.cross_validation
    if validation is None:
        return None
    judged = validation.judged_at(model.decision.threshold)
    return None if judged.best.failure else judged


def _on_folds(context: Context, reviewed: ModelCases, rivals: list[ModelCases]) -> dict[str, FoldDifference]:
    ours = _complete_folds(reviewed)
    if ours is None:
        return {}
    metric, by_rival = METRICS[ours.scorer.metric], {}
    for rival in rivals:
        theirs = _complete_folds(rival)
        if theirs is not None and theirs.scorer.metric == metric.name:
            gaps = ours.best.values - theirs.best.values
            by_rival[rival.name] = paired_result(
                paired.nadeau_bengio(gaps, ours.folds.size_ratio, context.spec.confidence)
            )
    judged = _judged(context, metric, float(ours.best.values.mean()), by_rival)
    return {name: {"metric": metric.name, **difference} for name, difference in judged.items()}
