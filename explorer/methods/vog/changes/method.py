"""Candidates come from VoG on both periods together, and on the edges that rose or fell alone."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.errors import MissingInputError, UserError
from explorer.graph import Graph, graph_of_pairs
from explorer.graph.conditions import refuse_within_bin, span_of
from explorer.graph.periods import from_later_file
from explorer.graph.timed import span_of_rows
from explorer.methods.vog import VogOptions
from explorer.methods.vog import method as vog
from explorer.methods.vog.changes import ChangeOptions
from explorer.methods.vog.changes.evidence import EdgeChanges
from explorer.options import option
from explorer.progress import Progress, stage, steps
from explorer.summaries.changes import ChangeSummary, Shapes, rows_on_edges
from explorer.summaries.codes import subset
from explorer.summaries.items import Items, Kind

MOST_CANDIDATES = 1000
"""From each of the four sources."""
MOST_CHANGES = 200


class Candidate(NamedTuple):
    kind: Kind
    parts: list[np.ndarray]
    naming_bits: float


def summarize(graph: Graph, options: ChangeOptions, progress: Progress) -> ChangeSummary:
    progress(0.0, "Counting each period's rows")
    split, time = _split(graph, options.split)
    changes, shapes = EdgeChanges(*rows_on_edges(graph, time)), Shapes(graph)
    candidates = list(_candidates(shapes, changes, options.seed, stage(progress, 0.05, 0.85)))
    progress(0.85, "Choosing the changes")
    chosen = _choose(shapes, changes, candidates)
    items = Items.from_parts((one.kind, one.parts) for _, one in chosen)
    summary = ChangeSummary.of(graph, items, [bits for bits, _ in chosen], time)
    notes = [f"Only the first {MOST_CHANGES} changes are listed."] * (len(chosen) == MOST_CHANGES)
    return replace(summary, options={"split": split}, notes=tuple(notes))


def _split(graph: Graph, text: str | None) -> tuple[str | None, float | None]:
    """As it is written, and as a time. Two files have none."""
    rows, span = graph.rows, span_of_rows(graph)
    if rows is not None and text is None and from_later_file(rows) is not None:
        return None, None
    if rows is None or rows.time is None or span is None:
        raise MissingInputError(
            f"Changes need two periods, and {graph.name} has no two times. Name their column with "
            f"{option('time')}, or add an earlier file with {option('before')}."
        )
    if text is None:
        is_later = rows.time > span[0]
        counts = None if rows.count is None else rows.count[is_later]
        middle = float(np.quantile(rows.time[is_later], 0.5, method="inverted_cdf", weights=counts))
        has_days = rows.time_kind == "dates" and not 86400 % (rows.time_bin or 1)
        if has_days and middle - span[0] > 10 * 86400:  # at a midnight
            middle -= (middle + (rows.utc_offset or 0)) % 86400
        text = rows.time_text(middle).removesuffix(" 00:00")
    time = span_of(text, rows)[0]
    refuse_within_bin(rows, time, text)
    if not span[0] < time <= span[1]:
        raise UserError(
            f"{option('split').capitalize()} leaves one period empty: the rows run from "
            f"{rows.time_text(span[0])} to {rows.time_text(span[1])}."
        )
    return text, time


def _candidates(
    shapes: Shapes, changes: EdgeChanges, seed: int, progress: Progress
) -> Iterator[Candidate]:
    """Naming one costs what it would cost someone who knows all edges, but not their periods."""
    graph = shapes.graph
    guesses = changes.star_guesses(graph.edges, graph.node_count)
    for hub in np.argsort(-guesses, kind="stable")[:MOST_CANDIDATES]:
        if graph.degrees[hub] > 1:
            parts = [np.array([hub]), graph.neighbours(hub)]
            yield Candidate(Kind.STAR, parts, np.log2(graph.node_count))
    for edges, report in zip((None, *changes.moved), steps(progress, 3), strict=True):
        # Its nodes keep their numbers, which are their ids' order.
        part = graph if edges is None else graph_of_pairs(graph.edges[edges], graph.node_count)
        items = vog.summarize(part, VogOptions(seed=seed), report).items
        for item in np.flatnonzero(items.kinds != Kind.STAR)[:MOST_CANDIDATES].tolist():
            kind, parts = items.kind(item), items.parts(item)
            bits = np.log2(len(items)) if edges is None else _naming_bits(graph, kind, parts)
            yield Candidate(kind, parts, bits + 2)


def _naming_bits(graph: Graph, kind: Kind, parts: list[np.ndarray]) -> float:
    """One of its edges; then a chain's turns, or each part among the nodes that would fit it."""
    bits = np.log2(graph.edge_count)
    if kind == Kind.CHAIN:
        return bits + np.log2(graph.degrees[parts[0][1:-1]]).sum()
    for part, across in zip(parts, parts[::-1], strict=True):
        nodes, links = np.unique(graph.adjacency[across].indices, return_counts=True)
        fitting = np.union1d(nodes[links >= len(across) / 3], part)
        bits += subset(len(fitting), len(part)) + np.log2(len(part))
    return bits


def _choose(
    shapes: Shapes, changes: EdgeChanges, candidates: list[Candidate]
) -> list[tuple[float, Candidate]]:
    """The best first. An edge counts for one change only, and none mostly repeats earlier ones."""
    is_free, has_moved = np.ones(shapes.graph.edge_count, bool), np.logical_or(*changes.moved)

    def worth(candidate: Candidate) -> float:
        edges = shapes.edges(candidate.kind, candidate.parts)
        if 2 * is_free[edges[has_moved[edges]]].sum() <= has_moved[edges].sum():
            return 0.0
        edges = edges[is_free[edges]]
        bits = changes.bits(edges)
        # Or it is the edges of those who joined and left that changed, once they are named.
        ends, size = shapes.graph.edges[edges], sum(map(len, candidate.parts))
        movers = np.setxor1d(ends[changes.before[edges] > 0], ends[changes.after[edges] > 0])
        if len(movers):
            own = edges[np.isin(ends, movers).any(1)]
            bits = max(bits, changes.bits(own) - subset(size, len(movers)) - np.log2(size))
        return float(bits - candidate.naming_bits)

    queue = [(-bits, at) for at, one in enumerate(candidates) if (bits := worth(one)) > 0]
    heapq.heapify(queue)
    chosen: list[tuple[float, Candidate]] = []
    while queue and len(chosen) < MOST_CHANGES:
        promised, at = heapq.heappop(queue)
        bits, candidate = worth(candidates[at]), candidates[at]
        if bits >= -promised:
            chosen.append((bits, candidate))
            is_free[shapes.edges(candidate.kind, candidate.parts)] = False
        elif bits > 0:
            heapq.heappush(queue, (-bits, at))
    return sorted(chosen, key=lambda one: -one[0])
