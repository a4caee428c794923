"""Check a stored report: is the page unaltered, and do the inputs still give its numbers?"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.outputs.archive import Damaged, read_report
from reportgen.results.report import Results

if TYPE_CHECKING:
    from reportgen.planning import Options

_MOST_LISTED = 20


@dataclass(frozen=True)
class Verification:
    """Whether the report passed, and the lines that say why."""

    passed: bool
    lines: list[str]


@dataclass(frozen=True)
class Rebuild:
    """The spec to recompute a report from, and the options to do it with."""

    spec: Path
    options: "Options"


def verify(report: Path, rebuild: Rebuild | None = None) -> Verification:
    """Return whether the report matches its digest and, given a `rebuild`, whether that gives the same results."""
    try:
        stored = read_report(report)
    except Damaged as error:
        return Verification(False, [f"FAILED: {error}"])
    if not stored.is_intact:
        failure = f"FAILED: {report} was changed after it was built: its digest does not match."
        if stored.only_line_ends_changed:
            failure += " Its line ends were converted, as Git's autocrlf does; store it as binary."
        return Verification(False, [failure])
    created = stored.results["provenance"]["created"]
    unaltered = f"Unaltered: the page and results of {report} match their digest (built {created})."
    if rebuild is None:
        return Verification(True, [unaltered])
    reproduction = _reproduce(stored.results, rebuild)
    return Verification(reproduction.passed, [unaltered, *reproduction.lines])


def _reproduce(stored: Results, rebuild: Rebuild) -> Verification:
    from reportgen import pipeline
    from reportgen.planning import make_plan
    from reportgen.results.changes import changes
    from reportgen.results.release_1 import is_of_release_1
    from reportgen.spec.load import load_spec

    loaded = replace(load_spec(rebuild.spec), as_release_1=is_of_release_1(stored))
    fresh = pipeline.run(make_plan(loaded, replace(rebuild.options, baseline=stored.get("baseline"))))
    then, now = stored["provenance"]["versions"], fresh["provenance"]["versions"]
    notes = [
        f"Note: {name} was {then[name]} and is now {now[name]}."
        for name in then
        if now.get(name, then[name]) != then[name]
    ]
    differences = changes(stored, fresh)
    if differences.by_newer_methods:
        notes += ["Computed by a newer method:", *_listed(differences.by_newer_methods)]
    if differences.unexplained:
        return Verification(False, [*notes, "FAILED: this differs from the report:", *_listed(differences.unexplained)])
    numbers = "the same numbers, but for those" if differences.by_newer_methods else "the same numbers"
    return Verification(True, [*notes, f"Reproduced: the inputs have the recorded hashes and give {numbers}."])


def _listed(texts: list[str]) -> list[str]:
    lines = [f"  {text}" for text in texts[:_MOST_LISTED]]
    if len(texts) > _MOST_LISTED:
        lines.append(f"  … and {len(texts) - _MOST_LISTED:,} more")
    return lines
