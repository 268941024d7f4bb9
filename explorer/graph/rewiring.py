"""A random copy of a graph that keeps only its degrees and its sides."""

from dataclasses import replace

import numpy as np

from explorer.graph.keys import unordered_keys
from explorer.graph.links import Links
from explorer.graph.model import Graph, build_graph
from explorer.graph.sides import apparent_sides
from explorer.progress import Progress, silent

ROUNDS = 20
"""Each offers every edge one swap."""


def rewired(graph: Graph, seed: int = 0, progress: Progress = silent) -> Graph:
    """Pairs of edges swap ends at random, unless that would make a loop or repeat an edge.

    Only like edges swap: those between the same sides and, in a directed graph, those that run the
    same way. So each node also keeps its links in and out. Weights and types stay with the links.
    """
    rng, n, links = np.random.default_rng(seed), graph.node_count, graph.links
    side = apparent_sides(graph)
    u, v = graph.edges.T.copy()
    ways = np.zeros((2, graph.edge_count), bool)
    ways[(links.source > links.target).astype(int), graph.edge_of_link] = True
    one_way = (ways[0] != ways[1]) & (graph.direction == "directed")
    turned = np.where(one_way, ways[1], side[u] > side[v])
    u[turned], v[turned] = v[turned], u[turned]
    leaves_first = links.source == u[graph.edge_of_link]
    sort = (side[u] * (side.max(initial=0) + 1) + side[v]) * 2 + one_way
    has_like_ends = ~one_way & (side[u] == side[v])
    for done in range(ROUNDS):
        progress(done / ROUNDS, "Rewiring the graph at random")
        turned = has_like_ends & (rng.random(len(u)) < 0.5)
        u[turned], v[turned] = v[turned], u[turned]
        _swap(u, v, sort, n, rng)
    first, second = u[graph.edge_of_link], v[graph.edge_of_link]
    source, target = np.where(leaves_first, [first, second], [second, first])
    moved: Links = replace(links, source=source, target=target)
    return build_graph(
        graph.name, graph.ids, moved, graph.direction, graph.labels, graph.attributes, graph.actions
    )


def _swap(u: np.ndarray, v: np.ndarray, sort: np.ndarray, n: int, rng: np.random.Generator) -> None:
    order = rng.permutation(len(u))
    order = order[np.argsort(sort[order], kind="stable")]
    pairs = order[: len(order) // 2 * 2].reshape(-1, 2)
    a, b = pairs[sort[pairs[:, 0]] == sort[pairs[:, 1]]].T
    keys = unordered_keys(np.concatenate([u[a], u[b], u]), np.concatenate([v[b], v[a], v]), n)
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_new = (counts[which[: 2 * len(a)]] == 1).reshape(2, -1).all(0)
    allowed = is_new & (u[a] != v[b]) & (u[b] != v[a])
    a, b = a[allowed], b[allowed]
    v[a], v[b] = v[b], v[a]
