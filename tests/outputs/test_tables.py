"""Each table's cells, as the page shows them."""

import pytest

from reportgen.stats.metrics import METRICS
from tests.outputs.reading import answers, html_of, hundred, section, tables, view_of, without_ranges
from tests.support import Page


def shown(view, *names):
    return {caption: without_ranges(rows) for caption, rows in tables(html_of(view, *names)).items()}


def by_class(matrix):
    """(actual, predicted): text."""
    _, (_, *columns), *rows = matrix
    return {(actual, column): cell for actual, *cells in rows for column, cell in zip(columns, cells, strict=True)}


def test_the_matrix_of_two_classes(view):
    matrices = shown(view, "confusion")
    assert (matrices["Counts"][0][1], matrices["Counts"][1][0]) == ("Predicted", "Actual")
    order = [("ill", "ill"), ("ill", "well"), ("well", "ill"), ("well", "well")]
    assert {caption: [by_class(matrix)[pair] for pair in order] for caption, matrix in matrices.items()} == {
        "Counts": ["30 true positive", "10 false negative", "15 false positive", "45 true negative"],
        "Share of all rows": ["30.0%", "10.0%", "15.0%", "45.0%"],
        "Share of each actual class": ["75.0%", "25.0%", "25.0%", "75.0%"],
        "Share of each predicted class": ["66.7%", "18.2%", "33.3%", "81.8%"],
    }


def test_shades_and_the_commonest_confusions():
    view = view_of(answers({("a", "a"): 9, ("a", "b"): 1, ("b", "b"): 2, ("b", "c"): 3, ("c", "b"): 2}))
    styles = [cell["class"] for cell in Page(html_of(view, "confusion")).all("td") if cell]
    assert styles[:9] == ["r5", "w2", "w0", "w0", "r3", "w4", "w0", "w5", "r0"]
    assert shown(view, "confusion")["Commonest confusions"][1:] == [
        ["b", "c", "3", "60.0%"],
        ["c", "b", "2", "100%"],
        ["a", "b", "1", "10.0%"],
    ]


def test_of_many_classes_the_weakest_are_shown():
    cells = {(f"c{index}", f"c{index}"): 5 + index for index in range(35)} | {("c20", "c34"): 30}
    view = view_of(answers(cells))
    matrix = shown(view, "confusion")["Counts for the 10 weakest classes"]
    assert [row[0] for row in matrix[2:5]] == ["c20", "c34", "c33"]
    assert [by_class(matrix)["c20", label] for label in ("c20", "c34", "(any other)")] == ["25", "30", "0"]
    assert shown(view, "classification")["The 15 weakest of 35 classes, by F1"][1][0] == "c20"


def test_the_classification_report(view):
    report = shown(view, "classification")
    assert {name: cells for name, *cells in report["By class, with 95% intervals"]} == {
        "Class": ["Precision", "Recall", "F1", "Support"],
        "ill": ["67%", "75%", "70.6%", "40"],
        "well": ["81.8%", "75.0%", "78.3%", "60"],
        "Macro average": ["74.2%", "75.0%", "74.4%", "100"],
        "Weighted average": ["75.8%", "75.0%", "75.2%", "100"],
    }
    assert report["Overall; always answering “well” has an accuracy of 60.0%"][1] == [
        "Accuracy",
        "75.0%",
        "65.7% to 82.5%",
    ]
    head, *rows = report["Each class against the rest"]
    assert {row[0]: row[head.index("False positive rate")] for row in rows} == {"ill": "25.0%", "well": "25%"}


def test_gains(view):
    rows = shown(view, "ranking")["Taking rows from the highest score down"]
    assert (rows[1], rows[5]) == (["Top 10%", "25.0%", "2.50×"], ["Top 50%", "87.5%", "1.75×"])


def test_the_picker(view):
    picker = shown(view, "threshold")
    assert picker["At 0.5, in use: recall 75.0%, precision 66.7%, cost per case 0.650"] == [
        ["Actual", "Not flagged", "Flagged"],
        ["well", "45 true negative", "15 false positive"],
        ["ill", "10 false negative", "30 true positive"],
    ]
    head, *rows = picker["Every threshold of the picker"]
    assert head[:6] == ["Threshold", "True positive", "False positive", "False negative", "True negative", "Recall"]
    assert ["0.7", "20", "0", "20", "60", "50.0%", "100%", "66.7%", "1.000"] in rows
    (checked,) = [index for index, box in enumerate(Page(html_of(view, "threshold")).all("input")) if "checked" in box]
    assert rows[checked][0] == "0.5"
    choices = {name: cells for name, *cells in picker["Candidates, read off these test rows"]}
    assert choices["In use"] == ["0.5", "75.0%", "66.7%", "70.6%", "0.650"]
    assert choices["Least cost"] == choices["Best F1"] == ["0.3", "100%", "72.7%", "84.2%", "0.150"]


def test_the_quality_of_the_probabilities(view):
    brier = (20 * 0.18**2 + 10 * 0.38**2 + 10 * 0.68**2 + 15 * 0.62**2 + 45 * 0.12**2) / 100
    assert shown(view, "calibration")["Quality of the probabilities"][1][:2] == ["Brier score", f"{brier:.3f}"]


def test_folds_candidates_and_parts(grid):
    page = shown(grid, "cross_validation")
    assert page["ROC AUC of each candidate, by fold"] == [
        ["Candidate", "Mean", "Std. dev.", "Against the best", "1", "2", "3"],
        ["1. C = 0.01", "0.550", "0.040", "worse", "0.500", "0.600", "0.550"],
        ["2. C = 1", "0.800", "0.080", "chosen", "0.700", "0.900", "0.800"],
        ["3. C = 10", "0.750", "0.040", "within noise", "0.700", "0.800", "0.750"],
    ]
    assert page["Each fold of the chosen candidate"][3:] == [
        ["3", "73", "0.800"],
        ["Mean", "", "0.800"],
        ["Std. dev.", "", "0.080"],
    ]
    parts = {name: cells for name, *cells in page["Training and test rows"]}
    assert parts["Metric"] == ["Training", "Test"]
    assert parts["Accuracy"] == [
        f"{grid.model[part]['metrics']['accuracy']['value']:.1%}" for part in ("train", "test")
    ]
    before = grid.results["provenance"]["class_counts"]["train"]
    assert ["Yes", str(before["Yes"]), str(before["No"])] in page["Training rows before and after resampling"]


def test_of_a_large_grid_the_best_are_shown(grid):
    result = grid.model["cross_validation"]
    result["candidates"] = [{**result["candidates"][1], "mean": index / 100} for index in range(40)]
    result["chosen"] = 39
    assert [row.number for row in section(grid, "cross_validation").models[0].candidates] == list(range(11, 41))


def test_the_comparison_with_a_rival(rivals):
    page = shown(rivals, "comparison")
    assert page["Differences, with 95% intervals"][:3] == [
        ["Metric", "new", "The other", "Difference", "Verdict"],
        ["Against old (fixes 15 rows, breaks 0)"],
        ["Accuracy", "75.0%", "60.0%", "+15.0 points", "better p < 0.001"],
    ]
    assert by_class(page["old"])["ill", "well"] == "20 false negative"


def test_the_models_side_by_side_and_the_recommended_ones_matrix():
    built = hundred(models={"old": {"score": "old"}, "new": {"score": "s", "threshold": 0.6}})
    page = shown(view_of(built))
    assert [[*row[:3], row[-1]] for row in page["The models side by side"]] == [
        ["Model", "Accuracy", "Recall", "Threshold"],
        ["old under review", "60.0%", "50%", "0.5"],
        ["new recommended", "75.0%", "75%", "0.6"],
        ["Always “well”", "60.0%", "", ""],
    ]
    assert by_class(page["The recommended model, “new”"])["ill", "well"] == "10 false negative"


def test_the_comparison_over_folds(rivals):
    for name, mean in (("new", 0.9), ("old", 0.8)):
        rivals.results["models"][name]["cross_validation"] = {"summary": {"roc_auc": {"mean": mean}}}
    rivals.results["comparison_details"]["old"]["folds"] = {"metric": "roc_auc", "value": 0.1, "low": 0, "high": 0.2}
    row = shown(rivals, "comparison")["Differences, with 95% intervals"][-1]
    assert row == ["ROC AUC, over folds", "0.900", "0.800", "+0.100", "not tested"]


def test_the_comparison_with_a_baseline():
    hundred({"score": "old"}, about={"version": "7"}).save("old.html")
    rows = shown(view_of(hundred(options={"baseline": "old.html"})), "comparison")["Differences, with 95% intervals"]
    assert rows[1] == ["Against the baseline (version 7, built 2023-11-14)"]
    assert rows[2][:3] == ["Accuracy", "75.0%", "60.0%"]
    assert rows[2][3].startswith("+15")


def test_slices(view):
    view.model["weak_slices"] = [{"column": "ward", "slice": "b", "metric": "false_negative_rate"}]
    page = shown(view, "slices")
    assert [row[:5] for row in page["By ward"]] == [
        ["ward", "Rows", "Accuracy", "Recall", "False positive rate"],
        ["a", "40", "62%", "100%", "75%"],
        ["b", "60", "83.3%", "Worse: 50%", "0%"],
        ["All rows", "100", "75.0%", "75%", "25.0%"],
    ]
    gaps = {name: cells for name, *cells in page["Between values with at least 30 rows behind the rate"]}
    assert gaps["Selection rate"] == ["87.5% a", "16.7% b", "+71 points", "0.19"]


def test_the_forest_plot(view):
    first, second = view.model["slices"]["ward"].values()
    for evaluation, value in ((first, 0.3), (second, 0.7), (view.test, 0.5)):
        evaluation["metrics"]["accuracy"] = {"value": value, "low": value - 0.1, "high": value + 0.5}
    assert Page(html_of(view, "slices")).all("i")[0]["style"] == "--l:0%;--v:10%;--h:60%;--o:30%"


def test_of_many_slice_values_the_worst_and_the_largest_are_shown(view):
    def evaluation(index):
        accuracy = {"value": 0.5, "low": 0.1, "high": 0.5 + index / 100}
        return {**view.test, "rows": 100 + index, "metrics": {**view.test["metrics"], "accuracy": accuracy}}

    view.model["slices"]["ward"] = {str(index): evaluation(index) for index in range(30)}
    view.model["slice_gaps"]["ward"] = {}
    view.model["weak_slices"] = [{"column": "ward", "slice": "15", "metric": "accuracy"}]
    (table,) = section(view, "slices").tables
    assert [int(row.name) for row in table.rows] == [15, *range(7), *range(29, 21, -1)]


def test_each_compared_metric_is_in_one_table(rivals):
    page = shown(rivals, "comparison")
    leading, others = (
        [row[0] for row in page[name][2:]] for name in ("Differences, with 95% intervals", "More differences")
    )
    compared = [METRICS[name].label for name in rivals.results["comparisons"]["old"]]
    assert sorted(leading + others) == sorted(compared)
    assert ["False positive rate", "25.0%", "33.3%"] in [row[:3] for row in page["More differences"]]


@pytest.mark.parametrize(("threshold", "text"), [(0.123456789012, "0.123456789012"), (600.0, "600")])
def test_a_threshold_to_copy_has_all_its_digits(view, threshold, text):
    view.curves["candidates"]["youden"]["threshold"] = threshold
    rows = shown(view, "threshold")["Candidates, read off these test rows"]
    assert ["Best Youden's J", text] in [row[:2] for row in rows]
