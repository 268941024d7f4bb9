"""Is there a clique of a given size among a few nodes? Branch and bound on bit sets.

A clique has at most one node of each colour of a proper colouring. So one of `need` nodes must use
a node outside any `need - 1` colour classes, and only those nodes are branched on.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from explorer.compiled import inline_kernel, int64, kernel

FOUND, NONE, GAVE_UP = 0, 1, 2


class Search(NamedTuple):
    """Work space. Bit i of a set stands for `nodes[i]`; only the first `words` words are in use."""

    nodes: np.ndarray
    rows: np.ndarray
    """Each node's neighbours."""
    allowed: np.ndarray
    """At each depth, the nodes that are linked to all those chosen above it."""
    branches: np.ndarray
    """At each depth, the allowed nodes that are still to be tried."""
    spare: np.ndarray
    chosen: np.ndarray
    in_clique: np.ndarray
    steps: np.ndarray
    """The work done so far: one number that stands in for time, alike on every machine."""


def _padded(rows: int, words: int) -> np.ndarray:
    """Zeros, in cache lines that no other thread writes to."""
    return np.zeros((rows + 32, words), np.int64)[16:-16]


def new_search(most_nodes: int) -> Search:
    size, words = most_nodes + 2, most_nodes // 64 + 1
    rows, allowed, branches = (_padded(size, words) for _ in range(3))
    nodes, chosen = np.zeros(size, np.int32), np.zeros(size, np.int32)
    spare, steps = _padded(2, words), _padded(1, 1)[0]
    return Search(nodes, rows, allowed, branches, spare, chosen, np.zeros(size, bool), steps)


@inline_kernel
def bit(position: int) -> int:
    """The mask of a position within its word, which is `position >> 6`."""
    return 1 << (position & 63)


@kernel
def peel_colours(search: Search, depth: int, words: int, most: int) -> int:
    """Set `branches` to `allowed` without up to `most` colour classes. Returns how many went."""
    rows, allowed, left, open_ = search.rows, search.allowed, search.branches, search.spare
    remaining = 0
    for w in range(words):
        left[depth, w] = allowed[depth, w]
        remaining |= allowed[depth, w]
    colours = coloured = 0
    while remaining and colours < most:
        colours += 1
        remaining = 0
        for w in range(words):
            open_[0, w] = left[depth, w]
        for w in range(words):
            word, taken = open_[0, w], 0
            while word:
                node = np.uint64(64 * w + trailing_zeros(word))  # type: ignore[call-arg]
                taken |= word & -word
                word &= (word - 1) & ~rows[node, w]
                for later in range(np.uint64(w + 1), np.uint64(words)):
                    open_[0, later] &= ~rows[node, later]
                coloured += 1
            left[depth, w] ^= taken
            remaining |= left[depth, w]
    search.steps[0] += (coloured + 1) * (words + 2)
    return colours


@kernel
def find_clique(search: Search, need: int, words: int, step_limit: int) -> int:
    """Look for `need` linked nodes in `allowed[0]`, which is used up. They go into `chosen`."""
    rows, allowed, branches = search.rows, search.allowed, search.branches
    if need == 0:
        return FOUND
    depth = int64(0)
    peel_colours(search, depth, words, need - 1)
    while depth >= 0:
        w = words - 1
        while w >= 0 and branches[depth, w] == 0:
            w -= 1
        if w < 0:
            depth -= 1
            continue
        node = 64 * w + 63 - leading_zeros(branches[depth, w])  # type: ignore[call-arg]
        search.chosen[depth] = node
        if depth + 1 == need:
            return FOUND
        if search.steps[0] > step_limit:
            return GAVE_UP
        branches[depth, w] ^= bit(node)
        allowed[depth, w] ^= bit(node)
        for w in range(words):
            allowed[depth + 1, w] = allowed[depth, w] & rows[node, w]
        depth += 1
        peel_colours(search, depth, words, need - depth - 1)
    return NONE


@kernel
def prefer_low_ids(search: Search, count: int, need: int, step_limit: int) -> bool:
    """Mark `in_clique` the clique of the size just found that comes first by node id.

    Returns False if the steps ran out, and a clique of that size is marked all the same.
    """
    nodes, rows, in_clique, spare = search.nodes, search.rows, search.in_clique, search.spare
    words = (count + 63) // 64
    for w in range(words):
        spare[1, w] = 0  # the undecided nodes
    for i in range(count):
        in_clique[i] = False
        spare[1, i >> 6] |= bit(i)
    for depth in range(need):
        in_clique[search.chosen[depth]] = True
    while need:
        lowest = -1
        for i in range(count):
            if spare[1, i >> 6] & bit(i) and (lowest < 0 or nodes[i] < nodes[lowest]):
                lowest = i
        search.steps[0] += count
        if not in_clique[lowest]:
            for w in range(words):
                search.allowed[0, w] = spare[1, w] & rows[lowest, w]
            outcome = find_clique(search, need - 1, words, step_limit)
            if outcome == GAVE_UP:
                return False
            if outcome == NONE:
                spare[1, lowest >> 6] ^= bit(lowest)
                continue
            for i in range(count):
                if spare[1, i >> 6] & bit(i):
                    in_clique[i] = i == lowest
            for depth in range(need - 1):
                in_clique[search.chosen[depth]] = True
        for w in range(words):
            spare[1, w] &= rows[lowest, w]
        need -= 1
    return True
