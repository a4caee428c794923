"""`reportgen init`: look at a table's columns and write a spec, with every guess marked as one."""

import json
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from reportgen.core.classes import in_order, meaning
from reportgen.errors import InputError, listed
from reportgen.inputs import numbers
from reportgen.inputs.bundled import BUNDLED
from reportgen.inputs.label_checks import refuse_totals
from reportgen.inputs.labels import known_positive, looks_missing, preferred
from reportgen.inputs.opening import open_data
from reportgen.inputs.table import Table
from reportgen.outputs import environment, writing
from reportgen.spec.schema import DataSpec, ReadSpec
from reportgen.stats.areas import RocArea
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array, Units

_SAMPLE_ROWS = 50_000
_TARGET_WORDS = (
    {"true", "truth", "actual", "target", "gold", "obs", "observed"},
    {"label", "outcome", "class", "y", "churn", "churned", "fraud", "recid", "diagnosis", "survived", "default"},
    {"category", "topic", "intent", "species", "queue"},
)
_PREDICTION_WORDS = {"pred", "predicted", "prediction", "hat", "yhat", "said", "guess"}
_SCORE_WORDS = {"p", "prob", "proba", "probability", "score", "risk", "logit", "margin", "confidence"}
_NOT_SLICE_WORDS = {"fold", "resample", "split", "id"}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: list[str]
    codes: Array
    numbers: Array | None

    def says(self, words: set[str]) -> bool:
        return bool(words & set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", self.name).lower())))

    @cached_property
    def classes(self) -> list[str]:
        spellings: dict[object, list[str]] = {}
        for value in set(self.values) - looks_missing(self.values):
            spellings.setdefault(meaning(value), []).append(value)
        return in_order(map(preferred, spellings.values()))

    def has_class(self, label: str) -> Array:
        return np.isin(self.codes, [code for code, value in enumerate(self.values) if meaning(value) == meaning(label)])

    @property
    def is_fractional(self) -> bool:
        return self.numbers is not None and bool((np.nan_to_num(self.numbers) % 1).any())

    @property
    def is_probability(self) -> bool:
        return (
            self.is_fractional
            and self.numbers is not None
            and 0 <= np.nanmin(self.numbers) <= np.nanmax(self.numbers) <= 1
        )

    @property
    def is_categorical(self) -> bool:
        return 2 <= len(self.classes) <= max(20, len(self.codes) // 10) and not self.is_fractional


def _sample(data: str) -> Table:
    source = open_data(DataSpec(data), Path(), ReadSpec.model_construct(), (), "reportgen init")[0].source
    (sheet,) = Table.load([source], dict.fromkeys(source.names, "text"), ()).sheets
    step = max(1, sheet.rows // _SAMPLE_ROWS)
    return Table([sheet.take(np.arange(sheet.rows)[::-step][::-1])])


def _columns(table: Table) -> list[Column]:
    (sheet,), found = table.sheets, []
    for name in sheet.columns:
        try:
            coded = table.labels(name, 2 * _SAMPLE_ROWS)
        except InputError:
            continue
        parsed = numbers.parse(sheet, name, ())
        is_numeric = not len(parsed.unreadable) and not np.isnan(parsed.values).all()
        found.append(Column(name, coded.values, coded.codes, parsed.values if is_numeric else None))
    return found


def _target(columns: list[Column], data: str) -> Column:
    possible = [column for column in columns if column.is_categorical]
    if not possible:
        raise InputError(
            f"{data}: none of the columns ({listed(column.name for column in columns)}) looks like class labels. "
            "reportgen evaluates classifiers, not regression."
        )

    def rank(column: Column) -> tuple[object, ...]:
        is_output = column.says(_PREDICTION_WORDS | _SCORE_WORDS)
        is_at_an_end = column is columns[0] or column is columns[-1]
        return not is_output, *(column.says(words) for words in _TARGET_WORDS), is_at_an_end, len(column.classes) == 2

    return max(possible if len(columns) < 4 else possible[::-1], key=rank)


def _pattern(columns: list[Column], classes: list[str]) -> str | None:
    names = {column.name.casefold() for column in columns if column.is_fractional}
    for column in columns:
        before, found, after = column.name.casefold().rpartition(classes[0].casefold())
        if found and all(f"{before}{label.casefold()}{after}" in names for label in classes):
            return column.name[: len(before)] + "{class}" + column.name[len(column.name) - len(after) :]
    return None


def _auc(score: Column, is_positive: Array) -> float:
    assert score.numbers is not None
    known = ~np.isnan(score.numbers)
    ranking = Ranking.of(score.numbers[known], is_positive[known], Units())
    return RocArea(ranking).value if ranking.has_both else 0.5


def _model(others: list[Column], target: Column) -> tuple[dict[str, object], Column | None]:
    classes, keys = target.classes, {meaning(label) for label in target.classes}
    model: dict[str, object] = {}
    if pattern := _pattern(others, classes):
        model["scores"] = pattern
    alike = [column for column in others if column.classes and {*map(meaning, column.classes)} <= keys]
    named = [column for column in alike if column.says(_PREDICTION_WORDS)] or alike * (len(others) <= 2)
    score = None
    if not pattern and len(classes) == 2:
        numeric = [column for column in others if column.numbers is not None and len(column.classes) > 2]
        by_name = [column for column in numeric if column.says(_SCORE_WORDS | _PREDICTION_WORDS)]
        by_range = [column for column in numeric if column.is_probability] * (len(others) <= 3)
        score = max(by_name + by_range, key=lambda column: column.is_probability, default=None)
    if score is not None and score.numbers is not None:
        model["score"] = score.name
        if not score.is_probability and np.nanmin(score.numbers) < 0:
            model["score_kind"] = "logit"
        elif not score.is_probability:
            model |= {"score_kind": "rank", "threshold": float(f"{np.nanmedian(score.numbers):.3g}")}
    if named:
        model["prediction"] = named[0].name
    return model, score


def _guesses(data: str) -> dict[str, object]:
    table = _sample(data)
    columns = _columns(table)
    target = _target(columns, data)
    refuse_totals(table, table.labels(target.name, table.rows), ())
    others = [column for column in columns if column is not target]
    model, score = _model(others, target)
    classes = target.classes
    count = next(
        (
            c.name
            for c in others
            if c.name.lower() in ("n", "count", "freq") and not c.is_fractional and c.numbers is not None
        ),
        None,
    )
    positive = None
    if len(classes) == 2 and known_positive(classes) is None:
        # Only a suggestion, which the user is asked to check: the class that the score rises with, else the rarer.
        positive = max(
            classes, key=lambda label: _auc(score, target.has_class(label)) if score else -target.has_class(label).sum()
        )
    used = [column for column in others if column.name in model.values()]
    slices = [
        column.name
        for column in others
        if column not in used and column.name != count and column.is_categorical and len(column.classes) <= 8
        and not column.says(_NOT_SLICE_WORDS | _PREDICTION_WORDS | _SCORE_WORDS)
        and len(np.unique(column.codes.astype(int) * len(target.values) + target.codes)) > len(column.values)
    ]  # fmt: skip
    is_long_text = [
        c.name for c in others if c.numbers is None and np.mean([value.count(" ") for value in c.values] or [0]) > 4
    ]
    return {
        "target": target.name,
        "classes": classes,
        "has_case_variants": len({value.casefold() for value in target.values}) < len(target.values),
        "positive": positive,
        "count": count,
        "has_gaps": any((column.codes < 0).any() or looks_missing(column.values) for column in [target, *used]),
        "model": model,
        "text": is_long_text[0] if is_long_text and not model else None,
        "slices": slices[:3],
    }


def _scalar(value: object) -> str:
    text = str(value)
    is_plain = re.fullmatch(r"\w[\w./-]*( [\w./-]+)*", text) and text != "null"
    return text if is_plain or not isinstance(value, str) else json.dumps(text, ensure_ascii=False)


def write_spec(data: str | None, output: Path) -> None:
    if os.path.lexists(output):
        raise InputError(f"{output} exists, and init never overwrites a file. Name another with -o.")
    writing.check([output], [])
    is_example, data = data is None, data or f"{BUNDLED}breast_cancer"
    guesses = _guesses(data)
    if not data.startswith(BUNDLED) and not Path(data).is_absolute():
        data = Path(os.path.relpath(data, output.parent)).as_posix()
    template = environment.plain(None).get_template("spec.txt")
    writing.write_all({output: template.render(data=data, is_example=is_example, yaml=_scalar, **guesses).encode()})
