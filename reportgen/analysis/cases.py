"""From a model's prediction to its cases: settle the decision, then tally each set of rows."""

from reportgen.analysis import decisions
from reportgen.analysis.agreement import agreement_of, threshold_in_use
from reportgen.core.cases import Case, ModelCases, RowsCase
from reportgen.core.context import Context
from reportgen.core.prediction import Prediction
from reportgen.core.rows import Rows
from reportgen.errors import InputError
from reportgen.stats.tally import RowsTally

_CASE_ORDER = ("test", "validation", "train")


def cases_of(context: Context, name: str, prediction: Prediction, sets: list[Rows]) -> ModelCases:
    """Return the model's case on each set of rows that it has an output for, all under one decision."""
    sets = sorted(sets, key=lambda rows: _CASE_ORDER.index(rows.part))
    model, test_output = context.spec.named_models[name], prediction.outputs[sets[0].name]
    if model.rule is None:
        decision = decisions.without_rule(model.threshold, test_output)
    else:
        decision = decisions.by_rule(context, name, model.rule, prediction, sets)
    agreement = agreement_of(context, name, decision, sets[0].truth, test_output)
    task = context.task(test_output.kind, threshold_in_use(decision, test_output, agreement))
    cases: list[Case] = []
    for rows in sets:
        if (output := prediction.outputs.get(rows.name)) is None:
            continue
        if (weight := rows.truth.units.weight) is not None and not weight.any():
            at = context.loaded.at("weight")
            raise InputError(f"{at}: every weight of the {rows.name} rows is 0, so none counts.")
        cases.append(
            RowsCase(
                model=name,
                set=rows.name,
                part=rows.part,
                tally=RowsTally(task, rows.truth.against(output, decision.threshold)),
                slices=rows.slices if rows.part == "test" else [],
                rows=rows,
                output=output,
                predictor=prediction.predictor,
                all_features=prediction.features,
            )
        )
    return ModelCases(name, prediction, decision, agreement, cases)
