"""The picture of a partition: the groups that matter, and the superedges between them."""

from dataclasses import replace

import numpy as np

from explorer.answers import kept
from explorer.graph.index import least
from explorer.phrases import counted, percent, shorten
from explorer.summaries.supernodes import SupernodeSummary
from explorer.summaries.supernodes.partition import block_cells
from explorer.views.attributes import Palette
from explorer.views.drawing.glyphs import Framing, shown_of
from explorer.views.drawing.layout import arrange, place_labels, radii_by_area
from explorer.views.drawing.links import line_widths, strongest_pairs
from explorer.views.drawing.scene import Drawing, Glyph, Link, Scene
from explorer.views.drawing.styles import CATEGORY_COLOURS, OTHER_COLOUR
from explorer.views.group_names import GroupNames
from explorer.views.selection import item_id
from explorer.views.shapes.base import SummaryView
from explorer.views.shapes.supernodes.nearby import block_rows, correction_index

REST_ID = "rest"
QUIET_RADIUS = 26.0


def supernode_scene(view: SummaryView, summary: SupernodeSummary, framing: Framing) -> Scene:
    shown = with_partners(summary, framing, only_superedges=True)
    between = _between(summary, shown, only_superedges=True)
    sizes, is_quiet = summary.items.sizes[shown], _is_quiet(summary)[shown]
    most = min(46, 14 * np.sqrt(sizes[~is_quiet].max(initial=1)))
    radii = np.full(len(shown), QUIET_RADIUS)
    radii[~is_quiet] = radii_by_area(sizes[~is_quiet], least=5, most=most)
    glyphs = view.glyphs(shown, radii)
    key: list[tuple[str, str]] = []
    if summary.values:
        colours, key = kind_colours(summary, shown, view.colours_by(summary.values))
        # The colour tells the kind, and the label who.
        names = GroupNames(replace(summary, titles=()), {}).apart(shown.tolist())
        glyphs = [
            replace(glyph, colour=colour, label=name.label)
            for glyph, colour, name in zip(glyphs, colours, names, strict=True)
        ]
    for at in np.flatnonzero(is_quiet):
        label = f"{sizes[at]:,} nodes\nwith few links"
        glyphs[at] = replace(glyphs[at], style="remainder", label=label, shade=0.0, colour=None)
    links = _superedges(summary, between[np.isin(between[:, :2], shown).all(1)], framing.by_density)
    caption = (
        f"Showing {shown_of(len(shown), len(summary.items), summary.NOUN)}, which hold "
        f"{percent(sizes.sum() / summary.graph.node_count)} of the nodes, and "
        f"{shown_of(len(links), _count_between(summary), 'superedge')} between groups."
    )
    quiet = {glyphs[at].id for at in np.flatnonzero(is_quiet)}
    links = [
        replace(link, style="to_rest", width=1.0) if {link.source, link.target} & quiet else link
        for link in links
    ]
    rest, leads = rolled_up(summary, shown)
    caption += " Grey discs hold the rest, and are not to scale." * bool(rest or quiet)
    links += leads
    glyphs = place_labels(arrange(glyphs + rest, links, labelled=41, settled=view.settled(framing)))
    if framing.corrections:
        corrections, drawn = _corrections(summary, shown)
        total = len(summary.added) + len(summary.removed)
        links += corrections
        caption += f" Dashed: {shown_of(drawn, total, 'correction')}."
    return Scene(glyphs, links, caption, key)


def _between(summary: SupernodeSummary, groups: np.ndarray, only_superedges: bool) -> np.ndarray:
    """The blocks from these groups to any other."""
    rows = block_rows(summary, groups)
    blocks = summary.blocks[rows[summary.kept[rows]] if only_superedges else rows]
    return blocks[blocks[:, 0] != blocks[:, 1]]


@kept
def _count_between(summary: SupernodeSummary) -> int:
    return int(np.count_nonzero(summary.kept & (summary.blocks[:, 0] != summary.blocks[:, 1])))


@kept
def _is_quiet(summary: SupernodeSummary) -> np.ndarray:
    """The large, nearly empty groups, in which a method leaves what fits nowhere."""
    graph, sizes, found = summary.graph, summary.items.sizes, summary.partition
    is_large = (sizes >= max(graph.node_count / 5, 30)) & (sizes >= 4 * np.median(sizes))
    is_thin = found.volumes / sizes < 0.8 * graph.degrees.mean()
    # A hub's leaves are as many and as thinly linked, but a superedge says all about them.
    is_quiet = is_large & is_thin & (summary.columns["density"] < 0.02) & (not summary.values)
    rows = block_rows(summary, np.flatnonzero(is_quiet))
    blocks = summary.blocks[rows[summary.kept[rows]]]
    is_quiet[blocks[2 * blocks[:, 2] >= block_cells(blocks, sizes), :2]] = False
    return is_quiet


def rolled_up(summary: SupernodeSummary, shown: np.ndarray) -> Drawing:
    """One glyph for all the groups that are not shown, linked to those that lead there most."""
    is_left = np.ones(len(summary.items), bool)
    is_left[shown] = False
    if not is_left.any():
        return [], []
    nodes = summary.graph.node_count - summary.items.sizes[shown].sum()
    blocks = summary.blocks[block_rows(summary, shown)]
    ends_left = is_left[blocks[:, :2]]
    crossing = ends_left[:, 0] != ends_left[:, 1]
    edges = np.bincount(blocks[:, :2][crossing][~ends_left[crossing]], blocks[crossing, 2])
    groups = counted(is_left.sum(), f"more {summary.NOUN}")
    tooltip = (
        f"{groups}, further down the list\n{counted(nodes, 'node')} "
        f"({percent(nodes / summary.graph.node_count)}), with "
        f"{counted(summary.graph.edge_count - blocks[:, 2].sum(), 'edge')} among them and "
        f"{edges.sum():,.0f} to the groups shown"
    )
    radius = min(QUIET_RADIUS, 6 + 3 * np.sqrt(nodes))
    rest = Glyph(
        REST_ID, "remainder", radius, f"{counted(nodes, 'node')} in\n{groups}", tooltip, shade=0.0
    )
    return [rest], [
        Link(
            item_id(p),
            REST_ID,
            "to_rest",
            1.0,
            f"#{p + 1} and the rest\n{counted(edges[p], 'edge')}",
        )
        for p in least(-edges, 5).tolist()
        if edges[p]
    ]


def with_partners(
    summary: SupernodeSummary, framing: Framing, only_superedges: bool = False
) -> np.ndarray:
    """The best groups, each followed by its strongest partner: twins mean little without a hub."""
    count = len(summary.items)
    if count <= 1.5 * framing.count:  # not worth leaving a few out
        visible = np.setdiff1d(np.arange(count), framing.hidden)
        return np.union1d(visible, framing.wanted).astype(int)
    leaders = framing.choose(np.arange(count))
    ranked = []
    for leader in leaders:
        own = _between(summary, np.array([leader]), only_superedges)
        ranked += [leader, *(own[own[:, 2].argmax(), :2] if len(own) else [])]
    return framing.choose(np.array(list(dict.fromkeys(ranked)), np.int64))


def kind_colours(
    summary: SupernodeSummary, shown: np.ndarray, palette: Palette
) -> tuple[list[str], list[tuple[str, str]]]:
    """By kind. Ranges of numbers have no palette, and go by name to survive a split."""
    kinds = [summary.kind_title(item) for item in shown.tolist()]
    largest = list(dict.fromkeys(kinds))[: len(CATEGORY_COLOURS)]
    colour = dict(zip(sorted(largest), CATEGORY_COLOURS, strict=False))
    if palette:
        values = [tuple(own[item] for own in summary.values.values()) for item in shown.tolist()]
        colour = {kind: palette[v] for kind, v in zip(kinds, values, strict=True) if v in palette}
    key = [(own, shorten(name, 30)) for name, own in colour.items()]
    key += [(OTHER_COLOUR, "other kinds")] * (len(set(kinds)) > len(colour))
    return [colour.get(kind, OTHER_COLOUR) for kind in kinds], key


def _superedges(summary: SupernodeSummary, blocks: np.ndarray, by_density: bool) -> list[Link]:
    density = blocks[:, 2] / summary.items.sizes[blocks[:, :2]].prod(1)
    if len(blocks) > 60:
        best = strongest_pairs(blocks[:, :2], blocks[:, 2] * density, 3)
        blocks, density = blocks[best], density[best]
    widths = line_widths(density if by_density else blocks[:, 2])
    links = []
    for (p, q, edges), share, width in zip(blocks.tolist(), density, widths, strict=True):
        tooltip = f"#{p + 1} and #{q + 1}\n{counted(edges, 'edge')}, {percent(share)} dense"
        links.append(Link(item_id(p), item_id(q), "superedge", width, tooltip))
    return links


def _corrections(summary: SupernodeSummary, shown: np.ndarray) -> tuple[list[Link], int]:
    """The corrections between groups on the canvas, bundled, and how many those are."""
    links, drawn = [], 0
    sorts = ("added", "add", summary.added), ("removed", "remove", summary.removed)
    for (style, verb, every), index in zip(sorts, correction_index(summary), strict=True):
        edges = every[np.sort(index.at(shown))]
        groups = np.sort(summary.group[edges], axis=1)
        inside = np.flatnonzero(np.isin(groups, shown).all(1) & (groups[:, 0] != groups[:, 1]))
        pairs, first, counts = np.unique(
            groups[inside], axis=0, return_index=True, return_counts=True
        )
        for at in np.argsort(-counts, kind="stable")[:150]:
            example = " – ".join(summary.graph.names_of(edges[inside[first[at]]]))
            tooltip = f"{counted(counts[at], 'edge')} to {verb}\nsuch as {example}"
            links.append(Link(item_id(pairs[at, 0]), item_id(pairs[at, 1]), style, 1.2, tooltip))
            drawn += int(counts[at])
    return links, drawn
