"""Whether the probabilities can be read as chances."""

from reportgen.core.cases import ModelCases
from reportgen.core.context import Context
from reportgen.findings import Finding, warning
from reportgen.results.estimates import Evaluation, value_in
from reportgen.wording import decimal

_LEAST_SLOPE, _MOST_SLOPE = 0.8, 1.25
_MOST_INTERCEPT = 0.2
_MOST_ECE = 0.05
_TWO_TESTS = 1.25  # the slope and the intercept are both tested, so each must be off by this many half-widths


def check(context: Context, model: ModelCases, test: Evaluation) -> list[Finding]:
    """Return a warning if the probabilities are off by an amount that matters, and by more than noise."""
    if context.classes.is_binary:
        faults = [fault for fault in (_intercept_fault(test), _slope_fault(test)) if fault]
    else:
        faults = [fault for fault in (_top_class_fault(test),) if fault]
    if not faults:
        return []
    sentences = [f"The probabilities are {' and '.join(faults)}."]
    if context.spec.named_models[model.name].resample:
        sentences.append("Resampling does this.")
    sentences.append("Do not read them as chances until the model is recalibrated on other rows.")
    return [warning("miscalibrated", " ".join(sentences))]


def _clearly_off(test: Evaluation, metric: str, ideal: float) -> float | None:
    """Return the metric's value if noise does not explain its distance from the ideal."""
    value = value_in(test, metric)
    if value is None:
        return None
    half_width = (test["metrics"][metric]["high"] - test["metrics"][metric]["low"]) / 2
    return value if abs(value - ideal) > _TWO_TESTS * half_width else None


def _intercept_fault(test: Evaluation) -> str | None:
    intercept = _clearly_off(test, "calibration_intercept", ideal=0)
    if intercept is None or abs(intercept) <= _MOST_INTERCEPT:
        return None
    side = "low" if intercept > 0 else "high"
    return f"too {side} on the whole (intercept {decimal(intercept, 2)}, where 0 is ideal)"


def _slope_fault(test: Evaluation) -> str | None:
    slope = _clearly_off(test, "calibration_slope", ideal=1)
    if slope is None or _LEAST_SLOPE <= slope <= _MOST_SLOPE:
        return None
    if slope > 1:
        fault = "too timid"
    elif test["metrics"]["calibration_slope"]["high"] < 0:
        fault = "reversed"
    else:
        fault = "too extreme"
    return f"{fault} (slope {decimal(slope, 2)}, where 1 is ideal)"


def _top_class_fault(test: Evaluation) -> str | None:
    error = value_in(test, "ece")
    if error is None or test["metrics"]["ece"]["low"] <= _MOST_ECE:
        return None
    return f"off by {100 * error:.0f} points on average for the top class"
