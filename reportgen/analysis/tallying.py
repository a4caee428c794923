"""From one model's predictions to the tallies that the rest of the analysis reads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from reportgen.analysis import decision, folds
from reportgen.analysis.evaluation import Context
from reportgen.errors import InputError
from reportgen.predictions import Folded, Predictions, Rows, Slice, Truth
from reportgen.results import CrossValidation, Details, Finding
from reportgen.stats.sample import Array
from reportgen.stats.tally import Tally


@dataclass(frozen=True)
class Sliced:
    """One slice of the test rows: the size of each value, and how to tally some values together."""

    name: str
    sizes: dict[str, int]
    tally: Callable[[list[str]], Tally]


@dataclass
class Tallied:
    """Slices are made on demand, so that the rows of only a few are ever copied."""

    tallies: dict[str, Tally]
    threshold: float | None
    decision: Details
    slices: Callable[[], Iterable[Sliced]]
    findings: list[Finding] = field(default_factory=list)
    folded: Folded | None = None
    cross_validation: CrossValidation | None = None
    resampled: dict[str, float] | None = None


def _tally_of(whole: Tally, members: dict[str, Array], values: list[str]) -> Tally:
    return whole.take(np.concatenate([members[value] for value in values]))


def tallied(
    context: Context, name: str, predictions: Predictions, truth: Truth, parts: dict[str, Rows], slices: list[Slice]
) -> Tallied:
    output, decided = predictions.parts["test"], decision.decide(context, name, predictions, truth, parts)
    has_columns = context.spec.named_models[name].has_columns
    is_overruled = decided.threshold is not None and not has_columns
    differing = 0 if is_overruled else decision.disagreement(output, decided.threshold, context.words.positive)
    threshold = decision.reported_threshold(decided, output, differing)
    tallies: dict[str, Tally] = {
        part: context.tally(truth.take(parts[part]), predictions.parts[part], decided.threshold, threshold)
        for part in ("test", "validation", "train")
        if part in predictions.parts
    }
    for part, tally in tallies.items():
        if (mass := tally.rows.units.mass) is not None and not mass.any():
            raise InputError(f"{context.loaded.at('weight')}: every weight of the {part} rows is 0, so none counts.")
    test = tallies["test"]

    def sliced() -> Iterator[Sliced]:
        for cut in slices:
            yield Sliced(cut.name, cut.sizes(test.rows.units.count), partial(_tally_of, test, cut.members()))

    found = decision.disagreement_finding(differing, len(test.rows), decided.threshold, has_columns)
    result = Tallied(
        tallies, threshold, decided.details, sliced, found, predictions.folded, None, predictions.resampled
    )
    if predictions.folded:
        result.cross_validation, more = folds.cross_validation(context, name, truth, predictions.folded)
        result.findings += more
    return result
