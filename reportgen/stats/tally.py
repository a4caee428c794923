"""Everything that the metrics read from a set of rows, each part computed once and on demand."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial, reduce

import numpy as np

from reportgen.stats import losses
from reportgen.stats.area_intervals import AreaName, measure_area
from reportgen.stats.areas import slots_of
from reportgen.stats.calibration import Calibration, forecasts
from reportgen.stats.class_areas import ClassAreas, measure_class_areas
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Influence, Measure, Statistic
from reportgen.stats.ranking import Ranking
from reportgen.stats.ratio import Ratio
from reportgen.stats.sample import Array, Sample, Task
from reportgen.stats.smoothing import Smoothed

TOP_LABEL = -1  # the ranking of the top probability by whether it was right
# Up to this many groups are compared by the jackknife. Tuned: with 35, the plain sum over groups covers 90% or more.
_FEW_GROUPS = 30


class Tally(ABC):
    """A confusion matrix, mean losses and rankings, and what follows from those three.

    A `RowsTally` computes them from its rows; a `SummedTally` is given them, and has no `sample`.
    """

    confusion: Confusion

    def __init__(self, task: Task, sample: Sample | None) -> None:
        self.task = task
        self.sample = sample
        self.grouped = sample is not None and sample.units.group is not None
        self._areas: dict[tuple[AreaName, int], Measure] = {}
        self._slots: dict[int, Array] = {}

    @abstractmethod
    def mean(self, name: str) -> Ratio:
        """Return the mean over rows of one of `losses.PER_ROW`."""

    @abstractmethod
    def _rank(self, label: int) -> Ranking:
        """Return the ranking for one of `ranked_labels`."""

    @property
    def ranked_labels(self) -> list[int]:
        """The labels from whose rankings every curve and area follows."""
        if self.task.kind is None:
            return []
        if self.task.is_binary:
            return [self.task.positive_class]
        return [*range(self.task.classes), TOP_LABEL]

    @cached_property
    def without_few_groups(self) -> "Tally | None":
        """If the rows are in few groups, the tally of the same rows taken as independent; otherwise None."""
        if self.sample is None or not self.grouped:
            return None
        cells = self.confusion.cells
        if np.count_nonzero(cells.units.by_group(np.ones(len(cells)))) > _FEW_GROUPS:
            return None
        return RowsTally(self.task, self.sample.independent)

    def mean_influence(self, name: str) -> Influence:
        """Return the rows' influence on the mean of one of `losses.PER_ROW`."""
        ratio, task = self.mean(name), self.task
        return lambda sample: (losses.PER_ROW[name](sample, task) - ratio.value) / ratio.bottom

    def loss(self, name: str, ceiling: float) -> Statistic:
        """Return the log loss or the Brier score, which cannot pass `ceiling`."""
        return losses.mean_loss(self.mean(name), self.mean(losses.IF_WRONG[name]), self.mean_influence(name), ceiling)

    def ranking(self, label: int) -> Ranking:
        """Return one class's scores against the rest, or with many classes the ranking for `TOP_LABEL`."""
        if not self.task.is_binary:
            return self._rank(label)  # not kept: holding them all would double the memory
        if label == self.task.positive_class:
            return self._positive_ranking
        return self._positive_ranking.flipped()

    @cached_property
    def _positive_ranking(self) -> Ranking:
        return self._rank(self.task.positive_class)

    @cached_property
    def smoothed(self) -> Smoothed:
        """The confusion matrix with imagined rows, for the intervals of whole-matrix metrics."""
        return Smoothed(self.confusion)

    @cached_property
    def calibration(self) -> Calibration:
        """The calibration of the positive class's probability or, with many classes, of the top one."""
        label = self.task.positive_class if self.task.is_binary else TOP_LABEL
        return Calibration(self.ranking(label), self.task, self.sample if self.grouped else None)

    @cached_property
    def class_areas(self) -> ClassAreas:
        """With many classes: each one's areas, and their averages."""
        return measure_class_areas(self.ranking, self.task.classes, self.confusion, self.sample)

    def area(self, name: AreaName, label: int) -> Measure:
        """Return one class's ROC AUC or average precision against the rest."""
        if not self.task.is_binary:
            by_class = self.class_areas.roc_auc if name == "roc_auc" else self.class_areas.average_precision
            return by_class[label]
        if name == "roc_auc" and self._positive_ranking.has_both:
            label = self.task.positive_class  # both classes have the same
        if (name, label) not in self._areas:
            ranking = self.ranking(label)
            slots = partial(self._slots_in, ranking, label)
            self._areas[name, label] = measure_area(name, ranking, self.confusion, label, slots, self.sample)
        return self._areas[name, label]

    def _slots_in(self, ranking: Ranking, label: int) -> Array:
        """Place the rows in a ranking, once for both areas. Only groups and paired tests ask for this."""
        if label not in self._slots:
            assert self.sample is not None
            scores = self.sample.scores_for(label, self.task)
            self._slots[label] = slots_of(ranking, scores, self.sample.actual == label)
        return self._slots[label]


class RowsTally(Tally):
    """The tally of rows that are at hand."""

    def __init__(self, task: Task, rows: Sample) -> None:
        super().__init__(task, rows)
        self.rows = rows
        self._means: dict[str, Ratio] = {}

    @cached_property
    def confusion(self) -> Confusion:  # type: ignore[override]
        """The rows' confusion matrix."""
        return Confusion.of(self.rows, self.task.labels)

    def mean(self, name: str) -> Ratio:
        """Return the mean over rows of one of `losses.PER_ROW`."""
        if name not in self._means:
            per_row = losses.PER_ROW[name]
            # The error that is imagined is one row, not a whole group.
            rows = self.rows.independent if name in losses.IF_WRONG.values() else self.rows
            parts = (Ratio.mean_of(per_row(block, self.task), block.units) for block in rows.blocks())
            self._means[name] = reduce(operator.add, parts)
        return self._means[name]

    def _rank(self, label: int) -> Ranking:
        rows = self.rows
        if label == TOP_LABEL:
            top = forecasts(rows, self.task)
            return Ranking.of(top.stated, top.happened, rows.units)
        return Ranking.of(rows.scores_for(label, self.task), rows.actual == label, rows.units)

    def take(self, rows: Array) -> "RowsTally":
        """Return the tally of the rows at these places."""
        return RowsTally(self.task, self.rows.take(rows))

    def detached(self, coarsen: Callable[[int, Array], Array]) -> "SummedTally":
        """Return the sums without the rows. `coarsen` puts a label's scores on a grid; counts and losses stay exact."""
        means = {name: self.mean(name) for name in losses.names_for(self.task)}
        rankings = {
            label: Ranking.merged([self.ranking(label).mapped(partial(coarsen, label))]) for label in self.ranked_labels
        }
        return SummedTally(self.task, self.confusion, means, rankings)


class SummedTally(Tally):
    """Sums without their rows: small enough to send between processes, and those of partitions add up."""

    def __init__(
        self, task: Task, confusion: Confusion, means: Mapping[str, Ratio], rankings: Mapping[int, Ranking]
    ) -> None:
        super().__init__(task, None)
        self.confusion = confusion
        self._means = means
        self._rankings = rankings

    @classmethod
    def merged(cls, parts: Sequence["SummedTally"]) -> "SummedTally":
        """Return the tally of all the parts' rows together."""
        first = parts[0]
        confusion = Confusion.merged([part.confusion for part in parts])
        means = {name: reduce(operator.add, (part.mean(name) for part in parts)) for name in first._means}
        rankings = {label: Ranking.merged([part.ranking(label) for part in parts]) for label in first.ranked_labels}
        return cls(first.task, confusion, means, rankings)

    def for_task(self, task: Task) -> "SummedTally":
        """Return the same sums under a task that differs in its threshold alone."""
        return SummedTally(task, self.confusion, self._means, self._rankings)

    def mean(self, name: str) -> Ratio:
        """Return the mean over rows of one of `losses.PER_ROW`."""
        return self._means[name]

    def _rank(self, label: int) -> Ranking:
        return self._rankings[label]
