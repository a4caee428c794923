"""The rows of all parts as one table, whose columns can be taken as numbers, labels or keys."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.core.arrays import narrow_type
from reportgen.errors import InputError, quoted
from reportgen.inputs import numbers
from reportgen.inputs.arrays import as_text, is_numeric, to_numpy
from reportgen.inputs.files import readable
from reportgen.inputs.sheet import Sheet
from reportgen.inputs.source import Kind, Source, name_key
from reportgen.spec.data import ColumnType
from reportgen.spec.values import short_label
from reportgen.stats.sample import Array


@dataclass(frozen=True)
class Coded:
    """A column as its distinct texts and a code for each row; -1 is missing. `per_file` has each sheet's texts."""

    name: str
    values: list[str]
    codes: Array
    per_file: list[set[str]]

    def recoded(self, codes: Sequence[int]) -> Array:
        """Return each row's new code, from one for each value."""
        table = np.array([*codes, -1], narrow_type(max([0, *codes])))
        return self.codes if np.array_equal(table[:-1], np.arange(len(codes))) else table[self.codes]


class TooManyValues(Exception):
    """A column has more distinct values than its reader allows. `some` are the first of them."""

    def __init__(self, some: list[str]) -> None:
        self.some = some


def _label(value: object) -> str:
    return "" if value is None or value != value else str(value).strip()


@dataclass(frozen=True)
class Table:
    """Sheets, one after another. `missing` has the spellings of a missing value that the spec adds."""

    sheets: list[Sheet]
    missing: Sequence[str] = ()

    @classmethod
    def load(cls, sources: Sequence[Source], kinds: Mapping[str, Kind], missing: Sequence[str]) -> "Table":
        """Return the table of these columns from each source."""
        sheets = []
        for source in sources:
            with readable(source.name):
                sheets.append(source.load_as_stated(kinds))
        return cls(sheets, missing)

    @property
    def rows(self) -> int:
        """The number of rows in all sheets."""
        return sum(sheet.rows for sheet in self.sheets)

    def spans(self, name: str | None = None) -> Iterator[tuple[Sheet, slice]]:
        """Yield each sheet, or each that has this column, with its rows' places in the table."""
        start = 0
        for sheet in self.sheets:
            if name is None or name in sheet.columns:
                yield sheet, slice(start, start + sheet.rows)
            start += sheet.rows

    def at(self, row: int | np.integer, name: str) -> str:
        """Return where a cell is, to open a message with."""
        sheet, span = next((sheet, span) for sheet, span in self.spans() if row < span.stop)
        return sheet.at(int(row) - span.start, name)

    def column_at(self, name: str) -> str:
        """Return the first file that has a column, and the column, to open a message with."""
        return f"{next(self.spans(name))[0].name}, column {quoted(name)}"

    def refuse(self, name: str, faulty: Array, problem: str, values: Array | None = None) -> None:
        """If any row is `faulty`, stop at the first. `problem` has {} where that row's entry in `values` goes."""
        if not faulty.any():
            return
        row = faulty.argmax()
        if values is not None:
            problem = problem.replace("{}", f"{values[row]:.10g}", 1)
        if others := int(np.count_nonzero(faulty)) - 1:
            problem += f" The same holds for {others:,} more {'row' if others == 1 else 'rows'}."
        raise InputError(f"{self.at(row, name)}: {problem}")

    def stated_type(self, name: str) -> ColumnType | None:
        """Return the type that the spec states for a column, if it states one."""
        return next(self.spans(name))[0].stated.by_column.get(name)

    def is_numeric(self, name: str) -> bool:
        """Whether every sheet holds this column as numbers, not as text."""
        return all(is_numeric(sheet.columns[name].type) for sheet, _ in self.spans(name))

    def numbers(self, name: str, whole: bool = False, out: Array | None = None) -> Array:
        """Return a column as finite floats of shape (rows,), with NaN for missing ones, in `out` if it is given.

        In a column of `whole` numbers, a comma before three digits sets off thousands.
        """
        out = np.empty(self.rows) if out is None else out
        for sheet, span in self.spans():
            if name in sheet.columns:
                numbers.fill(out[span], sheet, name, self.missing, whole)
            else:
                out[span] = np.nan
        self.refuse(name, np.isinf(out), "the value is {}, but it must be finite. Mend the cell.", out)
        return out

    def labels(self, name: str, limit: int) -> Coded:
        """Return a column as trimmed texts, or raise TooManyValues if there are over `limit` distinct ones."""
        index: dict[str, int] = dict.fromkeys(["", *self.missing], -1)
        blanks, per_file = len(index), []
        codes = np.full(self.rows, -1, np.int8)
        for sheet, span in self.spans(name):
            if pa.types.is_nested(sheet.columns[name].type):
                raise InputError(
                    f"{self.column_at(name)}: each cell holds a list, as in a multi-label problem; reportgen takes "
                    "one label per row."
                )
            seen, start = set[str](), span.start
            for chunk in sheet.columns[name].chunks:
                texts, indices = _dictionary(chunk, sheet.typed, limit)
                lookup = [index.setdefault(text, len(index) - blanks) for text in texts]
                if len(index) - blanks > limit:
                    raise TooManyValues(list(index)[blanks : blanks + 1000])
                codes = codes.astype(np.promote_types(codes.dtype, narrow_type(len(index))), copy=False)
                codes[start : start + len(chunk)] = np.array([*lookup, -1], codes.dtype).take(indices)
                seen.update(texts)
                start += len(chunk)
            per_file.append({text for text in seen if index[text] >= 0})
        return Coded(name, list(index)[blanks:], codes, per_file)

    def refuse_long_labels(self, column: Coded) -> None:
        """Refuse a column whose values the report would show, if one is past the limit."""
        for code, value in enumerate(column.values):
            try:
                short_label(value)
            except ValueError as error:
                self.refuse(column.name, column.codes == code, f"{error} Shorten it, or name another column.")

    def keys(self, name: str) -> pa.Array:
        """Return identifiers as trimmed text, with 7.0 as 7. None may be blank."""
        import pyarrow.compute as pc

        keys = pa.concat_arrays([as_text(sheet.columns[name]) for sheet, _ in self.spans(name)])
        self.refuse(name, to_numpy(pc.utf8_length(keys), 0) == 0, "the value is missing. Every row needs one.")
        if to_numpy(pc.ends_with(keys, ".0"), False).any():
            keys = pc.replace_substring_regex(keys, r"^(-?\d+)\.0$", r"\1")
        return keys

    def refuse_repeated_header(self, columns: list[Coded]) -> None:
        """Refuse a header among the rows, as when files were pasted together: it would pass for a class."""
        repeated = np.ones(1, bool)
        for column in columns:
            header_codes = [code for code, value in enumerate(column.values) if _is_name_of(column, value)]
            if not header_codes:
                return
            repeated = repeated & np.isin(column.codes, header_codes)
        if len({name_key(column.name) for column in columns}) > 1:
            self.refuse(columns[0].name, repeated, "the header is repeated here. Remove the line.")


def _is_name_of(column: Coded, value: str) -> bool:
    return name_key(value.lstrip("\ufeff")) == name_key(column.name)


def _dictionary(chunk: pa.Array, typed: bool, limit: int) -> tuple[list[str], Array]:
    """Return a chunk's distinct texts, and each row's index into them, with -1 for a null."""
    if pa.types.is_null(chunk.type):
        return [], np.full(len(chunk), -1)
    if pa.types.is_dictionary(chunk.type) and typed:
        chunk = chunk.dictionary_decode()  # a categorical may list categories that no row has
    if pa.types.is_float16(chunk.type):
        chunk = chunk.cast(pa.float32())
    encoded = chunk if pa.types.is_dictionary(chunk.type) else chunk.dictionary_encode()
    values = encoded.dictionary
    if pa.types.is_float32(values.type):
        values = values.cast(pa.string()).cast(pa.float64())  # 0.1, as a text file would have it
    if len(values) > 2 * limit + 100:
        raise TooManyValues([_label(value) for value in values[:1000].to_pylist()])
    return [_label(value) for value in values.to_pylist()], to_numpy(encoded.indices, -1)
