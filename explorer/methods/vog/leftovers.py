"""Stars and chains on the edges that the blocks leave open."""

from functools import partial

import numpy as np
from scipy.special import entr

from explorer.compiled import borrowing_kernel, kernel, parallel_map, row_spans
from explorer.methods.vog.hubs import hub_order, spokes_of, stars_of
from explorer.methods.vog.prices import ONE_BLOCK, PricedGraph, Tables
from explorer.summaries.items import Items, Kind
from explorer.summaries.lists import Rows

_LEAST_SPOKES = 3
_LEAST_CHAIN = 4
_ENTRIES_PER_TASK = 200_000


def stars_and_chains(priced: PricedGraph, tables: Tables, n: int) -> Items:
    """Candidates that pay, or nearly do. A small star and a chain may compete for an edge."""
    graph, open_edges = Rows(priced.indptr, priced.indices), _open_edges(priced)
    order, counts = hub_order(open_edges, _LEAST_SPOKES)
    bits = tables.picking[counts + 1] + tables.part[counts]
    paying = _paying(counts, bits, n, len(open_edges.indices) // 2)

    # A chain takes log2 n bits for each edge, so it can have those of the stars that take more.
    is_cheap = bits[:paying] < counts[:paying] * np.log2(n + 1)
    chains = _chains(open_edges, order[:paying][is_cheap], tables, n)

    # The reckoning above is rough, so the selection gets the next few stars too.
    hubs = order[: paying + paying // 8 + 20]
    # Naming a hub's spokes costs most when they are half of the nodes. Past that, more is cheaper.
    whole = counts[: len(hubs)] + graph.indptr[hubs + 1] - graph.indptr[hubs] >= n
    partial_stars = stars_of(
        hubs[~whole], spokes_of(open_edges, hubs, hubs), np.flatnonzero(~whole)
    )
    return Items.joined([stars_of(hubs[whole], graph, hubs[whole]), partial_stars, chains])


def _open_edges(priced: PricedGraph) -> Rows:
    starts = np.zeros(len(priced.indptr), np.int64)
    np.cumsum(priced.open_degree, out=starts[1:])
    rows = Rows(starts, np.empty(starts[-1], np.int32))
    parallel_map(partial(_copy_open, priced, rows), row_spans(priced.indptr, _ENTRIES_PER_TASK))
    return rows


@borrowing_kernel
def _copy_open(priced: PricedGraph, rows: Rows, span: tuple[int, int]) -> None:
    slot, at, end = priced.indptr[span[0]], rows.indptr[span[0]], rows.indptr[span[1]]
    while at < end:
        rows.indices[np.uint64(at)] = priced.indices[np.uint64(slot)]
        at += priced.cover[np.uint64(slot)] < ONE_BLOCK
        slot += 1


def _paying(edges: np.ndarray, bits: np.ndarray, node_count: int, open_edges: int) -> int:
    """How many of these structures, from the first, give the shortest description."""
    left = open_edges - np.concatenate([[0], np.cumsum(edges)])
    gaps = node_count * (node_count - 1) // 2 - open_edges
    cells = np.maximum(left + gaps, 1)
    error = cells * (entr(left / cells) + entr(gaps / cells)) / np.log(2)
    return int(np.argmin(error + np.concatenate([[0], np.cumsum(bits)])))


def _chains(rows: Rows, taken: np.ndarray, tables: Tables, n: int) -> Items:
    """On the edges that have no end among the `taken` nodes."""
    most_edges = 2 * n  # past this, an edge costs less as an error than in any chain
    if len(rows.indices) // 2 - rows.lengths[taken].sum() > most_edges:
        return Items.from_parts([])
    is_spare = np.ones(len(rows.indptr) - 1, bool)
    is_spare[taken] = False
    rows = rows.only(rows.of_row(is_spare) & is_spare[rows.indices])
    edge_count = len(rows.indices) // 2
    if edge_count > most_edges:
        return Items.from_parts([])
    sizes, members = _walk_paths(*rows, np.argsort(rows.lengths, kind="stable"))
    longest = np.argsort(-sizes, kind="stable")
    lengths = sizes[longest]
    bits = tables.picking[lengths] + np.log2(lengths)
    paths = Items.packed(np.full(len(sizes), Kind.CHAIN), sizes, sizes, members)
    return paths.take(longest[: _paying(lengths - 1, bits, n, edge_count)])


@kernel
def _walk_paths(
    indptr: np.ndarray, indices: np.ndarray, origins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Paths that share no node, grown both ways from each origin: their sizes and their nodes."""
    n = len(origins)
    sizes, path, is_used = np.empty(n, np.int64), np.empty(n, np.int64), np.zeros(n, np.int64)
    count = end = 0
    for origin in origins:
        if is_used[origin]:
            continue
        start = end
        path[end], is_used[origin] = origin, 1
        end += 1
        for _ in range(2):
            while True:
                # The neighbour of least degree, but a dead end only as a last resort.
                best, least = -1, n + 1
                for slot in range(indptr[path[end - 1]], indptr[path[end - 1] + 1]):
                    other = indices[slot]
                    degree = indptr[other + 1] - indptr[other]
                    if not is_used[other] and (degree if degree > 1 else n) < least:
                        best, least = other, degree if degree > 1 else n
                if best < 0:
                    break
                path[end], is_used[best] = best, 1
                end += 1
            for at in range((end - start) // 2):
                path[start + at], path[end - 1 - at] = path[end - 1 - at], path[start + at]
        if end - start >= _LEAST_CHAIN:
            sizes[count] = end - start
            count += 1
        else:
            end = start
    return sizes[:count], path[:end]
