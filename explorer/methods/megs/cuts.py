"""First guesses at how to cut a group in two."""

import numpy as np

from explorer.compiled import kernel
from explorer.graph import Graph

_PRODUCTS = 30


def first_cuts(
    graph: Graph, label: np.ndarray, nodes: np.ndarray, rng: np.random.Generator
) -> tuple[list[np.ndarray], int]:
    """Masks by a hub's neighbourhood, by components, by degree and by an eigenvector; and the arcs
    within the group. `nodes` ascends."""
    degrees = graph.degrees[nodes]
    indptr, indices = _rows_within(graph.indptr, graph.indices, label, nodes, int(degrees.sum()))
    hub = int(np.diff(indptr).argmax())
    around = np.arange(len(nodes)) == hub
    around[indices[indptr[hub] : indptr[hub + 1]]] = True
    piece = _components(indptr, indices)
    cuts = [around, piece == np.bincount(piece).argmax(), degrees > degrees.mean()]
    if len(indices):
        start = rng.standard_normal(len(nodes)) / np.sqrt(np.diff(indptr).clip(1))
        cuts.append(_second_vector(indptr, indices, start) > 0)
    return cuts, len(indices)


@kernel
def _rows_within(
    indptr: np.ndarray, indices: np.ndarray, label: np.ndarray, nodes: np.ndarray, room: int
) -> tuple[np.ndarray, np.ndarray]:
    place = np.empty(len(label), np.uint32)
    for at, u in enumerate(nodes):
        place[u] = at
    starts, kept, end = np.zeros(len(nodes) + 1, np.int64), np.empty(room + 1, np.uint32), 0
    for at, u in enumerate(nodes):
        for v in indices[indptr[u] : indptr[u + 1]]:
            kept[end] = place[v]
            end += label[v] == label[u]
        starts[at + 1] = end
    return starts, kept[:end]


@kernel
def _components(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """For each node, one more than the first of its component."""
    piece, waiting = np.zeros(len(indptr) - 1, np.int64), np.empty(len(indptr), np.int64)
    for first in range(len(piece)):
        if piece[first]:
            continue
        piece[first], waiting[0], count = first + 1, first, 1
        while count:
            count -= 1
            u = waiting[count]
            for v in indices[indptr[u] : indptr[u + 1]]:
                if not piece[v]:
                    piece[v], waiting[count] = first + 1, v
                    count += 1
    return piece


@kernel
def _second_vector(indptr: np.ndarray, indices: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Of the lazy random walk, by power iteration. The first is constant, and is taken out."""
    after = np.empty(len(values))
    for _ in range(_PRODUCTS):
        mean = 0.0
        for u in range(len(values)):
            total, degree = 0.0, indptr[u + 1] - indptr[u]
            for v in indices[indptr[u] : indptr[u + 1]]:
                total += values[v]
            after[u] = (values[u] + total / max(degree, 1)) / 2
            mean += after[u] * degree
        for u in range(len(values)):
            values[u] = after[u] - (indptr[u + 1] > indptr[u]) * mean / len(indices)
    return values
