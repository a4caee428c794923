"""The checks that raise findings and add nothing else to the results."""

from dataclasses import replace

from reportgen.analysis import (
    agreement,
    calibration,
    concentration,
    costs,
    dropped_rows,
    overfitting,
    plausibility,
    swapped_labels,
    targets,
)
from reportgen.core.cases import ModelCases, Study
from reportgen.core.context import Context
from reportgen.findings import Finding
from reportgen.results.model import ModelResults


def of_model(context: Context, model: ModelCases, results: ModelResults) -> list[Finding]:
    """Return the findings on one model, whose results these are."""
    return [
        *plausibility.check(context, model, results["test"]),
        *swapped_labels.check(context, model.test.tally, results["test"]),
        *targets.check(model, results["test"]),
        *calibration.check(context, model, results["test"]),
        *agreement.check(context, model),
        *costs.check(results),
        *overfitting.check(results, model.test.tally),
    ]


def of_study(study: Study) -> list[Finding]:
    """Return the findings on the data and the features."""
    return [*_leaks(study), *dropped_rows.check(study), *concentration.check(study.models[0].test.tally.confusion)]


def _leaks(study: Study) -> list[Finding]:
    """Return the leaks in the reviewed model's features, then any others under the name of each rival they concern."""
    by_features: dict[tuple[str, ...], list[Finding]] = {}
    by_model: dict[str, list[Finding]] = {}
    for model in study.models:
        if model.prediction.features is None:
            continue
        from reportgen.analysis import leakage  # it imports pandas, which saved predictions do without

        features = tuple(model.prediction.features)
        if features not in by_features:
            by_features[features] = leakage.check(model)
        by_model[model.name] = by_features[features]
    reviewed = by_model.pop(study.context.reviewed, [])
    of_rivals = [
        replace(leak, model=rival) for rival, leaks in by_model.items() for leak in leaks if leak not in reviewed
    ]
    return [*reviewed, *of_rivals]
