"""Run every analysis on a study, and put their blocks and findings together as the results."""

from dataclasses import replace

from reportgen.analysis import (
    baseline,
    checks,
    class_balance,
    comparison,
    constant,
    cross_validation,
    curves,
    decisions,
    performance,
    slice_gaps,
    slices,
    weak_slices,
)
from reportgen.analysis.base import Analysis
from reportgen.analysis.conclusion import rivals
from reportgen.analysis.conclusion.deciding import decide
from reportgen.analysis.conclusion.sentences import conclusion_of
from reportgen.analysis.gates.checks import resolve_gates
from reportgen.analysis.gates.judging import Judge
from reportgen.analysis.gates.sentences import result_of
from reportgen.analysis.plain_words import Names
from reportgen.core.cases import ModelCases, Study
from reportgen.core.context import Context
from reportgen.findings import Finding
from reportgen.results.model import ModelResults
from reportgen.results.provenance import Provenance
from reportgen.results.report import FORMAT, FindingResult, Measurements, Results, headline_metrics


def assemble(study: Study, provenance: Provenance) -> Results:
    """Return the results: the models', then what compares them, then the gates and the conclusion on all that."""
    context, spec, classes = study.context, study.context.spec, study.context.classes
    analysed = {model.name: _analyse_model(context, model) for model in study.models}
    models = {name: analysis.block for name, analysis in analysed.items()}
    reviewed = models[context.reviewed]
    balance = class_balance.analyse(context, reviewed["test"])
    compared = comparison.analyse(context, study.models, reviewed["test"])
    against_baseline = baseline.analyse(study, reviewed)
    findings = [
        *(finding for analysis in analysed.values() for finding in analysis.findings),
        *study.findings,
        *(finding for model in study.models for finding in model.prediction.findings),
        *checks.of_study(study),
        *balance.findings,
        *against_baseline.findings,
    ]
    names = Names(classes, spec.target, is_weighted=spec.weight is not None)
    judge = Judge(study, models, compared.block)
    gate_checks = resolve_gates(context, study.models[0].test.slices, study.baseline)
    measurements: Measurements = {
        "format": FORMAT,
        "title": spec.title or f"Predicting {spec.target}",
        "about": spec.about.model_dump(exclude_none=True) if spec.about else {},
        "confidence": spec.confidence,
        "classes": classes.names,
        "display_names": classes.display,
        "positive": None if classes.positive is None else classes.names[classes.positive],
        "majority": balance.block,
        "models": models,
        **compared.block,
        **against_baseline.block,
        "findings": _in_reading_order(context, findings),
        "gates": [result_of(judge.judge(check), names) for check in gate_checks],
        "provenance": provenance,
    }
    if cost_table := context.cost_table:
        measurements["costs"] = cost_table
    return _concluded(study, measurements, names)


def _analyse_model(context: Context, model: ModelCases) -> Analysis[ModelResults]:
    performed = performance.analyse(context, model)
    against_constant = constant.analyse(context, model, performed.block["test"])
    drawn = curves.analyse(context, model.test)
    trained = cross_validation.analyse(context, model)
    slice_results = slices.evaluate_slices(context, model.test)
    weak = weak_slices.analyse(context, slice_results)
    results: ModelResults = {
        **decisions.analyse(model).block,
        **performed.block,
        **against_constant.block,
        **slices.analyse(slice_results).block,
        **drawn.block,
        **trained.block,
        **slice_gaps.analyse(context, slice_results).block,
        **weak.block,
    }
    findings = [
        *performed.findings,
        *against_constant.findings,
        *checks.of_model(context, model, results),
        *trained.findings,
        *weak.findings,
    ]
    return Analysis(results, [replace(finding, model=model.name) for finding in findings])


def _concluded(study: Study, measurements: Measurements, names: Names) -> Results:
    """Where a rival wins, it is first tested against the other rivals, so that its equals can be named."""
    if winners := [rival for rival in rivals.rivals_of(measurements) if rival.wins]:
        best = rivals.strongest(winners)
        if not best.is_baseline:
            among = comparison.among_rivals(study.context, study.models, best.name, headline_metrics(measurements))
            measurements = {**measurements, **among}
    conclusion = conclusion_of(measurements, decide(measurements), names)
    verdict = [conclusion["headline"], conclusion["reason"], conclusion["next_step"], *conclusion["details"]]
    return {**measurements, "conclusion": conclusion, "verdict": verdict}


def _in_reading_order(context: Context, findings: list[Finding]) -> list[FindingResult]:
    """Return each finding once: warnings before notes, and those on other models last, under their names."""

    def is_on_a_rival(finding: Finding) -> bool:
        return finding.model not in (None, context.reviewed)

    ordered = sorted(
        dict.fromkeys(findings), key=lambda finding: (is_on_a_rival(finding), finding.severity != "warning")
    )
    return [
        {
            "code": finding.code,
            "severity": finding.severity,
            "text": f"{finding.model}: {finding.text}" if is_on_a_rival(finding) else finding.text,
            "model": finding.model,
        }
        for finding in ordered
    ]
