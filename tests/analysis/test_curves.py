import numpy as np
import pytest
from sklearn import metrics as oracle

from tests.support import first, results, scored, scored_classes

TABLE = scored(1000)


def test_gains_and_lift_by_decile():
    gains = first(results(TABLE))["curves"]["gains"]
    ranked = TABLE.sort_values("s", ascending=False).y
    tops = [ranked[: 100 * decile] for decile in range(1, 11)]
    assert gains["captured"] == pytest.approx([top.sum() / ranked.sum() for top in tops])
    assert gains["lift"] == pytest.approx([top.mean() / ranked.mean() for top in tops])


def test_the_decision_curve_is_the_net_benefit_of_the_model_and_of_acting_on_all():
    curve = first(results(TABLE))["curves"]["decision"]
    for risk, model, everyone in zip(curve["threshold"], curve["model"], curve["all"], strict=True):
        benefit = np.where(TABLE.y == 1, 1, -risk / (1 - risk))
        assert (model, everyone) == pytest.approx([(benefit * (TABLE.s >= risk)).mean(), benefit.mean()], 1e-3, 1e-9)


def test_of_many_classes_the_weakest_are_drawn():
    table = scored_classes([f"c{code}" for code in range(14)], 1000)
    areas = {label: oracle.roc_auc_score(table.y == label, table[f"p_{label}"]) for label in set(table.y)}
    drawn = first(results(table, {"scores": "p_{class}"}))["curves"]["classes"]
    assert set(drawn) == set(sorted(areas, key=areas.get)[:10])


def test_the_mean_curve_over_folds_has_the_mean_area():
    table = TABLE.assign(fold=TABLE.index % 2, s=TABLE.s.where(TABLE.index % 2 == 0, TABLE.weak))
    validation = first(results(table, cross_validation={"column": "fold"}))["cross_validation"]
    area = np.trapezoid(validation["roc"]["mean"], validation["roc"]["x"])
    assert area == pytest.approx(validation["summary"]["roc_auc"]["mean"], abs=0.005)


def test_weighted_counts_add_up_to_the_rows():
    test = first(results(TABLE, weight="age"))["test"]
    share = np.average(TABLE.y, weights=TABLE.age)
    assert test["per_class"]["1"]["support"] == pytest.approx(1000 * share)
    assert sum(test["confusion"]["1"].values()) == pytest.approx(1000 * share)
