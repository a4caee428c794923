"""MLflow folders, laid out as MLflow's flavours write them."""

import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import skops.io
import yaml
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from skl2onnx import to_onnx
from sklearn import metrics as oracle
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

from tests.support import featured, first, metrics, refusal, results, values, write

TABLE = featured(200, 1).drop(columns="colour").assign(y=lambda table: (table.y == "Yes").astype(int))
X = TABLE[["a", "b"]]


def folder(**flavours):
    write("model/MLmodel", yaml.safe_dump({"flavors": {"python_function": {"loader_module": "x"}, **flavours}}))
    return {"file": "model"}


def pickled(model, path):
    write(path, pickle.dumps(model))


def as_onnx(model, path):
    write(path, to_onnx(model, X.to_numpy(np.float32)[:1]).SerializeToString())


def natively(model, path):
    getattr(model, "booster_", model).save_model(path)


LIGHTGBM = LGBMClassifier(n_estimators=3, verbose=-1)
CATBOOST = CatBoostClassifier(3, verbose=0, allow_writing_files=False)


@pytest.mark.parametrize(
    ("model", "save", "flavour", "settings"),
    [
        (LogisticRegression(), pickled, "sklearn", {"pickled_model": "model.pkl", "serialization_format": "pickle"}),
        (LogisticRegression(), skops.io.dump, "sklearn", {"pickled_model": "m.skops", "serialization_format": "skops"}),
        (XGBClassifier(n_estimators=3), natively, "xgboost", {"data": "model.xgb"}),
        (LIGHTGBM, natively, "lightgbm", {"data": "model.lgb"}),
        (LIGHTGBM, pickled, "lightgbm", {"data": "model.pkl"}),
        (CATBOOST, natively, "catboost", {"data": "model.cb", "save_format": "cbm"}),
        (LogisticRegression(), as_onnx, "onnx", {"data": "model.onnx"}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*UBJSON")
def test_each_flavour_is_evaluated_and_hashed(model, save, flavour, settings):
    given, payload = folder(**{flavour: settings}), f"model/{next(iter(settings.values()))}"
    save(model.fit(X, TABLE.y), payload)
    if save is pickled:
        assert "--trust" in refusal(TABLE, given)
    report = results(TABLE, given, {"trust": save is pickled}, features=["a", "b"])
    expected = oracle.log_loss(TABLE.y, model.predict_proba(X))
    assert values(first(report)["test"])["log_loss"] == pytest.approx(expected, rel=1e-5)
    for name in ("model/MLmodel", payload):
        assert hashlib.sha256(Path(name).read_bytes()).hexdigest() in json.dumps(report["provenance"])


def test_the_mlmodel_file_may_be_named_and_gives_the_version():
    folder(lightgbm={"data": "model.lgb", "lgb_version": "4.0.0"})
    natively(LIGHTGBM.fit(X, TABLE.y), "model/model.lgb")
    report = results(TABLE, {"file": "model/MLmodel"})
    assert report["provenance"]["models"]["model"]["saved_with"] == "LightGBM 4.0.0"


def test_a_folder_cannot_grant_itself_trust():
    types = ["collections.OrderedDict", "lightgbm.basic.Booster", "lightgbm.sklearn.LGBMClassifier"]
    given = folder(lightgbm={"data": "model.skops", "skops_trusted_types": types})
    skops.io.dump(LIGHTGBM.fit(X, TABLE.y), "model/model.skops")
    assert "--trust-type lightgbm.basic.Booster" in refusal(TABLE, given)
    assert metrics(TABLE, given, {"trust": True})["accuracy"] == pytest.approx(LIGHTGBM.score(X, TABLE.y))


@pytest.mark.parametrize("way", ["parent", "absolute", "link", "linked folder"])
def test_the_payload_must_lie_in_the_folder(way):
    outside = write("elsewhere/m.lgb", LIGHTGBM.fit(X, TABLE.y).booster_.model_to_string()).resolve()
    written = {"parent": "../elsewhere/m.lgb", "absolute": str(outside), "link": "m.lgb", "linked folder": "to/m.lgb"}
    given = folder(lightgbm={"data": written[way]})
    Path("model/m.lgb").symlink_to(outside)
    Path("model/to").symlink_to(outside.parent)
    assert "outside its folder" in refusal(TABLE, given)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("flavors: {python_function: {python_model: m.pkl}}", "need MLflow to run"),
        ("flavors: {xgboost: {data: gone.ubj}}", "no file in its folder"),
        ('flavors: {xgboost: {data: "a\\0b"}}', "no file in its folder"),
        ("flavors: {xgboost: {data: [1]}}", "names no file"),
        ("flavors: {catboost: {data: MLmodel, save_format: json}}", "Save it as cbm"),
        ("flavors: {", "not valid YAML"),
        ("flavors: !!python/name:os.getcwd", "not valid YAML"),
        ("", "lists no `flavors`"),
    ],
)
def test_a_folder_without_a_usable_model_is_refused(manifest, message):
    write("model/MLmodel", manifest)
    assert message in refusal(TABLE, {"file": "model"})


def test_another_folder_is_refused():
    Path("model").mkdir()
    assert "no MLmodel file" in refusal(TABLE, {"file": "model"})
