"""Numbering the nodes so that neighbours lie close together in memory."""

from functools import partial

import numpy as np

from explorer.algorithms.hashing import scramble
from explorer.algorithms.prefetch import prefetch, prefetch_rows
from explorer.algorithms.sorting import sorted_into_groups
from explorer.compiled import borrowing_kernel, even_spans, kernel, parallel_map, row_spans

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


def renumbered_rows(
    indptr: np.ndarray, indices: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The CSR rows in which node `order[i]` is node i. A row keeps the order of its entries."""
    number = np.empty(len(order), np.int32)
    number[order] = np.arange(len(order), dtype=np.int32)
    starts, entries = np.zeros_like(indptr), np.empty_like(indices)
    np.cumsum(np.diff(indptr)[order], out=starts[1:])
    fill = partial(_copy_rows, indptr, indices, order, number, starts, entries)
    parallel_map(fill, row_spans(starts, ARCS_PER_TASK))
    return starts, entries


@borrowing_kernel
def _copy_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    order: np.ndarray,
    number: np.ndarray,
    starts: np.ndarray,
    entries: np.ndarray,
    span: tuple[int, int],
) -> None:
    for row in range(*span):
        prefetch_rows(indptr, indices, order, row)
        shift = indptr[order[row]] - starts[row]
        for at in range(starts[row], starts[row + 1]):
            entries[np.uint64(at)] = indices[np.uint64(at + shift)]
    for at in range(np.uint64(starts[span[0]]), np.uint64(starts[span[1]])):
        entries[at] = number[np.uint32(entries[at])]
