"""Results by slice: each value's evaluation, the gaps between values, and the slices that are clearly worse."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.evaluation import Context
from reportgen.analysis.tallying import Sliced
from reportgen.results import Details, Evaluation, Finding, Model, warning
from reportgen.stats.intervals import Statistic, critical, difference_limits, two_sided_p
from reportgen.stats.metrics import METRICS
from reportgen.stats.paired import holm
from reportgen.wording import in_sentence, named, number

_GAP_METRICS = ("selection_rate", "recall", "false_positive_rate")
_LEAST_FOR_GAP = 30
_LEAST_FOR_TEST = 10
_MOST_DETAILED_CLASSES = 10
_WEAK_GAP = 0.05
_WEAK_LEVEL = 0.04
_FITTED = ("calibration_slope", "calibration_intercept", "ece")
ByValue = dict[str, Statistic]


@dataclass
class SliceAnalysis:
    """Takes one slice at a time, so that the rows of only a few are ever copied."""

    context: Context
    evaluations: dict[str, dict[str, Evaluation]] = field(default_factory=dict)
    _statistics: dict[str, dict[str, ByValue]] = field(default_factory=dict)

    def examine(self, sliced: Sliced, values: list[str], least_rows: int) -> tuple[Evaluation, dict[str, Statistic]]:
        """Evaluate some values together; with under `least_rows` rows, or no weight, give their size alone."""
        tally, rows = sliced.tally(values), sum(sliced.sizes[value] for value in values)
        # Calibration is fitted in a slice only for a gate that asks: most slices are too small to show it.
        skipped = set(_FITTED) - {gate.metric for gate in self.context.spec.gates if gate.slice}
        if rows < least_rows:
            return self.context.withheld(tally.task, rows, f"it has under {least_rows:,} rows", skipped), {}
        if not tally.confusion.total:
            return self.context.withheld(tally.task, rows, "all its weights are 0", skipped), {}
        names = [*_GAP_METRICS, *self._tested] if tally.task.positive is not None else self._tested
        measures = {name: METRICS[name].overall(tally) for name in names if not METRICS[name].unmet(tally.task)}
        kept = {name: _without_rows(item) for name, item in measures.items() if isinstance(item, Statistic)}
        return self.context.evaluation(tally, skipped, self._detailed_classes), kept

    @property
    def _detailed_classes(self) -> list[int] | None:
        """Of many classes, only those that a gate checks by slice get details in each value."""
        words = self.context.words
        if len(words.classes) <= _MOST_DETAILED_CLASSES or self.context.loaded.as_release_1:
            return None
        gated = [gate.label for gate in self.context.spec.gates if gate.slice and gate.label is not None]
        return sorted({words.require(label, self.context.loaded.at("gates"), "the class") for label in gated})

    def add(self, column: str, examined: Iterable[tuple[str, tuple[Evaluation, dict[str, Statistic]]]]) -> None:
        evaluations, statistics = self.evaluations.setdefault(column, {}), self._statistics.setdefault(column, {})
        for value, (evaluation, measures) in examined:
            evaluations[value] = evaluation
            for name, statistic in measures.items():
                statistics.setdefault(name, {})[value] = statistic

    @property
    def _tested(self) -> list[str]:
        two = self.context.words.positive is not None
        return ["false_positive_rate", "false_negative_rate", "roc_auc"] if two else ["accuracy", "roc_auc"]

    def into(self, model: Model) -> list[Finding]:
        model["slices"] = self.evaluations
        if not self.evaluations:
            return []
        names = _GAP_METRICS if self.context.words.positive is not None else ("accuracy",)
        model["slice_gaps"] = {
            column: {name: gap for name in names if (gap := self._gap(statistics.get(name, {})))}
            for column, statistics in self._statistics.items()
        }
        tests = [
            {"column": column, "metric": name, **test}
            for column, statistics in self._statistics.items()
            for name in self._tested
            for test in _against_the_rest(statistics.get(name, {}), name)
        ]
        for test, adjusted in zip(tests, holm([test["p_value"] for test in tests]), strict=True):
            test["p_adjusted"] = adjusted
        weak = [
            test
            for test in tests
            if test["p_adjusted"] < _WEAK_LEVEL and abs(test["value"] - test["rest"]) >= _WEAK_GAP
        ]
        model["weak_slices"] = sorted(weak, key=lambda test: (test["p_adjusted"], -abs(test["value"] - test["rest"])))
        return _finding(self.context, model["weak_slices"], sum(map(len, self.evaluations.values())))

    def _gap(self, statistics: ByValue) -> Details | None:
        """The two ends were picked from many, so the interval is widened for every pair that could have been."""
        large = {value: item for value, item in statistics.items() if item.size >= _LEAST_FOR_GAP}
        if len(large) < 2:
            return None
        lowest, *_, highest = sorted(large, key=lambda value: large[value].value)
        z = critical(1 - (1 - self.context.spec.confidence) / math.comb(len(large), 2))
        top, bottom = ((large[value].value, *large[value].limits(z)) for value in (highest, lowest))
        low, high = difference_limits(top, bottom)
        return {
            "highest": highest,
            "lowest": lowest,
            "difference": {"value": top[0] - bottom[0], "low": low, "high": high, "method": "Newcombe, Bonferroni"},
            "ratio": bottom[0] / top[0] if top[0] else None,
        }


def _without_rows(statistic: Statistic) -> Statistic:
    return Statistic(statistic.value, statistic.variance, statistic.size, statistic.method, statistic.limits)


def _against_the_rest(statistics: Mapping[str, Statistic], name: str) -> list[Details]:
    """One-sided tests. A likelihood ratio with a continuity correction keeps small, skewed slices from alarming."""
    if len(statistics) < 2:
        return []
    values, variances, sizes = (
        np.array([getattr(item, key) for item in statistics.values()]) for key in ("value", "variance", "size")
    )
    rest_sizes = sizes.sum() - sizes
    rests = np.clip(((sizes * values).sum() - sizes * values) / rest_sizes, 0, 1)
    pooled = float((sizes * values).sum() / sizes.sum())
    # The binomial size that the variance implies; for an AUC, no more than Hanley and McNeil's variance allows.
    implied = np.divide(values * (1 - values), variances, out=sizes.copy(), where=variances > 0)
    if name == "roc_auc":
        implied = np.minimum(implied, sizes * (1 + pooled) / max(pooled, 0.5))
    tests = []
    for index, value in enumerate(statistics):
        if min(sizes[index], rest_sizes[index]) >= _LEAST_FOR_TEST:
            own, rest = (values[index], implied[index]), (rests[index], implied.sum() - implied[index])
            is_worse = METRICS[name].merit(own[0]) < METRICS[name].merit(rest[0])
            p_value = two_sided_p(_likelihood_score(own, rest)) / 2 if is_worse else 1.0
            tests.append({"slice": value, "value": float(own[0]), "rest": float(rest[0]), "p_value": p_value})
    return tests


def _likelihood_score(own: tuple[float, float], rest: tuple[float, float]) -> float:
    pooled = (own[0] * own[1] + rest[0] * rest[1]) / (own[1] + rest[1])
    deviance = 0.0
    for share, size in (own, rest):
        share -= math.copysign(min(0.5 / size, abs(share - pooled)), share - pooled)
        for seen, expected in ((share, pooled), (1 - share, 1 - pooled)):
            deviance += 2 * size * seen * math.log(seen / expected) if seen > 0 and expected > 0 else 0
    return math.sqrt(max(deviance, 0))


def _in_words(context: Context, name: str, figure: str) -> str:
    words = context.words
    if words.positive is not None and name == "false_positive_rate":
        return f"the model wrongly flags {figure} of the {words.shown(1 - words.positive)} cases"
    if words.positive is not None and name == "false_negative_rate":
        return f"the model misses {figure} of the {words.shown(words.positive)} cases"
    return f"the {in_sentence(METRICS[name].label)} is {figure}"


def _finding(context: Context, weak: list[Details], examined: int) -> list[Finding]:
    if not weak:
        return []
    first, slices = weak[0], len({(test["column"], test["slice"]) for test in weak})
    own, rest = (number(first[key], METRICS[first["metric"]].percent) for key in ("value", "rest"))
    more = f" In all, {slices:,} of the {examined:,} slices are clearly worse in some way."
    text = (
        f"Where {first['column']} is {named(first['slice'])}, {_in_words(context, first['metric'], own)}, against "
        f"{rest} elsewhere.{more * (slices > 1)} The overall figures hide this; check that it is acceptable."
    )
    return [warning("weak_slice", text)]
