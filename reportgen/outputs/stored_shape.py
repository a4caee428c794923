"""Whether stored results have what `verify`, `index` and a baseline read: `Results`, and what it cannot say."""

from datetime import datetime
from typing import Annotated, NotRequired

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from reportgen.errors import quoted
from reportgen.results.estimates import Estimate
from reportgen.results.report import Results


def _complete(estimate: Estimate) -> Estimate:
    needed = ["reason"] if estimate["value"] is None else ["low", "high"]
    for key in needed:
        if key not in estimate:
            raise ValueError(f"it has no `{key}`")
    return estimate


_CompleteEstimate = Annotated[Estimate, AfterValidator(_complete)]
_Time = Annotated[str, AfterValidator(lambda text: datetime.fromisoformat(text).timestamp())]


class _StoredClass(TypedDict, extra_items=_CompleteEstimate):  # type: ignore[call-arg]
    support: float
    rows: int


class _StoredEvaluation(TypedDict):
    metrics: dict[str, _CompleteEstimate]
    per_class: dict[str, _StoredClass]


class _StoredModel(TypedDict):
    test: _StoredEvaluation
    slices: dict[str, dict[str, _StoredEvaluation]]


class _Dated(TypedDict):
    created: _Time


class _StoredBaseline(_StoredModel, _Dated):
    pass


class _StoredResults(TypedDict):
    """There is a model, each estimate has its interval or its reason, and each time can be read."""

    models: Annotated[dict[str, _StoredModel], Field(min_length=1)]
    baseline: NotRequired[_StoredBaseline]
    provenance: _Dated


_SHAPES = (TypeAdapter(Results), TypeAdapter(_StoredResults))


def first_fault(results: object) -> str | None:
    """Return the first key that is missing or of the wrong type, in words; None if there is none."""
    try:
        for shape in _SHAPES:
            shape.validate_python(results, strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        key = quoted("/".join(map(str, fault["loc"])))
        return f"{key} is missing" if fault["type"] == "missing" else f"{key} is not valid ({fault['msg']})"
    return None
