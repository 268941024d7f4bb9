"""The two sweeps of a round: regrowing the known blocks, and seeding new ones at every node.

A sweep goes in batches. All threads propose blocks against the graph as the batch found it, and
one thread then accepts them in order. A proposal that has lost edges to an earlier one is made
again in the next batch. Batches grow while that is rare, whatever the number of threads.
"""

from typing import NamedTuple

import numpy as np

from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.methods.vog.cover import change_cover, claimed_edges, prefetch_cover
from explorer.methods.vog.prices import CLAIMED, CODED, ONE_BLOCK, PricedGraph, Rates, Tables
from explorer.methods.vog.proposals import (
    LENGTH,
    LISTED,
    TAKEN,
    Batch,
    Known,
    Scratch,
    propose,
)
from explorer.summaries.items import Items
from explorer.summaries.structures.codes import EXACT, claim_of

_STEP_WORK = 20_000_000
"""A sweep hands back after about so many visits to an edge, for progress to be reported."""
_STEP_MEMBERS = 300_000
_SHARED_WORK = 30_000
"""A batch with less work than this is done before another thread could wake."""

# Seeding may do this much work, and more for each open edge that it passes or explains. That keeps
# its time in line with the edges on any graph.
_FREE_WORK = 20_000_000
_WORK_PER_EDGE = 25
_LEAST_OPEN_EDGES = 3

_MOST_LOSS = 0.05
"""The share of its gain that a proposal may have lost to earlier ones of its batch."""
_WASTE = 0.04
"""The share of a batch's work that may have to be done again."""
_SHORT = 16
_SHUFFLED = 16_384
"""So many nodes' rows stay in the cache, in whatever order they are read."""

PAUSED, SHARE, DONE = range(3)

_FOUND = np.dtype(
    [("kind", np.int64), ("first", np.int64), ("nodes", np.int64), ("gain", np.float64)]
)
_STATE = np.dtype(
    [
        *((name, np.int64) for name in ("turn", "blocks", "members", "work")),
        ("batch_length", np.float64),
        ("work_each", np.float64),
        # The work that seeding has in hand, and what its latest nodes drew on it for their edges:
        *((name, np.float64) for name in ("budget", "drawn", "edges")),
    ]
)


class Sweep(NamedTuple):
    state: np.ndarray
    """One record: the turn in `order`, and the blocks, members and work of this step."""
    order: np.ndarray
    """The sources. One that is to be tried again is put back before the turn."""
    blocks: np.ndarray
    members: np.ndarray


def new_sweep(order: np.ndarray, node_count: int, batch_length: int) -> Sweep:
    state = np.zeros(1, _STATE)
    state["batch_length"], state["budget"] = batch_length, _FREE_WORK
    members = np.empty(_STEP_MEMBERS + node_count, np.int32)
    return Sweep(state, order, np.empty(_STEP_MEMBERS, _FOUND), members)


def seeding_order(priced: PricedGraph, rng: np.random.Generator, in_batches: bool) -> np.ndarray:
    """The nodes, roughly by descending open edges."""
    nodes = np.flatnonzero(priced.open_degree >= _LEAST_OPEN_EDGES)
    levels = 3 * np.log2(priced.open_degree[nodes]) + rng.uniform(0, 3, len(nodes))
    # Few levels, so that memory is read in order within each.
    keys = -levels.astype(np.int8)
    ranking = np.argsort(keys, kind="stable")
    order = nodes[ranking]
    if in_batches:
        # Nodes with close numbers are often neighbours, and in one batch would grow one block.
        for level in np.split(order, np.flatnonzero(np.diff(keys[ranking])) + 1):
            for start in range(0, len(level), _SHUFFLED):
                rng.shuffle(level[start : start + _SHUFFLED])
    return order


def take_found(sweep: Sweep) -> tuple[Items, np.ndarray]:
    """The blocks that this step has accepted, and their gains. The next step starts."""
    state = sweep.state[0]
    found, members = sweep.blocks[: state["blocks"]], sweep.members[: state["members"]]
    state["blocks"] = state["members"] = state["work"] = 0
    items = Items.packed(found["kind"], found["first"], found["nodes"], members)
    return items, found["gain"].copy()


@inline_kernel
def _plan(priced: PricedGraph, batch: Batch, sweep: Sweep, is_seeding: bool) -> int:
    """Fill the batch. A node is passed over while the expected work is ahead of its budget."""
    state, length, reserved = sweep.state[0], 0, 0.0
    rate = state.drawn / state.edges if state.drawn > 0 else 0.0
    while length + 1 <= state.batch_length and state.turn < len(sweep.order):
        source = sweep.order[state.turn]
        state.turn += 1
        if is_seeding:
            open_edges = priced.open_degree[source]
            if state.budget < reserved or open_edges < _LEAST_OPEN_EDGES:
                state.budget += _WORK_PER_EDGE * open_edges
                continue
            reserved += rate * open_edges
        batch.proposals[length].source = source
        length += 1
    batch.counts[LENGTH], batch.counts[TAKEN], batch.counts[LISTED] = length, 0, 0
    return length


@inline_kernel
def _prefetch_listings(priced: PricedGraph, batch: Batch, at: int) -> None:
    """A later proposal's listing, and the next one's edges."""
    sooner, later = batch.proposals[at + 1], batch.proposals[at + 2]
    if later.gain > 0:
        for step in range(0, 128, 16):
            prefetch(batch.listings, later.new + step)
    if sooner.gain > 0:
        prefetch_cover(priced, batch.listings[sooner.new :])


@inline_kernel
def _is_stale(priced: PricedGraph, rates: Rates, batch: Batch, proposal: np.record) -> bool:
    lost = claimed_edges(priced, batch.listings[proposal.new :]) - proposal.claimed
    return lost * rates.edge > _MOST_LOSS * proposal.gain


@inline_kernel
def _keep(priced: PricedGraph, sweep: Sweep, proposal: np.record, listing: np.ndarray) -> None:
    state, size = sweep.state[0], int64(listing[0])
    found = sweep.blocks[state.blocks]
    found.kind, found.first, found.gain = proposal.kind, proposal.first, proposal.gain
    found.nodes = size
    for place in range(size):
        sweep.members[state.members + place] = listing[1 + place]
    state.blocks += 1
    state.members += size
    mark = int64(CLAIMED | CODED if claim_of(found.kind) == EXACT else CLAIMED)
    change_cover(priced, listing, int64(ONE_BLOCK), mark)


@inline_kernel
def _accept_seed(
    priced: PricedGraph, rates: Rates, batch: Batch, sweep: Sweep, proposal: np.record
) -> bool:
    """Returns whether the node is done. It is tried again while its open edges fall."""
    state, open_edges = sweep.state[0], priced.open_degree[proposal.source]
    earned = 0.0
    if proposal.gain > 0:
        earned = _WORK_PER_EDGE * proposal.gain / rates.edge
        _keep(priced, sweep, proposal, batch.listings[proposal.new :])
    is_done = priced.open_degree[proposal.source] >= open_edges
    earned += _WORK_PER_EDGE * open_edges * is_done
    state.budget += earned - proposal.work
    state.drawn += proposal.work - earned
    state.edges += open_edges
    return is_done


@inline_kernel
def _accept(
    priced: PricedGraph, rates: Rates, batch: Batch, sweep: Sweep, is_seeding: bool
) -> None:
    """Accept the proposals that still hold, put the others back, and size the next batch."""
    state, length = sweep.state[0], batch.counts[LENGTH]
    is_void = batch.counts[LISTED] > len(batch.listings)
    again = work = wasted = 0
    state.drawn, state.edges = state.drawn / 2, state.edges / 2
    for at in range(length):
        proposal, is_done = batch.proposals[at], False
        if at + 2 < length and not is_void:
            _prefetch_listings(priced, batch, at)
        is_put_off = is_void or state.members >= _STEP_MEMBERS
        if is_put_off or (at and proposal.gain > 0 and _is_stale(priced, rates, batch, proposal)):
            wasted += proposal.work
        elif is_seeding:
            is_done = _accept_seed(priced, rates, batch, sweep, proposal)
        else:
            change_cover(priced, batch.listings[proposal.old :], int64(-ONE_BLOCK), int64(0))
            if proposal.gain > 0:
                _keep(priced, sweep, proposal, batch.listings[proposal.new :])
            is_done = True
        work += proposal.work
        batch.proposals[again].source = proposal.source
        again += not is_done
    state.turn -= again
    for at in range(again):
        sweep.order[state.turn + at] = batch.proposals[at].source
    batch.counts[LENGTH] = 0
    if is_void:  # which proposals were finished is a matter of timing
        state.batch_length = length // 2
        return
    state.work += work
    state.work_each = work / length
    change = 2.0 if length < _SHORT and not wasted else 1.25 - wasted / (4 * _WASTE * work + 1)
    wanted = state.batch_length * max(change, 0.7)
    most = min(len(batch.proposals), _SHORT + _STEP_WORK / 4 / (state.work_each + 1))
    state.batch_length = max(min(wanted, most), 1.0)


@borrowing_kernel
def advance(
    priced: PricedGraph,
    tables: Tables,
    rates: Rates,
    batch: Batch,
    known: Known,
    scratch: Scratch,
    sweep: Sweep,
) -> int:
    """Go on until the sweep is `DONE`, a step is `PAUSED`, or there is a batch to `SHARE`."""
    state, is_seeding = sweep.state[0], len(known.splits) == 0
    while True:
        if batch.counts[LENGTH]:
            _accept(priced, rates, batch, sweep, is_seeding)
        if state.work >= _STEP_WORK or state.members >= _STEP_MEMBERS // 2:
            return PAUSED
        length = _plan(priced, batch, sweep, is_seeding)
        if length == 0:
            return DONE
        if length > 1 and length * state.work_each > _SHARED_WORK:
            return SHARE
        propose(priced, tables, rates, batch, known, scratch)
