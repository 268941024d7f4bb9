"""The sorted CSR rows of a simple undirected graph: building them, and what is read off them."""

from collections.abc import Iterator

import numpy as np

from explorer import blocks
from explorer.blocks import between, concatenated, fill, for_each, in_order, looked_up, sort
from explorer.graph.keys import is_first
from explorer.graph.links import Links


def undirected_rows(links: Links, node_count: int) -> tuple[np.ndarray, np.ndarray]:
    """`indptr` and `indices`, from sorted links without loops.

    Only the links turned round need a long sort. Each stretch of nodes then merges the two lists.
    """
    source, target = links.source, links.target
    turned = sort(fill(np.empty(len(links), np.int64), lambda at: _packed(target[at], source[at])))
    indptr, indices = np.zeros(node_count + 1, np.int64), np.empty(2 * len(links), np.int32)

    def merged(nodes: slice) -> list[np.ndarray]:
        bounds = np.arange(nodes.start, nodes.stop + 1, dtype=np.int64) << 32
        own = slice(*source.searchsorted(np.array([nodes.start, nodes.stop], source.dtype)))
        theirs = slice(*turned.searchsorted(bounds[[0, -1]]))
        keys = np.concatenate([_packed(source[own], target[own]), turned[theirs]])
        keys.sort()
        keys = keys if (first := is_first(keys)).all() else keys[first]
        indptr[1:][nodes] = np.diff(keys.searchsorted(bounds))
        return [keys.astype(np.int32)]

    step = blocks.BLOCK
    cuts = np.concatenate([source[step::step], turned[step::step] >> 32])
    concatenated(in_order(merged, between(cuts, node_count)), indices)
    return np.cumsum(indptr, out=indptr), indices


def _packed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    keys = np.left_shift(first, 32, dtype=np.int64)
    keys |= second
    return keys


def row_blocks(indptr: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """Stretches of nodes with about a block of entries each, and those entries."""
    cuts = indptr.searchsorted(np.arange(blocks.BLOCK, indptr[-1], blocks.BLOCK))
    for nodes in between(cuts, len(indptr) - 1):
        yield nodes, slice(indptr[nodes.start], indptr[nodes.stop])


def first_places(
    values: np.ndarray, start: np.ndarray, size: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """In each sorted run of `values`, the first place that holds `wanted` or more; or its end."""
    place = start.astype(np.int64)
    if not len(place) or not len(values):
        return place
    for _ in range(min(int(size.max()).bit_length(), 4)):  # then the short runs are set aside
        half = size >> 1
        is_less = (values.take(place + half, mode="clip") < wanted) & (size > 0)
        place += is_less * (half + 1)
        size = (size - is_less) >> 1
    longer = np.flatnonzero(size)
    place[longer] = first_places(values, place[longer], size[longer], wanted[longer])
    return place


def edge_starts(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """For each node u, and one more: how many edges (a, b), a < b, have a < u."""

    def greater_neighbours(nodes: slice) -> np.ndarray:
        start, end = indptr[nodes], indptr[1:][nodes]
        return end - first_places(indices, start, end - start, np.arange(nodes.start, nodes.stop))

    starts = np.zeros(len(indptr), np.int64)
    fill(starts[1:], greater_neighbours)
    return np.cumsum(starts, out=starts)


def listed_edges(indptr: np.ndarray, indices: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Sorted rows (u, v), u < v. `starts` are the `edge_starts`."""
    edges = np.empty((starts[-1], 2), np.int32)

    def write(block: tuple[slice, slice]) -> None:
        nodes, own = block
        ends = starts[1:][nodes]
        counts = ends - starts[nodes]
        places = np.repeat(indptr[1:][nodes] - ends, counts) + np.arange(own.start, own.stop)
        edges[own, 0] = np.repeat(np.arange(nodes.start, nodes.stop, dtype=np.int32), counts)
        edges[own, 1] = indices.take(places)

    for_each(write, row_blocks(starts))
    return edges


def edges_between(
    indptr: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    ones: np.ndarray,
    others: np.ndarray,
) -> np.ndarray:
    """The number of the edge between each two nodes, or -1. `starts` are the `edge_starts`."""

    def numbers(at: slice) -> np.ndarray:
        u, v = np.minimum(ones[at], others[at]).astype(np.intp), np.maximum(ones[at], others[at])
        end, after = indptr[1:].take(u), starts[1:].take(u)
        size = after - starts.take(u)
        place = first_places(indices, end - size, size, v)
        is_there = (place < end) & (indices.take(place, mode="clip") == v)
        return np.where(is_there, after - (end - place), -1)

    return fill(np.empty(len(ones), np.int32), numbers if len(indices) else lambda _: -1)


def component_numbers(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Each node's connected component. They are numbered in the order of their first nodes.

    As in Afforest (Sutton et al., 2018), two edges of each node join most of a large component,
    whose other edges then need no look.
    """
    degrees, root = np.diff(indptr), np.arange(len(indptr) - 1, dtype=np.int32)
    if not len(indices):
        return root
    linked = root[degrees > 0]
    _join(root, linked, indices[indptr[linked]])
    _join(root, linked, indices[indptr[1:][linked] - 1])
    seen, counts = np.unique(root[linked[:: len(linked) // 1000 + 1]], return_counts=True)

    def crossing(block: tuple[slice, slice]) -> np.ndarray:
        nodes, entries = block
        outside = root[nodes] != seen[counts.argmax()]
        ones = np.repeat(root[nodes][outside], degrees[nodes][outside])
        others = root.take(indices[entries][np.repeat(outside, degrees[nodes])])
        return np.stack([ones, others])[:, ones != others]

    _join(root, *np.hstack(list(in_order(crossing, row_blocks(indptr)))))
    is_root = root == np.arange(len(root), dtype=np.int32)
    return looked_up(np.cumsum(is_root, dtype=np.int32) - 1, root, root)


def _join(root: np.ndarray, ones: np.ndarray, others: np.ndarray) -> None:
    """`root` holds the least node of each node's set. Unite the sets of these pairs."""
    while True:
        ones, others = looked_up(root, ones), looked_up(root, others)
        if not (apart := ones != others).any():
            return
        ones, others = ones[apart], others[apart]
        np.minimum.at(root, np.maximum(ones, others), np.minimum(ones, others))
        while not np.array_equal(above := looked_up(root, root), root):
            root[:] = above
