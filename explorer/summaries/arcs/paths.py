"""The kinds of path that start from one node."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.phrases import percent
from explorer.summaries.arcs import ArcSummary
from explorer.summaries.contract import Column, Headline
from explorer.summaries.items import Kind

MOST_STEPS = 4


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PathSummary(ArcSummary):
    """Kinds of path from one node. An item's parts are that node, and the others on its paths,
    those where most paths end first. An arc's strength is the number of paths along it."""

    SHAPE = "paths"
    NOUN = "path type"
    COLUMNS = (
        Column("paths", "Paths", "The paths of this type that start at the node."),
        Column("local", "Of its own", "Their share of all the paths from the node.", "share"),
        Column("relative", "Of all such", "Their share of all paths of this type.", "share"),
    )
    PARTS = {Kind.PATH: 2}

    ego: int
    steps: list[list[str]]
    """For each item, its steps in words."""
    backwards: list[list[bool]]
    """For each of those steps, whether it goes against the link."""

    def is_sound(self) -> bool:
        lengths, items = [len(steps) for steps in self.steps], self.items
        return bool(
            0 <= self.ego < self.graph.node_count
            and (items.members[items.starts[:-1]] == self.ego).all()
            and len(lengths) == len(items)
            and lengths == [len(ways) for ways in self.backwards]
            and all(1 <= length <= MOST_STEPS for length in lengths)
            and self.columns["ends"].dtype == np.int64
            and super().is_sound()
        )

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                f"{len(self.items):,} of {metrics['path_types']:,.0f}",
                "path types kept",
                "A path type is a sequence of link types. A link walked backwards is its own type.",
            ),
            Headline(
                percent(metrics["kept_path_share"]),
                "of its paths",
                f"{metrics['paths_kept']:,.0f} of the {metrics['paths']:,.0f} paths from the node "
                "are of the kept types.",
            ),
            Headline(
                f"{metrics['nodes_kept']:,.0f}",
                "nodes on them",
                "The nodes on the kept paths, with the node itself.",
            ),
        ]

    def verdict(self) -> str | None:
        return None if len(self.items) else "This node has no links, so no path starts from it."

    def shape_fields(self) -> dict[str, Any]:
        rows = zip(self.steps, self.backwards, self._saved_items(), strict=True)
        return {
            "ego": self.graph.ids_of([self.ego])[0],
            "path_types": [{"steps": s, "backwards": b} | own for s, b, own in rows],
        }
