"""Graphs of units, where a unit is a set of nodes that the search moves as one."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from explorer.compiled import (
    borrowing_kernel,
    inline_kernel,
    kernel,
    parallel_map,
    thread_count,
    wide,
)
from explorer.graph import Graph
from explorer.progress import Progress, silent
from explorer.summaries.lists import members_by_group

ARCS_PER_SPAN = 4_000_000
CACHED_UNITS = 50_000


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
    n = graph.node_count
    return Level(
        graph.indptr.astype(np.uint32),
        graph.indices.view(np.uint32),
        np.ones(len(graph.indices), np.int32),
        graph.degrees.astype(np.int32) if by_degree else np.ones(n, np.int32),
        np.zeros(n, np.int32),
    )


def contract(level: Level, group: np.ndarray) -> Level:
    """The level whose units are these groups, which are numbered 0..k-1 in int32."""
    count, room = int(group.max(initial=-1)) + 1, len(level.indices) + 1
    coarse = Level(
        np.zeros(count + 1, np.uint32),
        np.empty(room, np.uint32),
        np.empty(room, np.int32),
        np.zeros(count, np.int32),
        np.zeros(count, np.int32),
    )
    starts, members = members_by_group(group, count)
    _fill_rows(level, group.view(np.uint32), starts, members, coarse, np.zeros(count, np.int32))
    arcs = coarse.indptr[-1]
    return coarse._replace(indices=coarse.indices[:arcs], weights=coarse.weights[:arcs])


def block_count(level: Level) -> int:
    """The pairs of units, and the units, that have an edge."""
    return len(level.indices) // 2 + int(np.count_nonzero(level.inner))


def twin_leaders(graph: Graph, at_least: int = 0) -> np.ndarray:
    """For each node, the first with the same neighbours, each other aside. Twins merge at no loss.

    Some stay apart if there would be fewer leaders than `at_least`.
    """
    nodes = np.arange(graph.node_count, dtype=np.int32)
    apart, linked = _neighbourhood_hashes(graph.indptr, graph.indices)
    # No node has twins of both kinds.
    leader = np.minimum(_first_equal(apart), _first_equal(linked))
    followers = np.flatnonzero(leader != nodes)
    split = followers[: max(at_least - len(nodes) + len(followers), 0)]
    leader[split] = split
    return leader


def near_order(level: Level) -> np.ndarray:
    """The units in an order that keeps most of what a sweep reads in the processor's cache.

    A few rounds of label propagation bring each community together. A small level fits as it is.
    """
    count = len(level.size)
    label = np.arange(count, dtype=np.uint32)
    _propagate(level, label, np.zeros(count, np.int32), 3 if count > CACHED_UNITS else 0)
    return members_by_group(label.view(np.int32), count)[1]


@borrowing_kernel
def _propagate(level: Level, label: np.ndarray, votes: np.ndarray, rounds: int) -> None:
    """Each unit takes its neighbours' commonest label. One integer holds votes, lot and label."""
    for turn in range(rounds * len(label)):
        v = turn % len(label)
        best = np.uint64(label[v])
        for at in range(level.indptr[v], level.indptr[v + 1]):
            other = label[level.indices[at]]
            votes[other] += 1
            lot = scramble(np.uint64(other) << np.uint64(32) | np.uint64(v)) >> np.uint64(56)
            rank = np.uint64(votes[other]) << np.uint64(8) | lot
            best = max(best, rank << np.uint64(32) | other)
        for at in range(level.indptr[v], level.indptr[v + 1]):
            votes[label[level.indices[at]]] = 0
        label[v] = np.uint32(best)


def descending(values: np.ndarray) -> np.ndarray:
    """A stable order by falling value, in single precision. Plain integers sort fastest by far."""
    bits = (-values).astype(np.float32).view(np.int32)
    keys = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64) << 32 | np.arange(len(values))
    keys.sort()
    return keys & 0xFFFFFFFF


def spans(count: int, work: int) -> list[tuple[int, int]]:
    """0..count cut into ranges, so that each holds a moment's share of `work` arcs to read."""
    parts = min(1 + work // ARCS_PER_SPAN, 64)
    return list(pairwise(count * part // parts for part in range(parts + 1)))


def run_spans(
    task: Callable[[int, int], None], count: int, work: int, progress: Progress = silent
) -> None:
    """Run a task whose ranges are independent, on every core if it is worth starting threads."""
    if work < ARCS_PER_SPAN:
        task(0, count)
        return
    ranges, batch = spans(count, work), 4 * thread_count()
    for first in range(0, len(ranges), batch):
        progress(first / len(ranges), "Comparing neighbours")
        parallel_map(lambda span: task(*span), ranges[first : first + batch])


@inline_kernel
def scramble(value: np.uint64) -> np.uint64:
    """SplitMix64: a number that looks random, and differs for every input."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def _neighbourhood_hashes(indptr: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each node's neighbours, without and with itself. A collision only makes a poor group."""
    apart = np.zeros(len(indptr) - 1, np.uint64)
    linked = np.zeros(len(indptr) - 1, np.uint64)
    for u in range(len(apart)):
        total = np.uint64(0)
        for at in range(indptr[u], indptr[u + 1]):
            total += scramble(np.uint64(indices[at]))
        apart[u], linked[u] = total, total + scramble(np.uint64(u))
    return apart, linked


@kernel
def _first_equal(hashes: np.ndarray) -> np.ndarray:
    """For each hash, the first position that holds it."""
    slots = np.zeros(2 * len(hashes), np.int32)
    first = np.zeros(len(hashes), np.int32)
    for u in range(len(hashes)):
        slot = wide(hashes[u] % np.uint64(len(slots)))
        while slots[slot] and hashes[slots[slot] - 1] != hashes[u]:
            slot = (slot + 1) % len(slots)
        if not slots[slot]:
            slots[slot] = u + 1
        first[u] = slots[slot] - 1
    return first


@borrowing_kernel
def _fill_rows(
    level: Level,
    group: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    coarse: Level,
    edges: np.ndarray,
) -> None:
    end = 0
    for p in range(len(starts) - 1):
        start = end
        edges[p] = 1  # keeps the group out of its own row
        for member in range(starts[p], starts[p + 1]):
            u = members[member]
            coarse.size[p] += level.size[u]
            coarse.inner[p] += level.inner[u]
            for at in range(level.indptr[u], level.indptr[u + 1]):
                q = group[level.indices[at]]
                coarse.indices[np.uint64(end)] = q
                end += edges[q] == 0
                edges[q] += level.weights[at]
        coarse.inner[p] += edges[p] // 2
        edges[p] = 0
        for at in range(start, end):
            coarse.weights[at] = edges[coarse.indices[at]]
            edges[coarse.indices[at]] = 0
        coarse.indptr[p + 1] = end
