"""The Dask client that a log's pieces go to."""

import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from explorer.errors import UserError
from explorer.executors import cluster_client

WORKER_SECONDS = 120
"""A cluster that scales by itself may take so long to start its first worker."""


@dataclass(frozen=True)
class Sealed:
    """Dask takes apart the tuples and data classes among a task's arguments, but no function."""

    value: Any

    def __call__(self) -> Any:
        return self.value

    def run(self, *arguments: Any) -> Any:
        return self.value(*arguments)


@contextmanager
def client_of(address: str | None, or_default: bool) -> Iterator[Any]:
    """None if there is no cluster. A Dask data frame goes to the program's own client."""
    with ExitStack() as stack:
        client = stack.enter_context(cluster_client(address)) if address else None
        if client is None and or_default and "distributed" in sys.modules:
            with suppress(ValueError):
                client = sys.modules["distributed"].default_client()
        if client is not None:
            stack.enter_context(_plain_failures())
        yield client


@contextmanager
def _plain_failures() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker:
        raise UserError(
            "Several Dask workers died on one piece of the log. Give each more memory: "
            "2 GB for each of its threads is enough."
        ) from None
    except (CancelledError, CommClosedError):
        raise UserError("The Dask scheduler was lost, or it cancelled the work.") from None
    except ModuleNotFoundError as error:
        raise UserError(f"The Dask workers need this package too: {error}.") from None


def worker_threads(client: Any) -> int:
    """How many tasks it can run at once."""
    try:
        if not client.nthreads():
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise UserError(f"The Dask cluster has had no worker for {WORKER_SECONDS} s.") from None
    return sum(client.nthreads().values())
