"""How a model's scores become answers. A threshold rule is settled away from the test rows."""

from functools import reduce

import numpy as np

from reportgen.analysis import threshold_rules
from reportgen.analysis.base import Analysis
from reportgen.analysis.evaluation import estimate
from reportgen.core.cases import Decision, ModelCases
from reportgen.core.context import Context
from reportgen.core.output import Output
from reportgen.core.prediction import Prediction
from reportgen.core.rows import Rows, Truth
from reportgen.errors import InputError
from reportgen.results.model import DecisionBlock, DecisionResult, RuleBound
from reportgen.spec.threshold import ThresholdRule
from reportgen.stats.metrics import METRICS
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import ScoreKind
from reportgen.stats.tally import RowsTally
from reportgen.stats.thresholds import ScoreGap
from reportgen.wording import counted, threshold_text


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
        return Decision(
            threshold, {"by": "spec", "text": f"The threshold {threshold_text(threshold)} is set in the spec."}
        )
    if output.predicted is not None:
        return Decision(None, {"by": "model", "text": "The model's own predicted labels decide."})
    if output.default_threshold is None:
        return Decision(None, {"by": "top score", "text": "The class with the highest score is the prediction."})
    text = f"The threshold {threshold_text(output.default_threshold)} is the default; it was not tuned."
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
    plain = _plain_threshold(threshold, prediction)
    text = (
        f"The threshold {threshold_text(plain)} was chosen {threshold_rules.purpose(rule)}, on "
        f"{counted(size, f'{where} row')}. The test rows played no part in it."
    )
    result: DecisionResult = {"by": "rule", "rule": rule.as_written, "settled_on": where, "rows": size, "text": text}
    tuning = RowsTally(context.task(output.kind, threshold), truth.against(output, threshold))
    bounds = [
        RuleBound(
            metric=bound.metric,
            at_least=bound.at_least,
            value=bound.value,
            reached=estimate(context, METRICS[bound.metric].overall(tuning), tuning),
        )
        for bound in rule.bounds
    ]
    return Decision(threshold, {**result, "plain_threshold": plain, "bounds": bounds})


def _plain_threshold(threshold: float, prediction: Prediction) -> float:
    """Return the shortest number that flags the same rows, in every set that the report shows."""
    gaps = [ScoreGap.around(threshold, output.scores.values) for output in prediction.outputs.values() if output.scores]
    return reduce(ScoreGap.within, gaps).shortest(near=threshold)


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


def analyse(model: ModelCases) -> Analysis[DecisionBlock]:
    """Return how the model decides, with the threshold as it is to be printed."""
    task, result = model.test.tally.task, model.decision.result
    if task.threshold is not None and "plain_threshold" not in result:
        result = {**result, "plain_threshold": task.threshold}
    if task.threshold is not None and result["by"] == "model":
        result["text"] += f" They flag the scores that reach {threshold_text(task.threshold)}."
    return Analysis({"threshold": task.threshold, "decision": result, "score_kind": task.kind})
