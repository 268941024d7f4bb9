"""Dedensification: nodes that point to exactly the same hubs share one compressor."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from explorer.graph import Graph
from explorer.methods.compression import DedensifyOptions
from explorer.methods.compression.result import added_node_summary
from explorer.methods.unlinked import with_stand_ins
from explorer.progress import Progress
from explorer.summaries.added import AddedNodeSummary
from explorer.summaries.directed import arc_matrix, pairs_of
from explorer.summaries.lists import equal_rows


def dedensify(graph: Graph, options: DedensifyOptions, progress: Progress) -> AddedNodeSummary:
    matrix, hub_degree = arc_matrix(graph), options.hub_degree
    if hub_degree is None:
        most = np.bincount(matrix.indices).max(initial=2)
        tried = [d << power for power in range(31) for d in (2, 3) if d << power <= most]
        savings, smaller = [], with_stand_ins(matrix)[0]
        for turn, degree in enumerate(tried):
            progress(0.6 * turn / len(tried), f"Trying hubs of {degree:,} links or more")
            savings.append(_groups(_hub_rows(smaller, degree)[1])[2].sum())
        hub_degree = tried[int(np.argmax(savings))]
    progress(0.6, "Adding compressors")
    arcs, saved = compress(matrix, hub_degree)
    progress(0.7, "Checking queries against the original")
    return added_node_summary(graph, matrix, arcs, saved, hub_degree=hub_degree)


def compress(matrix: sp.csr_array, hub_degree: int) -> tuple[np.ndarray, np.ndarray]:
    """The stored arcs, and what each compressor saves."""
    n = matrix.shape[0]
    to_hub, hubs = _hub_rows(matrix, hub_degree)
    members, sizes, saved = _groups(hubs)
    grouped = np.zeros(n, bool)
    grouped[members] = True
    direct = pairs_of(matrix).compress(~(to_hub & grouped.repeat(np.diff(matrix.indptr))), axis=0)
    into = np.column_stack([members, n + np.arange(len(sizes)).repeat(sizes)])
    out_of = pairs_of(hubs[members[np.cumsum(sizes) - 1]]) + np.array([n, 0])
    return np.concatenate([direct, into, out_of], dtype=np.int32), saved


def _hub_rows(matrix: sp.csr_array, hub_degree: int) -> tuple[np.ndarray, sp.csr_array]:
    """Which arcs enter a hub, and the matrix of those alone."""
    is_hub = np.bincount(matrix.indices, minlength=matrix.shape[0]) >= hub_degree
    to_hub = is_hub.take(matrix.indices)
    hubs = sp.csr_array(
        (to_hub.view(np.int8), matrix.indices, matrix.indptr), matrix.shape, copy=True
    )
    hubs.eliminate_zeros()
    return to_hub, hubs


def _groups(hubs: sp.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The groups of equal rows that are worth a compressor: members, sizes and savings."""
    lengths = np.diff(hubs.indptr).astype(np.int64)
    nodes, starts, sizes = equal_rows(hubs, np.flatnonzero(lengths >= 2))
    hub_counts = lengths[nodes[starts]]
    saved = sizes * hub_counts - sizes - hub_counts
    pays = saved > 0
    return nodes[pays.repeat(sizes)], sizes[pays], saved[pays]
