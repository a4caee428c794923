"""Which labels are one class, in what order, and which class is the positive one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from reportgen import limits
from reportgen.core.classes import Classes, Meaning, in_order, meaning
from reportgen.errors import InputError, listed, quoted
from reportgen.findings import Finding, note, warning
from reportgen.inputs.table import Coded
from reportgen.spec.load import LoadedSpec
from reportgen.spec.values import short_label
from reportgen.stats.sample import Array
from reportgen.wording import joined, named

_MISSING = {"na", "nan", "null", "n/a", "#n/a", "<na>", "\\n"}
_PAIRS: list[tuple[Meaning, Meaning]] = [(Decimal(0), Decimal(1)), (Decimal(-1), Decimal(1)), ("no", "yes")]


def preferred(spellings: Iterable[str]) -> str:
    return min(spellings, key=lambda text: (not text.istitle(), not text.islower(), len(text), text))


def looks_missing(values: Iterable[str]) -> set[str]:
    """The spellings of "missing" among labels that are otherwise all numbers or one known pair."""
    values = set(values)
    markers = {value for value in values if value.casefold() in _MISSING}
    rest = {meaning(value) for value in values - markers} if markers else set()
    return markers if all(isinstance(key, Decimal) for key in rest) or rest <= {"no", "yes"} else set()


@dataclass(frozen=True)
class Resolved:
    """The classes, and what is worth saying of how the labels were read."""

    classes: Classes
    findings: list[Finding]


def encode(words: Classes, column: Coded) -> Array:
    """Return each row's code, with -1 for a missing label."""
    return column.recoded(
        [-1 if text in words.missing_markers else words.codes[words.key(text)] for text in column.values]
    )


def _add(words: Classes, label: str, to: list[str]) -> None:
    if words.key(label) not in words.codes:
        words.codes[words.key(label)] = len(words.names) + len(words.outside)
        to.append(label)


def resolve(loaded: LoadedSpec, target: Coded, predicted: Sequence[Coded], implied: Sequence[str]) -> Resolved:
    """`implied` are the classes that score columns and saved models name."""
    declared, aliases = _declared(loaded.spec.classes or {}, target)
    spelt = {*declared, *implied}
    markers = looks_missing({*target.values, *spelt}) - spelt
    if not _markers(set(target.values) - markers):
        for column in predicted:
            markers |= looks_missing({*column.values, *(set(target.values) - markers)}) - spelt
    columns = [target, *predicted]
    apart = _kept_apart([values for column in columns for values in column.per_file], list(declared), implied)
    words = Classes(kept_apart=frozenset(apart), missing_markers=frozenset(markers))

    spellings: dict[Meaning, set[str]] = {}
    for text in set(target.values) - words.missing_markers:
        spellings.setdefault(words.key(text), set()).add(text)
    for label, shown in declared.items():
        own = spellings.get(words.key(label), {label})
        name = label if label in own else preferred(own)
        _add(words, name, words.names)
        if shown != name:
            words.display[name] = shown
    implied = [label for label in implied if label not in aliases]
    others = {words.key(label): label for label in implied} | {key: preferred(own) for key, own in spellings.items()}
    predictions = in_order({text for column in predicted for text in column.values} - words.missing_markers)
    known = {**others, **{words.key(label): label for label in words.names}}
    for label in in_order([*others.values(), *_partner([*known.values()], predictions)]):
        _add(words, label, words.names)
    for alias, label in aliases.items():
        words.codes.setdefault(words.key(alias), words.codes[words.key(label)])
    findings = _check_case(words, columns, loaded, shown={words.key(label) for label in spelt})
    for label in predictions:
        _add(words, label, words.outside)
    return Resolved(words, findings)


def settle(resolved: Resolved, loaded: LoadedSpec, target: Coded) -> Resolved:
    """Check the classes once they are all known, and pick the positive one."""
    words, findings = resolved.classes, list(resolved.findings)
    _check_classes(words, loaded, target)
    words = replace(words, positive=_positive(words, loaded))
    if kept := sorted(_markers(set(words.names) - set(loaded.spec.classes or ()))):
        findings.append(
            warning(
                "label_looks_missing",
                f"{joined([*map(named, kept)])} is counted as a class, though it often marks a missing value. If it "
                "does here, list it under `read.missing_values`; if not, list it under `classes`.",
            )
        )
    return Resolved(words, findings)


def _markers(labels: set[str]) -> set[str]:
    return {label for label in labels if label.casefold() in _MISSING}


def _declared(classes: dict[str, str], target: Coded) -> tuple[dict[str, str], dict[str, str]]:
    """Display names by label, and aliases: with {0: No, 1: Yes} and a target of No and Yes, 0 and 1 are aliases."""
    present = {meaning(text) for text in target.values}
    if not present & {*map(meaning, classes)} and present & {*map(meaning, classes.values())}:
        return {name: name for name in classes.values()}, classes
    return classes, {}


def _kept_apart(columns: list[set[str]], *declared: Sequence[str]) -> set[Meaning]:
    apart: set[Meaning] = set()
    for index, labels in enumerate([*declared, *columns]):
        first: dict[Meaning, str] = {}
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


def _check_case(words: Classes, columns: list[Coded], loaded: LoadedSpec, shown: set[Meaning]) -> list[Finding]:
    has_two_class_score = any(model.score is not None for model in loaded.spec.named_models.values())
    variants: dict[tuple[Meaning, str, int], set[str]] = {}
    for index, column in enumerate(columns):
        for text in column.values:
            key = words.key(text)
            if key in words.codes and text not in words.missing_markers:
                # TRUE in one column and True in another are two spellings of a value, not a matter of case.
                variants.setdefault((key, text.casefold(), index * isinstance(key, Decimal)), set()).add(text)
    merged, findings = [], []
    for (key, _, _), texts in variants.items():
        if len(texts) > 1 and not (has_two_class_score or key in shown):
            raise InputError(
                f"{loaded.at('target')}: the labels {listed(sorted(texts))} differ only in letter case. Say whether "
                f"they are one class or several by listing the classes: `classes: [{', '.join(words.names[:6])}"
                f"{', ...' * (len(words.names) > 6)}]`."
            )
        if len(texts) > 1:
            merged.append("/".join(sorted(texts)))
    if merged:
        text = f"Labels that differ only in letter case were counted as one class: {joined(sorted(set(merged)))}."
        findings.append(note("labels_merged", f"{text} If they are different classes, list each under `classes`."))
    return findings


def _check_classes(words: Classes, loaded: LoadedSpec, target: Coded) -> None:
    at = f"{loaded.at('target')}: {quoted(target.name)}"
    if not set(target.values) - words.missing_markers:
        raise InputError(f"{at} is missing in all rows. Name the column that holds the actual labels.")
    if len(words.names) < 2:
        raise InputError(f"{at} has only the class {listed(words.names)}. Name both with `classes: [..., ...]`.")
    if len(words.labels) > limits.CLASSES:
        raise too_many_classes(at)
    try:
        short_label(max(words.names, key=len))  # a score column or a saved model may have named it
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


def _positive(words: Classes, loaded: LoadedSpec) -> int | None:
    given, classes = loaded.spec.positive, words.names
    if given is not None:
        by_display = {shown: label for label, shown in words.display.items() if words.code_of(given) is None}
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
