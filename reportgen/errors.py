"""The one error that users are meant to see, and the words that help them mend it."""

import difflib
from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """Something is wrong with the spec, the data or the command; the message says where, and how to mend it."""


def quoted(text: object, most: int = 60) -> str:
    """Return a value in quotation marks, cut to `most` characters."""
    shown = str(text)
    return repr(shown if len(shown) <= most else shown[: most - 1] + "…")


def listed(texts: Iterable[object], most: int = 8) -> str:
    """Return the first `most` values, quoted and with commas between, and how many more there are."""
    items = list(texts)
    shown = ", ".join(map(quoted, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def suggestion(word: str, choices: Sequence[str], what: str, most: int = 12) -> str:
    """Return a sentence with the nearest choice or, failing that, with the choices, which are called `what`."""
    by_folded = {choice.casefold(): choice for choice in choices[:5000]}
    nearest = difflib.get_close_matches(word[:100].casefold(), by_folded, n=1, cutoff=0.7)
    if nearest:
        return f"Did you mean {quoted(by_folded[nearest[0]])}?"
    return f"The {what} are {listed(choices, most)}." if choices else f"There are no {what}."


def missing_extra(extra: str, purpose: str, *requirements: str) -> InputError:
    """Return the error for an optional dependency that is not installed, with the command that installs it."""
    command = "python -m pip install " + " ".join(f'"{requirement}"' for requirement in requirements)
    return InputError(f"{purpose} needs the `{extra}` extra. Install it with: {command}")
