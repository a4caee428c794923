"""How often the 95% intervals hold the truth: python -m benchmarks.interval_coverage [RUNS]."""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from benchmarks.awkward import HeavyRows, Overconfident, Sites, TinyClasses, UnlikeScores
from benchmarks.simulated import Scenario
from benchmarks.timing import head, row
from reportgen.stats.intervals import Statistic
from reportgen.stats.metrics import METRICS
from reportgen.stats.tally import RowsTally

Source = Scenario | Sites | Overconfident | TinyClasses | HeavyRows | UnlikeScores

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
ORDINARY: list[Source] = [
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
AWKWARD: list[Source] = [
    Sites(3),
    Sites(5),
    Sites(10),
    Sites(5, differ=0),
    Sites(8, unequal=1),
    Sites(5, clumped=1.5),
    Sites(10, unequal=1, clumped=1.5),
    Sites(5, clumped=1, classes=4),
    Sites(35, unequal=1, clumped=1.5),
    Overconfident(200, "flipped", 100),
    Overconfident(1000, "flipped", 500),
    Overconfident(300, "votes", 100),
    Overconfident(1000, "votes", 100),
    Overconfident(1000, "votes", 20),
    TinyClasses(lead=1),
    TinyClasses(),
    TinyClasses(lead=3.5),
    HeavyRows(1000),
    HeavyRows(5000),
    HeavyRows(1000, worse=1.5),
]
# No method or constant was chosen by these. After changing one for their sake, move them up and write new ones.
HELD_OUT: list[Source] = [
    UnlikeScores(15, 15, "wide", 0.93),
    UnlikeScores(20, 300, "wide", 0.93),
    UnlikeScores(20, 300, "skewed", 0.75),
    UnlikeScores(60, 60, "skewed", 0.93),
    Scenario(300, 0.1, auc=0.8, design="oversampled"),
    Scenario(3000, 0.03, auc=0.9, design="grouped"),
    Sites(4, rows=4000, differ=0.7, unequal=0.5),
    Sites(7, rows=300, differ=0.2, clumped=2),
    Sites(20, rows=2000, differ=0.6, unequal=0.7, classes=3),
    Overconfident(3000, "flipped", 1000),
    Overconfident(600, "votes", 50),
    TinyClasses(25, most_rows=3, lead=1.6),
    TinyClasses(60, most_rows=4, lead=2.8),
    HeavyRows(2000, share=0.01, weight=30),
]
TABLES = {"ordinary": ORDINARY, "awkward": AWKWARD, "held out": HELD_OUT}


def coverage(scenario: Source, runs: int, names: list[str] = NAMES, population: int = 2_000_000) -> dict[str, float]:
    """Return, by metric, the share of runs whose interval holds the truth.

    The truth is the value on a very large plain sample. Runs where a metric is undefined are not counted.
    """
    rng, task = np.random.default_rng(2027), scenario.task
    metrics = [METRICS[name] for name in names if not METRICS[name].unmet(task)]
    whole = RowsTally(task, scenario.population(rng, population))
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
    """Print the tables."""
    with ProcessPoolExecutor() as pool:
        for title, scenarios in TABLES.items():
            head(title, *(METRICS[name].label for name in NAMES))
            for scenario, shares in zip(scenarios, pool.map(partial(coverage, runs=runs), scenarios), strict=True):
                cells = (f"{100 * shares[name]:.1f}" if name in shares else "" for name in NAMES)
                row(scenario, *cells)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 4000)
