"""The `costs` key: what each outcome, or each pair of actual and predicted class, costs."""

from typing import Annotated, Any

from pydantic import PlainValidator, TypeAdapter

from reportgen.spec.base import SpecPart, refuse_unknown_keys
from reportgen.spec.values import Number, Text


class OutcomeCostsSpec(SpecPart):
    """For two classes, the cost of each outcome. One that is not given costs nothing."""

    false_positive: Number
    false_negative: Number
    true_positive: Number | None = None
    true_negative: Number | None = None


CostsByClass = dict[Text, dict[Text, Number]]  # actual: predicted: cost


def _costs(given: Any) -> OutcomeCostsSpec | CostsByClass:
    if not isinstance(given, dict) or any(isinstance(value, dict) for value in given.values()):
        return TypeAdapter(CostsByClass).validate_python(given)
    refuse_unknown_keys(given, OutcomeCostsSpec.key_names())
    if given.get("false_positive") is None or given.get("false_negative") is None:
        raise ValueError("give both `false_positive` and `false_negative`, or {ACTUAL: {PREDICTED: cost}}.")
    return OutcomeCostsSpec.model_validate(given)


def is_free(costs: OutcomeCostsSpec | CostsByClass) -> bool:
    """Whether nothing has a cost."""
    if isinstance(costs, OutcomeCostsSpec):
        return not any(costs.model_dump().values())
    return not any(cost for row in costs.values() for cost in row.values())


CostsField = Annotated[
    OutcomeCostsSpec | CostsByClass, PlainValidator(_costs, json_schema_input_type=dict[str, float | dict[str, float]])
]
