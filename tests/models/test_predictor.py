import numpy as np
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from skl2onnx import to_onnx
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from reportgen import InputError, local
from tests.support import featured, report, write

TABLE = featured(400).astype({"a": np.float32, "b": np.float32})
FEATURES = TABLE.drop(columns="y")
CATEGORICAL = FEATURES.astype({"colour": "category"})
MATRIX = TABLE[["a", "b"]].to_numpy()
NUMBERS = {"features": ["a", "b"]}
FOLDS = {"cross_validation": {"folds": 2}}


@pytest.fixture
def model_of(monkeypatch):
    """Builds a report, and returns the cases of its one model."""
    studies, study = [], local.study
    monkeypatch.setattr(local, "study", lambda plan: studies.append(study(plan)) or studies[-1])

    def build(model, table=TABLE, **spec):
        report(table, model, **spec)
        return studies[-1].models[0]

    return build


def onnx_file(estimator):
    return {"file": str(write("m.onnx", to_onnx(estimator.fit(MATRIX, TABLE.y), MATRIX[:1]).SerializeToString()))}


def catboost():
    return CatBoostClassifier(iterations=20, cat_features=["colour"], verbose=0, allow_writing_files=False)


# Each gives a model, the rest of its spec, and a feature that it relies on.
MODELS = {
    "bare array": lambda: ({"estimator": LogisticRegression().fit(MATRIX, TABLE.y)}, NUMBERS, "a"),
    "documents": lambda: (
        {"estimator": make_pipeline(TfidfVectorizer(), LinearSVC()).fit(TABLE.colour, TABLE.y)},
        {"features": ["colour"]},
        "colour",
    ),
    "onnx probabilities": lambda: (onnx_file(LogisticRegression()), NUMBERS, "a"),
    "onnx margins": lambda: (onnx_file(LinearSVC()), NUMBERS, "a"),
    "xgboost": lambda: (
        {"estimator": XGBClassifier(n_estimators=5, enable_categorical=True).fit(CATEGORICAL, TABLE.y == "Yes")},
        {"classes": {0: "No", 1: "Yes"}},
        "colour",
    ),
    "lightgbm": lambda: (
        {"estimator": LGBMClassifier(n_estimators=9, verbose=-1).fit(CATEGORICAL, TABLE.y)},
        {},
        "colour",
    ),
    "catboost": lambda: ({"estimator": catboost().fit(FEATURES, TABLE.y)}, {}, "colour"),
    "trained with auto": lambda: ({"estimator": "LogisticRegression"}, FOLDS, "colour"),
    "trained with further steps": lambda: (
        {"estimator": "LinearSVC", "preprocess": ["auto", "imblearn.over_sampling.SMOTE", "PCA"]},
        FOLDS,
        "colour",
    ),
    "trained on categories": lambda: (
        {"estimator": "XGBClassifier", "params": {"n_estimators": 5, "enable_categorical": True}, "preprocess": []},
        FOLDS,
        "colour",
    ),
    "trained on documents": lambda: (
        {"estimator": "LogisticRegression", "preprocess": ["TfidfVectorizer"]},
        FOLDS,
        "colour",
    ),
}


def assert_same(output, expected):
    assert (output.kind, output.predicted.tolist()) == (expected.kind, expected.predicted.tolist())
    assert output.scores.values == pytest.approx(expected.scores.values, abs=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_a_predictor_answers_any_rows_as_in_the_report(name, model_of):
    given, spec, feature = MODELS[name]()
    model = model_of(given, **spec)
    predictor, expected = model.prediction.predictor, model.prediction.outputs["test"]
    features = model.prediction.features.iloc[model.test.rows.index]
    assert (predictor.feature_names, predictor.classes) == (list(features), ["No", "Yes"])
    assert_same(predictor.predict(features), expected)

    # Rows of one colour would be coded as the first category, if the coding were made anew for each frame.
    red = np.flatnonzero(TABLE.colour.iloc[model.test.rows.index] == "red")
    assert_same(predictor.predict(features.iloc[red]), expected.take(red))

    order = np.random.default_rng(0).permutation(len(features))
    permuted = features.assign(**{feature: features[feature].to_numpy()[order]})
    output = predictor.predict(permuted)
    assert np.abs(output.scores.values - expected.scores.values).max() > 0.01
    assert_same(predictor.predict(permuted.iloc[:1]), output.take(slice(1)))


def test_a_predictor_answers_in_the_reports_order_of_classes(model_of):
    estimator = LogisticRegression().fit(TABLE[["a", "b"]], TABLE.colour)
    table = TABLE.assign(y=TABLE.colour)
    prediction = model_of({"estimator": estimator}, table, classes=["red", "green", "blue"]).prediction
    scores = prediction.predictor.predict(prediction.features.iloc[:9]).scores.values
    assert scores == pytest.approx(estimator.predict_proba(TABLE[["a", "b"]][:9]).T[::-1], abs=1e-6)


def test_a_model_that_fails_on_changed_rows_is_an_input_error(model_of):
    prediction = model_of({"estimator": LogisticRegression().fit(MATRIX, TABLE.y)}, **NUMBERS).prediction
    with pytest.raises(InputError, match=r"cannot predict: .*NaN"):
        prediction.predictor.predict(prediction.features.assign(a=np.nan))
