"""Two partitions that move nodes on ever coarser graphs: Louvain's, and one after METIS."""

import numpy as np

from explorer.compiled import kernel, wide
from explorer.graph import Graph
from explorer.methods.supernodes.levels import Level, contract, node_level
from explorer.progress import Progress, silent
from explorer.summaries.lists import compacted

_LEAST_MODULARITY_GAIN = 1e-4
_UNITS_PER_PART = 8
_IMBALANCE = 1.05


def part_count(graph: Graph) -> int:
    return max(round((graph.node_count / 2) ** 0.5), 1)


def louvain(graph: Graph, rng: np.random.Generator, progress: Progress = silent) -> np.ndarray:
    """Each node's community at the coarsest level."""
    level, arcs = node_level(graph, by_degree=True), max(2 * graph.edge_count, 1)
    community = np.arange(graph.node_count, dtype=np.int32)
    while True:
        count = len(level.size)
        group, order = np.arange(count, dtype=np.int32), rng.permutation(count)
        while 2 * _sweep(level, group, order, 1 / arcs, np.inf) / arcs > _LEAST_MODULARITY_GAIN:
            progress(1 - count / graph.node_count, "Moving nodes between communities")
        group = compacted(group)
        if group.max(initial=-1) + 1 == count:
            return community
        community, level = group[community], contract(level, group)


def balanced_parts(
    graph: Graph, rng: np.random.Generator, progress: Progress = silent
) -> np.ndarray:
    """Parts of about equal size with few edges between them: coarsen, cut, and refine."""
    n, parts = graph.node_count, part_count(graph)
    levels, mergers = [node_level(graph)], []
    while (count := len(levels[-1].size)) > _UNITS_PER_PART * parts:
        progress(0.5 * (1 - count / n), "Coarsening the graph")
        heaviest = max(3 * n // (_UNITS_PER_PART * parts), 2)
        merger = compacted(_match(levels[-1], rng.permutation(count), heaviest))
        if merger.max() + 1 > 0.97 * count:
            break
        mergers.append(merger)
        levels.append(contract(levels[-1], merger))
    part = _grow_parts(levels[-1], parts)
    for level in reversed(levels):
        progress(0.5 + 0.5 * len(part) / n, "Refining the parts")
        for _ in range(6):
            # The slight dislike of large parts settles ties in favour of balance.
            _sweep(level, part, rng.permutation(len(part)), 1e-3 / n, _IMBALANCE * n / parts + 1)
        if mergers:
            part = part[mergers.pop()]
    return part


def _grow_parts(level: Level, parts: int) -> np.ndarray:
    """Fill one part after another, always with the unit that is most tied to it."""
    count, share = len(level.size), level.size.sum() / parts
    part, tie = np.zeros(count, np.int32), np.zeros(count)
    placed = current = 0
    for _ in range(count):
        unit = int(np.argmax(tie / level.size))
        row = slice(level.indptr[unit], level.indptr[unit + 1])
        tie[level.indices[row]] += level.weights[row]
        part[unit], tie[unit] = current, -np.inf
        placed += int(level.size[unit])
        if placed >= (current + 1) * share:
            current += 1
            tie[tie > 0] = 0
    return part


@kernel
def _sweep(
    level: Level, group: np.ndarray, order: np.ndarray, resolution: float, limit: float
) -> float:
    """Move each unit to the group where its edges, less `resolution` × both sizes, are most.

    No group grows past `limit`, and units leave one that is past it. Returns the gain.
    """
    total, tie = np.zeros(len(group)), np.zeros(len(group))
    for v in range(len(group)):
        total[group[v]] += level.size[v]
    gained = 0.0
    for v in order:
        home, size = group[v], level.size[v]
        for at in range(level.indptr[v], level.indptr[v + 1]):
            tie[group[level.indices[at]]] += level.weights[at]
        total[home] -= size
        staying = tie[home] - resolution * size * total[home]
        best = staying if total[home] + size <= limit else -np.inf
        for at in range(level.indptr[v], level.indptr[v + 1]):
            other = group[level.indices[at]]
            value = tie[other] - resolution * size * total[other]
            if tie[other] > 0 and value > best and total[other] + size <= limit:
                best, group[v] = value, other
            tie[other] = 0
        total[group[v]] += size
        gained += best - staying if group[v] != home else 0.0
    return gained


@kernel
def _match(level: Level, order: np.ndarray, heaviest: int) -> np.ndarray:
    """Pair each unit along its heaviest free edge, or else with one that shares a neighbour.

    Without the second rule, a star would shrink by one leaf at each level.
    """
    count = len(order)
    pair, waiting = np.full(count, -1, np.int64), np.full(count + 1, -1, np.int64)
    for v in order:
        if pair[v] >= 0:
            continue
        mate, anchor, weight, strongest = -1, count, 0, 0
        for at in range(level.indptr[v], level.indptr[v + 1]):
            u, edges = wide(level.indices[at]), level.weights[at]
            if edges > strongest:
                anchor, strongest = u, edges
            if edges > weight and pair[u] < 0 and level.size[u] + level.size[v] <= heaviest:
                mate, weight = u, edges
        if mate < 0 and 2 * level.size[v] <= heaviest:
            mate = waiting[anchor]
            waiting[anchor] = v if mate < 0 else -1
        pair[v] = v
        if mate >= 0:
            pair[mate] = v
    return pair
