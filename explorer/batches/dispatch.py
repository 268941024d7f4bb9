"""Handing tasks to an executor, so that few workers read each file.

Only as many tasks are out as there are workers. So the worker that gets the next one is the one
that has just finished, and it is given the input that it already holds.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Literal

from explorer.batches.inputs import Input
from explorer.batches.options import Length
from explorer.batches.processes import LocalProcesses, WorkerDiedError
from explorer.batches.results import Result
from explorer.batches.tasks import Answer, Failure, Lacking, Summarizing, perform
from explorer.errors import UserError

DIED = (
    "Its worker was stopped, most likely because memory ran out. Narrow the graph, or try another "
    "method."
)
WAIT_SECONDS = 1.0


@dataclass(eq=False)
class Task:
    result: Result
    source: Input
    work: Length | Summarizing
    sent: tuple[str, ...] = ()
    """The roles of the files that go with it."""
    stage: Literal["shared", "reading alone", "alone"] = "shared"
    """A local task that lacked memory runs again alone. First its input is only read: if that is
    what fails, the input's other tasks need not each find it out."""


class Dispatcher:
    def __init__(
        self, executor: Executor, slots: Callable[[], int], threads: Callable[[int], int]
    ) -> None:
        """`slots` gives how many tasks may run now; `threads`, the threads of each of so many."""
        self._executor, self._slots, self._threads = executor, slots, threads
        self._waiting: dict[str, deque[Task]] = {}
        self._running: dict[Future[Answer], Task] = {}
        self._alone: deque[Task] = deque()
        self._ended: SimpleQueue[Future[Answer]] = SimpleQueue()
        self._left = 0
        self._crowded = 0
        """How many tasks needed to run alone. Each takes one slot away."""

    def add(self, task: Task, first: bool = False) -> None:
        own = self._waiting.setdefault(task.result.source, deque())
        (own.appendleft if first else own.append)(task)
        self._left += 1

    def answers(self) -> Generator[tuple[Task, Answer] | None, None, None]:
        """Each task with its answer, and None after a wait. Tasks may be added meanwhile."""
        held = None
        try:
            while self._waiting or self._running or self._alone:
                self._fill(held)
                try:
                    future = self._ended.get(timeout=WAIT_SECONDS)
                except Empty:
                    yield None
                    continue
                task = self._running.pop(future)
                held = task.result.source
                yield from self._settled(task, _answer_of(future))
        finally:
            for future in self._running:
                future.cancel()

    def _settled(self, task: Task, answer: Answer) -> Iterator[tuple[Task, Answer]]:
        is_local = isinstance(self._executor, LocalProcesses)
        if isinstance(answer, Lacking):
            task.sent += answer.roles
            if task.stage == "shared":
                self.add(task, first=True)
            else:
                task.stage = "alone"
                self._alone.appendleft(task)
        elif not isinstance(answer, Failure):
            self._crowded += task.stage == "alone"
            yield task, answer
        elif answer.lacked_memory and is_local and task.stage == "shared":
            task.stage = "reading alone"
            self._alone.append(task)
        else:
            others: Collection[Task] = ()
            if answer.of_input or task.stage == "reading alone":
                others = self._waiting.pop(task.result.source, ())
                self._left -= len(others)
            yield from ((own, answer) for own in (task, *others))

    def _fill(self, held: str | None) -> None:
        if self._alone and not self._running:
            task = self._alone.popleft()
            if task.stage == "reading alone" and isinstance(self._executor, LocalProcesses):
                self._executor.retire_idle()
            self._submit(task, self._threads(1))
        if self._alone or any(task.stage != "shared" for task in self._running.values()):
            return
        slots = max(self._slots() - self._crowded, 1)
        while self._waiting and len(self._running) < slots:
            source = held if held and held in self._waiting else self._least_served()
            threads = self._threads(min(slots, len(self._running) + self._left))
            task, held = self._waiting[source].popleft(), None
            self._left -= 1
            if not self._waiting[source]:
                del self._waiting[source]
            self._submit(task, threads)

    def _least_served(self) -> str:
        """The first input that nobody has begun, or else the one with most left for each worker."""
        busy = Counter(task.result.source for task in self._running.values())
        with suppress(StopIteration):
            return next(source for source in self._waiting if source not in busy)
        return max(self._waiting, key=lambda source: len(self._waiting[source]) / busy[source])

    def _submit(self, task: Task, threads: int) -> None:
        future: Future[Answer] = Future()
        try:
            source = task.source.with_contents(task.sent)
            work = None if task.stage == "reading alone" else task.work
            future = self._executor.submit(perform, source, work, threads)
        except UserError as error:
            future.set_result(Failure(str(error), of_input=True))
        except Exception as error:  # the executor is broken, or its scheduler is gone
            future.set_exception(error)
        self._running[future] = task
        future.add_done_callback(self._ended.put)


def _answer_of(future: Future[Answer]) -> Answer:
    try:
        return future.result()
    except CancelledError:
        return Failure("The executor cancelled it.")
    except Exception as error:
        if isinstance(error, WorkerDiedError) or type(error).__name__ == "KilledWorker":
            return Failure(DIED, lacked_memory=True)
        return Failure(f"The executor could not run it: {type(error).__name__}: {error}")
