"""From a plan's tables to the rows under evaluation: their truth, their parts, and any saved predictions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.core.arrays import RowIndex
from reportgen.core.classes import Classes, meaning
from reportgen.core.output import Output
from reportgen.core.rows import Truth
from reportgen.core.segments import SliceCodes
from reportgen.errors import InputError, listed, quoted
from reportgen.findings import Finding
from reportgen.inputs import keys, labels, roles, scores, slices
from reportgen.inputs.columns import ColumnChoice
from reportgen.inputs.table import Coded, Table, TooManyValues
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import Array
from reportgen.wording import counted, named

_FEW_SCORE_COLUMNS = 100


@dataclass(frozen=True)
class Reading:
    """How the text of a table is understood. Partitions all use the one that was settled for the whole."""

    classes: Classes
    cuts: dict[str, slices.Cut]


@dataclass
class Dataset:
    reading: Reading
    truth: Truth
    saved_outputs: dict[str, Output]
    slices: list[SliceCodes]
    part: Array | None = None  # index into PARTS, or -1 where the data does not say
    saved_folds: SliceCodes | None = None
    time: Array | None = None
    origin: Array | None = None  # each row's place in the table, once rows are dropped or repeated
    dropped: dict[str, int] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    @property
    def classes(self) -> Classes:
        return self.reading.classes

    def __len__(self) -> int:
        return len(self.truth.actual)

    def take(self, rows: Array) -> "Dataset":
        def taken(values: Any) -> Any:
            return None if values is None else values.take(rows)

        return replace(
            self,
            truth=self.truth.take(rows),
            saved_outputs={name: output.take(rows) for name, output in self.saved_outputs.items()},
            slices=[cut.take(rows) for cut in self.slices],
            part=taken(self.part),
            saved_folds=taken(self.saved_folds),
            time=taken(self.time),
            origin=rows if self.origin is None else self.origin[rows],
        )

    def expanded(self, at: str) -> "Dataset":
        """One row for each that `count` stands for, so that they can be split and fitted like any others."""
        units = self.truth.units
        if units.count is None or units.weight is None:
            return self
        if (added := units.count.sum() - len(self)) > limits.ADDED_ROWS:
            raise InputError(
                f"{at}: to be split or fitted, the counts would add {added:,.0f} rows to the table; the limit is "
                f"{limits.ADDED_ROWS:,}. For saved predictions, split before you aggregate and name each row's part "
                "in `split: {column: }`; to fit a model, use `weight` in place of `count`."
            )
        single = units.of(None, units.weight / units.count if units.weighted else None, units.group)
        rows = np.repeat(np.arange(len(self)), units.count.astype(np.int64))
        return replace(self, truth=Truth(self.truth.actual, single)).take(rows)

    def table_rows(self, rows: RowIndex) -> RowIndex:
        return rows if self.origin is None else self.origin[rows]


def _label_column(table: Table, name: str, loaded: LoadedSpec, is_target: bool) -> Coded:
    at = table.column_at(name)
    try:
        coded = table.labels(name, limits.CLASSES)
    except TooManyValues as many:
        labels.refuse_unlike_labels(many.some, at, is_target)
        raise labels.too_many_classes(at) from None
    table.refuse_long_labels(coded)
    if not (is_target and loaded.spec.classes):
        labels.refuse_unlike_labels(coded.values, at, is_target)
    return coded


def refuse_totals(table: Table, target: Coded, declared: Collection[str]) -> None:
    """A sum under the labels would pass for a class of one row."""
    if table.rows < 10 or (code := target.codes[-1]) < 0 or (label := target.values[code]) in declared:
        return
    key, others = meaning(label.rstrip("%")), {*map(meaning, set(target.values) - {label})}
    if isinstance(key, str):
        stands_out = key.rstrip(":") in ("total", "totals", "grand total", "sum")
    else:
        stands_out = all(isinstance(other, str) for other in others) or (others == {0, 1} and key not in (-1, 0, 1, 2))
    if stands_out and np.count_nonzero(target.codes == code) == 1:
        raise InputError(
            f"{table.at(table.rows - 1, target.name)}: the last row has {quoted(label)}, unlike any label above it, "
            "so it looks like a row of totals. Remove the row or, if this is a class, list it under `classes`."
        )


@dataclass
class _Reader:
    loaded: LoadedSpec
    plan: ColumnChoice
    table: Table
    joined: Mapping[str, Table]
    places: dict[str, Array] = field(default_factory=dict)  # by model: each row's place in the model's own file

    def __post_init__(self) -> None:
        self.models = {name: model for name, model in self.loaded.spec.named_models.items() if model.has_columns}
        self.target = _label_column(self.table, self.loaded.spec.target, self.loaded, is_target=True)
        self.predicted = {
            name: _label_column(self.table_of(name), model.prediction, self.loaded, is_target=False)
            for name, model in self.models.items()
            if model.prediction is not None
        }

    def table_of(self, name: str) -> Table:
        return self.joined.get(name, self.table)

    def vocabulary(self, fitted_classes: Sequence[Sequence[str]]) -> labels.Resolved:
        own = [column for name, column in self.predicted.items() if name not in self.joined]
        self.table.refuse_repeated_header([self.target, *own])
        refuse_totals(self.table, self.target, self.loaded.spec.classes or ())
        for name, model in self.models.items():
            if model.score is not None and any(v.casefold() == self.target.name.casefold() for v in self.target.values):
                self.table_of(name).numbers(model.score)  # names a repeated header before its labels confuse
        present = {meaning(value) for value in self.target.values}
        implied = [label for model in self.models.values() if isinstance(model.scores, dict) for label in model.scores]
        implied += [label for own in fitted_classes if present & {*map(meaning, own)} for label in own]
        predicted = list(self.predicted.values())
        resolved = labels.resolve(self.loaded, self.target, predicted, implied)
        words = resolved.classes
        for name, model in self.models.items():
            if isinstance(model.scores, str):
                columns, table = self.plan.score_columns[name], self.table_of(name)
                if more := scores.classes_without_rows(model, columns, table, words):
                    implied += more
                    resolved = labels.resolve(self.loaded, self.target, predicted, implied)
                    words = resolved.classes
        for name, column in self.predicted.items():
            known = set(column.values) - words.missing_markers
            if known and words.names and all(words.code_of(value) is None for value in known):
                raise InputError(
                    f"{self.table_of(name).column_at(column.name)}: no prediction ({listed(sorted(known))}) is among "
                    f"the classes ({listed(words.names)}). Use the same labels in both columns or, if the "
                    f"predictions are codes, say what they stand for: `classes: {{CODE: LABEL, ...}}`."
                )
        return labels.settle(resolved, self.loaded, self.target)

    def output(self, name: str, words: Classes, needed: Array | bool) -> Output:
        predicted = labels.encode(words, self.predicted[name]) if name in self.predicted else None
        columns, at = self.plan.score_columns[name], self.loaded.model_at(name)
        if self.models[name].score is not None and words.positive is None:
            raise self._not_two_classes(words, at)
        output = scores.read(self.models[name], columns, self.table_of(name), words, predicted, at)
        if name not in self.joined:
            return output
        assert self.loaded.spec.id is not None
        self.places[name] = places = keys.join(self.table, self.joined[name], self.loaded.spec.id, needed)
        output = output.take(places)
        for values, blank in (
            (output.predicted, -1),
            (None if output.scores is None else output.scores.values, np.nan),
        ):
            if values is not None:
                values[..., places < 0] = blank
        return output

    def _not_two_classes(self, words: Classes, at: str) -> InputError:
        codes = self.target.codes
        rarest = int(np.bincount(codes[codes >= 0]).argmin())
        return InputError(
            f"{at}: `score` is for two classes, but the target has {len(words.names):,}: {listed(words.names)}. "
            f"The rarest, {quoted(self.target.values[rarest])}, is first at "
            f"{self.table.at((codes == rarest).argmax(), self.target.name)}. Mend the labels, or give a column for "
            'each class, as in `scores: "p_{class}"`.'
        )

    def gap_at(self, name: str, output: Output, row: int) -> str:
        """The first blank cell of this model's in a row that has one."""
        model, table = self.models[name], self.table_of(name)
        place = int(self.places[name][row]) if name in self.places else row
        if model.prediction is not None and output.predicted is not None and output.predicted[row] < 0:
            return table.at(place, model.prediction)
        columns = [model.score] if model.score is not None else list(self.plan.score_columns[name])
        return table.at(place, next(column for column in columns if np.isnan(table.numbers(column)[place])))


def assemble(
    loaded: LoadedSpec,
    plan: ColumnChoice,
    table: Table,
    joined: Mapping[str, Table],
    fitted_classes: Sequence[Sequence[str]] = (),
    reading: Reading | None = None,
) -> Dataset:
    spec = loaded.spec
    reader = _Reader(loaded, plan, table, joined)
    resolved = labels.Resolved(reading.classes, []) if reading else reader.vocabulary(fitted_classes)
    words = resolved.classes
    part = roles.parts(loaded, plan, table)
    needed = True if part is None else part != 0  # training rows need no saved prediction
    sliced, cuts = slices.read(loaded, table, reading.cuts if reading else {})
    slices.refuse_too_many_cells(loaded, sliced, len(words.names))
    dataset = Dataset(
        Reading(words, cuts),
        Truth(labels.encode(words, reader.target), roles.units(loaded, table)),
        {name: reader.output(name, words, needed) for name in reader.models},
        sliced,
        part,
        roles.folds(loaded, table),
        roles.time(loaded, table),
        findings=resolved.findings,
    )
    dataset = _without_gaps(dataset, reader, needed)
    if (column := spec.split_or_default.column) is not None and dataset.part is not None:
        unplaced = np.zeros(table.rows, bool)
        unplaced[dataset.table_rows(slice(None))] = dataset.part < 0
        table.refuse(column, unplaced, "the row's part is missing. Write train, validation or test.")
    return dataset


def refuse_oversized_slices(loaded: LoadedSpec, plan: ColumnChoice) -> None:
    """Check the slices' size from their own columns, where reading many classes' scores first would take long."""
    spec = loaded.spec
    score_columns = max(map(len, plan.score_columns.values()), default=0)
    if score_columns <= _FEW_SCORE_COLUMNS or not spec.slice_columns:
        return
    names = {spec.target, *(name for columns in spec.slice_columns for name in columns)}
    table = Table.load(plan.main.sources, {name: plan.main.kinds[name] for name in names}, spec.read.missing_values)
    if table.rows:
        target = _label_column(table, spec.target, loaded, is_target=True)
        classes = min(len(target.values), score_columns)  # no more than there will turn out to be
        slices.refuse_too_many_cells(loaded, slices.read(loaded, table, {})[0], classes)


def _without_gaps(dataset: Dataset, reader: _Reader, needed: Array | bool) -> Dataset:
    spec, count = reader.loaded.spec, dataset.truth.units.count
    keep = np.ones(len(dataset), bool) if count is None else count > 0
    gaps: dict[str | None, Array] = {None: dataset.truth.actual < 0}
    gaps |= {name: output.missing & needed for name, output in dataset.saved_outputs.items()}
    for name, lacking in gaps.items():
        lacking &= keep
        if not lacking.any():
            continue
        row, rows = int(lacking.argmax()), int(np.count_nonzero(lacking) if count is None else count[lacking].sum())
        if spec.missing == "error":
            at = (
                reader.table.at(row, spec.target)
                if name is None
                else reader.gap_at(name, dataset.saved_outputs[name], row)
            )
            raise InputError(
                f"{at}: the value is missing ({counted(rows)} in all). Fill it in, or add `missing: drop` to leave "
                "such rows out."
            )
        owner = "" if spec.model else f" from {named(str(name))}"
        dataset.dropped["no target" if name is None else f"no prediction{owner}"] = rows
        keep &= ~lacking
    return dataset if keep.all() else dataset.take(np.flatnonzero(keep))


def refuse_empty(rows: int, name: str, why: str = "it has a header and no rows") -> None:
    if not rows:
        raise InputError(f"{quoted(name, 200)} has no rows to evaluate: {why}.")
