"""Finding one owner's largest clique among the free nodes, or lowering its bound."""

from typing import NamedTuple

import numpy as np

from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.methods.motifs.clique_search import (
    GAVE_UP,
    NONE,
    Search,
    bit,
    find_clique,
    new_search,
    peel_colours,
    prefer_low_ids,
)
from explorer.methods.motifs.owners import TAKEN, Owners, prefetch_row, row_of
from explorer.summaries.lists import lower_bound

_SIEVE_MASK = 8191


class Scratch(NamedTuple):
    """One thread's working memory."""

    search: Search
    nodes: np.ndarray
    """The owner's free higher neighbours, ascending. `search.nodes` has their ids."""
    has_colour: np.ndarray
    sifted: np.ndarray
    """Room for the part of a row that passes the sieve."""
    sieve: np.ndarray
    """By their low bits, the place of one of `nodes` plus 1, or 0."""


def new_scratch(most_nodes: int) -> Scratch:
    nodes, has_colour = np.zeros(most_nodes + 64, np.int32), np.zeros(most_nodes + 128, bool)
    sieve = np.zeros(_SIEVE_MASK + 1, np.uint16)
    return Scratch(new_search(most_nodes), nodes, has_colour, nodes.copy(), sieve)


@inline_kernel
def _gather(owners: Owners, owner: int, scratch: Scratch) -> tuple[int, int]:
    """List the owner's free higher neighbours. Returns their count and their count of colours."""
    nodes, has_colour, (start, end) = scratch.nodes, scratch.has_colour, row_of(owners, owner)
    count = colours = 0
    has_colour[TAKEN] = True
    for slot in range(np.uint64(start), np.uint64(end)):
        nodes[count] = owners.higher[slot]
        colour = owners.colour[np.uint32(owners.higher[slot])]
        count += colour != TAKEN
        colours += not has_colour[colour]
        has_colour[colour] = True
    for node in nodes[:count]:
        has_colour[owners.colour[np.uint32(node)]] = False
    return count, colours


@inline_kernel
def _load(owners: Owners, scratch: Scratch, count: int) -> None:
    """Write the links among the gathered nodes as bit sets, and allow them all."""
    search, nodes, _, sifted, sieve = scratch
    rows, words, steps = search.rows, (count + 63) // 64, 0
    for w in range(words):
        search.allowed[0, w] = 0
    for node in nodes[:count]:
        prefetch_row(owners, int64(node))
    for i in range(count):
        search.allowed[0, i >> 6] |= bit(i)
        for w in range(words):
            rows[i, w] = 0
        start, end = row_of(owners, int64(nodes[i]))
        passed = np.uint64(0)
        for slot in range(np.uint64(start), np.uint64(end)):  # a branch here is often mispredicted
            sifted[passed] = owners.higher[slot]
            passed += np.uint64(sieve[owners.higher[slot] & _SIEVE_MASK] > 0)
        for at in range(passed):
            other = int64(sifted[at])
            j = sieve[other & _SIEVE_MASK] - 1
            if nodes[j] != other:
                j = lower_bound(nodes, int64(0), j, other)
            if nodes[j] == other:
                rows[i, j >> 6] |= bit(j)
                rows[j, i >> 6] |= bit(i)
        sieve[nodes[i] & _SIEVE_MASK] = i + 1
        steps += end - start
    for node in nodes[:count]:
        sieve[node & _SIEVE_MASK] = 0
    search.steps[0] += steps


@inline_kernel
def _grow_greedily(owners: Owners, scratch: Scratch, count: int) -> None:
    """Mark `in_clique` each gathered node that is linked to all those marked before it."""
    search, members, size = scratch.search, scratch.search.chosen, 0
    for i in range(count):
        links, (start, end) = 0, row_of(owners, int64(scratch.nodes[i]))
        # Rows begin with the highest degrees, as `nodes` does: a missing member shows early.
        for other in owners.higher[start:end]:
            search.steps[0] += 1
            if links == size or other > members[links]:
                break
            links += other == members[links]
        search.in_clique[i] = links == size
        members[size] = scratch.nodes[i]
        size += links == size


@inline_kernel
def _record(owners: Owners, owner: int, scratch: Scratch, count: int) -> None:
    """Keep the nodes marked `in_clique` as the owner's clique, by insertion sort."""
    clique, size = owners.cliques[row_of(owners, owner)[0] :], 0
    for i in range(count):
        if scratch.search.in_clique[i]:
            place = size
            while place and owners.ids[clique[place - 1]] > scratch.search.nodes[i]:
                clique[place] = clique[place - 1]
                place -= 1
            clique[place] = scratch.nodes[i]
            size += 1
    owners.size[owner], owners.known[owner] = size + 1, True


@borrowing_kernel
def examine(
    owners: Owners, owner: int, scratch: Scratch, allowance: int, settles: np.bool_
) -> bool:
    """Find the owner's clique or lower its bound. Returns False if the steps did not suffice.

    It then `settles` for a clique that may not be the right one, or else leaves the bound as it is.
    """
    search, need = scratch.search, owners.size[owner] - 1
    owners.known[owner] = False
    count, colours = _gather(owners, owner, scratch)
    words = (count + 63) // 64
    search.steps[0] += 50 + count
    if colours >= need and allowance > 0:
        _load(owners, scratch, count)
        colours = peel_colours(search, int64(0), words, need)
    if colours < need:
        owners.size[owner] = colours + 1
        return True
    for i in range(count):
        search.nodes[i], search.in_clique[i] = owners.ids[scratch.nodes[i]], True
    if count == need and allowance > 0:  # each took a colour of its own, so all are linked
        _record(owners, owner, scratch, count)
        return True
    # One straight descent is always allowed, so that a huge clique is not taken for a hard one.
    step_limit = search.steps[0] + allowance + need * count * (words + 3)
    outcome = find_clique(search, need, words, step_limit) if allowance > 0 else GAVE_UP
    if outcome == NONE:
        owners.size[owner] = need
        return True
    if outcome == GAVE_UP:
        _grow_greedily(owners, scratch, count)
    exact = outcome != GAVE_UP and prefer_low_ids(search, count, need, step_limit)
    if exact or settles:
        _record(owners, owner, scratch, count)
    return exact


@borrowing_kernel
def examine_all(owners: Owners, scratch: Scratch, some: np.ndarray, most_steps: int) -> int:
    """Examine these owners while the steps last, and return the steps. Threads may do so at once.

    Memory is asked for in four stages, each of which tells what the next one will read.
    """
    steps, last = scratch.search.steps, len(some) - 1
    before = steps[0]
    for at in range(last + 1):
        prefetch(owners.rows, some[min(at + 12, last)])
        prefetch_row(owners, int64(some[min(at + 8, last)]))
        start, end = row_of(owners, int64(some[min(at + 4, last)]))
        for node in owners.higher[start:end]:
            prefetch(owners.colour, node)
            prefetch(owners.rows, node)
        start, end = row_of(owners, int64(some[min(at + 1, last)]))
        for node in owners.higher[start:end]:
            prefetch_row(owners, int64(node))
        left = most_steps - (steps[0] - before)
        if left > 0 and not owners.known[some[at]]:
            examine(owners, int64(some[at]), scratch, left, np.bool_(False))
    used, steps[0] = steps[0] - before, before
    return used
