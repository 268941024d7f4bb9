"""Items that may share nodes: a glyph each, joined where they touch."""

from abc import abstractmethod
from dataclasses import replace
from itertools import pairwise

import numpy as np
import scipy.sparse as sp

from explorer.answers import kept
from explorer.graph.index import ascending
from explorer.graph.nearby import adjacency_between
from explorer.phrases import counted
from explorer.summaries.base import Summary
from explorer.views.drawing.glyphs import Framing, shown_of
from explorer.views.drawing.layout import arrange, place_labels, radii_by_area
from explorer.views.drawing.links import line_widths, strongest_pairs
from explorer.views.drawing.scene import Link, Scene
from explorer.views.selection import item_id
from explorer.views.shapes.base import SummaryView, Wiring

MOST_OVERLAPS_EACH = 10


class OverlapView(SummaryView):
    LEAST_RADIUS = 10.0

    @abstractmethod
    def coverage(self, shown: np.ndarray) -> str:
        """What these items hold, such as "61% of the edges"."""

    def draw(self, framing: Framing) -> Scene:
        summary = self.summary
        shown = framing.choose(np.arange(len(summary.items)))
        least = self.LEAST_RADIUS if len(shown) <= 60 else 6
        radii = radii_by_area(summary.items.sizes[shown], least)
        glyphs = self.glyphs(shown, radii)
        links, touching = _links(summary, shown)
        caption = (
            f"Showing {shown_of(len(shown), len(summary.items), summary.NOUN)} "
            f"({self.coverage(shown)}) and {shown_of(len(links), touching, 'link')} "
            "between them."
        )
        glyphs = arrange(glyphs, links, settled=self.settled(framing))
        return Scene(place_labels(glyphs), links, caption)

    def wiring(self) -> Wiring:
        links = _largest_overlaps(self.summary)
        return Wiring(links[:, :2] + self.graph.node_count, {"weight": links[:, 2].astype(float)})


def _touching(summary: Summary, shown: np.ndarray) -> np.ndarray:
    """For every two of these ascending items: their shared nodes, and the edges between them.
    Most pictures are the first one with an item more, so that one's counts are kept."""
    usual = _touching_at_first(summary)
    old = shown[shown < usual.shape[1]]
    counts = np.zeros((2, len(shown), len(shown)), np.int64)
    counts[:, : len(old), : len(old)] = usual[:, old[:, None], old]
    counts[:, len(old) :] = _count_touching(summary, shown, len(old))
    counts[:, :, len(old) :] = counts[:, len(old) :].transpose(0, 2, 1)
    return counts


@kept
def _touching_at_first(summary: Summary) -> np.ndarray:
    return _count_touching(summary, np.arange(min(len(summary.items), Framing().count)), 0)


def _count_touching(summary: Summary, shown: np.ndarray, start: int) -> np.ndarray:
    """Of the items from `start` on, with all."""
    if start == len(shown):
        return np.zeros((2, 0, len(shown)), np.int64)
    items = summary.items.take(shown)
    nodes, places = np.unique(items.members, return_inverse=True)
    member = replace(items, members=places).membership(len(nodes))
    used = ascending(places[items.starts[start] :])
    own, holders = member[start:], member.T.tocsr()
    reached = own[:, used] @ adjacency_between(summary.graph, nodes[used], nodes)
    return np.stack([(own @ holders).toarray(), (reached @ holders).toarray()])


def _links(summary: Summary, shown: np.ndarray) -> tuple[list[Link], int]:
    """Each structure's two strongest links, and the number of links there are."""
    shared, crossing = _touching(summary, shown)
    pairs = np.argwhere(np.triu(shared + crossing, 1))
    shared, crossing = shared[*pairs.T], crossing[*pairs.T]
    sizes = summary.items.sizes[shown][pairs].astype(float)
    # Relative to the sizes, or the largest structure would be everyone's strongest link.
    strength = (shared + 0.1 * crossing / np.sqrt(sizes.prod(1))) / np.sqrt(sizes.prod(1))
    kept = strongest_pairs(pairs, strength, 2)
    links = []
    for style, counts, noun in (
        ("shared", shared, "shared node"),
        ("crossing", crossing * (shared == 0), "crossing edge"),
    ):
        chosen = kept[counts[kept] > 0]
        widths = line_widths(counts[chosen], 5 if style == "shared" else 2.5)
        for (i, j), count, width in zip(shown[pairs[chosen]], counts[chosen], widths, strict=True):
            tooltip = f"#{i + 1} and #{j + 1}\n{counted(count, noun)}"
            links.append(Link(item_id(i), item_id(j), style, width, tooltip))
    return links, len(pairs)


def _largest_overlaps(summary: Summary) -> np.ndarray:
    """Rows (item, item, shared nodes). A hub in thousands of items would link every two of them,
    so each item keeps its largest overlaps."""
    member = summary.items.membership(summary.graph.node_count)
    holders, rows = member.T.tocsr(), [np.empty((0, 3), np.int64)]
    for start in range(0, member.shape[0], 1000):
        shared = sp.csr_array(member[start : start + 1000] @ holders)
        keys, bounds = -shared.data, shared.indptr
        tops = [keys[a:b].argsort()[: MOST_OVERLAPS_EACH + 1] for a, b in pairwise(bounds.tolist())]
        item = np.repeat(np.arange(len(tops)), list(map(len, tops)))
        top = bounds[item] + np.concatenate(tops)
        rows.append(np.column_stack([start + item, shared.indices[top], shared.data[top]]))
    links = np.concatenate(rows)
    links[:, :2].sort(axis=1)
    _, once = np.unique(links[:, 0] * member.shape[0] + links[:, 1], return_index=True)
    return links[once][links[once, 0] < links[once, 1]]
