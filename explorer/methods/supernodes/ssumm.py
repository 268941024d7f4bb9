"""SSumM: the least l1 error within a budget of bits.

The budget becomes a price for each superedge and each group, and the engine searches at those
prices. Between its rounds, the superedges that fit are chosen, and the prices follow demand.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import log, log2
from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import Level, block_count
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.methods.supernodes import SsummOptions
from explorer.methods.supernodes.budget import best_that_fit, ranked_blocks, worth_key, worth_of
from explorer.methods.supernodes.objectives import SPARSE_L1, Objective
from explorer.methods.supernodes.search import LARGE_WORK, Search
from explorer.options import option
from explorer.progress import Progress, stage, steps
from explorer.summaries.supernodes import SupernodeSummary
from explorer.summaries.supernodes.partition import edge_list_bits, sparse_bits

_FIRST_PRICES = Objective(SPARSE_L1, block_price=0.75, group_price=0.2)


class Plan(NamedTuple):
    """A summary that fits: the groups that it leaves without a superedge are pooled, by side."""

    labels: np.ndarray
    saved: float
    """The error that its superedges save."""
    demand: float
    """The bits of all blocks that are worth their price, over the budget."""
    left_out: float
    """The worth of the best block that does not fit."""
    group_share: float
    """The bits that one more group takes, over those of a superedge."""


def summarize(graph: Graph, options: SsummOptions, progress: Progress) -> SupernodeSummary:
    # A hair under, so that rounding in the score cannot show it as over.
    budget = options.size_ratio * edge_list_bits(graph) * (1 - 1e-12)
    progress(0, "Finding nodes with shared neighbours")
    search = Search(graph, options.seed)
    if _full_bits(search.level, graph.node_count) <= budget:
        labels = search.labels()  # twins alone fit, without any error
    elif (least := graph.node_count * log2(search.side_count)) > budget:
        raise UserError(
            f"The nodes are of {search.side_count} sides, which no group mixes, so there cannot be "
            f"fewer groups. Naming those takes more bits than allowed: raise "
            f"{option('size_ratio')} above {least / edge_list_bits(graph):.3g}."
        )
    else:
        plans = _plans(search, budget, options.effort, stage(progress, 0, 0.9))
        labels = max(plans, key=lambda plan: plan.saved).labels
    del search  # scoring needs its memory
    store = partial(best_that_fit, budget=budget)
    return SupernodeSummary.of(
        graph, labels, "uniform", store=store, progress=stage(progress, 0.9, 1)
    )


def _plans(search: Search, budget: float, effort: int, progress: Progress) -> Iterator[Plan]:
    rounds = max(min(2 + 2 * LARGE_WORK // search.work, 10), search.sweeps(4, 6) // 2) * effort
    heats = np.linspace(0.3, -0.05, 2 * rounds).clip(0).reshape(rounds, -1)
    # The best plan comes at a demand near the budget, on one side or the other.
    aims, prices = np.linspace(1.15, 0.9, rounds), _FIRST_PRICES
    for turn, part in enumerate(steps(progress, rounds)):
        fuses = turn % 2 == 1 and not search.is_large
        if fuses:
            search.fuse(prices, stage(part, 0, 0.3))
        search.gather(prices, heats[turn], stage(part, 0.3 * fuses, 0.9))
        plan = _plan(search, budget, prices)
        yield plan
        # The price follows demand, but not past the worth of the best block that is left out. It
        # treads softly below 1, which is the worth of every single edge at once.
        price = prices.block_price
        moved = price * (plan.demand / aims[turn]) ** (0.5 if price >= 1 else 0.25)
        price = float(np.median([price, moved, plan.left_out]))
        prices = Objective(SPARSE_L1, price, price * plan.group_share)


def _full_bits(level: Level, node_count: int) -> float:
    heaviest = max(level.weights.max(initial=1), level.inner.max(initial=1))
    return sparse_bits(node_count, len(level.size), block_count(level), float(heaviest))


def _plan(search: Search, budget: float, prices: Objective) -> Plan:
    n, (ranking, first_use) = len(search.unit_of), ranked_blocks(search.level, prices.group_price)
    uses = np.sort(first_use)

    def groups_with(count: int) -> int:
        used = int(np.searchsorted(uses, ranking.last_key(count), "right"))
        return used + search.side_count

    def bits(count: int) -> float:
        groups = min(groups_with(count), search.count)
        return sparse_bits(n, groups, count, ranking.heaviest(count))

    count, wanted = ranking.most_within(bits, budget), ranking.up_to(worth_key(prices.block_price))
    is_used, k = first_use <= ranking.last_key(count), groups_with(count) + 1
    label = np.where(is_used, np.arange(1, search.count + 1, dtype=np.int32), -search.group_sides())
    superedge_bits = 2 * log2(k) + log2(ranking.heaviest(count))
    return Plan(
        labels=label[search.labels()] + search.side_count,
        saved=ranking.saved(count),
        demand=bits(wanted) / budget if wanted else 0.25,
        left_out=max(worth_of(ranking.keys[count]), 0) if count < len(ranking.keys) else 0,
        group_share=(n + 2 * count) / (k * log(2)) / superedge_bits,
    )
