"""Kinds of node, and the links that are expected between them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from explorer.phrases import number, percent
from explorer.summaries.expected import ExpectedSummary
from explorer.views import naming
from explorer.views.drawing.glyphs import Framing, item_glyph, shown_of
from explorer.views.drawing.layout import arrange, place_labels, radii_by_area
from explorer.views.drawing.links import participation_links
from explorer.views.drawing.scene import Scene
from explorer.views.shapes.base import Wiring
from explorer.views.shapes.supernodes.picture import kind_colours, with_partners
from explorer.views.shapes.supernodes.valued import ValuedView

_TOLD = 3


class View(ValuedView):
    summary: ExpectedSummary
    OWN_ORDER = "The largest groups."

    def draw(self, framing: Framing) -> Scene:
        summary, (p, q, _) = self.summary, self.summary.blocks.T
        shown = with_partners(summary, framing)
        sizes = summary.items.sizes[shown]
        colours, key = kind_colours(summary, shown, self.colours_by(summary.values))
        radii = radii_by_area(sizes, least=8, most=min(46, 14 * np.sqrt(sizes.max(initial=1))))
        glyphs = [
            replace(item_glyph(summary, item, radius), colour=colour, shade=0.8)
            for item, radius, colour in zip(shown.tolist(), radii, colours, strict=True)
        ]
        rows = np.flatnonzero((p != q) & np.isin(p, shown) & np.isin(q, shown))
        drawn = participation_links(summary.blocks[rows, :2], summary.participation[rows])
        links = [
            replace(link, tooltip=f"{link.tooltip}\nExpected: {self._edges(rows[at])}")
            for at, link in drawn.items()
        ]
        caption = (
            f"Showing {shown_of(len(shown), len(summary.items), summary.NOUN)} and "
            f"{shown_of(len(links), int(np.count_nonzero(p != q)), 'link')} between groups. A link "
            "shows the expected share of its groups' nodes that have a neighbour in the other."
        )
        return Scene(place_labels(arrange(glyphs, links)), links, caption, key)

    def _edges(self, row: int) -> str:
        found = self.summary.expected
        return (
            f"{number(found.edges[row])} ± {found.variance[row] ** 0.5:,.1f} of "
            f"{self.summary.blocks[row, 2]:,} possible edges"
        )

    def built_from(self) -> Collection[str]:
        return self.summary.values

    def sentence(self, item: int) -> str:
        summary, (p, q, _) = self.summary, self.summary.blocks.T
        rows, facts = np.flatnonzero((p == item) | (q == item)), []
        if not len(rows):
            return self.edge_sentence(item)
        members = summary.expected.taking_part[rows, 1 * (p[rows] != item)]
        for at in np.argsort(-members, kind="stable")[:_TOLD]:
            other = p[rows[at]] + q[rows[at]] - item
            whom = "within it" if other == item else f"to {naming.reference(summary, other)}"
            share = percent(min(members[at] / summary.items.sizes[item], 1))
            facts.append(f"{share} {whom}, by {self._edges(rows[at])}")
        return f"The share of its members expected to be linked: {'; '.join(facts)}."

    def wiring(self) -> Wiring:
        summary = self.summary
        values = {
            "weight": summary.expected.edges,
            "possible_edges": summary.blocks[:, 2],
            "participation": summary.participation,
        }
        return Wiring(summary.blocks[:, :2] + self.graph.node_count, values)
