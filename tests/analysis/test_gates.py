import pandas as pd
import pytest

from reportgen.models import fitting
from tests.support import featured, refusal, report, results, scored

# Recall is 90% in a, 50% in b and 0% in c, which has four rows; 140 of 202 overall.
TABLE = pd.DataFrame(
    [("a", 1, 1, 90), ("a", 1, 0, 10), ("b", 1, 1, 50), ("b", 1, 0, 50), ("c", 1, 0, 2), ("c", 0, 0, 2)],
    columns=["g", "y", "p", "n"],
)
SKIPPED = "; smaller values, which hold 2.0% of the test rows, were not checked."


@pytest.mark.parametrize(
    ("gate", "passed", "words"),
    [
        ({"min": 0.69}, True, "it is 69.3%"),
        ({"min": 0.6931}, False, "it is 69.3%"),
        ({"min": 0.693}, True, "it is 69.31%"),
        ({"max": 0.6}, False, "at most 60%"),
        ({"min": 0.65, "bound": "interval"}, False, "as low as 62.6%"),
        ({"min": 0.5, "slice": "g"}, False, "0.0% in “c”"),
        ({"min": 0.5, "slice": "g", "min_rows": 5}, True, "closest is 50.0% in “b”"),
        ({"min": 0.9, "slice": {"g": "a"}}, True, "where g is “a”"),
        ({"min": 0.9, "class": 0}, True, "it is 100.0%"),
        ({"metric": "precision", "min": 0, "slice": {"g": "c"}}, False, "undefined"),
    ],
)
def test_every_form(gate, passed, words):
    (judged,) = results(TABLE, {"prediction": "p"}, count="n", min_slice_rows=4, gates=[{"metric": "recall", **gate}])[
        "gates"
    ]
    assert judged["passed"] == passed
    assert words in judged["text"]


@pytest.mark.parametrize("metric", ["roc_auc", "log_loss"])
def test_regression_follows_the_metrics_direction(metric):
    gates, strong, weak = [{"metric": metric, "max_regression": 0.01}], {"score": "s"}, {"score": "weak"}
    assert report(scored(), models={"a": strong, "b": weak}, gates=gates).passed
    assert not report(scored(), models={"a": weak, "b": strong}, gates=gates).passed
    report(scored(), strong).save("old.html")
    assert report(scored(), strong, gates=gates, baseline="old.html").passed
    assert not report(scored(), weak, gates=gates, baseline="old.html").passed


@pytest.mark.parametrize(
    ("gate", "words"),
    [
        ({"metric": "recal", "min": 0.5}, "Did you mean 'recall'"),
        ({"metric": "recall", "min": 0.5, "class": "Maybe"}, "not a class"),
        ({"metric": "recall", "min": 0.5, "slice": {"colour": "pink"}}, "no test row"),
        ({"metric": "recall", "min": 0.5, "slice": "colour", "min_rows": 999}, "Lower `min_rows`"),
        ({"metric": "recall", "max_regression": 0}, "nothing to compare"),
        ({"metric": "log_loss", "max": 1}, "needs probabilities"),
    ],
)
def test_a_gate_that_cannot_apply_is_refused_before_any_fit(gate, words, monkeypatch):
    monkeypatch.setattr(fitting, "fit", lambda *_: pytest.fail("a model was fitted"))
    assert words in refusal(featured(), {"estimator": "LinearSVC"}, gates=[gate])


def test_a_regression_over_its_interval_is_judged_at_the_worse_end():
    models = {"a": {"score": "s"}, "b": {"score": "blend"}}
    table = scored().assign(blend=lambda table: (table.s + table.weak) / 2)
    difference = results(table, models=models)["comparisons"]["b"]["accuracy"]
    worst = -difference["low"]
    assert worst > max(-difference["value"], 0) + 0.001

    def judged(allowed, bound):
        gate = {"metric": "accuracy", "max_regression": allowed, "bound": bound}
        return results(table, models=models, gates=[gate])["gates"][0]

    assert judged(worst - 0.001, "value")["passed"]
    assert not judged(worst - 0.001, "interval")["passed"]
    assert judged(worst + 0.01, "interval")["text"].endswith(f"it is at worst {100 * worst:.1f} points worse than “b”.")


def test_a_maximum_over_its_interval_is_judged_at_the_upper_end():
    gate = {"metric": "recall", "max": 0.72, "bound": "interval"}
    (judged,) = results(TABLE, {"prediction": "p"}, count="n", gates=[gate])["gates"]
    assert not judged["passed"]
    assert judged["text"].endswith("it is 69.3%, and may be as high as 75.3%.")


def test_a_regression_by_slice_and_class_is_against_the_same_rows_of_each_rival():
    table = TABLE.assign(old=[1, 0, 1, 1, 0, 0])  # it catches all of b
    gate = {"metric": "recall", "max_regression": 0.1, "slice": "g", "class": 1, "min_rows": 5}
    models = {"new": {"prediction": "p"}, "same": {"prediction": "p"}, "old": {"prediction": "old"}}
    (judged,) = results(table, models=models, count="n", gates=[gate])["gates"]
    assert judged["text"].endswith("at most 10 points worse; it is 50.0 points worse than “old” in “b”" + SKIPPED)


@pytest.mark.parametrize("metric", ["balanced_accuracy", "f1_macro"])
def test_an_average_over_classes_cannot_pass_on_one_class(metric):
    table = pd.DataFrame({"y": [0] * 50, "p": [0] * 50})
    (judged,) = results(table, {"prediction": "p"}, gates=[{"metric": metric, "min": 0.8}])["gates"]
    assert not judged["passed"]
    assert judged["text"].endswith("it is undefined (only one class occurs).")
