"""The links along which actions spread."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.phrases import percent
from explorer.summaries.arcs import ArcSummary
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.items import Kind


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class BackboneSummary(ArcSummary):
    """The arcs that best explain a log, by their source. Strength is a probability."""

    SHAPE = "backbone"
    NOUN = "influencer"
    COLUMNS = (
        Column("links", "Links", "Its links that are in the backbone."),
        Column(
            "reach",
            "Reach",
            "The sum of their probabilities: how many follow it directly each time that it acts.",
            "decimal",
        ),
        Column("caused", "Caused", "The actions of others that the backbone credits to it."),
    )
    PARTS = {Kind.INFLUENCER: 2}
    ARRAYS = {**ArcSummary.ARRAYS, "outside": Array(np.float64, ("nodes",))}

    outside: np.ndarray
    """For each node, the probability that it acts with no cause in the graph."""

    @property
    def has_direction(self) -> bool:
        return True

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                f"{len(self.arcs):,}",
                f"of {metrics['arcs']:,.0f} links kept",
                "The links that best explain who acted after whom.",
            ),
            Headline(
                percent(metrics["gain_share"]),
                "of the likelihood gain",
                f"The log-likelihood is {metrics['log_likelihood']:,.0f}. It is "
                f"{metrics['base_log_likelihood']:,.0f} with the fewest links that explain every "
                f"action, and {metrics['best_log_likelihood']:,.0f} with all that help.",
            ),
            Headline(
                percent(metrics["caused_share"]),
                "of the actions spread by them",
                "The others are credited to causes outside the graph.",
            ),
        ]

    def verdict(self) -> str | None:
        return None if len(self.items) else "No link helps to explain who acted after whom."

    def shape_fields(self) -> dict[str, Any]:
        names = self.graph.ids_of(self.items.members[self.items.starts[:-1]])
        starters = np.flatnonzero(self.outside)
        rows = zip(names, self._saved_items(), strict=True)
        chances = zip(self.graph.ids_of(starters), self.outside[starters].tolist(), strict=True)
        return {"influencers": [{"id": name} | own for name, own in rows], "outside": dict(chances)}
