"""The one path from a spec to results: read, split, predict, analyse."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.analysis import assembly, baseline, decision, folds, gates, pooling, provenance
from reportgen.analysis.evaluation import Context
from reportgen.analysis.tallying import Tallied, tallied
from reportgen.errors import InputError
from reportgen.inputs import columns
from reportgen.inputs import dataset as datasets
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.files import File, one_file, unchanged
from reportgen.inputs.loading import Loader
from reportgen.inputs.table import Table
from reportgen.models import saved, splits
from reportgen.models.bundled import bundled_table
from reportgen.models.description import resolved_spec
from reportgen.models.estimators import Trust
from reportgen.models.parallel import Workers
from reportgen.outputs.archive import read_report
from reportgen.predictions import Predictions
from reportgen.results import Details, Finding, Results
from reportgen.spec.load import LoadedSpec
from reportgen.stats.sample import ScoreKind


@dataclass(frozen=True)
class Options:
    """What the caller decides, and a spec cannot."""

    trust: Trust = field(default_factory=Trust)
    jobs: int | None = None
    dask: str | None = None
    baseline: Path | Details | None = None  # a report, or the snapshot that a later one keeps of it
    guard: Callable[[list[Path]], None] = lambda inputs: None  # told of the input files before they are read


def run(loaded: LoadedSpec, options: Options) -> tuple[Results, list[Path]]:
    """The results, and the files that they came from."""
    with ThreadPoolExecutor(2) as pool, np.errstate(all="ignore"):
        job = Job(loaded, options, pool)
        if options.dask is None:
            return job.local(), job.inputs
        from reportgen.cluster.client import connected

        return job.on_cluster(partial(connected, options.dask, options.jobs)), job.inputs


@dataclass
class Job:
    loaded: LoadedSpec
    options: Options
    pool: Executor
    findings: list[tuple[str | None, Finding]] = field(default_factory=list)

    def __post_init__(self) -> None:
        loaded, spec = self.loaded, self.loaded.spec
        self.spec, self.created = spec, provenance.created()
        self.loader = Loader(spec.read.missing_values, self.pool)
        self.git = self.pool.submit(provenance.git_state, loaded.folder)
        self.inputs = [loaded.path] if loaded.path else []
        self.earlier = self._baseline()
        featured = {name: model for name, model in spec.named_models.items() if not model.has_columns}
        self.saved = {
            name: saved.load(loaded, name, self.options.trust)
            for name, model in featured.items()
            if model.file is not None or (saved.is_fitted(model.estimator) and not model.training_keys)
        }
        self.trains = len(self.saved) < len(featured)
        fitted_on = {name: self.saved[name].feature_names if name in self.saved else None for name in featured}
        self.plan = columns.plan(loaded, bundled_table, fitted_on)
        self.inputs += [file.path for file in [*self.plan.files, *(item.file for item in self.saved.values())] if file]
        self.options.guard(self.inputs)

    def _baseline(self) -> Details | None:
        given = self.options.baseline
        if given is None and self.spec.baseline is not None:
            given = one_file(self.spec.baseline, self.loaded.folder, self.loaded.at("baseline")).path
        if not isinstance(given, Path):
            return given
        self.inputs.append(given)
        file = File.watched(given, given.name)
        stored = read_report(given)
        if not stored.is_intact:
            raise InputError(f"{given} was changed after it was built, so it cannot be a baseline. Use the original.")
        kept = pooling.pooled_baseline(baseline.snapshot(stored.results, self.spec), self.spec.min_slice_rows)
        return kept | {"sha256": file.sha256()}

    def _read(self) -> tuple[Dataset, Table | None]:
        datasets.refuse_oversized_slices(self.loaded, self.plan)
        table = self.loader.table(self.plan.main, "data")
        joined = {name: self.loader.table(own, f"predictions of {name}") for name, own in self.plan.joined.items()}
        fitted_classes = [item.labels for item in self.saved.values()]
        dataset = datasets.assemble(self.loaded, self.plan, table, joined, fitted_classes)
        datasets.refuse_empty(len(dataset), table.sheets[0].name, "all of them are incomplete or have a count of 0")
        for name, item in self.saved.items():
            if item.file:
                self.loader.note(item.file, f"model file of {name}")
        return dataset, table if self.saved or self.trains else None

    def prepare(self, dataset: Dataset, slice_rows: Any) -> None:
        """Everything about gates, costs and the baseline that can be refused before the long work."""
        self.context = Context.of(self.loaded, dataset.words)
        pooling.refuse_identifiers(self.loaded, slice_rows)
        if self.earlier:
            self.earlier = baseline.comparable(self.context, self.earlier, assembly.cost_table(self.context))
        self.checks = gates.resolve(self.context, slice_rows, self.earlier)
        self.findings += [(None, finding) for finding in dataset.findings]

    def check(self, parts: dict[str, Any], name: str, kind: ScoreKind | None) -> str:
        model = self.spec.named_models[name]
        can_refit = name not in self.saved or hasattr(self.saved[name].model, "get_params")
        has_folds = "train" in parts and (self.spec.fold_column is not None if model.has_columns else can_refit)
        decision.check(self.context, name, kind, "validation" in parts or has_folds)
        gates.check_model(self.context, self.checks, name, kind, self.earlier is not None)
        return folds.fold_metric(self.context, name, kind)

    def local(self, on_cluster: bool = False) -> Results:
        dataset, table = self._read()
        pa.default_memory_pool().release_unused()
        if self.trains or splits.needs_single_rows(self.spec):
            dataset = dataset.expanded(self.loaded.at("count"))
        splitter = splits.Splitter(self.loaded, dataset, self.trains)
        parts = splitter.split()
        test = dataset.truth.take(parts["test"])
        slices = [cut.take(parts["test"]) for cut in dataset.slices]
        self.prepare(dataset, {cut.columns: cut.sizes(test.units.count) for cut in slices})
        labels = self.pool.submit(provenance.LabelHash(dataset.words).add, test.actual, test.units.count)
        predictions = self._predict(dataset, table, splitter, Workers(self.options.jobs, on_cluster))
        del table
        dropped = dataset.dropped | ({splits.STRADDLING: splitter.left_out} if splitter.left_out else {})
        models = {
            name: tallied(self.context, name, own, dataset.truth, parts, slices) for name, own in predictions.items()
        }
        counts = {part: dataset.truth.take(rows).class_rows(dataset.words.classes) for part, rows in parts.items()}
        described = {name: own.record for name, own in predictions.items()}
        return self.finish(models, described, counts, dropped, lambda: labels.result().hexdigest())

    def on_cluster(self, connect: Callable[[], Any]) -> Results:
        """Models are fitted on the workers; saved predictions are tallied where they lie."""
        from reportgen.cluster.reduction import Reduction

        if self.saved or self.trains:
            with connect():
                return self.local(on_cluster=True)
        reduction, (name,) = Reduction(self.loaded, self.plan), self.spec.named_models
        with unchanged(self.plan.files), connect() as client:
            survey = reduction.survey(client)
            self.prepare(survey, {cut.columns: dict.fromkeys(cut.sizes(None), math.inf) for cut in survey.slices})
            self.check({}, name, survey.saved[name].kind)
            total = reduction.total(client, self.context, survey)
        pooling.refuse_identifiers(self.loaded, total.slice_rows)
        self.checks = gates.resolve(self.context, total.slice_rows, self.earlier)
        self.loader.entries += reduction.records
        rows = total.model.tallies["test"].confusion.class_rows
        counts = {"test": {label: round(rows[code]) for code, label in enumerate(survey.words.classes)}}
        return self.finish({name: total.model}, {name: total.record}, counts, total.dropped, total.labels.hexdigest)

    def _predict(
        self, dataset: Dataset, table: Table | None, splitter: splits.Splitter, workers: Workers
    ) -> dict[str, Predictions]:
        check = partial(self.check, splitter.parts)
        steps: dict[str, Callable[[], Predictions]] = {}
        for name, output in dataset.saved.items():
            check(name, output.kind)
            steps[name] = partial(self._saved_predictions, name, dataset, splitter)
        if table is None:
            return {name: step() for name, step in steps.items()}
        from reportgen.models import asking, training
        from reportgen.models.runner import Runner

        score = partial(folds.score, self.context, dataset.truth)
        runner = Runner(
            self.loaded, dataset, table, self.plan.features, splitter, self.options.trust, workers, check, score
        )
        for name in self.spec.named_models:
            if name in self.saved:
                steps[name] = asking.plan(runner, name, self.saved[name], self.plan.fitted_columns.get(name))
            elif name not in steps:
                steps[name] = training.plan(runner, name)
        predictions = {name: steps[name]() for name in self.spec.named_models}
        self.findings += runner.findings
        return predictions

    def _saved_predictions(self, name: str, dataset: Dataset, splitter: splits.Splitter) -> Predictions:
        output, folded = dataset.saved[name], None
        parts = {part: output.take(rows) for part, rows in splitter.parts.items()}
        if "train" in parts and parts["train"].gaps.any():
            del parts["train"]
        if dataset.fold is not None:
            folded = folds.saved_folds(self.context, dataset.truth, name, output, *splitter.folds())
        return Predictions(parts, {"source": "saved predictions"}, folded)

    def finish(
        self,
        models: dict[str, Tallied],
        described: Details,
        counts: Details,
        dropped: dict[str, int],
        labels: Callable[[], str],
    ) -> Results:
        kept = sum(sum(rows.values()) for rows in counts.values())
        self.findings += [(None, finding) for finding in datasets.dropped_finding(dropped, kept)]
        libraries = [library for record in described.values() for library in record.pop("libraries", ())]

        def record() -> Details:
            return {
                "created": self.created,
                "spec": resolved_spec(self.spec, self.trains),
                "inputs": self.loader.record(),
                "test_labels_sha256": labels(),
                "rows_dropped": dropped,
                "class_counts": counts,
                "seeds": {
                    "models": self.spec.seed,
                    "split": splits.split_seed(self.spec),
                    "folds": splits.fold_seed(self.spec),
                },
                "models": described,
                "versions": provenance.versions(bool(libraries) or len(counts) > 1, libraries),
                "git": self.git.result(),
            }

        return assembly.assemble(self.context, models, self.findings, self.checks, self.earlier, record, self.pool)
