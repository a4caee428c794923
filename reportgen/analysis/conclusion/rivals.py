"""How the model under review stands against each rival, in the metrics that models are judged by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from reportgen.analysis import targets
from reportgen.analysis.conclusion import baseline
from reportgen.analysis.differences import p_value_of
from reportgen.analysis.doubts import doubts
from reportgen.results.estimates import Difference, Estimate, Outcome
from reportgen.results.model import ModelResults
from reportgen.results.report import Measurements, baseline_name, headline_metrics, under_review
from reportgen.stats.metrics import METRICS
from reportgen.stats.paired import holm

# A bound on one of these is a bound on the other.
_SAME_RATE = {"false_negative_rate": "recall"}
_FREE_OF_CLASS_MIX = ("recall", "specificity", "balanced_accuracy", "roc_auc")


@dataclass(frozen=True)
class Rival:
    """Another model or the baseline. `differences` and `verdicts` are of the model under review, by judged metric."""

    name: str
    is_baseline: bool
    metrics: dict[str, Estimate]
    differences: dict[str, Difference]
    verdicts: dict[str, Outcome]
    beats_constant: bool

    @property
    def gains(self) -> list[str]:
        """The metrics in which the model under review is clearly better."""
        return [metric for metric, verdict in self.verdicts.items() if verdict == "better"]

    @property
    def losses(self) -> list[str]:
        """The metrics in which the model under review is clearly worse."""
        return [metric for metric, verdict in self.verdicts.items() if verdict == "worse"]

    @property
    def wins(self) -> bool:
        """Whether it is of use itself, clearly better in something, and clearly worse in nothing."""
        return self.beats_constant and bool(self.losses) and not self.gains

    def lead(self, metric: str) -> float:
        """Return how much better the model under review is, as measured; negative if it is worse."""
        return METRICS[metric].merit(self.differences[metric]["value"] or 0.0)


def judged_metrics(results: Measurements, differences: Mapping[str, Difference]) -> list[str]:
    """Return cost, if it can be compared; else the headline metrics, less accuracy under costs or a threshold rule."""
    comparable = {name for name, difference in differences.items() if difference["value"] is not None}
    if "expected_cost" in comparable:
        return ["expected_cost"]
    has_another_aim = "costs" in results or any("rule" in model["decision"] for model in results["models"].values())
    names = [name for name in headline_metrics(results) if name in comparable]
    if has_another_aim:
        return [name for name in names if name != "accuracy"] or ["balanced_accuracy"]
    return names


def rivals_of(results: Measurements) -> list[Rival]:
    """Return the other models in the spec's order, and then the baseline, less any whose figures are in doubt.

    A verdict is clear only after Holm's correction over all rivals and all judged metrics.
    """
    judged = {
        name: {metric: differences[metric] for metric in judged_metrics(results, differences)}
        for name, differences in results["comparisons"].items()
        if not doubts(results, name)
    }
    if "baseline" in results and not results["baseline"].get("doubts"):
        judged[baseline_name(results["models"])] = _judged_against_baseline(results)
    judged = {name: differences for name, differences in judged.items() if differences}
    tests = [(name, metric) for name, differences in judged.items() for metric in differences]
    p_values = holm([p_value_of(judged[name][metric], results["confidence"]) for name, metric in tests])
    clear = {test for test, p_value in zip(tests, p_values, strict=True) if p_value < 1 - results["confidence"]}

    rivals, reviewed = [], under_review(results)
    for name, differences in judged.items():
        model = results["models"].get(name)
        verdicts: dict[str, Outcome] = {
            metric: clear_verdict(metric, difference, reviewed, model)
            if (name, metric) in clear
            else "no detectable difference"
            for metric, difference in differences.items()
        }
        if model is None:
            metrics = results["baseline"]["test"]["metrics"]
            beats_constant = baseline.beats_constant(results["baseline"], reviewed)
        else:
            metrics, beats_constant = model["test"]["metrics"], bool(model["constant"]["beaten_in"])
        rivals.append(Rival(name, model is None, metrics, differences, verdicts, beats_constant))
    return rivals


def _judged_against_baseline(results: Measurements) -> dict[str, Difference]:
    """Cost, accuracy and precision move with the classes' shares, though the model stays the same."""
    differences = results["baseline_comparison"]
    if baseline.has_another_mix(results["baseline"], under_review(results)["test"]):
        metrics = [name for name in _FREE_OF_CLASS_MIX if name in differences]
    else:
        metrics = judged_metrics(results, differences)
    return {name: differences[name] for name in metrics if differences[name]["value"] is not None}


def clear_verdict(metric: str, difference: Difference, first: ModelResults, second: ModelResults | None) -> Outcome:
    """Return what a clear difference makes the first model. Past a threshold rule's bound, more is only different."""
    is_better = METRICS[metric].merit(difference["value"] or 0.0) > 0
    lesser = second if is_better else first
    bounds = [
        bound
        for model in (first, second)
        if model is not None
        for bound in model["decision"].get("bounds", [])
        if _SAME_RATE.get(bound["metric"], bound["metric"]) == metric
    ]
    if bounds and lesser is not None and not any(targets.misses(bound, lesser["test"]["metrics"]) for bound in bounds):
        return "different"
    return "better" if is_better else "worse"


def strongest(rivals: Sequence[Rival]) -> Rival:
    """Return the rival that the model under review fares worst against; of equals, the first."""

    def standing(rival: Rival) -> tuple[bool, ...]:
        return not rival.wins, not rival.beats_constant, not rival.losses, bool(rival.gains)

    contenders = [rival for rival in rivals if standing(rival) == min(map(standing, rivals))]
    # A rival without scores has fewer metrics, so a mean over its own would not compare.
    shared = set.intersection(*(set(rival.differences) for rival in contenders))
    return min(contenders, key=lambda rival: fmean(map(rival.lead, sorted(shared) or rival.differences)))
