"""Everything that the metrics read from a set of rows, each part computed once and on demand."""

import copy
import operator
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any, Generic, TypeVar

from reportgen.stats import losses
from reportgen.stats.areas import PrecisionArea, RocArea, slots_of
from reportgen.stats.calibration import Calibration, stated_and_happened
from reportgen.stats.class_areas import ClassAreas, class_area
from reportgen.stats.composites import Smoothed
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Measure, Ratio
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array, Sample, Task

T = TypeVar("T")
TOP_LABEL = -1  # the ranking of the top probability by whether it was right


class _lazy(Generic[T]):
    """cached_property without Python 3.11's lock, which makes threads wait on each other's tallies."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: Any = None) -> T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


class Tally:
    """Holds the rows, or only sums: `detached` tallies of partitions can be `merged`."""

    def __init__(self, task: Task, sample: Sample | None) -> None:
        self.task, self.sample = task, sample
        self.grouped = sample is not None and sample.units.group is not None
        self._means: dict[str, Ratio] = {}
        self._rankings: dict[int, Ranking] = {}
        self._areas: dict[tuple[str, int], Measure] = {}

    @property
    def rows(self) -> Sample:
        assert self.sample is not None
        return self.sample

    def for_task(self, task: Task) -> "Tally":
        """Return the same sums under a task that differs in its threshold alone."""
        tally = copy.copy(self)
        tally.task = task
        return tally

    def take(self, rows: Array) -> "Tally":
        return Tally(self.task, self.rows.take(rows))

    @_lazy
    def confusion(self) -> Confusion:
        return Confusion.of(self.rows, self.task.labels)

    @_lazy
    def smoothed(self) -> Smoothed:
        return Smoothed(self.confusion)

    def mean(self, name: str) -> Ratio:
        if name not in self._means:
            per_row = losses.PER_ROW[name]
            parts = (Ratio.mean_of(per_row(block, self.task), block.units) for block in self.rows.blocks())
            self._means[name] = reduce(operator.add, parts)
        return self._means[name]

    def ranking(self, label: int) -> Ranking:
        """For two classes it is kept; for many, holding them all would double the memory."""
        if label in self._rankings:
            return self._rankings[label]
        if self.task.positive is not None and label != self.task.positive:
            return self.ranking(self.task.positive).flipped()
        ranking = Ranking.of(*self._scored(label), self.rows.units)
        if self.task.positive is not None:
            self._rankings[label] = ranking
        return ranking

    def _scored(self, label: int) -> tuple[Array, Array]:
        rows = self.rows
        assert rows.scores is not None
        if label == TOP_LABEL:
            return stated_and_happened(rows, self.task)
        if self.task.positive is None:
            return rows.scores[label], rows.actual == label
        return rows.scores if label == self.task.positive else -rows.scores, rows.actual == label

    @_lazy
    def class_areas(self) -> ClassAreas:
        return ClassAreas(self.ranking, self.task.classes, self.confusion, self.sample)

    def area(self, name: str, label: int) -> Measure:
        """One class's `roc_auc` or `average_precision`."""
        if self.task.positive is None:
            return getattr(self.class_areas, name)[label]
        if name == "roc_auc" and self.ranking(self.task.positive).has_both:
            label = self.task.positive
        if (name, label) not in self._areas:
            ranking = self.ranking(label)
            slots = cache(lambda: slots_of(ranking, *self._scored(label)))
            for kind, area in (("roc_auc", RocArea), ("average_precision", PrecisionArea)):
                if kind == name or label == self.task.positive:
                    self._areas[kind, label] = class_area(area(ranking), self.confusion, label, slots, self.sample)
        return self._areas[name, label]

    @_lazy
    def calibration(self) -> Calibration:
        ranking = self.ranking(TOP_LABEL if self.task.positive is None else self.task.positive)
        return Calibration(ranking, self.task, self.sample if self.grouped else None)

    @property
    def ranked_labels(self) -> list[int]:
        if self.task.kind is None:
            return []
        return [*range(self.task.classes), TOP_LABEL] if self.task.positive is None else [self.task.positive]

    def detached(self, coarsen: Callable[[int, Array], Array]) -> "Tally":
        """The sums without the rows. `coarsen` puts a class's scores on a grid; counts and losses stay exact."""
        task, sums = self.task, Tally(self.task, None)
        vars(sums)["confusion"] = self.confusion
        if task.kind is None:
            return sums
        many = task.positive is None
        names = [name for name in losses.PER_ROW if (many if name.startswith("top_") else task.has_probabilities)]
        sums._means = {name: self.mean(name) for name in names}
        for label in self.ranked_labels:
            sums._rankings[label] = Ranking.merged([self.ranking(label).mapped(partial(coarsen, label))])
        return sums

    @classmethod
    def merged(cls, parts: list["Tally"]) -> "Tally":
        first, total = parts[0], cls(parts[0].task, None)
        vars(total)["confusion"] = Confusion.merged([part.confusion for part in parts])
        total._means = {name: reduce(operator.add, (part._means[name] for part in parts)) for name in first._means}
        total._rankings = {key: Ranking.merged([part._rankings[key] for part in parts]) for key in first._rankings}
        return total
