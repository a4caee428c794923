"""How often sound models get a finding, and equal ones a difference: python -m benchmarks.false_alarms [RUNS]."""

import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import reportgen
from benchmarks import tables
from benchmarks.simulated import Scenario
from benchmarks.timing import head, row
from reportgen.stats.sample import expit

Study = Callable[[np.random.Generator], list[str]]  # one run's alarms
FINDINGS = [
    *("no_better_than_majority", "inverted_scores", "miscalibrated", "weak_slice", "threshold_ignores_costs"),
    *("overfit", "unstable_folds", "not_converged", "train_test_overlap", "leaky_feature", "feature_left_out"),
]
COMPARED = ["roc_auc", "accuracy", "recall", "f1", "mcc", "average_precision", "log_loss"]


def _codes(report: reportgen.Report) -> list[str]:
    """A note that accuracy is a poor guide is true of a sound model on rare events, so it is no alarm."""
    findings = report.results["findings"]
    return [
        item["code"] for item in findings if (item["code"], item["severity"]) != ("no_better_than_majority", "note")
    ]


def saved(scenario: Scenario, rng: np.random.Generator) -> list[str]:
    """A calibrated model, at the threshold that its costs call for, with 27 slices that mean nothing."""
    sample = scenario.draw(rng)
    assert sample.scores is not None
    model: dict[str, Any] = {"score": sample.scores, "costs": {"false_positive": 1, "false_negative": 1}}
    if scenario.classes > 2:
        model = {"scores": sample.scores.T, "classes": range(scenario.classes)}
    slices = {str(count): tables.categories(rng, scenario.rows, count) for count in (2, 5, 20)}
    return _codes(
        reportgen.evaluate(sample.actual, weight=sample.units.weight, group=sample.units.group, slices=slices, **model)
    )


def trained(rows: int, features: list[str], rng: np.random.Generator) -> list[str]:
    """Return the findings on a logistic regression that suits its data."""
    table = tables.customers(rng, rows, signal=2).assign(level=lambda table: table.x0.round())
    spec = {"data": table, "target": "y_true", "features": features, "model": {"estimator": "LogisticRegression"}}
    return _codes(reportgen.build(spec, jobs=1))


def equal_models(rows: int, design: str, rng: np.random.Generator) -> list[str]:
    """Two models that see the same signal through noise of the same size."""
    group = rng.integers(0, rows // 5, rows)
    signal, noise = rng.normal(-1, 1.8, rows), rng.normal(size=(2, rows))
    if design == "grouped":
        noise = (noise + rng.normal(size=(2, rows // 5))[:, group]) / np.sqrt(2)
    table = pd.DataFrame(expit(signal + noise).T, columns=["a", "b"])
    table = table.assign(y=rng.random(rows) < expit(signal), grouped=group, weighted=rng.lognormal(0, 0.6, rows))
    spec = {"data": table, "target": "y", "models": {name: {"score": name} for name in "ab"}}
    spec |= {"grouped": {"group": design}, "weighted": {"weight": design}}.get(design, {})
    differences = reportgen.build(spec).results["comparisons"]["b"]
    return [name for name in COMPARED if differences[name].get("outcome") in ("better", "worse")]


def rates(study: Study, runs: int) -> dict[str, float]:
    """Return the share of runs in which each alarm was raised."""
    rng = np.random.default_rng(2027)
    alarms = Counter(name for _ in range(runs) for name in set(study(rng)))
    return {name: count / runs for name, count in alarms.items()}


SCENARIOS = [
    Scenario(100),
    Scenario(1000, 0.2),
    Scenario(2000, 0.01),
    Scenario(10_000, 0.2),
    Scenario(1000, 0.2, design="weighted"),
    Scenario(1000, 0.2, design="grouped"),
    Scenario(500, classes=10),
]
SOUND: dict[str, Study] = {
    **{str(scenario): partial(saved, scenario) for scenario in SCENARIOS},
    **{f"trained on {rows:,} rows": partial(trained, rows, ["x0", "x1", "x2", "c0", "c1"]) for rows in (300, 3000)},
    "trained on 1,000 rows of few categories": partial(trained, 1000, ["level", "c0", "c1", "c2", "c4"]),
}
EQUAL: dict[str, Study] = {
    f"{rows:,} rows, {design}": partial(equal_models, rows, design)
    for rows, design in [(100, "plain"), (1000, "plain"), (10_000, "plain"), (1000, "weighted"), (1000, "grouped")]
}


def main(runs: int) -> None:
    """Print both tables."""
    with ProcessPoolExecutor() as pool:
        head("sound model", "findings that fired, in % of runs")
        for name, shares in zip(SOUND, pool.map(partial(rates, runs=runs), SOUND.values()), strict=True):
            row(name, ", ".join(f"`{code}` {100 * shares[code]:.1f}" for code in FINDINGS if code in shares) or "none")
        head("two equal models", *(f"`{name}`" for name in COMPARED))
        for name, shares in zip(EQUAL, pool.map(partial(rates, runs=runs), EQUAL.values()), strict=True):
            row(name, *(f"{100 * shares.get(metric, 0):.1f}" for metric in COMPARED))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
