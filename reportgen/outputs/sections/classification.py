"""The classification report: precision, recall and F1 by class."""

from dataclasses import dataclass

from reportgen.outputs.matrix import weakest
from reportgen.outputs.sections.base import Section
from reportgen.outputs.view import View, defined
from reportgen.results.estimates import Estimate, class_estimates
from reportgen.stats.metrics import METRICS
from reportgen.wording import percent

_MAIN_METRICS = ["precision", "recall", "f1"]
_OVERALL_METRICS = ["accuracy", "balanced_accuracy", "mcc", "kappa", "expected_cost"]
_MOST_LISTED = 30
_LISTED_OF_MANY = 15
_MOST_DETAILED = 100


@dataclass(frozen=True)
class ClassRow:
    """One class under its shown name, with its estimates by metric."""

    name: str
    support: float
    estimates: dict[str, Estimate]


@dataclass(frozen=True)
class ClassTable:
    """Classes down, and metrics across. If it `is_cut`, it has only the weakest classes."""

    metrics: list[str]
    rows: list[ClassRow]
    is_cut: bool


@dataclass(frozen=True)
class ClassificationSection(Section):
    """The `main` table is open, and the one with `more` rates is collapsed."""

    main: ClassTable
    more: ClassTable
    overall_metrics: list[str]


def section(view: View) -> ClassificationSection:
    """Return the tables by class: in the classes' order or, if there are many, weakest first."""
    per_class = view.test["per_class"]
    has_many = len(per_class) > _MOST_LISTED
    labels = weakest(view.test) if has_many else list(per_class)
    rows = [
        ClassRow(view.display(label), per_class[label]["support"], class_estimates(per_class[label]))
        for label in labels[:_MOST_DETAILED]
    ]
    other_metrics = [name for name in METRICS if name in rows[0].estimates and name not in _MAIN_METRICS]
    if has_many:
        main = ClassTable(_MAIN_METRICS, rows[:_LISTED_OF_MANY], is_cut=True)
        more = ClassTable(_MAIN_METRICS + other_metrics, rows, is_cut=len(rows) < len(labels))
    else:
        main = ClassTable(_MAIN_METRICS, rows, is_cut=False)
        more = ClassTable(other_metrics, rows, is_cut=False)
    overall = [name for name in _OVERALL_METRICS if name in view.test["metrics"]]
    return ClassificationSection("Classification report", _reading(view), main, more, overall)


def _reading(view: View) -> str:
    recalls = sorted(
        (defined(class_estimates(result)["recall"]["value"]), label)
        for label, result in view.test["per_class"].items()
        if result["support"]
    )
    (least, hardest), (most, easiest) = recalls[0], recalls[-1]
    opening = f"The model finds {percent(most)} of"
    if len(recalls) == 1:
        return f"{opening} {view.quoted(easiest)}."
    if least == most:
        return f"{opening} every class."
    both = f"{opening} {view.quoted(easiest)} and {percent(least)} of {view.quoted(hardest)}"
    return f"{both}." if len(recalls) == 2 else f"{both}, its best and worst classes."
