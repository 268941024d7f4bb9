"""Compiling kernels, and running them on every core.

Kernels release the GIL and run on a thread pool. `prange` compiles several times slower, and its
default threading layer aborts the process when two server threads enter it at once.
"""

import hashlib
import inspect
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.event import Listener, install_listener
from numba.core.registry import CPUDispatcher
from numba.extending import is_jitted

from explorer.progress import Progress

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")

int64 = cast(Callable[[Any], int], np.int64)
"""An array entry as an int64, so that the kernel that it is passed to is compiled only once."""


@cache
def _imported_kernels_digest(module_name: str) -> str:
    """A digest of the source of every module whose kernels this one imports, at any depth."""
    imported = {v.__module__ for v in vars(import_module(module_name)).values() if is_jitted(v)}
    digest = hashlib.sha256()
    for name in sorted(imported - {module_name}):
        digest.update(inspect.getsource(import_module(name)).encode())
        digest.update(_imported_kernels_digest(name).encode())
    return digest.hexdigest()[:8]


class _Kernel(CPUDispatcher):
    """Other kernels call a copy without the code that unpacks Python's arguments, which can take
    longer to compile than the kernel."""

    for_kernels: Any

    @property
    def _numba_type_(self) -> Any:
        return self.for_kernels._numba_type_


def _compile(function: Function, **flags: Any) -> Function:
    # numba drops a cached kernel when its own file changes, but not when a kernel that it calls in
    # another file does. The cache file is named after the function, so the name carries the rest.
    function.__qualname__ += "_" + _imported_kernels_digest(function.__module__)
    # No kernel is passed as a value, and that wrapper takes time to make.
    flags |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(cache=True, **flags)(function)
    compiled.__class__ = _Kernel
    flags["no_cpython_wrapper"] = True
    compiled.for_kernels = numba.njit(**flags)(function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function on first use, and keep the machine code for later launches."""
    return _compile(function)


def inline_kernel(function: Function) -> Function:
    """A kernel of an inner loop, which is always merged into its callers."""
    return _compile(function, forceinline=True)


def borrowing_kernel(function: Function) -> Function:
    """A kernel that makes no array, and so, with all that it calls, counts no references.

    With the counts, passing tuples of arrays to small kernels takes three quarters of a sweep.
    """
    return _compile(function, _nrt=False)


def thread_count() -> int:
    """The cores to use: all of them, or `NUMBA_NUM_THREADS`."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def parallel_map(function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """The results in task order. Cut the tasks without regard to the number of threads."""
    return map_on_threads(lambda _, task: function(task), tasks)


def map_on_threads(
    function: Callable[[int, Task], Result], tasks: Iterable[Task], most: int | None = None
) -> list[Result]:
    """As `parallel_map`, but the function is also given its thread's number, to find its scratch
    arrays by. The caller is thread 0 and works too, so calls may nest without a deadlock."""
    waiting = deque(enumerate(tasks))
    results: list[Any] = [None] * len(waiting)

    def work(thread: int) -> None:
        try:
            while True:
                try:
                    at, task = waiting.popleft()
                except IndexError:
                    return
                results[at] = function(thread, task)
        finally:
            waiting.clear()  # after an error or Ctrl-C, no further task starts

    threads = min(thread_count(), len(waiting), most or len(waiting))
    others = [_pool(os.getpid()).submit(work, thread) for thread in range(1, threads)]
    try:
        work(0)
    finally:
        for other in others:
            if not other.cancel():
                other.result()
    return results


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Starting threads takes longer than a small task. A forked process inherits none."""
    return ThreadPoolExecutor(max(thread_count(), os.cpu_count() or 1))


def even_spans(count: int, parts: int) -> list[tuple[int, int]]:
    """0..count cut into this many ranges."""
    return list(pairwise(count * part // parts for part in range(parts + 1)))


def row_spans(indptr: np.ndarray, size: int) -> list[tuple[int, int]]:
    """The rows cut into ranges of about `size` entries. There is always at least one range."""
    marks = np.arange(size, int(indptr[-1]) - size // 2, size, dtype=indptr.dtype)
    cuts = {*np.searchsorted(indptr, marks).tolist()} - {len(indptr) - 1}
    return list(pairwise([0, *sorted(cuts), len(indptr) - 1]))


class _CompileNotice(Listener):
    def __init__(self, progress: Progress) -> None:
        self.progress, self.done = progress, 0.0

    def report(self, done: float, step: str) -> None:
        self.done = done
        self.progress(done, step)

    def on_start(self, event: Any) -> None:
        self.progress(self.done, "Compiling for this computer. This happens once")

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def announcing_compilation(progress: Progress) -> Iterator[Progress]:
    """A progress callback that also says when the wait is for the compiler."""
    notice = _CompileNotice(progress)
    with install_listener("numba:compile", notice):
        yield notice.report
