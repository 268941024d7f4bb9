"""Episodes: VoG's glyphs with arrows, each with a sentence and a plot against what was expected."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from explorer.phrases import counted
from explorer.summaries.episodes import EpisodeSummary
from explorer.summaries.items import Kind
from explorer.views import naming
from explorer.views.drawing.members import COLUMN_LIMIT, RING_LIMIT, member_glyphs
from explorer.views.drawing.scene import Drawing, Glyph, Link
from explorer.views.shapes.episodes.story import Story
from explorer.views.shapes.overlapping import OverlapView

FEW_NODES = 12
_STYLES = {Kind.CLIQUE: "busy_clique", Kind.BIPARTITE: "lockstep"}


class View(OverlapView):
    summary: EpisodeSummary
    LEAST_RADIUS = 15.0  # a burst has two nodes, and may matter most
    TELLS_ROWS = True
    OWN_ORDER = "The rows that are most unusual for those nodes at that time."

    def style_of_kind(self, kind: Kind) -> str:
        return _STYLES.get(kind, kind.key)

    def coverage(self, shown: np.ndarray) -> str:
        held = np.concatenate([np.zeros(0, int), *map(self.summary.entries, shown.tolist())])
        return counted(int(np.count_nonzero(np.bincount(held))), "row")

    def qualifiers(self, item: int) -> list[str]:
        story = Story(self.summary, item)
        return [story.signature, *[story.first_day] * story.clock.has_units]

    def sentence(self, item: int) -> str:
        return Story(self.summary, item).sentence()

    def details(self, item: int) -> Markup:
        return Story(self.summary, item).plot(self.style(item))

    def claims_pairs(self, item: int) -> bool:
        return False

    def contents(self, glyph: Glyph, on_canvas: dict[int, str]) -> Drawing:
        """Its members, with an arrow for each pair that has rows in it."""
        graph, rows = self.graph, self.graph.rows
        assert glyph.item is not None and rows is not None
        nodes, spots = self._arrangement(glyph.item)
        radius = glyph.radius * min(0.07, 1.3 / len(nodes))
        members = member_glyphs(graph, glyph, nodes, glyph.radius * spots, radius)
        place = np.full(graph.node_count, -1)
        place[nodes] = np.arange(len(nodes))
        entries = self.summary.entries(glyph.item)
        ends = place[rows.source[entries]], place[rows.target[entries]]
        is_drawn = (np.minimum(*ends) >= 0) & (ends[0] != ends[1])
        keys, pair = np.unique((ends[0] * len(nodes) + ends[1])[is_drawn], return_inverse=True)
        links, has_arrows = [], graph.direction != "undirected"
        style = "step" if len(nodes) <= FEW_NODES else "edge"
        for key, count in zip(keys, rows.histogram(pair, entries[is_drawn]), strict=True):
            source, target = (members[end] for end in divmod(key, len(nodes)))
            ends_named = (" → " if has_arrows else " – ").join((source.label, target.label))
            tooltip = f"{ends_named}\n{counted(count, 'row')}"
            links.append(Link(source.id, target.id, style, tooltip=tooltip, arrow=has_arrows))
        others = self.summary.items.sizes[glyph.item] - len(nodes)
        label = f"and {others:,} more" if others else glyph.label
        return [replace(glyph, opened=True, label=label), *members], links

    def _arrangement(self, item: int) -> tuple[np.ndarray, np.ndarray]:
        """The members to draw, and their spots in the unit circle (as complex numbers)."""
        kind, parts = self.summary.items.kind(item), self.summary.items.parts(item)
        if kind in (Kind.BURST, Kind.BIPARTITE):
            parts = [naming.best_known(self.graph, part, COLUMN_LIMIT) for part in parts]
            down = [np.linspace(-0.78, 0.78, 2 * len(part) + 1)[1::2] for part in parts]
            return np.concatenate(parts), np.concatenate([1j * down[0] - 0.36, 1j * down[1] + 0.36])
        *hub, rim = parts[::-1] if kind == Kind.FAN_IN else parts
        if kind not in (Kind.RELAY, Kind.LOOP):
            rim = naming.best_known(self.graph, rim, RING_LIMIT)
        rim = rim[:RING_LIMIT]
        turns = (np.arange(len(rim)) + 0.5 + (kind == Kind.RELAY) / 2) / (
            len(rim) + (kind == Kind.RELAY)
        )
        ring = 0.68j * np.exp(2j * np.pi * turns)
        return np.concatenate([*hub, rim]), np.concatenate([np.zeros(len(hub)), ring])
