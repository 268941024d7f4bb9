"""Patterns that read as a schema: each in a circle, with its labels, arrows and relations."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from markupsafe import Markup

from explorer.phrases import counted, percent, shorten
from explorer.summaries.schemas import SchemaSummary, node_names
from explorer.views import naming
from explorer.views.drawing.glyphs import Framing, item_glyph, shown_of
from explorer.views.drawing.layout import place_labels
from explorer.views.drawing.members import opened_glyph
from explorer.views.drawing.scene import Drawing, Glyph, Link, Scene
from explorer.views.drawing.styles import CATEGORY_COLOURS
from explorer.views.html import render
from explorer.views.shapes.overlapping import OverlapView

RADIUS = 110.0
NAMED = 3


class View(OverlapView):
    summary: SchemaSummary
    OWN_ORDER = "The patterns that say most: large ones that match much of the graph."

    def coverage(self, shown: np.ndarray) -> str:
        nodes = np.unique(self.summary.items.take(shown).members)
        return f"{percent(len(nodes) / self.graph.node_count)} of the nodes"

    def draw(self, framing: Framing) -> Scene:
        """The circles alone, by rank. `with_opened` draws in them."""
        summary = self.summary
        shown, glyphs = framing.choose(np.arange(len(summary.items))), []
        across = math.ceil(math.sqrt(len(shown)))
        for at, item in enumerate(shown.tolist()):
            row, column = divmod(at, across)
            label = f"#{item + 1} matches {percent(summary.columns['support'][item])}"
            spot = RADIUS * complex(2.06 * column, 2.3 * row)
            glyphs.append(item_glyph(summary, item, RADIUS).but(label=label).at(spot))
        caption = (
            f"Showing {shown_of(len(shown), len(summary.items), summary.NOUN)} "
            f"({self.coverage(shown)}). Open one to see the nodes that match."
        )
        key = [(colour, shorten(label)) for label, colour in self.colours.items()]
        return Scene(place_labels(glyphs), [], caption, key * (len(key) > 1))

    def with_opened(self, scene: Scene, items: Collection[int]) -> Scene:
        circles, glyphs, links = [], [], []
        for circle in scene.glyphs:
            draw = self._members if circle.item in items else self._diagram
            (circle, *inside), own = draw(circle)
            circles.append(circle)
            glyphs += inside
            links += own
        return replace(scene, glyphs=place_labels(circles + glyphs), links=links)

    def contents(self, glyph: Glyph, on_canvas: dict[int, str]) -> Drawing:
        return self._diagram(glyph)

    def _members(self, circle: Glyph) -> Drawing:
        return opened_glyph(self.summary, circle, {})

    def _diagram(self, circle: Glyph) -> Drawing:
        """A link passes through a dot that bears its type, so that parallel ones stay apart."""
        summary, item, centre = self.summary, circle.item or 0, complex(circle.x, circle.y)
        names, rows = self._names(item), summary.pattern_links[item]
        outward = -np.exp(2j * np.pi * np.arange(len(names)) / len(names))
        spots = outward * (0.0 if len(names) == 1 else 0.68)
        nodes, dots, links = [], [], []
        for at, (name, found) in enumerate(zip(names, summary.matches(item), strict=True)):
            tooltip = f"{name}\n{naming.listing(self.graph, found)}"
            own = f"{circle.id}-part-{at}", "role", 0.08 * circle.radius, shorten(name), tooltip
            glyph = Glyph(*own, item=item, colour=self.colours.get(summary.node_labels[item][at]))
            if spots[at].imag < -0.1:  # below it, the label would hide an arrow's head
                glyph = replace(glyph, label_side="right")
            nodes.append(glyph.at(centre + circle.radius * spots[at]))
        ways, types = _ways(spots, rows), (*self.graph.links.type_names, "")
        is_directed = self.graph.direction != "undirected"
        for at, ((a, b, type_, count), way) in enumerate(zip(rows, ways, strict=True)):
            tooltip, ids = f"{types[type_]}\n{counted(count, 'link')}".strip(), [nodes[a].id]
            for turn, spot in enumerate(way):
                ids.append(f"{circle.id}-link-{at}-{turn}")
                label = "" if turn else shorten(types[type_])
                radius = circle.radius * (0.055 if label else 0.02)
                dot = Glyph(ids[-1], "link_type", radius, label, tooltip, item=item)
                dots.append(dot.at(centre + circle.radius * spot))
            links += [Link(*ends, "step", 1.4, tooltip) for ends in pairwise(ids)]
            links.append(Link(ids[-1], nodes[b].id, "step", 1.4, tooltip, is_directed))
        return [replace(circle, opened=True), *dots, *nodes], links

    def _names(self, item: int) -> list[str]:
        summary = self.summary
        return node_names(summary.node_labels[item], summary.options.get("label_by") != "none")

    @cached_property
    def colours(self) -> dict[str, str]:
        labels = dict.fromkeys(chain(*self.summary.node_labels))
        if palette := self.colours_by(self.built_from()):
            return {value: colour for (value,), colour in palette.items() if value in labels}
        return dict(zip(labels, CATEGORY_COLOURS, strict=False))

    def built_from(self) -> Collection[str]:
        return [self.summary.options.get("label_by", "")]

    def sentence(self, item: int) -> str:
        nodes, support, _ = self.row(item)
        links = sum(row[3] for row in self.summary.pattern_links[item])
        return (
            f"It matches {counted(nodes, 'node')} and {counted(links, 'link')}, which is "
            f"{percent(support)} of the graph."
        )

    def details(self, item: int) -> Markup:
        """Those that match fewest of its other nodes come first, since they tell most."""
        found, rows = self.summary.matches(item), []
        roles = np.bincount(np.concatenate(found))
        for name, nodes in zip(self._names(item), found, strict=True):
            best = nodes[np.lexsort((-self.graph.degrees[nodes], roles[nodes]))[:NAMED]]
            more = f" and {len(nodes) - NAMED:,} more" * (len(nodes) > NAMED)
            rows.append((name, ", ".join(self.graph.names_of(best)) + more))
        return render("table", header=("In the pattern", "Matched by"), rows=rows)


def _ways(spots: np.ndarray, links: list[list[int]]) -> list[list[complex]]:
    """The points that each link passes through: one, or two for a loop."""
    between, ways = defaultdict(list), {}
    for at, (a, b, *_) in enumerate(links):
        between[min(a, b), max(a, b)].append(at)
    for (a, b), own in between.items():
        for turn, at in enumerate(own):
            if a != b:
                along = spots[b] - spots[a]
                aside = 0.34j * (turn - (len(own) - 1) / 2) * along / abs(along)
                ways[at] = [spots[a] + along / 2 + aside]
                continue
            reach, angle = 0.62, 2 * np.pi * turn / len(own) - np.pi / 2 + 0.3
            if len(spots) > 1:  # along the rim, clear of the links, and to each side in turn
                lean = (-1) ** (turn + (spots[a].imag < -0.1))
                reach, angle = 0.58, np.angle(spots[a]) + lean * (1.8 + 0.5 * (turn // 2))
            ways[at] = [spots[a] + reach * np.exp(1j * (angle + side)) for side in (0.15, -0.15)]
            ways[at].sort(key=lambda spot: -abs(spot.real))  # the name goes where there is room
    return [ways[at] for at in range(len(links))]
