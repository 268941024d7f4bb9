"""What the result shapes share that follow the direction of links."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from explorer.graph import Graph, pair_keys, unordered_keys
from explorer.summaries.base import Summary


def arc_matrix(graph: Graph) -> sp.csr_array:
    """The distinct arcs as a 0/1 matrix: links as written, or both ways in an undirected graph."""
    if graph.direction == "undirected":
        return graph.adjacency
    return matrix_of(graph.links.source, graph.links.target, graph.node_count)


def matrix_of(source: np.ndarray, target: np.ndarray, size: int) -> sp.csr_array:
    """In int8, with sorted rows. A repeated pair counts once."""
    present = sp.csr_array((np.ones(len(source), bool), (source, target)), shape=(size, size))
    return present.astype(np.int8)


def pairs_of(matrix: sp.csr_array) -> np.ndarray:
    """A matrix's entries as rows (source, target), in its own order."""
    return np.column_stack(matrix.tocoo().coords).astype(np.int32)


def edges_under(graph: Graph, arcs: np.ndarray) -> np.ndarray:
    """A mask over `graph.edges`: those that one of these arcs lies on."""
    n = graph.node_count
    edges = pair_keys(graph.edges[:, 0], graph.edges[:, 1], n)
    return np.isin(edges, unordered_keys(arcs[:, 0], arcs[:, 1], n))


class Wiring(NamedTuple):
    """A summary as a graph. An end below the number of nodes is a node; the items follow."""

    ends: np.ndarray
    values: dict[str, list[Any]]
    """What is known of each arc, by name."""
    has_items: bool = True
    has_direction: bool = True


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class DirectedSummary(Summary):
    @abstractmethod
    def sentence(self, item: int) -> str:
        """What one item says, in plain words."""

    @abstractmethod
    def wiring(self) -> Wiring:
        """The graph that is exported."""

    @abstractmethod
    def is_sound(self) -> bool:
        """Whether the fields of a summary from outside fit one another."""
