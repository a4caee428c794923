"""How much foreign code the caller lets a build run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trust:
    """What the command line allows. Nothing in a spec can add to it."""

    everything: bool = False
    types: tuple[str, ...] = ()
