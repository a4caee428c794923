"""A model that is evaluated as it was given, and what a loader is asked for."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from reportgen.core.classes import meaning
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.files import File
from reportgen.models.adapters.libraries import are_made_up
from reportgen.models.adapters.protocol import Adapter
from reportgen.models.failures import ModelError, their_code
from reportgen.models.trust import Trust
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
    renamed: dict[str, str] = field(default_factory=dict)  # the target's label for some of its own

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
        """Its classes as the target spells them, in its own order."""
        own_labels = [str(label).strip() for label in self.adapter.classes.tolist()]
        return [self.renamed.get(label, label) for label in own_labels]

    def with_labels(self, labels: Mapping[str, str], at: str) -> "FittedModel":
        """Return the model with a spec's `labels` applied, or refuse a mapping that does not fit its classes."""
        own_labels, renamed = self.labels, {}
        by_meaning = {meaning(label): label for label in own_labels}
        for key, label in labels.items():
            own_label = key if key in own_labels else by_meaning.get(meaning(key))
            if own_label is None:
                raise InputError(
                    f"{at}: the model has no class {quoted(key)}. Its own classes ({listed(own_labels)}) go on the "
                    "left, and the target's labels on the right."
                )
            renamed[own_label] = label
        model = replace(self, renamed=renamed)
        if repeated := [label for label, times in Counter(model.labels).items() if times > 1]:
            raise InputError(f"{at}: two of the model's classes would be {quoted(repeated[0])}. Give each its own.")
        return model

    @contextlib.contextmanager
    def predicting(self, at: str) -> Iterator[None]:
        """Turn any failure of the model into an InputError that says what to check."""
        try:
            with their_code():
                yield
        except ModelError as error:
            sentences = [f"{at}: the model cannot predict: {error}."]
            if self.saved_with:
                sentences.append(f"It was saved with {self.saved_with}.")
            if "score_kind" not in str(error):
                sentences.append("Check the features' types; `read.types` can set them, as in `{signup: date}`.")
            raise InputError(" ".join(sentences)) from None
