"""Leave the calling program's process-wide settings as they were, however many of its threads call at once."""

import contextlib
import os
import threading
import warnings
from collections.abc import Iterator

# Held while a result depends on a process-wide setting: recorded warnings, thread limits or Dask's default client.
settings_lock = threading.RLock()


class _FilterKeeper:
    """`catch_warnings`, which most libraries use, restores the wrong filters when two threads overlap in it.

    So the first caller to arrive saves the filters, and the last to leave restores them.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._saved = contextlib.ExitStack()

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Restore the warning filters once no thread is inside. Callers do not wait for each other."""
        with self._lock:
            if self._callers == 0:
                self._saved.enter_context(warnings.catch_warnings())
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if self._callers == 0:
                    self._saved.close()


warning_filters_kept = _FilterKeeper().kept


@contextlib.contextmanager
def environment_kept() -> Iterator[None]:
    """Undo the changes that are made inside to environment variables."""
    before = dict(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before.items() - os.environ.items())
