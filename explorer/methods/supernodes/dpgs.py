"""DPGS: the shortest description when edges are spread in proportion to degree."""

from __future__ import annotations

from functools import partial
from math import ceil, inf, isqrt, log, log2
from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import Level, arc_spans, block_count
from explorer.compiled import borrowing_kernel, int64, parallel_map
from explorer.graph import Graph
from explorer.graph.narrowing import components
from explorer.methods.supernodes import DpgsOptions
from explorer.methods.supernodes.applications import is_shared
from explorer.methods.supernodes.objectives import (
    DEGREE,
    Objective,
    block_value,
    group_value,
    weight_table,
)
from explorer.methods.supernodes.search import Search, round_of
from explorer.options import option
from explorer.progress import Progress, stage, steps
from explorer.summaries.codes import flags, universal
from explorer.summaries.supernodes import SupernodeSummary

MARGIN = 0.025
"""By default, a description may be this much longer than the shortest, to keep more groups."""

_PICTURE_COUNTS = (20, 14, 10, 7, 5, 3, 2, 1)
_LONGEST_TABLE = 16_000_000


class Grouping(NamedTuple):
    length: float
    group: np.ndarray


def summarize(graph: Graph, options: DpgsOptions, progress: Progress) -> SupernodeSummary:
    """Merge all the way down, as the length has more than one dip, then refine the best level."""
    descent = _Descent(graph, options)
    search = descent.search
    if options.min_groups:
        best = descent.merge_to(options.min_groups, stage(progress, 0, 0.7))
        search.regroup(descent.polished(best, stage(progress, 0.7, 0.95)).group)
    elif graph.node_count:
        search.regroup(_finest_near_shortest(graph, descent, stage(progress, 0, 0.95)).group)
    labels, notes = search.labels(), []
    may_be_lumped = not options.min_groups and 2 * search.level.inner.sum() > graph.edge_count
    # A piece of two-mode data has both sides, so it cannot be a group.
    may_be_lumped &= search.side_count == 1
    del descent, search  # scoring needs their memory
    if may_be_lumped and (piece := _lumped_pieces(graph, labels)) is not None:
        labels = np.where(piece < 0, labels, labels.max() + 1 + piece)
        notes.append(
            "Most of this graph is in separate pieces, and each is kept as a supernode. For a "
            f"shorter description, which lumps them together, set {option('min_groups')} to 1."
        )
    part = stage(progress, 0.95, 1)
    return SupernodeSummary.of(graph, labels, "degree", progress=part, notes=tuple(notes))


def _lumped_pieces(graph: Graph, labels: np.ndarray) -> np.ndarray | None:
    """If most edges are in components that lie whole in a group with others: for each node, the
    number of its component if it is one of those, or else -1. Nodes without edges count as one.

    Naming a small component's nodes costs more than it explains, so the length favours such lumps.
    """
    piece = np.where(graph.degrees > 0, components(graph) + 1, 0)
    pieces, groups = np.bincount(piece), np.bincount(labels)
    group_of = np.zeros(len(pieces), labels.dtype)
    group_of[piece] = labels
    is_whole = np.bincount(piece, labels != group_of[piece]) == 0
    is_lumped = is_whole[piece] & (pieces[piece] < groups[labels])
    if graph.degrees[is_lumped].sum() <= graph.edge_count:
        return None
    return np.where(is_lumped, piece, -1)


def _closed_partners(level: Level) -> np.ndarray:
    """Groups with no edge to any other share no neighbour, so each is offered the next in size."""
    closed = np.flatnonzero(np.diff(level.indptr) == 0)
    closed = closed[np.argsort(level.size[closed], kind="stable")]
    partner = np.arange(len(level.size), dtype=np.int32)
    partner[closed[:-1:2]] = closed[1::2]
    return partner


def _finest_near_shortest(graph: Graph, descent: _Descent, progress: Progress) -> Grouping:
    """The shortest description often has two groups, so keep more where they cost little."""
    search = descent.search
    most = max(min(_PICTURE_COUNTS[0], isqrt(graph.node_count // 2), search.count), 1)
    best = descent.merge_to(most, stage(progress, 0, 0.6))
    merged = search.group
    groupings = [descent.polished(best, stage(progress, 0.6, 0.8))]
    # Coarser groupings inherit the polish, so that all are compared on equal terms.
    search.regroup(groupings[0].group if best.group is merged else merged)
    counts = [count for count in _PICTURE_COUNTS if search.side_count <= count < most]
    for count, part in zip(counts, steps(stage(progress, 0.8, 0.9), len(counts)), strict=True):
        groupings.append(descent.merge_to(count, part))
    shortest = _shortest(groupings)
    if shortest is not groupings[0]:
        shortest = descent.polished(shortest, stage(progress, 0.9, 1))
    limit = shortest.length + MARGIN * (shortest.length + fixed_length(graph))
    return max((found for found in [shortest, *groupings] if found.length <= limit), key=_count)


class _Descent:
    """A search that measures its groupings."""

    def __init__(self, graph: Graph, options: DpgsOptions) -> None:
        self.search = Search(graph, options.seed, by_degree=True, at_least=options.min_groups or 0)
        self._node_count, self._effort = graph.node_count, options.effort
        table = weight_table(min(2 * graph.edge_count + 1, 4096))
        self._unpriced = Objective(DEGREE, weight_values=table)
        self._record = inf

    def merge_to(self, fewest: int, progress: Progress) -> Grouping:
        """Merge until `fewest` groups are left, and give the shortest grouping on the way."""
        search, effort = self.search, self._effort
        fewest = max(fewest, search.side_count)
        # A later descent starts where another ended, and that grouping is not its own.
        best = self._measured() if self._record == inf else Grouping(inf, search.group)
        start, turn, is_past_dip = search.count, 0, False
        share, between = (0.9, 4) if search.is_large else (0.7, 2)
        while search.count > fewest:
            this_round = round_of(progress, start, search.count, fewest)
            this_round(0, "")
            is_coarse = len(search.level.indices) < len(search.units.indices) / 8
            partners = search.proposals(ceil(effort / 2) * (3 if is_coarse else 1))
            if np.count_nonzero(np.diff(search.level.indptr) == 0) > 1:
                partners = np.column_stack([partners, _closed_partners(search.level)])
            most = search.count - fewest
            search.merge(self._objective(), partners, share, most, this_round, is_past_dip)
            turn += 1
            found = self._measured()
            is_due = turn % between == 0 or search.count == fewest
            if is_due and found.length < 1.02 * self._record:
                self._refine(effort, 0.0, this_round)
                found = self._measured()
            best = _shortest([best, found])
            is_past_dip = best is not found
        return best

    def polished(self, start: Grouping, progress: Progress) -> Grouping:
        """The grouping after annealed moves, unless they made it longer."""
        self.search.regroup(start.group)
        # Sweeps that threads share drop some moves.
        sweeps = self.search.sweeps(3, 10 if is_shared(self.search.units) else 8) * self._effort
        self._refine(sweeps, 1.0, progress)
        return _shortest([self._measured(), start])

    def _refine(self, sweeps: int, heat: float, progress: Progress) -> None:
        if len(self.search.units.indices):  # or every unit is a whole component, and stays put
            self._widen_table()
            self.search.refine(self._objective(), sweeps, heat, progress)

    def _widen_table(self) -> None:
        """Few groups have heavy blocks, whose logarithms would take most of a sweep."""
        level = self.search.level
        heaviest = int(max(level.weights.max(initial=0), 2 * level.inner.max()))
        longest = min(2 * len(self.search.units.indices), _LONGEST_TABLE)  # or it costs more
        if len(self._unpriced.weight_values) < min(heaviest * 9 // 8, longest):
            table = weight_table(min(2 * heaviest, longest))
            self._unpriced = Objective(DEGREE, weight_values=table)

    def _measured(self) -> Grouping:
        length = description_length(self.search.level, self._node_count, self._unpriced)
        self._record = min(self._record, length)
        return Grouping(length, self.search.group)

    def _objective(self) -> Objective:
        return _priced(self._unpriced, self.search.level)


def _shortest(groupings: list[Grouping]) -> Grouping:
    return min(groupings, key=lambda grouping: grouping.length)


def _count(grouping: Grouping) -> int:
    return int(grouping.group.max()) + 1


def fixed_length(graph: Graph) -> float:
    """The terms of DPGS's length that no grouping changes."""
    degrees, times = np.unique(graph.degrees, return_counts=True)
    return float(times @ [universal(d) - 2 * d * log(max(d, 1)) for d in degrees.tolist()])


def description_length(level: Level, node_count: int, unpriced: Objective) -> float:
    """DPGS's length of this grouping, less the terms that no grouping changes."""
    k, blocks = len(level.size), block_count(level)
    model = (node_count + 1) * universal(k) + universal(blocks) + flags(k * (k + 1) // 2, blocks)
    return model - total_value(level, unpriced)


def _priced(unpriced: Objective, level: Level) -> Objective:
    """With the bits that one more superedge takes to place."""
    k, blocks = len(level.size), max(block_count(level), 1)
    return unpriced._replace(block_price=log2(max(k * (k + 1) / 2 / blocks - 1, 1)))


def total_value(level: Level, objective: Objective) -> float:
    """What merges and moves raise, with each unit as a group."""
    return sum(parallel_map(partial(_value_of_rows, level, objective), arc_spans(level.indptr)))


@borrowing_kernel
def _value_of_rows(level: Level, objective: Objective, span: tuple[int, int]) -> float:
    total = 0.0
    for p in range(span[0], span[1]):
        size = int64(level.size[p])
        total += group_value(objective, int64(level.inner[p]), size)
        for at in range(level.indptr[p], level.indptr[p + 1]):
            cells = 0 if objective.code == DEGREE else size * level.size[level.indices[at]]
            total += block_value(objective, int64(level.weights[at]), cells) / 2
    return total
