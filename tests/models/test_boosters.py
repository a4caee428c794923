"""The boosters' own files and objects, against the libraries called directly."""

import json
import pickle
import re
import sys
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit, softmax
from sklearn import metrics as oracle

from tests.support import codes, featured, first, metrics, refusal, results, values, write

TABLE = featured(400, 1)
X = TABLE.drop(columns="y").rename(columns={"a": "first value"}).astype({"colour": "category"})
NUMBERS = X[["first value", "b"]]
TWO = (TABLE.y == "Yes").to_numpy().astype(int)
THREE = TWO + (TABLE.a > 0.7).to_numpy()
QUIET_CAT = {"iterations": 5, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


def csv(features, labels):
    features.assign(y=labels).iloc[:, ::-1].to_csv("d.csv", index=False)
    return "d.csv"


def xgb(labels=TWO, features=X, obj=None, **params):
    return xgboost.train(params, matrix(features, labels), 4, obj=obj)


def matrix(features=X, labels=None):
    return xgboost.DMatrix(features, labels, enable_categorical=True)


def lgb(labels=TWO, features=X, declared="auto", **params):
    rows = lightgbm.Dataset(features, labels, categorical_feature=declared)
    return lightgbm.train({"verbose": -1, "min_data_per_group": 5, "objective": "binary"} | params, rows, 4)


def cat(labels=TWO, **params):
    return catboost.CatBoostClassifier(cat_features=["colour"], **QUIET_CAT, **params).fit(X, labels)


def saved(model, name):
    model.save_model(name)
    return {"file": name}


def logistic(margins, rows):
    chance = expit(margins)
    return chance - rows.get_label(), chance * (1 - chance)


def by_row(margins):
    return softmax(margins, axis=1)


def log_loss(labels, probabilities):
    return pytest.approx(oracle.log_loss(labels, probabilities), rel=1e-5)


@pytest.fixture(scope="module")
def boosters():
    """By file name: a booster, and its probabilities."""
    by_xgboost, by_lightgbm = xgb(objective="binary:logistic"), lgb()
    by_catboost = catboost.CatBoost({"loss_function": "Logloss", **QUIET_CAT}).fit(X, TWO, cat_features=["colour"])
    return {
        "m.json": (by_xgboost, by_xgboost.predict(matrix())),
        "m.ubj": (by_xgboost, by_xgboost.predict(matrix())),
        "m.txt": (by_lightgbm, by_lightgbm.predict(X)),
        "m.cbm": (by_catboost, by_catboost.predict(X, prediction_type="Probability")[:, 1]),
    }


every_format = pytest.mark.parametrize("name", ["m.json", "m.ubj", "m.txt", "m.cbm"])


@every_format
@pytest.mark.parametrize("way", ["file", "object", "pickle"])
def test_a_booster_gives_its_own_probabilities(boosters, name, way):
    booster, expected = boosters[name]
    write("m.pkl", pickle.dumps(booster))
    model = {"file": saved(booster, name), "object": {"estimator": booster}, "pickle": {"file": "m.pkl"}}[way]
    rows = (X.colour != "blue").to_numpy()  # so the file's categories are not numbered as the model's are
    report = results(csv(X[rows], TWO[rows]), model, {"trust": way == "pickle"})
    measured = values(first(report)["test"])
    assert measured["log_loss"] == log_loss(TWO[rows], expected[rows])
    assert measured["accuracy"] == pytest.approx(oracle.accuracy_score(TWO[rows], expected[rows] > 0.5))
    library = sys.modules[type(booster).__module__.partition(".")[0]]
    assert report["provenance"]["versions"][library.__name__] == library.__version__
    assert library.__name__ in report["provenance"]["models"]["model"]["estimator"].lower()
    assert "version_mismatch" not in codes(report)


@pytest.mark.parametrize(
    ("labels", "params", "link"),
    [
        (TWO, {"objective": "binary:logitraw"}, expit),
        (TWO, {"objective": "reg:logistic"}, expit),
        (TWO, {"objective": "binary:logistic", "booster": "dart"}, expit),
        (TWO, {"objective": "binary:logistic", "tree_method": "exact", "gamma": 5}, expit),  # prunes nodes
        (THREE, {"objective": "multi:softprob", "num_class": 3, "multi_strategy": "multi_output_tree"}, by_row),
        (TWO, {"objective": "binary:logistic", "booster": "gblinear"}, expit),
        (TWO, {"objective": "multi:softprob", "num_class": 2}, by_row),
        (THREE, {"objective": "multi:softprob", "num_class": 3}, by_row),
        (THREE, {"objective": "multi:softmax", "num_class": 3}, by_row),
    ],
)
def test_xgboost_objectives(labels, params, link):
    booster = xgb(labels, NUMBERS, **params)
    expected = link(booster.predict(matrix(NUMBERS), output_margin=True))
    for name in ("m.json", "m.ubj"):
        assert metrics(csv(X, labels), saved(booster, name))["log_loss"] == log_loss(labels, expected)


@pytest.mark.parametrize("objective", ["binary:logitraw", "binary:hinge"])
def test_an_xgboost_classifier_of_margins_keeps_its_labels(objective):
    model = xgboost.XGBClassifier(n_estimators=4, objective=objective).fit(NUMBERS, TWO)
    margins = model.predict(NUMBERS, output_margin=True)
    measured = metrics(csv(X, TWO), {"estimator": model})
    assert measured["accuracy"] == pytest.approx(model.score(NUMBERS, TWO))
    assert measured["roc_auc"] == pytest.approx(oracle.roc_auc_score(TWO, margins))
    if objective == "binary:logitraw":
        assert measured["log_loss"] == log_loss(TWO, expit(margins))
    else:
        assert measured.get("log_loss") is None
        assert metrics("d.csv", saved(model, "m.ubj")) == measured


@pytest.mark.parametrize(
    ("labels", "params"),
    [
        (TWO, {"objective": "cross_entropy"}),
        (TWO, {"objective": "cross_entropy_lambda"}),
        (TWO, {"linear_tree": True}),
        (THREE, {"objective": "multiclass", "num_class": 3}),
    ],
)
def test_lightgbm_objectives(labels, params):
    booster = lgb(labels, **params)
    margins = booster.predict(X, raw_score=True)
    expected = expit(margins) if margins.ndim == 1 else softmax(margins, axis=1)
    assert metrics(csv(X, labels), saved(booster, "m.txt"))["log_loss"] == log_loss(labels, expected)


def test_scores_of_one_against_all_are_ranks():
    by_lightgbm = lightgbm.LGBMClassifier(n_estimators=4, objective="ova", verbose=-1).fit(X, THREE)
    by_catboost = cat(THREE, loss_function="MultiClassOneVsAll")
    for model, given in [
        (by_lightgbm, {"estimator": by_lightgbm}),
        (by_lightgbm, saved(by_lightgbm.booster_, "m.txt")),
        (by_catboost, saved(by_catboost, "m.cbm")),
    ]:
        measured = metrics(csv(X, THREE), given)
        assert measured["accuracy"] == pytest.approx(oracle.accuracy_score(THREE, model.predict(X)))
        assert measured.get("log_loss") is None


def test_a_custom_objective_needs_its_score_kind():
    by_xgboost, by_lightgbm = xgb(obj=logistic), lgb(objective=logistic)
    for model, margins in [
        (saved(by_xgboost, "m.json"), by_xgboost.predict(matrix())),
        (saved(by_lightgbm, "m.txt"), by_lightgbm.predict(X)),
    ]:
        assert "`score_kind: logit`" in refusal(csv(X, TWO), model)
        assert metrics("d.csv", model | {"score_kind": "logit"})["log_loss"] == log_loss(TWO, expit(margins))


def test_a_lightgbm_classifier_with_a_custom_objective_gives_margins():
    def objective(labels, margins):
        return expit(margins) - labels, expit(margins) * expit(-margins)

    model = lightgbm.LGBMClassifier(n_estimators=4, objective=objective, verbose=-1).fit(X, TABLE.y)
    margins = model.predict(X, raw_score=True)
    measured = metrics(csv(X, TABLE.y), {"estimator": model})
    assert measured["roc_auc"] == pytest.approx(oracle.roc_auc_score(TWO, margins))
    assert measured["accuracy"] == pytest.approx(oracle.accuracy_score(TWO, margins > 0))


def test_a_catboost_file_keeps_its_labels_and_threshold():
    model = cat(TABLE.y)
    model.set_probability_threshold(0.3)
    measured = metrics(csv(X, TABLE.y), saved(model, "m.cbm"))
    assert measured["recall"] == pytest.approx(oracle.recall_score(TABLE.y, model.predict(X), pos_label="Yes"))


def test_early_stopping_is_honoured():
    model = xgboost.XGBClassifier(n_estimators=50, learning_rate=1, early_stopping_rounds=5)
    model.fit(NUMBERS[:200], TWO[:200], eval_set=[(NUMBERS[200:], TWO[200:])], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    assert metrics(csv(X, TWO), saved(model, "m.ubj"))["log_loss"] == log_loss(TWO, model.predict_proba(NUMBERS))
    booster = lgb()
    booster.best_iteration = 2
    assert metrics("d.csv", {"estimator": booster})["log_loss"] == log_loss(TWO, booster.predict(X, num_iteration=2))


def test_a_booster_of_a_bare_array_takes_the_listed_features():
    array = NUMBERS.to_numpy()
    by_xgboost, by_lightgbm = xgb(features=array, objective="binary:logistic"), lgb(features=array)
    by_catboost = catboost.CatBoostClassifier(**QUIET_CAT).fit(array, TWO)
    for model, expected in [
        (saved(by_xgboost, "m.json"), by_xgboost.predict(matrix(array))),
        (saved(by_lightgbm, "m.txt"), by_lightgbm.predict(array)),
        (saved(by_catboost, "m.cbm"), by_catboost.predict_proba(array)),
    ]:
        assert metrics(csv(X, TWO), model, features=list(NUMBERS))["log_loss"] == log_loss(TWO, expected)


def graded(levels):
    """An ordered category between columns of integers that look like its codes."""
    grade, count, kind = np.random.default_rng(0).integers(0, 3, (3, 400))
    ordered = pd.Categorical.from_codes(grade, levels, ordered=True)
    features = pd.DataFrame({"count": count, "grade": ordered, "kind": kind, "colour": X.colour})
    return features, (grade + count + 2 * (kind == 1) + TWO > 3).astype(int)


@pytest.mark.parametrize("levels", [["low", "mid", "high"], [30, 10, 20], [1, 2, 3], ["c", "b", "a", "unused"]])
@pytest.mark.parametrize("declared", ["auto", ["kind", "colour"]])
@pytest.mark.parametrize("way", ["file", "classifier"])
def test_lightgbm_with_an_ordered_category(levels, declared, way):
    features, labels = graded(levels)
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(features, labels, categorical_feature=declared)
    given = saved(model.booster_, "m.txt") if way == "file" else {"estimator": model}
    assert metrics(csv(features, labels), given)["log_loss"] == log_loss(labels, model.predict_proba(features))


def test_lightgbm_categories_that_fit_two_columns_need_their_type():
    features, labels = graded([2, 0, 1])
    booster = lgb(labels, features)
    assert "does not keep which feature" in refusal(csv(features, labels), saved(booster, "m.txt"))
    measured = metrics(features.assign(y=labels), {"file": "m.txt"})
    assert measured["log_loss"] == log_loss(labels, booster.predict(features))


@pytest.mark.parametrize("levels", [["low", "mid", "high"], [30, 10, 20]])
def test_xgboost_with_an_ordered_category(levels):
    features, labels = graded(levels)
    booster = xgb(labels, features, objective="binary:logistic")
    expected = booster.predict(matrix(features))
    assert metrics(csv(features, labels), saved(booster, "m.ubj"))["log_loss"] == log_loss(labels, expected)


@pytest.mark.parametrize("library", [xgboost, lightgbm])
def test_a_classifier_predicts_each_row_once(library, monkeypatch):
    kind, method = (
        (xgboost.XGBClassifier, "inplace_predict") if library is xgboost else (lightgbm.LGBMClassifier, "predict")
    )
    model = kind(n_estimators=2, verbosity=0).fit(NUMBERS, TWO)
    predict, row_counts = getattr(library.Booster, method), []

    def counting(booster, data, **options):
        row_counts.append(len(data))
        return predict(booster, data, **options)

    monkeypatch.setattr(library.Booster, method, counting)
    results(csv(X, TWO), {"estimator": model})
    assert row_counts == [len(X)]


def test_regressors_rankers_and_several_targets_are_refused():
    both = np.column_stack([TWO, 1 - TWO])
    ranker = xgboost.XGBRanker(n_estimators=2).fit(NUMBERS, TWO, qid=np.arange(400) // 20)
    for model, name, message in [
        (xgboost.XGBRegressor(n_estimators=2, objective="reg:logistic").fit(NUMBERS, TWO), "m.json", "a regressor"),
        (xgb(), "m.json", "a regressor"),
        (ranker, "m.ubj", "a ranker"),
        (lgb(objective="regression"), "m.txt", "a regressor"),
        (catboost.CatBoostRegressor(**QUIET_CAT).fit(NUMBERS, TWO), "m.cbm", "a regressor"),
        (xgb(both, objective="binary:logistic"), "m.json", "several targets"),
        (cat(both, loss_function="MultiLogloss"), "m.cbm", "several targets"),
    ]:
        assert message in refusal(csv(X, TWO), saved(model, name))


def test_an_object_that_is_no_trained_classifier_is_refused():
    regressor = catboost.CatBoostRegressor(**QUIET_CAT).fit(NUMBERS, TWO)
    assert "a regressor" in refusal(csv(X, TWO), {"estimator": regressor})
    assert "untrained" in refusal("d.csv", {"estimator": xgboost.Booster()})


@every_format
def test_a_file_that_is_cut_short_or_of_another_kind_is_refused(boosters, name):
    model, data = saved(boosters[name][0], name), csv(X, TWO)
    whole = Path(name).read_bytes()
    for length in [*range(0, len(whole), len(whole) // 12), len(whole) - 9]:
        write(name, whole[: min(length, len(whole) - 9)])
        assert name in refusal(data, model)
    write(name, '{"y": [0, 1], "s": [0.2, 0.7]}')
    assert "is not a model in" in refusal(data, model)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"left_child=\d", "left_child=0"),
        (r"split_feature=\d", "split_feature=9"),
        (r"(leaf_value=-?0\.)\d", r"\1"),
        (r"leaf_value=.*\n", ""),
        (r"num_class=1", "num_class=3"),
        (r"(?s)Tree=1\n.*Tree=2", "Tree=2"),
        (r"\[boosting: gbdt\]", "[boosting"),
    ],
)
def test_a_damaged_lightgbm_file_is_refused(boosters, old, new):
    write("m.txt", re.sub(old, new, boosters["m.txt"][0].model_to_string(), count=1))
    assert "m.txt cannot be loaded" in refusal(csv(X, TWO), {"file": "m.txt"})


@pytest.mark.parametrize("field", ["left_children", "split_indices", "parents"])
def test_an_xgboost_tree_that_points_outside_itself_is_refused(boosters, field):
    document = json.loads(boosters["m.json"][0].save_raw("json"))
    document["learner"]["gradient_booster"]["model"]["trees"][2][field][1] = 10**8
    write("m.json", json.dumps(document))
    assert "tree 2 is damaged" in refusal(csv(X, TWO), {"file": "m.json"})


def test_a_binary_xgboost_file_with_a_wrong_length_is_refused(boosters):
    whole = bytes(boosters["m.ubj"][0].save_raw("ubj"))
    write("m.ubj", whole.replace(b"base_weights[$d#L\0\0\0\0\0", b"base_weights[$d#L\0\0\0\0\1", 1))
    assert "cut short or damaged" in refusal(csv(X, TWO), {"file": "m.ubj"})


def test_a_lightgbm_file_survives_windows_line_ends(boosters):
    booster, expected = boosters["m.txt"]
    write("m.txt", booster.model_to_string().replace("\n", "\r\n"))
    assert metrics(csv(X, TWO), {"file": "m.txt"})["log_loss"] == log_loss(TWO, expected)


@pytest.mark.parametrize(("name", "module"), [("m.ubj", "xgboost"), ("m.txt", "lightgbm"), ("m.cbm", "catboost")])
def test_a_missing_library_is_named(boosters, name, module, monkeypatch):
    model = saved(boosters[name][0], name)
    monkeypatch.delitem(sys.modules, module)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if not Path(folder, module).exists()])
    assert f"pip install {module}" in refusal(csv(X, TWO), model)


def test_another_version_is_recorded(boosters):
    document = json.loads(boosters["m.json"][0].save_raw("json"))
    write("m.json", json.dumps(document | {"version": [3, 1, 0]}, indent=1))
    write("m.txt", re.sub(r"version=v\d+", "version=v3", boosters["m.txt"][0].model_to_string()))
    older = cat()
    older.get_metadata()["catboost_version_info"] = "Branch: tags/v1.1.1"
    older.save_model("m.cbm")
    for name, version in [("m.json", "XGBoost 3.1.0"), ("m.txt", "format v3"), ("m.cbm", "CatBoost 1.1.1")]:
        report = results(csv(X, TWO), {"file": name})
        assert report["provenance"]["models"]["model"]["saved_with"].endswith(version)
        assert "version_mismatch" in codes(report)
