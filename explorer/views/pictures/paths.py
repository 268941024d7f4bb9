"""The picture of one node's path types: a tree of steps, with some nodes at which they end."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer.views import words
from explorer.views.layout import arrange, place_labels, radii_by_area
from explorer.views.pictures.common import Framing, item_glyph, line_widths, node_glyphs, shown_of
from explorer.views.scene import Glyph, Link, Scene, node_id

if TYPE_CHECKING:
    from explorer.summaries.arcs import PathSummary

EXAMPLES = 24


def path_scene(summary: PathSummary, framing: Framing) -> Scene:
    graph, paths = summary.graph, summary.columns["paths"]
    shown = framing.choose(np.arange(len(summary.items))).tolist()
    ego = replace(node_glyphs(graph, np.array([summary.ego]), 18.0)[0], look="ego")
    tree: dict[tuple[str, ...], Glyph] = {(): ego}
    for item, radius in zip(shown, radii_by_area(paths[shown], 9, 24, 0.04), strict=True):
        label = f"{words.shorten(summary.steps[item][-1], 28)} ({paths[item]:,.0f})"
        tree[*summary.steps[item]] = replace(item_glyph(summary, item, radius), label=label)

    links: dict[tuple[str, str], Link] = {}
    examples: dict[int, None] = {}
    each = int(np.clip(EXAMPLES // max(len(shown), 1), 0, 4))
    for item, width in zip(shown, line_widths(paths[shown], 4), strict=True):
        steps = summary.steps[item]
        for at, step in enumerate(steps):
            prefix = tuple(steps[: at + 1])
            label, tooltip = words.shorten(step, 28), ", then ".join(prefix)
            glyph = tree.setdefault(prefix, Glyph(f"step-{len(tree)}", "step", 7, label, tooltip))
            ends = (tree[prefix[:-1]].id, glyph.id)[:: -1 if summary.backwards[item][at] else 1]
            if ends not in links or links[ends].width < width:
                links[ends] = Link(*ends, "step", width, step, summary.has_direction)
        for node in summary.items.parts(item)[1][: min(each, summary.columns["ends"][item])]:
            examples[node] = None
            ends = tree[*steps].id, node_id(node)
            links[ends] = Link(*ends, "example")
    glyphs = [*tree.values(), *node_glyphs(graph, np.array(list(examples), int), 4.5)]
    caption = (
        f"Showing {shown_of(len(shown), len(summary.items), 'kept path type')}, step by step from "
        f"{ego.label}, with their paths counted. Open one for its nodes."
    )
    drawn = list(links.values())
    return Scene(place_labels(arrange(glyphs, drawn, labelled=80, evenness=0.3)), drawn, caption)
