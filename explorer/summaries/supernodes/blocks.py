"""The table of blocks: sorted rows (p, q, edges) with p <= q, for the pairs of groups with an edge.

It can be nearly as long as the graph, so it is worked on in ranges, on every core.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from explorer.algorithms.coarsening import ARCS_PER_TASK, Level, arc_spans
from explorer.algorithms.prefetch import prefetch
from explorer.algorithms.sorting import stable_order
from explorer.compiled import (
    borrowing_kernel,
    even_spans,
    inline_kernel,
    int64,
    kernel,
    parallel_map,
)

Span = tuple[int, int]


def block_spans(blocks: np.ndarray) -> list[Span]:
    return even_spans(len(blocks), min(1 + len(blocks) // ARCS_PER_TASK, 256))


def blocks_of(level: Level) -> np.ndarray:
    """Between the level's units, and within each."""
    spans = arc_spans(level.indptr)
    ends = np.cumsum([0, *parallel_map(partial(_count_blocks, level), spans)])
    blocks = np.empty((ends[-1], 3), np.int64)

    def fill(at: int) -> None:
        keys, edges = _list_blocks(level, spans[at], ends[at + 1] - ends[at])
        own, unused = blocks[ends[at] :], np.empty(len(keys), bool)
        _unpack(keys, edges, stable_order(keys), len(level.size), own, unused)

    parallel_map(fill, range(len(spans)))
    return blocks


def packed_blocks(
    blocks: np.ndarray, kept: np.ndarray, number: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """In half the memory: a key for each block under its groups' new numbers, and its edges,
    which are negative unless it is kept."""
    keys, edges = np.empty(len(blocks), np.int64), np.empty(len(blocks), np.int32)
    parallel_map(partial(_pack, blocks, kept, number, keys, edges), block_spans(blocks))
    return keys, edges


def unpacked_blocks(
    keys: np.ndarray, edges: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The sorted blocks between `count` groups, and the mask of those that are kept."""
    order, blocks = stable_order(keys), np.empty((len(keys), 3), np.int64)
    kept = np.empty(len(keys), bool)
    parts = [slice(*span) for span in block_spans(blocks)]
    parallel_map(lambda own: _unpack(keys, edges, order[own], count, blocks[own], kept[own]), parts)
    return blocks, kept


@inline_kernel
def cells_at(blocks: np.ndarray, sizes: np.ndarray, row: int) -> int:
    """The node pairs in a block, for a loop that goes through the rows in order."""
    prefetch(sizes, blocks[min(row + 32, len(blocks) - 1), 1])
    p, q = np.uint64(blocks[row, 0]), np.uint64(blocks[row, 1])
    size = int64(sizes[p])
    return size * (size - 1) // 2 if p == q else size * sizes[q]


@inline_kernel
def l1_error(edges: int, cells: int) -> float:
    """Of a block whose edges are spread evenly over its node pairs."""
    return 2 * edges * (1 - edges / cells)


@kernel
def block_cells(blocks: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    cells = np.empty(len(blocks), np.int64)
    for row in range(len(blocks)):
        cells[row] = cells_at(blocks, sizes, row)
    return cells


@borrowing_kernel
def _count_blocks(level: Level, span: Span) -> int:
    count = 0
    for p in range(span[0], span[1]):
        count += level.inner[p] > 0
        for at in range(level.indptr[p], level.indptr[p + 1]):
            count += level.indices[at] > p
    return count


@kernel
def _list_blocks(level: Level, span: Span, count: int) -> tuple[np.ndarray, np.ndarray]:
    keys, edges, end = np.empty(count + 1, np.int64), np.empty(count + 1, np.int32), np.uint64(0)
    for p in range(span[0], span[1]):
        keys[end], edges[end] = p * len(level.size) + p, level.inner[p]
        end += np.uint64(level.inner[p] > 0)
        for at in range(level.indptr[p], level.indptr[p + 1]):
            keys[end], edges[end] = p * len(level.size) + level.indices[at], level.weights[at]
            end += np.uint64(level.indices[at] > p)
    return keys[:count], edges[:count]


@borrowing_kernel
def _pack(
    blocks: np.ndarray,
    kept: np.ndarray,
    number: np.ndarray,
    keys: np.ndarray,
    edges: np.ndarray,
    span: Span,
) -> None:
    for row in range(np.uint64(span[0]), np.uint64(span[1])):
        prefetch(number, blocks[min(int64(row) + 32, len(blocks) - 1), 1])
        p, q = number[np.uint64(blocks[row, 0])], number[np.uint64(blocks[row, 1])]
        keys[row] = min(p, q) * len(number) + max(p, q)
        edges[row] = blocks[row, 2] * (2 * kept[row] - 1)


@borrowing_kernel
def _unpack(
    keys: np.ndarray,
    edges: np.ndarray,
    order: np.ndarray,
    count: int,
    blocks: np.ndarray,
    kept: np.ndarray,
) -> None:
    for row in range(len(order)):
        at, later = np.uint32(order[row]), order[min(row + 24, len(order) - 1)]
        prefetch(keys, later)
        prefetch(edges, later)
        blocks[row, 0], blocks[row, 1] = divmod(np.uint64(keys[at]), np.uint64(count))
        blocks[row, 2], kept[row] = abs(edges[at]), edges[at] > 0
