import pickle
import re
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
import skops.io
from lightgbm import LGBMClassifier
from sklearn import metrics as oracle
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, TunedThresholdClassifierCV, cross_val_score
from sklearn.multiclass import OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from tests.support import cli, codes, featured, first, metrics, refusal, results, write

TRAIN, TEST = featured(300, 1), featured(200, 2)
NUMBERS = ["a", "b"]
TRUST = {"trust": True}


def encoded(model):
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough"), model)


def shuffled_file(table=TEST):
    table.iloc[:, ::-1].assign(unused=1).to_csv("d.csv", index=False)
    return "d.csv"


@pytest.mark.parametrize("suffix", [".skops", ".joblib", None])
@pytest.mark.parametrize(
    "model",
    [
        encoded(LogisticRegression()),
        GridSearchCV(encoded(LogisticRegression()), {"logisticregression__C": [0.1, 1]}, cv=2),
        TunedThresholdClassifierCV(encoded(LogisticRegression()), scoring="f1", cv=2),
        encoded(LinearSVC()),
        encoded(LGBMClassifier(n_estimators=5, verbose=-1)),
        encoded(XGBClassifier(n_estimators=5)),
    ],
    ids=["pipeline", "search", "tuned", "margins", "lightgbm", "xgboost"],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_saved_model_gives_its_own_answers(model, suffix):
    features = TEST.drop(columns="y")
    model.fit(TRAIN.drop(columns="y"), (TRAIN.y == "Yes").astype(int))
    if suffix:
        (skops.io.dump if suffix == ".skops" else joblib.dump)(model, f"m{suffix}")
    given = {"file": f"m{suffix}"} if suffix else {"estimator": model}
    found = metrics(shuffled_file(), given, TRUST, classes={0: "No", 1: "Yes"})
    scores = (
        model.predict_proba(features)[:, 1] if hasattr(model, "predict_proba") else model.decision_function(features)
    )
    assert found["roc_auc"] == pytest.approx(oracle.roc_auc_score(TEST.y, scores))
    assert found["f1"] == pytest.approx(oracle.f1_score(TEST.y == "Yes", model.predict(features) == 1))


@pytest.mark.parametrize(
    "model", [LGBMClassifier(n_estimators=9, verbose=-1), XGBClassifier(n_estimators=9, enable_categorical=True)]
)
def test_native_categories_keep_their_meaning_when_one_is_absent(model):
    train, test = (table.rename(columns={"a": "first value"}) for table in (TRAIN, TEST[TEST.colour != "blue"]))
    kinds = {"colour": pd.CategoricalDtype(["blue", "green", "red"])}
    model.fit(train.drop(columns="y").astype(kinds), train.y == "Yes")
    expected = oracle.log_loss(test.y, model.predict_proba(test.drop(columns="y").astype(kinds)))
    found = metrics(shuffled_file(test), {"estimator": model}, classes={0: "No", 1: "Yes"})
    assert found["log_loss"] == pytest.approx(expected, rel=1e-5)


def test_columns_bind_to_classes_by_name_in_any_order():
    model = LogisticRegression().fit(TRAIN[["a"]], np.where(TRAIN.a > 1, "high", np.where(TRAIN.a > 0, "mid", "low")))
    test = TEST.assign(y=np.where(TEST.a > 1, "high", np.where(TEST.a > 0, "mid", "low")))
    found = metrics(test, {"estimator": model}, classes=["low", "mid", "high"])
    assert found["log_loss"] == pytest.approx(oracle.log_loss(test.y, model.predict_proba(test[["a"]])))


def test_a_model_without_scores_gives_labels_alone():
    model = OutputCodeClassifier(LinearSVC(), code_size=4, random_state=0).fit(TRAIN[NUMBERS], TRAIN.y)
    found = metrics(TEST, {"estimator": model})
    assert found["accuracy"] == pytest.approx(model.score(TEST[NUMBERS], TEST.y))
    assert "roc_auc" not in found


def test_a_text_pipeline_takes_one_column():
    table = pd.DataFrame({"id": range(40), "note": ["fine good day", "awful bad day"] * 20, "y": ["No", "Yes"] * 20})
    skops.io.dump(make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(table.note, table.y), "m.skops")
    assert metrics(shuffled_file(table), {"file": "m.skops"})["accuracy"] == 1


def test_a_threshold_overrules_predict():
    model = LogisticRegression().fit(TRAIN[NUMBERS], TRAIN.y)
    flagged = model.predict_proba(TEST[NUMBERS])[:, 1] >= 0.2
    assert metrics(TEST, {"estimator": model, "threshold": 0.2})["selection_rate"] == pytest.approx(flagged.mean())


def test_a_saved_model_is_cloned_for_cross_validation():
    model = LogisticRegression(C=0.01).fit(TRAIN[NUMBERS], TRAIN.y)
    found = first(results({"train": TRAIN, "test": TEST}, {"estimator": model}, cross_validation={"folds": 3}))
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    expected = cross_val_score(model, TRAIN[NUMBERS], TRAIN.y, cv=folds, scoring="roc_auc")
    assert found["cross_validation"]["candidates"][0]["scores"] == pytest.approx(expected)


class Touches:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize("name", ["m.pkl", "m.joblib", "m.skops", "m.onnx"])
def test_no_file_is_unpickled_without_trust(name):
    message = refusal(TEST, {"file": str(write(name, pickle.dumps(Touches())))})
    assert ("--trust" in message) == (name in ("m.pkl", "m.joblib"))
    assert not Path("unpickled").exists()


def test_the_options_that_the_error_names_are_enough():
    skops.io.dump(
        GridSearchCV(RandomForestClassifier(3), {}, scoring="accuracy").fit(TRAIN[NUMBERS], TRAIN.y), "m.skops"
    )
    write("spec.yaml", f"data: {shuffled_file()}\ntarget: y\nmodel: {{file: m.skops}}")
    refused = cli("build", "spec.yaml")
    assert refused.exit_code == 2
    assert (
        cli("build", "spec.yaml", *" ".join(re.findall(r"--trust-type [\w.]+", refused.stderr)).split()).exit_code == 0
    )


def test_another_version_stands_in_the_report(monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(sklearn.base, "__version__", "1.0.2")
        joblib.dump(LogisticRegression().fit(TRAIN[NUMBERS], TRAIN.y), "m.joblib")
    found = results(TEST, {"file": "m.joblib"}, TRUST)
    assert "version_mismatch" in codes(found)
    assert found["provenance"]["models"]["model"]["saved_with"] == "scikit-learn 1.0.2"


def test_a_missing_feature_and_unlike_classes_are_named():
    model = {"estimator": LogisticRegression().fit(TRAIN[NUMBERS], (TRAIN.y == "Yes").astype(int))}
    assert "no column 'b'" in refusal(TEST.drop(columns="b"), model)
    assert "Say which is which" in refusal(TEST, model)


def test_unnamed_features_go_by_the_spec():
    model = LogisticRegression().fit(TRAIN[NUMBERS].to_numpy(), TRAIN.y)
    assert "takes 2 unnamed features" in refusal(TEST, {"estimator": model})
    found = metrics(shuffled_file(), {"estimator": model}, features=NUMBERS)
    assert found["accuracy"] == pytest.approx(model.score(TEST[NUMBERS].to_numpy(), TEST.y))


def test_a_saved_vectorizer_reads_no_file_that_a_cell_names():
    table = pd.DataFrame({"note": [str(write(name, f"{name} day")) for name in ("good", "bad")], "y": [0, 1]})
    skops.io.dump(
        make_pipeline(TfidfVectorizer(input="filename"), LogisticRegression()).fit(table.note, table.y), "m.skops"
    )
    assert "the parameter 'input' of TfidfVectorizer" in refusal(table, {"file": "m.skops"})
    assert metrics(table, {"file": "m.skops"}, TRUST)["accuracy"] == 1
