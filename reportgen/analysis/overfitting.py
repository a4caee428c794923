"""Whether a model does far better on the rows that it learnt from, and whether that harms it on new ones."""

import numpy as np

from reportgen.findings import Finding, note, warning
from reportgen.results.estimates import Evaluation, value_in
from reportgen.results.model import PerformanceBlock
from reportgen.stats.intervals import critical, wilson
from reportgen.stats.metrics import METRICS
from reportgen.stats.tally import TOP_LABEL, Tally
from reportgen.wording import amount, number

_LEAST_GAP = 0.05
_OVERCONFIDENCE = 1.5  # mistakes made, for each that the probabilities lead one to expect


def check(performance: PerformanceBlock, test_tally: Tally) -> list[Finding]:
    """Return a finding if a figure is clearly over 0.05 higher on the training rows: a warning if that does harm.

    The gap alone is no fault. A full-grown forest recalls every training row, and is often the worse for pruning.
    """
    if "train" not in performance:
        return []
    test = performance["test"]
    seen = _gap_in_words(performance["train"], test)
    if seen is None:
        return []
    if _is_no_better_than_guessing(test):
        harm = "on new rows it is not clearly better than guessing"
    elif _is_overconfident(test_tally):
        harm = "on new rows it is wrong far more often than its probabilities say"
    else:
        advice = (
            "Some models, such as forests, fit their training rows closely by design, and nothing here shows that it "
            "does harm. Trust only the test figures."
        )
        return [note("overfit", f"{seen} {advice}")]
    advice = "Trust only the test figures, and try a simpler model or more data."
    return [warning("overfit", f"{seen} The model has partly memorised its training rows: {harm}. {advice}")]


def _gap_in_words(train: Evaluation, test: Evaluation) -> str | None:
    for name in ("roc_auc", "balanced_accuracy"):
        seen, unseen = value_in(train, name), value_in(test, name)
        if seen is None or unseen is None:
            continue
        if seen - unseen > _LEAST_GAP and train["metrics"][name]["low"] > test["metrics"][name]["high"]:
            metric = METRICS[name]
            return (
                f"{metric.label} is {number(seen, metric.percent)} on the training rows but "
                f"{number(unseen, metric.percent)} on the test rows, {amount(seen - unseen, metric.percent)} lower."
            )
    return None


def _is_no_better_than_guessing(test: Evaluation) -> bool:
    if value_in(test, "roc_auc") is not None:
        return test["metrics"]["roc_auc"]["low"] <= 0.5
    classes = sum(1 for result in test["per_class"].values() if result["support"])
    return test["metrics"]["balanced_accuracy"]["low"] <= 1 / classes


def _is_overconfident(tally: Tally) -> bool:
    """Return whether the likeliest class is clearly wrong far more often than its probability says."""
    task = tally.task
    if not task.has_probabilities:
        return False
    ranking = tally.ranking(task.positive_class if task.is_binary else TOP_LABEL).mapped(task.probability)
    chances = np.concatenate([side.scores for side in ranking.sides])
    weights = np.concatenate([side.weights() for side in ranking.sides])
    if task.is_binary:
        _, false_alarms, misses, _ = ranking.outcomes(0.5)
        mistakes, chances = false_alarms + misses, np.maximum(chances, 1 - chances)
    else:
        mistakes = ranking.negatives.total
    expected_share = 1 - np.average(chances, weights=weights)
    effective_rows = ranking.total**2 / sum(side.total_square for side in ranking.sides)
    least_share = wilson(min(mistakes / ranking.total, 1.0), effective_rows, critical(0.95)).low
    return bool(least_share > _OVERCONFIDENCE * expected_share)
