"""Read a column of labels, and refuse one that holds something else."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal

import numpy as np

from reportgen import limits
from reportgen.core.classes import meaning
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.labels import may_mean_missing
from reportgen.inputs.table import Coded, Table, TooManyValues

_MOST_FRACTIONAL_LABELS = 20
_NAMES_OF_TOTALS = ("total", "totals", "grand total", "sum")


def read_target(table: Table, name: str, has_declared_classes: bool) -> Coded:
    """Return the actual labels. Where the spec lists the classes, they may look like anything."""
    target = _read_labels(table, name, is_target=True)
    if not has_declared_classes:
        _refuse_unlike_labels(target.values, table.column_at(name), is_target=True)
    return target


def read_predicted(table: Table, name: str) -> Coded:
    """Return a model's predicted labels."""
    predicted = _read_labels(table, name, is_target=False)
    _refuse_unlike_labels(predicted.values, table.column_at(name), is_target=False)
    return predicted


def refuse_totals(table: Table, target: Coded, declared: Collection[str]) -> None:
    """Refuse a sum under the labels, which would pass for a class of one row."""
    if table.rows < 10 or target.codes[-1] < 0:
        return
    code = target.codes[-1]
    label = target.values[code]
    if label in declared or not _looks_like_total(label, set(target.values) - {label}):
        return
    if np.count_nonzero(target.codes == code) == 1:
        raise InputError(
            f"{table.at(table.rows - 1, target.name)}: the last row has {quoted(label)}, unlike any label above it, "
            "so it looks like a row of totals. Remove the row or, if this is a class, list it under `classes`."
        )


def too_many_classes(at: str) -> InputError:
    """Return the error for the column at `at`, which has more labels than the limit."""
    return InputError(
        f"{at} has more distinct labels than the limit of {limits.CLASSES:,} classes. If it is an identifier or a "
        "quantity (a regression target), name another column."
    )


def _read_labels(table: Table, name: str, is_target: bool) -> Coded:
    try:
        coded = table.labels(name, limits.CLASSES)
    except TooManyValues as many:
        _refuse_unlike_labels(many.some, table.column_at(name), is_target)
        raise too_many_classes(table.column_at(name)) from None
    table.refuse_long_labels(coded)
    return coded


def _looks_like_total(label: str, other_labels: set[str]) -> bool:
    value = meaning(label.rstrip("%"))
    if isinstance(value, str):
        return value.rstrip(":") in _NAMES_OF_TOTALS
    others = {meaning(other) for other in other_labels}
    is_only_number = all(isinstance(other, str) for other in others)
    return is_only_number or (others == {0, 1} and value not in (-1, 0, 1, 2))


def _refuse_unlike_labels(values: Sequence[str], at: str, is_target: bool) -> None:
    """Name a column of quantities, or of sets of labels, for what it is."""
    if _are_continuous(values[:1000]):
        remedy = "Name a column of class labels." if is_target else "If these are scores, name it under `score:`."
        raise InputError(
            f"{at} holds continuous numbers, such as {listed(values[:3])}, as in a regression problem; reportgen "
            f"evaluates classifiers. {remedy}"
        )
    known = set(values)
    if is_target and (sets := [value for value in values if _is_set_of_labels(value, known)]):
        raise InputError(
            f"{at} holds several labels per row, such as {quoted(sets[0])}, as in a multi-label problem; reportgen "
            "takes one. Evaluate each label as its own yes/no column or, if these are classes, list them in `classes:`."
        )


def _are_continuous(values: Sequence[str]) -> bool:
    meanings = [meaning(value) for value in values if not may_mean_missing(value)]
    numbers = [value for value in meanings if isinstance(value, Decimal)]
    fractions = [number for number in numbers if number != number.to_integral_value()]
    return len(numbers) == len(meanings) and len(fractions) > _MOST_FRACTIONAL_LABELS


def _is_set_of_labels(value: str, known: set[str]) -> bool:
    is_bracketed = re.fullmatch(r"\[.*[, ].*\]|\{.*,.*\}", value)
    is_interval = re.fullmatch(r"\[[-\d.]+, ?[-\d.]+\]", value)
    if is_bracketed and not is_interval:
        return True
    parts = re.split(r"\s*[|;,]\s*", value)
    return len(parts) > 1 and known >= set(parts) and isinstance(meaning(value), str)
