"""Communities, and the probability with which each influences each."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from explorer.graph import Graph
from explorer.phrases import percent
from explorer.summaries.base import Summary
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.items import Items, Kind


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CommunitySummary(Summary):
    """Disjoint groups of the nodes that act, by the actions that they cause."""

    SHAPE = "communities"
    NOUN = "group"
    COLUMNS = (
        Column("nodes", "Nodes", "The members of the community."),
        Column(
            "within", "Within", "The chance that an action crosses a link inside it.", "decimal"
        ),
        Column("caused", "Caused", "The actions, anywhere, that are credited to its members."),
    )
    PARTS = {Kind.COMMUNITY: 1}
    ARRAYS = {
        "influence": Array(np.float64, ("items", "items")),
        "arc_counts": Array(np.int64, ("items", "items")),
        "caused": Array(np.float64, ("items", "items")),
    }

    influence: np.ndarray
    """[p, q]: the probability that an action crosses one link from community p to community q."""
    arc_counts: np.ndarray
    """[p, q]: how many such links there are."""
    caused: np.ndarray
    """[p, q]: the expected number of actions that crossed them."""

    @classmethod
    def of(
        cls,
        graph: Graph,
        items: Items,
        influence: np.ndarray,
        arc_counts: np.ndarray,
        caused: np.ndarray,
    ) -> Self:
        """Without its metrics."""
        within = influence.diagonal().round(4)
        return cls(
            graph=graph,
            items=items,
            columns={"nodes": items.sizes, "within": within, "caused": caused.sum(axis=1)},
            metrics={},
            influence=influence,
            arc_counts=arc_counts,
            caused=caused,
        )

    @property
    def link_density(self) -> np.ndarray:
        sizes = self.items.sizes
        return self.arc_counts / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                f"{len(self.items):,}",
                "community" if len(self.items) == 1 else "communities",
                f"They hold the {len(self.items.members):,} nodes that act. The log-likelihood is "
                f"{metrics['log_likelihood']:,.0f}, against "
                f"{metrics['one_community_log_likelihood']:,.0f} with a single community.",
            ),
            Headline(
                percent(metrics["caused_share"]),
                "of the actions spread by links",
                "The others are credited to causes outside the graph.",
            ),
            Headline(
                percent(metrics["crossing_share"]),
                "of those cross communities",
                "The others pass between two members of one community.",
            ),
        ]

    def verdict(self) -> str | None:
        if len(self.items) > 1:
            return None
        return "One community holds every node that acts. Ask for more to see finer flows."

    def explained_edges(self) -> np.ndarray:
        """Those between two nodes that act."""
        first, second = np.isin(self.graph.edges, self.items.members).T
        return first & second

    def is_sound(self) -> bool:
        tables = (self.influence, self.arc_counts, self.caused)
        return (
            len(self.items) > 0
            and all((table >= 0).all() for table in tables)
            and self.arc_counts.max() <= 2 * self.graph.edge_count
        )

    def shape_fields(self) -> dict[str, Any]:
        return {
            "communities": [parts[0] for parts in self.items.id_parts(self.graph)],
            "influence": self.influence.tolist(),
            "link_density": self.link_density.tolist(),
        }
