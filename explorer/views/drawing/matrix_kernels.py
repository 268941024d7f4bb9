"""The passes over all members and all edges that the matrix needs."""

import numpy as np

from explorer.compiled import kernel


def compile_kernels() -> None:
    starts, nodes, side = np.zeros(1, np.int64), np.zeros(0, np.int32), (0, 0, 1)
    first_places(starts, nodes, starts[:0], 0)
    count_pixels((starts, nodes), nodes, (0, 0), side, side, np.zeros((0, 0), np.uint32))


@kernel
def first_places(
    starts: np.ndarray, members: np.ndarray, turns: np.ndarray, node_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The members of the items in `turns`, each when it first comes up; and the item of each."""
    is_placed = np.zeros(node_count, np.bool_)
    nodes, homes, count = np.empty(node_count, np.int32), np.empty(node_count, np.int32), 0
    for item in turns:
        for node in members[starts[item] : starts[item + 1]]:
            if not is_placed[node]:
                is_placed[node], nodes[count], homes[count] = True, node, item
                count += 1
    return nodes[:count], homes[:count]


@kernel
def count_pixels(
    lists: tuple, place: np.ndarray, nodes: tuple, down: tuple, across: tuple, counts: np.ndarray
) -> None:
    """Add the edges of a range of nodes. A side of the window is (start, end, places a pixel)."""
    (indptr, indices), (top, bottom, y_step), (left, right, x_step) = lists, down, across
    for node in range(nodes[0], nodes[1]):
        if top <= place[node] < bottom:
            row = (place[node] - top) // y_step
            for at in range(indptr[node], indptr[node + 1]):
                x = place[indices[at]]
                if left <= x < right:
                    counts[row, np.uint32(x - left) // np.uint32(x_step)] += 1
