"""Importing matplotlib takes as long as reading a million rows, so the command line does it in a second process."""

import contextlib
import gc
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from functools import cache, partial

from reportgen.lifeline import end_with_parent
from reportgen.outputs.charts import Axis, Chart, Series


def _draw(chart: Chart, kind: str) -> bytes:
    from reportgen.outputs.drawing import draw

    return draw(chart, kind)


def _warm_up() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    _draw(Chart("", "", Axis("x", percent=True), Axis("y"), [Series("line", [0, 1], [0, 1])]), "svg")
    gc.freeze()
    gc.enable()


@contextlib.contextmanager
def background_painter() -> Iterator[Executor | None]:
    others = set(multiprocessing.active_children())
    try:
        pool = ProcessPoolExecutor(1, initializer=end_with_parent)
        pool.submit(_warm_up)
    except (OSError, NotImplementedError):  # some sandboxes allow no semaphores
        yield None
        return
    painters = set(multiprocessing.active_children()) - others
    try:
        yield pool
    finally:
        for process in painters:
            process.kill()
        pool.shutdown(cancel_futures=True)


def paint(chart: Chart, kind: str, painter: Executor | None) -> Callable[[], bytes]:
    """Start a figure, and return the way to get it."""
    here = cache(partial(_draw, chart, kind))
    try:
        future = painter.submit(_draw, chart, kind) if painter else None
    except BrokenExecutor:
        return here
    return (
        here
        if future is None
        else lambda: here() if isinstance(future.exception(), BrokenExecutor) else future.result()
    )
