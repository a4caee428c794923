import numpy as np
import pytest
from scipy import stats

import reportgen
from benchmarks.awkward import HeavyRows, Overconfident, Sites, TinyClasses
from benchmarks.interval_coverage import coverage
from benchmarks.simulated import Scenario
from reportgen.stats.intervals import wilson
from reportgen.stats.metrics import METRICS
from reportgen.stats.paired import Pair
from reportgen.stats.sample import Sample, Task, Units
from reportgen.stats.tally import RowsTally
from tests.support import first


def metrics_of(actual, **roles):
    return first(reportgen.evaluate(actual, **roles).results)["test"]["metrics"]


@pytest.mark.parametrize(
    ("scenario", "names", "runs"),
    [
        (Sites(3, rows=600), ["roc_auc", "average_precision", "log_loss", "calibration_slope"], 200),
        (Sites(6, rows=600, unequal=1, clumped=1.5), ["balanced_accuracy", "recall", "log_loss"], 200),
        (Overconfident(1000, "votes", 100), ["log_loss", "brier"], 300),
        (Overconfident(200, "flipped", 100), ["log_loss"], 500),
        (TinyClasses(20, most_rows=3, lead=1.6), ["roc_auc", "roc_auc_ovo", "average_precision"], 100),
        (HeavyRows(3000), ["accuracy", "precision", "roc_auc", "brier"], 200),
    ],
    ids=str,
)
def test_coverage(scenario, names, runs):
    measured = coverage(scenario, runs, names, population=200_000)
    assert {name: share for name, share in measured.items() if share < 0.9} == {}


def test_a_share_has_the_variance_of_leaving_out_each_group():
    sites = Sites(6, differ=1, unequal=0.5)
    sample = sites.draw(np.random.default_rng(0))
    recall = METRICS["recall"].overall(RowsTally(sites.task, sample))
    left_out = np.array(
        [sample.predicted[(sample.actual == 1) & (sample.units.group != site)].mean() for site in range(6)]
    )
    assert recall.variance == pytest.approx(5 / 6 * ((left_out - recall.value) ** 2).sum())


def test_groups_that_agree_cost_only_their_degrees_of_freedom():
    rows = np.arange(10_000)
    actual = rows // 5 % 2
    accuracy = metrics_of(actual, prediction=np.where(rows < 8800, actual, 1 - actual), group=rows % 5)["accuracy"]
    assert [accuracy["low"], accuracy["high"]] == pytest.approx(wilson(0.88, 10_000, stats.t.ppf(0.975, 4)))
    assert accuracy["method"] == "Wilson, jackknife, by group"


def test_a_class_in_one_group_is_one_observation():
    rows = np.arange(1000)
    recall = metrics_of((rows < 100) * 1, prediction=(rows < 80) * 1, group=rows // 200)["recall"]
    assert recall["value"] == 0.8
    assert recall["low"] < 0.2


def test_each_of_many_classes_allows_for_few_groups():
    sites = Sites(4, classes=3)
    sample = sites.draw(np.random.default_rng(0))
    alone = Sample((sample.actual == 1) * 1, (sample.predicted == 1) * 1, sample.scores[1], sample.units)
    for name in ("roc_auc", "average_precision"):
        of_class = METRICS[name].per_class(RowsTally(sites.task, sample), 1)
        binary = METRICS[name].overall(RowsTally(Task(2, 2, 1, "probability"), alone))
        assert of_class.method == binary.method
        assert of_class.degrees == pytest.approx(binary.degrees, rel=0.2)


def test_heavy_rows_that_happen_to_be_right_do_not_narrow_an_interval():
    rows = np.arange(1000)
    weight = np.where(rows < 3, 100.0, 1.0)
    sample = Sample(np.ones(1000, int), (rows < 800) * 1, None, Units.of(weight=weight))
    recall = METRICS["recall"].overall(RowsTally(Task(2, 2, 1), sample))
    assert recall.variance == pytest.approx(recall.value * (1 - recall.value) * (weight**2).sum() / weight.sum() ** 2)


@pytest.mark.parametrize("design", ["weighted", "oversampled"])
def test_ordinary_weights_keep_their_variance(design):
    scenario = Scenario(2000, 0.05, design=design)
    tally = RowsTally(scenario.task, scenario.draw(np.random.default_rng(0)))
    assert {METRICS[name].overall(tally).method for name in ("accuracy", "precision", "recall")} == {"Wilson"}


def test_log_loss_of_a_modest_model_stays_near_the_normal_interval():
    scenario = Scenario(1000)
    sample = scenario.draw(np.random.default_rng(0))
    losses = -np.log(np.where(sample.actual, sample.scores, 1 - sample.scores))
    low, high = METRICS["log_loss"].overall(RowsTally(scenario.task, sample)).interval(0.95)
    assert high - low == pytest.approx(2 * 1.96 * stats.sem(losses), rel=0.05)


def test_log_loss_allows_for_a_certain_answer_that_is_wrong():
    actual = np.arange(1000) % 2
    log_loss = metrics_of(actual, score=np.where(np.arange(1000) < 900, actual, 0.5))["log_loss"]
    assert log_loss["high"] > log_loss["value"] + 36 / 1000


def test_few_groups_rarely_tell_equal_models_apart():
    rng, task, site = np.random.default_rng(0), Task(2, 2, 1), np.arange(500) % 5
    actual, metric, alarms = np.arange(500) // 5 % 2, METRICS["accuracy"], 0
    for _ in range(1000):
        answers = [np.where(rng.random(500) < rng.normal(0.8, 0.04, 5)[site], actual, 1 - actual) for _ in range(2)]
        pair = Pair(*(RowsTally(task, Sample(actual, said, None, Units(group=site))) for said in answers))
        alarms += pair.difference(metric, metric.overall(pair.first), metric.overall(pair.second), 0.95).p_value < 0.05
    assert alarms <= 50


def test_uneven_weights_need_no_remedy_where_a_class_is_worth_many_rows():
    def has_heavy_rows(rows):
        actual, weight = np.arange(rows) % 2, np.random.default_rng(0).lognormal(size=rows)
        return RowsTally(Task(2, 2, 1), Sample(actual, actual, None, Units.of(weight=weight))).confusion.has_heavy_rows

    assert has_heavy_rows(10_000)
    assert not has_heavy_rows(200_000)
