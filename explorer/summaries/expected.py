"""Groups in a graph whose edges each exist with some probability, independently."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from explorer.errors import MissingInputError
from explorer.graph import Graph
from explorer.options import option
from explorer.phrases import counted, number, quoted
from explorer.summaries.contract import Column, Headline
from explorer.summaries.supernodes import SupernodeSummary


class Chances(NamedTuple):
    of_edges: np.ndarray
    notes: tuple[str, ...]


def edge_chances(graph: Graph) -> Chances:
    """From the rows where there are any, since a link's weight is the sum of its repeats."""
    given = graph.links if graph.rows is None or graph.rows.states else graph.rows
    if given.weight is None:
        note = f"The graph has no weights, so every edge is certain. See {option('weight')}."
        return Chances(np.ones(graph.edge_count), (note,))
    if getattr(given, "count", None) is not None:
        raise MissingInputError(
            "This method reads each row's weight as a probability, but the rows of "
            f"{graph.name} were counted, and their weights added up. Read fewer of them."
        )
    edge = graph.edge_of(given.source, given.target)
    edge, weight = edge[edge >= 0], given.weight[edge >= 0]
    if len(wrong := np.flatnonzero(~((weight >= 0) & (weight <= 1)))):
        ends, value = graph.names_of(graph.edges[edge[wrong[0]]]), weight[wrong[0]]
        raise MissingInputError(
            "This method reads each weight as a probability, from 0 to 1, but "
            f"{len(wrong):,} of {counted(len(weight), 'weight')} cannot be one: that between "
            f"{' and '.join(map(quoted, ends))} is "
            f"{'missing' if np.isnan(value) else f'{value:.10g}'}. Rescale them, or name another "
            f"column with {option('weight')}."
        )
    chances = np.zeros(graph.edge_count)
    np.maximum.at(chances, edge, weight)
    unlike = len(np.unique(edge[weight != chances[edge]]))
    note = f"Pairs listed with several probabilities have the highest: {unlike:,} of them."
    return Chances(chances, (note,) * bool(unlike))


class Expected(NamedTuple):
    """A value for each block (p, q)."""

    edges: np.ndarray
    variance: np.ndarray
    taking_part: np.ndarray
    """Two columns: the members of p with a neighbour in q, and of q with one in p."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ExpectedSummary(SupernodeSummary):
    """The largest groups come first. `blocks` counts the edges that may exist."""

    SHAPE: ClassVar[str] = "expected"
    NOUN: ClassVar[str] = "group"
    ORDERS: ClassVar[tuple[Column, ...]] = ()  # surprise takes every edge for certain
    COLUMNS: ClassVar[tuple[Column, ...]] = (
        Column("nodes", "Members", "The nodes in the group."),
        Column("edges_covered", "Possible edges", "The edges at its members that may exist."),
        Column("expected_edges", "Expected edges", "The sum of their probabilities.", "decimal"),
    )

    @cached_property
    def expected(self) -> Expected:
        chance, block = edge_chances(self.graph).of_edges, self.partition.block_of_edges()
        count = len(self.blocks)
        # A node has a neighbour in a group unless all its edges into that group fail.
        keys = self.graph.edges.T.ravel().astype(np.int64) * count + np.tile(block, 2)
        contacts, contact = np.unique(keys, return_inverse=True)
        all_fail = np.ones(len(contacts))
        np.multiply.at(all_fail, contact, np.tile(1 - chance, 2))
        node, row = np.divmod(contacts, max(count, 1))
        sides = [(1 - all_fail) * (self.group[node] == self.blocks[row, end]) for end in (0, 1)]
        return Expected(
            np.bincount(block, chance, count),
            np.bincount(block, chance * (1 - chance), count),
            np.column_stack([np.bincount(row, side, count) for side in sides]),
        )

    @cached_property
    def participation(self) -> np.ndarray:
        return self.expected.taking_part.sum(1) / self.items.sizes[self.blocks[:, :2]].sum(1)

    def scored(self) -> Self:
        found, (p, q, _) = self.expected, self.blocks.T
        at_members = self.partition.per_group(found.edges / (1 + (p == q)))
        metrics = {
            "expected_edges": float(found.edges.sum()),
            "expected_edges_deviation": float(found.variance.sum() ** 0.5),
            "relations": len(p),
            "strong_relations": int(np.count_nonzero(self.participation > 0.5)),
        }
        columns = self.columns | {"expected_edges": at_members}
        return replace(self, columns=columns, metrics=metrics | self.metrics)

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                f"{number(metrics['expected_edges'])} of {self.graph.edge_count:,}",
                "edges are expected",
                "The sum of the probabilities. If the edges are independent, the true number has "
                f"a standard deviation of {number(metrics['expected_edges_deviation'])}.",
            ),
            Headline(
                f"{metrics['strong_relations']:,.0f} of {metrics['relations']:,.0f}",
                "links are strong",
                "A link is strong if over half of the two groups' nodes are expected to have a "
                "neighbour in the other group. Links within a group count.",
            ),
            Headline.counting(len(self.items), "group", "The kinds that the attributes give."),
        ]

    def verdict(self) -> str | None:
        return None if self.graph.edge_count else super().verdict()

    def shape_fields(self) -> dict[str, Any]:
        names = "groups", "expected_edges", "variance", "taking_part", "participation"
        columns = self.blocks[:, :2], *self.expected, self.participation
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return super().shape_fields() | {
            "relations": [dict(zip(names, r, strict=True)) for r in rows]
        }
