"""Each section's sentences, in each of their branches."""

import copy

import pytest

from reportgen.outputs.view import gate_summary
from tests.outputs.reading import answers, hundred, hundred_rows, section, text_of, view_of
from tests.support import report, scored, scored_classes


def reading(view, name):
    return section(view, name).reading


@pytest.mark.parametrize(
    ("outcomes", "summary"),
    [
        ([], None),
        ([True], "The gate passed"),
        ([False], "The gate failed"),
        ([True, True], "Both gates passed"),
        ([True, True, True], "All 3 gates passed"),
        ([True, False, True], "1 of 3 gates failed"),
    ],
)
def test_gates(outcomes, summary):
    assert gate_summary([{"passed": passed} for passed in outcomes]) == summary


def test_confusion(view):
    assert reading(view, "confusion") == "The commonest mistake is taking “well” for “ill”: 15 of 25 mistakes."
    perfect = view_of(answers({(1, 1): 5, (0, 0): 5}))
    assert reading(perfect, "confusion") == "The model makes no mistake on these rows."


@pytest.mark.parametrize(
    ("cells", "ending"),
    [
        ({(1, 1): 3, (1, 0): 1, (0, 0): 1, (0, 1): 1}, "75.0% of “1” and 50.0% of “0”."),
        ({(1, 1): 3, (0, 0): 1}, "100% of every class."),
        ({(1, 1): 3, (1, 0): 1}, "75.0% of “1”."),
        (
            {("a", "a"): 1, ("a", "b"): 1, ("b", "b"): 2, ("c", "c"): 1, ("c", "a"): 3},
            "100% of “b” and 25.0% of “c”, its best and worst classes.",
        ),
    ],
)
def test_classification(cells, ending):
    assert reading(view_of(answers(cells)), "classification") == f"The model finds {ending}"


def test_ranking(view):
    assert reading(view, "ranking") == (
        "Given one “ill” and one “well”, the model scores the “ill” higher 90.6% of the time; a coin would manage 50%."
    )
    many = view_of(report(scored_classes(["a", "b", "c"]), {"scores": "p_{class}"}))
    assert f"right one {many.value('roc_auc'):.1%} of the time, on average over the classes" in reading(many, "ranking")
    assert reading(many, "threshold").startswith("A threshold applies to two classes")
    one_class = view_of(report(scored().query("y == 1"), classes=[0, 1]))
    assert reading(one_class, "ranking") == "Only one class occurs, so there is no ranking to measure."


def test_threshold(view):
    assert reading(view, "threshold").endswith(
        "A lower threshold catches more “ill” cases, at the price of more false alerts."
    )
    assert "a false positive costs 1 and a false negative 5." in text_of(view, "threshold")


@pytest.mark.parametrize(
    ("name", "need"),
    [
        ("ranking", "`score` or `scores`"),
        ("threshold", "a `score` column"),
        ("calibration", "probabilities or logits"),
        ("cross_validation", "train an `estimator`"),
        ("comparison", "`--baseline`"),
        ("slices", "under `slices`"),
    ],
)
def test_a_section_says_what_it_lacks(name, need):
    absent = section(view_of(answers({(1, 1): 3, (0, 1): 1})), name)
    assert not absent.available
    assert need in absent.reading


@pytest.mark.parametrize(
    ("rows", "power", "ending"),
    [
        (4000, 1, ", with no clear sign of a bias that matters."),
        (4000, 3, ": they are clearly off, and should not be taken at face value."),
        (40, 1, ", but there are too few rows to tell how far they can be trusted."),
    ],
)
def test_calibration(rows, power, ending):
    view = view_of(report(scored(rows).assign(s=lambda table: table.s**power)))
    gap = f"On average, stated chances differ from what happened by {100 * view.value('ece'):.1f} points"
    assert reading(view, "calibration").startswith(gap + ending)


def test_a_rival_that_is_miscalibrated_is_not_this_model():
    table = scored(4000).assign(bent=lambda table: table.s**3)
    view = view_of(report(table, models={"sound": {"score": "s"}, "bent": {"score": "bent"}}))
    view.results["findings"].append({"code": "miscalibrated", "model": "bent"})
    assert "no clear sign" in reading(view, "calibration")


@pytest.mark.parametrize(
    ("intercept", "effect"),
    [
        ({"value": -0.5, "low": -0.8, "high": -0.2}, "run too high (calibration intercept −0.50,"),
        ({"value": 0.5, "low": 0.2, "high": 0.8}, "run too low (calibration intercept 0.50,"),
        ({"value": 0.1, "low": -0.2, "high": 0.4}, "show no clear shift (calibration intercept 0.10,"),
        ({"value": None, "reason": "no fit"}, "differ from what happened by 7.0 points on average."),
    ],
)
def test_resampling(grid, intercept, effect):
    grid.test["metrics"].update(calibration_intercept=intercept, ece={"value": 0.07, "low": 0, "high": 0.1})
    assert f"After oversampling, the model's probabilities {effect}" in text_of(grid, "calibration")


@pytest.mark.parametrize(
    ("first", "last", "ending"),
    [
        (False, False, "every other is clearly worse"),
        (False, True, "1 other is no different within noise"),
        (True, True, "2 others are no different within noise"),
    ],
)
def test_the_grid(grid, first, last, ending):
    candidates = grid.model["cross_validation"]["candidates"]
    candidates[0]["within_noise"], candidates[2]["within_noise"] = first, last
    assert reading(grid, "cross_validation") == (
        "Over 3 folds, ROC AUC averages 0.800 and runs from 0.700 to 0.900. "
        f"Of 3 candidates, C = 1 did best and was refitted on all training rows; {ending}."
    )


def test_folds_without_a_grid_without_a_mean_and_no_folds(grid):
    result = grid.model["cross_validation"]
    result.update(candidates=result["candidates"][:1], chosen=0)
    assert reading(grid, "cross_validation") == "Over 3 folds, ROC AUC averages 0.550 and runs from 0.500 to 0.600."
    result["candidates"][0].update(mean=None, reason="a fold has one class")
    assert reading(grid, "cross_validation") == "Over 3 folds there is no mean, because a fold has one class."
    del grid.model["cross_validation"]
    assert "learnt their noise" in reading(grid, "cross_validation")


def test_comparison(rivals):
    assert reading(rivals, "comparison") == (
        "“new” gets 15 rows right that “old” gets wrong, and 0 wrong that it gets right."
    )
    hundred({"score": "old"}).save("old.html")
    assert "no paired test" in reading(view_of(hundred(options={"baseline": "old.html"})), "comparison")


@pytest.mark.parametrize(("weak", "verdict"), [("", "none is"), ("aa", "1 is"), ("ab", "2 are")])
def test_slices(view, weak, verdict):
    view.model["weak_slices"] = [{"column": "ward", "slice": value, "metric": "accuracy"} for value in weak]
    assert reading(view, "slices").startswith(f"Of 2 slices, {verdict} clearly worse than the rest")


def test_the_first_screen(view):
    view.results["gates"] = [{"passed": False, "text": "Too low."}, {"passed": True, "text": "Fine."}]
    text = text_of(view)
    assert "Triage 100 test rows · 2023-11-14 The model is not clearly better than always answering “ill”." in text
    assert "✕ 1 of 2 gates failed Too low." in text
    assert "1 gate that passed Fine." in text
    assert "Recall 75% 60% to 86% of “ill” cases are caught" in text
    assert "✓" not in text
    del view.results["gates"][0]
    assert "✓ The gate passed" in text_of(view)


def test_a_warning_on_the_model_is_never_collapsed(rivals):
    kinds = [("note", "new")] * 4 + [("warning", None), ("warning", "old")]
    rivals.results["findings"] = [
        {"severity": severity, "model": model, "text": f"#{index}"} for index, (severity, model) in enumerate(kinds)
    ]
    assert "Note #0 Note #1 Note #2 Warning #4 2 more findings Note #3 Warning #5" in text_of(rivals)
    del rivals.results["findings"][:5]
    assert "1 finding on other models Warning #5" in text_of(rivals)


def test_the_record_and_the_glossary(view):
    text = text_of(view, "record", "glossary")
    assert "Built 2023-11-14 22:13:20 UTC" in text
    assert "Rows dropped None Test rows 100: " in text
    assert "40 “ill”" in text
    assert "positive: ill" in text
    assert f"Higher is better. Interval: {view.test['metrics']['accuracy']['method']}." in text
    assert "A 95% interval shows" in text


def test_weights_are_told_from_the_spec():
    view = view_of(report(hundred_rows(), positive="ill", weight="old"))
    view.results["provenance"]["spec"] = {}
    assert "Weighted counts" in text_of(view, "confusion")
    assert "Weights are scaled" in text_of(view, "confusion")


def test_with_rivals_each_sentence_names_its_model(grid):
    rival = copy.deepcopy(grid.model)
    rival["cross_validation"]["scheme"] = "the rival's folds"
    grid.results["models"]["rival"] = rival
    grid.results["provenance"]["models"]["rival"] = {"source": "trained", "resample": "under"}
    text = text_of(grid, "cross_validation", "calibration")
    assert reading(grid, "cross_validation").startswith("model: Over 3 folds")
    assert "Cross-validation of rival Over the rival's folds" in text
    assert "After oversampling, model's probabilities" in text
    assert "After undersampling, rival's probabilities" in text
    assert "model under review" in text
    assert "Calibration of “ model ”" in text


@pytest.mark.parametrize(("dirty", "state"), [(True, "with uncommitted changes"), (False, "clean")])
def test_the_record_of_a_trained_model(grid, dirty, state):
    inputs = [{"name": f"{index}.csv", "role": "data", "rows": 7, "sha256": f"hash{index}"} for index in range(23)]
    grid.results["provenance"].update(
        git={"commit": "abc", "dirty": dirty},
        inputs=inputs,
        rows_dropped={"no target": 4},
        seeds={"models": 1, "split": 2, "folds": 3},
    )
    grid.results["about"] = {"intended_use": "Triage"}
    text = text_of(grid, "record")
    assert f"Seeds models 1, split 2, folds 3 Git commit abc , {state} Software" in text
    assert "Data 19.csv , 7 rows SHA-256 hash19 More files 3, listed in the JSON Rows dropped 4 with no target" in text
    assert "LogisticRegression, trained here, on 3 features." in text
    assert "Model card Intended use Triage" in text
