"""The supernode shape: a partition of the nodes, with superedges between its groups."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np

from explorer.algorithms.sorting import sorted_into_groups
from explorer.compiled import map_on_threads
from explorer.errors import UserError
from explorer.graph import Graph, unordered_keys
from explorer.progress import Progress, silent
from explorer.summaries.base import Summary
from explorer.summaries.claimed_pairs import ClaimedPairs
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.items import Items, Kind
from explorer.summaries.supernodes.blocks import block_spans, packed_blocks, unpacked_blocks
from explorer.summaries.supernodes.headlines import (
    SCORE_HEADLINES,
    joint_headlines,
    misplaced_share,
)
from explorer.summaries.supernodes.partition import NO_PAIRS, Partition, Stored, ratio
from explorer.summaries.supernodes.sums import Reconstruction, group_sums

Value = str | float | None


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SupernodeSummary(Summary):
    """Supernode i is item i. Those that save most come first."""

    SHAPE: ClassVar[str] = "supernodes"
    NOUN: ClassVar[str] = "supernode"
    COLUMNS: ClassVar[tuple[Column, ...]] = (
        Column("nodes", "Members", "The nodes in the supernode."),
        Column("density", "Inner density", "The share of member pairs that are linked.", "share"),
        Column("edges_covered", "Edges covered", "The edges that its superedges stand for."),
        Column(
            "cost_saved",
            "Cost saved",
            "How many fewer entries its superedges take than the edges that they get right. "
            "Two supernodes share the saving of a superedge between them.",
            "decimal",
        ),
        Column(
            "error",
            "Error",
            "Its part of the method's own error: corrections, l1 error or KL error.",
            "decimal",
        ),
    )
    PARTS = {Kind.SUPERNODE: 1}
    ARRAYS = {
        "group": Array(np.int32, ("nodes",), "items"),
        "blocks": Array(np.int64, ("blocks", 3)),
        "kept": Array(np.bool_, ("blocks",)),
        "added": Array(np.int32, ("added", 2), "nodes"),
        "removed": Array(np.int32, ("removed", 2), "nodes"),
        "merges": Array(np.int32, ("merges", 2), "nodes"),
    }

    group: np.ndarray
    """The supernode of each node."""
    blocks: np.ndarray
    """Sorted rows (p, q, edges) with p <= q, for every pair of supernodes with an edge."""
    kept: np.ndarray
    """A mask of the blocks that are superedges."""
    reconstruction: Reconstruction
    """How a superedge decodes: as all its node pairs, then corrected ("lossless"); as its edges
    spread evenly ("uniform"); or as its edges spread in proportion to degree ("degree")."""
    added: np.ndarray
    removed: np.ndarray
    """The corrections of a lossless summary, as rows (u, v) with u < v."""
    merges: np.ndarray
    """Node pairs, in the order that their groups were merged. Empty if nodes were also moved."""
    values: dict[str, list[Value]] = field(default_factory=dict)
    """For each attribute that the method went by, each supernode's value. None is missing."""

    @classmethod
    def of(
        cls,
        graph: Graph,
        group: np.ndarray,
        reconstruction: Reconstruction,
        *,
        store: Callable[[Partition], Stored] | None = None,
        merges: np.ndarray = NO_PAIRS,
        rank_by: Callable[[Partition], np.ndarray] | None = None,
        progress: Progress = silent,
        **fields: Any,
    ) -> Self:
        """The summary that puts nodes with the same whole number in `group` together.

        Args:
            graph: The graph whose nodes are grouped.
            group: A whole number for each node.
            reconstruction: "lossless", "uniform" or "degree".
            store: Picks the superedges and corrections. Without it, a lossless summary is exact and
                any other keeps every block.
            merges: Node pairs, in the order that their groups were merged.
            rank_by: Scores the groups, in place of the cost that they save.
            progress: Called with the share done and the name of the step.
            fields: The base's, such as `options` and `notes`.

        >>> graph = explorer.load("sample:karate")
        >>> SupernodeSummary.of(graph, np.arange(34) % 2, "uniform").items.sizes.tolist()
        [17, 17]
        """
        progress(0, "Counting the edges between supernodes")
        partition = Partition.of(graph, group)
        progress(0.3, "Choosing the superedges")
        if store is not None:
            stored = store(partition)
        elif reconstruction == "lossless":
            stored = partition.exact()
        else:
            stored = Stored(np.ones(len(partition.blocks), bool))
        progress(0.5, "Ranking the supernodes")
        jobs: list[Callable[..., Any]] = [partial(_ranked_columns, rank_by=rank_by), _metrics]
        calls = [partial(job, partition, stored, reconstruction) for job in jobs]
        threads = len(block_spans(partition.blocks))
        (columns, order), metrics = map_on_threads(lambda _, call: call(), calls, threads)
        progress(0.7, "Listing the superedges")
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        group = rank[partition.group]
        starts, members = sorted_into_groups(group, len(order))
        packed = packed_blocks(partition.blocks, stored.kept, rank)
        del partition, calls  # the first table of blocks makes way for the second
        blocks, kept = unpacked_blocks(*packed, len(order))
        return cls(
            graph=graph,
            items=Items(np.full(len(order), Kind.SUPERNODE, np.uint8), starts, starts[1:], members),
            columns=columns,
            metrics=metrics,
            group=group,
            blocks=blocks,
            kept=kept,
            reconstruction=reconstruction,
            added=stored.added,
            removed=stored.removed,
            merges=merges,
            **fields,
        )

    @cached_property
    def partition(self) -> Partition:
        """The groups, with each block's node pairs and errors."""
        return Partition(self.graph, self.group, self.items.starts, self.items.members, self.blocks)

    @cached_property
    def superedges(self) -> np.ndarray:
        """Rows (p, q, edges)."""
        return self.blocks[self.kept]

    @cached_property
    def claims(self) -> ClaimedPairs:
        *lists, densities = self._claimed
        return ClaimedPairs(self.graph, Items(self.items.kinds, *lists), densities)

    @cached_property
    def _claimed(self) -> tuple[np.ndarray, ...]:
        items, count = self.items, len(self.items)
        p, q, edges = self.superedges.T
        sizes = items.sizes.astype(np.float64)
        density = edges / np.where(p == q, sizes[p] * (sizes[p] - 1) / 2, sizes[p] * sizes[q])
        group, other, both = np.concatenate([p, q]), np.concatenate([q, p]), np.tile(density, 2)
        strength = np.tile(edges * density, 2)
        strongest = np.zeros(count)
        np.maximum.at(strongest, group, strength)
        best = strength == strongest[group]
        partner, densities = np.arange(count), self.columns["density"].copy()
        partner[group[best]], densities[group[best]] = other[best], both[best]
        # Thousands of groups may share one huge partner; only the best ranked list its members.
        huge = sizes[partner] > np.maximum(20 * sizes, 2_000_000 / np.arange(1, count + 1) ** 1.2)
        partner[huge], densities[huge] = np.flatnonzero(huge), self.columns["density"][huge]

        wanted = np.column_stack([np.ones(count, bool), partner != np.arange(count)])
        halves = items.take(np.column_stack([np.arange(count), partner])[wanted])
        first = np.concatenate([[0], np.cumsum(wanted.sum(1))])
        bounds = halves.starts[first], halves.starts[first[:-1] + 1]
        return *bounds, halves.members, densities

    def is_sound(self) -> bool:
        found, items = Partition.of(self.graph, self.group), self.items
        return (
            np.array_equal(found.group, self.group)
            and np.array_equal(found.starts, items.starts)
            and np.array_equal(self.group[items.members], items.owners)
            and np.array_equal(found.blocks, self.blocks)
            and all((pairs[:, 0] < pairs[:, 1]).all() for pairs in (self.added, self.removed))
            and self.values.keys() <= self.graph.attributes.keys()
            and all(len(own) == len(items) for own in self.values.values())
            # Decoding lists every pair under a superedge, so none may be mostly empty.
            and (
                self.reconstruction != "lossless"
                or bool((found.cells <= 2 * found.edges + 1)[self.kept].all())
            )
        )

    def explained_edges(self) -> np.ndarray:
        """The edges that lie under a superedge."""
        return self.kept[self.partition.block_of_edges()]

    def rebuilt_edges(self) -> np.ndarray:
        """A lossless summary decoded, without a look at the graph: sorted rows (u, v), u < v."""
        if self.reconstruction != "lossless":
            raise UserError("Only a lossless summary can be rebuilt into edges.")
        return decoded_edges(self.items, self.superedges, self.added, self.removed)

    def shape_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "reconstruction": self.reconstruction,
            "supernodes": [list(chain(*parts)) for parts in self.items.id_parts(self.graph)],
            "superedges": self.superedges.tolist(),
        }
        if self.reconstruction == "lossless":
            fields["corrections"] = {
                "add": self._id_pairs(self.added),
                "remove": self._id_pairs(self.removed),
            }
        if self.values:
            fields["attribute_values"] = self.values
        if self.values and self.reconstruction == "lossless":
            fields["attribute_corrections"] = self._attribute_corrections()
        return fields

    def _attribute_corrections(self) -> list[list[Value]]:
        """Rows (node, attribute, value), wherever a node's value is not its supernode's."""
        ids, group = self.graph.ids.to_pylist(), self.group.tolist()
        return [
            [node, title, own]
            for title, usual in self.values.items()
            for node, p, own in zip(
                ids, group, self.graph.attributes[title].to_pylist(), strict=True
            )
            if own != usual[p]
        ]

    def kind_title(self, item: int) -> str:
        """A supernode's attribute values, in words."""
        return " · ".join(value_title(title, own[item]) for title, own in self.values.items())

    def member_titles(self) -> tuple[str, ...]:
        """For each supernode, its values and its best-linked member."""
        items = self.items
        by_degree = items.members[np.lexsort((-self.graph.degrees[items.members], items.owners))]
        leaders = zip(self.graph.names_of(by_degree[items.starts[:-1]]), items.sizes, strict=True)
        return tuple(
            f"{self.kind_title(item)}: {name}" + f" +{size - 1:,}" * int(size > 1)
            for item, (name, size) in enumerate(leaders)
        )

    def _id_pairs(self, pairs: np.ndarray) -> list[list[str]]:
        first, second = self.graph.ids_of(pairs[:, 0]), self.graph.ids_of(pairs[:, 1])
        return [[u, v] for u, v in zip(first, second, strict=True)]

    def headlines(self) -> list[Headline]:
        groups = Headline.counting(
            len(self.items),
            "supernode",
            f"The groups that the {self.graph.node_count:,} nodes were put in.",
        )
        superedges = Headline.counting(
            self.metrics["superedges"],
            "superedge",
            "Links between groups or within one. Each stands for all the edges there.",
        )
        if self.values:
            return [*joint_headlines(self.metrics), groups]
        return [*SCORE_HEADLINES[self.reconstruction](self.metrics), groups, superedges]

    def verdict(self) -> str | None:
        if self.graph.edge_count == 0:
            return "The graph has no edges, so there is nothing to summarize."
        size = self.metrics.get("joint_ratio", self.metrics["lossless_ratio"])
        if self.reconstruction == "lossless" and size > 0.97:
            return "Hardly any nodes share their neighbours, so an exact copy is hardly smaller."
        if self.reconstruction == "uniform" and misplaced_share(self.metrics) > 0.95:
            return "These groups say little about which nodes are linked. More groups may help."
        return None


def decoded_edges(
    items: Items, superedges: np.ndarray, added: np.ndarray, removed: np.ndarray
) -> np.ndarray:
    """Every pair under a superedge, then corrected."""
    p, q, n = superedges[:, 0], superedges[:, 1], len(items.members)
    starts, sizes, members = items.starts, items.sizes, items.members
    cells = sizes[p] * sizes[q]
    block = np.repeat(np.arange(len(cells)), cells)
    cell = np.arange(len(block)) - (np.cumsum(cells) - cells)[block]
    row, column = np.divmod(cell, sizes[q][block])
    u, v = members[starts[p][block] + row], members[starts[q][block] + column]
    expanded = unordered_keys(u, v, n)[(p != q)[block] | (u < v)]
    added, removed = (unordered_keys(c[:, 0], c[:, 1], n) for c in (added, removed))
    keys = np.concatenate([np.setdiff1d(expanded, removed, assume_unique=True), added])
    return np.column_stack(np.divmod(np.sort(keys), max(n, 1))).astype(np.int32)


def value_text(value: Value) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if abs(value) >= 1e5 else f"{value:.6g}"
    return str(value)


def value_title(attribute: str, value: Value) -> str:
    """A word speaks for itself. A number or a yes needs its attribute's name."""
    if value is None:
        return f"no {attribute}"
    text = value_text(value)
    is_word = len(text) > 1 and text.lower() not in ("true", "false", "yes", "no")
    return text if is_word and isinstance(value, str) else f"{attribute} {text}"


def _ranked_columns(
    partition: Partition,
    stored: Stored,
    reconstruction: Reconstruction,
    rank_by: Callable[[Partition], np.ndarray] | None,
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The list's columns, and the groups in its order."""
    sizes = partition.sizes
    sums = group_sums(partition.blocks, sizes, stored.kept, reconstruction)
    columns = {
        "nodes": sizes,
        "density": sums.inner / (sizes * (sizes - 1) // 2).clip(1),
        "edges_covered": sums.covered.astype(np.int64),
        "cost_saved": sums.saved,
        "error": partition.kl_by_group(sums.error) if reconstruction == "degree" else sums.error,
    }
    order = np.lexsort((-sizes, -(sums.saved if rank_by is None else rank_by(partition))))
    threads = len(block_spans(partition.blocks))
    ranked = map_on_threads(lambda _, column: column[order], columns.values(), threads)
    return dict(zip(columns, ranked, strict=True)), order


def _metrics(
    partition: Partition, stored: Stored, reconstruction: Reconstruction
) -> dict[str, float]:
    m, kept = partition.graph.edge_count, stored.kept
    sums = partition.totals(kept)
    superedges, covered = int(np.count_nonzero(kept)), int(sums.covered_edges)
    metrics = partition.scores(kept, sums)
    metrics |= {"superedges": superedges, "edges_covered_share": ratio(covered, m)}
    if reconstruction == "lossless":
        corrections = len(stored.added) + len(stored.removed)
        needed = m - covered + int(sums.covered_cells) - covered
        metrics["corrections"] = corrections
        metrics["stored_ratio"] = ratio(superedges + corrections, m)
        metrics["wrong_pairs"] = needed - corrections
    return metrics
