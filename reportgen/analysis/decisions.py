"""How a model's scores become answers. A threshold rule is settled away from the test rows."""

import numpy as np

from reportgen.analysis import threshold_rules
from reportgen.analysis.base import Analysis
from reportgen.core.cases import Agreement, Decision, ModelCases
from reportgen.core.context import Context
from reportgen.core.output import Output
from reportgen.core.prediction import Prediction
from reportgen.core.rows import Rows, Truth
from reportgen.errors import InputError
from reportgen.findings import Finding, note, warning
from reportgen.results.model import DecisionBlock
from reportgen.spec.threshold import ThresholdRule
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import ScoreKind
from reportgen.wording import counted, exact, percent, rounded

_MUCH_DISAGREEMENT = 0.05


def refuse_unusable(context: Context, name: str, kind: ScoreKind | None, has_tuning_rows: bool) -> None:
    """Refuse a threshold that cannot apply to a model with this kind of score."""
    model, at = context.spec.named_models[name], context.loaded.model_at(name, "threshold")
    if model.threshold is None:
        return
    if not context.classes.is_binary:
        raise InputError(f"{at}: a threshold is for two classes; with more, the top score decides. Remove it.")
    if kind is None:
        raise InputError(f"{at}: the model gives labels and no scores, so it has no threshold to move. Remove it.")
    if model.rule is None:
        if kind == "probability" and not 0 <= model.threshold <= 1:
            raise InputError(f"{at}: the threshold {model.threshold:g} is not a probability. Give one from 0 to 1.")
        return
    rule_metrics = [model.rule.goal, *(bound.metric for bound in model.rule.bounds)]
    if "expected_cost" in rule_metrics and not context.costs:
        raise InputError(f"{at}: this rule needs `costs`, such as `costs: {{false_positive: 1, false_negative: 5}}`.")
    if not has_tuning_rows:
        raise InputError(
            f"{at}: a threshold rule is never settled on the test rows, which would flatter the results. Hold some "
            "rows back with `split: {validation: 0.3}`, or name them: `data: {validation: FILE, test: FILE}`."
        )


def without_rule(threshold: float | None, output: Output) -> Decision:
    """Return the decision of a model whose `threshold` is a number or absent. It depends on no row."""
    if threshold is not None:
        return Decision(threshold, {"by": "spec", "text": f"The threshold {exact(threshold)} is set in the spec."})
    if output.predicted is not None:
        return Decision(None, {"by": "model", "text": "The model's own predicted labels decide."})
    if output.default_threshold is None:
        return Decision(None, {"by": "top score", "text": "The class with the highest score is the prediction."})
    text = f"The threshold {exact(output.default_threshold)} is the default; it was not tuned."
    return Decision(output.default_threshold, {"by": "default", "text": text})


def by_rule(context: Context, name: str, rule: ThresholdRule, prediction: Prediction, sets: list[Rows]) -> Decision:
    """Return the decision that a rule gives on the validation rows or, without any, on out-of-fold predictions."""
    validation = next((rows for rows in sets if rows.part == "validation"), None)
    if validation is None:
        where = "out-of-fold training"
        truth, output, size = _out_of_fold(prediction, context.loaded.model_at(name))
    else:
        where = "validation"
        truth, output, size = validation.truth, prediction.outputs[validation.name], validation.truth.size
    assert output.scores is not None
    ranking = Ranking.of(output.scores.values, truth.actual == context.classes.positive, truth.units)
    at = context.loaded.model_at(name, "threshold")
    threshold = threshold_rules.settle(rule, ranking, context.task(output.kind), at, where)
    text = (
        f"The threshold {rounded(threshold)} was chosen {threshold_rules.purpose(rule)}, on "
        f"{counted(size, f'{where} row')}. The test rows played no part in it."
    )
    return Decision(threshold, {"by": "rule", "rule": rule.as_written, "settled_on": where, "rows": size, "text": text})


def _out_of_fold(prediction: Prediction, at: str) -> tuple[Truth, Output, int]:
    """Return the truth and the output of all held-out rows, and their number with repeats counted once."""
    validation = prediction.cross_validation
    assert validation is not None
    outputs = [output for output in validation.outputs if output is not None]
    if len(outputs) < len(validation.outputs):
        raise InputError(f"{at}: the threshold needs every fold, but {validation.best.failure}.")
    held_out = np.concatenate([fold.held_out for fold in validation.folds.folds])
    truth = validation.scorer.truth
    return truth.take(held_out), Output.joined(outputs), truth.take(np.unique(held_out)).size


def agreement(context: Context, name: str, decision: Decision, truth: Truth, output: Output) -> Agreement:
    """Return how many of the model's own labels its scores contradict."""
    is_overruled = decision.threshold is not None and not context.spec.named_models[name].has_columns
    if is_overruled or output.predicted is None or output.scores is None:
        return Agreement(0, len(truth.actual))
    return Agreement(len(output.scores.contradicts(output.predicted, decision.threshold)), len(truth.actual))


def threshold_in_use(decision: Decision, output: Output, agreement: Agreement) -> float | None:
    """Return the threshold to report. The default still describes a model's own labels if no score contradicts it."""
    if decision.threshold is None and not agreement.contradicted:
        return output.default_threshold
    return decision.threshold


def analyse(context: Context, model: ModelCases) -> Analysis[DecisionBlock]:
    """Return how the model decides, and a finding if its labels and its scores disagree."""
    task = model.test.tally.task
    block: DecisionBlock = {"threshold": task.threshold, "decision": model.decision.result, "score_kind": task.kind}
    return Analysis(block, [_disagreement(context, model)] if model.agreement.contradicted else [])


def _disagreement(context: Context, model: ModelCases) -> Finding:
    share = model.agreement.contradicted / model.agreement.rows
    if not context.spec.named_models[model.name].has_columns:
        return note(
            "prediction_disagrees",
            f"The model has a cut-off of its own: in {percent(share)} of the rows, its label is not the likeliest "
            "class. Its labels decide here, and its scores give the curves.",
        )
    labels_decide = model.decision.threshold is None
    decides = (
        "The labels decide here, and the scores give the curves" if labels_decide else "The threshold decides here"
    )
    text = (
        f"In {percent(share)} of the rows, the predicted label is not the one that the scores imply. {decides}. Check "
        "that both come from the same model; if it uses another cut-off, set `threshold`."
    )
    if labels_decide and share > _MUCH_DISAGREEMENT:
        return warning("prediction_disagrees", text)
    return note("prediction_disagrees", text)
