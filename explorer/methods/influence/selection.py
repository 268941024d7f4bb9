"""SPINE's two greedy phases. Arc a could have caused the log rows `rows[starts[a]:starts[a + 1]]`.

An arc's gain only shrinks as others are added, so both keep stale gains in a heap.
"""

import heapq

import numpy as np

from explorer.compiled import kernel

LEAST_GAIN = 1e-6


@kernel
def cover(starts: np.ndarray, rows: np.ndarray, order: np.ndarray, row_count: int) -> np.ndarray:
    """Arcs that leave no row unexplained, each explaining most. Ties go by `order`."""
    explained, chosen = np.zeros(row_count, np.bool_), np.zeros(len(starts) - 1, np.bool_)
    heap = [(-np.inf, place) for place in range(len(order))]
    while heap:
        stale, place = heapq.heappop(heap)
        arc, gain = order[place], 0.0
        for at in range(starts[arc], starts[arc + 1]):
            gain += not explained[rows[at]]
        if gain == -stale:
            chosen[arc] = True
            for at in range(starts[arc], starts[arc + 1]):
                explained[rows[at]] = True
        elif gain:
            heapq.heappush(heap, (-gain, place))
    return chosen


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
    heap, count = [(-np.inf, place) for place in range(len(candidates))], 0
    while heap:
        stale, place = heapq.heappop(heap)
        arc = candidates[place]
        gain = -cost[arc]
        for at in range(starts[arc], starts[arc + 1]):
            gain += np.log1p(p[arc] * (1 / explained[rows[at]] - 1))
        if gain >= -stale:
            order[count], gains[count] = arc, gain
            count += 1
            for at in range(starts[arc], starts[arc + 1]):
                explained[rows[at]] += p[arc] * (1 - explained[rows[at]])
        elif gain > LEAST_GAIN:
            heapq.heappush(heap, (-gain, place))
    return order[:count], gains[:count]
