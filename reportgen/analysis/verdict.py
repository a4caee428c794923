"""The first screen's sentences, built from the numbers and the user's own class names."""

from reportgen.analysis.differences import deciding_metric
from reportgen.analysis.performance import beats_majority, ranks_well
from reportgen.results.estimates import class_estimates, value_in
from reportgen.results.report import Measurements, display, negative, reviewed_name, under_review
from reportgen.spec.schema import Spec
from reportgen.stats.metrics import METRICS
from reportgen.wording import amount, count, counted, decimal, in_sentence, named, percent, rounded, value_of

_WORST_FIRST = ("worse", "no detectable difference", "better")


def verdict(results: Measurements, spec: Spec) -> list[str]:
    """Return what the model gets right and wrong, and how it stands against whatever it is compared with."""
    positive = results["positive"]
    opening = _many_classes(results) if positive is None else _two_classes(results, positive, spec.target)
    if spec.weight is not None:
        opening = f"After weighting, {opening[0].lower()}{opening[1:]}"
    sentences = [opening, _against_majority(results)]
    if results["comparisons"]:
        sentences.append(_cheapest(results) if "costs" in results else _against_others(results))
    elif "costs" in results:
        sentences.append(_cost(results))
    if results.get("baseline_comparison"):
        sentences.append(_against_baseline(results))
    return sentences


def _subject(results: Measurements) -> str:
    return f"the model {named(reviewed_name(results))}" if len(results["models"]) > 1 else "the model"


def _two_classes(results: Measurements, positive: str, target: str) -> str:
    test, name, subject = under_review(results)["test"], display(results, positive), _subject(results)
    actual = test["per_class"][positive]["support"]
    caught = test["confusion"][positive].get(positive, 0)
    false_alerts = test["confusion"][negative(results)].get(positive, 0)
    needs_its_column = name.casefold() in ("yes", "no", "true", "false") or not name[0].isalpha()
    cases = f"where {target} is {named(name)}" if needs_its_column else f"of {named(name)}"
    if not actual:
        raised = counted(false_alerts, "false alarm")
        return f"There is no test case {cases}, so nothing can be caught; {subject} raised {raised}."
    opening = f"Of {counted(actual, 'case')} {cases}, {subject} caught {_caught(caught, actual)}"
    if not caught + false_alerts:
        return f"{opening}: it never says {named(name)}."
    how_many = count(false_alerts) if false_alerts else "none"
    verb = "was" if false_alerts in (0, 1) else "were"
    return f"{opening}; {how_many} of its {counted(caught + false_alerts, 'alert')} {verb} false."


def _caught(caught: float, actual: float) -> str:
    missed = actual - caught
    if min(caught, missed) >= 10:  # both are shown as whole numbers, which must add up
        missed = round(actual) - round(caught)
    if not missed:
        return "all of them"
    return f"{count(caught)} and missed {count(missed)}" if caught else "none"


def _many_classes(results: Measurements) -> str:
    test = under_review(results)["test"]
    right = sum(row.get(label, 0) for label, row in test["confusion"].items())
    opening = (
        f"Of {counted(test['rows'], 'case')} in {len(results['classes']):,} classes, {_subject(results)} got "
        f"{count(right)} right"
    )
    supports = {label: result["support"] for label, result in test["per_class"].items() if result["support"]}
    recalls = {label: class_estimates(test["per_class"][label])["recall"]["value"] or 0.0 for label in supports}
    weakest = min(recalls, key=lambda label: (recalls[label], -supports[label]))
    if recalls[weakest] == 1:
        return f"{opening} and none wrong."
    answers = test["confusion"][weakest]
    taken_for = max((label for label in answers if label != weakest), key=lambda label: answers[label])
    return (
        f"{opening}. It is weakest on {named(display(results, weakest))}: it found {count(answers.get(weakest, 0))} of "
        f"{count(supports[weakest])}, and most often said {named(display(results, taken_for))} instead."
    )


def _against_majority(results: Measurements) -> str:
    test, majority = under_review(results)["test"], results["majority"]
    accuracy = test["metrics"]["accuracy"]
    right = percent(accuracy["value"] or 0)
    if sum(1 for result in test["per_class"].values() if result["support"]) < 2:
        return (
            f"It is right {right} of the time, but the test rows hold one class, so they cannot show that it tells "
            "classes apart."
        )
    if len({label for row in test["confusion"].values() for label in row}) == 1:
        useless = "useless at this threshold" if ranks_well(test) else "useless"
        return f"It is right {right} of the time only by giving the same answer every time, which makes it {useless}."
    if beats_majority(test):
        relation = "clearly better than"
    elif accuracy["high"] < majority["accuracy"]:
        relation = "worse than"
    else:
        relation = "not clearly better than"
    return (
        f"It is right {value_of(accuracy, True)} of the time, {relation} the {percent(majority['accuracy'])} from "
        f"always answering {named(display(results, majority['class']))}."
    )


def _against_others(results: Measurements) -> str:
    """The rival that it fares worst against speaks for the rest."""
    metrics = {name: details["metric"] for name, details in results["comparison_details"].items()}
    differences = {name: results["comparisons"][name][metric] for name, metric in metrics.items()}
    rival = min(
        metrics, key=lambda name: (_WORST_FIRST.index(differences[name]["outcome"]), differences[name]["value"])
    )
    metric, difference = METRICS[metrics[rival]], differences[rival]
    other = f"{named(rival)}, its strongest rival," if len(metrics) > 1 else named(rival)
    if difference["outcome"] == "no detectable difference":
        return (
            f"Against {other} there is no detectable difference in {in_sentence(metric.label)}; this test set could "
            f"have detected one of about {amount(difference['detectable'], metric.percent)}."
        )
    return (
        f"It is {difference['outcome']} than {other} by {amount(difference['value'] or 0, metric.percent)} in "
        f"{in_sentence(metric.label)}, more than chance explains."
    )


def _cost(results: Measurements) -> str:
    model = under_review(results)
    test, constant_costs = model["test"], dict.fromkeys(results["classes"], 0.0)
    for actual, row in results["costs"].items():
        for answer, cost in row.items():
            constant_costs[answer] += cost * test["per_class"][actual]["support"] / test["rows"]
    cheapest = min(constant_costs, key=lambda answer: constant_costs[answer])
    setting = "your costs"
    if model["threshold"] is not None:
        setting += f" and a threshold of {rounded(model['threshold'])}"
    return (
        f"At {setting}, it costs {decimal(value_in(test, 'expected_cost') or 0)} per case, against "
        f"{decimal(constant_costs[cheapest])} for always answering {named(display(results, cheapest))}."
    )


def _cheapest(results: Measurements) -> str:
    costs = {name: value_in(model["test"], "expected_cost") or 0.0 for name, model in results["models"].items()}
    best, runner_up, *_ = sorted(costs, key=lambda name: costs[name])
    if best == reviewed_name(results):
        other, difference = runner_up, results["comparisons"][runner_up]["expected_cost"]
    else:
        other, difference = reviewed_name(results), results["comparisons"][best]["expected_cost"]
    choice = named(best)
    if (threshold := results["models"][best]["threshold"]) is not None:
        choice += f" with a threshold of {rounded(threshold)}"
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
