"""Fitted models, from Python or from files: one loader for each kind of file."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from warnings import WarningMessage

from reportgen.errors import InputError, listed, missing_extra, quoted
from reportgen.inputs.files import File, one_file
from reportgen.models.adapters.libraries import LIBRARIES, adapter_for, are_made_up
from reportgen.models.adapters.onnx import OnnxAdapter
from reportgen.models.adapters.protocol import Adapter
from reportgen.models.estimators import Trust, install_hint
from reportgen.models.failures import ModelError, their_code
from reportgen.models.guard import Guard
from reportgen.spec.load import LoadedSpec


@dataclass(frozen=True)
class FittedModel:
    """A model that is evaluated as it was given, and where it came from."""

    adapter: Adapter
    file: File | None = None
    saved_with: str | None = None  # the library and its version, if that is not the installed one
    file_libraries: frozenset[str] = frozenset()  # the top-level modules that its kind of file needs

    @property
    def feature_names(self) -> list[str] | None:
        """The columns that it must be given; None if it takes its features by position."""
        names = self.adapter.feature_names
        return names if names and not are_made_up(names) else None

    @property
    def labels(self) -> list[str]:
        """Its classes as text, in its own order."""
        return [str(label).strip() for label in self.adapter.classes.tolist()]


def is_fitted(estimator: Any) -> bool:
    """Return whether a spec's `estimator` is an object that has been fitted."""
    return not isinstance(estimator, str | type) and hasattr(estimator, "classes_")


def load_fitted(loaded: LoadedSpec, name: str, trust: Trust) -> FittedModel:
    """Return the spec's fitted model of this name, or refuse a file that is unreadable or needs more trust."""
    model_spec, at = loaded.spec.named_models[name], loaded.model_at(name, "file")
    if model_spec.file is None:
        return FittedModel(adapter_for(model_spec.estimator))
    file = one_file(model_spec.file, loaded.folder, at)
    if file.suffix not in _LOADERS:
        raise InputError(f"{at}: {quoted(file.name)} is not a .skops, .onnx, .joblib or .pkl file. Save it as one.")
    model = _LOADERS[file.suffix](file, trust, at)
    if not trust.everything:
        Guard(is_trusted=False, at=at).check_loaded(model.adapter.estimator)
    return model


def _load_onnx(file: File, trust: Trust, at: str) -> FittedModel:
    try:
        import onnx  # noqa: F401
        import onnxruntime  # noqa: F401
    except ImportError:
        raise missing_extra("onnx", file.name, "onnx", "onnxruntime") from None
    with _reading(file, at):
        adapter = OnnxAdapter.of(file.path.read_bytes())
    return FittedModel(adapter, file, file_libraries=frozenset({"onnxruntime"}))


def _load_skops(file: File, trust: Trust, at: str) -> FittedModel:
    import skops.io

    try:
        with their_code():
            unknown_types = skops.io.get_untrusted_types(file=file.path)
    except ModelError as error:
        raise InputError(f"{at}: {file.name} is not a skops file that this version can read: {error}.") from None
    if not trust.everything:
        _refuse_types([name for name in unknown_types if name not in trust.types], file, at)
    with _reading(file, at) as caught:
        estimator = skops.io.load(file.path, trusted=unknown_types)
    return FittedModel(_classifier(estimator, file, at), file, _saved_with(caught), frozenset({"skops"}))


def _refuse_types(untrusted: list[str], file: File, at: str) -> None:
    if not all(re.fullmatch(r"[\w.]+", name) for name in untrusted):
        raise InputError(f"{at}: {file.name} names types that no library has: {listed(untrusted)}. Do not load it.")
    if untrusted:
        options = " ".join(f"--trust-type {name}" for name in untrusted)
        raise InputError(
            f"{at}: {file.name} holds types that skops does not trust by default, and loading an unknown type can "
            f"run code. If you know them, pass {options} or, if you trust the file's author, --trust (in Python, "
            "trust_types=[...] or trust=True)."
        )


def _load_pickle(file: File, trust: Trust, at: str) -> FittedModel:
    if not trust.everything:
        raise InputError(
            f"{at}: {file.name} is a pickle, and opening one runs whatever code it holds. If you trust its author, "
            "pass --trust (in Python, trust=True). A .skops or .onnx file is safer."
        )
    import joblib

    with _reading(file, at) as caught:
        estimator = joblib.load(file.path)
    return FittedModel(_classifier(estimator, file, at), file, _saved_with(caught))


_LOADERS = {
    ".skops": _load_skops,
    ".onnx": _load_onnx,
    ".joblib": _load_pickle,
    ".pkl": _load_pickle,
    ".pickle": _load_pickle,
}


def _classifier(estimator: Any, file: File, at: str) -> Adapter:
    if not (hasattr(estimator, "predict") and is_fitted(estimator)):
        raise InputError(
            f"{at}: {file.name} holds a {type(estimator).__name__}, not a fitted classifier with `predict` and "
            "`classes_`. Save the fitted scikit-learn-style classifier itself."
        )
    return adapter_for(estimator)


@contextlib.contextmanager
def _reading(file: File, at: str) -> Iterator[list[WarningMessage]]:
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


def _saved_with(caught: list[WarningMessage]) -> str | None:
    mismatch = _version_mismatch(caught)
    return None if mismatch is None else mismatch.saved_with
