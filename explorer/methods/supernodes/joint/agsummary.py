"""AGSUMMARY: merge the pairs within two hops that lower the joint cost most."""

import heapq

import numpy as np

from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.methods.supernodes.joint import AttributeOptions
from explorer.methods.supernodes.joint.cost import (
    Tally,
    any_chosen,
    count_in,
    count_out,
    joint_summary,
    new_tally,
)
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
from explorer.progress import Progress, stage
from explorer.summaries.supernodes import SupernodeSummary

_MOST_PATHS = 60_000_000
"""Each costs up to half a microsecond, and a node with d neighbours is the middle of d² / 2."""
_THINNEST = 1 / 512
"""A stray edge into a large group would put much of the graph within two hops."""


def summarize(graph: Graph, options: AttributeOptions, progress: Progress) -> SupernodeSummary:
    columns, notes = any_chosen(graph, options.attributes)
    paths = two_step_paths(graph)
    if paths > _MOST_PATHS:
        raise UserError(
            f"AGSUMMARY is limited to {_MOST_PATHS:,} two-step paths, and this graph has "
            f"{paths:,}, with {graph.degrees.max():,} edges at one node. Use the method LSH "
            "sets (lsh): it lowers the same cost, with no limit."
        )
    labels, linked = np.arange(graph.node_count), np.flatnonzero(graph.degrees)
    state = renumbered(new_state(graph), linked)
    tally = new_tally(columns, graph.node_count).renumbered(linked)
    done, is_stale = 0.0, np.ones(len(linked), bool)
    # A merge can raise the fall of pairs next to it, so those are rated again until none falls.
    while is_stale.any():
        part = stage(progress, done, done := done + (0.9 - done) * 0.6)
        _merge_pairs(state, tally, is_stale, part)
    labels[linked] = linked[state.groups.of]
    return joint_summary(graph, columns, labels, notes, stage(progress, 0.9, 1))


def _merge_pairs(state: State, tally: Tally, is_stale: np.ndarray, progress: Progress) -> None:
    """One pass from the stale groups, largest fall first."""
    heap, live = [], np.flatnonzero(is_stale & (state.groups.size > 0)).tolist()
    is_stale[:] = False
    for done, u in enumerate(live):
        progress(0.3 * done / len(live), "Rating pairs")
        if fall := best_merge(state, tally, u)[0]:
            heap.append((-fall, u))
    heapq.heapify(heap)
    count = len(heap)
    while heap:
        progress(1 - 0.7 * len(heap) / count, "Merging the best pairs")
        key, u = heapq.heappop(heap)
        fall, v, majority = best_merge(state, tally, u) if state.groups.size[u] else (0, u, 0)
        if fall >= -key:
            merge(state, u, v)
            tally.majority[u] = majority
            is_stale[state.mine.touched[: state.mine.lengths[0]]] = True
            fall = best_merge(state, tally, u)[0]
        if fall:
            heapq.heappush(heap, (-fall, u))


@borrowing_kernel
def best_merge(state: State, tally: Tally, u: int) -> tuple[int, int, int]:
    """The largest fall from merging u with a group within two hops; that group; their majority."""
    groups, sizes, attributes = state.groups, state.groups.size, len(tally.most)
    load_nearby(state, u, _THINNEST)
    best, partner, best_majority = 0, u, 0
    count_in(tally, groups, u, int64(1))
    for i in range(state.nearby.lengths[0]):
        v = int64(state.nearby.touched[i])
        most = most_saved(state, u, v) + attributes
        if v == u or most <= best or state.side[v] != state.side[u]:
            continue
        majority = _majority_with(tally, state, v)
        lost = tally.majority[u] + tally.majority[v] - majority
        if most - lost > best:
            load_edges(state.level, groups, state.theirs, v)
            shared = entries(int64(state.mine.edges[v]), int64(sizes[u]) * sizes[v])
            fall = state.cost[u] + state.cost[v] - shared - merged_cost(state, u, v)
            if fall + attributes - lost > best:
                best, partner, best_majority = fall + attributes - lost, v, majority
    count_out(tally, groups, u)
    return best, partner, best_majority


@inline_kernel
def _majority_with(tally: Tally, state: State, v: int) -> int:
    """Of the group that is counted in, together with v. The tally is left as it was."""
    majority = 0
    for attribute in range(len(tally.most)):
        most = tally.most[attribute]
        for sign in (1, -1):
            member = int64(state.groups.head[v])
            while member >= 0:
                token = tally.tokens[member, attribute]
                tally.counts[token] += sign
                most = max(most, tally.counts[token])
                member = int64(state.groups.after[member])
        majority += most
    return majority
