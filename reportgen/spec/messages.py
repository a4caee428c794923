"""Say what pydantic found wrong with a spec, in the spec's terms."""

from pydantic_core import ErrorDetails

from reportgen.errors import quoted, suggestion
from reportgen.spec.base import SpecPart
from reportgen.spec.data import FeaturesSpec, ReadSpec
from reportgen.spec.gates import GateSpec
from reportgen.spec.model import ModelSpec
from reportgen.spec.schema import AboutSpec, SectionsSpec, Spec
from reportgen.spec.splitting import CrossValidationSpec, SplitSpec

_PARTS: dict[str | int, type[SpecPart]] = {
    "about": AboutSpec,
    "read": ReadSpec,
    "features": FeaturesSpec,
    "split": SplitSpec,
    "cross_validation": CrossValidationSpec,
    "gates": GateSpec,
    "sections": SectionsSpec,
    "model": ModelSpec,
    "models": ModelSpec,
}
_EXPECTED = {
    "model_type": "keys and values, such as {key: value}",
    "dict_type": "keys and values, such as {key: value}",
    "list_type": "a list, such as [a, b]",
    "string_type": "text",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "int_from_float": "a whole number",
    "too_short": "at least one item",
}


def explained(detail: ErrorDetails) -> str:
    """Return the sentences for one of pydantic's errors."""
    place = detail["loc"]
    kind, given = detail["type"], detail["input"]
    if kind == "extra_forbidden":
        return _unknown_key(str(place[-1]), _PARTS.get(place[0], Spec) if len(place) > 1 else Spec)
    key = ".".join(step[:60] for step in place if isinstance(step, str) and step not in ("", "[key]"))
    if kind == "missing":
        part = _PARTS.get(place[0], Spec)
        return f"`{key}` is missing. Add it: {part.model_fields[str(place[-1])].description}"
    if kind == "value_error":
        problem = str(detail["ctx"]["error"])
    else:
        expected = _EXPECTED.get(kind) or detail["msg"].removeprefix("Input should be ")
        problem = f"expected {expected}, found {'nothing' if given is None else quoted(given)}."
    return f"`{key}`: {problem}" if key else problem


def _unknown_key(key: str, part: type[SpecPart]) -> str:
    if key.isdigit():
        return f"unknown key {quoted(key)}. Inside {{ }}, a decimal comma splits the number; write a point."
    homes = {f"under `{name}:`": other for name, other in _PARTS.items()} | {"at the top level": Spec}
    for where, other in homes.items():
        if other is not part and key in other.key_names():
            return f"{quoted(key)} does not belong here. It goes {where}."
    return f"unknown key {quoted(key)}. {suggestion(key, part.key_names(), 'keys here', most=30)}"
