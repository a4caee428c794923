"""From loaded tables to the dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.classes import Classes
from reportgen.core.rows import Truth
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs import labels, roles, slices
from reportgen.inputs.class_builder import ResolvedClasses
from reportgen.inputs.class_resolution import resolve_classes
from reportgen.inputs.columns import ColumnChoice
from reportgen.inputs.dataset import Dataset, Reading
from reportgen.inputs.label_checks import read_target
from reportgen.inputs.predictions import SavedOutput, prediction_columns, read_output
from reportgen.inputs.table import Coded, Table
from reportgen.spec.data import PARTS
from reportgen.spec.load import LoadedSpec
from reportgen.spec.schema import Spec
from reportgen.stats.sample import Array
from reportgen.wording import counted, named


def assemble(
    loaded: LoadedSpec,
    columns: ColumnChoice,
    table: Table,
    joined: Mapping[str, Table],
    fitted_classes: Mapping[str, Sequence[str]] | None = None,
    reading: Reading | None = None,
) -> Dataset:
    """Return the dataset of the main `table` and the tables `joined` to it, which are by model.

    `fitted_classes` has the classes of each fitted model. A partition passes the `reading` of the whole.
    """
    spec = loaded.spec
    target = read_target(table, spec.target, has_declared_classes=bool(spec.classes))
    models = prediction_columns(loaded, columns, table, joined)
    if reading is None:
        resolved = resolve_classes(loaded, table, target, models, fitted_classes or {})
    else:
        resolved = ResolvedClasses(reading.classes, findings=[])
    classes = resolved.classes

    part = roles.parts(loaded, columns, table)
    needs_prediction = True if part is None else part != PARTS.index("train")
    sliced = slices.read(loaded, table, {} if reading is None else reading.cuts)
    slices.refuse_too_many_cells(loaded, sliced.slices, len(classes.names))
    truth = Truth(labels.encode(classes, target), roles.units(loaded, table))
    outputs = {}
    for model in models:
        if model.spec.score is not None and not classes.is_binary:
            raise _not_two_classes(table, target, classes, loaded.model_at(model.name))
        outputs[model.name] = read_output(loaded, model, classes, table, needs_prediction)

    dataset = Dataset(
        reading=Reading(classes, sliced.cuts),
        truth=truth,
        saved_outputs={name: saved.output for name, saved in outputs.items()},
        slices=sliced.slices,
        part=part,
        saved_folds=roles.folds(loaded, table),
        time=roles.time(loaded, table),
        findings=resolved.findings,
    )
    dataset = _without_gaps(spec, dataset, table, outputs, needs_prediction)
    _refuse_rows_without_part(spec, dataset, table)
    return dataset


def _not_two_classes(table: Table, target: Coded, classes: Classes, at: str) -> InputError:
    rarest = int(np.bincount(target.codes[target.codes >= 0]).argmin())
    first_at = table.at((target.codes == rarest).argmax(), target.name)
    return InputError(
        f"{at}: `score` is for two classes, but the target has {len(classes.names):,}: {listed(classes.names)}. "
        f"The rarest, {quoted(target.values[rarest])}, is first at {first_at}. Mend the labels, or give a column for "
        'each class, as in `scores: "p_{class}"`.'
    )


def _without_gaps(
    spec: Spec, dataset: Dataset, table: Table, outputs: Mapping[str, SavedOutput], needs_prediction: Array | bool
) -> Dataset:
    """Drop the rows with a count of 0. Drop or refuse, as the spec says, those that lack a target or a prediction."""
    count = dataset.truth.units.count
    keep = np.ones(len(dataset), bool) if count is None else count > 0
    dropped = {}

    lacking = keep & (dataset.truth.actual < 0)
    if lacking.any():
        if spec.missing == "error":
            raise _missing_value(table.at(lacking.argmax(), spec.target), _rows_among(lacking, count))
        dropped["no target"] = _rows_among(lacking, count)
        keep &= ~lacking

    for name, saved in outputs.items():
        lacking = keep & saved.output.missing & needs_prediction
        if lacking.any():
            if spec.missing == "error":
                raise _missing_value(saved.gap_at(int(lacking.argmax())), _rows_among(lacking, count))
            reason = "no prediction" if spec.model else f"no prediction from {named(name)}"
            dropped[reason] = _rows_among(lacking, count)
            keep &= ~lacking

    return dataset if keep.all() else replace(dataset.take(np.flatnonzero(keep)), dropped=dropped)


def _rows_among(chosen: Array, count: Array | None) -> int:
    return int(np.count_nonzero(chosen) if count is None else count[chosen].sum())


def _missing_value(at: str, rows: int) -> InputError:
    return InputError(
        f"{at}: the value is missing ({counted(rows)} in all). Fill it in, or add `missing: drop` to leave such rows "
        "out."
    )


def _refuse_rows_without_part(spec: Spec, dataset: Dataset, table: Table) -> None:
    column = spec.split_or_default.column
    if column is not None and dataset.part is not None:
        lacks_part = np.zeros(table.rows, bool)
        lacks_part[dataset.table_rows(slice(None))] = dataset.part < 0
        table.refuse(column, lacks_part, "the row's part is missing. Write train, validation or test.")
