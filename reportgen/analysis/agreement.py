"""Whether a model's own labels are the ones that its scores imply, at the default threshold or at any other."""

from reportgen.core.cases import Agreement, Decision, ModelCases
from reportgen.core.context import Context
from reportgen.core.output import Output, PositiveScore
from reportgen.core.rows import Truth
from reportgen.findings import Finding, note, warning
from reportgen.stats.thresholds import ScoreGap
from reportgen.wording import percent, threshold_text

_MUCH_DISAGREEMENT = 0.05


def agreement_of(context: Context, name: str, decision: Decision, truth: Truth, output: Output) -> Agreement:
    """Return how far the model's own labels follow its scores."""
    is_overruled = decision.threshold is not None and not context.spec.named_models[name].has_columns
    if is_overruled or output.predicted is None or output.scores is None:
        return Agreement(0, truth.size, None)
    contradicted = truth.take(output.scores.contradicts(output.predicted, decision.threshold)).size
    if not isinstance(output.scores, PositiveScore):
        return Agreement(contradicted, truth.size, None)
    gap = ScoreGap.between(output.scores.values, is_flagged=output.predicted == output.scores.positive)
    return Agreement(contradicted, truth.size, gap)


def threshold_in_use(decision: Decision, output: Output, agreement: Agreement) -> float | None:
    """Return the threshold to report: the one that decides, else one that gives the model's own labels, else None."""
    if decision.threshold is not None:
        return decision.threshold
    if output.default_threshold is not None and not agreement.contradicted:
        return output.default_threshold
    gap = agreement.gap
    if gap is None or not gap.is_one_cut_off or gap.highest_cleared == gap.lowest_flagged:
        return None
    return gap.shortest(near=gap.lowest_flagged)


def check(context: Context, model: ModelCases) -> list[Finding]:
    """Return a finding if labels and scores disagree, unless the labels decide and one cut-off explains them all."""
    agreement, labels_decide = model.agreement, model.decision.threshold is None
    gap = agreement.gap if agreement.gap and agreement.gap.is_one_cut_off else None
    if not agreement.contradicted or (gap and labels_decide):
        return []
    share = agreement.contradicted / agreement.rows
    if gap:
        text = (
            f"The saved labels follow a cut-off of about {threshold_text(gap.shortest(near=gap.lowest_flagged))}. The "
            f"spec's threshold decides here, and answers otherwise in {percent(share)} of the rows."
        )
        return [note("prediction_disagrees", text)]
    if not context.spec.named_models[model.name].has_columns:
        text = (
            f"In {percent(share)} of the rows, the model's label is not its likeliest class. Its labels decide here, "
            "and its scores give the curves."
        )
        return [note("prediction_disagrees", text)]
    decides = (
        "The labels decide here, and the scores give the curves" if labels_decide else "The threshold decides here"
    )
    text = (
        f"In {percent(share)} of the rows, the predicted label is not the one that the scores imply. {decides}. Check "
        "that both come from the same model."
    )
    if labels_decide and share > _MUCH_DISAGREEMENT:
        return [warning("prediction_disagrees", text)]
    return [note("prediction_disagrees", text)]
