"""Merging whole sets of alike groups, which locality-sensitive hashing finds."""

from typing import NamedTuple

import numpy as np

from explorer.compiled import (
    borrowing_kernel,
    int64,
    kernel,
    map_on_threads,
    thread_count,
)
from explorer.graph import Graph
from explorer.methods.node_attributes import kinds_of
from explorer.methods.supernodes.joint import AttributeOptions
from explorer.methods.supernodes.joint.buckets import BANDS, REACH, Buckets, gather, hashed
from explorer.methods.supernodes.joint.cost import (
    Tally,
    any_chosen,
    count_in,
    count_out,
    joint_summary,
    new_tally,
)
from explorer.methods.supernodes.lossless_cost import State, entries, merge, new_state, renumbered
from explorer.methods.supernodes.rows import add_edges, load_edges, new_row
from explorer.progress import Progress, stage, steps
from explorer.summaries.supernodes import SupernodeSummary

_LONGEST_SET = 64
_PATIENCE = 8
"""Partners in a row that may fail to lower the cost before a set is closed."""
_MOST_ROUNDS = 40
_MOST_ARCS_HASHED = 80_000_000
_EDGES_PER_MERGE = 40_000
"""A round that merges less is the last: it saved too little to pay for another."""
_SORTING_ROUNDS = (0, 1, 5)
"""Before these, each group's members are put side by side, so that it streams from memory."""
_SHARED_WORK = 120_000
_GROUPS_PER_STEP = 8000
_GROUPS_PER_TASK = 250


class _Worker(NamedTuple):
    """The groups, which all threads share, with the rows and counts that each has for itself."""

    state: State
    tally: Tally
    marks: np.ndarray
    found: np.ndarray

    @classmethod
    def of(cls, state: State, tally: Tally) -> "_Worker":
        n = len(state.cost)
        state = state._replace(mine=new_row(n), theirs=new_row(n))
        tally = tally._replace(counts=tally.counts.copy(), most=tally.most.copy())
        return cls(state, tally, np.zeros(n, np.int32), np.empty(2 * REACH * BANDS + 1, np.int64))


def summarize(graph: Graph, options: AttributeOptions, progress: Progress) -> SupernodeSummary:
    columns, notes = any_chosen(graph, options.attributes)
    n, rng = graph.node_count, np.random.default_rng(options.seed)
    state, tally, nodes = new_state(graph), new_tally(columns, n), np.arange(n)
    # Many unlinked nodes of one kind and side are a group as they are, and sit the search out.
    kind = kinds_of(columns, n) * (int(state.side.max(initial=0)) + 1) + state.side
    is_unlinked = graph.degrees == 0
    sits_out = is_unlinked & (np.bincount(kind, is_unlinked)[kind] >= _LONGEST_SET)
    live = np.flatnonzero(~sits_out)
    work = _work(state, len(live))
    rounds = int(np.clip(_MOST_ARCS_HASHED // work, 4, _MOST_ROUNDS))
    threads, merged = min(thread_count(), 1 + work // _SHARED_WORK * 4), len(live)
    for turn, part in enumerate(steps(stage(progress, 0, 0.9), rounds)):
        if turn in _SORTING_ROUNDS:
            order = np.argsort(state.groups.of, kind="stable") if turn else live
            state, tally, nodes = renumbered(state, order), tally.renumbered(order), nodes[order]
            workers = [_Worker.of(state, tally) for _ in range(threads)]
        live = np.flatnonzero(state.groups.size)
        merged = _merge_round(workers, hashed(state, tally, live, rng), merged, part)
        if merged <= graph.edge_count // _EDGES_PER_MERGE:
            break
    else:
        notes += (f"Stopped at its budget of {rounds} rounds; the last merged {merged:,} more.",)
    labels = n + kind
    labels[nodes] = state.groups.of
    return joint_summary(graph, columns, labels, notes, stage(progress, 0.9, 1))


def _work(state: State, groups: int) -> int:
    """Of a round, in arcs."""
    return len(state.level.indices) + 10 * groups + 1


def _merge_round(workers: list[_Worker], buckets: Buckets, last: int, progress: Progress) -> int:
    """Each group has a turn. Where few merged in the `last` round, all threads first look for the
    turns that would merge anything as the groups stand, and only those are taken."""
    count, merged = len(buckets.groups), 0
    is_shared = _work(workers[0].state, count) >= _SHARED_WORK
    for first in range(0, count, _GROUPS_PER_STEP):
        progress(first / count, f"Merging {count:,} groups")
        turns = np.arange(first, min(first + _GROUPS_PER_STEP, count))
        if is_shared and 4 * last < count:
            parts = np.array_split(turns, 1 + len(turns) // _GROUPS_PER_TASK)
            lengths = map_on_threads(
                lambda at, own: _take_turns(workers[at], buckets, own, False), parts, len(workers)
            )
            turns = turns[np.concatenate(lengths) > 0]
        merged += int(_take_turns(workers[0], buckets, turns, True).sum())
    return merged


@borrowing_kernel
def _best_prefix(
    state: State, tally: Tally, found: np.ndarray, count: int, marks: np.ndarray
) -> tuple[int, int]:
    """How many of the first groups lower the cost most as one, and their majority."""
    groups, union, row, u = state.groups, state.mine, state.theirs, found[0]
    load_edges(state.level, groups, union, u)
    marks[u], size, apart = 1, int64(groups.size[u]), state.cost[u] - tally.majority[u]
    best, length, best_majority = 0, 1, count_in(tally, groups, u, int64(1))
    tried = 1
    while tried < min(count, length + _PATIENCE):
        v = found[tried]
        load_edges(state.level, groups, row, v)
        apart += state.cost[v] - tally.majority[v] + len(tally.most)
        for i in range(row.lengths[0]):
            r = int64(row.touched[i])
            add_edges(union, r, int64(row.edges[r]))
            # A block between two of the set is in the costs of both.
            apart -= marks[r] * entries(int64(row.edges[r]), int64(groups.size[v]) * groups.size[r])
        marks[v], size, tried = 1, size + groups.size[v], tried + 1
        majority = count_in(tally, groups, v, int64(1))
        together, inner = -majority, 0
        for i in range(union.lengths[0]):
            r = union.touched[i]
            inner += marks[r] * union.edges[r]
            together += (1 - marks[r]) * entries(int64(union.edges[r]), size * groups.size[r])
        together += entries(inner // 2, size * (size - 1) // 2)
        if apart - together > best:
            best, length, best_majority = apart - together, tried, majority
    for i in range(tried):
        marks[found[i]] = 0
        count_out(tally, groups, found[i])
    return length, best_majority


@kernel
def _take_turns(worker: _Worker, buckets: Buckets, turns: np.ndarray, merges: bool) -> np.ndarray:
    """For each turn, how many groups its own takes in, or would."""
    taken = np.zeros(len(turns), np.int32)
    for at, turn in enumerate(turns):
        taken[at] = _take_turn(worker, buckets, turn, merges)
    return taken


@borrowing_kernel
def _take_turn(worker: _Worker, buckets: Buckets, turn: int, merges: bool) -> int:
    state, tally, marks, found = worker
    u = buckets.groups[turn]
    count = gather(state, buckets, turn, marks, found) if state.groups.size[u] else 0
    if count < 2:
        return 0
    length, majority = _best_prefix(state, tally, found, min(count, _LONGEST_SET), marks)
    if merges:
        tally.majority[u] = majority
        for i in range(1, length):
            merge(state, u, found[i])
    return length - 1
