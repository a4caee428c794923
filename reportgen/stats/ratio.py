"""A weighted mean as sums that add up, and the interval of one that is a proportion."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.intervals import Influence, Statistic, trusted_size, wilson
from reportgen.stats.sample import Array, Units, dot


@dataclass(frozen=True)
class Ratio:
    """Sums, over independent units, of a numerator (top), a denominator (bottom) and their products. Ratios add."""

    top: float
    bottom: float
    top_top: float
    top_bottom: float
    bottom_bottom: float

    @classmethod
    def mean_of(cls, values: Array, units: Units) -> "Ratio":
        """Return the weighted mean of `values`, shape (rows,)."""
        if units.group is not None:
            top, bottom = units.by_group(values), units.by_group(np.ones(len(values)))
            return cls(float(top.sum()), float(bottom.sum()), dot(top, top), dot(top, bottom), dot(bottom, bottom))
        total = units.total(values)
        if units.weight is None or units.square is None:
            rows = len(values)
            return cls(top=total, bottom=rows, top_top=dot(values, values), top_bottom=total, bottom_bottom=rows)
        scaled = values * units.square
        return cls(
            top=total,
            bottom=float(units.weight.sum()),
            top_top=dot(scaled, values),
            top_bottom=float(scaled.sum()),
            bottom_bottom=float(units.square.sum()),
        )

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(
            self.top + other.top,
            self.bottom + other.bottom,
            self.top_top + other.top_top,
            self.top_bottom + other.top_bottom,
            self.bottom_bottom + other.bottom_bottom,
        )

    @property
    def value(self) -> float:
        """The ratio itself."""
        return self.top / self.bottom

    @property
    def variance(self) -> float:
        """The linearised variance of a ratio estimator (Cochran 1977, chapter 6)."""
        value = self.value
        return max(self.top_top - 2 * value * self.top_bottom + value**2 * self.bottom_bottom, 0) / self.bottom**2

    @property
    def size(self) -> float:
        """Kish's effective number of units."""
        return self.bottom**2 / self.bottom_bottom

    @property
    def binomial_size(self) -> float:
        """For a proportion: the number of independent, equally weighted rows that would be as precise."""
        miss_miss = self.bottom_bottom - 2 * self.top_bottom + self.top_top
        if self.top_top <= 0 or miss_miss <= 0:
            return self.size
        hits_size = self.top**2 / self.top_top
        misses_size = (self.bottom - self.top) ** 2 / miss_miss
        return trusted_size(self.value, self.variance, self.size, evidence=min(hits_size, misses_size))


def proportion(ratio: Ratio, influence: Influence | None = None, by_cell: bool = False) -> Statistic:
    """Return a share with Wilson's interval, on the effective size where there are weights or groups."""
    share, size = min(max(ratio.value, 0.0), 1.0), ratio.binomial_size
    variance = share * (1 - share) / size
    return Statistic(share, variance, ratio.size, "Wilson", lambda z: wilson(share, size, z), influence, by_cell)
