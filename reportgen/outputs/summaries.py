"""The short outputs: JSON, Markdown for a pull request, JUnit, and the terminal."""

import hashlib
import json
from pathlib import Path
from xml.etree import ElementTree

from markupsafe import Markup

from reportgen.outputs import environment
from reportgen.outputs.escaping import printable
from reportgen.outputs.matrix import confusion_matrix
from reportgen.outputs.opening import SideBySide, side_by_side
from reportgen.outputs.user_templates import template_errors
from reportgen.outputs.view import ShownFindings, View
from reportgen.results.report import Results
from reportgen.stats.metrics import METRICS
from reportgen.wording import range_of, value_of, with_range

_COMMENT_BYTES = 60_000  # GitHub takes 65,536 characters; a workflow may add a link
_LIST_LENGTHS = (40, 12, 4, 1)
_MOST_CLASSES_IN_A_COMMENT = 12


def as_json(results: Results) -> bytes:
    """Return the results as one line of JSON."""
    return json.dumps(results, allow_nan=False, ensure_ascii=False).encode(errors="replace") + b"\n"


def markdown(view: View, folder: Path | None) -> str:
    """Return a comment for a pull request. Its lists and tables shrink until it fits."""
    # The marker tells one title's comment from another's.
    title_hash = hashlib.sha256(view.results["title"].encode(errors="replace")).hexdigest()[:12]
    marker = Markup(f"<!-- reportgen:{title_hash} -->")
    counts = confusion_matrix(view, view.test, "counts", _MOST_CLASSES_IN_A_COMMENT)
    with template_errors(folder):
        template = environment.markdown(folder).get_template("summary.md")
        for most in _LIST_LENGTHS:
            text = template.render(
                view=view, results=view.results, models=side_by_side(view), marker=marker, most=most, counts=counts
            )
            if len(text.encode()) <= _COMMENT_BYTES:
                break
    return text.encode()[:_COMMENT_BYTES].decode(errors="ignore")


def junit(view: View) -> bytes:
    """Return JUnit XML with a test case for each gate."""
    gates, title = view.results["gates"], printable(view.results["title"])
    counts = {"tests": str(len(gates)), "failures": str(len(view.failed_gates)), "errors": "0"}
    timestamp = view.results["provenance"]["created"].removesuffix("Z")
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=title, timestamp=timestamp)
    for number, gate in enumerate(gates, 1):
        name, text = printable(gate["name"]), printable(gate["text"])
        case = ElementTree.SubElement(suite, "testcase", classname=title, name=f"Gate {number}: {name}", time="0")
        if gate["passed"]:
            ElementTree.SubElement(case, "system-out").text = text
        else:
            ElementTree.SubElement(case, "failure", message=text).text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def terminal(view: View) -> str:
    """Return the summary that a build prints."""
    paragraphs = [
        _conclusion_lines(view),
        _gate_lines(view),
        [view.results["title"], *view.conclusion["details"]],
        _model_lines(models) if (models := side_by_side(view)) else _headline_lines(view),
        _finding_lines(view.findings),
        _grid_lines(view),
    ]
    return "\n\n".join("\n".join(map(_on_one_line, lines)) for lines in paragraphs if lines)


def _on_one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _conclusion_lines(view: View) -> list[str]:
    conclusion = view.conclusion
    headline = f"FAILED: {conclusion['headline']}" if view.failed_gates else conclusion["headline"]
    return [headline, conclusion["reason"], f"Next: {conclusion['next_step']}"]


def _model_lines(models: SideBySide) -> list[str]:
    rows = [["", *(row.name for row in models.rows)]]
    for place, name in enumerate(models.metrics):
        estimates = (row.estimates[place] for row in models.rows)
        figures = ["–" if estimate is None else with_range(estimate, METRICS[name].percent) for estimate in estimates]
        rows.append([METRICS[name].label, *figures])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _gate_lines(view: View) -> list[str]:
    if view.failed_gates:
        return [f"{view.gate_summary}:", *(f"  {gate['text']}" for gate in view.failed_gates)]
    return [f"{view.gate_summary}."] if view.passed_gates else []


def _headline_lines(view: View) -> list[str]:
    width = max(len(METRICS[name].label) for name in view.headline)
    lines = []
    for name in view.headline:
        estimate, metric = view.test["metrics"][name], METRICS[name]
        remark = range_of(estimate, metric.percent) or estimate["reason"]
        lines.append(f"  {metric.label:<{width}}  {value_of(estimate, metric.percent):>7}  ({remark})")
    return lines


def _finding_lines(findings: ShownFindings) -> list[str]:
    lines = [f"{finding['severity']} [{finding['code']}]: {finding['text']}" for finding in findings.first]
    if findings.rest:
        number = f"{len(findings.rest)} more" if findings.first else str(len(findings.rest))
        subject = "finding is" if len(findings.rest) == 1 else "findings are"
        lines.append(f"{number} {subject} on the page.")
    return lines


def _grid_lines(view: View) -> list[str]:
    if view.grid_error is None:
        return []
    return [
        f"Scores were tallied on a grid: the error bound on ROC AUC and average precision is {view.grid_error:.1e}."
    ]
