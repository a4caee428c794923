"""Put a judged gate into words. A pooled segment counts, but neither its name nor its figure is given."""

from reportgen.analysis.gates.checks import GateCheck
from reportgen.analysis.gates.judging import (
    TOLERANCE,
    AgainstLimit,
    AgainstReference,
    GateJudgement,
    NoValue,
    SubjectJudgement,
    WithinNoise,
)
from reportgen.analysis.plain_words import Names, capitalised, rate_clause
from reportgen.results.report import GateResult
from reportgen.wording import counted, exact, in_sentence, joined, named, number, percent


def result_of(judgement: GateJudgement, names: Names) -> GateResult:
    """Return whether the gate passed, what it requires, and what was seen."""
    check, failures = judgement.check, judgement.failures
    public = [item for item in failures or judgement.subjects if not check.is_secret(item.subject)]
    requirement = _requirement(check, names)
    clauses = [requirement]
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
    if check.skipped_rows:
        share = check.skipped_rows / (check.skipped_rows + sum(segment.size for segment in check.segments))
        clauses.append(f"smaller values, which hold {percent(share)} of the test rows, were not checked")
    result: GateResult = {"passed": not failures, "name": requirement, "text": "; ".join(clauses) + "."}
    if failures:
        result["in_plain_words"] = _in_plain_words(check, (public or failures)[0], names)
    if judgement.rivals_outside:
        result["rivals_outside"] = judgement.rivals_outside
    return result


def _in_plain_words(check: GateCheck, failure: SubjectJudgement, names: Names) -> str:
    """Return the worst failure as a sentence, in counts of cases where the metric has such a form."""
    label = in_sentence(check.metric.label)
    if check.label is not None:
        label += f" for {names.quoted(check.label)}"
    if check.is_secret(failure.subject):
        return f"Its {label} is outside the limit in a value of {check.slice_name} that has too few rows to be named."
    counts = rate_clause(check.spec.metric, failure.evaluation, check.label, names)
    match failure.reading:
        case NoValue(reason):
            clause = f"its {label} cannot be measured: {reason}"
        case AgainstLimit() as reading:
            limit = f"at {'least' if reading.is_minimum else 'most'} {_limit(reading.limit, check.metric.percent, '%')}"
            figure = f"its {label} is {_against_limit(check, reading)}, and must be {limit}"
            clause = figure if counts is None else f"{counts}: {figure}"
        case _:
            figure = f"its {label} is {_seen(check, failure)}"
            clause = figure if counts is None else f"{counts}: {figure}"
    if failure.subject is not None:
        where = joined([f"{condition.column} is {named(condition.value)}" for condition in failure.subject.conditions])
        clause = f"where {where}, {clause}"
    return capitalised(clause) + "."


def _requirement(check: GateCheck, names: Names) -> str:
    gate, as_percent = check.spec, check.metric.percent
    subject = check.metric.label
    if check.label is not None:
        subject += f" for {names.quoted(check.label)}"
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
        unit = " point" if exact(100 * gate.max_regression) == "1" else " points"
        limits.append(f"at most {_limit(gate.max_regression, as_percent, unit)} worse")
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
        case WithinNoise(value, limit, ceiling):
            figure, most = _beside(value, limit, check.metric.percent), number(ceiling, check.metric.percent)
            return f"{figure}, but on so few rows chance alone gives a sound model up to {most}"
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
