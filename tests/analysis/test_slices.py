import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as oracle
from statsmodels.stats.proportion import confint_proportions_2indep

from tests.support import Page, codes, first, report, results, scored, values


def test_each_slice_equals_scikit_learn_on_its_rows():
    table = scored(900).assign(old=lambda table: table.age > 50)
    found = first(results(table, slices=[["region", "old"]]))["slices"]["region & old"]
    assert len(found) == 6
    for (region, old), rows in table.groupby(["region", "old"]):
        own = values(found[f"{region} & {old}"])
        assert own["roc_auc"] == pytest.approx(oracle.roc_auc_score(rows.y, rows.s))
        assert own["recall"] == pytest.approx(oracle.recall_score(rows.y, rows.s >= 0.5))


def test_a_weak_slice_is_named_with_its_gap():
    table = scored(3000)
    table.loc[table.region == "east", "s"] /= 2
    found = results(table, slices=["region"])
    assert "Where region is “east”, the model misses" in str(found["findings"])
    rates = (table.s >= 0.5).groupby(table.region).mean()
    gap = first(found)["slice_gaps"]["region"]["selection_rate"]
    assert (gap["lowest"], gap["ratio"]) == ("east", pytest.approx(rates.min() / rates.max()))
    assert gap["difference"]["low"] < rates.max() - rates.min() < gap["difference"]["high"]


def test_many_small_slices_do_not_alarm_and_the_results_hold_them_all():
    table = scored(6000).assign(shop=[f"shop {n}" for n in np.random.default_rng(1).integers(0, 150, 6000)])
    built = report(table, slices=["shop"])
    assert "weak_slice" not in codes(built.results)
    assert len(first(built.results)["slices"]["shop"]) == 150
    assert "the worst and the largest of 150 values" in Page(built.html).text


def recalls(**caught):
    """Labels alone: of 200 positives in each value so many are caught, and its 200 negatives are all cleared."""
    cells = [cell for g, n in caught.items() for cell in ((g, 1, 1, n), (g, 1, 0, 200 - n), (g, 0, 0, 200))]
    return results(pd.DataFrame(cells, columns=["g", "y", "p", "n"]), {"prediction": "p"}, count="n", slices=["g"])


def test_elsewhere_is_the_rate_in_the_other_rows():
    built = recalls(a=100, b=160, c=180)
    (weak,) = first(built)["weak_slices"]
    assert (weak["slice"], weak["metric"]) == ("a", "false_negative_rate")
    assert (weak["value"], weak["rest"]) == pytest.approx((0.5, 0.15))
    assert "Where g is “a”, the model misses 50.0% of the “1” cases, against 15.0% elsewhere." in str(built["findings"])
    _, two_sided, *_ = stats.chi2_contingency([[100, 100], [60, 340]], lambda_="log-likelihood")
    assert weak["p_value"] == pytest.approx(two_sided / 2, rel=1e-6)
    assert weak["p_adjusted"] == pytest.approx(6 * weak["p_value"], rel=1e-6)


def test_the_widest_gap_allows_for_every_pair():
    gap = first(recalls(a=100, b=160, c=180, d=150))["slice_gaps"]["g"]["recall"]
    expected = confint_proportions_2indep(180, 200, 100, 200, method="newcomb", alpha=0.05 / 6)
    assert (gap["highest"], gap["lowest"], gap["difference"]["value"]) == ("c", "a", pytest.approx(0.4))
    assert (gap["difference"]["low"], gap["difference"]["high"]) == pytest.approx(expected)


def test_a_clear_but_slight_gap_is_not_weak():
    cells = [
        cell for g, n in (("a", 9000), ("b", 9400)) for cell in ((g, 1, 1, n), (g, 1, 0, 10_000 - n), (g, 0, 0, 99))
    ]
    built = results(pd.DataFrame(cells, columns=["g", "y", "p", "n"]), {"prediction": "p"}, count="n", slices=["g"])
    assert first(built)["weak_slices"] == []
