import json
from pathlib import Path

import pytest
from sklearn.naive_bayes import GaussianNB

from reportgen.models.description import plain
from reportgen.models.redaction import public_text
from tests.support import cli, featured, report, write


@pytest.mark.parametrize(
    "name",
    ["api_key", "apiKey", "APIKEY", "X-Api-Key", "hf_token", "token", "db_password", "client_secret", "step__auth"],
)
def test_a_secret_is_hidden_at_any_depth(name):
    assert plain({name: "s3cr3t", "options": [{name: 1234}]}) == {name: "(hidden)", "options": [{name: "(hidden)"}]}


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("/home/someone/x.txt", "x.txt"),
        ("/home/someone", "~"),
        ("~someone", "~"),
        ("~/someone/x", "x"),
        ("../../someone/x", "x"),
        ("file:///home/someone/x", "x"),
        ("file:///C:/Users/someone/x", "x"),
        ("file://host/home/someone/x", "x"),
        ("sqlite:////home/someone/x.db", "x.db"),
        (r"C:\Users\someone", "~"),
        (r"\\server\someone\x", "x"),
        (Path("/home/someone/x"), "x"),
        ("read /home/someone/x and /srv/y, then stop", "read x and y, then stop"),
        ("see file:///home/someone/x now", "see x now"),
        ("cache=~/someone/x", "cache=x"),
        ("-I/home/someone/include", "-Iinclude"),
        (r"no file 'C:\\Users\\Some One\\x'", "no file 'x'"),
        (r"on \\server\someone\x", "on x"),
        ("in /home/someone.", "in ~"),
        ("postgresql://someone:p@ss/word@db.example/main", "postgresql://db.example/main"),
        ("get https://example.org/v1?sig=s3cr3t&a=1 now", "get https://example.org/v1 now"),
        ("someone:s3cr3t@db.example/main", "db.example/main"),
        ("host=db password=two words", "host=db password=(hidden)"),
        ('{"apiKey": "s3cr3t"}', '{"apiKey": (hidden)'),
        ("run --token s3cr3t", "run --token (hidden)"),
        ("Bearer abcdefgh1234", "(hidden)"),
        ({"/home/someone/x": 1, "/srv/x": 2}, {"x": 1, "x (2)": 2}),
        ({"headers": [("X-Api-Key", "s3cr3t")]}, {"headers": [["X-Api-Key", "(hidden)"]]}),
    ],
)
def test_paths_and_secrets_are_cut_from_text(given, shown):
    assert plain(given) == shown


@pytest.mark.parametrize(
    "params",
    [
        {"token_pattern": r"(?u)\b\w\w+\b", "tokenizer": "word", "max_tokens": 5, "pad_token": "<pad>"},
        {"token_pattern": r"[^/]+/[^/]+", "separator": "/", "unit": "km/h", "pattern": r"\\b\\w+"},
        {"token_pattern": r"[/.a-z]\w+", "eval_metric": "error@0.7"},
        {"class_weight": {"secret": 2, "n/a": 1}, "vocabulary": {"password": 0}, "stop_words": ["key", "token"]},
        {"passthrough": True, "keep_empty_features": 1, "author": "A", "sort_key": "age", "api_key": None},
        {"objective": "binary:logistic", "loss_function": "Logloss:border=0.5", "source": "https://example.org/a/b"},
    ],
)
def test_ordinary_parameters_stay_as_written(params):
    assert plain(params) == params


def test_a_short_secret_does_not_spoil_other_words():
    assert public_text("a bad value: a", ["a"]) == "(hidden) bad value: (hidden)"


class Remote(GaussianNB):
    def __init__(self, api_key=None, folder=None, fails=False):
        super().__init__()
        self.api_key, self.folder, self.fails = api_key, folder, fails

    def fit(self, features, labels):
        if self.fails:
            raise OSError(f"{self.api_key} was refused, see {self.folder}")
        return super().fit(features, labels)


def test_no_candidate_or_failure_gives_them_away():
    grid = {"fails": [False, True], "api_key": ["s3cr3t-1", "s3cr3t-2"]}
    built = report(featured(), {"estimator": Remote(folder=Path("/home/someone/log")), "grid": grid})
    everything = json.dumps(built.results)
    assert "(hidden) was refused, see log" in everything
    assert "s3cr3t" not in everything
    assert "someone" not in everything


def test_no_output_holds_them_with_trust():
    featured().to_csv("d.csv", index=False)
    params = "{n_estimators: 3, api_key: s3cr3t-value, note: 'file:///home/someone/x'}"
    write("spec.yaml", f"data: d.csv\ntarget: y\nmodel: {{estimator: XGBClassifier, params: {params}}}")
    assert cli("build", "spec.yaml", "--trust", "-o", "r.html", "--json", "r.json", "--markdown", "r.md").exit_code == 0
    for name in ("r.html", "r.json", "r.md"):
        text = Path(name).read_text(encoding="utf-8")
        assert "s3cr3t" not in text
        assert "someone" not in text
    assert cli("verify", "r.html", "--spec", "spec.yaml", "--trust").exit_code == 0
