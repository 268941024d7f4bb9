"""From a compressed graph to its summary, with queries put to it and to the original."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from explorer.compiled import parallel_map
from explorer.graph import Graph
from explorer.methods.unlinked import with_stand_ins
from explorer.summaries.added import AddedNodeSummary
from explorer.summaries.added.compressed import CompressedGraph
from explorer.summaries.contract import Exhibit
from explorer.summaries.directed import matrix_of
from explorer.summaries.items import Items, Kind

LISTED = 5
HUBS_IN_A_QUERY = 3


def added_node_summary(
    graph: Graph, matrix: sp.csr_array, arcs: np.ndarray, saved: np.ndarray, **options: Any
) -> AddedNodeSummary:
    """`arcs` store `matrix`, with added nodes that saved this many arcs each."""
    n, order = graph.node_count, np.argsort(-saved, kind="stable")
    arcs = np.append(np.arange(n), n + np.argsort(order)).astype(np.int32)[arcs]
    compressed = CompressedGraph(n, matrix_of(arcs[:, 0], arcs[:, 1], n + len(saved)))
    original = CompressedGraph(n, matrix)
    sources, targets = compressed.reach(backwards=True), compressed.reach()
    both = sp.hstack([sources, targets], format="csr")
    starts, source_counts = both.indptr.astype(np.int64), np.diff(sources.indptr)
    items = Items(
        np.full(len(saved), Kind.ADDED_NODE, np.uint8),
        starts,
        starts[:-1] + source_counts,
        (both.indices % max(n, 1)).astype(np.int32),
    )
    direct = int(np.count_nonzero((arcs[:, 0] < n) & (arcs[:, 1] < n)))
    ranks = parallel_map(_pagerank, [compressed, original])
    unstored = graph.links.weight is not None or graph.links.type is not None
    return AddedNodeSummary(
        graph=graph,
        items=items,
        arcs=arcs,
        columns={
            "sources": source_counts,
            "targets": np.diff(targets.indptr),
            "arcs_saved": saved[order],
        },
        metrics={
            "arc_ratio": len(arcs) / matrix.nnz if matrix.nnz else 1.0,
            "arcs_before": matrix.nnz,
            "arcs_after": len(arcs),
            "added_nodes": len(saved),
            "routed_share": (matrix.nnz - direct) / max(matrix.nnz, 1),
            "pagerank_difference": float(np.abs(ranks[0] - ranks[1]).max(initial=0)),
        },
        notes=("Links and their directions are stored; their weights and types are not.",)
        * unstored,
        exhibits=(_stars(graph, items, compressed, original), _pageranks(graph, *ranks))
        if len(saved)
        else (),
        options=options,
    )


def _pagerank(graph: CompressedGraph) -> np.ndarray:
    """More unlinked nodes only scale the other nodes' ranks."""
    smaller, kept, row = with_stand_ins(graph.matrix)
    left_out = len(row) - len(kept)
    ranks = CompressedGraph(graph.node_count - left_out, smaller).pagerank()
    if left_out:
        ranks = ranks[row[: graph.node_count]]
        ranks /= ranks.sum()
    return ranks


def star_queries(graph: Graph, items: Items, count: int) -> list[np.ndarray]:
    """The best-linked targets of each of the top added nodes."""
    targets = (items.parts(item)[1] for item in range(min(count, len(items))))
    best = (t[np.argsort(-graph.degrees[t], kind="stable")[:HUBS_IN_A_QUERY]] for t in targets)
    return [np.array(hubs) for hubs in dict.fromkeys(tuple(hubs) for hubs in best)]


def _stars(
    graph: Graph, items: Items, compressed: CompressedGraph, original: CompressedGraph
) -> Exhibit:
    rows: list[list[str | float]] = []
    for hubs in star_queries(graph, items, LISTED):
        ours, true = compressed.pointing_to(hubs), original.pointing_to(hubs)
        same = "yes" if np.array_equal(ours.nodes, true.nodes) else "no"
        names = ", ".join(graph.names_of(hubs))
        rows.append([names, len(ours.nodes), same, ours.arcs_read, true.arcs_read])
    return Exhibit(
        title="Star queries on the compressed graph",
        caption="Who points to all of these? Asked of the top added nodes' best-linked targets.",
        header=["Targets", "Nodes found", "As in the original", "Links read", "In the original"],
        rows=rows,
    )


def _pageranks(graph: Graph, ours: np.ndarray, true: np.ndarray) -> Exhibit:
    count = min(LISTED, len(true))
    top = np.argpartition(-true, count - 1)[:count]
    top = top[np.lexsort((top, -true[top]))]
    rows = zip(graph.names_of(top), ours[top].tolist(), true[top].tolist(), strict=True)
    return Exhibit(
        title="PageRank on the compressed graph",
        caption="The highest ranks, worked out without rebuilding the graph.",
        header=["Node", "Compressed", "Original"],
        rows=[list(row) for row in rows],
    )
