import re

import cmarkgfm
import junitparser
import pytest
from cmarkgfm.cmark import Options

from reportgen.outputs import summaries
from tests.outputs.pages import HOSTILE, KINDS
from tests.support import Page, report, scored

OUR_TAGS = {"h3", "p", "ul", "li", "strong", "table", "thead", "tbody", "tr", "th", "td", "details", "summary", "sub"}


def rendered(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE)


@pytest.mark.parametrize("kind", KINDS)
def test_markdown_renders_with_our_markup_alone(built, kind):
    markdown = built(kind).markdown
    page = Page(rendered(markdown))
    assert re.match(r"<!-- reportgen:\w+ -->\n", markdown)
    assert {tag for tag, _ in page.tags} <= OUR_TAGS
    assert len(page.all("table")) == 3
    assert " ".join(built(kind).results["verdict"]) in page.text.replace("\u2060", "")


def test_labels_break_no_table_and_mention_nobody(built):
    html = rendered(built("hostile, with a failed gate").markdown)
    assert "@octocat" not in html
    assert "#12" not in html
    matrix = Page(html.split("<table>")[2].partition("</table>")[0])
    assert (len(matrix.all("th")), len(matrix.all("td"))) == (3, 6)


def test_a_comment_always_fits():
    table = scored().assign(shop=lambda table: "猫" * 300 + table.region)
    gates = [{"metric": "recall", "min": step / 400, "slice": "shop"} for step in range(400)]
    markdown = report(table, gates=gates, title="猫" * 70_000).markdown
    assert len(markdown.encode()) < 65_536
    assert markdown.rstrip().endswith("</sub>")


def test_junit_has_a_case_for_each_gate(built):
    built("hostile, with a failed gate").save(junit="r.xml")
    (suite,) = junitparser.JUnitXml.fromfile("r.xml")
    failed, passed = suite
    assert (suite.tests, suite.failures, failed.is_passed, passed.is_passed) == (2, 1, False, True)
    assert HOSTILE in failed.result[0].message


GATES = [{"passed": False, "name": "High", "text": "Too low."}, {"passed": True, "name": "Some", "text": "Fine."}]


def test_what_the_markdown_says(rivals):
    rivals.results.update(title="Triage", gates=GATES)
    lines = summaries.markdown(rivals, None).splitlines()
    assert lines[1:4] == ["### ❌ Triage: 1 of 2 gates failed", "", "- **Failed:** Too low."]
    assert "| Metric | Value | 95% interval | Against “old” |" in lines
    (accuracy,) = [line for line in lines if line.startswith("| Accuracy")]
    assert re.fullmatch(r".* \*\*75.0%\*\* \| 65.7% to 82.5% \| \\\+15.0 points \(.*\), \*\*better\*\* \|", accuracy)
    assert {"| Actual ↓ Predicted → | ill | well |", "| ill | **30** | 10 |", "- Fine."} <= set(lines)
    rivals.results["gates"] = GATES[1:]
    assert "### ✅ Triage: the gate passed" in summaries.markdown(rivals, None)


def test_what_the_terminal_says(view):
    notes = [{"severity": "note", "code": f"c{index}", "text": "Two\nlines."} for index in range(5)]
    view.results.update(gates=GATES, verdict=["It works."], findings=notes)
    view.results["provenance"]["models"]["model"]["ranking_error_bound"] = 2e-5
    gates, opening, headline, findings, grid = (part.splitlines() for part in summaries.terminal(view).split("\n\n"))
    assert (gates, opening) == (["FAILED: 1 of 2 gates failed", "  Too low."], ["Triage", "It works."])
    assert " ".join(headline[1].split()) == "Accuracy 75.0% (65.7% to 82.5%)"
    assert findings[2:] == ["note [c2]: Two lines.", "2 more findings are on the page."]
    assert grid[0].endswith("is 2.0e-05.")
    view.results["gates"] = GATES[1:]
    assert summaries.terminal(view).startswith("PASSED: The gate passed\n\nTriage\n")
