"""Load a spec's tables while their files are hashed, and record what was read."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import cast

from reportgen.inputs import slices
from reportgen.inputs.assembly import assemble
from reportgen.inputs.columns import ColumnChoice, Selection
from reportgen.inputs.dataset import Dataset, refuse_empty
from reportgen.inputs.files import File, unchanged
from reportgen.inputs.label_checks import read_target
from reportgen.inputs.sheet import Sheet
from reportgen.inputs.table import Table
from reportgen.results.provenance import InputRecord
from reportgen.spec.load import LoadedSpec

_FEW_SCORE_COLUMNS = 100


@dataclass(frozen=True)
class LoadedData:
    """The dataset, the record of each file behind it and, if features are to be taken from it, the main table."""

    dataset: Dataset
    records: list[InputRecord]
    table: Table | None


def load(
    loaded: LoadedSpec,
    columns: ColumnChoice,
    fitted_classes: Mapping[str, Sequence[str]],
    model_files: Mapping[str, list[File]],
    keep_table: bool,
) -> LoadedData:
    """Return the spec's data. `fitted_classes` has the classes of each fitted model, which the rows may lack."""
    _refuse_oversized_slices(loaded, columns)
    missing, joined = loaded.spec.read.missing_values, {}
    with ThreadPoolExecutor(2) as hashing:
        table, records = _load_table(columns.main, "data", missing, hashing)
        for name, selection in columns.joined.items():
            joined[name], more_records = _load_table(selection, f"predictions of {name}", missing, hashing)
            records += more_records
    dataset = assemble(loaded, columns, table, joined, fitted_classes)
    refuse_empty(len(dataset), table.sheets[0].name, "all of them are incomplete or have a count of 0")
    for name, files in model_files.items():
        for file in files:
            records.append({"name": file.name, "role": f"model file of {name}", "rows": None, "sha256": file.sha256()})
    return LoadedData(dataset, records, table if keep_table else None)


def input_record(sheet: Sheet, role: str, rows: int, sha256: str | None) -> InputRecord:
    """Return what the results record of a sheet. `sha256` is its file's hash, or None for a table in memory."""
    entries = {
        "name": sheet.name,
        "role": role,
        "rows": rows,
        "encoding": sheet.record.encoding,
        "separator": sheet.record.separator,
        "sheet": sheet.record.worksheet,
        "sha256": sha256 or sheet.record.sha256_in_memory,
        "in_memory": True if sha256 is None else None,
    }
    return cast(InputRecord, {key: value for key, value in entries.items() if value is not None})


def _refuse_oversized_slices(loaded: LoadedSpec, columns: ColumnChoice) -> None:
    """Check the slices' size from their columns alone, where reading many classes' scores first would take long."""
    spec = loaded.spec
    score_columns = max(map(len, columns.score_columns.values()), default=0)
    if score_columns <= _FEW_SCORE_COLUMNS or not spec.slice_columns:
        return
    names = {spec.target, *(name for crossed in spec.slice_columns for name in crossed)}
    kinds = {name: columns.main.kinds[name] for name in names}
    table = Table.load(columns.main.sources, kinds, spec.read.missing_values)
    if table.rows:
        target = read_target(table, spec.target, has_declared_classes=bool(spec.classes))
        class_count = min(len(target.values), score_columns)  # no more than there will turn out to be
        slices.refuse_too_many_cells(loaded, slices.read(loaded, table, {}).slices, class_count)


def _load_table(
    selection: Selection, role: str, missing: Sequence[str], hashing: Executor
) -> tuple[Table, list[InputRecord]]:
    hashes = {file: hashing.submit(file.sha256) for file in selection.files}
    with unchanged(hashes):
        table = Table.load(selection.sources, selection.kinds, missing)
    refuse_empty(table.rows, table.sheets[0].name)
    records = [
        input_record(sheet, item.data.name or role, sheet.rows, hashes[item.file].result() if item.file else None)
        for item, sheet in zip(selection.opened, table.sheets, strict=True)
    ]
    return table, records
