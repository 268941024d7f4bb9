"""Cutting a graph down before it is summarized."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.adjacency import component_numbers
from explorer.graph.conditions import nodes_where, rows_where, rows_within
from explorer.options import option

if TYPE_CHECKING:
    from explorer.readers.options import Narrowing


def narrow(graph: Graph, narrowing: Narrowing) -> Graph:
    """The part that is asked for. Each step is recorded in `Graph.narrowing`."""
    if narrowing.rows_where or narrowing.since or narrowing.until:
        graph = _keep_rows(graph, narrowing)
    if narrowing.where is not None:
        graph = _keep(graph, f"nodes where {narrowing.where}", nodes_where(graph, narrowing.where))
    if (least := narrowing.min_weight) is not None:
        graph = _keep(graph, f"edges of weight {least:g} or more", edges=_weights(graph) >= least)
    if narrowing.k_core is not None:
        from explorer.graph.cores import core_numbers  # reading a file loads no numba

        inside = core_numbers(graph.indptr, graph.indices) >= narrowing.k_core
        graph = _keep(graph, f"the {narrowing.k_core}-core", inside)
    if narrowing.largest_component:
        part = components(graph)
        sizes = np.bincount(part)[part]
        largest = part[sizes.argmax()] if graph.node_count else 0
        graph = _keep(graph, "the largest component", part == largest)
    return graph


def _keep_rows(graph: Graph, narrowing: Narrowing) -> Graph:
    """As if the file had only those rows: nodes that are in none of them go too."""
    if (rows := graph.rows) is None:
        raise UserError(f"{graph.name} has no rows to choose from. Open its file again.")
    chosen = np.ones(len(rows.source), bool)
    if narrowing.rows_where:
        chosen &= rows_where(rows, narrowing.rows_where)
    if narrowing.since or narrowing.until:
        chosen &= rows_within(rows, narrowing.since, narrowing.until)
    nodes = np.zeros(graph.node_count, bool)
    nodes[rows.source[chosen]] = nodes[rows.target[chosen]] = True
    return _keep(graph, chosen_rows(narrowing), nodes, entries=chosen)


def chosen_rows(narrowing: Narrowing) -> str:
    """Such as "rows where rating<0 since 2024", or "" if all are kept."""
    steps = [("where", narrowing.rows_where), ("since", narrowing.since)]
    steps.append(("up to and including", narrowing.until))
    words = "".join(f" {word} {value}" for word, value in steps if value)
    return words and f"rows{words}"


def after_choosing(graph: Graph, what: str) -> Graph:
    """A graph whose rows were chosen as they were read, as `narrow` would have left it."""
    assert graph.rows is not None
    nodes = np.zeros(graph.node_count, bool)
    nodes[graph.rows.source] = nodes[graph.rows.target] = True
    if nodes.all() and graph.edge_count:
        return replace(graph, narrowing=(*graph.narrowing, f"Kept {what}."))
    return _keep(graph, what, nodes)


def leaves_no_edge(what: str, name: str) -> UserError:
    return UserError(f"Keeping only {what} leaves no edge of {name}. Narrow it less.")


def _weights(graph: Graph) -> np.ndarray:
    """Each edge's weight from the rows that have one; NaN if none has."""
    if graph.edge_weights is None:
        raise UserError(f"{graph.name} has no weights, so {option('min_weight')} cannot apply.")
    if graph.rows is None or graph.rows.weight is None or not np.isnan(graph.rows.weight).any():
        return graph.edge_weights
    known = graph.part("", entries=~np.isnan(graph.rows.weight))
    weights = np.full(graph.edge_count, np.nan)
    weights[graph.edge_of(*known.edges.T)] = known.edge_weights
    return weights


def _keep(
    graph: Graph,
    what: str,
    nodes: np.ndarray | None = None,
    edges: np.ndarray | None = None,
    entries: np.ndarray | None = None,
) -> Graph:
    part = graph.part(f"Kept {what}.", nodes, edges, entries)
    if not part.edge_count:
        raise leaves_no_edge(what, graph.name)
    return part


def components(graph: Graph) -> np.ndarray:
    """The number of each node's connected component."""
    return component_numbers(graph.indptr, graph.indices)
