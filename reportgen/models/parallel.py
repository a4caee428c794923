"""Run fits through joblib, with the same results however many processes share them."""

import itertools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from reportgen.lifeline import end_when_orphaned

T = TypeVar("T")
# Each worker process first spends about two seconds importing scikit-learn.
_WORTH_WORKERS_SECONDS = 6.0


@dataclass(frozen=True)
class Workers:
    """`jobs` None: use every core once the fits prove slow enough. `on_cluster`: joblib's backend is Dask's."""

    jobs: int | None = None
    on_cluster: bool = False

    def run(self, function: Callable[..., T], calls: Iterator[tuple[Any, ...]], total: int) -> Iterator[T]:
        """Yield the function's result for each of the `total` tuples of arguments, in order."""
        if self.jobs in (None, 1) and not self.on_cluster:
            yield from self._run_here(function, calls, total)
        if (first := next(calls, None)) is None:
            return
        from joblib import delayed

        tasks = (delayed(function)(*call) for call in itertools.chain([first], calls))
        yield from _run_on_cluster(tasks) if self.on_cluster else _run_in_processes(tasks, self.jobs)

    def _run_here(self, function: Callable[..., T], calls: Iterator[tuple[Any, ...]], total: int) -> Iterator[T]:
        """Yield results from this process, until the calls that are left are worth starting workers for."""
        spent = 0.0
        for done, call in enumerate(calls, 1):
            start = time.perf_counter()
            result = function(*call)
            spent += time.perf_counter() - start
            yield result
            seconds_left = spent / done * (total - done)
            if self.jobs is None and spent > 0.5 and seconds_left > _WORTH_WORKERS_SECONDS:
                return


def _run_on_cluster(tasks: Iterator[Any]) -> Iterator[Any]:
    from joblib import Parallel, parallel_config

    # Dask's backend cannot stream results, and would draw the tasks inside its own event loop.
    while batch := list(itertools.islice(tasks, 256)):
        with parallel_config("dask"):
            results = Parallel(n_jobs=-1)(batch)
        yield from results


def _run_in_processes(tasks: Iterator[Any], jobs: int | None) -> Iterator[Any]:
    from joblib import Parallel, parallel_config

    with parallel_config("loky", inner_max_num_threads=1, initializer=end_when_orphaned, initargs=(os.getpid(),)):
        parallel = Parallel(n_jobs=jobs or -1, return_as="generator")
    yield from parallel(tasks)


def thread_limit(estimator: Any, only: str | None = None) -> AbstractContextManager[Any]:
    """Return a context in which the native thread pools, or `only` those of one kind, have one thread."""
    last_step = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    return _thread_pools(type(last_step).__module__).limit(limits=1, user_api=only)


@cache
def _thread_pools(module: str) -> Any:
    """Looked for once for each module, since importing it may have brought a pool of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
