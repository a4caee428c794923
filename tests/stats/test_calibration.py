import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve

from tests.support import first, metrics, results, scored


@pytest.mark.parametrize("rows", [200, 250_000])
@pytest.mark.parametrize("weight", [None, "age"])
def test_slope_and_intercept(rows, weight):
    table = scored(rows)
    odds = 0.4 + 1.5 * logit(table["s"].to_numpy())
    options = {"family": sm.families.Binomial(), "var_weights": table[weight] if weight else None}
    measured = metrics(table.assign(s=expit(odds)), weight=weight)
    slope = sm.GLM(table["y"], sm.add_constant(odds), **options).fit().params.iloc[1]
    intercept = sm.GLM(table["y"], np.ones(rows), offset=odds, **options).fit().params.iloc[0]
    assert [measured["calibration_slope"], measured["calibration_intercept"]] == pytest.approx(
        [slope, intercept], abs=2e-6
    )


def test_logits_give_what_their_probabilities_give():
    table = scored()
    as_logits = metrics(table.assign(s=logit(table["s"])), {"score": "s", "score_kind": "logit"})
    assert as_logits == pytest.approx(metrics(table))


def test_separated_classes_have_no_slope():
    table = scored().assign(y=lambda table: (table["s"] > 0.5) * 1)
    assert "overlap" in first(results(table))["test"]["metrics"]["calibration_slope"]["reason"]


def test_reliability_bins():
    table = scored(20_000)
    happened, stated = calibration_curve(table["y"], table["s"], n_bins=10, strategy="quantile")
    bins = first(results(table))["curves"]["reliability"]
    assert [item["stated"] for item in bins] == pytest.approx(stated, abs=0.01)
    assert [item["value"] for item in bins] == pytest.approx(happened, abs=0.01)
