"""Results by slice, as tables with a forest plot in each column."""

from dataclasses import dataclass

from reportgen.outputs.sections.base import Section, Unavailable
from reportgen.outputs.view import View
from reportgen.results.estimates import Estimate, Evaluation
from reportgen.results.model import SliceGap
from reportgen.wording import counted

_TITLE = "Slices"
_MOST_VALUES = 16


@dataclass(frozen=True)
class Forest:
    """Where a cell's interval, its value and the value on all rows lie, in percent of the cell's width."""

    low: int
    value: int
    high: int
    overall: int


@dataclass(frozen=True)
class SliceCell:
    """One metric in one slice. It `is_weak` if it is clearly worse than in the other slices."""

    metric: str
    estimate: Estimate
    is_weak: bool
    forest: Forest | None


@dataclass(frozen=True)
class SliceRow:
    """One value of a column. If its figures are `withheld`, that is the reason."""

    name: str
    rows: int
    cells: list[SliceCell]
    withheld: str | None


@dataclass(frozen=True)
class SliceTable:
    """One column. `evaluations` has all its values, of which `rows` may show only some; `gaps` is by rate."""

    column: str
    evaluations: dict[str, Evaluation]
    rows: list[SliceRow]
    total: SliceRow
    gaps: dict[str, SliceGap]


@dataclass(frozen=True)
class SlicesSection(Section):
    """A table for each column, with `metrics` across."""

    metrics: list[str]
    tables: list[SliceTable]


@dataclass(frozen=True)
class _ForestScale:
    start: float
    width: float

    def place(self, value: float) -> int:
        return round(100 * (value - self.start) / self.width)


def section(view: View) -> SlicesSection | Unavailable:
    """Return the model's results on each value of each slice column."""
    if not view.model["slices"]:
        return Unavailable(_TITLE, "To see results by group, list columns under `slices`.")
    if view.is_binary:
        metrics = ["accuracy", "recall", "false_positive_rate", "precision"]
    else:
        metrics = ["accuracy", "balanced_accuracy", "f1_macro"]
    if view.value("roc_auc") is not None:
        metrics.append("roc_auc")
    tables = [_table(view, column, metrics) for column in view.model["slices"]]
    return SlicesSection(_TITLE, _reading(view), metrics, tables)


def _reading(view: View) -> str:
    examined = sum(len(values) for values in view.model["slices"].values())
    weak = len({(test["column"], test["slice"]) for test in view.model.get("weak_slices", [])})
    if weak:
        verdict = f"{weak:,} {'is' if weak == 1 else 'are'} clearly worse than the rest in some way"
    else:
        verdict = "none is clearly worse than the rest"
    return f"Of {counted(examined, 'slice')}, {verdict}, allowing for how many were examined."


def _table(view: View, column: str, metrics: list[str]) -> SliceTable:
    evaluations, weak_metrics = view.model["slices"][column], _weak_metrics(view, column)
    shown = {value: evaluations[value] for value in _shown_values(evaluations, list(weak_metrics))}
    scales = {name: _scale([item["metrics"][name] for item in (view.test, *shown.values())]) for name in metrics}

    def row(name: str, evaluation: Evaluation, weak: set[str]) -> SliceRow:
        estimates = evaluation["metrics"]
        if not evaluation["confusion"]:
            return SliceRow(name, evaluation["rows"], [], withheld=estimates["accuracy"]["reason"])
        cells = [
            SliceCell(metric, estimates[metric], metric in weak, _forest(estimates[metric], view.value(metric), scale))
            for metric, scale in scales.items()
        ]
        return SliceRow(name, evaluation["rows"], cells, withheld=None)

    rows = [row(value, evaluation, weak_metrics.get(value, set())) for value, evaluation in shown.items()]
    return SliceTable(column, evaluations, rows, row("All rows", view.test, set()), view.model["slice_gaps"][column])


def _weak_metrics(view: View, column: str) -> dict[str, set[str]]:
    """Return the metrics in which each weak value of a column is weak, the clearest value first."""
    weak: dict[str, set[str]] = {}
    for test in view.model.get("weak_slices", []):
        if test["column"] == column:
            # The table shows misses as recall.
            metric = "recall" if test["metric"] == "false_negative_rate" else test["metric"]
            weak.setdefault(test["slice"], set()).add(metric)
    return weak


def _shown_values(evaluations: dict[str, Evaluation], weak: list[str]) -> list[str]:
    """Return all values or, of many: the clearly weak, those whose accuracy is surely lowest, and the largest."""
    if len(evaluations) <= _MOST_VALUES:
        return list(evaluations)
    by_accuracy = sorted(evaluations, key=lambda value: evaluations[value]["metrics"]["accuracy"].get("high", 1))
    worst = list(dict.fromkeys([*weak, *by_accuracy]))[: _MOST_VALUES // 2]
    largest = sorted(evaluations, key=lambda value: -evaluations[value]["rows"])
    return list(dict.fromkeys([*worst, *largest]))[:_MOST_VALUES]


def _scale(estimates: list[Estimate]) -> _ForestScale:
    known = [estimate for estimate in estimates if estimate["value"] is not None]
    start = min((estimate["low"] for estimate in known), default=0)
    end = max((estimate["high"] for estimate in known), default=1)
    return _ForestScale(start, end - start or 1)


def _forest(estimate: Estimate, overall: float | None, scale: _ForestScale) -> Forest | None:
    if estimate["value"] is None or overall is None:
        return None
    return Forest(*map(scale.place, (estimate["low"], estimate["value"], estimate["high"], overall)))
