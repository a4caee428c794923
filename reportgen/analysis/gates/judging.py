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
from reportgen.results.estimates import Difference, Estimate, Evaluation
from reportgen.results.model import ModelResults
from reportgen.results.report import baseline_name

TOLERANCE = 1e-12
# With one class, these would be that class's figure alone, and a model that never finds the other would pass.
_OVER_CLASSES = ("balanced_accuracy", "precision_macro", "recall_macro", "f1_macro")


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


@dataclass(frozen=True)
class WithinNoise:
    """An error is over its `limit`, but no higher than chance alone can take it, so it passes."""

    value: float
    limit: float
    ceiling: float
    margin: float = 0.0


Reading = AgainstLimit | WithinNoise | AgainstReference | NoValue


@dataclass(frozen=True)
class SubjectJudgement:
    """The tightest of a gate's limits, in one segment or, for None, on all rows."""

    subject: Segment | None
    evaluation: Evaluation
    reading: Reading

    @property
    def passed(self) -> bool:
        """Whether the subject is inside all the limits."""
        return self.reading.margin >= -TOLERANCE


@dataclass(frozen=True)
class GateJudgement:
    """A gate's subjects, the worst first, and the number that the baseline pooled and so cannot be compared in.

    `rivals_outside` are the other models, and the baseline, that are not shown to meet it. A rival need not match
    the other rivals, only the limits and the baseline.
    """

    check: GateCheck
    subjects: list[SubjectJudgement]
    uncompared: int
    rivals_outside: list[str]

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
        gate, judgements = check.spec, []
        for subject in check.subjects:
            is_compared = gate.max_regression is not None and not self._is_uncompared(check, subject)
            if gate.min is None and gate.max is None and not is_compared:
                continue
            evaluation = self._evaluation(check, self.study.models[0], subject)
            estimate = _estimate(check, evaluation)
            readings = list(_against_limits(check, estimate))
            if is_compared and estimate["value"] is not None:
                readings += self._regressions(check, subject, estimate)
            judgements.append(SubjectJudgement(subject, evaluation, min(readings, key=lambda reading: reading.margin)))
        judgements.sort(key=lambda judgement: judgement.reading.margin)
        uncompared = sum(self._is_uncompared(check, subject) for subject in check.subjects)
        return GateJudgement(check, judgements, uncompared, list(self._rivals_outside(check)))

    def _rivals_outside(self, check: GateCheck) -> Iterator[str]:
        has_limits = check.spec.min is not None or check.spec.max is not None
        if not has_limits and self.study.baseline is None:
            return
        for rival in self.study.models[1:]:
            if not all(self._rival_passes(check, rival, subject) for subject in check.subjects):
                yield rival.name
        if has_limits and (baseline := self.study.baseline) is not None:
            kept = (check.estimate_in_baseline(baseline, subject) for subject in check.subjects)
            if not all(estimate is not None and _is_inside(check, estimate) for estimate in kept):
                yield baseline_name(self.results)

    def _rival_passes(self, check: GateCheck, rival: ModelCases, subject: Segment | None) -> bool:
        estimate = _estimate(check, self._evaluation(check, rival, subject))
        readings = list(_against_limits(check, estimate))
        is_compared = check.spec.max_regression is not None and not self._is_uncompared(check, subject)
        if is_compared and self.study.baseline is not None and estimate["value"] is not None:
            readings += self._regressions(check, subject, estimate)
        return all(reading.margin >= -TOLERANCE for reading in readings)

    def _is_uncompared(self, check: GateCheck, subject: Segment | None) -> bool:
        baseline = self.study.baseline
        return check.spec.max_regression is not None and baseline is not None and check.is_pooled_in(baseline, subject)

    def _evaluation(self, check: GateCheck, model: ModelCases, subject: Segment | None) -> Evaluation:
        results = self.results[model.name]
        if subject is None or check.slice_name is None:
            return results["test"]
        if subject.size >= check.least_rows and subject.name != OTHER:
            return results["slices"][check.slice_name][subject.name]
        return evaluate_segments(self.study.context, model.test, [subject]).evaluation

    def _regressions(self, check: GateCheck, subject: Segment | None, estimate: Estimate) -> Iterator[Reading]:
        allowed = check.spec.max_regression or 0.0
        if self.study.baseline is not None:
            reference = check.estimate_in_baseline(self.study.baseline, subject)
            yield AgainstReference(None, _loss(check, estimate, reference, None), allowed)
            return
        has_paired_test = subject is None and check.label is None
        for rival in self.study.models[1:]:
            paired = self.comparison["comparisons"][rival.name].get(check.spec.metric) if has_paired_test else None
            loss = _loss(check, estimate, _estimate(check, self._evaluation(check, rival, subject)), paired)
            yield AgainstReference(rival.name, loss, allowed)


def _estimate(check: GateCheck, evaluation: Evaluation) -> Estimate:
    """Return the gate's metric, or why there is none that a gate could go by."""
    occurring = [label for label, row in evaluation["confusion"].items() if row]
    if not occurring:
        return evaluation["metrics"]["accuracy"]  # no weight: every metric gives that as its reason
    if check.spec.metric in _OVER_CLASSES and len(occurring) < 2:
        return {"value": None, "reason": "only one class occurs"}
    return check.estimate_in(evaluation) or {"value": None, "reason": "the model does not have this metric"}


def _against_limits(check: GateCheck, estimate: Estimate) -> Iterator[Reading]:
    gate, on_interval = check.spec, check.spec.bound == "interval"
    if (value := estimate["value"]) is None:
        yield NoValue(estimate["reason"])
        return
    if gate.min is not None:
        yield AgainstLimit(value, estimate["low"] if on_interval else value, gate.min, is_minimum=True)
    if gate.max is None:
        return
    if not on_interval and gate.max < value <= estimate.get("noise_ceiling", -math.inf):
        yield WithinNoise(value, gate.max, estimate["noise_ceiling"])
    else:
        yield AgainstLimit(value, estimate["high"] if on_interval else value, gate.max, is_minimum=False)


def _is_inside(check: GateCheck, estimate: Estimate) -> bool:
    return all(reading.margin >= -TOLERANCE for reading in _against_limits(check, estimate))


def _loss(check: GateCheck, estimate: Estimate, reference: Estimate | None, paired: Difference | None) -> float | None:
    """Return how much worse the estimate is: at its value or, with `bound: interval`, at the worse end."""
    if reference is None or (earlier := reference["value"]) is None:
        return None
    difference = paired or unpaired(estimate, reference, "its rows are not paired")
    gaps = [difference["low"], difference["high"]] if check.spec.bound == "interval" else [difference["value"] or 0.0]
    return max(check.metric.merit(earlier) - check.metric.merit(earlier + gap) for gap in gaps)
