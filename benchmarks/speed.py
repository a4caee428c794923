"""Whole processes in pairs, against a plain script and the peers: python -m benchmarks.speed --help."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import tables
from benchmarks.timing import REPORTGEN, Command, head, in_pairs, peak_megabytes, row

RIVALS = Path(__file__).with_name("rivals")
SIZES = [(2000, 2), (1_000_000, 2), (10_000_000, 2), (500_000, 10)]
GRID = {
    "split": {"test": 0.2, "seed": 1, "stratify": False},
    "cross_validation": {"seed": 1, "stratify": False},
    "model": {
        "estimator": "LogisticRegression",
        "params": {"max_iter": 1000},
        "grid": {"C": [0.001, 0.01, 0.1, 0.5, 1, 5, 10]},
    },
}


def main(folder: Path) -> None:
    """Print the table, writing the data to `folder`."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--plain", type=Path, default=RIVALS / "plain.py", help="another plain script")
    parser.add_argument("--evidently", metavar="PYTHON", help="of a venv with evidently==0.7.23 and pandas<3")
    parser.add_argument("--skore", metavar="PYTHON", help="of a venv with skore==0.28.0")
    options, rng = parser.parse_args(), np.random.default_rng()
    data, page, theirs = folder / "data.csv", folder / "ours.html", folder / "theirs.html"
    ours: Command = [REPORTGEN, "build", folder / "spec.yaml", "-o", page]
    plain: Command = [sys.executable, options.plain, data, theirs]
    peers = {name: python for name in ("evidently", "skore") if (python := getattr(options, name))}

    def compare(name: str, rivals: dict[str, Command]) -> None:
        memory = peak_megabytes(ours)
        for rival, command in rivals.items():
            times = in_pairs(ours, command, options.pairs)
            our_page, their_page = (f"{path.stat().st_size / 1000:,.0f} KB" for path in (page, theirs))
            our_cells = f"{times.ours:.2f} s", f"{memory:.0f} MB", our_page
            row(name, *our_cells, rival, f"{times.theirs:.2f} s", their_page, f"{times.ratio:.1f}")

    head("input", "time", "peak memory", "page", "rival", "its time", "its page", "times faster")
    for rows, classes in SIZES:
        tables.write_csv(tables.predictions(rng, rows, classes), data)
        tables.write_spec(data, **({"model": {"scores": "p_{class}"}} if classes > 2 else {}))
        rivals = {"plain script": plain}
        if classes == 2 and rows <= 1_000_000:
            rivals |= {name: [python, RIVALS / f"with_{name}.py", data, theirs] for name, python in peers.items()}
        compare(f"{rows:,} rows, {classes} classes" if classes > 2 else f"{rows:,} rows", rivals)
    tables.write_spec(tables.write_csv(tables.customers(rng, 7000), data), **GRID)
    compare("7,000 rows, a grid of 7", {"GridSearchCV": [sys.executable, RIVALS / "plain.py", data, theirs, "y_true"]})

    tables.write_spec(tables.write_csv(tables.predictions(rng, 2000), data), misspelt=1)
    for name, command, status in (("`--help`", [REPORTGEN, "--help"], 0), ("an error in the spec", ours, 2)):
        times = in_pairs(command, plain, options.pairs, status)  # type: ignore[arg-type]
        rival = "plain script, 2,000 rows"
        row(name, f"{times.ours:.2f} s", "", "", rival, f"{times.theirs:.2f} s", "", f"{times.ratio:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
