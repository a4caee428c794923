import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import NormalIndPower

from reportgen.stats import paired
from reportgen.stats.metrics import METRICS
from reportgen.stats.sample import Sample, Task
from reportgen.stats.tally import RowsTally
from tests.support import results, scored

TWO = {"a": {"score": "s"}, "b": {"score": "weak"}}


@pytest.mark.parametrize("discordant", [(0, 0), (0, 5), (7, 7), (121, 59), (5000, 5200)])
def test_mcnemar(discordant):
    wanted = mcnemar([[1, discordant[0]], [discordant[1], 1]], exact=True).pvalue
    assert paired.mcnemar(*discordant) == pytest.approx(wanted)


def test_holm():
    p_values = np.random.default_rng(0).random(12) ** 3
    assert paired.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_nadeau_bengio_divides_by_the_number_of_scores():
    gaps = np.random.default_rng(0).normal(0.01, 0.02, 15)
    score = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / 15 + 200 / 800))
    assert paired.nadeau_bengio(gaps, 200 / 800, 0.95).p_value == pytest.approx(2 * stats.t.sf(abs(score), 14))


def test_paired_delong():
    table = scored(300).round(1)
    wins = []
    for column in ("s", "weak"):
        yes, no = (table[column][table["y"] == label].to_numpy() for label in (1, 0))
        wins.append((yes[:, None] > no) + (yes[:, None] == no) / 2)
    gap = wins[0] - wins[1]
    deviation = np.sqrt(gap.mean(axis=1).var(ddof=1) / len(gap) + gap.mean(axis=0).var(ddof=1) / gap.shape[1])
    measured = results(table, models=TWO)["comparisons"]["b"]["roc_auc"]
    assert measured["low"] == pytest.approx(gap.mean() - 1.959964 * deviation)
    assert measured["p_value"] == pytest.approx(2 * stats.norm.sf(gap.mean() / deviation))


def test_paired_delta_method_agrees_with_resampling():
    table, rng = scored(1000), np.random.default_rng(0)
    actual, a, b = table["y"].to_numpy() == 1, table["s"].to_numpy() >= 0.5, table["weak"].to_numpy() >= 0.5
    rows = rng.integers(0, 1000, (4000, 1000))
    f1 = [
        2 * (actual & said)[rows].sum(axis=1) / (actual[rows].sum(axis=1) + said[rows].sum(axis=1)) for said in (a, b)
    ]
    measured = results(table, models=TWO)["comparisons"]["b"]["f1"]
    assert measured["value"] == pytest.approx(f1_score(actual, a) - f1_score(actual, b))
    assert [measured["low"], measured["high"]] == pytest.approx(np.quantile(f1[0] - f1[1], [0.025, 0.975]), abs=0.004)


@pytest.mark.parametrize("confidence", [0.9, 0.95, 0.99])
def test_the_detectable_difference_has_80_percent_power(confidence):
    difference = results(scored(300), models=TWO, confidence=confidence)["comparisons"]["b"]["roc_auc"]
    deviation = difference["value"] / stats.norm.isf(difference["p_value"] / 2)
    power = NormalIndPower().power(difference["detectable"] / deviation, nobs1=1, alpha=1 - confidence, ratio=0)
    assert power == pytest.approx(0.8, abs=1e-3)


def test_a_true_gap_of_the_detectable_size_is_detected_four_times_in_five():
    rng, rows, accuracy = np.random.default_rng(0), 2000, METRICS["accuracy"]

    def compare(gap):
        """The models disagree on a fifth of the rows, and the first is right on `gap` more of all rows."""
        actual = rng.integers(0, 2, rows)
        right_model = rng.choice(["first", "second", "both"], rows, p=[0.1 + gap / 2, 0.1 - gap / 2, 0.8])
        tallies = [
            RowsTally(Task(2, 2, 1), Sample(actual, np.where(right_model == other, 1 - actual, actual)))
            for other in ("second", "first")
        ]
        return paired.Pair(*tallies).difference(accuracy, *map(accuracy.overall, tallies), 0.95)

    detectable = np.mean([compare(0).detectable for _ in range(20)])
    power = np.mean([compare(detectable).p_value < 0.05 for _ in range(1000)])
    assert power == pytest.approx(0.8, abs=0.05)
