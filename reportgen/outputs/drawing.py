"""Draw a Chart with matplotlib, as a small SVG whose text stays text, or as a PNG for email."""

import contextlib
import io
import re
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from reportgen.outputs.charts import INK, SIZE, Axis, Chart, Series, Tick, Values
from reportgen.outputs.safe_matplotlib import Axes, Figure, MaxNLocator, matplotlib

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "reportgen",
    "font.size": 10.5,
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.labelcolor": INK,
    "axes.edgecolor": "#aab2bc",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8ebef",
    "xtick.labelcolor": "#4a5561",
    "xtick.major.size": 0,
    "xtick.major.pad": 5,
    "ytick.labelcolor": "#4a5561",
    "ytick.major.size": 0,
    "ytick.major.pad": 5,
    "xtick.bottom": False,
    "ytick.left": False,
}
_lock = threading.Lock()  # matplotlib's settings are global, and the axes are shared


@dataclass(frozen=True)
class _Scale:
    limits: tuple[float, float]
    ticks: list[Tick]


def draw(chart: Chart, file_format: Literal["svg", "png"]) -> bytes:
    """Return the picture, whose bytes are the same anywhere."""
    buffer = io.BytesIO()
    with plotted(chart) as axes:
        figure = axes.figure
        assert isinstance(figure, Figure)
        if file_format == "png":
            figure.savefig(buffer, format="png", metadata={"Software": None}, dpi=200)
            return buffer.getvalue()
        figure.savefig(buffer, format="svg", metadata={"Date": None}, dpi=72)
    return _compact(buffer.getvalue().decode()).encode()


@contextlib.contextmanager
def plotted(chart: Chart) -> Iterator[Axes]:
    """Yield matplotlib axes that show the chart, under matplotlib's defaults whatever the user's are."""
    with _lock, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        yield _axes_showing(chart)


def _axes_showing(chart: Chart) -> Axes:
    x = _scale(chart.x, [series.x for series in chart.series])
    y = _scale(chart.y, [part for series in chart.series for part in (series.y, series.low, series.high)])
    # Fixed places for the axes, title and labels spare matplotlib from measuring every text to lay them out.
    left = 0.08 + 0.023 * max(4, *(len(tick.text) for tick in y.ticks))
    width = 0.95 - left
    axes = _blank_axes()
    axes.set_position((left, 0.16, width, 0.81))
    axes.set(xlim=x.limits, ylim=y.limits)
    for series in chart.series:
        _plot(axes, series)
    for axis, label, scale in ((axes.xaxis, chart.x.label, x), (axes.yaxis, chart.y.label, y)):
        axis.set_ticks([tick.place for tick in scale.ticks], [tick.text for tick in scale.ticks])
        axis.set_label_text(label or "")
    axes.xaxis.set_label_coords(0.5, -0.125)
    axes.yaxis.set_label_coords(-(left - 0.045) / width, 0.5)
    return axes


@cache
def _shared_axes() -> Axes:
    """Return the axes that every chart uses. New ones for each make an index with 16 charts take 1.2 times as long."""
    axes = Figure(SIZE).add_axes((0, 0, 1, 1))
    axes.set_title("", y=1)
    return axes


def _blank_axes() -> Axes:
    axes = _shared_axes()
    for artist in [*axes.lines, *axes.patches]:
        artist.remove()
    return axes


def _plot(axes: Axes, series: Series) -> None:
    x, y, low, high = (np.array(values, float) for values in (series.x, series.y, series.low, series.high))
    match series.kind:
        case "line":
            _line(axes, series, x, y)
        case "outline":
            _line(axes, series, np.repeat(x, 2), np.concatenate([[0], np.repeat(y, 2), [0]]))
        case "area":
            _fill(axes, series, np.repeat(x, 2)[1:-1], np.zeros(2 * len(y)), np.repeat(y, 2), opacity=0.38)
        case "band":
            _fill(axes, series, x, low, high, opacity=0.16)
        case "ranges":
            # One line for all the ranges, broken by NaN.
            ends = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
            axes.plot(np.repeat(x, 3), ends, color=series.colour, linewidth=1.2)
            _dots(axes, series, x, y)
        case "dots":
            _dots(axes, series, x, y)


def _line(axes: Axes, series: Series, x: np.ndarray, y: np.ndarray) -> None:
    style = (0, series.dash) if series.dash else "-"
    axes.plot(x, y, color=series.colour, linewidth=1.9 * series.size, linestyle=style)


def _fill(axes: Axes, series: Series, x: np.ndarray, low: np.ndarray, high: np.ndarray, opacity: float) -> None:
    axes.fill(np.append(x, x[::-1]), np.append(high, low[::-1]), color=series.colour, alpha=opacity, linewidth=0)


def _dots(axes: Axes, series: Series, x: np.ndarray, y: np.ndarray) -> None:
    axes.plot(
        x,
        y,
        "o",
        color=series.colour,
        markersize=6 * series.size,
        markeredgecolor="white",
        markeredgewidth=0.7,
        clip_on=False,
        zorder=3,
    )


def _scale(axis: Axis, data: Iterable[Values]) -> _Scale:
    """Return limits a little wider than the axis's span or the data, and the ticks within them."""
    known = [value for values in data for value in values if value is not None] or [0, 1]
    low, high = axis.span or (min(known), max(known))
    is_one_point = high - low <= 1e-9 * max(abs(low), abs(high))
    if is_one_point:
        low, high = low - (abs(low) / 50 or 0.01), high + (abs(high) / 50 or 0.01)
    margin = (high - low) * (0.015 if axis.span else 0.08)
    limits = low - margin, high + margin
    if axis.ticks is not None:
        return _Scale(limits, list(axis.ticks))
    round_numbers = MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    places = [round(place, 14) + 0.0 for place in round_numbers]  # adding zero turns -0.0 into 0.0
    return _Scale(limits, [_tick(place, axis) for place in places if limits[0] <= place <= limits[1]])


def _tick(place: float, axis: Axis) -> Tick:
    text = f"{100 * place:.6g}%" if axis.percent else f"{place:.6g}"
    return Tick(place, text.replace("-", "−"))


def _compact(svg: str) -> str:
    """Return the SVG in the reader's own font, without metadata, ids, spaces or digits that nobody would see."""
    svg = re.sub(r'<metadata>.*?</metadata>|<g id="[^"]*"/>', "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'<g id="[^"]*">', "<g>", svg)
    svg = re.sub(r'font-family: [^;"]*;?', "", svg)
    svg = re.sub(r"(?<=px )'DejaVu Sans'[^;\"]*", "sans-serif", svg)
    svg = re.sub(r' (d|x|y|transform)="[^"]*"', lambda match: re.sub(r"(\.\d\d)\d+", r"\1", match[0]), svg)
    svg = svg.replace("<svg ", '<svg font-family="system-ui,Segoe UI,Helvetica,Arial,sans-serif" ', 1)
    svg = re.sub(r">\s+<", "><", svg)
    return re.sub(r"\s+", " ", svg).replace(" L ", " ").replace(": ", ":")
