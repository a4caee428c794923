"""How often sound models get a finding, and equal ones a difference: python -m benchmarks.false_alarms [RUNS]."""

import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

import reportgen
from benchmarks import tables
from benchmarks.simulated import Scenario
from benchmarks.timing import head, row
from reportgen.stats.sample import expit

Study = Callable[[np.random.Generator], list[str]]  # one run's alarms
# These state a fact about the rows, which is as true when the model is sound.
FACTS = {"few_examples", "few_groups", "class_never_predicted", "class_too_rare"}
# A model without signal earns these.
USELESS = {"no_better_than_majority", "miscalibrated"}
COMPARED = ["roc_auc", "accuracy", "recall", "f1", "mcc", "average_precision", "log_loss"]
VERDICTS = ["better", "worse", "trade_off"]
LOGISTIC = {"estimator": "LogisticRegression"}
FOREST = {"estimator": "RandomForestClassifier", "params": {"n_estimators": 50}}


def _warnings(report: reportgen.Report) -> list[str]:
    findings = report.results["findings"]
    return [item["code"] for item in findings if item["severity"] == "warning" and item["code"] not in FACTS]


def saved(scenario: Scenario, rng: np.random.Generator, decimals: int | None = None) -> list[str]:
    """Return the warnings on a calibrated model, at the threshold its costs call for, with 27 meaningless slices."""
    sample = scenario.draw(rng)
    assert sample.scores is not None
    scores = sample.scores if decimals is None else sample.scores.round(decimals)
    model: dict[str, Any] = {"score": scores, "costs": {"false_positive": 1, "false_negative": 1}}
    if scenario.classes > 2:
        model = {"scores": scores.T, "classes": range(scenario.classes)}
    slices = {str(count): tables.categories(rng, scenario.rows, count) for count in (2, 5, 20)}
    return _warnings(
        reportgen.evaluate(sample.actual, weight=sample.units.weight, group=sample.units.group, slices=slices, **model)
    )


def at_sites(sites: int, rng: np.random.Generator) -> list[str]:
    """Return the warnings on a calibrated model at a few sites, whose base rates differ."""
    site = rng.integers(0, sites, 1000)
    chance = expit(rng.normal(-1, 1.8, 1000) + rng.normal(0, 0.5, sites)[site])
    return _warnings(reportgen.evaluate(rng.random(1000) < chance, score=chance, group=site))


def under_a_rule(rows: int, rng: np.random.Generator) -> list[str]:
    """Return the warnings on a calibrated model whose threshold is settled on a third of the rows."""
    model = {"score": "y_score", "threshold": {"recall_at_least": 0.9}}
    spec = {"data": tables.predictions(rng, rows), "target": "y_true", "split": {"validation": 1 / 3}, "model": model}
    return _warnings(reportgen.build(spec))


def pooled_folds(rows: int, shrinkage: float, rng: np.random.Generator) -> list[str]:
    """Return the unearned warnings on the pooled out-of-fold scores of a model that has nothing to learn."""
    features, actual = rng.normal(size=(rows, 3)), rng.random(rows) < 0.5
    model = LogisticRegression(C=1 / shrinkage)
    scores = cross_val_predict(model, features, actual, cv=KFold(5), method="predict_proba")[:, 1]
    return [code for code in _warnings(reportgen.evaluate(actual, score=scores)) if code not in USELESS]


def trained(rows: int, features: list[str], model: dict[str, Any], rng: np.random.Generator) -> list[str]:
    """Return the warnings on a model that is trained here. `level` and the `echo` columns are correlated."""
    table = tables.customers(rng, rows, signal=2)
    echoes = {f"echo{index}": (table.x0 + rng.normal(0, 0.3, rows)).round() for index in range(6)}
    table = table.assign(level=table.x0.round(), **echoes)
    spec = {"data": table, "target": "y_true", "features": features, "model": model, "cross_validation": {"folds": 3}}
    return _warnings(reportgen.build(spec, jobs=1))


@dataclass(frozen=True)
class EqualModels:
    """Models that see the same signal through noise of the same size."""

    rows: int
    design: str = "plain"
    models: int = 2
    miss_cost: float | None = None  # a false positive costs 1
    labels_only: bool = False

    def __str__(self) -> str:
        traits = [f"{self.rows:,} rows", self.design]
        if self.models > 2:
            traits.append(f"{self.models} models")
        if self.miss_cost:
            traits.append(f"a miss costs {self.miss_cost:g}")
        if self.labels_only:
            traits.append("labels only")
        return ", ".join(traits)

    def __call__(self, rng: np.random.Generator) -> list[str]:
        """Return the conclusion's outcome, and the metrics in which the first two models are said to differ."""
        results = reportgen.build(self._spec(rng)).results
        differences = results["comparisons"]["b"]
        differing = [name for name in differences if differences[name].get("outcome") in ("better", "worse")]
        return [results["conclusion"]["outcome"], *differing]

    def _spec(self, rng: np.random.Generator) -> dict[str, Any]:
        rows, names = self.rows, list("abc"[: self.models])
        group = rng.integers(0, rows // 5, rows)
        signal, noise = rng.normal(-1, 1.8, rows), rng.normal(size=(self.models, rows))
        if self.design == "grouped":
            noise = (noise + rng.normal(size=(self.models, rows // 5))[:, group]) / np.sqrt(2)
        table = pd.DataFrame(expit(signal + noise).T, columns=names)
        threshold = 1 / (1 + (self.miss_cost or 1))
        models: dict[str, Any] = {name: {"score": name, "threshold": threshold} for name in names}
        if self.labels_only:
            table, models = table >= threshold, {name: {"prediction": name} for name in names}
        table = table.assign(y=rng.random(rows) < expit(signal), grouped=group, weighted=rng.lognormal(0, 0.6, rows))
        spec = {"data": table, "target": "y", "models": models}
        if self.miss_cost:
            spec["costs"] = {"false_positive": 1, "false_negative": self.miss_cost}
        return spec | {"grouped": {"group": "grouped"}, "weighted": {"weight": "weighted"}}.get(self.design, {})


def rates(study: Study, runs: int) -> dict[str, float]:
    """Return the percentage of runs in which each alarm was raised, the commonest first."""
    rng = np.random.default_rng(2027)
    alarms = Counter(name for _ in range(runs) for name in dict.fromkeys(study(rng)))
    return {name: 100 * count / runs for name, count in alarms.most_common()}


SCENARIOS = [
    Scenario(100),
    Scenario(1000, 0.2),
    Scenario(2000, 0.01),
    Scenario(10_000, 0.2),
    Scenario(1000, 0.2, design="weighted"),
    Scenario(1000, 0.2, design="grouped"),
    Scenario(500, classes=10),
]
ROUNDED = [Scenario(1000, 0.2), Scenario(10_000, 0.01)]
MIXED_FEATURES = ["x0", "x1", "x2", "c0", "c1"]
FEW_VALUED_FEATURES = ["level", "c0", "c1", *(f"echo{index}" for index in range(6))]
SOUND: dict[str, Study] = {
    **{str(scenario): partial(saved, scenario) for scenario in SCENARIOS},
    **{f"{scenario}, two decimals": partial(saved, scenario, decimals=2) for scenario in ROUNDED},
    "1,000 rows at 5 sites": partial(at_sites, 5),
    **{f"{rows:,} rows, a rule for 90% recall": partial(under_a_rule, rows) for rows in (600, 6000)},
    "100 rows of pooled folds, no signal": partial(pooled_folds, 100, 1),
    "1,000 rows of pooled folds, no signal, heavily shrunk": partial(pooled_folds, 1000, 10_000),
    "logistic regression, 300 rows": partial(trained, 300, MIXED_FEATURES, LOGISTIC),
    "logistic regression, 3,000 rows": partial(trained, 3000, MIXED_FEATURES, LOGISTIC),
    "logistic regression, 1,000 rows of correlated categories": partial(trained, 1000, FEW_VALUED_FEATURES, LOGISTIC),
    "full-grown forest, 600 rows": partial(trained, 600, MIXED_FEATURES, FOREST),
}
EQUAL = [
    *(EqualModels(rows) for rows in (100, 1000, 10_000)),
    EqualModels(1000, "weighted"),
    EqualModels(1000, "grouped"),
    EqualModels(1000, models=3),
    EqualModels(1000, labels_only=True),
    EqualModels(1000, miss_cost=5),
    EqualModels(1000, miss_cost=5, models=3),
    EqualModels(1000, miss_cost=5, labels_only=True),
]


def main(runs: int) -> None:
    """Print the three tables."""
    with ProcessPoolExecutor() as pool:
        head("sound model", "warnings, in % of runs")
        for name, shares in zip(SOUND, pool.map(partial(rates, runs=runs), SOUND.values()), strict=True):
            row(name, ", ".join(f"`{code}` {share:.1f}" for code, share in shares.items()) or "none")
        equal = dict(zip(EQUAL, pool.map(partial(rates, runs=runs), EQUAL), strict=True))
    head("equal models", *(f"`{verdict}`" for verdict in VERDICTS), "in all")
    for models, shares in equal.items():
        verdicts = [shares.get(verdict, 0) for verdict in VERDICTS]
        row(models, *(f"{share:.1f}" for share in [*verdicts, sum(verdicts)]))
    head("two equal models", *(f"`{name}`" for name in COMPARED))
    for models, shares in equal.items():
        if models == EqualModels(models.rows, models.design):
            row(models, *(f"{shares.get(metric, 0):.1f}" for metric in COMPARED))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
