"""Outputs that are probably not what the spec takes them for: inverted, mere labels, or the target itself."""

import numpy as np

from reportgen.core.cases import ModelCases
from reportgen.core.context import Context
from reportgen.findings import Finding, note, warning
from reportgen.results.estimates import Evaluation, value_in
from reportgen.stats.metrics import METRICS
from reportgen.stats.ranking import Side
from reportgen.stats.sample import Array
from reportgen.stats.tally import Tally
from reportgen.wording import counted, number, with_range

_INVERTED_AUC = 0.45
_POOLING_PULLS = 5  # tuned on logistic regressions without signal, in five folds and leaving one row out
_LEAST_PROBABILITY = 1e-12
_GLANCED_ROWS = 100
_PERFECT_BALANCED_ACCURACY = 0.999
_PERFECT_AUC = 0.9999
_ENOUGH_ROWS = 200


def check(context: Context, model: ModelCases, test: Evaluation) -> list[Finding]:
    """Return the findings on a model whose evaluation on the test rows is `test`."""
    tally = model.test.tally
    findings = [*_inverted_scores(tally, test), *_too_good(tally, test)]
    if context.spec.named_models[model.name].has_columns:
        findings += _scores_are_labels(tally)
    return findings


def _inverted_scores(tally: Tally, test: Evaluation) -> list[Finding]:
    if value_in(test, "roc_auc") is None:
        return []
    auc = test["metrics"]["roc_auc"]
    if auc["high"] >= _INVERTED_AUC or _pooling_explains_it(tally):
        return []
    text = (
        f"The scores run the wrong way: ROC AUC is {with_range(auc, False)}, below a coin toss. They probably "
        "belong to another class; check `positive` and the score columns. Nothing was flipped."
    )
    return [warning("inverted_scores", text)]


def _pooling_explains_it(tally: Tally) -> bool:
    """Return whether the classes' scores are as close as those of pooled folds without signal.

    To hold a row out pulls the fit's log-odds away from its class, by about 1 / (rows * p * (1 - p)). With no signal
    that pull alone orders the rows, so the AUC can be anything down to 0 (Parker, Günter and Bedo 2007).
    """
    if not tally.task.has_probabilities:
        return False
    label = int(tally.confusion.margins.actual.argmax())
    if tally.task.is_binary:
        label = tally.task.positive_class
    ranking = tally.ranking(label)
    gap = _mean_log_odds(ranking.negatives, tally) - _mean_log_odds(ranking.positives, tally)
    return bool(abs(gap) < _POOLING_PULLS / tally.confusion.sizes_of(label).paired)


def _mean_log_odds(side: Side, tally: Tally) -> float:
    chances = np.clip(tally.task.probability(side.scores.astype(float)), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return float(np.average(np.log(chances / (1 - chances)), weights=side.weights()))


def _too_good(tally: Tally, test: Evaluation) -> list[Finding]:
    limits = {"balanced_accuracy": _PERFECT_BALANCED_ACCURACY}
    if tally.task.is_binary:  # one of many classes is easily told from most others
        limits["roc_auc"] = _PERFECT_AUC
    perfect = [name for name, limit in limits.items() if (value_in(test, name) or 0) >= limit]
    class_rows = tally.confusion.class_rows[tally.confusion.class_rows > 0]
    rows_if_even = len(class_rows) ** 2 / np.sum(1 / class_rows)
    if not perfect or len(class_rows) < 2 or rows_if_even < _ENOUGH_ROWS:
        return []
    metric = METRICS[perfect[0]]
    text = (
        f"{metric.label} is {number(value_in(test, metric.name) or 0, metric.percent)} on "
        f"{counted(test['rows'], 'test row')}, which real tasks seldom allow. Check that the model was not fitted on "
        "these rows, that `target` holds the true classes and not a prediction, and that no feature was recorded "
        "after the outcome. Then try it on rows gathered since it was made."
    )
    return [warning("too_good", text)]


def _are_labels(scores: Array) -> bool:
    return bool(((scores == 0) | (scores == 1)).all())


def _scores_are_labels(tally: Tally) -> list[Finding]:
    if tally.task.kind is None:
        return []
    rows = tally.sample
    if rows is not None and rows.scores is not None and not _are_labels(rows.scores[..., :_GLANCED_ROWS]):
        return []  # which spares ranking each class again
    if not all(_are_labels(side.scores) for label in tally.ranked_labels for side in tally.ranking(label).sides):
        return []
    text = (
        "The scores are all 0 or 1, so they are labels: the curves have one point, and AUC, log loss and calibration "
        "say little. Save the model's probabilities, or give its labels as `prediction`."
    )
    return [note("scores_are_labels", text)]
