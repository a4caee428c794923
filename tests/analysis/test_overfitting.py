"""A gap between training and test rows is a warning only if it does harm, and the page says so either way."""

import numpy as np
import pytest

from tests.support import Page, featured, report, scored

FOREST = {"estimator": "RandomForestClassifier", "params": {"n_estimators": 30}}


@pytest.mark.parametrize(
    ("model", "signal", "severities", "sentence"),
    [
        ({"estimator": "LogisticRegression"}, 1.5, [], "There is no sign that the model overfits"),
        (FOREST, 1.5, ["note"], "There is no sign that overfitting harms the model"),
        (FOREST, 0, ["warning"], "On this evidence the model overfits"),
        ({"estimator": "DecisionTreeClassifier"}, 1.5, ["warning"], "On this evidence the model overfits"),
    ],
)
def test_whether_a_model_overfits(model, signal, severities, sentence):
    built = report(featured(600, signal=signal), model, cross_validation={"folds": 2})
    findings = [finding for finding in built.results["findings"] if finding["code"] == "overfit"]
    assert [finding["severity"] for finding in findings] == severities
    assert any("simpler" in finding["text"] for finding in findings) == (severities == ["warning"])
    assert sentence in Page(built.html).text


def test_out_of_fold_predictions_cannot_tell():
    built = report(scored().assign(fold=np.arange(400) % 4), cross_validation={"column": "fold"})
    assert "Whether the model overfits cannot be told" in Page(built.html).text
