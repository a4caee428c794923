"""The confusion matrix, and the commonest mistakes."""

from dataclasses import dataclass

from reportgen.outputs.matrix import MOST_CLASSES, Matrix, confusion_matrix
from reportgen.outputs.sections.base import Section
from reportgen.outputs.view import View
from reportgen.results.estimates import Evaluation
from reportgen.wording import count, counted

_MOST_MISTAKES = 10


@dataclass(frozen=True)
class Mistake:
    """One class taken for another. `support` is all the rows of the actual class."""

    actual: str
    predicted: str
    rows: float
    support: float

    @property
    def share(self) -> float:
        """The share of the actual class that meets this mistake."""
        return self.rows / self.support


@dataclass(frozen=True)
class ConfusionSection(Section):
    """If it `is_cut`, the matrices have only the weakest classes. Two classes need no list of mistakes."""

    counts: Matrix
    proportions: list[Matrix]
    is_cut: bool
    commonest: list[Mistake]


def section(view: View) -> ConfusionSection:
    """Return the matrix in counts, and as shares of all rows, of each actual class and of each predicted class."""
    mistakes, class_count = _mistakes(view.test), len(view.results["classes"])
    return ConfusionSection(
        "Confusion matrix",
        _reading(view, mistakes),
        counts=confusion_matrix(view, view.test, "counts"),
        proportions=[confusion_matrix(view, view.test, basis) for basis in ("all", "actual", "predicted")],
        is_cut=class_count > MOST_CLASSES,
        commonest=mistakes[:_MOST_MISTAKES] if class_count > 2 else [],
    )


def _mistakes(evaluation: Evaluation) -> list[Mistake]:
    mistakes = [
        Mistake(actual, predicted, rows, evaluation["per_class"][actual]["support"])
        for actual, answers in evaluation["confusion"].items()
        for predicted, rows in answers.items()
        if predicted != actual
    ]
    return sorted(mistakes, key=lambda mistake: -mistake.rows)


def _reading(view: View, mistakes: list[Mistake]) -> str:
    if not mistakes:
        return "The model makes no mistake on these rows."
    commonest, total = mistakes[0], sum(mistake.rows for mistake in mistakes)
    return (
        f"The commonest mistake is taking {view.quoted(commonest.actual)} for {view.quoted(commonest.predicted)}: "
        f"{count(commonest.rows)} of {counted(total, 'mistake')}."
    )
