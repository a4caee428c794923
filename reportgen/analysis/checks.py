"""The checks that raise findings and add nothing else to the results."""

from reportgen.analysis import agreement, calibration, costs, dropped_rows, overfitting, targets
from reportgen.core.cases import ModelCases, RowsCase, Study
from reportgen.core.context import Context
from reportgen.findings import Finding
from reportgen.results.model import ModelResults


def of_model(context: Context, model: ModelCases, results: ModelResults) -> list[Finding]:
    """Return the findings on one model, whose results these are."""
    return [
        *targets.check(model, results["test"]),
        *calibration.check(context, model, results["test"]),
        *agreement.check(context, model),
        *costs.check(results),
        *overfitting.check(results),
    ]


def of_study(study: Study) -> list[Finding]:
    """Return the findings on the data and the features."""
    return [*_leaks(study), *dropped_rows.check(study)]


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
