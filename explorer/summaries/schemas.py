"""Small patterns of labels and relations, each with the nodes that match it to some depth."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np

from explorer.phrases import counted, percent
from explorer.summaries.base import Summary
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.items import Kind

LARGEST = 12
"""A pattern's nodes and links."""


def node_names(labels: list[str], has_labels: bool) -> list[str]:
    """Letters tell apart the nodes of a pattern that share a label."""
    return [
        label + f" {letter}" * (labels.count(label) > 1) if has_labels else letter
        for label, letter in zip(labels, ascii_uppercase, strict=False)
    ]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SchemaSummary(Summary):
    """An item's members are the nodes that match any node of its pattern."""

    SHAPE = "schemas"
    NOUN = "pattern"
    COLUMNS = (
        Column("nodes", "Nodes", "The nodes that match some node of the pattern."),
        Column("support", "Share", "Its share of the graph's nodes and links.", "share"),
        Column("links_added", "New links", "The links that no pattern above it matches."),
    )
    ORDERS = ()
    PARTS = {Kind.PATTERN: 1}
    ARRAYS = {"roles": Array(np.int32, ("members",)), "covered": Array(np.bool_, ("edges",))}

    node_labels: list[list[str]]
    pattern_links: list[list[list[int]]]
    """Rows (node, node, type, the graph's links that match). The type is -1 if there are none."""
    roles: np.ndarray
    """For each member, a bit for each node of the pattern that it matches."""
    covered: np.ndarray

    def matches(self, item: int) -> list[np.ndarray]:
        """The graph's nodes, for each of the pattern's."""
        roles = self.roles[self.items.starts[item] : self.items.starts[item + 1]]
        nodes = self.items.nodes(item)
        return [nodes[roles >> at & 1 == 1] for at in range(len(self.node_labels[item]))]

    def entries(self, item: int) -> np.ndarray:
        """Only the rows that match a link of the pattern."""
        among, rows = super().entries(item), self.graph.rows
        if rows is None:
            return among
        source, target, found = rows.source[among], rows.target[among], self.matches(item)
        turns = np.full(len(among), self.graph.direction == "undirected")
        if rows.both_ways is not None:
            turns |= rows.both_ways[among]
        kept = np.zeros(len(among), bool)
        for a, b, type_, _ in self.pattern_links[item]:
            fits = np.isin(source, found[a]) & np.isin(target, found[b])
            fits |= turns & np.isin(target, found[a]) & np.isin(source, found[b])
            if rows.type is not None:
                fits &= rows.type[among] == rows.type_names.index(
                    self.graph.links.type_names[type_]
                )
            kept |= fits
        return among[kept & (source != target)]

    def explained_edges(self) -> np.ndarray:
        return self.covered

    def is_sound(self) -> bool:
        types = range(-1, len(self.graph.links.type_names))
        if not len(self.node_labels) == len(self.pattern_links) == len(self.items):
            return False
        widths = np.array(list(map(len, self.node_labels)), np.int64)
        return all(
            0 < len(links) <= LARGEST - width
            and all(0 <= min(a, b) <= max(a, b) < width and t in types for a, b, t, _ in links)
            and all(map(len, self.matches(item)))
            for item, (width, links) in enumerate(zip(widths, self.pattern_links, strict=True))
        ) and bool(((self.roles > 0) & (self.roles < 1 << widths[self.items.owners])).all())

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                percent(metrics["link_share"]),
                "of the links match",
                f"They match a link of one of {counted(len(self.items), 'pattern')}, chosen from "
                f"{counted(metrics['candidates'], 'candidate')}.",
            ),
            Headline(
                percent(metrics["node_share"]),
                "of the nodes match",
                "A node matches if it has the label, and has every link that the pattern gives "
                "it, to nodes that match in turn, as far as the depth.",
            ),
            Headline(
                percent(metrics["diversity"]),
                "diversity",
                "Of the nodes that match either of two patterns, the share that match only one, "
                "on average.",
            ),
        ]

    def verdict(self) -> str | None:
        if not len(self.items):
            return "No pattern matches: the graph has no links."
        if self.graph.links.type is None and self.options.get("label_by") == "none":
            return "With no node labels and no link types, a pattern says next to nothing."
        return None

    def shape_fields(self) -> dict[str, Any]:
        names = (*self.graph.links.type_names, None)
        patterns = [
            {
                "labels": labels,
                "links": [[a, b, names[t], count] for a, b, t, count in self.pattern_links[item]],
                "matches": [self.graph.ids_of(nodes) for nodes in self.matches(item)],
            }
            for item, labels in enumerate(self.node_labels)
        ]
        return {"patterns": patterns}
