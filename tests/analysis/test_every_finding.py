"""Each finding fires on the fault that it names, with the right figures, and stays silent just short of it."""

from dataclasses import dataclass

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from reportgen.findings import FINDINGS
from tests.support import featured, report, results, scored

SCORED = scored(3000)
LOGISTIC = {"estimator": "LogisticRegression"}


def counts(*cells, **spec):
    """From (actual, predicted, rows) cells."""
    return results(pd.DataFrame(cells, columns=["y", "p", "n"]), {"prediction": "p"}, count="n", **spec)


def shifted(by):
    return results(SCORED.assign(s=1 / (1 + np.exp(by) * (1 - SCORED.s) / SCORED.s)))


def with_blanks(rows):
    return results(SCORED.assign(s=SCORED.s.mask(SCORED.index < rows)), missing="drop")


def halved_in_the_east(factor):
    return results(SCORED.assign(s=SCORED.s.where(SCORED.region != "east", SCORED.s * factor)), slices=["region"])


def against_a_baseline(seed):
    report(scored()).save("old.html")
    return results(scored(seed=seed), baseline="old.html")


def with_flipped_labels(rows):
    return results(SCORED.assign(p=(SCORED.s >= 0.5) ^ (SCORED.index < rows)), {"score": "s", "prediction": "p"})


def in_folds(fold, table=SCORED):
    return results(table.assign(fold=fold), cross_validation={"column": "fold"})


def with_a_reversed_fold(is_reversed):
    fold = SCORED.index % 5
    return in_folds(fold, SCORED.assign(s=SCORED.s.where((fold > 0) | (not is_reversed), 1 - SCORED.s)))


def with_copies(rows):
    train = featured(600)
    return results({"train": train, "test": pd.concat([train[:rows], featured(200 - rows, seed=1)])}, LOGISTIC)


def with_new_colours(rows):
    table = featured(200)
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["colour"]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression()).fit(table.drop(columns="y"), table.y)
    return results(table.assign(colour=table.colour.mask(table.index < rows, "pink")), {"estimator": model})


def saved_under(version):
    table = featured()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sklearn.base, "__version__", version)
        joblib.dump(LogisticRegression().fit(table[["a"]], table.y), "m.joblib")
    return results(table, {"file": "m.joblib"}, {"trust": True})


def aiming_at_a_recall(test_shift):
    part = np.where(SCORED.index < 1500, "validation", "test")
    table = SCORED.assign(part=part, s=SCORED.s.where(part == "validation", SCORED.s * test_shift))
    return results(table, {"score": "s", "threshold": {"recall_at_least": 0.9}}, split={"column": "part"})


def with_heavy_rows(weight):
    return results(SCORED.assign(w=np.where(SCORED.index < 9, weight, 1)), weight="w")


@dataclass
class Trial:
    faulty: object
    severity: str
    says: str
    sound: object


TRIALS = {
    "no_better_than_majority": Trial(
        lambda: counts((0, 0, 65), (0, 1, 5), (1, 0, 24), (1, 1, 6)),
        "warning",
        "Accuracy is 71.0%, which is not clearly above the 70.0% of always answering “0”",
        lambda: counts((0, 0, 600), (0, 1, 100), (1, 0, 150), (1, 1, 150)),
    ),
    "inverted_scores": Trial(
        lambda: results(SCORED.assign(s=1 - SCORED.s)),
        "warning",
        "The scores run the wrong way: ROC AUC is 0.14",
        lambda: results(pd.DataFrame({"y": [0, 1] * 50, "s": np.linspace(0.9, 0.1, 100)})),
    ),
    "labels_look_swapped": Trial(
        lambda: counts((0, 1, 80), (0, 0, 20), (1, 0, 80), (1, 1, 20)),
        "warning",
        "Reading “0” as “1” and “1” as “0” would raise those classes' mean recall from 20.0% to 80.0%",
        lambda: counts((0, 1, 8), (0, 0, 2), (1, 0, 8), (1, 1, 2)),
    ),
    "too_good": Trial(
        lambda: counts((0, 0, 100), (1, 1, 100)),
        "warning",
        "Balanced accuracy is 100% on 200 test rows, which real tasks seldom allow. Check that",
        lambda: counts((0, 0, 1000), (1, 1, 40)),
    ),
    "scores_are_labels": Trial(
        lambda: results(SCORED.assign(s=SCORED.s.round())),
        "note",
        "The scores are all 0 or 1",
        lambda: results(SCORED.assign(s=SCORED.s.round().mask(SCORED.index == 2999, 0.5))),
    ),
    "target_missed": Trial(
        lambda: aiming_at_a_recall(0.5),
        "warning",
        "The threshold was chosen for recall of at least 90%, but the test rows give",
        lambda: aiming_at_a_recall(1),
    ),
    "few_groups": Trial(
        lambda: results(SCORED.assign(site=SCORED.index % 10), group="site"),
        "warning",
        "The test rows come from only 10 groups",
        lambda: results(SCORED.assign(site=SCORED.index % 11), group="site"),
    ),
    "concentrated_weights": Trial(
        lambda: with_heavy_rows(100), "warning", "the 3,000 test rows count as about 163", lambda: with_heavy_rows(30)
    ),
    "miscalibrated": Trial(lambda: shifted(0.6), "warning", "too low on the whole (intercept 0.", lambda: shifted(0.1)),
    "weak_slice": Trial(
        lambda: halved_in_the_east(0.5),
        "warning",
        "Where region is “east”, the model misses 100% of the “1” cases",
        lambda: halved_in_the_east(0.99),
    ),
    "threshold_ignores_costs": Trial(
        lambda: results(SCORED, costs={"false_positive": 1, "false_negative": 20}),
        "warning",
        "Set `threshold: {minimize: expected_cost}`",
        lambda: results(SCORED, {"score": "s", "threshold": 0.5}, costs={"false_positive": 1, "false_negative": 20}),
    ),
    "imbalanced": Trial(
        lambda: counts((0, 0, 901), (1, 1, 99)),
        "note",
        "“1” is only 9.9% of the test rows",
        lambda: counts((0, 0, 899), (1, 1, 101)),
    ),
    "few_examples": Trial(
        lambda: counts((0, 0, 50), (1, 1, 29)),
        "warning",
        "“1” has only 29 test rows",
        lambda: counts((0, 0, 50), (1, 1, 30)),
    ),
    "class_never_predicted": Trial(
        lambda: counts(("a", "a", 50), ("b", "b", 50), ("c", "a", 50)),
        "warning",
        "never predicts “c”",
        lambda: counts(("a", "a", 50), ("b", "c", 1), ("b", "b", 50), ("c", "a", 50)),
    ),
    "class_without_rows": Trial(
        lambda: counts(("a", "a", 50), ("b", "b", 50), classes=["a", "b", "c"]),
        "note",
        "No test row is “c”",
        lambda: counts(("a", "a", 50), ("b", "b", 50), ("c", "c", 1)),
    ),
    "prediction_disagrees": Trial(
        lambda: with_flipped_labels(180), "warning", "In 6.0% of the rows", lambda: with_flipped_labels(0)
    ),
    "prediction_outside_classes": Trial(
        lambda: counts((0, 0, 50), (1, 1, 50), (1, 7, 1)),
        "note",
        "The prediction “7” names no class",
        lambda: counts((0, 0, 50), (1, 1, 50), (1, 0, 1)),
    ),
    "labels_merged": Trial(
        lambda: results(pd.DataFrame({"y": ["No", "no", "Yes"], "s": [0.1, 0.2, 0.9]})),
        "note",
        "counted as one class: No/no",
        lambda: results(pd.DataFrame({"y": ["No", "No", "Yes"], "s": [0.1, 0.2, 0.9]})),
    ),
    "label_looks_missing": Trial(
        lambda: counts(("EU", "EU", 5), ("NA", "NA", 5), ("AS", "AS", 5)),
        "warning",
        "“NA” is counted as a class",
        lambda: counts(("EU", "EU", 5), ("NA", "NA", 5), ("AS", "AS", 5), classes=["EU", "NA", "AS"]),
    ),
    "rows_dropped": Trial(
        lambda: with_blanks(180), "warning", "180 rows (6.0%) left out: 180 with no prediction", lambda: with_blanks(0)
    ),
    "baseline_data_differs": Trial(
        lambda: against_a_baseline(1), "warning", "(400 then, 400 now)", lambda: against_a_baseline(0)
    ),
    "overfit": Trial(
        lambda: results(featured(1000), {"estimator": "DecisionTreeClassifier"}),
        "warning",
        "ROC AUC is 1.000 on the training rows but 0.",
        lambda: results(featured(1000), LOGISTIC),
    ),
    "unstable_folds": Trial(
        lambda: with_a_reversed_fold(True), "warning", "ROC AUC runs from 0.1", lambda: with_a_reversed_fold(False)
    ),
    "train_test_overlap": Trial(
        lambda: with_copies(50), "warning", "25.0% of the test rows are exact copies", lambda: with_copies(2)
    ),
    "leaky_feature": Trial(
        lambda: results(featured(1000).assign(refund=lambda table: table.y == "Yes"), LOGISTIC),
        "warning",
        "The feature “refund” alone",
        lambda: results(
            featured(1000).assign(hint=lambda table: (table.y == "Yes") ^ (table.index % 9 == 0)), LOGISTIC
        ),
    ),
    "not_converged": Trial(
        lambda: results(featured(), LOGISTIC | {"params": {"max_iter": 1}}),
        "warning",
        "The final fit stopped before converging",
        lambda: results(featured(), LOGISTIC),
    ),
    "fold_failed": Trial(
        lambda: results(featured(), {"estimator": "KNeighborsClassifier", "grid": {"n_neighbors": [999, 5]}}),
        "warning",
        "1 of 2 candidates were left out of the choice: fold 1 failed",
        lambda: in_folds(SCORED.index % 3),
    ),
    "class_too_rare": Trial(
        lambda: in_folds(np.where(SCORED.y == 1, SCORED.index % 2, SCORED.index % 3)),
        "warning",
        "Some folds have no row of “1”",
        lambda: in_folds(SCORED.index % 3),
    ),
    "feature_left_out": Trial(
        lambda: results(featured().assign(email=[f"{row}@example.org" for row in range(300)]), LOGISTIC),
        "note",
        "“email” (nearly unique per row)",
        lambda: results(featured(), LOGISTIC),
    ),
    "unseen_categories": Trial(
        lambda: with_new_colours(20), "note", "“colour” in 10.0% of the rows", lambda: with_new_colours(9)
    ),
    "version_mismatch": Trial(
        lambda: saved_under("1.0.2"),
        "warning",
        "saved with scikit-learn 1.0.2",
        lambda: saved_under(sklearn.__version__),
    ),
}


def raised(built, code):
    return [finding for finding in built["findings"] if finding["code"] == code]


@pytest.mark.parametrize("code", FINDINGS)
def test_it_fires(code):
    trial = TRIALS[code]
    (finding,) = raised(trial.faulty(), code)
    assert trial.says in finding["text"]
    assert finding["severity"] == trial.severity


@pytest.mark.parametrize("code", FINDINGS)
def test_it_stays_silent(code):
    assert raised(TRIALS[code].sound(), code) == []


@pytest.mark.parametrize(
    ("code", "slight"),
    [
        ("prediction_disagrees", lambda: with_flipped_labels(120)),
        ("no_better_than_majority", lambda: counts((0, 0, 60), (0, 1, 10), (1, 0, 15), (1, 1, 15))),
        ("rows_dropped", lambda: with_blanks(120)),
        ("few_examples", lambda: counts(("a", "a", 50), ("b", "b", 50), ("c", "c", 5))),
    ],
)
def test_a_slight_case_is_a_note(code, slight):
    assert [finding["severity"] for finding in raised(slight(), code)] == ["note"]


def test_warnings_come_first_and_a_rivals_findings_last_under_its_name():
    table = SCORED.assign(s=SCORED.s.mask(SCORED.index < 9) / 3, bad=1 - SCORED.s)
    findings = results(table, models={"a": {"score": "s"}, "b": {"score": "bad"}}, missing="drop")["findings"]
    order = [(finding["model"] == "b", finding["severity"] == "note") for finding in findings]
    assert order == sorted(order)
    assert {(False, False), (False, True), (True, False)} <= set(order)
    assert all(finding["text"].startswith("b: ") == (finding["model"] == "b") for finding in findings)
