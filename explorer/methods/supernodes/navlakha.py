"""Greedy and Randomized as published: one merge at a time, over all pairs within two hops."""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np

from explorer.compiled import borrowing_kernel, inline_kernel, wide
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.methods.supernodes.levels import Level, node_level
from explorer.methods.supernodes.rows import (
    NONE,
    Groups,
    Row,
    add_unit,
    clear,
    enrol,
    load_edges,
    new_groups,
    new_row,
    withdraw,
)
from explorer.progress import Progress

LIMITS = {"greedy": (50_000, 20_000_000), "randomized": (500_000, 200_000_000)}
"""The most edges, and the most paths of two edges, that each search takes on."""


class State(NamedTuple):
    """A group bears the number of one of its nodes."""

    level: Level
    groups: Groups
    cost: np.ndarray
    """The superedges and corrections that involve each group."""
    mine: Row
    theirs: Row
    nearby: Row


def new_state(graph: Graph) -> State:
    level, rows = node_level(graph), (new_row(graph.node_count) for _ in range(3))
    return State(level, new_groups(level), graph.degrees.copy(), *rows)


def greedy(graph: Graph, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Each node's group, and the merges: always the pair that saves the largest share."""
    _check_size(graph, "greedy")
    state, merges = new_state(graph), []
    # A pair's saving changes only if one of the two is the merged group or next to it. Those are
    # rated again at once, so no pair beats the heap's top; whether that still holds is checked.
    heap: list[tuple[float, int]] = []
    rated = [0.0] * graph.node_count

    def rate(u: int) -> int:
        rated[u], partner = best_partner(state, u)
        if rated[u] > 0:
            heapq.heappush(heap, (-rated[u], u))
        return partner

    for u in range(graph.node_count):
        progress(0.1 * u / graph.node_count, "Rating pairs")
        rate(u)
    while heap:
        key, u = heapq.heappop(heap)
        if rated[u] != -key:
            continue
        v = rate(u)
        if rated[u] < -key:
            continue
        merge(state, u, v)
        merges.append((u, v))
        rated[v] = 0.0
        for changed in {u, *state.mine.touched[: state.mine.lengths[0]].tolist()}:
            rate(changed)
        progress(0.1 + 0.9 * len(merges) / graph.node_count, "Merging the best pairs")
    return _result(state, merges)


def randomized(graph: Graph, seed: int, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Each node's group, and the merges: a random unfinished group with its best partner."""
    _check_size(graph, "randomized")
    state, merges, rng = new_state(graph), [], np.random.default_rng(seed)
    unfinished = list(range(graph.node_count))
    while unfinished:
        progress(1 - len(unfinished) / graph.node_count, "Merging random nodes")
        at = rng.integers(len(unfinished))
        u = unfinished[at]
        saving, v = best_partner(state, u)
        if saving > 0:
            merge(state, u, v)
            merges.append((u, v))
        else:  # finished, or merged away earlier
            unfinished[at] = unfinished[-1]
            unfinished.pop()
    return _result(state, merges)


def _result(state: State, merges: list[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
    return state.groups.of, np.array(merges, np.int32).reshape(-1, 2)


def _check_size(graph: Graph, strategy: str) -> None:
    sizes = graph.edge_count, int(graph.degrees @ (graph.degrees - 1)) // 2
    for size, limit, what in zip(sizes, LIMITS[strategy], ("edges", "two-step paths"), strict=True):
        if size > limit:
            raise UserError(
                f"The {strategy} strategy is limited to {limit:,} {what}, and this graph has "
                f"{size:,}. Use the fast strategy, which has no limit."
            )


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
        cost += entries(wide(theirs.edges[r]), size * sizes[r]) * only_theirs
    return cost


@inline_kernel
def _add_neighbours(state: State, r: int) -> None:
    member = wide(state.groups.head[r])
    while member != NONE:
        add_unit(state.level, state.groups, state.nearby, member)
        member = wide(state.groups.after[member])


@inline_kernel
def load_nearby(state: State, u: int) -> None:
    """Put u's edges in `mine`, and in `nearby` those of u and of every group next to it."""
    load_edges(state.level, state.groups, state.mine, u)
    clear(state.nearby)
    _add_neighbours(state, u)
    for i in range(state.mine.lengths[0]):
        _add_neighbours(state, wide(state.mine.touched[i]))


@borrowing_kernel
def best_partner(state: State, u: int) -> tuple[float, int]:
    """The largest share of their costs that u and a group within two hops save, and that group."""
    load_nearby(state, u)
    best, partner = 0.0, u
    for i in range(state.nearby.lengths[0]):
        v = wide(state.nearby.touched[i])
        both = state.cost[u] + state.cost[v]
        # The merged group costs at least the dearer one's cost less 1.
        if v != u and min(state.cost[u], state.cost[v]) + 1 > best * both:
            load_edges(state.level, state.groups, state.theirs, v)
            saving = (both - merged_cost(state, u, v)) / both
            if saving > best:
                best, partner = saving, v
    return best, partner


@inline_kernel
def _charge_neighbours(state: State, row: Row, u: int, sign: int) -> None:
    sizes = state.groups.size
    for i in range(row.lengths[0]):
        r = row.touched[i]
        state.cost[r] += sign * entries(wide(row.edges[r]), sizes[u] * sizes[r])


@borrowing_kernel
def merge(state: State, u: int, v: int) -> None:
    """Put v's nodes in u, and leave the edges of the result in `mine`."""
    level, groups = state.level, state.groups
    load_edges(level, groups, state.mine, u)
    load_edges(level, groups, state.theirs, v)
    cost = merged_cost(state, u, v)
    _charge_neighbours(state, state.mine, u, wide(-1))
    _charge_neighbours(state, state.theirs, v, wide(-1))
    while groups.head[v] != NONE:
        member = wide(groups.head[v])
        withdraw(level, groups, member)
        enrol(level, groups, member, u)
    load_edges(level, groups, state.mine, u)
    _charge_neighbours(state, state.mine, u, wide(1))
    state.cost[u], state.cost[v] = cost, 0
