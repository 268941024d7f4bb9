"""The original graph as a node-link drawing: the "before" of a summary."""

import numpy as np
import scipy.sparse as sp

from explorer.graph import Graph
from explorer.graph.nearby import adjacency_between
from explorer.views import naming
from explorer.views.drawing.glyphs import node_glyphs, shown_of, told_apart
from explorer.views.drawing.layout import arrange, place_labels
from explorer.views.drawing.links import strongest_pairs
from explorer.views.drawing.scene import Link, Scene

NODE_LIMIT = 500
EDGE_LIMIT = 1500
FEW_NODES = 100


def hairball_scene(graph: Graph) -> Scene:
    nodes = naming.best_known(graph, _sample(graph), NODE_LIMIT)
    pairs = edges_among(graph, nodes)
    if len(pairs) > EDGE_LIMIT:
        luck = np.random.default_rng(0).random(len(pairs))
        luck[strongest_pairs(pairs, luck, 1)] = 2  # no node loses its last edge
        pairs = pairs[np.argsort(-luck)[:EDGE_LIMIT]]
    degrees = graph.degrees[nodes]
    scale = 1.6 if len(nodes) < 120 else 1.0
    radii = scale * (2.2 + 3.5 * np.sqrt(degrees / degrees.max(initial=1)))
    glyphs = told_apart(node_glyphs(graph, nodes, radii), graph)
    links = [Link(glyphs[i].id, glyphs[j].id, "edge", 0.8) for i, j in pairs.tolist()]
    whole = len(nodes) == graph.node_count and len(links) == graph.edge_count
    caption = (
        f"{'The original graph' if whole else 'A sample of the original graph'}: "
        f"{shown_of(len(nodes), graph.node_count, 'node')} and "
        f"{shown_of(len(links), graph.edge_count, 'edge')}."
    )
    return Scene(place_labels(arrange(glyphs, links, labelled=0, evenness=0.15)), links, caption)


def edges_among(graph: Graph, nodes: np.ndarray) -> np.ndarray:
    """The edges between these nodes, as pairs of positions in `nodes`."""
    if len(nodes) > FEW_NODES:
        return np.column_stack(sp.triu(adjacency_between(graph, nodes, nodes), 1).tocoo().coords)
    order = np.argsort(nodes, kind="stable")
    rows, columns = np.nonzero(are_linked(graph, nodes, nodes[order]))
    return np.column_stack([rows, order[columns]])[rows < order[columns]]


def are_linked(graph: Graph, nodes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A block of the matrix, for a few nodes."""
    linked, others = np.zeros((len(nodes), len(others)), bool), others.astype(graph.indices.dtype)
    for row, node in enumerate(nodes.tolist()):
        if len(own := graph.neighbours(node)):
            linked[row] = own.take(own.searchsorted(others), mode="clip") == others
    return linked


def _sample(graph: Graph) -> np.ndarray:
    """The nodes that random walks meet, which stay connected as a uniform sample would not."""
    if graph.node_count <= NODE_LIMIT or not graph.edge_count:
        return np.arange(min(graph.node_count, NODE_LIMIT))
    rng = np.random.default_rng(0)
    met: set[int] = set()
    for step in range(40 * NODE_LIMIT):
        if step % 100 == 0:
            node = int(graph.indices[rng.integers(len(graph.indices))])
        met.add(node)
        if len(met) == NODE_LIMIT:
            break
        node = int(graph.neighbours(node)[rng.integers(graph.degrees[node])])
    return np.array(sorted(met))
