"""Growing one block: nodes join and leave while that saves bits."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from explorer.algorithms.marks import new_marks, take_slot, unmark
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.methods.vog.prices import (
    CLAIMED,
    CODED,
    ONE_BLOCK,
    PricedGraph,
    Rates,
    Tables,
    block_bits,
    is_large,
    prefetch_nodes,
    price_at,
)
from explorer.summaries.lists import lower_bound

_OUTSIDE = -1
_MOST_PASSES = 60
_NEVER_A_HUB = 100
_ALIKE = 0.3
"""A core may be a clique cut in two if each side has this share of the core's density."""
_LISTING = 1.0
"""The bits of a block's place in the list. The selection counts them exactly."""
_SHARED_EDGE = 1.0
"""The bits of an edge that a later block would code otherwise."""

# Penalties, in bits for each edge that a block is short of the least density. Under the lenient
# one it can overshoot and then shed other members, which amounts to a swap.
_LENIENT = 2.0
_FORBIDDING = 1e4

_LINKS = [("value", np.float64), ("edges", np.int32), ("uncoded", np.int32)]
_NEARBY = np.dtype(
    [("node", np.int32), ("side", np.int32), ("price", np.float32), ("released", np.int32)]
)
_BLOCK = np.dtype(
    [
        ("value", np.float64),
        ("gain", np.float64),
        *((name, np.int64) for name in ("edges", "uncoded", "first", "second", "is_core")),
        *((name, np.int64) for name in ("nearby", "hubs", "hub_degree", "work")),
    ]
)


class GrowingBlock(NamedTuple):
    """The block being grown, and the *nearby* nodes: its members and their neighbours."""

    block: np.ndarray
    """One record: the totals of the block's edges, the lengths of the lists below, and a count
    of the work done so far, in visits to an edge."""
    nearby: np.ndarray
    links: np.ndarray
    """For each nearby node and each side, the totals of its edges to the members there."""
    hubs: np.ndarray
    """The members whose rows are too long to read. Nearby nodes are looked up in them instead."""
    movable: np.ndarray
    """A bit for each nearby node, set once it has been a member or had two edges to one side."""
    marks: np.ndarray
    """A nearby node's place plus 1. Any other node has 0, or its `released_mark`."""


def new_growing_block(node_count: int) -> GrowingBlock:
    nearby, links = np.empty(node_count, _NEARBY), np.empty((node_count, 2), np.dtype(_LINKS))
    hubs, movable = np.empty(node_count + 1, np.int32), np.zeros(node_count // 64 + 1, np.int64)
    block = np.zeros(3, _BLOCK)[1:2]  # in cache lines that no other thread writes to
    return GrowingBlock(block, nearby, links, hubs, movable, new_marks(node_count))


@inline_kernel
def released_mark(open_degree: int, place: int, split: int, size: int) -> int:
    """For a member of a block that is taken to be gone: its open edges then, and its sides."""
    return -(4 * open_degree + (3 if split == size else 1 if place < split else 2))


@inline_kernel
def _link(growing: GrowingBlock, member: np.record, place: int, cover: int, sign: int) -> None:
    """Count in or out the edge, of this cover, from a member to the node at this place."""
    other, link = growing.nearby[np.uint64(place)], growing.links[np.uint64(place), member.side & 1]
    facing = (member.released & 1) << 1 | member.released >> 1 & 1
    cover = (cover - ONE_BLOCK * (other.released & facing != 0)) & 255
    link.edges += sign
    link.uncoded += sign * (cover & CODED == 0)
    value = _SHARED_EDGE if cover else min(member.price, other.price)
    link.value += sign * (cover & CLAIMED == 0) * value
    growing.movable[np.uint64(place >> 6)] |= int64(link.edges >= 2) << (place & 63)


@inline_kernel
def _link_to_hub(
    priced: PricedGraph, growing: GrowingBlock, hub: int, place: int, sign: int
) -> None:
    member, node = growing.nearby[hub], int64(growing.nearby[place].node)
    end = priced.indptr[member.node + 1]
    slot = lower_bound(priced.indices, priced.indptr[member.node], end, node)
    if slot < end and priced.indices[slot] == node:
        _link(growing, member, place, int64(priced.cover[slot]), sign)


@inline_kernel
def _place_of(priced: PricedGraph, growing: GrowingBlock, node: int) -> int:
    """This node's place among the nearby ones, which it joins if it is not one yet."""
    at = take_slot(growing.marks, node)
    mark = int64(growing.marks[at])
    if mark > 0:
        return mark - 1
    place = growing.block[0].nearby
    growing.marks[at] = growing.block[0].nearby = place + 1
    entry = growing.nearby[np.uint64(place)]
    entry.node, entry.side, entry.released = node, _OUTSIDE, -mark
    entry.price = priced.prices[-mark >> 2] if mark else price_at(priced, node)
    for side in range(2):
        link = growing.links[np.uint64(place), side]
        link.value = link.edges = link.uncoded = 0
    return place


@inline_kernel
def _prefetch_prices(priced: PricedGraph, low: int, high: int) -> None:
    if is_large(priced):
        for slot in range(np.uint64(low), np.uint64(high)):
            prefetch(priced.open_degree, priced.indices[slot])


@borrowing_kernel
def _move(priced: PricedGraph, growing: GrowingBlock, place: int, side: int, sign: int) -> None:
    """A nearby node joins (+1) or leaves (-1) this side."""
    block, entry = growing.block[0], growing.nearby[place]
    facing = growing.links[place, side ^ block.is_core]
    block.value += sign * facing.value
    block.edges += sign * facing.edges
    block.uncoded += sign * facing.uncoded
    block.first += sign * (1 - side)
    block.second += sign * side
    entry.side = side
    low, high = priced.indptr[entry.node], priced.indptr[entry.node + 1]
    known = block.nearby
    growing.movable[place >> 6] |= 1 << (place & 63)
    if high - low <= block.hub_degree:
        _prefetch_prices(priced, low, high)
        for slot in range(np.uint64(low), np.uint64(high)):
            other = _place_of(priced, growing, int64(priced.indices[slot]))
            _link(growing, entry, other, int64(priced.cover[slot]), sign)
        for at in range(block.hubs):
            for other in range(known, block.nearby):
                _link_to_hub(priced, growing, int64(growing.hubs[at]), other, sign)
        block.work += high - low + 4 * block.hubs * (block.nearby - known)
    else:
        for other in range(known):
            _link_to_hub(priced, growing, place, other, sign)
        block.work += 4 * known
        growing.hubs[block.hubs] = place
        block.hubs += sign
        for at in range(block.hubs if sign < 0 else 0):
            if growing.hubs[at] == place:
                growing.hubs[at] = growing.hubs[block.hubs]
    if sign < 0:
        entry.side = _OUTSIDE


@inline_kernel
def _cells(block: np.record, first: int, second: int) -> int:
    return first * second if block.is_core else first * (first - 1) // 2


@inline_kernel
def _worth(
    block: np.record,
    tables: Tables,
    rates: Rates,
    penalty: float,
    facing: np.record,
    side: int,
    sign: int,
) -> float:
    """The bits that the block would save after a move, less a penalty for each edge short."""
    first, second = block.first + sign * (1 - side), block.second + sign * side
    edges, uncoded = block.edges + sign * facing.edges, block.uncoded + sign * facing.uncoded
    cells = _cells(block, first, second)
    worth = block.value + sign * facing.value - _LISTING
    worth -= block_bits(tables, first, second, cells - edges + uncoded, uncoded)
    # Earlier blocks are taken to hold the same share of its gaps as of its edges.
    worth += rates.gap * (cells - edges) * uncoded / (edges + 1)
    short = rates.min_density * cells - edges
    return worth - penalty * short if short > 0 else worth


@inline_kernel
def _next_movable(movable: np.ndarray, place: int, end: int) -> int:
    """The first from this place on, or else a place that is not before `end`."""
    while place < end:
        word = movable[np.uint64(place >> 6)] >> (place & 63)
        if word:
            return place + trailing_zeros(word)  # type: ignore[call-arg]
        place = (place | 63) + 1
    return end


@borrowing_kernel
def _climb(
    priced: PricedGraph, growing: GrowingBlock, tables: Tables, rates: Rates, penalty: float
) -> float:
    """Make moves until none gains, and return the block's worth.

    Each pass makes only the moves that gain at least half of what the best one left did before.
    """
    block, nearby, links = growing.block[0], growing.nearby, growing.links
    is_core, bar = block.is_core, np.inf
    worth = _worth(block, tables, rates, penalty, links[0, 0], is_core, is_core & 0)
    for _ in range(_MOST_PASSES):
        best, moved = 0.0, False
        block.work += block.nearby // 2
        end = block.nearby
        place = _next_movable(growing.movable, int64(0), end)
        while place < end:
            for side in range(is_core + 1):
                facing, sign = links[place, side ^ is_core], int64(1)
                if nearby[place].side == _OUTSIDE:
                    if facing.edges < 2:
                        continue
                elif nearby[place].side == side:
                    sign = -sign
                    if (block.second if side else block.first) <= 3 - is_core:
                        continue
                else:
                    continue
                gain = _worth(block, tables, rates, penalty, facing, side, sign) - worth
                if gain >= bar:
                    _move(priced, growing, place, side, sign)
                    worth, moved = worth + gain, True
                elif gain > best:
                    best = gain
                    prefetch(priced.indptr, nearby[place].node)
            place = _next_movable(growing.movable, place + 1, end)
        if best < 1e-3 and not moved:
            break
        bar = best / 2 + 1e-4 if best > 0 else bar / 2 + 1e-4
    return worth


@borrowing_kernel
def _set_up(priced: PricedGraph, growing: GrowingBlock, members: np.ndarray, split: int) -> None:
    block, size = growing.block[0], len(members)
    block.value = block.edges = block.uncoded = block.first = block.second = 0
    block.nearby, block.hubs, block.hub_degree = 0, 0, _NEVER_A_HUB
    block.is_core = split < size
    prefetch_nodes(priced, members)
    # Reading a row pays only if it is not much longer than the other members' together.
    for node in members:
        _place_of(priced, growing, int64(node))
        degree = priced.indptr[node + 1] - priced.indptr[node]
        block.hub_degree += 8 * (degree if degree < 16 * size else 16)
    for place in range(size):
        _move(priced, growing, place, int64(place >= split), int64(1))


@borrowing_kernel
def _write_out(growing: GrowingBlock, rates: Rates, members: np.ndarray) -> bool:
    """Write out the members. Returns whether they are a core in name only: a clique cut in two."""
    block = growing.block[0]
    first, second = 0, block.first
    within_first = within_second = 0
    for place in range(block.nearby):
        entry = growing.nearby[place]
        if entry.released:
            growing.marks[take_slot(growing.marks, int64(entry.node))] = -entry.released
        else:
            unmark(growing.marks, int64(entry.node))
        if entry.side == 0:
            members[first] = entry.node
            first += 1
            within_first += growing.links[place, 0].edges
        elif entry.side == 1:
            members[second] = entry.node
            second += 1
            within_second += growing.links[place, 1].edges
    for word in range(block.nearby // 64 + 1):
        growing.movable[word] = 0
    density = (2 * block.edges + within_first + within_second) / (second * (second - 1))
    if not block.is_core or density < 0.5 or density < rates.min_density:
        return False
    alike = _ALIKE * block.edges / (block.first * block.second)
    is_first_alike = within_first > alike * block.first * (block.first - 1)
    return is_first_alike and within_second > alike * block.second * (block.second - 1)


@borrowing_kernel
def grow(
    priced: PricedGraph,
    growing: GrowingBlock,
    tables: Tables,
    rates: Rates,
    members: np.ndarray,
    size: int,
    split: int,
) -> int:
    """Improve `members[:size]` in place. Returns the new size; `growing.block` has the rest."""
    block = growing.block[0]
    while True:
        _set_up(priced, growing, members[:size], split)
        for penalty in (_LENIENT, _FORBIDDING):
            block.gain = _climb(priced, growing, tables, rates, penalty)
        if block.edges / _cells(block, block.first, block.second) < rates.min_density:
            block.gain = -np.inf
        size = split = block.first + block.second
        if not _write_out(growing, rates, members):
            return size
