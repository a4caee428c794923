"""The results and the settings that every output is made from, with the conveniences that their wording shares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportgen.results import report
from reportgen.results.conclusion import Conclusion, ConclusionOutcome
from reportgen.results.curves import Curves
from reportgen.results.estimates import Difference, Estimate, Evaluation, Outcome, value_in
from reportgen.results.model import ModelResults
from reportgen.results.report import FindingResult, GateResult, Results
from reportgen.stats.metrics import METRICS
from reportgen.wording import exact, named, threshold_text

Tone = Literal["good", "open", "bad"]
_TONES: dict[ConclusionOutcome, Tone] = {
    "gate_failed": "bad",
    "in_doubt": "bad",
    "worse": "bad",
    "no_better_than_constant": "bad",
    "trade_off": "open",
    "no_detectable_difference": "open",
    "better": "good",
    "useful": "good",
}
_FIRST_FINDINGS = 3
_GLOSSES = {
    "accuracy": "of all answers are right",
    "balanced_accuracy": "found per class, on average",
    "expected_cost": "at the stated costs",
    "f1": "recall and precision in one",
    "f1_macro": "recall and precision, all classes alike",
    "mcc": "0 is guessing, 1 is perfect",
    "precision": "of alerts are right",
    "roc_auc": "ranking: 0.5 is a coin toss, 1 is perfect",
    "top_3_accuracy": "right within three guesses",
}


@dataclass(frozen=True)
class OutputSettings:
    """What the spec says about how results are shown."""

    omitted_sections: frozenset[str] = frozenset()
    is_weighted: bool = False


@dataclass(frozen=True)
class ShownFindings:
    """The findings for the `first` screen, and the `rest`."""

    first: list[FindingResult]
    rest: list[FindingResult]
    rest_is_on_rivals: bool


@dataclass(frozen=True)
class Reference:
    """Another model or the baseline. Each difference, by metric, is the model under review less this one.

    `verdicts` are the conclusion's, in the metrics that it goes by.
    """

    name: str
    is_baseline: bool
    metrics: dict[str, Estimate]
    differences: dict[str, Difference]
    verdicts: dict[str, Outcome]

    def outcome(self, metric: str) -> Outcome | None:
        """Return what the difference shows; None if it was not tested. It never contradicts the conclusion."""
        return self.verdicts.get(metric) or self.differences[metric].get("outcome")


def defined(value: float | None) -> float:
    """Return a value that the caller knows to be defined."""
    assert value is not None
    return value


def tone_of(conclusion: Conclusion) -> Tone:
    """Return whether a conclusion is good news, bad news or neither."""
    return _TONES[conclusion["outcome"]]


def gate_summary(gates: list[GateResult]) -> str | None:
    """Return how the gates went, such as "1 of 2 gates failed"; None if there are none."""
    failed = sum(not gate["passed"] for gate in gates)
    if not gates:
        return None
    if len(gates) == 1:
        return "The gate failed" if failed else "The gate passed"
    if failed:
        return f"{failed} of {len(gates)} gates failed"
    return "Both gates passed" if len(gates) == 2 else f"All {len(gates)} gates passed"


@dataclass(frozen=True)
class View:
    """One report as the outputs see it. Whatever names no model is about the model under review."""

    results: Results
    settings: OutputSettings

    @property
    def name(self) -> str:
        """The model's name."""
        return report.reviewed_name(self.results)

    @property
    def model(self) -> ModelResults:
        """The model's results."""
        return report.under_review(self.results)

    @property
    def test(self) -> Evaluation:
        """The model's evaluation on the test rows."""
        return self.model["test"]

    @property
    def curves(self) -> Curves:
        """The model's curves."""
        return self.model["curves"]

    @property
    def is_binary(self) -> bool:
        """Whether there are two classes, one of which is to be detected."""
        return report.is_binary(self.results)

    @property
    def positive(self) -> str:
        """Of two classes, the one to be detected."""
        label = self.results["positive"]
        assert label is not None
        return label

    @property
    def negative(self) -> str:
        """Of two classes, the other."""
        return report.negative(self.results)

    @property
    def yes(self) -> str:
        """The positive class as a sentence names it."""
        return self.quoted(self.positive)

    @property
    def no(self) -> str:
        """The negative class as a sentence names it."""
        return self.quoted(self.negative)

    @property
    def has_rivals(self) -> bool:
        """Whether the spec has other models."""
        return len(self.results["models"]) > 1

    @property
    def level(self) -> str:
        """The level of the intervals, such as "95%"."""
        return exact(100 * self.results["confidence"]) + "%"

    @property
    def date(self) -> str:
        """The day of the build, in UTC."""
        return self.results["provenance"]["created"][:10]

    def display(self, label: str) -> str:
        """Return the name that a class is shown under."""
        return report.display(self.results, label)

    def quoted(self, label: str) -> str:
        """Return a class as a sentence names it."""
        return named(self.display(label))

    def value(self, metric: str) -> float | None:
        """Return a metric's value on the test rows, or None if it is undefined or does not apply."""
        return value_in(self.test, metric)

    @property
    def headline(self) -> list[str]:
        """The metrics that every summary leads with."""
        return report.headline_metrics(self.results)

    def gloss(self, metric: str) -> str:
        """Return a few plain words to go under a headline number."""
        if metric == "recall":
            return f"of {self.yes} cases are caught"
        return _GLOSSES.get(metric, METRICS[metric].direction)

    @property
    def conclusion(self) -> Conclusion:
        """What the report concludes."""
        return self.results["conclusion"]

    @property
    def tone(self) -> Tone:
        """Whether the conclusion is good news, bad news or neither."""
        return tone_of(self.conclusion)

    def threshold_text(self, threshold: float) -> str:
        """Return one of the model's thresholds as it is printed, so that it can be copied into a spec."""
        is_in_use = threshold == self.model["threshold"]
        return threshold_text(self.model["decision"]["plain_threshold"] if is_in_use else threshold)

    @property
    def failed_gates(self) -> list[GateResult]:
        """The gates that failed, in the spec's order."""
        return [gate for gate in self.results["gates"] if not gate["passed"]]

    @property
    def passed_gates(self) -> list[GateResult]:
        """The gates that passed, in the spec's order."""
        return [gate for gate in self.results["gates"] if gate["passed"]]

    @property
    def gate_summary(self) -> str | None:
        """How the gates went; None if there are none."""
        return gate_summary(self.results["gates"])

    @cached_property
    def findings(self) -> ShownFindings:
        """The findings by where they go. A warning on the model or the data is always on the first screen."""
        findings = self.results["findings"]
        relevant = [finding for finding in findings if finding.get("model") in (None, self.name)]
        first = [
            finding
            for place, finding in enumerate(relevant)
            if finding["severity"] == "warning" or place < _FIRST_FINDINGS
        ]
        rest = [finding for finding in findings if finding not in first]
        return ShownFindings(first, rest, rest_is_on_rivals=not any(finding in relevant for finding in rest))

    @cached_property
    def references(self) -> list[Reference]:
        """All that the model is compared with: the baseline, then the other models."""
        results, verdicts = self.results, self.conclusion["verdicts"]
        rivals = [
            Reference(name, False, results["models"][name]["test"]["metrics"], differences, verdicts.get(name, {}))
            for name, differences in results["comparisons"].items()
        ]
        if "baseline" not in results:
            return rivals
        metrics = results["baseline"]["test"]["metrics"]
        baseline_verdicts = verdicts[report.baseline_name(results["models"])]
        return [Reference("the baseline", True, metrics, results["baseline_comparison"], baseline_verdicts), *rivals]

    @property
    def grid_error(self) -> float | None:
        """The most that Dask's score grid can have moved an area; None if scores were not tallied on a grid."""
        return self.results["provenance"]["models"][self.name].get("ranking_error_bound")
