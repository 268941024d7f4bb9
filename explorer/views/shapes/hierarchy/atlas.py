"""The map through a window: as much detail as there is room for, and names for one scale."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from explorer.graph.nearby import neighbour_lists
from explorer.phrases import counted, percent, shorten
from explorer.summaries.hierarchy import HierarchySummary
from explorer.views import naming
from explorer.views.drawing.glyphs import node_glyphs, shown_of, told_apart
from explorer.views.drawing.hairball import edges_among
from explorer.views.drawing.layout import labelled_at
from explorer.views.drawing.links import line_widths, strongest_pairs
from explorer.views.drawing.scene import WHOLE, Finding, Glyph, Link, Scene, Window
from explorer.views.drawing.styles import CATEGORY_COLOURS, OTHER_COLOUR
from explorer.views.group_names import GroupNames, Name
from explorer.views.selection import item_id, node_id
from explorer.views.shapes.hierarchy.findings import placed_findings
from explorer.views.shapes.hierarchy.places import Circle, Places

# Radii on screen. A group shows what is in it from OPENS on. From ENTERED on, its parts have the
# names and the links in its place.
OPENS, ENTERED, FILLS, NAMED = 48.0, 150.0, 250.0, 9.0
MOST_GROUPS, MOST_NODES, MOST_EDGES, MOST_LINKS, MOST_NEIGHBOURS = 350, 220, 400, 120, 60
LEAST_NODES, MOST_LEAVING, MOST_LABELS, AREA_PER_NODE = 12, 100, 70, 400.0
MOST_IN_OPEN_REGION = 1000
"""A region without parts shows its nodes at once, unless it has more than this."""


class Atlas:
    def __init__(self, summary: HierarchySummary, names: GroupNames) -> None:
        self.summary, self.places, self._namer = summary, Places(summary), names
        self._names: dict[int, Name] = {}
        self._glyphs: dict[int, Glyph] = {}
        self._leaves = set(summary.leaf.tolist())

    def name(self, item: int) -> Name:
        """It is the same at every zoom, and not that of a sibling or of a group around it."""
        if item not in self._names:
            summary = self.summary
            taken = [self.name(holder).text for holder in summary.trail(item)[:-1]]
            family = summary.parts_of(summary.above[item]).tolist()
            for own, name in zip(family, self._namer.apart(family, taken), strict=True):
                if len(summary.items) == 1:
                    name = Name("One group", "")
                elif not summary.volumes[own]:
                    name = Name("No edges", f" ({summary.items.sizes[own]:,})")
                self._names[own] = name
        return self._names[item]

    def window_on(
        self, item: int | None = None, node: int | None = None, inside: bool = True
    ) -> Window:
        """From which a node is seen in its group; or an item, from inside or among its siblings."""
        if node is not None:
            home = self.places.home(node)
            reach = 9 * self.places.spacing(home)
            if reach < self.places.circle(home).radius:
                return Window.around(self.places.spot(node), reach)
            item = home
        elif item is not None and not inside:
            item = int(self.summary.above[item])
        if item is None or item < 0:
            return WHOLE
        centre, radius = self.places.circle(item)
        return Window.around(centre, 1.15 * radius)

    def scene(
        self, window: Window, node: int | None = None, findings: Sequence[Finding] = ()
    ) -> Scene:
        """`node` is drawn with its edges, wherever they lead."""
        summary = self.summary
        opened, closed = self._in_detail(window)
        entered = {-1}
        for item in sorted(opened):
            if summary.above[item] in entered and self._is_entered(item, window):
                entered.add(item)
        drawn = sorted([*opened, *closed])
        foremost = [i for i in drawn if summary.above[i] in entered]
        leaves = [i for i in opened if i in self._leaves]
        front = [i for i in foremost if i not in entered or i in leaves]
        dots, edges = self._nodes(window, leaves, entered, node)
        ties, tie_count = self._ties(np.array(front, int), window)
        groups = [self._group(i, i in opened, i in front and i not in entered) for i in drawn]
        marks, leads = placed_findings(self, findings, front, window)
        named = [g for g in groups if g.label_side == "centre" and g.radius * window.zoom >= NAMED]
        named.sort(key=lambda glyph: -glyph.radius)
        near = [g for g in dots if g.item in entered or g.keeps_label]
        near = [g for g in near if window.meets(complex(g.x, g.y), 0)]
        glyphs = told_apart([*groups, *dots, *marks], summary.graph)
        first, pins = [g for g in near if g.keeps_label], [g for g in marks if g.pinned]
        glyphs = labelled_at(
            glyphs, [g.id for g in (*first, *pins, *named, *marks, *near[:MOST_LABELS])], window
        )
        here = [i for i in sorted(entered - {-1}) if _holds(self.places.circle(i), window)]
        trail = [(self.name(i).text, self.window_on(i)) for i in here]
        caption = self._caption(here, len(dots), len(edges), len(ties), tie_count)
        links = [*ties, *edges, *leads]
        trail = [("Whole graph", WHOLE), *trail]
        return Scene(
            glyphs, links, caption, colour_note=self._colour_note, window=window, trail=trail
        )

    def _radius(self, item: int, window: Window) -> float:
        return self.places.circle(item).radius * window.zoom

    def _is_entered(self, item: int, window: Window) -> bool:
        """A large group is not entered together with the one around it."""
        as_part = self._radius(item, self.window_on(item, inside=False))
        return self._radius(item, window) >= min(max(ENTERED, 1.3 * as_part), FILLS)

    def _in_detail(self, window: Window) -> tuple[set[int], set[int]]:
        """The open groups and the closed ones. The largest in the window open first."""
        regions = self.places.parts(-1)
        opened, closed = set[int](), set(regions)
        waiting = sorted((-circle.radius, item) for item, circle in regions.items())
        while waiting:
            item = heapq.heappop(waiting)[1]
            circle, is_region = self.places.circle(item), item in regions
            radius, least = circle.radius * window.zoom, OPENS
            if item in self._leaves:  # a few of many nodes would pass for all
                whole = np.sqrt(self.summary.items.sizes[item] * AREA_PER_NODE / np.pi)
                least = min(max(whole, OPENS), ENTERED)
                is_region &= self.summary.items.sizes[item] <= MOST_IN_OPEN_REGION
            wanted = radius >= least or (is_region and window.zoom > 0.5)
            has_room = is_region or len(opened) + len(closed) < MOST_GROUPS
            if wanted and has_room and window.meets(*circle):
                closed.remove(item)
                opened.add(item)
                for part, own in self.places.parts(item).items():
                    closed.add(part)
                    heapq.heappush(waiting, (-own.radius, part))
        return opened, closed

    def _group(self, item: int, opened: bool, named: bool) -> Glyph:
        if item not in self._glyphs:
            summary, name = self.summary, self.name(item)
            centre, radius = self.places.circle(item)
            facts = counted(summary.items.sizes[item], "member")
            if summary.volumes[item]:
                facts += f" · {percent(summary.columns['inner_share'][item])} of links stay inside"
            tooltip = "\n".join(filter(None, [f"#{item + 1} {name.text}", facts, name.reason]))
            self._glyphs[item] = Glyph(
                item_id(item),
                "group",
                radius,
                name._replace(suffix="").label if name.reason else name.label,
                tooltip,
                centre.real,
                centre.imag,
                item=item,
                shade=0.35,
                colour=self._colour(item),
            )
        glyph = self._glyphs[item]
        return replace(glyph, opened=opened, label_side="centre" if named else "below")

    def _colour(self, item: int) -> str:
        return self._region_colours[self.summary.trail(item)[0]]

    @cached_property
    def _colour_note(self) -> str:
        colours = [colour for colour in self._region_colours if colour != OTHER_COLOUR]
        if len(colours) > len(set(colours)):
            return "One colour: closely linked regions"
        return "One colour: one region" * (len(colours) > 1)

    @cached_property
    def _region_colours(self) -> list[str]:
        """Closely linked regions share a colour: the closest join, until the colours suffice."""
        summary, count = self.summary, len(self.places.parts(-1))
        linked = np.flatnonzero(summary.volumes[:count])
        edges, families = self.places.edges(linked), np.eye(len(linked))
        while len(families) > len(CATEGORY_COLOURS):
            between = families @ edges @ families.T
            volumes = between.sum(1)
            closeness = (between + 1e-9) / np.outer(volumes, volumes) ** 1.1
            p, q = np.unravel_index(np.triu(closeness, 1).argmax(), closeness.shape)
            families[p] += families[q]
            families = np.delete(families, q, 0)
        colours = [OTHER_COLOUR] * count
        for family, region in np.argwhere(families).tolist():
            colours[linked[region]] = CATEGORY_COLOURS[family]
        return colours

    def _ties(self, front: np.ndarray, window: Window) -> tuple[list[Link], int]:
        """The strongest links of the groups in the window, and how many they have."""
        ties = self.places.ties(front)
        is_seen = np.array([window.meets(*self.places.circle(item)) for item in front], bool)
        ties = ties.take(is_seen[ties.pairs].any(1))
        count, ties = len(ties.pairs), ties.take(strongest_pairs(ties.pairs, ties.strength, 3))
        ties = ties.take(np.argsort(-ties.strength, kind="stable")[:MOST_LINKS])
        links, widths = [], line_widths(ties.edges, 7)
        for (p, q), edges, expected, width in zip(
            front[ties.pairs], *ties[1:], widths, strict=True
        ):
            tooltip = (
                f"{self.name(p).text} and {self.name(q).text}\n{counted(edges, 'edge')}, "
                f"{edges / expected:,.1f} times what their degrees predict"
            )
            links.append(Link(item_id(p), item_id(q), "excess", width, tooltip))
        return links, count

    def _nodes(
        self, window: Window, leaves: list[int], entered: set[int], focus: int | None
    ) -> tuple[list[Glyph], list[Link]]:
        """The best-linked nodes of the open groups in the window, and their real edges."""
        summary, graph, spots = self.summary, self.summary.graph, dict[int, complex]()
        rooms = np.array([np.pi * min(self._radius(i, window), 330) ** 2 for i in leaves])
        rooms *= [1 if window.meets(self.places.circle(i).centre, 0) else 0.2 for i in leaves]
        rooms *= min(1 / AREA_PER_NODE, MOST_NODES / max(rooms.sum(), 1))
        for item, room in zip(leaves, rooms, strict=True):
            nodes, own = self.places.members(item)
            seen = np.flatnonzero(window.meets(own, 0))[: max(int(room), LEAST_NODES)]
            spots.update(zip(nodes[seen].tolist(), own[seen].tolist(), strict=True))
        inside = np.array([v for v in spots if self.places.home(v) in entered], int)
        # An entered group may have no edge within it, so the nodes that it leads to come too.
        reached = neighbour_lists(graph).at(inside if focus is None else np.array([focus]))
        others, times = np.unique(reached, return_counts=True)
        is_new = ~np.isin(others, list(spots)) & (
            (focus is not None) | ~np.isin(summary.leaf[summary.group[others]], list(entered))
        )
        others = others[is_new][np.lexsort((-graph.degrees[others[is_new]], -times[is_new]))]
        wanted = others[: MOST_NEIGHBOURS // (1 + (focus is None))].tolist()
        for node in wanted + ([] if focus is None else [focus]):
            spots[node] = self._spot(node, window)

        nodes = naming.best_known(graph, np.array(list(spots), int), len(spots))
        homes = summary.leaf[summary.group[nodes]]
        pairs, is_entered = edges_among(graph, nodes), np.isin(homes, list(entered))
        is_inner, is_focus = (
            homes[pairs[:, 0]] == homes[pairs[:, 1]],
            (nodes == focus)[pairs].any(1),
        )
        rank = 4 * is_focus + is_entered[pairs].sum(1) + is_inner
        is_near = window.meets(np.array([spots[node] for node in nodes.tolist()], complex), 0)
        is_local = is_inner | is_focus | (is_near[pairs].all(1) & (rank > 0))
        # Edges that leave the window say little, and least beside those of a chosen node.
        count = min(is_local.sum() + MOST_LEAVING * (focus is None), (rank > 0).sum(), MOST_EDGES)
        # A node's only edge comes first, or the node would seem to have none.
        scarcity = 0.9 / graph.degrees[nodes][pairs].min(1, initial=graph.node_count)
        rank = rank + 4 * is_local + scarcity
        pairs = pairs[np.argsort(-rank)[:count]]
        spacing = np.array([self.places.spacing(home) for home in homes.tolist()]) * window.zoom
        fame = np.sqrt(graph.degrees[nodes] / graph.degrees[nodes].max(initial=1))
        radii = np.clip(0.2 * spacing, 2.0, 6.5) * (0.75 + 0.6 * fame) / window.zoom
        dots = [
            replace(
                dot,
                x=spots[node].real,
                y=spots[node].imag,
                item=home,
                colour=self._colour(home),
                keeps_label=node == focus,
            )
            for dot, node, home in zip(
                node_glyphs(graph, nodes, radii), nodes.tolist(), homes.tolist(), strict=True
            )
        ]
        width = 1.0 if len(pairs) < 250 else 0.6
        return dots, [
            Link(node_id(u), node_id(v), "edge", width) for u, v in np.sort(nodes[pairs]).tolist()
        ]

    def _spot(self, node: int, window: Window) -> complex:
        """Out of sight on a large map, its group's middle will do. A node's neighbours lie in
        dozens of groups there, and arranging them all would take longer than a click may."""
        home = self.places.circle(self.places.home(node))
        is_far = len(self._leaves) > MOST_GROUPS and not window.meets(*home)
        return home.centre if is_far else self.places.spot(node)

    def _caption(self, here: list[int], dots: int, edges: int, links: int, ties: int) -> str:
        summary = self.summary
        if not here:
            regions, nodes = len(self.places.parts(-1)), summary.graph.node_count
            where = f"{counted(regions, 'region')} hold{'s' * (regions == 1)} "
            where += shown_of(nodes, nodes, "node")
        else:
            item, parts = here[-1], len(self.places.parts(here[-1]))
            where = (
                f"{shorten(self.name(item).text, 30)}: {counted(summary.items.sizes[item], 'node')}"
            )
            where += f" in {parts} groups" * bool(parts)
        drawn = [f"{shown_of(links, ties, 'link')}"] * bool(ties)
        drawn += [f"{counted(dots, 'node')} with {edges:,} of their edges"] * bool(dots)
        return f"{where}." + f" Drawn: {', and '.join(drawn)}." * bool(drawn)


def _holds(circle: Circle, window: Window) -> bool:
    return abs(circle.centre - window.centre) < circle.radius
