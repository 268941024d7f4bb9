"""Moving units between the groups of one level. Where each unit is a group, a move is a merge."""

import math
from typing import NamedTuple

import numpy as np

from explorer.algorithms.hashing import scramble
from explorer.algorithms.prefetch import prefetch, prefetch_rows
from explorer.compiled import borrowing_kernel, inline_kernel, int64, kernel
from explorer.methods.supernodes.nested.costs import (
    LN2,
    Prices,
    Tables,
    log_rise,
    spread_nats,
    volume_nats,
)
from explorer.methods.supernodes.nested.tallies import Tally, Units

_HALF = np.uint64(32)
_BLOCK = 32
"""The units whose partners are drawn together, so that their waits for memory overlap."""


class Sweep(NamedTuple):
    group: np.ndarray
    starts: np.ndarray
    members: np.ndarray
    """The groups' members as the sweep began."""
    sibling: np.ndarray
    """For each group, one that its members always try."""
    volume_nats: np.ndarray
    target: np.ndarray
    gain: np.ndarray
    """Of each unit's target, if the array has room."""
    tries: int
    heat: float
    """At infinity, each unit's target is its best offer, whatever that loses."""
    salt: np.uint64


class Batch(NamedTuple):
    """The units `start`, `start + stride`, and so on."""

    start: int
    stride: int
    size: int


class _Scratch(NamedTuple):
    edges: np.ndarray
    """From the unit in hand to each group."""
    touched: np.ndarray
    """The groups to which it has any."""
    linked: np.ndarray
    offered: np.ndarray
    last_offer: np.ndarray
    partners: np.ndarray


@inline_kernel
def _new_scratch(count: int, tries: int) -> _Scratch:
    return _Scratch(
        np.zeros(count, np.int32),
        np.empty(count + 1, np.uint32),
        np.empty(count, np.uint32),
        np.empty(tries + 3, np.uint32),
        np.zeros(count, np.int32),
        np.empty((tries, _BLOCK), np.uint32),
    )


@inline_kernel
def _below(limit: int, random: np.uint64) -> int:
    return int64(((random & np.uint64(0xFFFFFFFF)) * np.uint64(limit)) >> _HALF)


@inline_kernel
def _neighbour(units: Units, v: int, random: np.uint64) -> int:
    """The heavier of two at random, or v itself if it has none."""
    start = int64(units.indptr[v])
    degree = int64(units.indptr[v + 1]) - start
    if degree == 0:
        return v
    one, other = start + _below(degree, random), start + _below(degree, random >> _HALF)
    return int64(units.indices[one if units.weights[one] >= units.weights[other] else other])


@inline_kernel
def _draw_partners(units: Units, sweep: Sweep, block: Batch, partners: np.ndarray) -> None:
    """In turn, a neighbour's neighbour, a neighbour of its group, and a neighbour.

    Each step is taken for the whole block before the next.
    """
    for turn in range(sweep.tries):
        salt, drawn = scramble(sweep.salt + np.uint64(turn)), partners[turn]
        for i in range(block.size):
            v = block.start + i * block.stride
            random = scramble(salt + np.uint64(v))
            u = _neighbour(units, v, random)
            drawn[i] = _below(len(sweep.group), random) if u == v or turn % 8 == 7 else u
        for i in range(block.size * (turn % 3 == 1)):
            random = scramble(~salt + np.uint64(block.start + i * block.stride))
            t = sweep.group[drawn[i]]
            place = _below(sweep.starts[t + 1] - sweep.starts[t], random)
            drawn[i] = sweep.members[sweep.starts[t] + place]
        for i in range(block.size * (turn % 3 < 2 and turn % 8 != 7)):
            random = scramble(scramble(salt) + np.uint64(block.start + i * block.stride))
            drawn[i] = _neighbour(units, int64(drawn[i]), random)
            prefetch(sweep.group, drawn[i])


@inline_kernel
def _prefetch_groups(units: Units, group: np.ndarray, v: int) -> None:
    for at in range(units.indptr[v], units.indptr[v + 1]):
        prefetch(group, units.indices[at])


@inline_kernel
def _load(units: Units, group: np.ndarray, scratch: _Scratch, v: int) -> int:
    """Take unit v in hand, and say how many groups it touches."""
    touched = 0
    for at in range(units.indptr[v], units.indptr[v + 1]):
        t = np.uint32(group[units.indices[at]])
        scratch.touched[np.uint64(touched)] = t
        touched += scratch.edges[t] == 0
        scratch.edges[t] += units.weights[at]
    return touched


@inline_kernel
def _unload(scratch: _Scratch, touched: int) -> None:
    for i in range(touched):
        scratch.edges[scratch.touched[i]] = 0


@inline_kernel
def _list_linked(tally: Tally, scratch: _Scratch, s: int) -> int:
    """The other groups to which s or the unit in hand has edges. A branch would be mispredicted."""
    row, count = tally.edges[s], np.uint64(0)
    for t in range(len(row)):
        scratch.linked[count] = t
        count += np.uint64(((row[t] | scratch.edges[t]) != 0) & (t != s))
    return int64(count)


@inline_kernel
def _cost_in(
    tables: Tables,
    units: Units,
    tally: Tally,
    prices: Prices,
    sweep: Sweep,
    scratch: _Scratch,
    touched: int,
    v: int,
    r: int,
    s: int,
) -> float:
    """What unit v, which is in group r, adds to the length as a member of group s."""
    own, is_lowest = int64(r == s), tally.degree_counts.shape[1] > 0
    size, to_s = int64(units.size[v]), int64(scratch.edges[s])
    others, within = tally.size[s] - own * size, to_s + units.inner[v]
    inner, row, parent = tally.edges[s, s] - own * within, np.uint64(s), np.uint64(prices.parent[s])
    cost = units.inner[v] * prices.edge[parent, parent] + (others == 0) * prices.child[parent]
    for i in range(touched):
        t = scratch.touched[i]
        mine = int64(scratch.edges[t])
        cost += mine * prices.edge[parent, np.uint64(prices.parent[t])]
        if is_lowest and t != s:
            cost -= log_rise(tables, tally.edges[row, t] - own * mine - (t == r) * to_s, mine)
    if is_lowest:
        for at in range(units.degree_starts[v], units.degree_starts[v + 1]):
            mine = int64(units.degree_counts[at])
            cost -= log_rise(tables, tally.degree_counts[row, units.degrees[at]] - own * mine, mine)
        sign = 1 - 2 * own
        changed = volume_nats(
            tables, tally.volume[s] + sign * units.volume[v], tally.size[s] + sign * size
        )
        cost += sign * (changed - sweep.volume_nats[s])
        return cost - log_rise(tables, inner, within) - LN2 * within
    joined = others + size
    for i in range(_list_linked(tally, scratch, s)):
        t = scratch.linked[i]
        mine = int64(scratch.edges[t])
        edges = tally.edges[row, t] - own * mine - (t == r) * to_s
        width = tally.size[t] - (t == r) * size
        cost += spread_nats(tables, joined * width, edges + mine)
        cost -= spread_nats(tables, others * width, edges)
    cost += spread_nats(tables, joined * (joined + 1) // 2, inner + within)
    cost -= spread_nats(tables, others * (others + 1) // 2, inner)
    return cost - log_rise(tables, others, size)


@inline_kernel
def _move(
    tables: Tables,
    units: Units,
    tally: Tally,
    sweep: Sweep,
    scratch: _Scratch,
    touched: int,
    v: int,
) -> None:
    """Take the unit in hand out of its group, and put it in its target."""
    for s, sign in ((int64(sweep.group[v]), -1), (int64(sweep.target[v]), 1)):
        for i in range(touched):
            t = scratch.touched[i]
            tally.edges[s, t] += sign * scratch.edges[t]
            tally.edges[t, s] = tally.edges[s, t]
        tally.edges[s, s] += sign * units.inner[v]
        tally.size[s] += sign * units.size[v]
        tally.volume[s] += sign * units.volume[v]
        for at in range(units.degree_starts[v], units.degree_starts[v + 1]):
            tally.degree_counts[s, units.degrees[at]] += sign * units.degree_counts[at]
        sweep.volume_nats[s] = volume_nats(tables, int64(tally.volume[s]), int64(tally.size[s]))
    sweep.group[v] = sweep.target[v]


@inline_kernel
def _most_linked(scratch: _Scratch, touched: int, r: int, salt: np.uint64) -> int:
    """The group other than r to which the unit in hand has most edges. Ties go by lot."""
    most = int64(r)
    for i in range(touched):
        t = scratch.touched[i]
        lot = int64((np.uint64(t) * (salt | np.uint64(1))) >> np.uint64(56))
        most = max(most, (scratch.edges[t] * (t != r) << 8 | lot) << 24 | t)
    return most & 0xFFFFFF


@inline_kernel
def _list_offers(
    units: Units, tally: Tally, sweep: Sweep, scratch: _Scratch, touched: int, v: int, place: int
) -> int:
    """The distinct other groups of v's side: its sibling, its most linked, and its partners'."""
    r, offers = int64(sweep.group[v]), 0
    scratch.last_offer[r] = v + 1
    for turn in range(-2, sweep.tries):
        if turn == -2:
            s = int64(sweep.sibling[r])
        elif turn == -1:
            s = _most_linked(scratch, touched, r, scramble(sweep.salt ^ np.uint64(v)))
        else:
            s = int64(sweep.group[scratch.partners[turn, place]])
        is_new = scratch.last_offer[s] != v + 1
        scratch.last_offer[s], scratch.offered[offers] = v + 1, s
        offers += is_new & (tally.size[s] > 0) & (tally.side[s] == units.side[v])
    return offers


@borrowing_kernel
def _rate_block(
    tables: Tables,
    units: Units,
    tally: Tally,
    prices: Prices,
    sweep: Sweep,
    scratch: _Scratch,
    block: Batch,
    moves_at_once: bool,
) -> None:
    _draw_partners(units, sweep, block, scratch.partners)
    for place in range(block.size):
        v = block.start + place * block.stride
        if not moves_at_once and place + 1 < block.size:
            _prefetch_groups(units, sweep.group, v + block.stride)
        r, touched = int64(sweep.group[v]), _load(units, sweep.group, scratch, v)
        offers = _list_offers(units, tally, sweep, scratch, touched, v, place)
        if not offers:
            _unload(scratch, touched)
            continue
        scratch.offered[offers] = best = r
        least = cost = np.inf
        for i in range((offers + 1) * (not moves_at_once and touched < 64)):
            row = tally.edges[scratch.offered[i]]
            for j in range(touched):
                prefetch(row, scratch.touched[j])
        for i in range(offers + 1):
            s = int64(scratch.offered[i])
            cost = _cost_in(tables, units, tally, prices, sweep, scratch, touched, v, r, s)
            if cost < least and s != r:
                least, best = cost, s
        gain, lot = cost - least, (scramble(~sweep.salt + np.uint64(v)) >> _HALF) / 2**32
        if len(sweep.gain):
            sweep.gain[v] = gain
        if gain > 1e-9 or (gain > -20 * sweep.heat and gain > sweep.heat * math.log(lot)):
            sweep.target[v] = best
            if moves_at_once:
                _move(tables, units, tally, sweep, scratch, touched, v)
        _unload(scratch, touched)


@kernel
def choose_targets(
    tables: Tables,
    units: Units,
    tally: Tally,
    prices: Prices,
    sweep: Sweep,
    batch: Batch,
    moves_at_once: bool,
    first: int,
    last: int,
) -> None:
    """Offer this part of a batch some groups, and let each unit choose the best.

    Unless it moves at once, a unit's choice depends on no other's.
    """
    scratch = _new_scratch(len(tally.size), sweep.tries)
    for at in range(first, last, _BLOCK):
        block = Batch(batch.start + at * batch.stride, batch.stride, min(_BLOCK, last - at))
        _rate_block(tables, units, tally, prices, sweep, scratch, block, moves_at_once)


@kernel
def make_moves(tables: Tables, units: Units, tally: Tally, sweep: Sweep, batch: Batch) -> None:
    """Put a batch's units in their targets."""
    movers, count = np.empty(batch.size, np.int64), 0
    for v in range(batch.start, batch.start + batch.size * batch.stride, batch.stride):
        movers[count] = v
        count += sweep.target[v] != sweep.group[v]
    _move_all(tables, units, tally, sweep, _new_scratch(len(tally.size), 0), movers[:count])


@borrowing_kernel
def _move_all(
    tables: Tables, units: Units, tally: Tally, sweep: Sweep, scratch: _Scratch, movers: np.ndarray
) -> None:
    for at, v in enumerate(movers):
        prefetch_rows(units.indptr, units.indices, movers, at)
        prefetch_rows(units.indptr, units.weights, movers, at)
        _prefetch_groups(units, sweep.group, movers[min(at + 1, len(movers) - 1)])
        touched = _load(units, sweep.group, scratch, v)
        _move(tables, units, tally, sweep, scratch, touched, v)
        _unload(scratch, touched)


@kernel
def volume_nats_of(tables: Tables, tally: Tally) -> np.ndarray:
    nats = np.empty(len(tally.size))
    for s in range(len(nats)):
        nats[s] = volume_nats(tables, int64(tally.volume[s]), int64(tally.size[s]))
    return nats
