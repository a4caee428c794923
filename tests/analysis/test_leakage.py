"""Leaks are found in their usual disguises, and honest features raise none."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from tests.support import codes, featured, results

LOGISTIC = {"estimator": "LogisticRegression"}
LEAKS = {"leaky_feature", "train_test_overlap"}


def built(data, **spec):
    return results(data, LOGISTIC, cross_validation={"folds": 2}, **spec)


def leaks(data, **spec):
    return codes(built(data, **spec)) & LEAKS


def resampled_people():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.integers(20, 120, (400, 4)), columns=list("abcd")).assign(y=rng.integers(2, size=400))
    return people.sample(1400, replace=True, random_state=0)


def test_copies_in_whole_numbers():
    assert leaks(resampled_people()) == {"train_test_overlap"}


def test_copies_beside_a_row_number():
    findings = built(resampled_people().assign(row=range(1400)))["findings"]
    (text,) = (finding["text"] for finding in findings if finding["code"] == "train_test_overlap")
    assert "copies of training rows but for “row”" in text


@pytest.mark.parametrize("noise", [0, 1], ids=["exact classes", "noisy classes"])
@pytest.mark.parametrize(("columns", "scale"), [(10, 1), (4, 10)])
def test_correlated_features_of_few_values_repeat_by_chance(columns, scale, noise):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(3000, 2))
    echoes = scale * hidden[:, np.arange(columns) % 2] + rng.normal(0, 0.3, (3000, columns))
    table = pd.DataFrame(echoes.round()).add_prefix("x")
    assert not leaks(table.assign(row=range(3000), y=table.x0 + table.x1 + rng.normal(0, noise * scale, 3000) > 0))


def test_rows_that_stand_for_many_repeat_by_chance():
    def counted(seed):
        table = featured(4000, seed).assign(a=lambda table: table.a.round(), b=lambda table: (table.b / 5).round())
        return table.value_counts().rename("n").reset_index()

    assert not leaks({"train": counted(0), "test": counted(1)}, count="n")


@pytest.mark.parametrize(("name", "spec"), [("iris", {}), ("wine", {}), ("breast_cancer", {"positive": "malignant"})])
def test_a_strong_honest_feature_is_no_leak(name, spec):
    assert not leaks(f"sklearn:{name}", target="target", **spec)


@pytest.mark.parametrize(("false_alarms", "expected"), [(0, {"leaky_feature"}), (300, set())])
def test_a_copy_of_a_rare_target_but_not_a_mere_warning_sign(false_alarms, expected):
    row = np.arange(30_000)
    assert leaks(pd.DataFrame({"y": row < 30, "flag": (row < 30 + false_alarms) * 1})) == expected


@pytest.mark.parametrize(("among_others", "expected"), [(0, {"leaky_feature"}), (0.05, set())])
def test_a_column_that_is_filled_for_one_class(among_others, expected):
    table, chance = featured(1000), np.random.default_rng(1).random(1000)
    is_filled = chance < np.where(table.y == "Yes", 0.6, among_others)
    assert leaks(table.assign(refund=table.a.where(is_filled))) == expected


def test_a_leak_is_laid_to_the_models_that_use_the_feature():
    table = featured(400).assign(refund=lambda table: (table.y == "Yes") * 1)

    def concerned(**features):
        models = {
            name: {"estimator": LogisticRegression().fit(table[used], table.y)} for name, used in features.items()
        }
        report = results(table, models=models)
        leaking = [finding["model"] for finding in report["findings"] if finding["code"] == "leaky_feature"]
        return leaking, report["conclusion"]["outcome"] == "in_doubt"

    assert concerned(new=["a"], old=["a", "refund"], older=["a", "refund"]) == (["old", "older"], False)
    assert concerned(new=["a", "refund"], old=["a"], older=["refund"]) == ([None], True)
