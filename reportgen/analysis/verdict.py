"""The first screen's sentences, built from the numbers and the user's own class names."""

from reportgen.analysis.differences import deciding_metric
from reportgen.analysis.performance import beats_majority, ranks_well
from reportgen.results.estimates import class_estimates
from reportgen.results.report import Measurements, display, negative, under_review
from reportgen.spec.schema import Spec
from reportgen.stats.metrics import METRICS
from reportgen.wording import amount, count, counted, decimal, in_sentence, named, percent, rounded, value_of


def verdict(results: Measurements, spec: Spec) -> list[str]:
    is_weighted = spec.weight is not None
    opening = (
        _many_classes(results)
        if results["positive"] is None
        else _two_classes(results, results["positive"], spec.target)
    )
    sentences = [
        ("After weighting, " + opening[0].lower() + opening[1:]) if is_weighted else opening,
        _against_majority(results),
    ]
    if results["comparisons"]:
        sentences.append(_cheapest(results) if "costs" in results else _against_others(results))
    elif "costs" in results:
        sentences.append(_cost(results))
    if results.get("baseline_comparison"):
        sentences.append(_against_baseline(results))
    return sentences


def _subject(results: Measurements) -> str:
    return "the model" + f" {named(next(iter(results['models'])))}" * (len(results["models"]) > 1)


def _two_classes(results: Measurements, positive: str, target: str) -> str:
    test, name, subject = under_review(results)["test"], named(display(results, positive)), _subject(results)
    actual, caught = test["per_class"][positive]["support"], test["confusion"][positive].get(positive, 0)
    false = test["confusion"][negative(results)].get(positive, 0)
    # "Yes" and "1" mean nothing without the column's name.
    is_bare = (
        display(results, positive).casefold() in ("yes", "no", "true", "false")
        or not display(results, positive)[0].isalpha()
    )
    cases = f"where {target} is {name}" if is_bare else f"of {name}"
    if not actual:
        return (
            f"There is no test case {cases}, so nothing can be caught; {subject} raised "
            f"{counted(false, 'false alarm')}."
        )
    missed = round(actual) - round(caught) if min(caught, actual - caught) >= 10 else actual - caught
    found = "all of them" if not missed else "none" if not caught else f"{count(caught)} and missed {count(missed)}"
    first = f"Of {counted(actual, 'case')} {cases}, {subject} caught {found}"
    if not caught + false:
        return f"{first}: it never says {name}."
    return (
        f"{first}; {count(false) if false else 'none'} of its {counted(caught + false, 'alert')} "
        f"{'was' if false in (0, 1) else 'were'} false."
    )


def _many_classes(results: Measurements) -> str:
    test = under_review(results)["test"]
    right = sum(row.get(label, 0) for label, row in test["confusion"].items())
    first = (
        f"Of {counted(test['rows'], 'case')} in {len(results['classes']):,} classes, {_subject(results)} got "
        f"{count(right)} right"
    )
    recalls = {
        label: class_estimates(item)["recall"]["value"] or 0.0
        for label, item in test["per_class"].items()
        if item["support"]
    }
    weakest = min(recalls, key=lambda label: (recalls[label], -test["per_class"][label]["support"]))
    if recalls[weakest] == 1:
        return f"{first} and none wrong."
    row = test["confusion"][weakest]
    taken_for = max((label for label in row if label != weakest), key=row.__getitem__)
    return (
        f"{first}. It is weakest on {named(display(results, weakest))}: it found {count(row.get(weakest, 0))} of "
        f"{count(test['per_class'][weakest]['support'])}, and most often said "
        f"{named(display(results, taken_for))} instead."
    )


def _against_majority(results: Measurements) -> str:
    test, common = under_review(results)["test"], results["majority"]
    accuracy, always = test["metrics"]["accuracy"], f"always answering {named(display(results, common['class']))}"
    assert accuracy["value"] is not None
    if sum(bool(item["support"]) for item in test["per_class"].values()) < 2:
        return (
            f"It is right {percent(accuracy['value'])} of the time, but the test rows hold one class, so they cannot "
            "show that it tells classes apart."
        )
    if len({label for row in test["confusion"].values() for label in row}) == 1:
        at_threshold = " at this threshold" if ranks_well(test) else ""
        return (
            f"It is right {percent(accuracy['value'])} of the time only by giving the same answer every time, which "
            f"makes it useless{at_threshold}."
        )
    own, theirs = value_of(accuracy, True), percent(common["accuracy"])
    if beats_majority(test):
        return f"It is right {own} of the time, clearly better than the {theirs} from {always}."
    relation = "worse than" if accuracy["high"] < common["accuracy"] else "not clearly better than"
    return f"It is right {own} of the time, {relation} the {theirs} from {always}."


def _against_others(results: Measurements) -> str:
    order = ["worse", "no detectable difference", "better"]
    judged = {
        name: (details["metric"], results["comparisons"][name][details["metric"]])
        for name, details in results["comparison_details"].items()
    }
    # The rival that it fares worst against speaks for the rest.
    rival = min(judged, key=lambda name: (order.index(judged[name][1]["outcome"]), judged[name][1]["value"]))
    metric, difference = METRICS[judged[rival][0]], judged[rival][1]
    label, other = in_sentence(metric.label), named(rival) + (", its strongest rival," if len(judged) > 1 else "")
    if difference["outcome"] == "no detectable difference":
        return (
            f"Against {other} there is no detectable difference in {label}; this test set could have detected "
            f"one of about {amount(difference['detectable'], metric.percent)}."
        )
    return (
        f"It is {difference['outcome']} than {other} by {amount(difference['value'] or 0, metric.percent)} in "
        f"{label}, more than chance explains."
    )


def _cost(results: Measurements) -> str:
    model, blind = under_review(results), dict.fromkeys(results["classes"], 0.0)
    for actual, row in results["costs"].items():
        for said, cost in row.items():
            blind[said] += cost * model["test"]["per_class"][actual]["support"] / model["test"]["rows"]
    answer = min(blind, key=blind.__getitem__)
    at = "" if model["threshold"] is None else f" and a threshold of {rounded(model['threshold'])}"
    return (
        f"At your costs{at}, it costs {decimal(model['test']['metrics']['expected_cost']['value'] or 0)} per case, "
        f"against {decimal(blind[answer])} for always answering {named(display(results, answer))}."
    )


def _cheapest(results: Measurements) -> str:
    costs = {
        name: model["test"]["metrics"]["expected_cost"]["value"] or 0.0 for name, model in results["models"].items()
    }
    reviewed, (best, runner_up, *_) = next(iter(costs)), sorted(costs, key=costs.__getitem__)
    other = runner_up if best == reviewed else reviewed
    difference = results["comparisons"][other if best == reviewed else best]["expected_cost"]
    threshold = results["models"][best]["threshold"]
    choice = named(best) + ("" if threshold is None else f" with a threshold of {rounded(threshold)}")
    figures = f"{decimal(costs[best])} per case, against {decimal(costs[other])} for {named(other)}"
    if difference["outcome"] == "no detectable difference":
        return (
            f"At your costs, {choice} is cheapest ({figures}), but there is no detectable difference: this test set "
            f"could have detected one of about {decimal(difference['detectable'])}."
        )
    return f"At your costs, use {choice}: it is clearly better, costing {figures}."


def _against_baseline(results: Measurements) -> str:
    metric = METRICS[deciding_metric(results["baseline_comparison"])]
    difference, label = results["baseline_comparison"][metric.name], in_sentence(metric.label)
    if not difference["value"]:
        return f"Its {label} is the same as in the baseline report."
    moved = f"{amount(difference['value'], metric.percent)} {'higher' if difference['value'] > 0 else 'lower'}"
    if difference["outcome"] == "no detectable difference":
        return f"Its {label} is {moved} than in the baseline report: no detectable difference."
    return f"It is {difference['outcome']} than the baseline report: its {label} is {moved}."
