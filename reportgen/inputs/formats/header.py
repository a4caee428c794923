"""Find the header among a file's first rows. The columns that the spec names are the best clue."""

import re
from collections.abc import Collection, Sequence

from reportgen.inputs.source import name_key

SEARCHED_ROWS = 50
_LOOKS_NUMERIC = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?\s*%?")


def count_named(cells: Sequence[str], wanted: Collection[str]) -> int:
    """Return how many of the wanted columns a row names."""
    return len({name_key(cell) for cell in cells} & {name_key(name) for name in wanted})


def count_name_like(cells: Sequence[str]) -> int:
    """Return how many of a row's cells could be column names: those with text, and the blank over an index."""
    has_text = [bool(key) and not _LOOKS_NUMERIC.fullmatch(key) for key in map(name_key, cells)]
    has_unnamed_index = len(cells) > 2 and not name_key(cells[0]) and all(has_text[1:])
    return len(cells) if has_unnamed_index else sum(has_text)


def header_row(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int:
    """Return the index of the first row that is most like a header, for formats whose cells are already apart."""
    searched = range(min(len(rows), SEARCHED_ROWS))
    return max(searched, key=lambda index: (count_named(rows[index], wanted), count_name_like(rows[index])))
