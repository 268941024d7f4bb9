"""A dense group's core, and its fringe: the members that were added because they still paid."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from explorer.compiled import kernel, parallel_map
from explorer.graph import Graph
from explorer.summaries.items import Items, Kind

DENSE = (Kind.CLIQUE, Kind.NEAR_CLIQUE, Kind.BIPARTITE, Kind.NEAR_BIPARTITE, Kind.HYPERBOLIC)
TIGHT = 0.75
"""The share of the core that a node must be linked to: halfway from the density floor to all."""
_REGROWTHS = 6
_TASKS = 16
_JUDGED_FROM = 12
"""Members. The links of fewer cannot show that a group is evenly knit."""
_SCRATCH: WeakKeyDictionary[Graph, list[np.ndarray]] = WeakKeyDictionary()
"""A number for each node, which every kernel leaves 0. To clear it would outlast the work."""


class Group(NamedTuple):
    nodes: np.ndarray
    first: int
    """How many of them are in the first part. All are, if it has only one."""


def in_core(graph: Graph, items: Items) -> np.ndarray:
    """A mask over `items.members`. Only a dense group with gaps in it can have a fringe."""
    core = np.ones(len(items.members), np.bool_)
    dense = np.flatnonzero(np.isin(items.kinds, DENSE))
    rows, lists = (graph.indptr, graph.indices), (items.starts, items.splits, items.members)
    spare = _SCRATCH.setdefault(graph, [])

    def mark(own: np.ndarray) -> None:
        try:
            place = spare.pop()
        except IndexError:
            place = np.zeros(graph.node_count, np.int64)
        _mark_cores(rows, lists, own, core, place)
        spare.append(place)

    if len(dense) > _TASKS:
        tasks = [dense[first::_TASKS].copy() for first in range(_TASKS)]
        parallel_map(mark, tasks)
    elif len(dense):
        mark(dense)
    return core


# The kernels use plain loops: array expressions take far longer to compile.


@kernel
def _mark_cores(
    rows: tuple, lists: tuple, dense: np.ndarray, core: np.ndarray, place: np.ndarray
) -> None:
    starts, splits, members = lists
    for item in dense:
        start, end = starts[item], starts[item + 1]
        whole = Group(members[start:end], splits[item] - start)
        links = _inside_links(rows, whole, place)
        if _is_even(whole, links):
            continue
        # Regrown among all nodes, the core no longer depends on where the search happened to stop.
        peeled = heart = _peeled(rows, whole, links, place)
        grown = whole
        for _ in range(_REGROWTHS):
            source, before, grown = grown, heart, _regrown(rows, heart, place)
            if _is_same(grown, heart, place) or _is_same(grown, source, place):
                break  # peeling would give the same heart again
            heart = _peeled(rows, grown, _inside_links(rows, grown, place), place)
            if _is_same(before, heart, place):
                break
        kept, count, first = _shared(whole, heart, place)
        if 2 * count < len(peeled.nodes) or not _is_group(whole, first, count - first):
            kept = _shared(whole, peeled, place)[0]  # the regrown one has drifted off
        for i in range(len(kept)):
            core[start + i] = kept[i]


@kernel
def _number(place: np.ndarray, nodes: np.ndarray) -> None:
    for i, node in enumerate(nodes):
        place[node] = i + 1


@kernel
def _clear(place: np.ndarray, nodes: np.ndarray) -> None:
    for node in nodes:
        place[node] = 0


@kernel
def _shared(group: Group, others: Group, place: np.ndarray) -> tuple[np.ndarray, int, int]:
    """Which of the group's nodes the others hold on the same side; how many, and how many first."""
    found, count, first = np.zeros(len(group.nodes), np.int64), 0, 0
    _number(place, others.nodes)
    for i, node in enumerate(group.nodes):
        if place[node] and (place[node] <= others.first) == (i < group.first):
            found[i], count, first = 1, count + 1, first + (i < group.first)
    _clear(place, others.nodes)
    return found, count, first


@kernel
def _is_same(group: Group, other: Group, place: np.ndarray) -> bool:
    return len(group.nodes) == len(other.nodes) == _shared(group, other, place)[1]


@kernel
def _is_group(group: Group, first: int, second: int) -> bool:
    """Whether so many of each part are still a triangle's worth, or two on each side."""
    return min(first, second) >= 2 if group.first < len(group.nodes) else first >= 3


@kernel
def _may_link(group: Group, i: int, j: int) -> bool:
    return group.first == len(group.nodes) or (i < group.first) != (j < group.first)


@kernel
def _partners(group: Group, i: int, first: int, second: int) -> int:
    """How many member i could be linked to, when the parts have these sizes."""
    return first if i >= group.first else second if second else first - 1


@kernel
def _inside_links(rows: tuple, group: Group, place: np.ndarray) -> np.ndarray:
    indptr, indices = rows
    links = np.zeros(len(group.nodes), np.int64)
    _number(place, group.nodes)
    for i, node in enumerate(group.nodes):
        for other in indices[indptr[node] : indptr[node + 1]]:
            if place[other] and _may_link(group, i, place[other] - 1):
                links[i] += 1
    _clear(place, group.nodes)
    return links


@kernel
def _is_even(group: Group, links: np.ndarray) -> bool:
    """Whether the members' links differ no more than tosses of one coin do: a ring that is loose
    throughout has no fringe. This is a chi-squared test, at three standard deviations."""
    count, first, linked, pairs, spread = len(links), group.first, 0, 0, 0.0
    for i in range(count):
        linked, pairs = linked + links[i], pairs + _partners(group, i, first, count - first)
    if linked in (0, pairs):
        return True
    for i in range(count):
        expected = _partners(group, i, first, count - first) * linked / pairs
        spread += (links[i] - expected) ** 2.0 / (expected * (1 - linked / pairs))
    return count >= _JUDGED_FROM and spread < count + 3 * math.sqrt(2 * count)


@kernel
def _peeled(rows: tuple, group: Group, links: np.ndarray, place: np.ndarray) -> Group:
    """Drop the worst-linked nodes again and again. Keep the stage with the most edges above
    `TIGHT` of its pairs. Equals go together, so the nodes' numbers decide nothing."""
    (indptr, indices), nodes, count = rows, group.nodes, len(group.nodes)
    dropped_at = np.zeros(count, np.int64)
    first, second, stage, best, most = group.first, count - group.first, 0, 1, -math.inf
    _number(place, nodes)
    while _is_group(group, first, second):
        stage, surplus, least, pairs = stage + 1, 0.0, 1.0, 0
        for i in range(count):
            if not dropped_at[i]:
                possible = _partners(group, i, first, second)
                surplus, pairs = surplus + links[i] - TIGHT * possible, pairs + possible
                least = min(least, links[i] / possible)
        if surplus > most:
            best, most = stage, surplus
        if (1 - TIGHT) * pairs <= most:  # no later stage could do better, even without a gap
            break
        for i in range(count):
            if not dropped_at[i] and links[i] / _partners(group, i, first, second) == least:
                dropped_at[i] = stage
        for i in range(count):
            if dropped_at[i] == stage:
                first, second = first - (i < group.first), second - (i >= group.first)
                for other in indices[indptr[nodes[i]] : indptr[nodes[i] + 1]]:
                    if place[other] and _may_link(group, i, place[other] - 1):
                        links[place[other] - 1] -= 1
    _clear(place, nodes)
    kept, size, first = np.empty(count, np.int32), 0, 0
    for i in range(count):
        if not 0 < dropped_at[i] < best:
            kept[size], size, first = nodes[i], size + 1, first + (i < group.first)
    return Group(kept[:size], first)


@kernel
def _regrown(rows: tuple, group: Group, place: np.ndarray) -> Group:
    """The nodes of the whole graph that are tied to the group, if they are a group themselves."""
    has_sides = group.first < len(group.nodes)
    first = _tied(rows, group.nodes[group.first * has_sides :], has_sides, place)
    second = _tied(rows, first, has_sides, place) if has_sides else first[:0]
    if not _is_group(group, len(first), len(second)):
        return group
    nodes = np.empty(len(first) + len(second), np.int32)
    for i in range(len(nodes)):
        nodes[i] = first[i] if i < len(first) else second[i - len(first)]
    return Group(nodes, len(first))


@kernel
def _tied(rows: tuple, nodes: np.ndarray, only_others: bool, place: np.ndarray) -> np.ndarray:
    """The nodes that are linked to `TIGHT` of these, in the order in which they are met."""
    indptr, indices = rows
    votes = 1000  # for each link; one of these nodes has a partner fewer, and gets its share
    needed, ends, count = int(TIGHT * votes), 0, 0
    for node in nodes:
        place[node] = -votes * len(nodes) if only_others else needed
        ends += indptr[node + 1] - indptr[node]
    for node in nodes:
        for other in indices[indptr[node] : indptr[node + 1]]:
            place[other] += votes
    found = np.empty(ends, np.int32)
    for node in nodes:
        for other in indices[indptr[node] : indptr[node + 1]]:
            if place[other] >= needed * len(nodes):
                found[count], count = other, count + 1
            place[other] = 0
    _clear(place, nodes)
    return found[:count]
