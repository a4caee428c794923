"""What a label's spelling says: that it is missing, or one of a known pair such as no and yes."""

from collections.abc import Iterable
from decimal import Decimal

from reportgen.core.arrays import MISSING_CODE
from reportgen.core.classes import Classes, Meaning, meaning
from reportgen.inputs.table import Coded
from reportgen.stats.sample import Array

_MISSING = {"na", "nan", "null", "n/a", "#n/a", "<na>", "\\n"}
_PAIRS: list[set[Meaning]] = [{Decimal(0), Decimal(1)}, {Decimal(-1), Decimal(1)}, {"no", "yes"}]
_POSITIVES: set[Meaning] = {Decimal(1), "yes"}
_OPPOSITES = {"true": "false", "false": "true", "yes": "no", "no": "yes"}


def preferred(spellings: Iterable[str]) -> str:
    """Return the spelling to show of one value: title case, else lower case, else the shortest."""
    return min(spellings, key=lambda text: (not text.istitle(), not text.islower(), len(text), text))


def may_mean_missing(label: str) -> bool:
    """Whether a label is a common marker of a missing value, such as NA."""
    return label.casefold() in _MISSING


def looks_missing(values: Iterable[str]) -> set[str]:
    """Return the markers of a missing value among labels that are otherwise all numbers, or no and yes."""
    values = set(values)
    markers = set(filter(may_mean_missing, values))
    if not markers:
        return set()
    others = {meaning(value) for value in values - markers}
    are_numbers = all(isinstance(other, Decimal) for other in others)
    return markers if are_numbers or others <= {"no", "yes"} else set()


def known_positive(labels: list[str]) -> int | None:
    """Return the index of the positive one of two labels that are a known pair, or None for any others."""
    if {meaning(label) for label in labels} not in _PAIRS:
        return None
    return 1 if meaning(labels[1]) in _POSITIVES else 0


def partner(label: str, predictions: list[str]) -> str | None:
    """Return the other label of a known pair, as the predictions spell it or else in the style of this one."""
    value = meaning(label)
    opposites = [other for pair in _PAIRS if value in pair for other in pair - {value}]
    if not opposites:
        return None
    for prediction in predictions:
        if meaning(prediction) in opposites:
            return prediction
    if not label.isalpha():
        return f"{opposites[0]}.0" if label.endswith(".0") else str(opposites[0])
    opposite = _OPPOSITES[label.lower()]
    if label.isupper():
        return opposite.upper()
    return opposite if label.islower() else opposite.title()


def encode(classes: Classes, column: Coded) -> Array:
    """Return each row's class code, of shape (rows,), with `MISSING_CODE` for a missing label."""
    return column.recoded(
        [
            MISSING_CODE if text in classes.missing_markers else classes.codes[classes.key(text)]
            for text in column.values
        ]
    )
