"""Numbers as people read them: no more digits than the data supports, and never 100% for 99.99%."""

import math
import unicodedata
from collections.abc import Sequence

from reportgen.results.estimates import Estimate

_LEFT_TO_RIGHT_MARK = "\u200e"

_MOST_DIGITS = 12


def _fixed(value: float, digits: int, ends: tuple[float, ...], signed: bool = False) -> str:
    """Add digits until rounding no longer lands on an end of the scale that the value has not reached."""
    while digits < _MOST_DIGITS and any(round(value, digits) == end and abs(value - end) > 1e-11 for end in ends):
        digits += 1
    shown = round(value, digits) + 0.0  # the sum turns -0.0 into 0.0
    is_all_or_none = shown in ends and ends[-1] == 100
    if is_all_or_none:
        digits = 0
    text = f"{shown:+,.{digits}f}" if signed and shown else f"{shown:,.{digits}f}"
    return text.replace("-", "−")


def percent(share: float, digits: int = 1) -> str:
    """Return a share as "80.6%"."""
    return _fixed(100 * share, digits, (0, 100)) + "%"


def decimal(value: float, digits: int = 3) -> str:
    """Return a number as "0.712" or "71.2": one decimal place fewer for each power of ten."""
    magnitude = max(0, int(math.log10(abs(value) or 1)))
    return _fixed(value, max(0, digits - magnitude), (0, 1))


def exact(value: float) -> str:
    """Return a setting, such as a threshold or a cost, with all the digits that were given, up to ten."""
    return f"{value:.10g}".replace("-", "−")


def threshold_text(threshold: float) -> str:
    """Return a threshold with all its digits, as a spec takes it: one digit less can flag other rows."""
    return repr(float(threshold) + 0.0).removesuffix(".0")


def count(rows: float) -> str:
    """Return a number of rows as "1,234". Weighted rows need not be whole, so a few may be "2.5"."""
    return f"{rows:,.0f}" if rows >= 10 or abs(rows - round(rows)) < 1e-9 else f"{rows:.2g}"


def counted(rows: float, noun: str = "row", plural: str | None = None) -> str:
    """Return a number with its noun: "1 row", "1,234 rows"."""
    if rows == 1:
        return f"1 {noun}"
    return f"{count(rows)} {plural or noun + 's'}"


def p_phrase(p: float) -> str:
    """Return a p-value as "p = 0.042" or "p < 0.001"."""
    if p < 0.001:
        return "p < 0.001"
    return f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def joined(items: Sequence[str], most: int = 5) -> str:
    """Return "a, b and c" or, with over `most` items, "a, b, c, d and 7 more"."""
    if len(items) > most:
        return f"{', '.join(items[: most - 1])} and {len(items) - most + 1:,} more"
    if len(items) > 1:
        return f"{', '.join(items[:-1])} and {items[-1]}"
    return "".join(items)


def closed(label: str) -> str:
    """Return a name that is safe before a number, which a right-to-left one would pull to its left."""
    is_right_to_left = any(unicodedata.bidirectional(char) in ("R", "AL") for char in label)
    return label + _LEFT_TO_RIGHT_MARK if is_right_to_left else label


def named(label: str) -> str:
    """Return a user's name for something, in quotation marks."""
    return f"“{closed(label)}”"


def in_sentence(label: str) -> str:
    """Return a metric's label without its opening capital, unless it is a name or an abbreviation."""
    keeps_capital = label[1:2].isupper() or label.startswith(("F1", "Brier", "Cohen"))
    return label if keeps_capital else label[0].lower() + label[1:]


def _digits(estimate: Estimate) -> int:
    """Return the decimal places, on a scale of 0 to 1, that the interval's width supports."""
    if estimate.get("low") is None:
        return 3
    width = estimate["high"] - estimate["low"]
    if width > 0.25:
        return 2
    return 3 if width > 0.002 else 4


def number(value: float, as_percent: bool, digits: int = 3) -> str:
    """Return a metric's value as a percentage or a decimal. `digits` is on the scale of 0 to 1."""
    return percent(value, digits - 2) if as_percent else decimal(value, digits)


def apart(first: float, second: float, as_percent: bool, digits: int = 3) -> tuple[str, str]:
    """Return two figures with `digits` places on a scale of 0 to 1, or as many more as it takes to tell them apart."""
    for places in range(digits, _MOST_DIGITS):
        texts = number(first, as_percent, places), number(second, as_percent, places)
        if texts[0] != texts[1]:
            return texts
    return number(first, as_percent, digits), number(second, as_percent, digits)


def value_of(estimate: Estimate, as_percent: bool) -> str:
    """Return an estimate's value, to the digits that its interval supports, or "undefined"."""
    return "undefined" if estimate["value"] is None else number(estimate["value"], as_percent, _digits(estimate))


def range_of(estimate: Estimate, as_percent: bool) -> str:
    """Return an interval as "78.1% to 83.0%", or no text if there is none."""
    if estimate.get("low") is None:
        return ""
    return " to ".join(number(end, as_percent, _digits(estimate)) for end in (estimate["low"], estimate["high"]))


def short_range(estimate: Estimate, as_percent: bool) -> str:
    """Return an interval for a table's cell, with a dash for "to" unless a limit is negative."""
    text = range_of(estimate, as_percent)
    return text if "−" in text else text.replace("% to ", "–").replace(" to ", "–")


def with_range(estimate: Estimate, as_percent: bool) -> str:
    """Return an estimate as "80.6% (78.1% to 83.0%)"."""
    value = value_of(estimate, as_percent)
    if estimate.get("low") is None:
        return value
    return f"{value} ({range_of(estimate, as_percent)})"


def change(value: float, as_percent: bool, digits: int = 3) -> str:
    """Return a signed difference, as "+0.012". Between percentages it is in points: "+1.2"."""
    if as_percent:
        return _fixed(100 * value, digits - 2, (0,), signed=True)
    return _fixed(value, digits, (0,), signed=True)


def _with_unit(difference: str, as_percent: bool) -> str:
    return f"{difference} points" if as_percent else difference


def change_of(estimate: Estimate, as_percent: bool) -> str:
    """Return an estimated difference as "+1.2 points" or "+0.012", or "undefined"."""
    if estimate["value"] is None:
        return "undefined"
    return _with_unit(change(estimate["value"], as_percent, _digits(estimate)), as_percent)


def change_range(estimate: Estimate, as_percent: bool) -> str:
    """Return a difference's interval as "+0.4 to +2.8", or no text if there is none."""
    if estimate.get("low") is None:
        return ""
    return " to ".join(change(end, as_percent, _digits(estimate)) for end in (estimate["low"], estimate["high"]))


def amount(value: float, as_percent: bool) -> str:
    """Return the size of a difference, without its sign: "1.2 points" or "0.012"."""
    return _with_unit(change(abs(value), as_percent).lstrip("+"), as_percent)
