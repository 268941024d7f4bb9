"""Greedy and Randomized as published: one merge at a time, over all pairs within two hops."""

from __future__ import annotations

import heapq

import numpy as np

from explorer.compiled import borrowing_kernel, int64
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.methods.supernodes.lossless_cost import (
    State,
    entries,
    load_nearby,
    merge,
    merged_cost,
    most_saved,
    new_state,
    renumbered,
    two_step_paths,
)
from explorer.methods.supernodes.rows import load_edges
from explorer.options import option
from explorer.progress import Progress

LIMITS = {"greedy": (50_000, 20_000_000), "randomized": (500_000, 200_000_000)}
"""The most edges, and the most paths of two edges, that each search takes on."""
_LOOSEST = 32
"""The published saving counts a block between the two twice, so linked groups seem to save when
they do not. Left to that, one group of Randomized's can swallow the graph."""


def greedy(graph: Graph, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Each node's group, and the merges: always the pair that saves the largest share."""
    _check_size(graph, "greedy")
    state, merges = new_state(graph), []
    # A pair's saving changes only if one of the two is the merged group or next to it. Those are
    # rated again at once, so no pair beats the heap's top; whether that still holds is checked.
    heap: list[tuple[float, int]] = []
    rated = [0.0] * graph.node_count

    def rate(u: int) -> int:
        rated[u], partner = best_partner(state, u, graph.node_count)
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
    labels, linked = np.arange(graph.node_count), np.flatnonzero(graph.degrees)
    state, merges, rng = renumbered(new_state(graph), linked), [], np.random.default_rng(seed)
    unfinished = list(range(len(linked)))
    while unfinished:
        progress(1 - len(unfinished) / len(linked), "Merging random nodes")
        at = rng.integers(len(unfinished))
        u = unfinished[at]
        saving, v = best_partner(state, u, _LOOSEST)
        if saving > 0:
            merge(state, u, v)
            merges.append((u, v))
        else:  # finished, or merged away earlier
            unfinished[at] = unfinished[-1]
            unfinished.pop()
    group, pairs = _result(state, merges)
    labels[linked] = linked[group]
    return labels, linked[pairs].astype(np.int32)


def _result(state: State, merges: list[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
    return state.groups.of, np.array(merges, np.int32).reshape(-1, 2)


def _check_size(graph: Graph, strategy: str) -> None:
    sizes = graph.edge_count, two_step_paths(graph)
    for size, limit, what in zip(sizes, LIMITS[strategy], ("edges", "two-step paths"), strict=True):
        if size > limit:
            raise UserError(
                f"The {strategy} strategy is limited to {limit:,} {what}, and this graph has "
                f"{size:,}. Set {option('strategy')} to fast, which has no limit."
            )


@borrowing_kernel
def best_partner(state: State, u: int, loosest: int) -> tuple[float, int]:
    """The largest share of their costs that u and a group within two hops save, and that group.

    A merge into more than `loosest` nodes must also lower the total.
    """
    load_nearby(state, u, 0.0)
    best, partner, sizes = 0.0, u, state.groups.size
    for i in range(state.nearby.lengths[0]):
        v = int64(state.nearby.touched[i])
        both = state.cost[u] + state.cost[v]
        # The merged group costs at least the dearer one's cost less 1. A block between the two
        # is in the costs of both.
        most = most_saved(state, u, v) + state.mine.edges[v]
        most = min(most, state.cost[u] + 1, state.cost[v] + 1)
        if most > best * both and v != u and state.side[v] == state.side[u]:
            load_edges(state.level, state.groups, state.theirs, v)
            saved = both - merged_cost(state, u, v)
            shared = entries(int64(state.mine.edges[v]), int64(sizes[u]) * sizes[v])
            if saved / both > best and (saved > shared or sizes[u] + sizes[v] <= loosest):
                best, partner = saved / both, v
    return best, partner
