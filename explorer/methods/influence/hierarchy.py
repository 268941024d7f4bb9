"""A hierarchy of communities, by recursive spectral bisection."""

from __future__ import annotations

import heapq

import numpy as np
import scipy.sparse as sp

from explorer.progress import Progress

ITERATIONS = 100
LEAST_SIDE = 0.2
"""Exact halves would cut through a community whenever there is an odd number of them."""


def bisect_recursively(
    adjacency: sp.csr_array, leaves: int, rng: np.random.Generator, progress: Progress
) -> np.ndarray:
    """Each node's leaf. The largest is split next; the children of t are 2t and 2t + 1."""
    leaf = np.ones(adjacency.shape[0], np.int64)
    heap = [(-len(leaf), 1)]
    while len(heap) < min(leaves, len(leaf)):
        progress(len(heap) / leaves, "Splitting the graph into communities")
        parent = heapq.heappop(heap)[1]
        nodes = np.flatnonzero(leaf == parent)
        second = _bisect(adjacency[nodes][:, nodes], rng)
        leaf[nodes] = 2 * parent + second
        heapq.heappush(heap, (-int((~second).sum()), 2 * parent))
        heapq.heappush(heap, (-int(second.sum()), 2 * parent + 1))
    return leaf


def _bisect(adjacency: sp.csr_array, rng: np.random.Generator) -> np.ndarray:
    """A mask of one side: the least normalised cut along the second eigenvector."""
    n, degree = adjacency.shape[0], adjacency.sum(axis=1)
    # A faint link between all pairs keeps stray nodes and small components from taking over.
    faint = degree.mean() / 4 + 0.1
    weight = degree + faint
    vector = rng.standard_normal(n)
    for _ in range(ITERATIONS):
        vector = (adjacency @ vector + faint * vector.mean()) / weight + 0.6 * vector
        vector -= (vector * weight).sum() / weight.sum()
        vector /= np.abs(vector).max() or 1
    order = np.argsort(vector, kind="stable")
    earlier = sp.tril(adjacency[order][:, order]).sum(axis=1)
    cut, volume = np.cumsum(degree[order] - 2 * earlier), np.cumsum(weight[order])
    least = max(int(LEAST_SIDE * n), 1)
    sizes = np.arange(least, n - least + 1)
    cut = cut[sizes - 1] + faint * sizes * (n - sizes) / n
    score = cut / (volume[sizes - 1] * (volume[-1] - volume[sizes - 1]))
    side = np.argsort(order) >= sizes[score.argmin()]
    # A node near the cut goes where more of its links are than the sides' volumes would predict.
    pull = adjacency @ side - degree * weight[side].sum() / weight.sum()
    moved = np.where(pull == 0, side, pull > 0)
    return (
        moved
        if least <= moved.sum() <= n - least and _cut(adjacency, moved) < _cut(adjacency, side)
        else side
    )


def _cut(adjacency: sp.csr_array, side: np.ndarray) -> float:
    return float((adjacency @ side)[~side].sum())
