"""Locality-sensitive hashing of groups, by their members' neighbours and attribute values."""

from functools import partial
from typing import NamedTuple

import numpy as np

from explorer.algorithms.hashing import scramble
from explorer.compiled import borrowing_kernel, even_spans, int64, kernel, map_on_threads
from explorer.methods.supernodes.joint.cost import Tally
from explorer.methods.supernodes.lossless_cost import State
from explorer.methods.supernodes.rows import NONE

BANDS, ROWS = 10, 3
REACH = 16
"""How far along a bucket, each way, partners are taken from."""

_HASHES = 32
"""More than the bands need, so that they fill the processor's vectors."""
_ARCS_PER_TASK = 40_000
_HALF = np.uint64(32)


class Buckets(NamedTuple):
    """The live groups are known here by their *turns*, which are in random order."""

    groups: np.ndarray
    signatures: np.ndarray
    """Each turn's MinHashes."""
    entries: np.ndarray
    """For each band, sorted: a digest of the band's MinHashes in the upper half, and the turn."""
    place: np.ndarray
    """For each band and turn, where it is in `entries`."""


def hashed(state: State, tally: Tally, live: np.ndarray, rng: np.random.Generator) -> Buckets:
    """By fresh MinHashes."""
    count, turns = len(live), rng.permutation(len(live))
    tables = np.empty((BANDS, count), np.uint64), np.empty((BANDS, count), np.int32)
    buckets = Buckets(np.empty_like(live), np.empty((count, _HASHES), np.uint32), *tables)
    buckets.groups[turns] = live
    factors = rng.integers(2**32, size=(2, _HASHES), dtype=np.uint32) | np.uint32(1)
    salt, tasks = (
        np.uint64(rng.integers(2**63)),
        1 + (len(state.level.indices) + 10 * count) // _ARCS_PER_TASK,
    )
    sign = partial(_sign, state, tally.tokens, factors, salt, turns, buckets)
    map_on_threads(lambda _, span: sign(*span), even_spans(count, tasks))

    def sort(_: int, band: int) -> None:
        buckets.entries[band].sort()
        _fill_places(buckets.entries[band], buckets.place[band])

    map_on_threads(sort, range(BANDS), tasks)
    return buckets


@kernel
def _sign(
    state: State,
    tokens: np.ndarray,
    factors: np.ndarray,
    salt: np.uint64,
    turns: np.ndarray,
    buckets: Buckets,
    first: int,
    last: int,
) -> None:
    """An element is scrambled once. Each hash is its own blend of the two halves of that."""
    level, groups, least = state.level, state.groups, np.empty(factors.shape[1], np.uint32)
    low_factors, high_factors = factors[0].copy(), factors[1].copy()
    for turn in turns[first:last]:
        for i in range(_HASHES):
            least[i] = 2**32 - 1
        v = int64(groups.head[buckets.groups[turn]])
        while v != NONE:
            start, end = int64(level.indptr[v]), int64(level.indptr[v + 1])
            for at in range(start, end + tokens.shape[1]):
                element = int64(level.indices[at]) if at < end else ~tokens[v, at - end]
                random = scramble(salt + np.uint64(element))
                low, high = np.uint32(random), np.uint32(random >> _HALF)
                for i in range(len(least)):  # a fixed count would be unrolled, not vectorized
                    least[i] = min(
                        least[i], np.uint32(low * low_factors[i] + high * high_factors[i])
                    )
            v = int64(groups.after[v])
        for i in range(_HASHES):
            buckets.signatures[turn, i] = least[i]
        for band in range(BANDS):
            digest = np.uint64(0)
            for i in range(band * ROWS, (band + 1) * ROWS):
                digest = scramble(digest + least[i])
            buckets.entries[band, turn] = digest >> _HALF << _HALF | np.uint64(turn)


@borrowing_kernel
def _fill_places(entries: np.ndarray, place: np.ndarray) -> None:
    for at, entry in enumerate(entries):
        place[np.uint32(entry)] = at


@borrowing_kernel
def gather(state: State, buckets: Buckets, turn: int, marks: np.ndarray, found: np.ndarray) -> int:
    """Put this turn's group in `found`, then those that share a band with it, the most alike
    first. Returns how many they are."""
    found[0], marks[turn], count = turn, _HASHES + 2, 1
    side = state.side[buckets.groups[turn]]
    for band in range(BANDS):
        entries, place = buckets.entries[band], buckets.place[band, turn]
        for way in (-1, 1):
            for at in range(place + way, place + way * (REACH + 1), way):
                if not 0 <= at < len(entries) or (entries[at] ^ entries[place]) >> _HALF:
                    break
                other = np.uint32(entries[at])
                v = buckets.groups[other]
                if marks[other] or not state.groups.size[v] or state.side[v] != side:
                    continue
                alike = 1
                for i in range(buckets.signatures.shape[1]):
                    alike += buckets.signatures[np.uint64(turn), i] == buckets.signatures[other, i]
                marks[other], slot, count = alike, count, count + 1
                while marks[found[slot - 1]] < alike:
                    found[slot], slot = found[slot - 1], slot - 1
                found[slot] = other
    for i in range(count):
        marks[found[i]], found[i] = 0, buckets.groups[found[i]]
    return count
