"""The difference between two estimates, and what it says of which is better."""

from collections.abc import Mapping

from reportgen.results.estimates import Difference, Estimate, Outcome
from reportgen.stats.intervals import difference_limits
from reportgen.stats.metrics import Metric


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
