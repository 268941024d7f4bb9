"""Hyperbolic communities: a dense core with a thinning fringe. Their price, and HyCoM's search.

With the members ranked 1..s by inner degree, the community's *area* is the pairs with i·j <= θ.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.algorithms.grouping import members_by_group
from explorer.compiled import int64, kernel
from explorer.graph import Graph
from explorer.graph.index import ranges
from explorer.progress import Progress, silent
from explorer.summaries.codes import universal
from explorer.summaries.items import Items, Kind
from explorer.summaries.lists import Rows, cells_among
from explorer.summaries.structures.codes import NEAR_CLIQUE, naming_bits, pattern_bits

_THETA_STEP = 1.1
_LEAST_NODES = 4
_SEEDS_PER_STEP = 500
_MOST_ARCS_READ = 600_000_000
_CHANGES = (-0.25, -0.06, 0.0, 0.06, 0.25, 0.5, 1.0)
"""The shares by which a community tries to shrink or grow in one step."""


class LiveGraph(NamedTuple):
    """The graph, with the arcs that are not yet deleted."""

    indptr: np.ndarray
    indices: np.ndarray
    tails: np.ndarray
    alive: np.ndarray
    places: np.ndarray
    """Scratch, all -1."""
    links: np.ndarray
    """Scratch, all 0."""
    work: np.ndarray
    """One number: the arcs read."""


def _live_graph(graph: Graph) -> LiveGraph:
    n = graph.node_count
    tails = np.repeat(np.arange(n, dtype=np.int32), graph.degrees)
    scratch = np.full(n, -1, np.int32), np.zeros(n, np.int32), np.zeros(1, np.int64)
    return LiveGraph(graph.indptr, graph.indices, tails, np.ones(len(tails), bool), *scratch)


def hyperbolic_shapes(
    graph: Graph, node_sets: Rows, min_density: float
) -> tuple[Items, np.ndarray, np.ndarray]:
    """The sets that are cheaper as hyperbolic communities than as near-cliques, with their members
    in rank order; their θ; and their bits, which cover the pairs outside the area too."""
    starts, members = node_sets.indptr.astype(np.int64), node_sets.indices.astype(np.int32)
    thetas, bits = np.zeros(len(starts) - 1, np.int64), np.zeros(len(starts) - 1)
    _price_sets(_live_graph(graph), starts, members, float(min_density), thetas, bits)
    kept = np.flatnonzero(thetas)
    sizes = node_sets.lengths[kept]
    kinds = np.full(len(kept), Kind.HYPERBOLIC)
    return (
        Items.packed(kinds, sizes, sizes, members[ranges(starts[kept], sizes)]),
        thetas[kept],
        bits[kept],
    )


def hycom(graph: Graph, progress: Progress = silent) -> tuple[Rows, bool]:
    """Communities grown from edges at the best-linked nodes first, and whether the budget ended."""
    live, n = _live_graph(graph), graph.node_count
    edge_bits = pattern_bits(n * (n - 1) // 2, graph.edge_count) / graph.edge_count
    seeds = np.argsort(-graph.degrees, kind="stable")[: np.count_nonzero(graph.degrees >= 3)]
    found = []
    for done, seed in enumerate(seeds.tolist()):
        if done % _SEEDS_PER_STEP == 0:
            progress(done / len(seeds), "Growing hyperbolic communities")
        while len(nodes := _grow(live, seed, edge_bits)):
            found.append(nodes)
        if live.work[0] > _MOST_ARCS_READ:
            return Rows.of(found), True
    return Rows.of(found), False


@kernel
def area(size: int, theta: int) -> int:
    cells, i = 0, 1
    while i < size and i * (i + 1) <= theta:
        cells += min(size, theta // i) - i
        i += 1
    return cells


@kernel
def hyperbolic_bits(n: int, size: int, theta: int, inside: int) -> float:
    """To name the members in order and θ, and to say which pairs in the area are edges."""
    in_order = (math.lgamma(n + 1.0) - math.lgamma(n - size + 1.0)) / math.log(2.0)
    return universal(size) + in_order + universal(theta) + pattern_bits(area(size, theta), inside)


@kernel
def _descending(values: np.ndarray) -> np.ndarray:
    top, keys = 0, np.empty(len(values), np.int32)
    for value in values:
        top = max(top, value)
    for at in range(len(values)):
        keys[at] = top - values[at]
    return members_by_group(keys, top + 1)[1]


@kernel
def _pairs_among(live: LiveGraph, nodes: np.ndarray) -> np.ndarray:
    """The live edges among these nodes, as rows of two places, the greater second."""
    found = cells_among(live.indptr, live.indices, live.places, nodes, len(nodes))
    for place in range(len(nodes)):
        live.places[nodes[place]] = place
    pairs, count = np.empty((len(found), 2), np.int64), 0
    for cell in found:
        i, j = (live.places[live.tails[cell >> 1]], live.places[live.indices[cell >> 1]])
        pairs[count, 0], pairs[count, 1] = i, j
        count += i < j and live.alive[cell >> 1]
    for node in nodes:
        live.places[node] = -1
    return pairs[:count]


@kernel
def _fit(
    pairs: np.ndarray, size: int, n: int, min_density: float, edge_bits: float
) -> tuple[float, int, int, np.ndarray]:
    """The least bits of the first `size` places, their θ, their edges, and their order by rank.

    An edge outside the area costs `edge_bits`; if that is 0, those pairs get a code of their own.
    """
    degree, rank = np.zeros(size, np.int32), np.empty(size, np.int64)
    for at in range(len(pairs)):
        if pairs[at, 1] < size:
            degree[pairs[at, 0]] += 1
            degree[pairs[at, 1]] += 1
    order = _descending(degree)
    for place in range(size):
        rank[order[place]] = place + 1
    # θ runs from s, which reaches every member, through s × step^t.
    per_step = 1 / math.log(_THETA_STEP)
    entering, edges = np.zeros(int(math.log(size) * per_step) + 2, np.int64), 0
    for at in range(len(pairs)):
        if pairs[at, 1] < size:
            product = rank[pairs[at, 0]] * rank[pairs[at, 1]]
            entering[max(math.ceil(math.log(product / size) * per_step), 0)] += 1
            edges += 1
    best, best_theta, inside = np.inf, 0, 0
    for step in range(len(entering)):
        theta = int(size * _THETA_STEP**step)
        inside += entering[step]
        cells = area(size, theta)
        if entering[step] and inside >= min_density * cells:
            bits = hyperbolic_bits(n, size, theta, inside) + edge_bits * (edges - inside)
            if edge_bits == 0:
                bits += pattern_bits(size * (size - 1) // 2 - cells, edges - inside)
            if bits < best:
                best, best_theta = bits, theta
    return best, best_theta, edges, order


@kernel
def _price_sets(
    live: LiveGraph,
    starts: np.ndarray,
    members: np.ndarray,
    min_density: float,
    thetas: np.ndarray,
    bits: np.ndarray,
) -> None:
    n = len(live.places)
    for item in range(len(thetas)):
        nodes = members[starts[item] : starts[item + 1]].copy()
        size = len(nodes)
        if size < _LEAST_NODES:
            continue
        bits[item], theta, edges, order = _fit(_pairs_among(live, nodes), size, n, min_density, 0.0)
        flat = naming_bits(int64(NEAR_CLIQUE), size, int64(0), n)
        # With no edge to spare, it would be a mere star.
        if bits[item] < flat + pattern_bits(size * (size - 1) // 2, edges) and edges > size:
            thetas[item] = theta
            for at in range(size):
                members[starts[item] + at] = nodes[order[at]]


@kernel
def _best_linked(live: LiveGraph, nodes: np.ndarray, most: int) -> np.ndarray:
    """Of the members and their neighbours, those with most live edges to members."""
    indptr, indices, links = live.indptr, live.indices, live.links
    arcs = len(nodes)
    for u in nodes:
        arcs += indptr[u + 1] - indptr[u]
    live.work[0] += arcs
    near, count = np.empty(arcs + 1, np.int32), 0
    for u in nodes:  # a member has no edge to itself, so it starts one ahead
        near[count], links[u] = u, 1
        count += 1
    for u in nodes:
        for at in range(indptr[u], indptr[u + 1]):
            if live.alive[at]:
                near[count] = indices[at]
                count += links[indices[at]] == 0
                links[indices[at]] += 1
    votes = np.empty(count, np.int32)
    for at in range(count):
        votes[at], links[near[at]] = links[near[at]], 0
    chosen = _descending(votes)[:most].copy()
    for at in range(len(chosen)):
        chosen[at] = near[chosen[at]]
    return chosen


@kernel
def _grow(live: LiveGraph, seed: int, edge_bits: float) -> np.ndarray:
    """A community from the seed's edge to its best-linked neighbour, whose edges are then deleted.

    It is empty if it would save nothing.
    """
    indptr, indices, n = live.indptr, live.indices, len(live.places)
    nodes, most, left = np.full(2, seed, np.int32), 0, 0
    for at in range(indptr[seed], indptr[seed + 1]):
        degree = indptr[indices[at] + 1] - indptr[indices[at]]
        left += live.alive[at]
        if live.alive[at] and degree > most:
            nodes[1], most = indices[at], degree
    if left < _LEAST_NODES - 1:
        return nodes[:0]
    saved, improved = -np.inf, True
    while improved:
        size, improved = len(nodes), False
        pool = _best_linked(live, nodes, 2 * size + 4)
        pairs, tried = _pairs_among(live, pool), 0
        live.work[0] += len(_CHANGES) * len(pairs)
        for change in _CHANGES:
            count = min(size + math.floor(change * (size + 4)), len(pool))
            if count > max(tried, 2):
                bits, _, edges, _ = _fit(pairs, count, n, 0.5, edge_bits)
                tried = count
                if edges * edge_bits - bits > saved + 1e-9:
                    nodes, saved, improved = pool[:count], edges * edge_bits - bits, True
    if saved <= 0:
        return nodes[:0]
    for cell in cells_among(indptr, indices, live.places, nodes, len(nodes)):
        live.alive[cell >> 1] = False
    return nodes
