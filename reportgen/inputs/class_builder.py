"""Which labels are one class, what each class is called, and in what order they come."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from reportgen.core.classes import Classes, Meaning, in_order, label_key, meaning
from reportgen.errors import InputError, listed
from reportgen.findings import Finding, note
from reportgen.inputs.labels import looks_missing, may_mean_missing, partner, preferred
from reportgen.inputs.table import Coded
from reportgen.spec.load import LoadedSpec
from reportgen.wording import joined

_CLASSES_IN_ADVICE = 6


@dataclass(frozen=True)
class ResolvedClasses:
    """The classes, and what is worth saying of how the labels were read."""

    classes: Classes
    findings: list[Finding]


@dataclass(frozen=True)
class _Declared:
    """The spec's `classes`. With {0: No, 1: Yes} and a target of No and Yes, 0 and 1 are aliases."""

    display: dict[str, str]  # by label
    aliases: dict[str, str]  # the label that each stands for


@dataclass(frozen=True)
class _Spelling:
    """Which spellings are the same label."""

    kept_apart: frozenset[Meaning]

    def key(self, label: str) -> Meaning:
        return label_key(label, self.kept_apart)

    def distinct(self, labels: Iterable[str]) -> list[str]:
        """Return the first spelling of each label, in order."""
        first: dict[Meaning, str] = {}
        for label in labels:
            first.setdefault(self.key(label), label)
        return list(first.values())

    def grouped(self, labels: Iterable[str]) -> dict[Meaning, set[str]]:
        """Return the spellings of each label, by its key."""
        spellings: dict[Meaning, set[str]] = {}
        for label in labels:
            spellings.setdefault(self.key(label), set()).add(label)
        return spellings


def build_classes(
    loaded: LoadedSpec, target: Coded, predicted: Sequence[Coded], implied: Sequence[str]
) -> ResolvedClasses:
    """Return the classes, with no positive one: those that the spec lists, then the others in sorted order.

    `implied` are the classes that score columns and fitted models name, which the rows may lack.
    """
    declared = _declared(loaded.spec.classes or {}, target)
    spelt_out = {*declared.display, *implied}
    columns = [target, *predicted]
    markers = _missing_markers(target, predicted, spelt_out)
    spelling = _Spelling(_kept_apart(declared.display, implied, columns))
    in_target = spelling.grouped(set(target.values) - markers)
    predictions = in_order({text for column in predicted for text in column.values} - markers)

    shown_as = [
        (_as_spelt(label, in_target.get(spelling.key(label))), shown) for label, shown in declared.display.items()
    ]
    listed_names = spelling.distinct(name for name, _ in shown_as)
    others = {spelling.key(label): label for label in implied if label not in declared.aliases}
    others |= {key: preferred(spellings) for key, spellings in in_target.items()}
    known = spelling.distinct([*listed_names, *others.values()])
    names = spelling.distinct([*listed_names, *in_order([*others.values(), *_partners(known, predictions)])])

    codes = {spelling.key(name): code for code, name in enumerate(names)}
    for alias, label in declared.aliases.items():
        codes.setdefault(spelling.key(alias), codes[spelling.key(label)])
    outside = spelling.distinct(label for label in predictions if spelling.key(label) not in codes)
    classes = Classes(
        names=names,
        outside=outside,
        display={name: shown for name, shown in shown_as if shown != name},
        codes=codes | {spelling.key(label): code for code, label in enumerate(outside, len(names))},
        kept_apart=spelling.kept_apart,
        missing_markers=frozenset(markers),
    )
    return ResolvedClasses(classes, _check_letter_case(loaded, classes, columns, spelt_out))


def _declared(classes: dict[str, str], target: Coded) -> _Declared:
    present = {meaning(text) for text in target.values}
    has_labels = any(meaning(label) in present for label in classes)
    has_display_names = any(meaning(name) in present for name in classes.values())
    if has_display_names and not has_labels:
        return _Declared({name: name for name in classes.values()}, aliases=classes)
    return _Declared(classes, aliases={})


def _missing_markers(target: Coded, predicted: Sequence[Coded], spelt_out: set[str]) -> set[str]:
    """Return the spellings that stand for no label. If the target has one as a class, so do the predictions."""
    markers = looks_missing({*target.values, *spelt_out}) - spelt_out
    actual = set(target.values) - markers
    if not any(map(may_mean_missing, actual)):
        for column in predicted:
            markers |= looks_missing({*column.values, *actual}) - spelt_out
    return markers


def _kept_apart(declared: Iterable[str], implied: Iterable[str], columns: Sequence[Coded]) -> frozenset[Meaning]:
    """Return the meanings that one place spells in two ways, as 1 and 01. Only the spec can tell `a` from `A`."""
    apart = _spelt_twice(declared)
    for labels in [implied, *(values for column in columns for values in column.per_file)]:
        apart |= _spelt_twice(label.casefold() for label in labels)
    return frozenset(apart)


def _spelt_twice(labels: Iterable[str]) -> set[Meaning]:
    counts = Counter(map(meaning, set(labels)))
    return {value for value, count in counts.items() if count > 1}


def _as_spelt(label: str, in_target: set[str] | None) -> str:
    """Return a label of the spec as the target spells it."""
    return label if in_target is None or label in in_target else preferred(in_target)


def _partners(labels: list[str], predictions: list[str]) -> list[str]:
    """A lone label of a known pair implies the other."""
    other = partner(labels[0], predictions) if len(labels) == 1 else None
    return [] if other is None else [other]


def _check_letter_case(
    loaded: LoadedSpec, classes: Classes, columns: Sequence[Coded], spelt_out: set[str]
) -> list[Finding]:
    """Note the labels that differ only in letter case, or refuse them if nothing shows that they are one class."""
    has_two_class_score = any(model.score is not None for model in loaded.spec.named_models.values())
    confirmed = {classes.key(label) for label in spelt_out}
    merged = set()
    for variants in _case_variants(classes, columns):
        if not has_two_class_score and classes.key(variants[0]) not in confirmed:
            example = classes.names[:_CLASSES_IN_ADVICE]
            if len(classes.names) > _CLASSES_IN_ADVICE:
                example.append("...")
            raise InputError(
                f"{loaded.at('target')}: the labels {listed(variants)} differ only in letter case. Say whether they "
                f"are one class or several by listing the classes: `classes: [{', '.join(example)}]`."
            )
        merged.add("/".join(variants))
    if not merged:
        return []
    text = f"Labels that differ only in letter case were counted as one class: {joined(sorted(merged))}."
    return [note("labels_merged", f"{text} If they are different classes, list each under `classes`.")]


def _case_variants(classes: Classes, columns: Sequence[Coded]) -> list[list[str]]:
    """Return each set of a class's spellings that differ only in letter case, sorted."""
    variants: dict[Hashable, set[str]] = {}
    for index, column in enumerate(columns):
        for text in column.values:
            if text in classes.missing_markers or classes.code_of(text) is None:
                continue
            key = classes.key(text)
            # TRUE in one column and True in another are two spellings of a value, not a matter of case.
            within_column = index if isinstance(key, Decimal) else None
            variants.setdefault((key, text.casefold(), within_column), set()).add(text)
    return [sorted(texts) for texts in variants.values() if len(texts) > 1]
