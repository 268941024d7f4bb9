"""The nodes that one source's influence reaches, in clusters, and the flows between those."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.phrases import counted, number, percent
from explorer.summaries.base import Summary
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.items import Kind


def flow_rates(arc_counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return arc_counts / np.sqrt(np.outer(sizes, sizes))


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class FlowSummary(Summary):
    """The first item is the source alone. The clusters follow, by the flow that enters them."""

    SHAPE = "flows"
    NOUN = "cluster"
    COLUMNS = (
        Column("nodes", "Nodes", "The members of the cluster."),
        Column("steps", "Steps", "Its members' mean distance from the source.", "decimal"),
        Column("inflow", "Inflow", "The rates of all flows from other clusters to it.", "decimal"),
    )
    PARTS = {Kind.COMMUNITY: 1}
    ARRAYS = {
        "arc_counts": Array(np.int64, ("items", "items")),
        "kept": Array(np.bool_, ("items", "items")),
    }

    arc_counts: np.ndarray
    """[p, q]: the links along which influence passes from cluster p to cluster q."""
    kept: np.ndarray
    """[p, q]: whether that flow is part of the summary."""

    @property
    def rates(self) -> np.ndarray:
        return flow_rates(self.arc_counts, self.items.sizes)

    @property
    def source_name(self) -> str:
        return self.graph.names_of(self.items.nodes(0))[0]

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                f"{metrics['reached']:,.0f}",
                "node reached" if metrics["reached"] == 1 else "nodes reached",
                f"Those that the influence of {self.source_name} reaches, in any number of steps.",
            ),
            Headline(
                percent(metrics["kept_arc_share"]),
                "of their links in a flow",
                f"Of the {counted(int(metrics['arcs']), 'link')} among them, the share in the "
                f"{counted(int(metrics['flows']), 'kept flow')}, between clusters or inside one.",
            ),
            Headline(
                number(round(metrics["objective"], 1)),
                "flow score",
                "The sum of the largest squared flow rates; higher is better. The same clusters "
                f"with their members shuffled score {metrics['shuffled_objective']:,.1f}.",
            ),
        ]

    def verdict(self) -> str | None:
        if len(self.items) > 1:
            return None
        return f"The influence of {self.source_name} reaches no other node."

    def explained_edges(self) -> np.ndarray:
        """Those between two clusters that a kept flow joins."""
        cluster = np.full(self.graph.node_count, -1)
        cluster[self.items.members] = self.items.owners
        joined = np.pad(self.kept | self.kept.T, (0, 1))
        return joined[*cluster[self.graph.edges].T]

    def is_sound(self) -> bool:
        members = self.items.members
        return bool(
            len(self.items) > 0
            and self.items.sizes[0] == 1
            and len(np.unique(members)) == len(members)
            and (self.arc_counts >= self.kept).all()
            and self.arc_counts.max() <= 2 * self.graph.edge_count
        )

    def shape_fields(self) -> dict[str, Any]:
        clusters = [parts[0] for parts in self.items.id_parts(self.graph)]
        tables = *np.nonzero(self.kept), self.arc_counts[self.kept], self.rates[self.kept]
        flows = zip(*(table.tolist() for table in tables), strict=True)
        return {"source": clusters[0][0], "clusters": clusters, "flows": list(map(list, flows))}
