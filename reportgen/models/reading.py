"""Let a library read a model's file, and say what went wrong or which version saved it."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from warnings import WarningMessage

from reportgen.errors import InputError
from reportgen.inputs.files import File
from reportgen.models.adapters.libraries import LIBRARIES
from reportgen.models.estimators import install_hint
from reportgen.models.failures import ModelError, their_code


@contextlib.contextmanager
def reading(file: File, at: str) -> Iterator[list[WarningMessage]]:
    """Yield the warnings of a library that reads the file, and refuse the file if that fails."""
    caught: list[WarningMessage] = []
    try:
        with their_code() as caught:
            yield caught
    except ModelError as error:
        sentences = [f"{at}: {file.name} cannot be loaded: {error}."]
        if mismatch := _version_mismatch(caught):
            sentences.append(mismatch.sentence)
        if missing_module := re.search(r"No module named '([\w.]+)'", str(error)):
            sentences.append(install_hint(missing_module[1]))
        else:
            sentences.append("Check the file, and the versions that it was saved with.")
        raise InputError(" ".join(sentences)) from None


@dataclass(frozen=True)
class _VersionMismatch:
    saved_with: str
    installed: str | None = None

    @property
    def sentence(self) -> str:
        if self.installed is None:
            return f"It was saved with {self.saved_with}."
        return f"It was saved with {self.saved_with}, and {self.installed} is installed."


def _version_mismatch(caught: list[WarningMessage]) -> _VersionMismatch | None:
    for item in caught:
        warning: Any = item.message
        if version := getattr(warning, "original_sklearn_version", None):
            return _VersionMismatch(f"scikit-learn {version}", warning.current_sklearn_version)
        for library in LIBRARIES:
            for phrase, saved_with in library.version_warnings.items():
                if phrase in str(warning):
                    return _VersionMismatch(saved_with)
    return None


def saved_with(caught: list[WarningMessage]) -> str | None:
    """Return the library and version that saved a model, if its warnings say that it is not the installed one."""
    mismatch = _version_mismatch(caught)
    return None if mismatch is None else mismatch.saved_with
