"""Open what a spec gives as data: files, a table in memory or a bundled data set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.errors import InputError, listed
from reportgen.inputs.bundled import BUNDLED, bundled_table
from reportgen.inputs.files import File, expand, open_source
from reportgen.inputs.formats.in_memory import ArrowTable, PandasTable
from reportgen.inputs.sheet import StatedTypes
from reportgen.inputs.source import Source
from reportgen.spec.data import DataSpec, ReadSpec
from reportgen.spec.load import LoadedSpec


@dataclass(frozen=True)
class Opened:
    """A source, the `data` that it is all or some of, and its file unless it is in memory."""

    source: Source
    data: DataSpec
    file: File | None = None


def open_data(data: DataSpec, folder: Path, read: ReadSpec, wanted: Collection[str], at: str) -> list[Opened]:
    """Return the sources of one table, which all have the same columns. The `wanted` ones point to the header."""
    stated = StatedTypes(read.types, read.date_order)
    return [replace(item, source=item.source.with_types(stated)) for item in _open(data, folder, read, wanted, at)]


def require_typed_columns(loaded: LoadedSpec, sources: Sequence[Source]) -> None:
    """Refuse a column under `read.types` that none of the main table's sources has."""
    for name in loaded.spec.read.types:
        if all(source.find(name) is None for source in sources):
            raise InputError(f"{loaded.at('read', 'types', name)}: {sources[0].no_column(name)}")


def _open(data: DataSpec, folder: Path, read: ReadSpec, wanted: Collection[str], at: str) -> list[Opened]:
    given = data.given
    if isinstance(given, str) and given.startswith(BUNDLED):
        return [Opened(PandasTable(bundled_table(given.removeprefix(BUNDLED).strip(), at), str(given)), data)]
    name = "table in memory" if data.name is None else f"{data.name} table in memory"
    if hasattr(given, "iloc"):
        return [Opened(PandasTable(given, name), data)]
    if hasattr(given, "__arrow_c_stream__"):
        return [Opened(ArrowTable(given, name), data)]
    opened = [Opened(open_source(file, read, wanted), data, file) for file in expand(given, folder, at)]
    for other in opened[1:]:
        _require_columns_of(opened[0].source, other.source)
        _require_columns_of(other.source, opened[0].source)
    return opened


def _require_columns_of(reference: Source, source: Source) -> None:
    if absent := [name for name in reference.names if source.find(name) is None]:
        raise InputError(
            f"{source.name}, header: the column {listed(absent)} is absent, though {reference.name} has it. "
            "The parts of one table must have the same columns."
        )
