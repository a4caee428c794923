"""How a model does on each set of rows, and whether its answers are any use."""

from collections.abc import Iterator

from reportgen.analysis.base import Analysis
from reportgen.analysis.class_balance import shown_classes
from reportgen.analysis.evaluation import evaluate
from reportgen.core.cases import ModelCases
from reportgen.core.context import Context
from reportgen.findings import Finding, note, warning
from reportgen.results.estimates import Evaluation, class_estimates, value_in
from reportgen.results.model import PerformanceBlock
from reportgen.wording import joined

_SOUND_AUC = 0.6


def analyse(context: Context, model: ModelCases) -> Analysis[PerformanceBlock]:
    """Return the model's evaluation on each part of the rows, and what the test rows show to be wrong with it."""
    test = evaluate(context, model.test.tally)
    block: PerformanceBlock = {"test": test}
    if validation := model.on("validation"):
        block["validation"] = evaluate(context, validation.tally)
    if train := model.on("train"):
        block["train"] = evaluate(context, train.tally)
    findings = [
        *_class_never_predicted(context, test),
        *_prediction_outside_classes(context, test),
    ]
    return Analysis(block, findings)


def ranks_well(test: Evaluation) -> bool:
    """Return whether the scores sort the rows usefully, whatever the threshold makes of them."""
    auc = value_in(test, "roc_auc")
    return auc is not None and auc >= _SOUND_AUC and test["metrics"]["roc_auc"]["low"] > 0.5


def _class_never_predicted(context: Context, test: Evaluation) -> Iterator[Finding]:
    never = [
        label
        for label, result in test["per_class"].items()
        if result["support"] and not class_estimates(result)["selection_rate"]["value"]
    ]
    if not never:
        return
    if context.classes.is_binary:
        remedy = "Move the threshold, or rebalance the training rows."
    else:
        remedy = "Rebalance the training rows, or get more of them."
    yield warning(
        "class_never_predicted",
        f"The model never predicts {shown_classes(context, never)}, so it misses every such row. {remedy}",
    )


def _prediction_outside_classes(context: Context, test: Evaluation) -> Iterator[Finding]:
    predicted = {label for row in test["confusion"].values() for label in row}
    strays = [context.classes.shown(label) for label in context.classes.outside if label in predicted]
    if strays:
        yield note(
            "prediction_outside_classes",
            f"The prediction {joined(strays)} names no class, and counts as wrong. If it is another spelling of one, "
            "mend it.",
        )
