"""A reduced graph: the graph itself, with a glyph in the place of each motif."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from explorer.answers import kept
from explorer.graph.index import ascending, least
from explorer.graph.nearby import adjacency_between, neighbour_lists
from explorer.phrases import counted
from explorer.summaries.items import Kind
from explorer.summaries.reduced import ReducedSummary
from explorer.views import naming
from explorer.views.drawing.glyphs import Framing, node_glyphs, shown_of
from explorer.views.drawing.layout import arrange, place_labels, radii_by_area
from explorer.views.drawing.links import line_widths, strongest_pairs
from explorer.views.drawing.scene import Glyph, Link, Scene
from explorer.views.drawing.styles import sector
from explorer.views.shapes.base import SummaryView, Wiring

WHOLE_GRAPH_LIMIT = 300
LINK_LIMIT = 600


class View(SummaryView):
    summary: ReducedSummary

    def sized_by(self) -> tuple[str, np.ndarray]:
        return "Nodes in it", self.summary.columns["nodes_saved"] + 1

    def draw(self, framing: Framing) -> Scene:
        summary = self.summary
        graph, motif_count = summary.graph, len(summary.items)
        sizes, loose = self.sized_by()[1], _loose_count(summary)
        bodies = _choose(summary, framing)
        motifs, nodes = bodies[bodies < motif_count], bodies[bodies >= motif_count] - motif_count
        nodes = naming.best_known(graph, nodes, len(nodes))
        bodies = np.concatenate([motifs, nodes + motif_count])

        radii = radii_by_area(sizes[motifs], least=8, most=40, ink=0.1)
        radii = np.minimum(radii, 9 * np.sqrt(sizes[motifs]))
        glyphs = self.glyphs(motifs, radii)
        glyphs += node_glyphs(graph, nodes, 4.5 if len(nodes) < 100 else 3.5)
        inside, member = _inside(summary, bodies)
        weights = sp.triu(member @ adjacency_between(graph, inside, inside) @ member.T, 1).tocoo()
        # In a part of a large graph everything is linked to the few hubs, which says nothing.
        limit = LINK_LIMIT if len(nodes) == loose else 2 * len(glyphs)
        links = _links(glyphs, np.column_stack(weights.coords), weights.data, limit)
        glyphs = arrange(
            glyphs, links, labelled=min(len(motifs), 40), settled=self.settled(framing)
        )

        by_body = dict(zip(bodies.tolist(), glyphs, strict=True))
        fans = [i for i in motifs.tolist() if summary.items.kind(i) == Kind.FAN]
        for fan in fans:
            head = by_body.get(int(_bodies(summary, summary.items.nodes(fan)[:1])[0]))
            by_body[fan] = _aim_fan(by_body[fan], head, sizes[fan] / sizes[fans].max())
        caption = (
            f"Showing {shown_of(len(motifs), motif_count, summary.NOUN)}, "
            f"{shown_of(len(nodes), loose, 'other node')} and "
            f"{shown_of(len(links), int(summary.metrics['edges_after']), 'link')}."
        )
        return Scene(place_labels(list(by_body.values())), links, caption)

    def style_of_kind(self, kind: Kind) -> str:
        return "clique_motif" if kind == Kind.CLIQUE else kind.key

    def sentence(self, item: int) -> str:
        if self.summary.items.kind(item) == Kind.CLIQUE:
            return super().sentence(item)
        anchors, others = self.summary.items.parts(item)
        return (
            f"Each of {counted(len(others), 'node')} is linked to "
            f"{naming.listing(self.graph, anchors)}, and to nothing else."
        )

    def explains(self, edges: np.ndarray) -> np.ndarray:
        return self.summary.explains(edges)

    def prepared(self) -> list[str]:
        return []

    def wiring(self) -> Wiring:
        """The edges left between the motifs and the nodes outside them, bundled."""
        count, glyph_of = len(self.summary.items), self.summary.glyph_of
        loose, body = np.flatnonzero(glyph_of < 0), glyph_of.copy()
        body[loose] = count + np.arange(len(loose))
        ends = np.concatenate([self.graph.node_count + np.arange(count), loose])
        pairs = np.sort(body[self.graph.edges], axis=1)
        counts = sp.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(ends), len(ends)))
        links = sp.triu(counts, 1).tocoo()
        return Wiring(ends[np.column_stack(links.coords)], {"weight": links.data}, nodes=loose)


@kept
def _loose_count(summary: ReducedSummary) -> int:
    return int(np.count_nonzero(summary.glyph_of < 0))


def _bodies(summary: ReducedSummary, nodes: np.ndarray) -> np.ndarray:
    """A body is a motif or, numbered after the motifs, a node that is in none."""
    motifs = summary.glyph_of[nodes]
    return np.where(motifs < 0, len(summary.items) + nodes.astype(np.int64), motifs)


def _inside(summary: ReducedSummary, bodies: np.ndarray) -> tuple[np.ndarray, sp.csr_array]:
    """The nodes of these bodies, and the 0/1 matrix of the bodies by those nodes."""
    items = summary.items
    parts = [items.parts(b)[-1] if b < len(items) else [b - len(items)] for b in bodies.tolist()]
    nodes, starts = np.concatenate([np.empty(0, int), *parts]), np.cumsum([0, *map(len, parts)])
    cells = np.ones(len(nodes), np.int32), np.arange(len(nodes)), starts
    return nodes, sp.csr_array(cells, (len(bodies), len(nodes)))


def _choose(summary: ReducedSummary, framing: Framing) -> np.ndarray:
    """Every body if they fit; else the largest motifs, their anchors, and what is near."""
    graph, motif_count = summary.graph, len(summary.items)
    if motif_count + _loose_count(summary) <= max(WHOLE_GRAPH_LIMIT, 3 * framing.count):
        every = _bodies(summary, np.arange(graph.node_count))
        return np.setdiff1d(every, np.setdiff1d(framing.hidden, framing.wanted))
    motifs = framing.choose(np.arange(motif_count))
    anchors = [naming.best_known(graph, summary.items.parts(i)[0], 6) for i in motifs]
    core = np.union1d(motifs, _bodies(summary, np.concatenate([np.empty(0, int), *anchors])))
    # Nodes that join several of these bodies say most about how the picture hangs together.
    inside, member = _inside(summary, core)
    lists = neighbour_lists(graph)
    reached = [ascending(lists.at(own)) for own in np.split(inside, member.indptr[1:-1])]
    nodes, touched = np.unique(np.concatenate(reached), return_counts=True)
    is_near = (summary.glyph_of[nodes] < 0) & (touched >= min(len(core), 2))
    nodes, touched = nodes[is_near], touched[is_near]
    near = nodes[least(-(touched << 32 | graph.degrees[nodes]), framing.count // 2)]
    return np.union1d(core, near + motif_count)


def _links(glyphs: list[Glyph], pairs: np.ndarray, counts: np.ndarray, limit: int) -> list[Link]:
    if len(pairs) > limit:
        busy = np.bincount(pairs.ravel(), counts.repeat(2))
        strength = counts / np.sqrt(busy[pairs].prod(1))
        kept = strongest_pairs(pairs, strength, max(limit // len(glyphs) // 2, 2))
        pairs, counts = pairs[kept], counts[kept]
    widths = line_widths(counts - 1, 4)
    return [
        Link(glyphs[i].id, glyphs[j].id, "edge", width, counted(count, "edge"))
        for (i, j), count, width in zip(pairs.tolist(), counts, widths, strict=True)
    ]


def _aim_fan(fan: Glyph, head: Glyph | None, share_of_largest: float) -> Glyph:
    """A sector that points at its head, and is wider the more leaves it has."""
    direction = np.arctan2(head.y - fan.y, head.x - fan.x) if head else np.pi / 2
    return replace(fan, outline=sector(36 + 54 * np.sqrt(share_of_largest), float(direction)))
