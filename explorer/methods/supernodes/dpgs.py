"""DPGS: the shortest description when edges are spread in proportion to degree."""

from __future__ import annotations

from math import ceil, isqrt, log2

from explorer.compiled import borrowing_kernel, wide
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.methods.supernodes import DpgsOptions
from explorer.methods.supernodes.levels import Level, block_count
from explorer.methods.supernodes.objectives import (
    DEGREE,
    Objective,
    block_value,
    group_value,
    weight_table,
)
from explorer.methods.supernodes.search import Search, round_of
from explorer.progress import Progress, stage
from explorer.summaries.codes import flags, universal
from explorer.summaries.supernodes import SupernodeSummary


def summarize(graph: Graph, options: DpgsOptions, progress: Progress) -> SupernodeSummary:
    """Merge all the way down, as the length has more than one dip, then refine the best level."""
    n = graph.node_count
    if (options.min_groups or 0) > n:
        raise UserError(
            f"min_groups is {options.min_groups:,}, but the graph has only {n:,} nodes. "
            "Choose a smaller number."
        )
    search = Search(graph, options.seed, by_degree=True, at_least=options.min_groups or 0)
    fewest = options.min_groups or min(20, isqrt(n // 2), search.count) or min(n, 1)
    unpriced = Objective(DEGREE, weight_values=weight_table(min(2 * graph.edge_count + 1, 4096)))
    start, turn = search.count, 0
    best_length, best = description_length(search.level, n, unpriced), search.group
    share, between = (0.9, 4) if search.is_large else (0.7, 2)
    while search.count > fewest:
        this_round = round_of(stage(progress, 0, 0.7), start, search.count, fewest)
        this_round(0, "")
        is_coarse = len(search.level.indices) < len(search.units.indices) / 8
        partners = search.proposals(ceil(options.effort / 2) * (3 if is_coarse else 1))
        search.merge(
            _priced(unpriced, search.level), partners, share, search.count - fewest, this_round
        )
        turn += 1
        length = description_length(search.level, n, unpriced)
        if (turn % between == 0 or search.count == fewest) and length < 1.02 * best_length:
            search.refine(_priced(unpriced, search.level), options.effort, 0.0, this_round)
            length = description_length(search.level, n, unpriced)
        if length < best_length:
            best_length, best = length, search.group
    if n:
        search.regroup(best)
        sweeps = (3 if search.is_large else 8) * options.effort
        search.refine(_priced(unpriced, search.level), sweeps, 1.0, stage(progress, 0.7, 0.95))
        if description_length(search.level, n, unpriced) > best_length:
            search.regroup(best)
    return SupernodeSummary.of(
        graph,
        search.labels(),
        "degree",
        options={"min_groups": fewest},
        progress=stage(progress, 0.95, 1),
    )


def description_length(level: Level, node_count: int, unpriced: Objective) -> float:
    """DPGS's length of this grouping, less the terms that no grouping changes."""
    k, blocks = len(level.size), block_count(level)
    model = (node_count + 1) * universal(k) + universal(blocks) + flags(k * (k + 1) // 2, blocks)
    return model - total_value(level, unpriced)


def _priced(unpriced: Objective, level: Level) -> Objective:
    """With the bits that one more superedge takes to place."""
    k, blocks = len(level.size), max(block_count(level), 1)
    return unpriced._replace(block_price=log2(max(k * (k + 1) / 2 / blocks - 1, 1)))


@borrowing_kernel
def total_value(level: Level, objective: Objective) -> float:
    """What merges and moves raise, with each unit as a group."""
    total = 0.0
    for p in range(len(level.size)):
        size = wide(level.size[p])
        total += group_value(objective, wide(level.inner[p]), size)
        for at in range(level.indptr[p], level.indptr[p + 1]):
            cells = size * level.size[level.indices[at]]
            total += block_value(objective, wide(level.weights[at]), cells) / 2
    return total
