import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score, roc_curve

from tests.support import first, results, scored


def curves(table, **spec):
    return first(results(table, **spec))["curves"]


@pytest.mark.parametrize(("rows", "digits"), [(60, 9), (50_000, 9), (50_000, 1)])
def test_the_thinned_roc_curve_keeps_its_area(rows, digits):
    table = scored(rows).round(digits)
    roc = curves(table)["roc"]
    assert len(roc["x"]) < 250
    assert np.trapezoid(roc["y"], roc["x"]) == pytest.approx(roc_auc_score(table["y"], table["s"]), abs=1e-3)


def test_the_band_holds_the_curve():
    table = scored(2000)
    band, (x, y, _) = curves(table)["roc"]["band"], roc_curve(table["y"], table["s"])
    heights = np.interp(band["x"], x, y)[3:-8]
    assert (band["low"][3:-8] < heights).all()
    assert (heights < band["high"][3:-8]).all()


def test_the_picker_has_the_matrix_at_each_threshold():
    table = scored().round(2)
    picker = curves(table)["picker"]
    assert 15 <= len(picker) <= 25
    for row in picker:
        wanted = confusion_matrix(table["y"], table["s"] >= row["threshold"]).ravel().tolist()
        assert [row[key] for key in ("tn", "fp", "fn", "tp")] == wanted


def test_candidates_are_the_best_of_all_thresholds():
    table = scored(150).round(2)
    actual, levels = table["y"], table["s"].unique()
    measured = curves(table, costs={"false_positive": 1, "false_negative": 4})["candidates"]
    x, y, _ = roc_curve(actual, table["s"])
    costs = [np.where(table["s"] >= level, 1 - actual, 4 * actual).mean() for level in levels]
    assert measured["f1"]["f1"] == pytest.approx(max(f1_score(actual, table["s"] >= level) for level in levels))
    assert measured["youden"]["recall"] - measured["youden"]["false_positive_rate"] == pytest.approx(max(y - x))
    assert measured["expected_cost"]["expected_cost"] == pytest.approx(min(costs))


def test_gains_and_the_decision_curve():
    table = scored(1000)
    measured, ordered = curves(table), table.sort_values("s", ascending=False)["y"].cumsum().to_numpy()
    assert measured["gains"]["captured"] == pytest.approx(ordered[99::100] / ordered[-1])
    for risk, benefit in zip(measured["decision"]["threshold"], measured["decision"]["model"], strict=True):
        wanted = ((table["s"] >= risk) * np.where(table["y"], 1, -risk / (1 - risk))).mean()
        assert benefit == pytest.approx(wanted, abs=1e-4)
