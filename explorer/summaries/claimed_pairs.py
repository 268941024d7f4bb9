"""The node pairs that each item says are linked, and how surprising that is given the degrees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln, rel_entr

from explorer.graph import Graph
from explorer.graph.sides import has_two_sides
from explorer.summaries.findings.strangers import stranger_shares, usual_share
from explorer.summaries.items import Items, Kind

NO_CLAIM = (
    Kind.CLASS,
    Kind.SECTION,
    Kind.PATTERN,
    Kind.PATH,
    Kind.COMMUNITY,
    Kind.TREE,
    Kind.SPARSE,
    Kind.RELAY,
    Kind.LOOP,
)
"""These say nothing of how many of their pairs are linked."""


@dataclass(frozen=True, eq=False)
class ClaimedPairs:
    """An item of one part claims all its pairs, one of two parts the pairs across, and a chain its
    steps. A supernode claims its strongest superedge, so its second part is the group at the far
    end."""

    graph: Graph
    items: Items
    density: np.ndarray

    @classmethod
    def counted(cls, graph: Graph, items: Items) -> "ClaimedPairs":
        """For a summary that keeps no densities."""
        edges = np.zeros(len(items))
        for item in range(len(items)):
            parts = items.parts(item)
            if items.kind(item) == Kind.CHAIN:
                edges[item] = graph.adjacency[parts[0][:-1], parts[0][1:]].astype(int).sum()
            else:
                ends = graph.adjacency[parts[0]].indices
                edges[item] = np.isin(ends, parts[-1]).sum() * len(parts) / 2
        return cls(graph, items, edges / np.maximum(cls(graph, items, edges).cells, 1))

    @cached_property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        first = (self.items.splits - self.items.starts[:-1]).astype(np.float64)
        return first, self.items.sizes - first

    @cached_property
    def cells(self) -> np.ndarray:
        first, second = self.sides
        within = np.where(self.items.kinds == Kind.CHAIN, first - 1, first * (first - 1) / 2)
        return np.where(second > 0, first * second, within) * ~np.isin(self.items.kinds, NO_CLAIM)

    def expected_of(self, chosen: np.ndarray) -> np.ndarray:
        """The density of each of these items, if chance went by the degrees."""
        own = ClaimedPairs(self.graph, self.items.take(chosen), self.density[chosen])
        return own._expected(self._has_two_sides)

    @cached_property
    def _has_two_sides(self) -> bool:
        return has_two_sides(self.graph)

    def _expected(self, has_sides: bool) -> np.ndarray:
        """If u and v were linked by chance, with probability min(1, d(u)·d(v)/2m). Across the
        sides of a graph that has them it is twice that, since an edge can go nowhere else."""
        items, ends = self.items, max(2 * self.graph.edge_count, 1)
        is_across = (self.sides[1] > 0) | (items.kinds == Kind.CHAIN)
        totals = np.where(is_across & has_sides, (ends + 1) // 2, ends)
        degree, owner = self.graph.degrees[items.members], items.owners.astype(np.int64)
        two_parts = (self.sides[1] > 0)[owner]
        in_second = items.in_second

        # Each node of a first part meets the nodes of the last part. Sorted by degree, those with
        # which its probability is capped at 1 are a tail, and the others a prefix sum.
        span = int(degree.max(initial=0)) + 2
        far = np.sort((owner * span + degree)[in_second | ~two_parts])
        far_sums = np.concatenate([[0], np.cumsum(far % span)])
        near, near_owner = degree[~in_second], owner[~in_second]
        total = totals[near_owner]
        capped_from = np.minimum(-(-total // np.maximum(near, 1)), span - 1)
        bounds = np.searchsorted(far, np.arange(len(items) + 1) * span)
        cut = np.searchsorted(far, near_owner * span + capped_from)
        cut = np.where(near > 0, cut, bounds[near_owner + 1])
        chances = (far_sums[cut] - far_sums[bounds[near_owner]]) * (near / total)
        chances += bounds[near_owner + 1] - cut
        without_itself = (chances - np.minimum(near * near / total, 1)) / 2
        chances = np.where(two_parts[~in_second], chances, without_itself)
        expected = np.bincount(near_owner, chances, len(items))

        steps = np.minimum(degree[1:] * degree[:-1] / totals[owner[1:]], 1)
        steps *= owner[1:] == owner[:-1]
        along = np.bincount(owner[1:], steps, len(items))
        return np.where(items.kinds == Kind.CHAIN, along, expected) / np.maximum(self.cells, 1)

    @cached_property
    def surprise(self) -> np.ndarray:
        """Bits for each member: how much less likely chance is to give so many edges, less the
        bits of picking the nodes, since among all node sets some are bound to look odd.
        A star has none: its hub's degree is all that there is to it."""
        expected, groups = np.ones(len(self.items)), np.flatnonzero(np.minimum(*self.sides) != 1)
        expected[groups] = self.expected_of(groups)
        real, chance = np.clip(self.density, 0, 1), np.clip(expected, 1e-12, 1 - 1e-12)
        evidence = self.cells * (rel_entr(real, chance) + rel_entr(1 - real, 1 - chance))
        n, sizes = self.graph.node_count, self.items.sizes
        orders = gammaln(sizes + 1) * (self.items.kinds != Kind.CHAIN)
        picking = gammaln(n + 1) - gammaln(n - sizes + 1) - orders
        counts = (real > chance) & (np.minimum(*self.sides) != 1)
        return np.maximum(counts * evidence - picking, 0) / np.log(2) / sizes

    @cached_property
    def strangers(self) -> np.ndarray:
        """The share of each surprising item's pairs that otherwise have nothing in common."""
        shares = np.zeros(len(self.items))
        groups = np.flatnonzero((self.surprise > 0) & (self.items.kinds != Kind.CHAIN))
        if len(groups):
            shares[groups] = stranger_shares(self.graph, self.items.take(groups))
        return shares

    @cached_property
    def out_of_place(self) -> np.ndarray:
        """The surprise, in full if the members are strangers as often as any two nodes are, and
        not at all if they are so half as often: then the group is where one would expect it."""
        if not self.strangers.any():
            return self.strangers
        relative = self.strangers / max(usual_share(self.graph), 1e-9)
        return self.surprise * np.clip(2 * relative - 1, 0, 1)
