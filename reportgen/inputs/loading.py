"""Load a spec's tables while their files are hashed, and record what was read."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import cast

from reportgen.inputs import dataset as datasets
from reportgen.inputs.columns import ColumnChoice, Selection
from reportgen.inputs.dataset import Dataset, refuse_empty
from reportgen.inputs.files import File, unchanged
from reportgen.inputs.source import Sheet
from reportgen.inputs.table import Table
from reportgen.results.provenance import InputRecord
from reportgen.spec.load import LoadedSpec


@dataclass(frozen=True)
class LoadedData:
    """The dataset, the record of each file behind it and, if features are to be taken from it, the main table."""

    dataset: Dataset
    records: list[InputRecord]
    table: Table | None


def load(
    loaded: LoadedSpec,
    columns: ColumnChoice,
    fitted_classes: Sequence[Sequence[str]],
    model_files: Mapping[str, File],
    keep_table: bool,
) -> LoadedData:
    """Return the spec's data. `fitted_classes` has the classes of each fitted model, which the rows may lack."""
    datasets.refuse_oversized_slices(loaded, columns)
    missing, joined = loaded.spec.read.missing_values, {}
    with ThreadPoolExecutor(2) as hashing:
        table, records = _load_table(columns.main, "data", missing, hashing)
        for name, selection in columns.joined.items():
            joined[name], more_records = _load_table(selection, f"predictions of {name}", missing, hashing)
            records += more_records
    dataset = datasets.assemble(loaded, columns, table, joined, fitted_classes)
    refuse_empty(len(dataset), table.sheets[0].name, "all of them are incomplete or have a count of 0")
    for name, file in model_files.items():
        records.append({"name": file.name, "role": f"model file of {name}", "rows": None, "sha256": file.sha256()})
    return LoadedData(dataset, records, table if keep_table else None)


def input_record(sheet: Sheet, role: str, rows: int, sha256: str | None) -> InputRecord:
    """Return the record of a sheet. One that is in memory has no file's hash, and brings one of its own."""
    record = {"name": sheet.name, "role": role, "rows": rows, **sheet.record}
    return cast(InputRecord, record if sha256 is None else {**record, "sha256": sha256})


def _load_table(
    selection: Selection, role: str, missing: Sequence[str], hashing: Executor
) -> tuple[Table, list[InputRecord]]:
    hashes = {item.file: hashing.submit(item.file.sha256) for item in selection.opened if item.file}
    with unchanged(hashes):
        table = Table.load(selection.sources, selection.kinds, missing)
    refuse_empty(table.rows, table.sheets[0].name)
    records = [
        input_record(sheet, item.part or role, sheet.rows, hashes[item.file].result() if item.file else None)
        for item, sheet in zip(selection.opened, table.sheets, strict=True)
    ]
    return table, records
