from pathlib import Path

import pytest

from tests.support import featured, refusal, results, write


@pytest.mark.parametrize(
    "model",
    [
        {"estimator": "mine.Model"},
        {"estimator": "LogisticRegression", "preprocess": ["mine.Model"]},
        {"estimator": "BaggingClassifier", "params": {"estimator": {"estimator": "mine.Model"}}},
    ],
)
def test_a_foreign_module_is_not_imported_without_trust(model, monkeypatch):
    write("mine.py", "open('imported', 'w').close()")
    monkeypatch.syspath_prepend(".")
    assert "--trust" in refusal(featured(), model)
    assert not Path("imported").exists()


def test_trust_allows_it(monkeypatch, tmp_path):
    write("own.py", "from sklearn.naive_bayes import GaussianNB\nclass Model(GaussianNB): pass")
    monkeypatch.syspath_prepend(tmp_path)
    found = results(featured(), {"estimator": "own.Model"}, {"trust": True})
    assert found["provenance"]["models"]["model"]["estimator"] == "Model"


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"estimator": "sklearn.datasets.load_iris"}, "never a function"),
        ({"estimator": "LogisticRegresion"}, "Did you mean 'LogisticRegression'"),
        ({"estimator": "SelfTrainingClassifier"}, "lacks the estimators that it wraps"),
        ({"estimator": "BaggingClassifier", "params": {"estimator": "SVC"}}, "{estimator: NAME}"),
        ({"estimator": "LinearRegression"}, "a regression model"),
        ({"estimator": "LogisticRegression", "params": {"max_itr": 5}}, "Did you mean 'max_iter'"),
        ({"estimator": "LogisticRegression", "params": {"C": -1}}, "'C' parameter"),
        ({"estimator": "LogisticRegression", "preprocess": "none"}, "Start `preprocess` with `auto`"),
        ({"estimator": "LogisticRegression", "preprocess": [{"TfidfVectorizer": {"input": "filename"}}]}, "--trust"),
    ],
)
def test_refusals(model, words):
    assert words in refusal(featured(), model)
