"""A model against the best answer that needs no model: the same class every time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analysis.base import Analysis
from reportgen.analysis.class_balance import majority
from reportgen.analysis.differences import paired_result
from reportgen.analysis.performance import ranks_well
from reportgen.core.cases import ModelCases
from reportgen.core.context import Context
from reportgen.findings import Finding, note, warning
from reportgen.results.estimates import Difference, Evaluation, value_in
from reportgen.results.model import ConstantBlock, ConstantResult
from reportgen.stats.intervals import Statistic
from reportgen.stats.metrics import METRICS
from reportgen.stats.paired import Pair
from reportgen.stats.tally import RowsTally, Tally
from reportgen.wording import apart, percent

_LEAST_ROWS = 6  # a coin gets five of five right, or wrong, in more than 5% of runs


def analyse(context: Context, model: ModelCases, test: Evaluation) -> Analysis[ConstantBlock]:
    """Return the best constant answer and what the model clearly beats it in: cost if there are costs.

    Otherwise it is accuracy or balanced accuracy, and only the second under a threshold rule, which has another aim.
    """
    if context.costs:
        return Analysis({"constant": _by_cost(context, model.test.tally, test)})
    has_rule = context.spec.named_models[model.name].rule is not None
    largest = majority(test)
    values = {"balanced_accuracy": 1 / classes_present(test)}
    if not has_rule:
        values = {"accuracy": largest["accuracy"], **values}
    beaten_in = [name for name, value in values.items() if test["metrics"][name]["low"] > value]
    if classes_present(test) < 2 or gives_one_answer(test) or test["rows"] < _LEAST_ROWS:
        beaten_in = []
    constant: ConstantResult = {"answer": largest["class"], "values": values, "beaten_in": beaten_in}
    return Analysis({"constant": constant}, list(_no_better_than_majority(context, test, constant)))


def classes_present(test: Evaluation) -> int:
    """Return the number of classes that have any weight among the rows."""
    return sum(1 for result in test["per_class"].values() if result["support"])


def gives_one_answer(test: Evaluation) -> bool:
    """Return whether the model predicts the same label for every row."""
    return len({label for row in test["confusion"].values() for label in row}) == 1


def _by_cost(context: Context, tally: Tally, test: Evaluation) -> ConstantResult:
    costs = dict.fromkeys(context.classes.names, 0.0)
    for actual, row in (context.cost_table or {}).items():
        for answer, cost in row.items():
            costs[answer] += cost * test["per_class"][actual]["support"] / test["rows"]
    cheapest = min(costs, key=lambda answer: costs[answer])
    difference = _cost_difference(context, tally, context.classes.names.index(cheapest))
    return {
        "answer": cheapest,
        "values": {"expected_cost": costs[cheapest]},
        "beaten_in": ["expected_cost"] if difference["high"] < 0 else [],
        "cost_difference": difference,
    }


def _cost_difference(context: Context, tally: Tally, answer: int) -> Difference:
    """The cells of the model's confusion matrix are all that a paired test against a constant needs."""
    cells, task, metric = tally.confusion.cells, context.task(kind=None), METRICS["expected_cost"]
    always = replace(cells, predicted=np.full(len(cells), answer))
    pair = Pair(RowsTally(task, cells), RowsTally(task, always))
    model_cost, constant_cost = metric.overall(pair.first), metric.overall(pair.second)
    assert isinstance(model_cost, Statistic) and isinstance(constant_cost, Statistic)
    test = pair.difference(metric, model_cost, constant_cost, context.spec.confidence)
    assert test is not None
    return paired_result(test)


def _no_better_than_majority(context: Context, test: Evaluation, constant: ConstantResult) -> Iterator[Finding]:
    metric = METRICS[next(iter(constant["values"]))]
    if metric.name in constant["beaten_in"]:
        return
    estimate, constant_value = test["metrics"][metric.name], constant["values"][metric.name]
    relation = "clearly below" if estimate["high"] < constant_value else "not clearly above"
    ours, theirs = apart(estimate["value"] or 0, constant_value, as_percent=True)
    seen = (
        f"{metric.label} is {ours}, which is {relation} the {theirs} of always answering "
        f"{context.classes.shown(constant['answer'])}."
    )
    if constant["beaten_in"]:
        balanced = percent(value_in(test, "balanced_accuracy") or 0)
        advice = f"Accuracy favours the largest class; with the classes counted equally, the model finds {balanced}."
        yield note("no_better_than_majority", f"{seen} {advice}")
    elif ranks_well(test):
        advice = "The scores do rank rows well, so the fault is in how they become answers."
        yield note("no_better_than_majority", f"{seen} {advice}")
    else:
        yield warning("no_better_than_majority", f"{seen} Nothing here shows that the model helps.")
