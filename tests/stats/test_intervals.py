import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import reportgen
from benchmarks.interval_coverage import coverage
from benchmarks.simulated import Scenario
from reportgen.stats.intervals import critical, difference_limits, wilson
from tests.support import first, results, scored


@pytest.mark.parametrize(("hits", "rows"), [(0, 20), (1, 29), (81, 263), (20, 20), (5, 10**8)])
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
def test_wilson(hits, rows, confidence):
    wanted = proportion_confint(hits, rows, 1 - confidence, "wilson")
    assert wilson(hits / rows, rows, critical(confidence)) == pytest.approx(wanted)


def test_difference_of_two_proportions():
    ends = [(hits / rows, *wilson(hits / rows, rows, critical(0.95))) for hits, rows in ((56, 70), (48, 80))]
    assert difference_limits(*ends) == pytest.approx(confint_proportions_2indep(56, 70, 48, 80, method="newcomb"))


def test_auc_interval_is_delong_on_the_logit_scale():
    table = scored(3000).round(2)
    yes, no = (table["s"][table["y"] == label].to_numpy() for label in (1, 0))
    wins = (yes[:, None] > no) + (yes[:, None] == no) / 2
    auc = wins.mean()
    variance = wins.mean(axis=1).var(ddof=1) / len(yes) + wins.mean(axis=0).var(ddof=1) / len(no)
    ends = np.log(auc / (1 - auc)) + np.array([-1.96, 1.96]) * np.sqrt(variance) / (auc * (1 - auc))
    measured = first(results(table))["test"]["metrics"]["roc_auc"]
    assert [measured["low"], measured["high"]] == pytest.approx(1 / (1 + np.exp(-ends)), abs=3e-5)


@pytest.mark.parametrize("rows", [4, 100, 10_000])
@pytest.mark.parametrize("design", [None, "weight", "group"])
@pytest.mark.parametrize("classes", [2, 4])
def test_a_perfect_sample_leaves_doubt(rows, design, classes):
    actual = np.arange(rows) % classes
    roles = {design: 1 + np.arange(rows) // 2} if design else {}
    test = first(reportgen.evaluate(actual, scores=np.eye(classes)[actual], classes=range(classes), **roles).results)[
        "test"
    ]
    for name, estimate in [*test["metrics"].items(), *test["per_class"]["0"].items()]:
        if isinstance(estimate, dict) and estimate["value"] is not None:
            assert estimate["high"] - estimate["low"] > 0.1 / rows, name


def test_confidence_sets_the_width():
    narrow, wide = (first(results(scored(), confidence=level))["test"]["metrics"] for level in (0.8, 0.99))
    assert all(wide[name]["high"] > narrow[name]["high"] for name in narrow)


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(100),
        Scenario(2000, 0.01),
        Scenario(400, 0.2, design="weighted"),
        Scenario(500, 0.3, design="grouped"),
        Scenario(200, classes=10),
    ],
    ids=str,
)
def test_coverage(scenario):
    measured = coverage(
        scenario, 1000, ["accuracy", "balanced_accuracy", "precision", "recall", "f1", "roc_auc"], 300_000
    )
    assert {name: share for name, share in measured.items() if not 0.93 <= share <= 0.98} == {}
