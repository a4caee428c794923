"""Fitted models from files or from Python, and how their features and classes meet the data's."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.classes import Classes
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.files import File, one_file
from reportgen.models.estimators import Trust, install_hint
from reportgen.models.fitting import ClassMap, FitError, their_code
from reportgen.models.guard import Guard
from reportgen.spec.load import LoadedSpec

_PICKLES = (".joblib", ".pkl", ".pickle")


@dataclass
class Saved:
    model: Any
    file: File | None = None
    saved_with: str | None = None  # the library and its version, if that is not the installed one

    @property
    def feature_names(self) -> list[str] | None:
        names = [str(name) for name in getattr(self.model, "feature_names_in_", self._catboost_names)]
        # LightGBM and CatBoost make names up when they are fitted on a bare array.
        made_up = [[f"{prefix}{index}" for index in range(len(names))] for prefix in ("Column_", "")]
        return None if names in made_up else names

    @property
    def feature_count(self) -> int | None:
        return getattr(self.model, "n_features_in_", None) or len(self._catboost_names) or None

    @property
    def _catboost_names(self) -> list[str]:
        return getattr(self.model, "feature_names_", None) or []

    @property
    def labels(self) -> list[str]:
        return [str(label).strip() for label in np.asarray(self.model.classes_).tolist()]

    def classes(self, words: Classes, declared: bool, at: str) -> ClassMap:
        codes = [words.code_of(label) for label in self.labels]
        is_numbered = self.labels in ([str(n) for n in range(len(words.names))], ["False", "True"], ["0.0", "1.0"])
        if declared and is_numbered and set(codes) == {None}:
            codes = list(range(len(codes)))
        if None in codes or len(set(codes)) < len(codes):
            raise InputError(
                f"{at}: the model's classes ({listed(self.labels)}) are not the target's ({listed(words.names)}). "
                f"Say which is which: `classes: {{{self.labels[0]}: LABEL, {self.labels[-1]}: LABEL}}`."
            )
        return ClassMap(len(words.names), words.positive, np.array(codes))


def is_fitted(estimator: Any) -> bool:
    return not isinstance(estimator, str | type) and hasattr(estimator, "classes_")


def _from_skops(file: File, trust: Trust, at: str) -> Any:
    import skops.io

    try:
        with their_code():
            unknown = skops.io.get_untrusted_types(file=file.path)
    except FitError as error:
        raise InputError(f"{at}: {file.name} is not a skops file that this version can read: {error}.") from None
    if refused := [name for name in unknown if name not in trust.types and not trust.everything]:
        if not all(re.fullmatch(r"[\w.]+", name) for name in refused):
            raise InputError(f"{at}: {file.name} names types that no library has: {listed(refused)}. Do not load it.")
        raise InputError(
            f"{at}: {file.name} holds types that skops does not trust by default, and loading an unknown type can "
            f"run code. If you know them, pass {' '.join(f'--trust-type {name}' for name in refused)} or, if you "
            "trust the file's author, --trust (in Python, trust_types=[...] or trust=True)."
        )
    return lambda: skops.io.load(file.path, trusted=unknown)


def _loader(file: File, trust: Trust, at: str) -> Any:
    if file.suffix == ".skops":
        return _from_skops(file, trust, at)
    if file.suffix == ".onnx":
        from reportgen.models.onnx_model import loader

        return loader(file)
    if file.suffix not in _PICKLES:
        raise InputError(f"{at}: {quoted(file.name)} is not a .skops, .onnx, .joblib or .pkl file. Save it as one.")
    if not trust.everything:
        raise InputError(
            f"{at}: {file.name} is a pickle, and opening one runs whatever code it holds. If you trust its author, "
            "pass --trust (in Python, trust=True). A .skops or .onnx file is safer."
        )
    import joblib

    return lambda: joblib.load(file.path)


def load(loaded: LoadedSpec, name: str, trust: Trust) -> Saved:
    spec, at = loaded.spec.named_models[name], loaded.model_at(name, "file")
    if spec.file is None:
        return Saved(spec.estimator)
    file = one_file(spec.file, loaded.folder, at)
    read, caught = _loader(file, trust, at), []
    try:
        with their_code() as caught:
            saved = Saved(read(), file)
    except FitError as error:
        module = re.search(r"No module named '([\w.]+)'", str(error))
        remedy = install_hint(module[1]) if module else "Check the file, and the versions that it was saved with."
        raise InputError(f"{at}: {file.name} cannot be loaded: {error}. {_mismatch(caught)[1]}{remedy}") from None
    saved.saved_with = _mismatch(caught)[0]
    if file.suffix != ".onnx" and not (hasattr(saved.model, "predict") and is_fitted(saved.model)):
        raise InputError(
            f"{at}: {file.name} holds a {type(saved.model).__name__}, not a fitted classifier with `predict` and "
            "`classes_`. Save the fitted scikit-learn-style classifier itself."
        )
    if not trust.everything:
        Guard(is_trusted=False, at=at).check_loaded(saved.model)
    return saved


def _mismatch(caught: list[Any]) -> tuple[str | None, str]:
    for item in caught:
        if version := getattr(item.message, "original_sklearn_version", None):
            library = f"scikit-learn {version}"
            return library, f"It was saved with {library}, and {item.message.current_sklearn_version} is installed. "
        if "older version of XGBoost" in str(item.message):
            return "an older XGBoost", "It was saved with an older XGBoost. "
    return None, ""
