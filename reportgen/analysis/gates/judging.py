"""Measure how far inside its limits each gate is. Segments are judged one by one, before any pooling."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from reportgen.analysis.differences import unpaired
from reportgen.analysis.gates.checks import GateCheck
from reportgen.analysis.slices import evaluate_segments
from reportgen.core.cases import ModelCases, Study
from reportgen.core.segments import OTHER, Segment
from reportgen.results.comparison import ComparisonBlock
from reportgen.results.estimates import Difference, Estimate
from reportgen.results.model import ModelResults

TOLERANCE = 1e-12


@dataclass(frozen=True)
class AgainstLimit:
    """The `value` beside a gate's `min` or `max`. The `judged` figure is that value, or an end of its interval."""

    value: float
    judged: float
    limit: float
    is_minimum: bool

    @property
    def margin(self) -> float:
        """How far inside the limit it is; negative outside."""
        return self.judged - self.limit if self.is_minimum else self.limit - self.judged


@dataclass(frozen=True)
class AgainstReference:
    """How much worse the figure is than another model's, or the baseline's if `model` is None. A gain is negative."""

    model: str | None
    loss: float | None  # None if the reference's figure is undefined
    allowed: float

    @property
    def margin(self) -> float:
        """How far inside the limit it is; negative outside."""
        if self.loss is None:
            return -math.inf
        return self.allowed if abs(self.loss) <= TOLERANCE else self.allowed - self.loss


@dataclass(frozen=True)
class NoValue:
    """The figure is undefined, which fails."""

    reason: str
    margin: float = -math.inf


Reading = AgainstLimit | AgainstReference | NoValue


@dataclass(frozen=True)
class SubjectJudgement:
    """The tightest of a gate's limits, in one segment or, for None, on all rows."""

    subject: Segment | None
    reading: Reading

    @property
    def passed(self) -> bool:
        """Whether the subject is inside all the limits."""
        return self.reading.margin >= -TOLERANCE


@dataclass(frozen=True)
class GateJudgement:
    """A gate's subjects, the worst first, and the number that the baseline pooled and so cannot be compared in."""

    check: GateCheck
    subjects: list[SubjectJudgement]
    uncompared: int

    @property
    def failures(self) -> list[SubjectJudgement]:
        """The subjects that are outside a limit."""
        return [judgement for judgement in self.subjects if not judgement.passed]


@dataclass(frozen=True)
class Judge:
    """Judges gates on a study whose models have these results, by name."""

    study: Study
    results: Mapping[str, ModelResults]
    comparison: ComparisonBlock

    def judge(self, check: GateCheck) -> GateJudgement:
        """Return how the model under review stands against one gate."""
        judgements = []
        for subject in check.subjects:
            if readings := list(self._readings(check, subject)):
                judgements.append(SubjectJudgement(subject, min(readings, key=lambda reading: reading.margin)))
        judgements.sort(key=lambda judgement: judgement.reading.margin)
        uncompared = sum(self._is_uncompared(check, subject) for subject in check.subjects)
        return GateJudgement(check, judgements, uncompared)

    def _is_uncompared(self, check: GateCheck, subject: Segment | None) -> bool:
        baseline = self.study.baseline
        return check.spec.max_regression is not None and baseline is not None and check.is_pooled_in(baseline, subject)

    def _estimate(self, check: GateCheck, model: ModelCases, subject: Segment | None) -> Estimate:
        results = self.results[model.name]
        if subject is None or check.slice_name is None:
            evaluation = results["test"]
        elif subject.size >= check.least_rows and subject.name != OTHER:
            evaluation = results["slices"][check.slice_name][subject.name]
        else:
            evaluation = evaluate_segments(self.study.context, model.test, [subject]).evaluation
        # A segment without weight has no classes, and every one of its metrics gives that as its reason.
        return check.estimate_in(evaluation) or evaluation["metrics"]["accuracy"]

    def _readings(self, check: GateCheck, subject: Segment | None) -> Iterator[Reading]:
        gate = check.spec
        is_compared = gate.max_regression is not None and not self._is_uncompared(check, subject)
        if gate.min is None and gate.max is None and not is_compared:
            return
        estimate = self._estimate(check, self.study.models[0], subject)
        if (value := estimate["value"]) is None:
            yield NoValue(estimate["reason"])
            return
        on_interval = gate.bound == "interval"
        if gate.min is not None:
            yield AgainstLimit(value, estimate["low"] if on_interval else value, gate.min, is_minimum=True)
        if gate.max is not None:
            yield AgainstLimit(value, estimate["high"] if on_interval else value, gate.max, is_minimum=False)
        if is_compared:
            yield from self._regressions(check, subject, estimate)

    def _regressions(self, check: GateCheck, subject: Segment | None, estimate: Estimate) -> Iterator[Reading]:
        allowed = check.spec.max_regression or 0.0
        if self.study.baseline is not None:
            reference = check.estimate_in_baseline(self.study.baseline, subject)
            yield AgainstReference(None, _loss(check, estimate, reference, None), allowed)
            return
        has_paired_test = subject is None and check.label is None
        for rival in self.study.models[1:]:
            paired = self.comparison["comparisons"][rival.name].get(check.spec.metric) if has_paired_test else None
            loss = _loss(check, estimate, self._estimate(check, rival, subject), paired)
            yield AgainstReference(rival.name, loss, allowed)


def _loss(check: GateCheck, estimate: Estimate, reference: Estimate | None, paired: Difference | None) -> float | None:
    """Return how much worse the estimate is: at its value or, with `bound: interval`, at the worse end."""
    if reference is None or (earlier := reference["value"]) is None:
        return None
    difference = paired or unpaired(estimate, reference, "its rows are not paired")
    gaps = [difference["low"], difference["high"]] if check.spec.bound == "interval" else [difference["value"] or 0.0]
    return max(check.metric.merit(earlier) - check.metric.merit(earlier + gap) for gap in gaps)
