"""Numbering the nodes so that neighbours lie close together in memory."""

from functools import partial

import numpy as np

from explorer.algorithms.hashing import scramble
from explorer.algorithms.prefetch import prefetch
from explorer.algorithms.sorting import sorted_into_groups
from explorer.compiled import even_spans, kernel, parallel_map

ARCS_PER_TASK = 250_000

_ROUNDS, _BATCHES, _TASKS = 3, 8, 16
_VOTERS = 32
"""Of a longer row, only this many neighbours vote."""
_SLOTS = 1024


def near_order(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """The nodes, with each community together: by a few rounds of label propagation.

    The nodes of one batch change their labels at once, so that threads can share the batch.
    """
    count = len(indptr) - 1
    label, fresh = np.arange(count, dtype=np.int32), np.empty(count, np.int32)
    tasks = min(1 + len(indices) // (_BATCHES * ARCS_PER_TASK // 4), _TASKS)
    spans = even_spans(count, _BATCHES * tasks)
    for first in list(range(0, len(spans), tasks)) * _ROUNDS:
        batch = spans[first : first + tasks]
        parallel_map(partial(_vote, indptr, indices, label, fresh), batch)
        label[batch[0][0] : batch[-1][1]] = fresh[batch[0][0] : batch[-1][1]]
    return sorted_into_groups(label, count)[1]


@kernel
def _vote(
    indptr: np.ndarray,
    indices: np.ndarray,
    label: np.ndarray,
    fresh: np.ndarray,
    span: tuple[int, int],
) -> None:
    """Each node takes its neighbours' commonest label. One integer holds votes, lot and label.

    Votes are counted in a table that fits the cache. Labels that share a slot only blur the order.
    """
    votes, slots = np.zeros(_SLOTS, np.uint8), np.empty(_VOTERS, np.uint32)
    for v in range(*span):
        start, best, salt = indptr[v], np.uint64(label[v]), np.uint32(scramble(np.uint64(v)))
        voters = min(indptr[v + 1] - start, _VOTERS)
        for i in range(voters):
            at = np.uint64(start + i)
            prefetch(label, indices[min(at + np.uint64(64), np.uint64(len(indices) - 1))])
            other = np.uint32(label[np.uint32(indices[at])])
            slot = slots[i] = other % np.uint32(_SLOTS)
            votes[slot] += 1
            lot = np.uint32((other ^ salt) * np.uint32(0x9E3779B1)) >> np.uint32(24)
            rank = np.uint64(votes[slot]) << np.uint64(8) | np.uint64(lot)
            best = max(best, rank << np.uint64(32) | np.uint64(other))
        for i in range(voters):
            votes[slots[i]] = 0
        fresh[v] = np.uint32(best)
