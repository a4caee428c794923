import re

import cmarkgfm
import junitparser
import pytest
from cmarkgfm.cmark import Options

from reportgen.outputs import summaries
from tests.outputs.pages import HOSTILE, KINDS
from tests.support import Page, report, scored

OUR_TAGS = {
    "h3",
    "p",
    "ul",
    "li",
    "strong",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "details",
    "summary",
    "sub",
    "code",
}


def rendered(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE)


@pytest.mark.parametrize("kind", KINDS)
def test_markdown_renders_with_our_markup_alone(built, kind):
    markdown = built(kind).markdown
    page = Page(rendered(markdown))
    assert re.match(r"<!-- reportgen:\w+ -->\n", markdown)
    assert {tag for tag, _ in page.tags} <= OUR_TAGS
    assert len(page.all("table")) == 3 + bool(built(kind).results["comparisons"])
    text = page.text.replace("\u2060", "")
    assert [sentence for sentence in built(kind).results["verdict"] if sentence not in text] == []


def test_labels_break_no_table_and_mention_nobody(built):
    html = rendered(built("hostile, with a failed gate").markdown)
    assert "@octocat" not in html
    assert "#12" not in html
    matrix = Page(html.split("<table>")[3].partition("</table>")[0])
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
    assert lines[1] == "### ✅ Triage: “new” is better than “old”."
    assert lines[5:8] == ["**Next:** Use “new”, with a threshold of 0.5.", "", "- **Failed:** Too low."]
    assert "| old | 60.0% | 50% | 50% | 50% | 0.750 |" in lines
    assert "| Metric | new | 95% interval | Against “old” |" in lines
    (accuracy,) = [line for line in lines if line.startswith("| Accuracy")]
    assert re.fullmatch(r".* \*\*75.0%\*\* \| 65.7% to 82.5% \| \\\+15.0 points \(.*\), \*\*better\*\* \|", accuracy)
    assert {"| Actual ↓ Predicted → | ill | well |", "| ill | **30** | 10 |", "- Fine."} <= set(lines)
    rivals.results["conclusion"]["next_step"] = "Set `threshold: {a: b}` for “`x` @y”."
    assert "Set <code>threshold: {a: b}</code> for “`x` @\u2060y”." in rendered(summaries.markdown(rivals, None))


def test_what_the_terminal_says(view):
    notes = [{"severity": "note", "code": f"c{index}", "text": "Two\nlines."} for index in range(5)]
    view.results.update(gates=GATES, findings=notes)
    view.results["provenance"]["models"]["model"]["ranking_error_bound"] = 2e-5
    conclusion, gates, opening, headline, findings, grid = (
        part.splitlines() for part in summaries.terminal(view).split("\n\n")
    )
    assert (gates, opening) == (["1 of 2 gates failed:", "  Too low."], ["Triage", *view.conclusion["details"]])
    assert conclusion[0].startswith("FAILED: ")
    assert " ".join(headline[1].split()) == "Accuracy 75.0% (65.7% to 82.5%)"
    assert findings[2:] == ["note [c2]: Two lines.", "2 more findings are on the page."]
    assert grid[0].endswith("is 2.0e-05.")
    view.results["gates"] = GATES[1:]
    assert "\n\nThe gate passed.\n\nTriage\n" in summaries.terminal(view)
    assert "FAILED" not in summaries.terminal(view)


def test_the_terminal_sets_models_side_by_side(rivals):
    lines = [" ".join(line.split()) for line in summaries.terminal(rivals).splitlines()]
    assert lines[lines.index("new old") + 1] == "Accuracy 75.0% (65.7% to 82.5%) 60.0% (50.2% to 69.1%)"
