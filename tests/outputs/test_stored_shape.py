import copy
from pathlib import Path

import pytest

import reportgen
from reportgen import InputError, verification
from reportgen.outputs import archive, drawing, index
from reportgen.planning import Options
from tests.support import cli, report, scored, write

SPEC = """
data: d.csv
target: y
model: {score: s}
slices: [half]
gates:
- {metric: accuracy, max_regression: 1, slice: half}
- {metric: recall, max_regression: 1, class: 1}
"""


def reseal(results, name):
    return write(name, archive.sealed("<body></body>", results))


def places(value, path=()):
    """The path of every key and list entry. Of many alike, such as metrics, a few stand for all."""
    if not isinstance(value, dict | list) or path[-1:] in [("curves",), ("spec",), ("baseline_comparison",)]:
        return
    keys = list(value) if isinstance(value, dict) else range(len(value))[:1]
    if path[-1:] == ("metrics",) or path[-2:-1] == ("per_class",):
        keys = [key for key in keys if key in ("accuracy", "recall")]
    if path[-1:] in [("per_class",), ("half",)]:
        keys = keys[-1:]
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


def damaged_copies(results):
    for *parents, key in places(results):
        for is_deleted in (True, False):
            holder = changed = copy.deepcopy(results)
            for parent in parents:
                holder = holder[parent]
            if is_deleted:
                del holder[key]
            else:
                holder[key] = 1 if isinstance(holder[key], str) else "1"
            yield changed


@pytest.fixture
def stored():
    scored(60).assign(half=["a", "b"] * 30).to_csv("d.csv", index=False)
    write("spec.yaml", SPEC)
    older = reseal(report("d.csv", slices=["half"]).results, "older.html")
    assert cli("build", "spec.yaml", "--baseline", older, "-o", "archive/whole.html").exit_code == 0
    return archive.read_report(Path("archive/whole.html")).results


def test_each_key_missing_or_mistyped_is_refused_or_not_needed(stored, monkeypatch):
    monkeypatch.setattr(drawing, "draw", lambda *_: b"")
    refused = accepted = 0
    for results in damaged_copies(stored):
        path = reseal(results, "archive/resealed.html")
        assert index.write_index(Path("archive"), Path("index.html"))[-1].endswith("over 2 reports.")
        try:
            archive.read_report(path)
        except archive.Damaged:
            refused += 1
            continue
        accepted += 1
        for read in (verify_with_spec, use_as_baseline):
            try:
                assert read(path)
            except InputError as error:
                assert "baseline" in str(error)
    assert refused > accepted > 20


def verify_with_spec(path):
    return verification.verify(path, verification.Rebuild(Path("spec.yaml"), Options())).lines


def use_as_baseline(path):
    return reportgen.build("spec.yaml", baseline=path).markdown


def test_the_error_names_the_key(stored):
    del stored["provenance"]["test_labels_sha256"]
    path = reseal(stored, "archive/resealed.html")
    verified, built = cli("verify", path), cli("build", "spec.yaml", "--baseline", path)
    assert (verified.exit_code, built.exit_code) == (1, 2)
    assert "'provenance/test_labels_sha256' is missing" in verified.stdout
    assert "'provenance/test_labels_sha256' is missing" in built.stderr
    assert "ALTERED: resealed.html" in cli("index", "archive").stdout
