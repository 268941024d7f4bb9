"""Merging whole groups, the cheapest first, in rounds."""

from __future__ import annotations

from functools import cache

import numpy as np

from explorer.algorithms.coarsening import Level
from explorer.algorithms.prefetch import prefetch
from explorer.algorithms.tally import COUNT, KEY, find_slot, hash_shift, new_tally, slot_of
from explorer.compiled import borrowing_kernel, inline_kernel, int64, kernel
from explorer.methods.supernodes.applications import Applications, applications, visit_spans
from explorer.methods.supernodes.levels import Span, descending, run_spans
from explorer.methods.supernodes.lookahead import (
    fetch_neighbours,
    is_uncached,
    look_ahead,
    look_ahead_at_rows,
)
from explorer.methods.supernodes.objectives import DEGREE, Objective
from explorer.methods.supernodes.replicas import FOR_MERGES, Replica, most_replicas, new_replica
from explorer.methods.supernodes.rows import (
    NONE,
    degree,
    joined,
    joined_within,
    load_group,
    load_unit,
    tie,
)
from explorer.progress import Progress, silent

_WORK_PER_TASK = 40_000
"""Less than a sweep's, since nothing need be taken back."""


def best_partners(
    level: Level, objective: Objective, partners: np.ndarray, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's best merge among the proposed pairs that it is in: the partner, and the gain."""
    lists, replica = applications(partners), cache(lambda _: new_replica(level, FOR_MERGES))
    gains = np.empty(len(lists.applicants))

    tally = cache(lambda _: (new_tally(len(level.size)), np.empty(len(level.size), np.uint32)))

    def rate(thread: int, span: Span) -> None:
        if objective.code == DEGREE:
            _rate_by_shared(level, objective, *tally(thread), lists, gains, span)
        else:
            _rate_merges(level, objective, replica(thread), lists, gains, span)

    if len(level.size) < 2:
        gains[:] = -np.inf
    else:
        spans, work = visit_spans(level, lists, np.diff(level.indptr), _WORK_PER_TASK)
        longest_first = [spans[at] for at in np.argsort(work)[::-1]]
        run_spans(rate, longest_first, progress, most_replicas(level))
    return _best_of(*lists, gains)


def cheapest_merges(
    level: Level,
    partner: np.ndarray,
    gain: np.ndarray,
    share: float,
    most: int,
    chains: bool = False,
) -> np.ndarray:
    """Up to `most` pairs (unit, host), best first, from the best `share` of the proposals."""
    order = descending(gain)[: max(int(share * len(gain)), 1)]
    return compatible(order, partner, level.size, most, chains)


@borrowing_kernel
def _rate_merges(
    level: Level,
    objective: Objective,
    replica: Replica,
    lists: Applications,
    gains: np.ndarray,
    span: Span,
) -> None:
    groups, unit, row = replica.groups, replica.unit, replica.row
    for b in range(span[0], span[1]):
        if is_uncached(level, groups) and b + 1 < len(level.size):
            fetch_neighbours(level, groups, b + 1)
        latest = b
        for at in range(lists.starts[b], lists.starts[b + 1]):
            look_ahead(level, groups, lists.applicants, at, level.size)
            if is_uncached(level, groups) and at + 3 < len(gains):
                fetch_neighbours(level, groups, int64(lists.applicants[at + 3]))
            v, gains[at] = int64(lists.applicants[at]), -np.inf
            if v in (b, latest):
                continue
            if latest == b:
                load_group(level, objective, groups, row, b)
            latest = v
            load_unit(level, groups, unit, v)
            gains[at] = tie(level, objective, groups, unit, v, row, b)


@borrowing_kernel
def _rate_by_shared(
    level: Level,
    objective: Objective,
    table: np.ndarray,
    slots: np.ndarray,
    lists: Applications,
    gains: np.ndarray,
    span: Span,
) -> None:
    """Where a block's value ignores its size, only shared neighbours count. Then nothing need be
    read of the neighbours themselves, which on a large level is most of the wait."""
    for b in range(span[0], span[1]):
        if lists.starts[b] == lists.starts[b + 1]:
            continue
        first, length, latest = np.uint64(level.indptr[b]), np.uint64(degree(level, b)), b
        shift = hash_shift(table, 4 * int64(length) + 1)
        for i in range(length):
            slot = slots[i] = slot_of(table, shift, level.indices[first + i])
            table[slot, COUNT] = level.weights[first + i]
        for at in range(lists.starts[b], lists.starts[b + 1]):
            look_ahead_at_rows(level, lists.applicants, at)
            v, gains[at] = int64(lists.applicants[at]), -np.inf
            if v not in (b, latest):
                latest, gains[at] = v, _gain_by_shared(level, objective, table, shift, v, b)
        for i in range(length):
            table[slots[i], KEY] = table[slots[i], COUNT] = 0


@inline_kernel
def _gain_by_shared(
    level: Level, objective: Objective, table: np.ndarray, shift: int, v: int, b: int
) -> float:
    """Of merging v with b, whose row is in the table."""
    gain = 0.0
    for at in range(level.indptr[v], level.indptr[v + 1]):
        theirs = int64(table[find_slot(table, shift, level.indices[at]), COUNT])
        gain += joined(objective, int64(level.weights[at]), theirs, int64(0), int64(0))
    between = int64(table[find_slot(table, shift, np.uint32(v)), COUNT])
    inners = int64(level.inner[v]), int64(level.inner[b])
    sizes = int64(level.size[v]), int64(level.size[b])
    return gain + joined_within(objective, inners[0], inners[1], between, sizes[0], sizes[1])


@kernel
def _best_of(
    starts: np.ndarray, applicants: np.ndarray, gains: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    partner, best = np.empty(len(starts) - 1, np.int32), np.empty(len(starts) - 1)
    for b in range(len(best)):
        partner[b], best[b] = b, -np.inf
    for b in range(len(best)):
        for at in range(starts[b], starts[b + 1]):
            later = applicants[min(at + 16, len(applicants) - 1)]
            prefetch(best, later)
            prefetch(partner, later)
            v = applicants[at]
            if gains[at] > best[v]:
                partner[v], best[v] = b, gains[at]
            if gains[at] > best[b]:
                partner[b], best[b] = v, gains[at]
    return partner, best


@kernel
def compatible(
    order: np.ndarray, partner: np.ndarray, size: np.ndarray, most: int, chains: bool
) -> np.ndarray:
    """Many may join one host, but a host stays put: along a chain, the gains would not hold.

    With `chains`, a unit whose partner has joined a host follows it there all the same.
    """
    pairs, count = np.empty((most, 2), np.int32), 0
    host = np.full(len(partner), NONE, np.int32)
    for at, v in enumerate(order):
        later = order[min(at + 16, len(order) - 1)]
        prefetch(partner, later)
        prefetch(host, later)
        u = partner[v]
        if host[v] == v or (host[u] != u and size[v] > size[u]):
            v, u = u, v
        if chains and host[u] != NONE:
            u = host[u]
        if count < most and u != v and host[v] == NONE and host[u] in (NONE, u):
            host[v] = host[u] = u
            pairs[count, 0], pairs[count, 1] = v, u
            count += 1
    return pairs[:count]
