"""Cross-validation: the folds, how one is scored, and what came of each candidate."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.context import Context
from reportgen.core.output import Output, PositiveScore
from reportgen.core.rows import Truth
from reportgen.errors import InputError
from reportgen.stats.intervals import Undefined
from reportgen.stats.metrics import METRICS
from reportgen.stats.sample import Array, ScoreKind, Task
from reportgen.stats.tally import RowsTally, Tally

FoldScore = float | Undefined


def depends_on_threshold(metric: str) -> bool:
    """Return whether a metric judges the model's answers, and not its scores alone."""
    return metric == "net_benefit" or {"scores", "probabilities"}.isdisjoint(METRICS[metric].needs)


@dataclass(frozen=True)
class Fold:
    """The dataset's rows that one fit learns from, and those that it is scored on."""

    name: str
    training: Array
    held_out: Array


@dataclass(frozen=True)
class Folds:
    """All the folds, and a phrase for them such as "5 stratified folds"."""

    folds: list[Fold]
    scheme: str

    @property
    def size_ratio(self) -> float:
        """Held-out rows per training row, which Nadeau and Bengio's correction needs."""
        return sum(len(fold.held_out) for fold in self.folds) / sum(len(fold.training) for fold in self.folds)


@dataclass(frozen=True)
class FoldScorer:
    """Scores a model's output on a fold by `metric`. Without a `threshold`, the model's own decision stands."""

    metric: str
    task: Task
    truth: Truth  # of the whole dataset
    threshold: float | None

    @classmethod
    def of(cls, context: Context, name: str, kind: ScoreKind | None, truth: Truth) -> "FoldScorer":
        """Return the scorer for a model with this kind of score, or refuse a metric that the model cannot have."""
        default = "balanced_accuracy" if kind is None else "roc_auc"
        metric, task = context.spec.folds_or_default.metric or default, context.task(kind)
        if need := METRICS[metric].unmet(task):
            raise InputError(
                f"{context.loaded.at('cross_validation', 'metric')}: {metric} needs {need}, which the model {name!r} "
                "does not have here. Choose another metric, such as balanced_accuracy."
            )
        return cls(metric, task, truth, context.spec.named_models[name].fixed_threshold)

    def tally(self, fold: Fold, output: Output) -> Tally:
        """Return the tally of the output on the fold's held-out rows."""
        threshold = self.threshold
        is_bare_rank = isinstance(output.scores, PositiveScore) and output.default_threshold is None
        if threshold is None and is_bare_rank and output.predicted is None:
            threshold = np.inf  # it has no cut-off until a rule settles one
        task = replace(self.task, kind=output.kind, threshold=threshold)
        return RowsTally(task, self.truth.take(fold.held_out).against(output, threshold))

    def score(self, fold: Fold, output: Output) -> FoldScore:
        """Return the metric on the fold's held-out rows, or why there is none."""
        tally = self.tally(fold, output)
        measure = METRICS[self.metric].overall(tally) if tally.confusion.total else Undefined("all its weights are 0")
        if isinstance(measure, Undefined):
            return Undefined(f"fold {fold.name} has no {self.metric}: {measure.reason}")
        return measure.value


@dataclass(frozen=True)
class Trial:
    """One candidate's parameters, as the record keeps them, and its score in each fold."""

    params: dict[str, object]
    scores: list[FoldScore]

    @property
    def failure(self) -> str | None:
        """Why the first fold without a score has none."""
        return next((score.reason for score in self.scores if isinstance(score, Undefined)), None)

    @property
    def values(self) -> Array:
        """The scores as an array, for a trial without a failure."""
        return np.array(self.scores, float)


@dataclass(frozen=True)
class CrossValidation:
    """One model's cross-validation. `outputs` are those of the `chosen` trial in each fold, None where a fit failed."""

    scorer: FoldScorer
    folds: Folds
    trials: list[Trial]
    chosen: int
    outputs: list[Output | None]

    @property
    def best(self) -> Trial:
        """The chosen trial."""
        return self.trials[self.chosen]

    def judged_at(self, threshold: float | None) -> "CrossValidation":
        """Return the chosen trial alone, scored at the threshold in use, which a rule settles only after the folds."""
        scorer, trial = replace(self.scorer, threshold=threshold), self.best
        if threshold != self.scorer.threshold and depends_on_threshold(scorer.metric):
            scores = [
                score if output is None else scorer.score(fold, output)
                for fold, output, score in zip(self.folds.folds, self.outputs, trial.scores, strict=True)
            ]
            trial = replace(trial, scores=scores)
        return replace(self, scorer=scorer, trials=[trial], chosen=0)
