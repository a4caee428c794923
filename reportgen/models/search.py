"""Cross-validation of every grid candidate, and the choice among them."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from reportgen.core.folds import Fold, FoldScorer, Trial
from reportgen.core.output import Output
from reportgen.errors import InputError
from reportgen.models import fitting
from reportgen.models.estimators import Factory
from reportgen.models.fitting import ClassMap, FitError, Training
from reportgen.models.parallel import Workers
from reportgen.progress import tracked
from reportgen.stats.intervals import Undefined
from reportgen.stats.sample import Array

_MOST_KEPT_SCORES = 50_000_000


@dataclass(frozen=True)
class Candidate:
    params: dict[str, Any]
    steps: list[Any]  # the same list for all candidates that share their preprocessing
    estimator: Any


def candidates(grid: dict[str, list[Any]], steps: list[Any], estimator: Any, factory: Factory) -> list[Candidate]:
    """In the grid's written order. A key such as PCA__n_components belongs to that preprocessing step."""
    from sklearn.base import clone

    names = [type(step).__name__.lower() for step in steps]
    owner = {
        key: prefix if (prefix := key.partition("__")[0].lower()) in names and "__" in key else None for key in grid
    }
    shared: dict[str, list[Any]] = {}
    found = []
    for values in itertools.product(*grid.values()):
        params = dict(zip(grid, values, strict=True))
        by_step = [{key.partition("__")[2]: params[key] for key in grid if owner[key] == name} for name in names]
        if repr(by_step) not in shared:
            shared[repr(by_step)] = [
                factory.configured(clone(step), own) for step, own in zip(steps, by_step, strict=True)
            ]
        own = {key: value for key, value in params.items() if owner[key] is None}
        found.append(Candidate(params, shared[repr(by_step)], factory.configured(clone(estimator), own)))
    return found


@cache
def _thread_pools(library: str) -> Any:
    """Found once for each library that may have brought a pool of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def thread_limit(estimator: Any, only: str | None = None) -> Any:
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    return _thread_pools(type(last).__module__).limit(limits=1, user_api=only)


def _fit_fold(
    estimator: Any, prepared: tuple[Training, Any] | str, classes: ClassMap, places: dict[Any, int]
) -> tuple[Output, bool] | str:
    """One thread each, so that workers do not crowd each other and every process rounds alike."""
    from sklearn.base import clone

    if isinstance(prepared, str):
        return prepared
    pools = [key for key in estimator.get_params() if key.rpartition("__")[2] == "n_jobs"]
    estimator = clone(estimator).set_params(**dict.fromkeys(pools, 1)) if pools else estimator
    try:
        with thread_limit(estimator):
            model, own, converged = fitting.fit(estimator, prepared[0], classes, places)
            with fitting.their_code():
                return fitting.answers(model, prepared[1], own), converged
    except FitError as error:
        return str(error)


@dataclass
class Search:
    features: Any
    labels: Array
    weights: Array | None
    classes: ClassMap
    places: dict[Any, int]  # of the labels that `class_weight` names, among the sorted classes
    resample: str | None
    seed: int
    unconverged: list[int] = field(default_factory=list)  # a candidate's index, once for each such fit

    def training(self, rows: Array, steps: list[Any]) -> Training:
        raw = Training(
            fitting.rows_of(self.features, rows),
            self.labels[rows],
            None if self.weights is None else self.weights[rows],
        )
        with fitting.their_code():
            return raw.through(steps).resampled(self.resample, self.seed)

    def _calls(self, groups: list[list[Candidate]], folds: list[Fold]) -> Iterator[tuple[Any, ...]]:
        for fold, group in itertools.product(folds, groups):
            prepared: tuple[Training, Any] | str
            try:
                training = self.training(fold.training, group[0].steps)
                with fitting.their_code():
                    held_out = training.transform(fitting.rows_of(self.features, fold.held_out))
                prepared = replace(training, steps=[]), held_out
            except FitError as error:
                prepared = str(error)
            yield from ((candidate.estimator, prepared, self.classes, self.places) for candidate in group)

    def run(
        self, tried: list[Candidate], folds: list[Fold], scorer: FoldScorer, workers: Workers
    ) -> tuple[list[Trial], list[list[Output | None]]]:
        """Each candidate's scores, and its outputs if they all fit in memory."""
        groups: dict[int, list[int]] = {}
        for index, candidate in enumerate(tried):
            groups.setdefault(id(candidate.steps), []).append(index)
        order = list(itertools.product(folds, itertools.chain(*groups.values())))
        calls = self._calls([[tried[index] for index in group] for group in groups.values()], folds)
        size = len(tried) * sum(len(fold.held_out) for fold in folds) * self.classes.count
        outputs: list[list[Output | None]] = [[] for _ in tried]
        keeps = len(tried) == 1 or size <= _MOST_KEPT_SCORES
        trials = [Trial(candidate.params, []) for candidate in tried]
        results = tracked(workers.run(_fit_fold, calls, len(order)), "Cross-validating", len(order))
        with thread_limit(tried[0].estimator):
            for (fold, index), result in zip(order, results, strict=True):
                if isinstance(result, str):
                    trials[index].scores.append(Undefined(f"fold {fold.name} failed: {result}"))
                    outputs[index].append(None)
                    continue
                trials[index].scores.append(scorer.score(fold, result[0]))
                outputs[index].append(result[0] if keeps else None)
                self.unconverged += [index] * (not result[1])
        return trials, outputs if keeps else [[] for _ in tried]


def choose(trials: list[Trial], merit: Callable[[float], float], at: str) -> int:
    """The first of the best. A candidate with a fold that has no score is never averaged, and so never chosen."""
    means = {index: float(trial.values.mean()) for index, trial in enumerate(trials) if not trial.failure}
    if not means and len(trials) > 1:
        raise InputError(
            f"{at}: no candidate has a score in every fold, so none can be chosen; {trials[0].failure}. If a class "
            "is too rare for the folds, use fewer `folds`."
        )
    return max(means, key=lambda index: merit(means[index]), default=0)
