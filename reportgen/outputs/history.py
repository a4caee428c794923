"""The stored reports of each title, newest first, and charts of their headline numbers over time."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from reportgen.outputs.charts import Axis, Chart, Series, Tick
from reportgen.outputs.view import Tone, tone_of
from reportgen.results.conclusion import Conclusion
from reportgen.results.estimates import Estimate
from reportgen.stats.metrics import METRICS
from reportgen.wording import value_of

_MOST_CHARTED_TITLES = 6
_MOST_CHARTS = 4
_MOST_DOTS = 39
_DAY, _TIME_OF_DAY = slice(10), slice(11, 16)  # of an ISO 8601 time


@dataclass(frozen=True)
class Headline:
    """What the index shows of a report's results."""

    rows: int
    metrics: dict[str, Estimate]
    gate_summary: str | None
    passed: bool
    conclusion: Conclusion | None  # release 1 drew none


@dataclass(frozen=True)
class Entry:
    """One stored report. If it was altered it has no `headline`, since no number in it can be trusted."""

    name: str
    link: str
    title: str = "Reports that cannot be read"
    created: str | None = None
    version: str | None = None
    headline: Headline | None = None

    @property
    def is_intact(self) -> bool:
        """Whether the report is as it was built."""
        return self.headline is not None


@dataclass(frozen=True)
class History:
    """The reports of one title, newest first. `metrics` are those of the newest that is intact."""

    title: str
    entries: list[Entry]
    metrics: list[str]
    charts: list[Chart]

    @property
    def conclusion(self) -> Conclusion | None:
        """The newest report's conclusion, if that is intact and has one."""
        headline = self.entries[0].headline
        return None if headline is None else headline.conclusion

    @property
    def tone(self) -> Tone | None:
        """Whether that conclusion is good news, bad news or neither."""
        return None if self.conclusion is None else tone_of(self.conclusion)


@dataclass(frozen=True)
class _Point:
    created: str
    estimate: Estimate


def histories_of(entries: Iterable[Entry]) -> list[History]:
    """Return a history for each title, the most recently built first."""
    by_title: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: (entry.created or "", entry.name), reverse=True):
        by_title.setdefault(entry.title, []).append(entry)
    charted = [title for title, group in by_title.items() if len(group) > 1][:_MOST_CHARTED_TITLES]
    histories = []
    for title, group in by_title.items():
        metrics = next((list(entry.headline.metrics) for entry in group if entry.headline), [])
        histories.append(History(title, group, metrics, _charts(group, metrics) if title in charted else []))
    return histories


def _charts(entries: list[Entry], metrics: list[str]) -> list[Chart]:
    # F1 follows from recall and precision, which have charts of their own.
    points = {metric: _points(entries, metric) for metric in metrics if metric != "f1"}
    return [_chart(metric, points[metric]) for metric in points if len(points[metric]) > 1][:_MOST_CHARTS]


def _points(entries: list[Entry], metric: str) -> list[_Point]:
    """Return a metric's defined values, oldest first."""
    points = [
        _Point(entry.created, entry.headline.metrics[metric])
        for entry in reversed(entries)
        if entry.created and entry.headline and metric in entry.headline.metrics
    ]
    return [point for point in points if point.estimate["value"] is not None]


def _places(points: list[_Point]) -> list[float]:
    """Return each point's place from 0 to 1: by its time, or evenly if all were built at once."""
    times = [datetime.fromisoformat(point.created).timestamp() for point in points]
    if times[-1] > times[0]:
        return [(time - times[0]) / (times[-1] - times[0]) for time in times]
    return [index / (len(times) - 1) for index in range(len(times))]


def _chart(name: str, points: list[_Point]) -> Chart:
    metric, first, last = METRICS[name], points[0], points[-1]
    x, estimates = _places(points), [point.estimate for point in points]
    values = [estimate["value"] for estimate in estimates]
    series = [
        Series("band", x, low=[item["low"] for item in estimates], high=[item["high"] for item in estimates]),
        Series("line", x, values),
    ]
    if len(points) <= _MOST_DOTS:
        series.append(Series("dots", x, values))
    shown = _TIME_OF_DAY if first.created[_DAY] == last.created[_DAY] else _DAY
    return Chart(
        f"{metric.label} over time",
        f"From {value_of(first.estimate, metric.percent)} on {first.created[_DAY]} "
        f"to {value_of(last.estimate, metric.percent)} on {last.created[_DAY]}.",
        Axis("Built (UTC)", (-0.12, 1.12), ticks=[Tick(0, first.created[shown]), Tick(1, last.created[shown])]),
        Axis(metric.label, None, metric.percent),
        series,
    )
