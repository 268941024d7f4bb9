"""An executor of local processes, in which one that dies takes only its own task with it.

`ProcessPoolExecutor` fails every task then. It also imports the caller's script again in each
process, and cannot stop a running task.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from explorer.garbage import begin_loading


class WorkerDiedError(Exception):
    """The process ended in the middle of this task."""


class LocalProcesses(ThreadPoolExecutor):
    """Each thread waits on one process. Processes start when they are needed, and are used again
    in the order in which they finished. Shutting down kills them."""

    def __init__(self, workers: int, blas_threads: int) -> None:
        super().__init__(workers)
        self._idle: deque[subprocess.Popen[bytes]] = deque()
        self._started: list[subprocess.Popen[bytes]] = []
        self._starting, self._is_closed = threading.Lock(), False
        own = {"OPENBLAS_NUM_THREADS": str(blas_threads)}
        self._environment = own | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        process = self._idle.popleft() if self._idle else None
        return super().submit(self._call, process, (function, args, kwargs))

    def _start(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._is_closed:
                raise WorkerDiedError
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._environment,
                start_new_session=True,  # Ctrl-C is the caller's to handle
            )
            self._started.append(process)
        return process

    def _call(self, process: subprocess.Popen[bytes] | None, order: Any) -> Any:
        if process is None or process.poll() is not None:
            process = self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump(order, process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            process.kill()
            raise WorkerDiedError from None
        self._idle.append(process)
        return result

    def retire_idle(self) -> None:
        """Free their memory."""
        while self._idle:
            process = self._idle.popleft()
            process.kill()
            process.wait()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._starting:
            self._is_closed = True
        for process in self._started:
            process.kill()
        super().shutdown(cancel_futures=True)
        for process in self._started:
            with suppress(BrokenPipeError), process:  # closes its pipes, and waits
                pass


def serve() -> None:
    """A process's life. It ends with the caller, even in the middle of a task."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for an answer
    orders: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            with os.fdopen(os.dup(0), "rb") as source:
                while True:
                    orders.put(pickle.load(source))
        except EOFError:
            pass
        except Exception:
            sys.excepthook(*sys.exc_info())
        os._exit(0)

    begin_loading()
    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, args, kwargs = orders.get()
        pickle.dump(function(*args, **kwargs), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()
