"""Whether a threshold that nobody chose suits the spec's costs."""

from reportgen.findings import Finding, warning
from reportgen.results.model import ModelResults
from reportgen.wording import decimal, threshold_text

_MARGIN = 0.15  # the best threshold was picked on these very rows, which flatters it


def check(model: ModelResults) -> list[Finding]:
    """Return a warning if the threshold is untuned, and another would clearly cost less."""
    cheapest = model["curves"].get("candidates", {}).get("expected_cost")
    if cheapest is None or model["decision"]["by"] not in ("default", "model"):
        return []
    cost, least_cost = model["test"]["metrics"]["expected_cost"], cheapest["expected_cost"] or 0.0
    if least_cost >= cost["low"] - _MARGIN * abs(cost["low"]):
        return []
    text = (
        f"The threshold was not chosen for your costs. On these rows, {threshold_text(cheapest['threshold'])} "
        f"would cost {decimal(least_cost)} per case rather than {decimal(cost['value'] or 0)}. Set "
        "`threshold: {minimize: expected_cost}`."
    )
    return [warning("threshold_ignores_costs", text)]
