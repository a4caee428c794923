"""Pictures of charts, drawn in a second process where there is one.

That process imports matplotlib while the first reads the data, which makes a build of 2,000 rows 1.26 times as fast.
"""

import base64
import contextlib
import multiprocessing
import signal
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Literal

from reportgen.lifeline import end_with_parent
from reportgen.outputs.charts import Axis, Chart, Series

FileFormat = Literal["svg", "png"]


def _draw(chart: Chart, file_format: FileFormat) -> bytes:
    from reportgen.outputs.drawing import draw

    return draw(chart, file_format)


def _warm_up() -> None:
    """Load all that drawing needs, before the first real chart arrives."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _draw(Chart("Warm-up", "A line.", Axis("x", percent=True), Axis("y"), [Series("line", [0, 1], [0, 1])]), "svg")


@contextlib.contextmanager
def background_painter() -> Iterator[Executor | None]:
    """Yield a process that draws charts, or None where none can be started."""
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


def data_address(media_type: str, content: bytes) -> str:
    """Return a `data:` address that holds the content."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


class Gallery:
    """The pictures of some charts. The painter starts on them at once; if it is absent or dies, they are drawn here."""

    def __init__(self, charts: Iterable[Chart], file_format: FileFormat, painter: Executor | None) -> None:
        self._file_format = file_format
        self._started: dict[Chart, Future[bytes]] = {}
        if painter is not None:
            with contextlib.suppress(BrokenExecutor):
                self._started = {chart: painter.submit(_draw, chart, file_format) for chart in charts}

    def picture(self, chart: Chart) -> bytes:
        """Return the content of a chart's file."""
        if chart in self._started:
            with contextlib.suppress(BrokenExecutor):
                return self._started[chart].result()
        return _draw(chart, self._file_format)

    def address(self, chart: Chart) -> str:
        """Return a chart's picture as the `src` of an image."""
        media_type = "image/svg+xml" if self._file_format == "svg" else "image/png"
        return data_address(media_type, self.picture(chart))
