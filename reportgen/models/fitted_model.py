"""A model that is evaluated as it was given, and what a loader is asked for."""

from dataclasses import dataclass

from reportgen.inputs.files import File
from reportgen.models.adapters.libraries import are_made_up
from reportgen.models.adapters.protocol import Adapter
from reportgen.models.estimators import Trust
from reportgen.stats.sample import ScoreKind


@dataclass(frozen=True)
class LoadRequest:
    """A model's file, its place in the spec, and the `score_kind` of its output if the spec states one."""

    file: File
    trust: Trust
    at: str
    score_kind: ScoreKind | None = None


@dataclass(frozen=True)
class FittedModel:
    """A model that is evaluated as it was given, and where it came from."""

    adapter: Adapter
    file: File | None = None
    saved_with: str | None = None  # the library and its version, if that is not the installed one
    file_libraries: frozenset[str] = frozenset()  # the top-level modules that its kind of file needs
    further_files: tuple[File, ...] = ()  # those that its `file` names

    @property
    def files(self) -> list[File]:
        """Every file that it was read from."""
        return [] if self.file is None else [self.file, *self.further_files]

    @property
    def feature_names(self) -> list[str] | None:
        """The columns that it must be given; None if it takes its features by position."""
        names = self.adapter.feature_names
        return names if names and not are_made_up(names) else None

    @property
    def labels(self) -> list[str]:
        """Its classes as text, in its own order."""
        return [str(label).strip() for label in self.adapter.classes.tolist()]
