"""The evidence for a selected item or node."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from explorer.answers import kept_by_item
from explorer.graph import Graph
from explorer.graph.index import is_among, least
from explorer.graph.nearby import edges_into
from explorer.methods.registry import METHODS
from explorer.phrases import counted
from explorer.summaries.items import Items, Kind
from explorer.views import naming
from explorer.views.drawing import svg
from explorer.views.drawing.glyphs import node_glyphs
from explorer.views.drawing.hairball import are_linked, edges_among
from explorer.views.drawing.layout import place_labels
from explorer.views.drawing.scene import Link
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.html import render
from explorer.views.notes import Notebook
from explorer.views.reports import findings, ranking, trust
from explorer.views.reports.rows import row_evidence
from explorer.views.reports.rows.scopes import link_sides
from explorer.views.selection import ends_of, index_in, node_id
from explorer.views.shapes import SummaryView

MEMBER_ROWS = 100
BLOCK_SIDE = 40
LISTED = 12
MOST_HOLDERS, MOST_HOLDERS_IF_LARGE, LARGE_EDGES = 500, 100, 1_000_000
"""To name each of a hub's holders reads its members' edges, which are many in a large graph."""


class Block(NamedTuple):
    """An adjacency block: an SVG path of the cells of each sort, and their counts in the item."""

    side: int
    whole: bool
    paths: dict[str, str]
    counts: dict[str, int]


def item_evidence(
    view: SummaryView,
    notebook: Notebook,
    item: int,
    opened: bool = False,
    key: str = "",
    for_report: bool = False,
) -> Markup:
    """`key` tells the note's inputs from those of the same rank in another summary."""
    summary, nodes = view.summary, view.summary.items.nodes(item)
    others, shared = _overlapping(view, item)
    listed = np.flatnonzero(~np.isin(others, notebook.dismissed if for_report else ()))
    count, listed = len(listed), listed[least(-shared[listed], LISTED)]
    card = findings.card(view, notebook, item, pictured=False)
    return render(
        "item",
        card=card,
        meaning=GLYPH_STYLES[card.style].meaning,
        opened=opened,
        key=key,
        for_report=for_report,
        block=adjacency_block(view, item),
        size=0 if summary.IS_DETACHED else len(nodes),
        members=member_rows(view, item),
        returns=summary.inquiry.returns,
        attributes=list(view.graph.attributes),
        overlap_count=count,
        overlaps=[
            (row, counted(own, "shared node"))
            for row, own in zip(
                ranking.rows(view, notebook, others[listed]), shared[listed], strict=True
            )
        ],
        noun=summary.NOUN,
    )


@kept_by_item
def _overlapping(view: SummaryView, item: int) -> tuple[np.ndarray, np.ndarray]:
    """The other items that share nodes with it, and how many each does."""
    items = view.summary.items
    others, shared = np.unique(items.holding(items.nodes(item)), return_counts=True)
    return others[others != item], shared[others != item].astype(np.int32)


def member_rows(view: SummaryView, item: int, limit: int = MEMBER_ROWS) -> list[dict[str, Any]]:
    """The members, the core and the best linked first in each part; a chain's in their order."""
    graph, items = view.graph, view.summary.items
    titles, rows = naming.roles(view.summary, item), []
    every, returns = items.nodes(item), view.summary.inquiry.returns
    fringe = every[~view.summary.core_of(item)]
    counts = (
        returns.members[items.starts[item] : items.starts[item + 1]].tolist() if returns else []
    )
    came_back = dict(zip(every[: len(counts)].tolist(), counts, strict=True))
    likeness = view.summary.inquiry.likeness
    for part, role in zip(items.parts(item), titles, strict=True):
        count = max(limit // len(titles), limit - items.sizes[item] + len(part))
        in_order = items.kind(item) in (Kind.CHAIN, Kind.RELAY, Kind.LOOP)
        nodes = part[:count] if in_order else _core_first(graph, part, fringe, count)
        within = edges_into(graph, nodes, every)
        is_fringe = is_among(nodes, fringe).tolist()
        inside, outside = within.tolist(), (graph.degrees[nodes] - within).tolist()
        values = [column.take(nodes).to_pylist() for column in graph.attributes.values()]
        for i, (node, name) in enumerate(zip(nodes.tolist(), graph.names_of(nodes), strict=True)):
            links = {"inside": inside[i], "outside": outside[i]}
            cells = [_attribute_text(column[i]) for column in values]
            marks = [role] * (not len(fringe) or len(titles) > 1)
            marks += ["fringe" if is_fringe[i] else "core"] * bool(len(fringe))
            marks += ["known"] * bool(likeness and likeness.known[node])
            row = {"node": node, "name": name, "role": ", ".join(marks), "cells": cells, **links}
            rows.append(row | {"returns": came_back.get(node)})
    return rows


def _core_first(graph: Graph, nodes: np.ndarray, fringe: np.ndarray, count: int) -> np.ndarray:
    is_fringe = is_among(nodes, fringe)
    core = naming.best_known(graph, nodes[~is_fringe], count)
    return np.append(core, naming.best_known(graph, nodes[is_fringe], count - len(core)))


@kept_by_item
def adjacency_block(view: SummaryView, item: int) -> Block | None:
    claims, graph = view.summary.claims, view.graph
    if not view.claims_pairs(item):
        return None
    nodes, claimed = _claimed_cells(graph, claims.items, item)
    linked = are_linked(graph, nodes, nodes)
    sorts = {"edge": linked & claimed, "missing": claimed & ~linked, "extra": linked & ~claimed}
    paths = {sort: "".join(_squares(len(nodes))[cells]) for sort, cells in sorts.items()}
    every = claims.items.nodes(item)
    edges = round(claims.cells[item] * claims.density[item])
    extra = int(edges_into(graph, every, every).sum()) // 2 - edges
    counts = {"edge": edges, "missing": int(claims.cells[item]) - edges, "extra": extra}
    return Block(len(nodes), len(nodes) == len(every), paths, counts)


@cache
def _squares(side: int) -> np.ndarray:
    return np.array([[f"M{x} {y}h.9v.9h-.9z" for x in range(side)] for y in range(side)], object)


def node_evidence(view: SummaryView, notebook: Notebook, node: int, to: str = "") -> Markup:
    """`to` is what the user typed of another node, to see how the two are connected."""
    graph, summary = view.graph, view.summary
    others = view.search(to)[:1].tolist() if to.strip() else []
    places = summary.items.holders.at(np.array([node]))
    listed = places[: MOST_HOLDERS if graph.edge_count < LARGE_EDGES else MOST_HOLDERS_IF_LARGE]
    held = [
        (row, naming.roles(summary, row["item"])[part])
        for row, part in zip(
            ranking.rows(view, notebook, listed >> 1), (listed & 1).tolist(), strict=True
        )
    ]
    around = graph.neighbours(node)
    unexplained = around[~view.explains(np.column_stack([np.full_like(around, node), around]))]
    return render(
        "node",
        node=node,
        found=row_evidence(summary, node_id(node)),
        name=graph.names_of([node])[0],
        id=graph.ids_of([node])[0],
        attributes={t: _attribute_text(c[node].as_py()) for t, c in graph.attributes.items()},
        noun=summary.NOUN,
        methods=[m for m in METHODS.values() if "node" in m.options.model_fields],
        held=held,
        to=to,
        is_itself=others == [node],
        connection=others not in ([], [node]) and trust.connection(view, node, others[0]),
        held_count=len(places),
        degree=int(graph.degrees[node]),
        picture=_neighbourhood(graph, node, unexplained),
        neighbours=_named(graph, graph.neighbours(node)),
        unexplained=_named(graph, unexplained),
        unexplained_count=len(unexplained),
    )


def link_evidence(view: SummaryView, selection: str) -> Markup | None:
    """None unless a link of this summary is selected."""
    summary, graph, ends = view.summary, view.graph, []
    if not (sides := link_sides(summary, selection)) or not (
        found := row_evidence(summary, selection)
    ):
        return None
    for end, side in zip(ends_of(selection), sides, strict=True):
        item = index_in(end, "item", len(summary.items))
        title = side.title if item is None else naming.reference(summary, item)
        ends.append((end, title))
    ends = list(dict.fromkeys(ends))
    shared = np.intersect1d(sides[0].nodes, sides[1].nodes) if len(ends) == 2 else np.zeros(0, int)
    return render(
        "link",
        found=found,
        ends=ends,
        is_edge=all(end.startswith("node") for end, _ in ends),
        shared=_named(graph, shared),
        shared_count=len(shared),
    )


def _named(graph: Graph, nodes: np.ndarray) -> list[tuple[int, str]]:
    nodes = naming.best_known(graph, nodes, 5 * LISTED)
    return list(zip(nodes.tolist(), graph.names_of(nodes), strict=True))


def _attribute_text(value: str | float | None) -> str:
    return f"{value:.10g}" if isinstance(value, float) else value or ""


def _claimed_cells(graph: Graph, items: Items, item: int) -> tuple[np.ndarray, np.ndarray]:
    """The nodes to show, and which of their pairs the item says are linked."""
    parts = items.parts(item)
    if items.kind(item) == Kind.CHAIN:
        nodes = parts[0][:BLOCK_SIDE]
        return nodes, abs(np.subtract.outer(*[np.arange(len(nodes))] * 2)) == 1
    room = [max(BLOCK_SIDE // len(parts), BLOCK_SIDE - items.sizes[item] + len(p)) for p in parts]
    # Evenly through the ranks by degree: the best-linked alone would flatter the block.
    parts = [
        naming.best_known(graph, part, len(part))[:: -(-len(part) // count)]
        for part, count in zip(parts, room, strict=True)
    ]
    nodes = np.concatenate(parts)
    side = np.arange(len(nodes)) >= len(parts[0]) if len(parts) == 2 else np.arange(len(nodes))
    return nodes, np.not_equal.outer(side, side)


def _neighbourhood(graph: Graph, node: int, unexplained: np.ndarray) -> Markup:
    """The node among its best-linked neighbours. Edges that nothing explains are dashed."""
    nodes = np.append(node, naming.best_known(graph, graph.neighbours(node), 14))
    spots = 62 * np.exp(2j * np.pi * (np.arange(len(nodes)) / max(len(nodes) - 1, 1) + 0.03))
    spots[0] = 0
    glyphs = [
        replace(glyph, x=1.4 * z.real, y=z.imag, label_side="left" if z.real < 0 else "right")
        for glyph, z in zip(node_glyphs(graph, nodes, 4.0), spots, strict=True)
    ]
    glyphs[0] = replace(glyphs[0], radius=7, label="", colour=GLYPH_STYLES["clique"].colour)
    links = [
        Link(glyphs[i].id, glyphs[j].id, "edge", 0.6 if i else 1.4)
        if i or nodes[j] not in unexplained
        else Link(glyphs[i].id, glyphs[j].id, "removed", 1.4)
        for i, j in edges_among(graph, nodes).tolist()
    ]
    drawing = svg.drawing(place_labels(glyphs), links)
    return Markup(f'<svg class="neighbourhood" viewBox="-210 -76 420 152">{drawing}</svg>')
