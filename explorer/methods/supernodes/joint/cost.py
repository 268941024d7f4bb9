"""The cost that AGSUMMARY and the LSH search lower: an exact copy of the links and the attributes.

It is the superedges and corrections, plus one entry for each group and attribute, and one for each
member whose value is not the group's commonest.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.compiled import inline_kernel, int64
from explorer.graph import Graph
from explorer.methods.node_attributes import NEEDS_TABLE, Coded, chosen, recorded
from explorer.methods.supernodes.rows import NONE, Groups
from explorer.progress import Progress
from explorer.summaries.supernodes import SupernodeSummary
from explorer.summaries.supernodes.partition import ratio


class Tally(NamedTuple):
    tokens: np.ndarray
    """For each node and attribute, a number that no other attribute's value has."""
    counts: np.ndarray
    """Of each token, among the groups that were counted in."""
    majority: np.ndarray
    """For each group, the sum over attributes of the members with the commonest value."""
    most: np.ndarray
    """For each attribute, the greatest of `counts`."""

    def renumbered(self, nodes: np.ndarray) -> "Tally":
        return self._replace(tokens=self.tokens[nodes], majority=self.majority[nodes])


def new_tally(columns: Sequence[Coded], node_count: int) -> Tally:
    tokens, first = np.empty((node_count, len(columns)), np.int64), 0
    for at, column in enumerate(columns):
        tokens[:, at], first = column.codes + first, first + len(column.values)
    majority = np.full(node_count, len(columns), np.int64)
    return Tally(tokens, np.zeros(first, np.int64), majority, np.zeros(len(columns), np.int64))


@inline_kernel
def count_in(tally: Tally, groups: Groups, b: int, sign: int) -> int:
    """Add a group's members to the counts, or take them out. Returns the sum of `most`."""
    majority = 0
    for attribute in range(len(tally.most)):
        v = int64(groups.head[b])
        while v != NONE:
            token = tally.tokens[v, attribute]
            tally.counts[token] += sign
            tally.most[attribute] = max(tally.most[attribute], tally.counts[token])
            v = int64(groups.after[v])
        majority += tally.most[attribute]
    return majority


@inline_kernel
def count_out(tally: Tally, groups: Groups, b: int) -> None:
    """Take a group's members out, and forget the greatest counts."""
    count_in(tally, groups, b, int64(-1))
    for attribute in range(len(tally.most)):
        tally.most[attribute] = 0


def any_chosen(graph: Graph, text: str | None) -> tuple[list[Coded], tuple[str, ...]]:
    """As `chosen`, but a graph without attributes is summarized by its links."""
    if graph.attributes or text:
        return chosen(graph, text)
    return [], (f"This graph has no node attributes, so only its links count. {NEEDS_TABLE}",)


def joint_summary(
    graph: Graph,
    columns: Sequence[Coded],
    labels: np.ndarray,
    notes: tuple[str, ...],
    progress: Progress,
) -> SupernodeSummary:
    summary = SupernodeSummary.of(graph, labels, "lossless", progress=progress, notes=notes)
    values, wrong = {}, 0
    for column in columns:
        span = max(len(column.values), 1)
        keys, counts = np.unique(summary.group * np.int64(span) + column.codes, return_counts=True)
        order = np.lexsort((-counts, keys // span))
        commonest = order[np.diff(keys[order] // span, prepend=-1) > 0]
        values[column.title] = [column.values[code] for code in (keys[commonest] % span).tolist()]
        wrong += graph.node_count - int(counts[commonest].sum())
    cost = summary.metrics["superedges"] + summary.metrics["corrections"]
    cost += len(summary.items) * len(columns) + wrong
    metrics = {
        "joint_cost": cost,
        "joint_ratio": ratio(cost, graph.edge_count + graph.node_count * len(columns)),
        "attribute_corrections": wrong,
    }
    summary = replace(
        summary, values=values, metrics=summary.metrics | metrics, options=recorded(columns)
    )
    return replace(summary, titles=summary.member_titles()) if columns else summary
