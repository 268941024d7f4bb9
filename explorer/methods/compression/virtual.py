"""Virtual-node compression: cluster similar out-lists, and mine each cluster for shared targets."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from explorer.graph import Graph
from explorer.methods.compression import VirtualNodeOptions
from explorer.methods.compression.mining import mine_clusters
from explorer.methods.compression.result import added_node_summary
from explorer.progress import Progress
from explorer.summaries.added import AddedNodeSummary
from explorer.summaries.directed import arc_matrix, matrix_of, pairs_of

HASHES = 8
CLUSTER_SIZES = (16, 64, 256)
"""Small clusters find long patterns, and large ones common patterns. The passes go up in size."""


def virtual_nodes(
    graph: Graph, options: VirtualNodeOptions, progress: Progress
) -> AddedNodeSummary:
    rng = np.random.default_rng(options.seed)
    original = stored = arc_matrix(graph)
    savings = []
    for turn in range(options.passes):
        progress(0.85 * turn / options.passes, f"Mining shared links, pass {turn + 1}")
        limit = CLUSTER_SIZES[turn * len(CLUSTER_SIZES) // options.passes]
        stored, saved = _one_pass(stored, limit, rng)
        savings.append(saved)
    progress(0.85, "Checking queries against the original")
    return added_node_summary(graph, original, pairs_of(stored), np.concatenate(savings))


def _one_pass(
    matrix: sp.csr_array, limit: int, rng: np.random.Generator
) -> tuple[sp.csr_array, np.ndarray]:
    size = matrix.shape[0]
    is_long = np.diff(matrix.indptr) >= 2
    owners = np.flatnonzero(is_long)
    if not len(owners):
        return matrix, np.empty(0, np.int64)
    cluster = _clusters(matrix[owners], limit, rng)
    order = np.argsort(cluster, kind="stable")
    owners, cluster = owners[order], cluster[order]
    row, target = pairs_of(matrix[owners]).T

    # Within a cluster, targets that occur once stay as they are; the others go commonest first.
    keys, which, frequency = np.unique(
        cluster[row] * size + target, return_inverse=True, return_counts=True
    )
    shared = frequency[which] > 1
    by_frequency = np.argsort(-frequency, kind="stable")
    place = np.empty(len(keys), np.int64)
    place[by_frequency] = np.arange(len(keys))
    entries = np.sort(row[shared].astype(np.int64) * len(keys) + place[which[shared]])
    starts = np.searchsorted(entries, np.arange(len(owners) + 1) * len(keys))
    targets = keys[by_frequency[entries % len(keys)]] % size

    bounds = np.searchsorted(cluster, np.arange(cluster[-1] + 2))
    mined, saved = mine_clusters(bounds, owners, starts, targets, size)
    short = pairs_of(matrix)[~is_long.repeat(np.diff(matrix.indptr))]
    once = np.column_stack([owners[row[~shared]], target[~shared]])
    arcs = np.concatenate([short, once, mined], dtype=np.int32)
    return matrix_of(arcs[:, 0], arcs[:, 1], size + len(saved)), saved


def _clusters(lists: sp.csr_array, limit: int, rng: np.random.Generator) -> np.ndarray:
    """A cluster for each row. Those over `limit` rows split on one MinHash after another."""
    if lists.shape[1] > lists.nnz:  # each hash would be drawn mostly for nodes in no list
        lists = lists[:, np.flatnonzero(np.bincount(lists.indices))]
    count, size = lists.shape
    cluster = np.zeros(count, np.int64)
    for _ in range(HASHES):
        large = np.flatnonzero(np.bincount(cluster)[cluster] > limit)
        if not len(large):
            break
        rows = lists[large]
        hashes = np.minimum.reduceat(rng.permutation(size)[rows.indices], rows.indptr[:-1])
        cluster *= size
        cluster[large] += hashes
        cluster = np.unique(cluster, return_inverse=True)[1]
    return cluster
