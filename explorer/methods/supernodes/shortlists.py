"""Partners by merit: for each unit, those that share most of its neighbours."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from explorer.algorithms.bits import bit_count
from explorer.algorithms.coarsening import CACHED_UNITS, Level, arc_spans
from explorer.algorithms.hashing import scramble
from explorer.algorithms.prefetch import prefetch
from explorer.algorithms.tally import COUNT, KEY, hash_shift, new_tally, slot_of
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.methods.supernodes.candidates import below
from explorer.methods.supernodes.levels import Span, run_spans
from explorer.methods.supernodes.rows import degree
from explorer.progress import Progress, silent

_SEEN = 1 << 30  # a flag above any count
_MANY_HUBS, _LONG_ROW = 3, 63
_FAINT_ENDS = 48
"""On a large level, about this many of the units that only one walk reaches are looked at."""


class Hubs(NamedTuple):
    """Up to 64 units with long rows, and for each unit, the bits of those that it is linked to."""

    least_degree: int
    linked: np.ndarray
    outline: np.ndarray
    """A unit's degree and its number of hubs, both capped, in a byte. It rules out most units
    without a look at arrays that are too large for the cache."""


def closest(
    level: Level, rng: np.random.Generator, count: int, window: int, progress: Progress = silent
) -> np.ndarray:
    """For each unit, the `count` that share most of its neighbours, best first, or else itself.

    Of each neighbour's row, only a random stretch of `window` entries is read. That would miss
    most of what two units share at hubs, so the largest hubs are counted exactly, a bit for each.
    """
    units = len(level.size)
    hubs = _hubs(level, np.diff(level.indptr).astype(np.int64), window)
    partners, salt = np.empty((units, count), np.int32), np.uint64(rng.integers(2**63))
    scratch = cache(lambda _: (new_tally(units), np.empty(units + 1, np.uint32), new_tally(units)))

    def fill(thread: int, span: Span) -> None:
        scores = np.empty(count, np.float32)
        _fill_closest(level, hubs, window, salt, *scratch(thread), scores, partners, span)

    # An arc costs a stretch of a row here, and so about as much as sixteen do elsewhere.
    run_spans(fill, arc_spans(level.indptr * np.int64(16)), progress)
    return partners


def _hubs(level: Level, degrees: np.ndarray, window: int) -> Hubs:
    long_rows = np.flatnonzero(degrees > window)
    least = window + 1 if len(long_rows) <= 64 else int(np.sort(degrees[long_rows])[-65]) + 1
    linked = np.zeros(len(degrees), np.uint64)
    for bit, hub in enumerate(np.flatnonzero(degrees >= least)):
        linked[level.indices[level.indptr[hub] : level.indptr[hub + 1]]] |= np.uint64(1 << bit)
    outline = degrees.clip(max=_LONG_ROW).astype(np.uint8) << 2
    return Hubs(least, linked, outline | np.bitwise_count(linked).clip(max=_MANY_HUBS))


@inline_kernel
def _stretch(level: Level, at: int, window: int, salt: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The part to read of the row that this arc leads to."""
    w = int64(level.indices[at])
    spare = max(degree(level, w) - window, 0)
    start = level.indptr[w] + below(spare + 1, scramble(salt + np.uint64(at)))
    return start, start + np.uint64(degree(level, w) - spare)


@inline_kernel
def _look_ahead(level: Level, at: int, window: int, salt: np.uint64) -> None:
    if len(level.size) > CACHED_UNITS and at + 16 < len(level.indices):
        prefetch(level.indptr, level.indices[at + 16])
        start, end = _stretch(level, at + 8, window, salt)
        for far in (start, (start + end) >> np.uint64(1), end):
            prefetch(level.indices, far)


@inline_kernel
def _count_shared(
    level: Level,
    hubs: Hubs,
    v: int,
    window: int,
    salt: np.uint64,
    table: np.ndarray,
    slots: np.ndarray,
) -> int:
    """Count two-step walks from v by where they end, list the ends' slots, and say how many.

    A walk through a hub with a bit lists its end, but is not counted.
    """
    length, shift = np.uint64(0), hash_shift(table, degree(level, v) * window + 1)
    own = slot_of(table, shift, np.uint32(v))
    table[own, COUNT] = 1  # keeps v off the list
    for at in range(int64(level.indptr[v]), int64(level.indptr[v + 1])):
        _look_ahead(level, at, window, salt)
        start, end = _stretch(level, at, window, salt)
        step = int64(degree(level, int64(level.indices[at])) < hubs.least_degree)
        for far in range(start, end):
            slot = slots[length] = slot_of(table, shift, level.indices[far])
            length += np.uint64(table[slot, COUNT] == 0)
            table[slot, COUNT] = table[slot, COUNT] + step | _SEEN
    table[own, KEY] = table[own, COUNT] = 0
    return int64(length)


@inline_kernel
def _take_ends(
    hubs: Hubs, table: np.ndarray, slots: np.ndarray, length: int, ends: np.ndarray
) -> int:
    """Move the ends that are worth a look from the table to `ends`, and say how many they are."""
    share = _FAINT_ENDS * 256 // (length + 1) if len(table) > CACHED_UNITS else 256
    count = np.uint64(0)
    for i in range(length):
        slot = slots[i]
        ends[count, KEY], ends[count, COUNT] = table[slot, KEY] - 1, table[slot, COUNT] - _SEEN
        count += np.uint64((table[slot, COUNT] > _SEEN + 1) | (i * share & 255 < share))
        table[slot, KEY] = table[slot, COUNT] = 0
    for i in range(int64(count) * (len(table) > CACHED_UNITS)):
        prefetch(hubs.outline, ends[i, KEY])
    return int64(count)


@borrowing_kernel
def _fill_closest(
    level: Level,
    hubs: Hubs,
    window: int,
    salt: np.uint64,
    table: np.ndarray,
    slots: np.ndarray,
    ends: np.ndarray,
    scores: np.ndarray,
    partners: np.ndarray,
    span: Span,
) -> None:
    for v in range(span[0], span[1]):
        for rank in range(len(scores)):
            scores[rank], partners[v, rank] = 0, v
        mine, my_hubs, worst = degree(level, v), hubs.linked[v], np.float32(0)
        hub_count = bit_count(my_hubs)
        length = _count_shared(level, hubs, v, window, salt, table, slots)
        for i in range(_take_ends(hubs, table, slots, length, ends)):
            u, common = ends[i, KEY], int64(ends[i, COUNT])
            theirs, their_hubs = int64(hubs.outline[u]) >> 2, int64(hubs.outline[u]) & 3
            most = hub_count if their_hubs == _MANY_HUBS else min(their_hubs, hub_count)
            if np.float32(common + most) <= worst * np.float32(mine + theirs):
                continue
            if most:
                common += bit_count(my_hubs & hubs.linked[u])
            if theirs == _LONG_ROW:
                theirs = degree(level, int64(u))
            rank, score = len(scores), np.float32(common) / np.float32(mine + theirs)
            while rank and scores[rank - 1] < score:
                if rank < len(scores):
                    scores[rank], partners[v, rank] = scores[rank - 1], partners[v, rank - 1]
                rank -= 1
                scores[rank], partners[v, rank] = score, u
            worst = scores[-1]
