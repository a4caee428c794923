"""Figures as counts of cases, in the user's own class names, for a reader who knows no metric."""

from dataclasses import dataclass

from reportgen.core.classes import Classes
from reportgen.results.comparison import CostTable
from reportgen.results.estimates import Evaluation, class_estimates
from reportgen.wording import count, counted, exact, joined, named

_MOST_NAMED_COSTS = 4


@dataclass(frozen=True)
class Names:
    """What the classes and the target are called, and whether counts are weighted."""

    classes: Classes
    target: str
    is_weighted: bool

    @property
    def positive(self) -> str | None:
        """Of two classes, the label of the one to detect."""
        return None if self.classes.positive is None else self.classes.names[self.classes.positive]

    def quoted(self, label: str) -> str:
        """Return a class as a sentence names it."""
        return self.classes.shown(label)

    def cases_of(self, label: str) -> str:
        """Return what follows "cases" for a class. A name such as Yes or 1 means nothing without its column."""
        name = self.classes.display.get(label, label)
        needs_its_column = name.casefold() in ("yes", "no", "true", "false") or not name[:1].isalpha()
        return f"where {self.target} is {named(name)}" if needs_its_column else f"of {named(name)}"


@dataclass(frozen=True)
class _Counts:
    """One class against the rest, as the confusion matrix has it."""

    caught: float
    missed: float
    false_alerts: float
    cleared: float

    @classmethod
    def of(cls, evaluation: Evaluation, label: str) -> "_Counts":
        caught = missed = false_alerts = cleared = 0.0
        for actual, row in evaluation["confusion"].items():
            flagged = row.get(label, 0)
            others = sum(rows for answer, rows in row.items() if answer != label)
            if actual == label:
                caught, missed = flagged, others
            else:
                false_alerts, cleared = false_alerts + flagged, cleared + others
        return cls(caught, missed, false_alerts, cleared)


def capitalised(text: str) -> str:
    """Return a clause as it opens a sentence."""
    return text[:1].upper() + text[1:]


def _total(first: float, second: float) -> float:
    """Return the sum of two weighted counts as they are shown, so that the sentence adds up."""
    return round(first) + round(second) if min(first, second) >= 10 else first + second


def counts_sentence(test: Evaluation, subject: str, names: Names) -> str:
    """Return what the `subject` gets right and wrong, with the counts of its confusion matrix."""
    positive = names.positive
    sentence = _many_classes(test, subject, names) if positive is None else _two_classes(test, positive, subject, names)
    return f"After weighting, {sentence}" if names.is_weighted else capitalised(sentence)


def _two_classes(test: Evaluation, positive: str, subject: str, names: Names) -> str:
    counts, cases = _Counts.of(test, positive), names.cases_of(positive)
    if not counts.caught + counts.missed:
        raised = counted(counts.false_alerts, "false alert")
        return f"there is no test case {cases}, so nothing can be caught; {subject} raised {raised}."
    if not counts.missed:
        caught = "it" if counts.caught == 1 else "all of them"
    elif not counts.caught:
        caught = "none"
    else:
        caught = f"{count(counts.caught)} and missed {count(counts.missed)}"
    opening = f"of {counted(_total(counts.caught, counts.missed), 'case')} {cases}, {subject} caught {caught}"
    alerts = _total(counts.caught, counts.false_alerts)
    if not alerts:
        return f"{opening}: it never says {names.quoted(positive)}."
    if alerts == 1 and counts.false_alerts in (0, 1):
        return f"{opening}; its one alert was {'false' if counts.false_alerts else 'right'}."
    how_many = count(counts.false_alerts) if counts.false_alerts else "none"
    verb = "was" if counts.false_alerts in (0, 1) else "were"
    return f"{opening}; {how_many} of its {counted(alerts, 'alert')} {verb} false."


def _right_answers(evaluation: Evaluation) -> float:
    return sum(row.get(label, 0) for label, row in evaluation["confusion"].items())


def _many_classes(test: Evaluation, subject: str, names: Names) -> str:
    supports = {label: result["support"] for label, result in test["per_class"].items() if result["support"]}
    classes = "one class" if len(supports) == 1 else f"{len(supports):,} classes"
    opening = f"of {counted(test['rows'], 'case')} in {classes}, {subject} got {count(_right_answers(test))} right"
    recalls = {label: class_estimates(test["per_class"][label])["recall"]["value"] or 0.0 for label in supports}
    weakest = min(recalls, key=lambda label: (recalls[label], -supports[label]))
    answers = test["confusion"][weakest]
    mistakes = {label: rows for label, rows in answers.items() if label != weakest}
    if not mistakes:
        return f"{opening} and none wrong."
    taken_for = max(mistakes, key=lambda label: mistakes[label])
    return (
        f"{opening}. It is weakest on {names.quoted(weakest)}: it found {count(answers.get(weakest, 0))} of "
        f"{count(supports[weakest])}, and most often said {names.quoted(taken_for)} instead."
    )


def costs_sentence(costs: CostTable, names: Names) -> str:
    """Return the spec's costs in words, the dearest first."""
    cells = [(cost, actual, answer) for actual, row in costs.items() for answer, cost in row.items() if cost]
    cells.sort(key=lambda cell: -abs(cell[0]))
    phrases = []
    for cost, actual, answer in cells:
        if actual == answer:
            phrases.append(f"{exact(cost)} for a right {names.quoted(actual)}")
        else:
            phrases.append(f"{exact(cost)} for taking {names.quoted(actual)} for {names.quoted(answer)}")
    return f"The costs are {joined(phrases, _MOST_NAMED_COSTS)}."


def rate_clause(metric: str, evaluation: Evaluation, label: str | None, names: Names) -> str | None:
    """Return a rate as the counts behind it, as in "it misses 9 of 10 cases of “left”"; None if it has no such form.

    `label` is the class that the rate is of, if that is not the positive one.
    """
    if metric == "accuracy":
        wrong = evaluation["rows"] - _right_answers(evaluation)
        return f"it gets {count(wrong)} of {counted(evaluation['rows'], 'case')} wrong"
    label = names.positive if label is None else label
    if label is None:
        return None
    counts, name = _Counts.of(evaluation, label), names.quoted(label)
    alerts, others = _total(counts.caught, counts.false_alerts), _total(counts.false_alerts, counts.cleared)
    misses = f"it misses {count(counts.missed)} of {counted(_total(counts.caught, counts.missed), 'case')} of {name}"
    false_alerts = f"it says {name} of {count(counts.false_alerts)} of the {counted(others, 'case')} that are not"
    clauses = {
        "recall": misses,
        "false_negative_rate": misses,
        "specificity": false_alerts,
        "false_positive_rate": false_alerts,
        "precision": f"it is wrong {count(counts.false_alerts)} of the {counted(alerts, 'time')} that it says {name}",
        "npv": f"it is wrong {count(counts.missed)} of the "
        f"{counted(_total(counts.missed, counts.cleared), 'time')} that it rules out {name}",
        "f1": f"{misses}, and raises {counted(counts.false_alerts, 'false alert')}",
        "selection_rate": f"it says {name} of {count(alerts)} of {counted(evaluation['rows'], 'case')}",
    }
    return clauses.get(metric)
