import re

import pandas as pd

from tests.support import Page, report, results, scored, scored_classes


def verdict(*args, **spec):
    return " ".join(results(*args, **spec)["verdict"])


def test_the_verdict_counts_in_the_users_words():
    table = pd.DataFrame({"y": [1, 1, 0, 0], "p": [1, 0, 1, 0], "n": [213, 173, 100, 923]})
    assert verdict(table, {"prediction": "p"}, count="n", classes={0: "stays", 1: "churns"}) == (
        "Of 386 cases of “churns”, the model caught 213 and missed 173; 100 of its 313 alerts were false. "
        "It is right 80.6% of the time, clearly better than the 72.6% from always answering “stays”."
    )


def test_never_predicting_the_lottery_winner_is_useless():
    table = pd.DataFrame({"y": [0, 1], "p": [0, 0], "n": [45_057_473, 1]})
    opening = Page(report(table, {"prediction": "p"}, count="n").html.partition("<nav")[0]).text
    assert "useless" in opening
    assert "Accuracy 99.999998%" in opening


def test_many_classes_name_the_weakest():
    table = scored_classes(["ant", "bee", "cat"])
    table["p"] = table.y.replace({"bee": "cat"})
    assert "weakest on “bee”: it found 0 of" in verdict(table, {"prediction": "p"})


def test_better_worse_or_no_detectable_difference():
    table, strong, weak = scored(), {"score": "s"}, {"score": "weak"}
    assert "It is better than “b”" in verdict(table, models={"a": strong, "b": weak})
    assert "It is worse than “b”" in verdict(table, models={"a": weak, "b": strong})
    alike = table.assign(weak=0.97 * table.s + 0.03 * table.age / 90)
    assert "no detectable difference in ROC AUC; this test set could have detected one of about" in verdict(
        alike, models={"a": strong, "b": weak}
    )


def test_the_cheapest_constant_answer_is_named():
    table = pd.DataFrame({"y": [1, 1, 0, 0], "p": [1, 0, 1, 0], "n": [150, 50, 100, 700]})
    words = verdict(table, {"prediction": "p"}, count="n", costs={"false_positive": 1, "false_negative": 5})
    assert "0.350 per case, against 0.800 for always answering “1”" in words


def test_the_direction_of_a_change_from_the_baseline():
    report(scored(3000), {"score": "weak"}).save("old.html")
    assert re.search(
        r"better than the baseline report: its ROC AUC is 0\.\d+ higher", verdict(scored(3000), baseline="old.html")
    )
