"""Test rows that repeat training rows more often than chance explains.

Copies show in one of two ways. If they were put among the test rows, those repeat training rows more often than
training rows repeat each other. If the data held them before it was split, both repeat alike, and what tells is that
the repeated rows are too distinctive to match by chance.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.core.cases import RowsCase
from reportgen.core.features import is_text
from reportgen.findings import Finding, warning
from reportgen.stats.intervals import critical, wilson
from reportgen.stats.sample import Array
from reportgen.wording import joined, named, percent

_LEAST_EXCESS = 0.02
_CONFIDENCE = 0.99
_UNLIKELY_MATCH = 0.05  # a row's chance of having a twin if the columns were shuffled
_NEAR_MISS = 0.6  # the share of a row's information that another row has in common with it
_LEAST_COPIES = 10
_MOST_CONFLICT = 0.2  # between the classes of twins, as a share of that between any two rows
_MOST_EXAMINED_ROWS = 300
_MOST_SEARCHED_VALUES = 1_000_000


@dataclass(frozen=True)
class _Table:
    """The training rows and then the test rows, with a code for each distinct value of each feature."""

    codes: pd.DataFrame
    actual: Array
    train_counts: Array  # the rows that each training row stands for

    @property
    def train_rows(self) -> int:
        return len(self.train_counts)

    @property
    def test_rows(self) -> int:
        return len(self.actual) - self.train_rows

    @cached_property
    def patterns(self) -> Array:
        """A code for each distinct combination of features, numbered in order of appearance."""
        return pd.factorize(pd.util.hash_pandas_object(self.codes, index=False))[0]

    @cached_property
    def answered_patterns(self) -> Array:
        """A code for each distinct combination of features and class."""
        return pd.factorize(self.patterns * (int(self.actual.max()) + 1) + self.actual)[0]

    def repeating(self, patterns: Array) -> Array:
        """Return the test rows whose pattern is also a training row's."""
        return self.train_rows + np.flatnonzero(patterns[self.train_rows :] <= patterns[: self.train_rows].max())

    def information(self, rows: Array) -> Array:
        """Return minus the log of how common each of these rows' values is, shape (rows, features)."""
        columns = (column.to_numpy() for _, column in self.codes.items())
        return -np.log(np.column_stack([np.bincount(codes)[codes[rows]] / len(codes) for codes in columns]))

    def shuffled_chance(self, information: Array) -> Array:
        """Return the chance that some training row would match each row, if every column were shuffled."""
        return -np.expm1(-self.train_counts.sum() * np.exp(-information.sum(axis=1)))


def check(train: RowsCase, test: RowsCase) -> list[Finding]:
    """Return a warning if test rows are copies of training rows, in all features or in all but row numbers."""
    features = pd.concat([train.features, test.features], ignore_index=True)
    codes = pd.DataFrame({name: pd.factorize(column, use_na_sentinel=False)[0] for name, column in features.items()})
    actual = np.concatenate([train.rows.truth.actual, test.rows.truth.actual])
    train_rows, counts = len(train.rows.truth.actual), train.rows.truth.units.count
    if counts is None:
        counts = np.ones(train_rows)
    findings = _overlap(_Table(codes, actual, counts), ignored=[])
    row_numbers = [name for name in features if _numbers_the_rows(features[name], codes[name].to_numpy(), train_rows)]
    if not findings and 0 < len(row_numbers) < codes.shape[1]:
        return _overlap(_Table(codes.drop(columns=row_numbers), actual, counts), ignored=row_numbers)
    return findings


def _numbers_the_rows(column: pd.Series, codes: Array, train_rows: int) -> bool:
    """Whole numbers or text that never repeat within the training rows, nor within the test rows."""
    if codes[train_rows - 1] != train_rows - 1 or np.bincount(codes[train_rows:]).max() > 1:
        return False
    return is_text(column) or bool((column == column.round()).all())


def _overlap(table: _Table, ignored: list[str]) -> list[Finding]:
    repeats = len(table.repeating(table.answered_patterns)) / table.test_rows
    if repeats < _LEAST_EXCESS:
        return []
    excess = max(_excess_over_training(table, repeats), _distinctive_copies(table))
    if excess < _LEAST_EXCESS:
        return []
    but_for = f" but for {joined([named(str(name)) for name in ignored])}" if ignored else ""
    text = (
        f"{percent(repeats)} of the test rows are exact copies of training rows{but_for}, where chance explains no "
        f"more than about {percent(max(repeats - excess, 0), 0)}. The model has seen those answers, so the results "
        "flatter it. Remove the copies, or name the column that ties them together as `group`."
    )
    return [warning("train_test_overlap", text)]


def _some_of(rows: Array, most: int) -> Array:
    return rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, replace=False)


def _excess_over_training(table: _Table, repeats: float) -> float:
    """Return how much more often test rows repeat training rows than those repeat each other; 0 unless clearly."""
    sizes = np.bincount(table.answered_patterns[: table.train_rows], table.train_counts)
    test_rows = _some_of(table.train_rows + np.arange(table.test_rows), _MOST_EXAMINED_ROWS)
    shuffled = table.shuffled_chance(table.information(test_rows)).mean()  # the training rows may be deduplicated
    chance = float(max(sizes[sizes > 1].sum() / sizes.sum(), shuffled))
    z = critical(_CONFIDENCE)
    # Repeats in training come in pairs, which halves the evidence.
    is_clear = wilson(repeats, table.test_rows, z).low > wilson(chance, table.train_rows / 2, z).high
    # Where rows often match by chance, a slight shift in who is tested moves that rate by many points.
    is_beyond_a_shift = repeats - chance >= chance * (1 - chance)
    return repeats - chance if is_clear and is_beyond_a_shift else 0.0


def _distinctive_copies(table: _Table) -> float:
    """Return the share of test rows that have a twin which chance does not explain; 0 unless it clearly matters.

    Shuffling understates chance where features are correlated. But rows that match by chance also have near misses,
    and twins of another class, and copies have neither.
    """
    repeating = table.repeating(table.patterns)
    examined = _some_of(repeating, _MOST_EXAMINED_ROWS)
    unlikely = examined[table.shuffled_chance(table.information(examined)) < _UNLIKELY_MATCH]
    copies = unlikely[~_has_near_miss(table, unlikely)]
    # Where most repeats are by chance, so are the few that happen to lack a near miss.
    is_clear = len(copies) >= max(_LEAST_COPIES, len(examined) / 2)
    if not is_clear or not _twins_share_their_class(table, copies):
        return 0.0
    return len(copies) / len(examined) * len(repeating) / table.test_rows


def _has_near_miss(table: _Table, rows: Array) -> Array:
    """Return whether each row has most of its information, but not all, in common with some training row."""
    searched = _some_of(np.arange(table.train_rows), _MOST_SEARCHED_VALUES // table.codes.shape[1])
    others, other_patterns = table.codes.iloc[searched].to_numpy(), table.patterns[searched]
    has_near_miss = np.zeros(len(rows), bool)
    values, information = table.codes.iloc[rows].to_numpy(), table.information(rows)
    for place, pattern in enumerate(table.patterns[rows]):
        in_common = np.einsum("rf,f->r", others == values[place], information[place])
        most_in_common = in_common[other_patterns != pattern].max(initial=0)
        has_near_miss[place] = most_in_common > _NEAR_MISS * information[place].sum()
    return has_near_miss


def _twins_share_their_class(table: _Table, rows: Array) -> bool:
    _, first_with_pattern = np.unique(table.patterns[: table.train_rows], return_index=True)
    twins = first_with_pattern[table.patterns[rows]]
    conflict = np.mean(table.actual[twins] != table.actual[rows])
    class_shares = np.bincount(table.actual) / len(table.actual)
    return bool(conflict <= _MOST_CONFLICT * (1 - np.sum(class_shares**2)))
