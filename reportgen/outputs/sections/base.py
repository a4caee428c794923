"""What every section has. Each extends it with the data that its partial reads."""

from dataclasses import dataclass, field
from typing import ClassVar

from reportgen.outputs.charts import Chart


@dataclass(frozen=True)
class Section:
    """A part of the page. `reading` is the sentence under its title, which says what this result means."""

    available: ClassVar[bool] = True
    is_of_one_model: ClassVar[bool] = True  # of the model under review, which the heading then names
    title: str
    reading: str
    charts: list[Chart] = field(default_factory=list, kw_only=True)


@dataclass(frozen=True)
class Unavailable(Section):
    """A section that lacks its input. Its `reading` says what would enable it, and its partial is left out."""

    available: ClassVar[bool] = False
