"""VoG's exact description length, kept up to date as structures are coded one by one.

The length depends only on how many edges and other pairs lie under each claim. Edges, and the few
other pairs that stars and chains claim, are *listed* with their claims; the rest are only counted.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.algorithms.prefetch import prefetch
from explorer.compiled import kernel
from explorer.graph import Graph
from explorer.summaries.codes import flags, universal
from explorer.summaries.items import Items
from explorer.summaries.lists import cells_among
from explorer.summaries.structures.cells import Cells, list_cells, thin_cells
from explorer.summaries.structures.codes import (
    ABSENT,
    BIPARTITE,
    CHAIN,
    EXACT,
    KIND_COUNT,
    PRESENT,
    STAR,
    UNCLAIMED,
    claim_of,
    listing_bits,
    naming_bits,
    pattern_bits,
    shape_cells,
)
from explorer.summaries.structures.overlaps import BlockIndex, count_claims, index_blocks

_ENTRY = np.dtype(
    [
        *((name, np.int64) for name in ("kind", "start", "split", "end", "block")),
        # Set by `assess`:
        ("density", np.float64),
        ("own_bits", np.float64),
        # Set by `code`; the rank is -1 until then:
        ("rank", np.int64),
        ("explained", np.int64),
        ("model_bits", np.float64),
        ("error_bits", np.float64),
    ]
)


class Totals(NamedTuple):
    entries: np.ndarray
    """A record for each structure on offer."""
    changes: np.ndarray
    """What coding each would add to `pairs`, as last assessed."""
    pairs: np.ndarray
    """All pairs of nodes, by claim and by whether they are edges."""
    coded: np.ndarray
    """The number of structures coded of each kind, and then in all."""
    bits: np.ndarray
    """The model's and the error's."""


class BitCounter(NamedTuple):
    members: np.ndarray
    cells: Cells
    overlaps: BlockIndex
    totals: Totals


def empty_counter(graph: Graph, items: Items) -> BitCounter:
    """A counter of the empty model, with these structures on offer."""
    n, m = graph.node_count, graph.edge_count
    _check(items)
    index, numbers = index_blocks(items, n)
    entries = np.zeros(len(items), _ENTRY)
    entries["kind"], entries["block"], entries["rank"] = items.kinds, numbers, -1
    entries["start"], entries["end"] = items.starts[:-1], items.starts[1:]
    entries["split"] = items.splits
    pairs = np.zeros((4, 2), np.int64)
    pairs[UNCLAIMED] = n * (n - 1) // 2 - m, m
    changes = np.zeros((len(items), 4, 2), np.int64)
    coded = np.zeros(KIND_COUNT + 1, np.int64)
    totals = Totals(entries, changes, pairs, coded, np.array(plain_bits(graph)))
    return BitCounter(
        np.require(items.members, np.int32, ("C", "W")), list_cells(graph, items), index, totals
    )


def for_another_thread(counter: BitCounter) -> BitCounter:
    """The same counter with scratch arrays of its own. Threads may assess at once, but not code."""
    cells, overlaps = counter.cells, counter.overlaps
    return counter._replace(
        cells=cells._replace(places=cells.places.copy()),
        overlaps=overlaps._replace(shared=overlaps.shared.copy()),
    )


def _check(items: Items) -> None:
    """Kernels do not check their indices, so a method's slip must stop here."""
    kinds, firsts = items.kinds, items.splits - items.starts[:-1]
    has_two_parts = (kinds == STAR) | (kinds >= BIPARTITE)
    is_sound = (kinds < KIND_COUNT) & (items.sizes >= 2) & (firsts >= 1)
    is_sound &= (has_two_parts == (firsts < items.sizes)) & ((kinds != STAR) | (firsts == 1))
    if not is_sound.all():
        raise ValueError(f"Item {np.argmin(is_sound)} is not a well-formed structure.")


def plain_bits(graph: Graph) -> tuple[float, float]:
    """The model's and the error's bits with no structure at all."""
    n = graph.node_count
    return universal(1), pattern_bits(n * (n - 1) // 2, graph.edge_count)


def coding_order(counter: BitCounter) -> np.ndarray:
    """The structures that have been coded, from the first to the last."""
    ranks = counter.totals.entries["rank"]
    return np.argsort(ranks)[np.count_nonzero(ranks < 0) :]


@kernel
def assess(counter: BitCounter, item: int) -> np.ndarray:
    """Work out what coding this structure next would change. Returns its listed cells."""
    entry, change = counter.totals.entries[item], counter.totals.changes[item]
    nodes, cells = counter.members[entry.start : entry.end], counter.cells
    states = cells.states
    kind, split = entry.kind, entry.split - entry.start
    across = claim_of(kind)
    within = ABSENT if kind >= BIPARTITE else across
    if kind == STAR or kind == CHAIN:  # noqa: SIM109
        listed = thin_cells(cells, nodes, kind)
        unlisted = np.zeros((2, 4), np.int64)
    else:
        listed = cells_among(cells.starts, cells.columns, cells.places, nodes, split)
        for found in listed:
            prefetch(states, found >> 1)
        unlisted = count_claims(counter.overlaps, nodes, split, counter.totals.coded[KIND_COUNT])
        for found in listed:
            unlisted[found & 1, states[found >> 1].block_claim] -= 1
    for old in range(4):
        change[old, 0] = change[old, 1] = 0
    for old in range(4):
        for crossing in range(2):
            new = across if crossing else within
            if new > old:
                change[old, 0] -= unlisted[crossing, old]
                change[new, 0] += unlisted[crossing, old]
    edges = 0
    for found in listed:
        state, new = states[found >> 1], across if found & 1 else within
        if new > state.claim:
            change[state.claim, state.is_edge] -= 1
            change[new, state.is_edge] += 1
        if new >= PRESENT:
            edges += state.is_edge
    entry.density = edges / shape_cells(kind, split, len(nodes) - split)
    entry.own_bits = naming_bits(kind, split, len(nodes) - split, len(cells.places))
    entry.own_bits += pattern_bits(change[EXACT, 0] + change[EXACT, 1], change[EXACT, 1])
    return listed


@kernel
def bits_with(totals: Totals, item: int) -> tuple[float, float]:
    """The model's and the error's bits if this structure, as last assessed, came next."""
    entry, pairs, change = totals.entries[item], totals.pairs, totals.changes[item]
    listing = listing_bits(totals.coded[KIND_COUNT], totals.coded[entry.kind])
    missed = pairs[UNCLAIMED, 1] + change[UNCLAIMED, 1]
    unclaimed = pairs[UNCLAIMED, 0] + change[UNCLAIMED, 0] + missed
    wrong = pairs[ABSENT, 1] + change[ABSENT, 1] + pairs[PRESENT, 0] + change[PRESENT, 0]
    right = pairs[ABSENT, 0] + change[ABSENT, 0] + pairs[PRESENT, 1] + change[PRESENT, 1]
    exact = pairs[EXACT, 0] + change[EXACT, 0] + pairs[EXACT, 1] + change[EXACT, 1]
    error = pattern_bits(unclaimed, missed)
    error += math.log2(wrong + right + exact) + flags(wrong + right, wrong)
    return totals.bits[0] + listing + entry.own_bits, error


@kernel
def saving(totals: Totals, item: int) -> float:
    """The bits that this structure, as last assessed, would save if it came next."""
    model, error = bits_with(totals, item)
    return totals.bits[0] + totals.bits[1] - (model + error)


@kernel
def code(counter: BitCounter, item: int, listed: np.ndarray) -> None:
    """Add to the model the structure that `assess` has just returned these cells for."""
    totals = counter.totals
    entry = totals.entries[item]
    entry.model_bits, entry.error_bits = bits_with(totals, item)
    totals.bits[0], totals.bits[1] = entry.model_bits, entry.error_bits
    for claim in range(4):
        totals.pairs[claim, 0] += totals.changes[item, claim, 0]
        totals.pairs[claim, 1] += totals.changes[item, claim, 1]
    entry.rank = totals.coded[KIND_COUNT]
    totals.coded[KIND_COUNT] += 1
    totals.coded[entry.kind] += 1
    entry.explained = totals.changes[item, PRESENT, 1] + totals.changes[item, EXACT, 1]
    counter.overlaps.is_coded[entry.block] = True
    is_block = entry.kind != STAR and entry.kind != CHAIN
    across = claim_of(entry.kind)
    within = ABSENT if entry.kind >= BIPARTITE else across
    states, owners = counter.cells.states, counter.cells.owners
    for found in listed:
        prefetch(states, found >> 1)
        prefetch(owners, found >> 1)
    for found in listed:
        state, new = states[found >> 1], across if found & 1 else within
        if new >= PRESENT > state.claim:
            owners[found >> 1] = entry.rank
        if new > state.claim:
            state.claim = new
        if is_block and new > state.block_claim:
            state.block_claim = new


@kernel
def code_in_order(counter: BitCounter, start: int, end: int, least_saving: float) -> None:
    """Go once through these structures, and code each that saves at least so many bits."""
    for item in range(start, end):
        listed = assess(counter, item)
        if saving(counter.totals, item) >= least_saving:
            code(counter, item, listed)
