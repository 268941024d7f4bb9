"""Labelled patterns that repeat, with their instances."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.phrases import counted, percent
from explorer.summaries.arcs import ArcSummary
from explorer.summaries.contract import Column, Headline
from explorer.summaries.items import Kind

MOST_PATTERN_LINKS = 24


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PatternSummary(ArcSummary):
    """Patterns, in the order in which they were contracted. Members and arcs go by instance."""

    SHAPE = "patterns"
    NOUN = "pattern"
    COLUMNS = (
        Column("instances", "Times", "Its instances, of which no two share a node."),
        Column(
            "value",
            "Value",
            "The graph's size, over that of the pattern plus the graph with it contracted.",
            "decimal",
        ),
        Column("size_saved", "Size saved", "Nodes and links saved, less the pattern's own."),
    )
    PARTS = {Kind.PATTERN: 1}

    node_labels: list[list[str]]
    """For each pattern, the label of each of its nodes."""
    nested: list[list[int]]
    """For each of those nodes, the earlier pattern that it stands for, or -1."""
    pattern_links: list[list[list[int]]]
    """For each pattern, rows (node, node, type), with types as in `arc_type`."""

    def instances(self, item: int) -> np.ndarray:
        """A row of nodes for each instance, in the pattern's order, with nested ones spelt out."""
        return self.items.nodes(item).reshape(int(self.columns["instances"][item]), -1)

    def is_sound(self) -> bool:
        widths: list[int] = []
        rows = zip(self.node_labels, self.nested, self.pattern_links, strict=True)
        for item, (labels, nested, links) in enumerate(rows):
            types = range(-1, len(self.graph.links.type_names))
            if not (
                2 <= len(labels) == len(nested) <= len(links) + 1 <= MOST_PATTERN_LINKS + 1
                and all(-1 <= inner < item for inner in nested)
                and all(
                    0 <= min(a, b) < max(a, b) < len(labels) and t in types for a, b, t in links
                )
            ):
                return False
            widths.append(sum(1 if inner < 0 else widths[inner] for inner in nested))
        counts = self.columns["instances"]
        return (
            counts.dtype == np.int64
            and len(widths) == len(self.items)
            and np.array_equal(self.items.sizes, counts * np.array(widths, np.float64))
            and super().is_sound()
        )

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                percent(metrics["size_ratio"]),
                "of the size",
                f"The patterns and the contracted graph have {metrics['size_after']:,.0f} nodes "
                f"and links, against {metrics['size_before']:,.0f}.",
            ),
            Headline.counting(
                metrics["instances"],
                "instance",
                f"Of {counted(len(self.items), 'pattern')}. A later one may contain an earlier.",
            ),
            Headline(
                percent(metrics["covered_share"]),
                "of the nodes are in one",
                "The share of the nodes that lie in an instance of some pattern.",
            ),
        ]

    def verdict(self) -> str | None:
        return None if len(self.items) else "No pattern repeats enough to make the graph smaller."

    def shape_fields(self) -> dict[str, Any]:
        names, saved = (*self.graph.links.type_names, None), self._saved_items()
        for item, own in enumerate(saved):
            own["labels"], own["nested"] = self.node_labels[item], self.nested[item]
            own["links"] = [[a, b, names[t]] for a, b, t in self.pattern_links[item]]
            own["instances"] = [self.graph.ids_of(row) for row in self.instances(item)]
        return {"patterns": saved}
