"""Growing blocks from a batch of nodes or known blocks, on any thread. The graph is only read."""

from typing import NamedTuple

import numba
import numpy as np

from explorer.algorithms.atomic import fetch_add
from explorer.algorithms.marks import take_slot, unmark
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.methods.vog.cover import claimed_edges, entries_of, list_edges, listing_room
from explorer.methods.vog.growth import GrowingBlock, grow, new_growing_block, released_mark
from explorer.methods.vog.prices import ONE_BLOCK, PricedGraph, Rates, Tables, prefetch_nodes
from explorer.methods.vog.seeds import partners, write_seed
from explorer.summaries.structures.codes import (
    BIPARTITE,
    CLIQUE,
    NEAR_BIPARTITE,
    NEAR_CLIQUE,
    shape_cells,
)

_PROMISING = 0.7
"""A seed is grown if its edges are worth this share of the bits that name it."""

_RUNS = 256
"""Threads take a long batch in about so many runs of proposals."""

_PROPOSAL = np.dtype(
    [
        ("source", np.int64),  # the node or the known block that it is grown from
        ("work", np.int64),
        ("old", np.int64),  # where the known block's listing starts
        ("gain", np.float64),  # the rest is set only if this is positive
        *((name, np.int64) for name in ("kind", "first", "new", "claimed")),
    ]
)
LENGTH, TAKEN, LISTED = range(3)

_part_of_propose = numba.njit(inline="always")
"""As kernels of their own, these would each compile all of `grow` again."""


class Batch(NamedTuple):
    proposals: np.ndarray
    listings: np.ndarray
    counts: np.ndarray
    """The `LENGTH` of the batch, the proposals `TAKEN` by a thread, and the numbers `LISTED`. If
    those overflow, proposals are unfinished. That never happens in a batch of one."""


class Known(NamedTuple):
    """The blocks to regrow, as in `Items`. While there are none, the sources are nodes."""

    starts: np.ndarray
    splits: np.ndarray
    members: np.ndarray


class Scratch(NamedTuple):
    """One thread's working memory."""

    growing: GrowingBlock
    trial: np.ndarray
    best: np.ndarray


def new_batch(priced: PricedGraph, most: int) -> Batch:
    room = 2 * (2 + 2 * len(priced.open_degree) + len(priced.indices)) + 2048 * most
    listings = np.empty(room, np.uint32 if room < 2**32 else np.int64)
    return Batch(np.zeros(most, _PROPOSAL), listings, np.zeros(3, np.int64))


def new_scratch(node_count: int) -> Scratch:
    trial, best = np.empty((2, node_count + 1), np.int32)
    return Scratch(new_growing_block(node_count), trial, best)


@inline_kernel
def _note(block: np.record, proposal: np.record) -> None:
    kind = int64(BIPARTITE if block.is_core else CLIQUE)
    if block.edges < shape_cells(kind, block.first, block.second):
        kind = NEAR_BIPARTITE if block.is_core else NEAR_CLIQUE
    proposal.kind, proposal.gain, proposal.first = kind, block.gain, block.first


@borrowing_kernel
def _list(
    priced: PricedGraph, batch: Batch, marks: np.ndarray, members: np.ndarray, split: int
) -> int:
    """List a block's edges in the batch. Returns where, or -1 if there is no room."""
    room = listing_room(priced, members)
    start = fetch_add(batch.counts, LISTED, room)
    if start + room > len(batch.listings):
        return -1
    list_edges(priced, marks, members, split, batch.listings[start:])
    return start


@inline_kernel
def _release(priced: PricedGraph, marks: np.ndarray, listing: np.ndarray, split: int) -> None:
    """Mark a known block's members, so that this thread sees the graph as if it were gone."""
    size = int64(listing[0])
    for place in range(size):
        node = int64(listing[1 + place])
        open_degree = int64(priced.open_degree[node])
        start, end = entries_of(listing, place, place + 1)
        for slot in listing[start:end]:
            cover = priced.cover[slot]
            open_degree += int64(np.uint8(cover - ONE_BLOCK) < ONE_BLOCK) - int64(cover < ONE_BLOCK)
        marks[take_slot(marks, node)] = released_mark(open_degree, place, split, size)


@_part_of_propose
def _regrow(
    priced: PricedGraph,
    tables: Tables,
    rates: Rates,
    batch: Batch,
    known: Known,
    scratch: Scratch,
    proposal: np.record,
) -> None:
    growing, new, start = scratch.growing, scratch.best, known.starts[proposal.source]
    old = known.members[start : known.starts[proposal.source + 1]]
    split = known.splits[proposal.source] - start
    prefetch_nodes(priced, old)
    proposal.old = proposal.new = _list(priced, batch, growing.marks, old, split)
    if proposal.old < 0:
        return
    _release(priced, growing.marks, batch.listings[proposal.old :], split)
    for place in range(len(old)):
        new[place] = old[place]
    size = grow(priced, growing, tables, rates, new, len(old), split)
    is_same = size == len(old) and growing.block[0].first == split
    for place in range(len(old)):
        unmark(growing.marks, int64(old[place]))
        is_same &= new[place] == old[place]
    _note(growing.block[0], proposal)
    if proposal.gain > 0 and not is_same:
        proposal.new = _list(priced, batch, growing.marks, new[:size], proposal.first)


@_part_of_propose
def _seed(
    priced: PricedGraph,
    tables: Tables,
    rates: Rates,
    batch: Batch,
    scratch: Scratch,
    proposal: np.record,
) -> None:
    """Grow a clique and a core from a node, and propose the better."""
    growing, trial, best = scratch
    block, best_size = growing.block[0], 0
    mate, twin, work = partners(priced, growing.marks, trial, proposal.source)
    block.work += work
    for is_core in range(2):
        partner = twin if is_core else mate
        if partner < 0:
            continue
        size, value = write_seed(priced, trial, proposal.source, partner)
        if value < _PROMISING * (tables.picking[size] + tables.part[size - 2]):
            continue
        size = grow(priced, growing, tables, rates, trial, size, 2 if is_core else size)
        if block.gain > proposal.gain:
            _note(block, proposal)
            trial, best, best_size = best, trial, size
    if proposal.gain > 0:
        proposal.new = _list(priced, batch, growing.marks, best[:best_size], proposal.first)


@inline_kernel
def _prefetch_seeds(priced: PricedGraph, batch: Batch, at: int) -> None:
    """Where a later node's row begins, and a sooner one's entries."""
    if at + 2 < batch.counts[LENGTH]:
        prefetch(priced.indptr, batch.proposals[at + 2].source)
        start = priced.indptr[batch.proposals[at + 1].source]
        prefetch(priced.indices, start)
        prefetch(priced.cover, start)


@borrowing_kernel
def propose(
    priced: PricedGraph, tables: Tables, rates: Rates, batch: Batch, known: Known, scratch: Scratch
) -> None:
    """Work out the batch's proposals until none is left. Each is the same on any thread."""
    block, length = scratch.growing.block[0], batch.counts[LENGTH]
    run = 1 + length // _RUNS
    while True:
        first = fetch_add(batch.counts, TAKEN, run)
        if first >= length:
            return
        for at in range(first, min(first + run, length)):
            proposal = batch.proposals[at]
            proposal.gain = block.work = 0
            if len(known.splits):
                _regrow(priced, tables, rates, batch, known, scratch, proposal)
            else:
                _prefetch_seeds(priced, batch, at)
                _seed(priced, tables, rates, batch, scratch, proposal)
            proposal.work = block.work
            if at and proposal.gain > 0 and proposal.new >= 0:
                proposal.claimed = claimed_edges(priced, batch.listings[proposal.new :])
