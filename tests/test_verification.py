import base64
import functools
import gzip
import json
import operator
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import reportgen
from reportgen.outputs import archive
from tests.support import LEAST_SPEC, ROOT, Page, cli, scored, write


@pytest.fixture
def page():
    scored(100).to_csv("d.csv", index=False)
    reportgen.build(write("spec.yaml", LEAST_SPEC + "slices: [region]")).save("r.html")
    return Path("r.html").read_bytes()


def verified(*args):
    done = cli("verify", "r.html", *args)
    return done.exit_code, done.output


def test_an_untouched_report_is_unaltered_and_reproduced_later(page, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1900000000")
    status, said = verified("--spec", "spec.yaml")
    assert (status, "Unaltered" in said, "Reproduced" in said) == (0, True, True)


def test_any_changed_digit_fails(page):
    digits = [match.start() for match in re.finditer(rb"\d", page)]
    for place in [*np.random.default_rng(0).choice(digits, 60), page.index(b" test rows") - 1, digits[-1]]:
        write("r.html", page[:place] + bytes([page[place] ^ 1]) + page[place + 1 :])
        assert verified()[0] == 1


@pytest.mark.parametrize("change", [lambda page: page + b"<p>Approved</p>", lambda page: page[: len(page) // 2]])
def test_added_or_lost_text_fails(page, change):
    write("r.html", change(page))
    assert verified()[0] == 1


def test_changed_results_fail(page):
    packed = re.search(rb"application/gzip;base64,([^\"]*)", page)[1]
    found = json.loads(gzip.decompress(base64.b64decode(packed)))
    found["models"]["model"]["test"]["metrics"]["accuracy"]["value"] = 0.99
    write("r.html", page.replace(packed, base64.b64encode(gzip.compress(json.dumps(found).encode()))))
    assert verified()[0] == 1


def test_converted_line_ends_are_named(page):
    write("r.html", page.replace(b"\n", b"\r\n"))
    assert (verified()[0], "line ends" in verified()[1]) == (1, True)


def test_changed_data_lists_the_hash_and_the_numbers(page):
    scored(100, seed=1).to_csv("d.csv", index=False)
    status, said = verified("--spec", "spec.yaml")
    assert (status, "input d.csv: SHA-256" in said, ": was " in said) == (1, True, True)


def test_a_page_sealed_anew_with_other_numbers_is_caught_by_its_spec(page):
    report = reportgen.build("spec.yaml")
    report.results["models"]["model"]["test"]["metrics"]["roc_auc"]["value"] = 0.99
    report.save("r.html")
    assert verified()[0] == 0
    status, said = verified("--spec", "spec.yaml")
    assert (status, "metrics/roc_auc/value: was 0.99" in said) == (1, True)


@pytest.mark.parametrize("release", [reportgen.__version__, "1.0.0"])
@pytest.mark.parametrize(
    "place",
    [
        ("models", "model", "curves", "roc", "y", 9),
        ("models", "model", "curves", "picker", 3, "tp"),
        ("provenance", "class_counts", "test", "1"),
        ("provenance", "inputs", 0, "rows"),
    ],
)
def test_curves_and_the_records_counts_are_recomputed(page, place, release):
    report = reportgen.build("spec.yaml")
    report.results["provenance"]["versions"]["reportgen"] = release
    functools.reduce(operator.getitem, place[:-1], report.results)[place[-1]] += 1
    report.save("r.html")
    assert verified("--spec", "spec.yaml")[0] == 1


def test_the_same_software_must_give_the_same_sentences(page):
    report = reportgen.build("spec.yaml")
    report.results["verdict"][0] = "It caught all of them."
    report.save("r.html")
    status, said = verified("--spec", "spec.yaml")
    assert (status, "verdict/0: was 'It caught all of them.'" in said) == (1, True)


def test_a_report_of_release_1_is_recomputed_without_pooling():
    shutil.copytree(ROOT / "tests/stored/format-1-slices", ".", dirs_exist_ok=True)
    assert cli("verify", "report.html", "--spec", "spec.yaml").exit_code == 0


@pytest.mark.parametrize("name", ["format-1-groups", "format-1-folds"])
def test_newer_methods_are_listed_and_do_not_fail_a_report_of_release_1(name):
    shutil.copytree(ROOT / "tests/stored" / name, ".", dirs_exist_ok=True)
    done = cli("verify", "report.html", "--spec", "spec.yaml")
    assert (done.exit_code, "Computed by a newer method:\n  " in done.output) == (0, True)
    assert done.output.endswith("give the same numbers, but for those.\n")


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("format-1", "models/model/test/metrics/accuracy/low"),
        ("format-1-groups", "models/a/test/metrics/expected_cost/value"),
        ("format-1-groups", "comparisons/b/roc_auc/value"),
        ("format-1-folds", "models/model/cross_validation/summary/roc_auc/mean"),
        ("format-1-folds", "models/model/threshold"),
    ],
)
def test_a_value_of_release_1_whose_method_is_the_same_must_still_agree(name, place):
    shutil.copytree(ROOT / "tests/stored" / name, ".", dirs_exist_ok=True)
    stored, (*parents, key) = archive.read_report(Path("report.html")).results, place.split("/")
    functools.reduce(operator.getitem, parents, stored)[key] -= 0.01
    write("r.html", archive.sealed("", stored))
    status, said = verified("--spec", "spec.yaml")
    assert (status, said.partition("FAILED: this differs from the report:")[2].split(":")[0].strip()) == (1, place)


def test_no_method_is_newer_than_this_release(page):
    report = reportgen.build("spec.yaml")
    report.results["provenance"]["versions"]["numpy"] = "0.1"
    report.results["models"]["model"]["test"]["metrics"]["roc_auc"].update(low=0.99, method="older")
    report.save("r.html")
    assert verified("--spec", "spec.yaml")[0] == 1


@pytest.mark.parametrize("gate", ["min: 0.4", "min: 0.5, bound: interval"])
def test_a_changed_gate_is_listed_though_it_still_passes(page, gate):
    reportgen.build(write("spec.yaml", LEAST_SPEC + "gates: [{metric: roc_auc, min: 0.5}]")).save("r.html")
    write("spec.yaml", LEAST_SPEC + f"gates: [{{metric: roc_auc, {gate}}}]")
    status, said = verified("--spec", "spec.yaml")
    assert (status, "spec/gates/0/" in said) == (1, True)


def test_a_report_with_a_baseline_is_reproduced_without_it(page):
    write("spec.yaml", LEAST_SPEC + "gates: [{metric: roc_auc, max_regression: 0}]")
    reportgen.build("spec.yaml", baseline=shutil.move("r.html", "old.html")).save("r.html")
    Path("old.html").unlink()
    assert verified("--spec", "spec.yaml")[0] == 0


def test_other_files_and_newer_formats_get_a_message():
    write("r.html", "<p>Hello</p>")
    assert (verified()[0], "not a reportgen report" in verified()[1]) == (2, True)
    write("r.html", archive.sealed("", {"format": 2}))
    assert (verified()[0], "Upgrade reportgen" in verified()[1]) == (2, True)


def test_format_1_opens_in_every_release():
    """The stored page is never rebuilt: it stands for the reports in users' archives."""
    shutil.copytree(ROOT / "tests/stored/format-1", ".", dirs_exist_ok=True)
    assert cli("verify", "report.html").exit_code == 0
    compared = reportgen.build("spec.yaml", baseline="report.html").results
    assert compared["baseline_comparison"]["roc_auc"]["value"] == pytest.approx(0)
    assert "baseline_data_differs" not in str(compared["findings"])
    assert cli("index", ".").exit_code == 0
    assert "1.0 – The gate passed intact 60" in Page(Path("index.html").read_text("utf-8")).text
