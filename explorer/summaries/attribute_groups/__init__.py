"""Groups of nodes with the same attribute values, and how widely each takes part in its links."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from explorer.algorithms.sorting import stable_order
from explorer.graph import Graph
from explorer.options import option
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.supernodes import SupernodeSummary
from explorer.summaries.supernodes.partition import ratio


class Arcs(NamedTuple):
    """Every edge in both directions, once for each of its types, sorted by tail."""

    tail: np.ndarray
    head: np.ndarray
    type: np.ndarray
    type_names: tuple[str, ...]

    @classmethod
    def of(cls, graph: Graph, by_type: bool) -> Arcs:
        links = graph.links
        if not by_type or links.type is None:
            tail = np.repeat(np.arange(graph.node_count), graph.degrees)
            return cls(tail, graph.indices, np.zeros(len(tail), np.int64), ())
        tail = np.concatenate([links.source, links.target]).astype(np.int64)
        head, order = np.concatenate([links.target, links.source]), np.argsort(tail, kind="stable")
        types = np.tile(links.type, 2).astype(np.int64)
        return cls(tail[order], head[order], types[order], links.type_names)

    @property
    def type_count(self) -> int:
        return max(len(self.type_names), 1)

    def contacts(
        self, group: np.ndarray, among: Any = slice(None)
    ) -> tuple[np.ndarray, np.ndarray]:
        """The distinct pairs of a node and a neighbour's group × `type_count` + the edge's type."""
        span = max(len(group), 1) * self.type_count
        targets = group[self.head[among]].astype(np.int64) * self.type_count + self.type[among]
        keys = np.sort(self.tail[among] * span + targets)
        return np.divmod(keys[np.diff(keys, prepend=-1) > 0], span)


@dataclass(frozen=True, eq=False)
class Relations:
    """Rows (p, q, type, a_pq, a_qp) in both orders: a_pq members of p have a neighbour in q."""

    rows: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, arcs: Arcs, group: np.ndarray) -> Relations:
        sizes, types = np.bincount(group), arcs.type_count
        nodes, targets = arcs.contacts(group)
        span = max(len(sizes), 1) * types
        keys, taking_part = np.unique(group[nodes] * np.int64(span) + targets, return_counts=True)
        p, (q, type_) = keys // span, np.divmod(keys % span, types)
        back = taking_part[stable_order(q * span + p * types + type_)]
        return cls(np.column_stack([p, q, type_, taking_part, back]), sizes)

    @cached_property
    def participation(self) -> np.ndarray:
        return self.rows[:, 3:].sum(1) / self.sizes[self.rows[:, :2]].sum(1)

    @cached_property
    def strong(self) -> np.ndarray:
        return self.participation > 0.5

    @cached_property
    def left_out(self) -> np.ndarray:
        """The members of p with no neighbour in q."""
        return self.sizes[self.rows[:, 0]] - self.rows[:, 3]

    @cached_property
    def exceptions(self) -> np.ndarray:
        """δ: the members of p that lack a strong relation, or have a weak one."""
        return np.where(self.strong, self.left_out, self.rows[:, 3])

    @cached_property
    def once(self) -> np.ndarray:
        """A mask that has each relation in one order only."""
        return self.rows[:, 0] <= self.rows[:, 1]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class AttributeGroupSummary(SupernodeSummary):
    """The largest groups come first."""

    SHAPE: ClassVar[str] = "kinds"
    NOUN: ClassVar[str] = "group"
    COLUMNS: ClassVar[tuple[Column, ...]] = (
        Column("nodes", "Members", "The nodes in the group."),
        Column("edges_covered", "Edges", "The edges at its members."),
        Column(
            "strong_relations",
            "Strong links",
            "Its links, with itself too, in which more than half of the nodes take part.",
        ),
        Column(
            "exceptions",
            "Exceptions",
            "The times that a member lacks a strong link of its group, or has a weak one.",
        ),
    )
    ARRAYS = {**SupernodeSummary.ARRAYS, "relation_rows": Array(np.int64, ("relations", 5))}

    relation_rows: np.ndarray = field(default_factory=lambda: np.empty((0, 5), np.int64))
    edge_types: tuple[str, ...] = ()

    @cached_property
    def relations(self) -> Relations:
        return Relations(self.relation_rows, self.items.sizes)

    def related(self, arcs: Arcs, kind: np.ndarray) -> AttributeGroupSummary:
        """With its relations and their scores. `kind` numbers each node's attribute values."""
        found, count = Relations.of(arcs, self.group), len(self.items)
        owner = found.rows[:, 0]
        columns = {
            "strong_relations": np.bincount(owner[found.strong], minlength=count),
            "exceptions": np.bincount(owner, found.exceptions, count).astype(np.int64),
        }
        return replace(
            self,
            columns=self.columns | columns,
            metrics=self.metrics | relation_metrics(arcs, found, self.group, kind),
            relation_rows=found.rows,
            edge_types=arcs.type_names,
        )

    def is_sound(self) -> bool:
        rows, count = self.relation_rows, len(self.items)
        limits = [count, count, max(len(self.edge_types), 1)]
        return super().is_sound() and bool(
            (rows >= 0).all()
            and (rows[:, :3] < limits).all()
            and (rows[:, 3:] <= self.items.sizes[rows[:, :2]]).all()
        )

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline.counting(
                len(self.items),
                "group",
                f"The {metrics['kinds']:,.0f} kinds of node that the attributes give, split by "
                "which groups their members are linked to.",
            ),
            Headline(
                f"{metrics['strong_relations']:,.0f} of {metrics['relations']:,.0f}",
                "links are strong",
                "A link's participation is the share of the two groups' nodes that have a "
                "neighbour in the other group. Over 50%, it is strong. Links within a group count.",
            ),
            Headline.counting(
                metrics["delta"],
                "exception",
                "Δ: the times that a node lacks a strong link of its group, or has a weak one. "
                "At 0, every link holds for every member.",
            ),
        ]

    def verdict(self) -> str | None:
        if self.graph.edge_count == 0:
            return "The graph has no edges, so the groups are just the kinds of node."
        if len(self.items) > max(60, 2 * self.metrics["kinds"]) and self.metrics["delta"] == 0:
            return (
                f"It takes {len(self.items):,} groups for every link to hold for every member. "
                f"Roll up, or set {option('k')}, for a picture that can be read."
            )
        return None

    def shape_fields(self) -> dict[str, Any]:
        found = self.relations
        rows = zip(
            found.rows[found.once].tolist(), found.participation[found.once].tolist(), strict=True
        )
        relations = [
            {"groups": [p, q], "taking_part": [there, back], "participation": share}
            | ({"type": self.edge_types[type_]} if self.edge_types else {})
            for (p, q, type_, there, back), share in rows
        ]
        return super().shape_fields() | {"relations": relations}


def relation_metrics(
    arcs: Arcs, found: Relations, group: np.ndarray, kind: np.ndarray
) -> dict[str, float]:
    """Δ, and CANAL's interestingness: diversity × coverage / conciseness."""
    count, types = len(found.sizes), arcs.type_count
    kind_of_group = np.zeros(count, np.int64)
    kind_of_group[group] = kind
    p, q, type_ = found.rows[found.strong, :3].T
    strong = int(np.count_nonzero(p <= q))
    diversity = int(np.count_nonzero(kind_of_group[p] < kind_of_group[q]))
    taking_part = arcs.tail
    if not found.strong.all():
        ends = (group[arcs.tail].astype(np.int64) * count + group[arcs.head]) * types + arcs.type
        taking_part = arcs.tail[np.isin(ends, (p * count + q) * types + type_)]
    coverage = ratio(int(np.count_nonzero(np.bincount(taking_part))), len(group))
    return {
        "kinds": int(kind.max(initial=-1)) + 1,
        "delta": int(found.exceptions.sum()),
        "relations": int(np.count_nonzero(found.once)),
        "strong_relations": strong,
        "diversity": diversity,
        "coverage": coverage,
        "interestingness": ratio(diversity * coverage, count + strong),
    }
