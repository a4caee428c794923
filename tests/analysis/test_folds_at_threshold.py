"""Folds are judged at the threshold that the rest of the report uses."""

import numpy as np
import pytest

from tests.support import Page, featured, first, report, results, scored

RULE = {"recall_at_least": 0.9}
LOGISTIC = {"estimator": "LogisticRegression"}


def saved_folds(**models):
    table = scored(1500).assign(part=np.repeat(["train", "test"], [1000, 500]), fold=np.arange(1500) % 5)
    folds = {"column": "fold", "metric": "recall"}
    return table[:1000], results(table, models=models, split={"column": "part"}, cross_validation=folds)


@pytest.mark.parametrize("kind", ["probability", "rank"])
def test_the_folds_and_the_one_candidate_follow_a_rule(kind):
    train, built = saved_folds(a={"score": "s", "score_kind": kind, "threshold": RULE})
    model = first(built)
    positives = train[train.y == 1]
    recalls = list((positives.s >= model["threshold"]).groupby(positives.fold).mean())
    result = model["cross_validation"]
    assert [fold["metrics"]["recall"]["value"] for fold in result["folds"]] == pytest.approx(recalls)
    assert result["candidates"][0]["scores"] == pytest.approx(recalls)
    assert result["summary"]["recall"]["mean"] == pytest.approx(0.9, abs=0.02)


def test_models_are_compared_over_folds_at_their_thresholds():
    _, built = saved_folds(a={"score": "s", "threshold": RULE}, b={"score": "s"})
    first_mean, second_mean = (
        model["cross_validation"]["summary"]["recall"]["mean"] for model in built["models"].values()
    )
    assert first_mean - second_mean > 0.1
    assert built["comparison_details"]["b"]["folds"]["value"] == pytest.approx(first_mean - second_mean)


@pytest.mark.parametrize(("metric", "is_said"), [("recall", True), ("roc_auc", False)])
def test_a_grid_searched_at_the_default_cut_off_says_so(metric, is_said):
    model = LOGISTIC | {"grid": {"C": [0.01, 1]}, "threshold": RULE}
    built = report(featured(), model, cross_validation={"metric": metric})
    text, mean = Page(built.html).text, first(built.results)["cross_validation"]["summary"]["recall"]["mean"]
    assert ("compared at the default cut-off" in text) == is_said
    assert (f"at the threshold in use, recall averages {mean:.1%}" in text) == is_said


def test_a_tie_in_the_grid_is_mentioned():
    text = Page(report(featured(), LOGISTIC | {"grid": {"max_iter": [200, 300]}}).html).text
    assert "Of 2 candidates, 2 tied for best" in text
    assert "did best" not in text
