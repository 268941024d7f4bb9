"""Fans and connectors: nodes that have exactly the same neighbours.

Both rules write new glyph numbers into `glyph_of`, and return how many glyphs they made.
"""

import numpy as np

from explorer.compiled import kernel
from explorer.graph import Graph
from explorer.summaries.lists import equal_rows


def collapse_fans(graph: Graph, glyph_of: np.ndarray, min_leaves: int) -> int:
    leaves = np.flatnonzero(graph.degrees == 1)
    heads = graph.indices[graph.indptr[leaves]]
    is_head = np.bincount(heads, minlength=graph.node_count) >= min_leaves
    numbers = glyph_of.max(initial=-1) + np.cumsum(is_head)
    glyph_of[leaves] = np.where(is_head, numbers, -1)[heads]
    return int(is_head.sum())


def collapse_connectors(graph: Graph, glyph_of: np.ndarray, min_spans: int) -> int:
    """Where one connector's spans anchor another, the one with more spans wins, then the larger."""
    nodes, starts, sizes = equal_rows(graph.adjacency, np.flatnonzero(graph.degrees >= 2))
    starts, sizes = starts[sizes >= min_spans], sizes[sizes >= min_spans]
    order = np.lexsort((nodes[starts], -graph.degrees[nodes[starts]], -sizes))
    first = int(glyph_of.max(initial=-1)) + 1
    return _take_connectors(
        graph.indptr, graph.indices, nodes, starts[order], sizes[order], glyph_of, first
    )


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
