"""Whether the test rows meet the bounds that the threshold was chosen to meet."""

import math
from collections.abc import Mapping

from reportgen.analysis.threshold_rules import bound_phrase
from reportgen.core.cases import ModelCases
from reportgen.findings import Finding, note, warning
from reportgen.results.estimates import Estimate, Evaluation
from reportgen.results.model import RuleBound
from reportgen.stats.metrics import METRICS
from reportgen.wording import apart


def misses(bound: RuleBound, metrics: Mapping[str, Estimate]) -> bool:
    """Return whether the whole interval of the bound's metric lies on the wrong side of it."""
    estimate = metrics.get(bound["metric"])
    if estimate is None or estimate["value"] is None:
        return False
    return estimate["high"] < bound["value"] if bound["at_least"] else estimate["low"] > bound["value"]


def in_words(bound: RuleBound) -> str:
    """Return a bound as a phrase, such as "recall of at least 90%"."""
    return bound_phrase(bound["metric"], bound["at_least"], bound["value"])


def check(model: ModelCases, test: Evaluation) -> list[Finding]:
    """Return a finding for each bound that is clearly missed: a note if the luck of the tuning rows explains it."""
    decision, findings = model.decision.result, []
    for bound in decision.get("bounds", []):
        if not misses(bound, test["metrics"]):
            continue
        estimate, where = test["metrics"][bound["metric"]], decision["settled_on"]
        reached, _ = apart(estimate["value"] or 0, bound["value"], METRICS[bound["metric"]].percent)
        seen = f"The threshold was chosen for {in_words(bound)}, but the test rows give {reached}."
        if _is_beyond_both_noises(bound, estimate):
            advice = f"They differ from the {where} rows: find out how, and settle it on rows like those in use."
            findings.append(warning("target_missed", f"{seen} {advice}"))
        else:
            advice = f"A threshold that only just meets a bound on the {where} rows can miss it: ask for a margin."
            findings.append(note("target_missed", f"{seen} {advice}"))
    return findings


def _is_beyond_both_noises(bound: RuleBound, test: Estimate) -> bool:
    """Newcombe's interval for the tuning rows less the test rows, at its end towards 0."""
    tuning = bound["reached"]
    tuned, tested = tuning["value"] or 0.0, test["value"] or 0.0
    tuning_end, test_end = (tuning["low"], test["high"]) if bound["at_least"] else (tuning["high"], test["low"])
    return abs(tuned - tested) > math.hypot(tuned - tuning_end, tested - test_end)
