"""The results as a whole, and the few questions about them that analyses and outputs share."""

from collections.abc import Collection
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from reportgen.results.comparison import BaselineBlock, ComparisonBlock, CostTable, RivalComparisonBlock
from reportgen.results.conclusion import Conclusion
from reportgen.results.estimates import value_in
from reportgen.results.model import ModelResults
from reportgen.results.provenance import Provenance

FORMAT = 1
Severity = Literal["warning", "note"]
_TWO_CLASS_HEADLINE = ("accuracy", "recall", "precision", "f1", "roc_auc", "balanced_accuracy")
_MANY_CLASS_HEADLINE = ("accuracy", "balanced_accuracy", "f1_macro", "roc_auc", "top_3_accuracy", "mcc")
_HEADLINE_LENGTH = 5

# The largest class, and the accuracy of always answering it.
Majority = TypedDict("Majority", {"class": str, "accuracy": float})


class FindingResult(TypedDict):
    """Something that the reader should know. `model` is null if it is about the data."""

    code: str
    severity: Severity
    model: NotRequired[str | None]
    text: str


class GateResult(TypedDict):
    """`name` is the requirement, and `text` adds what was seen. A failed gate is also said `in_plain_words`.

    `rivals_outside` names the other models, and the baseline, that are not shown to meet it.
    """

    passed: bool
    name: str
    text: str
    in_plain_words: NotRequired[str]
    rivals_outside: NotRequired[list[str]]


class Measurements(ComparisonBlock, RivalComparisonBlock, BaselineBlock):
    """The results less the sentences that sum them up. The first of `models` is under review."""

    format: int
    title: str
    about: dict[str, str]
    confidence: float
    classes: list[str]
    display_names: dict[str, str]
    positive: str | None
    majority: Majority
    costs: NotRequired[CostTable]
    models: dict[str, ModelResults]
    findings: list[FindingResult]
    gates: list[GateResult]
    provenance: Provenance


class Results(Measurements):
    """What `reportgen build --json` writes, and the page embeds. Release 1 has no `conclusion`."""

    conclusion: NotRequired[Conclusion]
    verdict: list[str]


def reviewed_name(results: Measurements) -> str:
    """Return the name of the model under review."""
    return next(iter(results["models"]))


def under_review(results: Measurements) -> ModelResults:
    """Return the results of the model under review."""
    return results["models"][reviewed_name(results)]


def baseline_name(models: Collection[str]) -> str:
    """Return what the baseline is called beside these models: `baseline`, unless one of them has that name."""
    name = "baseline"
    while name in models:
        name += " report"
    return name


def is_binary(results: Measurements) -> bool:
    """Return whether there are two classes, one of which is to be detected."""
    return results["positive"] is not None


def display(results: Measurements, label: str) -> str:
    """Return the name that a class is shown under."""
    return results["display_names"].get(label, label)


def negative(results: Measurements) -> str:
    """Return the one of two classes that is not the positive one."""
    return next(label for label in results["classes"] if label != results["positive"])


def passed(results: Measurements) -> bool:
    """Return whether every gate passed; True when there are none."""
    return all(gate["passed"] for gate in results["gates"])


def headline_metrics(results: Measurements) -> list[str]:
    """Return the names of the four to six metrics that every summary leads with."""
    test = under_review(results)["test"]
    usual = _TWO_CLASS_HEADLINE if is_binary(results) else _MANY_CLASS_HEADLINE
    names = [name for name in usual if name in test["metrics"]]
    if "top_3_accuracy" in names and value_in(test, "top_3_accuracy") is None:
        names.remove("top_3_accuracy")  # with three classes it says nothing
    names = names[:_HEADLINE_LENGTH]
    return ["expected_cost", *names] if "expected_cost" in test["metrics"] else names
