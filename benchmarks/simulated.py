"""Simulated classifiers with known truth, for the coverage and false-alarm studies."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np

from reportgen.stats.sample import Array, Sample, Task, Units, decide, expit

Design = Literal["plain", "weighted", "oversampled", "grouped"]


@dataclass(frozen=True)
class Scenario:
    """A calibrated model. `weighted` has log-normal weights; `oversampled` draws half its rows from the
    positives and weights them back; `grouped` has groups of about five rows that share half their noise."""

    rows: int
    share: float = 0.5
    classes: int = 2
    auc: float = 0.85
    design: Design = "plain"

    def __str__(self) -> str:
        kind = f"{self.share:.0%} positive, AUC {self.auc}" if self.classes == 2 else f"{self.classes} classes"
        return f"{self.rows:,} rows, {kind}, {self.design}"

    @property
    def task(self) -> Task:
        """The task that this scenario's samples pose."""
        if self.classes == 2:
            return Task(2, 2, 1, "probability", self.threshold)
        return Task(self.classes, self.classes, None, "probability")

    @property
    def threshold(self) -> float:
        """A threshold that flags a fair number of rows, however rare the positives."""
        return min(0.5, 2 * self.share)

    def draw(self, rng: np.random.Generator) -> Sample:
        """Return a fresh sample."""
        rows, group, weight = self.rows, None, None
        columns = 1 if self.classes == 2 else self.classes
        chance, noise = rng.random(rows), rng.normal(size=(columns, rows))
        if self.design == "grouped":
            group = rng.integers(0, rows // 5, rows)
            chance = np.where(rng.random(rows) < 0.7, rng.random(rows // 5)[group], chance)
            noise = (noise + rng.normal(size=(columns, rows // 5))[:, group]) / np.sqrt(2)
        if self.design == "weighted":
            weight = rng.lognormal(0, 0.6, rows)
        if self.classes > 2:
            return self._many(chance, noise, Units.of(None, weight, group))
        actual = (chance < (0.5 if self.design == "oversampled" else self.share)).astype(np.int8)
        if self.design == "oversampled":
            weight = np.where(actual, self.share, 1 - self.share)
        gap = np.sqrt(2) * NormalDist().inv_cdf(self.auc)
        scores = expit(gap * (noise[0] + gap * actual) - gap**2 / 2 + np.log(self.share / (1 - self.share)))
        return Sample(actual, decide(scores, self.threshold, 1), scores, Units.of(None, weight, group))

    def population(self, rng: np.random.Generator, rows: int) -> Sample:
        """Return so many plain rows, or four times as many if positives are rare."""
        return replace(self, rows=rows * (4 if self.share < 0.05 else 1), design="plain").draw(rng)

    def _many(self, chance: Array, noise: Array, units: Units) -> Sample:
        actual = (chance * self.classes).astype(np.int64)
        noise[actual, np.arange(len(actual))] += 2.2
        odds = np.exp(2.2 * noise)
        return Sample(actual, odds.argmax(axis=0), odds / odds.sum(axis=0), units)
