"""A long-lived process that carries out tasks. A task is cancelled by killing it.

It is spawned, not forked: a fork of a process with threads can deadlock.
"""

from __future__ import annotations

import errno
import json
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from explorer.errors import UserError
from explorer.jobs.tasks import Task
from explorer.progress import Progress

SPAWN = multiprocessing.get_context("spawn")
REPORT_INTERVAL = 0.05
STOPPED = (
    "The computation was stopped from outside, most likely because memory ran out. "
    "Your work is safe. Try again, or narrow the graph first."
)


class Worker:
    """The server's handle on one worker process."""

    def __init__(self) -> None:
        self._connection, theirs = SPAWN.Pipe()
        self._process = SPAWN.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def run(
        self, task: Task, folder: Path, limits: Mapping[str, Any], progress: Progress
    ) -> str | None:
        """Wait until the task ends. The result is why it failed, if it did."""
        order = {"task": task.model_dump(), "folder": str(folder), "limits": limits}
        try:
            _send(self._connection, order)
            while "done" in (message := json.loads(self._connection.recv_bytes())):
                progress(message["done"], message["step"])
        except (EOFError, OSError):
            self.kill()
            return STOPPED
        return message["error"]

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def compile_ahead() -> Callable[[], None]:
    """Compile every method in an idle process, before anyone waits for it. Returns its stop."""
    process = SPAWN.Process(target=_compile_every_method, daemon=True)
    process.start()
    return process.kill


def _send(connection: Connection, message: Mapping[str, Any]) -> None:
    connection.send_bytes(json.dumps(message).encode())


def _live_with_server() -> None:
    """Leave Ctrl-C to the server, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    server = multiprocessing.parent_process()
    assert server is not None

    def follow() -> None:
        server.join()
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()


def _serve(connection: Connection) -> None:
    _live_with_server()
    from explorer.compiled import announcing_compilation
    from explorer.jobs.shelf import Shelf
    from explorer.jobs.work import carry_out

    lock, last_time, last_step = threading.Lock(), 0.0, ""

    def report(done: float, step: str) -> None:
        nonlocal last_time, last_step
        with lock:  # kernels' threads report too
            if step != last_step or time.monotonic() > last_time + REPORT_INTERVAL:
                last_time, last_step = time.monotonic(), step
                _send(connection, {"done": float(done), "step": step})

    with suppress(EOFError), announcing_compilation(report) as progress:
        while True:
            order, error = json.loads(connection.recv_bytes()), None
            try:
                task, shelf = Task(**order["task"]), Shelf(Path(order["folder"]))
                carry_out(task, shelf, order["limits"], progress)
            except Exception as failure:
                error = explain(failure)
            _send(connection, {"error": error})


def explain(failure: Exception) -> str:
    """What to tell the user. The log gets the place of a fault, but not its text: that may quote
    the graph."""
    if isinstance(failure, UserError):
        return str(failure)
    if isinstance(failure, MemoryError):
        return "Memory ran out. Your work is safe. Narrow the graph, or try another method."
    if isinstance(failure, OSError) and failure.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full, so this could not be stored. What was saved before is safe."
    import traceback

    place = "".join(traceback.format_tb(failure.__traceback__))
    logging.getLogger("explorer").error("%s\n%s", type(failure).__name__, place)
    return (
        "Something went wrong inside the explorer. Your work is safe; the server's log says more."
    )


def _compile_every_method() -> None:
    _live_with_server()
    if hasattr(os, "nice"):
        os.nice(19)
    from explorer.methods.registry import METHODS, run_method
    from explorer.readers.load import read
    from explorer.samples import samples

    sample = samples()["karate"]
    graph = read(sample.path, sample.read_options).graph
    for name in list(METHODS)[1:]:  # the first is being compiled for the opening picture
        with suppress(UserError):
            run_method(graph, name, {})
