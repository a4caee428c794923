"""Saved predictions on a cluster: one pass to learn the labels and the scores' spread, and one to tally."""

import math
import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

from reportgen.analysis import decision
from reportgen.analysis.evaluation import Context
from reportgen.analysis.provenance import LabelHash
from reportgen.analysis.tallying import Sliced, Tallied
from reportgen.cluster import partitions
from reportgen.cluster.grid import Grid
from reportgen.cluster.partitions import Sums
from reportgen.errors import InputError
from reportgen.inputs import dataset as datasets
from reportgen.inputs.columns import Plan
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.table import Table
from reportgen.progress import tracked
from reportgen.results import Details
from reportgen.spec.load import LoadedSpec
from reportgen.stats.tally import Tally

SAMPLE_ROWS = 150_000
MOST_ERROR = 1e-5
_FIRST_CELLS, _MOST_CELLS = 300_000, 5_000_000
_MERGED_AT_ONCE = 3


@dataclass(frozen=True)
class Total:
    model: Tallied
    record: Details
    slice_rows: dict[tuple[str, ...], dict[str, float]]
    dropped: dict[str, int]
    labels: LabelHash


class Reduction:
    def __init__(self, loaded: LoadedSpec, plan: Plan) -> None:
        self._loaded, self._reader = loaded, partitions.Reader.of(loaded, plan)
        self._pieces = partitions.pieces(loaded, plan)
        self.records: list[Details] = []

    def survey(self, client: Any) -> Dataset:
        """The sample is read as any table is, which settles the classes and the slices for every piece."""
        files = list(dict.fromkeys(piece.file for piece in self._pieces))
        futures = client.map(self._reader.survey, self._pieces, sample_rows=SAMPLE_ROWS, pure=False)
        surveys = [future.result() for future in tracked(futures, "Surveying", len(futures))]
        hashes = client.gather([client.submit(file.sha256, pure=False) for file in files])
        records = {
            file: {"name": file.name, "role": "data", "rows": 0, "sha256": sha}
            for file, sha in zip(files, hashes, strict=True)
        }
        for piece, (sheet, rows) in zip(self._pieces, surveys, strict=True):
            records[piece.file] |= {"rows": records[piece.file]["rows"] + rows, **sheet.record}
        self.records = list(records.values())
        table = Table([sheet for sheet, _ in surveys], self._loaded.spec.read.missing_values)
        datasets.refuse_empty(table.rows, files[0].name)
        return datasets.assemble(self._loaded, self._reader.plan, table, {})

    def _pass(self, client: Any, survey: Dataset, grids: dict[int, Grid]) -> tuple[Sums, LabelHash]:
        import dask

        # As tasks of the graph, these can be remade if the worker that holds them dies.
        reader, reading, shared = (dask.delayed(item, traverse=False) for item in (self._reader, survey.reading, grids))
        work = dask.delayed(partitions.Reader.tally, nout=2)
        outputs = [work(reader, dask.delayed(piece, traverse=False), reading, shared) for piece in self._pieces]
        level = [sums for sums, _ in outputs]
        while len(level) > 1:
            groups = (level[start : start + _MERGED_AT_ONCE] for start in range(0, len(level), _MERGED_AT_ONCE))
            level = [dask.delayed(partitions.added)(group) for group in groups]
        with warnings.catch_warnings(action="ignore"):  # Dask finds the grids a large thing to send
            total, *packed = client.compute([level[0], *(labels for _, labels in outputs)])
        labels = LabelHash(survey.words)
        for future in tracked(packed, "Tallying", len(packed)):
            labels.add(*future.result().unpacked())
            future.release()
        return total.result(), labels

    def total(self, client: Any, context: Context, survey: Dataset) -> Total:
        ((name, output),) = survey.saved.items()
        decided = decision.plain_decision(context.spec.named_models[name].threshold, output)
        sample = context.tally(survey.truth, output, decided.threshold)
        fixed = [step / 1000 for step in range(1001)] + [decided.threshold or 0.0]  # counts at these stay exact
        cells = _FIRST_CELLS
        while True:
            grids = {label: Grid.of(sample.ranking(label), cells, fixed) for label in sample.ranked_labels}
            sums, labels = self._pass(client, survey, grids)
            whole = sums.tallies.get(None)
            datasets.refuse_empty(
                whole is not None and whole.confusion.total > 0,
                self.records[0]["name"],
                "none is complete and has weight",
            )
            assert whole is not None
            bound = _bound(whole, grids)
            if bound <= MOST_ERROR:
                break
            cells *= math.ceil(1.3 * bound / MOST_ERROR)
            if cells > _MOST_CELLS:
                raise InputError(
                    f"These scores cannot be put on a bounded grid with an error under {MOST_ERROR:g} (it would be "
                    f"{bound:.1g}). Round them and aggregate with `count`, or build without --dask."
                )
        return _total(context, survey, sums, decided, labels, grids, len(self._pieces))


def _bound(tally: Tally, grids: dict[int, Grid]) -> float:
    """Over every class's ROC AUC and average precision."""
    pairs = [(grid, tally.ranking(label)) for label, grid in grids.items() if label >= 0]
    if tally.task.positive is not None:
        pairs += [(Grid(-grid.edges[::-1]), ranking.flipped()) for grid, ranking in pairs]
    return max((bound for grid, ranking in pairs for bound in grid.error_bounds(ranking).values()), default=0.0)


def _merged(tallies: dict[str, Tally], values: list[str]) -> Tally:
    return tallies[values[0]] if len(values) == 1 else Tally.merged([tallies[value] for value in values])


def _total(
    context: Context,
    survey: Dataset,
    sums: Sums,
    decided: decision.Decision,
    labels: LabelHash,
    grids: dict[int, Grid],
    pieces: int,
) -> Total:
    whole, (output,) = sums.tallies[None], survey.saved.values()
    threshold = decision.reported_threshold(decided, output, sums.disagreements)
    by_slice: dict[str, dict[str, Tally]] = {}
    for key, tally in sums.tallies.items():
        tally.task = context.task(output.kind, threshold)
        if key:
            by_slice.setdefault(key[0], {})[key[1]] = tally
    for cut in survey.slices:
        found = by_slice[cut.name]
        by_slice[cut.name] = {value: found[value] for value in [*cut.values, *sorted(found)] if value in found}
    sliced = [
        Sliced(name, {value: tally.confusion.rows for value, tally in tallies.items()}, partial(_merged, tallies))
        for name, tallies in by_slice.items()
    ]
    model = Tallied({"test": whole}, threshold, decided.details, lambda: sliced)
    model.findings += decision.disagreement_finding(sums.disagreements, whole.confusion.rows, decided.threshold)
    record: Details = {"source": "saved predictions", "partitions": pieces, "libraries": ["dask"]}
    if grids:
        record["ranking_error_bound"] = _bound(whole, grids)
        if survey.slices:
            record["slice_ranking_error_bound"] = max(
                _bound(tally, grids) for key, tally in sums.tallies.items() if key
            )
    rows = {
        cut.columns: {value: float(tally.confusion.rows) for value, tally in by_slice[cut.name].items()}
        for cut in survey.slices
    }
    return Total(model, record, rows, sums.dropped, labels)
