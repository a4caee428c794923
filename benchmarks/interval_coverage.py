"""How often the 95% intervals hold the truth: python -m benchmarks.interval_coverage [RUNS]."""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.simulated import Scenario
from benchmarks.timing import head, row
from reportgen.stats.intervals import Statistic
from reportgen.stats.metrics import METRICS
from reportgen.stats.tally import RowsTally

NAMES = [
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "f1",
    "f1_macro",
    "mcc",
    "roc_auc",
    "average_precision",
    "log_loss",
    "brier",
    "calibration_slope",
]
SCENARIOS = [
    Scenario(100),
    Scenario(100, 0.2),
    Scenario(100, 0.2, auc=0.95),
    Scenario(400, 0.05, auc=0.7),
    Scenario(400, 0.05, auc=0.9),
    Scenario(1000, 0.2),
    Scenario(2000, 0.01),
    Scenario(2000, 0.01, auc=0.95),
    Scenario(10_000, 0.01),
    Scenario(10_000),
    Scenario(100, design="weighted"),
    Scenario(1000, 0.05, design="weighted"),
    Scenario(10_000, 0.01, design="weighted"),
    Scenario(400, 0.05, design="oversampled"),
    Scenario(100, design="grouped"),
    Scenario(500, 0.3, design="grouped"),
    Scenario(1000, 0.1, design="grouped"),
    Scenario(10_000, 0.01, design="grouped"),
    Scenario(100, classes=10),
    Scenario(200, classes=10),
    Scenario(1000, classes=10),
    Scenario(10_000, classes=10),
    Scenario(500, classes=10, design="weighted"),
    Scenario(500, classes=10, design="grouped"),
]


def coverage(scenario: Scenario, runs: int, names: list[str] = NAMES, population: int = 2_000_000) -> dict[str, float]:
    """Return, by metric, the share of runs whose interval holds the truth.

    The truth is the value on a very large plain sample. Runs where a metric is undefined are not counted.
    """
    rng, task = np.random.default_rng(2027), scenario.task
    metrics = [METRICS[name] for name in names if not METRICS[name].unmet(task)]
    everyone = replace(scenario, rows=population * (4 if scenario.share < 0.05 else 1), design="plain")
    whole = RowsTally(task, everyone.draw(rng))
    measures = {metric.name: metric.overall(whole) for metric in metrics}
    truth = {name: measure.value for name, measure in measures.items() if isinstance(measure, Statistic)}
    held: dict[str, list[bool]] = {name: [] for name in truth}
    for _ in range(runs):
        tally = RowsTally(task, scenario.draw(rng))
        for metric in metrics:
            if isinstance(statistic := metric.overall(tally), Statistic):
                low, high = statistic.interval(0.95, tally.grouped)
                held[metric.name].append(low <= truth[metric.name] <= high)
    return {name: float(np.mean(hits)) for name, hits in held.items()}


def main(runs: int) -> None:
    """Print the table."""
    head("scenario", *(METRICS[name].label for name in NAMES))
    with ProcessPoolExecutor() as pool:
        for scenario, shares in zip(SCENARIOS, pool.map(partial(coverage, runs=runs), SCENARIOS), strict=True):
            cells = (f"{100 * shares[name]:.1f}" if name in shares else "" for name in NAMES)
            row(scenario, *cells)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 4000)
