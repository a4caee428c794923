import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.support import codes, featured, first, refusal, report, results, scored, values, write


def test_differences_fixes_and_holm():
    table = scored().assign(third=lambda table: (table.s + table.weak) / 2)
    found = results(table, models={name: {"score": name} for name in ("s", "weak", "third")})
    own, other = (values(found["models"][name]["test"]) for name in ("s", "weak"))
    for name, difference in found["comparisons"]["weak"].items():
        assert difference["value"] == pytest.approx(own[name] - other[name])
    right, also = ((table[name] >= 0.5) == table.y for name in ("s", "weak"))
    fixes, breaks = (right & ~also).sum(), (also & ~right).sum()
    assert found["comparison_details"]["weak"] == {"metric": "roc_auc", "fixes": fixes, "breaks": breaks}
    tests = [found["comparisons"][name]["accuracy"] for name in ("weak", "third")]
    assert tests[0]["p_value"] == pytest.approx(stats.binomtest(fixes, fixes + breaks).pvalue)
    expected = multipletests([test["p_value"] for test in tests], method="holm")[1]
    assert [test["p_adjusted"] for test in tests] == pytest.approx(expected)


def test_nadeau_bengio_counts_scores_not_rows():
    models = {"a": {"estimator": "LogisticRegression"}, "b": {"estimator": "GaussianNB"}}
    found = results(featured(300), models=models, cross_validation={"folds": 4, "repeats": 3})
    gaps = np.subtract(*(model["cross_validation"]["candidates"][0]["scores"] for model in found["models"].values()))
    score = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / 12 + 60 / 180))
    assert found["comparison_details"]["b"]["folds"]["p_value"] == pytest.approx(2 * stats.t.sf(abs(score), 11))


def test_a_baseline_is_compared_without_a_paired_test():
    old = report(scored(), {"score": "weak"})
    old.save("old.html")
    found = results(scored(), baseline="old.html")
    difference = found["baseline_comparison"]["roc_auc"]
    expected = values(first(found)["test"])["roc_auc"] - values(first(old.results)["test"])["roc_auc"]
    assert (difference["value"], difference["p_value"], difference["outcome"]) == (expected, None, "better")
    assert "no rows" in difference["reason"]
    assert "baseline_data_differs" not in codes(found)
    assert "baseline_data_differs" in codes(results(scored(seed=1), baseline="old.html"))


def test_a_baseline_that_is_altered_or_asks_another_question_is_refused():
    old = report(scored())
    write("old.html", old.html.replace("400 test rows", "900 test rows"))
    assert "was changed" in refusal(scored(), baseline="old.html")
    old.save("old.html")
    assert "cannot be compared" in refusal(scored(), positive=0, baseline="old.html")


def test_outcomes_follow_each_metrics_direction():
    differences = results(scored(3000), models={"a": {"score": "s"}, "b": {"score": "weak"}})["comparisons"]["b"]
    outcomes = {name: differences[name]["outcome"] for name in ("roc_auc", "log_loss", "selection_rate")}
    assert outcomes == {"roc_auc": "better", "log_loss": "better", "selection_rate": "different"}
    assert differences["log_loss"]["value"] < 0 < differences["roc_auc"]["value"]


def test_what_was_measured_by_another_yardstick_is_not_compared():
    costs = {"false_positive": 1, "false_negative": 5}
    report(scored(), costs=costs).save("old.html")
    assert {"expected_cost", "net_benefit"} <= set(
        results(scored(), costs=costs, baseline="old.html")["baseline_comparison"]
    )
    other = results(
        scored(), {"score": "s", "threshold": 0.3}, costs=costs | {"false_positive": 2}, baseline="old.html"
    )
    assert not {"expected_cost", "net_benefit"} & set(other["baseline_comparison"])
    rivals = results(scored(), models={"a": {"score": "s"}, "b": {"score": "s", "threshold": 0.3}})
    assert "net_benefit" not in rivals["comparisons"]["b"]


def test_slopes_on_opposite_sides_of_the_ideal_are_only_different():
    table = scored(3000)
    odds = table.s / (1 - table.s)
    table = table.assign(timid=odds**0.6 / (1 + odds**0.6), bold=odds**3 / (1 + odds**3))
    differences = results(table, models={"a": {"score": "timid"}, "b": {"score": "bold"}})["comparisons"]["b"]
    assert differences["calibration_slope"]["outcome"] == "different"
