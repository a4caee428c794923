"""Fitted models, from Python or from files: one loader for each kind of file."""

import re
from dataclasses import replace
from typing import Any

from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.files import File
from reportgen.models.adapters.libraries import adapter_for, is_bare_booster
from reportgen.models.booster_files import booster_model, load_catboost, load_lightgbm, load_xgboost
from reportgen.models.failures import ModelError, their_code
from reportgen.models.fitted_model import FittedModel, LoadRequest
from reportgen.models.guard import Guard
from reportgen.models.mlflow_folder import MANIFEST, model_file, payload_of
from reportgen.models.onnx_file import load_onnx
from reportgen.models.reading import reading, saved_with
from reportgen.models.trust import Trust
from reportgen.spec.load import LoadedSpec


def is_fitted(estimator: Any) -> bool:
    """Return whether a spec's `estimator` is an object that has been fitted."""
    if isinstance(estimator, str | type):
        return False
    return is_bare_booster(estimator) or getattr(estimator, "classes_", None) is not None


def load_fitted(loaded: LoadedSpec, name: str, trust: Trust) -> FittedModel:
    """Return the spec's fitted model of this name, or refuse a file that is unreadable or needs more trust."""
    model_spec, at = loaded.spec.named_models[name], loaded.model_at(name, "file")
    score_kind = model_spec.stated_score_kind
    if model_spec.file is None:
        if is_bare_booster(model_spec.estimator):
            return booster_model(model_spec.estimator, score_kind, f"{loaded.model_at(name, 'estimator')}: this is")
        return FittedModel(adapter_for(model_spec.estimator))
    file = model_file(model_spec.file, loaded.folder, at)
    request = LoadRequest(file, trust, at, score_kind)
    if file.path.name == MANIFEST:
        model = _load_mlflow(request)
    elif file.suffix in _LOADERS:
        model = _LOADERS[file.suffix](request)
    else:
        raise InputError(
            f"{at}: {quoted(file.name)} is not a .skops, .onnx, .joblib or .pkl file, XGBoost's .json or .ubj, "
            "LightGBM's .txt, CatBoost's .cbm or an MLflow folder. Save it as one."
        )
    if not trust.everything:
        Guard(is_trusted=False, at=at).check_loaded(model.adapter.estimator)
    return model


def _load_mlflow(request: LoadRequest) -> FittedModel:
    payload = payload_of(request.file, request.at)
    model = _LOADERS[payload.format](replace(request, file=payload.file))
    saved_with = payload.other_version() or model.saved_with
    return replace(model, file=request.file, further_files=tuple(model.files), saved_with=saved_with)


def _load_skops(request: LoadRequest) -> FittedModel:
    file, trust, at = request.file, request.trust, request.at
    import skops.io

    try:
        with their_code():
            unknown_types = skops.io.get_untrusted_types(file=file.path)
    except ModelError as error:
        raise InputError(f"{at}: {file.name} is not a skops file that this version can read: {error}.") from None
    if not trust.everything:
        _refuse_types([name for name in unknown_types if name not in trust.types], file, at)
    with reading(file, at) as caught:
        estimator = skops.io.load(file.path, trusted=unknown_types)
    model = _classifier(estimator, request)
    return replace(model, file=file, saved_with=saved_with(caught), file_libraries=model.file_libraries | {"skops"})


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


def _load_pickle(request: LoadRequest) -> FittedModel:
    file, trust, at = request.file, request.trust, request.at
    if not trust.everything:
        raise InputError(
            f"{at}: {file.name} is a pickle, and opening one runs whatever code it holds. If you trust its author, "
            "pass --trust (in Python, trust=True). A .skops or .onnx file is safer."
        )
    import joblib

    with reading(file, at) as caught:
        estimator = joblib.load(file.path)
    return replace(_classifier(estimator, request), file=file, saved_with=saved_with(caught))


_LOADERS = {
    ".skops": _load_skops,
    ".onnx": load_onnx,
    ".joblib": _load_pickle,
    ".pkl": _load_pickle,
    ".pickle": _load_pickle,
    ".json": load_xgboost,
    ".ubj": load_xgboost,
    ".txt": load_lightgbm,
    ".cbm": load_catboost,
}


def _classifier(estimator: Any, request: LoadRequest) -> FittedModel:
    holds = f"{request.at}: {request.file.name} holds"
    if is_bare_booster(estimator):
        return booster_model(estimator, request.score_kind, holds)
    if not (hasattr(estimator, "predict") and is_fitted(estimator) and len(estimator.classes_) > 0):
        raise InputError(
            f"{holds} a {type(estimator).__name__}, not a fitted classifier with `predict` and `classes_`. Save the "
            "fitted scikit-learn-style classifier itself, or a booster."
        )
    return FittedModel(adapter_for(estimator))
