"""A study of saved predictions on a cluster: one pass to learn the labels and the scores' spread, and one to tally."""

import math
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen.analysis import baseline, decisions, preflight
from reportgen.analysis.agreement import threshold_in_use
from reportgen.analysis.gates import checks
from reportgen.cluster import partitions
from reportgen.cluster.client import connected
from reportgen.cluster.grid import Grids, error_bound, grids_for
from reportgen.cluster.partitions import PieceReader, Sums
from reportgen.cluster.pieces import Piece, pieces_of
from reportgen.core.cases import Decision, ModelCases, Study, SummedCase
from reportgen.core.context import Context
from reportgen.core.label_hash import hash_of_labels
from reportgen.core.prediction import Prediction
from reportgen.core.segments import Segment, slice_of, values_of
from reportgen.errors import InputError
from reportgen.inputs.assembly import assemble
from reportgen.inputs.dataset import Dataset, refuse_empty
from reportgen.inputs.files import File, unchanged
from reportgen.inputs.loading import input_record
from reportgen.inputs.table import Table
from reportgen.planning import Plan
from reportgen.progress import tracked
from reportgen.results.provenance import InputRecord, ModelRecord
from reportgen.stats.tally import RowsTally, SummedTally

if TYPE_CHECKING:
    from distributed import Client, Future

SAMPLE_ROWS = 150_000
MOST_ERROR = 1e-5
_FIRST_CELLS, _MOST_CELLS = 300_000, 5_000_000
_MERGED_AT_ONCE = 3


@dataclass(frozen=True)
class _Survey:
    """A sample that has every label and slice value in it, which settles how each piece is read; and the files."""

    sample: Dataset
    records: list[InputRecord]


@dataclass(frozen=True)
class _Total:
    """All the pieces added up, on these grids of scores."""

    sums: Sums
    whole: SummedTally
    labels_sha256: str
    grids: Grids


def study(plan: Plan, address: str) -> Study:
    """Return the one model's case, tallied where the data lies and added up."""
    loaded, pieces = plan.loaded, pieces_of(plan.loaded, plan.columns)
    reader = PieceReader.of(loaded, plan.columns)
    with unchanged(plan.columns.files), connected(address, plan.options.jobs) as client:
        survey = _survey(client, reader, pieces)
        sample, context = survey.sample, Context.of(loaded, survey.sample.classes)
        output = sample.saved_outputs[context.reviewed]
        earlier = None if plan.baseline is None else baseline.comparable(context, plan.baseline)
        sample_slices = [slice_of(codes.columns, codes.sizes(sample.truth.units.count)) for codes in sample.slices]
        checks.refuse_unknown_names(context, sample_slices, earlier)
        preflight.check_model(context, context.reviewed, output.kind, earlier, has_tuning_rows=False)
        decision = decisions.without_rule(loaded.spec.named_models[context.reviewed].threshold, output)
        total = _tally_finely_enough(client, reader, pieces, context, sample, decision)
    model = _model_cases(context, sample, decision, total, len(pieces))
    preflight.check_slices(context, model.test.slices, earlier)
    class_rows = total.whole.confusion.class_rows
    return Study(
        context=context,
        models=[model],
        baseline=earlier,
        inputs=survey.records,
        class_counts={"test": {label: round(class_rows[code]) for code, label in enumerate(context.classes.names)}},
        dropped=total.sums.dropped,
        test_labels_sha256=total.labels_sha256,
        findings=sample.findings,
    )


def _survey(client: "Client", reader: PieceReader, pieces: list[Piece]) -> _Survey:
    futures = client.map(reader.survey, pieces, sample_rows=SAMPLE_ROWS, pure=False)
    samples = [future.result() for future in tracked(futures, "Surveying", len(futures))]
    by_file: dict[File, list[partitions.PieceSample]] = {}
    for piece, sample in zip(pieces, samples, strict=True):
        by_file.setdefault(piece.file, []).append(sample)
    hashes = client.gather([client.submit(file.sha256, pure=False) for file in by_file])
    records = [
        input_record(parts[0].sheet, "data", sum(part.rows for part in parts), sha256)
        for parts, sha256 in zip(by_file.values(), hashes, strict=True)
    ]
    table = Table([sample.sheet for sample in samples], reader.loaded.spec.read.missing_values)
    refuse_empty(table.rows, pieces[0].file.name)
    return _Survey(assemble(reader.loaded, reader.columns, table, {}), records)


def _tally_finely_enough(
    client: "Client", reader: PieceReader, pieces: list[Piece], context: Context, sample: Dataset, decision: Decision
) -> _Total:
    """Tally on finer and finer grids until their error is under the bound."""
    output = sample.saved_outputs[context.reviewed]
    sampled = RowsTally(context.task(output.kind), sample.truth.against(output, decision.threshold))
    cells = _FIRST_CELLS
    while True:
        total = _tally(client, reader, pieces, sample, decision, grids_for(sampled, cells, decision.threshold))
        bound = error_bound(total.whole, total.grids)
        if bound <= MOST_ERROR:
            return total
        cells *= math.ceil(1.3 * bound / MOST_ERROR)
        if cells > _MOST_CELLS:
            raise InputError(
                f"These scores cannot be put on a bounded grid with an error under {MOST_ERROR:g} (it would be "
                f"{bound:.1g}). Round them and aggregate with `count`, or build without --dask."
            )


def _tally(
    client: "Client", reader: PieceReader, pieces: list[Piece], sample: Dataset, decision: Decision, grids: Grids
) -> _Total:
    import dask

    # As tasks of the graph, these can be remade if the worker that holds them dies.
    shared_reader, *shared = (dask.delayed(item, traverse=False) for item in (reader, sample.reading, decision, grids))
    tally_piece = dask.delayed(PieceReader.tally, nout=2)
    tallied = [tally_piece(shared_reader, dask.delayed(piece, traverse=False), *shared) for piece in pieces]
    level = [sums for sums, _ in tallied]
    while len(level) > 1:
        groups = (level[start : start + _MERGED_AT_ONCE] for start in range(0, len(level), _MERGED_AT_ONCE))
        level = [dask.delayed(partitions.added)(group) for group in groups]
    with warnings.catch_warnings(action="ignore"):  # Dask finds the grids a large thing to send
        summed, *packed_labels = client.compute([level[0], *(labels for _, labels in tallied)])
    runs = (_released(future).unpacked() for future in tracked(packed_labels, "Tallying", len(packed_labels)))
    labels_sha256 = hash_of_labels(sample.classes, runs)
    sums: Sums = summed.result()
    has_weight = sums.whole is not None and sums.whole.confusion.total > 0
    refuse_empty(has_weight, pieces[0].file.name, "none is complete and has weight")
    assert sums.whole is not None
    return _Total(sums, sums.whole, labels_sha256, grids)


def _released(future: "Future[partitions.PackedLabels]") -> partitions.PackedLabels:
    """Return a task's result, and free the worker's copy."""
    result = future.result()
    future.release()
    return result


def _model_cases(context: Context, sample: Dataset, decision: Decision, total: _Total, pieces: int) -> ModelCases:
    output, sums = sample.saved_outputs[context.reviewed], total.sums
    task = context.task(output.kind, threshold_in_use(decision, output, sums.agreement))
    slices = []
    segment_tallies: dict[Segment, SummedTally] = {}
    for codes in sample.slices:
        tallies = sums.segments[codes.columns]
        in_order = [value for value in dict.fromkeys([*codes.values, *sorted(tallies)]) if value in tallies]
        slices.append(slice_of(codes.columns, {value: tallies[value].confusion.rows for value in in_order}))
        segment_tallies |= {item: tallies[values_of(item)].for_task(task) for item in slices[-1].segments}
    record: ModelRecord = {"source": "saved predictions", "partitions": pieces}
    if total.grids:
        record["ranking_error_bound"] = error_bound(total.whole, total.grids)
    if total.grids and slices:
        record["slice_ranking_error_bound"] = max(error_bound(tally, total.grids) for tally in segment_tallies.values())
    case = SummedCase(context.reviewed, "test", "test", total.whole.for_task(task), slices, segment_tallies)
    prediction = Prediction(outputs={}, record=record, libraries=frozenset({"dask"}))
    return ModelCases(context.reviewed, prediction, decision, sums.agreement, [case])
