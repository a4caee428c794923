"""How far a baseline, which was tested on its own rows at its own costs, can be set beside today's model."""

import math

from reportgen.analysis.constant import classes_present
from reportgen.results.comparison import Baseline
from reportgen.results.estimates import Evaluation
from reportgen.results.model import ModelResults
from reportgen.stats.intervals import two_sided_p
from reportgen.stats.metrics import METRICS

_MIX_LEVEL = 0.01


def has_another_mix(baseline: Baseline, test: Evaluation) -> bool:
    """Return whether some class's share of the rows has clearly changed, by a z test with Bonferroni's correction."""
    earlier, rows_then, rows_now = baseline.get("supports", {}), baseline["test"]["rows"], test["rows"]
    for label, support_then in earlier.items():
        support_now = test["per_class"][label]["support"] if label in test["per_class"] else 0
        pooled = (support_then + support_now) / (rows_then + rows_now)
        variance = pooled * (1 - pooled) * (1 / rows_then + 1 / rows_now)
        gap = support_now / rows_now - support_then / rows_then
        if variance > 0 and two_sided_p(gap / math.sqrt(variance)) < _MIX_LEVEL / len(earlier):
            return True
    return False


def beats_constant(baseline: Baseline, reviewed: ModelResults) -> bool:
    """Return whether it clearly beats today's constant answer: in balanced accuracy, if nothing else compares."""
    metrics, constants = baseline["test"]["metrics"], reviewed["constant"]["values"]
    if has_another_mix(baseline, reviewed["test"]) or not constants.keys() <= metrics.keys():
        constants = {"balanced_accuracy": 1 / classes_present(reviewed["test"])}
    for name, constant in constants.items():
        estimate, merit = metrics[name], METRICS[name].merit
        if estimate["value"] is not None and min(merit(estimate["low"]), merit(estimate["high"])) > merit(constant):
            return True
    return False
