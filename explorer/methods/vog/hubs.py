"""Taking a graph apart from its hubs down."""

import numpy as np

from explorer.compiled import kernel
from explorer.summaries.items import Items, Kind
from explorer.summaries.lists import Rows, ranges


def peel_hubs(rows: Rows) -> tuple[np.ndarray, Rows]:
    """The nodes in order of removal, and the neighbours that each still had when it went."""
    order = _hub_order(*rows)
    turn = np.empty(len(order), np.int32)
    turn[order] = np.arange(len(order))
    return order, rows.only(rows.of_row(turn) < turn[rows.indices])


def stars_of(hubs: np.ndarray, spokes: Rows) -> Items:
    """A star for each of these hubs, on its row."""
    counts = spokes.lengths[hubs]
    members = spokes.indices[ranges(spokes.indptr[hubs], counts)]
    members = np.insert(members, np.cumsum(counts) - counts, hubs)
    return Items.packed(np.full(len(hubs), Kind.STAR), np.ones_like(counts), counts + 1, members)


@kernel
def _hub_order(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """The nodes in the order of removal, if the one with most neighbours left always goes next."""
    n = len(indptr) - 1
    degree = np.empty(n, np.int64)
    # A stack of nodes for each degree. A node moves down only when it comes up for removal.
    top = np.zeros(n + 1, np.int64)
    below = np.empty(n, np.int64)
    for node in range(n - 1, -1, -1):
        degree[node] = indptr[node + 1] - indptr[node]
        below[node], top[degree[node]] = top[degree[node]], node + 1
    order = np.empty(n, np.int64)
    removed = 0
    for level in range(n, -1, -1):
        while top[level]:
            node = top[level] - 1
            top[level] = below[node]
            if degree[node] < level:
                below[node], top[degree[node]] = top[degree[node]], node + 1
                continue
            order[removed] = node
            removed += 1
            for slot in range(indptr[node], indptr[node + 1]):
                degree[indices[slot]] -= 1
    return order
