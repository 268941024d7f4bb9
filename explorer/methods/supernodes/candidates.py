"""Partners by chance: units that a MinHash finds alike. One that has none is given itself."""

from __future__ import annotations

from functools import partial

import numpy as np

from explorer.algorithms.coarsening import CACHED_UNITS, Level, arc_spans
from explorer.algorithms.hashing import scramble
from explorer.algorithms.prefetch import prefetch
from explorer.algorithms.sorting import stable_order
from explorer.compiled import borrowing_kernel, even_spans, inline_kernel, int64, parallel_map
from explorer.methods.supernodes.levels import Span
from explorer.methods.supernodes.rows import degree

BEFORE, AFTER, WALK, NEIGHBOUR = range(4)
"""The columns of `lookalikes`."""

_HALF = np.uint64(32)
_LEAST_SHIFT = np.uint64(34)
_NEVER = np.uint64(0x7F800000)  # infinity, as the bits of a float32


def lookalikes(level: Level, rng: np.random.Generator) -> np.ndarray:
    """Four partners for each unit, from one fresh weighted MinHash.

    They are the units on either side of it when all are sorted by their two least neighbours, a
    random neighbour of its least neighbour, and that least neighbour.
    """
    count = len(level.size)
    partners, keys = np.empty((count, 4), np.int32), np.empty(count, np.uint64)
    clocks = rng.standard_exponential(count, np.float32) * level.size.astype(np.float32)
    salt, rows = np.uint64(rng.integers(2**63)), arc_spans(level.indptr)
    parallel_map(partial(_min_hash, level, clocks, salt, keys, partners), rows)
    if count < 2 * CACHED_UNITS:
        order = np.argsort(keys).astype(np.int32)
    else:  # shorter keys sort faster
        order = stable_order(keys.view(np.int64) >> 9)
    places = even_spans(count, 1 + count // CACHED_UNITS)
    parallel_map(partial(_pair_in_order, keys, order, partners), places)
    return partners


@inline_kernel
def below(limit: int, random: np.uint64) -> np.uint64:
    return ((random >> _HALF) * np.uint64(limit)) >> _HALF


@borrowing_kernel
def _min_hash(
    level: Level,
    clocks: np.ndarray,
    salt: np.uint64,
    keys: np.ndarray,
    partners: np.ndarray,
    span: Span,
) -> None:
    """A neighbour is least with odds of edges² / size, so that faint ties rarely decide."""
    final = np.uint64(max(len(level.indices) - 1, 0))
    for v in range(span[0], span[1]):
        # A positive float sorts as its bits do, so one integer holds a time and its neighbour.
        least = second = _NEVER << _HALF | np.uint64(v)
        for at in range(level.indptr[v], level.indptr[v + 1]):
            prefetch(clocks, level.indices[min(at + np.uint64(64), final)])
            weight, u = np.float32(level.weights[at]), level.indices[at]
            time = np.float32(clocks[u] / (weight * weight)).view(np.uint32)
            entry = np.uint64(time) << _HALF | np.uint64(u)
            second = min(second, max(least, entry))
            least = min(least, entry)
        u, then, random = np.uint32(least), np.uint32(second), scramble(salt + np.uint64(v))
        tie_break = below(2**17, scramble(salt ^ np.uint64(then))) * np.uint64(then != v)
        tie_break = tie_break << np.uint64(17) | random & np.uint64(2**17 - 1)
        keys[v] = np.uint64(u) << _LEAST_SHIFT | tie_break
        partners[v, NEIGHBOUR] = partners[v, WALK] = u
    for v in range(span[0], span[1]):  # a short loop waits for many rows at once
        w = int64(partners[v, NEIGHBOUR])
        if w != v:
            step = below(degree(level, w), scramble(salt + np.uint64(v)))
            partners[v, WALK] = level.indices[level.indptr[w] + step]


@borrowing_kernel
def _pair_in_order(keys: np.ndarray, order: np.ndarray, partners: np.ndarray, span: Span) -> None:
    last = len(order) - 1
    for at in range(span[0], span[1]):
        prefetch(keys, order[min(at + 16, last)])
        prefetch(partners, 4 * int64(order[min(at + 16, last)]))
        v = order[at]
        for column, u in ((BEFORE, order[max(at - 1, 0)]), (AFTER, order[min(at + 1, last)])):
            partners[v, column] = u if keys[u] >> _LEAST_SHIFT == keys[v] >> _LEAST_SHIFT else v
