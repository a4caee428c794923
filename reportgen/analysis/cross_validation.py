"""What training shows: each candidate's scores, the chosen one's folds, and the classes after resampling."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.base import Analysis
from reportgen.analysis.class_balance import shown_classes
from reportgen.analysis.evaluation import drawn, estimate, row_count
from reportgen.core.cases import ModelCases
from reportgen.core.context import Context
from reportgen.core.folds import CrossValidation, Fold, Trial, depends_on_threshold
from reportgen.findings import Finding, warning
from reportgen.results.cross_validation import (
    AT_SETTLED_THRESHOLD,
    CandidateResult,
    CrossValidationResult,
    FoldCurves,
    FoldResult,
    Spread,
)
from reportgen.results.model import TrainingBlock
from reportgen.stats import curves
from reportgen.stats.intervals import Statistic, Undefined
from reportgen.stats.metrics import BRIEF, METRICS
from reportgen.stats.paired import nadeau_bengio
from reportgen.stats.sample import Array
from reportgen.stats.tally import Tally
from reportgen.wording import in_sentence, number

_FALSE_POSITIVE_RATES = np.linspace(0, 1, 31) ** 2  # closer together where a curve is steep
_MOST_CURVES = 15
_MOST_CLASSES_FOR_CURVES = 50
_UNSTABLE_SPREAD = 0.03
_UNSTABLE_LEVEL = 0.005


def analyse(context: Context, model: ModelCases) -> Analysis[TrainingBlock]:
    """Return the model's cross-validation and resampled classes, if it has them, and findings on its folds."""
    block: TrainingBlock = {}
    if resampled := model.prediction.resampled:
        block["resampled"] = {label: row_count(rows) for label, rows in resampled.items()}
    search = model.prediction.cross_validation
    if search is None:
        return Analysis(block)
    validation = search.judged_at(model.decision.threshold)
    has_grid, is_by_rule = len(search.trials) > 1, model.decision.result["by"] == "rule"
    compared = search if has_grid else validation  # a grid's scores stay those that the choice was made on
    fold_results, statistics, heights = [], [], []
    for fold, output in zip(validation.folds.folds, validation.outputs, strict=True):
        tally = None if output is None else validation.scorer.tally(fold, output)
        fold_results.append(_fold_result(context, validation.scorer.metric, fold, tally, is_by_rule))
        if tally is not None and tally.confusion.total:
            statistics.append(METRICS[validation.scorer.metric].overall(tally))
            heights.append(_roc_heights(tally))
    result: CrossValidationResult = {
        "metric": validation.scorer.metric,
        "chosen": compared.chosen,
        "candidates": [_candidate(context, compared, trial) for trial in compared.trials],
        "scheme": validation.folds.scheme,
        "folds": fold_results,
        "summary": _summary(fold_results),
    }
    if is_by_rule:
        result["settled_threshold"] = model.decision.result["plain_threshold"]
        result["searched_at_default_cut_off"] = has_grid and depends_on_threshold(validation.scorer.metric)
    known_heights = [height for height in heights if height is not None]
    if len(known_heights) == len(fold_results):
        result["roc"] = _fold_curves(known_heights)
    block["cross_validation"] = result
    findings = [*_fold_failed(compared), *_class_too_rare(context, validation)]
    defined = [statistic for statistic in statistics if isinstance(statistic, Statistic)]
    if len(defined) == len(fold_results):
        first_repeat = defined[: len(defined) // context.spec.folds_or_default.repeats]
        findings += _unstable_folds(first_repeat, validation.scorer.metric)
    return Analysis(block, findings)


def _spread(scores: list[float | None]) -> Spread:
    known = [score for score in scores if score is not None]
    if len(known) < len(scores):
        return {"mean": None, "std": None}
    return {"mean": float(np.mean(known)), "std": float(np.std(known))}


def _summary(folds: list[FoldResult]) -> dict[str, Spread]:
    names = dict.fromkeys(name for fold in folds for name in fold["metrics"])
    return {
        name: _spread([fold["metrics"][name]["value"] if name in fold["metrics"] else None for fold in folds])
        for name in names
    }


def _candidate(context: Context, validation: CrossValidation, trial: Trial) -> CandidateResult:
    scores = [None if isinstance(score, Undefined) else score for score in trial.scores]
    candidate: CandidateResult = {"params": trial.params, "scores": scores, **_spread(scores)}
    if trial.failure:
        candidate["reason"] = trial.failure
    elif len(validation.trials) > 1:
        confidence = context.spec.confidence
        test = nadeau_bengio(validation.best.values - trial.values, validation.folds.size_ratio, confidence)
        candidate["within_noise"] = test.p_value >= 1 - confidence
    return candidate


def _fold_result(
    context: Context, deciding_metric: str, fold: Fold, tally: Tally | None, is_by_rule: bool
) -> FoldResult:
    if tally is None:
        return {"name": fold.name, "rows": len(fold.held_out), "metrics": {}}
    if not tally.confusion.total:
        return {"name": fold.name, "rows": tally.confusion.rows, "metrics": {}}
    brief = [name for name in BRIEF if not (name == "f1_macro" and context.classes.is_binary)]
    metrics = [METRICS[name] for name in dict.fromkeys([deciding_metric, *brief])]
    estimates = {
        metric.name: estimate(context, metric.overall(tally), tally)
        for metric in metrics
        if not metric.unmet(tally.task)
    }
    for name, figure in estimates.items():
        if is_by_rule and depends_on_threshold(name) and "method" in figure:
            figure["method"] += AT_SETTLED_THRESHOLD
    return {"name": fold.name, "rows": tally.confusion.rows, "metrics": estimates}


def _roc_heights(tally: Tally) -> Array | None:
    """Return the ROC curve at fixed false positive rates; for many classes, the mean of each against the rest."""
    task = tally.task
    if task.kind is None or task.classes > _MOST_CLASSES_FOR_CURVES:
        return None
    codes = [task.positive_class] if task.is_binary else range(task.classes)
    rankings = (tally.ranking(code) for code in codes)
    heights = [
        curves.height(_FALSE_POSITIVE_RATES, curves.roc(ranking, 100)) for ranking in rankings if ranking.has_both
    ]
    return np.mean(heights, axis=0) if heights else None


def _fold_curves(heights: list[Array]) -> FoldCurves:
    return {
        "x": drawn(_FALSE_POSITIVE_RATES),
        "folds": [drawn(height) for height in heights[:_MOST_CURVES]],
        "mean": drawn(np.mean(heights, axis=0)),
    }


def _fold_failed(validation: CrossValidation) -> Iterator[Finding]:
    failures = [trial.failure for trial in validation.trials if trial.failure]
    if not failures:
        return
    if len(validation.trials) > 1:
        effect = f"{len(failures)} of {len(validation.trials)} candidates were left out of the choice"
    else:
        effect = "Cross-validation has no mean"
    yield warning("fold_failed", f"{effect}: {failures[0]}. Mend the cause, or use fewer folds.")


def _class_too_rare(context: Context, validation: CrossValidation) -> Iterator[Finding]:
    actual, names = validation.scorer.truth.actual, context.classes.names
    counts = np.array([np.bincount(actual[fold.held_out], minlength=len(names)) for fold in validation.folds.folds])
    in_some_folds_only = (counts.min(axis=0) == 0) & (counts.max(axis=0) > 0)
    if rare := [names[code] for code in np.flatnonzero(in_some_folds_only)]:
        yield warning(
            "class_too_rare",
            f"Some folds have no row of {shown_classes(context, rare)}, so their scores leave that class out and are "
            "not alike. Use fewer folds, or get more rows of it.",
        )


def _unstable_folds(statistics: list[Statistic], name: str) -> Iterator[Finding]:
    """Cochran's test of the folds' spread against the sampling variance of a fold of their size."""
    values, metric = np.array([statistic.value for statistic in statistics]), METRICS[name]
    scale = abs(values.mean()) if name == "expected_cost" else 1.0
    if values.std() < _UNSTABLE_SPREAD * scale:
        return
    from scipy.special import chdtrc

    sampling_variance = np.mean([statistic.variance for statistic in statistics])
    if sampling_variance <= 0:
        return
    p_value = chdtrc(len(values) - 1, len(values) * values.var() / sampling_variance)
    if p_value < _UNSTABLE_LEVEL:
        yield warning(
            "unstable_folds",
            f"Across folds, {in_sentence(metric.label)} runs from {number(values.min(), metric.percent)} to "
            f"{number(values.max(), metric.percent)}, more than their size explains. The result depends on which rows "
            "the model sees; look for drift or unlike groups, or try a simpler model.",
        )
