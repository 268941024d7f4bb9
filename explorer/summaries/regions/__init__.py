"""A partition whose groups have shapes: cliques, stars, trees, bipartite cores, sparse groups."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from explorer.phrases import percent
from explorer.summaries.base import Summary
from explorer.summaries.contract import Column, Headline
from explorer.summaries.items import Items, Kind
from explorer.summaries.supernodes import SupernodeSummary


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RegionSummary(SupernodeSummary):
    """Groups with a shape come before the sparse ones, and those with most edges first."""

    SHAPE: ClassVar[str] = "regions"
    NOUN: ClassVar[str] = "group"
    COLUMNS: ClassVar[tuple[Column, ...]] = (
        Column("nodes", "Members", "The nodes in the group."),
        Column("inner_edges", "Edges inside", "The edges between its members."),
        Column("outer_edges", "Edges out", "The edges from its members to other groups."),
        Column("departures", "Misfits", "The pairs in which it differs from its perfect shape."),
    )
    PARTS = dict.fromkeys((Kind.CLIQUE, Kind.NEAR_CLIQUE, Kind.TREE, Kind.SPARSE), 1)
    PARTS |= dict.fromkeys((Kind.STAR, Kind.BIPARTITE, Kind.NEAR_BIPARTITE), 2)

    claims = Summary.claims  # a group claims its own shape, and not a superedge

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                percent(metrics["megs_ratio"]),
                "of the bits",
                f"The groups, their shapes and every edge take {metrics['megs_bits']:,.0f} bits. "
                f"As one sparse group, the graph takes {metrics['one_group_bits']:,.0f}.",
            ),
            Headline.counting(len(self.items), "group", "Every node is in exactly one."),
            Headline(
                percent(metrics["shaped_share"]),
                "of nodes in a shape",
                "Nodes in a clique, star, tree or bipartite core. The others are in sparse groups, "
                "whose members are alike in how often they link to each group.",
            ),
        ]

    def verdict(self) -> str | None:
        if self.graph.edge_count == 0:
            return "The graph has no edges, so there is nothing to summarize."
        if np.array_equal(self.items.kinds, [Kind.SPARSE]):
            return (
                "No split was found that shortens the description: the graph is one sparse group."
            )
        return None

    def shape_fields(self) -> dict[str, Any]:
        parts, departures = self.items.id_parts(self.graph), self.columns["departures"].tolist()
        groups = [
            {"type": self.items.kind(item).key, "parts": own, "departures": departures[item]}
            for item, own in enumerate(parts)
        ]
        return super().shape_fields() | {"groups": groups}


def shape_columns(
    summary: SupernodeSummary, items: Items, departures: np.ndarray
) -> dict[str, np.ndarray]:
    """The columns of a summary's groups, once `items` gives them shapes."""
    partition, inner = summary.partition, np.zeros(len(items), np.int64)
    inner[partition.blocks[partition.inner, 0]] = partition.edges[partition.inner]
    across = (items.splits - items.starts[:-1]) * (items.starts[1:] - items.splits)
    drawn = (inner + across - departures) / 2
    return {
        "inner_edges": inner,
        "outer_edges": partition.volumes.astype(np.int64) - 2 * inner,
        "departures": departures,
        "density": np.where(across, drawn / across.clip(1), summary.columns["density"]),
    }
