"""Asking for memory before it is needed. On a large level, a sweep mostly waits for it."""

from __future__ import annotations

import numpy as np

from explorer.algorithms.coarsening import Level
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import inline_kernel, int64
from explorer.methods.supernodes.replicas import COLD_BYTES, HOT_BYTES, Replica

_UNCACHED_UNITS = 20_000
_LONGEST_ROW = 256
"""A longer row overlaps its own waits, and would push itself out of the cache."""


@inline_kernel
def _fetch_unit(level: Level, replica: Replica, v: int) -> None:
    prefetch(level.size, v)
    prefetch(level.inner, v)
    prefetch(level.indptr, v)
    prefetch(replica.hot, HOT_BYTES * v)
    prefetch(replica.cold, COLD_BYTES * v)


@inline_kernel
def _fetch_row(level: Level, replica: Replica, v: int) -> None:
    prefetch(replica.hot, HOT_BYTES * int64(replica.groups.of[v]))
    for arc in (level.indptr[v], level.indptr[v + 1]):
        prefetch(level.indices, arc)
        prefetch(level.weights, arc)


@inline_kernel
def _arcs(level: Level, v: int) -> range:
    start = np.uint64(level.indptr[v])
    return range(start, min(np.uint64(level.indptr[v + 1]), start + np.uint64(_LONGEST_ROW)))


@inline_kernel
def fetch_neighbours(level: Level, replica: Replica, v: int) -> None:
    for arc in _arcs(level, v):
        prefetch(replica.hot, HOT_BYTES * int64(level.indices[arc]))


@inline_kernel
def fetch_their_groups(level: Level, replica: Replica, v: int) -> None:
    for arc in _arcs(level, v):
        prefetch(replica.hot, HOT_BYTES * int64(replica.groups.of[level.indices[arc]]))


@inline_kernel
def is_uncached(level: Level) -> bool:
    return len(level.size) > _UNCACHED_UNITS


@inline_kernel
def look_ahead(
    level: Level, replica: Replica, applicants: np.ndarray, at: int, beside: np.ndarray
) -> None:
    """Fetch the next applicants and their rows. Each step gives the next one's addresses.

    `beside` is one more array with an entry for each unit.
    """
    if is_uncached(level) and at + 16 < len(applicants):
        prefetch(beside, applicants[np.uint64(at + 16)])
        _fetch_unit(level, replica, int64(applicants[np.uint64(at + 16)]))
        _fetch_row(level, replica, int64(applicants[np.uint64(at + 8)]))


@inline_kernel
def look_ahead_of_group(level: Level, replica: Replica, b: int) -> None:
    """Fetch what loading the next groups will read, if they are small."""
    if not is_uncached(level) or b + 3 >= len(level.size):
        return
    for ahead in (3, 1):
        v = int64(replica.groups.head[b + ahead])
        for _ in range(4):
            if v < 0:
                break
            if ahead == 1:
                fetch_their_groups(level, replica, v)
            else:
                fetch_neighbours(level, replica, v)
            v = int64(replica.groups.after[v])
