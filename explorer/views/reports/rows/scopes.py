"""The rows that a selection stands for, and the ways in which they run."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.graph import Graph
from explorer.graph.index import is_among
from explorer.graph.rows import Rows
from explorer.phrases import shorten
from explorer.summaries.base import Summary
from explorer.summaries.item_rows import rows_of
from explorer.views import meaning, naming
from explorer.views.selection import ends_of, index_in


class Side(NamedTuple):
    title: str
    """What the totals call it."""
    nodes: np.ndarray
    """Empty for all that lies outside the other side."""
    place: str = ""
    """What follows a count of its nodes in a sentence, such as " on the left"."""


class Flow(NamedTuple):
    """Entries from one side to another; between them, if the rows have no direction; or within
    one side, which is then both."""

    entries: np.ndarray
    source: Side
    target: Side


@dataclass(frozen=True, eq=False)
class Scope:
    graph: Graph
    entries: np.ndarray
    first: Side
    second: Side | None = None

    @cached_property
    def flows(self) -> list[Flow]:
        """Each entry is in one. The flows between two sides come first, the larger leading."""
        if self.second is None:
            return [Flow(self.entries, self.first, self.first)] * bool(len(self.entries))
        return _split(self.graph, self.entries, self.first, self.second)


_OTHERS = Side("others", np.zeros(0, np.int32))


def scope_of(summary: Summary, selection: str) -> Scope | None:
    """None if the selection is not in this summary."""
    graph, rows = summary.graph, rows_of(summary.graph)
    if (item := index_in(selection, "item", len(summary.items))) is not None:
        return _of_item(summary, item)
    if (node := index_in(selection, "node", graph.node_count)) is not None:
        side = _node_side(graph, node)
        return Scope(graph, rows.of_node(node), side, _OTHERS)
    if not (sides := link_sides(summary, selection)):
        return None
    first, second = sides
    if len(set(ends_of(selection))) == 1:
        return Scope(graph, rows.among(first.nodes), first)
    return Scope(graph, rows.between(first.nodes, second.nodes), first, second)


def is_in(summary: Summary, selection: str) -> bool:
    counts = {"item": len(summary.items), "node": summary.graph.node_count}
    return all(
        any(index_in(own, *kind) is not None for kind in counts.items())
        for own in ends_of(selection) or [selection]
    )


def link_sides(summary: Summary, selection: str) -> list[Side]:
    """The two ends of a selected link, if it is one, and both are in this summary."""
    sides = []
    for end in ends_of(selection):
        if (item := index_in(end, "item", len(summary.items))) is not None:
            nodes = meaning.glyph_nodes(summary.items, item)
            sides.append(Side(f"#{item + 1}", nodes, f" of #{item + 1}"))
        elif (node := index_in(end, "node", summary.graph.node_count)) is not None:
            sides.append(_node_side(summary.graph, node))
    return sides if len(sides) == 2 else []


def _node_side(graph: Graph, node: int) -> Side:
    return Side(shorten(graph.names_of([node])[0], 24), np.array([node]))


def _of_item(summary: Summary, item: int) -> Scope:
    graph, parts = summary.graph, summary.items.parts(item)
    members = Side("members", summary.items.nodes(item))
    if summary.is_of_groups:
        nodes = members.nodes
        side = _node_side(graph, nodes[0]) if len(nodes) == 1 else members
        return Scope(graph, rows_of(graph).touching(nodes), side, _OTHERS)
    entries = summary.entries(item)
    if len(parts) == 1 or not all(map(len, parts)):
        return Scope(graph, entries, members)
    sides = []
    for part, (title, place) in zip(parts, naming.side_names(summary, item), strict=True):
        sides.append(_node_side(graph, part[0]) if len(part) == 1 else Side(title, part, place))
    return Scope(graph, entries, *sides)


def _ends_in(rows: Rows, entries: np.ndarray, side: Side, other: Side) -> list[np.ndarray]:
    """Whether each entry's source, and its target, lies on this side."""
    ends = rows.source[entries], rows.target[entries]
    if side is _OTHERS:
        return [~is_among(end, other.nodes) for end in ends]
    return [is_among(end, side.nodes) for end in ends]


def _crossings(rows: Rows, entries: np.ndarray, first: Side, second: Side) -> list[np.ndarray]:
    (from_first, to_first), (from_second, to_second) = (
        _ends_in(rows, entries, *sides) for sides in ((first, second), (second, first))
    )
    return [from_first & to_second, from_second & to_first]


def _split(graph: Graph, entries: np.ndarray, first: Side, second: Side) -> list[Flow]:
    rows = rows_of(graph)
    there, back = _crossings(rows, entries, first, second)
    across = [Flow(entries[there ^ back], first, second)]
    if meaning.has_direction(graph):
        across = [
            Flow(entries[there & ~back], first, second),
            Flow(entries[back & ~there], second, first),
        ]
        across.sort(key=lambda flow: -rows.number_in(flow.entries))
    shared = Side("shared nodes", first.nodes[is_among(first.nodes, second.nodes)], " in both")
    rest = entries[~(there | back)]
    in_first = np.logical_and(*_ends_in(rows, rest, first, second))
    within = [
        Flow(rest[in_first], first, first),
        Flow(rest[~in_first], second, second),
        Flow(entries[there & back], shared, shared),
    ]
    return [flow for flow in across + within if len(flow.entries)]
