"""Metrics of the confusion matrix's margins: averages over classes, MCC and kappa."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.stats.confusion import FN, FP, TN, TP, Margins
from reportgen.stats.intervals import ONE_CLASS, Interval, Measure, Statistic, Undefined, unseen_share, wald
from reportgen.stats.sample import Array, Numbers, Sample
from reportgen.stats.small_classes import SHARES, Allowance, ClassShare
from reportgen.stats.smoothing import Linearised, Smoothed

_STEP = 1e-30  # of the total weight
_ONE_AT_A_TIME = np.eye(3)[:, :, None]
_LOPSIDED = Undefined("one class has all but a trillionth of the weight, which is too little to compute with")


@dataclass(frozen=True)
class Composite:
    """A metric of the form combine(*sums over classes of terms(margins)).

    Both functions must also take complex numbers, which is how their derivatives are taken.
    """

    terms: Callable[[Margins], tuple[Array, ...]]
    combine: Callable[..., Numbers]
    floor: float = 0.0
    undefined: Callable[[Margins], Undefined | None] = lambda margins: None
    classes_only: bool = True  # leave out predicted labels that name no class
    class_share: ClassShare | None = None  # what a plain mean over classes is the mean of

    def measure(self, smoothed: Smoothed, classes: int) -> Measure:
        """Return the metric with its interval."""
        margins = smoothed.observed.margins
        if undefined := self.undefined(margins):
            return undefined
        used = classes if self.classes_only else smoothed.observed.labels
        value = float(self._of_margins(Margins(margins.right[:used], margins.actual[:used], margins.predicted[:used])))
        value = min(max(value, self.floor), 1.0)

        def influence(sample: Sample) -> Array:
            return self._linearised(margins, used).influence(sample)  # not worked out until a test asks for it

        allowance, method = Allowance(variance=0.0, shortfall=0.0), smoothed.method
        if self.class_share and smoothed.present.sum() > 2:  # two classes each have two whole imagined units
            allowance, method = self.class_share.allowance(smoothed), f"{method}, small classes allowed for"
        centre = self._linearised(smoothed.margins, used)
        variance = smoothed.variance(centre) + allowance.variance

        def limits(z: float) -> Interval:
            low, high = wald(centre.value, variance, z)
            unseen = (1 - self.floor) * unseen_share(smoothed.size, z) if variance < 1e-300 else 0
            return Interval(max(low - unseen, self.floor), min(high + unseen + allowance.shortfall, 1.0))

        return Statistic(value, variance, smoothed.size, method, limits, influence, by_cell=True)

    def at_thresholds(self, outcomes: Array) -> Array:
        """Return the metric at each threshold, from TP, FP, FN and TN of shape (4, thresholds)."""
        right = outcomes[[TP, TN]].T
        return self._of_margins(Margins(right, right + outcomes[[FN, FP]].T, right + outcomes[[FP, FN]].T))

    def _of_margins(self, margins: Margins) -> Numbers:
        return self.combine(*(term.sum(axis=-1) for term in self.terms(margins)))

    def _linearised(self, margins: Margins, used: int) -> Linearised:
        """Differentiate by the complex step (Squire and Trapp 1998), which loses no digits to a subtraction.

        One pass serves every class, because each term depends on one class alone.
        """
        step = _STEP * margins.actual.sum()
        stacked = np.array(margins)
        nudged = stacked[:, None, :used] + 1j * step * _ONE_AT_A_TIME  # (margin, margin nudged, class)
        values = self.combine(*(term.real[0].sum() + 1j * term.imag for term in self.terms(Margins(*nudged))))
        derivatives = np.zeros(stacked.shape)
        derivatives[:, :used] = values.imag / step
        return Linearised(float(values.real[0, 0]), Margins(*derivatives))


def _share(top: Array, bottom: Array) -> Array:
    """Return top / bottom, and 0 where that is undefined, as scikit-learn has it inside averages."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom.real > 0)


def _occurs(margin: Array) -> Array:
    return (margin.real > 0).astype(float)


_PER_CLASS: dict[str, Callable[[Margins], Array]] = {
    "precision": lambda margins: _share(margins.right, margins.predicted),
    "recall": lambda margins: _share(margins.right, margins.actual),
    "f1": lambda margins: _share(2 * margins.right, margins.actual + margins.predicted),
}


def _average(name: str, class_weights: Callable[[Margins], Array]) -> Composite:
    def terms(margins: Margins) -> tuple[Array, Array]:
        weights = class_weights(margins)
        return weights * _PER_CLASS[name](margins), weights

    return Composite(terms, lambda total, weights: total / weights)


def macro(name: str) -> Composite:
    """Return the plain mean of `precision`, `recall` or `f1` over the classes that occur or are predicted."""
    mean = _average(name, lambda margins: _occurs(margins.actual + margins.predicted))
    return replace(mean, class_share=SHARES[name])


def weighted(name: str) -> Composite:
    """Return the mean of `precision`, `recall` or `f1` over the classes, each by its actual weight."""
    return _average(name, lambda margins: margins.actual)


def _kappa_terms(margins: Margins) -> tuple[Array, ...]:
    return margins.right, margins.actual, margins.actual * margins.predicted


def _kappa(right: Numbers, rows: Numbers, chance: Numbers) -> Numbers:
    """Cohen (1960)."""
    return (right * rows - chance) / (rows**2 - chance)


def _kappa_undefined(margins: Margins) -> Undefined | None:
    either = margins.actual + margins.predicted
    if np.count_nonzero(either) < 2:
        return Undefined("only one class occurs and is predicted")
    return _LOPSIDED if _is_lopsided(either) else None


def _mcc_terms(margins: Margins) -> tuple[Array, ...]:
    return *_kappa_terms(margins), margins.actual**2, margins.predicted**2


def _mcc(right: Numbers, rows: Numbers, chance: Numbers, actual_square: Numbers, predicted_square: Numbers) -> Numbers:
    """Matthews (1975), in Gorodkin's (2004) form for any number of classes."""
    return (right * rows - chance) / (np.sqrt(rows**2 - actual_square) * np.sqrt(rows**2 - predicted_square))


def _mcc_undefined(margins: Margins) -> Undefined | None:
    if np.count_nonzero(margins.actual) < 2:
        return ONE_CLASS
    if np.count_nonzero(margins.predicted) < 2:
        return Undefined("only one class is predicted")
    return _LOPSIDED if _is_lopsided(margins.actual) or _is_lopsided(margins.predicted) else None


def _is_lopsided(margin: Array) -> bool:
    """Whether one minus the agreement by chance would be mostly rounding error."""
    return bool(margin.max() > (1 - 1e-12) * margin.sum())


BALANCED_ACCURACY = replace(_average("recall", lambda margins: _occurs(margins.actual)), class_share=SHARES["recall"])
MCC = Composite(_mcc_terms, _mcc, floor=-1.0, undefined=_mcc_undefined, classes_only=False)
KAPPA = Composite(_kappa_terms, _kappa, floor=-1.0, undefined=_kappa_undefined, classes_only=False)
