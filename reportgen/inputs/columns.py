"""Which files a spec reads and which of their columns, checked against the headers before any row is loaded."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reportgen.errors import InputError, listed, quoted
from reportgen.inputs import scores
from reportgen.inputs.bundled import bundled_table
from reportgen.inputs.files import File, expand, open_source
from reportgen.inputs.formats import InMemory
from reportgen.inputs.source import Kind, Source, fold
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import ModelSpec
from reportgen.spec.schema import Spec

BUNDLED = "sklearn:"


@dataclass(frozen=True)
class Opened:
    source: Source
    part: str = ""
    file: File | None = None


def open_data(given: Any, part: str, loaded: LoadedSpec, at: str, wanted: Sequence[str]) -> list[Opened]:
    if isinstance(given, str) and given.startswith(BUNDLED):
        return [Opened(InMemory(bundled_table(given.removeprefix(BUNDLED).strip(), at), str(given)), part)]
    if hasattr(given, "iloc") or hasattr(given, "__arrow_c_stream__"):
        return [Opened(InMemory(given, f"{part} table in memory".strip()), part)]
    opened = [
        Opened(open_source(file, loaded.spec.read, wanted), part, file) for file in expand(given, loaded.folder, at)
    ]
    first = opened[0].source
    for other in (item.source for item in opened[1:]):
        for has, lacks in ((first, other), (other, first)):
            if differing := [name for name in has.names if lacks.find(name) is None]:
                raise InputError(
                    f"{lacks.name}, header: the column {listed(differing)} is absent, though {has.name} has it. "
                    "The parts of one table must have the same columns."
                )
    return opened


def role_columns(spec: Spec) -> dict[tuple[str, ...], tuple[str, Kind]]:
    """The columns with a role, by the key that names them."""
    split = spec.split_or_default
    roles: dict[tuple[str, ...], tuple[str | None, Kind]] = {
        ("target",): (spec.target, "label"),
        ("id",): (spec.id, "text"),
        ("count",): (spec.count, "whole"),
        ("weight",): (spec.weight, "number"),
        ("group",): (spec.group, "text"),
        ("split", "column"): (split.column, "label"),
        ("split", "order_by"): (split.order_by, "text"),
        ("cross_validation", "column"): (spec.fold_column, "label"),
    }
    return {key: (name, kind) for key, (name, kind) in roles.items() if name is not None}


def named_columns(model: ModelSpec) -> dict[str, Kind]:
    """A model's saved columns, other than those that a pattern finds."""
    numeric = [model.score, *(model.scores.values() if isinstance(model.scores, dict) else ())]
    columns: dict[str, Kind] = {name: "number" for name in numeric if name is not None}
    return columns if model.prediction is None else columns | {model.prediction: "label"}


@dataclass
class Selection:
    """The columns to load from some sources. Absent ones are collected, to be reported together."""

    opened: list[Opened]
    kinds: dict[str, Kind] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @property
    def sources(self) -> list[Source]:
        return [item.source for item in self.opened]

    def add(self, name: str, kind: Kind, at: str, optional_in: Sequence[str] = ()) -> None:
        lacking = [item for item in self.opened if item.part not in optional_in and item.source.find(name) is None]
        if lacking:
            self.problems.append(f"{at}: {lacking[0].source.no_column(name)}")
        known = self.kinds.get(name, "auto")
        self.kinds[name] = known if kind == "auto" else kind if known in ("auto", kind) else "text"


@dataclass
class ColumnChoice:
    """Everything that will be read."""

    main: Selection
    joined: dict[str, Selection] = field(default_factory=dict)
    score_columns: dict[str, dict[str, str]] = field(default_factory=dict)  # by model: the label of each column
    features: list[str] = field(default_factory=list)
    fitted_columns: dict[str, list[str]] = field(default_factory=dict)  # by model: the features that it insists on

    @property
    def files(self) -> list[File]:
        return [item.file for selection in (self.main, *self.joined.values()) for item in selection.opened if item.file]


def choose_columns(loaded: LoadedSpec, fitted_on: Mapping[str, Sequence[str] | None]) -> ColumnChoice:
    """`fitted_on` has each model that takes features, with the names that it insists on, if any."""
    spec = loaded.spec
    roles, models = role_columns(spec), spec.named_models
    taken = [name for name, _ in roles.values()]
    taken += [name for model in models.values() if model.data is None for name in named_columns(model)]
    sliced = [name for columns in spec.slice_columns for name in columns]
    opened = [
        item
        for part, given in spec.sources.items()
        for item in open_data(given, part, loaded, loaded.at("data", part), sorted({*taken, *sliced}))
    ]
    result = ColumnChoice(Selection(opened))
    for key, (name, kind) in roles.items():
        training_only = key[0] == "cross_validation" and "train" in spec.sources
        result.main.add(name, kind, loaded.at(*key), ["test", "validation"] * training_only)
    if spec.id and taken.count(spec.id) == 1 and all(model.data is None for model in models.values()):
        del result.main.kinds[spec.id]  # nothing is joined, so it need only exist
    for name in sliced:
        result.main.add(
            name, "auto", loaded.at("slices") if spec.slices else loaded.at("gates"), ["train", "validation"]
        )
    for name, model in models.items():
        if model.has_columns:
            _plan_saved(result, loaded, name, taken)
    if fitted_on:
        saved = [
            column for name, found in result.score_columns.items() if name not in result.joined for column in found
        ]
        _plan_features(result, loaded, fitted_on, taken + saved)
    if problems := [text for selection in (result.main, *result.joined.values()) for text in selection.problems]:
        raise InputError("\n".join(list(dict.fromkeys(problems))[:30]))
    return result


def _plan_saved(result: ColumnChoice, loaded: LoadedSpec, name: str, taken: list[str]) -> None:
    spec, selection = loaded.spec, result.main
    model, columns = spec.named_models[name], named_columns(spec.named_models[name])
    if model.data is not None:
        assert spec.id is not None
        opened = open_data(model.data, "", loaded, loaded.model_at(name, "data"), [spec.id, *columns])
        selection = result.joined[name] = Selection(opened)
        selection.add(spec.id, "text", loaded.at("id"))
        taken = [spec.id, *columns]
    elif any(fold(column) == fold(spec.target) for column in columns):
        raise InputError(
            f"{loaded.model_at(name)}: {quoted(spec.target)} is the target, so it cannot be its own prediction."
        )
    found = result.score_columns[name] = scores.candidates(model, selection.sources[-1].names, taken)
    if isinstance(model.scores, dict) and len(found) < len(model.scores):
        raise InputError(f"{loaded.model_at(name, 'scores')}: two classes have the same column. Give each its own.")
    for column in {**found, **columns}:
        kind = columns.get(column, "number")
        key = "prediction" if kind == "label" else "score" if model.score else "scores"
        selection.add(column, kind, loaded.model_at(name, key), ["train"])


def _plan_features(
    result: ColumnChoice, loaded: LoadedSpec, fitted_on: Mapping[str, Sequence[str] | None], taken: list[str]
) -> None:
    spec, main = loaded.spec, result.main
    include, exclude = (spec.features.include, spec.features.exclude) if spec.features else (None, [])
    first = main.sources[0]
    main.problems += [
        f"{loaded.at('features')}: {first.no_column(name)}" for name in exclude if first.find(name) is None
    ]
    if any(names is None for names in fitted_on.values()):
        left_out = {first.find(name) for name in (exclude if include is not None else [*exclude, *taken])} - {None}
        offered = first.names if include is None else include
        result.features = [name for name in dict.fromkeys(offered) if first.find(name) not in left_out]
        if not result.features:
            raise InputError(f"{loaded.at('features')}: no column of {first.name} is left to be a feature.")
    wanted = [(name, loaded.at("features")) for name in result.features]
    # LightGBM and ONNX converters put underscores for the spaces and punctuation in a name.
    respelt = {re.sub(pattern, "_", name): name for pattern in (r"\W+", r"\W", " ") for name in first.names}
    for model, names in fitted_on.items():
        if names:
            names = result.fitted_columns[model] = [
                name if first.find(name) is not None else respelt.get(name, name) for name in names
            ]
        at = f"{loaded.model_at(model)}: the model was fitted on a feature that the data lacks"
        wanted += [(name, at) for name in names or ()]
    for name, at in wanted:
        if fold(name) == fold(spec.target):
            raise InputError(
                f"{at.partition(': ')[0]}: the target {quoted(name)} is among the features, so the model would be "
                "handed the answer. Leave it out of the features."
            )
        main.add(name, "auto", at)
