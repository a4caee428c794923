"""What `verify`, `index` and a baseline read from stored results, where `Results` leaves the shape open."""

from datetime import datetime
from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from reportgen.errors import quoted
from reportgen.results.estimates import Estimate
from reportgen.results.report import Results


def _complete(estimate: Estimate) -> Estimate:
    for key in ("reason",) if estimate["value"] is None else ("low", "high"):
        if key not in estimate:
            raise ValueError(f"it has no `{key}`")
    return estimate


_Estimate = Annotated[Estimate, AfterValidator(_complete)]
_Time = Annotated[str, AfterValidator(lambda text: datetime.fromisoformat(text).timestamp())]


class _OneClass(TypedDict, extra_items=_Estimate):  # type: ignore[call-arg]
    support: float
    rows: int


class _Evaluation(TypedDict):
    rows: int
    metrics: dict[str, _Estimate]
    per_class: dict[str, _OneClass]


class _Model(TypedDict):
    threshold: float | None
    test: _Evaluation
    slices: dict[str, dict[str, _Evaluation]]


class _Baseline(_Model):
    title: str
    version: str | None
    created: _Time
    test_labels_sha256: str
    positive: str | None
    costs: Any | None


class _Input(TypedDict):
    name: str
    role: str
    rows: int | None
    sha256: str | None


class _Provenance(TypedDict):
    created: _Time
    spec: Any
    inputs: list[_Input]
    test_labels_sha256: str
    versions: Any


class _Stored(TypedDict):
    models: Annotated[dict[str, _Model], Field(min_length=1)]
    baseline: NotRequired[_Baseline]
    provenance: _Provenance


_SHAPES: list[TypeAdapter[Any]] = [TypeAdapter(Results), TypeAdapter(_Stored)]


def first_fault(results: Any) -> str | None:
    """The first key that is missing or of the wrong type, in words; None if there is none."""
    try:
        for shape in _SHAPES:
            shape.validate_python(results, strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        key = quoted("/".join(map(str, fault["loc"])))
        return f"{key} is missing" if fault["type"] == "missing" else f"{key} is not valid ({fault['msg']})"
    return None
