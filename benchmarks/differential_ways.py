"""The ways in which a model reaches reportgen, each with the answers of its own library, called directly."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import onnxruntime
import pandas as pd
import skl2onnx
import skops.io
import xgboost

from benchmarks.differential_models import BOOSTERS
from reportgen.stats.sample import Array

_OWN_FILES = {
    "XGBClassifier": ("model.json", "model.ubj"),
    "LGBMClassifier": ("model.txt",),
    "CatBoostClassifier": ("model.cbm",),
}
TRAINED = "trained"


def ways_for(estimator: str) -> tuple[str, ...]:
    """Return the ways that there are for an estimator: the name of a file, or a word."""
    common = ("object", "model.joblib", "model.skops", TRAINED)
    if estimator not in BOOSTERS:
        return (*common, "model.onnx")
    bare = () if estimator == "CatBoostClassifier" else ("bare booster",)  # CatBoost's classifier is its booster
    return (*common, *_OWN_FILES[estimator], *bare)


def keeps_labels(estimator: str, way: str) -> bool:
    """Return whether the model can know its classes by their labels, and not only as 0, 1, 2."""
    return estimator != "XGBClassifier" and way not in ("model.txt", "bare booster")


@dataclass(frozen=True)
class Answers:
    """Each row's place among the sorted labels, and scores of shape (rows, classes) if there are any."""

    places: Array
    scores: Array | None = None
    are_probabilities: bool = False


def answers_of(model: Any, features: pd.DataFrame) -> Answers:
    """Return what a model with scikit-learn's interface says."""
    places = _places(model.classes_, model.predict(features))
    if hasattr(model, "predict_proba"):
        return Answers(places, model.predict_proba(features), are_probabilities=True)
    if not hasattr(model, "decision_function"):
        return Answers(places)
    margins = model.decision_function(features)
    return Answers(places, np.column_stack([np.zeros(len(margins)), margins]) if margins.ndim == 1 else margins)


def _places(classes: Array, labels: Array) -> Array:
    return np.searchsorted(classes, np.ravel(labels).astype(classes.dtype))


@dataclass(frozen=True)
class Handover:
    """A model's keys in a spec, the answers to expect, and the `features` to list if the model has no names."""

    keys: dict[str, Any]
    expected: Answers
    features: list[str] | None = None


def hand_over(model: Any, way: str, features: pd.DataFrame, folder: Path) -> Handover:
    """Return a fitted model as a spec gives it in this way. A file is written into `folder`."""
    path = folder / way
    handover = Handover({"file": path}, answers_of(model, features))
    if way == "object":
        return replace(handover, keys={"estimator": model})
    if way == "bare booster":
        return replace(handover, keys={"estimator": _booster(model)})
    if way == "model.onnx":
        return _as_onnx(model, features, path)
    if way == "model.joblib":
        joblib.dump(model, path)
    elif way == "model.skops":
        skops.io.dump(model, path)
        skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))  # it writes some that it cannot read
    else:
        _booster(model).save_model(str(path))
    return handover


def _booster(model: Any) -> Any:
    return model.get_booster() if isinstance(model, xgboost.XGBClassifier) else getattr(model, "booster_", model)


def _as_onnx(model: Any, features: pd.DataFrame, path: Path) -> Handover:
    """The answers are ONNX Runtime's: where the converter changes a model, the file is what is evaluated."""
    is_nominal = not pd.api.types.is_numeric_dtype(features["c"])
    if is_nominal:
        nominal = np.int64 if pd.api.types.infer_dtype(features["c"].tolist()) == "integer" else object
        typed = features.astype({"a": np.float32, "b": np.float32, "c": nominal})
        example, feed = typed[:1], {name: typed[[name]].to_numpy() for name in typed}
    else:
        matrix = features.to_numpy(np.float32)
        example, feed = matrix[:1], {"X": matrix}
    path.write_bytes(skl2onnx.to_onnx(model, example).SerializeToString())
    onnxruntime.set_default_logger_severity(4)
    labels, scores = onnxruntime.InferenceSession(path).run(None, feed)
    if isinstance(scores, list):  # a mapping from the classes for each row
        scores = np.array([[row[label] for label in sorted(row)] for row in scores])
    if scores.shape[1] == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    are_probabilities = bool(scores.min() >= -1e-6 and np.allclose(scores.sum(axis=1), 1, atol=1e-4))
    if not are_probabilities and scores.shape[1] == 2:
        # The converter swaps the margins of a support vector machine, so the estimator gives their direction.
        agreement = np.dot(scores[:, 1] - scores[:, 0], model.decision_function(features))
        scores = scores if agreement > 0 else scores[:, ::-1]
    expected = Answers(_places(model.classes_, labels), scores.astype(float), are_probabilities)
    return Handover({"file": path}, expected, None if is_nominal else list(features))
