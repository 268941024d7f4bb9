"""What one running server holds, and the current visitor's part of it."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from cachetools import LRUCache
from flask import current_app, g, request

from explorer.app.server.access import Credentials
from explorer.app.turns import SlowTurns
from explorer.graph import Graph
from explorer.graph.rows import Fetch, Rows
from explorer.jobs.queue import JobQueue, Request
from explorer.jobs.tasks import ExtraTask, SummaryTask, Task
from explorer.readers.options import MEGABYTE
from explorer.store.disk import Quota
from explorer.store.inquiries import StoredInquiry
from explorer.store.notes import Groups
from explorer.store.prepared import prepared_graph, read_ahead, restore
from explorer.store.recipes import Recipe
from explorer.store.user_store import GraphEntry, SummaryEntry, UserStore
from explorer.views.notes import Notebook
from explorer.views.preparation import warm_up
from explorer.views.shapes import SummaryView, view_of

Value = TypeVar("Value", Graph, SummaryView)
CACHED_WEIGHT = 60_000_000
"""In edges and nodes: hundreds of a class's small graphs, or a few of the largest. Those are
mapped, so they weigh far less than their edges would."""
REQUEST_HEADER = "Explorer-Request"


def _weight(value: Graph | SummaryView) -> int:
    graph = value.graph if isinstance(value, SummaryView) else value
    return min(graph.edge_count + graph.node_count + 100_000, CACHED_WEIGHT // 6)


@dataclass(frozen=True)
class Launch:
    """The graph named on the command line."""

    path: Path
    options: dict[str, Any]
    fetch: Fetch | None = None
    """For a log that was counted, if its owner is the only visitor. `path` then has its counts."""
    file_key: str | None = None

    def made(self, recipe: Recipe) -> bool:
        """Only what was made of these very counts, here, may read the log's files."""
        source = recipe.source
        is_foreign = recipe.origin or recipe.variant or source.shared or source.before
        return source.file == self.file_key and not is_foreign


@dataclass
class ServerContext:
    folder: Path
    credentials: Credentials
    queue: JobQueue
    limits: dict[str, Any]
    quota: Quota
    turns: SlowTurns
    launch: Launch | None = None
    editing: threading.Lock = field(default_factory=threading.Lock)
    _cache: LRUCache = field(default_factory=lambda: LRUCache(CACHED_WEIGHT, _weight))
    _fetched: LRUCache = field(default_factory=lambda: LRUCache(20))
    _loading: dict[Path, threading.Lock] = field(default_factory=dict)
    _guard: threading.Lock = field(default_factory=threading.Lock)
    groups: WeakKeyDictionary[SummaryView, Groups] = field(default_factory=WeakKeyDictionary)
    inquiries: WeakKeyDictionary[SummaryView, StoredInquiry] = field(
        default_factory=WeakKeyDictionary
    )

    @property
    def largest_upload(self) -> int:
        return min(self.limits["max_file_mb"] * MEGABYTE, *self.quota)

    def forget(self, paths: Iterable[Path]) -> None:
        with self._guard:
            for path in paths:
                self._cache.pop(path, None)
        gc.collect()  # a deleted file keeps its room on the disk for as long as it is mapped

    def fetched(self, key: tuple[Path, str], fetch: Callable[[], Rows]) -> Rows:
        with self._guard:
            rows = self._fetched.get(key)
        rows = fetch() if rows is None else rows
        with self._guard:
            return self._fetched.setdefault(key, rows)

    def loaded(self, path: Path, load: Callable[[], Value]) -> Value:
        """Several panels ask for a new summary at once; one of them reads it."""
        with self._guard:
            loading = self._loading.setdefault(path, threading.Lock())
        with loading:
            try:
                with self._guard:
                    value = self._cache.get(path) if path.exists() else None
                if value is None:
                    value = load()
                with self._guard:
                    self._cache[path] = value
                return value
            finally:
                self._loading.pop(path, None)


def server() -> ServerContext:
    return current_app.extensions["explorer"]


def store() -> UserStore:
    """The current visitor's stored work. Every key that a browser sends is looked up here."""
    return UserStore(server().folder / "visitors" / g.visitor, server().quota)


def slow_turn() -> AbstractContextManager[None]:
    return server().turns.take(g.visitor)


def replace_job(task: Task | None, **more: Any) -> dict[str, Any] | None:
    """Stop what this tab asked for before, and start `task`. None if a later request came first.

    This is the server's to do: Dash drops the answer to a click that the next one overtakes, so
    the page may never hear of a job.
    """
    queue, own = server().queue, store()
    tab, _, number = request.headers.get(REQUEST_HEADER, "/0").partition("/")
    with queue.in_order(own, Request(tab, float(number))) as is_latest:
        if not is_latest:
            return None
        for job in queue.unfinished(own):
            is_sweep = isinstance(job.task, SummaryTask) and job.task.is_sweep
            if job.tab == tab and job.task != task and (task or not is_sweep):
                queue.stop(job)
            elif task and isinstance(job.task, ExtraTask) and not job.runs_aside:
                queue.stop(job)  # nobody should wait behind these; the Scores tab offers them again
        started = {"id": queue.submit(own, task, tab=tab, **more).id} if task else {}
    return started | {"number": float(number)}


def graph(key: str) -> Graph:
    def load() -> Graph:
        graph, launch = prepared_graph(store(), key), server().launch
        if graph.rows and launch and launch.fetch and launch.made(store().graph_entry(key).recipe):
            vars(graph.rows)["fetch"] = launch.fetch  # a copy would lose what was prepared
        return graph

    return server().loaded(store().path("graphs", key), load)


def summary_view(key: str) -> SummaryView:
    def load() -> SummaryView:
        summary = store().summary(key, graph(store().summary_entry(key).graph))
        whole = lineage(key)[0][1].narrowed({}).key if summary.graph.attributes else None
        view = view_of(summary, graph(whole) if whole and store().has("graphs", whole) else None)
        restore(store(), key, view)
        if store().has("prepared", key):
            threading.Thread(target=read_ahead, args=(store(), key), daemon=True).start()
            threading.Thread(target=warm_up, args=(view,), daemon=True).start()
        return view

    view = server().loaded(store().path("summaries", key), load)
    if view not in server().inquiries:
        server().inquiries.setdefault(view, StoredInquiry(store(), key))
    server().inquiries[view].bring_into(view)
    return view


def lineage(key: str) -> list[tuple[SummaryEntry, Recipe]]:
    """The summaries that were zoomed into to reach this one, then itself, with their graphs."""
    entry, recipe = store().summary_entry(key), graph_entry_of(key).recipe
    return [*(lineage(recipe.zoom.summary) if recipe.zoom else []), (entry, recipe)]


def groups(key: str) -> Groups:
    view = summary_view(key)
    return server().groups.setdefault(view, Groups(view.summary))


def notebook(key: str) -> Notebook:
    return store().notebook(key, groups(key))


def graph_entry_of(summary_key: str) -> GraphEntry:
    return store().graph_entry(store().summary_entry(summary_key).graph)
