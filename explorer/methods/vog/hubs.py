"""Taking a graph apart from its hubs down."""

import numpy as np

from explorer.algorithms.prefetch import prefetch
from explorer.compiled import inline_kernel, int64, kernel
from explorer.graph.index import ranges
from explorer.summaries.items import Items, Kind
from explorer.summaries.lists import Rows

_PAGE = 64


def peel_hubs(rows: Rows) -> tuple[np.ndarray, Rows]:
    """The nodes in order of removal, and the neighbours that each still had when it went."""
    order, _ = hub_order(rows, 0)
    return order, spokes_of(rows, order, np.arange(len(order)))


def spokes_of(rows: Rows, order: np.ndarray, hubs: np.ndarray) -> Rows:
    """For each of these hubs, its neighbours that do not come before it in `order`."""
    turn = np.full(len(rows.indptr) - 1, len(order), np.int32)
    turn[order] = np.arange(len(order))
    return Rows(*_later_neighbours(*rows, turn, hubs))


def stars_of(hubs: np.ndarray, spokes: Rows, rows: np.ndarray) -> Items:
    """A star for each of these hubs, on the row of `spokes` that `rows` gives for it."""
    counts = spokes.indptr[rows + 1] - spokes.indptr[rows]
    members = spokes.indices[ranges(spokes.indptr[rows], counts)]
    members = np.insert(members, np.cumsum(counts) - counts, hubs)
    return Items.packed(np.full(len(hubs), Kind.STAR), np.ones_like(counts), counts + 1, members)


@kernel
def _later_neighbours(
    indptr: np.ndarray, indices: np.ndarray, turn: np.ndarray, hubs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    starts, spokes = np.zeros(len(hubs) + 1, np.int64), np.empty(len(indices) // 2 + 1, np.int32)
    count = 0
    for at, hub in enumerate(hubs):
        for other in indices[indptr[hub] : indptr[hub + 1]]:
            spokes[count] = other
            count += turn[np.uint32(other)] > turn[hub]
        starts[at + 1] = count
    return starts, spokes[:count]


@inline_kernel
def _push(pages: np.ndarray, top: np.ndarray, free: int, level: int, node: int) -> int:
    """Put a node on a level's stack. Returns the first page that is still free.

    A stack is a chain of pages. A page starts with where the page below it ends, or, while it is
    free, with the start of the next free page. `top` is where a stack ends, and 0 if it is empty.
    """
    if top[level] % _PAGE == 0:
        page, free = free, pages[free]
        pages[page], top[level] = top[level], page + 1
    pages[top[level]] = node
    top[level] += 1
    return free


def hub_order(rows: Rows, least: int) -> tuple[np.ndarray, np.ndarray]:
    """Always remove the node with most neighbours left, while it has at least so many.

    Returns the nodes in order, and how many each had.
    """
    degree = rows.lengths.astype(np.int32)
    return _hub_order(*rows, degree, int(degree.max(initial=0)), least)


@kernel
def _hub_order(
    indptr: np.ndarray, indices: np.ndarray, degree: np.ndarray, most: int, least: int
) -> tuple[np.ndarray, np.ndarray]:
    n = len(degree)
    # A stack of nodes for each degree. A node moves down only when it comes up for removal.
    page_count = n // (_PAGE - 1) + int(np.sqrt(2 * len(indices))) + 4
    top, pages, free = np.zeros(most + 1, np.int64), np.empty(page_count * _PAGE, np.int32), 0
    for page in range(0, len(pages), _PAGE):
        pages[page] = page + _PAGE
    for node in range(n - 1, -1, -1):
        if degree[node] >= least:
            free = _push(pages, top, free, int64(degree[node]), node)
    order, counts = np.empty(n, np.int64), np.empty(n, np.int64)
    removed = 0
    for level in range(most, least - 1, -1):
        while top[level]:
            end = top[level]
            page = (end - 1) // _PAGE * _PAGE
            for at in range(page + 1, end):
                prefetch(degree, pages[at])
                prefetch(indptr, pages[at])
            for at in range(page + 1, end):
                if degree[pages[at]] == level:
                    prefetch(indices, indptr[pages[at]])
                    prefetch(indices, indptr[pages[at] + 1] - 1)
            for at in range(end - 1, page, -1):
                node = int64(pages[at])
                if degree[node] == level:
                    order[removed], counts[removed] = node, level
                    removed += 1
                    for slot in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                        degree[np.uint32(indices[slot])] -= 1
                elif degree[node] >= least:
                    free = _push(pages, top, free, int64(degree[node]), node)
            top[level], pages[page], free = pages[page], free, page
    return order[:removed], counts[:removed]
