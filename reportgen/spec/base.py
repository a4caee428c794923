"""What every part of the spec has in common."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from reportgen.errors import quoted, suggestion


def _drop_docstring(schema: dict[str, Any]) -> None:
    """The JSON Schema describes a part by the key that holds it; its docstring is for readers of the code."""
    schema.pop("description", None)


class SpecPart(BaseModel):
    """A mapping in the spec. It is frozen, and an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, json_schema_extra=_drop_docstring)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A key with nothing after it means the same as no key."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key not in cls.key_names()}

    @classmethod
    def key_names(cls) -> list[str]:
        """Return the keys as a spec spells them."""
        return [field.alias or name for name, field in cls.model_fields.items()]


def refuse_unknown_keys(given: Iterable[object], keys: Sequence[str]) -> None:
    """Raise ValueError for the first of the `given` keys that is not among `keys`."""
    for key in given:
        if key not in keys:
            raise ValueError(f"unknown key {quoted(key)}. {suggestion(str(key), keys, 'keys')}")
