"""Generated tables, files and specs give a whole report or our own error, and never anything else."""

import gzip
import io
import json
from functools import cache

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.outputs import drawing
from reportgen.spec.model import ModelSpec
from reportgen.spec.schema import Spec
from reportgen.stats.metrics import METRICS
from tests.support import featured, scored, write

ODD = ["", " ", "NA", "nan", "inf", "-1", "1e400", "0,5", "50%", "yes", "True", '"', "é", "1.0", "a|b", "2024-01-31"]
ODD += ["1e18", "1.7976931348623157e308"]
COLUMNS = st.sampled_from(["y", "s", "t", "w", "g"])


@pytest.fixture(autouse=True)
def without_figures(monkeypatch):
    monkeypatch.setattr(drawing, "draw", lambda *_: b"")


def builds(spec):
    """True for a whole report, and False for our own error."""
    try:
        report = reportgen.build(spec)
    except reportgen.InputError:
        return False
    json.dumps(report.results, allow_nan=False)
    assert "</html>" in report.html
    assert report.results["verdict"][0] in repr(report) or "\n" in report.results["verdict"][0]
    assert report.markdown.startswith("<!-- reportgen")
    return True


def outcomes_of(cases, write_case, examples):
    """Whether each generated case built. `write_case` writes its files, and returns its spec."""
    outcomes = []

    @settings(max_examples=examples)
    @given(cases)
    def attempt(case):
        outcomes.append(builds(write_case(*case)))

    attempt()
    return outcomes


def assert_both_paths_ran(outcomes):
    """A refused input reaches none of the checks on a report."""
    assert 1 / 3 <= sum(outcomes) / len(outcomes) <= 0.9


def mostly(*usual):
    return st.sampled_from([*usual * (3000 // len(usual)), *ODD])


CHANCES = mostly("0", "1", "0.5", "0.25", "0.9", "1e-300")
ROWS = st.tuples(mostly("0", "1"), CHANCES, CHANCES, mostly("1", "0", "2", "1000"), mostly("a", "b", "c"))
RULES = st.sampled_from([{"maximize": "f1"}, {"precision_at_least": 0.9}, {"minimize": "expected_cost"}])
SCORES = st.sampled_from("st")
MODELS = st.one_of(
    st.fixed_dictionaries({"score": SCORES}),
    st.fixed_dictionaries(
        {"score": SCORES, "threshold": st.sampled_from([0, 0.5, 1]), "score_kind": st.sampled_from(["logit", "rank"])}
    ),
    st.just({"scores": {"0": "s", "1": "t", "2": "w"}, "score_kind": "logit"}),
)
ODD_MODELS = st.fixed_dictionaries({"prediction": COLUMNS}) | st.fixed_dictionaries(
    {"score": SCORES, "threshold": RULES}, optional={"score_kind": st.sampled_from(["logit", "rank"])}
)
GATES = st.fixed_dictionaries(
    {"metric": st.sampled_from([*METRICS]), "min": st.just(0.5)},
    optional={"max_regression": st.just(0), "slice": COLUMNS, "bound": st.just("interval")},
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "count": st.just("w"),
        "weight": st.sampled_from("wt"),
        "group": st.just("g"),
        "missing": st.just("drop"),
        "slices": st.lists(COLUMNS, max_size=2, unique=True),
    },
)
COSTS = {"costs": {"false_positive": 1, "false_negative": 0}}
SPECS = st.one_of(
    st.fixed_dictionaries({"model": MODELS}),
    st.fixed_dictionaries({"models": st.fixed_dictionaries({"a": MODELS, "b": MODELS})}),
    st.fixed_dictionaries({"model": ODD_MODELS, "split": st.just({"validation": 0.5})}).map(COSTS.__or__),
)
RARER = st.sampled_from(
    [
        *[{}] * 6,
        COSTS,
        {"split": {"validation": 0.5}},
        {"split": {"test": 0.5, "order_by": "t"}},
        {"cross_validation": {"column": "g"}},
    ]
)


def test_any_table():
    def write_case(rows, spec, options, rarer, gates):
        write("d.csv", "y,s,t,w,g\n" + "\n".join(map(",".join, rows)))
        return {"data": "d.csv", "target": "y", "gates": gates} | spec | options | rarer

    gates = st.integers(0, 3).flatmap(lambda draw: st.lists(GATES, min_size=draw // 3, max_size=draw // 3))
    cases = st.tuples(st.lists(ROWS, min_size=1, max_size=14), SPECS, OPTIONS, RARER, gates)
    assert_both_paths_ran(outcomes_of(cases, write_case, 300))


WRITERS = {
    "d.csv": lambda table, file: table.to_csv(file, index=False),
    "d.tsv": lambda table, file: table.to_csv(file, index=False, sep="\t", encoding="utf-16"),
    "d.csv.gz": lambda table, file: table.to_csv(file, index=False),
    "d.jsonl": lambda table, file: table.to_json(file, orient="records", lines=True),
    "d.parquet": pd.DataFrame.to_parquet,
    "d.feather": pd.DataFrame.to_feather,
    "d.xlsx": lambda table, file: table.to_excel(file, index=False),
}
NOISE = st.binary(min_size=1, max_size=8) | st.text(',;\t"\r\n01.ys ', min_size=1, max_size=4).map(str.encode)


@cache
def sound_file(name):
    """It has columns that the spec does not use, where damage need not stop a build."""
    buffer = io.BytesIO()
    WRITERS[name](scored(8).assign(note="words that nothing reads " * 4), buffer)
    return buffer.getvalue()


def test_any_bytes():
    def write_case(name, place, noise, kind):
        content = sound_file(name)
        start = len(content) * place // 1000
        rest = {"overwrite": content[start + len(noise) :], "insert": content[start:], "cut": b""}[kind]
        content = content[:start] + noise + rest
        path = write(name, gzip.compress(content) if name.endswith(".gz") else content)
        return {"data": path, "target": "y", "model": {"score": "s"}}

    kinds = st.sampled_from(["overwrite"] * 4 + ["insert", "cut"])
    cases = st.tuples(st.sampled_from([*WRITERS]), st.sampled_from(range(1000, -1, -1)), NOISE, kinds)
    assert_both_paths_ran(outcomes_of(cases, write_case, 300))


WORDS = [*Spec.key_names(), *ModelSpec.key_names(), "test", "column", "metric", "min", "exclude", "folds", "maximize"]
SCALARS = st.sampled_from([*ODD, "y", "s", "a", "d.csv", "f1", "SVC", 0, 0.5, 2, -1, 1e99, True, None]) | st.text(
    max_size=3
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2),
    max_leaves=4,
)
SHARES = st.floats(0, 1)
NAMES = st.lists(st.sampled_from(["region", "age", "a", "weak"]), min_size=1, max_size=2, unique=True)
# Values of the right type, which get past the schema to the code behind it.
FITTING = st.one_of(
    st.tuples(st.just("title"), st.text(min_size=1, max_size=8) | st.sampled_from(ODD)),
    st.tuples(st.just("seed"), st.integers(0, 2**32)),
    st.tuples(st.sampled_from(["confidence", "threshold"]), SHARES),
    st.tuples(st.sampled_from(["weight", "count", "group", "id"]), st.sampled_from(["age", "weak", "region"])),
    st.tuples(st.just("slices"), NAMES),
    st.tuples(st.just("classes"), st.permutations([0, 1])),
    st.tuples(st.just("split"), st.fixed_dictionaries({"test": SHARES}, optional={"order_by": st.just("age")})),
    st.tuples(st.just("costs"), st.fixed_dictionaries({"false_positive": st.floats(0), "false_negative": SHARES})),
    st.tuples(
        st.just("gates"),
        st.fixed_dictionaries({"metric": st.sampled_from([*METRICS]), "min": SHARES}).map(lambda gate: [gate]),
    ),
)


def test_any_spec():
    def write_case(setting, model):
        key, value = setting
        spec = {"data": "d.csv", "target": "y", "model": dict(model)}
        (spec["model"] if key in ModelSpec.key_names() and key != "data" else spec)[key] = value
        return write("spec.yaml", yaml.safe_dump(spec))

    scored(30).assign(a=featured(30)["a"]).to_csv("d.csv")
    arbitrary = st.tuples(st.sampled_from(WORDS), VALUES)
    chosen = st.sampled_from([FITTING, FITTING, arbitrary]).flatmap(lambda strategy: strategy)
    models = st.sampled_from([*[{"score": "s"}] * 5, {"estimator": "GaussianNB"}])
    assert_both_paths_ran(outcomes_of(st.tuples(chosen, models), write_case, 400))
