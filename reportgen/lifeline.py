"""End a child process when its parent ends. A parent that is killed cannot see to that itself."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable

_POLL_SECONDS = 0.2


def end_with_parent() -> None:
    """Call this first in a process that `multiprocessing` started."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    _exit_after(parent.join)


def end_when_orphaned(parent_id: int) -> None:
    """Call this first in a worker of joblib, which gets no handle on its parent to wait for."""

    def wait_until_orphaned() -> None:
        while os.getppid() == parent_id:
            time.sleep(_POLL_SECONDS)

    # On Windows the id of the parent never changes, and may be that of a launcher.
    if os.name == "posix":
        _exit_after(wait_until_orphaned)


def _exit_after(wait: Callable[[], None]) -> None:
    def watch() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()
