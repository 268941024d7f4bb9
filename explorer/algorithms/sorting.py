"""Stable sorts on every core. A first pass deals the entries into buckets that fit the cache."""

from functools import partial

import numpy as np

from explorer.algorithms.grouping import members_by_group
from explorer.compiled import borrowing_kernel, even_spans, kernel, parallel_map

ENTRIES_PER_TASK = 65_536

_MOST_BUCKETS, _MOST_CHUNKS = 512, 64


def sorted_into_groups(group: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """As `members_by_group`: where each group starts, and the positions in group order."""
    if len(group) < 4 * ENTRIES_PER_TASK:
        return members_by_group(group, count)
    shift = (count // _bucket_count(len(group))).bit_length()
    bounds, order = _dealt(group, shift, count)
    starts = np.empty(count + 1, np.int64)
    starts[count] = len(group)
    parallel_map(partial(_sort_bucket, group, shift, bounds, order, starts), range(len(bounds) - 1))
    return starts, order


def stable_order(keys: np.ndarray) -> np.ndarray:
    """The positions that sort these int64 keys, which are not negative.

    `blocks.sorting_order` needs no numba, but sorts twice where a key and its place pass 63 bits.
    """
    if len(keys) < 2 * ENTRIES_PER_TASK:
        return _packed_order(keys).astype(np.int32)
    count = _bucket_count(len(keys))
    sample = np.sort(keys[:: max(len(keys) // (16 * count), 1)])
    splitters = sample[np.arange(count) * len(sample) // count]
    bucket = np.empty(len(keys), np.int32)
    parallel_map(partial(_find_buckets, keys, splitters, bucket), _chunks(len(keys)))
    bounds, order = _dealt(bucket, 0, count)

    def sort(number: int) -> None:
        own = order[bounds[number] : bounds[number + 1]]
        own[:] = own.take(_packed_order(keys.take(own)))

    parallel_map(sort, range(count))
    return order


def _packed_order(keys: np.ndarray) -> np.ndarray:
    """Sorting plain integers is several times as fast as sorting positions, where both fit one."""
    bits = len(keys).bit_length()
    if not len(keys) or int(keys.max() - (least := keys.min())).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    packed = keys - least
    packed <<= bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def _bucket_count(entries: int) -> int:
    """A power of two."""
    return min(1 << (entries // ENTRIES_PER_TASK).bit_length(), _MOST_BUCKETS)


def _chunks(entries: int) -> list[tuple[int, int]]:
    return even_spans(entries, min(1 + entries // (2 * ENTRIES_PER_TASK), _MOST_CHUNKS))


def _dealt(keys: np.ndarray, shift: int, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each bucket, `key >> shift`, starts, and the positions in bucket order."""
    chunks, buckets = _chunks(len(keys)), ((limit - 1) >> shift) + 1
    counts = np.array(parallel_map(partial(_count, keys, shift, buckets), chunks))
    ends = np.cumsum(counts.T).reshape(buckets, -1).T
    places, order = np.ascontiguousarray(ends - counts), np.empty(len(keys), np.int32)
    parallel_map(lambda at: _deal(keys, shift, places[at], order, chunks[at]), range(len(chunks)))
    return np.append(0, ends[-1]), order


@kernel
def _count(keys: np.ndarray, shift: int, buckets: int, span: tuple[int, int]) -> np.ndarray:
    counts = np.zeros(buckets, np.int64)
    for key in keys[span[0] : span[1]]:
        counts[np.uint64(key >> shift)] += 1
    return counts


@borrowing_kernel
def _deal(
    keys: np.ndarray, shift: int, places: np.ndarray, order: np.ndarray, span: tuple[int, int]
) -> None:
    for at in range(np.uint64(span[0]), np.uint64(span[1])):
        bucket = np.uint64(keys[at] >> shift)
        order[np.uint64(places[bucket])] = at
        places[bucket] += 1


@kernel
def _sort_bucket(
    group: np.ndarray,
    shift: int,
    bounds: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    bucket: int,
) -> None:
    first, start = bucket << shift, bounds[bucket]
    count, length = min(1 << shift, len(starts) - 1 - first), bounds[bucket + 1] - start
    positions, own = np.empty(length, np.int32), np.empty(length, np.int32)
    for at in range(length):
        positions[at] = order[start + at]
        own[at] = group[np.uint32(positions[at])] - first
    own_starts, own_order = members_by_group(own, count)
    for p in range(count):
        starts[first + p] = start + own_starts[p]
    for at in range(length):
        order[start + at] = positions[np.uint32(own_order[at])]


@borrowing_kernel
def _find_buckets(
    keys: np.ndarray, splitters: np.ndarray, bucket: np.ndarray, span: tuple[int, int]
) -> None:
    """A binary search without branches, one step at a time for many keys, so that they overlap."""
    for start in range(span[0], span[1], 1024):
        block = range(np.uint64(start), np.uint64(min(start + 1024, span[1])))
        for at in block:
            bucket[at] = 0
        step = len(splitters) // 2
        while step:
            for at in block:
                bucket[at] += step * (splitters[np.uint64(bucket[at] + step)] <= keys[at])
            step //= 2
