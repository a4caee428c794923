"""Which columns a spec reads, checked against the headers before any row is loaded."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from reportgen.errors import InputError, quoted
from reportgen.inputs import scores
from reportgen.inputs.files import File
from reportgen.inputs.opening import Opened, open_data
from reportgen.inputs.source import Kind, Source, name_key
from reportgen.spec.data import DataSpec, Part
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import ModelSpec
from reportgen.spec.schema import Spec

_MOST_PROBLEMS = 30


@dataclass(frozen=True)
class Selection:
    """The sources of one table, and how to read each column that is loaded from them."""

    opened: list[Opened]
    kinds: dict[str, Kind]

    @property
    def sources(self) -> list[Source]:
        """The sources, in the order of their rows."""
        return [item.source for item in self.opened]

    @property
    def files(self) -> list[File]:
        """The files of those sources that have one."""
        return [item.file for item in self.opened if item.file]


@dataclass(frozen=True)
class ColumnChoice:
    """Everything that will be read."""

    main: Selection
    joined: dict[str, Selection]  # by model, for those whose predictions are in a table apart
    score_columns: dict[str, dict[str, str]]  # by model: the label of each column
    features: list[str]  # for the models that insist on none
    fitted_columns: dict[str, list[str]]  # by model: the features that it insists on, as the data spells them

    @property
    def files(self) -> list[File]:
        """Every data file."""
        return [file for selection in (self.main, *self.joined.values()) for file in selection.files]


@dataclass(frozen=True)
class _Role:
    """A column that the spec names under `key`."""

    key: tuple[str, ...]
    name: str
    kind: Kind


@dataclass(frozen=True)
class _Need:
    """One use of a column. Problems are kept rather than raised, so that all absent columns are reported together."""

    name: str
    kind: Kind | None  # None if the column need only exist
    problem: str | None


@dataclass(frozen=True)
class _PredictionNeeds:
    """What one model's saved predictions need, from the main table or from the `joined` one."""

    joined: list[Opened] | None
    score_columns: dict[str, str]
    needs: list[_Need]


def choose_columns(loaded: LoadedSpec, fitted_on: Mapping[str, Sequence[str] | None]) -> ColumnChoice:
    """Return what to read. `fitted_on` has each model that takes features, with the names it insists on, if any."""
    spec = loaded.spec
    taken = _taken_columns(spec)
    sliced = [name for columns in spec.slice_columns for name in columns]
    wanted = sorted({*taken, *sliced})
    opened = [
        item
        for data in spec.sources
        for item in open_data(data, loaded.folder, spec.read, wanted, loaded.at(*data.key))
    ]
    needs = [_role_need(loaded, opened, role) for role in _roles(spec)]
    slices_at = loaded.at("slices" if spec.slices else "gates")
    needs += [_need(opened, name, "auto", slices_at, optional_in=("train", "validation")) for name in sliced]

    saved = {
        name: _prediction_needs(loaded, name, opened) for name, model in spec.named_models.items() if model.has_columns
    }
    in_main = [model for model in saved.values() if model.joined is None]
    needs += [need for model in in_main for need in model.needs]

    features: list[str] = []
    fitted_columns: dict[str, list[str]] = {}
    if fitted_on:
        first = opened[0].source
        needs += [_need(opened[:1], name, None, loaded.at("features")) for name in spec.features_or_default.exclude]
        if any(names is None for names in fitted_on.values()):
            features = _features(loaded, first, taken + [name for model in in_main for name in model.score_columns])
        fitted_columns = {model: _as_spelt_in(first, names) for model, names in fitted_on.items() if names}
        needs += _feature_needs(loaded, opened, features, fitted_columns)

    joined_needs = [need for model in saved.values() if model.joined is not None for need in model.needs]
    _refuse_absent([*needs, *joined_needs])
    return ColumnChoice(
        main=Selection(opened, _kinds(needs)),
        joined={name: Selection(model.joined, _kinds(model.needs)) for name, model in saved.items() if model.joined},
        score_columns={name: model.score_columns for name, model in saved.items()},
        features=features,
        fitted_columns=fitted_columns,
    )


def _need(opened: list[Opened], name: str, kind: Kind | None, at: str, optional_in: tuple[Part, ...] = ()) -> _Need:
    required_in = [item.source for item in opened if item.data.part not in optional_in]
    lacking = [source for source in required_in if source.find(name) is None]
    return _Need(name, kind, f"{at}: {lacking[0].no_column(name)}" if lacking else None)


def _refuse_absent(needs: Iterable[_Need]) -> None:
    if problems := list(dict.fromkeys(need.problem for need in needs if need.problem is not None)):
        raise InputError("\n".join(problems[:_MOST_PROBLEMS]))


def _kinds(needs: Iterable[_Need]) -> dict[str, Kind]:
    """Return how to read each column. One that is needed as two kinds is read as text, which serves both."""
    kinds: dict[str, Kind] = {}
    for need in needs:
        if need.kind is None:
            continue
        earlier = kinds.get(need.name, "auto")
        if earlier == "auto":
            kinds[need.name] = need.kind
        elif need.kind not in ("auto", earlier):
            kinds[need.name] = "text"
    return kinds


def _roles(spec: Spec) -> list[_Role]:
    split = spec.split_or_default
    possible: list[tuple[tuple[str, ...], str | None, Kind]] = [
        (("target",), spec.target, "label"),
        (("id",), spec.id, "text"),
        (("count",), spec.count, "whole"),
        (("weight",), spec.weight, "number"),
        (("group",), spec.group, "text"),
        (("split", "column"), split.column, "label"),
        (("split", "order_by"), split.order_by, "text"),
        (("cross_validation", "column"), spec.fold_column, "label"),
    ]
    return [_Role(key, name, kind) for key, name, kind in possible if name is not None]


def _named_columns(model: ModelSpec) -> dict[str, Kind]:
    """Return a model's saved columns, other than those that a pattern finds."""
    numeric = [model.score, *(model.scores.values() if isinstance(model.scores, dict) else ())]
    columns: dict[str, Kind] = {name: "number" for name in numeric if name is not None}
    if model.prediction is not None:
        columns[model.prediction] = "label"
    return columns


def _taken_columns(spec: Spec) -> list[str]:
    """Return the main table's columns that have a role or hold predictions, once for each use."""
    in_main = [model for model in spec.named_models.values() if model.data is None]
    return [role.name for role in _roles(spec)] + [name for model in in_main for name in _named_columns(model)]


def _role_need(loaded: LoadedSpec, opened: list[Opened], role: _Role) -> _Need:
    spec, at = loaded.spec, loaded.at(*role.key)
    if role.key == ("cross_validation", "column") and spec.has_data_for("train"):
        return _need(opened, role.name, role.kind, at, optional_in=("test", "validation"))
    joins = any(model.data is not None for model in spec.named_models.values())
    is_unused_id = role.key == ("id",) and not joins and _taken_columns(spec).count(role.name) == 1
    return _need(opened, role.name, None if is_unused_id else role.kind, at)


def _prediction_needs(loaded: LoadedSpec, name: str, main: list[Opened]) -> _PredictionNeeds:
    spec = loaded.spec
    model = spec.named_models[name]
    named = _named_columns(model)
    if model.data is None:
        if any(name_key(column) == name_key(spec.target) for column in named):
            raise InputError(
                f"{loaded.model_at(name)}: {quoted(spec.target)} is the target, so it cannot be its own prediction."
            )
        joined, needs, taken = None, [], _taken_columns(spec)
    else:
        assert spec.id is not None
        taken = [spec.id, *named]
        joined = open_data(DataSpec(model.data), loaded.folder, spec.read, taken, loaded.model_at(name, "data"))
        needs = [_need(joined, spec.id, "text", loaded.at("id"))]

    opened = joined or main
    score_columns = scores.possible_columns(model, opened[-1].source.names, taken)
    if isinstance(model.scores, dict) and len(score_columns) < len(model.scores):
        raise InputError(f"{loaded.model_at(name, 'scores')}: two classes have the same column. Give each its own.")
    score_key = "score" if model.score else "scores"
    for column in dict.fromkeys([*score_columns, *named]):
        kind = named.get(column, "number")
        at = loaded.model_at(name, "prediction" if kind == "label" else score_key)
        needs.append(_need(opened, column, kind, at, optional_in=("train",)))
    return _PredictionNeeds(joined, score_columns, needs)


def _features(loaded: LoadedSpec, source: Source, taken: list[str]) -> list[str]:
    """Return the features that the spec lists or, by default, every column that is not `taken`."""
    chosen = loaded.spec.features_or_default
    if chosen.include is None:
        offered, unwanted = source.names, [*chosen.exclude, *taken]
    else:
        offered, unwanted = chosen.include, chosen.exclude
    left_out = set(source.positions(unwanted).values())
    features = [name for name in dict.fromkeys(offered) if source.find(name) not in left_out]
    if not features:
        raise InputError(f"{loaded.at('features')}: no column of {source.name} is left to be a feature.")
    return features


def _as_spelt_in(source: Source, names: Sequence[str]) -> list[str]:
    """LightGBM and ONNX converters put underscores for the spaces and punctuation in a name."""
    respelt = {re.sub(pattern, "_", name): name for pattern in (r"\W+", r"\W", " ") for name in source.names}
    return [respelt.get(name, name) if source.find(name) is None else name for name in names]


def _feature_needs(
    loaded: LoadedSpec, opened: list[Opened], features: list[str], fitted_columns: Mapping[str, list[str]]
) -> list[_Need]:
    at = loaded.at("features")
    _refuse_target_among(features, loaded.spec.target, at)
    needs = [_need(opened, name, "auto", at) for name in features]
    for model, names in fitted_columns.items():
        at = f"{loaded.model_at(model)}: the model was fitted on a feature that the data lacks"
        needs += [_need(opened, name, "auto", at) for name in names]
    return needs


def _refuse_target_among(features: list[str], target: str, at: str) -> None:
    for name in features:
        if name_key(name) == name_key(target):
            raise InputError(
                f"{at}: the target {quoted(name)} is among the features, so the model would be handed the answer. "
                "Leave it out of the features."
            )
