"""A block's edges, listed so that their cover can be changed without reading the rows again.

A *listing* is a stretch of whole numbers: the count of members, the members, where the entries of
each one end, and those entries, which are positions in `indices`.
"""

import numpy as np

from explorer.algorithms.marks import mark_of, take_slot, unmark
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.methods.vog.prices import CLAIMED, ONE_BLOCK, PricedGraph
from explorer.summaries.lists import lower_bound


@borrowing_kernel
def listing_room(priced: PricedGraph, members: np.ndarray) -> int:
    """Enough numbers for the listing of any block on these members."""
    room = 2 + 2 * len(members)
    for node in members:
        degree = priced.indptr[node + 1] - priced.indptr[node]
        room += degree if degree < len(members) else len(members)
    return room


@borrowing_kernel
def list_edges(
    priced: PricedGraph, marks: np.ndarray, members: np.ndarray, split: int, listing: np.ndarray
) -> None:
    """The second part begins at `split`. A clique has none."""
    indptr, indices, size = priced.indptr, priced.indices, len(members)
    listing[0], end = size, 1 + 2 * size
    for place in range(size):
        listing[1 + place] = members[place]
        marks[take_slot(marks, int64(members[place]))] = 1 if place < split else 2
    for place in range(size):
        low, high = indptr[members[place]], indptr[members[place] + 1]
        facing = 2 if place < split < size else 1
        if high - low > 16 * size:  # a hub's row is searched, not read
            for step in range(split, size) if facing == 2 else range(split):
                listing[end] = slot = lower_bound(indices, low, high, int64(members[step]))
                end += slot < high and indices[slot] == members[step]
        else:
            for slot in range(low, high):
                listing[np.uint64(end)] = slot
                end += mark_of(marks, int64(indices[np.uint64(slot)])) == facing
        listing[1 + size + place] = end
    for node in members:
        unmark(marks, int64(node))


@inline_kernel
def entries_of(listing: np.ndarray, first: int, last: int) -> tuple[int, int]:
    """Where those of the members from place `first` up to `last` start and end."""
    size = int64(listing[0])
    start = int64(listing[size + first]) if first else 1 + 2 * size
    return start, int64(listing[size + last])


@borrowing_kernel
def prefetch_cover(priced: PricedGraph, listing: np.ndarray) -> None:
    """Ask for what `change_cover` will change."""
    size = int64(listing[0])
    for place in range(size):
        end = listing[1 + size + place]
        prefetch(priced.open_degree, listing[1 + place])
        prefetch(priced.cover, listing[end - 1])


@borrowing_kernel
def claimed_edges(priced: PricedGraph, listing: np.ndarray) -> int:
    ends = 0
    start, end = entries_of(listing, int64(0), int64(listing[0]))
    for slot in listing[start:end]:
        ends += priced.cover[slot] & CLAIMED
    return ends // 2


@borrowing_kernel
def change_cover(priced: PricedGraph, listing: np.ndarray, change: int, mark: int) -> None:
    """Add `change` and the `mark` to the cover of a block's edges."""
    for place in range(int64(listing[0])):
        opened, (start, end) = 0, entries_of(listing, place, place + 1)
        for slot in listing[start:end]:
            before = priced.cover[slot]
            priced.cover[slot] = after = np.uint8((before + change) | mark)
            opened += int64(after < ONE_BLOCK) - int64(before < ONE_BLOCK)
        priced.open_degree[listing[1 + place]] += opened
