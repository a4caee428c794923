"""The shapes of value that a parameter may take from a spec that is not trusted."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_WRITABLE_IN_YAML = str | bytes | int | float | list | tuple | set | dict | datetime.date | None
_WORD = re.compile(r"[\w+-][\w+.-]*")
_JOINED_WORDS = re.compile(r"[\w+.,:@()\[\]-]*")
_PUBLIC_ATTRIBUTE = re.compile(r"[A-Za-z]\w*(\.[A-Za-z]\w*)*")

Test = Callable[[Any], bool]


@dataclass(frozen=True)
class Allowance:
    """The values that a parameter may take, as a test and in words that follow "takes only"."""

    wording: str
    admits: Test


def is_estimator(value: Any) -> bool:
    """Whether this is an estimator, or an estimator's class."""
    return hasattr(value, "fit") and hasattr(value, "get_params")


def is_callers_object(value: Any) -> bool:
    """Whether this is something that no spec file can hold or name, such as a function or an array."""
    return not isinstance(value, _WRITABLE_IN_YAML) and not is_estimator(value)


def _is_number(value: Any) -> bool:
    return value is None or (isinstance(value, int | float) and not isinstance(value, bool))


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool) or _is_number(value)


def _matching(pattern: re.Pattern[str]) -> Test:
    return lambda value: bool(pattern.fullmatch(value)) if isinstance(value, str) else _is_flag(value)


def _is_text(value: Any) -> bool:
    return isinstance(value, str | datetime.date) or _is_flag(value)


def _nested(admits_item: Test, *, in_mappings: bool = False) -> Test:
    """A test of one item, extended to lists of any depth."""

    def admits(value: Any) -> bool:
        if isinstance(value, list | tuple | set):
            return all(map(admits, value))
        if isinstance(value, dict) and in_mappings:
            return all(map(admits, value.values()))
        return is_callers_object(value) or admits_item(value)

    return admits


def _is_weights(value: Any) -> bool:
    return all(map(_is_number, value.values())) if isinstance(value, dict) else _matching(_WORD)(value)


def _is_grid(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(grid, dict) and _is_grid(grid) for grid in value)
    return isinstance(value, dict) and all(
        isinstance(choices, list | tuple) or is_callers_object(choices) for choices in value.values()
    )


def one_of(*choices: str | bool | None) -> Allowance:
    """Return an allowance for these values and no other."""
    written = ["null" if choice is None else str(choice).lower() for choice in choices]
    return Allowance(" or ".join(written), lambda value: value in choices)


def arguments(*names: str) -> Allowance:
    """Return an allowance for a mapping from these names to numbers, which a library passes on as keywords."""

    def admits(value: Any) -> bool:
        if not isinstance(value, dict):
            return value is None
        return value.keys() <= set(names) and _nested(_is_number)(list(value.values()))

    return Allowance(f"numbers for {', '.join(names)}", admits)


UNSET = one_of(None)
NUMBER = Allowance("a number", _is_number)
FLAG = Allowance("true, false or a number", _is_flag)
WORDS = Allowance("a number, one plain word or a list of them", _nested(_matching(_WORD)))
JOINED_WORDS = Allowance("numbers or words, with no space or equals sign", _nested(_matching(_JOINED_WORDS)))
ATTRIBUTE = Allowance("the name of a public attribute", _matching(_PUBLIC_ATTRIBUTE))
WEIGHTS = Allowance("one plain word, or a number for each class", _is_weights)
TEXT = Allowance("text and numbers", _nested(_is_text, in_mappings=True))
ESTIMATORS = Allowance("estimators, text and numbers", _nested(lambda item: is_estimator(item) or _is_text(item)))
# What a grid holds is checked against the estimator that it searches.
GRID = Allowance("a mapping from parameters to lists of values", _is_grid)
