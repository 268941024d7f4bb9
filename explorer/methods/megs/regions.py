"""MEGS's description length of a partition, and what a change to the partition would save."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.algorithms.grouping import compacted, members_by_group
from explorer.compiled import int64, kernel
from explorer.graph import Graph
from explorer.summaries.codes import flags, universal
from explorer.summaries.items import Kind

MOST_GROUPS = 300
SPARSE_MARGIN = 16.0
"""The bits that a sparse group must save. For less, a star would lose its hub to a stray edge."""
_CLIQUE, _STAR, _TREE = int(Kind.CLIQUE), int(Kind.STAR), int(Kind.TREE)
_BIPARTITE, _SPARSE = int(Kind.BIPARTITE), int(Kind.SPARSE)


class Region(NamedTuple):
    """A group in its cheapest shape. The hub or the first side is `nodes[:first]`."""

    nodes: np.ndarray
    kind: int
    first: int
    edges: int
    departures: int
    bits: float
    """For naming its members, its shape, and the pairs within it."""

    @property
    def cost(self) -> float:
        return self.bits + SPARSE_MARGIN * (self.kind == _SPARSE)


class Change(NamedTuple):
    saving: float
    old: Sequence[int]
    new: list[Region]
    rows: np.ndarray
    """The edges from each new group to every group, and then to each new one."""
    linked: int


class Regions:
    """A partition. A group's number stays unused, with size 0, once the group is replaced.

    `apart` counts further groups, which are outside `graph` and have no edge to any other.
    """

    def __init__(self, graph: Graph, labels: np.ndarray, apart: int = 0) -> None:
        self.graph, self.label, self.apart = graph, compacted(labels), apart
        self.work = 0
        self._scratch = np.zeros(graph.node_count, np.int32)
        starts, members = members_by_group(self.label, int(self.label.max(initial=-1)) + 1)
        parts = np.split(members, starts[1:-1]) if len(members) else []
        self.sizes = np.zeros(MOST_GROUPS, np.int64)
        self.sizes[: len(parts)] = np.diff(starts)
        self.edges = np.zeros((MOST_GROUPS, MOST_GROUPS), np.int64)
        self.groups = {g: self._shaped(nodes) for g, nodes in enumerate(parts)}
        for g, nodes in enumerate(parts):
            self.edges[g] = self.edges_from(nodes)[:MOST_GROUPS]
        np.fill_diagonal(self.edges, 0)
        self.linked = int(np.count_nonzero(self.edges)) // 2
        """The pairs of groups that have an edge."""

    def bits(self) -> float:
        between = sum(row_bits(self.edges[g], self.sizes, self.sizes[g]) for g in self.groups) / 2
        listing = self.listing_bits(len(self.groups), self.linked)
        return listing + between + sum(r.bits for r in self.groups.values())

    def cost(self) -> float:
        """What the search lowers: the bits, and the margin for each sparse group."""
        return self.bits() + sum(r.cost - r.bits for r in self.groups.values())

    def listing_bits(self, count: int, linked: int) -> float:
        """To say how many groups there are, and which pairs of them have an edge."""
        count += self.apart
        return universal(count) + block_bits(count * (count - 1) // 2, linked)

    def edges_from(self, nodes: np.ndarray) -> np.ndarray:
        """To each group, with room for two that are on trial."""
        row = np.zeros(MOST_GROUPS + 2, np.int64)
        self.work += 1000 + _tally(self.graph.indptr, self.graph.indices, self.label, nodes, row)
        return row

    def _shaped(self, nodes: np.ndarray) -> Region:
        graph, nodes = self.graph, nodes.copy()
        return Region(
            nodes, *best_shape(graph.indptr, graph.indices, self.label, nodes, self._scratch)
        )

    def trial(self, old: Sequence[int], parts: Sequence[np.ndarray]) -> Change:
        """What it would save to put the nodes of one or two groups in one or two others."""
        for at, nodes in enumerate(parts):
            self.label[nodes] = MOST_GROUPS + at
        new, rows = [self._shaped(p) for p in parts], np.array([self.edges_from(p) for p in parts])
        for g in old:
            self.label[self.groups[g].nodes] = g
        sizes = len(parts[0]), len(parts[-1])
        saving, more = _between_saving(self.edges, self.sizes, (old[0], old[-1]), rows, sizes)
        saving += sum(self.groups[g].cost for g in old) - sum(region.cost for region in new)
        count, linked = len(self.groups), self.linked + more
        if more or len(new) != len(old):
            saving += self.listing_bits(count, self.linked)
            saving -= self.listing_bits(count + len(new) - len(old), linked)
        return Change(saving, old, new, rows, linked)

    def outline_of(self, node: int) -> tuple[int, int, float]:
        """Of the node's group. It all but always changes when the members do."""
        region = self.groups[self.label[node]]
        return len(region.nodes), region.edges, region.bits

    def moving(self, node: int, other: int) -> Change | None:
        """The trial of putting a node in the group of another, if that leaves its own in being."""
        g, h = int(self.label[node]), int(self.label[other])
        if g == h or self.sizes[g] == 1:
            return None
        home, host = self.groups[g].nodes, self.groups[h].nodes
        self.work += 10_000
        return self.trial([g, h], [home[home != node], np.append(host, np.int32(node))])

    def apply(self, change: Change) -> None:
        self.linked = change.linked
        for g in change.old:
            del self.groups[g]
            self.sizes[g] = self.edges[g] = self.edges[:, g] = 0
        numbers = np.flatnonzero(self.sizes == 0)[: len(change.new)].tolist()
        for g, region, row in zip(numbers, change.new, change.rows, strict=True):
            self.groups[g], self.sizes[g], self.label[region.nodes] = region, len(region.nodes), g
            self.edges[g] = self.edges[:, g] = row[:MOST_GROUPS]
        if len(numbers) == 2:
            self.edges[numbers, numbers[::-1]] = change.rows[0, -1]


@kernel
def block_bits(cells: int, marked: int) -> float:
    return math.log2(cells + 1) + flags(cells, marked)


@kernel
def between_bits(cells: int, edges: int) -> float:
    """Of a block between two groups. An empty one is only marked, among the pairs of groups."""
    return math.log2(cells) + flags(cells, edges) if edges else 0.0


@kernel
def row_bits(edges: np.ndarray, sizes: np.ndarray, size: int) -> float:
    """Of the blocks between a group of this size and groups of those sizes."""
    bits = 0.0
    for g in range(len(sizes)):
        bits += between_bits(size * sizes[g], edges[g]) if sizes[g] else 0.0
    return bits


@kernel
def _between_saving(
    edges: np.ndarray,
    sizes: np.ndarray,
    old: tuple[int, int],
    rows: np.ndarray,
    new_sizes: tuple[int, int],
) -> tuple[float, int]:
    """On the blocks between groups; and how many more of them have an edge. One old group is
    given twice."""
    saving, more = between_bits(sizes[old[0]] * sizes[old[1]], edges[old]), -int64(edges[old] > 0)
    for other in range(MOST_GROUPS):
        if not sizes[other] or other in old:
            continue
        for at in range(1 + (old[0] != old[1])):
            saving += between_bits(sizes[old[at]] * sizes[other], edges[old[at], other])
            more -= edges[old[at], other] > 0
        for at in range(len(rows)):
            saving -= between_bits(new_sizes[at] * sizes[other], rows[at, other])
            more += rows[at, other] > 0
    across = rows[0, -1] * (len(rows) == 2)
    return saving - between_bits(new_sizes[0] * new_sizes[1], across), more + (across > 0)


@kernel
def _tally(
    indptr: np.ndarray, indices: np.ndarray, label: np.ndarray, nodes: np.ndarray, row: np.ndarray
) -> int:
    arcs = 0
    for u in nodes:
        arcs += indptr[u + 1] - indptr[u]
        for at in range(indptr[u], indptr[u + 1]):
            row[label[indices[at]]] += 1
    return arcs


@kernel
def _forest_edges(
    indptr: np.ndarray, indices: np.ndarray, label: np.ndarray, nodes: np.ndarray, root: np.ndarray
) -> int:
    """The edges of a spanning forest of the group."""
    for u in nodes:
        root[u] = u
    joined = 0
    for u in nodes:
        for at in range(indptr[u], indptr[u + 1]):
            a, b = u, indices[at]
            if label[b] == label[u]:
                while root[a] != a:
                    root[a] = root[root[a]]
                    a = root[a]
                while root[b] != b:
                    root[b] = root[root[b]]
                    b = root[b]
                joined += a != b
                root[a] = b
    return joined


@kernel
def _two_sides(
    indptr: np.ndarray,
    indices: np.ndarray,
    label: np.ndarray,
    nodes: np.ndarray,
    side: np.ndarray,
    hub: int,
) -> tuple[int, int]:
    """Set the hub's neighbours against the rest, then let each node take the side that fits it.

    Returns the nodes on the hub's side, which is 0, and the edges across.
    """
    size, far, across = len(nodes), 0, 0
    for u in nodes:
        side[u] = 0
    for at in range(indptr[hub], indptr[hub + 1]):
        side[indices[at]] = 1
        far += label[indices[at]] == label[hub]
    for turn in range(3):
        across = 0
        for u in nodes:
            to_far = to_near = 0
            for at in range(indptr[u], indptr[u + 1]):
                if label[indices[at]] == label[u]:
                    to_far += side[indices[at]]
                    to_near += 1 - side[indices[at]]
            if turn < 2:
                far -= side[u]
                side[u] = (size - 1 - far) - to_near + to_far < far - to_far + to_near
                far += side[u]
            across += side[u] * to_near
    return size - far, across


@kernel
def best_shape(
    indptr: np.ndarray,
    indices: np.ndarray,
    label: np.ndarray,
    nodes: np.ndarray,
    scratch: np.ndarray,
) -> tuple[int, int, int, int, float]:
    """A `Region`'s other fields, for the nodes of one label. Puts its first part first."""
    size, arcs, top, hub = len(nodes), 0, -1, 0
    for place in range(size):
        u, degree = nodes[place], 0
        for at in range(indptr[u], indptr[u + 1]):
            degree += label[indices[at]] == label[u]
        arcs += degree
        if degree > top:
            top, hub = degree, place
    nodes[0], nodes[hub] = nodes[hub], nodes[0]
    edges, cells = arcs // 2, size * (size - 1) // 2
    kind, departures = (_CLIQUE, cells - edges) if 2 * edges > cells else (_SPARSE, edges)
    first, bits = size, flags(cells, departures)
    for shape in (_STAR, _TREE, _BIPARTITE):
        part, drawn, ideal, roles = 1, top, size - 1, math.log2(size)
        if shape == _TREE:
            part, roles, fewest = size, (size - 1) * math.log2(size), abs(edges - ideal)
            if edges > 2 * size or roles + flags(cells, min(fewest, cells // 2)) >= bits:
                continue
            drawn = _forest_edges(indptr, indices, label, nodes, scratch)
        elif shape == _BIPARTITE:
            if 4 * top < size:
                continue
            part, drawn = _two_sides(indptr, indices, label, nodes, scratch, int64(nodes[0]))
            ideal, roles = part * (size - part), size
        wrong = (edges - drawn) + (ideal - drawn)
        if wrong < min(edges, cells - edges) and roles + flags(cells, wrong) < bits:
            kind, first, departures, bits = shape, part, wrong, roles + flags(cells, wrong)
    if kind == _BIPARTITE:
        near = 0
        for place in range(size):
            if scratch[nodes[place]] == 0:
                nodes[near], nodes[place] = nodes[place], nodes[near]
                near += 1
    bits += size * math.log2(len(label) / size) + math.log2(5) + math.log2(cells + 1)
    return kind, first, edges, departures, bits


@kernel
def reassign(
    indptr: np.ndarray,
    indices: np.ndarray,
    role: np.ndarray,
    nodes: np.ndarray,
    edge_bits: np.ndarray,
    base_bits: np.ndarray,
    first: int,
) -> None:
    """Give each of the nodes the role, of those from `first` on, in which its row is cheapest.

    In role first + i it costs `base_bits[i]`, and `edge_bits[r, i]` for each neighbour in role r.
    """
    bits = np.empty(len(base_bits))
    for u in nodes:
        for i in range(len(bits)):
            bits[i] = base_bits[i]
        for at in range(indptr[u], indptr[u + 1]):
            r = role[indices[at]]
            for i in range(len(bits)):
                bits[i] += edge_bits[r, i]
        best = role[u] - first
        for i in range(len(bits)):
            best = i if bits[i] < bits[best] else best
        role[u] = first + best
