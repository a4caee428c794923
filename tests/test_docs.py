"""The manual's specs and commands are run, and its reference tables are held against the code."""

import math
import re
import sqlite3
from pathlib import Path

import pandas as pd
import pytest
import skops.io
import typer.main
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen import limits
from reportgen.cli import app
from reportgen.findings import FINDINGS
from reportgen.results.report import Results
from reportgen.spec.load import json_schema
from reportgen.stats.metrics import METRICS
from tests.support import ROOT, program, scored, shell, write

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def text(name):
    return PAGES[name].read_text("utf-8")


def lay_out_files():
    table = scored().rename(columns={"y": "churn", "s": "p_churn", "weak": "p_old", "age": "tenure"})
    table = table.assign(customer=range(400), plan=["monthly", "yearly"] * 200)
    table.to_csv("scored.csv", index=False)
    table.drop(columns=["p_churn", "p_old"]).to_csv("customers.csv", index=False)
    table.assign(predicted=table.p_churn.round())[["customer", "predicted"]][::-1].to_csv("submission.csv", index=False)
    skops.io.dump(LogisticRegression().fit(table[["tenure"]], table.churn), "model.skops")
    write("spec.yaml", "data: scored.csv\ntarget: churn\nmodel: {score: p_churn}")
    return table


@pytest.mark.parametrize("name", [name for name in PAGES if re.search("```(yaml|sh|python)", text(name))])
def test_what_a_page_shows_runs(name):
    table, names = lay_out_files(), {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text(name), re.DOTALL):
        if language == "yaml":
            assert reportgen.build(write("spec.yaml", code)).passed
        elif language == "python":
            exec(code, names)
        elif language == "sql":
            database = sqlite3.connect(":memory:")
            database.create_function("FLOOR", 1, lambda value: float(math.floor(value)))
            table.to_sql("scored", database)
            pd.read_sql(code, database).to_csv("counts.csv", index=False)
        elif language == "sh" and not code.startswith(("make ", "python -m pip ")):  # those are CI's own steps
            program("ssh-keygen" if "ssh-keygen" in code else "bash")
            done = shell(code)
            assert done.returncode == 0, done.stdout + done.stderr
    if name == "audits.md":
        write("archive/2027-01.html", Path("archive/2027-01.html").read_bytes() + b" ")
        assert shell(re.search(r"ssh-keygen -Y verify.*?\n.*", text(name))[0]).returncode


def expected_words():
    schema = json_schema()
    options = typer.main.get_command(app).commands["build"].params
    return {
        "spec.md": {key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())},
        "methods.md": set(METRICS),
        "results.md": set(Results.__annotations__),
        "commands.md": {flag for option in options for flag in option.opts if flag[0] == "-"},
    }


@pytest.mark.parametrize(("name", "words"), expected_words().items())
def test_a_reference_page_is_complete(name, words):
    assert len(words) > 9
    assert {word for word in words if f"`{word}`" not in text(name)} == set()


def test_the_manuals_findings_are_those_of_the_table():
    rows = re.findall(r"^\| `(\w+)` \| ([\w ]+) \| (.*) \|$", text("findings.md"), re.MULTILINE)
    assert rows == [(kind.code, kind.severity.replace("either", "by size"), kind.when) for kind in FINDINGS.values()]


def test_the_limits_are_stated():
    stated = set(re.findall(r"\d[\d,]*\d", text("input.md").partition("## Limits")[2]))
    assert stated == {f"{value:,}" for key, value in vars(limits).items() if key.isupper() and key != "RESULTS_BYTES"}


@pytest.mark.parametrize("name", PAGES)
def test_links_and_benchmarks_exist(name):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text(name)):
        path = PAGES[name].parent / (target or name)
        assert path.exists()
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
    assert all((ROOT / f"benchmarks/{module}.py").exists() for module in re.findall(r"benchmarks\.(\w+)", text(name)))
    assert name == "README.md" or f"docs/{name}" in text("README.md")


def test_each_record_of_the_architecture_is_where_it_is_said_to_be():
    records = re.findall(r"^\| `([A-Z]\w+)` \| `([\w/]+\.py)` \|", text("architecture.md"), re.MULTILINE)
    assert len(records) > 15
    for name, file in records:
        assert re.search(rf"^class {name}\b", (ROOT / "reportgen" / file).read_text("utf-8"), re.MULTILINE), name
