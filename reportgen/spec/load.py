"""From a file or a dict to a Spec, with all its errors at once."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportgen import limits
from reportgen.errors import InputError
from reportgen.spec.messages import explained
from reportgen.spec.schema import Spec
from reportgen.spec.yaml_text import Document, Problem, parse

SpecSource = str | os.PathLike[str] | Mapping[str, Any]
_MOST_ERRORS = 30


@dataclass(frozen=True)
class LoadedSpec:
    """A valid spec, the folder that its paths are relative to, and its file if it has one."""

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
        """Return where a key is, to open a message with."""
        return self.document.at(self.document.line_of(place))

    def model_at(self, name: str, *place: str | int) -> str:
        """Return where a model is, or one of its keys."""
        return self.at("model", *place) if self.spec.model else self.at("models", name, *place)


def load_spec(source: SpecSource) -> LoadedSpec:
    """Return the spec in a YAML file or a mapping, or refuse it with all its problems."""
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
        problems += [Problem(document.line_of(detail["loc"]), explained(detail)) for detail in details]
    if not problems:
        return spec
    problems.sort(key=lambda problem: problem.line or 0)
    lines = [f"{document.at(problem.line)}: {problem.text}" for problem in problems[:_MOST_ERRORS]]
    if len(problems) > _MOST_ERRORS:
        lines.append("… and more.")
    raise InputError("\n".join(lines))


def json_schema() -> dict[str, Any]:
    """Return the JSON Schema that `reportgen schema` prints."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Spec.model_json_schema()}
