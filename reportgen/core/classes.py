"""The classes of a report, and which spellings name each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from reportgen.errors import InputError, quoted, suggestion
from reportgen.wording import named

Meaning = str | Decimal
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d{1,3})?", re.ASCII)


def meaning(text: str) -> Meaning:
    """Return what the spellings of one value have in common: 1, 1.0 and True agree, and so do No and NO."""
    lowered = text.casefold()
    if lowered in ("true", "false"):
        return Decimal(lowered == "true")
    if _NUMBER.fullmatch(lowered):
        return Decimal(lowered.replace(",", "."))
    return lowered


def label_key(text: str, kept_apart: frozenset[Meaning]) -> Meaning:
    """Return what identifies a label: its meaning or, if that is among those `kept_apart`, its exact spelling."""
    value = meaning(text)
    return f"={text}" if value in kept_apart else value


def in_order(labels: Iterable[str]) -> list[str]:
    """Return the labels as NumPy would sort their column: by value if all are numbers, else as text."""
    as_text = sorted(labels)
    are_numbers = all(isinstance(meaning(label), Decimal) for label in as_text)
    return sorted(as_text, key=meaning) if are_numbers else as_text


@dataclass(frozen=True)
class Classes:
    """The classes in the report's order. Arrays hold a label as its code: its index in `labels`."""

    names: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)  # predicted labels that name no class
    display: dict[str, str] = field(default_factory=dict)  # the name to show, where it is not the label
    positive: int | None = None  # of two classes, the code of the one to detect
    codes: dict[Meaning, int] = field(default_factory=dict)  # by `key`
    kept_apart: frozenset[Meaning] = frozenset()  # meanings whose spellings are different labels here
    missing_markers: frozenset[str] = frozenset()  # spellings, such as NA, that stand for no label

    @property
    def labels(self) -> list[str]:
        """The classes, then the predictions outside them."""
        return self.names + self.outside

    @property
    def is_binary(self) -> bool:
        """Whether there are two classes, one of which is to be detected."""
        return self.positive is not None

    @cached_property
    def sorted_codes(self) -> list[int]:
        """The classes' codes in the sorted order of their labels, which is scikit-learn's order."""
        return [self.codes[self.key(label)] for label in in_order(self.names)]

    def key(self, text: str) -> Meaning:
        """Return what a spelling is looked up under in `codes`."""
        return label_key(text, self.kept_apart)

    def code_of(self, text: str) -> int | None:
        """Return the code of the class that a spelling names, or None if it names none."""
        code = self.codes.get(self.key(text))
        return code if code is not None and code < len(self.names) else None

    def require(self, text: str, at: str, what: str) -> int:
        """Return the code of a class that the spec names at `at`, or refuse it as `what`."""
        code = self.code_of(text)
        if code is None:
            raise InputError(f"{at}: {what} {quoted(text)} is not a class. {suggestion(text, self.names, 'classes')}")
        return code

    def shown(self, label: str) -> str:
        """Return a label as a sentence shows it: its display name, in quotation marks."""
        return named(self.display.get(label, label))
