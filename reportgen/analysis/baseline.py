"""The model under review against an earlier report, from that report's results alone."""

from reportgen.analysis.base import Analysis
from reportgen.analysis.differences import clear_outcome, unpaired
from reportgen.analysis.doubts import doubts
from reportgen.analysis.pooling import pooled_names
from reportgen.core.cases import Study
from reportgen.core.context import Context
from reportgen.core.segments import OTHER
from reportgen.errors import InputError, quoted
from reportgen.findings import warning
from reportgen.results.comparison import Baseline, BaselineBlock, BaselineEvaluation
from reportgen.results.estimates import Difference, Estimate, Evaluation
from reportgen.results.model import ModelResults
from reportgen.results.report import Results, reviewed_name, under_review
from reportgen.spec.schema import Spec
from reportgen.stats.metrics import METRICS, Metric


def kept_of(earlier: Results, sha256: str, spec: Spec) -> Baseline:
    """Return what this spec needs of an earlier report, whose file has this hash."""
    model = under_review(earlier)
    regression_gates = [gate for gate in spec.gates if gate.max_regression is not None]
    by_class = any(gate.label for gate in regression_gates)
    slices = model["slices"] if any(gate.slice for gate in regression_gates) else {}
    return {
        "title": earlier["title"],
        "version": earlier["about"].get("version"),
        "created": earlier["provenance"]["created"],
        "test_labels_sha256": earlier["provenance"]["test_labels_sha256"],
        "positive": earlier["positive"],
        "costs": earlier.get("costs"),
        "threshold": model["threshold"],
        "test": _trimmed(model["test"], by_class),
        "slices": {name: _pooled(segments, by_class, spec.min_slice_rows) for name, segments in slices.items()},
        "sha256": sha256,
        "doubts": doubts(earlier, reviewed_name(earlier)),
        "supports": {label: result["support"] for label, result in model["test"]["per_class"].items()},
    }


def _trimmed(evaluation: Evaluation, by_class: bool) -> BaselineEvaluation:
    per_class = evaluation["per_class"] if by_class else {}
    return {"rows": evaluation["rows"], "metrics": evaluation["metrics"], "per_class": per_class}


def _pooled(segments: dict[str, Evaluation], by_class: bool, least_rows: int) -> dict[str, BaselineEvaluation]:
    """The earlier report may show small segments, which this one must not pass on."""
    pooled = pooled_names({name: evaluation["rows"] for name, evaluation in segments.items()}, least_rows)
    kept = {name: _trimmed(evaluation, by_class) for name, evaluation in segments.items() if name not in pooled}
    if pooled:
        kept[OTHER] = {"rows": sum(segments[name]["rows"] for name in pooled), "metrics": {}, "per_class": {}}
    return kept


def comparable(context: Context, baseline: Baseline) -> Baseline:
    """Return the baseline less its cost, if that was measured at other costs. Refuse one on another question."""
    _refuse_another_question(context, baseline)
    if baseline["costs"] == context.cost_table:
        return baseline
    slices = {
        name: {segment: _without_cost(evaluation) for segment, evaluation in segments.items()}
        for name, segments in baseline["slices"].items()
    }
    return {**baseline, "test": _without_cost(baseline["test"]), "slices": slices}


def _without_cost(evaluation: BaselineEvaluation) -> BaselineEvaluation:
    metrics = {name: estimate for name, estimate in evaluation["metrics"].items() if name != "expected_cost"}
    return {**evaluation, "metrics": metrics}


def _refuse_another_question(context: Context, baseline: Baseline) -> None:
    classes, theirs = context.classes, baseline["positive"]
    ours = None if classes.positive is None else classes.names[classes.positive]
    if ours is None or theirs is None:
        is_same_question = ours == theirs
    else:
        is_same_question = classes.code_of(theirs) == classes.positive
    if not is_same_question:
        raise InputError(
            f"The baseline has {_question(theirs)} and this report has {_question(ours)}, so they cannot be compared. "
            "Leave it out."
        )


def _question(positive: str | None) -> str:
    return "many classes" if positive is None else f"the positive class {quoted(positive)}"


def analyse(study: Study, model: ModelResults) -> Analysis[BaselineBlock]:
    """Return the model under review less the baseline, if there is one, and a warning if their test rows differ."""
    baseline = study.baseline
    if baseline is None:
        return Analysis({})
    earlier = dict(baseline["test"]["metrics"])
    if baseline["threshold"] != model["threshold"]:
        earlier.pop("net_benefit", None)  # each threshold values a false positive differently
    differences = {
        name: _difference(METRICS[name], estimate, earlier[name])
        for name, estimate in model["test"]["metrics"].items()
        if name in earlier
    }
    block: BaselineBlock = {"baseline": baseline, "baseline_comparison": differences}
    if baseline["test_labels_sha256"] == study.test_labels_sha256:
        return Analysis(block)
    text = (
        f"The baseline was tested on other rows, or in another order ({baseline['test']['rows']:,} then, "
        f"{model['test']['rows']:,} now). A change may come from the data rather than the model; to tell, evaluate "
        "both under `models`."
    )
    return Analysis(block, [warning("baseline_data_differs", text)])


def _difference(metric: Metric, now: Estimate, then: Estimate) -> Difference:
    difference = unpaired(now, then, "a baseline report holds no rows to pair")
    if now["value"] is None or then["value"] is None:
        return difference
    if difference["low"] <= 0 <= difference["high"]:
        return {**difference, "outcome": "no detectable difference"}
    return {**difference, "outcome": clear_outcome(metric, now["value"], then["value"])}
