"""The superedges and corrections of an exact copy."""

from __future__ import annotations

from bisect import bisect_left
from functools import cache
from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import arc_spans
from explorer.algorithms.prefetch import prefetch, prefetch_rows
from explorer.compiled import borrowing_kernel, map_on_threads, parallel_map
from explorer.summaries.supernodes.blocks import Span, cells_at


class GroupedRows(NamedTuple):
    """A graph's CSR rows, and its nodes in groups."""

    indptr: np.ndarray
    indices: np.ndarray
    group: np.ndarray
    starts: np.ndarray
    members: np.ndarray


def exact_copy(
    rows: GroupedRows, blocks: np.ndarray, volumes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A mask of the blocks that are superedges, the pairs to add, and those to remove."""
    sizes, kept = np.diff(rows.starts).astype(np.int32), np.empty(len(blocks), bool)
    spans = arc_spans(np.append(0, np.cumsum(volumes, dtype=np.int64)))
    parts = [slice(*(bisect_left(blocks[:, 0], p) for p in span)) for span in spans]
    counts = parallel_map(lambda part: _choose(blocks[part], sizes, kept[part]), parts)
    places = np.cumsum([(0, 0), *counts], axis=0)
    added, removed = (np.empty((count, 2), np.int32) for count in places[-1])
    marks = cache(lambda _: (np.zeros(len(sizes), bool), np.zeros(len(rows.group), bool)))

    def fill(thread: int, at: int) -> None:
        superedges = blocks[parts[at]].compress(kept[parts[at]], axis=0)
        lists = added[places[at, 0] :], removed[places[at, 1] :]
        _list_corrections(rows, sizes, superedges, *marks(thread), *lists, spans[at])

    map_on_threads(fill, range(len(spans)))
    return kept, added, removed


@borrowing_kernel
def _choose(blocks: np.ndarray, sizes: np.ndarray, kept: np.ndarray) -> tuple[int, int]:
    """Mark the superedges, and count the pairs to add and to remove."""
    add = remove = 0
    for row in range(len(blocks)):
        edges, cells = blocks[row, 2], cells_at(blocks, sizes, row)
        is_pair = (blocks[row, 0] == blocks[row, 1]) & (cells == 1)  # one entry either way
        kept[row] = (1 + cells - edges < edges) | is_pair
        add += (not kept[row]) * edges
        remove += kept[row] * (cells - edges)
    return add, remove


@borrowing_kernel
def _list_corrections(
    rows: GroupedRows,
    sizes: np.ndarray,
    superedges: np.ndarray,
    joined: np.ndarray,
    linked: np.ndarray,
    added: np.ndarray,
    removed: np.ndarray,
    span: Span,
) -> None:
    """Fill in the edges under no superedge, and the absent pairs under one."""
    indptr, indices, group, starts, members = rows
    add = remove = last = 0
    for p in range(span[0], span[1]):
        first, has_gaps = last, False
        while last < len(superedges) and superedges[last, 0] == p:
            joined[superedges[last, 1]] = True
            has_gaps |= superedges[last, 2] < cells_at(superedges, sizes, last)
            last += 1
        for place in range(starts[p], starts[p + 1]):
            prefetch_rows(indptr, indices, members, place)
            later, u = members[min(place + 2, len(members) - 1)], members[place]
            for at in range(np.uint64(indptr[later]), np.uint64(indptr[later + 1])):
                prefetch(group, indices[at])
            for at in range(np.uint64(indptr[u]), np.uint64(indptr[u + 1])):
                v = indices[at]
                q = group[np.uint32(v)]
                if (q > p) | ((q == p) & (v > u)):
                    if not joined[np.uint32(q)]:
                        added[add, 0], added[add, 1] = min(u, v), max(u, v)
                        add += 1
                    elif has_gaps:
                        linked[v] = True
            for row in range(first, last if has_gaps else first):
                q = superedges[row, 1]
                for at in range(starts[q], starts[q + 1]):
                    v = members[at]
                    if (q > p or v > u) and not linked[v]:
                        removed[remove, 0], removed[remove, 1] = min(u, v), max(u, v)
                        remove += 1
                    linked[v] = False
        for row in range(first, last):
            joined[superedges[row, 1]] = False
