"""The candidates that a spec's grid describes."""

import itertools
from dataclasses import dataclass
from typing import Any

from reportgen.models.estimators import Factory


@dataclass(frozen=True)
class Candidate:
    """One point of a grid: its parameters, and the unfitted steps and estimator with those set."""

    params: dict[str, Any]
    steps: list[Any]  # the same list for all candidates that share their preprocessing
    estimator: Any


def candidates(grid: dict[str, list[Any]], steps: list[Any], estimator: Any, factory: Factory) -> list[Candidate]:
    """Return the candidates in the grid's written order. A key such as PCA__n_components belongs to that step."""
    step_names = [type(step).__name__.lower() for step in steps]
    step_of = {key: _step_named_by(key, step_names) for key in grid}
    shared_steps: dict[str, list[Any]] = {}
    points = []
    for values in itertools.product(*grid.values()):
        params = dict(zip(grid, values, strict=True))
        by_step = [{key.partition("__")[2]: params[key] for key in grid if step_of[key] == name} for name in step_names]
        preprocessing = repr(by_step)
        if preprocessing not in shared_steps:
            shared_steps[preprocessing] = [
                factory.configured(step, step_params) for step, step_params in zip(steps, by_step, strict=True)
            ]
        estimator_params = {key: value for key, value in params.items() if step_of[key] is None}
        configured = factory.configured(estimator, estimator_params)
        points.append(Candidate(params, shared_steps[preprocessing], configured))
    return points


def _step_named_by(key: str, step_names: list[str]) -> str | None:
    prefix, separator, _ = key.lower().partition("__")
    return prefix if separator and prefix in step_names else None
