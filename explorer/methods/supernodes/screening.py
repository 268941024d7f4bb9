"""Turning applicants away before they are rated. Nine in ten would lose by the move.

Where a superedge must be over half full, a unit gains in a group only at the group's full blocks,
and it spoils those in which it has no edge. So each member of such a block gets a credit, and the
sum of the credits of a unit's neighbours caps its tie. That reads one small table, and nothing of
the neighbours' groups.

The cap is exact for a single node that is alone. Otherwise it may, rarely, hold back a good move.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import Level
from explorer.compiled import inline_kernel, int64
from explorer.methods.supernodes.objectives import ENTRIES, SPARSE_L1, Objective, block_value
from explorer.methods.supernodes.rows import NONE, Groups, Row, degree

_SLOTS, _MOST_MEMBERS = 4096, 2048
_ONE = 256
"""Credits are whole numbers, so that two share an integer and are summed at once."""


class Screen(NamedTuple):
    credits: np.ndarray
    """By the last bits of a unit's number. Units that share a slot only raise the cap. The low half
    counts towards a superedge saved, and the high half also makes up for the loss at no edge."""
    slots: np.ndarray
    """Those in use; `length[0]` of them."""
    length: np.ndarray
    loss: np.ndarray
    """One number: the tie of a node without an edge in any of the blocks, negated."""
    passed: np.ndarray
    """Room for a batch of applicants."""


def new_screen() -> Screen:
    credits, slots = np.zeros(_SLOTS, np.uint64), np.empty(_MOST_MEMBERS, np.uint32)
    return Screen(credits, slots, np.zeros(1, np.int64), np.zeros(1), np.empty(48, np.uint32))


@inline_kernel
def _block_credit(objective: Objective, edges: int, cells: int, width: int) -> tuple[int, float]:
    """Of a block that one more node would widen by `width` cells: its credit, and its loss."""
    without = block_value(objective, edges, cells + width)
    slope, half = 0.0, width // 2
    # The gain for each edge is highest where the node's own block begins to have a value.
    for mine in range(max(half, 1), min(half + 2, width) + 1):
        gain = block_value(objective, edges + mine, cells + width) - without
        slope = max(slope, (gain - block_value(objective, mine, width)) / mine)
    credit = _rounded_up(slope) << 32 | _rounded_up(objective.block_price / (half + 1))
    return credit, block_value(objective, edges, cells) - without


@inline_kernel
def _rounded_up(credit: float) -> int:
    return int64(np.ceil(credit * _ONE))


@inline_kernel
def set_up_screen(objective: Objective, groups: Groups, row: Row, b: int, screen: Screen) -> bool:
    """For group b, whose edges are in `row`. Says whether there is a screen."""
    if objective.code != ENTRIES and objective.code != SPARSE_L1:
        return False
    for i in range(screen.length[0]):
        screen.credits[screen.slots[i]] = 0
    size, length, loss = int64(groups.size[b]), 0, 0.0
    single = _block_credit(objective, size, size, 1)  # a node that all members are linked to
    for i in range(row.lengths[0]):
        r = row.touched[i]
        edges, width = int64(row.edges[r]), int64(groups.size[r])
        cells = size * width
        if r == b:
            edges, cells = edges // 2, size * (size - 1) // 2
        if 2 * edges <= cells:
            continue
        is_single = (width == 1) & (edges == size)
        credit, own_loss = single if is_single else _block_credit(objective, edges, cells, width)
        loss += own_loss
        u = int64(groups.head[r])
        while u >= 0 and length < _MOST_MEMBERS:
            slot = screen.slots[length] = np.uint32(u & (_SLOTS - 1))
            screen.credits[slot] += np.uint64(credit)
            length += 1
            u = NONE if width == 1 else int64(groups.after[u])
    screen.length[0], screen.loss[0] = length, loss
    return length < _MOST_MEMBERS


@inline_kernel
def tie_at_most(level: Level, objective: Objective, screen: Screen, v: int, matters: bool) -> float:
    """If it does not matter, the answer is quick and wrong."""
    mask, size = np.uint32(_SLOTS - 1), int64(level.size[v])
    total, start, last = np.uint64(0), int64(level.indptr[v]), len(level.indices) - 1
    end = start + matters * degree(level, v)
    while True:  # eight at a time, so that where a short row ends need not be foreseen
        for step in range(8):
            at = np.uint64(min(start + step, last))
            weight = np.uint64(level.weights[at] * (start + step < end))
            total += screen.credits[level.indices[at] & mask] * weight
        start += 8
        if start >= end:
            break
    # A larger unit needs more edges to fill half of a block. Its own block loses it as a member.
    share, own = 2 / (_ONE * (size + 1)), screen.credits[np.uint32(v) & mask]
    saved = np.uint32(total) * share
    net = (total >> np.uint64(32)) * share + (own >> np.uint64(32)) * size / _ONE - screen.loss[0]
    return min(saved, net) + objective.block_price * (level.inner[v] > 0) + objective.group_price
