"""An opened item whose arcs spread from one node: that node in the middle, and rings around it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer.views import words
from explorer.views.looks import LOOKS
from explorer.views.pictures.common import line_widths, look_of, node_glyphs
from explorer.views.scene import Glyph, Link

if TYPE_CHECKING:
    from explorer.summaries.arcs import ArcSummary

RING_LIMIT = 28
INNER_LIMIT = 8


def fanned_out(summary: ArcSummary, glyph: Glyph) -> tuple[list[Glyph], list[Link]]:
    """The open glyph, then the members along its strongest arcs; and the arcs among them."""
    item = glyph.item
    assert item is not None
    every, rows = summary.items.nodes(item), summary.rows_of(item)
    arcs, strength = summary.arcs[rows], summary.strength[rows]
    rings = _rings(arcs[np.argsort(-strength, kind="stable")], int(every[0]))
    nodes = np.concatenate(rings)
    turns = np.concatenate([(np.arange(len(ring)) + 0.5) / len(ring) for ring in rings])
    reach = np.linspace(0, 0.7, len(rings)).repeat([len(ring) for ring in rings])
    spots = glyph.radius * reach * np.exp(2j * np.pi * (turns - 0.25))
    dots = node_glyphs(summary.graph, nodes, glyph.radius * min(0.06, 1.3 / len(nodes)))
    members = {
        dot.node: replace(
            dot,
            id=f"{glyph.id}-{dot.id}",
            item=item,
            x=glyph.x + float(spot.real),
            y=glyph.y + float(spot.imag),
            label_side="below" if abs(spot.real) < 0.01 else "left" if spot.real < 0 else "right",
            colour=LOOKS["ego" if not spot else look_of(summary, item)].colour,
        )
        for dot, spot in zip(dots, spots, strict=True)
    }
    drawn = np.flatnonzero(np.isin(arcs, nodes).all(1))
    is_chance = summary.SHAPE == "backbone"
    style, measure = ("influence", "probability") if is_chance else ("step", "paths:")
    links = {}
    names, widths = summary.type_names(drawn + rows.start), line_widths(strength[drawn], 3)
    for at, name, width in zip(drawn, names, widths, strict=True):
        source, target = (members[end] for end in arcs[at])
        ends = (" → " if summary.has_direction else " – ").join([source.label, target.label])
        tooltip = "\n".join(filter(None, [ends, name, f"{measure} {words.number(strength[at])}"]))
        links[source.id, target.id] = Link(source.id, target.id, style, width, tooltip)
    label = f"and {len(every) - len(nodes):,} more" if len(nodes) < len(every) else glyph.label
    return [replace(glyph, opened=True, label=label), *members.values()], list(links.values())


def _rings(arcs: np.ndarray, root: int) -> list[np.ndarray]:
    """Nodes by their distance from the root. A ring is in the order of its nodes' parents."""
    steps = np.stack([arcs, arcs[:, ::-1]], axis=1).reshape(-1, 2)
    rings = [np.array([root])]
    while True:
        steps = steps[~np.isin(steps[:, 1], rings[-1])]
        onward = steps[np.isin(steps[:, 0], rings[-1])]
        onward = onward[np.sort(np.unique(onward[:, 1], return_index=True)[1])]
        if not len(onward):
            return rings
        is_inner = (np.isin(steps[:, 0], onward[:, 1]) & ~np.isin(steps[:, 1], onward[:, 1])).any()
        onward = onward[: INNER_LIMIT if is_inner else RING_LIMIT]
        parent = (onward[:, :1] == rings[-1]).argmax(axis=1)
        rings.append(onward[np.argsort(parent, kind="stable"), 1])
        if not is_inner:
            return rings
