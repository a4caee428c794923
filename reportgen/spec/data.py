"""The keys that say where the data is and how to read it."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from reportgen.errors import quoted
from reportgen.spec.base import SpecPart, refuse_unknown_keys
from reportgen.spec.values import Lowered, Text, Texts

Part = Literal["train", "validation", "test"]
PARTS: tuple[Part, ...] = get_args(Part)
ColumnType = Literal["date", "text", "number", "category"]


@dataclass(frozen=True)
class DataSpec:
    """One table as the spec gives it: a path, a glob, a list of these, a bundled data set or a table in memory."""

    given: Any
    part: Part | None = None  # None if the spec does not say which part the rows are
    name: str | None = None  # what the report calls these rows, if they are a part

    @property
    def key(self) -> tuple[str, ...]:
        """Where the spec gives it, if it is data of the main table."""
        return ("data",) if self.part is None else ("data", self.part)


class ReadSpec(SpecPart):
    """`read`: settings that override what is detected in a file."""

    separator: str | None = Field(None, description="The one character between cells.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    encoding: Text | None = Field(None, description="A text encoding other than UTF-8, UTF-16 or Windows-1252.")
    sheet: Text | None = Field(None, description="The worksheet's name.")
    missing_values: Texts = Field([], description="Further spellings of a missing value.")
    date_order: Literal["day_first", "month_first"] | None = Field(None, description="How to read 01/02/2024.")
    types: dict[Text, Annotated[ColumnType, Lowered]] = Field(
        {}, description="By feature column: the type in which a model gets it."
    )

    @property
    def delimiter(self) -> str | None:
        """The separator as one character, however a tab was spelt."""
        return "\t" if self.separator in ("\\t", "tab") else self.separator

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.delimiter is not None and (len(self.delimiter.encode()) != 1 or self.delimiter in '"\r\n\0'):
            raise ValueError(
                f'`separator` must be one character, such as ";" or "\\t"; found {quoted(self.separator)}.'
            )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"there is no encoding {quoted(self.encoding)}. Try utf-8, cp1252 or shift_jis.") from None
        return self


class FeaturesSpec(SpecPart):
    """`features`: the columns that a model takes."""

    include: Texts | None = Field(None, description="The columns to use; a plain list means the same.")
    exclude: Texts = Field([], description="Columns to leave out.")


def _data(given: Any) -> Any:
    if isinstance(given, dict):
        refuse_unknown_keys(given, PARTS)
        if "test" not in given:
            raise ValueError("name the `test` data; or give one file, and let `split` cut it.")
    return given


def _features(given: Any) -> Any:
    return given if isinstance(given, dict) else {"include": given}


DataField = Annotated[Any, BeforeValidator(_data, json_schema_input_type=str | list[str] | dict[str, str])]
FeaturesField = Annotated[FeaturesSpec, BeforeValidator(_features, json_schema_input_type=FeaturesSpec | list[str])]
