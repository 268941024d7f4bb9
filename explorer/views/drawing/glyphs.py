"""What the pictures of all result shapes share."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from explorer.graph import Graph
from explorer.phrases import counted, shorten, with_end
from explorer.summaries.base import Summary
from explorer.views import naming
from explorer.views.drawing.scene import Glyph
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.selection import item_id, node_id


@dataclass(frozen=True)
class Framing:
    """The viewer's say in what a picture shows."""

    count: int = 40
    """How many items."""
    wanted: tuple[int, ...] = ()
    """Items to show whatever their rank."""
    hidden: tuple[int, ...] = ()
    corrections: bool = False
    by_density: bool = False
    """Whether a superedge's width shows its density, not its edges."""

    def choose(self, ranked: np.ndarray) -> np.ndarray:
        """The best of these items, and the wanted ones, in rank order."""
        best = ranked[: self.count + len(self.hidden)]
        best = best[~np.isin(best, self.hidden)][: self.count]
        return np.union1d(best, np.array(self.wanted, np.int64))


def item_glyph(
    summary: Summary, item: int, radius: float, label: str = "", description: str = ""
) -> Glyph:
    """Its label and description are worked out unless they are given."""
    style = summary.items.kind(item).key
    facts = (f"{c.title}: {naming.cell(summary.columns[c.key][item], c)}" for c in summary.COLUMNS)
    lines = [
        f"#{item + 1} {GLYPH_STYLES[style].title}",
        description or naming.describe(summary, item),
        " · ".join(facts),
    ]
    shade = float(summary.columns["density"][item]) if "density" in summary.columns else 1.0
    if summary.items.sizes[item] == 1:
        shade = 1.0  # one node has no pairs to be sparse
    label = label or naming.short_label(summary, item)
    return Glyph(
        item_id(item), style, float(radius), label, "\n".join(lines), item=item, shade=shade
    )


def node_glyphs(graph: Graph, nodes: np.ndarray, radii: np.ndarray | float) -> list[Glyph]:
    each = np.broadcast_to(radii, len(nodes)).tolist()
    return [
        Glyph(
            node_id(node),
            "node",
            radius,
            shorten(name),
            f"{shorten(name, 200)}\n{counted(graph.degrees[node], 'link')}",
            node=node,
        )
        for node, name, radius in zip(nodes.tolist(), graph.names_of(nodes), each, strict=True)
    ]


def shown_of(shown: int, total: int, noun: str) -> str:
    """ "40 of 2,310 structures", or "all 12 structures"."""
    whole = counted(total, noun)
    return f"{shown:,} of {whole}" if shown < total else f"all {whole}" if total > 1 else whole


def told_apart(glyphs: list[Glyph], graph: Graph) -> list[Glyph]:
    """The last resort, where groups or nodes still share a label: a name's end, a rank or an id."""

    def by_end(glyph: Glyph) -> str:
        return glyph.label if glyph.node is None else with_end(graph.names_of([glyph.node])[0], 22)

    def by_number(glyph: Glyph) -> str:
        if glyph.node is None:
            return f"#{(glyph.item or 0) + 1} {glyph.label}"
        own = graph.ids_of([glyph.node])[0]
        return shorten(own, 80) if graph.labels is None else f"{glyph.label} ({with_end(own)})"

    def what(glyph: Glyph) -> tuple[int | None, int | None]:
        return glyph.node, glyph.item if glyph.node is None else None

    for relabel in (by_end, by_number):
        named = {(g.label, what(g)) for g in glyphs if g.label and what(g) != (None, None)}
        counts = Counter(label for label, _ in named)
        glyphs = [
            replace(g, label=relabel(g))
            if counts[g.label] > 1 and (g.label, what(g)) in named
            else g
            for g in glyphs
        ]
    return glyphs
