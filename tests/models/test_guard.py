import inspect
import sys
from pathlib import Path

import pytest

from reportgen import InputError
from reportgen.models.estimators import Factory
from reportgen.models.parameters import BY_LIBRARY
from reportgen.models.trust import Trust
from tests.support import cli, featured, refusal, results, write

TWO_IN_ONE = "255 forcedbins_filename=other.txt"
UNTRUSTING = Factory(Trust(), 0, "spec")


def files():
    return sorted(path.name for path in Path().iterdir())


def nested(name, **params):
    return {"estimator": name, "params": params}


def pipeline(last, **params):
    return nested("sklearn.pipeline.Pipeline", steps=[["s", nested("StandardScaler")], ["c", last]], **params)


def searched(estimator, **grid):
    return nested("GridSearchCV", estimator=estimator, param_grid=grid, cv=2)


LOGISTIC, LIGHTGBM = nested("LogisticRegression"), nested("LGBMClassifier", n_estimators=3, verbose=-1)
CATBOOST = nested("CatBoostClassifier", iterations=3, verbose=False)


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (pipeline(LOGISTIC, memory=""), "memory"),
        (pipeline(LOGISTIC) | {"grid": {"memory": [None, ""]}}, "memory"),
        (nested("BaggingClassifier", estimator=pipeline(LOGISTIC, memory="cache")), "memory"),
        (nested("BaggingClassifier", estimator=pipeline(LOGISTIC)) | {"grid": {"estimator__memory": [""]}}, "memory"),
        (LOGISTIC | {"preprocess": [{"FeatureAgglomeration": {"memory": ""}}]}, "memory"),
        (LOGISTIC | {"preprocess": ["CountVectorizer"], "grid": {"CountVectorizer__input": ["filename"]}}, "input"),
        (LOGISTIC | {"preprocess": [{"FunctionTransformer": {"func": "os.system"}}]}, "func"),
        (LOGISTIC | {"preprocess": [{"FunctionTransformer": {"kw_args": {"file": "x"}}}]}, "kw_args"),
        (LOGISTIC | {"preprocess": [{"Nystroem": {"kernel_params": {"out": 1}}}]}, "kernel_params"),
        (nested("RFE", estimator=LOGISTIC, importance_getter="fit.__globals__"), "importance_getter"),
        (nested("LogisticRegression", solver="two words"), "solver"),
        (nested("LogisticRegression", C="one"), "'C'"),
        (nested("LGBMClassifier", max_bin=TWO_IN_ONE), "max_bin"),
        (nested("LGBMClassifier", max_bin="255\n"), "max_bin"),
        (nested("LGBMClassifier", metric=["auc", TWO_IN_ONE]), "metric"),
        (nested("LGBMClassifier", metric=[{TWO_IN_ONE: 1}]), "metric"),
        (nested("LGBMClassifier", metric=[nested("SimpleImputer", fill_value=TWO_IN_ONE)]), "metric"),
        (nested("LGBMClassifier", categorical_features=TWO_IN_ONE), "categorical_features"),
        (nested("LGBMClassifier", token_pattern=TWO_IN_ONE), "token_pattern"),
        (nested("LGBMClassifier", **{"forcedbins_filename=other.txt x": 1}), "forcedbins_filename"),
        (nested("LGBMClassifier", num_machine=2), "num_machine"),
        (nested("LGBMClassifier", port=1), "port"),
        (nested("LGBMClassifier", save_binary=True), "save_binary"),
        (nested("LGBMClassifier", fs=1), "fs"),
        (nested("XGBClassifier", kwargs={"max_depth": 2}), "kwargs"),
        (nested("XGBClassifier", api_key="x"), "api_key"),
        (nested("CatBoostClassifier", allow_writing_files=True), "allow_writing_files"),
        (nested("CatBoostClassifier", allow_writing_files=None), "allow_writing_files"),
        (nested("CatBoostClassifier", save_snapshot=1), "save_snapshot"),
        (pipeline(CATBOOST) | {"grid": {"c__allow_writing_files": [None]}}, "allow_writing_files"),
        (pipeline(LOGISTIC) | {"grid": {"c__class_weight": [[TWO_IN_ONE]], "c": [LIGHTGBM]}}, "class_weight"),
        (searched(pipeline(LOGISTIC), memory=[""]), "memory"),
        (searched(LIGHTGBM, max_bin=[255, TWO_IN_ONE]), "max_bin"),
        (searched(pipeline(LOGISTIC), c=[LIGHTGBM], c__num_machines=[2]), "num_machines"),
        (searched(LOGISTIC, class_weight=[TWO_IN_ONE]) | {"grid": {"estimator": [LIGHTGBM]}}, "class_weight"),
        (searched(searched(LIGHTGBM, max_bin=[9]), param_grid=[{"max_bin": [TWO_IN_ONE]}]), "max_bin"),
        (nested("lightgbm.DaskLGBMClassifier"), "DaskLGBMClassifier"),
    ],
)
def test_what_may_reach_out_needs_trust(model, named):
    message = refusal(featured(), model)
    assert named in message
    assert "--trust" in message
    assert not files()


@pytest.mark.parametrize("module", ["xgboost.dask", "xgboost.spark", "imblearn.keras", "catboost.widget"])
def test_a_librarys_other_modules_are_not_imported(module):
    assert "--trust" in refusal(featured(), {"estimator": f"{module}.Model"})
    assert module not in sys.modules


@pytest.mark.parametrize(
    ("model", "named"),
    [
        ("{estimator: sklearn.pipeline.Pipeline, params: {memory: '', steps: [[c, {estimator: SVC}]]}}", "memory"),
        (f"{{estimator: LGBMClassifier, params: {{max_bin: '{TWO_IN_ONE}'}}}}", "max_bin"),
        ("{estimator: CatBoostClassifier, params: {allow_writing_files: true}}", "allow_writing_files"),
    ],
)
def test_the_command_refuses_and_writes_nothing(model, named):
    featured().to_csv("d.csv", index=False)
    outcome = cli("build", write("spec.yaml", f"data: d.csv\ntarget: y\nmodel: {model}"))
    assert outcome.exit_code == 2
    assert named in outcome.output
    assert files() == ["d.csv", "spec.yaml"]


@pytest.mark.parametrize(
    "model",
    [
        nested("LogisticRegression", solver="saga", fit_intercept=False, class_weight={"not spam": 2}),
        nested("MLPClassifier", hidden_layer_sizes=[8, 4], early_stopping=True),
        nested(
            "TfidfVectorizer", token_pattern=r"(?u)\b\w+\b", ngram_range=[1, 2], stop_words=["a b"], input="content"
        ),
        nested("ColumnTransformer", transformers=[["n", nested("PCA"), ["unit price"]]], remainder="passthrough"),
        nested("KNeighborsClassifier", metric="minkowski", metric_params={"w": [1, 2]}),
        nested("KMeans", init="k-means++"),
        nested("SelectFromModel", estimator=LOGISTIC, threshold="1.25*mean"),
        nested("imblearn.over_sampling.SMOTE", sampling_strategy="not majority"),
        nested("XGBClassifier", eta=0.1, eval_metric=["error@0.7"], objective="binary:logistic", device="cuda:0"),
        nested("XGBClassifier", monotone_constraints={"unit price": 1}, interaction_constraints="[[0, 1]]"),
        nested("LGBMClassifier", min_data=5, metric="auc,binary_logloss", is_unbalance=True, class_weight={"a b": 2}),
        nested(
            "CatBoostClassifier",
            loss_function="Focal:focal_alpha=0.3;focal_gamma=2",
            cat_features=["home town"],
            has_time=True,
        ),
        searched(pipeline(LOGISTIC), s=["passthrough", nested("PCA")], c__solver=["saga"]),
    ],
)
def test_ordinary_parameters_need_no_trust(model):
    assert model["params"].keys() <= UNTRUSTING.make(model["estimator"], model["params"]).get_params().keys()


def test_every_default_may_be_written_out():
    from imblearn.utils.testing import all_estimators as samplers
    from sklearn.utils import all_estimators

    for name, kind in all_estimators() + samplers():
        defaults = {key: item.default for key, item in inspect.signature(kind).parameters.items()}
        flags_and_lists = {key for key, value in defaults.items() if isinstance(value, bool | tuple)}
        assert flags_and_lists <= BY_LIBRARY["sklearn"].keys(), name


def test_every_name_that_the_boosters_document_is_judged():
    from lightgbm.basic import _ConfigAliases
    from xgboost import XGBClassifier

    aliases = _ConfigAliases._get_all_param_aliases()
    for name, others in aliases.items():
        assert {BY_LIBRARY["lightgbm"][other] for other in others} == {BY_LIBRARY["lightgbm"][name]}
    assert XGBClassifier().get_params().keys() <= BY_LIBRARY["xgboost"].keys()


def test_a_misspelt_parameter_of_a_booster_gets_a_hint():
    assert "Did you mean 'num_leaves'" in refusal(featured(), nested("LGBMClassifier", num_leafes=3))


@pytest.mark.parametrize("params", [{"estimator": {"estimator": "SVC", "params": [1]}}, {"estimator__C": 1}])
def test_parameters_of_the_wrong_shape_are_an_input_error(params):
    with pytest.raises(InputError):
        UNTRUSTING.make("BaggingClassifier", params)


def test_a_grid_may_vary_what_catboost_has_not_been_given():
    model = pipeline(CATBOOST) | {"grid": {"c__depth": [1, 2]}, "preprocess": "auto"}
    outcome = results(featured(), model, cross_validation={"folds": 2})
    assert len(outcome["models"]["model"]["cross_validation"]["candidates"]) == 2
    assert not files()


def test_trust_allows_any_parameter():
    results(featured(), pipeline(LOGISTIC, memory="cache") | {"preprocess": "auto"}, {"trust": True})
    assert files() == ["cache"]


def test_objects_from_python_need_no_trust():
    from sklearn.feature_selection import SelectKBest, f_classif
    from sklearn.naive_bayes import GaussianNB
    from sklearn.pipeline import make_pipeline

    class Mine(GaussianNB):
        def __init__(self, mode=None, priors=None, var_smoothing=1e-9):
            super().__init__(priors=priors, var_smoothing=var_smoothing)
            self.mode = mode

    estimator = make_pipeline(SelectKBest(k=1), Mine(), memory="cache")
    grid = {"selectkbest__score_func": [f_classif], "mine__mode": ["two words"]}
    outcome = results(featured(), {"estimator": estimator, "grid": grid}, features=["a", "b"])
    assert outcome["provenance"]["models"]["model"]["estimator"] == "Mine"


def test_a_saved_pipeline_is_not_refitted_through_its_cache():
    import skops.io
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    table = featured().drop(columns="colour")
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(table[["a", "b"]], table["y"])
    skops.io.dump(model.set_params(memory="cache"), "m.skops")
    data = {"train": table[:200], "test": table[200:]}
    assert "'memory'" in refusal(data, {"file": "m.skops"}, cross_validation={"folds": 2})
    assert files() == ["m.skops"]
