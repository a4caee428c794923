"""Folds, the grid, and training rows against test rows."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from reportgen.outputs.fold_charts import described_params, fold_charts, shown_candidates
from reportgen.outputs.sections.base import Section, Unavailable
from reportgen.outputs.view import View
from reportgen.results.cross_validation import CandidateResult, CrossValidationResult, FoldResult
from reportgen.results.estimates import Evaluation, RowCount
from reportgen.stats.metrics import BRIEF, METRICS
from reportgen.wording import counted, in_sentence, named, number

_TITLE = "Cross-validation"
_MOST_FOLD_COLUMNS = 10
_MOST_FOLD_ROWS = 30
_PARTS: dict[Literal["train", "validation", "test"], str] = {
    "train": "training",
    "validation": "validation",
    "test": "test",
}
Standing = Literal["chosen", "tied", "left out", "within noise", "worse"]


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
    overfitting: str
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
    overfitting = _overfitting_in_words(view)
    return CrossValidationSection(title, reading, overfitting, tables, parts, part_metrics, resampled, charts=charts)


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


def _tied_with_chosen(result: CrossValidationResult) -> list[int]:
    """Return the other candidates whose mean is the chosen one's."""
    means = [candidate["mean"] for candidate in result["candidates"]]
    best = means[result["chosen"]]
    return [
        index
        for index, mean in enumerate(means)
        if index != result["chosen"] and mean is not None and best is not None and math.isclose(mean, best)
    ]


def _candidate_row(result: CrossValidationResult, index: int) -> CandidateRow:
    candidate = result["candidates"][index]
    standing: Standing
    if index == result["chosen"]:
        standing = "chosen"
    elif candidate["mean"] is None:
        standing = "left out"
    elif index in _tied_with_chosen(result):
        standing = "tied"
    else:
        standing = "within noise" if candidate["within_noise"] else "worse"
    return CandidateRow(index + 1, described_params(candidate["params"]), standing, candidate)


def _reading(result: CrossValidationResult) -> str:
    chosen = result["candidates"][result["chosen"]]
    if chosen["mean"] is None:
        return f"Over {result['scheme']} there is no mean, because {chosen['reason']}."
    sentences = [_spread_in_words(result)]
    if len(result["candidates"]) > 1:
        sentences.append(_choice_in_words(result))
    if result.get("searched_at_default_cut_off"):
        sentences.append("The candidates were compared at the default cut-off, before the threshold was settled.")
    return " ".join(sentences)


def _spread_in_words(result: CrossValidationResult) -> str:
    metric, where = METRICS[result["metric"]], f"Over {result['scheme']}"
    scores = result["candidates"][result["chosen"]]["scores"]
    if result.get("searched_at_default_cut_off"):
        where += ", at the threshold in use"
        scores = [fold["metrics"][metric.name]["value"] for fold in result["folds"]]
    known = [score for score in scores if score is not None]
    if len(known) < len(scores):
        return f"{where}, {in_sentence(metric.label)} has no mean, because it is undefined in some."
    mean, least, most = (number(value, metric.percent) for value in (fmean(known), min(known), max(known)))
    return f"{where}, {in_sentence(metric.label)} averages {mean} and runs from {least} to {most}."


def _choice_in_words(result: CrossValidationResult) -> str:
    candidates, tied = result["candidates"], _tied_with_chosen(result)
    chosen = described_params(candidates[result["chosen"]]["params"])
    rest = [candidate for index, candidate in enumerate(candidates) if index not in {result["chosen"], *tied}]
    if tied:
        choice = (
            f"Of {len(candidates):,} candidates, {len(tied) + 1:,} tied for best, so the choice among them is "
            f"arbitrary. {chosen} was refitted on all training rows"
        )
    else:
        choice = f"Of {len(candidates):,} candidates, {chosen} did best and was refitted on all training rows"
    if not rest:
        return f"{choice}."
    alike = sum(candidate.get("within_noise", False) for candidate in rest)
    if alike:
        return f"{choice}; {counted(alike, 'other')} {'is' if alike == 1 else 'are'} no different within noise."
    if any(candidate["mean"] is None for candidate in rest):
        return f"{choice}; every other is clearly worse or was left out."
    return f"{choice}; every other is clearly worse."


def _overfitting_in_words(view: View) -> str:
    """Say whether the model under review overfits, or why these rows cannot tell."""
    subject = named(view.name) if view.has_rivals else "the model"
    is_saved = view.results["provenance"]["models"][view.name]["source"] == "saved predictions"
    if "train" not in view.model or (is_saved and "cross_validation" in view.model):
        return f"Whether {subject} overfits cannot be told without its predictions for rows that it was fitted on."
    severities = {
        finding["severity"]
        for finding in view.results["findings"]
        if finding["code"] == "overfit" and finding.get("model") == view.name
    }
    if "warning" in severities:
        return f"On this evidence {subject} overfits: it does clearly better on its training rows, and that harms it."
    if severities:
        return f"There is no sign that overfitting harms {subject}, though it does clearly better on its training rows."
    return f"There is no sign that {subject} overfits: it is not clearly much better on its training rows."
