"""Metrics that are a mean over rows: log loss, the Brier score and top-k accuracy."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from reportgen.stats.intervals import Influence, Interval, Statistic, unseen_share
from reportgen.stats.ratio import Ratio
from reportgen.stats.sample import Array, Sample, Task

EPSILON = float(np.finfo(np.float64).eps)
_FARTHEST_REACH = 1.5  # tuned: the most that an interval reaches down, on the log scale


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
    "top_3_accuracy": partial(_is_in_top, 3),
    "top_5_accuracy": partial(_is_in_top, 5),
}


def names_for(task: Task) -> list[str]:
    """Return the keys of `PER_ROW` that the task's scores allow."""
    names = []
    if task.has_probabilities:
        names += ["log_loss", "brier"]
    if task.kind is not None and not task.is_binary:
        names += ["top_3_accuracy", "top_5_accuracy"]
    return names


def mean_loss(ratio: Ratio, influence: Influence, ceiling: float) -> Statistic:
    """Return a mean loss with a normal interval on the log scale.

    Losses have a long upper tail, so the interval reaches further up. That, and the variance's inflation, are tuned.
    """
    mean, size = ratio.value, ratio.size
    rows_differ = ratio.variance > 1e-12 * mean**2 / size
    variance = ratio.variance if rows_differ else 1 / size**2  # imagine one more row that loses 1
    variance *= 1 + 1 / size

    def limits(z: float) -> Interval:
        reach = min(z * math.sqrt(variance) / mean, _FARTHEST_REACH) if mean else 0.0
        high = max(mean * math.exp(reach + reach**2 / 2), unseen_share(size, z))
        return Interval(mean * math.exp(-reach), min(high, ceiling))

    return Statistic(mean, variance, size, "normal, log scale", limits, influence)
