"""A graph's nodes in groups: the edges between groups, their scores and their corrections."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import log2
from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import contract_nodes
from explorer.algorithms.grouping import compacted
from explorer.algorithms.sorting import sorted_into_groups
from explorer.graph import Graph
from explorer.graph.keys import unordered_keys
from explorer.summaries.codes import flags, universal
from explorer.summaries.supernodes.blocks import block_cells, blocks_of
from explorer.summaries.supernodes.corrections import GroupedRows, exact_copy
from explorer.summaries.supernodes.sums import Totals, neighbour_sums, sum_at_ends, totals

NO_PAIRS = np.empty((0, 2), np.int32)


class Stored(NamedTuple):
    """What a summary keeps: a mask of the blocks that are superedges, and the corrections."""

    kept: np.ndarray
    added: np.ndarray = NO_PAIRS
    removed: np.ndarray = NO_PAIRS


@dataclass(frozen=True, eq=False)
class Partition:
    """Groups 0..k-1, none empty. Group p has the nodes `members[starts[p]:starts[p + 1]]`."""

    graph: Graph
    group: np.ndarray
    starts: np.ndarray
    members: np.ndarray
    blocks: np.ndarray
    """Sorted rows (p, q, edges) with p <= q, for every pair of groups with an edge."""

    @classmethod
    def of(cls, graph: Graph, labels: np.ndarray) -> Partition:
        """From a whole number for each node. Groups are numbered in the order of their labels."""
        group = compacted(labels)
        starts, members = sorted_into_groups(group, int(group.max(initial=-1)) + 1)
        return cls(graph, group, starts, members, blocks_of(contract_nodes(graph, group)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def edges(self) -> np.ndarray:
        """The edges in each block."""
        return self.blocks[:, 2].copy()

    @cached_property
    def inner(self) -> np.ndarray:
        """The rows of `blocks` that lie within one group."""
        return np.flatnonzero(self.blocks[:, 0] == self.blocks[:, 1])

    @cached_property
    def cells(self) -> np.ndarray:
        """The node pairs in each block."""
        return block_cells(self.blocks, self.sizes)

    @cached_property
    def volumes(self) -> np.ndarray:
        """The degree sum of each group."""
        return np.bincount(self.group, self.graph.degrees, len(self))

    @cached_property
    def weights(self) -> np.ndarray:
        """Each block's entry in PᵀAP, which counts an edge within a group twice."""
        weights = self.edges.copy()
        weights[self.inner] *= 2
        return weights

    def block_of_edges(self) -> np.ndarray:
        """The row of `blocks` that each of the graph's edges lies in."""
        (p, q, _), (u, v) = self.blocks.T, self.group[self.graph.edges].T
        return np.searchsorted(unordered_keys(p, q, len(self)), unordered_keys(u, v, len(self)))

    def per_group(self, values: np.ndarray) -> np.ndarray:
        """For each group, the sum of a value over its blocks. Its own block counts twice."""
        return sum_at_ends(self.blocks, values.astype(np.float64, copy=False), len(self))

    def exact(self) -> Stored:
        """The fewest superedges and corrections that give back the graph."""
        graph = self.graph
        rows = GroupedRows(graph.indptr, graph.indices, self.group, self.starts, self.members)
        return Stored(*exact_copy(rows, self.blocks, self.volumes))

    def totals(self, kept: np.ndarray | None = None) -> Totals:
        """With these superedges, or with every block as one."""
        kept = np.ones(len(self.blocks), bool) if kept is None else kept
        return totals(self.blocks, self.sizes, kept)

    def sparse_bits(self, kept: np.ndarray, sums: Totals | None = None) -> float:
        """SSumM's size of the summary that has only these superedges."""
        heaviest, count = (sums or self.totals(kept)).heaviest, int(np.count_nonzero(kept))
        return sparse_bits(len(self.group), len(self), count, heaviest)

    def kl_nats(self, sums: Totals | None = None) -> float:
        """The KL error of the degree-preserving reconstruction."""
        times = np.bincount(self.graph.degrees)
        nats = _xlogx(self.volumes).sum() - (times * _xlogx(np.arange(len(times)))).sum()
        return max(2 * float(nats) - (sums or self.totals()).weight_nats, 0.0)

    def kl_by_group(self, of_blocks: np.ndarray) -> np.ndarray:
        """The KL error in the matrix rows of each group's members, given the blocks' term."""
        log_share = np.log(np.maximum(self.graph.degrees, 1) / self.volumes.clip(1)[self.group])
        of_nodes = self.graph.degrees * log_share + neighbour_sums(self.graph, log_share)
        return np.maximum(-np.bincount(self.group, of_nodes, len(self)) - of_blocks, 0.0)

    def scores(self, kept: np.ndarray, sums: Totals | None = None) -> dict[str, float]:
        """Every method's objective, so that any two summaries can be compared."""
        n, m, k, count = len(self.group), self.graph.edge_count, len(self), len(self.blocks)
        sums = sums or self.totals(kept)
        kl, degrees = self.kl_nats(sums), _sum_universal(self.graph.degrees)
        model = (n + 1) * universal(k) + degrees + universal(count) + sums.weight_bits
        model += flags(k * (k + 1) // 2, count)
        plain = universal(n) + n * log2(max(n, 1)) + degrees + universal(m)
        plain += flags(n * (n - 1) // 2, m) + m * universal(1)
        return {
            "supernodes": k,
            "lossless_ratio": ratio(sums.entries, m),
            "l1_per_edge": ratio(sums.l1, m),
            "dpgs_ratio": ratio(model + kl, plain),
            "kl_nats": kl,
            "sparse_size_ratio": ratio(self.sparse_bits(kept, sums), edge_list_bits(self.graph)),
            "sparse_l1_per_edge": ratio(sums.sparse_l1, m),
        }


def ratio(part: float, whole: float) -> float:
    """A share, which is 0 of nothing."""
    return float(part / whole) if whole else 0.0


def edge_list_bits(graph: Graph) -> float:
    return 2 * graph.edge_count * log2(max(graph.node_count, 1))


def sparse_bits(node_count: int, groups: int, superedges: int, heaviest: float) -> float:
    """SSumM's size of a summary."""
    return (node_count + 2 * superedges) * log2(max(groups, 1)) + superedges * log2(heaviest)


def _xlogx(values: np.ndarray) -> np.ndarray:
    return values * np.log(values.clip(1))


def _sum_universal(values: np.ndarray) -> float:
    times = np.bincount(values)
    distinct = np.flatnonzero(times)
    return float(times[distinct] @ [universal(value) for value in distinct.tolist()])
