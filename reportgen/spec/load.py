"""From a file or a dict to a Spec, with all its errors at once."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportgen import limits
from reportgen.errors import InputError, quoted, suggestion
from reportgen.spec import schema
from reportgen.spec.base import SpecPart
from reportgen.spec.model import ModelSpec
from reportgen.spec.schema import Spec
from reportgen.spec.yaml_text import Document, Place, parse

SpecSource = str | os.PathLike[str] | Mapping[str, Any]
_MOST_ERRORS = 30
_PARTS: dict[Any, type[SpecPart]] = {
    "about": schema.AboutSpec,
    "read": schema.ReadSpec,
    "features": schema.FeaturesSpec,
    "split": schema.SplitSpec,
    "cross_validation": schema.CrossValidationSpec,
    "gates": schema.GateSpec,
    "sections": schema.SectionsSpec,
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


@dataclass(frozen=True)
class LoadedSpec:
    spec: Spec
    folder: Path
    document: Document
    path: Path | None = None
    as_release_1: bool = False  # for `verify` alone: release 1 kept every slice value, with all its classes

    @property
    def least_slice_rows(self) -> int:
        """Slice values with fewer test rows are pooled."""
        return 1 if self.as_release_1 else self.spec.min_slice_rows

    def at(self, *place: str | int) -> str:
        """Where a key is, to open a message with."""
        return self.document.at(self.document.line_of(place))

    def model_at(self, name: str, *place: str | int) -> str:
        return self.at(*(("model",) if self.spec.model else ("models", name)), *place)


def load_spec(source: SpecSource) -> LoadedSpec:
    if isinstance(source, Mapping):
        document = Document("the spec", dict(source))
        return LoadedSpec(_validated(document), Path(), document)
    path = Path(source)
    if path.suffix.lower() in (".csv", ".tsv", ".parquet", ".xlsx"):
        raise InputError(f"{path} is data, not a spec. Write a spec for it with: reportgen init {path}")
    try:
        with path.open("rb") as file:
            content = file.read(limits.SPEC_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read the spec: {error.strerror}. `reportgen init` writes one.") from None
    if len(content) > limits.SPEC_BYTES:
        raise InputError(f"{path}: the spec is larger than the limit of {limits.SPEC_BYTES:,} bytes.")
    document = parse(content, str(path))
    return LoadedSpec(_validated(document), path.parent, document, path)


def _validated(document: Document) -> Spec:
    if not isinstance(document.content, dict):
        raise InputError(f"{document.name}: a spec has the keys `data`, `target` and `model`. Try `reportgen init`.")
    problems = list(document.problems)
    try:
        spec = Spec.model_validate(document.content)
    except ValidationError as error:
        details = error.errors(include_url=False)[: _MOST_ERRORS + 1]
        problems += [(document.line_of(detail["loc"]), _explained(detail)) for detail in details]
    if not problems:
        return spec
    lines = [f"{document.at(line)}: {text}" for line, text in sorted(problems, key=lambda problem: problem[0])]
    raise InputError("\n".join(lines[:_MOST_ERRORS] + ["… and more."] * (len(lines) > _MOST_ERRORS)))


def _explained(detail: Mapping[str, Any]) -> str:
    place: Place = detail["loc"]
    kind, found = detail["type"], detail["input"]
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
        problem = f"expected {expected}, found {'nothing' if found is None else quoted(found)}."
    return f"`{key}`: {problem}" if key else problem


def _unknown_key(key: str, part: type[SpecPart]) -> str:
    if key.isdigit():
        return f"unknown key {quoted(key)}. Inside {{ }}, a decimal comma splits the number; write a point."
    homes: dict[str | None, type[SpecPart]] = {**_PARTS, None: Spec}
    for home, other in homes.items():
        if other is not part and key in other.key_names():
            return f"{quoted(key)} does not belong here. It goes {f'under `{home}:`' if home else 'at the top level'}."
    return f"unknown key {quoted(key)}. {suggestion(key, part.key_names(), 'keys here', most=30)}"


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Spec.model_json_schema()}
