"""A bounded score grid, so that a ranking's size does not grow with the rows, and the error that this costs."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Array
from reportgen.stats.tally import TOP_LABEL, Tally


@dataclass(frozen=True)
class Grid:
    """Edges are sampled scores, so cells are narrow wherever scores crowd. A score on an edge stays as it is."""

    edges: Array

    @classmethod
    def of(cls, sample: Ranking, cells: int, fixed: list[float]) -> "Grid":
        """Finest at both ends of each class, where a swap moves average precision most."""
        shares = (1 - np.cos(np.linspace(0, np.pi, cells))) / 2
        edges = [np.array([0.0, 1.0, *fixed])]
        for side in sample.sides:
            edges += [side.scores, np.interp(shares * (len(side) - 1), np.arange(len(side)), side.scores)]
        return cls(np.unique(np.concatenate(edges)))

    def coarsen(self, scores: Array) -> Array:
        """A score between two edges becomes their midpoint; order is kept."""
        above = self.edges.searchsorted(scores).clip(1, len(self.edges) - 1)
        low, high = self.edges[above - 1], self.edges[above]
        return np.where((scores > low) & (scores < high), low / 2 + high / 2, scores)

    def error_bounds(self, ranking: Ranking) -> dict[str, float]:
        """The most that any order within the cells could change the two areas."""
        if not ranking.has_both:
            return {"roc_auc": 0.0, "average_precision": 0.0}
        cells = np.setdiff1d(ranking.positives.scores, self.edges)
        cells = cells[(cells > self.edges[0]) & (cells < self.edges[-1])]
        hits, false_alarms, _, _ = ranking.outcomes(np.nextafter(cells, np.inf))
        positives, negatives = ranking.outcomes(cells)[:2] - (hits, false_alarms)
        # A positive's precision lies between its being last of the cell with no other positive, and first with all.
        spread = (hits + positives) / (hits + positives + false_alarms) - hits / np.maximum(
            hits + false_alarms + negatives, 1e-300
        )
        spread[(negatives == 0) & (false_alarms == 0)] = 0
        return {
            "roc_auc": float((positives * negatives).sum() / (2 * ranking.positives.total * ranking.negatives.total)),
            "average_precision": float((positives * spread).sum() / ranking.positives.total),
        }


Grids = dict[int, Grid]  # by the code of the class whose scores each one holds


def grids_for(sample: Tally, cells: int, threshold: float | None) -> Grids:
    """Return a grid for each of a sample's rankings, on which counts at the threshold and at each 0.001 stay exact."""
    exact = [step / 1000 for step in range(1001)] + [threshold or 0.0]
    return {label: Grid.of(sample.ranking(label), cells, exact) for label in sample.ranked_labels}


def error_bound(tally: Tally, grids: Grids) -> float:
    """Return the most that the grids can have moved any class's ROC AUC or average precision."""
    pairs = [(grid, tally.ranking(label)) for label, grid in grids.items() if label != TOP_LABEL]
    if tally.task.is_binary:
        pairs += [(Grid(-grid.edges[::-1]), ranking.flipped()) for grid, ranking in pairs]
    return max((bound for grid, ranking in pairs for bound in grid.error_bounds(ranking).values()), default=0.0)
