"""Put a judged gate into words. A pooled segment counts, but neither its name nor its figure is given."""

from reportgen.analysis.gates.checks import GateCheck
from reportgen.analysis.gates.judging import (
    TOLERANCE,
    AgainstLimit,
    AgainstReference,
    GateJudgement,
    NoValue,
    SubjectJudgement,
)
from reportgen.results.report import GateResult
from reportgen.wording import counted, exact, joined, named


def result_of(judgement: GateJudgement) -> GateResult:
    """Return whether the gate passed, what it requires, and what was seen."""
    check, failures = judgement.check, judgement.failures
    public = [item for item in failures or judgement.subjects if not check.is_secret(item.subject)]
    clauses = [_requirement(check)]
    if public and len(check.subjects) == 1:
        clauses.append(f"it is {_seen(check, public[0])}")
    elif public and failures:
        clauses.append("it is " + joined([_seen_there(check, item) for item in public], most=4))
    elif public:
        closest = "the closest shown" if len(public) < len(judgement.subjects) else "the closest"
        clauses.append(f"{closest} is {_seen_there(check, public[0])}")
    if len(failures) > len(public):
        clauses.append(
            f"it fails in {counted(len(failures) - len(public), 'unnamed value')} of under {check.least_rows:,} "
            f"rows, which a min_rows of {check.least_rows} would skip"
        )
    if judgement.uncompared:
        clauses.append(f"{counted(judgement.uncompared, 'value')} had too few rows in the baseline to be compared")
    return {"passed": not failures, "name": _requirement(check), "text": "; ".join(clauses) + "."}


def _requirement(check: GateCheck) -> str:
    gate, as_percent = check.spec, check.metric.percent
    subject = check.metric.label
    if check.label is not None:
        subject += f" for {named(check.label)}"
    if check.covers_each_value:
        subject += f" in each {check.slice_name}"
        if gate.min_rows > 1:
            subject += f" with {gate.min_rows:,} rows or more"
    elif check.segments:
        subject += f" where {check.slice_name} is {named(check.segments[0].name)}"
    limits = []
    if gate.min is not None:
        limits.append(f"at least {_limit(gate.min, as_percent, '%')}")
    if gate.max is not None:
        limits.append(f"at most {_limit(gate.max, as_percent, '%')}")
    if gate.max_regression:
        limits.append(f"at most {_limit(gate.max_regression, as_percent, ' points')} worse")
    elif gate.max_regression is not None:
        limits.append("no worse")
    requirement = f"{subject} must be {' and '.join(limits)}"
    return f"{requirement}, over its whole interval" if gate.bound == "interval" else requirement


def _limit(limit: float, as_percent: bool, unit: str) -> str:
    return exact(100 * limit) + unit if as_percent else exact(limit)


def _beside(value: float, limit: float, as_percent: bool, unit: str = "%") -> str:
    """Return a figure with enough digits to show on which side of the limit it falls."""
    scale, digits = (100, 1) if as_percent else (1, 3)
    gap = value - limit
    while digits < 10 and abs(gap) > TOLERANCE and (round(value * scale, digits) - limit * scale) * gap <= TOLERANCE:
        digits += 1
    figure = f"{value * scale:.{digits}f}".replace("-", "−")
    return figure + unit if as_percent else figure


def _seen_there(check: GateCheck, judgement: SubjectJudgement) -> str:
    assert judgement.subject is not None
    return f"{_seen(check, judgement)} in {named(judgement.subject.name)}"


def _seen(check: GateCheck, judgement: SubjectJudgement) -> str:
    match judgement.reading:
        case NoValue(reason):
            return f"undefined ({reason})"
        case AgainstLimit() as reading:
            return _against_limit(check, reading)
        case AgainstReference() as reading:
            return _against_reference(check, reading)


def _against_limit(check: GateCheck, reading: AgainstLimit) -> str:
    value = _beside(reading.value, reading.limit, check.metric.percent)
    if check.spec.bound == "value":
        return value
    end = _beside(reading.judged, reading.limit, check.metric.percent)
    return f"{value}, and may be as {'low' if reading.is_minimum else 'high'} as {end}"


def _against_reference(check: GateCheck, reading: AgainstReference) -> str:
    reference = "the baseline" if reading.model is None else named(reading.model)
    if reading.loss is None:
        return f"undefined for {reference}"
    if abs(reading.loss) <= TOLERANCE:
        return f"the same as {reference}"
    if reading.loss > 0:
        change = f"{_beside(reading.loss, reading.allowed, check.metric.percent, ' points')} worse"
    else:
        change = f"{_beside(-reading.loss, 0, check.metric.percent, ' points')} better"
    return f"at worst {change} than {reference}" if check.spec.bound == "interval" else f"{change} than {reference}"
