"""Summarize-Mine: mine small random summaries of many graphs, and verify on the graphs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from math import ceil, perm, prod
from typing import NamedTuple

import numpy as np

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.keys import is_first, pair_keys
from explorer.methods.patterns import MOST_MINED_LINKS, RandomizedOptions
from explorer.methods.patterns.collection import (
    Collection,
    Matcher,
    Shape,
    canonical,
    collection_of,
)
from explorer.methods.patterns.labels import (
    Labels,
    both_ways,
    label_note,
    node_labels,
    pattern_title,
    saved_types,
)
from explorer.options import option
from explorer.phrases import counted
from explorer.progress import Progress, stage, steps
from explorer.summaries.arcs.frequent import FrequentSummary
from explorer.summaries.items import Items, Kind

GROWTH_STEPS = 10_000
"""The links that growing one pattern may look at, besides those of the summaries once."""
CHECK_STEPS, CHECK_STEPS_PER_LINK = 3000, 0.05
"""For verifying the patterns of one size in one round, for each place in the beam."""
TRIES = 10
"""The candidates of one size that are looked at, for each place in the beam."""


class Candidate(NamedTuple):
    promise: int
    """Its variety, times the summaries that have it or, if fewer, the graphs with its parent."""
    shape: Shape
    parent: Shape
    table: np.ndarray
    rows: np.ndarray
    added: np.ndarray
    """The new group of each of those rows of the parent's table; no column if it adds none."""


def survival(labels: tuple[int, ...], groups: int) -> float:
    """The chance that the nodes of an instance land in distinct groups."""
    return prod(perm(groups, count) / groups**count for count in Counter(labels).values())


class Summaries:
    """Every graph with the nodes of each label thrown into a few groups, side by side."""

    def __init__(
        self,
        graphs: Collection,
        labels: np.ndarray,
        groups: int,
        directed: bool,
        rng: np.random.Generator,
    ) -> None:
        self.directed, self.rng = directed, rng
        self.label_count = int(labels.max(initial=0)) + 1
        keys = (graphs.graph_of * self.label_count + labels) * groups
        keys, self.group = np.unique(
            keys + rng.integers(groups, size=len(keys)), return_inverse=True
        )
        self.graph_of, self.labels = np.divmod(keys // groups, self.label_count)
        links = np.column_stack([self.group[graphs.links[:, :2]], graphs.links[:, 2]])
        tails, heads, moves = both_ways(links[links[:, 0] != links[:, 1]], directed)
        width = int(moves.max(initial=0)) + 1
        arcs = np.sort(pair_keys(tails, heads, len(keys)) * width + moves)
        pairs, self.moves = np.divmod(arcs[is_first(arcs)], width)
        tails, self.heads = np.divmod(pairs, max(len(keys), 1))
        self.degrees = np.bincount(tails, minlength=len(keys))
        self.starts = np.cumsum(self.degrees) - self.degrees
        self.sampled = False

    def _affordable(self, table: np.ndarray) -> np.ndarray:
        """All rows, or else as many from each graph as the budget allows."""
        work, budget = self.degrees[table].sum(), GROWTH_STEPS + 2 * len(self.heads)
        if work <= budget:
            return table
        self.sampled = True
        table = table[np.lexsort((self.rng.random(len(table)), self.graph_of[table[:, 0]]))]
        graph = self.graph_of[table[:, 0]]
        place = np.arange(len(table)) - graph.searchsorted(graph)
        order = np.argsort(place, kind="stable")
        spent = self.degrees[table[order]].sum(axis=1).cumsum()
        return table[order[(spent <= budget) | (place[order] == 0)]]

    def grown(
        self, shape: Shape, table: np.ndarray, support: int, least: int, groups: int
    ) -> Iterator[Candidate]:
        """The patterns with one more link that enough summaries have. A row is an instance."""
        table, width = self._affordable(table), len(shape.labels)
        counts = self.degrees[table].ravel()
        cell = np.repeat(np.arange(table.size), counts)
        arc = np.arange(len(cell)) + (self.starts[table].ravel() - counts.cumsum() + counts)[cell]
        (row, tail), head = np.divmod(cell, width), self.heads[arc]
        is_old = table[row] == head[:, None]
        end = np.where(is_old.any(axis=1), is_old.argmax(axis=1), width + self.labels[head])
        ends, graph_count = width + self.label_count, int(self.graph_of[-1]) + 1
        code = (self.moves[arc] * width + tail) * ends + end
        keys = code * graph_count + self.graph_of[head]
        order = np.argsort(keys, kind="stable")
        codes, starts = np.unique(code[order], return_index=True)
        seen = np.cumsum(np.append(0, np.diff(keys[order], prepend=-1) > 0))
        stops = np.append(starts, len(order))[1:]
        tables = codes, starts, stops, seen[stops] - seen[starts]
        for own, start, stop, count in zip(*(each.tolist() for each in tables), strict=True):
            (move, a), b = divmod(own // ends, width), own % ends
            labels = shape.labels if b < width else (*shape.labels, b - width)
            b = min(b, width)
            link = (b, a, move // 2) if move % 2 else (a, b, move // 2)
            # Half of what a barely frequent pattern, with one instance a graph, should keep.
            if b < a or link in shape.links or count < least * survival(labels, groups) / 2:
                continue
            chosen, child = order[start:stop], Shape(labels, (*shape.links, link))
            added = head[chosen, None][:, : b == width]
            promise = min(count, support) * child.variety
            yield Candidate(promise, child, shape, table, row[chosen], added)


class Miner:
    """Grows patterns a link at a time. Only those that are truly frequent are grown further."""

    def __init__(
        self, graphs: Collection, labels: np.ndarray, directed: bool, least: int, beam: int
    ) -> None:
        self.least, self.beam, self.was_cut = least, beam, False
        self.matcher = Matcher(graphs, labels, directed)
        self.canonical = cache(partial(canonical, directed=directed))
        self.budget = beam * (CHECK_STEPS + CHECK_STEPS_PER_LINK * len(graphs.links))
        self.checked: dict[Shape, dict[int, list[int]]] = {}
        """An instance in each graph that has one; none at all for an infrequent pattern."""
        self.holders: dict[Shape, list[int]] = {}
        for graph, label in sorted(self.matcher.starts):
            self.holders.setdefault(Shape((label,), ()), []).append(graph)

    def mine(self, summaries: Summaries, options: RandomizedOptions, progress: Progress) -> None:
        level = {
            shape: np.flatnonzero(summaries.labels == shape.labels[0])[:, None]
            for shape, graphs in self.holders.items()
            if not shape.links and len(graphs) >= self.least
        }
        for size, part in enumerate(steps(progress, options.pattern_links), 1):
            candidates: list[Candidate] = []
            for done, (shape, table) in enumerate(level.items()):
                part(done / len(level) / 2, f"Mining patterns of {counted(size, 'link')}")
                support = len(self.holders[shape])
                candidates += summaries.grown(shape, table, support, self.least, options.groups)
            level = self._verified(candidates, stage(part, 0.5, 1))
        self.was_cut |= summaries.sampled

    def _verified(self, candidates: list[Candidate], progress: Progress) -> dict[Shape, np.ndarray]:
        level: dict[Shape, np.ndarray] = {}
        start, tried = self.matcher.steps, set[Shape]()
        for each in sorted(candidates, key=lambda each: -each.promise):
            shape, order = self.canonical(each.shape)
            if shape in tried:
                continue
            spent = (self.matcher.steps - start) / self.budget
            done = max(spent, len(level) / self.beam, len(tried) / TRIES / self.beam)
            if done >= 1:
                self.was_cut = True
                break
            progress(done, "Verifying patterns on the graphs")
            tried.add(shape)
            if shape not in self.checked:
                graphs = self.holders[each.parent]
                self.checked[shape] = self.matcher.instances(shape, graphs, self.least)
            if found := self.checked[shape]:
                self.holders[shape] = list(found)
                level[shape] = np.hstack([each.table[each.rows], each.added])[:, order]
        return level

    def closed(self) -> list[Shape]:
        """The frequent patterns that no found one with a further link equals in support."""
        support = {shape: len(found) for shape, found in self.checked.items() if found}
        implied = set()
        for shape, count in support.items():
            for gone in shape.links:
                links = [link for link in shape.links if link != gone]
                nodes = sorted({node for link in links for node in link[:2]})
                renumbered = tuple((nodes.index(a), nodes.index(b), t) for a, b, t in links)
                smaller = self.canonical(Shape(tuple(shape.labels[v] for v in nodes), renumbered))
                if support.get(smaller[0]) == count:
                    implied.add(smaller[0])
        closed = [shape for shape in support if shape not in implied]
        closed.sort(key=lambda s: (-support[s] * s.variety, -len(s.links), s))
        # Patterns with the very same graphs are mostly pieces of one: all but the best go last.
        firsts = {tuple(self.checked[shape]): shape for shape in reversed(closed)}
        leading = set(firsts.values())
        return sorted(closed, key=lambda shape: shape not in leading)


def randomized(graph: Graph, options: RandomizedOptions, progress: Progress) -> FrequentSummary:
    progress(0, "Splitting the graph")
    labels, graphs = node_labels(graph, options.label_by), collection_of(graph, options.graphs_by)
    if len(graphs.links) > MOST_MINED_LINKS:
        raise UserError(
            f"Summarize-Mine is limited to {MOST_MINED_LINKS:,} links in all the graphs "
            f"together, and these have {len(graphs.links):,}. Narrow the graph first."
        )
    count, directed = len(graphs.names), graph.direction != "undirected"
    least = options.support or max(2, ceil(count / 3))
    own, rng = labels.of_node[graphs.node_of], np.random.default_rng(options.seed)
    miner, sizes = Miner(graphs, own, directed, least, options.beam), []
    for part in steps(stage(progress, 0.05, 0.95), options.rounds):
        summaries = Summaries(graphs, own, options.groups, directed, rng)
        sizes.append(len(summaries.heads) / 2)
        miner.mine(summaries, options, part)

    notes = [label_note(labels)] if options.label_by is None else []
    if count < least:
        notes.append(
            f"The graphs are the components, unless {option('graphs_by')} names a column."
            if options.graphs_by is None
            else f"Lower {option('support')}, or choose a column with more values."
        )
    closed = miner.closed()
    if len(closed) > options.patterns:
        notes.append(f"The list stops at {counted(options.patterns, 'pattern')}.")
    if miner.was_cut:
        notes.append(f"Not all candidates were tried: raise {option('beam')} to find more.")
    if miner.matcher.gave_up:
        notes.append("Some searches in a graph were given up, so counts may be low.")
    metrics = {
        "graphs": count,
        "support": least,
        "frequent_patterns": sum(map(bool, miner.checked.values())),
        "candidates": len(miner.checked),
        "summary_link_share": float(np.mean(sizes) / max(len(graphs.links), 1)),
    }
    found = {shape: miner.checked[shape] for shape in closed[: options.patterns]}
    return _summary(graph, graphs, labels, found, metrics, " ".join(notes))


def _summary(
    graph: Graph,
    graphs: Collection,
    labels: Labels,
    found: dict[Shape, dict[int, list[int]]],
    metrics: dict[str, float],
    note: str,
) -> FrequentSummary:
    tables = [_disjoint(graphs.node_of[list(own.values())]) for own in found.values()]
    arcs = [
        [row[a], row[b], type_, item]
        for item, (shape, table) in enumerate(zip(found, tables, strict=True))
        for row in table
        for a, b, type_ in shape.links
    ]
    links, untyped = np.array(arcs, np.int32).reshape(-1, 4), graph.links.type is None
    support = np.array([len(own) for own in found.values()], np.int64)
    names = [[labels.names[label] for label in shape.labels] for shape in found]
    return FrequentSummary(
        graph=graph,
        items=Items.from_parts((Kind.PATTERN, [np.ravel(table)]) for table in tables),
        columns={
            "graphs": support,
            "share": support / max(metrics["graphs"], 1),
            "links": np.array([len(shape.links) for shape in found], np.int64),
            "instances": np.array([len(table) for table in tables], np.int64),
        },
        metrics=metrics,
        notes=(note,) if note else (),
        titles=tuple(pattern_title(own, len(s.links)) for own, s in zip(names, found, strict=True)),
        options={"label_by": labels.attribute, "support": metrics["support"]},
        arcs=links[:, :2].copy(),
        arc_item=links[:, 3].copy(),
        arc_type=saved_types(graph, links[:, 2]),
        strength=np.ones(len(links)),
        node_labels=names,
        nested=[[-1] * len(own) for own in names],
        pattern_links=[[[a, b, t - untyped] for a, b, t in shape.links] for shape in found],
        found_in=[[graphs.names[at] for at in own] for own in found.values()],
    )


def _disjoint(instances: np.ndarray) -> list[list[int]]:
    """Graphs that come from a column may share nodes, but an item holds each node once."""
    kept, used = [], set[int]()
    for row in instances.tolist():
        if used.isdisjoint(row):
            kept.append(row)
            used.update(row)
    return kept
