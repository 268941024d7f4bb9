"""SPINE's two greedy phases. Arc a could have caused the log rows `rows[starts[a]:starts[a + 1]]`.

An arc's gain only shrinks as others are added, so both keep stale gains in a heap.
"""

import heapq

import numpy as np

from explorer.compiled import inline_kernel, kernel

LEAST_GAIN = 1e-6


@kernel
def cover(starts: np.ndarray, rows: np.ndarray, order: np.ndarray, row_count: int) -> np.ndarray:
    """Arcs that leave no row unexplained, each explaining most. Ties go by `order`."""
    explained, chosen = np.zeros(row_count, np.bool_), np.zeros(len(starts) - 1, np.bool_)
    heap = [(float(starts[arc] - starts[arc + 1]), place) for place, arc in enumerate(order)]
    heapq.heapify(heap)
    left = float(row_count)
    while len(heap) and left:
        stale, place = heapq.heappop(heap)
        arc, gain = order[place], 0.0
        for at in range(starts[arc], starts[arc + 1]):
            gain += not explained[rows[at]]
        if gain == -stale:
            chosen[arc], left = True, left - gain
            for at in range(starts[arc], starts[arc + 1]):
                explained[rows[at]] = True
        elif gain:
            heapq.heappush(heap, (-gain, place))
    return chosen


@inline_kernel
def _gain(
    starts: np.ndarray, rows: np.ndarray, arc: int, p: np.ndarray, explained: np.ndarray
) -> float:
    gain = 0.0
    for at in range(starts[arc], starts[arc + 1]):
        gain += np.log1p(p[arc] * (1 / explained[rows[at]] - 1))
    return gain


@kernel
def add_by_gain(
    starts: np.ndarray,
    rows: np.ndarray,
    candidates: np.ndarray,
    p: np.ndarray,
    cost: np.ndarray,
    explained: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates that raise the log-likelihood, best first, and the gain of each.

    `cost` is what an arc's failures take from it, and `explained` each row's probability so far.
    """
    order, gains = np.zeros(len(candidates), np.int64), np.zeros(len(candidates), np.float64)
    first = [_gain(starts, rows, arc, p, explained) - cost[arc] for arc in candidates]
    heap, count = [(-gain, place) for place, gain in enumerate(first) if gain > LEAST_GAIN], 0
    heapq.heapify(heap)
    while heap:
        stale, place = heapq.heappop(heap)
        arc = candidates[place]
        gain = _gain(starts, rows, arc, p, explained) - cost[arc]
        if gain >= -stale:
            order[count], gains[count] = arc, gain
            count += 1
            for at in range(starts[arc], starts[arc + 1]):
                explained[rows[at]] += p[arc] * (1 - explained[rows[at]])
        elif gain > LEAST_GAIN:
            heapq.heappush(heap, (-gain, place))
    return order[:count], gains[:count]
