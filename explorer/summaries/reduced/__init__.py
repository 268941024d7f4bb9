"""A graph in which some sets of nodes have each collapsed into one glyph."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.phrases import percent
from explorer.summaries.base import Summary
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.items import Kind


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ReducedSummary(Summary):
    """Motifs, by the nodes that they save. A glyph is one node, with one edge to each neighbour."""

    SHAPE = "reduced"
    NOUN = "motif"
    COLUMNS = (
        Column("nodes", "Nodes", "The nodes of the motif, with its head or its anchors."),
        Column("nodes_saved", "Nodes saved", "The nodes that collapse, less one for the glyph."),
        Column("edges_saved", "Edges saved", "The edges that the glyph hides or bundles."),
    )
    PARTS = {Kind.CLIQUE: 1, Kind.FAN: 2, Kind.CONNECTOR: 2}
    ARRAYS = {"glyph_of": Array(np.int32, ("nodes",), "items", least=-1)}

    glyph_of: np.ndarray
    """The item that each node collapses into, or -1.

    A head stays outside its fan and an anchor outside its connector; either may be in a clique.
    """

    def is_sound(self) -> bool:
        """The nodes that collapse into a motif are its last part."""
        items = self.items
        last_part = np.where(items.splits < items.starts[1:], items.splits, items.starts[:-1])
        collapses = np.arange(len(items.members)) >= last_part[items.owners]
        return bool(
            np.array_equal(self.glyph_of[items.members[collapses]], items.owners[collapses])
            and (self.glyph_of >= 0).sum() == collapses.sum()
        )

    def headlines(self) -> list[Headline]:
        graph, metrics = self.graph, self.metrics
        return [
            Headline(
                percent(metrics["nodes_saved"] / max(graph.node_count, 1)),
                "fewer nodes to draw",
                f"{metrics['nodes_after']:,.0f} nodes and glyphs stand for {graph.node_count:,} "
                "nodes.",
            ),
            Headline(
                percent(metrics["edges_saved"] / max(graph.edge_count, 1)),
                "fewer edges to draw",
                f"{metrics['edges_after']:,.0f} of {graph.edge_count:,} edges are left. The others "
                "lie inside a glyph, or share a line to one.",
            ),
            Headline.counting(
                len(self.items),
                "motif",
                f"Fans: {metrics['fans']:,.0f}. Connectors: {metrics['connectors']:,.0f}. "
                f"Cliques: {metrics['cliques']:,.0f}.",
            ),
        ]

    def verdict(self) -> str | None:
        if len(self.items):
            return None
        return "No motif of the chosen types and sizes is in this graph, so nothing is collapsed."

    def explained_edges(self) -> np.ndarray:
        return self.explains(self.graph.edges)

    def explains(self, edges: np.ndarray) -> np.ndarray:
        """The edges inside a clique, and those of a fan's leaves and a connector's spans."""
        first, second = self.glyph_of[edges].T
        owns_its_edges = np.append(self.items.kinds != Kind.CLIQUE, False)  # the last is for -1
        return owns_its_edges[first] | owns_its_edges[second] | ((first == second) & (first >= 0))

    def shape_fields(self) -> dict[str, Any]:
        names = {kind.value: kind.key for kind in Kind}
        rows = zip(
            self.items.kinds.tolist(),
            self.items.id_parts(self.graph),
            self.columns["nodes_saved"].tolist(),
            self.columns["edges_saved"].tolist(),
            strict=True,
        )
        return {
            "structures": [
                {"type": names[kind], "parts": parts, "nodes_saved": nodes, "edges_saved": edges}
                for kind, parts, nodes, edges in rows
            ]
        }
