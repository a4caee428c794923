"""Run fits through joblib, with the same results however many processes share them."""

import itertools
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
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
        from joblib import Parallel, delayed, parallel_config

        if self.jobs in (None, 1) and not self.on_cluster:
            spent = 0.0
            for done, call in enumerate(calls, 1):
                start = time.perf_counter()
                result = function(*call)
                spent += time.perf_counter() - start
                yield result
                if self.jobs is None and spent > 0.5 and spent / done * (total - done) > _WORTH_WORKERS_SECONDS:
                    break
        if (first := next(calls, None)) is None:
            return
        tasks = (delayed(function)(*call) for call in itertools.chain([first], calls))
        if self.on_cluster:
            # Dask's backend cannot stream results, and would draw the tasks inside its own event loop.
            while batch := list(itertools.islice(tasks, 256)):
                with parallel_config("dask"):
                    results = Parallel(n_jobs=-1)(batch)
                yield from results
        else:
            with parallel_config(
                "loky", inner_max_num_threads=1, initializer=end_when_orphaned, initargs=(os.getpid(),)
            ):
                parallel = Parallel(n_jobs=self.jobs or -1, return_as="generator")
            yield from parallel(tasks)
