"""Find the model in an MLflow folder through its MLmodel file, without MLflow.

Nothing in that file grants trust: its `code` and `skops_trusted_types` are not read.
"""

import importlib
import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.files import File, is_absolute, one_file, readable

MANIFEST = "MLmodel"


@dataclass(frozen=True)
class _Flavour:
    """The keys under which one of MLflow's flavours names its file and its library's version."""

    library: str
    file_key: str
    version_key: str | None


# Each is under the name of its library's module.
_FLAVOURS = {
    "sklearn": _Flavour("scikit-learn", "pickled_model", "sklearn_version"),
    "xgboost": _Flavour("XGBoost", "data", "xgb_version"),
    "lightgbm": _Flavour("LightGBM", "data", "lgb_version"),
    "catboost": _Flavour("CatBoost", "data", "catboost_version"),
    "onnx": _Flavour("ONNX", "data", None),  # a graph means the same to every version
}


@dataclass(frozen=True)
class Payload:
    """The file that holds an MLflow folder's model."""

    file: File
    format: str  # the usual suffix of such a file, which MLflow does not always use
    flavour: str
    version: str | None  # of the flavour's library, when the model was saved

    def other_version(self) -> str | None:
        """Return the library and version that saved the model, if that is not the installed one."""
        if self.version is None or self.version == importlib.import_module(self.flavour).__version__:
            return None
        return f"{_FLAVOURS[self.flavour].library} {self.version}"


def model_file(written: str, folder: Path, at: str) -> File:
    """Return the file that a model's `file` names, which for a folder is its MLmodel."""
    path = folder / os.path.expanduser(written)  # noqa: PTH111 (Path's own raises for an unknown user)
    if not os.path.isdir(path):  # noqa: PTH112 (Path's own raises for a name that is too long)
        return one_file(written, folder, at)
    if not os.path.isfile(path / MANIFEST):  # noqa: PTH113
        raise InputError(
            f"{at}: {quoted(written, 200)} is a folder with no {MANIFEST} file. Name a model's file, or the MLflow "
            f"folder that holds {MANIFEST}."
        )
    return one_file(str(PurePosixPath(written, MANIFEST)), folder, at)


def payload_of(manifest: File, at: str) -> Payload:
    """Return the payload that an MLmodel file names, or refuse one that is of no known flavour or lies elsewhere."""
    where = f"{at}: {manifest.name}"
    flavours = _flavours(manifest, where)
    name = next((name for name in _FLAVOURS if isinstance(flavours.get(name), dict)), None)
    if name is None:
        raise InputError(
            f"{where} has only the flavours {listed(map(str, flavours))}, which need MLflow to run. Log the model as "
            f"one of {listed(_FLAVOURS)}, or save its predictions and evaluate those."
        )
    flavour = _FLAVOURS[name]
    settings = {key: value for key, value in flavours[name].items() if isinstance(value, str)}
    if flavour.file_key not in settings:
        raise InputError(f"{where} names no file under `flavors.{name}.{flavour.file_key}`. Save the model again.")
    file = _file_beside(manifest, settings[flavour.file_key], where)
    version = settings.get(flavour.version_key)
    is_version = version is not None and re.fullmatch(r"\d[\w.+]{0,30}", version) is not None
    return Payload(file, _format(name, settings, file, where), name, version if is_version else None)


def _flavours(manifest: File, where: str) -> dict[Any, Any]:
    try:
        with readable(manifest.name):
            content = yaml.safe_load(manifest.path.read_bytes())
    except (yaml.YAMLError, ValueError):
        raise InputError(f"{where} is not valid YAML. It may be damaged; copy the folder again.") from None
    flavours = content.get("flavors") if isinstance(content, dict) else None
    if not isinstance(flavours, dict) or not flavours:
        raise InputError(f"{where} lists no `flavors`, so it is not an MLflow model's. Save the model again.")
    return flavours


def _file_beside(manifest: File, written: str, where: str) -> File:
    folder = manifest.path.parent
    if not os.path.isfile(folder / written) and not is_absolute(written):  # noqa: PTH113
        raise InputError(f"{where} names {quoted(written)}, which is no file in its folder. Copy the whole folder.")
    if is_absolute(written) or not (folder / written).resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{where} names {quoted(written)}, which lies outside its folder. Put the file itself there.")
    return File.watched(folder / written, str(PurePosixPath(manifest.name).parent / written))


def _format(flavour: str, settings: dict[str, str], file: File, where: str) -> str:
    if flavour == "sklearn":
        return ".skops" if settings.get("serialization_format") == "skops" else ".pkl"
    if flavour == "lightgbm":  # a bare booster is text, and an LGBMClassifier is saved as scikit-learn's models are
        return file.suffix if file.suffix in (".skops", ".pkl") else ".txt"
    if flavour == "catboost":
        if (saved_as := settings.get("save_format", "cbm")) != "cbm":
            raise InputError(f"{where} names a CatBoost model in the format {quoted(saved_as)}. Save it as cbm.")
        return ".cbm"
    return ".ubj" if flavour == "xgboost" else ".onnx"
