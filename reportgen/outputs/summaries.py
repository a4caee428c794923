"""The short outputs: JSON, Markdown for a pull request, JUnit, and the terminal."""

import hashlib
import json
from pathlib import Path
from xml.etree import ElementTree

from markupsafe import Markup

from reportgen.outputs import environment, matrix
from reportgen.outputs.page import template_errors
from reportgen.outputs.view import View
from reportgen.results.report import Results
from reportgen.stats.metrics import METRICS
from reportgen.wording import range_of, value_of

_COMMENT_BYTES = 60_000  # GitHub takes 65,536 characters; a workflow may add a link


def as_json(results: Results) -> bytes:
    return json.dumps(results, allow_nan=False, ensure_ascii=False).encode(errors="replace") + b"\n"


def markdown(results: Results, folder: Path | None) -> str:
    """Lists and tables shrink until the comment fits. Its marker tells one title's comment from another's."""
    view = View(results)
    marker = Markup(f"<!-- reportgen:{hashlib.sha256(results['title'].encode(errors='replace')).hexdigest()[:12]} -->")
    with template_errors(folder):
        template = environment.markdown(folder).get_template("summary.md")
        for most in (40, 12, 4, 1):
            counts = matrix.matrices(view, view.test, most=12)[0]
            text = template.render(view=view, results=results, marker=marker, most=most, counts=counts)
            if len(text.encode()) <= _COMMENT_BYTES:
                break
    return text.encode()[:_COMMENT_BYTES].decode(errors="ignore")


def junit(results: Results) -> bytes:
    view, title = View(results), environment.printable(results["title"])
    counts = {"tests": str(len(results["gates"])), "failures": str(len(view.failed_gates)), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(
        root, "testsuite", counts, name=title, timestamp=results["provenance"]["created"][:-1]
    )
    for number, gate in enumerate(results["gates"], 1):
        name, text = environment.printable(gate["name"]), environment.printable(gate["text"])
        case = ElementTree.SubElement(suite, "testcase", classname=title, name=f"Gate {number}: {name}", time="0")
        detail = (
            ElementTree.SubElement(case, "system-out")
            if gate["passed"]
            else ElementTree.SubElement(case, "failure", message=text)
        )
        detail.text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def terminal(results: Results) -> str:
    view = View(results)
    gates = [
        f"{'FAILED' if view.failed_gates else 'PASSED'}: {view.gate_summary}",
        *(f"  {gate['text']}" for gate in view.failed_gates),
        "",
    ]
    lines = [*(gates if results["gates"] else ()), results["title"], *results["verdict"], ""]
    width = max(len(METRICS[name].label) for name in view.headline)
    for name in view.headline:
        estimate, metric = view.test["metrics"][name], METRICS[name]
        interval = f"({range_of(estimate, metric.percent) or estimate['reason']})"
        lines.append(f"  {metric.label:<{width}}  {value_of(estimate, metric.percent):>7}  {interval}")
    first, rest = view.findings
    lines += [""] * bool(first or rest) + [f"{item['severity']} [{item['code']}]: {item['text']}" for item in first]
    if rest:
        lines.append(f"{len(rest)} {'more ' * bool(first)}finding{'s are' if len(rest) > 1 else ' is'} on the page.")
    if view.grid_error is not None:
        lines += [
            "",
            "Scores were tallied on a grid: the error bound on ROC AUC and average precision is "
            f"{view.grid_error:.1e}.",
        ]
    return "\n".join(" ".join(line.splitlines()) for line in lines)
