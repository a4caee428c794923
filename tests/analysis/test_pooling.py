import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as oracle

from reportgen import limits
from tests.support import Page, first, refusal, report, results, scored, scored_classes, values

TOWNS = scored(106).assign(town=["Large"] * 100 + ["Tiny"] * 3 + ["Wee"] * 3)


def every_output(built):
    built.save(junit="r.xml")

    junit = Path("r.xml").read_text("utf-8")
    return "\n".join([Page(built.html).text, built.markdown, json.dumps(built.results), repr(built), junit])


def test_values_of_very_few_rows_are_evaluated_together():
    built = report(TOWNS, slices=["town"])
    towns, pooled = first(built.results)["slices"]["town"], TOWNS[100:]
    assert {name: item["rows"] for name, item in towns.items()} == {"Large": 100, "(other)": 6}
    assert values(towns["(other)"])["brier"] == pytest.approx(oracle.brier_score_loss(pooled.y, pooled.s))
    assert "Tiny" not in every_output(built)


def test_a_pool_that_is_itself_too_small_shows_its_size_alone():
    built = report(TOWNS[:103], slices=["town"])
    other = first(built.results)["slices"]["town"]["(other)"]
    assert (other["rows"], other["confusion"], other["per_class"]) == (3, {}, {})
    assert set(values(other).values()) == {None}
    assert "(other) 3 No figures: it has under 5 rows." in Page(built.html).text


@pytest.mark.parametrize(
    ("spec", "names"),
    [
        ({"min_slice_rows": 3}, ["Large", "Tiny", "Wee"]),
        ({"min_slice_rows": 101}, ["(other)"]),
        ({"count": "n"}, ["Large", "Wee", "(other)"]),
    ],
)
def test_the_least_size_counts_the_rows_that_count_stands_for(spec, names):
    table = TOWNS.assign(n=[1] * 103 + [2] * 3)
    assert list(first(results(table, slices=["town"], **spec))["slices"]["town"]) == names


def test_intersections_and_a_value_named_other_are_pooled():
    table = scored(40).assign(a=["x"] * 20 + ["(other)"] * 18 + ["z"] * 2, b=["p"] * 17 + ["q"] * 23)
    slices = first(results(table, slices=["a", ["a", "b"]]))["slices"]
    assert {name: item["rows"] for name, item in slices["a"].items()} == {"x": 20, "(other)": 20}
    assert {name: item["rows"] for name, item in slices["a & b"].items()} == {
        "(other) & q": 18,
        "x & p": 17,
        "(other)": 5,
    }


@pytest.mark.parametrize("spec", [{"slices": ["email"]}, {"gates": [{"metric": "f1", "min": 0, "slice": "email"}]}])
def test_a_slice_by_an_identifier_is_refused(spec):
    message = refusal(scored(200).assign(email=[f"user{row % 190}@example.org" for row in range(200)]), **spec)
    assert "'email' has 190 values in 200 test rows" in message
    assert "@" not in message


def test_a_gate_is_judged_before_pooling_and_names_no_pooled_value():
    table = TOWNS.assign(p=np.where(TOWNS.town == "Tiny", 1 - TOWNS.y, TOWNS.y))
    gate = {"metric": "accuracy", "min": 0.4, "slice": "town"}  # the pool as a whole has 50%
    built = report(table, {"prediction": "p"}, gates=[gate])
    assert not built.passed
    assert "it fails in 1 unnamed value of under 5 rows" in built.results["gates"][0]["text"]
    assert "Tiny" not in every_output(built)
    assert "Tiny" not in refusal(table, {"prediction": "p"}, gates=[gate | {"slice": {"town": "Tin"}}])
    (named,) = results(table, {"prediction": "p"}, gates=[gate | {"slice": {"town": "Tiny"}}])["gates"]
    assert named["text"] == "Accuracy where town is “Tiny” must be at least 40%; it is 0.0%."


@pytest.mark.parametrize("least_in_baseline", [1, 5])
def test_a_baseline_passes_on_no_small_value(least_in_baseline):
    report(TOWNS, slices=["town"], min_slice_rows=least_in_baseline).save("old.html")
    gate = {"metric": "accuracy", "max_regression": 0, "slice": "town"}
    built = report(TOWNS, gates=[gate], baseline="old.html")
    assert built.passed
    assert built.results["gates"][0]["text"].endswith("2 values had too few rows in the baseline to be compared.")
    assert "Tiny" not in every_output(built)
    assert "too few rows" in refusal(TOWNS, gates=[gate | {"slice": {"town": "Wee"}}], baseline="old.html")


@pytest.mark.parametrize("by_class", [{}, {"class": 0}])
def test_a_gated_slice_without_weight_fails_as_undefined(by_class):
    table = scored(40).assign(g=["a"] * 20 + ["b"] * 20, w=[1] * 20 + [0] * 20)
    built = report(table, weight="w", gates=[{"metric": "recall", "min": 0, "slice": "g", **by_class}])
    assert built.results["gates"][0]["text"].endswith("it is undefined (all its weights are 0) in “b”.")
    assert "b 20 No figures: all its weights are 0." in Page(built.html).text


def test_of_many_classes_a_slice_details_only_the_gated():
    table = scored_classes([f"c{code}" for code in range(12)]).assign(g=["a", "b"] * 200)
    gate = {"metric": "recall", "min": 0, "slice": "g", "class": "c3"}
    half = first(results(table, {"scores": "p_{class}"}, gates=[gate]))["slices"]["g"]["a"]
    rows = table[::2]
    said = rows.filter(like="p_").idxmax(axis=1).str[2:]
    assert list(half["per_class"]) == ["c3"]
    assert half["per_class"]["c3"]["recall"]["value"] == pytest.approx((said[rows.y == "c3"] == "c3").mean())
    assert values(half)["f1_macro"] == pytest.approx(oracle.f1_score(rows.y, said, average="macro"))


def test_models_by_values_by_classes_is_limited():
    table = pd.DataFrame({"y": np.arange(6000) % 400, "g": [f"g{row % 300}" for row in range(6000)]})
    models = {"a": {"prediction": "p"}, "b": {"prediction": "p"}}
    assert "2 × 300 × 400, past the limit" in refusal(table.assign(p=table.y), models=models, slices=["g"])


def test_the_limit_is_checked_before_many_score_columns_are_read(monkeypatch):
    monkeypatch.setattr(limits, "SLICE_CELLS", 200)
    table = scored_classes([f"c{code}" for code in range(120)], 1000).assign(g=["a", "b"] * 500, p_c0="unreadable")
    assert "past the limit" in refusal(table, {"scores": "p_{class}"}, slices=["g"])


LONG = "x" * 1001


@pytest.mark.parametrize(
    ("columns", "spec"),
    [
        ({"y": [LONG, "b"] * 5}, {}),
        ({"p": [LONG, "b"] * 5}, {}),
        ({"g": LONG}, {"slices": ["g"]}),
        ({"g": [LONG, "b"] * 5}, {"cross_validation": {"column": "g"}}),
        ({}, {"classes": {"a": LONG, "b": "b"}}),
        ({}, {"classes": ["a", "b", LONG]}),
        ({}, {"models": {LONG: {"prediction": "p"}}}),
        ({"s": 0.5, "t": 0.5, "u": 0}, {"models": {"m": {"scores": {"a": "s", "b": "t", LONG: "u"}}}}),
    ],
)
def test_a_labels_length_is_limited(columns, spec):
    table = pd.DataFrame({"y": ["a", "b"] * 5, "p": ["a", "b"] * 5}).assign(**columns)
    message = refusal(table, {"prediction": "p"}, positive="b", **spec)
    assert "1,001 characters; the limit" in message
    assert len(message) < 500


def test_counts_that_would_add_too_many_rows_are_refused():
    table = scored(10).assign(n=2_000_000)
    assert "would add 19,999,990 rows" in refusal(table, count="n", split={"validation": 0.3})
    parts = table.assign(part=["validation", "test"] * 5)
    assert first(results(parts, count="n", split={"column": "part"}))["test"]["rows"] == 10_000_000
