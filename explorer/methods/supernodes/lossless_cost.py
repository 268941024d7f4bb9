"""Each group's superedges and corrections, kept exact while groups merge one pair at a time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import Level, node_level
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.graph import Graph
from explorer.graph.index import ranges
from explorer.graph.sides import sides_of
from explorer.methods.supernodes.rows import (
    NONE,
    Groups,
    Row,
    add_edges,
    add_member,
    clear,
    load_edges,
    new_groups,
    new_row,
    remove_member,
)


class State(NamedTuple):
    """A group bears the number of one of its nodes."""

    level: Level
    groups: Groups
    cost: np.ndarray
    """The superedges and corrections that involve each group."""
    dilution: np.ndarray
    """What a further member without edges would add to each group's blocks with the others."""
    mine: Row
    theirs: Row
    nearby: Row
    side: np.ndarray
    """Of two-mode data. Only groups of one side may merge."""


def new_state(graph: Graph) -> State:
    level = node_level(graph)
    costs = graph.degrees.copy(), np.zeros(graph.node_count, np.int32)
    return State(level, new_groups(level), *costs, *_rows(graph.node_count), sides_of(graph))


def renumbered(state: State, nodes: np.ndarray) -> State:
    """With only these nodes, in this order. Any others are alone and have no edge."""
    level, number = state.level, np.empty(len(state.side), np.uint32)
    number[nodes] = np.arange(len(nodes))
    starts = level.indptr[nodes].astype(np.int64)
    degrees = level.indptr[nodes + 1] - starts
    rows = (
        np.append(0, np.cumsum(degrees)).astype(np.uint32),
        number[level.indices[ranges(starts, degrees)]],
    )
    level = Level(*rows, level.weights, level.size[nodes], level.inner[nodes])
    groups, costs = (
        new_groups(level, number[state.groups.of[nodes]]),
        (state.cost[nodes], state.dilution[nodes]),
    )
    return State(level, groups, *costs, *_rows(len(nodes)), state.side[nodes])


def _rows(count: int) -> tuple[Row, Row, Row]:
    return new_row(count), new_row(count), new_row(count)


def two_step_paths(graph: Graph) -> int:
    """What it takes to rate every pair of nodes within two hops."""
    return int(graph.degrees @ (graph.degrees - 1)) // 2


@inline_kernel
def entries(edges: int, cells: int) -> int:
    return min(edges, 1 + cells - edges)


@inline_kernel
def merged_cost(state: State, u: int, v: int) -> int:
    """`mine` holds the edges of u, and `theirs` those of v."""
    mine, theirs, sizes = state.mine, state.theirs, state.groups.size
    size, inner = sizes[u] + sizes[v], (mine.edges[u] + theirs.edges[v]) // 2 + mine.edges[v]
    cost = entries(inner, size * (size - 1) // 2)
    for i in range(mine.lengths[0]):
        r = mine.touched[i]
        cost += entries(mine.edges[r] + theirs.edges[r], size * sizes[r]) * ((r != u) & (r != v))
    for i in range(theirs.lengths[0]):
        r = theirs.touched[i]
        only_theirs = (mine.edges[r] == 0) & (r != u) & (r != v)
        cost += entries(int64(theirs.edges[r]), size * sizes[r]) * only_theirs
    return cost


@inline_kernel
def _diluted(edges: int, size: int, width: int) -> int:
    """What a block's entries rise by if the group of this size gains a member without edges."""
    return entries(edges, (size + 1) * width) - entries(edges, size * width)


@inline_kernel
def load_nearby(state: State, u: int, thinnest: float) -> None:
    """Put u's edges in `mine`, and in `nearby` the groups within two hops, for `most_saved`.

    Each has 1, plus the most that the blocks it shares with u can save, plus their dilution.
    No path is followed through a block with a density below `thinnest`.
    """
    mine, theirs, nearby, sizes = state.mine, state.theirs, state.nearby, state.groups.size
    load_edges(state.level, state.groups, mine, u)
    clear(nearby)
    size = int64(sizes[u])
    for i in range(mine.lengths[0]):
        v = int64(mine.touched[i])
        edges, other = int64(mine.edges[v]), int64(sizes[v])
        # The blocks within the two and between them become one, which saves up to 2.
        add_edges(nearby, v, 3 + _diluted(edges, size, other) + _diluted(edges, other, size))
    for r in mine.touched[: mine.lengths[0]]:
        own, width = int64(mine.edges[r]), int64(sizes[r])
        if r == u or own < thinnest * size * width:
            continue
        load_edges(state.level, state.groups, theirs, int64(r))
        own_cost = entries(own, (size + 1) * width)
        for v in theirs.touched[: theirs.lengths[0]]:
            edges, other = int64(theirs.edges[v]), int64(sizes[v])
            apart = own_cost + entries(edges, (other + 1) * width)
            saved = max(apart - entries(own + edges, (size + other) * width), 0)
            add_edges(nearby, int64(v), saved + (nearby.edges[v] == 0))


@inline_kernel
def most_saved(state: State, u: int, v: int) -> int:
    """After `load_nearby`, a bound on the entries that merging u with a nearby v saves."""
    return state.nearby.edges[v] - 1 - state.dilution[u] - state.dilution[v]


@inline_kernel
def _charge_neighbours(state: State, row: Row, u: int, sign: int) -> None:
    size, dilution = int64(state.groups.size[u]), 0
    for r in row.touched[: row.lengths[0]]:
        edges, width = int64(row.edges[r]), int64(state.groups.size[r])
        state.cost[r] += sign * entries(edges, size * width)
        state.dilution[r] += sign * _diluted(edges, width, size)
        dilution += (r != u) * _diluted(edges, size, width)
    state.dilution[u] = dilution


@borrowing_kernel
def merge(state: State, u: int, v: int) -> None:
    """Put v's nodes in u, and leave the edges of the result in `mine`."""
    level, groups = state.level, state.groups
    load_edges(level, groups, state.mine, u)
    load_edges(level, groups, state.theirs, v)
    cost = merged_cost(state, u, v)
    _charge_neighbours(state, state.mine, u, int64(-1))
    _charge_neighbours(state, state.theirs, v, int64(-1))
    while groups.head[v] != NONE:
        member = int64(groups.head[v])
        remove_member(level, groups, member)
        add_member(level, groups, member, u)
    load_edges(level, groups, state.mine, u)
    _charge_neighbours(state, state.mine, u, int64(1))
    state.cost[u], state.cost[v] = cost, 0
