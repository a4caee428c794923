"""Find the threshold that a rule such as `{recall_at_least: 0.9}` asks for."""

from functools import partial

import numpy as np

from reportgen.errors import InputError
from reportgen.spec.threshold import BoundSpec, ThresholdRule
from reportgen.stats import thresholds
from reportgen.stats.confusion import TP
from reportgen.stats.metrics import METRICS
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array, Task
from reportgen.wording import exact, in_sentence, number

_RISE_WITH_FLAGGING = ("recall", "npv", "selection_rate")
_TOLERANCE = 1e-12


def settle(rule: ThresholdRule, ranking: Ranking, task: Task, at: str, where: str) -> float:
    """Return the rule's threshold on the `where` rows, or refuse it and say how near those rows come."""
    if not ranking.has_both:
        raise InputError(f"{at}: the {where} rows hold one class only, so no threshold can be chosen. Hold back more.")
    (threshold,) = thresholds.best(thresholds.every_threshold(ranking, task), [partial(_merit, rule, task)])
    if threshold is not None:
        return threshold
    reached = [phrase for bound in rule.bounds if (phrase := _best_reached(bound, ranking, task))]
    raise InputError(
        f"{at}: no threshold can be found {purpose(rule)} on the {where} rows: "
        f"{'; '.join(reached) or 'it is undefined'}. Relax the rule, or improve the model."
    )


def purpose(rule: ThresholdRule) -> str:
    """Return the rule as a phrase, such as "for the highest F1 with recall of at least 90%"."""
    aims = [bound_phrase(bound.metric, bound.at_least, bound.value) for bound in rule.bounds]
    if rule.goal:
        extreme = "lowest" if "minimize" in rule.as_written else "highest"
        aims.insert(0, f"the {extreme} {_label(rule.goal)}")
    return "for " + " with ".join(aims)


def bound_phrase(metric: str, at_least: bool, value: float) -> str:
    """Return a bound as a phrase, such as "recall of at least 90%"."""
    limit = f"{100 * value:g}%" if METRICS[metric].percent else exact(value)
    return f"{_label(metric)} of at {'least' if at_least else 'most'} {limit}"


def _label(metric: str) -> str:
    return "Youden's J" if metric == "youden" else in_sentence(METRICS[metric].label)


def _is_met_by_flagging(bound: BoundSpec) -> bool:
    return bound.metric in _RISE_WITH_FLAGGING if bound.at_least else bound.metric == "false_negative_rate"


def _merit(rule: ThresholdRule, task: Task, levels: Array, outcomes: Array) -> Array:
    """Return how good each threshold is, with NaN where it breaks a bound."""
    if rule.goal:
        merit = thresholds.merit_of(rule.goal, task)(levels, outcomes)
    elif all(map(_is_met_by_flagging, rule.bounds)):
        merit = levels  # flag no more than the bounds need
    else:
        merit = np.where(outcomes[TP] > 0, outcomes[TP], np.nan)  # flagging nothing meets no bound worth setting
    for bound in rule.bounds:
        values = thresholds.metric_at(bound.metric, outcomes, task)
        margin = values - bound.value if bound.at_least else bound.value - values
        merit = np.where(margin >= -_TOLERANCE, merit, np.nan)
    return merit


def _best_reached(bound: BoundSpec, ranking: Ranking, task: Task) -> str | None:
    values = np.concatenate(
        [
            thresholds.metric_at(bound.metric, outcomes[:, outcomes[TP] > 0], task)
            for _, outcomes in thresholds.every_threshold(ranking, task)
        ]
    )
    best = np.fmax.reduce(values) if bound.at_least else np.fmin.reduce(values)
    if np.isnan(best):
        return None
    return f"{bound.metric} at best reaches {number(best, METRICS[bound.metric].percent)}"
