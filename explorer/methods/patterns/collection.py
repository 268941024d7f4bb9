"""A graph as a collection of graphs, and the exact search for a pattern in each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, reduce
from operator import and_
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from explorer.algorithms.grouping import members_by_group
from explorer.errors import MissingInputError, UserError
from explorer.graph import Graph, pair_keys, unordered_keys
from explorer.methods.patterns.labels import both_ways, typed_links
from explorer.options import option
from explorer.phrases import listed, quoted

SEARCH_STEPS, SEARCH_STEPS_PER_LINK = 2000, 10
"""For one pattern in one graph."""


class Shape(NamedTuple):
    labels: tuple[int, ...]
    links: tuple[tuple[int, int, int], ...]
    """(node, node, type)."""

    @property
    def variety(self) -> int:
        """Its kinds of link plus its cycles. One more spoke on a fan says nothing new."""
        kinds = {(*sorted((self.labels[a], self.labels[b])), t) for a, b, t in self.links}
        return len(kinds) + len(self.links) - len(self.labels) + 1


class Step(NamedTuple):
    """The placing of one of a pattern's nodes."""

    node: int
    label: int
    ties: list[tuple[int, int]]
    """(an earlier node, the move from it)."""
    needs: list[tuple[tuple[int, int], int]]
    """How many neighbours it has by each (move, label)."""


class Collection(NamedTuple):
    """A node has a *copy* in each graph in which it has a link. Copies go by graph."""

    names: list[str]
    graph_of: np.ndarray
    node_of: np.ndarray
    links: np.ndarray
    """Distinct rows (copy, copy, type)."""


def collection_of(graph: Graph, column: str | None) -> Collection:
    """A graph for each value of a column of the rows, or else for each component with a link."""
    if column is None:
        links = typed_links(graph)
        component = connected_components(graph.adjacency, directed=False)[1]
        first = np.unique(component, return_index=True)[1]
        linked, owner = np.unique(component[links[:, 0]], return_inverse=True)
        names = graph.names_of(first[linked])
    else:
        names, owner, links = _by_column(graph, column)
    n = max(graph.node_count, 1)
    copies, ends = np.unique(owner[:, None] * n + links[:, :2], return_inverse=True)
    links = np.column_stack([ends.reshape(-1, 2), links[:, 2]])
    return Collection(names, copies // n, copies % n, links)


def _by_column(graph: Graph, column: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    rows, links = graph.rows, typed_links(graph)
    if rows is None:
        raise MissingInputError(f"{option('graphs_by')} needs a graph that was read from a table.")
    if column not in rows.table.column_names:
        if column in rows.file_columns:
            raise UserError(f"The cells of {quoted(column)} were left in the log's files.")
        known = listed(rows.headings)
        raise UserError(f"The rows have no column {quoted(column)}. They have: {known}.")
    entries = np.arange(len(rows.source))
    source, target = rows.source, rows.target
    if rows.both_ways is not None:
        twice = entries[rows.both_ways]
        source, target = np.append(source, target[twice]), np.append(target, source[twice])
        entries = np.append(entries, twice)
    codes = {name: code for code, name in enumerate(graph.links.type_names)}
    types = np.zeros(len(entries), np.int64)
    if rows.type is not None:
        types = np.array([codes.get(name, -1) for name in rows.type_names])[rows.type[entries]]
    keys_of = unordered_keys if graph.direction == "undirected" else pair_keys
    width, n = max(len(codes), 1), graph.node_count
    known_keys = keys_of(links[:, 0], links[:, 1], n) * width + links[:, 2]
    keys = keys_of(source, target, n) * width + types
    coded = rows.text(column).dictionary_encode()
    values = np.array(coded.dictionary.to_pylist(), object)
    value = coded.indices.to_numpy()[entries if rows.row is None else rows.row[entries]]
    counts = np.isin(keys, known_keys) & (types >= 0) & (values != "")[value]
    pairs = np.unique(pair_keys(value[counts], known_keys.searchsorted(keys[counts]), len(links)))
    value, link = np.divmod(pairs, max(len(links), 1))
    used, value = np.unique(value, return_inverse=True)
    names, owner = np.unique(values[used], return_inverse=True)  # the rows' order changes nothing
    return names.tolist(), owner[value], links[link]


class Matcher:
    """Finds one instance in each graph by backtracking. An instance may have further links."""

    def __init__(self, collection: Collection, labels: np.ndarray, directed: bool) -> None:
        self.directed, self.steps, self.gave_up = directed, 0, False
        tails, heads, moves = both_ways(collection.links, directed)
        self._ends, order = members_by_group(tails.astype(np.int32), len(labels))
        self._moves, self._heads, degrees = moves[order], heads[order], np.diff(self._ends)
        self.next = cache(self._next)
        self.starts: dict[tuple[int, int], list[int]] = defaultdict(list)
        graphs, self._labels = collection.graph_of.tolist(), labels.tolist()
        for copy in np.argsort(-degrees, kind="stable").tolist():
            self.starts[graphs[copy], self._labels[copy]].append(copy)
        sizes = np.bincount(collection.graph_of[collection.links[:, 0]])
        self.allowed = (SEARCH_STEPS + SEARCH_STEPS_PER_LINK * sizes).tolist()

    def _next(self, copy: int) -> dict[tuple[int, int], set[int]]:
        """A copy's neighbours, by move and label. Most copies of a large graph are never asked."""
        found: dict[tuple[int, int], set[int]] = defaultdict(set)
        own = slice(self._ends[copy], self._ends[copy + 1])
        for move, head in zip(self._moves[own].tolist(), self._heads[own].tolist(), strict=True):
            found[move, self._labels[head]].add(head)
        return found

    def instances(self, shape: Shape, graphs: list[int], least: int) -> dict[int, list[int]]:
        """By graph. Empty if fewer than `least` of these graphs have one."""
        plan = self._plan(shape)
        found: dict[int, list[int]] = {}
        for done, graph in enumerate(graphs):
            if len(found) + len(graphs) - done < least:
                break
            at, limit = [-1] * len(plan), self.steps + self.allowed[graph]
            if self._place(plan, 0, at, graph, limit):
                found[graph] = at
        return found if len(found) >= least else {}

    def _plan(self, shape: Shape) -> list[Step]:
        """The node with most links to those already placed comes next."""
        moves = [(a, b, 2 * t) for a, b, t in shape.links]
        moves += [(b, a, 2 * t + self.directed) for a, b, t in shape.links]
        degree, plan, left = Counter(a for a, _, _ in moves), [], list(range(len(shape.labels)))
        while left:
            ties = {v: [(a, m) for a, b, m in moves if b == v and a not in left] for v in left}
            node = max((len(ties[v]), degree[v], v) for v in left)[2]
            needs = Counter((m, shape.labels[b]) for a, b, m in moves if a == node)
            plan.append(Step(node, shape.labels[node], ties[node], list(needs.items())))
            left.remove(node)
        return plan

    def _place(self, plan: list[Step], depth: int, at: list[int], graph: int, limit: int) -> bool:
        if depth == len(plan):
            return True
        node, label, ties, needs = plan[depth]
        self.steps += 1
        copies: Iterable[int] = self.starts.get((graph, label), ())
        if ties:
            copies = reduce(and_, [self.next(at[other])[move, label] for other, move in ties])
        for copy in copies:
            self.steps += 1
            if self.steps > limit:
                self.gave_up = True
                break
            if copy not in at and all(len(self.next(copy).get(k, ())) >= n for k, n in needs):
                at[node] = copy
                if self._place(plan, depth + 1, at, graph, limit):
                    return True
        at[node] = -1
        return False


def canonical(shape: Shape, directed: bool) -> tuple[Shape, list[int]]:
    """The one form that all numberings of a pattern share, and the old node in each place."""
    nodes = range(len(shape.labels))
    around: list[list[tuple[int, int]]] = [[] for _ in nodes]
    for a, b, type_ in shape.links:
        around[a].append((2 * type_, b))
        around[b].append((2 * type_ + directed, a))

    def least(colours: list[int]) -> tuple[Shape, list[int]]:
        while True:
            signs = [(colours[v], *sorted((m, colours[u]) for m, u in around[v])) for v in nodes]
            ranks, before = sorted(signs), len(set(colours))
            colours = [ranks.index(sign) for sign in signs]
            if len(set(colours)) in (before, len(nodes)):
                break
        if tied := [colour for colour in colours if colours.count(colour) > 1]:
            # Nodes with the same neighbours can be swapped, so one of them stands for all.
            firsts = {frozenset(around[v]): v for v in nodes if colours[v] == min(tied)}
            return min(
                least([2 * colours[v] + (v != first) for v in nodes]) for first in firsts.values()
            )
        order = sorted(nodes, key=colours.__getitem__)
        links = [(colours[a], colours[b], t) for a, b, t in shape.links]
        links = links if directed else [(min(a, b), max(a, b), t) for a, b, t in links]
        return Shape(tuple(shape.labels[v] for v in order), tuple(sorted(links))), order

    return least(list(shape.labels))
