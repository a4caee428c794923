"""Simulated samples on which textbook intervals fail: few groups, rare errors, tiny classes and heavy rows."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np

from benchmarks.simulated import Scenario
from reportgen.stats.sample import Sample, Task, Units, decide, expit

_TWO_CLASSES = Task(2, 2, 1, "probability", 0.5)


@dataclass(frozen=True)
class Sites:
    """Rows from a few sites. The truth is the value over all the sites that could have been drawn.

    Each standard deviation is between sites: `differ` of the model's skill and bias, `unequal` of the logarithm of the
    site's size, and `clumped` of the log-odds of its classes.
    """

    sites: int
    rows: int = 1000
    differ: float = 0.4
    unequal: float = 0.0
    clumped: float = 0.0
    classes: int = 2

    def __str__(self) -> str:
        traits = [f"{self.rows:,} rows", f"{self.sites} groups that {'differ' if self.differ else 'agree'}"]
        if self.unequal:
            traits.append("unequal sizes")
        if self.clumped:
            traits.append("a class mostly in few")
        if self.classes > 2:
            traits.append(f"{self.classes} classes")
        return ", ".join(traits)

    @property
    def task(self) -> Task:
        """The task that the samples pose."""
        return Scenario(self.rows, classes=self.classes).task

    def draw(self, rng: np.random.Generator) -> Sample:
        """Return a sample from fresh sites."""
        sizes = rng.lognormal(0, self.unequal, self.sites)
        site = np.repeat(np.arange(self.sites), 1 + rng.multinomial(self.rows - self.sites, sizes / sizes.sum()))
        skill, bias = rng.normal(0, self.differ, (2, self.sites))[:, site]
        leaning = rng.normal(0, self.clumped, (self.classes, self.sites))[:, site]
        leaning[-1] -= 1 + self.clumped / 2
        actual = (leaning + rng.gumbel(size=leaning.shape)).argmax(axis=0)
        if self.classes == 2:
            scores = expit(1.5 * (rng.normal(size=self.rows) + (1.5 + skill) * (actual - 0.5) + bias) - 1)
            return Sample(actual, decide(scores, 0.5, 1), scores, Units(group=site))
        signal = rng.normal(size=leaning.shape)
        signal[actual, np.arange(self.rows)] += 1.8 + skill
        signal[0] += bias
        odds = np.exp(1.8 * signal)
        return Sample(actual, odds.argmax(axis=0), odds / odds.sum(axis=0), Units(group=site))

    def population(self, rng: np.random.Generator, rows: int) -> Sample:
        """Return so many independent rows, each from a site of its own."""
        return replace(replace(self, sites=rows, rows=rows).draw(rng), units=Units())


@dataclass(frozen=True)
class Overconfident:
    """A model whose loss rests on a few rows.

    With `flipped` labels, a model that is all but sure meets a wrong label in one row of `one_in`. With `votes`, a
    calibrated probability becomes the share of `one_in` trees, which is often exactly 0 or 1.
    """

    rows: int
    kind: Literal["flipped", "votes"]
    one_in: int

    def __str__(self) -> str:
        if self.kind == "votes":
            return f"{self.rows:,} rows, votes of {self.one_in} trees"
        return f"{self.rows:,} rows, a confident error in {self.one_in:,}"

    task = _TWO_CLASSES

    def draw(self, rng: np.random.Generator) -> Sample:
        """Return a fresh sample."""
        actual = rng.integers(0, 2, self.rows)
        gap = 3.0 if self.kind == "votes" else 5.0
        scores = expit(gap * (rng.normal(size=self.rows) + gap * (actual - 0.5)))
        if self.kind == "votes":
            scores = rng.binomial(self.one_in, scores) / self.one_in
        else:
            actual = np.where(rng.random(self.rows) < 1 / self.one_in, 1 - actual, actual)
        return Sample(actual, decide(scores, 0.5, 1), scores)

    def population(self, rng: np.random.Generator, rows: int) -> Sample:
        """Return so many rows."""
        return replace(self, rows=rows).draw(rng)


@dataclass(frozen=True)
class TinyClasses:
    """Classes of one to `most_rows` rows, in turn. The actual class's score leads by `lead` standard deviations."""

    classes: int = 40
    most_rows: int = 5
    lead: float = 2.2

    def __str__(self) -> str:
        return f"{self.classes} classes of 1 to {self.most_rows} rows, lead {self.lead}"

    @property
    def task(self) -> Task:
        """The task that the samples pose."""
        return Task(self.classes, self.classes, None, "probability")

    def draw(self, rng: np.random.Generator, copies: int = 1) -> Sample:
        """Return a fresh sample, with `copies` times the rows in each class."""
        labels = np.arange(self.classes)
        actual = np.repeat(labels, copies * (1 + labels % self.most_rows))
        signal = rng.normal(size=(self.classes, len(actual)))
        signal[actual, np.arange(len(actual))] += self.lead
        odds = np.exp(self.lead * signal)
        return Sample(actual, odds.argmax(axis=0), odds / odds.sum(axis=0))

    def population(self, rng: np.random.Generator, rows: int) -> Sample:
        """Return a sample with the same class shares, and about as many scores as so many rows of ten classes."""
        return self.draw(rng, copies=20 * rows // (self.classes**2 * (1 + self.most_rows)))


@dataclass(frozen=True)
class HeavyRows:
    """A `share` of the rows has `weight` times the weight of the rest. The model errs `worse` times as widely there."""

    rows: int
    share: float = 0.003
    weight: float = 100
    worse: float = 1.0

    def __str__(self) -> str:
        text = f"{self.rows:,} rows, {self.share:.1%} with {self.weight:g} times the weight"
        return text if self.worse == 1 else f"{text} and more errors"

    task = _TWO_CLASSES

    def draw(self, rng: np.random.Generator) -> Sample:
        """Return a fresh sample."""
        actual, is_heavy = rng.integers(0, 2, self.rows), rng.random(self.rows) < self.share
        noise = rng.normal(size=self.rows) * np.where(is_heavy, self.worse, 1)
        scores = expit(2 * (noise + 2 * (actual - 0.5)))
        return Sample(actual, decide(scores, 0.5, 1), scores, Units.of(weight=np.where(is_heavy, self.weight, 1.0)))

    def population(self, rng: np.random.Generator, rows: int) -> Sample:
        """Return so many rows of equal weight, in which the heavy kind is as common as its weight makes it."""
        heavy = self.share * self.weight
        return replace(self, rows=rows, share=heavy / (heavy + 1 - self.share), weight=1).draw(rng)


@dataclass(frozen=True)
class UnlikeScores:
    """Ranks whose two classes differ in shape: the positives' are `wide` by a factor of 2, or both are `skewed`."""

    positives: int
    negatives: int
    shape: Literal["wide", "skewed"]
    auc: float

    def __str__(self) -> str:
        return f"{self.positives:,} positives, {self.negatives:,} negatives, {self.shape} scores, AUC {self.auc}"

    task = Task(2, 2, 1, "rank", 1.5)

    def draw(self, rng: np.random.Generator, copies: int = 1) -> Sample:
        """Return a fresh sample, with `copies` times the rows in each class."""
        actual = np.repeat([1, 0], [copies * self.positives, copies * self.negatives])
        if self.shape == "wide":
            gap = np.sqrt(5) * NormalDist().inv_cdf(self.auc)
            scores = rng.normal(gap * actual, 1 + actual)
        else:
            scores = rng.exponential(np.where(actual, self.auc / (1 - self.auc), 1))
        return Sample(actual, decide(scores, 1.5, 1), scores)

    def population(self, rng: np.random.Generator, rows: int) -> Sample:
        """Return about so many rows, with the same class shares."""
        return self.draw(rng, copies=rows // (self.positives + self.negatives))
