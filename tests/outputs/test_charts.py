"""Each chart's data, against scikit-learn or values worked out by hand."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.calibration import calibration_curve

from reportgen.outputs import drawing
from reportgen.outputs.charts import Axis, Chart, Series, Tick
from reportgen.outputs.history import Entry, Headline, histories_of
from reportgen.outputs.mail import mail_chart
from reportgen.outputs.painter import Gallery
from tests.outputs.reading import answers, chart, html_of, hundred_rows, points, section, series, view_of
from tests.support import Page, report, scored, scored_classes

ROWS = hundred_rows()
IS_ILL = ROWS.y == "ill"
ROC_AXES = ("False positive rate", "True positive rate (recall)")


def axes(figure):
    return figure.x.label, figure.y.label


def assert_is_roc(mark, truth, scores):
    x, y, _ = metrics.roc_curve(truth, scores)
    between = np.linspace(0.003, 0.993, 34)
    assert np.interp(between, mark.x, mark.y) == approx(np.interp(between, x, y), abs=0.01)


def assert_is_precision_recall(mark, truth, scores):
    precision, recall, _ = metrics.precision_recall_curve(truth, scores)
    drawn = [point for point in points(mark) if point[0] > 0]
    assert drawn[-1][0] == 1
    for x, y in drawn:
        # The curve steps to each precision, and holds it up to that precision's recall.
        assert np.any((abs(precision - y) < 1e-3) & (recall >= x - 1e-3))


def test_roc(view):
    figure = chart(view, "ranking", "ROC curve")
    assert axes(figure) == ROC_AXES
    assert_is_roc(series(figure, f"AUC {metrics.roc_auc_score(IS_ILL, ROWS.s):.3f}"), IS_ILL, ROWS.s)
    assert points(series(figure, "Threshold in use")) == [(0.25, 0.75)]
    assert points(series(figure, "Chance")) == [(0, 0), (1, 1)]
    band = series(figure, "95% band")
    assert np.interp(0.1, band.x, band.low) < 0.6 < np.interp(0.1, band.x, band.high)
    assert figure.alt.endswith("the true positive rate is 75.0% and the false positive rate 25.0%.")


def test_precision_and_recall(view):
    figure = chart(view, "ranking", "Precision and recall")
    assert axes(figure) == ("Recall", "Precision")
    area = metrics.average_precision_score(IS_ILL, ROWS.s)
    assert_is_precision_recall(series(figure, f"Average precision {area:.3f}"), IS_ILL, ROWS.s)
    assert points(series(figure, "Threshold in use")) == [approx((0.75, 30 / 45))]
    assert points(series(figure, "Chance")) == [(0, 0.4), (1, 0.4)]
    assert figure.alt.endswith("chance is 0.400.")


def test_scores_by_class(view):
    figure = chart(view, "ranking", "Scores by actual class")
    assert axes(figure) == ("Predicted probability", "Share of each")
    for label in ("ill", "well"):
        mark, scores = series(figure, f"Actually “{label}”"), ROWS.s[ROWS.y == label]
        assert mark.y == approx(np.histogram(scores, mark.x)[0] / len(scores), abs=1e-3)
    assert series(figure, "Threshold 0.5").x == [0.5, 0.5]
    assert "“well”: most often 0.1 to 0.15. Actually “ill”: most often 0.8 to 0.85." in figure.alt


def test_gains(view):
    figure = chart(view, "ranking", "Gains")
    mark = series(figure, "Share of “ill” reached")
    assert axes(figure) == ("Rows taken, highest score first", "Positives reached")
    assert mark.x == approx(np.arange(11) / 10)
    assert mark.y == approx([0, 0.25, 0.5, 0.6, 0.7, 0.875, 1, 1, 1, 1, 1])
    assert "10% of rows hold 25.0% of the positives, and the top 50% hold 87.5%" in figure.alt


def test_each_class_and_the_top_score():
    table = scored_classes(["a", "b", "c"], 24)
    view = view_of(report(table, {"scores": "p_{class}"}))
    roc, precision, top = section(view, "ranking").charts
    assert (roc.title, axes(roc), axes(precision)) == (
        "ROC curve and AUC of each class",
        ROC_AXES,
        ("Recall", "Precision"),
    )
    for label in "abc":
        given = table.y == label, table[f"p_{label}"]
        assert_is_roc(series(roc, f"{label}: {metrics.roc_auc_score(*given):.3f}"), *given)
        assert_is_precision_recall(series(precision, f"{label}: {metrics.average_precision_score(*given):.3f}"), *given)
    scores = table[["p_a", "p_b", "p_c"]]
    is_right = scores.idxmax(axis=1) == "p_" + table.y
    for label, rows in (("Right", is_right), ("Wrong", ~is_right)):
        mark = series(top, label)
        assert mark.y == approx(np.histogram(scores.max(axis=1)[rows], mark.x)[0] / rows.sum(), abs=1e-3)
    assert axes(chart(view, "calibration", "Reliability")) == ("Top probability", "How often it was right")


def test_rates_as_the_threshold_moves(view):
    figure = chart(view, "threshold", "Rates")
    assert axes(figure) == ("Threshold", "Rate")
    expected = {
        "Recall": (1, 0.75, 0.5),
        "Precision": (40 / 55, 30 / 45, 1),
        "F1": (80 / 95, 60 / 85, 40 / 60),
        "False positive rate": (0.25, 0.25, 0),
    }
    for label, rates in expected.items():
        by_threshold = dict(points(series(figure, label)))
        assert [by_threshold[threshold] for threshold in (0.2, 0.5, 0.7)] == approx(rates, abs=1e-3)
    assert "At 0.5: Recall (true positive rate) 75.0%, Precision 66.7%, F1 70.6%" in figure.alt


def test_reliability():
    table = scored()
    figure = chart(view_of(report(table)), "calibration", "Reliability")
    observed, stated = calibration_curve(table.y, table.s, n_bins=10, strategy="quantile")
    mark, histogram = series(figure, "Observed"), series(figure, "Where the rows are")
    assert axes(figure) == ("Predicted probability", "How often it happened")
    assert (mark.x, mark.y) == (approx(stated, abs=0.005), approx(observed, abs=0.03))
    assert all(low <= value <= high for low, value, high in zip(mark.low, mark.y, mark.high, strict=True))
    assert f"{mark.x[4]:.0%} said, {mark.y[4]:.0%} seen" in figure.alt
    rows = np.histogram(table.s, histogram.x)[0]
    assert histogram.y == approx(0.16 * rows / rows.max(), abs=1e-3)


def test_decision_curve(view):
    figure = chart(view, "calibration", "Decision curve")
    assert axes(figure) == ("Threshold", "Net benefit")
    model, everyone = (dict(points(series(figure, label))) for label in ("Act on the model", "Act on all"))
    assert (model[0.2], everyone[0.2]) == approx((0.4 - 0.15 / 4, 0.4 - 0.6 / 4), abs=1e-3)
    assert series(figure, "Act on none").y == [0, 0]
    ahead = sum(0.12 < threshold <= 0.82 for threshold in model)
    assert f"at {ahead} of {len(model)} thresholds" in figure.alt


def test_the_models_side_by_side(rivals):
    roc, precision = section(rivals, "comparison").charts
    assert (axes(roc), axes(precision)) == (ROC_AXES, ("Recall", "Precision"))
    for name, scores in (("new", ROWS.s), ("old", ROWS.old)):
        assert_is_roc(series(roc, f"{name}: {metrics.roc_auc_score(IS_ILL, scores):.3f}"), IS_ILL, scores)
        area = metrics.average_precision_score(IS_ILL, scores)
        assert_is_precision_recall(series(precision, f"{name}: {area:.3f}"), IS_ILL, scores)


def test_the_grid(grid):
    figure = chart(grid, "cross_validation", "The grid")
    assert (axes(figure), figure.x.ticks) == (("C", "ROC AUC"), [(0, "0.01"), (1, "1"), (2, "10")])
    means, folds = series(figure, "Mean"), series(figure, "One fold")
    assert points(means) == [(0, 0.55), (1, 0.8), (2, 0.75)]
    assert (means.low, means.high) == (approx([0.51, 0.72, 0.71]), approx([0.59, 0.88, 0.79]))
    assert [score for place, score in points(folds) if round(place) == 1] == [0.7, 0.9, 0.8]
    assert points(series(figure, "Chosen")) == [(1, 0.8)]
    assert figure.alt == "The chosen candidate has C = 1. ROC AUC by fold: 0.700, 0.900, 0.800; mean 0.800."


def test_each_fold(grid):
    result = grid.model["cross_validation"]
    result.update(candidates=result["candidates"][1:2], chosen=0)
    scores, roc = section(grid, "cross_validation").charts
    assert (axes(scores), axes(roc)) == (("Fold", "ROC AUC"), ROC_AXES)
    assert points(series(scores, "One fold")) == [(1, 0.7), (2, 0.9), (3, 0.8)]
    band = series(scores, "± 1")
    assert (band.low[0], series(scores, "Mean").y[0], band.high[0]) == approx((0.72, 0.8, 0.88))
    assert [points(mark)[1] for mark in roc.series[:3]] == [(0.2, 0.5), (0.2, 0.9), (0.2, 0.7)]
    assert points(series(roc, "Mean, AUC 0.800")) == [(0, 0), (0.2, 0.7), (1, 1)]


def test_the_mail_shows_the_roc_curve_or_the_headline(view):
    assert mail_chart(view).title == "ROC curve"
    figure = mail_chart(view_of(answers({(1, 1): 30, (1, 0): 10, (0, 1): 15, (0, 0): 45})))
    (mark,) = figure.series
    shown = {tick.text: mark.y[tick.place] for tick in figure.x.ticks}
    assert shown == approx({"Accuracy": 0.75, "Recall": 0.75, "Precision": 30 / 45, "F1": 60 / 85})
    assert mark.low[0] < 0.75 < mark.high[0]


def test_the_index_draws_oldest_first_by_time():
    def entry(day, value):
        estimate = {"value": value, "low": value - 0.1, "high": value + 0.05}
        return Entry(
            "r", "r", "T", f"2024-01-0{day}T00:00:00Z", None, Headline(9, {"recall": estimate}, None, True, None)
        )

    (history,) = histories_of([entry(2, 0.6), entry(5, 0.9), entry(1, 0.5)])
    (figure,) = history.charts
    band, line, _ = figure.series
    assert points(line) == [(0, 0.5), (0.25, 0.6), (1, 0.9)]
    assert (band.low, band.high) == (approx([0.4, 0.5, 0.8]), approx([0.55, 0.65, 0.95]))
    assert figure.x.ticks == [(0, "2024-01-01"), (1, "2024-01-05")]
    assert (figure.title, figure.y.label, figure.y.percent) == ("Recall over time", "Recall", True)
    assert figure.alt == "From 50.0% on 2024-01-01 to 90.0% on 2024-01-05."


def drawn(mark):
    x = Axis("across", (0, 4), ticks=[Tick(1, "one")])
    with drawing.plotted(Chart("Title", "Alt", x, Axis("up", percent=True), [mark])) as axes:
        return axes


def test_drawing_puts_each_axis_in_its_place():
    plot = drawn(Series("line", [1, 3], [0.2, 0.9]))
    assert (plot.get_xlabel(), plot.get_ylabel()) == ("across", "up")
    assert (plot.get_xlim(), plot.get_ylim()) == (approx((-0.06, 4.06)), approx((-0.015, 1.015)))
    assert [(tick.get_position()[0], tick.get_text()) for tick in plot.get_xticklabels()] == [(1, "one")]
    assert [(tick.get_position()[1], tick.get_text()) for tick in plot.get_yticklabels()][1] == (0.2, "20%")


@pytest.mark.parametrize(
    ("mark", "corners"),
    [
        (Series("line", [1, 3], [0.2, 0.9]), {(1, 0.2), (3, 0.9)}),
        (Series("dots", [1, 3], [0.2, 0.9]), {(1, 0.2), (3, 0.9)}),
        (Series("ranges", [1], [0.5], low=[0.2], high=[0.9]), {(1, 0.2), (1, 0.5), (1, 0.9)}),
        (Series("band", [1, 3], low=[0.1, 0.2], high=[0.5, 0.9]), {(1, 0.1), (3, 0.2), (1, 0.5), (3, 0.9)}),
        (Series("outline", [1, 2, 3], [0.2, 0.9]), {(1, 0), (1, 0.2), (2, 0.2), (2, 0.9), (3, 0.9), (3, 0)}),
        (Series("area", [1, 2, 3], [0.2, 0.9]), {(1, 0), (1, 0.2), (2, 0.2), (2, 0.9), (3, 0.9), (3, 0), (2, 0)}),
    ],
)
def test_drawing_puts_x_on_x(mark, corners):
    plot = drawn(mark)
    shapes = [line.get_xydata() for line in plot.lines] + [patch.get_xy() for patch in plot.patches]
    assert {(x, y) for x, y in np.vstack(shapes) if not np.isnan(y)} == corners


def test_of_many_classes_the_weakest_are_drawn():
    table = scored_classes(list("abcdefghijkl"))
    figure = chart(view_of(report(table, {"scores": "p_{class}"})), "ranking", "ROC curve")
    areas = {label: metrics.roc_auc_score(table.y == label, table[f"p_{label}"]) for label in set(table.y)}
    assert figure.title == "ROC curve and AUC of the 10 weakest classes"
    assert {mark.label[0] for mark in figure.series[:-1]} == set(sorted(areas, key=areas.get)[:10])


def test_only_shares_are_shown_as_percentages(view, grid):
    figures = [figure for name in ("ranking", "threshold", "calibration") for figure in section(view, name).charts]
    figures += section(grid, "cross_validation").charts
    plain = [axis.label for figure in figures for axis in (figure.x, figure.y) if not axis.percent]
    assert plain == ["Predicted probability", "Threshold", "Net benefit", "C", "ROC AUC"]


def test_each_figure_has_its_caption_and_a_legend_in_its_colours(view):
    page, figures = Page(html_of(view, "ranking")), section(view, "ranking").charts
    keys = [attrs.get("fill") or attrs["stroke"] for tag, attrs in page.tags if tag in ("rect", "circle", "path")]
    assert keys == [mark.colour for figure in figures for mark in figure.legend]
    assert [image["alt"] for image in page.all("img")] == [figure.alt for figure in figures]
    for figure in figures:
        assert " ".join([figure.title, *(mark.label for mark in figure.legend)]) in page.text


def test_each_picture_is_that_of_its_chart(view):
    figures = section(view, "ranking").charts
    with ThreadPoolExecutor(1) as painter:
        gallery = Gallery(figures, "svg", painter)
        assert all(f">{figure.y.label}<".encode() in gallery.picture(figure) for figure in figures)
