"""Every metric against scikit-learn, on samples with ties, weights and absent classes."""

import itertools

import numpy as np
import pytest
from sklearn import metrics as sk

import reportgen
from reportgen.stats.metrics import METRICS
from tests.support import first, flat, results, scored, scored_classes, values

pytestmark = pytest.mark.filterwarnings("ignore")


def sample(seed, classes):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([12, 60, 500]))
    present = classes - (classes > 3 and seed % 4 == 3)
    actual = rng.permutation(np.append(np.arange(present), rng.integers(0, present, rows)))
    odds = rng.random((len(actual), classes)) + rng.random() * np.eye(classes)[actual]
    odds = np.round(odds * 3) + 0.1 if seed % 2 else odds
    return actual, odds / odds.sum(axis=1, keepdims=True), rng.lognormal(size=len(actual)) if seed % 3 else None


def of_labels(actual, predicted, weight):
    measured = {
        "accuracy": sk.accuracy_score(actual, predicted, sample_weight=weight),
        "balanced_accuracy": sk.balanced_accuracy_score(actual, predicted, sample_weight=weight),
        "mcc": sk.matthews_corrcoef(actual, predicted, sample_weight=weight) if len(set(predicted)) > 1 else None,
        "kappa": sk.cohen_kappa_score(actual, predicted, sample_weight=weight),
    }
    for average in ("macro", "weighted"):
        scores = sk.precision_recall_fscore_support(actual, predicted, average=average, sample_weight=weight)
        measured |= {
            f"{name}_{average}": value for name, value in zip(("precision", "recall", "f1"), scores, strict=False)
        }
    return measured


def of_class(is_actual, is_predicted, score, weight):
    tn, fp, fn, tp = sk.confusion_matrix(is_actual, is_predicted, labels=[False, True], sample_weight=weight).ravel()
    shares = {
        "precision": (tp, fp),
        "recall": (tp, fn),
        "f1": (2 * tp, fp + fn),
        "specificity": (tn, fp),
        "npv": (tn, fn),
        "false_positive_rate": (fp, tn),
        "false_negative_rate": (fn, tp),
        "selection_rate": (tp + fp, tn + fn),
    }
    areas = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
    return {name: top / (top + rest) if top + rest else None for name, (top, rest) in shares.items()} | {
        name: area(is_actual, score, sample_weight=weight) if is_actual.any() else None for name, area in areas.items()
    }


def ece(stated, happened, weight):
    bins = np.searchsorted(np.linspace(0, 1, 11)[1:-1], stated)
    return np.abs(np.bincount(bins, weight * (happened - stated))).sum() / weight.sum()


def assert_per_class(test, actual, predicted, scores, weight):
    for label, measured in enumerate(test["per_class"].values()):
        wanted = of_class(actual == label, predicted == label, scores[:, label], weight)
        assert {name: measured[name]["value"] for name in wanted} == pytest.approx(wanted, abs=1e-11)


@pytest.mark.parametrize("seed", range(30))
def test_two_classes(seed):
    actual, scores, weight = sample(seed, 2)
    score, costs = scores[:, 1], {"false_positive": 2, "false_negative": 7}
    predicted, row_weight = (score >= 0.4).astype(int), np.ones(len(actual)) if weight is None else weight
    test = first(reportgen.evaluate(actual, score=score, threshold=0.4, weight=weight, costs=costs).results)["test"]
    wanted = of_labels(actual, predicted, weight) | of_class(actual == 1, predicted == 1, score, weight)
    wanted |= {
        "log_loss": sk.log_loss(actual, score, sample_weight=weight),
        "brier": sk.brier_score_loss(actual, score, sample_weight=weight),
        "ece": ece(score, actual, row_weight),
        "net_benefit": np.average(predicted * np.where(actual, 1, -0.4 / 0.6), weights=weight),
        "expected_cost": np.average(np.array([[0, 2], [7, 0]])[actual, predicted], weights=weight),
    }
    measured = {name: value for name, value in values(test).items() if not name.startswith("calibration_")}
    assert measured == pytest.approx(wanted, abs=1e-11)
    assert_per_class(test, actual, predicted, np.column_stack([-score, score]), weight)


@pytest.mark.parametrize("seed", range(30))
def test_many_classes(seed):
    classes = [3, 4, 7][seed // 10]
    actual, scores, weight = sample(seed, classes)
    predicted, row_weight, labels = (
        scores.argmax(axis=1),
        np.ones(len(actual)) if weight is None else weight,
        range(classes),
    )
    test = first(reportgen.evaluate(actual, scores=scores, classes=labels, weight=weight).results)["test"]

    def auc(label, rows=slice(None)):
        return sk.roc_auc_score(actual[rows] == label, scores[rows, label], sample_weight=row_weight[rows])

    present = np.unique(actual)
    wanted = of_labels(actual, predicted, weight) | {
        "roc_auc": np.mean([*map(auc, present)]),
        "roc_auc_weighted": np.average([*map(auc, present)], weights=np.bincount(actual, row_weight)),
        "roc_auc_ovo": np.mean([auc(a, np.isin(actual, [a, b])) for a, b in itertools.permutations(present, 2)]),
        "average_precision": np.mean(
            [
                sk.average_precision_score(actual == label, scores[:, label], sample_weight=row_weight)
                for label in present
            ]
        ),
        "log_loss": sk.log_loss(actual, scores, sample_weight=weight, labels=labels),
        "brier": np.average(((scores - np.eye(classes)[actual]) ** 2).sum(axis=1), weights=weight),
        "ece": ece(scores.max(axis=1), predicted == actual, row_weight),
    }
    for k in (3, 5):
        top = sk.top_k_accuracy_score(actual, scores, k=k, sample_weight=weight, labels=labels)
        wanted[f"top_{k}_accuracy"] = top if classes > k else None
    assert values(test) == pytest.approx(wanted, abs=1e-11)
    assert_per_class(test, actual, predicted, scores, weight)


def test_rows_past_one_block():
    table = scored(300_000)
    table["s"] = np.where(table["age"] < 30, table["s"].round(2), table["s"])
    measured = values(first(results(table))["test"])
    for name, oracle in (
        ("roc_auc", sk.roc_auc_score),
        ("average_precision", sk.average_precision_score),
        ("log_loss", sk.log_loss),
    ):
        assert measured[name] == pytest.approx(oracle(table["y"], table["s"]), abs=1e-11)


SAMPLES = {
    "two": (scored(150), {"model": {"score": "s"}, "costs": {"false_positive": 1, "false_negative": 3}}),
    "many": (scored_classes([*"abcdef"], 150), {"model": {"scores": "p_{class}"}}),
}


def test_every_metric_has_a_value_and_an_interval_around_it():
    measured = {}
    for table, spec in SAMPLES.values():
        measured |= first(results(table, **spec))["test"]["metrics"]
    assert measured.keys() == METRICS.keys()
    for name, estimate in measured.items():
        assert estimate["low"] < estimate["value"] < estimate["high"] or name == "ece", name
        assert estimate["method"]


@pytest.mark.parametrize("kind", SAMPLES)
class TestInvariants:
    def evaluation(self, kind, table, **more):
        return flat(first(results(table, **SAMPLES[kind][1], **more))["test"])

    def test_order_of_rows(self, kind):
        table = SAMPLES[kind][0]
        assert self.evaluation(kind, table[::-1]) == pytest.approx(self.evaluation(kind, table))

    def test_a_count_is_repeated_rows(self, kind):
        table = SAMPLES[kind][0].assign(n=np.arange(150) % 4)
        repeated = table.loc[table.index.repeat(table["n"])]
        assert self.evaluation(kind, table, count="n") == pytest.approx(self.evaluation(kind, repeated))

    def test_scale_of_weights(self, kind):
        table = SAMPLES[kind][0].assign(w=1.0 + np.arange(150) % 4)
        scaled = self.evaluation(kind, table.assign(w=table["w"] * 1e6), weight="w")
        assert scaled == pytest.approx(self.evaluation(kind, table, weight="w"))

    def test_copies_within_a_group_add_no_certainty(self, kind):
        table = SAMPLES[kind][0].assign(g=np.arange(150))
        once, often = (self.evaluation(kind, table.loc[table.index.repeat(n)], group="g") for n in (1, 10))
        for low in [key for key in once if key.endswith("/low")]:
            high = low.replace("/low", "/high")
            assert often[high] - often[low] == pytest.approx(once[high] - once[low], rel=0.1), low
