"""How well probabilities match what happens: reliability bins, ECE, and the calibration slope and intercept."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from reportgen.stats.intervals import ONE_CLASS, Interval, Measure, Statistic, Undefined, wald
from reportgen.stats.logistic import fit_logistic
from reportgen.stats.losses import EPSILON
from reportgen.stats.ranking import Ranking, Side
from reportgen.stats.ratio import Ratio, proportion
from reportgen.stats.rounding import ALLOWED_FOR, UNROUNDED, meant_extremes
from reportgen.stats.sample import BLOCK, Array, Sample, Task, dot, expit

_LIMIT = -math.log(EPSILON)
_FIT_STEP = 1 / 1024  # rows this close in log-odds are fitted as one, which moves the fit by under 1e-6
_MOST_LEVERAGE = 0.75  # a cap that HC3 does not have, so that one point cannot make the variance infinite
_ECE_BINS = 10
# The cumulants of the absolute value of a standard normal variable.
_HALF_NORMAL_MEAN = math.sqrt(2 / math.pi)
_HALF_NORMAL_VARIANCE = 1 - 2 / math.pi
_HALF_NORMAL_THIRD = _HALF_NORMAL_MEAN * (4 / math.pi - 1)


class Forecasts(NamedTuple):
    """Each row's stated probability, and whether it came true. Both have shape (rows,)."""

    stated: Array
    happened: Array


class ReliabilityPoint(NamedTuple):
    """A bin's mean stated probability, and the share of its rows that came true."""

    stated: float
    observed: Statistic


@dataclass(frozen=True)
class _Bin:
    stated: float
    happened: Ratio


class _FitPoints(NamedTuple):
    """Rows, or narrow bins of rows, as the regression takes them. Each array has shape (points,)."""

    log_odds: Array
    outcomes: Array
    weight: Array
    square: Array


def forecasts(sample: Sample, task: Task) -> Forecasts:
    """Return the forecasts of the positive class or, with many classes, of each row's top one."""
    assert sample.scores is not None
    if task.is_binary:
        return Forecasts(task.probability(sample.scores), sample.actual == task.positive_class)
    return Forecasts(sample.scores.max(axis=0), sample.scores.argmax(axis=0) == sample.actual)


@dataclass(frozen=True)
class Calibration:
    """Measures of one set of forecasts. `ranking` is on the score's scale; `grouped` is the rows, if in groups."""

    ranking: Ranking
    task: Task
    grouped: Sample | None
    literal: bool = False  # take probabilities of 0 and 1 at their word, even if they come of rounding

    def reliability(self, count: int) -> list[ReliabilityPoint]:
        """Return at most `count` bins of about equal weight, so that rare events do not all land in the first."""
        sides = self._probabilities.sides
        marks = np.unique(np.concatenate([side.quantiles(np.linspace(0, 1, 201)) for side in sides]))
        share_through = 1 - sum(side.reaching(np.nextafter(marks, 2)) for side in sides) / self.ranking.total
        places = np.searchsorted(share_through, np.arange(1, count) / count - 1e-12)
        bins = self._bins(np.unique(marks[places]))
        return [ReliabilityPoint(part.stated, proportion(part.happened)) for part in bins]

    def expected_error(self) -> Statistic:
        """Return the ECE over ten equally wide bins (Naeini, Cooper and Hauskrecht 2015).

        The interval is not a published one. Noise alone raises ECE, so the lower limit of a normal interval also gives
        up the mean absolute error that noise could have added in each bin.
        """
        bins, total = self._bins(np.linspace(0, 1, _ECE_BINS + 1)[1:-1]), self.ranking.total
        value = sum(abs(part.happened.value - part.stated) * part.happened.bottom for part in bins) / total
        deviations = [part.happened.bottom / total * _smoothed_deviation(part.happened) for part in bins]
        variance = sum(deviation**2 for deviation in deviations)
        bias = _HALF_NORMAL_MEAN * sum(deviations)

        def limits(z: float) -> Interval:
            low, high = wald(value, variance, z)
            return Interval(max(low - bias, 0), min(high, 1))

        size, ceiling = sum(part.happened.size for part in bins), partial(_noise_ceiling, bins)
        return Statistic(value, variance, size, "normal, bias allowed for", limits, noise_ceiling=ceiling)

    def intercept(self, size: float) -> Measure:
        """Return the intercept of the outcome's logistic regression on the log-odds, at a slope of 1 (Cox 1958).

        Rounding to 0 loses some of the total probability, and a share of votes that is 0 does not. The scores do not
        tell which they are, so the interval spans both readings.
        """
        if not self.ranking.has_both:
            return ONE_CLASS
        fitted = self._last_coefficient(lambda odds: np.ones((1, len(odds))), 0.0, size)
        if self._extremes == UNROUNDED or isinstance(fitted, Undefined):
            return fitted
        literal = replace(self, literal=True).intercept(size)
        shift = 0.0 if isinstance(literal, Undefined) else literal.value - fitted.value

        def limits(z: float) -> Interval:
            low, high = fitted.limits(z)
            return Interval(low + min(shift, 0), high + max(shift, 0))

        return replace(fitted, limits=limits)

    def slope(self, size: float) -> Measure:
        """Return the slope of the outcome's logistic regression on the log-odds (Cox 1958)."""
        if not self.ranking.has_both:
            return ONE_CLASS
        lowest_positive, highest_positive = self._log_odds(self.ranking.positives.scores[[0, -1]])
        lowest_negative, highest_negative = self._log_odds(self.ranking.negatives.scores[[0, -1]])
        if lowest_positive >= highest_negative or lowest_negative >= highest_positive:
            return Undefined("the two classes' scores do not overlap, so no finite slope fits")
        return self._last_coefficient(lambda odds: np.array([np.ones(len(odds)), odds]), 1.0, size)

    @cached_property
    def _probabilities(self) -> Ranking:
        return self.ranking.mapped(self.task.probability)

    @cached_property
    def _extremes(self) -> Interval:
        return UNROUNDED if self.literal or self.task.kind == "logit" else meant_extremes(self.ranking)

    def _log_odds(self, scores: Array) -> Array:
        """Return scores as log-odds. Unless 0 and 1 come of rounding, they are clipped as in log loss: at about ±36."""
        if self.task.kind == "logit":
            return np.clip(scores, -_LIMIT, _LIMIT)
        clipped = np.clip(scores, *self._extremes)
        return np.log(clipped / (1 - clipped))

    def _bins(self, cuts: Array) -> list[_Bin]:
        """Return the bins that have rows, of those that the cuts close from above."""
        yes, no = self._probabilities.positives.bins(cuts), self._probabilities.negatives.bins(cuts)
        weight, square, score_sum = yes.weight + no.weight, yes.square + no.square, yes.score_sum + no.score_sum
        filled = np.flatnonzero(weight > 0)
        if self.grouped is None:
            sums = np.array([yes.weight, weight, yes.square, yes.square, square])
            ratios = [Ratio(*of_bin) for of_bin in sums.T[filled].tolist()]
        else:
            stated, happened = forecasts(self.grouped, self.task)
            places = np.searchsorted(cuts, stated)
            members = (np.flatnonzero(places == place) for place in filled)
            ratios = [Ratio.mean_of(happened[rows].astype(float), self.grouped.units.take(rows)) for rows in members]
        return [_Bin(float(score_sum[i]) / ratio.bottom, ratio) for i, ratio in zip(filled, ratios, strict=True)]

    @cached_property
    def _points(self) -> _FitPoints:
        sides = self._points_of(self.ranking.positives, 1.0), self._points_of(self.ranking.negatives, 0.0)
        points = _FitPoints(*map(np.concatenate, zip(*sides, strict=True)))
        counted = points.weight > 0  # a running sum can round a very light row away
        return _FitPoints(*(column[counted] for column in points))

    def _points_of(self, side: Side, outcome: float) -> _FitPoints:
        if len(side) > BLOCK:
            cuts = np.arange(-_LIMIT, _LIMIT, _FIT_STEP)
            bins = side.bins(cuts if self.task.kind == "logit" else expit(cuts))
            filled = bins.weight > 0
            weight, square = bins.weight[filled], bins.square[filled]
            scores = bins.score_sum[filled] / weight
        else:
            scores, weight, square = side.scores, side.weights(), side.squares()
        return _FitPoints(self._log_odds(scores), np.full(len(scores), outcome), weight, square)

    def _last_coefficient(self, design: Callable[[Array], Array], shift: float, size: float) -> Measure:
        """Return `shift` plus the last coefficient of a logistic regression that has the log-odds as its offset.

        The variance is a sandwich: by group, or else HC3 (MacKinnon and White 1985).
        """
        odds, outcomes, weight, square = self._points
        columns = design(odds)
        fit = fit_logistic(columns, odds, outcomes, weight)
        if fit is None:
            return Undefined("the calibration curve could not be fitted")

        def influence(sample: Sample) -> Array:
            assert sample.scores is not None
            row_odds = self._log_odds(sample.scores)
            return fit.influence_on_last(design(row_odds), row_odds, sample.actual == self.task.positive_class)

        if self.grouped is not None:
            sandwich = self.grouped.units.variance(influence(self.grouped))
        else:
            leverage = np.minimum(fit.leverage(columns, odds, square / weight), _MOST_LEVERAGE)
            sandwich = dot((fit.influence_on_last(columns, odds, outcomes) / (1 - leverage)) ** 2, square)
        # Tuned: the sandwich runs small in small samples, so the model's variance is a floor under it.
        model_variance = float(fit.inverse_information[-1, -1] * square.sum() / weight.sum())
        variance = max(sandwich, model_variance * self._evenness())
        value = float(fit.coefficients[-1]) + shift
        method = "Wald, sandwich" if self._extremes == UNROUNDED else f"Wald, sandwich{ALLOWED_FOR}"
        return Statistic(value, variance, size, method, partial(wald, value, variance), influence)

    def _evenness(self) -> float:
        """Below 1 when one class carries smaller weights, where the model's variance would be too high a floor."""
        typical_weights = [side.total_square / side.total for side in self.ranking.sides]
        return min(typical_weights) / max(typical_weights)


def _noise_ceiling(bins: list[_Bin], confidence: float) -> float:
    """Return the level that ECE stays under, with this confidence, if every stated probability is right.

    ECE is then a sum of half-normal errors, one for each bin. Its quantile is Cornish and Fisher's (1938).
    """
    weights = np.array([part.happened.bottom for part in bins])
    sizes = np.array([part.happened.binomial_size for part in bins])
    stated = np.clip([part.stated for part in bins], EPSILON, 1 - EPSILON)
    deviations = weights / weights.sum() * np.sqrt(stated * (1 - stated) / sizes)
    mean = _HALF_NORMAL_MEAN * deviations.sum()
    spread = math.sqrt(_HALF_NORMAL_VARIANCE * (deviations**2).sum())
    skewness = _HALF_NORMAL_THIRD * (deviations**3).sum() / spread**3
    z = NormalDist().inv_cdf(confidence)
    return min(float(mean + spread * (z + skewness * (z**2 - 1) / 6)), 1.0)


def _smoothed_deviation(share: Ratio) -> float:
    """Return a proportion's standard error with one hit and one miss imagined, so that it is never 0."""
    size = share.binomial_size
    smoothed = (share.value * size + 1) / (size + 2)
    return math.sqrt(smoothed * (1 - smoothed) / size)
