"""Connect to a Dask scheduler, or start a cluster on this machine."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

from reportgen import host
from reportgen.errors import InputError, missing_extra, quoted
from reportgen.version import VERSION

_CONNECT_SECONDS = 4
_WORKER_SECONDS = 30


def _installed_version() -> str:
    return VERSION


@contextlib.contextmanager
def connected(address: str, jobs: int | None) -> Iterator[Any]:
    """Yield a client of the scheduler at `address` or, for `local`, of a new cluster of `jobs` workers."""
    try:
        import distributed
    except ImportError:
        raise missing_extra("dask", "--dask", "dask[distributed]") from None
    with contextlib.ExitStack() as stack:
        target: Any = address
        if address == "local":
            with host.environment_kept():  # Dask sets its workers' variables in this process
                cluster = distributed.LocalCluster(
                    n_workers=jobs if jobs and jobs > 0 else None,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                    silence_logs=logging.CRITICAL,
                )
            target = stack.enter_context(cluster)
        try:
            client = stack.enter_context(distributed.Client(target, timeout=_CONNECT_SECONDS))
        except (OSError, ValueError, TypeError):
            raise InputError(
                f"No Dask scheduler answers at {quoted(address)}. Check the address, such as tcp://HOST:8786, or "
                "pass `--dask local`."
            ) from None
        _check_workers(client)
        try:
            yield client
        except distributed.KilledWorker:
            raise InputError(
                "A task killed each Dask worker that ran it. Give them more memory, or use smaller parts."
            ) from None


def _check_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        versions = set(client.run(_installed_version).values())
    except TimeoutError:
        raise InputError(f"The Dask scheduler has had no worker for {_WORKER_SECONDS} seconds. Start one.") from None
    except ImportError:
        versions = set()
    if versions != {VERSION}:
        raise InputError(f"Every Dask worker needs reportgen {VERSION} installed, as this process has.")
