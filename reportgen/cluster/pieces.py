"""Cut the data into pieces that a worker can read alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError, listed
from reportgen.inputs.columns import ColumnChoice
from reportgen.inputs.files import File
from reportgen.inputs.formats.parquet import Parquet
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import Array

_PIECE_ROWS = 1_000_000
_LARGEST_UNSPLIT_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Piece:
    """A whole file or a run of a Parquet file's row groups, with its share of all the bytes."""

    file: File
    row_groups: tuple[int, ...] | None
    share: float


def pieces_of(loaded: LoadedSpec, columns: ColumnChoice) -> list[Piece]:
    """Return the pieces in the order of their rows, or refuse a spec that needs all rows at once."""
    _refuse_what_needs_all_rows(loaded, columns)
    sizes = [file.path.stat().st_size for file in columns.files]
    pieces: list[Piece] = []
    for opened, file, size in zip(columns.main.opened, columns.files, sizes, strict=True):
        file, share = replace(file, path=file.path.resolve()), size / sum(sizes)
        if isinstance(opened.source, Parquet) and any(opened.source.group_rows):
            pieces += _runs_of_row_groups(file, np.array(opened.source.group_rows), share)
        elif size > _LARGEST_UNSPLIT_BYTES:
            raise InputError(f"{file.name} is too large for one Dask worker to read. Save it as Parquet, or in parts.")
        else:
            pieces.append(Piece(file, None, share))
    return pieces


def _runs_of_row_groups(file: File, group_rows: Array, share: float) -> Iterator[Piece]:
    run_of_group = (np.cumsum(group_rows) - group_rows) // _PIECE_ROWS
    for run in np.unique(run_of_group):
        groups = np.flatnonzero(run_of_group == run)
        yield Piece(file, tuple(groups.tolist()), share * group_rows[groups].sum() / group_rows.sum())


def _refuse_what_needs_all_rows(loaded: LoadedSpec, columns: ColumnChoice) -> None:
    spec = loaded.spec
    model, *other_models = spec.named_models.values()
    needs_all_rows = {
        "models": other_models,
        "group": spec.group,
        "split": spec.split,
        "cross_validation": spec.cross_validation,
        "data: {train, validation, test}": spec.data_names_parts,
        "a model's own data": model.data is not None,
        "a threshold rule": model.rule,
        "a table in memory": not columns.files,
        "roc_auc_ovo": any(gate.metric == "roc_auc_ovo" for gate in spec.gates),
    }
    if refused := [name for name, is_used in needs_all_rows.items() if is_used]:
        raise InputError(
            f"{loaded.at()}: with --dask, saved predictions are tallied part by part, which rules out "
            f"{listed(refused)}. Remove that, or build without --dask."
        )
