"""Which labels are one class, in what order, and which class is the positive one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from reportgen import limits
from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.inputs.table import Coded
from reportgen.results import Finding, note, warning
from reportgen.spec.load import LoadedSpec
from reportgen.spec.values import short_label
from reportgen.stats.sample import Array
from reportgen.wording import joined, named

Key = str | Decimal
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d{1,3})?", re.ASCII)
_MISSING = {"na", "nan", "null", "n/a", "#n/a", "<na>", "\\n"}
_PAIRS: list[tuple[Key, Key]] = [(Decimal(0), Decimal(1)), (Decimal(-1), Decimal(1)), ("no", "yes")]


def meaning(text: str) -> Key:
    """What spellings of one value have in common."""
    folded = text.casefold()
    if folded in ("true", "false"):
        return Decimal(folded == "true")
    return Decimal(folded.replace(",", ".")) if _NUMBER.fullmatch(folded) else folded


def in_order(labels: Iterable[str]) -> list[str]:
    """Sorted as NumPy would sort the column: by value if all are numbers, else as text."""
    labels = sorted(labels)
    return sorted(labels, key=meaning) if all(isinstance(meaning(label), Decimal) for label in labels) else labels


def preferred(spellings: Iterable[str]) -> str:
    return min(spellings, key=lambda text: (not text.istitle(), not text.islower(), len(text), text))


def looks_missing(values: Iterable[str]) -> set[str]:
    """The spellings of "missing" among labels that are otherwise all numbers or one known pair."""
    values = set(values)
    markers = {value for value in values if value.casefold() in _MISSING}
    rest = {meaning(value) for value in values - markers} if markers else set()
    return markers if all(isinstance(key, Decimal) for key in rest) or rest <= {"no", "yes"} else set()


@dataclass
class Vocabulary:
    """`outside` holds predicted labels that name no class; their codes follow the classes'."""

    classes: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)
    display: dict[str, str] = field(default_factory=dict)
    positive: int | None = None
    findings: list[Finding] = field(default_factory=list)
    markers: set[str] = field(default_factory=set)
    apart: set[Key] = field(default_factory=set)  # meanings whose spellings are different labels
    codes: dict[Key, int] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        return self.classes + self.outside

    @cached_property
    def sorted_codes(self) -> list[int]:
        return [self.codes[self.key(label)] for label in in_order(self.classes)]

    def key(self, text: str) -> Key:
        key = meaning(text)
        return f"={text}" if key in self.apart else key

    def class_code(self, text: str) -> int | None:
        code = self.codes.get(self.key(text))
        return code if code is not None and code < len(self.classes) else None

    def require(self, text: str, at: str, what: str) -> int:
        code = self.class_code(text)
        if code is None:
            raise InputError(f"{at}: {what} {quoted(text)} is not a class. {suggestion(text, self.classes, 'classes')}")
        return code

    def encode(self, column: Coded) -> Array:
        return column.recoded([-1 if text in self.markers else self.codes[self.key(text)] for text in column.values])

    def shown(self, code: int) -> str:
        return named(self.display.get(self.labels[code], self.labels[code]))

    def add(self, label: str, to: list[str]) -> None:
        if self.key(label) not in self.codes:
            self.codes[self.key(label)] = len(self.classes) + len(self.outside)
            to.append(label)


def resolve(loaded: LoadedSpec, target: Coded, predicted: Sequence[Coded], implied: Sequence[str]) -> Vocabulary:
    """`implied` are the classes that score columns and saved models name."""
    spec, words = loaded.spec, Vocabulary()
    declared, aliases = _declared(spec.classes or {}, target)
    spelt = {*declared, *implied}
    words.markers = looks_missing({*target.values, *spelt}) - spelt
    if not _markers(set(target.values) - words.markers):
        for column in predicted:
            words.markers |= looks_missing({*column.values, *(set(target.values) - words.markers)}) - spelt
    columns = [target, *predicted]
    words.apart = _kept_apart([values for column in columns for values in column.per_file], list(declared), implied)

    spellings: dict[Key, set[str]] = {}
    for text in set(target.values) - words.markers:
        spellings.setdefault(words.key(text), set()).add(text)
    for label, shown in declared.items():
        own = spellings.get(words.key(label), {label})
        name = label if label in own else preferred(own)
        words.add(name, words.classes)
        if shown != name:
            words.display[name] = shown
    implied = [label for label in implied if label not in aliases]
    others = {words.key(label): label for label in implied} | {key: preferred(own) for key, own in spellings.items()}
    predictions = in_order({text for column in predicted for text in column.values} - words.markers)
    known = {**others, **{words.key(label): label for label in words.classes}}
    for label in in_order([*others.values(), *_partner([*known.values()], predictions)]):
        words.add(label, words.classes)
    for alias, label in aliases.items():
        words.codes.setdefault(words.key(alias), words.codes[words.key(label)])
    _check_case(words, columns, loaded, shown={words.key(label) for label in spelt})
    for label in predictions:
        words.add(label, words.outside)
    return words


def settle(words: Vocabulary, loaded: LoadedSpec, target: Coded) -> Vocabulary:
    """Check the classes once they are all known, and pick the positive one."""
    _check_classes(words, loaded, target)
    words.positive = _positive(words, loaded)
    if kept := sorted(_markers(set(words.classes) - set(loaded.spec.classes or ()))):
        words.findings.append(
            warning(
                "label_looks_missing",
                f"{joined([*map(named, kept)])} is counted as a class, though it often marks a missing value. If it "
                "does here, list it under `read.missing_values`; if not, list it under `classes`.",
            )
        )
    return words


def _markers(labels: set[str]) -> set[str]:
    return {label for label in labels if label.casefold() in _MISSING}


def _declared(classes: dict[str, str], target: Coded) -> tuple[dict[str, str], dict[str, str]]:
    """Display names by label, and aliases: with {0: No, 1: Yes} and a target of No and Yes, 0 and 1 are aliases."""
    present = {meaning(text) for text in target.values}
    if not present & {*map(meaning, classes)} and present & {*map(meaning, classes.values())}:
        return {name: name for name in classes.values()}, classes
    return classes, {}


def _kept_apart(columns: list[set[str]], *declared: Sequence[str]) -> set[Key]:
    apart: set[Key] = set()
    for index, labels in enumerate([*declared, *columns]):
        first: dict[Key, str] = {}
        for label in labels:
            # The spec may tell `a` from `A`; in a column, letter case alone does not.
            spelling = label if index == 0 else label.casefold()
            if first.setdefault(meaning(label), spelling) != spelling:
                apart.add(meaning(label))
    return apart


def _partner(labels: list[str], predictions: list[str]) -> list[str]:
    """One label of a known pair implies the other."""
    if len(labels) != 1:
        return []
    keys = {meaning(labels[0])}
    wanted = [other for pair in _PAIRS if keys <= set(pair) for other in set(pair) - keys]
    seen = [label for label in predictions if meaning(label) in wanted]
    if seen or not wanted:
        return seen[:1]
    label = labels[0]
    if label.isalpha():
        word = {"true": "false", "false": "true", "yes": "no", "no": "yes"}[label.lower()]
        return [word.upper() if label.isupper() else word if label.islower() else word.title()]
    return [f"{wanted[0]}{'.0' * label.endswith('.0')}"]


def _check_case(words: Vocabulary, columns: list[Coded], loaded: LoadedSpec, shown: set[Key]) -> None:
    has_two_class_score = any(model.score is not None for model in loaded.spec.named_models.values())
    variants: dict[tuple[Key, str, int], set[str]] = {}
    for index, column in enumerate(columns):
        for text in column.values:
            key = words.key(text)
            if key in words.codes and text not in words.markers:
                # TRUE in one column and True in another are two spellings of a value, not a matter of case.
                variants.setdefault((key, text.casefold(), index * isinstance(key, Decimal)), set()).add(text)
    merged = []
    for (key, _, _), texts in variants.items():
        if len(texts) > 1 and not (has_two_class_score or key in shown):
            raise InputError(
                f"{loaded.at('target')}: the labels {listed(sorted(texts))} differ only in letter case. Say whether "
                f"they are one class or several by listing the classes: `classes: [{', '.join(words.classes[:6])}"
                f"{', ...' * (len(words.classes) > 6)}]`."
            )
        if len(texts) > 1:
            merged.append("/".join(sorted(texts)))
    if merged:
        text = f"Labels that differ only in letter case were counted as one class: {joined(sorted(set(merged)))}."
        words.findings.append(
            note("labels_merged", f"{text} If they are different classes, list each under `classes`.")
        )


def _check_classes(words: Vocabulary, loaded: LoadedSpec, target: Coded) -> None:
    at = f"{loaded.at('target')}: {quoted(target.name)}"
    if not set(target.values) - words.markers:
        raise InputError(f"{at} is missing in all rows. Name the column that holds the actual labels.")
    if len(words.classes) < 2:
        raise InputError(f"{at} has only the class {listed(words.classes)}. Name both with `classes: [..., ...]`.")
    if len(words.labels) > limits.CLASSES:
        raise too_many_classes(at)
    try:
        short_label(max(words.classes, key=len))  # a score column or a saved model may have named it
    except ValueError as error:
        raise InputError(f"{at}: the class {error} Shorten it.") from None


def too_many_classes(at: str) -> InputError:
    return InputError(
        f"{at} has more distinct labels than the limit of {limits.CLASSES:,} classes. If it is an identifier or a "
        "quantity (a regression target), name another column."
    )


def refuse_unlike_labels(values: Sequence[str], at: str, is_target: bool) -> None:
    """Name a column of quantities, or of sets of labels, for what it is."""
    keys = [meaning(value) for value in values[:1000] if value.casefold() not in _MISSING]
    fractions = [key for key in keys if isinstance(key, Decimal) and key != key.to_integral_value()]
    if len(fractions) > 20 and all(isinstance(key, Decimal) for key in keys):
        remedy = "Name a column of class labels." if is_target else "If these are scores, name it under `score:`."
        raise InputError(
            f"{at} holds continuous numbers, such as {listed(values[:3])}, as in a regression problem; reportgen "
            f"evaluates classifiers. {remedy}"
        )
    known = set(values)
    sets = [
        value
        for value in values
        if (re.fullmatch(r"\[.*[, ].*\]|\{.*,.*\}", value) and not re.fullmatch(r"\[[-\d.]+, ?[-\d.]+\]", value))
        or (
            len(parts := re.split(r"\s*[|;,]\s*", value)) > 1
            and known >= set(parts)
            and isinstance(meaning(value), str)
        )
    ]
    if sets and is_target:
        raise InputError(
            f"{at} holds several labels per row, such as {quoted(sets[0])}, as in a multi-label problem; reportgen "
            "takes one. Evaluate each label as its own yes/no column or, if these are classes, list them in `classes:`."
        )


def has_known_positive(classes: list[str]) -> bool:
    return any({*map(meaning, classes)} == set(pair) for pair in _PAIRS)


def _positive(words: Vocabulary, loaded: LoadedSpec) -> int | None:
    given, classes = loaded.spec.positive, words.classes
    if given is not None:
        by_display = {shown: label for label, shown in words.display.items() if words.class_code(given) is None}
        code = words.require(by_display.get(given, given), loaded.at("positive"), "`positive`")
        if len(classes) > 2:
            raise InputError(
                f"{loaded.at('positive')}: `positive` is for two classes, but there are {len(classes):,}: "
                f"{listed(classes)}. Remove it, or mend the labels that should not be there."
            )
        return code
    if len(classes) > 2:
        return None
    if has_known_positive(classes):
        return int(meaning(classes[1]) in (Decimal(1), "yes"))
    raise InputError(
        f"{loaded.at('target')}: which of {quoted(classes[0])} and {quoted(classes[1])} is the class to detect? Add "
        f"`positive: {classes[0]}` or `positive: {classes[1]}`. A `score` must be the score of that class."
    )
