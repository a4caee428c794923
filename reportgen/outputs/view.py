"""The results, with the small conveniences that every output's wording needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reportgen.results import report as record
from reportgen.results.estimates import Difference, Evaluation
from reportgen.results.model import ModelResults
from reportgen.results.report import FindingResult, Results
from reportgen.stats.metrics import METRICS
from reportgen.wording import exact, named

_FIRST_FINDINGS = 3


@dataclass(frozen=True)
class View:
    results: Results

    @property
    def name(self) -> str:
        return next(iter(self.results["models"]))

    @property
    def model(self) -> ModelResults:
        return record.under_review(self.results)

    @property
    def test(self) -> Evaluation:
        return self.model["test"]

    @property
    def curves(self) -> Any:
        return self.model["curves"]

    @property
    def positive(self) -> str | None:
        return self.results["positive"]

    @property
    def negative(self) -> str:
        return record.negative(self.results)

    @property
    def has_rivals(self) -> bool:
        return len(self.results["models"]) > 1

    @property
    def is_weighted(self) -> bool:
        return "weight" in self.results["provenance"]["spec"]

    @property
    def yes(self) -> str:
        return self.quoted(self.positive or "")

    @property
    def no(self) -> str:
        return self.quoted(self.negative)

    @property
    def level(self) -> str:
        return exact(100 * self.results["confidence"]) + "%"

    @property
    def date(self) -> str:
        return self.results["provenance"]["created"][:10]

    def display(self, label: str) -> str:
        return record.display(self.results, label)

    def quoted(self, label: str) -> str:
        return named(self.display(label))

    def value(self, metric: str) -> Any:
        return self.test["metrics"].get(metric, {"value": None})["value"]

    @property
    def headline(self) -> list[str]:
        return record.headline_metrics(self.results)

    def gloss(self, metric: str) -> str:
        """A few plain words to go under a headline number."""
        glosses = {
            "accuracy": "of all answers are right",
            "balanced_accuracy": "found per class, on average",
            "expected_cost": "at the stated costs",
            "f1": "recall and precision in one",
            "f1_macro": "recall and precision, all classes alike",
            "mcc": "0 is guessing, 1 is perfect",
            "roc_auc": "ranking: 0.5 is a coin toss, 1 is perfect",
            "top_3_accuracy": "right within three guesses",
        }
        if self.positive is not None:
            glosses |= {"recall": f"of {self.yes} cases are caught", "precision": "of alerts are right"}
        return glosses.get(metric, METRICS[metric].direction)

    @property
    def failed_gates(self) -> list[record.GateResult]:
        return [gate for gate in self.results["gates"] if not gate["passed"]]

    @property
    def gate_summary(self) -> str:
        total, failed = len(self.results["gates"]), len(self.failed_gates)
        if total < 2:
            return "" if not total else "The gate failed" if failed else "The gate passed"
        return (
            f"{failed} of {total} gates failed"
            if failed
            else "Both gates passed"
            if total == 2
            else f"All {total} gates passed"
        )

    @cached_property
    def findings(self) -> tuple[list[FindingResult], list[FindingResult]]:
        """Those for the first screen, and the rest. A warning on the model under review is never folded away."""
        own = [item for item in self.results["findings"] if item.get("model") in (None, self.name)]
        first = [item for index, item in enumerate(own) if item["severity"] == "warning" or index < _FIRST_FINDINGS]
        return first, [item for item in self.results["findings"] if item not in first]

    @property
    def changes(self) -> dict[str, dict[str, Difference]]:
        """The differences from each thing that the model is compared with, by its name."""
        baseline = (
            {"the baseline": self.results["baseline_comparison"]} if "baseline_comparison" in self.results else {}
        )
        return baseline | self.results["comparisons"]

    @property
    def grid_error(self) -> float | None:
        return self.results["provenance"]["models"][self.name].get("ranking_error_bound")
