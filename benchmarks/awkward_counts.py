"""Intervals where a few rows decide: python -m benchmarks.awkward_counts [RUNS].

Each truth is exact: it is the metric of the table of chances that the samples are drawn from.
"""

import sys
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from benchmarks.timing import head, row
from reportgen.stats.intervals import Statistic
from reportgen.stats.metrics import METRICS
from reportgen.stats.paired import Pair
from reportgen.stats.sample import Array, Sample, Task, Units
from reportgen.stats.tally import RowsTally

Design = Literal["plain", "weighted", "grouped"]
AVERAGES = ["balanced_accuracy", "f1_macro", "precision_macro"]
_SEED = 2027


def _statistic(name: str, tally: RowsTally) -> Statistic:
    statistic = METRICS[name].overall(tally)
    assert isinstance(statistic, Statistic)
    return statistic


def _holds(name: str, tally: RowsTally, truth: float) -> bool:
    low, high = _statistic(name, tally).interval(0.95, tally.grouped)
    return bool(low <= truth <= high)


def _draw(rng: np.random.Generator, chances: Array, rows: int, design: Design) -> tuple[tuple[Array, ...], Units]:
    """Return the cell of each row, as one array of codes for each axis of `chances`, and the rows' units.

    In groups of five, each row copies the group's cell half the time.
    """
    cells = rng.choice(chances.size, rows, p=chances.ravel())
    units = Units()
    if design == "weighted":
        units = Units.of(weight=rng.lognormal(0, 0.6, rows))
    if design == "grouped":
        group = np.arange(rows) // 5
        cells = np.where(rng.random(rows) < 0.5, cells[5 * group], cells)
        units = Units.of(group=group)
    return np.unravel_index(cells, chances.shape), units


@dataclass(frozen=True)
class RareMisses:
    """Two models that err independently. A false alarm costs 1; the rates are the first model's, then the second's."""

    rows: int
    miss_rates: tuple[float, float]
    alarm_rates: tuple[float, float] = (0.1, 0.21)
    share: float = 0.02
    miss_cost: float = 500
    design: Design = "plain"

    def __str__(self) -> str:
        misses = " and ".join(f"{self.rows * self.share * rate:.3g}" for rate in self.miss_rates)
        return f"{self.rows:,} rows, {misses} misses expected at {self.miss_cost:,g}, {self.design}"

    def run(self, runs: int) -> tuple[float, float]:
        """Return how often the difference's interval holds the truth, and how often the dearer model clearly wins."""
        rng, task = np.random.default_rng(_SEED), Task(2, 2, 1, costs={(0, 1): 1, (1, 0): self.miss_cost})
        alarms, misses = np.array(self.alarm_rates), np.array(self.miss_rates)
        negatives = np.outer([1 - alarms[0], alarms[0]], [1 - alarms[1], alarms[1]]) * (1 - self.share)
        positives = np.outer([misses[0], 1 - misses[0]], [misses[1], 1 - misses[1]]) * self.share
        costs = misses * self.share * self.miss_cost + alarms * (1 - self.share)
        truth, held, misled = costs[0] - costs[1], 0, 0
        for _ in range(runs):
            (actual, *answers), units = _draw(rng, np.array([negatives, positives]), self.rows, self.design)
            pair = Pair(*(RowsTally(task, Sample(actual, predicted, None, units)) for predicted in answers))
            first, second = (_statistic("expected_cost", tally) for tally in (pair.first, pair.second))
            test = pair.difference(METRICS["expected_cost"], first, second, 0.95)
            assert test is not None
            held += test.low <= truth <= test.high
            misled += test.p_value < 0.05 and test.value * truth <= 0
        return held / runs, misled / runs


@dataclass(frozen=True)
class DearCell:
    """Equally common classes and 85% accuracy. Each mistake costs 1, but for one kind that is rare and dear."""

    rows: int
    classes: int
    expected: float  # rows in the dear cell
    cost: float = 1000
    design: Design = "plain"

    def __str__(self) -> str:
        return (
            f"{self.rows:,} rows, {self.classes} classes, {self.expected:g} expected at {self.cost:,g}, {self.design}"
        )

    def run(self, runs: int) -> float:
        """Return how often the cost's interval holds the truth."""
        is_right = np.eye(self.classes, dtype=bool)
        chances, costs = np.where(is_right, 0.85, 0.15 / (self.classes - 1)) / self.classes, 1.0 - is_right
        chances[0, 1], costs[0, 1] = self.expected / self.rows, self.cost
        chances /= chances.sum()
        task = Task(self.classes, self.classes, costs={(i, j): cost for (i, j), cost in np.ndenumerate(costs)})
        rng, truth, held = np.random.default_rng(_SEED), float((chances * costs).sum()), 0
        for _ in range(runs):
            (actual, predicted), units = _draw(rng, chances, self.rows, self.design)
            held += _holds("expected_cost", RowsTally(task, Sample(actual, predicted, None, units)), truth)
        return held / runs


@dataclass(frozen=True)
class SmallClasses:
    """Classes whose sizes cycle through `sizes`, exactly or, if `drawn`, on average.

    Recall runs evenly through `recalls`. Mistakes name any other class alike, or favour the `large` or the `next` one.
    """

    classes: int = 40
    recalls: tuple[float, float] = (0.7, 0.7)
    sizes: tuple[int, ...] = (1, 2, 3, 4, 5)
    mistakes: Literal["any", "large", "next"] = "any"
    drawn: bool = False
    weighted: bool = False

    def __str__(self) -> str:
        sizes = " to ".join(str(size) for size in sorted({min(self.sizes), max(self.sizes)}))
        recalls = " to ".join(f"{recall:.0%}" for recall in sorted(set(self.recalls)))
        parts = [f"{self.classes} classes of {sizes}", f"recall {recalls}", f"mistaken for {self.mistakes}"]
        return ", ".join([*parts, *(name for name in ("drawn", "weighted") if getattr(self, name))])

    def run(self, runs: int) -> dict[str, float]:
        """Return, by metric, how often the interval holds the truth."""
        rng, task = np.random.default_rng(_SEED), Task(self.classes, self.classes)
        sizes = np.resize(self.sizes, self.classes)
        answers = self._answer_chances(sizes)
        actual, predicted = np.indices(answers.shape).reshape(2, -1)
        everyone = RowsTally(task, Sample(actual, predicted, None, Units.of(weight=sizes[actual] * answers.ravel())))
        truth = {name: _statistic(name, everyone).value for name in AVERAGES}
        held = dict.fromkeys(AVERAGES, 0)
        for _ in range(runs):
            class_rows = rng.multinomial(sizes.sum(), sizes / sizes.sum()) if self.drawn else sizes
            actual = np.repeat(np.arange(self.classes), class_rows)
            predicted = rng.multinomial(1, answers[actual]).argmax(axis=1)
            units = Units.of(weight=rng.lognormal(0, 0.6, len(actual)) if self.weighted else None)
            tally = RowsTally(task, Sample(actual, predicted, None, units))
            for name in AVERAGES:
                held[name] += _holds(name, tally, truth[name])
        return {name: hits / runs for name, hits in held.items()}

    def _answer_chances(self, sizes: Array) -> Array:
        """Return the chance of each answer for a row of each class, shape (classes, classes)."""
        right, recalls = np.eye(self.classes), np.linspace(*self.recalls, self.classes)[:, None]
        wrong = {"any": 1 - right, "large": (1 - right) * sizes, "next": np.roll(right, 1, axis=1)}[self.mistakes]
        return recalls * right + (1 - recalls) * wrong / wrong.sum(axis=1, keepdims=True)


RARE_MISSES = [
    RareMisses(2000, (0.03, 0.0)),
    RareMisses(2000, (0.05, 0.0)),
    RareMisses(2000, (0.1, 0.02)),
    RareMisses(2000, (0.05, 0.05), alarm_rates=(0.1, 0.1)),
    RareMisses(10_000, (0.2, 0.1)),
    RareMisses(500, (0.3, 0.1), share=0.1, miss_cost=20),
    RareMisses(2000, (0.3, 0.2), share=0.3, miss_cost=3),
    RareMisses(2000, (0.06, 0.0), design="weighted"),
    RareMisses(2000, (0.06, 0.0), design="grouped"),
    RareMisses(2000, (0.2, 0.02), design="grouped"),
]
DEAR_CELLS = [
    DearCell(1000, 5, 0.5),
    DearCell(1000, 10, 1),
    DearCell(1000, 10, 3),
    DearCell(300, 3, 2),
    DearCell(5000, 20, 8),
    DearCell(500, 5, 4, cost=5),
    DearCell(1000, 10, 3, design="weighted"),
    DearCell(1000, 10, 3, design="grouped"),
]
SMALL_CLASSES = [
    *(
        replace(scenario, drawn=drawn)
        for scenario in (SmallClasses(), SmallClasses(recalls=(0.9, 0.9)), SmallClasses(recalls=(0.3, 0.3)))
        for drawn in (False, True)
    ),
    SmallClasses(mistakes="large"),
    SmallClasses(mistakes="next"),
    SmallClasses(recalls=(0.3, 1.0), mistakes="large"),
    SmallClasses(weighted=True),
    SmallClasses(sizes=(1,)),
    SmallClasses(sizes=(2,)),
    SmallClasses(15),
    SmallClasses(200),
    SmallClasses(200, mistakes="large", drawn=True),
    SmallClasses(sizes=(1, 2, 3, 5, 100), mistakes="large"),
]


def _percents(*shares: float) -> list[str]:
    return [f"{100 * share:.1f}" for share in shares]


def main(runs: int) -> None:
    """Print the tables, in % of the runs."""
    head("two models", "Difference in cost", "dearer model clearly better")
    for rivals in RARE_MISSES:
        row(rivals, *_percents(*rivals.run(runs)))
    print()
    head("one dear kind of mistake", METRICS["expected_cost"].label)
    for dear in DEAR_CELLS:
        row(dear, *_percents(dear.run(runs)))
    print()
    head("small classes", *(METRICS[name].label for name in AVERAGES))
    for small in SMALL_CLASSES:
        row(small, *_percents(*small.run(runs).values()))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
