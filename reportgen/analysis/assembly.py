"""Put the results together from each model's tallies."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

from reportgen.analysis import baseline, comparison, findings, folds, gates, pooling
from reportgen.analysis.curves import curves_of
from reportgen.analysis.evaluation import Context, whole_if_possible
from reportgen.analysis.slices import SliceAnalysis
from reportgen.analysis.tallying import Tallied
from reportgen.analysis.verdict import verdict
from reportgen.progress import tracked
from reportgen.results import FORMAT, Details, Evaluation, Finding, Model, Results
from reportgen.stats.metrics import class_metrics, overall_metrics
from reportgen.stats.tally import Tally

_THREADED_ROWS = 20_000  # below this, threads only wait for each other


def cost_table(context: Context) -> dict[str, dict[str, float]] | None:
    table: dict[str, dict[str, float]] = {}
    for (actual, predicted), cost in sorted((context.base.costs or {}).items()):
        table.setdefault(context.words.classes[actual], {})[context.words.classes[predicted]] = cost
    return table or None


def _warm(tally: Tally, pool: Executor) -> None:
    """The long passes over a large sample are independent, and NumPy lets them run side by side."""
    task = tally.task
    if task.kind is None or tally.sample is None or len(tally.sample) < _THREADED_ROWS:
        return
    means = [
        metric for metric in overall_metrics(task) if metric.name in ("log_loss", "brier") or metric.name[:4] == "top_"
    ]
    first = pool.submit(lambda: (tally.confusion, [metric.overall(tally) for metric in means]))
    if task.positive is None:
        second: Any = pool.submit(lambda: (first.result(), tally.calibration))
        _ = tally.class_areas
    else:
        tally.ranking(task.positive)
        second = pool.submit(lambda: (first.result(), tally.area("average_precision", 1 - (task.positive or 0))))
        for metric in class_metrics(task):
            assert metric.per_class
            metric.per_class(tally, task.positive)
    second.result()


def _model(
    context: Context, name: str, tallied: Tallied, checks: list[gates.Check], pool: Executor
) -> tuple[Model, list[Finding], Model]:
    """Return the model's results, its findings, and its results as the gates see them: before pooling."""
    evaluations = {}
    for part, tally in tallied.tallies.items():
        _warm(tally, pool)
        evaluations[part] = context.evaluation(tally)
    test = tallied.tallies["test"]
    model: Model = {
        "threshold": tallied.threshold,
        "decision": tallied.decision,
        "score_kind": test.task.kind,
        **evaluations,  # type: ignore[typeddict-item]
        "slices": {},
        "curves": curves_of(context, test),
    }
    if tallied.resampled:
        model["resampled"] = {label: whole_if_possible(rows) for label, rows in tallied.resampled.items()}
    if tallied.cross_validation:
        model["cross_validation"] = tallied.cross_validation
    found = [*findings.of_model(context, model["test"], context.spec.named_models[name].resample), *tallied.findings]
    found += findings.costly_threshold(model)
    if "train" in tallied.tallies:
        found += folds.overfit(tallied.tallies["train"], test, context)
    analysis, least_rows = SliceAnalysis(context), context.loaded.least_slice_rows
    unpooled: dict[str, dict[str, Evaluation]] = {}
    for sliced in tallied.slices():
        pooled = pooling.pooled_values(sliced.sizes, least_rows)
        is_pooled = set(pooled).__contains__
        shown = {value: [value] for value in sliced.sizes if not is_pooled(value)}
        if pooled:
            shown[pooling.OTHER] = pooled
        is_large = test.sample is not None and len(test.sample) > _THREADED_ROWS * len(shown)
        examine = partial(analysis.examine, sliced, least_rows=least_rows)
        examined: Any = (pool.map if is_large else map)(examine, shown.values())
        analysis.add(sliced.name, zip(shown, tracked(examined, f"Slicing by {sliced.name}", len(shown)), strict=True))
        gated = {value for check in checks if check.column == sliced.name for value in check.values}
        unpooled[sliced.name] = analysis.evaluations[sliced.name] | {
            value: analysis.examine(sliced, [value], least_rows=1)[0] for value in pooled if value in gated
        }
    found += analysis.into(model)
    return model, found, model | {"slices": unpooled}


def assemble(
    context: Context,
    models: Mapping[str, Tallied],
    found: list[tuple[str | None, Finding]],
    checks: list[gates.Check],
    earlier: Details | None,
    provenance: Callable[[], Details],
    pool: Executor,
) -> Results:
    """`found` has the findings so far, each with the model that it is about, if any."""
    spec, words = context.spec, context.words
    evaluated = {name: _model(context, name, tallied, checks, pool) for name, tallied in models.items()}
    reviewed = next(iter(models))
    test = evaluated[reviewed][0]["test"]
    results: Results = {
        "format": FORMAT,
        "title": spec.title or f"Predicting {spec.target}",
        "about": spec.about.model_dump(exclude_none=True) if spec.about else {},
        "confidence": spec.confidence,
        "classes": words.classes,
        "display_names": words.display,
        "positive": None if words.positive is None else words.classes[words.positive],
        "verdict": [],
        "majority": findings.majority(test),
        "models": {name: model for name, (model, _, _) in evaluated.items()},
        "comparisons": {},
        "comparison_details": {},
        "findings": [],
        "gates": [],
        "provenance": provenance(),
    }
    if costs := cost_table(context):
        results["costs"] = costs
    tallies = {name: tallied.tallies["test"] for name, tallied in models.items()}
    comparison.compare(context, tallies, {name: tallied.folded for name, tallied in models.items()}, results)
    general = [*findings.of_data(context, test), *(baseline.compare(earlier, results) if earlier else ())]
    every = [
        *((name, item) for name, (_, own, _) in evaluated.items() for item in own),
        *found,
        *((None, item) for item in general),
    ]
    every.sort(key=lambda pair: (pair[0] not in (None, reviewed), pair[1]["severity"] != "warning"))
    distinct = {(name, item["text"]): item for name, item in every}
    results["findings"] = [
        {**item, "text": context.about(name, item["text"]), "model": name} for (name, _), item in distinct.items()
    ]
    unpooled = results | {"models": {name: model for name, (_, _, model) in evaluated.items()}}
    results["gates"] = [gates.judge(check, unpooled) for check in checks]
    results["verdict"] = verdict(results)
    return results
