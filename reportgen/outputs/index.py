"""One page over an archive of reports."""

import os
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reportgen.errors import InputError
from reportgen.outputs import archive, environment, streams, writing
from reportgen.outputs.charts import Axis, Chart, Series
from reportgen.outputs.page import data_address, tidy
from reportgen.outputs.painter import paint
from reportgen.outputs.view import View
from reportgen.progress import tracked
from reportgen.results.estimates import Estimate
from reportgen.stats.metrics import METRICS
from reportgen.wording import counted, value_of

_MOST_CHARTED_TITLES = 6
_MOST_NAMED = 20
# How the index of every release begins. Keep it in step with base.html and archive.html.
_INDEX_OPENING = re.compile(
    rb"""<!DOCTYPE html>.*content="default-src 'none'; img-src data:;.*<title>Report archive</title>""", re.DOTALL
)
_OPENING_BYTES = 1000


@dataclass(frozen=True)
class Entry:
    """A report that was altered shows no number, since none can be trusted."""

    name: str
    link: str
    is_intact: bool = False
    title: str = "Reports that cannot be read"
    created: str = ""
    version: str = ""
    gates: str = ""
    passed: bool = True
    rows: int = 0
    metrics: dict[str, Estimate] | None = None


def _entry(path: Path, name: str, linked_from: Path) -> Entry:
    link = "./" + quote(os.fsencode(Path(os.path.relpath(path, linked_from)).as_posix()))
    try:
        stored = archive.read_report(path)
    except archive.Damaged:
        return Entry(name, link)
    view, results = View(stored.results), stored.results
    identity = results["title"], results["provenance"]["created"], results["about"].get("version", "")
    if not stored.is_intact:
        return Entry(name, link, False, *identity)
    metrics = {metric: view.test["metrics"][metric] for metric in view.headline}
    return Entry(name, link, True, *identity, view.gate_summary, not view.failed_gates, view.test["rows"], metrics)


def _chart(entries: list[Entry], metric: str) -> Chart | None:
    points: list[tuple[Entry, Any]] = [
        (entry, entry.metrics[metric])
        for entry in reversed(entries)
        if entry.metrics and entry.metrics.get(metric, {"value": None})["value"] is not None
    ]
    if len(points) < 2:
        return None
    (first, old), (last, new), as_percent = points[0], points[-1], METRICS[metric].percent
    times = [datetime.fromisoformat(entry.created).timestamp() for entry, _ in points]
    x = (
        [(time - times[0]) / (times[-1] - times[0]) for time in times]
        if times[-1] > times[0]
        else [index / (len(times) - 1) for index in range(len(times))]
    )
    value, low, high = ([item[key] for _, item in points] for key in ("value", "low", "high"))
    shown = slice(11, 16) if first.created[:10] == last.created[:10] else slice(10)
    series = [
        Series("band", x, low=low, high=high),
        Series("line", x, value),
        *[Series("dots", x, value)] * (len(x) < 40),
    ]
    return Chart(
        f"{METRICS[metric].label} over time",
        f"From {value_of(old, as_percent)} on {first.created[:10]} to {value_of(new, as_percent)} on "
        f"{last.created[:10]}.",
        Axis("Built (UTC)", (-0.12, 1.12), ticks=[(0, first.created[shown]), (1, last.created[shown])]),
        Axis(METRICS[metric].label, None, as_percent),
        series,
    )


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


def write_index(folder: Path, output: Path) -> list[str]:
    """Write the page, and return what to tell the user."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder that holds the reports.")
    writing.check([output], [])
    _check_replaceable(output)
    linked_from = folder if streams.is_stream(output) else output.parent
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part[0] == "." for part in path.relative_to(folder).parts) and path.is_file()
    ]
    entries, reports, skipped = [], [], {}
    for path in tracked(paths, "Reading reports", len(paths)):
        name = path.relative_to(folder).as_posix()
        try:
            if path.suffix.lower() not in (".html", ".htm"):
                raise archive.NotAReport
            entries.append(_entry(path, name, linked_from))
        except archive.NotAReport:
            if path.resolve() != writing.real_path(output):
                skipped[name] = "not a report"
            continue
        except InputError as error:
            skipped[name] = str(error).removeprefix(f"{path} ").rstrip(".")
        reports.append(path)
    writing.check([output], reports)
    groups: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: (entry.created, entry.name), reverse=True):
        groups.setdefault(entry.title, []).append(entry)
    columns = {
        title: list(next((entry.metrics for entry in group if entry.metrics), {})) for title, group in groups.items()
    }
    charted = [title for title, group in groups.items() if len(group) > 1][:_MOST_CHARTED_TITLES]
    charts = {
        title: [chart for metric in columns[title] if metric != "f1" and (chart := _chart(groups[title], metric))][:4]
        for title in charted
    }
    page = environment.html(None).get_template("archive.html").render(
        groups=groups, columns=columns, charts=charts, entries=entries, skipped=skipped,
        image=lambda chart: data_address("image/svg+xml", paint(chart, "svg", None)()),
    )  # fmt: skip
    writing.write_all({output: tidy(page).encode()})
    lines = [f"Skipped {name}: {why}." for name, why in list(skipped.items())[:_MOST_NAMED]]
    lines += [f"Skipped {len(skipped) - _MOST_NAMED:,} more, which the page names."] * (len(skipped) > _MOST_NAMED)
    lines += [f"ALTERED: {entry.name} was changed after it was built." for entry in entries if not entry.is_intact]
    return [*lines, f"Wrote {output}, over {counted(len(entries), 'report')}."]
