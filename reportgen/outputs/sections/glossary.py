"""What each metric on the page means, and how its interval was made."""

from dataclasses import dataclass

from reportgen.outputs.sections.base import Section
from reportgen.outputs.view import View
from reportgen.results.estimates import class_estimates
from reportgen.stats.metrics import METRICS


@dataclass(frozen=True)
class Term:
    """One metric. If it is undefined on these rows, it has no interval and so no `method`."""

    label: str
    meaning: str
    direction: str
    method: str | None


@dataclass(frozen=True)
class GlossarySection(Section):
    """The `terms` are in the order of the table of metrics."""

    is_of_one_model = False
    terms: list[Term]


def section(view: View) -> GlossarySection:
    """Return a term for each metric that the model has, overall or by class."""
    first_class = next(iter(view.test["per_class"].values()))
    estimates = class_estimates(first_class) | view.test["metrics"]
    terms = [
        Term(metric.label, metric.meaning, metric.direction, estimates[name].get("method"))
        for name, metric in METRICS.items()
        if name in estimates
    ]
    reading = (
        f"A {view.level} interval shows how far a figure could move on another test set of this size, drawn "
        "the same way."
    )
    return GlossarySection("Glossary", reading, terms)
