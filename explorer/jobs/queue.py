"""The jobs that wait and run. Visitors take turns, so nobody's many jobs hold up another's one."""

from __future__ import annotations

import secrets
import threading
from collections import Counter, OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from explorer.errors import UserError
from explorer.jobs.shelf import Shelf
from explorer.jobs.tasks import Task
from explorer.jobs.worker import Worker

MOST_WAITING = 200
MOST_PER_VISITOR = 6
MOST_REMEMBERED = 2000


@dataclass(eq=False)
class Job:
    shelf: Shelf
    task: Task
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    state: Literal["waiting", "running", "finished", "failed", "cancelled"] = "waiting"
    done: float = 0.0
    step: str = "Starting"
    """Or, once it has failed, why."""
    worker: Worker | None = None
    ended: threading.Event = field(default_factory=threading.Event)

    def report(self, done: float, step: str) -> None:
        self.done, self.step = done, step


class JobQueue:
    def __init__(self, workers: int, limits: Mapping[str, Any]) -> None:
        self._limits = limits
        self._changed = threading.Condition()
        self._jobs: OrderedDict[str, Job] = OrderedDict()
        self._closed = False
        self._workers = [Worker() for _ in range(workers)]
        for slot in range(workers):
            threading.Thread(target=self._serve, args=(slot,), daemon=True).start()

    def submit(self, shelf: Shelf, task: Task) -> Job:
        job = Job(shelf, task)
        with self._changed:
            waiting = self._line()
            if sum(other.shelf == shelf for other in waiting) >= MOST_PER_VISITOR:
                raise UserError("You have several jobs waiting. Let one finish, or cancel it.")
            if len(waiting) >= MOST_WAITING:
                raise UserError("The server is busy. Try again in a moment.")
            self._jobs[job.id] = job
            if len(self._jobs) > MOST_REMEMBERED:
                del self._jobs[next(i for i, old in self._jobs.items() if old.ended.is_set())]
            self._changed.notify()
        return job

    def find(self, shelf: Shelf, job_id: str) -> Job:
        job = self._jobs.get(job_id)
        if job is None or job.shelf != shelf:
            raise UserError("The server was restarted, which stopped this job. Run it again.")
        return job

    def place(self, job: Job) -> int:
        """Its place in the line, from 1; 0 once it runs."""
        with self._changed:
            return self._line().index(job) + 1 if job.state == "waiting" else 0

    def cancel(self, job: Job) -> None:
        with self._changed:
            if not job.ended.is_set():
                job.state = "cancelled"
                if job.worker:
                    job.worker.kill()
                job.ended.set()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            for worker in self._workers:
                worker.kill()

    def _line(self) -> list[Job]:
        """Everyone's first job, oldest first; then everyone's second, and so on."""
        jobs = self._jobs.values()
        turns = Counter(job.shelf for job in jobs if job.state == "running")
        line = []
        for job in jobs:
            if job.state == "waiting":
                line.append((turns[job.shelf], job))
                turns[job.shelf] += 1
        return [job for _, job in sorted(line, key=lambda entry: entry[0])]

    def _serve(self, slot: int) -> None:
        while job := self._take(slot):
            error = self._workers[slot].run(job.task, job.shelf.folder, self._limits, job.report)
            with self._changed:
                if job.state == "running":
                    job.state, job.step = ("failed", error) if error else ("finished", "Done")
                job.worker = None
                job.ended.set()
                self._revive(slot)

    def _take(self, slot: int) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._line())
            if self._closed:
                return None
            self._revive(slot)
            job = self._line()[0]
            job.state, job.worker = "running", self._workers[slot]
            return job

    def _revive(self, slot: int) -> None:
        if not self._closed and not self._workers[slot].alive:
            self._workers[slot] = Worker()
