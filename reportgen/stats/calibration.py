"""How well probabilities match what happens: reliability bins, ECE, and the calibration slope and intercept."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.intervals import Interval, Measure, Ratio, Statistic, Undefined, proportion, wald
from reportgen.stats.losses import EPSILON
from reportgen.stats.ranking import Ranking, Side
from reportgen.stats.sample import BLOCK, Array, Sample, Task, dot, expit

_LIMIT = -math.log(EPSILON)
_FIT_STEP = 1 / 1024  # rows this close in log-odds are fitted as one, which moves the fit by under 1e-6


def log_odds(scores: Array, task: Task) -> Array:
    if task.kind == "logit":
        return np.clip(scores, -_LIMIT, _LIMIT)
    clipped = np.clip(scores, EPSILON, 1 - EPSILON)
    return np.log(clipped / (1 - clipped))


def stated_and_happened(sample: Sample, task: Task) -> tuple[Array, Array]:
    """The positive class's probability or, for many classes, the top one; and whether it came true."""
    assert sample.scores is not None
    if task.positive is None:
        return sample.scores.max(axis=0), sample.scores.argmax(axis=0) == sample.actual
    return task.probability(sample.scores), sample.actual == task.positive


@dataclass(frozen=True)
class Bin:
    stated: float
    happened: Ratio


@dataclass(frozen=True)
class Calibration:
    """`ranking` is on the score's own scale; `grouped` is the rows, when their groups matter."""

    ranking: Ranking
    task: Task
    grouped: Sample | None

    @cached_property
    def _sides(self) -> list[Side]:
        ranking = self.ranking.mapped(self.task.probability)
        return [ranking.positives, ranking.negatives]

    def bins(self, cuts: Array) -> list[Bin]:
        (yes, yes_square, yes_sum), (no, no_square, no_sum) = (side.bins(cuts) for side in self._sides)
        filled = np.flatnonzero(yes + no > 0)
        ratios = [
            Ratio(*map(float, (yes[i], yes[i] + no[i], yes_square[i], yes_square[i], yes_square[i] + no_square[i])))
            for i in filled
        ]
        if self.grouped is not None:
            stated, happened = stated_and_happened(self.grouped, self.task)
            places = np.searchsorted(cuts, stated)
            members = (np.flatnonzero(places == place) for place in filled)
            ratios = [Ratio.mean_of(happened[rows] * 1.0, self.grouped.units.take(rows)) for rows in members]
        return [
            Bin(float(yes_sum[i] + no_sum[i]) / ratio.bottom, ratio) for i, ratio in zip(filled, ratios, strict=True)
        ]

    def reliability(self, count: int) -> list[tuple[float, Statistic]]:
        """Bins of about equal mass, so that rare events do not all land in the first."""
        sides = [side for side in self._sides if len(side)]
        marks = np.unique(np.concatenate([side.quantiles(np.linspace(0, 1, 201)) for side in sides]))
        below = 1 - sum(side.reaching(np.nextafter(marks, 2)) for side in sides) / self.ranking.total
        places = np.searchsorted(below, np.arange(1, count) / count - 1e-12)
        return [(part.stated, proportion(part.happened)) for part in self.bins(np.unique(marks[places]))]

    def expected_error(self) -> Statistic:
        """Noise alone raises ECE, so the lower limit also gives up what noise could have added."""
        bins, total = self.bins(np.linspace(0, 1, 11)[1:-1]), self.ranking.total
        value = sum(abs(part.happened.value - part.stated) * part.happened.bottom for part in bins) / total
        noise = []
        for part in bins:
            size = part.happened.binomial_size
            share = (part.happened.value * size + 1) / (size + 2)
            noise.append(part.happened.bottom / total * math.sqrt(share * (1 - share) / size))
        variance = sum(deviation**2 for deviation in noise)

        def limits(z: float) -> Interval:
            low, high = wald(value, variance, z)
            return max(low - math.sqrt(2 / math.pi) * sum(noise), 0), min(high, 1)

        return Statistic(value, variance, sum(part.happened.units for part in bins), "normal, bias allowed for", limits)

    @cached_property
    def _points(self) -> tuple[Array, Array, Array, Array]:
        """Log-odds, outcome, mass and squared weight."""
        parts = []
        for outcome, side in ((1.0, self.ranking.positives), (0.0, self.ranking.negatives)):
            if len(side) > BLOCK:
                cuts = np.arange(-_LIMIT, _LIMIT, _FIT_STEP)
                mass, square, sums = side.bins(cuts if self.task.kind == "logit" else expit(cuts))
                filled = mass > 0
                scores, mass, square = sums[filled] / mass[filled], mass[filled], square[filled]
            else:
                edges = np.arange(len(side) + 1)
                scores, mass, square = side.scores, np.diff(side.weight(edges)), np.diff(side.square(edges))
            parts.append((log_odds(scores, self.task), np.full(len(scores), outcome), mass, square))
        odds, outcomes, masses, squares = map(np.concatenate, zip(*parts, strict=True))
        counted = masses > 0  # a running sum can round a very light row away
        return odds[counted], outcomes[counted], masses[counted], squares[counted]

    def intercept(self, size: float) -> Measure:
        """With the slope held at 1."""
        if not self.ranking.has_both:
            return Undefined("only one class occurs")
        return self._fit(lambda odds: np.ones((1, len(odds))), 0.0, size)

    def slope(self, size: float) -> Measure:
        if not self.ranking.has_both:
            return Undefined("only one class occurs")
        yes, no = (log_odds(side.scores[[0, -1]], self.task) for side in self.ranking.sides)
        if yes[0] >= no[1] or no[0] >= yes[1]:
            return Undefined("the two classes' scores do not overlap, so no finite slope fits")
        return self._fit(lambda odds: np.array([np.ones(len(odds)), odds]), 1.0, size)

    def _fit(self, design: Callable[[Array], Array], shift: float, size: float) -> Measure:
        """The last coefficient of a logistic regression with the log-odds as offset, with a sandwich variance."""
        odds, outcomes, mass, square = self._points
        columns = design(odds)
        fitted = _newton(columns, odds, outcomes, mass)
        if fitted is None:
            return Undefined("the calibration curve could not be fitted")
        coefficients, inverse = fitted

        def pull(odds: Array, outcomes: Array) -> Array:
            columns = design(odds)
            residual = outcomes - expit(odds + np.einsum("k,kn->n", coefficients, columns))
            return np.einsum("k,kn->n", inverse[-1], columns) * residual

        def influence(sample: Sample) -> Array:
            assert sample.scores is not None
            return pull(log_odds(sample.scores, self.task), sample.actual == self.task.positive)

        if self.grouped is not None:
            variance = self.grouped.units.variance(influence(self.grouped))
        else:
            chance = expit(odds + np.einsum("k,kn->n", coefficients, columns))
            leverage = square / mass * chance * (1 - chance) * np.einsum("jn,jk,kn->n", columns, inverse, columns)
            variance = dot((pull(odds, outcomes) / (1 - np.minimum(leverage, 0.75))) ** 2, square)  # HC3
        # The sandwich runs small in small samples; the model's own variance is a floor under it.
        variance = max(variance, float(inverse[-1, -1] * square.sum() / mass.sum()) * self._evenness())
        value = float(coefficients[-1]) + shift
        return Statistic(value, variance, size, "Wald, sandwich", lambda z: wald(value, variance, z), influence)

    def _evenness(self) -> float:
        """Below 1 when one class carries smaller weights, where the model's variance would be too high a floor."""
        units = [float(side.square(len(side))) / side.total for side in self.ranking.sides]
        return min(units) / max(units)


def _newton(columns: Array, offset: Array, outcomes: Array, mass: Array) -> tuple[Array, Array] | None:
    """Coefficients and the inverse information, or None without convergence."""

    def predictor(coefficients: Array) -> Array:
        return offset + np.einsum("k,kn->n", coefficients, columns)

    def loss(coefficients: Array) -> float:
        return dot(mass, np.logaddexp(0, (1 - 2 * outcomes) * predictor(coefficients)))

    coefficients = np.zeros(len(columns))
    current = loss(coefficients)
    for _ in range(200):
        fitted = expit(predictor(coefficients))
        information = np.einsum("jn,kn->jk", columns * (mass * fitted * (1 - fitted)), columns)
        inverse = np.linalg.pinv(information, rcond=1e-14)
        step = inverse @ np.einsum("kn,n->k", columns, mass * (outcomes - fitted))
        longest = np.abs(step).max()
        if longest < 1e-7:
            is_solved = np.linalg.matrix_rank(inverse) == len(columns)
            return (coefficients + step, inverse) if is_solved else None
        step *= min(1, max(5, np.abs(coefficients).max()) / longest)
        while (trial := loss(coefficients + step)) > current * (1 + 1e-12):
            step /= 2
        coefficients, current = coefficients + step, trial
    return None
