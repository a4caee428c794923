"""The model under review against the other models and the baseline report."""

from dataclasses import dataclass
from typing import Literal

from reportgen.outputs.charts import Chart
from reportgen.outputs.curve_charts import NamedCurve, precision_recall_overlay, roc_overlay
from reportgen.outputs.matrix import Matrix, confusion_matrix
from reportgen.outputs.sections.base import Section, Unavailable
from reportgen.outputs.view import Reference, View, defined
from reportgen.results.estimates import Difference, Outcome, value_in
from reportgen.stats.metrics import METRICS
from reportgen.wording import apart, count, counted, named, value_of

_TITLE = "Comparison"
_MOST_CURVES = 8


@dataclass(frozen=True)
class DifferenceRow:
    """One metric: `ours` for the model under review and `theirs` for the other, both as shown, and its `outcome`."""

    label: str
    metric: str
    ours: str
    theirs: str
    difference: Difference
    outcome: Outcome | None


@dataclass(frozen=True)
class DifferenceGroup:
    """The rows against one model or the baseline, with a `remark` for their heading."""

    name: str
    remark: str
    rows: list[DifferenceRow]


@dataclass(frozen=True)
class RivalMatrix:
    """Another model's confusion matrix, and how its scores became answers."""

    name: str
    counts: Matrix
    decision: str


@dataclass(frozen=True)
class ComparisonSection(Section):
    """The differences in the `leading` metrics are open, and those in the `others` collapsed."""

    is_of_one_model = False
    leading: list[DifferenceGroup]
    others: list[DifferenceGroup]
    rivals: list[RivalMatrix]


def section(view: View) -> ComparisonSection | Unavailable:
    """Return the differences from the baseline and from each other model."""
    if not view.references:
        return Unavailable(
            _TITLE, "To compare, list a second model under `models`, or pass `--baseline` with an earlier report."
        )
    compared = {
        name
        for reference in view.references
        for name, difference in reference.differences.items()
        if difference["value"] is not None
    }
    leading_metrics = [name for name in [*view.headline, "average_precision", "log_loss"] if name in compared]
    other_metrics = [name for name in METRICS if name in compared and name not in leading_metrics]
    leading, others = [], []
    for reference in view.references:
        remark = _remark(view, reference)
        leading_rows = _rows(view, reference, leading_metrics) + _fold_rows(view, reference)
        leading.append(DifferenceGroup(reference.name, remark, leading_rows))
        others.append(DifferenceGroup(reference.name, remark, _rows(view, reference, other_metrics)))
    rivals = [
        RivalMatrix(name, confusion_matrix(view, model["test"], "counts"), model["decision"]["text"])
        for name, model in view.results["models"].items()
        if name not in (view.name, view.conclusion["recommended"])  # the first screen has that one
    ]
    return ComparisonSection(_TITLE, _reading(view), leading, others, rivals, charts=_charts(view))


def _reading(view: View) -> str:
    if not view.has_rivals:
        return (
            "The baseline report holds no rows, so these differences have no paired test, and their intervals are on "
            "the wide side."
        )
    rival, details = next(iter(view.results["comparison_details"].items()))
    return (
        f"{named(view.name)} gets {counted(details['fixes'])} right that {named(rival)} gets wrong, and "
        f"{details['breaks']:,} wrong that it gets right."
    )


def _remark(view: View, reference: Reference) -> str:
    if reference.is_baseline:
        baseline = view.results["baseline"]
        built = f"built {baseline['created'][:10]}"
        return f"version {baseline['version']}, {built}" if baseline["version"] else built
    details = view.results["comparison_details"][reference.name]
    return f"fixes {counted(details['fixes'])}, breaks {count(details['breaks'])}"


def _rows(view: View, reference: Reference, metrics: list[str]) -> list[DifferenceRow]:
    rows = []
    for name in [name for name in metrics if name in reference.differences]:
        metric, outcome = METRICS[name], reference.outcome(name)
        ours, theirs = view.test["metrics"][name], reference.metrics[name]
        figures = value_of(ours, metric.percent), value_of(theirs, metric.percent)
        if outcome not in (None, "no detectable difference"):  # what is called different must look different
            figures = apart(defined(ours["value"]), defined(theirs["value"]), metric.percent)
        rows.append(DifferenceRow(metric.label, name, *figures, reference.differences[name], outcome))
    return rows


def _fold_rows(view: View, reference: Reference) -> list[DifferenceRow]:
    """Return the row for the difference over shared folds, or nothing if there are none."""
    if reference.is_baseline:
        return []
    difference = view.results["comparison_details"][reference.name].get("folds")
    if difference is None:
        return []
    metric = METRICS[difference["metric"]]
    ours, theirs = (
        defined(model["cross_validation"]["summary"][metric.name]["mean"])
        for model in (view.model, view.results["models"][reference.name])
    )
    figures = apart(ours, theirs, metric.percent)
    return [DifferenceRow(f"{metric.label}, over folds", metric.name, *figures, difference, difference.get("outcome"))]


def _charts(view: View) -> list[Chart]:
    roc_curves = _model_curves(view, "roc", "roc_auc")
    if len(roc_curves) < 2:
        return []
    precision_curves = _model_curves(view, "precision_recall", "average_precision")
    return [
        roc_overlay("ROC curves, with AUC", roc_curves),
        precision_recall_overlay("Precision and recall, with average precision", precision_curves),
    ]


def _model_curves(view: View, kind: Literal["roc", "precision_recall"], metric: str) -> list[NamedCurve]:
    curves = [
        NamedCurve(name, model["curves"][kind], value_in(model["test"], metric) or 0)
        for name, model in view.results["models"].items()
        if kind in model["curves"]
    ]
    return curves[:_MOST_CURVES]
