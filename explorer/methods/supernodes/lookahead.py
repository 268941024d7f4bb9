"""Asking for memory before it is needed. On a large level, a sweep mostly waits for it."""

from __future__ import annotations

import numpy as np

from explorer.algorithms.coarsening import Level
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import inline_kernel, int64
from explorer.methods.supernodes.rows import Groups

_CACHED_BYTES, _CACHED_ARCS = 640_000, 1_000_000
_LONGEST_ROW, _MOST_MEMBERS = 512, 256
"""More would be pushed out of the cache before they are read."""


@inline_kernel
def is_uncached(level: Level, groups: Groups) -> bool:
    """Otherwise, asking ahead costs more than it saves."""
    spread = len(groups.of) * abs(groups.of.strides[0])
    return spread > _CACHED_BYTES or (len(level.indices) > _CACHED_ARCS and spread > 100_000)


@inline_kernel
def fetch_field(field: np.ndarray, at: int) -> None:
    """`prefetch` for a view of 4-byte entries that do not follow one another."""
    prefetch(field, at * (field.strides[0] >> 2))


@inline_kernel
def _fetch_row(level: Level, v: int) -> None:
    for arc in (level.indptr[v], level.indptr[v + 1]):
        prefetch(level.indices, arc)
        prefetch(level.weights, arc)


@inline_kernel
def _arcs(level: Level, v: int) -> range:
    start = np.uint64(level.indptr[v])
    return range(start, min(np.uint64(level.indptr[v + 1]), start + np.uint64(_LONGEST_ROW)))


@inline_kernel
def fetch_neighbours(level: Level, groups: Groups, v: int) -> None:
    fetch_field(groups.arcs, int64(groups.of[v]))
    for arc in _arcs(level, v):
        fetch_field(groups.of, int64(level.indices[arc]))


@inline_kernel
def fetch_their_groups(level: Level, groups: Groups, v: int) -> None:
    for arc in _arcs(level, v):
        fetch_field(groups.size, int64(groups.of[level.indices[arc]]))


@inline_kernel
def look_ahead_at_rows(level: Level, applicants: np.ndarray, at: int) -> None:
    """Fetch the next applicants and their rows. Each step gives the next one's addresses."""
    if at + 16 < len(applicants):
        v = applicants[np.uint64(at + 16)]
        prefetch(level.size, v)
        prefetch(level.inner, v)
        prefetch(level.indptr, v)
        _fetch_row(level, int64(applicants[np.uint64(at + 8)]))


@inline_kernel
def look_ahead(
    level: Level, groups: Groups, applicants: np.ndarray, at: int, beside: np.ndarray
) -> None:
    """Fetch the next applicants' rows, places in the groups, and entries of `beside`."""
    if is_uncached(level, groups) and at + 16 < len(applicants):
        v = int64(applicants[np.uint64(at + 16)])
        prefetch(beside, v)
        fetch_field(groups.of, v)
        fetch_field(groups.after, v)
        look_ahead_at_rows(level, applicants, at)


@inline_kernel
def _fetch_members(level: Level, groups: Groups, b: int, step: int) -> None:
    """One of three steps, each of which gives the next one's addresses."""
    v = int64(groups.head[b])
    for _ in range(_MOST_MEMBERS):
        if v < 0:
            break
        if step == 0:
            _fetch_row(level, v)
        elif step == 1:
            fetch_neighbours(level, groups, v)
        else:
            fetch_their_groups(level, groups, v)
        v = int64(groups.after[v])


@inline_kernel
def fetch_group(level: Level, groups: Groups, b: int) -> None:
    """For a group that is loaded next, so that its waits overlap."""
    for step in range(3 * is_uncached(level, groups)):
        _fetch_members(level, groups, b, step)


@inline_kernel
def look_ahead_of_group(level: Level, groups: Groups, b: int) -> None:
    """Fetch what loading the next groups will read, a step further for each that is nearer."""
    for step in range(3 * (is_uncached(level, groups) and b + 3 < len(level.size))):
        _fetch_members(level, groups, b + 3 - step, step)
