"""The difference between two estimates, and what it says of which is better."""

from collections.abc import Mapping

from reportgen.results.estimates import Difference, Estimate, Outcome
from reportgen.stats.intervals import critical, difference_limits, two_sided_p
from reportgen.stats.metrics import Metric
from reportgen.stats.paired import PairedTest


def paired_result(test: PairedTest) -> Difference:
    """Return a paired test as the results hold it."""
    return {
        "value": float(test.value),
        "low": float(test.low),
        "high": float(test.high),
        "method": test.method,
        "p_value": test.p_value,
        "detectable": test.detectable,
    }


def p_value_of(difference: Difference, confidence: float) -> float:
    """Return a defined difference's p-value or, if it has no test, the one that its interval implies."""
    if (p_value := difference.get("p_value")) is not None:
        return p_value
    if not (value := difference["value"]):
        return 1.0
    reach_towards_0 = value - difference["low"] if value > 0 else difference["high"] - value
    return two_sided_p(critical(confidence) * value / reach_towards_0) if reach_towards_0 else 0.0


def unpaired(first: Estimate, second: Estimate, reason: str) -> Difference:
    """Return the first less the second from their intervals alone (Newcombe), with the `reason` for having no test."""
    if first["value"] is None or second["value"] is None:
        return {"value": None, "reason": first.get("reason") or second["reason"], "p_value": None}
    low, high = difference_limits(
        (first["value"], first["low"], first["high"]), (second["value"], second["low"], second["high"])
    )
    value = first["value"] - second["value"]
    return {"value": value, "low": low, "high": high, "method": "Newcombe, unpaired", "p_value": None, "reason": reason}


def clear_outcome(metric: Metric, value: float, other: float) -> Outcome:
    """Return what a clear difference makes `value`, beside `other`."""
    if metric.best is None:
        return "different"
    if min(value, other) < metric.best < max(value, other):
        return "different"  # on opposite sides of the ideal, a clear difference does not show which is nearer
    return "better" if metric.merit(value) > metric.merit(other) else "worse"


def deciding_metric(differences: Mapping[str, Difference]) -> str:
    """Return cost, if there are costs; else the ranking, which no threshold colours; else accuracy."""
    defined = [name for name, difference in differences.items() if difference["value"] is not None]
    return next(name for name in ("expected_cost", "roc_auc", "accuracy") if name in defined)
