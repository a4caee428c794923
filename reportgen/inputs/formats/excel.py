"""Excel and OpenDocument workbooks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.inputs.formats import header
from reportgen.inputs.formats.cells import CellSource, cell_text
from reportgen.inputs.sheet import Numbering, SheetRecord
from reportgen.spec.data import ReadSpec


@dataclass(frozen=True)
class _Worksheet:
    title: str
    rows: Sequence[Sequence[object]]
    header_row: int

    @property
    def header(self) -> list[str]:
        return [cell_text(value) for value in self.rows[self.header_row]]


class Excel(CellSource):
    """One worksheet: the one that the spec names, else the one that has most of the `wanted` columns."""

    def __init__(self, path: Path, name: str, read: ReadSpec, wanted: Collection[str]) -> None:
        worksheet = _best(_worksheets(path, name, read.sheet, wanted), name, wanted)
        below_header = range(worksheet.header_row + 1, len(worksheet.rows))
        filled = [index for index in below_header if any(cell_text(value).strip() for value in worksheet.rows[index])]
        self.name = name
        self.header = worksheet.header
        self._rows = [worksheet.rows[index] for index in filled]
        self._numbering = Numbering("row", [index + 1 for index in filled])
        self._decimal = read.decimal
        self._record = SheetRecord(worksheet=worksheet.title)

    def _values(self, index: int) -> list[object]:
        return [row[index] for row in self._rows]


def _worksheets(path: Path, name: str, chosen: str | None, wanted: Collection[str]) -> list[_Worksheet]:
    """Return the worksheets that are not empty; with a `chosen` title, only that one."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            titles = [title for title in book.sheet_names if chosen is None or title.casefold() == chosen.casefold()]
            if chosen is not None and not titles:
                hint = suggestion(chosen, book.sheet_names, "sheets")
                raise InputError(f"{name} has no sheet {quoted(chosen)}. {hint}")
            rows_by_title = {
                title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
                for title in titles
            }
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}. Save it again.") from None
    return [_Worksheet(title, rows, _header_row(rows, wanted)) for title, rows in rows_by_title.items() if rows]


def _header_row(rows: Sequence[Sequence[object]], wanted: Collection[str]) -> int:
    top = [[cell_text(value) for value in row] for row in rows[: header.SEARCHED_ROWS]]
    return header.header_row(top, wanted)


def _best(worksheets: list[_Worksheet], name: str, wanted: Collection[str]) -> _Worksheet:
    if not worksheets:
        raise InputError(f"{name} is empty: it has no header and no rows.")
    if not wanted:
        return max(worksheets, key=lambda worksheet: len(worksheet.rows))
    counts = [header.count_named(worksheet.header, wanted) for worksheet in worksheets]
    best = [worksheet for worksheet, count in zip(worksheets, counts, strict=True) if count == max(counts)]
    if len(best) > 1 and max(counts) > 0:
        titles = listed(worksheet.title for worksheet in best)
        raise InputError(f"{name}: the sheets {titles} all fit. Choose one with `read: {{sheet: }}`.")
    return best[0]
