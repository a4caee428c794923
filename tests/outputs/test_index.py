from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.outputs.reading import hundred, tables, without_ranges
from tests.support import ROOT, Page, cli, report, scored, write


def test_the_index_lists_links_and_checks_each_report(monkeypatch):
    for day, (name, least) in enumerate([("a #1.html", 0.5), ("2024/b.html", 0.99), ("c.html", 0.5)]):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(86_400 * day))
        gates = [{"metric": "roc_auc", "min": least}]
        report(scored(seed=day), about={"version": f"v{day}"}, gates=gates).save(Path("archive", name))
    write("archive/c.html", Path("archive/c.html").read_bytes().replace(b"400 test", b"401 test"))
    write("archive/notes.txt", "")
    write("archive/other.html", "<p>")
    for _ in range(2):  # the second run meets its own index
        done = cli("index", "archive")
    page = Page(Path("archive/index.html").read_text("utf-8"))
    assert [unquote(link["href"]) for link in page.all("a")] == ["./c.html", "./2024/b.html", "./a #1.html"]
    for row in (
        "1970-01-03 00:00 v2 – – altered – –",
        "v1 gate failed The gate failed intact 400",
        "v0 useful The gate passed intact 400",
    ):
        assert row in page.text
    assert "ROC AUC over time" in page.text
    assert done.stdout.splitlines()[:3] == [
        "Skipped notes.txt: not a report.",
        "Skipped other.html: not a report.",
        "ALTERED: c.html was changed after it was built.",
    ]


def test_the_index_never_replaces_a_report():
    report(scored()).save("index.html")
    assert cli("index", ".").exit_code == 2
    assert cli("verify", "index.html").exit_code == 0


@pytest.mark.parametrize("page", ["<h1>Our team</h1>", "<!DOCTYPE html><title>Report archive</title>"])
def test_the_index_never_replaces_a_page_that_it_did_not_write(page):
    write("index.html", page)
    done = cli("index", ".")
    assert (done.exit_code, Path("index.html").read_text()) == (2, page)
    assert "-o" in done.stderr


def test_the_index_of_release_1_0_is_replaced():
    write("index.html", (ROOT / "tests/stored/index-1.0.html").read_bytes())
    assert cli("index", ".").exit_code == 0
    assert "0 reports" in Path("index.html").read_text("utf-8")


def test_each_number_stands_under_its_name():
    hundred({"score": "s"}).save("archive/new.html")
    write("archive/cut.html", Path("archive/new.html").read_bytes()[:2000])
    assert cli("index", "archive").exit_code == 0
    html = Path("archive/index.html").read_text("utf-8")
    intact, unreadable = (without_ranges(tables(part)["1 report"]) for part in html.split("<section>")[1:])
    row = dict(zip(*intact, strict=True))
    assert [row[name] for name in ("Integrity", "Rows", "Accuracy", "F1")] == ["intact", "100", "75.0%", "70.6%"]
    assert unreadable[1] == ["cut.html", "", "–", "–", "–", "altered", "–"]
    assert row["Conclusion"] == "useful"
    assert "The model is clearly better than always answering “well”. It is right 75.0%" in Page(html).text
    assert "1 report changed after being built" in html
