"""Summaries that are a smaller directed graph, with a node for each part of a partition."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from explorer.graph import Graph
from explorer.summaries.base import Summary
from explorer.summaries.contract import Array
from explorer.summaries.directed import arc_matrix, matrix_of, pairs_of
from explorer.summaries.items import Items, Kind


class Quotient(NamedTuple):
    """The parts, largest first, and every ordered pair of them that a link joins."""

    items: Items
    group: np.ndarray
    arcs: np.ndarray
    arc_links: np.ndarray

    @classmethod
    def of(cls, graph: Graph, labels: np.ndarray, kind: Kind) -> "Quotient":
        _, first, unranked, sizes = np.unique(labels, True, True, True)
        links = np.bincount(unranked, graph.degrees, len(sizes))
        order = np.lexsort((first, -links, -sizes))
        group, sizes = np.argsort(order).astype(np.int32)[unranked], sizes[order]
        members = np.argsort(group, kind="stable")
        items = Items.packed(np.full(len(sizes), kind), sizes, sizes, members)
        return cls(items, group, *links_between(graph, group, len(sizes)))


def links_between(graph: Graph, group: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The linked pairs of groups, ascending, and the number of links of each."""
    ends = group[pairs_of(arc_matrix(graph))].T
    counts = sp.csr_array((np.ones(ends.shape[1], np.int64), tuple(ends)), shape=(count, count))
    return pairs_of(counts), counts.data


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class QuotientSummary(Summary):
    """Every node is in one item."""

    ORDERS = ()
    ARRAYS = {
        "arcs": Array(np.int32, ("arcs", 2), "items"),
        "arc_links": Array(np.int64, ("arcs",)),
    }

    arcs: np.ndarray
    """Pairs of items, ascending. An item may point to itself."""
    arc_links: np.ndarray
    """How many of the graph's links each stands for."""

    @cached_property
    def group(self) -> np.ndarray:
        group = np.zeros(self.graph.node_count, np.int32)
        group[self.items.members] = self.items.owners
        return group

    @cached_property
    def matrix(self) -> sp.csr_array:
        return matrix_of(self.arcs[:, 0], self.arcs[:, 1], len(self.items))

    def explained_edges(self) -> np.ndarray:
        return np.ones(self.graph.edge_count, bool)

    def is_sound(self) -> bool:
        real = np.column_stack(links_between(self.graph, self.group, len(self.items))).tolist()
        own = np.column_stack([self.arcs, self.arc_links]).tolist()
        return bool(
            np.array_equal(np.sort(self.items.members), np.arange(self.graph.node_count))
            and np.array_equal(pairs_of(self.matrix), self.arcs)
            and set(map(tuple, own)) <= set(map(tuple, real))
        )

    def shape_fields(self) -> dict[str, Any]:
        return {
            "groups": [parts[0] for parts in self.items.id_parts(self.graph)],
            "arcs": np.column_stack([self.arcs, self.arc_links]).tolist(),
        }
