"""Supernodes, and the mean weights between them."""

from dataclasses import replace

import numpy as np

from explorer.phrases import counted, number, percent
from explorer.summaries.weighted import WeightedSummary
from explorer.views import naming
from explorer.views.drawing.glyphs import Framing, shown_of
from explorer.views.drawing.layout import arrange, place_labels, radii_by_area
from explorer.views.drawing.links import LABELLED_LINKS, strongest_arrows
from explorer.views.drawing.scene import Link, Scene
from explorer.views.selection import item_id
from explorer.views.shapes.base import Wiring
from explorer.views.shapes.supernodes.picture import rolled_up, with_partners
from explorer.views.shapes.supernodes.valued import ValuedView


class View(ValuedView):
    summary: WeightedSummary
    OWN_ORDER = "The supernodes whose superedges account for most of the squared weights."

    def draw(self, framing: Framing) -> Scene:
        summary, (p, q, _) = self.summary, self.summary.blocks.T
        shown = with_partners(summary, framing)
        sizes, within = summary.items.sizes[shown], abs(summary.columns["mean_within"])
        radii = radii_by_area(sizes, least=6, most=min(42, 12 * np.sqrt(sizes.max(initial=1))))
        shades = np.where(sizes > 1, within[shown] / (within.max() or 1), 1).tolist()
        glyphs = [
            replace(glyph, shade=shade)
            for glyph, shade in zip(self.glyphs(shown, radii), shades, strict=True)
        ]
        rows = np.flatnonzero((p != q) & np.isin(p, shown) & np.isin(q, shown))
        rows = rows[strongest_arrows(summary.blocks[rows, :2], abs(summary.means[rows]), 3)]
        widest = abs(summary.means[rows]).max(initial=0) or 1
        links = [self._link(row, widest, len(rows) <= LABELLED_LINKS) for row in rows.tolist()]
        between = int(np.count_nonzero(p != q))
        caption = (
            f"Showing {shown_of(len(shown), len(summary.items), summary.NOUN)} and "
            f"{shown_of(len(links), between, 'superedge')} between groups"
            f"{': the heaviest of each group' * (len(links) < between)}. "
            "A paler group has a lower mean weight inside."
        )
        rest, leads = rolled_up(summary, shown)
        return Scene(place_labels(arrange(glyphs + rest, links + leads)), links + leads, caption)

    def _link(self, row: int, widest: float, is_labelled: bool) -> Link:
        summary = self.summary
        (p, q, edges), mean = summary.blocks[row].tolist(), float(summary.means[row])
        tooltip = (
            f"#{p + 1} and #{q + 1}\nMean weight {number(mean)} over "
            f"{counted(summary.partition.cells[row], 'pair')}, with {counted(edges, 'edge')}"
        )
        style = "negative" if mean < 0 else "mean_weight"
        width, label = round(0.8 + 4.2 * abs(mean) / widest, 1), number(mean) * is_labelled
        return Link(item_id(p), item_id(q), style, width, tooltip, label=label)

    def sentence(self, item: int) -> str:
        summary, (p, q, _) = self.summary, self.summary.blocks.T
        rows = np.flatnonzero((p == item) != (q == item))
        rows, facts = rows[np.argsort(-summary.means[rows], kind="stable")], []
        if (size := summary.items.sizes[item]) > 1:
            within = number(summary.columns["mean_within"][item])
            facts.append(f"The mean weight among its {size:,} nodes is {within}.")
        ties = [
            f"{naming.reference(summary, p[row] + q[row] - item)}, at {number(summary.means[row])}"
            for row in (*rows[:1], *rows[1:][-1:])
        ]
        if len(ties) == 2:
            facts.append(f"Its superedges are heaviest to {ties[0]}, and lightest to {ties[1]}.")
        else:
            facts.append(f"It is tied only to {ties[0]}." if ties else "No edge leaves it.")
        if share := summary.columns["error_share"][item]:
            facts.append(f"It has {percent(share)} of the squared error.")
        return " ".join(facts)

    def wiring(self) -> Wiring:
        blocks = self.summary.blocks
        values = {"weight": self.summary.means, "edges": blocks[:, 2]}
        return Wiring(blocks[:, :2] + self.graph.node_count, values)
