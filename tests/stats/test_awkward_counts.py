"""Intervals where a few rows decide: rare and dear mistakes, and many small classes."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.awkward_counts import DearCell, RareMisses, SmallClasses
from reportgen.stats.confusion import Confusion, Margins
from reportgen.stats.metrics import overall_metrics
from reportgen.stats.sample import Sample, Task, Units
from reportgen.stats.smoothing import Linearised, Smoothed
from reportgen.stats.tally import RowsTally
from tests.support import first, results

RIVALS = {"new": {"prediction": "new"}, "old": {"prediction": "old"}}


def costed(cells, miss=500, alarm=1, **spec):
    table = pd.DataFrame(cells, columns=["y", "new", "old", "n"])
    return results(table, models=RIVALS, count="n", costs={"false_positive": alarm, "false_negative": miss}, **spec)


def cost_difference(cells, **options):
    return costed(cells, **options)["comparisons"]["old"]["expected_cost"]


@pytest.mark.parametrize("design", ["plain", "weighted", "grouped"])
def test_misses_that_the_sample_lacks_do_not_crown_the_dearer_model(design):
    held, misled = RareMisses(2000, (0.03, 0.0), design=design).run(150)
    assert held >= 0.9
    assert misled <= 0.025


def test_fewer_false_alarms_win_only_when_a_miss_could_not_undo_them():
    cells = [(1, 1, 1, 50), (0, 0, 0, 1500), (0, 0, 1, 250), (0, 1, 1, 200)]
    assert cost_difference(cells, miss=500)["outcome"] == "no detectable difference"
    assert cost_difference(cells, miss=20)["outcome"] == "better"


def test_a_model_does_not_differ_in_cost_from_itself():
    difference = cost_difference([(1, 1, 1, 45), (1, 0, 0, 5), (0, 0, 0, 1750), (0, 1, 1, 200)])
    assert (difference["value"], difference["p_value"], difference["outcome"]) == (0, 1, "no detectable difference")
    assert difference["low"] == pytest.approx(-difference["high"], rel=1e-9)


def test_the_cost_interval_ends_at_0_at_the_level_of_its_p_value():
    cells = [(1, 1, 1, 80), (1, 1, 0, 14), (1, 0, 1, 4), (0, 0, 0, 1500), (0, 0, 1, 90), (0, 1, 0, 60)]
    p_value = cost_difference(cells, miss=30)["p_value"]
    assert cost_difference(cells, miss=30, confidence=1 - p_value)["high"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("cells", "miss", "answer"),
    [
        ([(1, 1, 1, 40), (0, 0, 0, 1770), (0, 1, 1, 190)], 500, "1"),
        ([(1, 1, 1, 196), (1, 0, 0, 4), (0, 0, 0, 9300), (0, 1, 1, 500)], 500, "1"),
        ([(1, 1, 1, 6), (1, 0, 0, 1), (0, 0, 0, 4990), (0, 1, 1, 3)], 100, "0"),
    ],
)
def test_a_good_model_clearly_beats_the_cheapest_constant(cells, miss, answer):
    constant = first(costed(cells, miss))["constant"]
    assert (constant["answer"], constant["beaten_in"]) == (answer, ["expected_cost"])


@pytest.mark.parametrize("scenario", [DearCell(1000, 10, 1), DearCell(500, 5, 2, design="weighted")], ids=str)
def test_cost_allows_for_a_rare_and_dear_cell(scenario):
    assert scenario.run(300) >= 0.9


@pytest.mark.parametrize(
    "scenario", [SmallClasses(drawn=True), SmallClasses(sizes=(1,)), SmallClasses(100, mistakes="large")], ids=str
)
def test_averages_over_small_classes(scenario):
    assert min(scenario.run(300).values()) >= 0.9


@pytest.mark.parametrize("present", [1, 2, 6])
@pytest.mark.parametrize("design", ["plain", "weighted", "grouped"])
def test_no_interval_depends_on_the_order_of_the_classes(present, design):
    rng, classes, rows = np.random.default_rng(0), 6, 60
    actual = rng.integers(0, present, rows)
    predicted = np.where(rng.random(rows) < 0.7, actual, rng.integers(0, 3, rows))
    costs = rng.integers(1, 1000, (classes, classes)) * (1 - np.eye(classes))
    weight = rng.lognormal(size=rows) if design == "weighted" else None
    units = Units.of(None, weight, np.arange(rows) // 3 if design == "grouped" else None)

    def limits(codes):
        task = Task(classes, classes, costs={(codes[i], codes[j]): cost for (i, j), cost in np.ndenumerate(costs)})
        tally = RowsTally(task, Sample(codes[actual], codes[predicted], None, units))
        measures = [metric.overall(tally) for metric in overall_metrics(task)]
        return [end for measure in measures if hasattr(measure, "limits") for end in measure.limits(2)]

    assert limits(np.array([4, 0, 5, 2, 1, 3])) == pytest.approx(limits(np.arange(classes)))


def test_smoothing_equals_listing_every_imagined_cell():
    rng, classes = np.random.default_rng(0), 4
    rows = Sample(*rng.integers(0, classes, (2, 50)), None, Units.of(weight=rng.lognormal(size=50)))
    smoothed = Smoothed(Confusion.of(rows, classes))
    actual, predicted = np.indices((classes, classes)).reshape(2, -1)
    count = np.where(actual == predicted, 1, 1 / (classes - 1)) * 2 / classes
    imagined = Sample(actual, predicted, None, Units.of(count, smoothed.unit_weights[actual]))
    metric = Linearised(0.5, Margins(*rng.normal(size=(3, classes))))
    variance = sum(part.units.variance(metric.influence(part)) for part in (rows, imagined))
    assert smoothed.variance(metric) == pytest.approx(variance * (1 + 1 / smoothed.size))
    margins = np.add(smoothed.observed.margins, Confusion(imagined, classes).margins)
    assert np.array(smoothed.margins) == pytest.approx(margins)
