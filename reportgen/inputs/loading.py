"""Load tables while their files are hashed, and keep the record of what was read."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field

from reportgen.inputs.columns import Selection
from reportgen.inputs.dataset import refuse_empty
from reportgen.inputs.files import File, unchanged
from reportgen.inputs.table import Table
from reportgen.results import Details


@dataclass
class Loader:
    missing: Sequence[str]
    pool: Executor
    entries: list[Details] = field(default_factory=list)

    def table(self, selection: Selection, role: str) -> Table:
        hashes = [{"sha256": self.pool.submit(item.file.sha256)} if item.file else {} for item in selection.opened]
        with unchanged(item.file for item in selection.opened if item.file):
            table = Table.load(selection.sources, selection.kinds, self.missing)
        refuse_empty(table.rows, table.sheets[0].name)
        for item, sheet, digest in zip(selection.opened, table.sheets, hashes, strict=True):
            self.entries.append(
                {"name": sheet.name, "role": item.part or role, "rows": sheet.rows} | sheet.record | digest
            )
        return table

    def note(self, file: File, role: str) -> None:
        self.entries.append({"name": file.name, "role": role, "rows": None, "sha256": self.pool.submit(file.sha256)})

    def record(self) -> list[Details]:
        return [
            {key: value.result() if isinstance(value, Future) else value for key, value in entry.items()}
            for entry in self.entries
        ]
