"""Merging whole groups, the cheapest first, in rounds."""

from __future__ import annotations

from functools import cache

import numpy as np

from explorer.algorithms.coarsening import Level
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, int64, kernel
from explorer.methods.supernodes.applications import Applications, applications, visit_spans
from explorer.methods.supernodes.levels import Span, descending, run_spans
from explorer.methods.supernodes.lookahead import (
    fetch_neighbours,
    is_uncached,
    look_ahead,
)
from explorer.methods.supernodes.objectives import Objective
from explorer.methods.supernodes.replicas import FOR_MERGES, Replica, most_replicas, new_replica
from explorer.methods.supernodes.rows import load_group, load_unit, tie
from explorer.progress import Progress, silent


def best_partners(
    level: Level, objective: Objective, partners: np.ndarray, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's best merge among the proposed pairs that it is in: the partner, and the gain."""
    lists, replica = applications(partners), cache(lambda _: new_replica(level, FOR_MERGES))
    gains = np.empty(len(lists.applicants))

    def rate(thread: int, span: Span) -> None:
        _rate_merges(level, objective, replica(thread), lists, gains, span)

    if len(level.size) < 2:
        gains[:] = -np.inf
    else:
        spans, work = visit_spans(level, lists, np.diff(level.indptr))
        longest_first = [spans[at] for at in np.argsort(work)[::-1]]
        run_spans(rate, longest_first, progress, most_replicas(level))
    return _best_of(*lists, gains)


def cheapest_merges(
    level: Level, partner: np.ndarray, gain: np.ndarray, share: float, most: int
) -> np.ndarray:
    """Up to `most` pairs (unit, host), best first, from the best `share` of the proposals."""
    order = descending(gain)[: max(int(share * len(gain)), 1)]
    return compatible(order, partner, level.size, most)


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
def compatible(order: np.ndarray, partner: np.ndarray, size: np.ndarray, most: int) -> np.ndarray:
    """Many may join one host, but a host stays put: along a chain, the gains would not hold."""
    pairs, count = np.empty((most, 2), np.int32), 0
    role = np.zeros(len(partner), np.int32)
    guest, host = 1, 2
    for v in order:
        u = partner[v]
        if role[v] == host or (role[u] != host and size[v] > size[u]):
            v, u = u, v
        if count < most and u != v and not role[v] and role[u] != guest:
            role[v], role[u] = guest, host
            pairs[count, 0], pairs[count, 1] = v, u
            count += 1
    return pairs[:count]
