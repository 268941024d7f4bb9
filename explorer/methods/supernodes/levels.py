"""Choosing and ordering a level's units, and sharing the work on them among threads."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from explorer.algorithms.coarsening import CACHED_UNITS, arc_spans
from explorer.algorithms.hashing import scramble
from explorer.algorithms.locality import near_order
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import (
    borrowing_kernel,
    inline_kernel,
    int64,
    kernel,
    map_on_threads,
    parallel_map,
)
from explorer.graph import Graph
from explorer.progress import Progress

Span = tuple[int, int]
Result = TypeVar("Result")


def twin_leaders(graph: Graph, side: np.ndarray, at_least: int = 0) -> np.ndarray:
    """For each node, the first of its side with the same neighbours, each other aside.

    Twins merge at no loss. Some stay apart if there would be fewer leaders than `at_least`.
    """
    nodes, rows = np.arange(graph.node_count, dtype=np.int32), arc_spans(graph.indptr)
    hashes = np.empty((2, len(nodes)), np.uint64)
    parallel_map(partial(_hash_neighbourhoods, graph.indptr, graph.indices, side, hashes), rows)
    # No node has twins of both kinds.
    leader = np.minimum(*map_on_threads(lambda _, own: _first_equal(own), hashes, len(rows)))
    followers = np.flatnonzero(leader != nodes)
    split = followers[: max(at_least - len(nodes) + len(followers), 0)]
    leader[split] = split
    return leader


def node_order(graph: Graph) -> np.ndarray:
    """An order that keeps much of what a sweep reads in the cache. A small graph fits as it is."""
    if graph.node_count > CACHED_UNITS:
        return near_order(graph.indptr, graph.indices)
    return np.arange(graph.node_count, dtype=np.int32)


def descending(values: np.ndarray) -> np.ndarray:
    """A stable order by falling value, in single precision. Plain integers sort fastest by far."""
    bits = (-values).astype(np.float32).view(np.int32)
    keys = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64) << 32 | np.arange(len(values))
    keys.sort()
    return keys & 0xFFFFFFFF


def run_spans(
    task: Callable[[int, Span], Result],
    ranges: list[Span],
    progress: Progress,
    most: int | None = None,
) -> list[Result]:
    """Run a task on every core, given its thread's number and a range of units."""

    def run(thread: int, at: int) -> Result:
        if not thread and at:
            progress(at / len(ranges), "Comparing neighbours")
        return task(thread, ranges[at])

    return map_on_threads(run, range(len(ranges)), most)


@borrowing_kernel
def _hash_neighbourhoods(
    indptr: np.ndarray, indices: np.ndarray, side: np.ndarray, hashes: np.ndarray, span: Span
) -> None:
    """Of each node's neighbours, without and with itself. A collision only makes a poor group."""
    for u in range(span[0], span[1]):
        total = np.uint64(side[u])
        for at in range(np.uint64(indptr[u]), np.uint64(indptr[u + 1])):
            total += scramble(np.uint64(indices[at]))
        hashes[0, u], hashes[1, u] = total, total + scramble(np.uint64(u))


@inline_kernel
def _slot(value: np.uint64, slots: np.ndarray) -> int:
    return int64(np.uint32(value) * np.uint64(len(slots)) >> np.uint64(32))


@kernel
def _first_equal(hashes: np.ndarray) -> np.ndarray:
    """For each hash, the first position that holds it."""
    slots, last = np.zeros(2 * len(hashes), np.int32), len(hashes) - 1
    first = np.zeros(len(hashes), np.int32)
    for u in range(len(hashes)):
        prefetch(slots, _slot(hashes[min(u + 16, last)], slots))
        prefetch(hashes, slots[_slot(hashes[min(u + 8, last)], slots)] - 1)
        slot = _slot(hashes[u], slots)
        while slots[slot] and hashes[slots[slot] - 1] != hashes[u]:
            slot = (slot + 1) % len(slots)
        if not slots[slot]:
            slots[slot] = u + 1
        first[u] = slots[slot] - 1
    return first
