"""A hundred million rows of Parquet, in one process and on small Dask workers: python -m benchmarks.scale."""

import json
import logging
import tempfile
from pathlib import Path

import numpy as np
from distributed import LocalCluster

from benchmarks import tables
from benchmarks.timing import REPORTGEN, Command, head, peak_megabytes, row, seconds

WORKER_MEGABYTES = 500


def main(folder: Path) -> None:
    """Print the table, writing the data to `folder`."""
    command: Command = [REPORTGEN, "build", folder / "spec.yaml", "-o", folder / "r.html", "--json", folder / "r.json"]

    def measure(name: str, *options: str) -> None:
        time, memory = seconds([*command, *options]), peak_megabytes([*command, *options])
        results = json.loads((folder / "r.json").read_text("utf-8"))
        bound = results["provenance"]["models"]["model"].get("ranking_error_bound")
        auc = results["models"]["model"]["test"]["metrics"]["roc_auc"]["value"]
        row(name, f"{time:.1f} s", f"{memory:,.0f} MB", f"{auc:.12f}", "exact" if bound is None else f"{bound:.1e}")

    head("input", "time", "peak memory", "ROC AUC", "error bound")
    for millions in (10, 100, 300):
        data = tables.write_millions(np.random.default_rng(), millions, folder / "data.parquet")
        tables.write_spec(data)
        name = f"{millions} million rows, {data.stat().st_size / 1e9:.1f} GB"
        if millions <= 100:
            measure(name)
        if millions >= 100:
            quiet = {"dashboard_address": None, "silence_logs": logging.ERROR}
            with LocalCluster(
                n_workers=2, threads_per_worker=1, memory_limit=f"{WORKER_MEGABYTES}MB", **quiet
            ) as cluster:
                measure(f"{name}, two workers of {WORKER_MEGABYTES} MB", "--dask", cluster.scheduler_address)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
