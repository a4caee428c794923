"""Settle a report's classes from all that names them: the spec, the target, predictions and fitted models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reportgen import limits
from reportgen.core.classes import Classes, meaning
from reportgen.errors import InputError, listed, quoted
from reportgen.findings import Finding, warning
from reportgen.inputs import scores
from reportgen.inputs.class_builder import ResolvedClasses, build_classes
from reportgen.inputs.label_checks import refuse_totals, too_many_classes
from reportgen.inputs.labels import known_positive, may_mean_missing
from reportgen.inputs.model_classes import refuse_shifted_classes
from reportgen.inputs.predictions import PredictionColumns
from reportgen.inputs.table import Coded, Table
from reportgen.spec.load import LoadedSpec
from reportgen.spec.values import short_label
from reportgen.wording import joined, named


def resolve_classes(
    loaded: LoadedSpec,
    table: Table,
    target: Coded,
    models: Sequence[PredictionColumns],
    fitted_classes: Mapping[str, Sequence[str]],
) -> ResolvedClasses:
    """Return the classes, with the positive one if there are two. `fitted_classes` has each fitted model's."""
    _refuse_stray_rows(loaded, table, target, models)
    for name, labels in fitted_classes.items():
        refuse_shifted_classes(loaded, name, labels, target)
    predicted = [model.predicted for model in models if model.predicted is not None]
    implied = _implied(target, models, fitted_classes)
    built = build_classes(loaded, target, predicted, implied)
    for model in models:
        # Which of a pattern's columns are further classes depends on the classes that are known so far.
        if further := scores.classes_without_rows(model.spec, model.score_columns, model.table, built.classes):
            implied = [*implied, *further]
            built = build_classes(loaded, target, predicted, implied)
    for model in models:
        _refuse_foreign_predictions(model, built.classes)
    _refuse_unusable(loaded, target, built.classes)
    classes = replace(built.classes, positive=_positive(loaded, built.classes))
    return ResolvedClasses(classes, [*built.findings, *_markers_as_classes(loaded, classes)])


def _refuse_stray_rows(loaded: LoadedSpec, table: Table, target: Coded, models: Sequence[PredictionColumns]) -> None:
    """Refuse a repeated header or a row of totals, either of which would pass for a class."""
    beside_target = [model.predicted for model in models if model.predicted is not None and not model.is_joined]
    table.refuse_repeated_header([target, *beside_target])
    refuse_totals(table, target, loaded.spec.classes or ())
    if any(value.casefold() == target.name.casefold() for value in target.values):
        for model in models:
            if model.spec.score is not None:
                model.table.numbers(model.spec.score)  # refuses the header's cell, and says what it is


def _implied(
    target: Coded, models: Sequence[PredictionColumns], fitted_classes: Mapping[str, Sequence[str]]
) -> list[str]:
    """Return the classes of named score columns, and of each fitted model that shares a class with the target."""
    implied = [label for model in models if isinstance(model.spec.scores, dict) for label in model.spec.scores]
    present = {meaning(value) for value in target.values}
    for labels in fitted_classes.values():
        if any(meaning(label) in present for label in labels):
            implied += labels
    return implied


def _refuse_foreign_predictions(model: PredictionColumns, classes: Classes) -> None:
    if model.predicted is None or not classes.names:
        return
    labels = set(model.predicted.values) - classes.missing_markers
    if labels and all(classes.code_of(label) is None for label in labels):
        raise InputError(
            f"{model.table.column_at(model.predicted.name)}: no prediction ({listed(sorted(labels))}) is among the "
            f"classes ({listed(classes.names)}). Use the same labels in both columns or, if the predictions are "
            "codes, say what they stand for: `classes: {CODE: LABEL, ...}`."
        )


def _refuse_unusable(loaded: LoadedSpec, target: Coded, classes: Classes) -> None:
    at = f"{loaded.at('target')}: {quoted(target.name)}"
    if not set(target.values) - classes.missing_markers:
        raise InputError(f"{at} is missing in all rows. Name the column that holds the actual labels.")
    if len(classes.names) < 2:
        raise InputError(f"{at} has only the class {listed(classes.names)}. Name both with `classes: [..., ...]`.")
    if len(classes.labels) > limits.CLASSES:
        raise too_many_classes(at)
    try:
        short_label(max(classes.names, key=len))  # a score column or a saved model may have named it
    except ValueError as error:
        raise InputError(f"{at}: the class {error} Shorten it.") from None


def _positive(loaded: LoadedSpec, classes: Classes) -> int | None:
    """Return the code of the class to detect, or None if there are more than two classes."""
    names = classes.names
    if loaded.spec.positive is not None:
        return _given_positive(loaded.spec.positive, classes, loaded.at("positive"))
    if len(names) > 2:
        return None
    code = known_positive(names)
    if code is None:
        raise InputError(
            f"{loaded.at('target')}: which of {quoted(names[0])} and {quoted(names[1])} is the class to detect? Add "
            f"`positive: {names[0]}` or `positive: {names[1]}`. A `score` must be the score of that class."
        )
    return code


def _given_positive(given: str, classes: Classes, at: str) -> int:
    if classes.code_of(given) is None:
        by_display_name = {shown: label for label, shown in classes.display.items()}
        given = by_display_name.get(given, given)
    code = classes.require(given, at, "`positive`")
    if len(classes.names) > 2:
        raise InputError(
            f"{at}: `positive` is for two classes, but there are {len(classes.names):,}: {listed(classes.names)}. "
            "Remove it, or mend the labels that should not be there."
        )
    return code


def _markers_as_classes(loaded: LoadedSpec, classes: Classes) -> list[Finding]:
    undeclared = set(classes.names) - set(loaded.spec.classes or ())
    markers = [named(label) for label in sorted(undeclared) if may_mean_missing(label)]
    if not markers:
        return []
    text = (
        f"{joined(markers)} is counted as a class, though it often marks a missing value. If it does here, list it "
        "under `read.missing_values`; if not, list it under `classes`."
    )
    return [warning("label_looks_missing", text)]
