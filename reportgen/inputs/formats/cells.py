"""What the formats share that arrive as Python values, cell by cell."""

from abc import abstractmethod
from collections.abc import Mapping

import pyarrow as pa

from reportgen.inputs.arrays import arrow_column
from reportgen.inputs.sheet import Numbering, Sheet, SheetRecord
from reportgen.inputs.source import Kind, Source


class CellSource(Source):
    """A source whose values become text, so that they mean what they would in a CSV file."""

    _numbering: Numbering
    _decimal: str | None
    _record = SheetRecord()

    @abstractmethod
    def _values(self, index: int) -> list[object]:
        """Return the cells of the column at this place in the header."""

    def load(self, kinds: Mapping[str, Kind]) -> Sheet:
        """Return the columns as text. Floats stay floats, unless they are labels."""
        columns = {name: _column(self._values(index), kinds[name]) for name, index in self.positions(kinds).items()}
        rows = len(self._numbering.numbers)
        return Sheet(self.name, rows, columns, self._numbering, decimal=self._decimal, record=self._record)


def cell_text(value: object) -> str:
    """Return a cell as a CSV file would hold it. A whole float has no decimals."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value)
    return "" if value is None else str(value)


def _column(values: list[object], kind: Kind) -> pa.ChunkedArray:
    if kind != "label" and any(type(value) is float for value in values[:100]):
        return arrow_column([None if value == "" else value for value in values])
    return arrow_column([value if type(value) is str else cell_text(value) for value in values])
