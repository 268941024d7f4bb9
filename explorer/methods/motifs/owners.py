"""Every node as the owner of a clique, with a first bound on its size.

A clique belongs to its member of least degree, which has at most √(2m) neighbours of higher degree.
Nodes are renumbered by descending degree, so that those that are read most lie together.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from explorer.algorithms.atomic import fetch_add
from explorer.algorithms.prefetch import prefetch
from explorer.algorithms.short_sort import shell_sort
from explorer.algorithms.sorting import sorted_into_groups
from explorer.compiled import borrowing_kernel, inline_kernel, kernel, parallel_map, row_spans
from explorer.graph import Graph
from explorer.progress import Progress

TAKEN = 0
_LENGTH_BITS = 16
_ARCS_PER_TASK = 100_000


class Owners(NamedTuple):
    ids: np.ndarray
    """Each one's number in the graph."""
    rows: np.ndarray
    """Where its row of `higher` starts, and in the low bits its length."""
    higher: np.ndarray
    """Each one's neighbours of higher degree, highest first."""
    colour: np.ndarray
    """From 1 up, and different for neighbours; or `TAKEN`, once it is in a glyph."""
    size: np.ndarray
    """The size of the owner's clique if it is `known`, or else an upper bound on it."""
    known: np.ndarray
    cliques: np.ndarray
    """The other members of a known clique, in id order, where the owner's row is in `higher`."""


def new_owners(graph: Graph, glyph_of: np.ndarray, progress: Progress) -> Owners:
    """The nodes that have a neighbour and no glyph."""
    progress(0.0, "Ordering the nodes")
    free = np.flatnonzero((graph.degrees > 0) & (glyph_of < 0)).astype(np.int32)
    ids, n, m = free[descending(graph.degrees[free])], len(free), graph.edge_count
    number = np.full(graph.node_count, n, np.int32)
    number[ids] = np.arange(n, dtype=np.int32)
    rows, higher, filled = np.empty(n, np.int64), np.empty(m, np.int32), np.zeros(1, np.int64)
    progress(0.1, "Ordering the nodes")
    orient = partial(_orient, graph.indptr, graph.indices, number, rows, higher, filled)
    parallel_map(orient, row_spans(graph.indptr, _ARCS_PER_TASK))
    progress(0.6, "Ordering the nodes")
    colour, size = np.empty((2, n), np.uint16)
    owners = Owners(ids, rows, higher, colour, size, np.zeros(n, bool), np.empty(m, np.int32))
    _colour(owners, np.full(int(row_lengths(owners).max(initial=0)) + 3, -1, np.int32))
    return owners


def descending(counts: np.ndarray) -> np.ndarray:
    """A stable order."""
    most = int(counts.max(initial=0))
    return sorted_into_groups((most - counts).astype(np.int32), most + 1)[1]


def row_lengths(owners: Owners, some: np.ndarray | slice = slice(None)) -> np.ndarray:
    return owners.rows[some].astype(np.uint16)


@inline_kernel
def row_of(owners: Owners, node: int) -> tuple[int, int]:
    """Where it starts and ends."""
    row = owners.rows[np.uint32(node)]
    return row >> _LENGTH_BITS, (row >> _LENGTH_BITS) + (row & (1 << _LENGTH_BITS) - 1)


@inline_kernel
def prefetch_row(owners: Owners, node: int) -> None:
    start, end = row_of(owners, node)
    prefetch(owners.higher, start)
    prefetch(owners.higher, end - 1)


@kernel
def _orient(
    indptr: np.ndarray,
    indices: np.ndarray,
    number: np.ndarray,
    rows: np.ndarray,
    higher: np.ndarray,
    filled: np.ndarray,
    span: tuple[int, int],
) -> None:
    """Write these nodes' rows at the end of what other threads have `filled`."""
    first, last = indptr[span[0]], indptr[span[1]]
    kept, ends = np.empty(last - first, np.int32), np.zeros(span[1] - span[0] + 1, np.int64)
    for slot in range(np.uint64(first), np.uint64(last)):
        prefetch(number, indices[min(slot + np.uint64(64), np.uint64(last - 1))])
        kept[slot - np.uint64(first)] = number[np.uint32(indices[slot])]
    count = 0
    for at, node in enumerate(range(*span)):
        own = number[node] if number[node] < len(rows) else 0
        for slot in range(np.uint64(indptr[node] - first), np.uint64(indptr[node + 1] - first)):
            kept[np.uint64(count)] = other = kept[slot]
            count += other < own
        ends[at + 1] = count
        shell_sort(kept[ends[at] : count])
    start = fetch_add(filled, 0, count)
    for at in range(count):
        higher[np.uint64(start + at)] = kept[at]
    for at, node in enumerate(range(*span)):
        if number[node] < len(rows):
            rows[number[node]] = start + ends[at] << _LENGTH_BITS | ends[at + 1] - ends[at]


@borrowing_kernel
def _colour(owners: Owners, seen_by: np.ndarray) -> None:
    """Colour greedily. A node's clique is no larger than the count of colours around it, plus 1."""
    colour, higher, last = owners.colour, owners.higher, len(owners.rows) - 1
    for node in range(last + 1):
        prefetch_row(owners, min(node + 16, last))
        start, end = row_of(owners, min(node + 6, last))
        for slot in range(np.uint64(start), np.uint64(end)):
            prefetch(colour, higher[slot])
        start, end = row_of(owners, node)
        size = own = 1
        for slot in range(np.uint64(start), np.uint64(end)):
            other = colour[np.uint32(higher[slot])]
            size += seen_by[other] != node
            seen_by[other] = node
        while seen_by[own] == node:
            own += 1
        colour[node], owners.size[node] = own, size
