"""How far a group's members otherwise have nothing to do with one another."""

import numpy as np

from explorer.compiled import kernel, parallel_map
from explorer.graph import Graph
from explorer.graph.index import ascending
from explorer.graph.nearby import adjacency_between, neighbour_lists
from explorer.summaries.items import Items

SAMPLED = 20
"""The members of each side whose pairs are looked at. Each takes a bit of an int32."""
_TASKS = 8
_USUAL_FROM = 200
"""The nodes whose pairs show what is usual in the graph."""
_FEW = 0.1
"""Strangers share at most this much of the shorter of their lists of outside contacts."""


def stranger_shares(graph: Graph, items: Items) -> np.ndarray:
    """The share of each item's pairs that are strangers: both have contacts outside the item, and
    next to none in common. Only pairs on one side count, as a buyer and a shop never share any."""
    side = 2 * items.owners.astype(np.int64) + items.in_second
    by_degree = np.argsort(side << 32 | graph.degrees[items.members], kind="stable")
    sizes = np.bincount(side, minlength=2 * len(items))
    place = np.arange(len(side)) - (np.cumsum(sizes) - sizes)[side]
    # Evenly through the ranks by degree.
    sampled = items.members[by_degree[place * SAMPLED % sizes[side] < SAMPLED]]
    sizes = np.minimum(sizes, SAMPLED)
    strangers, bounds = np.zeros(len(items)), np.append(0, np.cumsum(sizes))
    rows, lists = (graph.indptr, graph.indices), (items.starts, items.members)
    tasks = [np.arange(first, len(items), _TASKS) for first in range(min(_TASKS, len(items)))]
    parallel_map(
        lambda own: _count_strangers(rows, lists, (bounds, sampled), own, strangers), tasks
    )
    return strangers / np.maximum((sizes * (sizes - 1) / 2).reshape(-1, 2).sum(1), 1)


def usual_share(graph: Graph) -> float:
    """The same among any nodes. It is low where nearly all are linked to one hub."""
    linked = np.flatnonzero(graph.degrees)
    drawn = np.random.default_rng(0).permutation(linked)[:_USUAL_FROM]
    rows = adjacency_between(graph, drawn, ascending(neighbour_lists(graph).at(drawn)))
    common, contacts = (rows @ rows.T).toarray(), graph.degrees[drawn]
    apart = common <= _FEW * np.minimum.outer(contacts, contacts)
    return float(apart.sum() / max(len(drawn) * (len(drawn) - 1), 1))


@kernel
def _count_strangers(
    rows: tuple, lists: tuple, sample: tuple, chosen: np.ndarray, strangers: np.ndarray
) -> None:
    (starts, members), (bounds, sampled) = lists, sample
    known_to = np.zeros(len(rows[0]) - 1, np.int32)  # a bit for each sampled node; -1 for members
    for item in chosen:
        for node in members[starts[item] : starts[item + 1]]:
            known_to[node] = -1
        for side in (2 * item, 2 * item + 1):
            common = _common_contacts(rows, sampled[bounds[side] : bounds[side + 1]], known_to)
            for i in range(len(common)):
                for j in range(i):
                    fewer = min(common[i, i], common[j, j])
                    strangers[item] += fewer > 0 and common[i, j] <= _FEW * fewer
        for node in members[starts[item] : starts[item + 1]]:
            known_to[node] = 0


@kernel
def _common_contacts(rows: tuple, nodes: np.ndarray, known_to: np.ndarray) -> np.ndarray:
    """The outside contacts that each node shares with each earlier one, and with itself."""
    indptr, indices = rows
    common = np.zeros((len(nodes), len(nodes)), np.int64)
    last = len(nodes) - 1
    for i, node in enumerate(nodes):
        contacts = 0
        for other in indices[indptr[node] : indptr[node + 1]]:
            earlier = known_to[other]
            if earlier < 0:
                continue
            if i < last:  # it has the most contacts, and no later node looks for them
                known_to[other] |= 1 << i
            contacts += 1
            if earlier:
                for j in range(i):
                    common[i, j] += earlier >> j & 1
        common[i, i] = contacts
    for node in nodes[:last]:
        for other in indices[indptr[node] : indptr[node + 1]]:
            known_to[other] = min(known_to[other], 0)
    return common
