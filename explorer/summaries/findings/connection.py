"""How two nodes are connected: a shortest path, through the items that hold its steps."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from explorer.graph import Graph
from explorer.graph.index import ascending, is_among
from explorer.graph.nearby import adjacency_between, neighbour_lists
from explorer.summaries.items import Items


class Step(NamedTuple):
    source: int
    target: int
    item: int | None
    """The smallest item that holds both ends, if any does."""


def shortest_steps(graph: Graph, items: Items, start: int, end: int) -> list[Step]:
    """Empty if no path joins them. Of the shortest paths, the one with the most steps inside items;
    then the one that avoids hubs, since to know the same hub says little. Direction is ignored."""
    layers = _layers(graph, start, end)
    if layers is None:
        return []

    def holders(nodes: np.ndarray) -> sp.csr_array:
        held, starts = items.holding(nodes), np.append(0, np.cumsum(items.holders.counts(nodes)))
        return sp.csr_array((np.ones(len(held), bool), held, starts), (len(nodes), len(items)))

    cost = np.zeros(1)
    before: list[np.ndarray] = []
    for near, far in pairwise(layers):
        steps = adjacency_between(graph, near, far).tocoo()
        is_held = holders(near[steps.row]).multiply(holders(far[steps.col])).sum(1) > 0
        fame = np.log(graph.degrees[far[steps.col]]) / (32 * len(layers))  # in all, less than 1
        costs = cost[steps.row] + ~is_held + fame
        order = np.lexsort((costs, steps.col))
        best = order[np.unique(steps.col[order], return_index=True)[1]]
        cost, before = costs[best], [steps.row[best], *before]
    places = [0]
    for choice in before:
        places.append(choice[places[-1]])
    path = [int(layer[place]) for layer, place in zip(layers, reversed(places), strict=True)]

    def holder(ends: tuple[int, int]) -> int | None:
        both = np.intersect1d(items.holding(ends[:1]), items.holding(ends[1:]))
        return int(both[items.sizes[both].argmin()]) if len(both) else None

    return [Step(*ends, holder(ends)) for ends in pairwise(path)]


def _layers(graph: Graph, start: int, end: int) -> list[np.ndarray] | None:
    """The nodes that lie on a shortest path, by their distance from the start."""
    lists, reached = neighbour_lists(graph), np.zeros(graph.node_count, np.int8)
    # From both ends, each time from the one with fewer edges: two small balls, not one huge one.
    layers = {1: [np.array([start])], 2: [np.array([end])]}
    reached[start], reached[end] = 1, 2
    while True:
        side = min(layers, key=lambda own: lists.counts(layers[own][-1]).sum())
        around = lists.at(layers[side][-1])
        marks = reached[around]
        if (is_met := marks == 3 - side).any():
            break
        if marks.all():
            return None
        layers[side].append(ascending(around[marks == 0]))
        reached[layers[side][-1]] = side
    met = ascending(around[is_met])

    def back_through(own: list[np.ndarray]) -> list[np.ndarray]:
        found = [met]
        for layer in reversed(own):
            found.append(layer[is_among(layer, lists.at(found[-1]))])
        return found[1:]

    layers[3 - side].pop()
    return [*back_through(layers[1])[::-1], met, *back_through(layers[2])]
