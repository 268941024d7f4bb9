"""Nodes with the same ancestors and the same descendants.

In the transitive reduction of the graph of strong components, those are the nodes on no cycle that
have the same parents and the same children. A component with a cycle is a class by itself.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from explorer.algorithms.grouping import compacted
from explorer.compiled import kernel, map_on_threads, thread_count
from explorer.errors import UserError
from explorer.progress import Progress
from explorer.summaries.directed import matrix_of, pairs_of
from explorer.summaries.lists import equal_rows

WORDS = 16
"""The length of a set of descendants in one pass, which bounds the memory."""
_MOST_THREADS = 4
"""Each has such a set for every component."""
MOST_WORK = 10**12
"""The components and the links between them, times the components with several parents."""


def reachability_classes(matrix: sp.csr_array, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Each node's class, and pairs of nodes whose classes the smaller graph must link."""
    if not matrix.nnz:
        return np.zeros(matrix.shape[0], np.int64), pairs_of(matrix)
    count, component = connected_components(matrix, connection="strong")
    source, target = component[pairs_of(matrix)].T
    between = source != target
    # Only the components with a link take room in each pass.
    ends = np.append(source[between], target[between])
    linked, (tails, heads) = np.flatnonzero(np.bincount(ends)), compacted(ends).reshape(2, -1)
    needed = linked[_reduction(matrix_of(tails, heads, len(linked)), progress)]
    _, first, sizes = np.unique(component, return_index=True, return_counts=True)
    reduced = matrix_of(needed[:, 0], needed[:, 1], count)
    relatives = sp.hstack([reduced, reduced.T.tocsr()], format="csr")
    alike, starts, lengths = equal_rows(relatives, np.flatnonzero(sizes == 1))
    classes = np.arange(count)
    classes[alike] = np.repeat(alike[starts], lengths)
    return classes[component], first[needed]


def _reduction(acyclic: sp.csr_array, progress: Progress) -> np.ndarray:
    """The arcs that no longer path implies."""
    count, indptr = acyclic.shape[0], acyclic.indptr.astype(np.int64)
    children = acyclic.indices.astype(np.int64)
    parents = np.bincount(children, minlength=count)
    pairs = pairs_of(acyclic)
    # Only an arc into a node with several parents, one of which has its own, can be implied.
    is_join = (parents > 1) & (np.bincount(children, parents[pairs[:, 0]], count) > 0)
    joins = int(np.count_nonzero(is_join))
    if (count + len(children)) * joins > MOST_WORK:
        raise UserError(
            f"With its cycles contracted, this graph has {len(children):,} links and {joins:,} "
            "nodes that several point to. That is too many for reachability: narrow it first."
        )
    # Numbered parents first, the rows stream from memory, and a pass ends at its last join.
    order = _parents_first(indptr, children, parents.copy())
    tails, heads = np.argsort(order)[pairs].T
    ordered = matrix_of(tails, heads, count)
    rows = ordered.indptr.astype(np.uint64), ordered.indices.astype(np.uint32)
    places, implied = np.flatnonzero(is_join[order]), np.zeros(len(children), bool)
    bit = np.full(count, -1, np.int32)
    bit[places] = np.arange(joins)
    below = np.empty((min(thread_count(), _MOST_THREADS), count, WORDS), np.int64)

    def mark(thread: int, first: int) -> None:
        if not thread:
            progress(first / joins, "Removing implied links")
        last = int(places[first : first + 64 * WORDS][-1])
        _mark_implied(*rows, last, bit, first, below[thread], implied)

    map_on_threads(mark, range(0, joins, 64 * WORDS), len(below))
    return order[pairs_of(ordered)[~implied]]


@kernel
def _parents_first(indptr: np.ndarray, children: np.ndarray, waiting: np.ndarray) -> np.ndarray:
    order, end = np.empty(len(waiting), np.int64), 0
    for node in range(len(waiting)):
        if waiting[node] == 0:
            order[end] = node
            end += 1
    for at in range(len(order)):
        for arc in range(indptr[order[at]], indptr[order[at] + 1]):
            waiting[children[arc]] -= 1
            if waiting[children[arc]] == 0:
                order[end] = children[arc]
                end += 1
    return order


@kernel
def _mark_implied(
    indptr: np.ndarray,
    children: np.ndarray,
    last: int,
    bit: np.ndarray,
    first: int,
    below: np.ndarray,
    implied: np.ndarray,
) -> None:
    """Of the arcs into the nodes whose bit is from `first` on, as far as the node `last`."""
    has_any, own = np.zeros(last + 1, np.bool_), np.zeros(below.shape[1], np.int64)
    for node in range(last, -1, -1):
        # A child that another leads to comes after that one.
        for arc in range(indptr[node], indptr[node + 1]):
            child = children[arc]
            if child > last:
                break
            place = bit[child] - first
            if place >= 0:
                implied[arc] = (own[place >> 6] >> (place & 63)) & 1 == 1
                own[place >> 6] |= 1 << (place & 63)
                has_any[node] = True
            if has_any[child]:
                has_any[node] = True
                for word in range(WORDS):
                    own[word] |= below[child, word]
        if has_any[node]:
            for word in range(WORDS):
                below[node, word], own[word] = own[word], 0
