"""Rounded probabilities, separated classes, and the ECE that chance alone gives."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.simulated import Scenario
from reportgen.stats.metrics import METRICS
from reportgen.stats.ranking import Ranking
from reportgen.stats.rounding import UNROUNDED, meant_extremes
from reportgen.stats.sample import Sample, Task, Units
from reportgen.stats.tally import RowsTally, SummedTally
from tests.support import Page, codes, first, report, results, scored, scored_classes

ECE_GATE = [{"metric": "ece", "max": 0.05}]
SAVED = {
    "one decimal": lambda chance: chance.round(1),
    "two decimals": lambda chance: chance.round(2),
    "three decimals": lambda chance: chance.round(3),
    "float32": lambda chance: chance.round(2).astype(np.float32),
    "thirtieths": lambda chance: np.round(30 * chance) / 30,
}


def rare(rows=30_000, centre=-6.0, stretch=1.0):
    rng = np.random.default_rng(3)
    odds = rng.normal(centre, 2, rows)
    return pd.DataFrame({"y": (rng.random(rows) < expit(odds)) * 1, "s": expit(stretch * odds)})


def fit_of(outcome):
    return {name: first(outcome)["test"]["metrics"][name] for name in ("calibration_slope", "calibration_intercept")}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("centre", [-6.0, 6.0])
def test_sound_probabilities_stay_sound_when_rounded(saved, centre):
    outcome = results(rare(centre=centre).assign(s=lambda table: SAVED[saved](table.s)))
    slope = fit_of(outcome)["calibration_slope"]
    assert "miscalibrated" not in codes(outcome)
    assert slope["value"] == pytest.approx(1, abs=0.12)


def test_votes_for_a_rare_class_are_not_too_high_on_the_whole():
    table = rare(100_000, centre=-8)
    votes = np.random.default_rng(0).binomial(100, table.s) / 100
    intercept = fit_of(results(table.assign(s=votes)))["calibration_intercept"]
    assert intercept["low"] < 0 < intercept["high"]


@pytest.mark.parametrize("stretch", [0.5, 2])
def test_rounding_hides_no_real_fault(stretch):
    assert "miscalibrated" in codes(results(rare(centre=-3, stretch=stretch).round(2)))


def test_counts_and_summed_tallies_give_the_fit_of_the_rows():
    table = rare(150_000).round(2)
    slope = fit_of(results(table))["calibration_slope"]
    assert slope["method"] == "Wald, sandwich, rounding allowed for"
    counted = results(table.value_counts().reset_index(), count="count")
    assert fit_of(counted)["calibration_slope"] == pytest.approx(slope)
    rows = Sample(table.y.to_numpy(), table.y.to_numpy(), table.s.to_numpy())
    parts = [RowsTally(Task(2, 2, 1, "probability"), block) for block in rows.blocks()]
    summed = SummedTally.merged([part.detached(lambda label, scores: scores) for part in parts])
    assert METRICS["calibration_slope"].overall(summed).value == pytest.approx(slope["value"])


def test_weighted_rows_say_what_0_stands_for():
    scores, is_positive = np.array([0, 0, 0.01, 0.37]), np.array([True, False, False, True])
    ranking = Ranking.of(scores, is_positive, Units.of(weight=np.array([1.0, 999, 1, 1])))
    assert meant_extremes(ranking).low == pytest.approx(0.001)


@pytest.mark.parametrize("between", [[], [1e-30, 1e-12, 0.5], np.random.default_rng(0).random(50)])
def test_unrounded_scores_of_0_and_1_are_taken_literally(between):
    scores = np.array([0, 0, 1, 1, *between], float)
    assert meant_extremes(Ranking.of(scores, np.arange(len(scores)) % 2 == 0, Units())) == UNROUNDED


def test_scores_that_separate_the_classes_can_be_miscalibrated():
    actual = np.arange(600) % 2
    timid = results(pd.DataFrame({"y": actual, "s": 0.42 + 0.16 * actual}))
    assert "off by 42.0 points on average" in str(timid["findings"])
    assert "miscalibrated" not in codes(results(pd.DataFrame({"y": actual, "s": 0.01 + 0.98 * actual})))


@pytest.mark.parametrize(("power", "is_flagged"), [(1, False), (0.3, True)])
def test_many_classes_saved_to_two_decimals(power, is_flagged):
    table = scored_classes(list("abcd"), 2000)
    bent = table.filter(like="p_") ** power
    table[bent.columns] = bent.div(bent.sum(axis=1), axis=0).round(2)
    assert ("miscalibrated" in codes(results(table, {"scores": "p_{class}"}))) == is_flagged


@pytest.mark.parametrize("confidence", [0.8, 0.95])
@pytest.mark.parametrize(
    "scenario", [Scenario(200), Scenario(200, design="weighted"), Scenario(200, classes=10)], ids=str
)
def test_sound_models_stay_under_the_noise_ceiling_as_often_as_promised(scenario, confidence):
    rng = np.random.default_rng(0)
    errors = [METRICS["ece"].overall(RowsTally(scenario.task, scenario.draw(rng))) for _ in range(600)]
    under = np.mean([error.value <= error.noise_ceiling(confidence) for error in errors])
    assert under == pytest.approx(confidence, abs=0.15 * (1 - confidence) + 0.02)


def test_a_gate_on_ece_tells_noise_from_miscalibration():
    def passes(table):
        return results(table, gates=ECE_GATE)["gates"][0]["passed"]

    tables = [scored(200, seed) for seed in range(40)]
    assert sum(not passes(table) for table in tables) <= 3
    assert not any(passes(table.assign(s=table.s**3)) for table in tables[:5])


def test_a_gate_on_the_interval_of_ece_makes_no_allowance_for_noise():
    gates = [{"metric": "ece", "max": 0.001}, {"metric": "ece", "max": 0.001, "bound": "interval"}]
    lenient, strict = results(scored(200), gates=gates)["gates"]
    assert (lenient["passed"], strict["passed"]) == (True, False)
    assert "chance alone gives a sound model up to" in lenient["text"]


@pytest.mark.parametrize(
    ("power", "words"),
    [
        (1, "Chance alone can give a gap of up to"),
        (1.2, "more than chance usually gives on so many rows, but too uncertain"),
        (4, "they are clearly off"),
    ],
)
def test_the_section_agrees_with_the_finding_and_the_gate(power, words):
    built = report(scored(100, seed=1).assign(s=lambda table: table.s**power), gates=ECE_GATE)
    assert words in Page(built.html).text
    assert built.results["gates"][0]["passed"] == (power == 1)
    assert ("miscalibrated" in codes(built.results)) == (power == 4)


def test_the_section_does_not_blame_a_small_gap():
    page = Page(report(rare().assign(s=lambda table: table.s / 3)).html)
    assert "That alone proves little, but by the slope or the intercept they are clearly off" in page.text


def test_a_comparison_says_that_it_allows_for_rounding():
    table = rare().assign(saved=lambda table: table.s.round(2))
    differences = results(table, models={"full": {"score": "s"}, "saved": {"score": "saved"}})["comparisons"]["saved"]
    assert differences["calibration_slope"]["method"] == "paired delta method, rounding allowed for"
    assert differences["brier"]["method"] == "paired delta method"
