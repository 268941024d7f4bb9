"""What a worker has found ahead for a large graph or summary, stored beside it.

The page gives the same answers without it. It never comes from outside: workspaces leave it out.
"""

from __future__ import annotations

from contextlib import suppress
from operator import attrgetter
from pkgutil import resolve_name
from typing import Any

import numpy as np

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.progress import Progress, stage
from explorer.store import records
from explorer.store.user_store import UserStore
from explorer.views.preparation import REVISION, prepare_graph, prepare_view
from explorer.views.shapes import SummaryView, view_of

PREPARED_FROM = 1_000_000
"""Edges, nodes or rows. In a smaller graph, a pass over all of them fits in a click."""


def is_ready(store: UserStore, key: str) -> bool:
    """Whether this summary is stored, and the page needs nothing more."""
    if not store.has("summaries", key):
        return False
    graph_key = store.summary_entry(key).graph
    entry = store.graph_entry(graph_key)
    size = max(entry.overview.edges, entry.overview.nodes, entry.report.rows or 0)
    return size < PREPARED_FROM or (_is_current(store, key) and _is_current(store, graph_key))


def prepare(store: UserStore, key: str, progress: Progress) -> None:
    if is_ready(store, key):
        return
    graph_key = store.summary_entry(key).graph
    if not _is_current(store, graph_key):
        progress(0, "Indexing the graph")
        graph = store.graph(graph_key)
        _store(store, graph_key, graph, prepare_graph(graph))
    view = view_of(store.summary(key, prepared_graph(store, graph_key)))
    _store(store, key, view, prepare_view(view, stage(progress, 0.3, 1)))


def prepared_graph(store: UserStore, key: str) -> Graph:
    restore(store, key, graph := store.graph(key))
    return graph


def restore(store: UserStore, key: str, owner: Graph | SummaryView) -> None:
    """Fill in its cached properties."""
    if not _is_current(store, key):
        return
    path = store.path("prepared", key)
    with suppress(UserError), records.refusing_damage(path):
        arrays = records.read_values(path)
        for name, value in _decoded(arrays.pop("values"), arrays).items():
            holder, _, own = name.rpartition(".")
            vars(attrgetter(holder)(owner) if holder else owner)[own] = value


def read_ahead(store: UserStore, key: str) -> None:
    """Bring a summary's mapped files into the system's cache, or clicks would wait for the disk."""
    room = bytearray(1 << 22)
    with suppress(UserError, OSError):  # it may be deleted meanwhile
        graph_key = store.summary_entry(key).graph
        files = (
            ("prepared", key),
            ("summaries", key),
            ("prepared", graph_key),
            ("graphs", graph_key),
        )
        for file in files:
            with store.path(*file).open("rb", buffering=0) as content:
                while content.readinto(room):
                    pass


def _is_current(store: UserStore, key: str) -> bool:
    with suppress(UserError):
        return records.read_about(store.path("prepared", key), dict) == {"revision": REVISION}
    return False


def _store(store: UserStore, key: str, owner: Graph | SummaryView, names: list[str]) -> None:
    arrays: dict[str, Any] = {}
    values = _encoded({name: attrgetter(name)(owner) for name in names}, arrays)
    with suppress(UserError), store.storing("prepared", key) as file:  # there may be no room
        records.write_values(file, {"revision": REVISION}, arrays | {"values": values})


def _encoded(value: Any, arrays: dict[str, Any]) -> Any:
    """As JSON, with its arrays set aside."""
    if isinstance(value, np.ndarray):
        arrays[name := str(len(arrays))] = value
        return {"array": name}
    if isinstance(value, dict):
        return {"dict": [_encoded([*pair], arrays) for pair in value.items()]}
    if isinstance(value, tuple):
        kind = f"{type(value).__module__}:{type(value).__name__}"
        return {"tuple": _encoded([*value], arrays), "kind": kind}
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if isinstance(value, list):
        return [_encoded(part, arrays) for part in value]
    return value.item() if isinstance(value, np.generic) else value


def _decoded(value: Any, arrays: dict[str, Any]) -> Any:
    match value:
        case {"array": name}:
            return arrays[name]
        case {"dict": pairs}:
            return dict(_decoded(pairs, arrays))
        case {"tuple": parts, "kind": kind}:
            return tuple.__new__(resolve_name(kind), _decoded(parts, arrays))
        case {"complex": parts}:
            return complex(*parts)
        case list():
            return [_decoded(part, arrays) for part in value]
    return value
