"""A confusion matrix laid out for a table, cut down to the weakest classes when there are too many to show."""

from dataclasses import dataclass
from typing import Literal

from reportgen.outputs.view import View
from reportgen.results.estimates import Evaluation, class_estimates
from reportgen.wording import count, percent

# What each cell shows: its rows, or their share of all rows, of the actual class or of the predicted class.
Basis = Literal["counts", "all", "actual", "predicted"]
_CAPTIONS: dict[Basis, str] = {
    "counts": "Counts",
    "all": "Share of all rows",
    "actual": "Share of each actual class",
    "predicted": "Share of each predicted class",
}
MOST_CLASSES = 20
_SHOWN_OF_MANY = 10
_MOST_NARROW_COLUMNS = 4
_MOST_COLUMNS_WITH_DECIMALS = 5
_LONGEST_UPRIGHT_NAME = 5
_SHADE_STEPS = (0.05, 0.2, 0.45, 0.75)


@dataclass(frozen=True)
class Cell:
    """`shade` runs from 0 for an empty cell to 5. Counts of two classes have an `outcome`, such as "true positive"."""

    text: str
    shade: int
    is_right: bool
    outcome: str | None


@dataclass(frozen=True)
class MatrixRow:
    """One actual class, with a cell for each column."""

    name: str
    cells: list[Cell]


@dataclass(frozen=True)
class Matrix:
    """Actual classes down, and predicted classes across."""

    caption: str
    columns: list[str]
    rows: list[MatrixRow]

    @property
    def is_wide(self) -> bool:
        """Whether it needs the page's full width."""
        return len(self.columns) > _MOST_NARROW_COLUMNS

    @property
    def has_turned_names(self) -> bool:
        """Whether the columns' names must stand on end to fit."""
        return self.is_wide and max(map(len, self.columns)) > _LONGEST_UPRIGHT_NAME


@dataclass(frozen=True)
class _Column:
    """A predicted class or, without a `label`, all that are not shown. `rows` has those of each actual class."""

    label: str | None
    total: float
    rows: dict[str, float]


def weakest(evaluation: Evaluation) -> list[str]:
    """Return the classes by F1, worst first; a class that neither occurs nor is predicted comes last."""

    def order(label: str) -> tuple[bool, float, float]:
        result = evaluation["per_class"][label]
        f1 = class_estimates(result)["f1"]["value"]
        return f1 is None, f1 or 0, -result["support"]

    return sorted(evaluation["per_class"], key=order)


def confusion_matrix(view: View, evaluation: Evaluation, basis: Basis, most_classes: int = MOST_CLASSES) -> Matrix:
    """Return the matrix of an evaluation. A count is shaded by its share of the actual class."""
    classes = view.results["classes"]
    actuals = classes if len(classes) <= most_classes else weakest(evaluation)[:_SHOWN_OF_MANY]
    columns = _columns(evaluation, classes, actuals, most_classes)
    digits = 1 if len(columns) <= _MOST_COLUMNS_WITH_DECIMALS else 0

    def cell(actual: str, column: _Column) -> Cell:
        rows, support = column.rows[actual], evaluation["per_class"][actual]["support"]
        total = {"counts": support, "all": evaluation["rows"], "actual": support, "predicted": column.total}[basis]
        share = min(rows / total, 1) if total else 0
        shade = 1 + sum(share > step for step in _SHADE_STEPS) if rows else 0
        is_right = column.label == actual
        if basis == "counts":
            return Cell(count(rows), shade, is_right, _outcome(view, actual, column.label))
        return Cell(percent(share, digits) if total else "–", shade, is_right, None)

    return Matrix(
        caption="Weighted counts" if basis == "counts" and view.settings.is_weighted else _CAPTIONS[basis],
        columns=["(any other)" if column.label is None else view.display(column.label) for column in columns],
        rows=[MatrixRow(view.display(actual), [cell(actual, column) for column in columns]) for actual in actuals],
    )


def _columns(evaluation: Evaluation, classes: list[str], actuals: list[str], most_classes: int) -> list[_Column]:
    confusion = evaluation["confusion"]
    totals: dict[str, float] = dict.fromkeys(classes, 0)  # a model may also answer what is no class
    for answers in confusion.values():
        for label, rows in answers.items():
            totals[label] = totals.get(label, 0) + rows
    shown = list(totals) if len(totals) <= most_classes else actuals
    columns = [
        _Column(label, totals[label], {actual: confusion[actual].get(label, 0) for actual in actuals})
        for label in shown
    ]
    if len(shown) == len(totals):
        return columns
    others = {
        actual: sum(rows for label, rows in confusion[actual].items() if label not in shown) for actual in actuals
    }
    return [*columns, _Column(None, evaluation["rows"] - sum(column.total for column in columns), others)]


def _outcome(view: View, actual: str, predicted: str | None) -> str | None:
    if not view.is_binary or predicted not in view.results["classes"]:
        return None
    if predicted == view.positive:
        return "true positive" if actual == predicted else "false positive"
    return "true negative" if actual == predicted else "false negative"
