"""A batch from its request to its index."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import psutil
from cachetools.func import ttl_cache

from explorer.batches.dispatch import Dispatcher, Task
from explorer.batches.folder import INDEX_PAGE, INDEX_TABLE, RECORDS, InputFolder, claimed
from explorer.batches.index import write_index
from explorer.batches.inputs import File, Input
from explorer.batches.options import MOST_RESULTS, BatchOptions
from explorer.batches.periods import Period
from explorer.batches.processes import LocalProcesses
from explorer.batches.records import PeriodList, Row
from explorer.batches.request import Request
from explorer.batches.results import Batch, Result
from explorer.batches.tasks import Answer, Failure, Made, Summarizing
from explorer.compiled import thread_count
from explorer.errors import UserError
from explorer.executors import check_connection, cluster_executor, is_on_this_machine, slots_of
from explorer.methods.registry import METHODS
from explorer.options import option
from explorer.progress import Progress, silent
from explorer.readers.options import MEGABYTE
from explorer.readers.streaming.listing import names_many
from explorer.store.recipes import key_of

PERIODS = "periods"
"""The name of an input's record of them."""
INDEX_SECONDS = 10
"""Between the indexes of a running batch. A long one takes at most a twentieth of the time."""
WORKER_BYTES, BYTES_PER_FILE_BYTE = 400 * MEGABYTE, 10
"""A rough guess at a worker's memory. One that runs out of it is tried again alone."""
COUNTED_BYTES = 400 * MEGABYTE
"""A larger log is counted, and takes about the memory of a file of this size."""


def run_batch(
    sources: Iterable[str | os.PathLike[str]],
    out: Path,
    options: Mapping[str, Any],
    executor: Executor | str | None = None,
    progress: Progress = silent,
) -> Batch:
    """`executor` may be a Dask scheduler's address. The index is written even after Ctrl-C."""
    request, names = Request.of(options), _names(sources, out)
    if not isinstance(executor, Executor | str | None):
        raise UserError(
            f"{option('executor').capitalize()} takes a concurrent.futures executor, such as a "
            "Dask client's get_executor()."
        )
    with ExitStack() as stack:
        if isinstance(executor, str):
            executor = stack.enter_context(cluster_executor(executor))
        stack.enter_context(claimed(out))
        run = _Run(request, out, names)
        tasks = run.first_tasks(progress)
        try:
            if tasks:
                workers = request.options.workers or _affordable(tasks)
                if executor is None:
                    blas_threads = request.options.threads or max(thread_count() // workers, 1)
                    executor = stack.enter_context(LocalProcesses(workers, blas_threads))
                run.carry_out(tasks, _dispatcher(executor, request.options), progress)
        finally:
            write_index(run.batch)
    return run.batch


def _names(sources: Iterable[Any], out: Path) -> dict[str, str]:
    """Each input once, with what to call it."""
    own = {(out / name).resolve() for name in (INDEX_PAGE, INDEX_TABLE) if (out / RECORDS).is_dir()}
    paths: dict[Path, str] = {}
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            raise UserError("A batch reads files. Give their paths, or use `summarize`.")
        path = Path(os.path.abspath(source))  # noqa: PTH100
        if Path(os.path.realpath(path)) not in own:  # as in `batch *.csv --out .`, run again
            paths.setdefault(path, os.fspath(source))
    if not paths:
        raise UserError("There is no input. Name at least one file.")
    names: dict[str, str] = {}
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        ends = Counter(path.parts[-depth:] for path in paths)
        for path, source in paths.items():
            if source not in names and ends[path.parts[-depth:]] == 1:
                names[source] = Path(*path.parts[-depth:]).as_posix()
    return {source: names[source] for source in paths.values()}


def _check_apart(source: str, out: Path) -> None:
    log, table = Path(source).resolve(), out.resolve() / INDEX_TABLE
    if names_many(source) and (table.is_relative_to(log) or table.match(str(log))):
        raise UserError(f"The results would become part of this log. Put {option('out')} outside.")


def _affordable(tasks: list[Task]) -> int:
    """Local workers."""
    sizes = ((own.size, own.parts) for task in tasks for own in task.source.files.values())
    largest = max(min(size, COUNTED_BYTES) if parts else size for size, parts in sizes)
    fitting = psutil.virtual_memory().available // (WORKER_BYTES + BYTES_PER_FILE_BYTE * largest)
    return max(min(thread_count(), fitting), 1)


def _dispatcher(executor: Executor, options: BatchOptions) -> Dispatcher:
    cores = thread_count() if is_on_this_machine(executor) else 1

    own_slots = ttl_cache(ttl=2)(slots_of)

    def slots() -> int:
        check_connection(executor)
        return options.workers or own_slots(executor)

    return Dispatcher(executor, slots, lambda beside: options.threads or max(cores // beside, 1))


class _Run:
    def __init__(self, request: Request, out: Path, names: dict[str, str]) -> None:
        self.request, self.batch = request, Batch(out / INDEX_PAGE, names, any(request.seeds))
        self.folders = {source: InputFolder(out, source) for source in names}

    def first_tasks(self, progress: Progress) -> list[Task]:
        """All that is not finished, as far as it is known before the periods are."""
        tasks: list[Task] = []
        file_at, length = cache(File.at), self.request.length
        for name, folder in self.folders.items():
            progress(0, "Looking for finished work")
            self.batch.by_source[name] = [whole := Result(name)]
            try:
                _check_apart(name, self.batch.index.parent)
                source = Input.of(name, self.request.reading, file_at)
            except UserError as error:
                whole.status, whole.cause = "failed", str(error)
                continue
            if (parts := source.files["file"].parts) > 1:
                self.batch.remarks[name] = f"Its {parts:,} files are read as one log."
            if length is None:
                tasks += self._summaries(name, source, [None])
            elif known := folder.record(PERIODS, PeriodList, self._periods_key(source)):
                tasks += self._by_period(name, source, known)
            else:
                tasks.append(Task(whole, source, length))
        return tasks

    def _periods_key(self, source: Input) -> str:
        return key_of([source.key, source.narrowing.model_dump(), self.request.length])

    def _by_period(self, name: str, source: Input, found: PeriodList) -> list[Task]:
        self.batch.remarks[name] = f"{self.batch.remarks.get(name, '')} {found.remark}".strip()
        return list(self._summaries(name, source, found.periods))

    def _summaries(
        self, name: str, source: Input, periods: Iterable[Period | None]
    ) -> Iterator[Task]:
        """List an input's results, and give the tasks of those that are not finished."""
        request, periods = self.request, list(periods)
        if (count := len(periods) * len(request.methods) * len(request.seeds)) > MOST_RESULTS:
            (whole,) = self.batch.by_source[name]
            whole.status = "failed"
            whole.cause = f"That is {count:,} summaries, and the most is {MOST_RESULTS:,} an input."
            return
        results = self.batch.by_source[name] = []
        for period, method, seed in product(periods, request.methods, request.seeds):
            result = Result(name, period, method, None if METHODS[method].secret_seed else seed)
            results.append(result)
            task = Task(result, source, request.summarizing(result, source.narrowing, seed))
            if row := self.folders[name].finished(*self._name_and_key(task), request.endings):
                self._finish(task, row, "skipped")
            else:
                yield task

    def _name_and_key(self, task: Task) -> tuple[str, str]:
        result, work = task.result, task.work
        assert isinstance(work, Summarizing)
        seed = f"seed{result.seed}"
        if result.seed is None:
            seed = f"draw{self.request.seeds.index(work.options['seed']) + 1}"
        name = "_".join(filter(None, [result.period and result.period.name, work.method, seed]))
        how = [work.method, work.revision, work.options, work.narrowing.model_dump(), work.chance]
        return name, key_of(
            [task.source.key, how, work.reruns, work.rank, work.figure.model_dump()]
        )

    def _finish(self, task: Task, row: Row, status: Any) -> None:
        result, name = task.result, self._name_and_key(task)[0]
        folder = self.folders[result.source]
        result.files = {ending: folder.file(name, ending) for ending in self.request.endings}
        result.row, result.status = row, status

    def carry_out(self, tasks: list[Task], dispatcher: Dispatcher, progress: Progress) -> None:
        def add(more: list[Task]) -> None:
            for task in more:
                dispatcher.add(task)

        add(tasks)
        ended, count, step = 0, len(tasks), "Starting the workers"
        uncut = {task.result for task in tasks if not isinstance(task.work, Summarizing)}
        due = time.monotonic() + INDEX_SECONDS
        progress(0, step)
        with closing(dispatcher.answers()) as answers:
            for answered in answers:
                if answered:
                    task, answer = answered
                    add(more := self._take(task, answer))
                    uncut.discard(task.result)
                    if isinstance(answer, PeriodList):
                        count += len(more) - 1
                    else:
                        ended += 1
                        title = self.batch.title_of(task.result)
                        step = f"{ended:,} of {count:,}{' or more' * bool(uncut)}: {title}"
                        step += " (failed)" * isinstance(answer, Failure)
                progress(ended / max(count, 1), step)
                if (started := time.monotonic()) > due:
                    write_index(self.batch)
                    due = started + max(INDEX_SECONDS, 20 * (time.monotonic() - started))

    def _take(self, task: Task, answer: Answer) -> list[Task]:
        """Keep an answer, and give the tasks that follow from it."""
        result, folder = task.result, self.folders[task.result.source]
        if isinstance(answer, PeriodList):
            answer.key = self._periods_key(task.source)
            folder.keep(PERIODS, answer)
            return self._by_period(result.source, task.source, answer)
        if isinstance(answer, Made):
            name, answer.row.key = self._name_and_key(task)
            folder.keep_result(name, answer.row, answer.files)
            self._finish(task, answer.row, "made")
        elif isinstance(answer, Failure):
            result.status, result.cause = "failed", answer.cause
        return []
