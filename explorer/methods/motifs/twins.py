"""Fans and connectors: nodes that have exactly the same neighbours.

Both rules write new glyph numbers into `glyph_of`, and return how many glyphs they made.
"""

from functools import partial

import numpy as np

from explorer.algorithms.hashing import scramble
from explorer.compiled import kernel, parallel_map, row_spans
from explorer.graph import Graph
from explorer.summaries.lists import equal_rows

_ARCS_PER_TASK = 500_000


def collapse_fans(graph: Graph, glyph_of: np.ndarray, min_leaves: int) -> int:
    leaves = np.flatnonzero(graph.degrees == 1)
    heads = graph.indices[graph.indptr[leaves]]
    _, head_of, counts = np.unique(heads, return_inverse=True, return_counts=True)
    is_head = counts >= min_leaves
    numbers = glyph_of.max(initial=-1) + np.cumsum(is_head)
    glyph_of[leaves] = np.where(is_head, numbers, -1)[head_of]
    return int(is_head.sum())


def collapse_connectors(graph: Graph, glyph_of: np.ndarray, min_spans: int) -> int:
    """Where one connector's spans anchor another, the one with more spans wins, then the larger."""
    likely = _likely_twins(graph)
    places, starts, sizes = equal_rows(graph.adjacency[likely], np.arange(len(likely)))
    nodes = likely[places]
    starts, sizes = starts[sizes >= min_spans], sizes[sizes >= min_spans]
    order = np.lexsort((nodes[starts], -graph.degrees[nodes[starts]], -sizes))
    first = int(glyph_of.max(initial=-1)) + 1
    return _take_connectors(
        graph.indptr, graph.indices, nodes, starts[order], sizes[order], glyph_of, first
    )


def _likely_twins(graph: Graph) -> np.ndarray:
    """All nodes that have the same two or more neighbours as another, and a few that have not."""
    spans = row_spans(graph.indptr, _ARCS_PER_TASK)
    keys = np.concatenate(parallel_map(partial(_row_keys, graph.indptr, graph.indices), spans))
    keys.sort()
    repeats = np.flatnonzero((keys[1:] ^ keys[:-1]) >> 32 == 0)
    is_likely = np.zeros(graph.node_count, bool)
    is_likely[keys[repeats].astype(np.uint32)] = is_likely[keys[repeats + 1].astype(np.uint32)] = 1
    return np.flatnonzero(is_likely)


@kernel
def _row_keys(indptr: np.ndarray, indices: np.ndarray, span: tuple[int, int]) -> np.ndarray:
    """For each node with two or more neighbours, a digest of them above its own 32 bits."""
    keys, count = np.empty(span[1] - span[0], np.uint64), 0
    for node in range(*span):
        digest = np.uint64(0)
        for slot in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            digest += scramble(np.uint64(indices[slot]))
        keys[count] = digest << np.uint64(32) | np.uint64(node)
        count += indptr[node + 1] - indptr[node] >= 2
    return keys[:count]


@kernel
def _take_connectors(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    glyph_of: np.ndarray,
    first_glyph: int,
) -> int:
    taken = 0
    for i in range(len(starts)):
        span = nodes[starts[i]]
        for anchor in indices[indptr[span] : indptr[span + 1]]:
            if glyph_of[anchor] >= 0:
                break
        else:
            for span in nodes[starts[i] : starts[i] + sizes[i]]:
                glyph_of[span] = first_glyph + taken
            taken += 1
    return taken
