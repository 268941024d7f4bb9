"""The hierarchy shape: a partition of the nodes, whose groups are grouped again, level on level."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import scipy.sparse as sp

from explorer.algorithms.grouping import compacted
from explorer.compiled import kernel
from explorer.graph import Graph
from explorer.graph.index import ranges
from explorer.graph.sides import sides_of
from explorer.phrases import counted, percent
from explorer.summaries.base import Summary
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.hierarchy.length import description_nats, one_group_nats
from explorer.summaries.hierarchy.outline import MOST_REGIONS, outline
from explorer.summaries.items import Items, Kind
from explorer.summaries.supernodes.partition import Partition

MOST_LEVELS = 64


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class HierarchySummary(Summary):
    """The items are the regions that the map opens on, then their parts, and so on down."""

    SHAPE: ClassVar[str] = "hierarchy"
    NOUN: ClassVar[str] = "group"
    ORDERS = ()
    COLUMNS: ClassVar[tuple[Column, ...]] = (
        Column("nodes", "Members", "The nodes in the group."),
        Column(
            "inner_share",
            "Links inside",
            "The share of its members' links that stay in it.",
            "share",
        ),
    )
    PARTS = {Kind.SUPERNODE: 1}
    ARRAYS = {
        "leaf": Array(np.int32, ("groups",), "items"),
        "group": Array(np.int32, ("nodes",), "groups"),
        "above": Array(np.int32, ("items",), "items", -1),
    }

    group: np.ndarray
    """The finest group of each node."""
    parents: list[list[int]]
    """For each level above the finest, the group that holds each group of the level below."""
    leaf: np.ndarray
    """The item that each finest group is."""
    above: np.ndarray
    """The item that holds each item, or -1 for a region."""

    @classmethod
    def of(
        cls, graph: Graph, group: np.ndarray, parents: Sequence[np.ndarray], **fields: Any
    ) -> Self:
        """From each node's group, each of those groups' group, and so on. Numbers may be unused.

        >>> graph = explorer.load("sample:karate")
        >>> HierarchySummary.of(graph, np.arange(34) % 4, [np.array([0, 0, 1, 1])]).parents
        [[0, 0, 1, 1]]
        """
        partition, levels, used = Partition.of(graph, group), [], np.flatnonzero(np.bincount(group))
        for parent in parents:
            levels.append(compacted(parent[used]))
            used = np.unique(parent[used])
        above, leaf = outline(partition.sizes, levels)
        holds = _holdings(above, leaf)
        items = _items(partition, holds)
        inner = _inner_arcs(partition.blocks, above, leaf)
        nats = description_nats(graph.degrees, partition.group, partition.blocks, levels)
        metrics = {
            "map_nats": nats,
            "map_ratio": nats / one_group_nats(graph.degrees) if nats else 1.0,
            "levels": len(levels) + 1,
            "regions": int(np.count_nonzero(above < 0)),
        }
        return cls(
            graph=graph,
            items=items,
            columns={
                "nodes": items.sizes,
                "depth": _depths(above),
                "density": inner / np.maximum(items.sizes * (items.sizes - 1), 1),
                "inner_share": inner / np.maximum(holds @ partition.volumes, 1),
            },
            metrics=metrics | partition.scores(np.ones(len(partition.blocks), bool)),
            group=partition.group,
            parents=[level.tolist() for level in levels],
            leaf=leaf,
            above=above,
            **fields,
        )

    @cached_property
    def partition(self) -> Partition:
        """The finest groups."""
        return Partition(self.graph, *self._counted)

    @cached_property
    def _counted(self) -> tuple[np.ndarray, ...]:
        found = Partition.of(self.graph, self.group)
        return found.group, found.starts, found.members, found.blocks

    @cached_property
    def holdings(self) -> sp.csr_array:
        """The 0/1 matrix of items by the finest groups that they hold."""
        return _holdings(self.above, self.leaf)

    @cached_property
    def block_matrix(self) -> sp.csr_array:
        """The edges between the finest groups. Those within one count twice."""
        return sp.csr_array(self._block_lists, (len(self.partition),) * 2)

    @cached_property
    def _block_lists(self) -> tuple[np.ndarray, ...]:
        p, q, edges = self.partition.blocks.T
        ends = np.append(p, q), np.append(q, p)
        cells = np.tile(edges.astype(float), 2)  # or each product would convert them
        matrix = sp.csr_array((cells, ends), shape=(len(self.partition),) * 2)
        return matrix.data, matrix.indices, matrix.indptr

    @cached_property
    def _group_volumes(self) -> np.ndarray:
        return self.partition.volumes

    @cached_property
    def volumes(self) -> np.ndarray:
        """The degree sum of each item."""
        return self.holdings @ self._group_volumes

    def parts_of(self, item: int) -> np.ndarray:
        """The items one step below this one; below -1, the regions."""
        return np.flatnonzero(self.above == item)

    def trail(self, item: int) -> list[int]:
        """The region that holds this item, and so on down to itself."""
        return [*self.trail(int(self.above[item])), item] if item >= 0 else []

    def explained_edges(self) -> np.ndarray:
        return self.explains(self.graph.edges)

    def explains(self, edges: np.ndarray) -> np.ndarray:
        """The edges between two finest groups that have more than their degrees predict."""
        (p, q), volumes = self.group[edges].T, self._group_volumes
        found = self.block_matrix[p, q] if len(edges) else np.zeros(0)
        return found * volumes.sum() > volumes[p] * volumes[q]

    def shape_fields(self) -> dict[str, Any]:
        ids = self.graph.ids_of(self.partition.members)
        return {
            "reconstruction": "degree",
            "supernodes": [ids[start:end] for start, end in pairwise(self.partition.starts)],
            "superedges": self.partition.blocks.tolist(),
            "parents": self.parents,
        }

    def is_sound(self) -> bool:
        if len(self.partition) != len(self.leaf) or not are_levels(self.parents, len(self.leaf)):
            return False
        above, is_leaf = self.above, np.bincount(self.leaf, minlength=len(self.above))
        parts = np.bincount(above + 1, minlength=len(above) + 1)
        if (above >= np.arange(len(above))).any() or parts.max() > MOST_REGIONS:
            return False
        depths = self.columns["depth"]
        if (depths != 1 + np.where(above < 0, 0, depths[above])).any() or (
            depths > MOST_LEVELS
        ).any():
            return False
        found = _items(self.partition, self.holdings)
        return (
            np.array_equal(is_leaf, parts[1:] == 0)
            and np.array_equal(found.starts, self.items.starts)
            and np.array_equal(found.members, self.items.members)
        )

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                percent(metrics["map_ratio"]),
                "of the description length",
                f"The groups at all levels, and every edge given them, take "
                f"{metrics['map_nats']:,.0f} nats. 100% is the graph as one group, of which only "
                "the degrees are known.",
            ),
            Headline.counting(
                metrics["regions"],
                "region",
                "What the map opens on. Together they hold every node.",
            ),
            Headline.counting(
                metrics["supernodes"],
                "finest group",
                "Their members link alike, whatever their degrees. The model has "
                f"{counted(metrics['levels'], 'level')} of groups; all that it finds pay for "
                "their own description.",
            ),
        ]

    def verdict(self) -> str | None:
        if self.graph.edge_count == 0:
            return "The graph has no edges, so there is nothing to map."
        if len(self.leaf) > sides_of(self.graph).max() + 1:
            return None
        found = "The graph is one group" if len(self.leaf) == 1 else "Each side is one group"
        weights = " Weights do not count, so try keeping only the heavier edges."
        return (
            f"{found}: no split was found that shortens its description. A random graph with the "
            "same degrees gives the same map."
        ) + weights * (self.graph.links.weight is not None)


def are_levels(parents: list[list[int]], count: int) -> bool:
    """Whether each level has an entry for each group below, and no gap in its numbers."""
    for parent in parents:
        used = set(parent)
        if not parent or len(parent) != count or used != set(range(count := len(used))):
            return False
    return len(parents) <= MOST_LEVELS


def _depths(above: np.ndarray) -> np.ndarray:
    depths, holder = np.ones(len(above), np.int64), above
    while (holder >= 0).any():
        depths, holder = depths + (holder >= 0), np.where(holder < 0, -1, above[holder])
    return depths


@kernel
def _inner_arcs(blocks: np.ndarray, above: np.ndarray, leaf: np.ndarray) -> np.ndarray:
    """Twice the edges within each item. An item comes after the one that holds it."""
    inner = np.zeros(len(above) + 1)  # the last is for the whole graph
    for row in range(len(blocks)):
        one, other = leaf[blocks[row, 0]], leaf[blocks[row, 1]]
        while one != other:
            one, other = above[max(one, other)], min(one, other)
        inner[one] += 2 * blocks[row, 2]
    for item in range(len(above) - 1, -1, -1):
        inner[above[item]] += inner[item]
    return inner[:-1]


def _holdings(above: np.ndarray, leaf: np.ndarray) -> sp.csr_array:
    pairs = [np.stack([leaf, np.arange(len(leaf), dtype=np.int32)])]
    while pairs[-1].size:
        holder, group = above[pairs[-1][0]], pairs[-1][1]
        pairs.append(np.stack([holder, group])[:, holder >= 0])
    cells = np.hstack(pairs)
    return sp.csr_array((np.ones(cells.shape[1]), tuple(cells)), shape=(len(above), len(leaf)))


def _items(partition: Partition, holdings: sp.csr_array) -> Items:
    sizes = partition.sizes[holdings.indices]
    members = partition.members[ranges(partition.starts[holdings.indices], sizes)]
    starts = np.append(0, np.cumsum(sizes))[holdings.indptr]
    return Items(np.full(len(starts) - 1, Kind.SUPERNODE, np.uint8), starts, starts[1:], members)
