"""A confusion matrix laid out for a table, cut down to the weakest classes when there are too many to show."""

from dataclasses import dataclass

from reportgen.outputs.view import View
from reportgen.results.estimates import Evaluation
from reportgen.wording import count, percent

MOST_CLASSES = 20
_SHOWN_OF_MANY = 10
_OUTCOMES = {
    (True, True): "true positive",
    (True, False): "false negative",
    (False, True): "false positive",
    (False, False): "true negative",
}


@dataclass(frozen=True)
class Cell:
    text: str
    shade: int  # 0 for an empty cell, up to 5
    is_right: bool
    outcome: str = ""


@dataclass(frozen=True)
class Matrix:
    caption: str
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]


def weakest(evaluation: Evaluation) -> list[str]:
    """The classes by F1, worst first; a class that neither occurs nor is predicted comes last."""
    classes = evaluation["per_class"]
    return sorted(
        classes,
        key=lambda label: (2 if (f1 := classes[label]["f1"]["value"]) is None else f1, -classes[label]["support"]),
    )


def confusions(evaluation: Evaluation) -> list[tuple[str, str, float]]:
    """Actual, predicted and rows for each kind of mistake, commonest first."""
    cells = [
        (actual, said, rows)
        for actual, row in evaluation["confusion"].items()
        for said, rows in row.items()
        if said != actual
    ]
    return sorted(cells, key=lambda cell: -cell[2])


def matrices(view: View, evaluation: Evaluation, most: int = MOST_CLASSES) -> list[Matrix]:
    """In counts, then as shares of all rows, of each actual class and of each predicted class."""
    confusion, classes = evaluation["confusion"], view.results["classes"]
    said: dict[str, float] = dict.fromkeys(classes, 0)
    for row in confusion.values():
        for label, rows in row.items():
            said[label] = said.get(label, 0) + rows
    actuals = classes if len(classes) <= most else weakest(evaluation)[:_SHOWN_OF_MANY]
    columns = list(said) if len(said) <= most else actuals
    names = [view.display(label) for label in columns] + ["(any other)"] * (len(columns) < len(said))
    said_totals = [said[label] for label in columns] + [evaluation["rows"] - sum(said[label] for label in columns)]

    def matrix(caption: str, basis: str) -> Matrix:
        table = []
        for actual in actuals:
            support, cells = evaluation["per_class"][actual]["support"], []
            amounts = [confusion[actual].get(label, 0) for label in columns]
            amounts.append(sum(rows for label, rows in confusion[actual].items() if label not in columns))
            for index, (label, rows) in enumerate(zip([*columns, None][: len(names)], amounts, strict=False)):
                total = {"all": evaluation["rows"], "predicted": said_totals[index]}.get(basis, support)
                share = min(rows / total, 1) if total else 0
                text = count(rows) if basis == "counts" else percent(share, int(len(names) < 6)) if total else "–"
                is_binary = view.positive is not None and label in classes and basis == "counts"
                outcome = _OUTCOMES[actual == view.positive, label == view.positive] if is_binary else ""
                cells.append(
                    Cell(
                        text,
                        0 if not rows else 1 + sum(share > step for step in (0.05, 0.2, 0.45, 0.75)),
                        label == actual,
                        outcome,
                    )
                )
            table.append((view.display(actual), cells))
        return Matrix(caption, names, table)

    return [
        matrix("Weighted counts" if view.is_weighted else "Counts", "counts"),
        matrix("Share of all rows", "all"),
        matrix("Share of each actual class", "actual"),
        matrix("Share of each predicted class", "predicted"),
    ]
