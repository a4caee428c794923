"""Feather files, which are Arrow's format on disk."""

from pathlib import Path

import pyarrow as pa

from reportgen.inputs.formats.typed import TypedSource, header_of, names_in_utf8, validated


class Feather(TypedSource):
    """A Feather file of version 2."""

    @names_in_utf8()
    def __init__(self, path: Path, name: str) -> None:
        self.name, self._path = name, path
        with pa.OSFile(str(path)) as file:
            self.header = header_of(pa.ipc.open_file(file).schema)

    def _columns(self, indices: list[int]) -> list[pa.ChunkedArray]:
        with pa.OSFile(str(self._path)) as file:
            table = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(included_fields=indices)).read_all()
        return validated(table.columns)
