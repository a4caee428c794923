"""A saved model's classes, score kind, feature order and refitting: each is right, or refused."""

import numpy as np
import pandas as pd
import pytest
import yaml
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from scipy.special import expit, softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

import reportgen
from reportgen import InputError
from tests.support import first, results, values, write

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(900, 2)), columns=["a", "b c"])
TWO = (RNG.random(900) < expit(2 * X.a)).astype(int)
THREE = np.digitize(X.a + 0.3 * RNG.normal(size=900), [-0.5, 0.5])
WORDS = np.array(["low", "medium", "high"])
CODER = LogisticRegression().fit(X, THREE)
HALVES = {"train": X.assign(y=TWO)[:450], "test": X.assign(y=TWO)[450:]}
RULE = {"recall_at_least": 0.9}


def figures(table, estimator, spec=None, **model):
    return values(first(results(table, {"estimator": estimator, **model}, **(spec or {})))["test"])


@pytest.mark.parametrize("names", [WORDS, np.array([1, 2, 3]), np.array([2, 0, 1])])
def test_labels_name_a_models_codes(names):
    seen = figures(X.assign(y=names[THREE]), CODER, labels=dict(enumerate(names.tolist())))
    assert seen["accuracy"] == CODER.score(X, THREE)
    assert seen["log_loss"] == pytest.approx(log_loss(THREE, CODER.predict_proba(X)))


@pytest.mark.parametrize(
    ("y", "model", "spec", "line"),
    [
        (WORDS[THREE], CODER, {"classes": ["low", "medium", "high"]}, "labels: {0: high, 1: low, 2: medium}"),
        (THREE + 1, CODER, {}, "labels: {0: 1, 1: 2, 2: 3}"),
        (TWO + 1, LogisticRegression().fit(X, TWO), {"positive": 2}, "labels: {0: 1, 1: 2}"),
    ],
)
def test_codes_that_are_not_the_targets_are_refused_with_the_line_to_add(y, model, spec, line):
    with pytest.raises(InputError, match="not the target's") as refusal:
        figures(X.assign(y=y), model, spec)
    assert line in str(refusal.value)


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ({0: "low", 1: "medium", 2: "hgih"}, "no row has the class 'hgih'. Did you mean 'high'"),
        ({"low": 0}, "the model has no class 'low'"),
        ({0: "low", 1: "low", 2: "high"}, "two of the model's classes would be 'low'"),
    ],
)
def test_wrong_labels_are_refused(labels, words):
    with pytest.raises(InputError, match=words):
        figures(X.assign(y=WORDS[THREE]), CODER, labels=labels)


def test_rows_may_lack_a_class_or_have_a_new_one():
    table = X.assign(y=THREE)
    assert results(table[table.y > 0], {"estimator": CODER})["classes"] == ["0", "1", "2"]
    assert results(table.assign(y=np.where(X.a > 2, 3, THREE)), {"estimator": CODER})["classes"] == ["0", "1", "2", "3"]


def test_keys_of_saved_models_are_refused_elsewhere():
    with pytest.raises(InputError, match="trained here needs no `labels`"):
        figures(X.assign(y=TWO), "LogisticRegression", labels={0: 1})
    with pytest.raises(InputError, match="`labels` is for a saved model"):
        results(X.assign(y=TWO, p=TWO), {"prediction": "p", "labels": {0: 1}})


class Logits:
    """A network's wrapper, whose `predict_proba` forgets the softmax."""

    def __init__(self, model):
        self.model, self.classes_, self.feature_names_in_ = model, model.classes_, model.feature_names_in_
        self.predict = model.predict

    def predict_proba(self, features):
        return self.model.decision_function(features)


def test_probabilities_out_of_range_are_refused_until_their_kind_is_stated():
    with pytest.raises(InputError, match=r"not from 0 to 1.*`score_kind`"):
        figures(X.assign(y=THREE), Logits(CODER))
    expected = log_loss(THREE, softmax(CODER.decision_function(X), axis=1))
    assert figures(X.assign(y=THREE), Logits(CODER), score_kind="logit")["log_loss"] == pytest.approx(expected)


def test_margins_can_be_stated_to_be_logits():
    model, table = RidgeClassifier().fit(X, TWO), X.assign(y=TWO)
    assert "log_loss" not in figures(table, model)
    expected = log_loss(TWO, expit(model.decision_function(X)))
    assert figures(table, model, score_kind="logit")["log_loss"] == pytest.approx(expected)


def test_probabilities_can_be_taken_for_ranks_on_their_own_scale_but_not_for_logits():
    model, table = LogisticRegression().fit(X, TWO), X.assign(y=TWO)
    seen, chances = figures(table, model, score_kind="rank", threshold=0.3), model.predict_proba(X)[:, 1]
    assert "log_loss" not in seen
    assert (seen["selection_rate"], seen["roc_auc"]) == pytest.approx(
        ((chances >= 0.3).mean(), roc_auc_score(TWO, chances))
    )
    with pytest.raises(InputError, match="probabilities, not logits"):
        figures(table, model, score_kind="logit")


def test_unnamed_features_are_refused_with_a_line_that_can_be_pasted():
    model, table = LogisticRegression().fit(X.to_numpy(), TWO), X.assign(y=TWO)
    with pytest.raises(InputError, match="does not name its features") as refusal:
        figures(table, model)
    line = str(refusal.value).splitlines()[-1]
    assert line == 'features: [a, "b c"]'
    assert figures(table[["y", "b c", "a"]], model, yaml.safe_load(line))["accuracy"] == model.score(X.to_numpy(), TWO)


@pytest.mark.parametrize("y", [TWO, np.array(["No", "Yes"])[TWO]])
def test_a_pipeline_may_ask_for_the_target_if_it_drops_it(y):
    table = X.assign(y=y)
    model = make_pipeline(ColumnTransformer([("a", "passthrough", ["a"])]), LogisticRegression()).fit(table, y)
    pd.to_pickle(model, "m.pkl")
    table.to_csv("d.csv", index=False)
    built = reportgen.build(write("spec.yaml", "{data: d.csv, target: y, model: {file: m.pkl}}"), trust=True).results
    assert values(first(built)["test"])["accuracy"] == model.score(table, y)
    assert built["conclusion"]["outcome"] == "useful"


def test_a_model_that_uses_the_target_is_refused():
    table = X.assign(y=TWO)
    with pytest.raises(InputError, match="the target 'y' is among the model's features, and changes its answers"):
        figures(table, LogisticRegression().fit(table, TWO))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda forest: CalibratedClassifierCV(FrozenEstimator(forest)),
        FrozenEstimator,
        lambda forest: GridSearchCV(CalibratedClassifierCV(), {"estimator": [FrozenEstimator(forest)]}),
        lambda forest: StackingClassifier([("forest", forest)], cv="prefit"),
    ],
)
def test_a_frozen_model_is_not_cross_validated(wrap):
    model = wrap(RandomForestClassifier(5, random_state=0).fit(X[:450], TWO[:450])).fit(X[:450], TWO[:450])
    for spec, threshold in (({}, RULE), ({"cross_validation": {"folds": 3}}, None)):
        with pytest.raises(InputError, match="frozen or prefit"):
            figures(HALVES, model, spec, threshold=threshold)
    models = {"frozen": {"estimator": model}, "plain": {"estimator": "LogisticRegression"}}
    assert "cross_validation" not in first(results(HALVES, models=models, cross_validation={"folds": 3}))


def test_a_saved_model_is_not_tuned_or_validated_on_its_training_rows():
    forest, split = RandomForestClassifier(30, random_state=0).fit(X[:450], TWO[:450]), {"split": {"validation": 0.3}}
    with pytest.raises(InputError, match="cut from the training rows"):
        figures(HALVES, forest, split, threshold=RULE)
    assert "validation" not in first(results(HALVES, {"estimator": forest}, **split))
    assert figures(HALVES, forest, threshold=RULE)["recall"] > 0.85


def test_a_clone_keeps_the_stated_kind_and_the_labels():
    data = {part: table.assign(y=np.array(["legit", "fraud"])[table.y]) for part, table in HALVES.items()}
    model = RidgeClassifier(class_weight={0: 1, 1: 3}).fit(X[:450], TWO[:450])
    spec = {"estimator": model, "labels": {0: "legit", 1: "fraud"}, "score_kind": "logit"}
    folds = first(results(data, spec, positive="fraud", cross_validation={"folds": 3, "metric": "log_loss"}))
    summary = folds["cross_validation"]["summary"]
    assert summary["log_loss"]["mean"] == pytest.approx(values(folds["test"])["log_loss"], abs=0.05)
    assert summary["recall"]["mean"] == pytest.approx(values(folds["test"])["recall"], abs=0.06)


def test_catboosts_scores_of_one_against_all_are_no_probabilities():
    model = CatBoostClassifier(5, loss_function="MultiClassOneVsAll", verbose=0, allow_writing_files=False)
    seen = figures(X.assign(y=THREE), model.fit(X, THREE))
    assert "log_loss" not in seen
    assert seen["accuracy"] == model.score(X, THREE)
    scores = model.predict_proba(X)
    assert seen["roc_auc"] == pytest.approx(
        np.mean([roc_auc_score(code == THREE, scores[:, code]) for code in range(3)])
    )


def stopped_early(library):
    rows, held_out = (X[:450], TWO[:450]), [(X[450:], TWO[450:])]
    if library == "xgboost":
        model = XGBClassifier(n_estimators=300, early_stopping_rounds=3).fit(*rows, eval_set=held_out, verbose=False)
        return model, XGBClassifier(n_estimators=model.best_iteration + 1)
    if library == "lightgbm":
        model = LGBMClassifier(n_estimators=300, early_stopping_round=3, verbose=-1).fit(*rows, eval_set=held_out)
        return model, LGBMClassifier(n_estimators=model.best_iteration_, verbose=-1)
    quiet = {"verbose": 0, "allow_writing_files": False}
    model = CatBoostClassifier(n_estimators=300, early_stopping_rounds=3, **quiet).fit(*rows, eval_set=held_out)
    return model, CatBoostClassifier(model.tree_count_, learning_rate=model.learning_rate_, **quiet)


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
@pytest.mark.parametrize("library", ["xgboost", "lightgbm", "catboost"])
def test_a_booster_that_stopped_early_is_refitted_for_as_many_rounds(library, wrap):
    stopped, short = stopped_early(library)
    thresholds = [
        first(results(HALVES, {"estimator": wrap(model), "threshold": RULE}, features=list(X)))["threshold"]
        for model in (stopped, short.fit(X[:450], TWO[:450]))
    ]
    assert thresholds[0] == pytest.approx(thresholds[1])


def test_a_bare_booster_is_told_the_one_way_to_settle_its_threshold():
    booster = stopped_early("xgboost")[0].get_booster()
    for spec in ({}, {"split": {"validation": 0.3}}):
        with pytest.raises(InputError, match=r"`data: {validation: FILE, test: FILE}`\.$"):
            figures(HALVES, booster, spec, threshold=RULE)


@pytest.mark.parametrize(
    ("categories", "stated"),
    [(["false", "true"], "text"), (["-1", "+1"], "text"), ([False, True], "category"), (["", "01"], "text")],
)
def test_catboosts_categories_are_never_respelt(categories, stated):
    table = pd.DataFrame({"flag": np.array(categories)[TWO], "a": 1.0, "y": TWO})
    model = CatBoostClassifier(5, cat_features=["flag"], verbose=0, allow_writing_files=False)
    model.fit(table[["flag", "a"]], TWO)
    table.to_parquet("d.parquet")
    assert figures("d.parquet", model)["accuracy"] == 1
    table.to_csv("d.csv", index=False)
    with pytest.raises(InputError, match="does not keep the names of these categories"):
        figures("d.csv", model)
    assert figures("d.csv", model, {"read": {"types": {"flag": stated}}})["accuracy"] == 1
