"""Graphs of the kinds that people export, against ONNX Runtime called directly."""

import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from onnx import helper, numpy_helper
from scipy.special import expit, softmax
from skl2onnx import to_onnx
from sklearn import metrics as oracle
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeRegressor

from tests.support import codes, first, metrics, refusal, results, values, write

RNG = np.random.default_rng(0)
X = RNG.normal(size=(101, 2)).astype(np.float32)
WEIGHTS = {f"w{width}": RNG.normal(size=(2, width)) for width in (1, 2, 3, 8)} | {"head": RNG.normal(size=(8, 3))}
TWO, THREE = (pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": RNG.integers(count, size=len(X))}) for count in (2, 3))
MODEL = {"file": "m.onnx"}
LOGITS = {**MODEL, "score_kind": "logit"}
FEATURES = {"features": ["a", "b"]}


def network(steps, outputs, batch=None, dtype="float32", takes=None):
    """Each step reads "output = Operation input input"."""
    element, taken = (helper.np_dtype_to_tensor_dtype(np.dtype(name)) for name in (dtype, takes or dtype))
    nodes = [helper.make_node("Cast", ["input"], ["x"], to=element)]
    for output, _, operation, *inputs in map(str.split, steps):
        nodes.append(helper.make_node(operation, inputs, [output]))
    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        "network",
        [helper.make_tensor_value_info("input", taken, [batch, 2])],
        [helper.make_tensor_value_info(name, element, None) for name in outputs],
        [numpy_helper.from_array(array.astype(dtype), name) for name, array in WEIGHTS.items() if name in used],
    )
    return saved(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9))


def classifier(**options):
    return network(["z = MatMul x w3", "p = Softmax z"], ["p"], **options)


def saved(model, name="m.onnx"):
    write(name, model.SerializeToString())
    return model


def directly(output, matrix=X):
    return onnxruntime.InferenceSession("m.onnx").run([output], {"input": matrix})[0].astype(float)


def assert_scores(table, chances, model=MODEL, **spec):
    measured = metrics(table, model, **FEATURES, **spec)
    assert measured["log_loss"] == pytest.approx(-np.log(chances[np.arange(len(table)), table.y]).mean(), rel=1e-5)
    assert measured["accuracy"] == pytest.approx(np.mean(chances.argmax(axis=1) == table.y))


def both(chance):
    return np.hstack([1 - chance, chance])


@pytest.mark.parametrize(("width", "table"), [(1, TWO), (2, TWO), (3, THREE)])
def test_stated_logits_become_probabilities(width, table):
    network([f"z = MatMul x w{width}"], ["z"])
    assert_scores(table, both(expit(directly("z"))) if width == 1 else softmax(directly("z"), axis=1), LOGITS)


@pytest.mark.parametrize("estimator", [LogisticRegression(), GradientBoostingClassifier(n_estimators=5)])
def test_a_logit_that_is_written_in_two_columns_counts_once(estimator):
    saved(to_onnx(estimator.fit(X, TWO.y), X[:1], options={"raw_scores": True, "zipmap": False}))
    expected = oracle.log_loss(TWO.y, estimator.predict_proba(X))
    assert metrics(TWO, LOGITS, **FEATURES)["log_loss"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("width", "table"), [(1, TWO), (3, THREE)])
@pytest.mark.parametrize("model", [MODEL, {**MODEL, "score_kind": "probability"}])
def test_logits_are_never_taken_for_probabilities(width, table, model):
    network([f"z = MatMul x w{width}"], ["z"])
    assert "`score_kind" in refusal(table, model, **FEATURES)


def test_logits_that_happen_to_lie_from_zero_to_one_are_not_probabilities():
    network(["z = MatMul x w1"], ["z"])
    small = (np.abs(X) * np.sign(WEIGHTS["w1"].T) / 20).astype(np.float32)
    table = TWO.assign(a=small[:, 0], b=small[:, 1])
    assert 0 < directly("z", small).min() < directly("z", small).max() < 1
    assert "nothing shows what it holds" in refusal(table, MODEL, **FEATURES)
    assert_scores(table, both(expit(directly("z", small))), LOGITS)


@pytest.mark.parametrize("width", [1, 2])
def test_unstated_logits_of_two_classes_rank_the_rows(width):
    network([f"logits = MatMul x w{width}"], ["logits"])
    margin = directly("logits") @ ([1] if width == 1 else [-1, 1])
    measured = metrics(TWO, MODEL, **FEATURES)
    assert measured["roc_auc"] == pytest.approx(oracle.roc_auc_score(TWO.y, margin))
    assert "log_loss" not in measured


def test_one_column_of_probabilities_speaks_for_the_second_class():
    network(["z = MatMul x w1", "p = Sigmoid z", "e = MatMul x w8"], ["p", "e"])
    assert_scores(TWO, both(directly("p")))


def test_probabilities_are_not_taken_for_logits():
    classifier()
    assert "holds probabilities, not logits" in refusal(THREE, LOGITS, **FEATURES)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("steps", "outputs", "model"),
    [
        (["z = MatMul x w3", "embedding = MatMul x w8"], ["z", "embedding"], LOGITS),
        (["z = MatMul x w3", "logits = Identity z", "e = MatMul x w8"], ["logits", "e"], LOGITS),
        (["e = MatMul x w8", "z = MatMul e head"], ["z", "e"], LOGITS),
        (["z = MatMul x w3", "p = Softmax z", "e = MatMul x w8"], ["p", "e"], MODEL),
        (["z = MatMul x w3", "p = Softmax z"], ["p", "z"], MODEL),
        (["z = MatMul x w3", "p = Softmax z"], ["p", "z"], LOGITS),
    ],
)
def test_the_scores_are_found_among_other_outputs(steps, outputs, model, step):
    network(steps, ["z"])
    chances = softmax(directly("z"), axis=1)
    network(steps, outputs[::step])
    assert_scores(THREE, chances, model)


def test_outputs_that_nothing_tells_apart_are_refused():
    network(["u = MatMul x w3", "v = MatMul x w8"], ["u", "v"])
    assert "any of its outputs 'u', 'v' could hold the scores" in refusal(THREE, LOGITS, **FEATURES)


def test_an_embedding_alone_is_refused():
    network(["embedding = MatMul x w8"], ["embedding"])
    assert "none of its outputs ('embedding')" in refusal(THREE, LOGITS, **FEATURES)


@pytest.mark.parametrize("batch", [1, 8, 101, 256])
def test_a_fixed_batch_gives_the_same_scores(batch):
    classifier()
    chances = directly("p")
    classifier(batch=batch)
    assert_scores(THREE, chances)


@pytest.mark.parametrize("dtype", ["float16", "float64"])
def test_other_floats_are_fed_and_read(dtype):
    network(["z = MatMul x w3"], ["z"], dtype=dtype)
    assert_scores(THREE, softmax(directly("z", X.astype(dtype)), axis=1), LOGITS)


@pytest.mark.parametrize("takes", ["bool", "uint8", "int16", "int64"])
@pytest.mark.parametrize("given", [bool, int, float, "Int64", "category"])
def test_whole_values_reach_an_integer_input_from_any_type(takes, given):
    classifier(takes=takes)
    table = THREE.assign(a=(THREE.a > 0).astype(int).astype(given), b=THREE.b > 0)
    assert_scores(table, directly("p", (X > 0).astype(takes)))


@pytest.mark.parametrize(
    ("takes", "value", "shown"),
    [
        ("int64", np.nan, "a blank"),
        ("int32", 1.5, "1.5"),
        ("int64", 2.0**60, "1.15"),
        ("int8", 128, "128"),
        ("int32", 2**31, "2147483648"),
        ("uint8", -1, "-1"),
        ("bool", 2, "2"),
        ("bool", np.nan, "a blank"),
        ("bool", "no", "'no'"),
        ("float16", 70000, "70000"),
        ("float32", 1e39, "1e+39"),
        ("float32", "red", "'red'"),
    ],
)
def test_a_value_that_its_input_cannot_hold_is_refused(takes, value, shown):
    classifier(takes=takes)
    THREE.assign(a=1, b=[*[0] * 100, value]).to_csv("d.csv", index=False)
    message = refusal("d.csv", MODEL, **FEATURES)
    assert f"column 'b' holds {shown}" in message
    assert f"takes {takes}" in message


def test_dates_are_not_passed_as_numbers():
    classifier()
    assert "column 'b' holds 2020-01-01" in refusal(THREE.assign(b=pd.Timestamp("2020-01-01")), MODEL, **FEATURES)


def test_scores_that_a_blank_spoils_are_refused():
    classifier()
    assert "not a finite number" in refusal(THREE.assign(b=THREE.b.shift()), MODEL, **FEATURES)


def coded(texts, *encoders, columns=("code",)):
    """Save a model of these texts and its data, and return its log loss."""
    frame = pd.DataFrame({name: pd.Series(texts * 20, dtype=object) for name in columns})
    truth = np.tile(np.arange(len(texts)) % 2, 20)
    steps = make_column_transformer((make_pipeline(*encoders), list(columns)))
    model = make_pipeline(steps, LogisticRegression()).fit(frame, truth)
    saved(to_onnx(model, frame[:1]))
    frame.assign(y=truth).to_csv("d.csv", index=False)
    return oracle.log_loss(truth, model.predict_proba(frame))


@pytest.mark.parametrize("columns", [["code"], ["code", "other"]])
@pytest.mark.parametrize(
    "texts",
    [["01", "02", "1"], ["1.50", "2.0"], ["None", "NA", "x"], ["true", "FALSE"], ["1", "", "2"], ["1", np.nan, "2"]],
)
def test_codes_reach_a_string_input_as_written(texts, columns):
    expected = coded(texts, OneHotEncoder(handle_unknown="ignore"), columns=columns)
    evaluated = results("d.csv", MODEL)
    assert values(first(evaluated)["test"])["log_loss"] == pytest.approx(expected, rel=1e-4)
    assert "unseen_categories" not in codes(evaluated)


@pytest.mark.parametrize(
    "encoders", [[OrdinalEncoder()], [SimpleImputer(missing_values="", strategy="most_frequent"), OneHotEncoder()]]
)
def test_codes_are_found_in_other_encoders(encoders):
    expected = coded(["01", "02", "", "02"], *encoders)
    assert metrics("d.csv", MODEL)["log_loss"] == pytest.approx(expected, rel=1e-4)


def test_an_unknown_code_is_not_passed_as_a_known_one():
    coded(["01", "02"], OneHotEncoder(handle_unknown="ignore"))
    write("d.csv", "code,y\n" + "1,0\n2,1\n" * 20)
    evaluated = results("d.csv", MODEL)
    assert values(first(evaluated)["test"])["roc_auc"] == 0.5
    assert "unseen_categories" in codes(evaluated)


def test_numbers_are_not_passed_as_text():
    coded(["01", "02"], OneHotEncoder(handle_unknown="ignore"))
    assert "column 'code' holds 1, but the input 'code' takes text" in refusal(pd.read_csv("d.csv"), MODEL)


def test_a_blank_that_may_be_the_category_none_is_refused():
    coded(["a", None], OneHotEncoder(handle_unknown="ignore"))
    assert "column 'code' holds a blank" in refusal("d.csv", MODEL)


def test_documents_are_not_categories():
    table = pd.DataFrame({"text": ["good film", "None", "", "bad film"] * 20, "y": [1, 1, 0, 0] * 20})
    model = make_pipeline(CountVectorizer(lowercase=False), LogisticRegression()).fit(table.text, table.y)
    saved(to_onnx(model, np.array(["text"])))
    table.to_csv("d.csv", index=False)
    evaluated = results("d.csv", MODEL, features=["text"])
    expected = oracle.log_loss(table.y, model.predict_proba(table.text))
    assert values(first(evaluated)["test"])["log_loss"] == pytest.approx(expected, rel=1e-4)
    assert "unseen_categories" not in codes(evaluated)


def with_external_weights(place, location):
    """Save models/m.onnx, which looks for its weights at `location`, and return their bytes."""
    model = classifier()
    weights = model.graph.initializer.pop()
    content = weights.raw_data
    onnx.external_data_helper.set_external_data(weights, location, offset=0, length=len(content))
    weights.ClearField("raw_data")
    if place == "initializer":
        model.graph.initializer.append(weights)
    elif place == "attribute":
        model.graph.node.insert(0, helper.make_node("Constant", [], ["w3"], value=weights))
    else:
        weights.name = "inner"
        result = helper.make_tensor_value_info("result", onnx.TensorProto.FLOAT, [2, 3])
        branch = helper.make_graph([helper.make_node("Identity", ["inner"], ["result"])], "b", [], [result], [weights])
        model.graph.initializer.append(numpy_helper.from_array(np.array(True), "always"))
        model.graph.node.insert(0, helper.make_node("If", ["always"], ["w3"], then_branch=branch, else_branch=branch))
    saved(model, "models/m.onnx")
    return content


PLACES = ["initializer", "attribute", "subgraph"]
IN_FOLDER = {"file": "models/m.onnx"}


@pytest.mark.parametrize("place", PLACES)
def test_external_data_is_read_from_the_models_folder_and_hashed(place):
    content = with_external_weights(place, "weights.bin")
    write("models/weights.bin", content)
    write("weights.bin", bytes(len(content)))
    assert_scores(THREE, directly("p"), IN_FOLDER)
    record = json.dumps(results(THREE, IN_FOLDER, **FEATURES))
    assert hashlib.sha256(content).hexdigest() in record
    assert '"models/weights.bin"' in record


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("location", ["../weights.bin", "link.bin", "up/weights.bin", "{}/weights.bin"])
def test_external_data_outside_the_models_folder_is_refused(place, location):
    outside = write("weights.bin", with_external_weights(place, location.format(Path.cwd())))
    Path("models/link.bin").symlink_to(outside.resolve())
    Path("models/up").symlink_to(Path.cwd())
    assert "outside the model's folder" in refusal(THREE, IN_FOLDER, **FEATURES)


def test_external_data_that_is_missing_or_cut_short_is_refused():
    content = with_external_weights("initializer", "weights.bin")
    write("weights.bin", content)
    assert "the model's folder has no such file" in refusal(THREE, IN_FOLDER, **FEATURES)
    write("models/weights.bin", content[:5])
    assert "models/weights.bin cannot be loaded: it is cut short" in refusal(THREE, IN_FOLDER, **FEATURES)


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", pickle.dumps([1]), None])
def test_a_file_that_is_no_model_is_refused(content):
    write("m.onnx", classifier().SerializeToString()[:90] if content is None else content)
    assert "m.onnx is not an ONNX model" in refusal(THREE, MODEL, **FEATURES)


@pytest.mark.parametrize("regressor", [LinearRegression(), DecisionTreeRegressor(), KNeighborsRegressor()])
def test_a_regressor_is_refused(regressor):
    saved(to_onnx(regressor.fit(X, TWO.y.astype(float)), X[:1]))
    assert "it is a regressor" in refusal(TWO, MODEL, **FEATURES)


def test_an_input_that_is_no_table_is_refused():
    model = classifier()
    model.graph.input[0].CopyFrom(helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, [None, 4, 2]))
    saved(model)
    assert "which a table cannot fill" in refusal(THREE, MODEL, **FEATURES)
