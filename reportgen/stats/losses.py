"""Metrics that are a mean over rows: log loss, the Brier score and top-k accuracy."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from reportgen.stats.intervals import Influence, Interval, Statistic, unseen_share
from reportgen.stats.ratio import Ratio
from reportgen.stats.sample import Array, Sample, Task

EPSILON = float(np.finfo(np.float64).eps)
# Half, as in Jeffreys' interval for a count. Tuned: a whole one covered 99% on 100 rows of a calibrated model.
_IMAGINED_ERRORS = 0.5
_MOST_SPREAD = 2 / 3  # a gamma shape of 1/4, below which the cube root no longer approximates it


def _score_of_actual(sample: Sample, task: Task) -> Array:
    """Return what each row's actual class was given."""
    assert sample.scores is not None
    if not task.is_binary:
        return sample.scores[sample.actual, np.arange(len(sample))]
    is_negative = sample.actual != task.positive_class
    if task.kind == "logit":
        return task.probability(np.where(is_negative, -sample.scores, sample.scores))
    return np.abs(is_negative - sample.scores)  # 1 - score for a negative, without a branch


def _log_loss(sample: Sample, task: Task) -> Array:
    return -np.log(np.clip(_score_of_actual(sample, task), EPSILON, 1 - EPSILON))


def _brier(sample: Sample, task: Task) -> Array:
    """Brier (1950), summed over the classes. With two it is halved, as is usual."""
    of_actual = _score_of_actual(sample, task)
    if task.is_binary:
        return (1 - of_actual) ** 2
    assert sample.scores is not None
    return np.maximum(np.einsum("kn,kn->n", sample.scores, sample.scores) - 2 * of_actual + 1, 0)


def _doubt(sample: Sample, task: Task) -> Array:
    """Return the probability that each row leaves to the classes other than its likeliest."""
    assert sample.scores is not None
    if not task.is_binary:
        return 1 - sample.scores.max(axis=0)
    if task.kind == "logit":
        return task.probability(-np.abs(sample.scores))
    return np.minimum(sample.scores, 1 - sample.scores)


def _log_loss_if_wrong(sample: Sample, task: Task) -> Array:
    return -np.log(np.maximum(_doubt(sample, task), EPSILON))


def _brier_if_wrong(sample: Sample, task: Task) -> Array:
    squared_error = (1 - _doubt(sample, task)) ** 2
    return squared_error if task.is_binary else 2 * squared_error


def _is_in_top(places: int, sample: Sample, task: Task) -> Array:
    assert sample.scores is not None
    of_actual, ahead = _score_of_actual(sample, task), np.zeros(len(sample), np.int32)
    for label, scores in enumerate(sample.scores):
        # A tie goes to the later class, as in scikit-learn.
        ahead += (scores > of_actual) | ((scores == of_actual) & (label > sample.actual))
    return (ahead < places).astype(float)


# Each returns an array of shape (rows,).
PER_ROW: dict[str, Callable[[Sample, Task], Array]] = {
    "log_loss": _log_loss,
    "brier": _brier,
    "log_loss_if_wrong": _log_loss_if_wrong,
    "brier_if_wrong": _brier_if_wrong,
    "top_3_accuracy": partial(_is_in_top, 3),
    "top_5_accuracy": partial(_is_in_top, 5),
}
# By loss: what a row would lose if its likeliest class were wrong, and all its doubt lay on the right one.
IF_WRONG = {"log_loss": "log_loss_if_wrong", "brier": "brier_if_wrong"}


def names_for(task: Task) -> list[str]:
    """Return the keys of `PER_ROW` that the task's scores allow."""
    names = []
    if task.has_probabilities:
        names += [*IF_WRONG, *IF_WRONG.values()]
    if task.kind is not None and not task.is_binary:
        names += ["top_3_accuracy", "top_5_accuracy"]
    return names


def mean_loss(ratio: Ratio, if_wrong: Ratio, influence: Influence, ceiling: float) -> Statistic:
    """Return a mean loss. The lower limit is normal on the log scale, and the upper one a gamma quantile.

    A mean loss can rest on errors so rare that the sample has none. So the upper limit imagines a further error, as
    Fay and Feuer (1997) do for a weighted sum of counts. `if_wrong` is the mean of what each row would then lose.
    """
    mean, size = ratio.value, ratio.size
    rows_differ = ratio.variance > 1e-12 * mean**2 / size
    variance = ratio.variance if rows_differ else 1 / size**2  # imagine one more row that loses 1
    # Each row's loss is weighted by itself, so the surest answers set the error's size, but no single one does.
    error = if_wrong.top_top / if_wrong.top_bottom / if_wrong.size if if_wrong.top_bottom > 0 else 0.0

    def limits(z: float) -> Interval:
        low = mean * math.exp(-z * math.sqrt(variance) / mean) if mean > 0 else 0.0
        high = _gamma_quantile(mean + _IMAGINED_ERRORS * error, variance + _IMAGINED_ERRORS * error**2, z)
        return Interval(low, min(max(high, unseen_share(size, z)), ceiling))

    return Statistic(mean, variance, size, "log scale below, gamma above", limits, influence)


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """Return the quantile of a gamma distribution at a normal score, by Wilson and Hilferty's cube root."""
    if mean <= 0:
        return 0.0
    spread = min(math.sqrt(variance) / mean / 3, _MOST_SPREAD)
    return mean * max(1 - spread**2 + z * spread, 0) ** 3
