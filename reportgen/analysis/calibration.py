"""Whether the probabilities can be read as chances."""

from reportgen.core.cases import ModelCases
from reportgen.core.context import Context
from reportgen.findings import Finding, warning
from reportgen.results.estimates import Evaluation, value_in
from reportgen.wording import amount, decimal

_LEAST_SLOPE, _MOST_SLOPE = 0.8, 1.25
_MOST_INTERCEPT = 0.2
_MOST_ECE = 0.05
_TWO_TESTS = 1.25  # the slope and the intercept are both tested, so each one's interval is stretched by this much


def check(context: Context, model: ModelCases, test: Evaluation) -> list[Finding]:
    """Return a warning if the probabilities are off by an amount that matters, and by more than noise."""
    faults = _faults(test, context.classes.is_binary)
    if not faults:
        return []
    sentences = [f"The probabilities are {' and '.join(faults)}."]
    if context.spec.named_models[model.name].resample:
        sentences.append("Resampling does this.")
    sentences.append("Do not read them as chances until the model is recalibrated on other rows.")
    return [warning("miscalibrated", " ".join(sentences))]


def _faults(test: Evaluation, is_binary: bool) -> list[str]:
    """Return each way in which the probabilities are clearly off, as a phrase.

    ECE speaks when the fit finds nothing: there is no fit for many classes, nor a slope for scores that separate two.
    """
    if of_fit := [fault for fault in (_intercept_fault(test), _slope_fault(test)) if fault]:
        return of_fit
    error = _clear_error(test)
    if error is None:
        return []
    gap = f"off by {amount(error, True)} on average"
    return [gap if is_binary else f"{gap} for the top class"]


def _clearly_off(test: Evaluation, metric: str, ideal: float) -> float | None:
    """Return the metric's value if noise does not explain its distance from the ideal."""
    value = value_in(test, metric)
    if value is None:
        return None
    limit_towards_ideal = test["metrics"][metric]["low" if value > ideal else "high"]
    return value if abs(value - ideal) > _TWO_TESTS * abs(value - limit_towards_ideal) else None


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


def _clear_error(test: Evaluation) -> float | None:
    """Return the ECE if it is clearly large, and more than chance gives a calibrated model."""
    error = value_in(test, "ece")
    if error is None:
        return None
    estimate = test["metrics"]["ece"]
    return error if estimate["low"] > _MOST_ECE and error > estimate["noise_ceiling"] else None
