"""Cross-validation of every candidate, and the choice among them."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from reportgen.core.folds import CrossValidation, Fold, FoldScore, FoldScorer, Trial
from reportgen.core.output import Output
from reportgen.errors import InputError
from reportgen.models import fitting
from reportgen.models.batches import rows_of
from reportgen.models.coding import Coding, Convention
from reportgen.models.data import SplitData
from reportgen.models.description import plain, secrets
from reportgen.models.failures import ModelError, their_code
from reportgen.models.fitting import Recipe, Training
from reportgen.models.grid import Candidate
from reportgen.models.parallel import Workers, thread_limit
from reportgen.models.redaction import public_text
from reportgen.models.weights import require_weights
from reportgen.progress import tracked
from reportgen.stats.intervals import Undefined
from reportgen.stats.metrics import METRICS
from reportgen.stats.sample import Array

_MOST_KEPT_SCORES = 50_000_000


@dataclass(frozen=True)
class SearchOutcome:
    """A model's cross-validation, and how many of each candidate's fits stopped before converging."""

    cross_validation: CrossValidation
    unconverged_fits: list[int]


@dataclass(frozen=True)
class _Failure:
    reason: str


@dataclass(frozen=True)
class _PreparedFold:
    """A fold's training rows and held-out features, after the steps."""

    training: Training
    held_out: Any


@dataclass(frozen=True)
class _FoldFit:
    output: Output
    has_converged: bool


@dataclass(frozen=True)
class _ScoredFold:
    score: FoldScore
    output: Output | None = None  # None if the fit failed, or there is no room to keep it
    has_converged: bool = True


@dataclass(frozen=True)
class Search:
    """One model's candidates, and what each of their fits takes."""

    data: SplitData
    candidates: list[Candidate]
    all_rows: Training  # the whole dataset, before any step
    recipe: Recipe
    resample: str | None
    at: str

    @classmethod
    def of(
        cls,
        name: str,
        data: SplitData,
        features: Any,
        candidates: list[Candidate],
        convention: Convention | None = None,
    ) -> "Search":
        """Return the search for a model, or refuse weights that it cannot take and labels that name no class.

        Without a `convention`, parameters mean what they would if the library were fitted on the data's labels.
        """
        spec, truth, at = data.loaded.spec, data.dataset.truth, data.loaded.model_at(name)
        resample, weights = spec.named_models[name].resample, truth.units.weight
        estimators = [part for candidate in candidates for part in (*candidate.steps, candidate.estimator)]
        try:
            with their_code():
                if weights is not None or resample == "weight":
                    for candidate in candidates:
                        require_weights(candidate.estimator, at)
                coding = Coding.choose(estimators, convention or Convention.of_library(data.dataset.classes), at)
                recipe = Recipe(coding, spec.seed)
                for estimator in estimators:
                    recipe.ready_copy(estimator)  # a wrong label is refused before any fit
        except ModelError as error:
            raise InputError(f"{at}: the estimator cannot be built: {error}. Check its `params`.") from None
        return cls(data, candidates, Training(features, coding.encode(truth.actual), weights), recipe, resample, at)

    def training(self, rows: Array, steps: list[Any]) -> Training:
        """Return these rows after the steps, fitted on them alone, and the resampling."""
        taken = self.all_rows.take(rows)
        with their_code():
            return taken.through(steps, self.recipe).resampled(self.resample, self.recipe.seed)

    def run(self, scorer: FoldScorer, workers: Workers) -> SearchOutcome:
        """Return every candidate's score in every fold, and the best one's outputs."""
        folds = self.data.folds
        held_out_rows = sum(len(fold.held_out) for fold in folds.folds)
        score_count = len(self.candidates) * held_out_rows * len(self.data.dataset.classes.names)
        keeps_outputs = len(self.candidates) == 1 or score_count <= _MOST_KEPT_SCORES
        by_candidate = self._score_folds(self.candidates, scorer, workers, keeps_outputs)
        trials = [_trial(*pair) for pair in zip(self.candidates, by_candidate, strict=True)]
        chosen = _choose(trials, METRICS[scorer.metric].merit, self.at)
        if keeps_outputs:
            best = by_candidate[chosen]
        else:
            (best,) = self._score_folds([self.candidates[chosen]], scorer, workers, keeps_outputs=True)
        return SearchOutcome(
            CrossValidation(scorer, folds, trials, chosen, [fold.output for fold in best]),
            [sum(not fold.has_converged for fold in scored) for scored in by_candidate],
        )

    def _score_folds(
        self, candidates: list[Candidate], scorer: FoldScorer, workers: Workers, keeps_outputs: bool
    ) -> list[list[_ScoredFold]]:
        """Return what came of each fold, for each candidate."""
        folds = self.data.folds.folds
        groups = _sharing_steps(candidates)
        order = list(itertools.product(folds, itertools.chain(*groups)))
        calls = self._calls(folds, [[candidates[index] for index in group] for group in groups])
        fits = tracked(workers.run(_fit_fold, calls, len(order)), "Cross-validating", len(order))
        by_candidate: list[list[_ScoredFold]] = [[] for _ in candidates]
        with thread_limit(candidates[0].estimator):
            for (fold, index), fit in zip(order, fits, strict=True):
                if isinstance(fit, _Failure):
                    scored = _ScoredFold(Undefined(f"fold {fold.name} failed: {fit.reason}"))
                else:
                    kept = fit.output if keeps_outputs else None
                    scored = _ScoredFold(scorer.score(fold, fit.output), kept, fit.has_converged)
                by_candidate[index].append(scored)
        return by_candidate

    def _calls(self, folds: list[Fold], groups: list[list[Candidate]]) -> Iterator[tuple[Any, ...]]:
        """Yield the arguments of each `_fit_fold`. A group's steps are fitted once a fold, when its turn comes."""
        for fold, group in itertools.product(folds, groups):
            prepared = self._prepare(fold, group[0].steps)
            for candidate in group:
                yield candidate.estimator, prepared, self.recipe

    def _prepare(self, fold: Fold, steps: list[Any]) -> _PreparedFold | _Failure:
        try:
            training = self.training(fold.training, steps)
            with their_code():
                held_out = fitting.transformed(rows_of(self.all_rows.features, fold.held_out), training.steps)
        except ModelError as error:
            return _Failure(str(error))
        return _PreparedFold(replace(training, steps=[]), held_out)  # a worker has no need of the steps


def _sharing_steps(candidates: list[Candidate]) -> list[list[int]]:
    """Return the candidates' indices, in groups that have the same preprocessing."""
    groups: dict[int, list[int]] = {}
    for index, candidate in enumerate(candidates):
        groups.setdefault(id(candidate.steps), []).append(index)
    return list(groups.values())


def _fit_fold(estimator: Any, prepared: _PreparedFold | _Failure, recipe: Recipe) -> _FoldFit | _Failure:
    """Fit and predict on one thread, so that workers do not crowd each other and every process rounds alike."""
    from sklearn.base import clone

    if isinstance(prepared, _Failure):
        return prepared
    if job_params := [key for key in estimator.get_params() if key.rpartition("__")[2] == "n_jobs"]:
        estimator = clone(estimator).set_params(**dict.fromkeys(job_params, 1))
    try:
        with thread_limit(estimator):
            fit = fitting.fit(estimator, prepared.training, recipe)
            with their_code():
                return _FoldFit(fit.class_map.translate(fit.adapter.predict(prepared.held_out)), fit.has_converged)
    except ModelError as error:
        return _Failure(str(error))


def _trial(candidate: Candidate, folds: list[_ScoredFold]) -> Trial:
    """Return a candidate's trial as the record keeps it, without any secret that a failure's message repeats."""
    hidden = set(secrets([candidate.estimator, *candidate.steps]))
    scores = [
        Undefined(public_text(fold.score.reason, hidden)) if isinstance(fold.score, Undefined) else fold.score
        for fold in folds
    ]
    return Trial(plain(candidate.params), scores)


def _choose(trials: list[Trial], merit: Callable[[float], float], at: str) -> int:
    """Return the first of the best. A candidate with a fold that has no score is never averaged, so never chosen."""
    means = {index: float(trial.values.mean()) for index, trial in enumerate(trials) if not trial.failure}
    if not means and len(trials) > 1:
        raise InputError(
            f"{at}: no candidate has a score in every fold, so none can be chosen; {trials[0].failure}. If a class "
            "is too rare for the folds, use fewer `folds`."
        )
    return max(means, key=lambda index: merit(means[index]), default=0)
