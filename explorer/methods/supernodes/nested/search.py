"""The map: the engine gives a first hierarchy, which splits, moves and merges then shorten."""

from __future__ import annotations

from math import sqrt
from operator import attrgetter

import numpy as np

from explorer.algorithms.coarsening import contract
from explorer.algorithms.grouping import compacted
from explorer.graph import Graph
from explorer.methods.spec import SearchOptions
from explorer.methods.supernodes.nested.nest import Ground, Nest
from explorer.methods.supernodes.nested.tallies import Units
from explorer.methods.supernodes.objectives import DEGREE, Objective, weight_table
from explorer.methods.supernodes.search import LARGE_WORK, Search, round_of
from explorer.progress import Progress, stage, steps
from explorer.summaries.hierarchy import HierarchySummary

MOST_GROUPS = 4096
"""At the finest level. The edges between every two are kept in a table."""

_BRANCHING = 4
_MOVE_TRIES, _MERGE_TRIES = 6, 12
_FEW = 16
_LEAST_GAIN = 1e-4
"""Of the length. The search ends when two rounds in a row gain less."""


def summarize(graph: Graph, options: SearchOptions, progress: Progress) -> HierarchySummary:
    progress(0, "Finding nodes with shared neighbours")
    search = Search(graph, options.seed, by_degree=True)
    side, is_linked = search.unit_side, search.units.size > 0
    levels, notes = [side], []
    if graph.edge_count:
        first = _first_levels(search, graph.edge_count, stage(progress, 0, 0.3))
        ground = _ground(search, is_linked)
        start = Nest.of(ground, ground.units, [first[0][is_linked], *first[1:]])
        nest = _shortened(start, graph.edge_count, options.effort, stage(progress, 0.3, 0.95))
        if nest.count > len(np.unique(ground.units.side)):
            levels = _with_unlinked(nest, side, is_linked)
        if nest.count > 0.9 * MOST_GROUPS:
            notes.append(f"The finest level is limited to about {MOST_GROUPS:,} groups.")
    progress(0.95, "Scoring the map")
    return HierarchySummary.of(graph, levels[0][search.unit_of], levels[1:], notes=tuple(notes))


def _first_levels(search: Search, edge_count: int, progress: Progress) -> list[np.ndarray]:
    """Groupings on the way down from the twins, under DPGS's objective. The first is too fine."""
    objective = Objective(DEGREE, block_price=2.0, weight_values=weight_table(4096))
    start, fewest, share = search.count, search.side_count, 0.9 if search.is_large else 0.7
    goal = min(int(2 * sqrt(edge_count)), MOST_GROUPS)
    levels, below = list[np.ndarray](), search.group
    while not levels or search.count > fewest * _BRANCHING:
        while search.count > (goal := max(goal, fewest)):
            this_round = round_of(progress, start, search.count, fewest)
            this_round(0, "")
            partners, most = search.proposals(1), search.count - goal
            search.merge(objective, partners, share, most, this_round, may_hurry=True)
        levels.append(np.empty(below.max() + 1, np.int32))
        levels[-1][below] = search.group
        below, goal = search.group, search.count // _BRANCHING
    return levels


def _ground(search: Search, is_linked: np.ndarray) -> Ground:
    """The sets of twins that have edges. Twins have one degree."""
    level, count = search.units, int(is_linked.sum())
    if count < len(is_linked):
        last = np.where(is_linked, np.cumsum(is_linked) - 1, count).astype(np.int32)
        level = contract(level, last)
    size = np.bincount(search.unit_of).astype(np.int32)[is_linked]
    volume = level.size[:count]
    distinct, degree = np.unique(volume // size, return_inverse=True)
    rows = level.indptr[: count + 1], level.indices, level.weights, level.inner[:count]
    degrees = np.arange(count + 1, dtype=np.uint32), degree.astype(np.uint32), size
    units = Units(*rows, size, volume, search.unit_side[is_linked], *degrees)
    return Ground(units, len(distinct), search.rng)


def _with_unlinked(nest: Nest, side: np.ndarray, is_linked: np.ndarray) -> list[np.ndarray]:
    """The model says nothing of nodes without edges. Those of a side stay apart at every level."""
    apart, levels = compacted(side[~is_linked]), nest.levels
    group = np.empty(len(side), np.int32)
    group[is_linked], group[~is_linked] = nest.group, nest.count + apart
    return [group, *(np.append(up, up.max() + 1 + np.unique(apart)) for up in levels[1:])]


def _budget(edge_count: int) -> int:
    """No round begins once `Ground.work` is past this. The largest graphs get one too."""
    return int(np.clip(1500 * edge_count, 30_000_000, 600_000_000)) + 10 * edge_count


def _shortened(nest: Nest, edge_count: int, effort: int, progress: Progress) -> Nest:
    ground, is_large = nest.ground, len(nest.members.indices) > LARGE_WORK
    tries = _MOVE_TRIES // 3 if is_large else _MOVE_TRIES
    budget = _budget(edge_count) * effort
    rounds = min(4 + edge_count // 8000, 12) * effort
    first, second, *middle, last = (_saying(part) for part in steps(progress, rounds + 3))
    nest = _refitted_above(nest.moved([0, 0], tries, None, first), False, first)
    nest = _refitted_above(_settled(nest, tries, second), ground.work < budget, second)
    # Groups that describe far worse than none fit only noise, and are the slowest to work on.
    best = _shortest(Nest.of(ground, ground.units, [ground.units.side]), nest)
    nest = nest if nest.nats < 1.02 * best.nats else best
    idle = 0
    for part in middle:
        if idle == 2 * effort or ground.work > budget:
            break
        if nest.count < 0.98 * MOST_GROUPS or effort > 1:  # else next to nothing could be cut
            nest = _split_and_merged(nest, tries, part)
        nest = _refitted_above(nest, True, part)
        idle = 0 if nest.nats < best.nats * (1 - _LEAST_GAIN) else idle + 1
        best = _shortest(best, nest)
    if best.count <= _FEW // 2:
        best = _shortest(best, _with_faint_groups(best, tries, stage(last, 0, 0.5)))
    heats = np.linspace(1, -0.1, (4 if is_large else 8) * effort).clip(0)
    best = _shortest(best, best.moved(heats, tries, None, last))
    return _refitted_above(_past_dips(best, tries, last), ground.work < budget, last)


def _saying(progress: Progress) -> Progress:
    """Steps whose number is not known beforehand start over; the bar must not."""
    reached = 0.0

    def report(done: float, _: str) -> None:
        nonlocal reached
        reached = max(reached, done)
        progress(reached, "Splitting, merging and moving between groups")

    return report


def _settled(nest: Nest, tries: int, progress: Progress) -> Nest:
    """Merge while that gains, and move the members whenever much has changed."""
    moved_at = nest.count
    while (merged := nest.merged(_MERGE_TRIES, 0.7)) is not nest:
        nest, is_last = merged, merged.count > 0.985 * nest.count
        progress(0, "")
        if is_last:  # a round costs the same, however few it merges
            break
        if nest.count < 0.9 * moved_at:
            nest, moved_at = nest.moved([0], tries, None, stage(progress, 0, 0)), nest.count
    return nest


def _split_and_merged(nest: Nest, tries: int, progress: Progress) -> Nest:
    """Cut the groups in two. Merges undo the cuts that do not pay, or join the halves anew."""
    share = min(MOST_GROUPS / nest.count - 1, 1)
    halved, sibling = nest.halved(int(nest.ground.rng.integers(1, 7)), share)
    nest = halved.moved([1, 0.5, 0], tries, sibling, stage(progress, 0, 0.5))
    nest = _settled(nest, tries, stage(progress, 0.5, 0.7))
    return nest.moved([0.5, 0], tries, None, stage(progress, 0.7, 1))


def _with_faint_groups(nest: Nest, tries: int, progress: Progress) -> Nest:
    """Faint groups pay only once nearly all their members are in place, and several at a time.

    So cut deeper and move for longer than a round does, which is cheap while the groups are few.
    """
    best, sweeps = nest, 4 if len(nest.members.indices) > LARGE_WORK else 16
    for part in steps(progress, 3):
        nest = nest.halved(2 * sweeps, 1)[0].moved(np.linspace(1, 0, sweeps), tries, None, part)
        best = _shortest(best, nest)
        if nest.count > _FEW // 2:
            break
    return _shortest(best, _past_dips(_refitted_above(nest, False, progress), tries, progress))


def _past_dips(nest: Nest, tries: int, progress: Progress) -> Nest:
    """Groups that fit noise hold each other up, so that no one merge gains. Where the groups are
    few, merge on for as long as the length stays near the shortest."""
    best = nest
    while nest.count <= _FEW and nest.nats < 1.005 * best.nats:
        merged = nest.merged(2 * _MERGE_TRIES, 0.3, forced=True)
        if merged is nest:
            break
        nest = _refitted_above(merged.moved([0.5, 0, 0], tries, None, progress), False, progress)
        best = _shortest(best, nest)
    return best


def _refitted_above(nest: Nest, splits: bool, progress: Progress) -> Nest:
    """Improve each level above this one in turn. A split of the root adds a level."""
    if (above := nest.above) is None:
        return nest
    waiting = stage(progress, 0, 0)
    moved = above.moved([0, 0], _MOVE_TRIES, None, waiting)
    above = _shortest(above, _settled(moved, _MOVE_TRIES, waiting))
    if splits and (above.count > 1 or not nest.groups.side.any()):
        above = _shortest(above, _split_and_merged(above, _MOVE_TRIES, waiting))
    elif splits:  # the root holds several sides, which its halves must not
        by_side = Nest.of(nest.ground, above.members, [above.members.side])
        above = _shortest(above, by_side, _split_and_merged(by_side, _MOVE_TRIES, waiting))
    if above.count == nest.count:  # a level that groups nothing
        above = above.without_level()
    above = _refitted_above(above, splits, progress)
    return nest.under(_shortest(above, above.without_level()))


def _shortest(*nests: Nest) -> Nest:
    return min(nests, key=attrgetter("nats"))
