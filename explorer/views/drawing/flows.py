"""What the rows add to a picture's links: arrows, widths, signs, relations, and a selection."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import scipy.sparse as sp

from explorer.graph.index import ascending, is_among, places_in
from explorer.graph.links import Links
from explorer.graph.nearby import link_lists
from explorer.phrases import amount, counted, shorten
from explorer.summaries.base import Summary
from explorer.summaries.item_rows import rows_of
from explorer.views import meaning
from explorer.views.drawing.links import line_widths
from explorer.views.drawing.scene import Glyph, Link, Scene
from explorer.views.selection import item_id, link_id, node_id

BUNDLES = ("edge", "crossing", "superedge")
"""The styles of link that stand for edges, and for nothing more."""
MOST_LINKS = 500_000
"""Beyond so many of the graph's links among the glyphs, only single edges are added up."""
ONE_WAY = 0.9
MOST_NAMES = 16


@dataclass
class _Sum:
    weight: float = 0.0
    types: Counter[int] = field(default_factory=Counter)
    """The number of links of each type."""


def selectable(scene: Scene, summary: Summary) -> Scene:
    if meaning.telling_rows(summary.graph) is None:
        return scene
    ends = {glyph.id: _selection(glyph) for glyph in scene.glyphs}

    def linked(link: Link) -> Link:
        first, second = ends[link.source], ends[link.target]
        is_real = first and second and first != second and link.style not in ("route", "example")
        return replace(link, selection=link_id(first, second)) if is_real else link

    return replace(scene, links=[*map(linked, scene.links)])


def with_flows(scene: Scene, summary: Summary) -> Scene:
    """An edge becomes an arrow each way that it runs, as wide as its total. A bundle of edges
    keeps its width, and gets an arrow if nearly all of them run one way."""
    graph = summary.graph
    chosen = [link for link in scene.links if link.style in BUNDLES]
    if meaning.telling_rows(graph) is None or not chosen:
        return scene
    ids = {end for link in chosen for end in (link.source, link.target)}
    glyphs = {glyph.id: glyph for glyph in scene.glyphs if glyph.id in ids and _selection(glyph)}
    sums, directed = _scene_sums(summary, list(glyphs.values())), meaning.has_direction(graph)
    links = [link for link in scene.links if link.style not in BUNDLES]
    drawn: list[tuple[Link, _Sum, bool]] = []
    for link in {frozenset((link.source, link.target)): link for link in chosen}.values():
        ways = [(link.source, link.target), (link.target, link.source)]
        if not (ways := [way for way in ways if way in sums]):
            links.append(link)
            continue
        is_edge = all(glyphs[end].node is not None for end in ways[0])
        if is_edge and directed:
            drawn += [
                (replace(link, source=s, target=t, arrow=True), sums[s, t], True) for s, t in ways
            ]
            continue
        both = _Sum(
            sum(sums[way].weight for way in ways), sum((sums[w].types for w in ways), Counter())
        )
        if rows_of(graph).mirrored and graph.direction != "undirected":
            both.weight /= 2
        source, target = max(ways, key=lambda way: sums[way].types.total())
        if directed and sums[source, target].types.total() >= ONE_WAY * both.types.total():
            link = replace(link, source=source, target=target, arrow=True)
        drawn.append((link, both, is_edge))
    links += _described(summary, glyphs, drawn)
    key = {}
    if any(link.arrow for link, _, _ in drawn):
        key["arrow"] = "Direction"
    if graph.links.weight is not None and any(is_edge for _, _, is_edge in drawn):
        key["width"] = f"Wider edge: larger total {meaning.weight_name(rows_of(graph))}"
    return replace(scene, links=links, link_key=key)


def _selection(glyph: Glyph) -> str:
    if glyph.node is not None:
        return node_id(glyph.node)
    return item_id(glyph.item) if glyph.item is not None and glyph.id == item_id(glyph.item) else ""


def _scene_sums(summary: Summary, glyphs: list[Glyph]) -> dict[tuple[str, str], _Sum]:
    """Inside an opened episode, the same pairs' rows from other times do not count."""
    if not summary.chooses_rows:
        return _sums(summary, glyphs, summary.graph.links)
    rows = rows_of(summary.graph)
    sums: dict[tuple[str, str], _Sum] = {}
    every = Links(rows.source, rows.target, rows.weight, rows.type, rows.type_names)
    for item in {g.item for g in glyphs if g.node is not None and g.item is not None}:
        own = every.take(summary.entries(item))
        own = replace(own, weight=None if own.weight is None else np.nan_to_num(own.weight))
        sums |= _sums(summary, [g for g in glyphs if g.item == item and g.node is not None], own)
    return sums


def _sums(summary: Summary, glyphs: list[Glyph], links: Links) -> dict[tuple[str, str], _Sum]:
    """Of the links from each glyph to each other, as they are written."""
    if not glyphs:
        return {}
    graph = summary.graph
    sets = [
        meaning.glyph_nodes(summary.items, g.item or 0) if g.node is None else np.array([g.node])
        for g in glyphs
    ]
    nodes = np.concatenate(sets)
    if links is graph.links:
        near = link_lists(graph).places_between(nodes, nodes)
    else:
        near = np.flatnonzero(is_among(links.source, nodes) & is_among(links.target, nodes))
    if len(near) > MOST_LINKS and any(glyph.node is None for glyph in glyphs):
        return _sums(summary, [glyph for glyph in glyphs if glyph.node is not None], links)
    owners = np.repeat(np.arange(len(glyphs)), [len(own) for own in sets])
    distinct = ascending(nodes)
    members, sources, targets = (
        places_in(distinct, e) for e in (nodes, links.source[near], links.target[near])
    )
    holders = sp.csr_array((np.ones(len(nodes)), (members, owners)), (len(distinct), len(glyphs)))
    leaving, arriving = holders[sources].T.tocsr(), holders[targets].tocoo()
    kinds = max(len(links.type_names), 1)
    column = arriving.col.astype(np.int64) * kinds
    column += 0 if links.type is None else links.type[near][arriving.row]
    # One product gives both: the count is the real part, and the weight the imaginary.
    values = 1 + 1j * (np.zeros(len(near)) if links.weight is None else links.weight[near])
    shape = len(near), len(glyphs) * kinds
    found = (leaving @ sp.csr_array((values[arriving.row], (arriving.row, column)), shape)).tocoo()
    sums: dict[tuple[str, str], _Sum] = defaultdict(_Sum)
    for i, j, value in zip(
        found.row.tolist(), found.col.tolist(), found.data.tolist(), strict=True
    ):
        own = sums[glyphs[i].id, glyphs[j // kinds].id]
        own.weight += value.imag
        own.types[j % kinds] += round(value.real)
    return sums


def _described(
    summary: Summary, glyphs: dict[str, Glyph], drawn: list[tuple[Link, _Sum, bool]]
) -> list[Link]:
    graph, names = summary.graph, summary.graph.links.type_names
    sizes = np.array([abs(own.weight) * is_edge for _, own, is_edge in drawn])
    widths = line_widths(sizes, 4 if len(drawn) < 150 else 2)
    links, named = [], Counter[str]()
    for (link, own, is_edge), width in zip(drawn, widths, strict=True):
        lines = [link.tooltip]
        if is_edge:
            ends = graph.names_of([glyphs[end].node or 0 for end in (link.source, link.target)])
            lines = [(" → " if link.arrow else " – ").join(shorten(end, 40) for end in ends)]
        if graph.links.weight is not None:
            lines.append(f"Total {meaning.weight_name(rows_of(graph))}: {amount(own.weight)}")
            link = replace(link, width=width) if is_edge else link
            if meaning.has_signs(graph) and (own.weight < 0 or (is_edge and own.weight > 0)):
                link = replace(link, style="negative" if own.weight < 0 else "positive")
        types = [shorten(names[t], 24) for t, _ in own.types.most_common() if names and names[t]]
        if types and len(names) > 1:
            lines.append(
                ", ".join(types[:5]) + f" and {counted(len(types) - 5, 'other')}" * (len(types) > 5)
            )
            label = types[0] + f" +{len(types) - 1}" * (len(types) > 1)
            # In a crowd, each relation is named on one link among the glyphs and one in each.
            group = f"{glyphs[link.source].item if is_edge else ''} {types[0]}"
            if len(drawn) <= MOST_NAMES or (not named[group] and named.total() < MOST_NAMES):
                named[group] += 1
                link = replace(link, label=label)
        links.append(replace(link, tooltip="\n".join(filter(None, lines))))
    return sorted(links, key=lambda link: bool(link.label))  # so that no line covers a name
