import numpy as np
import pandas as pd
import pytest

from tests.support import codes, results, scored

TABLE = scored(3000)
ODDS = np.log(TABLE.s / (1 - TABLE.s))


def test_a_sound_model_has_no_finding():
    assert results(TABLE, slices=["region", "age"])["findings"] == []


@pytest.mark.parametrize(
    ("scores", "code", "words"),
    [
        (1 - TABLE.s, "inverted_scores", "wrong way"),
        (1 / (1 + np.exp(-3 * ODDS)), "miscalibrated", "too extreme"),
        (1 / (1 + np.exp(-ODDS / 3)), "miscalibrated", "too timid"),
        (1 / (1 + np.exp(-ODDS - 1)), "miscalibrated", "too high"),
        (TABLE.s / 3, "class_never_predicted", "never predicts “1”"),
        (np.random.default_rng(9).random(3000), "no_better_than_majority", "Nothing here shows that the model helps"),
    ],
)
def test_a_fault_is_named(scores, code, words):
    (finding,) = (item for item in results(TABLE.assign(s=scores))["findings"] if item["code"] == code)
    assert finding["severity"] == "warning"
    assert words in finding["text"]


def test_a_poor_threshold_on_a_sound_ranking_is_only_a_note():
    (finding,) = results(TABLE, {"score": "s", "threshold": 0.98})["findings"]
    assert (finding["code"], finding["severity"]) == ("no_better_than_majority", "note")


def test_a_clear_but_slight_miscalibration_is_no_finding():
    table = scored(200_000)
    assert not codes(results(table.assign(s=1 / (1 + ((1 - table.s) / table.s) ** 1.1))))


def test_rare_classes():
    assert {"imbalanced", "few_examples"} <= codes(results(pd.concat([TABLE[TABLE.y == 0], TABLE[TABLE.y == 1][:29]])))
    assert "few_examples" not in codes(results(pd.concat([TABLE[TABLE.y == 0], TABLE[TABLE.y == 1][:30]])))


def test_a_default_threshold_that_the_costs_contradict():
    assert "threshold_ignores_costs" in codes(results(TABLE, costs={"false_positive": 1, "false_negative": 20}))
    assert not codes(results(TABLE, costs={"false_positive": 1, "false_negative": 1}))


def test_one_group_that_outweighs_the_rest():
    table = scored(1000).assign(site=np.maximum(np.arange(1000), 599))
    (finding,) = (item for item in results(table, group="site")["findings"] if item["code"] == "few_groups")
    assert "The 401 groups of test rows are so unequal that they count as about 3" in finding["text"]
