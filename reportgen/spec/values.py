"""The kinds of value that a spec holds, read as people type them."""

import contextlib
import math
import os
import re
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from reportgen import limits
from reportgen.errors import quoted, suggestion
from reportgen.spec.yaml_text import Plain
from reportgen.stats.metrics import METRICS

_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+))(?:([eE][+-]?\d+)|\s*(%))?")
_CONSTANTS = {"true": True, "yes": True, "false": False, "no": False, "inf": math.inf, ".inf": math.inf}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")


def parse_number(text: str) -> int | float | None:
    """Return the number that a text spells, or None. `1e-3`, `0,9`, `90%` and `10_000` are numbers."""
    text = re.sub(r"(?<=\d)[_ ](?=\d{3})", "", text.strip())
    if _GROUPED.fullmatch(text):
        raise ValueError(f"the comma in {quoted(text)} could mark decimals or thousands. Use a point, or no comma.")
    if not (match := _NUMBER.fullmatch(text)) or len(text) > 400:
        return None
    digits, exponent, percent = match.groups()
    if not (exponent or percent) and digits.lstrip("+-").isdigit():
        return int(digits)
    if percent:
        exponent = "e-2"
    return float(digits.replace(",", ".") + (exponent or ""))


def to_number(value: Any) -> Any:
    """Return a value as a finite int or float, or raise ValueError."""
    number = parse_number(value) if isinstance(value, str) else value
    number = number.item() if isinstance(number, np.number) else number
    if isinstance(number, bool) or not isinstance(number, int | float) or not abs(number) < 1e300:
        raise ValueError(f"expected a number, found {quoted(value)}.")
    return number


def text(value: Any) -> Any:
    """Return a scalar or a path as text. Anything else is left for pydantic to refuse."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return str(value).strip() if isinstance(value, str | int | float | np.generic) else value


def parameter(value: Any) -> Any:
    """Return an estimator's parameter, in which unquoted text becomes the number, boolean or None that it spells."""
    if isinstance(value, dict):
        return {str(key) if isinstance(key, str) else key: parameter(item) for key, item in value.items()}
    if isinstance(value, list | np.ndarray | range):
        return [parameter(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, Plain):
        return value
    if value == "None":
        return None
    if value.lower() in _CONSTANTS:
        return _CONSTANTS[value.lower()]
    number = parse_number(value)
    return str(value) if number is None else number


def lowered(value: Any) -> Any:
    """Return text trimmed and in lower case, and anything else as it is."""
    with contextlib.suppress(AttributeError):
        return value.strip().lower()
    return value


def metric_name(value: Any) -> str:
    """Return a metric's key in METRICS, or raise ValueError with the nearest one."""
    name = str(lowered(value))
    if name not in METRICS:
        short = {"auc": "roc_auc", "sensitivity": "recall", "tpr": "recall", "fpr": "false_positive_rate"}
        hint = suggestion(short.get(name, name), list(METRICS), "metrics", most=len(METRICS))
        raise ValueError(f"there is no metric {quoted(value)}. {hint}")
    return name


def short_label(label: str) -> str:
    """Return the label, unless it is past the limit: the page repeats each one many times."""
    if len(label) > limits.LABEL_CHARACTERS:
        raise ValueError(
            f"{quoted(label)} has {len(label):,} characters; the limit for a label is {limits.LABEL_CHARACTERS:,}."
        )
    return label


def as_list(value: Any) -> Any:
    """Return a collection as a list, and a single value or mapping as a list of one."""
    if isinstance(value, str | dict) or not hasattr(value, "__iter__"):
        return [value]
    return list(value)


Number = Annotated[float, BeforeValidator(to_number)]
Whole = Annotated[int, BeforeValidator(to_number)]
Seed = Annotated[int, Field(ge=0, lt=2**32), BeforeValidator(to_number)]
Share = Annotated[float, Field(gt=0, lt=1), BeforeValidator(to_number)]
Text = Annotated[str, BeforeValidator(text, json_schema_input_type=str | float | bool)]
Label = Annotated[Text, AfterValidator(short_label)]
Texts = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=str | list[Text])]
Parameter = Annotated[Any, BeforeValidator(parameter)]
MetricName = Annotated[str, BeforeValidator(metric_name), Field(json_schema_extra={"enum": [*METRICS]})]
Lowered = BeforeValidator(lowered)
