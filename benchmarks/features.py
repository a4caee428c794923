"""Each feature at two sizes, through the command line and the API: python -m benchmarks.features [WORD]."""

import contextlib
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import skops.io
from sklearn.linear_model import LogisticRegression

import reportgen
from benchmarks import tables
from benchmarks.speed import GRID
from benchmarks.timing import REPORTGEN, head, peak_megabytes, row, seconds

RNG = np.random.default_rng()
Maker = Callable[[int], Path]  # writes so many rows, and returns their spec


def columns(spec: dict[str, Any], **makers: Callable[[pd.DataFrame], Any]) -> Maker:
    """Return a maker of CSV predictions with these further columns and keys in the spec."""

    def make(rows: int) -> Path:
        return tables.write_spec(
            tables.write_csv(tables.predictions(RNG, rows).assign(**makers), Path("d.csv")), **spec
        )

    return make


def saved_as(name: str, method: str, **options: Any) -> Maker:
    """Return a maker of predictions that this method of a DataFrame saves."""

    def make(rows: int) -> Path:
        getattr(tables.predictions(RNG, rows), method)(name, index=False, **options)
        return tables.write_spec(Path(name))

    return make


def kinds(count: int) -> Callable[[pd.DataFrame], Any]:
    """Return a maker of a column with `count` categories."""
    return lambda table: tables.categories(RNG, len(table), count)


def noisier(table: pd.DataFrame) -> Any:
    """Return a worse model's scores."""
    return table.y_score ** RNG.lognormal(0, 0.3, len(table))


def classes(count: int, rows: int) -> Path:
    """Write predictions for `count` classes, and return their spec."""
    tables.predictions(RNG, rows, count).to_parquet("d.parquet")
    return tables.write_spec(Path("d.parquet"), model={"scores": "p_{class}"})


def joined(rows: int) -> Path:
    """Write labels and shuffled scores to two files, and return the spec that joins them."""
    table = tables.predictions(RNG, rows).assign(key=[f"user-{number}" for number in range(rows)])
    tables.write_csv(table[["key", "y_score"]].sample(frac=1), Path("scores.csv"))
    data = tables.write_csv(table[["key", "y_true"]], Path("d.csv"))
    return tables.write_spec(data, id="key", model={"score": "y_score", "data": "scores.csv"})


def saved_model(rows: int) -> Path:
    """Write a fitted model and its test rows, and return their spec."""
    table = tables.customers(RNG, rows)
    skops.io.dump(LogisticRegression().fit(table.filter(like="x"), table.y_true), "model.skops")
    return tables.write_spec(tables.write_csv(table, Path("d.csv")), model={"file": "model.skops"})


RULE = {"split": {"validation": 0.3}, "model": {"score": "y_score", "threshold": {"maximize": "f1"}}}
FIVE = list("abcde")
FEATURES: dict[str, tuple[int, Maker]] = {
    "CSV": (1_000_000, columns({})),
    "text labels": (1_000_000, columns({}, y_true=lambda table: np.where(table.y_true, "Yes", "No"))),
    "Parquet": (1_000_000, saved_as("d.parquet", "to_parquet")),
    "gzip": (1_000_000, saved_as("d.csv.gz", "to_csv")),
    "semicolons, decimal commas": (1_000_000, saved_as("d.csv", "to_csv", sep=";", decimal=",")),
    "JSON Lines": (1_000_000, saved_as("d.jsonl", "to_json", orient="records", lines=True)),
    "Excel": (200_000, saved_as("d.xlsx", "to_excel")),
    "weights": (1_000_000, columns({"weight": "w"}, w=lambda table: RNG.lognormal(size=len(table)))),
    "groups": (1_000_000, columns({"group": "g"}, g=lambda table: RNG.integers(0, len(table) // 5, len(table)))),
    "`id` join": (1_000_000, joined),
    "five models": (1_000_000, columns({"models": {n: {"score": n} for n in FIVE}}, **dict.fromkeys(FIVE, noisier))),
    "five slices": (1_000_000, columns({"slices": FIVE}, **dict.fromkeys(FIVE, kinds(5)))),
    "a slice of 2,000 values": (1_000_000, columns({"slices": ["shop"]}, shop=kinds(2000))),
    "threshold rule": (1_000_000, columns(RULE)),
    "100 classes": (200_000, partial(classes, 100)),
    "1,000 classes": (50_000, partial(classes, 1000)),
    "saved model": (1_000_000, saved_model),
    "a grid of 7": (
        100_000,
        lambda n: tables.write_spec(tables.write_csv(tables.customers(RNG, n), Path("d.csv")), **GRID),
    ),
}


def measured(spec: Path) -> list[str]:
    """Return the table's cells: seconds by the command, seconds by the API, and megabytes."""
    command = [str(REPORTGEN), "build", str(spec)]
    memory, whole, calls = peak_megabytes(command), min(seconds(command) for _ in range(2)), []
    for _ in range(2):
        start = time.perf_counter()
        reportgen.build(spec).save("report.html")
        calls.append(time.perf_counter() - start)
    return [f"{whole:.2f}", f"{min(calls):.2f}", f"{memory:.0f}"]


def other_commands() -> None:
    """Print the times of the other outputs and commands."""
    spec = str(columns({})(1_000_000))
    commands = {
        "`--json --markdown --junit --email`": f"build {spec} --json a --markdown b --junit c --email d",
        "`verify`": "verify report.html",
        "`verify --spec`": f"verify report.html --spec {spec}",
        "`--baseline`": f"build {spec} --baseline report.html -o new.html",
    }
    head("command, on a million rows", "s")
    for name, arguments in commands.items():
        row(name, f"{min(seconds([REPORTGEN, *arguments.split()]) for _ in range(2)):.2f}")
    Path("archive").mkdir()
    for number in range(1000):
        Path(f"archive/{number}.html").write_bytes(Path("report.html").read_bytes())
    row("`index`, 1,000 reports", f"{seconds([REPORTGEN, 'index', 'archive']):.2f}")


def main(word: str = "") -> None:
    """Print the rows whose name holds `word`."""
    head("feature", "rows", "CLI s", "API s", "MB", "a tenth: CLI s", "API s", "MB")
    for name, (rows, make) in FEATURES.items():
        if word in name:
            row(name, f"{rows:,}", *measured(make(rows)), *measured(make(rows // 10)))
    if word in "commands":
        other_commands()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        main(*sys.argv[1:])
