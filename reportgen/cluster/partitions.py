"""What a worker does with one piece of the data: survey it, then reduce it to tallies that add up."""

import contextlib
import operator
import zlib
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from reportgen import limits
from reportgen.analysis import decisions
from reportgen.cluster.grid import Grids
from reportgen.core.cases import Agreement, Decision
from reportgen.core.context import Context
from reportgen.core.rows import Truth
from reportgen.errors import InputError, listed
from reportgen.inputs import dataset as datasets
from reportgen.inputs.columns import ColumnChoice, Selection
from reportgen.inputs.files import PARQUET, File, open_source, readable
from reportgen.inputs.formats import Parquet
from reportgen.inputs.source import Sheet
from reportgen.inputs.table import Table, TooManyValues
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import Array, Units
from reportgen.stats.tally import Tally

_PIECE_ROWS = 1_000_000
_LARGEST_UNSPLIT_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Piece:
    file: File
    row_groups: tuple[int, ...] | None
    share: float  # of all the bytes


def pieces(loaded: LoadedSpec, columns: ColumnChoice) -> list[Piece]:
    """Files, and runs of a Parquet file's row groups. What needs all rows at once is refused first."""
    spec, (model, *others) = loaded.spec, loaded.spec.named_models.values()
    needs_all_rows = {
        "models": others,
        "group": spec.group,
        "split": spec.split,
        "cross_validation": spec.cross_validation,
        "data: {train, validation, test}": spec.data_names_parts,
        "a model's own data": model.data is not None,
        "a threshold rule": model.rule,
        "a table in memory": not columns.files,
        "roc_auc_ovo": any(gate.metric == "roc_auc_ovo" for gate in spec.gates),
    }
    if refused := [name for name, used in needs_all_rows.items() if used]:
        raise InputError(
            f"{loaded.at()}: with --dask, saved predictions are tallied part by part, which rules out "
            f"{listed(refused)}. Remove that, or build without --dask."
        )
    sizes, found = [file.path.stat().st_size for file in columns.files], []
    for item, file, size in zip(columns.main.opened, columns.files, sizes, strict=True):
        # A stamp holds on one machine only, so it is the client that looks for changes.
        file, share = File(file.path.resolve(), file.name), size / sum(sizes)
        if isinstance(item.source, Parquet) and (rows := np.array(item.source.group_rows)).any():
            runs = (np.cumsum(rows) - rows) // _PIECE_ROWS
            for run in np.unique(runs):
                found.append(
                    Piece(
                        file, tuple(np.flatnonzero(runs == run).tolist()), share * rows[runs == run].sum() / rows.sum()
                    )
                )
        elif size > _LARGEST_UNSPLIT_BYTES:
            raise InputError(f"{file.name} is too large for one Dask worker to read. Save it as Parquet, or in parts.")
        else:
            found.append(Piece(file, None, share))
    return found


@dataclass(frozen=True)
class PieceSample:
    """Some rows of a piece, among them every label, slice value and extreme; and the number of all its `rows`."""

    sheet: Sheet
    rows: int


@dataclass(frozen=True)
class Sums:
    """The tallies of one piece or of several. `segments` is by a slice's columns, then by the values of them."""

    whole: Tally | None  # None if no row is left
    segments: dict[tuple[str, ...], dict[tuple[str, ...], Tally]]
    dropped: dict[str, int]
    agreement: Agreement


def added(parts: list[Sums]) -> Sums:
    """Return the sum of several pieces' tallies."""
    wholes = [part.whole for part in parts if part.whole is not None]
    segments = {}
    for columns in parts[0].segments:
        by_part = [part.segments[columns] for part in parts]
        values = dict.fromkeys(value for tallies in by_part for value in tallies)
        segments[columns] = {
            value: Tally.merged([tallies[value] for tallies in by_part if value in tallies]) for value in values
        }
    reasons = dict.fromkeys(reason for part in parts for reason in part.dropped)
    return Sums(
        Tally.merged(wholes) if wholes else None,
        segments,
        {reason: sum(part.dropped.get(reason, 0) for part in parts) for reason in reasons},
        reduce(operator.add, (part.agreement for part in parts)),
    )


@dataclass(frozen=True)
class PieceReader:
    """The little of a plan that a worker needs."""

    loaded: LoadedSpec
    columns: ColumnChoice

    @classmethod
    def of(cls, loaded: LoadedSpec, columns: ColumnChoice) -> "PieceReader":
        """Return a reader that holds no open source, so that it can be sent to the workers."""
        return cls(loaded, replace(columns, main=Selection([], columns.main.kinds)))

    def table(self, piece: Piece) -> Table:
        read, kinds, file = self.loaded.spec.read, self.columns.main.kinds, piece.file
        if not file.path.exists():
            raise InputError(f"A Dask worker cannot see {file.name}. Every worker needs the data at the same path.")
        with readable(file.name):
            source = (
                Parquet(file.path, file.name, piece.row_groups)
                if file.suffix in PARQUET
                else open_source(file, read, list(kinds))
            )
        return Table.load([source], kinds, read.missing_values)

    def survey(self, piece: Piece, sample_rows: int) -> PieceSample:
        """A sample that has every label, slice value and extreme of the piece in it; and the piece's size."""
        table, spec = self.table(piece), self.loaded.spec
        (sheet,), wanted = table.sheets, int(sample_rows * piece.share) + 1
        rng, codes = np.random.default_rng(spec.seed), {}
        picks = [np.arange(table.rows) if table.rows <= wanted else rng.choice(table.rows, wanted, replace=False)]
        for name, kind in self.columns.main.kinds.items():
            if kind in ("label", "auto"):
                with contextlib.suppress(TooManyValues):
                    codes[name] = table.labels(name, limits.CLASSES).codes
            if kind == "auto" and name not in codes:
                with contextlib.suppress(InputError, ValueError):
                    values = table.numbers(name)
                    picks.append(np.array([np.nanargmin(values), np.nanargmax(values), np.isnan(values).argmax()]))
        for columns in [*((name,) for name in codes), *spec.slice_columns]:
            key = np.zeros(table.rows, np.int64)
            for name in set(columns) & codes.keys():
                key = key * (limits.CLASSES + 1) + codes[name]
            picks.append(np.unique(key, return_index=True)[1][: limits.CLASSES + 1])
        if spec.target in codes:
            # A rare class needs a grid as fine as a common one.
            sizes = np.bincount(codes[spec.target] + 1)
            picks.append(np.flatnonzero(rng.random(table.rows) * sizes[codes[spec.target] + 1] < wanted / len(sizes)))
        return PieceSample(sheet.take(np.unique(np.concatenate(picks))), table.rows)

    def tally(
        self, piece: Piece, reading: datasets.Reading, decision: Decision, grids: Grids
    ) -> tuple[Sums, "PackedLabels"]:
        """Return the piece's tallies without their rows, and its labels for the hash."""
        dataset = datasets.assemble(self.loaded, self.columns, self.table(piece), {}, reading=reading)
        context = Context.of(self.loaded, reading.classes)
        output = dataset.saved_outputs[context.reviewed]
        whole = Tally(context.task(output.kind, decision.threshold), dataset.truth.against(output, decision.threshold))

        def detached(tally: Tally) -> Tally:
            return tally.detached(lambda label, scores: grids[label].coarsen(scores))

        segments = {
            codes.columns: {value: detached(whole.take(rows)) for value, rows in codes.members().items()}
            for codes in dataset.slices
        }
        agreement = decisions.agreement(context, context.reviewed, decision, dataset.truth, output)
        sums = Sums(detached(whole) if len(dataset) else None, segments, dataset.dropped, agreement)
        return sums, PackedLabels.of(dataset.truth.actual, dataset.truth.units.count)


@dataclass(frozen=True)
class PackedLabels:
    """A piece's labels, on their way to the hash that needs them in order."""

    actual: bytes
    count: bytes | None

    @classmethod
    def of(cls, actual: Array, count: Array | None) -> "PackedLabels":
        return cls(
            zlib.compress(actual.astype(np.int16).tobytes(), 1),
            None if count is None else zlib.compress(count.tobytes(), 1),
        )

    def unpacked(self) -> Truth:
        count = None if self.count is None else np.frombuffer(zlib.decompress(self.count), float)
        return Truth(np.frombuffer(zlib.decompress(self.actual), np.int16), Units.of(count))
