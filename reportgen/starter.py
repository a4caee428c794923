"""`reportgen init`: look at a table's columns and write a spec, with every guess marked as one."""

import json
import os
import re
from dataclasses import asdict, dataclass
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
from reportgen.spec.data import DataSpec, ReadSpec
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
_COUNT_NAMES = ("n", "count", "freq")
_NOT_SLICE_WORDS = {"fold", "resample", "split", "id"}


@dataclass(frozen=True, eq=False)
class SampledColumn:
    """A column of the sample: its distinct texts, each row's code into them, and its numbers if it has only those."""

    name: str
    values: list[str]
    codes: Array
    numbers: Array | None

    def says(self, words: set[str]) -> bool:
        """Whether one of these words is in the name."""
        spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", self.name)
        return not words.isdisjoint(re.findall("[a-z]+", spaced.lower()))

    def has_class(self, label: str) -> Array:
        """Return whether each row has this label, however it is spelt."""
        return np.isin(self.codes, [code for code, value in enumerate(self.values) if meaning(value) == meaning(label)])

    @cached_property
    def classes(self) -> list[str]:
        """The classes that the column would have as a target."""
        spellings: dict[object, list[str]] = {}
        for value in set(self.values) - looks_missing(self.values):
            spellings.setdefault(meaning(value), []).append(value)
        return in_order(map(preferred, spellings.values()))

    @property
    def is_fractional(self) -> bool:
        """Whether it holds numbers, not all of them whole."""
        return self.numbers is not None and bool((np.nan_to_num(self.numbers) % 1).any())

    @property
    def is_probability(self) -> bool:
        """Whether it holds fractions from 0 to 1."""
        if self.numbers is None or not self.is_fractional:
            return False
        return bool(np.nanmin(self.numbers) >= 0 and np.nanmax(self.numbers) <= 1)

    @property
    def is_categorical(self) -> bool:
        """Whether it has few enough values to be labels."""
        return 2 <= len(self.classes) <= max(20, len(self.codes) // 10) and not self.is_fractional

    @property
    def has_gaps(self) -> bool:
        """Whether any value is missing."""
        return bool((self.codes < 0).any() or looks_missing(self.values))

    @property
    def is_long_text(self) -> bool:
        """Whether it holds sentences."""
        return self.numbers is None and bool(np.mean([value.count(" ") for value in self.values] or [0]) > 4)


@dataclass(frozen=True)
class ModelGuess:
    """The saved predictions that a table seems to hold. The fields are the spec's keys."""

    scores: str | None = None
    score: str | None = None
    score_kind: str | None = None
    threshold: float | None = None
    prediction: str | None = None

    @property
    def entries(self) -> dict[str, str | float]:
        """The keys to write, with their values; none if the table seems to hold no predictions."""
        return {key: value for key, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Guesses:
    """What the spec will say of a table."""

    target: str
    classes: list[str]
    has_case_variants: bool  # among the target's labels
    positive: str | None  # None if it need not be named
    count: str | None
    has_gaps: bool
    model: ModelGuess
    text: str | None  # a column of sentences to train on
    slices: list[str]


def _sample(data: str) -> Table:
    source = open_data(DataSpec(data), Path(), ReadSpec.model_construct(), (), "reportgen init")[0].source
    (sheet,) = Table.load([source], dict.fromkeys(source.names, "text"), ()).sheets
    step = max(1, sheet.rows // _SAMPLE_ROWS)
    return Table([sheet.take(np.arange(sheet.rows)[::-step][::-1])])


def _columns(table: Table) -> list[SampledColumn]:
    (sheet,) = table.sheets
    columns = []
    for name in sheet.columns:
        try:
            coded = table.labels(name, 2 * _SAMPLE_ROWS)
        except InputError:
            continue
        parsed = numbers.parse(sheet, name, ())
        is_numeric = not len(parsed.unreadable) and not np.isnan(parsed.values).all()
        columns.append(SampledColumn(name, coded.values, coded.codes, parsed.values if is_numeric else None))
    return columns


def _target(columns: list[SampledColumn], data: str) -> SampledColumn:
    possible = [column for column in columns if column.is_categorical]
    if not possible:
        raise InputError(
            f"{data}: none of the columns ({listed(column.name for column in columns)}) looks like class labels. "
            "reportgen evaluates classifiers, not regression."
        )

    def rank(column: SampledColumn) -> tuple[object, ...]:
        is_output = column.says(_PREDICTION_WORDS | _SCORE_WORDS)
        is_at_an_end = column is columns[0] or column is columns[-1]
        return not is_output, *(column.says(words) for words in _TARGET_WORDS), is_at_an_end, len(column.classes) == 2

    return max(possible if len(columns) < 4 else possible[::-1], key=rank)


def _pattern(columns: list[SampledColumn], classes: list[str]) -> str | None:
    """Return a pattern such as p_{class}, if one finds a column of fractions for each class."""
    names = {column.name.casefold() for column in columns if column.is_fractional}
    for column in columns:
        before, match, after = column.name.casefold().rpartition(classes[0].casefold())
        if match and all(f"{before}{label.casefold()}{after}" in names for label in classes):
            return column.name[: len(before)] + "{class}" + column.name[len(column.name) - len(after) :]
    return None


def _auc(score: SampledColumn, is_positive: Array) -> float:
    assert score.numbers is not None
    known = ~np.isnan(score.numbers)
    ranking = Ranking.of(score.numbers[known], is_positive[known], Units())
    return RocArea(ranking).value if ranking.has_both else 0.5


def _score(others: list[SampledColumn]) -> SampledColumn | None:
    """Return the column that looks most like a score for two classes."""
    numeric = [column for column in others if column.numbers is not None and len(column.classes) > 2]
    possible = [column for column in numeric if column.says(_SCORE_WORDS | _PREDICTION_WORDS)]
    if len(others) <= 3:
        possible += [column for column in numeric if column.is_probability]
    return max(possible, key=lambda column: column.is_probability, default=None)


def _prediction(others: list[SampledColumn], target: SampledColumn) -> str | None:
    meanings = {meaning(label) for label in target.classes}
    alike = [column for column in others if column.classes and {*map(meaning, column.classes)} <= meanings]
    for column in alike:
        if column.says(_PREDICTION_WORDS):
            return column.name
    return alike[0].name if alike and len(others) <= 2 else None


def _model(others: list[SampledColumn], target: SampledColumn) -> ModelGuess:
    prediction = _prediction(others, target)
    if pattern := _pattern(others, target.classes):
        return ModelGuess(scores=pattern, prediction=prediction)
    score = _score(others) if len(target.classes) == 2 else None
    if score is None or score.numbers is None:
        return ModelGuess(prediction=prediction)
    if score.is_probability:
        return ModelGuess(score=score.name, prediction=prediction)
    if np.nanmin(score.numbers) < 0:
        return ModelGuess(score=score.name, score_kind="logit", prediction=prediction)
    median = float(f"{np.nanmedian(score.numbers):.3g}")
    return ModelGuess(score=score.name, score_kind="rank", threshold=median, prediction=prediction)


def _count(others: list[SampledColumn]) -> str | None:
    for column in others:
        if column.name.lower() in _COUNT_NAMES and column.numbers is not None and not column.is_fractional:
            return column.name
    return None


def _positive(target: SampledColumn, score: SampledColumn | None) -> str | None:
    """Return a suggestion for the user to check: the class that the score rises with, else the rarer."""
    if len(target.classes) != 2 or known_positive(target.classes) is not None:
        return None
    if score is None:
        return min(target.classes, key=lambda label: target.has_class(label).sum())
    return max(target.classes, key=lambda label: _auc(score, target.has_class(label)))


def _suits_a_slice(column: SampledColumn, target: SampledColumn) -> bool:
    if not column.is_categorical or len(column.classes) > 8:
        return False
    pairs = np.unique(column.codes.astype(int) * len(target.values) + target.codes)
    gives_away_target = len(pairs) <= len(column.values)
    return not gives_away_target and not column.says(_NOT_SLICE_WORDS | _PREDICTION_WORDS | _SCORE_WORDS)


def _guesses(data: str) -> Guesses:
    table = _sample(data)
    columns = _columns(table)
    target = _target(columns, data)
    refuse_totals(table, table.labels(target.name, table.rows), ())
    others = [column for column in columns if column is not target]
    model = _model(others, target)
    count = _count(others)
    score = next((column for column in others if column.name == model.score), None)
    used = [column for column in others if column.name in (model.score, model.prediction)]
    unused = [column for column in others if column not in used and column.name != count]
    text = next((column.name for column in others if column.is_long_text), None)
    return Guesses(
        target=target.name,
        classes=target.classes,
        has_case_variants=len({value.casefold() for value in target.values}) < len(target.values),
        positive=_positive(target, score),
        count=count,
        has_gaps=any(column.has_gaps for column in [target, *used]),
        model=model,
        text=None if model.entries else text,
        slices=[column.name for column in unused if _suits_a_slice(column, target)][:3],
    )


def _scalar(value: object) -> str:
    """Return a value as YAML, in quotation marks only if it needs them."""
    text = str(value)
    is_plain = re.fullmatch(r"\w[\w./-]*( [\w./-]+)*", text) and text != "null"
    return text if is_plain or not isinstance(value, str) else json.dumps(text, ensure_ascii=False)


def write_spec(data: str | None, output: Path) -> None:
    """Write a spec for `data`, or for a bundled example if it is None, to a file that does not exist yet."""
    if os.path.lexists(output):
        raise InputError(f"{output} exists, and init never overwrites a file. Name another with -o.")
    writing.check([output], [])
    is_example = data is None
    data = data or f"{BUNDLED}breast_cancer"
    guesses = _guesses(data)
    if not data.startswith(BUNDLED) and not Path(data).is_absolute():
        data = Path(os.path.relpath(data, output.parent)).as_posix()
    template = environment.plain(None).get_template("spec.txt")
    writing.write_all(
        {output: template.render(data=data, is_example=is_example, yaml=_scalar, **vars(guesses)).encode()}
    )
