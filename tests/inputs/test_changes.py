"""A file that changes while it is read is refused, since its hash would not be that of its rows."""

import os
import shutil
from pathlib import Path

import joblib
import pytest
from sklearn.dummy import DummyClassifier

from reportgen import planning
from reportgen.inputs import loading
from reportgen.inputs.table import Table
from tests.support import FOUR_ROWS, refusal, report, results, scored, write

CHANGED = "changed while it was being read"


def rewrite(name):
    """In place, with the same size and time of modification."""
    path, before = Path(name), Path(name).stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the file system's clock moves in ticks
        path.write_bytes(path.read_bytes().replace(b".9", b".2"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def append(name):
    with Path(name).open("a") as file:
        file.write("1,")


def replace(name):
    Path(shutil.copy2(name, "next")).replace(name)


def after(monkeypatch, owner, step, change):
    original = getattr(owner, step)

    def changing(*args, **keywords):
        result = original(*args, **keywords)
        change()
        return result

    monkeypatch.setattr(owner, step, changing)


@pytest.mark.parametrize("change", [rewrite, append, replace, os.remove])
@pytest.mark.parametrize(("owner", "step"), [(planning, "choose_columns"), (Table, "load")])
def test_a_data_file(monkeypatch, change, owner, step):
    after(monkeypatch, owner, step, lambda: change("d.csv"))
    assert f"d.csv {CHANGED}" in refusal(write("d.csv", FOUR_ROWS))


def test_a_joined_part(monkeypatch):
    write("parts/1.csv", "id,s\na,.9\nb,.1\n")
    after(monkeypatch, planning, "choose_columns", lambda: rewrite("parts/1.csv"))
    message = refusal(write("d.csv", "id,y\na,1\nb,0\n"), {"score": "s", "data": "parts"}, id="id")
    assert f"parts/1.csv {CHANGED}" in message


def test_a_model_file(monkeypatch):
    table = scored(40)
    joblib.dump(DummyClassifier().fit(table[["s"]], table.y), "m.joblib")
    after(monkeypatch, joblib, "load", lambda: replace("m.joblib"))
    assert f"m.joblib {CHANGED}" in refusal(table, {"file": "m.joblib"}, {"trust": True})


def test_the_baseline(monkeypatch):
    report(scored(40)).save("old.html")
    after(monkeypatch, planning, "read_report", lambda: append("old.html"))
    assert f"old.html {CHANGED}" in refusal(scored(40), baseline="old.html")


def test_a_change_after_the_read_and_the_hash_does_no_harm(monkeypatch):
    expected = results(write("d.csv", FOUR_ROWS))["provenance"]["inputs"]
    after(monkeypatch, loading, "load", lambda: append("d.csv"))
    assert results("d.csv")["provenance"]["inputs"] == expected
