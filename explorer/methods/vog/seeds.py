"""Where to start a block: two nodes, and the open neighbours that they share."""

import numpy as np

from explorer.algorithms.marks import mark_of, take_slot, unmark
from explorer.compiled import borrowing_kernel, int64
from explorer.methods.vog.prices import ONE_BLOCK, PricedGraph, prefetch_nodes, price_at
from explorer.summaries.lists import lower_bound

_AHEAD = 32


@borrowing_kernel
def partners(
    priced: PricedGraph, shared: np.ndarray, seen: np.ndarray, node: int
) -> tuple[int, int, int]:
    """This node's best partner for a clique and for a core, or -1, and the work that it took.

    `seen` is scratch, and so are the marks `shared`.
    """
    indptr, indices, cover, _, _ = priced
    low, high = indptr[node], indptr[node + 1]
    count = work = 0
    for slot in range(low, high):
        if (slot - low) % _AHEAD == 0:
            prefetch_nodes(priced, indices[slot : min(slot + _AHEAD, high)])
        if cover[slot] >= ONE_BLOCK:
            continue
        first, last = indptr[indices[slot]], indptr[indices[slot] + 1]
        # A block with so large a hub in it is seen from the hub, or through its other members.
        if last - first > 2 * (high - low) + 64:
            continue
        for onward in range(np.uint64(first), np.uint64(last)):
            # A covered edge counts for the node itself, which spares a branch.
            other = int64(indices[onward])
            other = other if cover[onward] < ONE_BLOCK else node
            at = take_slot(shared, other)
            paths = shared[at]
            shared[at], seen[np.uint64(count)] = paths + 1, other
            count += paths == 0
        work += last - first
        if work > 20_000 + 16 * (high - low):
            break
    mate = twin = int64(-1)
    best = 0.0
    for slot in range(low, high):
        other = int64(indices[slot])
        paths = mark_of(shared, other)
        if paths >= 2 and cover[slot] < ONE_BLOCK and paths * price_at(priced, other) > best:
            mate, best = other, paths * price_at(priced, other)
    best = 0.0
    for turn in range(count - 1, -1, -1):
        other = int64(seen[np.uint64(turn)])
        paths = mark_of(shared, other)
        if paths >= 3 and other != node:
            value = paths * price_at(priced, other)
            if value >= best and value > 0:
                twin, best = other, value
        unmark(shared, other)
    return mate, twin, work + high - low


@borrowing_kernel
def write_seed(
    priced: PricedGraph, members: np.ndarray, node: int, partner: int
) -> tuple[int, float]:
    """Write the pair and their shared open neighbours: how many in all, and those edges' price."""
    indptr, indices, cover, _, _ = priced
    members[0], members[1] = node, partner
    size, value = 2, 0.0
    if indptr[node + 1] - indptr[node] > indptr[partner + 1] - indptr[partner]:
        node, partner = partner, node
    at, end = indptr[partner], indptr[partner + 1]
    own, partners_own = price_at(priced, node), price_at(priced, partner)
    is_hub = end - at > 8 * (indptr[node + 1] - indptr[node])
    for slot in range(indptr[node], indptr[node + 1]):
        if cover[slot] < ONE_BLOCK:
            other = int64(indices[slot])
            if is_hub:
                at = lower_bound(indices, at, end, other)
            while at < end and indices[np.uint64(at)] < other:
                at += 1
            if at < end and indices[at] == other and cover[at] < ONE_BLOCK:
                members[size] = other
                size += 1
                price = price_at(priced, other)
                value += min(price, own) + min(price, partners_own)
    return size, value
