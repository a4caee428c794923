"""Let a library read a model's file, and say what went wrong or which version saved it."""

import contextlib
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from typing import Any
from warnings import WarningMessage

from reportgen.errors import InputError
from reportgen.inputs.files import File
from reportgen.models.adapters.libraries import LIBRARIES
from reportgen.models.estimators import install_hint
from reportgen.models.failures import ModelError, their_code

# The key, a few opcodes that end in the length of the text, and the text.
_PICKLED_VERSION = re.compile(rb"_sklearn_version.{0,16}?[\x00-\x0f](\d+\.\d+(?:\.\d+)?)", re.DOTALL)
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS
_MOST_UNPACKED_BYTES = 2**28


@contextlib.contextmanager
def reading(file: File, at: str) -> Iterator[list[WarningMessage]]:
    """Yield the warnings of a library that reads the file, and refuse the file if that fails."""
    caught: list[WarningMessage] = []
    try:
        with their_code() as caught:
            yield caught
    except ModelError as error:
        advice = _advice(str(error), _version_mismatch(caught) or _mismatch_in_pickle(file))
        raise InputError(f"{at}: {file.name} cannot be loaded: {error}. {advice}") from None


@dataclass(frozen=True)
class _VersionMismatch:
    saved_with: str
    advice: str

    @classmethod
    def of_scikit_learn(cls, version: str) -> "_VersionMismatch":
        advice = (
            f"It was saved with scikit-learn {version}, and {metadata.version('scikit-learn')} is installed. Use that "
            f"version (python -m pip install scikit-learn=={version}), or export the model from it as .onnx."
        )
        return cls(f"scikit-learn {version}", advice)


def _advice(error: str, mismatch: _VersionMismatch | None) -> str:
    missing = re.search(r"No module named '((\w+)[\w.]*)'", error)
    if missing and sys.modules.get(missing[2]) is None:
        return install_hint(missing[1])
    if mismatch:
        return mismatch.advice
    if missing:
        return f"It was saved with another version of {missing[2]} than the one installed. Use that version."
    return "Check the file, and the versions that it was saved with."


def _mismatch_in_pickle(file: File) -> _VersionMismatch | None:
    """Loading can fail before scikit-learn gets to warn, so look for its version among the file's bytes."""
    try:
        content = file.path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(zlib.error):  # joblib compresses with zlib, if at all, unless told otherwise
        content = zlib.decompressobj(_ZLIB_OR_GZIP).decompress(content, _MOST_UNPACKED_BYTES)
    pickled = _PICKLED_VERSION.search(content)
    if pickled is None or metadata.version("scikit-learn").startswith(pickled[1].decode()):
        return None
    return _VersionMismatch.of_scikit_learn(pickled[1].decode())


def _version_mismatch(caught: list[WarningMessage]) -> _VersionMismatch | None:
    for item in caught:
        warning: Any = item.message
        if version := getattr(warning, "original_sklearn_version", None):
            return _VersionMismatch.of_scikit_learn(version)
        for library in LIBRARIES:
            for phrase, saved_with in library.version_warnings.items():
                if phrase in str(warning):
                    return _VersionMismatch(saved_with, f"It was saved with {saved_with}. Use that version.")
    return None


def saved_with(caught: list[WarningMessage]) -> str | None:
    """Return the library and version that saved a model, if its warnings say that it is not the installed one."""
    mismatch = _version_mismatch(caught)
    return None if mismatch is None else mismatch.saved_with
