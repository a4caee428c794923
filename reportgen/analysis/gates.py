"""Gates: checked for sense before the work starts, and judged after it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reportgen import results as record
from reportgen.analysis.comparison import unpaired
from reportgen.analysis.evaluation import Context
from reportgen.analysis.pooling import OTHER
from reportgen.errors import InputError, quoted, suggestion
from reportgen.inputs.labels import meaning
from reportgen.results import Details, Results
from reportgen.spec.schema import Gate
from reportgen.stats.metrics import METRICS, Metric
from reportgen.stats.sample import ScoreKind
from reportgen.wording import counted, exact, joined, named

_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Check:
    """A gate with its class and slice values resolved."""

    gate: Gate
    at: str
    label: str | None
    column: str | None
    values: list[str]
    secret: frozenset[str]  # the values that the report pools, unless the spec itself names them
    least_rows: int

    @property
    def subjects(self) -> list[str | None]:
        """The slice values to judge; None is all rows."""
        return [*self.values] or [None]

    @property
    def metric(self) -> Metric:
        return METRICS[self.gate.metric]

    def estimate(self, model: Mapping[str, Any], value: str | None) -> Details | None:
        evaluation = model["test"] if value is None else model["slices"].get(self.column, {}).get(value, {})
        found = (
            evaluation.get("metrics", {}) if self.label is None else evaluation.get("per_class", {}).get(self.label, {})
        )
        if not found and evaluation.get("rows") and not evaluation.get("confusion", True):
            return evaluation["metrics"]["accuracy"]  # no weight, so every metric is undefined for one reason
        return found.get(self.gate.metric)

    def is_pooled_in(self, baseline: Details, value: str | None) -> bool:
        """Whether the baseline may have kept this value within `(other)` alone, so that it cannot be compared."""
        kept = baseline["slices"].get(self.column, {})
        return value is not None and OTHER in kept and (value not in kept or value == OTHER)


def resolve(
    context: Context, slice_rows: Mapping[tuple[str, ...], Mapping[str, float]], baseline: Details | None
) -> list[Check]:
    """`slice_rows` has the test rows of each value of each slice."""
    checks = []
    for index, gate in enumerate(context.spec.gates):
        at, words = context.loaded.at("gates", index), context.words
        label = None if gate.label is None else words.classes[words.require(gate.label, at, "the gate's `class`")]
        least_rows = context.loaded.least_slice_rows
        check = Check(gate, at, label, *_slice_values(gate, slice_rows, least_rows, at), least_rows)
        if gate.max_regression is not None and baseline is None and len(context.spec.named_models) < 2:
            raise InputError(
                f"{at}: `max_regression` has nothing to compare with. Pass --baseline OLD.html, or add a second "
                "model under `models`."
            )
        if gate.max_regression is not None and baseline is not None:
            comparable = [value for value in check.subjects if not check.is_pooled_in(baseline, value)]
            if not comparable:
                raise InputError(
                    f"{at}: the baseline has too few rows of these values of {quoted(check.column)} to keep their "
                    "results. Compare the two models under `models`, or lower `min_slice_rows` for both reports."
                )
            for value in comparable:
                if check.estimate(baseline, value) is None:
                    shown = "one of its rare values" if value in check.secret else quoted(value)
                    where = "" if value is None else f" where {check.column} is {shown}"
                    raise InputError(
                        f"{at}: the baseline has no comparable {gate.metric}{where}. Rebuild it with this spec."
                    )
        checks.append(check)
    return checks


def _slice_values(
    gate: Gate, slice_rows: Mapping[tuple[str, ...], Mapping[str, float]], least_rows: int, at: str
) -> tuple[str | None, list[str], frozenset[str]]:
    if gate.slice is None:
        return None, [], frozenset()
    asked = {column.casefold(): value for column, value in gate.slice.items()}
    columns = next(columns for columns in slice_rows if {column.casefold() for column in columns} == asked.keys())
    name, rows, wanted = " & ".join(columns), slice_rows[columns], [asked[column.casefold()] for column in columns]
    values, secret = list(rows), frozenset(value for value in rows if rows[value] < least_rows)
    if None not in wanted:
        text = " & ".join(map(str, wanted))
        alike = [value for value in rows if [*map(meaning, value.split(" & "))] == [*map(meaning, text.split(" & "))]]
        values = [text] if text in rows else alike
        if not values:
            hint = suggestion(text, [value for value in rows if value not in secret], "values shown")
            raise InputError(f"{at}: no test row has {quoted(text)} for {quoted(name)}. {hint}")
        secret = frozenset()
    elif any(wanted):
        raise InputError(f"{at}: give a value for every column of the gate's slice, or for none.")
    if not (large := [value for value in values if rows[value] >= gate.min_rows]):
        raise InputError(f"{at}: no such value of {quoted(name)} has {gate.min_rows:,} test rows. Lower `min_rows`.")
    return name, large, secret


def check_model(context: Context, checks: list[Check], name: str, kind: ScoreKind | None, has_baseline: bool) -> None:
    """Refuse a gate on a metric that this model will not have."""
    is_reviewed = name == next(iter(context.spec.named_models))
    for check in checks:
        applies = is_reviewed or (check.gate.max_regression is not None and not has_baseline)
        if applies and (need := check.metric.unmet(context.task(kind), per_class=check.label is not None)):
            remedy = (
                "Add `class:`, or use an average such as recall_macro."
                if need == "two classes" and check.metric.per_class
                else "Gate on another metric."
            )
            raise InputError(
                f"{check.at}: {check.metric.name} needs {need}, which the model {quoted(name)} does not have "
                f"here. {remedy}"
            )


def _shown(value: float, limit: float, as_percent: bool, unit: str = "%") -> str:
    """With enough digits to show on which side of the limit it falls."""
    scale, digits = (100, 1) if as_percent else (1, 3)
    while (
        digits < 10
        and abs(value - limit) > _TOLERANCE
        and (round(value * scale, digits) - limit * scale) * (value - limit) <= _TOLERANCE
    ):
        digits += 1
    return f"{value * scale:.{digits}f}{unit * as_percent}".replace("-", "−")


def _limit(limit: float, as_percent: bool, unit: str = "%") -> str:
    return exact(100 * limit) + unit if as_percent else exact(limit)


def _requirement(check: Check) -> str:
    gate, as_percent = check.gate, check.metric.percent
    subject = check.metric.label + (f" for {named(check.label)}" if check.label else "")
    if gate.slice and None in gate.slice.values():
        subject += f" in each {check.column}" + (f" with {gate.min_rows:,} rows or more" if gate.min_rows > 1 else "")
    elif gate.slice:
        subject += f" where {check.column} is {named(check.values[0])}"
    limits = [
        f"{words} {_limit(limit, as_percent)}"
        for words, limit in (("at least", gate.min), ("at most", gate.max))
        if limit is not None
    ]
    if gate.max_regression is not None:
        limits.append(
            f"at most {_limit(gate.max_regression, as_percent, ' points')} worse" if gate.max_regression else "no worse"
        )
    return f"{subject} must be {' and '.join(limits)}" + (
        ", over its whole interval" if gate.bound == "interval" else ""
    )


def _judge_one(check: Check, results: Results, value: str | None) -> tuple[float, str]:
    """How far inside its limits the gate is (negative: outside), and what was seen."""
    gate, as_percent, (model, *others) = check.gate, check.metric.percent, results["models"].values()
    estimate = check.estimate(model, value)
    assert estimate is not None
    if estimate["value"] is None:
        return -float("inf"), f"undefined ({estimate['reason']})"
    seen = []
    for limit, sign, end in ((gate.min, 1, "low"), (gate.max, -1, "high")):
        if limit is not None:
            figure = estimate[end if gate.bound == "interval" else "value"]
            text = _shown(estimate["value"], limit, as_percent)
            text += f", and may be as {end} as {_shown(figure, limit, as_percent)}" * (gate.bound == "interval")
            seen.append((sign * (figure - limit), text))
    is_comparable = "baseline" not in results or not check.is_pooled_in(results["baseline"], value)
    if gate.max_regression is not None and is_comparable:
        references = (
            {"the baseline": results["baseline"]}
            if "baseline" in results
            else dict(zip(list(results["models"])[1:], others, strict=True))
        )
        for name, reference in references.items():
            shown = name if "baseline" in results else named(name)
            paired = (
                results["comparisons"].get(name, {}).get(gate.metric)
                if value is check.label is None and "baseline" not in results
                else None
            )
            seen.append(_regression(check, estimate, check.estimate(reference, value), paired, shown))
    return min(seen, key=lambda item: item[0])


def _regression(
    check: Check, estimate: Details, reference: Details | None, paired: Any, name: str
) -> tuple[float, str]:
    metric, allowed = check.metric, check.gate.max_regression or 0.0
    if reference is None or reference["value"] is None:
        return -float("inf"), f"undefined for {name}"
    difference = paired or unpaired(estimate, reference, "")
    gaps = [difference[end] for end in (("low", "high") if check.gate.bound == "interval" else ("value",))]
    loss = max(metric.merit(reference["value"]) - metric.merit(reference["value"] + gap) for gap in gaps)
    if abs(loss) <= _TOLERANCE:
        return allowed, f"the same as {name}"
    size = _shown(abs(loss), allowed if loss > 0 else 0, metric.percent, " points")
    return allowed - loss, f"{'at worst ' * (len(gaps) > 1)}{size} {'worse' if loss > 0 else 'better'} than {name}"


def judge(check: Check, results: Results) -> record.Gate:
    """Return whether the gate passed, and why. A pooled value counts, but neither its name nor its figure is given."""
    gate, subjects, uncompared = check.gate, check.subjects, []
    if gate.max_regression is not None and "baseline" in results:
        uncompared = [value for value in subjects if check.is_pooled_in(results["baseline"], value)]
        if gate.min is None and gate.max is None:
            subjects = [value for value in subjects if not check.is_pooled_in(results["baseline"], value)]
    outcomes = sorted(((*_judge_one(check, results, value), value) for value in subjects), key=lambda item: item[0])
    failures = [item for item in outcomes if item[0] < -_TOLERANCE]
    public = [item for item in failures or outcomes if item[2] not in check.secret]
    parts = [_requirement(check)]
    if public and len(check.subjects) == 1:
        parts.append(f"it is {public[0][1]}")
    elif public and failures:
        parts.append("it is " + joined([f"{text} in {named(str(value))}" for _, text, value in public], most=4))
    elif public:
        closest = "the closest shown" if len(public) < len(outcomes) else "the closest"
        parts.append(f"{closest} is {public[0][1]} in {named(str(public[0][2]))}")
    if len(failures) > len(public):
        parts.append(
            f"it fails in {counted(len(failures) - len(public), 'unnamed value')} of under {check.least_rows:,} "
            f"rows, which a min_rows of {check.least_rows} would skip"
        )
    if uncompared:
        parts.append(f"{counted(len(uncompared), 'value')} had too few rows in the baseline to be compared")
    return {"passed": not failures, "name": _requirement(check), "text": "; ".join(parts) + "."}
