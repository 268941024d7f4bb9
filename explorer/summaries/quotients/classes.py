"""Classes of nodes that no query of some kind can tell apart, and those queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from explorer.errors import UserError
from explorer.graph.lookup import node_named
from explorer.options import option
from explorer.phrases import counted, listed, percent, quoted
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.items import Kind
from explorer.summaries.quotients import QuotientSummary

PatternLink = tuple[int, int, float]
"""Two nodes of a pattern, and the most links that the path between them may have."""


def reached_from(matrix: sp.csr_array, start: int) -> np.ndarray:
    """A mask: where paths of at least one link lead."""
    reached = np.zeros(matrix.shape[0], bool)
    reached[matrix[breadth_first_order(matrix, start, return_predecessors=False)].indices] = True
    return reached


def simulation(matrix: sp.csr_array, fits: np.ndarray, links: Sequence[PatternLink]) -> np.ndarray:
    """The greatest bounded simulation within `fits`, a mask of pattern nodes by nodes."""
    fits, backwards, before = fits.copy(), matrix.T.tocsr(), -1
    while fits.any(1).all():
        if fits.sum() == before:
            return fits
        before = fits.sum()
        for source, target, bound in links:
            if len(ends := np.flatnonzero(fits[target])):
                steps = dijkstra(backwards, indices=ends, min_only=True, limit=bound - 1)
                fits[source] &= matrix @ np.isfinite(steps).astype(np.int32) > 0
    return np.zeros_like(fits)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ClassSummary(QuotientSummary):
    """For reachability, no arc is implied by others, and a class with a loop is a cycle."""

    SHAPE = "classes"
    NOUN = "group"
    COLUMNS = (
        Column("nodes", "Nodes", "The members of the class."),
        Column("arcs_in", "In", "The other classes that point to it in the smaller graph."),
        Column("arcs_out", "Out", "The other classes that it points to in the smaller graph."),
    )
    PARTS = {Kind.CLASS: 1}
    ARRAYS = {**QuotientSummary.ARRAYS, "label": Array(np.int64, ("items",))}

    queries: Literal["reachability", "bisimulation"]
    label: np.ndarray
    """An index into `label_names`."""
    label_names: list[str]

    def reaches(self, source: object, target: object) -> bool:
        """Whether a path of at least one link leads from one id or label to the other."""
        self._require("reachability")
        first, second = (self.group[node_named(self.graph, end)] for end in (source, target))
        return bool(reached_from(self.matrix, first)[second])

    def matches(self, labels: Sequence[str], links: Sequence[PatternLink]) -> list[list[str]]:
        """The ids that match each node of a pattern, by bounded simulation."""
        found = self.matching_classes(labels, links)
        return [self.graph.ids_of(np.flatnonzero(own[self.group])) for own in found]

    def matching_classes(self, labels: Sequence[str], links: Sequence[PatternLink]) -> np.ndarray:
        self._require("bisimulation")
        if not all(0 <= min(a, b) <= max(a, b) < len(labels) and n >= 1 for a, b, n in links):
            raise UserError("A pattern's link joins two of its nodes, by at least one step.")
        return simulation(self.matrix, self.labelled(labels), links)

    def labelled(self, labels: Sequence[str]) -> np.ndarray:
        """A mask of these labels by classes."""
        names = self.label_names
        if unknown := [label for label in labels if label not in names]:
            raise UserError(
                f"No node is labelled {quoted(unknown[0])}. Choose from {listed(names)}."
            )
        return np.array([names.index(label) for label in labels])[:, None] == self.label

    def _require(self, queries: str) -> None:
        if self.queries != queries:
            raise UserError(f"To ask that, summarize with {option('queries')} set to {queries}.")

    def is_sound(self) -> bool:
        return super().is_sound() and bool(np.isin(self.label, range(len(self.label_names))).all())

    def headlines(self) -> list[Headline]:
        metrics, count = self.metrics, len(self.items)
        alike = "reach the same nodes, and are reached by the same nodes"
        kept = "Whether a path leads from one node to another. Its length is not kept."
        if self.queries == "bisimulation":
            alike = "have one label, and point to the same classes"
            kept = "Which nodes match a pattern of labels, by simulation. Link counts are not kept."
        return [
            Headline(
                percent(metrics["size_ratio"]),
                "of the size",
                f"The smaller graph has {counted(count, 'node')} and "
                f"{counted(len(self.arcs), 'link')}, against {self.graph.node_count:,} and "
                f"{metrics['arcs_before']:,.0f}. Each node's class is kept beside it.",
            ),
            Headline(f"{count:,}", "class" + "es" * (count != 1), f"The nodes of a class {alike}."),
            Headline("Exact", "answers", kept),
        ]

    def verdict(self) -> str | None:
        if self.queries == "reachability" and self.graph.direction == "undirected":
            return "This graph has no direction, so its classes are just its connected parts."
        if self.metrics["size_ratio"] > 0.95:
            return "These queries tell nearly all nodes apart, so the graph is hardly smaller."
        return None

    def shape_fields(self) -> dict[str, Any]:
        labels = [self.label_names[label] for label in self.label.tolist()]
        return super().shape_fields() | (
            {"labels": labels} if self.queries == "bisimulation" else {}
        )
