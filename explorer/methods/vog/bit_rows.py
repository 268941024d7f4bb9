"""A dense graph as a matrix of bits, in which the edges among many nodes are counted at once."""

import numpy as np

from explorer.algorithms.bits import bit_count
from explorer.compiled import inline_kernel, kernel
from explorer.graph import Graph


def bit_rows(graph: Graph, is_wanted: bool) -> np.ndarray:
    """It is empty unless it is wanted, and has fewer words than the graph has edges."""
    n = graph.node_count
    words = n // 64 + 1
    bits = np.zeros((n if is_wanted and n * words < graph.edge_count else 0, words), np.uint64)
    _set_bits(graph.indptr, graph.indices, bits)
    return bits


@inline_kernel
def _add(row: np.ndarray, nodes: np.ndarray) -> None:
    for node in nodes:
        row[node >> 6] |= np.uint64(1) << np.uint64(node & 63)


@kernel
def _set_bits(indptr: np.ndarray, indices: np.ndarray, bits: np.ndarray) -> None:
    for node in range(len(bits)):
        _add(bits[node], indices[indptr[node] : indptr[node + 1]])


@kernel
def inner_row_starts(bits: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Where the rows of the graph among these nodes would start."""
    among, starts = np.zeros(bits.shape[1], np.uint64), np.zeros(len(nodes) + 1, np.int64)
    _add(among, nodes)
    for place, node in enumerate(nodes):
        degree = 0
        for word in range(len(among)):
            degree += bit_count(bits[node, word] & among[word])
        starts[place + 1] = starts[place] + degree
    return starts
