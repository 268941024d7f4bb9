"""A Dask cluster as a `concurrent.futures` executor. Dask is optional, so it is imported late."""

import asyncio
import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from explorer.errors import UserError
from explorer.options import option

CONNECT_SECONDS = 5


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    """An executor on the Dask scheduler at `address`. Leaving cancels what has not finished.

    The scheduler itself runs a task again whose worker died. Its workers need this package.
    """
    with cluster_client(address) as client:
        # A pure task is named by a hash of its arguments, and would get an earlier run's result.
        yield client.get_executor(pure=False)


@contextmanager
def cluster_client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            f"Dask is not installed, and {option('scheduler')} needs it. "
            "Install this package with its extra 'cluster': pip install '.[cluster]'"
        ) from None
    try:
        with ThreadPoolExecutor(1) as aside:  # a notebook's thread runs an event loop already
            aside.submit(asyncio.run, _greet(address)).result()
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise UserError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` "
            "prints, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        yield client
    finally:
        client.close()


def is_on_this_machine(executor: Executor) -> bool:
    """As those of the standard library are."""
    return hasattr(executor, "_max_workers")


def check_connection(executor: Executor) -> None:
    """A task that is submitted to a lost scheduler never ends."""
    if (client := getattr(executor, "_client", None)) and client.status != "running":
        raise UserError("The connection to the Dask scheduler was lost.")


def slots_of(executor: Executor) -> int:
    """How many tasks it can run at once, which no executor tells by a public name. A cluster
    without workers counts as one, since it may start them when a task comes."""
    if client := getattr(executor, "_client", None):
        with suppress(Exception):
            return sum(client.nthreads(callback_timeout=CONNECT_SECONDS).values()) or 1
        return 1
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


async def _greet(address: str) -> None:
    """A client waits for ever on a port that accepts and says nothing, as a dashboard's does."""
    from distributed import Security
    from distributed.comm import connect

    async with asyncio.timeout(CONNECT_SECONDS):
        connection = await connect(address, **Security().get_connection_args("client"))
        await connection.close()
