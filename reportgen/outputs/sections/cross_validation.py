"""Folds, the grid, and training rows against test rows."""

from dataclasses import dataclass
from typing import Literal

from reportgen.outputs.fold_charts import described_params, fold_charts, shown_candidates
from reportgen.outputs.sections.base import Section, Unavailable
from reportgen.outputs.view import View
from reportgen.results.cross_validation import CandidateResult, CrossValidationResult, FoldResult
from reportgen.results.estimates import Evaluation, RowCount
from reportgen.stats.metrics import BRIEF, METRICS
from reportgen.wording import counted, in_sentence, number

_TITLE = "Cross-validation"
_MOST_FOLD_COLUMNS = 10
_MOST_FOLD_ROWS = 30
_PARTS: dict[Literal["train", "validation", "test"], str] = {
    "train": "training",
    "validation": "validation",
    "test": "test",
}
Standing = Literal["chosen", "left out", "within noise", "worse"]


@dataclass(frozen=True)
class CandidateRow:
    """One candidate of a grid, numbered from 1, and how it stands against the best."""

    number: int
    params: str
    standing: Standing
    result: CandidateResult


@dataclass(frozen=True)
class FoldTables:
    """One model's cross-validation. Without a grid it has no `candidates`, and with many folds no `fold_columns`."""

    model: str
    reading: str
    result: CrossValidationResult
    candidates: list[CandidateRow]
    fold_columns: list[str]
    folds: list[FoldResult]


@dataclass(frozen=True)
class CrossValidationSection(Section):
    """`parts` has the evaluation on training, validation and test rows, and `resampled` is model: class: rows."""

    is_of_one_model = False
    models: list[FoldTables]
    parts: dict[str, Evaluation]
    part_metrics: list[str]
    resampled: dict[str, dict[str, RowCount]]


def section(view: View) -> CrossValidationSection | Unavailable:
    """Return each model's folds, with charts of the first, and the model under review on each part of the rows."""
    models = view.results["models"]
    tables = [_tables(name, model["cross_validation"]) for name, model in models.items() if "cross_validation" in model]
    parts = {name: view.model[part] for part, name in _PARTS.items() if part in view.model}
    if tables:
        first = tables[0]
        title, charts = _TITLE, fold_charts(first.result, view.is_binary)
        reading = f"{first.model}: {first.reading}" if view.has_rivals else first.reading
    elif len(parts) > 1:
        title, charts = "Other rows", []
        reading = "A model that does much better on the rows it was tuned on has learnt their noise."
    else:
        return Unavailable(
            _TITLE, "To cross-validate, train an `estimator` here, or name saved folds in `cross_validation.column`."
        )
    part_metrics = [name for name in BRIEF if name in view.test["metrics"]]
    if view.is_binary:
        part_metrics.remove("f1_macro")
    resampled = {name: model["resampled"] for name, model in models.items() if "resampled" in model}
    return CrossValidationSection(title, reading, tables, parts, part_metrics, resampled, charts=charts)


def _tables(model: str, result: CrossValidationResult) -> FoldTables:
    has_grid, folds = len(result["candidates"]) > 1, result["folds"]
    return FoldTables(
        model,
        _reading(result),
        result,
        candidates=[_candidate_row(result, index) for index in shown_candidates(result)] if has_grid else [],
        fold_columns=[fold["name"] for fold in folds] if len(folds) <= _MOST_FOLD_COLUMNS else [],
        folds=folds[:_MOST_FOLD_ROWS],
    )


def _candidate_row(result: CrossValidationResult, index: int) -> CandidateRow:
    candidate = result["candidates"][index]
    standing: Standing
    if index == result["chosen"]:
        standing = "chosen"
    elif candidate["mean"] is None:
        standing = "left out"
    else:
        standing = "within noise" if candidate["within_noise"] else "worse"
    return CandidateRow(index + 1, described_params(candidate["params"]), standing, candidate)


def _reading(result: CrossValidationResult) -> str:
    metric, candidates = METRICS[result["metric"]], result["candidates"]
    chosen = candidates[result["chosen"]]
    if chosen["mean"] is None:
        return f"Over {result['scheme']} there is no mean, because {chosen['reason']}."
    scores = [score or 0 for score in chosen["scores"]]
    mean, least, most = (number(value, metric.percent) for value in (chosen["mean"], min(scores), max(scores)))
    spread = f"Over {result['scheme']}, {in_sentence(metric.label)} averages {mean} and runs from {least} to {most}."
    if len(candidates) == 1:
        return spread
    alike = sum(candidate.get("within_noise", False) for candidate in candidates) - 1  # less the chosen one
    if alike:
        others = f"{counted(alike, 'other')} {'is' if alike == 1 else 'are'} no different within noise"
    else:
        others = "every other is clearly worse"
    return (
        f"{spread} Of {len(candidates):,} candidates, {described_params(chosen['params'])} did best and was refitted "
        f"on all training rows; {others}."
    )
