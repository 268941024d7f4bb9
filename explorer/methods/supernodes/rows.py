"""The value of a unit's tie to a group, which is the one sum behind every merge and move.

Nothing keeps the edge counts between groups up to date. One group's counts are spread over a flat
array when they are needed, and then each unit that might join it is tried at its degree's cost.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import Level
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.methods.supernodes.objectives import (
    DEGREE,
    DENSITY,
    Objective,
    block_value,
    group_value,
)

NONE = -1
"""The end of a list. Loops test `>= 0`, which spares numba its check for a negative index."""


class Groups(NamedTuple):
    """A level's units in groups, each a doubly linked list. A group's number may be unused."""

    of: np.ndarray
    size: np.ndarray
    arcs: np.ndarray
    """The length of its members' rows: what loading the group costs."""
    head: np.ndarray
    after: np.ndarray
    before: np.ndarray


class Row(NamedTuple):
    """The edges from one unit or group to each group. Those within a group count twice."""

    edges: np.ndarray
    touched: np.ndarray
    """The groups with an edge; `lengths[0]` of them."""
    heavy: np.ndarray
    """Those whose block would have a value if this group were half its size; `lengths[1]`."""
    is_heavy: np.ndarray
    lengths: np.ndarray
    squares: np.ndarray
    """One number: the sum of edges² / size over the other groups."""


def new_groups(level: Level, group: np.ndarray | None = None) -> Groups:
    """Without `group`, every unit is alone."""
    count = len(level.size)
    of = np.arange(count, dtype=np.uint32) if group is None else group.astype(np.uint32)
    groups = Groups(of, *np.empty((5, count), np.int32))
    relink(level, groups)
    return groups


def new_row(count: int, edges: np.ndarray | None = None, is_heavy: np.ndarray | None = None) -> Row:
    """An empty row, on arrays of its own or on the given zeros."""
    touched, heavy = np.empty((2, count + 1), np.uint32)
    if edges is None or is_heavy is None:
        edges, is_heavy = np.zeros(count, np.int32), np.zeros(count, bool)
    return Row(edges, touched, heavy, is_heavy, np.zeros(2, np.int64), np.zeros(1))


@inline_kernel
def is_alone(groups: Groups, v: int) -> bool:
    return (groups.before[v] & groups.after[v]) < 0


@inline_kernel
def add_member(level: Level, groups: Groups, v: int, b: int, before: int = NONE) -> None:
    """Put v first in b's list, or next after the member `before`."""
    groups.of[v] = b
    groups.size[b] += level.size[v]
    groups.arcs[b] += degree(level, v)
    if before == NONE:
        after, groups.head[b] = groups.head[b], v
    else:
        after, groups.after[before] = groups.after[before], v
    groups.after[v], groups.before[v] = after, before
    if after != NONE:
        groups.before[after] = v


@inline_kernel
def remove_member(level: Level, groups: Groups, v: int) -> None:
    a, before, after = groups.of[v], groups.before[v], groups.after[v]
    groups.size[a] -= level.size[v]
    groups.arcs[a] -= degree(level, v)
    if before == NONE:
        groups.head[a] = after
    else:
        groups.after[before] = after
    if after != NONE:
        groups.before[after] = before


@inline_kernel
def unused_number(groups: Groups, v: int) -> int:
    """For a new group of v, which is not alone: its own number if that is free, or the next."""
    while groups.head[v] != NONE:
        v = v + 1 if v + 1 < len(groups.head) else 0
    return v


@inline_kernel
def degree(level: Level, v: int) -> int:
    return int64(level.indptr[v + 1]) - int64(level.indptr[v])


@borrowing_kernel
def relink(level: Level, groups: Groups) -> None:
    """List each group's members in order, so that a large group streams from memory."""
    for b in range(len(groups.of)):
        groups.size[b], groups.arcs[b], groups.head[b] = 0, 0, NONE
    for v in range(len(groups.of) - 1, -1, -1):
        add_member(level, groups, v, int64(groups.of[v]))


@inline_kernel
def add_unit(level: Level, groups: Groups, row: Row, v: int) -> None:
    """Add a unit's edges to other units."""
    length = np.uint64(row.lengths[0])
    for at in range(level.indptr[v], level.indptr[v + 1]):
        r = groups.of[level.indices[at]]
        row.touched[length] = r
        length += np.uint64(row.edges[r] == 0)
        row.edges[r] += level.weights[at]
    row.lengths[0] = length


@inline_kernel
def add_edges(row: Row, r: int, edges: int) -> None:
    row.touched[row.lengths[0]] = r
    row.lengths[0] += (row.edges[r] == 0) & (edges != 0)
    row.edges[r] += edges


@inline_kernel
def clear(row: Row) -> None:
    for i in range(row.lengths[0]):
        row.edges[row.touched[i]] = 0
    for i in range(row.lengths[1]):
        row.is_heavy[row.heavy[i]] = False
    row.lengths[0] = row.lengths[1] = 0
    row.squares[0] = 0.0


@inline_kernel
def load_unit(level: Level, groups: Groups, row: Row, v: int) -> None:
    clear(row)
    add_unit(level, groups, row, v)


@inline_kernel
def square(groups: Groups, row: Row, r: int) -> float:
    return row.edges[r] * row.edges[r] / max(groups.size[r], 1)


@inline_kernel
def squares_among(groups: Groups, row: Row, b: int, among: Row) -> float:
    squares = 0.0
    for i in range(among.lengths[0]):
        r = int64(among.touched[i])
        squares += (r != b) * square(groups, row, r)
    return squares


@inline_kernel
def survey(objective: Objective, groups: Groups, row: Row, b: int, among: Row) -> None:
    """Note, of the blocks between b and the groups in `among`, what b's size does to them."""
    if objective.code == DENSITY:
        row.squares[0] += squares_among(groups, row, b, among)
    elif objective.code != DEGREE:
        half, length = (groups.size[b] + 1) // 2, np.uint64(row.lengths[1])
        for i in range(among.lengths[0]):
            r = among.touched[i]
            valued = block_value(objective, int64(row.edges[r]), half * groups.size[r]) > 0
            fresh = valued & (r != b) & (not row.is_heavy[r])
            row.heavy[length] = r
            row.is_heavy[r] |= fresh
            length += np.uint64(fresh)
        row.lengths[1] = length


@inline_kernel
def load_edges(level: Level, groups: Groups, row: Row, b: int) -> None:
    clear(row)
    v, inner = int64(groups.head[b]), 0
    while v >= 0:
        add_unit(level, groups, row, v)
        inner += level.inner[v]
        v = int64(groups.after[v])
    add_edges(row, b, 2 * inner)


@inline_kernel
def load_group(level: Level, objective: Objective, groups: Groups, row: Row, b: int) -> None:
    """Make `row` ready for `tie`."""
    load_edges(level, groups, row, b)
    survey(objective, groups, row, b, row)


@inline_kernel
def joined(objective: Objective, mine: int, theirs: int, my_cells: int, their_cells: int) -> float:
    """What two blocks gain by becoming one."""
    apart = block_value(objective, mine, my_cells) + block_value(objective, theirs, their_cells)
    return block_value(objective, mine + theirs, my_cells + their_cells) - apart


@inline_kernel
def joined_within(
    objective: Objective, mine: int, theirs: int, between: int, my_size: int, their_size: int
) -> float:
    """What two groups, with the blocks within and between them, gain by becoming one."""
    apart = group_value(objective, mine, my_size) + group_value(objective, theirs, their_size)
    apart += block_value(objective, between, my_size * their_size)
    return group_value(objective, mine + theirs + between, my_size + their_size) - apart


@inline_kernel
def tie(
    level: Level, objective: Objective, groups: Groups, unit: Row, v: int, row: Row, b: int
) -> float:
    """How much better it is for unit v to be in group b than alone.

    `unit` holds v's edges and `row` holds b's. If v is in b already, b has other members too.
    """
    a = int64(groups.of[v])
    own = int64(a == b)
    size, to_b = int64(level.size[v]), int64(unit.edges[b])
    others = groups.size[b] - own * size
    gain = squares = 0.0
    for i in range(unit.lengths[0]):
        r = unit.touched[i]
        if (r != a) & (r != b):
            mine, edges, width = int64(unit.edges[r]), row.edges[r], groups.size[r]
            gain += joined(objective, mine, edges - own * mine, size * width, others * width)
            if objective.code == DENSITY:
                squares += edges * edges / width
    if not own:
        mine, edges, width = int64(unit.edges[a]), row.edges[a], groups.size[a] - size
        gain += joined(objective, mine, edges - to_b, size * width, others * width)
        squares += edges * edges / max(groups.size[a], 1)

    # The blocks of b in which v has no edge grow thinner.
    if objective.code == DENSITY:
        gain -= (row.squares[0] - squares) * size / (others * (others + size))
    elif objective.code != DEGREE:
        is_most = own and size > others
        for i in range(row.lengths[0] if is_most else row.lengths[1]):
            r = row.touched[i] if is_most else row.heavy[i]
            edges, width = int64(row.edges[r]), groups.size[r]
            change = block_value(objective, edges, (others + size) * width)
            change -= block_value(objective, edges, others * width)
            gain += change * ((unit.edges[r] == 0) & (r != a) & (r != b))

    inner = int64(level.inner[v])
    inner_others = row.edges[b] // 2 - own * (inner + to_b)
    return gain + joined_within(objective, inner, inner_others, to_b, size, others)
