"""Numbers as people read them: no more digits than the data supports, and never 100% for 99.99%."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any


def _fixed(value: float, digits: int, ends: tuple[float, ...], sign: str = "") -> str:
    """Add digits until rounding no longer lands on an end of the scale that the value has not reached."""
    while digits < 12 and any(round(value, digits) == end and abs(value - end) > 1e-11 for end in ends):
        digits += 1
    shown = round(value, digits) + 0.0
    digits = 0 if shown in ends and ends[-1] == 100 else digits
    return f"{shown:{sign if shown else ''},.{digits}f}".replace("-", "−")


def percent(share: float, digits: int = 1) -> str:
    return _fixed(100 * share, digits, (0, 100)) + "%"


def decimal(value: float, digits: int = 3) -> str:
    return _fixed(value, max(0, digits - max(0, int(math.log10(abs(value) or 1)))), (0, 1))


def exact(value: float) -> str:
    """A setting, such as a threshold or a cost: all the digits that were given, within reason."""
    return f"{value:.10g}".replace("-", "−")


def rounded(value: float) -> str:
    """Four significant digits, and more where those would round a probability up to 1."""
    digits = next((count for count in range(4, 17) if float(f"{value:.{count}g}") != 1), 4)
    shortened = float(f"{value:.{digits}g}")
    return exact(shortened if math.isfinite(shortened) else value)


def count(rows: float) -> str:
    """Weighted rows need not be whole."""
    return f"{rows:,.0f}" if rows >= 10 or abs(rows - round(rows)) < 1e-9 else f"{rows:.2g}"


def counted(rows: float, noun: str = "row", plural: str = "") -> str:
    return f"{count(rows)} {noun if rows == 1 else plural or noun + 's'}"


def p_phrase(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.{3 if p < 0.1 else 2}f}"


def joined(words: Sequence[str], most: int = 5) -> str:
    if len(words) > most:
        return f"{', '.join(words[: most - 1])} and {len(words) - most + 1:,} more"
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def closed(label: str) -> str:
    """A right-to-left name would pull the number after it to its own left, unless a mark ends its run."""
    return label + "\u200e" * any(unicodedata.bidirectional(char) in ("R", "AL") for char in label)


def named(label: str) -> str:
    return f"“{closed(label)}”"


def in_sentence(label: str) -> str:
    """A metric's label without its opening capital, unless it is a name or an abbreviation."""
    return label if label[1:2].isupper() or label.startswith(("F1", "Brier", "Cohen")) else label[0].lower() + label[1:]


def _digits(estimate: Mapping[str, Any]) -> int:
    """Decimal places on a scale of 0 to 1."""
    if estimate.get("low") is None:
        return 3
    width = estimate["high"] - estimate["low"]
    return 2 if width > 0.25 else 3 if width > 0.002 else 4


def number(value: float, as_percent: bool, digits: int = 3) -> str:
    return percent(value, digits - 2) if as_percent else decimal(value, digits)


def value_of(estimate: Mapping[str, Any], as_percent: bool) -> str:
    return "undefined" if estimate["value"] is None else number(estimate["value"], as_percent, _digits(estimate))


def range_of(estimate: Mapping[str, Any], as_percent: bool) -> str:
    if estimate.get("low") is None:
        return ""
    return " to ".join(number(estimate[end], as_percent, _digits(estimate)) for end in ("low", "high"))


def short_range(estimate: Mapping[str, Any], as_percent: bool) -> str:
    """For a table's cell."""
    text = range_of(estimate, as_percent)
    return text if "−" in text else text.replace("% to ", "–").replace(" to ", "–")


def with_range(estimate: Mapping[str, Any], as_percent: bool) -> str:
    interval = range_of(estimate, as_percent)
    return value_of(estimate, as_percent) + (f" ({interval})" if interval else "")


def change(value: float, as_percent: bool, digits: int = 3) -> str:
    """A signed difference; between percentages it is in points."""
    return _fixed(100 * value, digits - 2, (0,), "+") if as_percent else _fixed(value, digits, (0,), "+")


def change_of(estimate: Mapping[str, Any], as_percent: bool) -> str:
    if estimate["value"] is None:
        return "undefined"
    return change(estimate["value"], as_percent, _digits(estimate)) + " points" * as_percent


def change_range(estimate: Mapping[str, Any], as_percent: bool) -> str:
    if estimate.get("low") is None:
        return ""
    return " to ".join(change(estimate[end], as_percent, _digits(estimate)) for end in ("low", "high"))


def amount(value: float, as_percent: bool) -> str:
    """The size of a difference."""
    return change(abs(value), as_percent).lstrip("+") + " points" * as_percent
