"""Weights and scores at the ends of what a float holds."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from reportgen import wording
from tests.support import Page, first, metrics, refusal, report, results, scored, scored_classes, values

LARGEST = sys.float_info.max
MANY = {"scores": "p_{class}"}


@pytest.mark.parametrize(("key", "heavy"), [("weight", 1e18), ("count", 1e15)])
def test_rows_too_far_apart_in_weight_are_refused(key, heavy):
    message = refusal(scored(4).assign(y=[0, 1, 0, 1], w=[1, heavy, 0, 1]), **{key: "w"})
    assert "row 0, column 'w'" in message
    assert "row 1, column 'w'" in message
    assert "ratio of 1e+12" in message


@pytest.mark.parametrize("heavy_class", [0, 1])
def test_the_widest_ratio_of_weights_matches_scikit_learn(heavy_class):
    table = scored(400)
    table = table[(table.y == heavy_class) | (table.index < 12)].copy()
    table["w"] = np.where(table.y == heavy_class, 1e12, 1)
    flagged, weighted = table.s >= 0.5, {"sample_weight": table.w}
    expected = {
        "roc_auc": sk.roc_auc_score(table.y, table.s, **weighted),
        "average_precision": sk.average_precision_score(table.y, table.s, **weighted),
        "recall": sk.recall_score(table.y, flagged, **weighted),
        "specificity": sk.recall_score(table.y, flagged, pos_label=0, **weighted),
        "log_loss": sk.log_loss(table.y, table.s, **weighted),
    }
    measured = metrics(table, weight="w")
    assert {name: measured[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("light", [0, 1])
def test_one_light_row_among_very_many_heavy_ones(light):
    table = scored(60_000).assign(w=1e12)
    table.loc[table.s.idxmax(), ["y", "w"]] = light, 1
    built = results(table, weight="w")
    json.dumps(built, allow_nan=False)
    assert values(first(built)["test"])["roc_auc"] == pytest.approx(
        sk.roc_auc_score(table.y, table.s, sample_weight=table.w)
    )


@pytest.mark.parametrize("weight", [1e-100, 1e100])
def test_the_scale_of_the_weights_changes_nothing(weight):
    table = scored_classes(list("abcd"), 60)
    plain, scaled = (first(results(table.assign(w=w), MANY, weight="w"))["test"]["metrics"] for w in (1, weight))
    for name, estimate in plain.items():
        assert scaled[name] == pytest.approx(estimate), name


@pytest.mark.parametrize("kind", ["rank", "logit"])
@pytest.mark.parametrize("model", [{"score": "p_b", "threshold": 0}, {"scores": {"a": "p_a", "b": "p_b"}}, MANY])
@pytest.mark.filterwarnings("error")
def test_the_largest_float_as_a_score(kind, model):
    table = scored_classes(list("abc" if model is MANY else "ab"), 40)
    table.loc[:2, "p_b"], table.loc[:2, "y"] = [LARGEST, LARGEST, -LARGEST], ["a", "b", "b"]
    built = report(table, model | {"score_kind": kind}, **({} if model is MANY else {"positive": "b"}))
    json.dumps(built.results, allow_nan=False)
    assert Page(built.html).all("img")
    if "score" in model or (model is MANY and kind == "rank"):
        area = first(built.results)["test"]["per_class"]["b"]["roc_auc"]["value"]
        assert area == pytest.approx(sk.roc_auc_score(table.y == "b", table.p_b.rank()))


def test_one_weighted_row_of_four_classes():
    """The saved prediction is right though the top score is wrong."""
    table = pd.DataFrame({"y": list("abcd"), "w": [2, 0, 0, 0], "p_a": 0.1, "p_b": 0.2, "p_c": 0.3, "p_d": 0.4})
    built = report(table.assign(said="a"), MANY | {"prediction": "said"}, weight="w")
    assert values(first(built.results)["test"])["accuracy"] == 1
    assert any(image["alt"].startswith("Reliability") for image in Page(built.html).all("img"))


def test_two_scores_whose_difference_overflows():
    table = pd.DataFrame({"y": [0, 1], "p_0": [0, -LARGEST], "p_1": [1, LARGEST]})
    assert "row 1, column 'p_0': the scores" in refusal(table, MANY | {"score_kind": "logit"})


def test_the_largest_float_is_not_rounded_to_infinity():
    assert float(wording.threshold_text(LARGEST)) == LARGEST
