"""How many cells of a clique or core are claimed by earlier ones, without visiting the cells.

Cliques and cores, full or near, are *blocks*. Two members of the new block that lie in the same
earlier blocks have the same row of claims. So the members are filed in a trie, under their blocks
from the largest down, and one walk of the trie builds each distinct row from its parent's.
"""

from typing import NamedTuple

import numpy as np

from explorer.algorithms.prefetch import prefetch
from explorer.algorithms.short_sort import shell_sort
from explorer.algorithms.sorting import sorted_into_groups
from explorer.compiled import int64, kernel
from explorer.summaries.items import Items
from explorer.summaries.lists import lower_bound
from explorer.summaries.structures.codes import ABSENT, BIPARTITE, CHAIN, EXACT, STAR, claim_of

# An overlap is one integer: an earlier block, a side of it, and a place in the new block.
_SIDE_SHIFT = 32
_BLOCK_SHIFT = 33
_PLACE_MASK = (1 << _SIDE_SHIFT) - 1

# The fields of a trie node. Its overlaps are RUN..END, and the side that it stands for is SIDE.
_PARENT, _CHILD, _SIBLING, _RUN, _END, _SIDE, _UNDO = range(7)


class BlockIndex(NamedTuple):
    """The blocks that each node lies in. Blocks are numbered by descending size."""

    starts: np.ndarray
    sides: np.ndarray
    """For each node in turn, ascending: 2 × block + side."""
    kinds: np.ndarray
    is_coded: np.ndarray
    shared: np.ndarray
    """Scratch: how many of the nodes at hand each block has."""


def index_blocks(items: Items, node_count: int) -> tuple[BlockIndex, np.ndarray]:
    """The index, with no block coded yet, and each item's number in it."""
    by_size = np.argsort(-items.sizes, kind="stable")
    numbers = np.empty(len(items), np.int64)
    numbers[by_size] = np.arange(len(items))
    is_block = (items.kinds != STAR) & (items.kinds != CHAIN)
    blocks = items.take(by_size[is_block[by_size]])
    sides = 2 * np.flatnonzero(is_block[by_size])
    starts, entries = sorted_into_groups(blocks.members.astype(np.int32), node_count)
    firsts = blocks.splits - blocks.starts[:-1]
    lengths = np.column_stack([firsts, blocks.sizes - firsts]).ravel()
    sides = np.repeat(np.column_stack([sides, sides + 1]).ravel().astype(np.int32), lengths)
    state = np.zeros(len(items), bool), np.zeros(len(items), np.int32)
    return BlockIndex(
        starts, sides[entries], items.kinds[by_size].astype(np.uint8), *state
    ), numbers


@kernel
def _overlaps(index: BlockIndex, nodes: np.ndarray) -> np.ndarray:
    """The sorted overlaps with the coded blocks that share two or more of these nodes."""
    starts, sides, _, is_coded, shared = index
    for node in nodes:
        prefetch(starts, node)
    # Such a block holds some node besides the busiest, so a hub's long list is searched, not read.
    busiest = longest = total = 0
    for place in range(len(nodes)):
        length = starts[nodes[place] + 1] - starts[nodes[place]]
        prefetch(sides, starts[nodes[place]])
        total += length
        if length > longest:
            busiest, longest = place, length
    low, high = starts[nodes[busiest]], starts[nodes[busiest] + 1]
    found = np.empty(2 * (total - longest), np.int64)
    count = 0
    for place in range(len(nodes)):
        if place == busiest:
            continue
        for entry in range(starts[nodes[place]], starts[nodes[place] + 1]):
            block = sides[entry] >> 1
            if not is_coded[block]:
                continue
            found[count] = sides[entry] << _SIDE_SHIFT | place
            count += 1
            shared[block] += 1
            if shared[block] == 1:
                at = lower_bound(sides, low, high, 2 * block)
                if at < high and sides[at] >> 1 == block:
                    found[count] = sides[at] << _SIDE_SHIFT | busiest
                    count += 1
                    shared[block] += 1
    kept = 0
    for at in range(count):
        if shared[found[at] >> _BLOCK_SHIFT] > 1:
            found[kept] = found[at]
            kept += 1
        else:
            shared[found[at] >> _BLOCK_SHIFT] = 0
    for at in range(kept):
        shared[found[at] >> _BLOCK_SHIFT] = 0
    shell_sort(found[:kept])
    return found[:kept]


@kernel
def _file_members(overlaps: np.ndarray, size: int) -> np.ndarray:
    """The trie. Node p < size is the leaf of the member at place p, and node `size` is the root."""
    trie = np.empty((size + 1 + len(overlaps), 7), np.int64)
    for node in range(size + 1):
        trie[node, _PARENT], trie[node, _CHILD] = size, -1
        trie[node, _RUN] = trie[node, _END] = trie[node, _SIDE] = 0
    used = size + 1
    end = 0
    while end < len(overlaps):
        run = end
        while (
            end < len(overlaps) and overlaps[end] >> _BLOCK_SHIFT == overlaps[run] >> _BLOCK_SHIFT
        ):
            end += 1
        for at in range(run, end):
            place, side = overlaps[at] & _PLACE_MASK, overlaps[at] >> _SIDE_SHIFT
            parent = trie[place, _PARENT]
            child = trie[parent, _CHILD]
            if child < 0 or trie[child, _SIDE] != side:
                trie[used, _PARENT], trie[used, _CHILD], trie[used, _SIBLING] = parent, -1, child
                trie[used, _RUN], trie[used, _END], trie[used, _SIDE] = run, end, side
                trie[parent, _CHILD] = child = used
                used += 1
            trie[place, _PARENT] = child
    for place in range(size):
        parent = trie[place, _PARENT]
        trie[place, _SIBLING], trie[parent, _CHILD] = trie[parent, _CHILD], place
    return trie


@kernel
def count_claims(index: BlockIndex, nodes: np.ndarray, split: int, coded: int) -> np.ndarray:
    """The pairs of these nodes, by whether they cross `split` and by what coded blocks claim."""
    size = len(nodes)
    pairs = np.zeros((2, 4), np.int64)
    overlaps = _overlaps(index, nodes) if coded else np.empty(0, np.int64)
    if len(overlaps) == 0:
        pairs[1, 0] = split * (size - split)
        pairs[0, 0] = size * (size - 1) // 2 - pairs[1, 0]
        return pairs
    trie = _file_members(overlaps, size)
    row = np.zeros(size, np.int64)
    in_row = np.zeros((2, 4), np.int64)  # the row's entries, by side and claim
    in_row[0, 0], in_row[1, 0] = split, size - split
    undo = np.empty(EXACT * size, np.int64)
    undone = 0
    node = size
    while node != size or trie[size, _CHILD] >= 0:
        child = trie[node, _CHILD]
        if child < 0:
            while undone > trie[node, _UNDO]:
                undone -= 1
                place, claim = undo[undone] >> 2, undo[undone] & 3
                in_row[int(place >= split), row[place]] -= 1
                in_row[int(place >= split), claim] += 1
                row[place] = claim
            node = trie[node, _PARENT]
            continue
        trie[node, _CHILD] = trie[child, _SIBLING]
        if child < size:
            for side in range(2):
                for claim in range(4):
                    pairs[side ^ int(child >= split), claim] += in_row[side, claim]
            pairs[0, row[child]] -= 1
            continue
        node = child
        trie[node, _UNDO] = undone
        kind = int64(index.kinds[trie[node, _SIDE] >> 1])
        across = claim_of(kind)
        within = ABSENT if kind >= BIPARTITE else across
        for at in range(trie[node, _RUN], trie[node, _END]):
            place = overlaps[at] & _PLACE_MASK
            claim = within if overlaps[at] >> _SIDE_SHIFT == trie[node, _SIDE] else across
            if claim > row[place]:
                undo[undone] = place << 2 | row[place]
                undone += 1
                in_row[int(place >= split), row[place]] -= 1
                in_row[int(place >= split), claim] += 1
                row[place] = claim
    for crossing in range(2):
        for claim in range(4):
            pairs[crossing, claim] //= 2  # each pair was seen from both ends
    return pairs
