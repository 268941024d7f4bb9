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
from typing import Any, NamedTuple

import psutil

from explorer.errors import UserError, is_out_of_memory
from explorer.garbage import begin_loading, end_loading
from explorer.progress import Progress

SPAWN = multiprocessing.get_context("spawn")
REPORT_INTERVAL = 0.05
WATCH_INTERVAL = 0.03
"""Seconds between looks at a job's time and memory."""
HEAD_START = 2
"""Seconds for which the opening picture has the machine to itself."""
STOPPED = (
    "The computation was stopped from outside, most likely because memory ran out. "
    "Your work is safe. Try again, or narrow the graph first."
)
OVER_LIMIT = (
    "This job was stopped at the server's {} limit. Your work is safe. "
    "Narrow the graph, or choose a faster method or a lower effort."
)


class JobLimits(NamedTuple):
    seconds: float | None = None
    memory: int | None = None
    """Bytes. It is watched from outside, which works on every system; `setrlimit` does not."""


class JobError(UserError):
    """A worker's error, with its code."""

    def __init__(self, text: str, code: str) -> None:
        super().__init__(text)
        self.code = code


class Worker:
    """The server's handle on one worker process. Any thread may `kill` it; one owns the rest."""

    def __init__(self, niceness: int = 0) -> None:
        self._connection, theirs = SPAWN.Pipe()
        self._process = SPAWN.Process(target=_serve, args=(theirs, niceness), daemon=True)
        self._process.start()
        self._killed = False
        theirs.close()

    @property
    def usable(self) -> bool:
        """A process looks alive for a moment after it is killed, and must get no task then."""
        return not self._killed and self._process.is_alive()

    @property
    def id(self) -> int:
        assert self._process.pid is not None
        return self._process.pid

    def run(self, order: Mapping[str, Any], progress: Progress, limits: JobLimits) -> Any:
        """Wait until the task ends, and return its result."""
        started = time.monotonic()
        try:
            _send(self._connection, order)
            while not (passed := self._limit_passed(limits, started)):
                if not self._connection.poll(WATCH_INTERVAL if any(limits) else None):
                    continue
                message = json.loads(self._connection.recv_bytes())
                if "done" in message:
                    progress(message["done"], message["step"])
                    continue
                if limits.memory and self._memory() > limits.memory / 2:
                    self.kill()  # what it has not given back must not count against the next job
                if "result" in message:
                    return message["result"]
                raise JobError(**message["error"])
            reason = OVER_LIMIT.format(passed)
        except (EOFError, OSError, psutil.Error):
            reason = STOPPED
        self.close()
        raise UserError(reason)

    def _memory(self) -> int:
        """Without mapped files, where the system tells them apart: it can take those back."""
        memory = psutil.Process(self.id).memory_info()
        return memory.rss - getattr(memory, "shared", 0)

    def _limit_passed(self, limits: JobLimits, started: float) -> str | None:
        if limits.seconds and time.monotonic() - started > limits.seconds:
            return "time"
        return "memory" if limits.memory and self._memory() > limits.memory else None

    def kill(self) -> None:
        self._killed = True
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.join()
        self._connection.close()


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


def _give_way(niceness: int) -> None:
    if hasattr(os, "nice"):
        os.nice(niceness)


def _serve(connection: Connection, niceness: int) -> None:
    _live_with_server()
    _give_way(niceness)
    begin_loading()
    from explorer.compiled import announcing_compilation
    from explorer.jobs.execute import follow_order

    end_loading()
    lock, last_time, last_step = threading.Lock(), 0.0, ""

    def report(done: float, step: str) -> None:
        nonlocal last_time, last_step
        with lock:  # kernels' threads report too
            if step != last_step or time.monotonic() > last_time + REPORT_INTERVAL:
                last_time, last_step = time.monotonic(), step
                _send(connection, {"done": float(done), "step": step})

    with suppress(EOFError, OSError), announcing_compilation(report) as progress:
        while True:
            order = json.loads(connection.recv_bytes())
            try:
                answer = {"result": follow_order(order, progress)}
            except Exception as failure:
                answer = {"error": described(failure)}
            _send(connection, answer)


def described(failure: Exception) -> dict[str, Any]:
    """A failure as the page gets it: a `text` to show, and a `code` to go by."""
    code = failure.code if isinstance(failure, UserError) else "fault"
    return {"text": explain(failure), "code": code}


def explain(failure: Exception) -> str:
    """What to tell the user. The log gets the place of a fault, but not its text: that may quote
    the graph."""
    if isinstance(failure, UserError):
        return str(failure)
    if is_out_of_memory(failure):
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
    _give_way(19)
    time.sleep(HEAD_START)
    import numpy as np

    from explorer.graph import graph_of_pairs
    from explorer.methods.registry import METHODS, run_method
    from explorer.methods.vog.selection import best_first_summary
    from explorer.readers.load import read
    from explorer.samples import samples
    from explorer.summaries.findings import cores, strangers
    from explorer.summaries.items import Items, Kind
    from explorer.views.drawing import matrix_kernels

    pair = graph_of_pairs(np.array([0, 1]), 2), Items.from_parts([(Kind.CLIQUE, [[0, 1]])])
    best_first_summary(*pair, keep_all=True)  # the opening picture's worker will find this done
    cores.in_core(*pair)  # the first click on a group needs these
    strangers.stranger_shares(*pair)
    matrix_kernels.compile_kernels()
    # The rest of the first method is compiled by that worker.
    for method in list(METHODS.values())[1:]:
        sample = samples()[method.sample]
        with suppress(UserError):
            run_method(read(sample.path, sample.read_options).graph, method.name, {})
