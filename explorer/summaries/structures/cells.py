"""The pairs of nodes whose claims are kept one by one: edges, and what stars and chains claim."""

from functools import partial
from typing import NamedTuple

import numpy as np

from explorer.algorithms.prefetch import prefetch
from explorer.compiled import int64, kernel, parallel_map, row_spans
from explorer.graph import Graph
from explorer.summaries.items import Items
from explorer.summaries.lists import lower_bound
from explorer.summaries.structures.codes import CHAIN, STAR

_STATE = np.dtype([("is_edge", np.int8), ("claim", np.int8), ("block_claim", np.int8)])
_ENTRIES_PER_TASK = 400_000
_MEMBERS_PER_TASK = 50_000


class Cells(NamedTuple):
    """The listed pairs (u, v), u < v, as sorted CSR rows."""

    starts: np.ndarray
    columns: np.ndarray
    states: np.ndarray
    owners: np.ndarray
    """The rank of the first structure that draws each, or -1."""
    places: np.ndarray
    """Scratch: each node's place in the block at hand, or -1."""


def list_cells(graph: Graph, items: Items) -> Cells:
    n, m, rows = graph.node_count, graph.edge_count, (graph.indptr, graph.indices)
    starts, spans = np.zeros(n + 1, np.int64), row_spans(graph.indptr, _ENTRIES_PER_TASK)
    parallel_map(partial(_count_edges, *rows, starts), spans)
    np.cumsum(starts, out=starts)
    columns, states, owners = np.empty(m, np.int32), np.empty(m, _STATE), np.empty(m, np.int32)
    cells = Cells(starts, columns, states, owners, np.full(n, -1, np.int32))
    parallel_map(partial(_list_edges, *rows, cells), spans)
    members = np.require(items.members, np.int32, ("C", "W"))
    find = partial(_drawn_gaps, *rows, items.kinds.astype(np.uint8), items.starts.copy(), members)
    gaps = np.concatenate(parallel_map(find, row_spans(items.starts, _MEMBERS_PER_TASK)))
    return _with_gaps(cells, np.unique(gaps)) if len(gaps) else cells


def _with_gaps(cells: Cells, gaps: np.ndarray) -> Cells:
    nodes = np.arange(len(cells.starts), dtype=np.int64) << 32
    places = np.searchsorted(np.repeat(nodes[:-1], np.diff(cells.starts)) | cells.columns, gaps)
    return Cells(
        cells.starts + np.searchsorted(gaps, nodes),
        np.insert(cells.columns, places, gaps.astype(np.int32)),
        np.insert(cells.states, places, np.zeros(1, _STATE)),
        np.full(len(cells.owners) + len(gaps), -1, np.int32),
        cells.places,
    )


@kernel
def _count_edges(
    indptr: np.ndarray, indices: np.ndarray, starts: np.ndarray, span: tuple[int, int]
) -> None:
    for node in range(*span):
        count = 0
        for slot in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            count += indices[slot] > node
        starts[node + 1] = count


@kernel
def _list_edges(
    indptr: np.ndarray, indices: np.ndarray, cells: Cells, span: tuple[int, int]
) -> None:
    starts, columns, states, owners, _ = cells
    for node in range(*span):
        shift = indptr[node + 1] - starts[node + 1]
        for cell in range(starts[node], starts[node + 1]):
            columns[np.uint64(cell)] = indices[np.uint64(cell + shift)]
    for cell in range(np.uint64(starts[span[0]]), np.uint64(starts[span[1]])):
        owners[cell], states[cell].is_edge = -1, 1
        states[cell].claim = states[cell].block_claim = 0


@kernel
def _drawn_gaps(
    indptr: np.ndarray,
    indices: np.ndarray,
    kinds: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    span: tuple[int, int],
) -> np.ndarray:
    """The pairs that these items' stars and chains draw but that are no edges, as u << 32 | v."""
    gaps, count = np.empty(starts[span[1]] - starts[span[0]], np.int64), 0
    for item in range(*span):
        if kinds[item] != STAR and kinds[item] != CHAIN:
            continue
        for at in range(starts[item] + 1, starts[item + 1]):
            u = int64(members[starts[item] if kinds[item] == STAR else at - 1])
            v = int64(members[at])
            slot = lower_bound(indices, indptr[u], indptr[u + 1], v)
            if slot == indptr[u + 1] or indices[slot] != v:
                gaps[count] = u << 32 | v if u < v else v << 32 | u
                count += 1
    return gaps[:count]


@kernel
def thin_cells(cells: Cells, nodes: np.ndarray, kind: int) -> np.ndarray:
    """The cells of a star or chain, each as 2 × cell + 1 like those across a core."""
    starts, columns = cells.starts, cells.columns
    found = np.empty(len(nodes) - 1, np.int64)
    for node in nodes:
        prefetch(starts, node)
    for at in range(1, len(nodes)):
        if at + 8 < len(nodes):
            prefetch(columns, starts[nodes[at + 8]])
        u, v = int64(nodes[at]), int64(nodes[0 if kind == STAR else at - 1])
        if u > v:
            u, v = v, u
        cell = lower_bound(columns, starts[u], starts[u + 1], v)
        prefetch(cells.states, cell)
        found[at - 1] = 2 * cell + 1
    return found
