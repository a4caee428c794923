"""What a worker does with one piece of the data: survey it, then reduce it to tallies that add up."""

import operator
import zlib
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from reportgen.analysis.agreement import agreement_of
from reportgen.cluster.grid import Grids
from reportgen.cluster.pieces import Piece
from reportgen.cluster.sampling import sample_of
from reportgen.core.cases import Agreement, Decision
from reportgen.core.context import Context
from reportgen.core.rows import Truth
from reportgen.errors import InputError
from reportgen.inputs.assembly import assemble
from reportgen.inputs.columns import ColumnChoice, Selection
from reportgen.inputs.dataset import Reading
from reportgen.inputs.files import PARQUET, open_source, readable
from reportgen.inputs.formats.parquet import Parquet
from reportgen.inputs.sheet import Sheet
from reportgen.inputs.table import Table
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import Array, Units
from reportgen.stats.tally import RowsTally, SummedTally


@dataclass(frozen=True)
class PieceSample:
    """Some rows of a piece, among them every label, slice value and extreme; and the number of all its `rows`."""

    sheet: Sheet
    rows: int


@dataclass(frozen=True)
class Sums:
    """The tallies of one piece or of several. `segments` is by a slice's columns, then by the values of them."""

    whole: SummedTally | None  # None if no row is left
    segments: dict[tuple[str, ...], dict[tuple[str, ...], SummedTally]]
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
            value: SummedTally.merged([tallies[value] for tallies in by_part if value in tallies]) for value in values
        }
    reasons = dict.fromkeys(reason for part in parts for reason in part.dropped)
    return Sums(
        SummedTally.merged(wholes) if wholes else None,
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
        """Return the columns in use of one piece."""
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
        """Return the piece's part of a sample of about `sample_rows` rows in all."""
        table = self.table(piece)
        rows = sample_of(table, self.columns.main.kinds, self.loaded.spec, int(sample_rows * piece.share) + 1)
        return PieceSample(table.sheets[0].take(rows), table.rows)

    def tally(self, piece: Piece, reading: Reading, decision: Decision, grids: Grids) -> tuple[Sums, "PackedLabels"]:
        """Return the piece's tallies without their rows, and its labels for the hash."""
        dataset = assemble(self.loaded, self.columns, self.table(piece), {}, reading=reading)
        context = Context.of(self.loaded, reading.classes)
        output = dataset.saved_outputs[context.reviewed]
        whole = RowsTally(
            context.task(output.kind, decision.threshold), dataset.truth.against(output, decision.threshold)
        )

        def detached(tally: RowsTally) -> SummedTally:
            return tally.detached(lambda label, scores: grids[label].coarsen(scores))

        segments = {
            codes.columns: {value: detached(whole.take(rows)) for value, rows in codes.members().items()}
            for codes in dataset.slices
        }
        agreement = agreement_of(context, context.reviewed, decision, dataset.truth, output)
        sums = Sums(detached(whole) if len(dataset) else None, segments, dataset.dropped, agreement)
        return sums, PackedLabels.of(dataset.truth.actual, dataset.truth.units.count)


@dataclass(frozen=True)
class PackedLabels:
    """A piece's labels, on their way to the hash that needs them in order."""

    actual: bytes
    count: bytes | None

    @classmethod
    def of(cls, actual: Array, count: Array | None) -> "PackedLabels":
        """Return the labels and counts compressed."""
        return cls(
            zlib.compress(actual.astype(np.int16).tobytes(), 1),
            None if count is None else zlib.compress(count.tobytes(), 1),
        )

    def unpacked(self) -> Truth:
        """Return the labels and counts as they were."""
        count = None if self.count is None else np.frombuffer(zlib.decompress(self.count), float)
        return Truth(np.frombuffer(zlib.decompress(self.actual), np.int16), Units.of(count))
