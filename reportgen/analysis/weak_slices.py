"""The segments in which a model is clearly worse than in the rest of their slice."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.base import Analysis
from reportgen.analysis.slices import SliceResult
from reportgen.core.context import Context
from reportgen.findings import Finding, warning
from reportgen.results.model import WeakSlice, WeakSlicesBlock
from reportgen.stats.intervals import two_sided_p
from reportgen.stats.metrics import METRICS
from reportgen.stats.paired import holm
from reportgen.wording import in_sentence, named, number

_TWO_CLASS_METRICS = ("false_positive_rate", "false_negative_rate", "roc_auc")
_MANY_CLASS_METRICS = ("accuracy", "roc_auc")
_LEAST_ROWS = 10
_LEAST_GAP = 0.05
_LEVEL = 0.04


@dataclass(frozen=True)
class _Proportion:
    """A share, and the number of independent rows that would measure it as well."""

    share: float
    size: float


@dataclass(frozen=True)
class _Contrast:
    """One segment against the rest of its slice in one metric, with the one-sided p-value of its being worse."""

    slice_name: str
    metric: str
    segment: str
    value: float
    rest: float
    p_value: float


def analyse(context: Context, slice_results: list[SliceResult]) -> Analysis[WeakSlicesBlock]:
    """Return the weak segments, allowing for how many were examined, and a warning that names the clearest."""
    if not slice_results:
        return Analysis({})
    metrics = _TWO_CLASS_METRICS if context.classes.is_binary else _MANY_CLASS_METRICS
    contrasts = [contrast for result in slice_results for metric in metrics for contrast in _contrasts(result, metric)]
    weak = [
        WeakSlice(
            column=contrast.slice_name,
            metric=contrast.metric,
            slice=contrast.segment,
            value=contrast.value,
            rest=contrast.rest,
            p_value=contrast.p_value,
            p_adjusted=p_adjusted,
        )
        for contrast, p_adjusted in zip(contrasts, holm([contrast.p_value for contrast in contrasts]), strict=True)
        if p_adjusted < _LEVEL and abs(contrast.value - contrast.rest) >= _LEAST_GAP
    ]
    weak.sort(key=lambda item: (item["p_adjusted"], -abs(item["value"] - item["rest"])))
    examined = sum(len(result.segments) for result in slice_results)
    return Analysis({"weak_slices": weak}, [_finding(context, weak, examined)] if weak else [])


def _contrasts(result: SliceResult, metric: str) -> list[_Contrast]:
    statistics = result.statistics(metric)
    if len(statistics) < 2:
        return []
    values = np.array([statistic.value for statistic in statistics.values()])
    variances = np.array([statistic.variance for statistic in statistics.values()])
    sizes = np.array([statistic.size for statistic in statistics.values()])
    rest_sizes = sizes.sum() - sizes
    rest_values = np.clip(((sizes * values).sum() - sizes * values) / rest_sizes, 0, 1)
    binomial_sizes = np.divide(values * (1 - values), variances, out=sizes.copy(), where=variances > 0)
    if metric == "roc_auc":  # no larger than Hanley and McNeil's variance allows
        overall = float((sizes * values).sum() / sizes.sum())
        binomial_sizes = np.minimum(binomial_sizes, sizes * (1 + overall) / max(overall, 0.5))
    contrasts = []
    for index, name in enumerate(statistics):
        if min(sizes[index], rest_sizes[index]) < _LEAST_ROWS:
            continue
        segment = _Proportion(float(values[index]), binomial_sizes[index])
        rest = _Proportion(float(rest_values[index]), binomial_sizes.sum() - binomial_sizes[index])
        is_worse = METRICS[metric].merit(segment.share) < METRICS[metric].merit(rest.share)
        p_value = two_sided_p(_likelihood_score(segment, rest)) / 2 if is_worse else 1.0
        contrasts.append(_Contrast(result.name, metric, name, segment.share, rest.share, p_value))
    return contrasts


def _likelihood_score(first: _Proportion, second: _Proportion) -> float:
    """The root of the G statistic, with Yates' correction, which keeps small, skewed segments from alarming."""
    common = (first.share * first.size + second.share * second.size) / (first.size + second.size)
    deviance = 0.0
    for side in (first, second):
        gap = side.share - common
        share = side.share - math.copysign(min(0.5 / side.size, abs(gap)), gap)
        for seen, expected in ((share, common), (1 - share, 1 - common)):
            if seen > 0 and expected > 0:
                deviance += 2 * side.size * seen * math.log(seen / expected)
    return math.sqrt(max(deviance, 0))


def _in_words(context: Context, metric: str, figure: str) -> str:
    classes = context.classes
    if classes.positive is not None and metric == "false_positive_rate":
        return f"the model wrongly flags {figure} of the {classes.shown(classes.names[1 - classes.positive])} cases"
    if classes.positive is not None and metric == "false_negative_rate":
        return f"the model misses {figure} of the {classes.shown(classes.names[classes.positive])} cases"
    return f"the {in_sentence(METRICS[metric].label)} is {figure}"


def _finding(context: Context, weak: list[WeakSlice], examined: int) -> Finding:
    clearest, as_percent = weak[0], METRICS[weak[0]["metric"]].percent
    there = _in_words(context, clearest["metric"], number(clearest["value"], as_percent))
    sentences = [
        f"Where {clearest['column']} is {named(clearest['slice'])}, {there}, against "
        f"{number(clearest['rest'], as_percent)} elsewhere."
    ]
    if (segments := len({(item["column"], item["slice"]) for item in weak})) > 1:
        sentences.append(f"In all, {segments:,} of the {examined:,} slices are clearly worse in some way.")
    sentences.append("The overall figures hide this; check that it is acceptable.")
    return warning("weak_slice", " ".join(sentences))
