"""SSumM: the least l1 error within a budget of bits.

The budget becomes a price for each superedge and each group, and the engine searches at those
prices. Between its rounds, the superedges that fit are chosen, and the prices follow demand.
"""

from __future__ import annotations

from math import log, log2, sqrt
from typing import NamedTuple

import numpy as np

from explorer.graph import Graph
from explorer.methods.supernodes import SsummOptions
from explorer.methods.supernodes.objectives import SPARSE_L1, Objective
from explorer.methods.supernodes.search import Search
from explorer.progress import Progress, stage
from explorer.summaries.partition import Partition, Stored, edge_list_bits
from explorer.summaries.supernodes import SupernodeSummary

_FIRST_PRICES = Objective(SPARSE_L1, block_price=0.75, group_price=0.2)


class Plan(NamedTuple):
    """A summary that fits: the groups that it leaves without a superedge are pooled into one."""

    labels: np.ndarray
    saved: float
    """The error that its superedges save."""
    next_prices: Objective


def summarize(graph: Graph, options: SsummOptions, progress: Progress) -> SupernodeSummary:
    # A hair under, so that rounding in the score cannot show it as over.
    budget = options.size_ratio * edge_list_bits(graph) * (1 - 1e-12)
    progress(0, "Finding nodes with shared neighbours")
    search, prices = Search(graph, options.seed), _FIRST_PRICES
    best = _plan(Partition.of(graph, search.labels()), budget, prices)
    rounds, sweeps = (3, 2) if search.is_large else (7, 3)
    heats = np.linspace(0.3, -0.05, rounds * sweeps * options.effort).clip(0).reshape(-1, sweeps)
    for turn, part in enumerate(heats):
        if best.saved >= graph.edge_count:
            break
        if turn:
            search.fuse(prices)
        step = 0.9 / len(heats)
        search.gather(prices, part, stage(progress, turn * step, (turn + 1) * step))
        plan = _plan(Partition.of(graph, search.labels()), budget, prices)
        best, prices = max(best, plan, key=lambda plan: plan.saved), plan.next_prices
    progress(0.9, "Choosing the superedges")
    return SupernodeSummary.of(graph, best.labels, "uniform", store=lambda part: _fit(part, budget))


def _savings(partition: Partition) -> np.ndarray:
    """The error that each block saves as a superedge."""
    return partition.edges - partition.l1_errors


def _running_bits(partition: Partition, rows: np.ndarray, groups: np.ndarray | int) -> np.ndarray:
    """The size with the first 1, 2, ... of these blocks, given the number of groups by then."""
    name, weight = np.log2(groups), np.log2(np.maximum.accumulate(partition.edges[rows]))
    return len(partition.group) * name + np.arange(1, len(rows) + 1) * (2 * name + weight)


def _plan(partition: Partition, budget: float, prices: Objective) -> Plan:
    savings = _savings(partition)
    rows = np.flatnonzero(savings > 0)
    # A group's price is borne by its superedges.
    burden = prices.group_price / partition.per_group(savings > 0).clip(1)
    worth = savings[rows] - burden[partition.blocks[rows, 0]] - burden[partition.blocks[rows, 1]]
    order = np.argsort(-worth, kind="stable")
    rows, worth = rows[order], worth[order]
    first_use = np.full(len(partition), len(rows))
    for end in range(2):
        np.minimum.at(first_use, partition.blocks[rows, end], np.arange(len(rows)))
    used = np.cumsum(np.bincount(first_use, minlength=len(rows) + 1))[:-1]
    bits = _running_bits(partition, rows, np.minimum(used + 1, len(partition)))
    count = int(np.searchsorted(bits, budget, "right"))
    label = np.where(first_use < count, np.arange(1, len(partition) + 1), 0)

    # The price moves with demand, but not past the worth of the best block that is left out.
    wanted = np.count_nonzero(worth > prices.block_price)
    demand = bits[wanted - 1] / budget if wanted else 0.25
    left_out = max(worth[count], 0) if count < len(rows) else 0
    price = float(np.median([prices.block_price, prices.block_price * sqrt(demand), left_out]))
    k = int(np.count_nonzero(label)) + 2
    superedge_bits = 2 * log2(k) + log2(partition.edges[rows[:count]].max(initial=1))
    group_bits = (len(partition.group) + 2 * count) / (k * log(2))
    prices = Objective(SPARSE_L1, price, price * group_bits / superedge_bits)
    return Plan(label[partition.group], savings[rows[:count]].sum(), prices)


def _fit(partition: Partition, budget: float) -> Stored:
    """The blocks that save most, as many as fit."""
    savings = _savings(partition)
    rows = np.flatnonzero(savings > 0)
    rows = rows[np.argsort(-savings[rows], kind="stable")]
    kept = np.zeros(len(savings), bool)
    kept[rows[_running_bits(partition, rows, max(len(partition), 1)) <= budget]] = True
    return Stored(kept)
