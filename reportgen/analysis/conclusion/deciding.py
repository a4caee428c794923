"""The one pure function from results to an outcome. It holds no words."""

import math
from dataclasses import dataclass, field
from typing import Literal

from reportgen.analysis import targets
from reportgen.analysis.conclusion.rivals import Rival, clear_verdict, judged_metrics, rivals_of, strongest
from reportgen.analysis.differences import p_value_of, unpaired
from reportgen.analysis.doubts import doubts
from reportgen.results.conclusion import ConclusionOutcome
from reportgen.results.estimates import Difference
from reportgen.results.model import RuleBound
from reportgen.results.report import Measurements, passed, reviewed_name, under_review

Obstacle = Literal["gates", "target", "cost_unknown"]
_LEAST_TRADED = 0.02  # a smaller clear loss is named, but does not cancel a gain


@dataclass(frozen=True)
class Judgement:
    """The outcome for the model under review, among these `rivals`. `against` is the one that settles it, if any."""

    outcome: ConclusionOutcome
    rivals: list[Rival]
    against: Rival | None = None
    recommended: str | None = None
    tied_for_best: list[str] = field(default_factory=list)


def decide(results: Measurements) -> Judgement:
    """Return the first outcome that applies to the model under review. docs/conclusion.md has the table."""
    reviewed, rivals = reviewed_name(results), rivals_of(results)
    if not passed(results):
        return Judgement("gate_failed", rivals)
    if doubts(results, reviewed):
        return Judgement("in_doubt", rivals)
    rival = strongest(rivals) if rivals else None
    if rival is not None and rival.wins:
        tied = _tied_with(results, rival, rivals)
        usable = [other for other in rivals if other.name in tied and other.wins and not obstacle(results, other)]
        if obstacle(results, rival) is None:
            return Judgement("worse", rivals, rival, rival.name, tied)
        return Judgement("worse", rivals, rival, strongest(usable).name if usable else None, tied)
    if not under_review(results)["constant"]["beaten_in"]:
        return Judgement("no_better_than_constant", rivals)
    if rival is None:
        return Judgement("useful", rivals, None, reviewed, [reviewed])
    if traded := [other for other in rivals if _is_trade_off(other)]:
        return Judgement("trade_off", rivals, strongest(traded))
    if equals := [other for other in rivals if not other.gains]:
        tied = [reviewed, *(other.name for other in equals if other.beats_constant)]
        return Judgement("no_detectable_difference", rivals, strongest(equals), None, tied)
    return Judgement("better", rivals, rival, reviewed, [reviewed])


def obstacle(results: Measurements, rival: Rival) -> Obstacle | None:
    """Return what keeps a rival from being recommended, however well it does; None if nothing does."""
    if any(rival.name in gate.get("rivals_outside", []) for gate in results["gates"]):
        return "gates"
    if targets_missed_by(results, rival):
        return "target"
    if "costs" in results and "expected_cost" not in rival.differences:
        return "cost_unknown"
    return None


def targets_missed_by(results: Measurements, rival: Rival) -> list[RuleBound]:
    """Return the bounds of the reviewed model's threshold rule that the rival clearly misses."""
    bounds = under_review(results)["decision"].get("bounds", [])
    return [bound for bound in bounds if targets.misses(bound, rival.metrics)]


def _is_trade_off(rival: Rival) -> bool:
    """Always answering yes has the best recall, so a rival that is no better than a constant offers no trade."""
    if "expected_cost" in rival.differences or not rival.beats_constant:
        return False
    return bool(rival.gains) and any(rival.lead(metric) <= -_LEAST_TRADED for metric in rival.losses)


def _tied_with(results: Measurements, best: Rival, rivals: list[Rival]) -> list[str]:
    """Return the best rival and those that are not clearly worse than it, allowing for its having been picked."""
    useful = [rival for rival in rivals if rival.beats_constant]
    pairs = math.comb(len(useful), 2)
    return [rival.name for rival in useful if rival is best or not _is_behind(results, rival, best, pairs)]


def _is_behind(results: Measurements, rival: Rival, best: Rival, pairs: int) -> bool:
    differences = _best_less(results, best, rival)
    metrics = judged_metrics(results, differences)
    level = (1 - results["confidence"]) / (pairs * len(metrics))
    # The baseline has no rule of its own; it is held to those of the model under review.
    leader = results["models"].get(best.name, under_review(results))
    return any(
        p_value_of(differences[metric], results["confidence"]) < level
        and clear_verdict(metric, differences[metric], leader, results["models"].get(rival.name)) == "better"
        for metric in metrics
    )


def _best_less(results: Measurements, best: Rival, rival: Rival) -> dict[str, Difference]:
    if best.is_baseline or rival.is_baseline:
        shared = [metric for metric in best.metrics if metric in rival.metrics]
        return {metric: unpaired(best.metrics[metric], rival.metrics[metric], "no rows") for metric in shared}
    return results["rival_comparisons"][best.name][rival.name]
