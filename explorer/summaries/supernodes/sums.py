"""What the scores and the list's columns add up over the blocks, with no array for each term."""

from __future__ import annotations

from functools import partial
from math import log
from typing import Literal, NamedTuple, get_args

import numpy as np

from explorer.algorithms.coarsening import arc_spans
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, kernel, parallel_map
from explorer.graph import Graph
from explorer.summaries.codes import universal
from explorer.summaries.supernodes.blocks import Span, block_spans, cells_at, l1_error

Reconstruction = Literal["lossless", "uniform", "degree"]

_LOSSLESS, _UNIFORM, _DEGREE = range(3)
_SAVED, _ERROR, _COVERED, _INNER = range(4)


class Totals(NamedTuple):
    """A block's *weight* is its entry in PᵀAP, which counts an edge within a group twice."""

    entries: float
    """The superedges and corrections of an exact copy."""
    l1: float
    sparse_l1: float
    weight_nats: float
    """The sum of weight × ln(weight) over the whole of that matrix."""
    weight_bits: float
    covered_edges: float
    covered_cells: float
    heaviest: float
    """The most edges under one superedge, and at least 1."""


class GroupSums(NamedTuple):
    """Two groups share a block's saving and error, but each covers all of its edges."""

    saved: np.ndarray
    error: np.ndarray
    """For "degree", only the blocks' term of it."""
    covered: np.ndarray
    inner: np.ndarray


def totals(blocks: np.ndarray, sizes: np.ndarray, kept: np.ndarray) -> Totals:
    parts = np.array(parallel_map(partial(_totals, blocks, sizes, kept), block_spans(blocks)))
    return Totals._make([*parts[:, :-1].sum(axis=0).tolist(), float(parts[:, -1].max())])


def group_sums(
    blocks: np.ndarray, sizes: np.ndarray, kept: np.ndarray, reconstruction: Reconstruction
) -> GroupSums:
    sums = np.zeros((len(sizes), 4))
    _add_to_groups(blocks, sizes, kept, get_args(Reconstruction).index(reconstruction), sums)
    return GroupSums(*sums.T)


def neighbour_sums(graph: Graph, values: np.ndarray) -> np.ndarray:
    """For each node, the sum of its neighbours' values."""
    sums = np.empty(graph.node_count)
    add = partial(_sum_neighbours, graph.indptr, graph.indices, values, sums)
    parallel_map(add, arc_spans(graph.indptr))
    return sums


@kernel
def sum_at_ends(blocks: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros(count)
    for row in range(len(blocks)):
        sums[blocks[row, 0]] += values[row]
        sums[blocks[row, 1]] += values[row]
    return sums


@kernel
def _totals(
    blocks: np.ndarray, sizes: np.ndarray, kept: np.ndarray, span: Span
) -> tuple[float, ...]:
    entries = l1 = sparse_l1 = nats = bits = covered_edges = covered_cells = 0.0
    heaviest, times = 1, np.zeros(64, np.int64)  # nearly all blocks are light, and logs are slow
    for row in range(span[0], span[1]):
        edges, cells, is_kept = blocks[row, 2], cells_at(blocks, sizes, row), kept[row]
        error = l1_error(edges, cells)
        entries += min(edges, 1 + cells - edges)
        l1 += error
        sparse_l1 += is_kept * error + (not is_kept) * edges
        covered_edges += is_kept * edges
        covered_cells += is_kept * cells
        heaviest = max(heaviest, is_kept * edges)
        is_inner = blocks[row, 0] == blocks[row, 1]
        if is_inner or edges >= len(times):
            nats += 2 * edges * log(edges * (1 + is_inner))
            bits += universal(edges * (1 + is_inner))
        else:
            times[edges] += 1
    for edges in range(1, len(times)):
        nats += times[edges] * 2 * edges * log(edges)
        bits += times[edges] * universal(edges)
    return entries, l1, sparse_l1, nats, bits, covered_edges, covered_cells, float(heaviest)


@borrowing_kernel
def _add_to_groups(
    blocks: np.ndarray, sizes: np.ndarray, kept: np.ndarray, code: int, sums: np.ndarray
) -> None:
    for row in range(len(blocks)):
        prefetch(sums, 4 * blocks[min(row + 32, len(blocks) - 1), 1])
        p, q = np.uint64(blocks[row, 0]), np.uint64(blocks[row, 1])
        edges, cells, is_kept = blocks[row, 2], cells_at(blocks, sizes, row), kept[row]
        if code == _LOSSLESS:
            saved, error = 2 * edges - cells - 1.0, float(edges + is_kept * (cells - 2 * edges))
        elif code == _UNIFORM:
            saved = max(edges * (edges / cells) - 1, 0)
            error = is_kept * l1_error(edges, cells) + (not is_kept) * edges
        else:
            saved, error = edges - 1.0, 2 * edges * log(edges * (1 + (p == q)))
        for end in (p, q):
            sums[end, _SAVED] += is_kept * saved / 2
            sums[end, _ERROR] += error / 2
        sums[p, _COVERED] += is_kept * edges
        sums[q, _COVERED] += (is_kept & (p != q)) * edges
        sums[p, _INNER] += (p == q) * edges


@borrowing_kernel
def _sum_neighbours(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, sums: np.ndarray, span: Span
) -> None:
    for u in range(span[0], span[1]):
        total = 0.0
        for at in range(indptr[u], indptr[u + 1]):
            prefetch(values, indices[min(at + 48, len(indices) - 1)])
            total += values[np.uint32(indices[at])]
        sums[u] = total
