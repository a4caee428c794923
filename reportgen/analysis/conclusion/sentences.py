"""Put a judgement into words: the outcome, its reason and the next step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from reportgen.analysis import plain_words, targets
from reportgen.analysis.conclusion import advice
from reportgen.analysis.conclusion.deciding import Judgement
from reportgen.analysis.conclusion.speech import Speech
from reportgen.analysis.constant import classes_present, gives_one_answer
from reportgen.analysis.doubts import doubts
from reportgen.analysis.plain_words import Names, capitalised
from reportgen.results.conclusion import Conclusion, ConclusionOutcome
from reportgen.results.estimates import value_in
from reportgen.results.report import Measurements, reviewed_name
from reportgen.stats.metrics import METRICS
from reportgen.wording import amount, apart, in_sentence, joined, named, percent


@dataclass(frozen=True)
class _Opening:
    """`outcome` is a clause, so that a caveat can follow it; the other two are sentences."""

    outcome: str
    reason: str
    next_step: str


def conclusion_of(results: Measurements, judgement: Judgement, names: Names) -> Conclusion:
    """Return the judgement with the sentences that every output opens with."""
    speech = Speech(results, judgement, names)
    opening = _OPENINGS[judgement.outcome](speech)
    details = [plain_words.counts_sentence(speech.model["test"], speech.subject, names)]
    if judgement.outcome not in ("useful", "no_better_than_constant"):  # there it is the reason
        details.append(_against_constant(speech))
    if "costs" in results:
        details.append(plain_words.costs_sentence(results["costs"], names))
    details += _on_rivals(results)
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


def _on_rivals(results: Measurements) -> Iterator[str]:
    """Say which rivals played no part, and why a difference from the baseline may not be the model's."""
    for name in results["comparisons"]:
        if causes := doubts(results, name):
            yield f"{named(name)} is left out of this conclusion: {joined(causes)}."
    if (baseline := results.get("baseline")) is None:
        return
    if causes := baseline.get("doubts", []):
        yield f"The baseline is left out of this conclusion: in its report, {joined(causes)}."
    elif baseline["test_labels_sha256"] != results["provenance"]["test_labels_sha256"]:
        yield "The baseline was tested on other rows, so a change may come from the data."


def _missed_targets(speech: Speech) -> list[str]:
    bounds = speech.model["decision"].get("bounds", [])
    return [targets.in_words(bound) for bound in bounds if targets.misses(bound, speech.model["test"]["metrics"])]


def _with_caveat(speech: Speech, outcome: str) -> str:
    missed = _missed_targets(speech)
    if not missed:
        return outcome
    link = "but" if speech.judgement.outcome in ("useful", "better") else "and"
    return f"{outcome}, {link} {speech.subject if link == 'and' else 'it'} misses its target: {joined(missed)}"


def _gate_failed(speech: Speech) -> _Opening:
    gates = speech.results["gates"]
    failed = [gate for gate in gates if not gate["passed"]]
    if len(gates) == 1:
        which = "its gate"
    elif len(failed) == len(gates) == 2:
        which = "both of its gates"
    else:
        which = f"{len(failed):,} of its {len(gates):,} gates"
    return _Opening(f"{speech.subject} fails {which}", failed[0]["in_plain_words"], advice.after_failed_gate(speech))


def _in_doubt(speech: Speech) -> _Opening:
    return _Opening(
        f"the figures for {speech.subject} cannot be trusted yet",
        capitalised(joined(doubts(speech.results, reviewed_name(speech.results)))) + ".",
        "Mend the cause that the warning names, and build the report again.",
    )


def _worse(speech: Speech) -> _Opening:
    best = speech.rival
    reason = f"{capitalised(_figures(speech, best.losses))}: more than chance explains."
    return _Opening(f"{speech.subject} is worse than {speech.called(best.name)}", reason, advice.after_worse(speech))


def _no_better_than_constant(speech: Speech) -> _Opening:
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
        below = [test["metrics"][name]["high"] < value for name, value in constant["values"].items()]
        is_worse = any(below) if gives_one_answer(test) else all(below)
    if gives_one_answer(test) and not is_worse:
        relation = "is no better than"
    else:
        relation = "is worse than" if is_worse else "is not clearly better than"
    next_step = advice.after_constant(speech, is_worse)
    return _Opening(f"{speech.subject} {relation} {speech.constant}", _against_constant(speech), next_step)


def _trade_off(speech: Speech) -> _Opening:
    rival = speech.rival
    if "costs" in speech.results:
        next_step = advice.COMPARE_AT_THESE_COSTS
    else:
        next_step = "The choice depends on what each mistake costs: add `costs`, and the report will say which to use."
    return _Opening(
        f"{speech.subject} is better than {speech.called(rival.name)} in one way, and worse in another",
        f"{capitalised(_figures(speech, rival.gains))}. But {_figures(speech, rival.losses)}.",
        next_step,
    )


def _no_detectable_difference(speech: Speech) -> _Opening:
    rival = speech.rival
    outcome = f"these rows cannot choose between {speech.subject} and {speech.called(rival.name)}"
    next_step = "Choose on other grounds, such as simplicity, or test on more rows."
    if rival.losses:
        return _Opening(outcome, _loss_to_useless_rival(speech), next_step)
    if not any(map(rival.lead, rival.differences)):
        labels = joined([in_sentence(METRICS[metric].label) for metric in rival.differences])
        return _Opening(outcome, f"They have the same {labels}.", next_step)
    unclear = [metric for metric, verdict in rival.verdicts.items() if verdict == "no detectable difference"]
    if not unclear:
        return _Opening(outcome, "Both meet the threshold rule's bound, and nothing else can be compared.", next_step)
    widest = max(unclear, key=lambda metric: abs(rival.lead(metric)))
    reason = f"For {speech.subject}, {_figures(speech, [widest])}, which chance can explain"
    tests = sum(len(other.verdicts) for other in speech.judgement.rivals)
    if tests > 1:
        reason += f" among {tests:,} comparisons"
    if detectable := rival.differences[widest].get("detectable"):
        reason += f"; a gap under about {amount(detectable, METRICS[widest].percent)} can go unseen here"
    return _Opening(outcome, reason + ".", next_step)


def _better(speech: Speech) -> _Opening:
    rival = speech.rival
    other = speech.called(rival.name)
    if len(speech.judgement.rivals) > 1:
        other = f"its strongest rival, {other}"
    reason = f"{capitalised(_figures(speech, rival.gains))}: more than chance explains."
    if rival.losses and rival.beats_constant:
        reason += f" It gives up a little: {_figures(speech, rival.losses)}."
    elif rival.losses:
        reason += f" {_loss_to_useless_rival(speech)}"
    next_step = advice.how_to_use(speech, reviewed_name(speech.results), f"Use {speech.subject}")
    return _Opening(f"{speech.subject} is better than {other}", reason, next_step)


def _loss_to_useless_rival(speech: Speech) -> str:
    losses, rival = _figures(speech, speech.rival.losses), speech.called(speech.rival.name)
    return f"{capitalised(losses)}, but {rival} does not clearly beat {speech.constant}."


def _useful(speech: Speech) -> _Opening:
    constant, outcome = speech.model["constant"], f"{speech.subject} is clearly better than {speech.constant}"
    if "accuracy" in constant["values"] and "accuracy" not in constant["beaten_in"]:
        outcome += ", if each class counts equally"
    next_step = advice.how_to_use(speech, reviewed_name(speech.results), "If its mistakes are acceptable, use it")
    return _Opening(outcome, _against_constant(speech), next_step)


_OPENINGS: dict[ConclusionOutcome, Callable[[Speech], _Opening]] = {
    "gate_failed": _gate_failed,
    "in_doubt": _in_doubt,
    "worse": _worse,
    "no_better_than_constant": _no_better_than_constant,
    "trade_off": _trade_off,
    "no_detectable_difference": _no_detectable_difference,
    "better": _better,
    "useful": _useful,
}


def _figures(speech: Speech, metrics: list[str]) -> str:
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


def _against_constant(speech: Speech) -> str:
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
