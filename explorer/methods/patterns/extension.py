"""Growing every instance of a pattern by one link, in each possible way."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.compiled import kernel


class Steps(NamedTuple):
    """The steps from node v are `starts[v]:starts[v + 1]`."""

    starts: np.ndarray
    head: np.ndarray
    move: np.ndarray
    """Below `move_count`."""
    sort: np.ndarray
    """The move together with the head's label, below `sort_count`."""
    move_count: int
    sort_count: int


@kernel
def extend(steps: Steps, instances: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows (instance, step, whether it is in a node-disjoint set), grouped by the way of growing.

    Returns the rows, where each way's begin, and the size of each way's disjoint set. From the
    pattern's node a, way `a · width + sort` adds a node, and `a · width + sort_count +
    b · move_count + move` links to its node b > a.
    """
    size = instances.shape[1]
    width = steps.sort_count + size * steps.move_count
    bounds = np.zeros(size * width + 2, np.int64)
    place = np.zeros(len(steps.starts), np.int64)
    rows = np.zeros((0, 3), np.int32)
    for filling in range(2):  # a counting sort: count, then fill
        for i in range(len(instances)):
            for a in range(size):
                place[instances[i, a]] = a + 1
            for a in range(size):
                for step in range(steps.starts[instances[i, a]], steps.starts[instances[i, a] + 1]):
                    b, way = place[steps.head[step]] - 1, a * width + steps.sort[step]
                    if b > a:
                        way = a * width + steps.sort_count + b * steps.move_count + steps.move[step]
                    elif b >= 0:
                        continue
                    if filling:
                        rows[bounds[way + 1], 0], rows[bounds[way + 1], 1] = i, step
                    bounds[way + 2 - filling] += 1
            for a in range(size):
                place[instances[i, a]] = 0
        if not filling:
            for way in range(1, len(bounds)):
                bounds[way] += bounds[way - 1]
            rows = np.zeros((bounds[-1], 3), np.int32)
    return rows, bounds, _pack(rows, bounds, instances, steps.head, place)


@kernel
def _pack(
    rows: np.ndarray, bounds: np.ndarray, instances: np.ndarray, head: np.ndarray, used: np.ndarray
) -> np.ndarray:
    """For each way, mark greedily the rows that share no node, and count them."""
    counts = np.zeros(len(bounds) - 2, np.int64)
    for way in range(len(counts)):
        blocked = -1
        for row in range(bounds[way], bounds[way + 1]):
            i = rows[row, 0]
            if i == blocked or used[head[rows[row, 1]]] == way + 1:
                continue
            blocked, free = i, True
            for a in range(instances.shape[1]):
                free &= used[instances[i, a]] != way + 1
            if free:
                for a in range(instances.shape[1]):
                    used[instances[i, a]] = way + 1
                used[head[rows[row, 1]]] = way + 1
                rows[row, 2] = 1
                counts[way] += 1
    return counts
