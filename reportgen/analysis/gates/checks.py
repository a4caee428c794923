"""Resolve each gate against the classes, the slices and the baseline, and refuse one that cannot apply."""

from dataclasses import dataclass

from reportgen.core.classes import meaning
from reportgen.core.context import Context
from reportgen.core.segments import OTHER, Segment, Slice
from reportgen.errors import InputError, quoted, suggestion
from reportgen.results.comparison import Baseline, BaselineEvaluation
from reportgen.results.estimates import Estimate, Evaluation, class_estimates
from reportgen.spec.gates import GateSpec
from reportgen.stats.metrics import METRICS, Metric
from reportgen.stats.sample import ScoreKind


@dataclass(frozen=True)
class GateCheck:
    """A gate with its class resolved to a label, and its slice to the segments that it judges."""

    spec: GateSpec
    at: str
    label: str | None
    slice_name: str | None
    segments: list[Segment]
    skipped_rows: int  # in the segments that `min_rows` skips
    least_rows: int  # smaller segments are pooled in the report

    @property
    def metric(self) -> Metric:
        """The metric that the gate limits."""
        return METRICS[self.spec.metric]

    @property
    def subjects(self) -> list[Segment | None]:
        """What is judged: each segment or, as None, all the rows."""
        return [*self.segments] or [None]

    @property
    def covers_each_value(self) -> bool:
        """Whether the spec names a slice's columns, and no value of them."""
        return self.spec.slice is not None and None in self.spec.slice.values()

    def is_secret(self, subject: Segment | None) -> bool:
        """Return whether the report pools this segment and the spec does not name it."""
        return subject is not None and subject.size < self.least_rows and self.covers_each_value

    def estimate_in(self, evaluation: Evaluation | BaselineEvaluation) -> Estimate | None:
        """Return the gate's metric in an evaluation, or None if that does not hold it."""
        if self.label is None:
            return evaluation["metrics"].get(self.spec.metric)
        result = evaluation["per_class"].get(self.label)
        return None if result is None else class_estimates(result).get(self.spec.metric)

    def estimate_in_baseline(self, baseline: Baseline, subject: Segment | None) -> Estimate | None:
        """Return the baseline's figure for this subject, or None if it has none."""
        evaluation = baseline["test"] if subject is None else self._kept_segments(baseline).get(subject.name)
        return None if evaluation is None else self.estimate_in(evaluation)

    def is_pooled_in(self, baseline: Baseline, subject: Segment | None) -> bool:
        """Return whether the baseline may hold this segment within `(other)` alone, so that it cannot be compared."""
        kept = self._kept_segments(baseline)
        return subject is not None and OTHER in kept and (subject.name not in kept or subject.name == OTHER)

    def _kept_segments(self, baseline: Baseline) -> dict[str, BaselineEvaluation]:
        return {} if self.slice_name is None else baseline["slices"].get(self.slice_name, {})


def resolve_gates(context: Context, slices: list[Slice], baseline: Baseline | None) -> list[GateCheck]:
    """Return a check for each gate of the spec, given the slices of the test rows."""
    refuse_unknown_names(context, slices, baseline)
    checks = []
    for index, gate in enumerate(context.spec.gates):
        at, least_rows = context.loaded.at("gates", index), context.loaded.least_slice_rows
        slice_name, segments, skipped_rows = None, [], 0
        if gate.slice is not None:
            data_slice = _slice_named(gate.slice, slices)
            slice_name = data_slice.name
            asked = _segments(gate.slice, data_slice, least_rows, at)
            segments = [segment for segment in asked if segment.size >= gate.min_rows]
            skipped_rows = sum(segment.size for segment in asked if segment.size < gate.min_rows)
            if not segments:
                raise InputError(
                    f"{at}: no such value of {quoted(slice_name)} has {gate.min_rows:,} test rows. Lower `min_rows`."
                )
        check = GateCheck(gate, at, _label(context, gate, at), slice_name, segments, skipped_rows, least_rows)
        if gate.max_regression is not None and baseline is not None:
            _refuse_incomparable(check, baseline)
        checks.append(check)
    return checks


def refuse_unknown_names(context: Context, slices: list[Slice], baseline: Baseline | None) -> None:
    """Refuse a gate on a class, slice value or reference that does not exist. A sample of the rows can show that."""
    for index, gate in enumerate(context.spec.gates):
        at = context.loaded.at("gates", index)
        _label(context, gate, at)
        if gate.slice is not None:
            _segments(gate.slice, _slice_named(gate.slice, slices), context.loaded.least_slice_rows, at)
        if gate.max_regression is not None and baseline is None and len(context.spec.named_models) < 2:
            raise InputError(
                f"{at}: `max_regression` has nothing to compare with. Pass --baseline OLD.html, or add a second "
                "model under `models`."
            )


def refuse_unmet_needs(context: Context, name: str, kind: ScoreKind | None, has_baseline: bool) -> None:
    """Refuse a gate on a metric that a model with this kind of score will not have."""
    for index, gate in enumerate(context.spec.gates):
        is_reference = gate.max_regression is not None and not has_baseline
        if name != context.reviewed and not is_reference:
            continue
        metric = METRICS[gate.metric]
        need = metric.unmet(context.task(kind), per_class=gate.label is not None)
        if need is None:
            continue
        if need == "two classes" and metric.per_class:
            remedy = "Add `class:`, or use an average such as recall_macro."
        else:
            remedy = "Gate on another metric."
        raise InputError(
            f"{context.loaded.at('gates', index)}: {metric.name} needs {need}, which the model {quoted(name)} does "
            f"not have here. {remedy}"
        )


def _label(context: Context, gate: GateSpec, at: str) -> str | None:
    if gate.label is None:
        return None
    return context.classes.names[context.classes.require(gate.label, at, "the gate's `class`")]


def _slice_named(asked: dict[str, str | None], slices: list[Slice]) -> Slice:
    columns = {column.casefold() for column in asked}
    return next(item for item in slices if {column.casefold() for column in item.columns} == columns)


def _segments(asked: dict[str, str | None], data_slice: Slice, least_rows: int, at: str) -> list[Segment]:
    """Return all the slice's segments, or those with the values asked for: as spelt, else by their meaning."""
    wanted = {column.casefold(): value for column, value in asked.items() if value is not None}
    if not wanted:
        return data_slice.segments
    if len(wanted) < len(asked):
        raise InputError(f"{at}: give a value for every column of the gate's slice, or for none.")
    for read in (str, meaning):
        matches = [
            segment
            for segment in data_slice.segments
            if all(read(item.value) == read(wanted[item.column.casefold()]) for item in segment.conditions)
        ]
        if matches:
            return matches
    text = " & ".join(wanted[column.casefold()] for column in data_slice.columns)
    shown = [segment.name for segment in data_slice.segments if segment.size >= least_rows]
    raise InputError(
        f"{at}: no test row has {quoted(text)} for {quoted(data_slice.name)}. {suggestion(text, shown, 'values shown')}"
    )


def _refuse_incomparable(check: GateCheck, baseline: Baseline) -> None:
    subjects = [subject for subject in check.subjects if not check.is_pooled_in(baseline, subject)]
    if not subjects:
        raise InputError(
            f"{check.at}: the baseline has too few rows of these values of {quoted(check.slice_name)} to keep their "
            "results. Compare the two models under `models`, or lower `min_slice_rows` for both reports."
        )
    for subject in subjects:
        if check.estimate_in_baseline(baseline, subject) is not None:
            continue
        lacking = check.spec.metric
        if subject is not None:
            value = "one of its rare values" if check.is_secret(subject) else quoted(subject.name)
            lacking += f" where {check.slice_name} is {value}"
        raise InputError(f"{check.at}: the baseline has no comparable {lacking}. Rebuild it with this spec.")
