"""Changes: VoG's glyphs, coloured by what became of each, with who joined and who left."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from explorer.phrases import counted
from explorer.summaries.changes import ChangeSummary
from explorer.summaries.item_rows import rows_of
from explorer.summaries.items import Kind
from explorer.time_phrases import DAY, Clock
from explorer.views import naming
from explorer.views.drawing.glyphs import Framing
from explorer.views.drawing.scene import Drawing, Glyph, Link, Scene
from explorer.views.drawing.styles import OTHER_COLOUR
from explorer.views.html import render
from explorer.views.shapes.overlapping import OverlapView

COLOURS = {"appeared": "#009e73", "grew": "#56b4e9", "shrank": "#e69f00", "vanished": "#d55e00"}
NAMED = 8


class View(OverlapView):
    summary: ChangeSummary
    TELLS_ROWS = True
    OWN_ORDER = "The structures whose edges changed most, beside what changed elsewhere."

    def coverage(self, shown: np.ndarray) -> str:
        edges = map(self.summary.edges_of, shown.tolist())
        return counted(len(np.unique(np.concatenate([np.zeros(0, int), *edges]))), "edge")

    def lane_entries(self, item: int) -> np.ndarray:
        rows, entries = rows_of(self.graph), self.summary.entries(item)
        edges = self.graph.edge_of(rows.source[entries], rows.target[entries])
        return entries[np.isin(edges, self.summary.edges_of(item))]

    def draw(self, framing: Framing) -> Scene:
        scene = super().draw(framing)
        used = {glyph.colour for glyph in scene.glyphs}
        key = [(colour, name.capitalize()) for name, colour in COLOURS.items() if colour in used]
        return replace(scene, colour_key=key)

    def glyph(self, item: int, radius: float, label: str = "", description: str = "") -> Glyph:
        glyph = super().glyph(item, radius, label, description)
        return replace(glyph, colour=COLOURS[self.summary.change(item)])

    def qualifiers(self, item: int) -> list[str]:
        return [self.summary.change(item)]

    def split_time(self) -> float | None:
        return self.summary.split

    def claims_pairs(self, item: int) -> bool:
        return False

    def _since(self) -> str:
        if (split := self.summary.split) is None:
            return "the earlier file"
        clock = Clock.of(rows_of(self.graph))
        words = clock.moment(split, "minute" if (split + clock.utc_offset) % DAY else "day")
        return words + f" ({clock.zone})" * clock.dates

    def sentence(self, item: int) -> str:
        summary, own = self.summary, {k: column[item] for k, column in self.summary.columns.items()}
        kind, parts = summary.items.kind(item), summary.items.parts(item)
        what, noun = (
            f"This {kind.title.lower()} of {counted(summary.items.sizes[item], 'node')}",
            "edge",
        )
        if kind == Kind.STAR:
            what, noun = f"The star around {naming.listing(self.graph, parts[0])}", "neighbour"
        change = {"grew": "grown", "shrank": "shrunk"}.get(
            summary.change(item), summary.change(item)
        )
        text = (
            f"{what} has {change} since {self._since()}: it had "
            f"{counted(own['edges_before'], noun)}, and now has {own['edges_after']:,}."
        )
        if (own["rows_before"], own["rows_after"]) == (own["edges_before"], own["edges_after"]):
            return text
        totals = (f"{summary.metrics[f'rows_{side}']:,.0f}" for side in ("before", "after"))
        return (
            f"{text} Its rows went from {own['rows_before']:,} to {own['rows_after']:,}, "
            f"while all rows went from {' to '.join(totals)}."
        )

    def details(self, item: int) -> Markup:
        graph = self.graph
        groups = [
            (title, graph.names_of(naming.best_known(graph, nodes, NAMED)), len(nodes))
            for title, nodes in zip(("Joined", "Left"), self.summary.turnover(item), strict=True)
        ]
        return render("turnover", groups=groups)

    def contents(self, glyph: Glyph, on_canvas: dict[int, str]) -> Drawing:
        """Members and edges are coloured by whether they came, went or stayed."""
        assert glyph.item is not None
        (circle, *members), links = super().contents(glyph, on_canvas)
        joined, left = self.summary.turnover(glyph.item)
        colours = dict.fromkeys(joined.tolist(), COLOURS["appeared"])
        colours |= dict.fromkeys(left.tolist(), COLOURS["vanished"])
        node_of = {dot.id: dot.node for dot in members} | {i: node for node, i in on_canvas.items()}
        ends = np.array([[node_of[link.source], node_of[link.target]] for link in links], int)
        edges = self.graph.edge_of(*ends.reshape(-1, 2).T)

        def marked(link: Link, edge: int) -> Link:
            had, has = self.summary.before[edge], self.summary.after[edge]
            style = "came" if has and not had else "went" if had and not has else link.style
            return replace(
                link, style=style, tooltip=f"{counted(had, 'row')} before, {has:,} after"
            )

        dots = [replace(dot, colour=colours.get(dot.node, OTHER_COLOUR)) for dot in members]
        return [circle, *dots], list(map(marked, links, edges.tolist()))
