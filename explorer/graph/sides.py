"""The sides of two-mode data, such as users and products."""

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from explorer.blocks import in_order
from explorer.graph.adjacency import row_blocks
from explorer.graph.model import Graph


def sides_of(graph: Graph) -> np.ndarray:
    """Each node's side, from 0. A graph that has no sides has only side 0.

    The sides are the values of the attribute `mode`, or of any attribute with two, where every
    node has one and no edge joins two nodes of the same.
    """
    for title in sorted(graph.attributes, key=lambda title: title != "mode"):
        column = graph.attributes[title]
        if not pa.types.is_string(column.type) or column.null_count or not graph.edge_count:
            continue
        encoded = column.dictionary_encode()
        side, count = np.array(encoded.indices, np.int32), len(encoded.dictionary)
        # A column of names has no edge within a value either.
        may_be = count == 2 or (title == "mode" and count <= max(graph.node_count // 2, 8))
        if may_be and _divides(graph, side):
            return side
    return np.zeros(graph.node_count, np.int32)


def _divides(graph: Graph, side: np.ndarray) -> bool:
    def all_cross(block: tuple[slice, slice]) -> bool:
        nodes, entries = block
        own = np.repeat(side[nodes], graph.degrees[nodes])
        return bool((own != side.take(graph.indices[entries])).all())

    return all(in_order(all_cross, row_blocks(graph.indptr)))


def apparent_sides(graph: Graph) -> np.ndarray:
    """A number for each node, such that no edge joins equal ones, whether or not an attribute
    declares them. All 0 if there are none."""
    n, (u, v) = graph.node_count, graph.edges.T
    is_target = np.zeros(n, np.int64)
    written = graph.links if graph.rows is None else graph.rows
    is_target[written.target] = 1
    candidates = [is_target]
    if (mode := graph.attributes.get("mode")) is not None:
        codes = mode.dictionary_encode(null_encoding="encode").indices
        candidates.insert(0, codes.to_numpy().astype(np.int64))
    for side in candidates:
        if (side[u] != side[v]).all():
            return side
    return _two_colours(graph)


def has_two_sides(graph: Graph) -> bool:
    return bool(graph.edge_count and _two_colours(graph).any())


def _two_colours(graph: Graph) -> np.ndarray:
    """Give each node two copies, and let each edge join unlike ones. Only a cycle of odd length
    leads from a node's one copy to its other."""
    n, adjacency = graph.node_count, graph.adjacency
    hub = graph.neighbours(int(graph.degrees.argmax()))
    if adjacency[hub[:1000]][:, hub].nnz:  # a triangle settles most graphs at once
        return np.zeros(n, np.int64)
    doubled = sp.block_array([[None, adjacency], [adjacency, None]], format="csr")
    first, second = connected_components(doubled, directed=False)[1].reshape(2, n)
    return (first < second).astype(np.int64) * (first != second).all()
