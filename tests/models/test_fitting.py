"""Each model that is fitted here gives the scores and decisions of its library, called directly."""

from pathlib import Path

import numpy as np
import pytest
import sklearn
from catboost import CatBoostClassifier
from imblearn.pipeline import make_pipeline as sampling_pipeline
from imblearn.under_sampling import RandomUnderSampler, TomekLinks
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import f1_score, make_scorer, recall_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from reportgen import local
from reportgen.core.classes import Classes
from reportgen.models.adapters.libraries import adapter_for
from reportgen.models.class_map import ClassMap
from reportgen.models.coding import Coding, Convention
from reportgen.models.fitting import Recipe, Training, fit
from tests.support import featured, refusal, report

TABLE = featured(300, signal=1).assign(y=lambda table: np.where(table.y == "Yes", "fraud", "legit"))
X, LABELS = TABLE[["a", "b"]], TABLE.y.to_numpy(object)
IS_FRAUD = (LABELS == "fraud").astype(int)
WEIGHTS = np.where(IS_FRAUD, 5.0, 1.0) * np.random.default_rng(0).uniform(0.5, 1.5, 300)
WEIGHTS /= WEIGHTS.mean()
THREE = np.array(["low", "medium", "high"])[np.digitize(X.a, [-0.5, 0.5])]
SPEC = {"positive": "fraud", "features": ["a", "b"], "cross_validation": {"folds": 2}, "seed": 3}
QUIET = {"verbose": False, "allow_writing_files": False, "random_seed": 3}


def parts(table=TABLE):
    return {"train": table, "test": table.assign(a=table.a + 0.01)}


@pytest.fixture
def assert_equals(monkeypatch):
    """Trains a model on TABLE, and compares it with one in which the positive class is called `fraud`."""
    studies, study = [], local.study
    monkeypatch.setattr(local, "study", lambda plan: studies.append(study(plan)) or studies[-1])

    def check(model, direct, fraud="fraud", table=TABLE, **spec):
        model = model if isinstance(model, dict) else {"estimator": model, "preprocess": []}
        spec = SPEC | spec
        report(parts(table), model, {"jobs": 1}, **spec)
        predictor, features = studies[-1].models[0].prediction.predictor, table[spec["features"]]
        output = predictor.predict(features)
        names = np.array(predictor.class_map.classes.names)
        assert ((names[output.predicted] == "fraud") == (direct.predict(features).ravel() == fraud)).all()
        expected = direct.predict_proba(features)[:, list(direct.classes_).index(fraud)]
        assert output.scores.values == pytest.approx(expected, abs=1e-6)

    return check


def lightgbm(**params):
    return LGBMClassifier(n_estimators=5, num_leaves=3, random_state=3, verbose=-1, **params)


def sgd(**params):
    """Its fit changes if the codes are swapped."""
    return SGDClassifier(loss="log_loss", random_state=3, **params)


def scaled(estimator):
    return Pipeline([("scale", StandardScaler()), ("last", estimator)])


ONE_SIDED = {
    "lightgbm": lambda: lightgbm(scale_pos_weight=9),
    "bagging": lambda: lightgbm(neg_bagging_fraction=0.3, bagging_freq=1),
    "xgboost": lambda: XGBClassifier(n_estimators=3, scale_pos_weight=9),
    "base score": lambda: XGBClassifier(n_estimators=3, base_score=0.1),
    "catboost": lambda: CatBoostClassifier(3, scale_pos_weight=9, **QUIET),
    "monotone": lambda: XGBClassifier(n_estimators=3, monotone_constraints="(1,0)"),
    "monotonic": lambda: HistGradientBoostingClassifier(max_iter=3, monotonic_cst={"a": 1}),
    "fixed": lambda: FixedThresholdClassifier(GaussianNB(), threshold=0.1),
    "tuned": lambda: TunedThresholdClassifierCV(GaussianNB(), scoring="f1", cv=2, thresholds=9),
    "scorer": lambda: GridSearchCV(GaussianNB(), {"var_smoothing": [0, 9]}, scoring=make_scorer(recall_score), cv=2),
    "inner grid": lambda: GridSearchCV(scaled(lightgbm()), {"last__scale_pos_weight": [9]}, cv=2),
}


@pytest.mark.parametrize("name", ONE_SIDED)
def test_a_one_sided_setting_acts_on_the_positive_class(name, assert_equals):
    assert_equals(ONE_SIDED[name](), ONE_SIDED[name]().fit(X, IS_FRAUD), fraud=1)


ON_LABELS = {
    "no setting": lambda: BaggingClassifier(sgd(), 3, random_state=3),
    "seeded": lambda: lightgbm(subsample=0.5, subsample_freq=1, scale_pos_weight=1),
    "unbalanced": lambda: lightgbm(is_unbalance=True),
    "priors": lambda: GaussianNB(priors=[0.9, 0.1]),
    "constant": lambda: DummyClassifier(strategy="constant", constant="fraud"),
    "outlier": lambda: RadiusNeighborsClassifier(outlier_label="fraud"),
    "pos_label": lambda: FixedThresholdClassifier(GaussianNB(), threshold=0.2, pos_label="legit"),
    "scorer": lambda: TunedThresholdClassifierCV(
        GaussianNB(), scoring=make_scorer(f1_score, pos_label="fraud"), cv=2, thresholds=9
    ),
    "counts": lambda: sampling_pipeline(
        RandomUnderSampler(sampling_strategy={"legit": 20}, random_state=3), GaussianNB()
    ),
    "cleaned": lambda: sampling_pipeline(TomekLinks(sampling_strategy=["fraud"]), GaussianNB()),
    "inner grid": lambda: GridSearchCV(scaled(LogisticRegression()), {"last__class_weight": [{"fraud": 9}]}, cv=2),
    "catboost list": lambda: CatBoostClassifier(3, class_weights=[9, 1], **QUIET),
    "catboost mapping": lambda: scaled(CatBoostClassifier(3, class_weights={"fraud": 9, "legit": 1}, **QUIET)),
}


@pytest.mark.parametrize("name", ON_LABELS)
def test_other_settings_mean_what_they_do_on_the_labels(name, assert_equals):
    assert_equals(ON_LABELS[name](), ON_LABELS[name]().fit(X, LABELS))


def test_lists_and_labels_follow_their_classes_when_the_codes_are_swapped(assert_equals):
    def voting(priors, class_weight):
        members = [GaussianNB(priors=priors), LogisticRegression(class_weight=class_weight)]
        return VotingClassifier(list(zip("abc", [*members, lightgbm(scale_pos_weight=9)], strict=True)), voting="soft")

    assert_equals(voting([0.9, 0.1], {"fraud": 4}), voting([0.1, 0.9], {1: 4}).fit(X, IS_FRAUD), fraud=1)


def test_class_names_order_catboosts_weights(assert_equals):
    model = CatBoostClassifier(3, class_names=["legit", "fraud"], class_weights=[1, 9])
    assert_equals(model, CatBoostClassifier(3, class_weights=[9, 1], **QUIET).fit(X, LABELS))


def test_a_step_and_its_grid_name_labels(assert_equals):
    model = {
        "estimator": "GaussianNB",
        "preprocess": ["imblearn.under_sampling.RandomUnderSampler"],
        "grid": {"RandomUnderSampler__sampling_strategy": [{"legit": 20}]},
    }
    assert_equals(model, ON_LABELS["counts"]().fit(X, LABELS))


def test_a_code_in_place_of_a_label_is_refused():
    message = refusal(parts(), {"estimator": DummyClassifier(strategy="constant", constant=0)}, **SPEC)
    assert "in `constant`, the label '0' is not a class" in message


def test_a_frozen_classifier_is_not_given_swapped_codes():
    frozen = FrozenEstimator(GaussianNB().fit(X, IS_FRAUD))
    model = {"estimator": TunedThresholdClassifierCV(frozen, scoring="f1"), "preprocess": []}
    assert "frozen" in refusal(parts(TABLE.assign(y=IS_FRAUD)), model, **SPEC | {"positive": 0})


@pytest.mark.parametrize(
    ("model", "labels", "codes"),
    [
        (lightgbm(scale_pos_weight=9), LABELS, [0, 1]),
        (lightgbm(scale_pos_weight=9, class_weight={0: 2}), IS_FRAUD, [1, 0]),
        (GaussianNB(priors=[0.9, 0.1]), IS_FRAUD, [1, 0]),
        (VotingClassifier([("a", LogisticRegression(class_weight={0: 9}))], voting="soft"), LABELS, [0, 1]),
    ],
)
def test_a_saved_model_is_refitted_as_it_was_fitted(model, labels, codes):
    model.fit(X, labels)
    classes = Classes(["fraud", "legit"], positive=0, codes={"fraud": 0, "legit": 1})
    convention = Convention.of_saved(list(map(str, model.classes_)), ClassMap(classes, np.array(codes)))
    coding = Coding.choose([model], convention, "spec")
    refit = fit(model, Training(X, coding.encode(1 - IS_FRAUD), None), Recipe(coding, 3))
    assert refit.class_map.codes.tolist() == codes
    assert refit.adapter.estimator.predict_proba(X) == pytest.approx(model.predict_proba(X))


def routed_members():
    """With the requests by which scikit-learn itself brings weights to a pipeline's last step."""
    pipeline = scaled(LogisticRegression().set_fit_request(sample_weight=True))
    pipeline["scale"].set_fit_request(sample_weight=False)
    return [("pipeline", pipeline), ("bayes", GaussianNB().set_fit_request(sample_weight=True))]


WRAPPERS = {
    "calibrated": lambda: CalibratedClassifierCV(routed_members()[0][1], cv=2),
    "voting": lambda: VotingClassifier(routed_members(), voting="soft"),
    "calibrated voting": lambda: CalibratedClassifierCV(VotingClassifier(routed_members(), voting="soft"), cv=2),
    "stacking": lambda: StackingClassifier(
        routed_members(), LogisticRegression().set_fit_request(sample_weight=True), cv=2
    ),
    "search": lambda: GridSearchCV(
        routed_members()[0][1],
        {"last__C": [1e-4, 1]},
        scoring=make_scorer(sklearn.metrics.accuracy_score).set_score_request(sample_weight=True),
        cv=2,
    ),
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_weights_reach_every_member(name, assert_equals):
    with sklearn.config_context(enable_metadata_routing=True):
        model, direct = WRAPPERS[name](), WRAPPERS[name]().fit(X, LABELS, sample_weight=WEIGHTS)
    assert_equals(model, direct, table=TABLE.assign(w=WEIGHTS), weight="w")


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (CalibratedClassifierCV(scaled(KNeighborsClassifier())), "KNeighborsClassifier cannot be fitted with weights"),
        (GridSearchCV(scaled(GaussianNB()), {"last": [KNeighborsClassifier()]}), "KNeighborsClassifier cannot"),
        (sampling_pipeline(TomekLinks(), GaussianNB()), "TomekLinks changes the rows"),
        (GridSearchCV(GaussianNB(), {}, scoring=lambda model, X, y: 1), "scorer takes no weights"),
    ],
)
def test_weights_are_never_half_applied(estimator, words):
    assert words in refusal(parts(TABLE.assign(w=WEIGHTS)), {"estimator": estimator}, weight="w", **SPEC)


@pytest.mark.parametrize("is_named", [True, False])
def test_catboost_is_seeded_and_leaves_no_trace(is_named, assert_equals, capfd):
    params = {"iterations": 3, "cat_features": ["colour"], "class_weights": {"fraud": 9, "legit": 1}}
    given = CatBoostClassifier(**params)
    model = {"estimator": "CatBoostClassifier", "params": params} if is_named else given
    direct = CatBoostClassifier(**params, **QUIET).fit(TABLE.drop(columns="y"), LABELS)
    assert_equals(model, direct, features=["a", "b", "colour"])
    assert (capfd.readouterr().out, list(Path().iterdir()), given.get_params()) == ("", [], params)


def test_catboost_is_not_told_to_encode_its_categories():
    model = {"estimator": "CatBoostClassifier", "params": {"iterations": 2, "cat_features": ["colour"]}}
    assert "without blanks" in refusal(TABLE.assign(colour=TABLE.colour.where(TABLE.a > 0)), model, positive="fraud")


def test_catboost_writes_where_its_object_asks():
    report(parts(), {"estimator": CatBoostClassifier(2, train_dir="log"), "preprocess": []}, **SPEC)
    assert Path("log").is_dir()


def test_lightgbm_is_quiet(capfd):
    LGBMClassifier(n_estimators=1, verbose=1).fit(X, LABELS)  # it remembers the last level
    assert capfd.readouterr().out
    report(parts(), {"estimator": "LGBMClassifier", "params": {"n_estimators": 2}}, **SPEC)
    assert not capfd.readouterr().out


AROUND_SVC = {
    "alone": lambda svc: svc,
    "search": lambda svc: GridSearchCV(
        make_pipeline(StandardScaler(), SVC()), {"svc__decision_function_shape": [svc.decision_function_shape]}
    ),
    "selection": lambda svc: RFE(svc),
    "frozen": lambda svc: FrozenEstimator(svc.fit(X, THREE)),
    "one against rest": OneVsRestClassifier,
    "stack": lambda svc: StackingClassifier([("pairs", SVC(decision_function_shape="ovo"))], svc),
}


@pytest.mark.parametrize("name", AROUND_SVC)
def test_one_against_one_gives_margins_by_class(name):
    pairs, rest = (
        AROUND_SVC[name](SVC(kernel="linear", decision_function_shape=shape)).fit(X, THREE) for shape in ("ovo", "ovr")
    )
    before = pairs.decision_function(X)
    assert pytest.approx(rest.decision_function(X)) == adapter_for(pairs).predict(X).scores.values.T
    assert (pairs.decision_function(X) == before).all()


def test_an_unfitted_catboost_object_is_trained(assert_equals):
    assert_equals({"estimator": CatBoostClassifier(3, cat_features=[])}, CatBoostClassifier(3, **QUIET).fit(X, LABELS))


def test_a_saved_models_folds_equal_those_of_its_parameters():
    def fold_scores(model):
        return report(parts(), model, **SPEC).results["models"]["model"]["cross_validation"]["candidates"][0]["scores"]

    saved = CatBoostClassifier(3, class_weights={0: 1, 1: 9}, **QUIET).fit(X, IS_FRAUD)
    trained = {"estimator": CatBoostClassifier(3, scale_pos_weight=9), "preprocess": []}
    assert fold_scores({"estimator": saved, "labels": {0: "legit", 1: "fraud"}}) == pytest.approx(fold_scores(trained))
