"""A model's `threshold` key: a number, or a rule for choosing one."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from reportgen.errors import quoted
from reportgen.spec.values import lowered, metric_name, to_number
from reportgen.stats.metrics import METRICS


@dataclass(frozen=True)
class BoundSpec:
    """A limit that a threshold must keep to, such as `recall_at_least: 0.9`."""

    metric: str
    at_least: bool  # else at most
    value: float


@dataclass(frozen=True)
class ThresholdRule:
    """Among the thresholds within `bounds`, take the one that is best for `goal`."""

    bounds: tuple[BoundSpec, ...]
    goal: str | None
    as_written: dict[str, float | str]


def _threshold_metric(given: Any) -> str:
    name = metric_name(given)
    if METRICS[name].at_thresholds is None:
        raise ValueError(f"a threshold cannot be chosen by {name}. Try f1, youden, recall, precision or expected_cost.")
    return name


def _goal(verb: str, given: Any) -> str:
    if lowered(given) == "youden":
        name = "youden"
        best: float | None = math.inf
    else:
        name = _threshold_metric(given)
        best = METRICS[name].best
    sought = math.inf if verb == "maximize" else -math.inf
    if best != sought:
        raise ValueError(f"to {verb} {name} would not pick a good threshold ({name} runs the other way, or neither).")
    return name


def _threshold(given: Any) -> float | ThresholdRule:
    if not isinstance(given, dict):
        return float(to_number(given))
    bounds, goals = [], []
    written: dict[str, float | str] = {}
    for key, value in given.items():
        metric, _, side = str(key).rpartition("_at_")
        if key in ("maximize", "minimize"):
            goals.append(_goal(key, value))
            written[str(key)] = goals[-1]
        elif metric and side in ("least", "most"):
            bounds.append(BoundSpec(_threshold_metric(metric), side == "least", to_number(value)))
            written[str(key)] = bounds[-1].value
        else:
            raise ValueError(f"{quoted(key)} is no rule. Use METRIC_at_least, METRIC_at_most, maximize or minimize.")
    if len(goals) > 1 or not given:
        raise ValueError("give a number or one rule, such as {maximize: f1} or {recall_at_least: 0.9}.")
    return ThresholdRule(tuple(bounds), goals[0] if goals else None, written)


ThresholdField = Annotated[
    Any,
    PlainValidator(_threshold, json_schema_input_type=float | dict[str, float | str]),
    PlainSerializer(lambda value: getattr(value, "as_written", value)),
]
