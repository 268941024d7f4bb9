"""What one running server holds, and the current visitor's part of it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache
from flask import current_app, g

from explorer.graph import Graph
from explorer.jobs.queue import JobQueue
from explorer.jobs.shelf import GraphEntry, Shelf
from explorer.views.notes import Notebook
from explorer.views.study import Study

Value = TypeVar("Value", Graph, Study)
CACHED_WEIGHT = 60_000_000
"""In edges and nodes: a few of the largest graphs, or hundreds of a class's small ones."""


def _weight(value: Graph | Study) -> int:
    graph = value.graph if isinstance(value, Study) else value
    return min(graph.edge_count + graph.node_count + 100_000, CACHED_WEIGHT // 3)


@dataclass(frozen=True)
class Launch:
    """The graph named on the command line."""

    path: Path
    options: dict[str, Any]


@dataclass
class Site:
    folder: Path
    queue: JobQueue
    limits: dict[str, Any]
    launch: Launch | None = None
    editing: threading.Lock = field(default_factory=threading.Lock)
    _cache: LRUCache = field(default_factory=lambda: LRUCache(CACHED_WEIGHT, _weight))
    _loading: dict[Path, threading.Lock] = field(default_factory=dict)
    _guard: threading.Lock = field(default_factory=threading.Lock)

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


def site() -> Site:
    return current_app.extensions["explorer"]


def shelf() -> Shelf:
    """The current visitor's stored work. Every key that a browser sends is looked up here."""
    return Shelf(site().folder / "visitors" / g.visitor)


def graph(key: str) -> Graph:
    return site().loaded(shelf().path("graphs", key), lambda: shelf().graph(key))


def study(key: str) -> Study:
    def load() -> Study:
        return Study(shelf().summary(key, graph(shelf().summary_entry(key).graph)))

    return site().loaded(shelf().path("summaries", key), load)


def notebook(key: str) -> Notebook:
    return shelf().notebook(key)


def graph_entry_of(summary_key: str) -> GraphEntry:
    return shelf().graph_entry(shelf().summary_entry(summary_key).graph)
