"""A figure as plain data. Users' text goes in the caption and legend, which are HTML, so any script renders."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

ACCENT, CONTRAST, MUTED, PALE, INK = "#1f5c99", "#c2570c", "#8a939e", "#9db9d6", "#1c2530"
SOLID, DASHED, DOTTED, DASH_DOTTED = (), (4, 1.6), (1, 1.4), (5, 1.4, 1, 1.4)
# Told apart by colour-blind readers, and with the dashes also in greyscale.
_COLOURS = (ACCENT, CONTRAST, "#0b8a6a", "#a8488f", "#3d3d3d", "#56a7dc", "#b58900")
_DASHES = (SOLID, DASHED, DOTTED, DASH_DOTTED)
SIZE = (4.2, 3.15)  # inches; at a phone's width, text stays above 11 pixels
Values = Sequence[float | None]


@dataclass(frozen=True)
class Series:
    """One mark on a chart. `band` and `ranges` span `low` to `high`; for `area` and `outline`, x holds bins' edges."""

    kind: Literal["line", "band", "dots", "ranges", "area", "outline"]
    x: Values
    y: Values = ()
    label: str | None = None
    colour: str = ACCENT
    dash: tuple[float, ...] = SOLID
    size: float = 1.0
    low: Values = ()
    high: Values = ()


class Tick(NamedTuple):
    """A labelled place on an axis."""

    place: float
    text: str


@dataclass(frozen=True)
class Axis:
    """Without a `span` it fits the data, and without `ticks` they fall on round numbers."""

    label: str | None
    span: tuple[float, float] | None = (0, 1)
    percent: bool = False
    ticks: Sequence[Tick] | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure. `alt` says in words and numbers what it shows. Its identity is the key to its picture."""

    title: str
    alt: str
    x: Axis
    y: Axis
    series: list[Series]

    @property
    def legend(self) -> list[Series]:
        """The series that have a label."""
        return [series for series in self.series if series.label]


def nth_line(index: int, x: Values, y: Values, label: str) -> Series:
    """Return one of several lines that must be told apart."""
    return Series("line", x, y, label, _COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)])


def guide(x: Values, y: Values, label: str, dash: tuple[float, ...] = DASHED) -> Series:
    """Return a faint line to read the data against."""
    return Series("line", x, y, label, MUTED, dash, 0.6)
