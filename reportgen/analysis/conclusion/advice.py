"""The next step, where it depends on more than the outcome."""

from reportgen.analysis import targets
from reportgen.analysis.conclusion.deciding import obstacle, targets_missed_by
from reportgen.analysis.conclusion.rivals import Rival
from reportgen.analysis.conclusion.speech import Speech
from reportgen.analysis.constant import gives_one_answer
from reportgen.analysis.doubts import doubts
from reportgen.analysis.performance import ranks_well
from reportgen.analysis.plain_words import capitalised
from reportgen.results.estimates import value_in
from reportgen.results.report import is_binary, reviewed_name
from reportgen.wording import joined, named, threshold_text

COMPARE_AT_THESE_COSTS = "Evaluate both under `models`, and the report will say which costs less."
_NEARLY_CONSTANT = 0.55  # balanced accuracy; 0.5 is that of one answer for every row


def after_failed_gate(speech: Speech) -> str:
    """Return the next step when a gate failed."""
    if causes := doubts(speech.results, reviewed_name(speech.results)):
        return f"Do not release it. First mend what the warning names: {joined(causes)}."
    return "Do not release it as it stands: mend the model or, if the limit is wrong, change the gate."


def after_constant(speech: Speech, is_worse: bool) -> str:
    """Return the next step when the model does not beat the constant answer."""
    costs, answer = speech.results.get("costs"), speech.model["constant"]["answer"]
    if costs is not None and not any(row.get(answer) for row in costs.values()):
        return f"The costs put no price on answering {speech.names.quoted(answer)} wrongly: add one."
    if _can_move_threshold(speech, reviewed_name(speech.results)):
        return _try_another_threshold(speech)
    if is_worse or gives_one_answer(speech.model["test"]):
        return "Do not rely on it as it stands."
    return "Do not rely on it yet: improve it, or test it on more rows."


def after_worse(speech: Speech) -> str:
    """Return the next step when a rival is better: which model to use, or why none."""
    best, judgement, results = speech.rival, speech.judgement, speech.results
    usable = [rival for rival in judgement.rivals if obstacle(results, rival) is None]
    if judgement.recommended is None:
        also_better = [speech.called(rival.name) for rival in usable if rival.wins]
        other_choice = f" Or consider {joined(also_better)}: also better than {speech.subject}." if also_better else ""
        return _why_not(speech, best) + other_choice
    if judgement.recommended in results["models"]:
        use = how_to_use(speech, judgement.recommended, f"Use {named(judgement.recommended)}")
    else:
        use = "Keep the baseline's model."
    equals = [rival.name for rival in usable if rival.name in judgement.tied_for_best]
    equals.remove(judgement.recommended)
    if equals:
        use += f" These rows cannot tell it from {joined([speech.called(name) for name in equals])}."
    return use if best in usable else f"{use} {capitalised(speech.called(best.name))} {_obstacle(speech, best)}."


def _obstacle(speech: Speech, rival: Rival) -> str:
    match obstacle(speech.results, rival):
        case "gates":
            return "is not shown to meet the gates"
        case "target":
            missed = [targets.in_words(bound) for bound in targets_missed_by(speech.results, rival)]
            return f"misses the target ({joined(missed)})"
        case _:
            return "has no cost that can be compared"


def _why_not(speech: Speech, rival: Rival) -> str:
    remedies = {
        "gates": "Improve either model.",
        "target": "Settle its threshold so that it meets it, and compare again.",
        "cost_unknown": COMPARE_AT_THESE_COSTS,
    }
    cause = obstacle(speech.results, rival)
    assert cause is not None
    subject = capitalised(speech.called(rival.name))
    return f"{subject} {_obstacle(speech, rival)}, so it is not recommended. {remedies[cause]}"


def how_to_use(speech: Speech, model: str, advice: str) -> str:
    """Return the `advice` to use a model, with its threshold, or with whatever must come first."""
    results = speech.results["models"][model]
    codes = {finding["code"] for finding in speech.results["findings"] if finding.get("model") in (model, None)}
    it = "it" if model == reviewed_name(speech.results) else named(model)
    if "too_good" in codes:
        return f"Before you use {it}, check why it is all but perfect: the warning says how."
    if "target_missed" in codes:
        return f"Before you use {it}, settle its threshold again so that it meets the target."
    if "threshold_ignores_costs" in codes:
        return f"{advice}, but first choose its threshold for your costs."
    is_nearly_constant = (value_in(results["test"], "balanced_accuracy") or 0.0) < _NEARLY_CONSTANT
    if is_nearly_constant and "costs" not in speech.results and _can_move_threshold(speech, model):
        return f"Before you use {it}, try another threshold: at this one it nearly always gives the same answer."
    threshold = results["decision"].get("plain_threshold")
    return f"{advice}." if threshold is None else f"{advice}, with a threshold of {threshold_text(threshold)}."


def _can_move_threshold(speech: Speech, model: str) -> bool:
    results = speech.results["models"][model]
    return ranks_well(results["test"]) and is_binary(speech.results) and "rule" not in results["decision"]


def _try_another_threshold(speech: Speech) -> str:
    rule = "minimize: expected_cost" if "costs" in speech.results else "maximize: youden"
    return f"Its scores do rank cases well, so try another threshold before you use it: `threshold: {{{rule}}}`."
