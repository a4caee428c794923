"""Progress of long steps: a bar on a terminal, a plain line in a log, nothing from the Python API."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
shown = ContextVar("shown", default=False)
_QUIET_SECONDS = 1.5


def tracked(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    """Yield the items, and say how far along they are once that has taken long enough to wonder."""
    remaining, start, done = iter(items), time.monotonic(), 0
    for item in remaining:
        yield item
        done += 1
        if shown.get() and done < total and time.monotonic() - start > _QUIET_SECONDS:
            break
    else:
        return
    token = shown.set(False)  # an inner step gets no bar of its own
    try:
        yield from _shown(remaining, what, done, total)
    finally:
        shown.set(token.old_value is True)


def _shown(remaining: Iterator[T], what: str, done: int, total: int) -> Iterator[T]:
    if not sys.stderr.isatty():
        from reportgen.console import say

        say(f"{what}: {done:,} of {total:,} done", err=True)
        yield from remaining
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(what, total=total, completed=done)
        for item in remaining:
            yield item
            progress.advance(task)
