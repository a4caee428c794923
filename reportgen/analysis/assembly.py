"""Run every analysis on a study, and put their blocks and findings together as the results."""

from dataclasses import replace

from reportgen.analysis import (
    baseline,
    calibration,
    class_balance,
    comparison,
    costs,
    cross_validation,
    curves,
    decisions,
    dropped_rows,
    overfitting,
    performance,
    slice_gaps,
    slices,
    weak_slices,
)
from reportgen.analysis.base import Analysis
from reportgen.analysis.gates import checks, judging, sentences
from reportgen.analysis.verdict import verdict
from reportgen.core.cases import ModelCases, RowsCase, Study
from reportgen.core.context import Context
from reportgen.findings import Finding
from reportgen.results.model import ModelResults
from reportgen.results.provenance import Provenance
from reportgen.results.report import FORMAT, FindingResult, Measurements, Results


def assemble(study: Study, provenance: Provenance) -> Results:
    """Return the results: the models', then what compares them, then the gates and the verdict on all that."""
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
        *_leaks(study),
        *dropped_rows.check(study),
        *balance.findings,
        *against_baseline.findings,
    ]
    judge = judging.Judge(study, models, compared.block)
    gate_checks = checks.resolve(context, study.models[0].test.slices, study.baseline)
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
        "gates": [sentences.result_of(judge.judge(check)) for check in gate_checks],
        "provenance": provenance,
    }
    if cost_table := context.cost_table:
        measurements["costs"] = cost_table
    return {**measurements, "verdict": verdict(measurements, spec)}


def _analyse_model(context: Context, model: ModelCases) -> Analysis[ModelResults]:
    decided = decisions.analyse(context, model)
    performed = performance.analyse(context, model)
    drawn = curves.analyse(context, model.test)
    trained = cross_validation.analyse(context, model)
    slice_results = slices.evaluate_slices(context, model.test)
    weak = weak_slices.analyse(context, slice_results)
    results: ModelResults = {
        **decided.block,
        **performed.block,
        **slices.analyse(slice_results).block,
        **drawn.block,
        **trained.block,
        **slice_gaps.analyse(context, slice_results).block,
        **weak.block,
    }
    findings = [
        *performed.findings,
        *calibration.check(context, model, results["test"]),
        *decided.findings,
        *trained.findings,
        *costs.check(results),
        *overfitting.check(results),
        *weak.findings,
    ]
    return Analysis(results, [replace(finding, model=model.name) for finding in findings])


def _leaks(study: Study) -> list[Finding]:
    """Check each distinct list of features once."""
    by_features = {
        tuple(model.prediction.features): model for model in study.models if model.prediction.features is not None
    }
    findings = []
    for model in by_features.values():
        from reportgen.analysis import leakage  # it imports pandas, which saved predictions do without

        test, train = model.test, model.on("train")
        assert isinstance(test, RowsCase) and isinstance(train, RowsCase | None)
        findings += leakage.check(test, train)
    return findings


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
