"""What a booster is given for a fit unless its parameters say otherwise: silence, no files, and the seed."""

from dataclasses import dataclass
from typing import Any

from reportgen.models.parts import grids_of, library_name, parts_of


@dataclass(frozen=True)
class _Default:
    name: str
    value: Any
    yields_to: tuple[str, ...]  # other parameters that settle the same matter


def _defaults(library: str, seed: int) -> list[_Default]:
    if library == "lightgbm":
        return [_Default("verbose", -1, ("verbosity",))]
    if library == "catboost":
        return [
            _Default("random_seed", seed, ("random_state",)),
            _Default("logging_level", "Silent", ("verbose", "silent")),
            _Default("allow_writing_files", False, ("train_dir", "save_snapshot")),
        ]
    return []


def set_booster_defaults(model: Any, seed: int) -> None:
    """Give the defaults to each booster within an unfitted model. CatBoost refuses two names for one parameter."""
    parts = list(parts_of(model))
    searched = {str(path).rpartition("__")[2] for part in parts for grid in grids_of(part) for path in grid}
    for part in parts:
        for default in _defaults(library_name(part), seed):
            given = {name for name, value in part.get_params().items() if value is not None}
            if default.name not in given and (given | searched).isdisjoint(default.yields_to):
                part.set_params(**{default.name: default.value})
