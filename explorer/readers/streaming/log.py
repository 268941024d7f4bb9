"""A log's pieces, and work on each of them: on this machine's threads, or on a Dask cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from explorer.blocks import thread_count
from explorer.errors import UserError
from explorer.readers.context import ReadContext
from explorer.readers.objects import is_dask_frame
from explorer.readers.streaming.batches import Batch
from explorer.readers.streaming.cluster import Sealed, client_of, worker_threads
from explorer.readers.streaming.layout import Layout
from explorer.readers.streaming.listing import LogFile, list_files, note_left_out
from explorer.readers.streaming.pieces import (
    DamagedFileError,
    Partition,
    Pending,
    RowGroups,
    TextFile,
    Wanted,
    pieces_of,
)

Result = TypeVar("Result")
Work = Callable[..., Result]
"""Called with some batches in their order, what all calls share, and what is latest."""
MOST_THREADS = 8
"""Each holds a batch, and more would only wait for the one that adds up their results."""
_MOST_IN_TASK = 200


@dataclass(frozen=True, eq=False)
class Log:
    layout: Layout
    pieces: Sequence[TextFile | RowGroups] = ()
    frame: Any = None
    """A Dask data frame, in place of pieces."""
    scheduler: str | None = None

    @property
    def files(self) -> list[LogFile]:
        return list({piece.file.path: piece.file for piece in self.pieces}.values())

    def results(
        self,
        work: Work[Result],
        wanted: Wanted,
        shared: Any = None,
        latest: Callable[[], Any] = tuple,
    ) -> Generator[tuple[float, Result], None, None]:
        """The share that is done, and each result, in the log's order. Only a few are under way
        at a time. With `wanted.head`, only the starts of some pieces are read."""
        with client_of(self.scheduler, self.frame is not None) as client:
            if client is None:
                yield from self._on_threads(work, wanted, shared, latest)
            else:
                yield from self._on_cluster(client, work, wanted, shared, latest)

    def _parts(self, wanted: Wanted) -> list[tuple[int, Any]]:
        """Pieces, or partitions that are still to be computed, with their numbers."""
        parts = self.pieces
        if (frame := self.frame) is not None:
            if wanted.columns is not None:
                frame = frame[[n for n in frame.columns if str(n).strip() in wanted.columns]]
            parts = frame.to_delayed()
        count = len(parts) if wanted.head is None else min(len(parts), wanted.heads)
        places = (step * (len(parts) - 1) // max(count - 1, 1) for step in range(count))
        return [(place, parts[place]) for place in places]

    def _on_threads(
        self, work: Work[Result], wanted: Wanted, shared: Any, latest: Callable[[], Any]
    ) -> Iterator[tuple[float, Result]]:
        threads, parts = min(thread_count(), MOST_THREADS), self._parts(wanted)

        def of_batch(batch: Pending, *rest: Any) -> Result:
            return work([batch()], *rest)

        def of_partition(number: int, part: Any, *rest: Any) -> Result:
            frame = part.compute(scheduler="synchronous")
            return _of_partition(work, self.layout, wanted, number, frame, *rest)

        def calls() -> Iterator[tuple[float, Callable[..., Result]]]:
            for done, (number, part) in enumerate(parts):
                if self.frame is not None:
                    yield done / len(parts), partial(of_partition, number, part)
                else:
                    for batch in part.batches(self.layout, wanted):
                        yield done / len(parts), partial(of_batch, batch)

        with ThreadPoolExecutor(threads) as pool:
            started = ((done, pool.submit(call, shared, latest())) for done, call in calls())
            yield from _in_order(started, threads + 1)

    def _on_cluster(
        self,
        client: Any,
        work: Work[Result],
        wanted: Wanted,
        shared: Any,
        latest: Callable[[], Any],
    ) -> Iterator[tuple[float, Result]]:
        from dask import delayed

        submit = partial(client.submit, pure=False)
        # Sent once. Unlike scattered data, it is made again if the worker that has it dies.
        shared = submit(Sealed(shared))
        tasks: list[Any] = self._parts(wanted)
        if self.frame is None:
            tasks = _tasks([piece for _, piece in tasks])
            on_files = (Sealed(partial(_of_pieces, work, self.layout, wanted, t)) for t in tasks)
            started = (submit(call.run, shared, latest()) for call in on_files)
        else:
            on_frame = delayed(Sealed(partial(_of_partition, work, self.layout, wanted)).run)
            started = (client.compute(on_frame(*part, shared, latest())) for part in tasks)
        shares = ((done / len(tasks), future) for done, future in enumerate(started))
        yield from _in_order(shares, 2 * worker_threads(client) + 1)


def _in_order(started: Iterable[tuple[float, Any]], most: int) -> Iterator[tuple[float, Any]]:
    waiting: deque[tuple[float, Any]] = deque()

    def first() -> tuple[float, Any]:
        done, future = waiting.popleft()
        return done, future.result()

    try:
        for one in started:
            waiting.append(one)
            if len(waiting) >= most:
                yield first()
        while waiting:
            yield first()
    finally:
        for _, future in waiting:
            future.cancel()


def _tasks(pieces: list[TextFile | RowGroups]) -> list[list[TextFile | RowGroups]]:
    """Small files go together."""
    tasks: list[list[TextFile | RowGroups]] = []
    load = 1.0
    for piece in pieces:
        if load + piece.load > 1 or not tasks or len(tasks[-1]) == _MOST_IN_TASK:
            tasks.append([])
            load = 0.0
        tasks[-1].append(piece)
        load += piece.load
    return tasks


def _of_pieces(
    work: Work[Result], layout: Layout, wanted: Wanted, pieces: Sequence[Any], *rest: Any
) -> Result:
    batches: Iterator[Batch] = (b() for piece in pieces for b in piece.batches(layout, wanted))
    return work(batches, *rest)


def _of_partition(
    work: Work[Result], layout: Layout, wanted: Wanted, number: int, frame: Any, *rest: Any
) -> Result:
    return _of_pieces(work, layout, wanted, [Partition(number, frame)], *rest)


def open_log(source: Any, context: ReadContext, scheduler: str | None) -> Log:
    layout = Layout(context.name, context.options)
    if is_dask_frame(source):
        names = tuple(str(name).strip() for name in source.columns)
        return Log(replace(layout, names=names, header=names), (), source, scheduler)
    pieces = [piece for file in list_files(source, context) for piece in pieces_of(file, layout)]
    sure = [piece for piece in pieces if piece.file.is_named_as_table] or pieces
    layout = _layout_of(sure, layout, context)
    others = {p.file.name for p in pieces if len(sure) < len(pieces) and not _belongs(p, layout)}
    note_left_out(sorted(others), context)
    return Log(layout, [p for p in pieces if p.file.name not in others], None, scheduler)


def _layout_of(pieces: list[TextFile | RowGroups], layout: Layout, context: ReadContext) -> Layout:
    """The largest file shows it best. But a file that was cut up has its header in the first."""

    def of(piece: TextFile | RowGroups) -> Layout | None:
        if isinstance(piece, RowGroups):
            names = tuple(name.strip() for name in piece.names)
            return replace(layout, names=names, header=names)
        text = piece.head(layout)
        is_empty = not text.opening.strip()
        return None if is_empty else layout.of_text(text, layout.context(piece.file.name))

    by_size = sorted(pieces, key=lambda piece: -piece.file.size)
    found = next(filter(None, map(of, by_size)), None)
    if found is None:
        raise context.error("its files have no rows.")
    if found.header is None:
        try:
            first = of(pieces[0])
        except UserError:  # too short to tell
            return found
        if first and first.header and len(first.names) == len(found.names):
            return first
    return found


def _belongs(piece: TextFile | RowGroups, layout: Layout) -> bool:
    """A file such as notes.txt, among those named as tables, must show the log's columns."""
    if piece.file.is_named_as_table:
        return True
    try:
        batch = next(piece.batches(layout, Wanted(head=1000)))()
    except DamagedFileError:
        raise
    except (UserError, StopIteration):
        return False
    return len(batch.names) - len(piece.file.partition) >= len(layout.names) or bool(layout.header)
