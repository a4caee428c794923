"""Parquet files."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from reportgen.inputs.formats.typed import TypedSource, header_of, names_in_utf8, validated

_BATCH_ROWS = 1 << 20
_COLUMNS_AT_ONCE = 16  # each column that is being decoded holds its buffers, so a wide table is read in turns


class Parquet(TypedSource):
    """A Parquet file, or only its `row_groups`. `group_rows` has the size of each row group in the file."""

    @names_in_utf8()
    def __init__(self, path: Path, name: str, row_groups: Sequence[int] | None = None) -> None:
        import pyarrow.parquet as pq

        metadata = pq.read_metadata(path)
        self.name = name
        self.header = header_of(metadata.schema.to_arrow_schema())
        self.group_rows = [metadata.row_group(index).num_rows for index in range(metadata.num_row_groups)]
        self._path = path
        self._groups = range(len(self.group_rows)) if row_groups is None else row_groups
        self.first_row = 1 + sum(self.group_rows[: min(self._groups, default=0)])

    def _columns(self, indices: list[int]) -> list[pa.ChunkedArray]:
        import pyarrow.parquet as pq

        columns = []
        with pq.ParquetFile(self._path, page_checksum_verification=True) as file:
            schema = file.schema_arrow
            for start in range(0, len(indices), _COLUMNS_AT_ONCE):
                names = [self.header[index] for index in indices[start : start + _COLUMNS_AT_ONCE]]
                batches = list(file.iter_batches(_BATCH_ROWS, self._groups, names)) if self._groups else []
                for name in names:
                    columns.append(pa.chunked_array([batch[name] for batch in batches], schema.field(name).type))
        return validated(columns)
