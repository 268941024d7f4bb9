"""What a worker does: list one input's periods, or make one summary and its files.

It writes nothing but a temporary copy of files that were sent, and it returns a failure as a value.
"""

from __future__ import annotations

import shlex
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numba
import numpy as np
import pyarrow as pa

from explorer.batches.inputs import Input
from explorer.batches.options import Length
from explorer.batches.periods import periods_of
from explorer.batches.records import Finding, PeriodList, Row
from explorer.errors import ReadingQuestion, UserError, is_out_of_memory
from explorer.garbage import without_full_collections
from explorer.graph.narrowing import narrow
from explorer.methods.controls import run_with_controls
from explorer.methods.registry import method_named
from explorer.options import flags
from explorer.readers.load import Reading, read
from explorer.readers.options import Narrowing
from explorer.views import exports
from explorer.views.exports.reproduction import Step, controls, instructions
from explorer.views.figure_options import FigureOptions
from explorer.views.notes import Notebook
from explorer.views.reports import findings
from explorer.views.reports.methods import thumbnail
from explorer.views.shapes import SummaryView

KEPT_SECONDS = 10
"""A worker keeps the graph that it read last for so long. Nothing tells it that a batch is over."""
OUT_OF_MEMORY = "Memory ran out. Narrow the graph, or try another method."


class Summarizing(NamedTuple):
    method: str
    revision: int
    options: dict[str, Any]
    narrowing: Narrowing
    chance: bool
    reruns: int
    rank: int | None
    figure: FigureOptions
    endings: list[str]
    source: str
    reading: dict[str, Any]
    """The user's options and the period. With `source`, for the command that gives it again."""


class Made(NamedTuple):
    row: Row
    files: dict[str, bytes]
    """By ending."""


class Lacking(NamedTuple):
    """The roles of the files that this worker does not have."""

    roles: tuple[str, ...]


class Failure(NamedTuple):
    cause: str
    of_input: bool = False
    """Whether every other task on this input would fail likewise."""
    lacked_memory: bool = False


Answer = PeriodList | Made | Lacking | Failure


def perform(source: Input, work: Length | Summarizing | None, threads: int) -> Answer:
    """Without work, it only reads."""
    reading = None
    try:
        with _thread_limit(threads), _last_read() as last:
            if last.get("key") != (key := (source.key, source.limits)):
                last.clear()
                files = source.files.items()
                if roles := tuple(r for r, f in files if f.content is None and not f.is_here()):
                    return Lacking(roles)
                last |= {"key": key, "reading": _read(source)}
            reading = last["reading"]
            if work is None:
                return Lacking(())
            if isinstance(work, Summarizing):
                return _summarize(reading, work)
            span: dict[str, Any] = {
                end: own for end, own in source.reading.items() if end in ("since", "until")
            }
            periods, remark = periods_of(
                reading.graph, work, source.narrowing.model_copy(update=span)
            )
            return PeriodList(periods=periods, remark=remark)
    except Exception as error:
        if is_out_of_memory(error):
            return Failure(OUT_OF_MEMORY, reading is None, lacked_memory=True)
        return Failure(_cause_of(error), reading is None)


def _cause_of(error: BaseException) -> str:
    if isinstance(error, ReadingQuestion) and error.suggestion:
        return f"{error} If that is right, add: {shlex.join(flags(error.suggestion))}"
    if isinstance(error, UserError):
        return str(error)
    return f"Something went wrong: {type(error).__name__}: {error}"


def _read(source: Input) -> Reading:
    with ExitStack() as copies:
        paths = {role: Path(file.path) for role, file in source.files.items()}
        for role, file in source.files.items():
            if file.content is not None:
                folder = copies.enter_context(TemporaryDirectory(prefix="graph-explorer-"))
                paths[role] = Path(folder, paths[role].name)
                paths[role].write_bytes(file.content)
        reading = read(paths.pop("file"), source.reading | source.limits | paths)
        weakref.finalize(reading.graph, copies.pop_all().close)  # a log's rows stay in its file
    return reading


def _summarize(reading: Reading, work: Summarizing) -> Made:
    if method_named(work.method).revision != work.revision:
        raise UserError("A worker has another version of the explorer. Install the same on all.")
    graph = narrow(reading.graph, work.narrowing)
    summary = run_with_controls(graph, work.method, work.options, work.chance, work.reruns)
    step = Step(work.method, summary.options | {"seed": summary.seed} | controls(summary), {})
    # A period by itself might be counted in other bins than the whole log was.
    report = reading.report
    bins = {"time_bin": f"{report.time_bin:.0f}"} if report.time_bin >= 1 else {}
    command = instructions(work.source, work.reading | bins, [step])
    subject = exports.Subject.of(summary, work.rank, work.figure, command=command)
    with without_full_collections():
        files = {ending: exports.content_of(subject, ending) for ending in work.endings}
    is_open = not summary.IS_DETACHED
    skipped = [rows.sentence() for rows in report.skipped]
    skipped += report.notes * (report.log_options is not None)
    row = Row(
        size=(graph.node_count, graph.edge_count) if is_open else None,
        metrics=summary.metrics,
        headlines=summary.all_headlines(),
        remarks=[*filter(None, [summary.verdict()]), *summary.notes],
        skipped=skipped * is_open,
        finding=_top_finding(subject.view),
        picture=thumbnail(subject.view),
    )
    return Made(row, files)


def _top_finding(view: SummaryView) -> Finding | None:
    """The first card of the page's findings or, if none passes, the top of the list."""
    for order in (findings.order_named(view, None), findings.RANK):
        for item in findings.passing(view, Notebook(), order)[:1].tolist():
            return Finding(
                order=findings.ORDERS[order].title,
                rank=item + 1,
                type=view.type_title(item),
                title=view.descriptions(np.array([item]))[0],
                sentence=view.sentence(item),
            )
    return None


_of_thread = threading.local()


@contextmanager
def _last_read() -> Iterator[dict[str, Any]]:
    """A place that keeps its content for this thread's next task, if that comes soon."""
    own = vars(_of_thread)
    if timer := own.get("timer"):
        timer.cancel()
        timer.join()
    last = own.setdefault("last", {})
    try:
        yield last
    finally:
        own["timer"] = timer = threading.Timer(KEPT_SECONDS, last.clear)
        timer.daemon = True
        timer.start()


_limiting = threading.Lock()
_limited: list[tuple[int, int]] = []
"""For each running task of this process, the threads of numba and Arrow before the first began."""


@contextmanager
def _thread_limit(threads: int) -> Iterator[None]:
    """The setting is the process's, so tasks that run beside one another share the first one's."""
    config: Any = numba.config
    with _limiting:
        if _limited:
            _limited.append(_limited[0])
        else:
            _limited.append((config.NUMBA_NUM_THREADS, pa.cpu_count()))
            config.NUMBA_NUM_THREADS = threads
            pa.set_cpu_count(threads)
    try:
        yield
    finally:
        with _limiting:
            ours, arrows = _limited.pop()
            if not _limited:
                config.NUMBA_NUM_THREADS = ours
                pa.set_cpu_count(arrows)
