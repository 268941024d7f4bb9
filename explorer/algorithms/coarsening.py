"""Graphs of units, where a unit is a set of nodes that a search moves as one."""

from functools import cache
from typing import NamedTuple

import numpy as np

from explorer.algorithms.prefetch import prefetch, prefetch_rows
from explorer.algorithms.sorting import sorted_into_groups
from explorer.algorithms.tally import COUNT, KEY, hash_shift, new_tally, slot_of
from explorer.compiled import borrowing_kernel, inline_kernel, int64, map_on_threads, row_spans
from explorer.graph import Graph

ARCS_PER_TASK = 60_000
CACHED_UNITS = 50_000
"""What a kernel reads of a level with more units no longer fits a core's own cache."""

_MOST_TASKS = 128


class Level(NamedTuple):
    """Weighted CSR rows without loops. Unsigned indices spare numba its check for negative ones."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    size: np.ndarray
    """A unit's nodes, or their degree sum if the objective is degree-preserving."""
    inner: np.ndarray
    """The edges within a unit."""


def node_level(graph: Graph, by_degree: bool = False) -> Level:
    """The level whose units are single nodes."""
    return _unweighted(graph, by_degree)._replace(weights=np.ones(len(graph.indices), np.int32))


def contract_nodes(graph: Graph, group: np.ndarray, by_degree: bool = False) -> Level:
    """`contract` of the node level, without the memory for that level's weights."""
    return contract(_unweighted(graph, by_degree), group)


def _unweighted(graph: Graph, by_degree: bool) -> Level:
    n = graph.node_count
    return Level(
        graph.indptr.astype(np.uint32),
        graph.indices.view(np.uint32),
        np.zeros(0, np.int32),
        graph.degrees.astype(np.int32) if by_degree else np.ones(n, np.int32),
        np.zeros(n, np.int32),
    )


def contract(level: Level, group: np.ndarray) -> Level:
    """The level whose units are these groups, which are numbered 0..k-1 in int32."""
    count = int(group.max(initial=-1)) + 1
    starts, members = sorted_into_groups(group, count)
    # Each task writes where its rows would begin if no two arcs fell together.
    room, length = np.zeros(count + 1, np.int64), len(level.indices)
    _sum_degrees(level.indptr, starts, members, room)
    coarse = Level(
        np.zeros(count + 1, np.uint32),
        np.empty(length, np.uint32),
        np.empty(length, np.int32),
        np.zeros(count, np.int32),
        np.zeros(count, np.int32),
    )
    table, spans = cache(lambda _: new_tally(count)), arc_spans(room)
    groups = group.view(np.uint32), starts, members, room
    ends = map_on_threads(
        lambda thread, span: _fill_rows(level, *groups, coarse, table(thread), span), spans
    )
    arcs = 0
    for (first, last), end in zip(spans, ends, strict=True):
        start = int(room[first])
        if start > arcs:
            for entries in (coarse.indices, coarse.weights):
                entries[arcs : arcs + end - start] = entries[start:end]
            coarse.indptr[first + 1 : last + 1] -= start - arcs
        arcs += end - start
    for entries in (coarse.indices, coarse.weights):
        entries.resize(arcs, refcheck=False)
    return coarse


def arc_spans(indptr: np.ndarray) -> list[tuple[int, int]]:
    """Ranges of rows, each of them worth a task of its own."""
    return row_spans(indptr, max(ARCS_PER_TASK, int(indptr[-1]) // _MOST_TASKS))


def block_count(level: Level) -> int:
    """The pairs of units, and the units, that have an edge."""
    return len(level.indices) // 2 + int(np.count_nonzero(level.inner))


@borrowing_kernel
def _sum_degrees(
    indptr: np.ndarray, starts: np.ndarray, members: np.ndarray, sums: np.ndarray
) -> None:
    total = 0
    for p in range(len(starts) - 1):
        for at in range(starts[p], starts[p + 1]):
            prefetch(indptr, members[min(at + 16, len(members) - 1)])
            total += int64(indptr[members[at] + 1]) - int64(indptr[members[at]])
        sums[p + 1] = total


@inline_kernel
def _look_ahead(level: Level, group: np.ndarray, members: np.ndarray, at: int) -> None:
    if len(members) < CACHED_UNITS or at + 8 >= len(members):
        return
    prefetch_rows(level.indptr, level.indices, members, at)
    u = members[at + 4]
    prefetch(level.weights, level.indptr[u])
    prefetch(level.size, u)
    prefetch(level.inner, u)
    u = members[at + 2]
    for arc in range(level.indptr[u], level.indptr[u + 1]):
        prefetch(group, level.indices[arc])


@borrowing_kernel
def _fill_rows(
    level: Level,
    group: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    room: np.ndarray,
    coarse: Level,
    table: np.ndarray,
    span: tuple[int, int],
) -> int:
    """Says where the last row ends. A row first lists slots of the table, and then their keys."""
    end, is_weighted = np.uint64(room[span[0]]), len(level.weights) > 0
    for p in range(span[0], span[1]):
        start, shift = end, hash_shift(table, room[p + 1] - room[p] + 1)
        own = slot_of(table, shift, np.uint32(p))
        table[own, COUNT] = 1  # keeps the group out of its own row
        for member in range(starts[p], starts[p + 1]):
            _look_ahead(level, group, members, member)
            u = np.uint32(members[member])
            coarse.size[p] += level.size[u]
            coarse.inner[p] += level.inner[u]
            for at in range(level.indptr[u], level.indptr[u + 1]):
                slot = slot_of(table, shift, group[level.indices[at]])
                coarse.indices[end] = slot
                end += np.uint64(table[slot, COUNT] == 0)
                table[slot, COUNT] += level.weights[at] if is_weighted else 1
        coarse.inner[p] += table[own, COUNT] // 2
        table[own, KEY] = table[own, COUNT] = 0
        for at in range(start, end):
            slot = coarse.indices[at]
            coarse.indices[at], coarse.weights[at] = table[slot, KEY] - 1, table[slot, COUNT]
            table[slot, KEY] = table[slot, COUNT] = 0
        coarse.indptr[p + 1] = end
    return int64(end)
