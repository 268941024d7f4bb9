"""The graph of the classes of either equivalence."""

import numpy as np

from explorer.graph import Graph
from explorer.methods.patterns import QueryOptions
from explorer.methods.patterns.labels import NONE, node_labels
from explorer.methods.patterns.preserving.reachability import reachability_classes
from explorer.methods.unlinked import bisimilar, with_stand_ins
from explorer.progress import Progress
from explorer.summaries.directed import arc_matrix
from explorer.summaries.items import Kind
from explorer.summaries.quotients import Quotient
from explorer.summaries.quotients.classes import ClassSummary


def compress(graph: Graph, options: QueryOptions, progress: Progress) -> ClassSummary:
    matrix, by_label = arc_matrix(graph), options.queries == "bisimulation"
    labels = node_labels(graph, options.label_by if by_label else NONE)
    if by_label:
        classes = bisimilar(matrix, labels.of_node, progress)
    else:
        smaller, nodes, row = with_stand_ins(matrix)
        classes, needed = reachability_classes(smaller, progress)
        classes, needed = classes[row], nodes[needed]
    items, group, arcs, arc_links = Quotient.of(graph, classes, Kind.CLASS)
    count, is_loop = len(items), arcs[:, 0] == arcs[:, 1]
    kept = is_loop | by_label
    if not by_label:
        as_key = np.array([count, 1], np.int64)
        kept[np.searchsorted(arcs @ as_key, np.sort(group[needed] @ as_key))] = True
    leaving, arriving = (np.bincount(ends, minlength=count) for ends in arcs[kept & ~is_loop].T)
    before = graph.node_count + matrix.nnz
    return ClassSummary(
        graph=graph,
        items=items,
        columns={"nodes": items.sizes, "arcs_in": arriving, "arcs_out": leaving},
        metrics={
            "size_ratio": (count + int(kept.sum())) / before if before else 1.0,
            "classes": count,
            "arcs_before": matrix.nnz,
            "arcs_after": int(kept.sum()),
        },
        options={"label_by": labels.attribute} if by_label else {},
        arcs=arcs[kept],
        arc_links=arc_links[kept],
        queries=options.queries,
        label=labels.of_node[items.members[items.starts[:-1]]],
        label_names=labels.names,
    )
