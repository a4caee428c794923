"""From a plan to a study in one process: read the rows, split them, run each model, and tally its cases."""

import pyarrow as pa

from reportgen.analysis import baseline, preflight
from reportgen.analysis.cases import cases_of
from reportgen.core.cases import Study
from reportgen.core.context import Context
from reportgen.core.folds import FoldScorer
from reportgen.core.label_hash import hash_of_labels
from reportgen.core.prediction import Prediction
from reportgen.core.rows import Rows
from reportgen.inputs import loading
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.further_columns import FurtherColumns
from reportgen.inputs.table import Table
from reportgen.models import splits
from reportgen.models.data import FeatureSource, SplitData
from reportgen.models.parallel import Workers
from reportgen.models.ready import ReadyModel, get_ready
from reportgen.models.splits import Split
from reportgen.planning import Plan
from reportgen.results.comparison import Baseline
from reportgen.stats.sample import ScoreKind


def study(plan: Plan) -> Study:
    """Return every model's cases. All that can be refused is refused before the first fit."""
    loaded = plan.loaded
    model_files = {name: model.files for name, model in plan.fitted.items()}
    fitted_classes = {name: model.labels for name, model in plan.fitted.items()}
    data = loading.load(loaded, plan.columns, fitted_classes, model_files, keep_table=plan.runs_models)
    pa.default_memory_pool().release_unused()
    dataset = data.dataset
    if plan.trains or splits.needs_single_rows(loaded.spec):
        dataset = dataset.expanded(loaded.at("count"))
    split = splits.split_rows(loaded, dataset, plan.trains)
    sets = _sets_of_rows(plan, dataset, split)
    test = next(rows for rows in sets if rows.part == "test")

    context = Context.of(loaded, dataset.classes)
    earlier = None if plan.baseline is None else baseline.comparable(context, plan.baseline)
    preflight.check_slices(context, test.slices, earlier)
    predictions = _predictions(plan, context, dataset, data.table, split, earlier)
    return Study(
        context=context,
        models=[cases_of(context, name, prediction, sets) for name, prediction in predictions.items()],
        baseline=earlier,
        inputs=data.records,
        class_counts={rows.name: rows.truth.class_sizes(dataset.classes) for rows in sets},
        dropped=dataset.dropped | split.dropped,
        test_labels_sha256=hash_of_labels(dataset.classes, [test.truth]),
        findings=dataset.findings,
    )


def _sets_of_rows(plan: Plan, dataset: Dataset, split: Split) -> list[Rows]:
    columns = FurtherColumns(plan.loaded.spec, plan.columns.main, dataset.origin)
    return [
        Rows(
            name=part,
            part=part,
            index=index,
            truth=dataset.truth.take(index),
            slice_codes=[codes.take(index) for codes in dataset.slices],
            time=None if dataset.time is None else dataset.time[index],
            columns=columns,
        )
        for part, index in split.parts.items()
    ]


def _predictions(
    plan: Plan, context: Context, dataset: Dataset, table: Table | None, split: Split, earlier: Baseline | None
) -> dict[str, Prediction]:
    def check(name: str, model: ReadyModel, kind: ScoreKind | None) -> None:
        has_tuning_rows = "validation" in split.parts or ("train" in split.parts and model.has_folds)
        preflight.check_model(context, name, kind, earlier, has_tuning_rows)

    features = None if table is None else FeatureSource(table, plan.columns, dataset)
    workers = Workers(plan.options.jobs, on_cluster=plan.options.dask is not None)
    models = get_ready(SplitData(plan.loaded, dataset, split), features, plan.fitted, plan.options.trust, workers)
    scorers = {}
    for name, model in models.items():
        if model.knows_score_kind:
            check(name, model, model.score_kind)
        scorers[name] = FoldScorer.of(context, name, model.score_kind, dataset.truth) if model.has_folds else None
    predictions = {}
    for name, model in models.items():
        predictions[name] = model.run(scorers[name])
        check(name, model, predictions[name].outputs["test"].kind)  # some models show their kind only by their output
    return predictions
