"""Each outcome, from counts that can be worked out by hand, and the sentences that say it."""

import copy

import numpy as np
import pandas as pd
import pytest

from reportgen.analysis.conclusion.deciding import decide
from tests.support import Page, codes, featured, first, report, results, scored, scored_classes

COSTS = {"false_positive": 1, "false_negative": 5}
TABLE = scored(3000)
STRONG, WEAK = {"score": "s"}, {"score": "weak"}


def counted(caught, missed, false_alerts, cleared, **spec):
    table = pd.DataFrame({"y": [1, 1, 0, 0], "p": [1, 0, 1, 0], "n": [caught, missed, false_alerts, cleared]})
    return results(table, {"prediction": "p"}, count="n", **{"classes": {0: "stays", 1: "leaves"}, **spec})


def paired(cells, **spec):
    """From (actual, new's answer, old's answer): rows."""
    table = pd.DataFrame([(*cell, rows) for cell, rows in cells.items()], columns=["y", "new", "old", "n"])
    return results(table, models={name: {"prediction": name} for name in ("new", "old")}, count="n", **spec)


def choice(built):
    conclusion = built["conclusion"]
    return conclusion["outcome"], conclusion["recommended"], conclusion["tied_for_best"]


def test_useful():
    built = counted(213, 173, 100, 923)
    assert choice(built) == ("useful", "model", ["model"])
    assert built["verdict"] == [
        "The model is clearly better than always answering “stays”.",
        "It is right 80.6% of the time, against 72.6% for always answering “stays”.",
        "If its mistakes are acceptable, use it.",
        "Of 386 cases of “leaves”, the model caught 213 and missed 173; 100 of its 313 alerts were false.",
    ]


def test_with_costs_accuracy_is_no_measure_and_the_costs_are_named():
    built = counted(188, 12, 590, 9210, costs={"false_positive": 1, "false_negative": 50})
    assert choice(built)[0] == "useful"
    assert built["conclusion"]["reason"] == "It costs 0.119 per case, against 0.980 for always answering “leaves”."
    assert (
        built["verdict"][-1]
        == "The costs are 50 for taking “leaves” for “stays” and 1 for taking “stays” for “leaves”."
    )
    assert "no_better_than_majority" not in codes(built)


def test_without_costs_balanced_accuracy_is_enough():
    built = counted(188, 12, 590, 9210)
    assert choice(built)[0] == "useful"
    assert built["conclusion"]["headline"].endswith("always answering “stays”, if each class counts equally.")
    assert built["conclusion"]["reason"].startswith("On average it finds 94.0% of each class, against 50.0% for")
    (finding,) = (item for item in built["findings"] if item["code"] == "no_better_than_majority")
    assert finding["severity"] == "note"
    assert finding["text"].startswith("Accuracy is 94.0%, which is clearly below the 98.0% of always")


@pytest.mark.parametrize(
    ("built", "headline", "reason"),
    [
        (
            lambda: counted(0, 1, 0, 45_057_473),
            "The model is no better than always answering “stays”.",
            "It is right 99.999998% of the time only by giving the same answer every time.",
        ),
        (
            lambda: counted(11, 9, 9, 11),
            "The model is not clearly better than always answering “stays”.",
            "It is right 55.0% of the time, against 50.0% for always answering “stays”.",
        ),
        (
            lambda: counted(100, 200, 70, 630, costs={"false_positive": 1, "false_negative": 20}),
            "The model is worse than always answering “leaves”.",
            "It costs 4.070 per case, against 0.700 for always answering “leaves”.",
        ),
        (
            lambda: counted(30, 0, 70, 0),
            "The model is worse than always answering “stays”.",
            "It is right 30.0% of the time only by giving the same answer every time.",
        ),
        (
            lambda: counted(21, 9, 28, 42, costs=COSTS),
            "The model is not clearly better than always answering “leaves”.",
            "It costs 0.730 per case, against 0.700 for always answering “leaves”.",
        ),
        (
            lambda: counted(2, 0, 0, 2),
            "The model is not clearly better than always answering “stays”.",
            "It is right 100% of the time, against 50.0% for always answering “stays”.",
        ),
        (
            lambda: counted(0, 0, 5, 500),
            "These rows cannot show whether the model helps.",
            "They hold one class, so they say nothing of how it tells classes apart.",
        ),
    ],
)
def test_no_better_than_constant(built, headline, reason):
    built = built()
    assert choice(built) == ("no_better_than_constant", None, [])
    assert built["verdict"][:2] == [headline, reason]


def test_good_scores_at_a_poor_threshold_are_told_to_move_it():
    built = results(TABLE, {"score": "s", "threshold": 0.9}, costs=COSTS)
    assert choice(built)[0] == "no_better_than_constant"
    assert built["conclusion"]["next_step"].endswith("`threshold: {minimize: expected_cost}`.")


@pytest.mark.parametrize(
    ("gate", "reason"),
    [
        (
            {"metric": "recall", "min": 0.5},
            "It misses 60 of 100 cases of “leaves”: its recall is 40.0%, and must be at least 50%.",
        ),
        (
            {"metric": "precision", "min": 0.9},
            "It is wrong 10 of the 50 times that it says “leaves”: its precision is 80.0%",
        ),
        ({"metric": "specificity", "min": 0.99}, "It says “leaves” of 10 of the 200 cases that are not"),
        ({"metric": "npv", "min": 0.99}, "It is wrong 60 of the 250 times that it rules out “leaves”"),
        ({"metric": "accuracy", "min": 0.9}, "It gets 70 of 300 cases wrong"),
        (
            {"metric": "recall", "min": 0.99, "class": 0},
            "It misses 10 of 200 cases of “stays”: its recall for “stays” is",
        ),
        ({"metric": "mcc", "min": 0.9}, "Its MCC is 0.443, and must be at least 0.9."),
    ],
)
def test_a_failed_gate_is_said_in_plain_words(gate, reason):
    built = counted(40, 60, 10, 190, gates=[{"metric": "f1", "min": 0}, gate])
    assert choice(built) == ("gate_failed", None, [])
    assert built["conclusion"]["headline"] == "The model fails 1 of its 2 gates."
    assert built["conclusion"]["reason"].startswith(reason)


def test_a_failed_gate_names_its_worst_slice():
    cells = [
        ("monthly", 1, 1, 80),
        ("monthly", 1, 0, 20),
        ("two-year", 1, 1, 1),
        ("two-year", 1, 0, 9),
        ("monthly", 0, 0, 99),
    ]
    table, gate = (
        pd.DataFrame(cells, columns=["contract", "y", "p", "n"]),
        {"metric": "recall", "min": 0.9, "slice": "contract"},
    )
    reason = results(table, {"prediction": "p"}, count="n", gates=[gate])["conclusion"]["reason"]
    assert reason.startswith("Where contract is “two-year”, it misses 9 of 10 cases of “1”")


def test_in_doubt():
    leaky = results(featured(1000).assign(refund=lambda table: table.y == "Yes"), {"estimator": "LogisticRegression"})
    assert choice(leaky) == ("in_doubt", None, [])
    assert leaky["conclusion"]["reason"] == "A feature gives the answer away."
    assert "run the wrong way" in results(TABLE.assign(s=1 - TABLE.s))["conclusion"]["reason"]


def test_a_rival_in_doubt_is_neither_recommended_nor_beaten():
    built = results(TABLE, models={"a": WEAK, "b": STRONG})
    assert decide(built).recommended == "b"
    doubted = copy.deepcopy(built)
    doubted["findings"].append({"code": "leaky_feature", "severity": "warning", "model": "b", "text": "A leak."})
    assert (decide(doubted).outcome, decide(doubted).recommended) == ("useful", "a")


def test_better_and_worse():
    assert choice(results(TABLE, models={"a": STRONG, "b": WEAK})) == ("better", "a", ["a"])
    built = results(TABLE, models={"a": WEAK, "b": STRONG | {"threshold": 0.45}})
    assert choice(built) == ("worse", "b", ["b"])
    assert built["conclusion"]["headline"] == "“a” is worse than “b”."
    assert built["conclusion"]["next_step"] == "Use “b”, with a threshold of 0.45."


def test_the_reason_gives_both_figures():
    built = paired({(1, 1, 1): 100, (1, 1, 0): 80, (1, 0, 0): 20, (0, 0, 0): 800}, costs=COSTS)
    assert built["verdict"][:2] == [
        "“new” is better than “old”.",
        "It costs 0.100 per case against 0.500: more than chance explains.",
    ]


def test_a_better_ranking_with_far_worse_answers_is_a_trade_off():
    built = results(TABLE, models={"new": STRONG | {"threshold": 0.9}, "old": WEAK | {"threshold": 0.3}})
    assert choice(built) == ("trade_off", None, [])
    assert built["conclusion"]["verdicts"]["old"].items() >= {"roc_auc": "better", "recall": "worse"}.items()
    assert ". But its recall is " in built["conclusion"]["reason"]


def test_a_slight_clear_loss_is_named_and_cancels_no_gain():
    cells = {(1, 1, 1): 8000, (1, 0, 1): 100, (1, 0, 0): 1900, (0, 0, 1): 3000, (0, 0, 0): 7000}
    built = paired(cells)
    assert choice(built)[0] == "better"
    assert built["conclusion"]["reason"].endswith("It gives up a little: its recall is 80.0% against 81.0%.")


def test_a_bounded_metric_need_only_meet_its_bound():
    data = {"validation": scored(3000, seed=1), "test": TABLE}
    rival = WEAK | {"threshold": 0.2}
    built = results(data, models={"a": STRONG | {"threshold": {"recall_at_least": 0.8}}, "b": rival})
    assert built["comparisons"]["b"]["recall"]["outcome"] == "worse"
    assert built["conclusion"]["verdicts"]["b"]["recall"] == "different"
    assert "accuracy" not in built["conclusion"]["verdicts"]["b"]
    assert choice(built)[0] == "better"


def test_no_detectable_difference_allows_for_the_number_of_metrics():
    built = paired(
        {(1, 1, 1): 300, (1, 1, 0): 17, (1, 0, 1): 6, (1, 0, 0): 77, (0, 1, 0): 20, (0, 0, 1): 20, (0, 0, 0): 560}
    )
    assert built["comparisons"]["old"]["recall"]["outcome"] == "better"
    assert choice(built) == ("no_detectable_difference", None, ["new", "old"])
    assert "its recall is 79.2% against 76.5%, which chance can explain among 5" in built["verdict"][1].lower()


def test_a_model_against_itself():
    built = results(TABLE, models={"a": STRONG, "b": STRONG}, costs=COSTS | {"false_negative": 1})
    assert choice(built) == ("no_detectable_difference", None, ["a", "b"])
    assert built["conclusion"]["reason"].startswith("They have the same cost per")


def test_equal_rivals_are_all_named_and_a_lesser_one_is_not():
    rng, odds = np.random.default_rng(3), np.log(TABLE.s / (1 - TABLE.s))
    noise = {"old": 6, "a": 0.2, "lesser": 2, "b": 0.2, "c": 0.2}
    table = TABLE.assign(**{name: 1 / (1 + np.exp(rng.normal(0, size, 3000) - odds)) for name, size in noise.items()})
    built = results(table, models={name: {"score": name} for name in noise}, costs=COSTS | {"false_negative": 1})
    outcome, recommended, tied = choice(built)
    assert (outcome, tied) == ("worse", ["a", "b", "c"])
    assert recommended == min(tied, key=lambda name: built["models"][name]["test"]["metrics"]["expected_cost"]["value"])
    assert "These rows cannot tell it from “" in built["conclusion"]["next_step"]


@pytest.mark.parametrize(
    "gate", [{"metric": "precision", "min": 0.7}, {"metric": "precision", "min": 0.65, "slice": "region"}]
)
def test_a_rival_that_would_fail_a_gate_is_not_recommended(gate):
    built = results(TABLE, models={"a": STRONG, "b": STRONG | {"threshold": 0.17}}, costs=COSTS, gates=[gate])
    assert choice(built)[:2] == ("worse", None)
    assert built["gates"][0]["rivals_outside"] == ["b"]


def test_a_rival_without_the_gated_metric_is_not_recommended():
    table = TABLE.assign(p=TABLE.s > 0.5)
    built = results(table, models={"a": WEAK, "b": {"prediction": "p"}}, gates=[{"metric": "roc_auc", "min": 0.5}])
    assert choice(built)[:2] == ("worse", None)


def test_a_rival_that_does_not_beat_the_constant_cannot_win():
    costs = {"false_positive": 1, "false_negative": 20}
    assert choice(results(TABLE, models={"a": WEAK, "b": STRONG}, costs=costs)) == ("no_better_than_constant", None, [])


def test_the_baseline_is_a_rival():
    report(TABLE, STRONG).save("strong.html")
    report(TABLE, WEAK).save("weak.html")
    built = results(TABLE, WEAK, baseline="strong.html")
    assert choice(built) == ("worse", "baseline", ["baseline"])
    assert built["verdict"][0] == "The model is worse than the baseline."
    assert choice(results(TABLE, STRONG, baseline="weak.html"))[0] == "better"
    assert choice(results(TABLE, STRONG, baseline="strong.html"))[0] == "no_detectable_difference"
    both = results(TABLE, models={"a": WEAK, "baseline": STRONG}, baseline="strong.html")
    assert choice(both)[2] == ["baseline", "baseline report"]


def test_a_baseline_in_doubt_is_no_rival():
    table = featured(1000)
    report(table.assign(refund=table.y == "Yes"), {"estimator": "LogisticRegression"}).save("leaky.html")
    built = results(table, {"estimator": "LogisticRegression"}, baseline="leaky.html")
    assert choice(built)[:2] == ("useful", "model")
    assert built["verdict"][-1].endswith("left out of this conclusion: in its report, a feature gives the answer away.")


def test_a_baseline_without_these_costs_can_win_but_is_not_recommended():
    report(TABLE, STRONG).save("strong.html")
    built = results(TABLE, WEAK, baseline="strong.html", costs=COSTS)
    assert choice(built)[:2] == ("worse", None)
    assert built["conclusion"]["next_step"].startswith("The baseline has no cost that can be compared")


def test_a_baseline_that_may_be_no_better_than_a_constant_cannot_win():
    table = pd.DataFrame({"y": [1, 1, 0, 0], "p": [1, 0, 1, 0], "n": [11, 9, 9, 11]})
    report(table, {"prediction": "p"}, count="n").save("coin.html")
    built = results(table.assign(n=[10, 990, 10, 990]), {"prediction": "p"}, count="n", baseline="coin.html")
    assert choice(built)[0] == "no_better_than_constant"


def test_a_change_in_the_classes_shares_is_not_laid_on_the_model():
    table, spec = pd.DataFrame({"y": [1, 1, 0, 0], "p": [1, 0, 1, 0]}), {"count": "n", "costs": COSTS}
    report(table.assign(n=[450, 50, 950, 8550]), {"prediction": "p"}, **spec).save("rare.html")
    built = results(table.assign(n=[4500, 500, 500, 4500]), {"prediction": "p"}, baseline="rare.html", **spec)
    assert built["baseline_comparison"]["expected_cost"]["outcome"] == "worse"
    assert choice(built)[0] == "no_detectable_difference"
    assert built["verdict"][-1] == "The baseline was tested on other rows, so a change may come from the data."


def test_a_rival_that_regresses_from_the_baseline_is_not_recommended():
    report(TABLE, STRONG, costs=COSTS).save("old.html")
    models, gate = {"a": STRONG, "b": STRONG | {"threshold": 0.17}}, {"metric": "precision", "max_regression": 0.01}
    assert choice(results(TABLE, models=models, costs=COSTS, gates=[gate], baseline="old.html"))[:2] == ("worse", None)


def test_a_tied_rival_that_meets_the_gates_is_recommended_in_place_of_the_best():
    models = {"a": STRONG | {"threshold": 0.05}, "b": STRONG | {"threshold": 0.21}, "c": STRONG | {"threshold": 0.2}}
    spec = {"models": models, "costs": COSTS}
    assert choice(results(TABLE, **spec))[1:] == ("b", ["b", "c"])
    built = results(TABLE, **spec, gates=[{"metric": "selection_rate", "min": float((TABLE.s >= 0.2).mean())}])
    assert built["conclusion"]["next_step"] == "Use “c”, with a threshold of 0.2. “b” is not shown to meet the gates."


def test_a_rival_that_misses_the_rules_bound_is_not_recommended():
    data = {"validation": scored(3000, seed=1), "test": TABLE}
    models = {"a": WEAK | {"threshold": {"recall_at_least": 0.92}}, "b": STRONG | {"threshold": 0.3}}
    built = results(data, models=models, costs=COSTS)
    assert choice(built)[:2] == ("worse", None)
    assert built["conclusion"]["next_step"].startswith("“b” misses the target (recall of at least 92%)")


def test_a_recommended_rival_comes_with_its_own_caveat():
    built = results(TABLE, models={"a": WEAK, "b": STRONG}, costs=COSTS | {"false_negative": 3})
    assert built["conclusion"]["next_step"] == "Use “b”, but first choose its threshold for your costs."


def test_rivals_are_ranked_by_the_metrics_that_they_share():
    table = TABLE.assign(poor=TABLE.s.where(TABLE.index % 2 == 0, 0.01), p=(TABLE.s >= 0.5) & (TABLE.index % 40 > 0))
    assert choice(results(table, models={"a": {"score": "poor"}, "b": STRONG, "p": {"prediction": "p"}}))[1] == "b"


def test_ties_allow_for_the_number_of_pairs():
    built = results(TABLE, models={"old": WEAK, "a": STRONG, "b": STRONG}, costs=COSTS | {"false_negative": 1})
    difference = built["rival_comparisons"]["a"]["b"]["expected_cost"]
    difference.update(value=-0.01, p_value=0.03)
    assert decide(built).tied_for_best == ["a"]
    built["models"]["c"], built["comparisons"]["c"] = built["models"]["b"], built["comparisons"]["b"]
    built["rival_comparisons"]["a"]["c"] = {"expected_cost": {**difference, "p_value": 0.01}}
    assert decide(built).tied_for_best == ["a", "b"]


def test_a_rival_that_always_says_yes_is_no_trade_off():
    built = results(TABLE.assign(p=1), models={"a": STRONG, "yes": {"prediction": "p"}})
    assert choice(built)[:2] == ("better", "a")
    assert "against 100%, but “yes” does not clearly beat always answering “0”." in built["conclusion"]["reason"]


def test_a_model_that_nearly_always_gives_one_answer_is_told_to_move_its_threshold():
    built = results(scored(30_000), STRONG | {"threshold": 0.95})
    assert choice(built)[0] == "useful"
    assert built["conclusion"]["next_step"].startswith("Before you use it, try another threshold")


def test_the_next_step_names_a_cause_that_lies_in_the_spec():
    inverted = results(TABLE.assign(s=1 - TABLE.s), gates=[{"metric": "roc_auc", "min": 0.7}])
    assert inverted["conclusion"]["next_step"].endswith("what the warning names: the scores run the wrong way.")
    unpriced = counted(80, 20, 10, 90, costs={"false_positive": 0, "false_negative": 1})
    assert unpriced["conclusion"]["next_step"] == "The costs put no price on answering “leaves” wrongly: add one."


def test_a_missed_target_is_in_the_opening_sentence():
    data = {"validation": TABLE, "test": TABLE.assign(s=TABLE.s / 2)}
    built = results(data, STRONG | {"threshold": {"recall_at_least": 0.9}})
    assert built["verdict"][0].endswith(", but it misses its target: recall of at least 90%.")
    assert built["conclusion"]["next_step"].startswith("Before you use it")


def test_many_classes_name_the_weakest():
    table = scored_classes(["ant", "bee", "cat"])
    built = results(table.assign(p=table.y.replace({"bee": "cat"})), {"prediction": "p"})
    bees = first(built)["test"]["per_class"]["bee"]["support"]
    assert f"weakest on “bee”: it found 0 of {bees}, and most often said “cat” instead." in built["verdict"][3]


def test_every_output_opens_with_the_conclusion():
    built = report(TABLE, models={"a": WEAK, "b": STRONG}, title="Churn")
    headline, reason, next_step = built.results["verdict"][:3]
    assert repr(built).splitlines()[:3] == [headline, reason, f"Next: {next_step}"]
    assert built.markdown.splitlines()[1] == f"### ❌ Churn: {headline}"
    page = Page(built.html.partition("<nav")[0]).text
    assert f"2023-11-14 {headline} {reason} Next: {next_step}" in page
    assert "The recommended model, “b”" in page
    assert "Confusion matrix of “ a ”" in Page(built.html).text
