"""A graph that is stored exactly in fewer arcs, by routing shared links through added nodes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from explorer.phrases import percent
from explorer.summaries.added.compressed import CompressedGraph
from explorer.summaries.base import Summary
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.directed import arc_matrix, edges_under, matrix_of, pairs_of
from explorer.summaries.items import Kind


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class AddedNodeSummary(Summary):
    """An item is an added node. Its parts are the real sources and targets that it joins."""

    SHAPE = "added"
    NOUN = "added node"
    COLUMNS = (
        Column("sources", "Sources", "The nodes whose links pass through it."),
        Column("targets", "Targets", "The nodes that every one of its sources points to."),
        Column("arcs_saved", "Links saved", "How many fewer links were stored once it was added."),
    )
    PARTS = {Kind.ADDED_NODE: 2}
    ARRAYS = {"arcs": Array(np.int32, ("arcs", 2))}

    arcs: np.ndarray
    """Every stored arc. Item i is the node numbered `graph.node_count + i`."""

    @cached_property
    def compressed(self) -> CompressedGraph:
        n = self.graph.node_count
        return CompressedGraph(n, matrix_of(self.arcs[:, 0], self.arcs[:, 1], n + len(self.items)))

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                percent(metrics["arc_ratio"]),
                "of the links are stored",
                f"{metrics['arcs_after']:,.0f} links stand for {metrics['arcs_before']:,.0f}. "
                "Every link and its direction can be rebuilt.",
            ),
            Headline.counting(
                len(self.items),
                "added node",
                "Each stands between sources that share targets, and those targets.",
            ),
            Headline(
                percent(metrics["routed_share"]),
                "of the links pass through one",
                "The others are stored as they were.",
            ),
        ]

    def verdict(self) -> str | None:
        if len(self.items):
            return None
        return "No added node was found that saves a link, so the graph is stored as it is."

    def explained_edges(self) -> np.ndarray:
        """Those with a link that passes through an added node."""
        n = self.graph.node_count
        routed = arc_matrix(self.graph) > self.compressed.matrix[:n, :n]
        return edges_under(self.graph, pairs_of(routed))

    def is_sound(self) -> bool:
        size = self.graph.node_count + len(self.items)
        return bool(((self.arcs >= 0) & (self.arcs < size)).all()) and self.compressed.is_acyclic()

    def shape_fields(self) -> dict[str, Any]:
        """An end of an arc is a node's id, which is a string, or an index into `added_nodes`."""
        ends = [*self.graph.ids.to_pylist(), *range(len(self.items))]
        rows = zip(
            self.items.id_parts(self.graph), self.columns["arcs_saved"].tolist(), strict=True
        )
        return {
            "added_nodes": [
                {"sources": sources, "targets": targets, "arcs_saved": saved}
                for (sources, targets), saved in rows
            ],
            "arcs": [[ends[u], ends[v]] for u, v in self.arcs.tolist()],
            "unlinked": self.graph.ids_of(np.flatnonzero(self.graph.degrees == 0)),
        }
