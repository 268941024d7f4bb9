"""From a file or a Python object to a graph."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.graph import ActionLog, Graph, Links, build_graph
from explorer.phrases import counted
from explorer.progress import Progress, silent
from explorer.readers.action_log import join_action_log
from explorer.readers.context import Context
from explorer.readers.draft import Draft, two_moded
from explorer.readers.formats import read_file
from explorer.readers.narrow import narrow
from explorer.readers.node_table import join_node_table
from explorer.readers.objects import read_object
from explorer.readers.options import split_options
from explorer.readers.report import Report, quoted


class Reading(NamedTuple):
    graph: Graph
    report: Report


def read(source: Any, options: Mapping[str, Any], progress: Progress = silent) -> Reading:
    """`options` may hold the fields of `ReadOptions`, `Narrowing` and `Limits`."""
    reading, narrowing, limits = split_options(options)
    context = Context(_name_of(source), reading, limits, progress)
    draft = _as_asked(_draft_of(source, context), context)
    node_table = action_log = None
    actions = source.actions if isinstance(source, Graph) else None
    if reading.nodes:
        progress(0.6, "Reading the node table")
        path = Path(reading.nodes)
        draft, node_table = join_node_table(draft, path, context.beside(path.name))
    if reading.actions:
        progress(0.65, "Reading the action log")
        path = Path(reading.actions)
        draft, actions, action_log = join_action_log(draft, path, context.beside(path.name))
    progress(0.7, "Building the graph")
    graph, report = _built(draft, actions, context)
    del draft
    pa.default_memory_pool().release_unused()
    if isinstance(source, Graph):
        graph = replace(graph, narrowing=source.narrowing)
    report.node_table, report.action_log = node_table, action_log
    progress(0.9, "Narrowing the graph")
    graph = narrow(graph, narrowing)
    if graph.narrowing:
        size = f"{counted(graph.node_count, 'node')} and {counted(graph.edge_count, 'edge')}"
        report.narrowing = [f"{' '.join(graph.narrowing)} That leaves {size}."]
    progress(1.0, "Read")
    return Reading(graph, report)


def _name_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return Path(source).name.encode(errors="replace").decode() or str(source)
    is_graph = isinstance(source, Graph) or hasattr(source, "is_multigraph")
    return str(source.name) if is_graph and source.name else "graph"


def _draft_of(source: Any, context: Context) -> Draft:
    if isinstance(source, Graph):
        if context.options.two_mode and source.actions is not None:
            raise context.error(
                "a graph with an action log can be made two-mode only as it is read."
            )
        draft = Draft("a graph", source.ids, source.links, source.direction)
        return replace(draft, labels=source.labels, attributes=source.attributes)
    if not isinstance(source, str | os.PathLike):
        return read_object(source, context)
    draft = read_file(Path(source), context)
    pa.default_memory_pool().release_unused()
    if not len(draft.links):
        nodes = counted(len(draft.ids), "node")
        raise context.error(f"read as {draft.format}, it has {nodes} but no edges.")
    return draft


def _as_asked(draft: Draft, context: Context) -> Draft:
    """Apply the options that hold for every format."""
    options, links = context.options, draft.links
    if (options.weight or "").lower() == "none":
        links = replace(links, weight=None)
    if (options.type or "").lower() == "none":
        links = replace(links, type=None, type_names=())
    draft = replace(draft, links=links, direction=options.direction or draft.direction)
    return two_moded(draft) if options.two_mode and draft.modes is None else draft


def _built(draft: Draft, actions: ActionLog | None, context: Context) -> Reading:
    context.limit_size(len(draft.ids), len(draft.links))
    labels = None if draft.labels is None else pc.coalesce(draft.labels, draft.ids)
    if labels is not None and labels.equals(draft.ids):
        labels = None
    for names in (draft.ids, labels):
        if names is not None and len(names):
            lengths = pc.utf8_length(names).to_numpy()
            name = quoted(names[lengths.argmax()].as_py())
            longest = int(lengths.max())
            context.limit("max_name_length", longest, f"the name {name} has {longest:,} characters")
    links = draft.links
    loops = int((links.source == links.target).sum())
    if draft.both_ways is not None and draft.direction == "directed":
        links = _with_reversed(links, draft.both_ways & (links.source != links.target))
        context.notes.append("Some edges are undirected. Each of those counts in both directions.")
    graph = build_graph(
        context.name, draft.ids, links, draft.direction, labels, draft.attributes, actions
    )
    report = Report(
        name=context.name,
        format=draft.format,
        columns=draft.columns,
        unused_columns=draft.unused,
        nodes=graph.node_count,
        edges=graph.edge_count,
        links=len(graph.links),
        direction=graph.direction,
        repeats=len(links) - loops - len(graph.links),
        loops=loops,
        isolated=int((graph.degrees == 0).sum()),
        weighted=links.weight is not None,
        edge_types=len(links.type_names),
        attributes=list(graph.attributes),
        skipped=context.skipped,
        notes=context.notes,
    )
    return Reading(graph, report)


def _with_reversed(links: Links, chosen: np.ndarray) -> Links:
    count = len(links)
    both = links.take(np.concatenate([np.arange(count), np.flatnonzero(chosen)]))
    both.source[count:], both.target[count:] = links.target[chosen], links.source[chosen]
    return both
