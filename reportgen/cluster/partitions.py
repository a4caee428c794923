"""What a worker does with one piece of the data: survey it, then reduce it to tallies that add up."""

import contextlib
import zlib
from dataclasses import dataclass, replace

import numpy as np

from reportgen import limits
from reportgen.analysis import decision
from reportgen.analysis.evaluation import Context
from reportgen.cluster.grid import Grid
from reportgen.errors import InputError, listed
from reportgen.inputs import dataset as datasets
from reportgen.inputs.columns import Plan, Selection
from reportgen.inputs.files import PARQUET, File, open_source, readable
from reportgen.inputs.formats import Parquet
from reportgen.inputs.source import Sheet
from reportgen.inputs.table import Table, TooManyValues
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import Array
from reportgen.stats.tally import Tally

_PIECE_ROWS = 1_000_000
_LARGEST_UNSPLIT_BYTES = 2_000_000_000
Key = tuple[str, str] | None  # a slice and one of its values; None is all rows


@dataclass(frozen=True)
class Piece:
    file: File
    row_groups: tuple[int, ...] | None
    share: float  # of all the bytes


def pieces(loaded: LoadedSpec, plan: Plan) -> list[Piece]:
    """Files, and runs of a Parquet file's row groups. What needs all rows at once is refused first."""
    spec, (model, *others) = loaded.spec, loaded.spec.named_models.values()
    needs_all_rows = {
        "models": others,
        "group": spec.group,
        "split": spec.split,
        "cross_validation": spec.cross_validation,
        "data: {train, validation, test}": "" not in spec.sources,
        "a model's own data": model.data is not None,
        "a threshold rule": model.rule,
        "a table in memory": not plan.files,
        "roc_auc_ovo": any(gate.metric == "roc_auc_ovo" for gate in spec.gates),
    }
    if refused := [name for name, used in needs_all_rows.items() if used]:
        raise InputError(
            f"{loaded.at()}: with --dask, saved predictions are tallied part by part, which rules out "
            f"{listed(refused)}. Remove that, or build without --dask."
        )
    sizes, found = [file.path.stat().st_size for file in plan.files], []
    for item, file, size in zip(plan.main.opened, plan.files, sizes, strict=True):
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


@dataclass
class Sums:
    tallies: dict[Key, Tally]
    dropped: dict[str, int]
    disagreements: int


def added(parts: list[Sums]) -> Sums:
    keys = dict.fromkeys(key for part in parts for key in part.tallies)
    reasons = dict.fromkeys(reason for part in parts for reason in part.dropped)
    return Sums(
        {key: Tally.merged([part.tallies[key] for part in parts if key in part.tallies]) for key in keys},
        {reason: sum(part.dropped.get(reason, 0) for part in parts) for reason in reasons},
        sum(part.disagreements for part in parts),
    )


@dataclass(frozen=True)
class Reader:
    """The little of a plan that a worker needs."""

    loaded: LoadedSpec
    plan: Plan

    @classmethod
    def of(cls, loaded: LoadedSpec, plan: Plan) -> "Reader":
        return cls(loaded, replace(plan, main=Selection([], plan.main.kinds)))

    def table(self, piece: Piece) -> Table:
        read, kinds, file = self.loaded.spec.read, self.plan.main.kinds, piece.file
        if not file.path.exists():
            raise InputError(f"A Dask worker cannot see {file.name}. Every worker needs the data at the same path.")
        with readable(file.name):
            source = (
                Parquet(file.path, file.name, piece.row_groups)
                if file.suffix in PARQUET
                else open_source(file, read, list(kinds))
            )
        return Table.load([source], kinds, read.missing_values)

    def survey(self, piece: Piece, sample_rows: int) -> tuple[Sheet, int]:
        """A sample that has every label, slice value and extreme of the piece in it; and the piece's size."""
        table, spec = self.table(piece), self.loaded.spec
        (sheet,), wanted = table.sheets, int(sample_rows * piece.share) + 1
        rng, codes = np.random.default_rng(spec.seed), {}
        picks = [np.arange(table.rows) if table.rows <= wanted else rng.choice(table.rows, wanted, replace=False)]
        for name, kind in self.plan.main.kinds.items():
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
        return sheet.take(np.unique(np.concatenate(picks))), table.rows

    def tally(self, piece: Piece, reading: datasets.Reading, grids: dict[int, Grid]) -> tuple[Sums, "PackedLabels"]:
        dataset = datasets.assemble(self.loaded, self.plan, self.table(piece), {}, reading=reading)
        ((name, output),) = dataset.saved.items()
        decided = decision.plain_decision(self.loaded.spec.named_models[name].threshold, output)
        whole = Context.of(self.loaded, reading.words).tally(dataset.truth, output, decided.threshold)

        def detached(tally: Tally) -> Tally:
            return tally.detached(lambda label, scores: grids[label].coarsen(scores))

        tallies: dict[Key, Tally] = {None: detached(whole)} if len(dataset) else {}
        for cut in dataset.slices:
            tallies |= {(cut.name, value): detached(whole.take(rows)) for value, rows in cut.members().items()}
        sums = Sums(tallies, dataset.dropped, decision.disagreement(output, decided.threshold, reading.words.positive))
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

    def unpacked(self) -> tuple[Array, Array | None]:
        count = None if self.count is None else np.frombuffer(zlib.decompress(self.count), float)
        return np.frombuffer(zlib.decompress(self.actual), np.int16), count
