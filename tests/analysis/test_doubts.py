"""Inverted scores and swapped labels put the whole report in doubt, so their look-alikes must not."""

import numpy as np
import pandas as pd
import pytest

from tests.support import codes, results, scored


def of_labels(actual, predicted):
    return results(pd.DataFrame({"y": actual, "p": predicted}), {"prediction": "p"})


def of_matrix(matrix):
    actual, predicted = np.nonzero(matrix)
    counts = np.array(matrix)[actual, predicted]
    return of_labels(actual.repeat(counts), predicted.repeat(counts))


def test_pooled_folds_without_signal_are_not_inverted():
    actual = np.arange(200) % 2
    rate_among_the_others = (actual.sum() - actual) / 199
    built = results(pd.DataFrame({"y": actual, "s": rate_among_the_others}))
    assert built["models"]["model"]["test"]["metrics"]["roc_auc"]["value"] == 0
    assert built["conclusion"]["outcome"] == "no_better_than_constant"


def test_inverted_scores_are_not_also_swapped_labels():
    table = scored()
    assert codes(results(table.assign(s=1 - table.s))) & {"inverted_scores", "labels_look_swapped"} == {
        "inverted_scores"
    }


def test_two_swapped_classes_among_ten():
    matrix = 40 * np.eye(10, dtype=int) + 1
    built = of_matrix(matrix[:, [1, 0, *range(2, 10)]])
    assert "labels_look_swapped" in codes(built)
    assert built["conclusion"]["outcome"] == "in_doubt"


def test_a_thousand_shuffled_classes():
    rng = np.random.default_rng(0)
    actual = np.arange(10_000) % 1000
    predicted = np.where(rng.random(10_000) < 0.75, actual, rng.integers(1000, size=10_000))
    assert "labels_look_swapped" in codes(of_labels(actual, rng.permutation(1000)[predicted]))


def test_many_small_classes_that_are_hard_to_tell_from_their_twins():
    actual = np.arange(900) % 300
    assert "labels_look_swapped" not in codes(
        of_labels(actual, actual ^ np.random.default_rng(0).integers(2, size=900))
    )


@pytest.mark.parametrize(
    "matrix",
    [
        [[400, 600], [0, 10]],
        [[990, 5, 5], [95, 5, 0], [95, 0, 5]],
        [[900, 100, 0, 0], [600, 400, 0, 0], [100, 600, 300, 0], [0, 100, 600, 300]],
    ],
    ids=["flags most rows", "favours the largest class", "grades too low"],
)
def test_a_leaning_model_has_no_swapped_labels(matrix):
    assert "labels_look_swapped" not in codes(of_matrix(matrix))
