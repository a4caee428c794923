"""One page over an archive of reports."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from reportgen.errors import InputError
from reportgen.outputs import archive, environment, streams, writing
from reportgen.outputs.history import Entry, Headline, histories_of
from reportgen.outputs.painter import Gallery
from reportgen.outputs.view import gate_summary
from reportgen.progress import tracked
from reportgen.results.report import Results, headline_metrics, passed, under_review
from reportgen.wording import counted

_MOST_NAMED = 20
# How the index of every release begins. Keep it in step with base.html and archive.html.
_INDEX_OPENING = re.compile(
    rb"""<!DOCTYPE html>.*content="default-src 'none'; img-src data:;.*<title>Report archive</title>""", re.DOTALL
)
_OPENING_BYTES = 1000


@dataclass(frozen=True)
class _Contents:
    """What a folder holds. `skipped` has the reason by name, and `reports` also has those that could not be opened."""

    entries: list[Entry]
    skipped: dict[str, str]
    reports: list[Path]


def write_index(folder: Path, output: Path) -> list[str]:
    """Write the page, and return what to tell the user."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder that holds the reports.")
    writing.check([output], [])
    _check_replaceable(output)
    contents = _read_folder(folder, output)
    writing.check([output], contents.reports)
    histories = histories_of(contents.entries)
    gallery = Gallery([chart for history in histories for chart in history.charts], "svg", painter=None)
    template = environment.html(None).get_template("archive.html")
    page = template.render(histories=histories, entries=contents.entries, skipped=contents.skipped, gallery=gallery)
    writing.write_all({output: environment.tidy(page).encode()})
    return _messages(contents, output)


def _check_replaceable(output: Path) -> None:
    """Refuse to replace anything but an earlier index or an empty file."""
    if streams.is_stream(output) or not output.exists():
        return
    try:
        with output.open("rb") as file:
            opening = file.read(_OPENING_BYTES)
    except OSError as error:
        raise InputError(f"{output} exists and cannot be read: {error.strerror}. Name another page with -o.") from None
    if opening and not _INDEX_OPENING.match(opening):
        raise InputError(
            f"{output} is not a page that `reportgen index` wrote, and would be overwritten. Move it, or name "
            "another page with -o."
        )


def _read_folder(folder: Path, output: Path) -> _Contents:
    linked_from = folder if streams.is_stream(output) else output.parent
    paths = [path for path in sorted(folder.rglob("*")) if not _is_hidden(path.relative_to(folder)) and path.is_file()]
    entries, skipped, reports = [], {}, []
    for path in tracked(paths, "Reading reports", len(paths)):
        name = path.relative_to(folder).as_posix()
        try:
            entries.append(_entry(path, name, linked_from))
        except archive.NotAReport:
            if path.resolve() != writing.real_path(output):
                skipped[name] = "not a report"
            continue
        except InputError as error:
            skipped[name] = str(error).removeprefix(f"{path} ").rstrip(".")
        reports.append(path)
    return _Contents(entries, skipped, reports)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _entry(path: Path, name: str, linked_from: Path) -> Entry:
    if path.suffix.lower() not in (".html", ".htm"):
        raise archive.NotAReport
    link = "./" + quote(os.fsencode(Path(os.path.relpath(path, linked_from)).as_posix()))
    try:
        stored = archive.read_report(path)
    except archive.Damaged:
        return Entry(name, link)
    results = stored.results
    headline = _headline(results) if stored.is_intact else None
    return Entry(
        name, link, results["title"], results["provenance"]["created"], results["about"].get("version"), headline
    )


def _headline(results: Results) -> Headline:
    test = under_review(results)["test"]
    metrics = {name: test["metrics"][name] for name in headline_metrics(results)}
    return Headline(test["rows"], metrics, gate_summary(results["gates"]), passed(results), results.get("conclusion"))


def _messages(contents: _Contents, output: Path) -> list[str]:
    lines = [f"Skipped {name}: {reason}." for name, reason in contents.skipped.items()]
    if len(lines) > _MOST_NAMED:
        lines[_MOST_NAMED:] = [f"Skipped {len(lines) - _MOST_NAMED:,} more, which the page names."]
    altered = [entry for entry in contents.entries if not entry.is_intact]
    lines += [f"ALTERED: {entry.name} was changed after it was built." for entry in altered]
    return [*lines, f"Wrote {output}, over {counted(len(contents.entries), 'report')}."]
