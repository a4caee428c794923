"""Draw a Chart with matplotlib, as a small SVG whose text stays text, or as a PNG for email."""

import io
import re
import threading
from functools import cache
from typing import Any

import numpy as np

from reportgen.outputs.charts import INK, SIZE, Axis, Chart, Series
from reportgen.outputs.safe_matplotlib import Figure, MaxNLocator, matplotlib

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
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in (("labelcolor", "#4a5561"), ("major.size", 0), ("major.pad", 5))
    },
    "xtick.bottom": False,
    "ytick.left": False,
}
_lock = threading.Lock()  # matplotlib's settings are global


def _plot(axes: Any, series: Series) -> None:
    x, y, low, high = (np.array(values, float) for values in (series.x, series.y, series.low, series.high))
    line = {
        "color": series.colour,
        "linewidth": 1.9 * series.size,
        "linestyle": (0, series.dash) if series.dash else "-",
    }
    if series.kind in ("line", "steps"):
        axes.plot(x, y, drawstyle="steps-pre" if series.kind == "steps" else "default", **line)
    elif series.kind == "outline":
        axes.plot(np.repeat(x, 2), np.concatenate([[0], np.repeat(y, 2), [0]]), **line)
    elif series.kind in ("area", "band"):
        if series.kind == "area":
            x, high, low = np.repeat(x, 2)[1:-1], np.repeat(y, 2), np.zeros(2 * len(y))
        opacity = 0.16 if series.kind == "band" else 0.38
        axes.fill(np.append(x, x[::-1]), np.append(high, low[::-1]), color=series.colour, alpha=opacity, linewidth=0)
    else:
        if series.kind == "ranges":
            ends = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
            axes.plot(np.repeat(x, 3), ends, color=series.colour, linewidth=1.2)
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


def _scale(axis: Axis, values: list[Any]) -> tuple[tuple[float, float], list[tuple[float, str]]]:
    """The limits, a little wider than the data, and the ticks."""
    known = [value for part in values for value in part if value is not None] or [0, 1]
    low, high = axis.span or (min(known), max(known))
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        low, high = low - (abs(low) / 50 or 0.01), high + (abs(high) / 50 or 0.01)
    margin = (high - low) * (0.015 if axis.span else 0.08)
    limits = low - margin, high + margin
    if axis.ticks is not None:
        return limits, list(axis.ticks)
    places = [round(place, 14) + 0.0 for place in MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)]
    inside = [place for place in places if limits[0] <= place <= limits[1]]
    return limits, [
        (place, (f"{100 * place:.6g}%" if axis.percent else f"{place:.6g}").replace("-", "−")) for place in inside
    ]


@cache
def _axes() -> Any:
    """Making axes and their ticks takes longer than drawing, so every chart uses the same ones."""
    axes = Figure(SIZE).add_axes((0, 0, 1, 1))
    axes.set_title("", y=1)
    return axes


def _blank_axes() -> Any:
    for artist in [*_axes().lines, *_axes().patches]:
        artist.remove()
    return _axes()


def _figure(chart: Chart) -> Figure:
    x_limits, x_ticks = _scale(chart.x, [series.x for series in chart.series])
    y_limits, y_ticks = _scale(
        chart.y, [part for series in chart.series for part in (series.y, series.low, series.high)]
    )
    left = 0.08 + 0.023 * max(4, *(len(text) for _, text in y_ticks))
    axes = _blank_axes()
    axes.set_position((left, 0.16, 0.95 - left, 0.81))
    axes.set(xlim=x_limits, ylim=y_limits)
    for series in chart.series:
        _plot(axes, series)
    # Fixed places spare matplotlib from measuring every label to lay them out.
    for axis, label, ticks in ((axes.xaxis, chart.x.label, x_ticks), (axes.yaxis, chart.y.label, y_ticks)):
        axis.set_ticks([place for place, _ in ticks], [text for _, text in ticks])
        axis.set_label_text(label)
    axes.xaxis.set_label_coords(0.5, -0.125)
    axes.yaxis.set_label_coords(-(left - 0.045) / (0.95 - left), 0.5)
    return axes.figure


def _compact(svg: str) -> str:
    svg = re.sub(r"<metadata>.*?</metadata>|<g id=\"[^\"]*\"/>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r"<g id=\"[^\"]*\">", "<g>", svg)
    svg = re.sub(
        r"font-family: [^;\"]*;?|(?<=px )'DejaVu Sans'[^;\"]*",
        lambda match: "" if match[0][0] == "f" else "sans-serif",
        svg,
    )
    svg = re.sub(r' (d|x|y|transform)="[^"]*"', lambda match: re.sub(r"(\.\d\d)\d+", r"\1", match[0]), svg)
    svg = svg.replace("<svg ", '<svg font-family="system-ui,Segoe UI,Helvetica,Arial,sans-serif" ', 1)
    return re.sub(r"\s+", " ", re.sub(r">\s+<", "><", svg)).replace(" L ", " ").replace(": ", ":")


def draw(chart: Chart, kind: str = "svg") -> bytes:
    """With matplotlib's own defaults, whatever the user's are, so that the bytes are the same everywhere."""
    buffer = io.BytesIO()
    with _lock, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        metadata = {"Date": None} if kind == "svg" else {"Software": None}
        _figure(chart).savefig(buffer, format=kind, metadata=metadata, dpi=72 if kind == "svg" else 200)
    return _compact(buffer.getvalue().decode()).encode() if kind == "svg" else buffer.getvalue()
