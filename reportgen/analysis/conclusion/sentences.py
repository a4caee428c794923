"""Put a judgement into words: the outcome, its reason and the next step."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.analysis import plain_words, targets
from reportgen.analysis.conclusion.deciding import Judgement, meets_gates
from reportgen.analysis.conclusion.rivals import Rival, doubts
from reportgen.analysis.constant import classes_present, gives_one_answer
from reportgen.analysis.performance import ranks_well
from reportgen.analysis.plain_words import Names, capitalised
from reportgen.findings import FINDINGS
from reportgen.results.conclusion import Conclusion, ConclusionOutcome
from reportgen.results.estimates import value_in
from reportgen.results.model import ModelResults
from reportgen.results.report import Measurements, is_binary, reviewed_name, under_review
from reportgen.stats.metrics import METRICS
from reportgen.wording import amount, apart, in_sentence, joined, named, percent, threshold_text


@dataclass(frozen=True)
class _Speech:
    """What the sentences are made from."""

    results: Measurements
    judgement: Judgement
    names: Names

    @property
    def model(self) -> ModelResults:
        return under_review(self.results)

    @property
    def subject(self) -> str:
        return named(reviewed_name(self.results)) if len(self.results["models"]) > 1 else "the model"

    @property
    def rival(self) -> Rival:
        assert self.judgement.against is not None
        return self.judgement.against

    @property
    def constant(self) -> str:
        return f"always answering {self.names.quoted(self.model['constant']['answer'])}"

    def called(self, name: str) -> str:
        return named(name) if name in self.results["models"] else "the baseline"

    def has_finding(self, code: str) -> bool:
        reviewed = (reviewed_name(self.results), None)
        return any(item["code"] == code and item.get("model") in reviewed for item in self.results["findings"])


@dataclass(frozen=True)
class _Opening:
    """`outcome` is a clause, so that a caveat can follow it; the other two are sentences."""

    outcome: str
    reason: str
    next_step: str


def conclusion_of(results: Measurements, judgement: Judgement, names: Names) -> Conclusion:
    """Return the judgement with the sentences that every output opens with."""
    speech = _Speech(results, judgement, names)
    opening = _OPENINGS[judgement.outcome](speech)
    details = [plain_words.counts_sentence(speech.model["test"], speech.subject, names)]
    if judgement.outcome not in ("useful", "no_better_than_constant"):  # there it is the reason
        details.append(_against_constant(speech))
    if "costs" in results:
        details.append(plain_words.costs_sentence(results["costs"], names))
    return {
        "outcome": judgement.outcome,
        "recommended": judgement.recommended,
        "tied_for_best": judgement.tied_for_best,
        "verdicts": {rival.name: rival.verdicts for rival in judgement.rivals},
        "headline": capitalised(_with_caveat(speech, opening.outcome)) + ".",
        "reason": opening.reason,
        "next_step": opening.next_step,
        "details": details,
    }


def _missed_targets(speech: _Speech) -> list[str]:
    bounds = speech.model["decision"].get("bounds", [])
    return [targets.in_words(bound) for bound in bounds if targets.misses(bound, speech.model["test"])]


def _with_caveat(speech: _Speech, outcome: str) -> str:
    missed = _missed_targets(speech)
    if not missed:
        return outcome
    link = "but" if speech.judgement.outcome in ("useful", "better") else "and"
    return f"{outcome}, {link} {speech.subject if link == 'and' else 'it'} misses its target: {joined(missed)}"


def _gate_failed(speech: _Speech) -> _Opening:
    gates = speech.results["gates"]
    failed = [gate for gate in gates if not gate["passed"]]
    if len(gates) == 1:
        which = "its gate"
    elif len(failed) == len(gates) == 2:
        which = "both of its gates"
    else:
        which = f"{len(failed):,} of its {len(gates):,} gates"
    return _Opening(
        f"{speech.subject} fails {which}",
        failed[0]["in_plain_words"],
        "Do not release it as it stands: mend the model or, if the limit is wrong, change the gate.",
    )


def _in_doubt(speech: _Speech) -> _Opening:
    causes = {
        FINDINGS[finding["code"]].doubt: None for finding in doubts(speech.results, reviewed_name(speech.results))
    }
    return _Opening(
        f"the figures for {speech.subject} cannot be trusted yet",
        capitalised(joined([cause for cause in causes if cause])) + ".",
        "Mend the cause that the warning names, and build the report again.",
    )


def _worse(speech: _Speech) -> _Opening:
    best, judgement = speech.rival, speech.judgement
    if judgement.recommended is None:
        next_step = (
            f"{capitalised(speech.called(best.name))} is not shown to meet the gates, so neither is recommended: "
            "improve one of them."
        )
    elif best.is_baseline:
        next_step = "Keep the baseline's model."
    else:
        next_step = f"Use {named(best.name)}{_at_threshold(speech.results['models'][best.name])}."
    equals = [name for name in judgement.tied_for_best if name != best.name and meets_gates(speech.results, name)]
    if equals and judgement.recommended is not None:
        next_step += f" These rows cannot tell it from {joined([speech.called(name) for name in equals])}."
    reason = f"{capitalised(_figures(speech, best.losses))}: more than chance explains."
    return _Opening(f"{speech.subject} is worse than {speech.called(best.name)}", reason, next_step)


def _no_better_than_constant(speech: _Speech) -> _Opening:
    test, constant = speech.model["test"], speech.model["constant"]
    if classes_present(test) < 2:
        return _Opening(
            f"these rows cannot show whether {speech.subject} helps",
            "They hold one class, so they say nothing of how it tells classes apart.",
            "Test it on rows of every class.",
        )
    if "cost_difference" in constant:
        is_worse = constant["cost_difference"]["low"] > 0
    else:
        is_worse = all(test["metrics"][name]["high"] < value for name, value in constant["values"].items())
    if gives_one_answer(test) and not is_worse:
        relation = "is no better than"
    else:
        relation = "is worse than" if is_worse else "is not clearly better than"
    can_move_threshold = ranks_well(test) and is_binary(speech.results) and "rule" not in speech.model["decision"]
    if can_move_threshold:
        rule = "minimize: expected_cost" if "costs" in speech.results else "maximize: youden"
        next_step = (
            f"Its scores do rank cases well, so try another threshold before you use it: `threshold: {{{rule}}}`."
        )
    elif is_worse or gives_one_answer(test):
        next_step = "Do not rely on it as it stands."
    else:
        next_step = "Do not rely on it yet: improve it, or test it on more rows."
    return _Opening(f"{speech.subject} {relation} {speech.constant}", _against_constant(speech), next_step)


def _trade_off(speech: _Speech) -> _Opening:
    rival = speech.rival
    if rival.gains:
        gain = capitalised(_figures(speech, rival.gains))
    else:
        gain = f"Unlike {speech.called(rival.name)}, it clearly beats {speech.constant}"
    if "costs" in speech.results:
        next_step = "Rebuild the baseline at these costs, and the report will say which to use."
    else:
        next_step = "The choice depends on what each mistake costs: add `costs`, and the report will say which to use."
    return _Opening(
        f"{speech.subject} is better than {speech.called(rival.name)} in one way, and worse in another",
        f"{gain}. But {_figures(speech, rival.losses)}.",
        next_step,
    )


def _no_detectable_difference(speech: _Speech) -> _Opening:
    rival = speech.rival
    outcome = f"these rows cannot choose between {speech.subject} and {speech.called(rival.name)}"
    next_step = "Choose on other grounds, such as simplicity, or test on more rows."
    if rival.losses:
        reason = (
            f"{capitalised(_figures(speech, rival.losses))}, but {speech.called(rival.name)} does not clearly beat "
            f"{speech.constant}."
        )
        return _Opening(outcome, reason, next_step)
    if not any(map(rival.lead, rival.differences)):
        labels = joined([in_sentence(METRICS[metric].label) for metric in rival.differences])
        return _Opening(outcome, f"They have the same {labels}.", next_step)
    unclear = [metric for metric, verdict in rival.verdicts.items() if verdict == "no detectable difference"]
    if not unclear:
        return _Opening(outcome, "Both meet the threshold rule's bound, and nothing else can be compared.", next_step)
    widest = max(unclear, key=lambda metric: abs(rival.lead(metric)))
    reason = f"{capitalised(_figures(speech, [widest]))}, which chance can explain"
    tests = sum(len(other.verdicts) for other in speech.judgement.rivals)
    if tests > 1:
        reason += f" among {tests:,} comparisons"
    if detectable := rival.differences[widest].get("detectable"):
        reason += f"; a gap under about {amount(detectable, METRICS[widest].percent)} can go unseen here"
    return _Opening(outcome, reason + ".", next_step)


def _better(speech: _Speech) -> _Opening:
    rival = speech.rival
    other = speech.called(rival.name)
    if len(speech.judgement.rivals) > 1:
        other = f"its strongest rival, {other}"
    reason = f"{capitalised(_figures(speech, rival.gains))}: more than chance explains."
    if rival.losses:
        reason += f" It gives up a little: {_figures(speech, rival.losses)}."
    return _Opening(f"{speech.subject} is better than {other}", reason, _how_to_use(speech, f"Use {speech.subject}"))


def _useful(speech: _Speech) -> _Opening:
    return _Opening(
        f"{speech.subject} is clearly better than {speech.constant}",
        _against_constant(speech),
        _how_to_use(speech, "If its mistakes are acceptable, use it"),
    )


_OPENINGS: dict[ConclusionOutcome, Callable[[_Speech], _Opening]] = {
    "gate_failed": _gate_failed,
    "in_doubt": _in_doubt,
    "worse": _worse,
    "no_better_than_constant": _no_better_than_constant,
    "trade_off": _trade_off,
    "no_detectable_difference": _no_detectable_difference,
    "better": _better,
    "useful": _useful,
}


def _how_to_use(speech: _Speech, advice: str) -> str:
    """Return the advice, with whatever a finding says must come first."""
    if speech.has_finding("too_good"):
        return "Before you use it, check why it is all but perfect: the warning says how."
    if speech.has_finding("target_missed"):
        return "Before you use it, settle its threshold again so that it meets the target."
    if speech.has_finding("threshold_ignores_costs"):
        return f"{advice}, but first choose its threshold for your costs."
    return f"{advice}{_at_threshold(speech.model)}."


def _at_threshold(model: ModelResults) -> str:
    threshold = model["decision"].get("plain_threshold")
    return "" if threshold is None else f", with a threshold of {threshold_text(threshold)}"


def _figures(speech: _Speech, metrics: list[str]) -> str:
    """Return the two widest of these differences, as in "its recall is 7.0% against 63.0%"."""
    rival, clauses = speech.rival, []
    for name in sorted(metrics, key=lambda metric: -abs(rival.lead(metric)))[:2]:
        ours, theirs = value_in(speech.model["test"], name) or 0.0, rival.metrics[name]["value"] or 0.0
        ours_text, theirs_text = apart(ours, theirs, METRICS[name].percent)
        if name == "expected_cost":
            clauses.append(f"it costs {ours_text} per case against {theirs_text}")
        else:
            clauses.append(f"its {in_sentence(METRICS[name].label)} is {ours_text} against {theirs_text}")
    return ", and ".join(clauses)


def _against_constant(speech: _Speech) -> str:
    """Return the model's figure beside the constant answer's, in a metric in which it beats that if there is one."""
    test, constant = speech.model["test"], speech.model["constant"]
    metric = next(iter(constant["beaten_in"] or constant["values"]))
    if gives_one_answer(test) and metric != "expected_cost":
        right = percent(value_in(test, "accuracy") or 0.0)
        return f"It is right {right} of the time only by giving the same answer every time."
    ours, theirs = apart(value_in(test, metric) or 0.0, constant["values"][metric], METRICS[metric].percent)
    if metric == "expected_cost":
        return f"It costs {ours} per case, against {theirs} for {speech.constant}."
    if metric == "accuracy":
        return f"It is right {ours} of the time, against {theirs} for {speech.constant}."
    return f"On average it finds {ours} of each class, against {theirs} for {speech.constant}."
