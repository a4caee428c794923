import functools
import os
from unittest import mock

import pytest
from playwright.sync_api import sync_playwright

from tests.outputs.pages import KINDS
from tests.outputs.reading import COSTS, hundred, view_of
from tests.support import featured, program, report


@pytest.fixture(scope="session")
def built():
    return functools.cache(lambda kind: KINDS[kind]())


@pytest.fixture(scope="module")
def browser():
    path = program(os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def hundred_report():
    with mock.patch.dict(os.environ, SOURCE_DATE_EPOCH="1700000000"):
        return hundred(costs=COSTS, slices=["ward"], title="Triage")


@pytest.fixture
def view(hundred_report):
    """The hundred rows, with costs and a slice."""
    return view_of(hundred_report)


@pytest.fixture
def rivals():
    return view_of(hundred(models={"new": {"score": "s"}, "old": {"score": "old"}}))


@pytest.fixture(scope="session")
def grid_report():
    return report(featured(), {"estimator": "LogisticRegression", "grid": {"C": [0.01, 1, 10]}, "resample": "over"})


@pytest.fixture
def grid(grid_report):
    """A trained model, with scores put in that are easy to follow: three candidates over three folds."""
    view = view_of(grid_report)
    scores = [0.7, 0.9, 0.8]
    view.model["cross_validation"] = {
        "metric": "roc_auc",
        "scheme": "3 folds",
        "chosen": 1,
        "candidates": [
            {"params": {"C": 0.01}, "scores": [0.5, 0.6, 0.55], "mean": 0.55, "std": 0.04, "within_noise": False},
            {"params": {"C": 1.0}, "scores": scores, "mean": 0.8, "std": 0.08, "within_noise": True},
            {"params": {"C": 10.0}, "scores": [0.7, 0.8, 0.75], "mean": 0.75, "std": 0.04, "within_noise": True},
        ],
        "folds": [
            {"name": str(number), "rows": 70 + number, "metrics": {"roc_auc": {"value": score}}}
            for number, score in enumerate(scores, 1)
        ],
        "summary": {"roc_auc": {"mean": 0.8, "std": 0.08}},
        "roc": {"x": [0.2, 1], "folds": [[0.5, 1], [0.9, 1], [0.7, 1]], "mean": [0.7, 1]},
    }
    return view
