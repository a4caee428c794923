"""Wall time and peak memory of whole processes."""

import contextlib
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

Command = Sequence[str | Path]
REPORTGEN = Path(sys.executable).with_name("reportgen")


class PairedTimes(NamedTuple):
    """The medians of our seconds, of a rival's, and of theirs over ours."""

    ours: float
    theirs: float
    ratio: float


def seconds(command: Command, status: int = 0) -> float:
    """Return the wall time of a command, which must exit with `status`."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != status:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr[-2000:]}")
    return time.perf_counter() - start


def peak_megabytes(command: Command) -> float:
    """The resident memory of the process and its children together. Watching costs time, so this is its own run."""
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
        while running.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(item.memory_info().rss for item in [running, *running.children(True)]))
            time.sleep(0.005)
    return peak / 1e6


def in_pairs(ours: Command, theirs: Command, pairs: int, status: int = 0) -> PairedTimes:
    """Return the times of two commands. Taking turns shares any drift between the two."""
    times = [(seconds(ours, status), seconds(theirs)) for _ in range(pairs)]
    our_median, their_median = map(statistics.median, zip(*times, strict=True))
    return PairedTimes(our_median, their_median, statistics.median(slow / quick for quick, slow in times))


def row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def head(*names: str) -> None:
    """Print the head of a Markdown table."""
    row(*names)
    print("|---" * len(names) + "|")
