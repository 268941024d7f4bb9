"""The sides of two-mode data, such as users and products."""

import numpy as np
import pyarrow as pa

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
