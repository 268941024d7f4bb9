"""Growing one block: nodes join and leave while that saves bits."""

from typing import NamedTuple

import numpy as np

from explorer.compiled import borrowing_kernel, inline_kernel, wide
from explorer.methods.vog.market import CLAIMED, CODED, Market, Tables, Terms, block_bits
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

# Fines, in bits for each edge that a block is short of the least density. Under the lenient one
# it can overshoot and then shed other members, which amounts to a swap.
_LENIENT = 2.0
_FORBIDDING = 1e4

_LINKS = [("value", np.float64), ("edges", np.int32), ("uncoded", np.int32)]
_PROSPECT = np.dtype([("node", np.int32), ("side", np.int32)])
_BLOCK = np.dtype(
    [
        ("value", np.float64),
        ("gain", np.float64),
        *((name, np.int64) for name in ("edges", "uncoded", "first", "second", "is_core")),
        *((name, np.int64) for name in ("prospects", "hubs", "hub_degree", "work")),
    ]
)


class Bench(NamedTuple):
    """The block being grown, and its *prospects*: the members and their neighbours."""

    block: np.ndarray
    """One record: the totals of the block's edges, the lengths of the lists below, and a count
    of the work done so far, in visits to an edge."""
    prospects: np.ndarray
    links: np.ndarray
    """For each prospect and each side, the totals of its edges to the members there."""
    hubs: np.ndarray
    """The members whose rows are too long to read. Each prospect is looked up in them instead."""


def make_bench(node_count: int) -> Bench:
    prospects, links = np.empty(node_count, _PROSPECT), np.empty((node_count, 2), np.dtype(_LINKS))
    return Bench(np.zeros(1, _BLOCK), prospects, links, np.empty(node_count, np.int64))


@inline_kernel
def _link(link: np.record, terms: Terms, cover: int, price: float, other: float, sign: int) -> None:
    """Count an edge in or out, given its cover and the prices at its ends."""
    link.edges += sign
    if not cover & CODED:
        link.uncoded += sign
    if not cover & CLAIMED:
        link.value += sign * (_SHARED_EDGE if cover else price if price < other else other)


@borrowing_kernel
def _link_to_hub(
    market: Market, bench: Bench, terms: Terms, hub: int, place: int, sign: int
) -> None:
    member, node = bench.prospects[hub], wide(bench.prospects[place].node)
    end = market.indptr[member.node + 1]
    slot = lower_bound(market.indices, market.indptr[member.node], end, node)
    if slot < end and market.indices[slot] == node:
        price, other = market.nodes[member.node].price, market.nodes[node].price
        _link(bench.links[place, member.side], terms, market.cover[slot], price, other, sign)


@inline_kernel
def _enlist(market: Market, bench: Bench, node: int) -> int:
    """Make this node a prospect. Returns its place."""
    place = bench.block[0].prospects
    bench.block[0].prospects += 1
    market.nodes[node].place = place
    bench.prospects[place].node, bench.prospects[place].side = node, _OUTSIDE
    for side in range(2):
        link = bench.links[place, side]
        link.value = link.edges = link.uncoded = 0
    return place


@borrowing_kernel
def _move(market: Market, bench: Bench, terms: Terms, place: int, side: int, sign: int) -> None:
    """A prospect joins (+1) or leaves (-1) this side."""
    block, prospect = bench.block[0], bench.prospects[place]
    facing = bench.links[place, side ^ block.is_core]
    block.value += sign * facing.value
    block.edges += sign * facing.edges
    block.uncoded += sign * facing.uncoded
    block.first += sign * (1 - side)
    block.second += sign * side
    prospect.side = side
    low, high = market.indptr[prospect.node], market.indptr[prospect.node + 1]
    known, price = block.prospects, market.nodes[prospect.node].price
    if high - low <= block.hub_degree:
        for slot in range(low, high):
            node = market.indices[slot]
            other = wide(market.nodes[node].place)
            if other < 0:
                other = _enlist(market, bench, node)
            link = bench.links[other, side]
            _link(link, terms, market.cover[slot], price, market.nodes[node].price, sign)
        for at in range(block.hubs):
            for other in range(known, block.prospects):
                _link_to_hub(market, bench, terms, bench.hubs[at], other, sign)
        block.work += high - low + 4 * block.hubs * (block.prospects - known)
    else:
        for other in range(known):
            _link_to_hub(market, bench, terms, place, other, sign)
        block.work += 4 * known
        bench.hubs[block.hubs] = place
        block.hubs += sign
        for at in range(block.hubs if sign < 0 else 0):
            if bench.hubs[at] == place:
                bench.hubs[at] = bench.hubs[block.hubs]
    if sign < 0:
        prospect.side = _OUTSIDE


@inline_kernel
def _cells(block: np.record, first: int, second: int) -> int:
    return first * second if block.is_core else first * (first - 1) // 2


@inline_kernel
def _worth(
    block: np.record,
    tables: Tables,
    terms: Terms,
    fine: float,
    facing: np.record,
    side: int,
    sign: int,
) -> float:
    """The bits that the block would save after a move, less a fine for each edge it is short."""
    first, second = block.first + sign * (1 - side), block.second + sign * side
    edges, uncoded = block.edges + sign * facing.edges, block.uncoded + sign * facing.uncoded
    cells = _cells(block, first, second)
    worth = block.value + sign * facing.value - _LISTING
    worth -= block_bits(tables, first, second, cells - edges + uncoded, uncoded)
    # Earlier blocks are taken to hold the same share of its gaps as of its edges.
    worth += terms.gap * (cells - edges) * uncoded / (edges + 1)
    short = terms.min_density * cells - edges
    return worth - fine * short if short > 0 else worth


@borrowing_kernel
def _climb(market: Market, bench: Bench, tables: Tables, terms: Terms, fine: float) -> float:
    """Make moves until none gains, and return the block's worth.

    Each pass makes only the moves that gain at least half of what the best one left did before.
    """
    block, prospects, links = bench.block[0], bench.prospects, bench.links
    is_core, bar = block.is_core, np.inf
    worth = _worth(block, tables, terms, fine, links[0, 0], is_core, is_core & 0)
    for _ in range(_MOST_PASSES):
        best, moved = 0.0, False
        block.work += block.prospects // 2
        for place in range(block.prospects):
            for side in range(is_core + 1):
                facing, sign = links[place, side ^ is_core], wide(1)
                if prospects[place].side == _OUTSIDE:
                    if facing.edges < 2:
                        continue
                elif prospects[place].side == side:
                    sign = -sign
                    if (block.second if side else block.first) <= 3 - is_core:
                        continue
                else:
                    continue
                gain = _worth(block, tables, terms, fine, facing, side, sign) - worth
                if gain >= bar:
                    _move(market, bench, terms, place, side, sign)
                    worth, moved = worth + gain, True
                elif gain > best:
                    best = gain
        if best < 1e-3 and not moved:
            break
        bar = best / 2 + 1e-4 if best > 0 else bar / 2 + 1e-4
    return worth


@borrowing_kernel
def _set_up(market: Market, bench: Bench, terms: Terms, members: np.ndarray, split: int) -> None:
    block, size = bench.block[0], len(members)
    block.value = block.edges = block.uncoded = block.first = block.second = 0
    block.prospects, block.hubs, block.hub_degree = 0, 0, _NEVER_A_HUB
    block.is_core = split < size
    # Reading a row pays only if it is not much longer than the other members' together.
    for node in members:
        _enlist(market, bench, node)
        degree = market.indptr[node + 1] - market.indptr[node]
        block.hub_degree += 8 * (degree if degree < 16 * size else 16)
    for place in range(size):
        _move(market, bench, terms, place, wide(place >= split), wide(1))


@borrowing_kernel
def _take_down(market: Market, bench: Bench, terms: Terms, members: np.ndarray) -> bool:
    """Write out the members. Returns whether they are a core in name only: a clique cut in two."""
    block = bench.block[0]
    first, second = 0, block.first
    within_first = within_second = 0
    for place in range(block.prospects):
        prospect = bench.prospects[place]
        market.nodes[prospect.node].place = -1
        if prospect.side == 0:
            members[first] = prospect.node
            first += 1
            within_first += bench.links[place, 0].edges
        elif prospect.side == 1:
            members[second] = prospect.node
            second += 1
            within_second += bench.links[place, 1].edges
    density = (2 * block.edges + within_first + within_second) / (second * (second - 1))
    if not block.is_core or density < 0.5 or density < terms.min_density:
        return False
    alike = _ALIKE * block.edges / (block.first * block.second)
    is_first_alike = within_first > alike * block.first * (block.first - 1)
    return is_first_alike and within_second > alike * block.second * (block.second - 1)


@borrowing_kernel
def grow(
    market: Market,
    bench: Bench,
    tables: Tables,
    terms: Terms,
    members: np.ndarray,
    size: int,
    split: int,
) -> int:
    """Improve the block `members[:size]` in place. Returns its size; `bench.block` has the rest."""
    block = bench.block[0]
    while True:
        _set_up(market, bench, terms, members[:size], split)
        for fine in (_LENIENT, _FORBIDDING):
            block.gain = _climb(market, bench, tables, terms, fine)
        if block.edges / _cells(block, block.first, block.second) < terms.min_density:
            block.gain = -np.inf
        size = split = block.first + block.second
        if not _take_down(market, bench, terms, members):
            return size
