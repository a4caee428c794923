"""Whether a handful of groups, or of heavily weighted rows, carry the result."""

import numpy as np

from reportgen.findings import Finding, warning
from reportgen.stats.confusion import Confusion
from reportgen.wording import count, counted

_FEW_GROUPS = 10
_CONCENTRATED_SHARE = 0.2
_AMPLE_ROWS = 1000


def check(confusion: Confusion) -> list[Finding]:
    """Return warnings on the groups and weights of the test rows that this matrix counts."""
    return [*_few_groups(confusion), *_concentrated_weights(confusion)]


def _few_groups(confusion: Confusion) -> list[Finding]:
    group = confusion.cells.units.group
    if group is None:
        return []
    weights = np.bincount(group, confusion.weight)
    groups, effective_groups = np.count_nonzero(weights), round(confusion.total**2 / np.sum(weights**2))
    if effective_groups > _FEW_GROUPS:
        return []
    if groups <= _FEW_GROUPS:
        seen = f"The test rows come from only {counted(int(groups), 'group')}"
    else:
        seen = f"The {groups:,} groups of test rows are so unequal that they count as about {effective_groups}"
    text = (
        f"{seen}. So few say little of how groups differ, and a new one may fall outside the intervals. Test on more "
        "groups."
    )
    return [warning("few_groups", text)]


def _concentrated_weights(confusion: Confusion) -> list[Finding]:
    units = confusion.cells.units
    if not units.weighted or units.square is None:
        return []
    effective_rows = confusion.total**2 / float(units.square.sum())  # Kish's
    if effective_rows > _CONCENTRATED_SHARE * confusion.rows or effective_rows >= _AMPLE_ROWS:
        return []
    text = (
        f"A few rows hold much of the weight, so the {count(confusion.rows)} test rows count as about "
        f"{count(round(effective_rows))}. The figures turn on those few, and the intervals may be too narrow. Check "
        "the largest weights, and cap them or test on more such rows."
    )
    return [warning("concentrated_weights", text)]
