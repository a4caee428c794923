import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as oracle

from tests.support import codes, first, refusal, results, scored, values

COSTS = {"false_positive": 1, "false_negative": 5}


def settled(rule, test=None, **spec):
    data = {"validation": scored(200, 1), "test": scored(200, 2) if test is None else test}
    return first(results(data, {"score": "s", "threshold": rule}, **spec))


@pytest.mark.parametrize(
    ("rule", "merit"),
    [
        ({"maximize": "f1"}, lambda tn, fp, fn, tp: 2 * tp / (2 * tp + fp + fn)),
        ({"maximize": "youden"}, lambda tn, fp, fn, tp: tp / (tp + fn) - fp / (fp + tn)),
        ({"minimize": "expected_cost"}, lambda tn, fp, fn, tp: -fp - 5 * fn),
        ({"recall_at_least": 0.9}, lambda tn, fp, fn, tp: tn if tp >= 0.9 * (tp + fn) else -1),
        ({"precision_at_least": 0.8}, lambda tn, fp, fn, tp: tp if tp >= 0.8 * (tp + fp) else -1),
        ({"false_positive_rate_at_most": 0.1}, lambda tn, fp, fn, tp: tp if fp <= 0.1 * (fp + tn) else -1),
    ],
)
def test_a_rule_finds_the_best_threshold_on_the_validation_rows(rule, merit):
    rows = scored(200, 1)

    def merit_at(threshold):
        return merit(*np.bincount(2 * rows.y + (rows.s >= threshold), minlength=4))

    assert merit_at(settled(rule, costs=COSTS)["threshold"]) == pytest.approx(max(map(merit_at, rows.s)))


def test_the_test_rows_play_no_part():
    one, other = (settled({"maximize": "f1"}, scored(200, seed)) for seed in (3, 4))
    assert one["threshold"] == other["threshold"]
    test = scored(200, 3)
    assert values(one["test"])["f1"] == pytest.approx(oracle.f1_score(test.y, test.s >= one["threshold"]))
    assert "200 validation rows" in one["decision"]["text"]


def test_a_rule_needs_rows_of_its_own():
    assert "split: {validation: 0.3}" in refusal(scored(), {"score": "s", "threshold": {"maximize": "f1"}})


def test_a_rule_that_cannot_be_met_says_how_far_it_gets():
    rows = pd.DataFrame({"y": [0, 1, 0, 1], "s": [0.9, 0.8, 0.7, 0.1]})
    model = {"score": "s", "threshold": {"precision_at_least": 0.9}}
    assert "precision at best reaches 50.0%" in refusal({"validation": rows, "test": rows}, model)


def test_a_cost_for_an_unknown_class():
    assert "'2' is not a class" in refusal(scored(), costs={"1": {"2": 3}})


def test_candidates_and_the_picker_hold_the_counts_at_their_thresholds():
    table = scored()
    curves = first(results(table, costs=COSTS))["curves"]
    for row in [*curves["picker"], *curves["candidates"].values()]:
        expected = oracle.confusion_matrix(table.y, table.s >= row["threshold"]).ravel().tolist()
        assert [row[key] for key in ("tn", "fp", "fn", "tp")] == expected


def test_labels_that_one_cut_off_explains_report_it():
    table = scored().assign(said=lambda table: (table.s >= 0.27).astype(int))
    built = results(table, {"score": "s", "prediction": "said"})
    assert "prediction_disagrees" not in codes(built)
    cut_off = first(built)["threshold"]
    assert (table.s >= cut_off).equals(table.said == 1)
    assert first(built)["decision"]["text"].endswith(f"They flag the scores that reach {cut_off:.2f}.")
    overruled = results(table, {"score": "s", "prediction": "said", "threshold": 0.6})
    assert f"The saved labels follow a cut-off of about {cut_off:.2f}." in str(overruled["findings"])


def test_labels_that_no_cut_off_explains_decide_and_are_weighed_by_count():
    table = pd.DataFrame({"y": [1, 0, 1, 0], "s": [0.9, 0.1, 0.8, 0.2], "p": [1, 0, 0, 1], "n": [2990, 6990, 10, 10]})
    built = results(table, {"score": "s", "prediction": "p"}, count="n")
    assert "In 0.2% of the rows" in str(built["findings"])
    assert first(built)["threshold"] is None
    assert values(first(built)["test"])["accuracy"] == pytest.approx(0.998)


def test_a_sixth_is_printed_so_that_it_flags_the_same_rows():
    rows = pd.DataFrame({"y": [0] * 5 + [1] * 5, "s": [0.16] * 5 + [1 / 6] * 5})
    model = first(results({"validation": rows, "test": rows}, {"score": "s", "threshold": {"maximize": "f1"}}))
    assert (model["threshold"], model["decision"]["plain_threshold"]) == (1 / 6, 0.166)


def test_a_printed_threshold_does_not_reach_a_single_precision_score_below_it():
    rows = pd.DataFrame({"y": [0, 1] * 5, "s": np.array([0.7, 0.75] * 5, np.float32)})
    model = first(results({"validation": rows, "test": rows}, {"score": "s", "threshold": {"maximize": "f1"}}))
    assert model["decision"]["plain_threshold"] == 0.75
