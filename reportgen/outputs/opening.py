"""What stands under the conclusion when there are several models: all of them side by side."""

from dataclasses import dataclass

from reportgen.outputs.matrix import Matrix, confusion_matrix
from reportgen.outputs.view import View
from reportgen.results.estimates import Estimate
from reportgen.wording import threshold_text


@dataclass(frozen=True)
class ModelRow:
    """One model's headline estimates, with None where it lacks the metric, and its `standing` in the conclusion."""

    name: str
    standing: list[str]
    is_recommended: bool
    threshold: str | None
    estimates: list[Estimate | None]


@dataclass(frozen=True)
class Recommended:
    """The recommended model's confusion matrix, and how its scores become answers."""

    name: str
    counts: Matrix
    decision: str


@dataclass(frozen=True)
class SideBySide:
    """A row for each model and a column for each of `metrics`. `constant` has the constant answer's values.

    `recommended` is there if that is not the model under review, which the sections describe.
    """

    metrics: list[str]
    rows: list[ModelRow]
    constant_answer: str
    constant: dict[str, float]
    recommended: Recommended | None

    @property
    def has_thresholds(self) -> bool:
        """Whether any model has a threshold to show."""
        return any(row.threshold is not None for row in self.rows)


def side_by_side(view: View) -> SideBySide | None:
    """Return the models side by side; None if there is only one."""
    if not view.has_rivals:
        return None
    models, constant = view.results["models"], view.model["constant"]
    recommended = None
    if (name := view.conclusion["recommended"]) is not None and name in models and name != view.name:
        counts = confusion_matrix(view, models[name]["test"], "counts")
        recommended = Recommended(name, counts, models[name]["decision"]["text"])
    rows = [_row(view, name) for name in models]
    return SideBySide(view.headline, rows, view.quoted(constant["answer"]), constant["values"], recommended)


def _row(view: View, name: str) -> ModelRow:
    model, conclusion = view.results["models"][name], view.conclusion
    is_recommended = name == conclusion["recommended"]
    standing = ["under review"] if name == view.name else []
    if is_recommended:
        standing.append("recommended")
    elif name in conclusion["tied_for_best"] and len(conclusion["tied_for_best"]) > 1:
        standing.append("tied for best")
    threshold = model["decision"].get("plain_threshold")
    return ModelRow(
        name,
        standing,
        is_recommended,
        None if threshold is None else threshold_text(threshold),
        [model["test"]["metrics"].get(metric) for metric in view.headline],
    )
