"""Opening a glyph: its members and real edges, laid out for its type inside its own circle."""

import numpy as np

from explorer.graph import Graph
from explorer.graph.index import is_among
from explorer.summaries.base import Summary
from explorer.summaries.items import Kind
from explorer.views import naming
from explorer.views.drawing.glyphs import node_glyphs
from explorer.views.drawing.hairball import edges_among
from explorer.views.drawing.layout import place_labels
from explorer.views.drawing.scene import Drawing, Glyph, Link, Scene
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.selection import item_id

RING_LIMIT = 36
COLUMN_LIMIT = 18


def opened_glyph(summary: Summary, glyph: Glyph, on_canvas: dict[int, str]) -> Drawing:
    """The open glyph, then its members; and their edges. Nodes `on_canvas` stay where they are."""
    assert glyph.item is not None
    graph, kind = summary.graph, summary.items.kind(glyph.item)
    all_parts = summary.items.parts(glyph.item)
    outside = [node for node in all_parts[0][:RING_LIMIT].tolist() if node in on_canvas]
    all_parts = [part[~is_among(part, np.array(outside))] for part in all_parts]
    fringe = summary.items.nodes(glyph.item)[~summary.core_of(glyph.item)]
    parts, spots = _arrangement(summary, kind, [part for part in all_parts if len(part)], fringe)
    nodes = np.concatenate(parts)
    radius = glyph.radius * min(0.07, 1.3 / len(nodes))
    members = member_glyphs(graph, glyph, nodes, glyph.radius * spots, radius)
    is_fringe = is_among(nodes, fringe).tolist()
    members = [_as_fringe(dot) if own else dot for dot, own in zip(members, is_fringe, strict=True)]
    if kind == Kind.CHAIN:
        members = [member.but(label_side="below") for member in members]
    ids = [member.id for member in members] + [on_canvas[node] for node in outside]
    pairs = edges_among(graph, np.concatenate([nodes, np.array(outside, int)])).tolist()
    links = [Link(ids[i], ids[j], "edge") for i, j in pairs if i < len(members)]
    others = sum(map(len, all_parts)) - len(nodes)
    label = f"and {others:,} more" if others else glyph.label
    return [glyph.but(opened=True, label=label), *members], links


def _as_fringe(dot: Glyph) -> Glyph:
    tooltip = f"{dot.tooltip}\nIn the fringe"
    return dot.but(style="fringe", radius=0.8 * dot.radius, tooltip=tooltip, shade=0.1)


def member_glyphs(
    graph: Graph, glyph: Glyph, nodes: np.ndarray, spots: np.ndarray, radius: float
) -> list[Glyph]:
    """Dots at these offsets from the glyph's centre, with their labels facing outwards."""
    return [
        dot.but(
            id=f"{glyph.id}-{dot.id}",
            item=glyph.item,
            x=glyph.x + spot.real,
            y=glyph.y + spot.imag,
            label_side="below" if abs(spot.real) < 0.01 else "left" if spot.real < 0 else "right",
            colour=GLYPH_STYLES[glyph.style].colour,
        )
        for dot, spot in zip(node_glyphs(graph, nodes, radius), spots.tolist(), strict=True)
    ]


def close_up(scene: Scene, item: int, radius: float) -> Drawing:
    """An open glyph of the scene, enlarged about the origin. Nodes outside come to its rim."""
    circle = next(glyph for glyph in scene.glyphs if glyph.id == item_id(item))
    inside = {g.id for g in scene.glyphs if g.item == item and g is not circle}
    links = [link for link in scene.links if {link.source, link.target} & inside]
    shown = inside.union(*((link.source, link.target) for link in links))
    zoom, glyphs = radius / circle.radius, []
    for glyph in (glyph for glyph in scene.glyphs if glyph.id in shown):
        spot = complex(glyph.x - circle.x, glyph.y - circle.y) * zoom
        spot *= min(radius / (abs(spot) or 1), 1)
        size = min(glyph.radius * (zoom if glyph.id in inside else 1), 0.08 * radius)
        glyphs.append(glyph.but(x=spot.real, y=spot.imag, radius=size))
    return place_labels([*glyphs, circle.but(x=0.0, y=0.0, radius=radius)]), links


def _arrangement(
    summary: Summary, kind: Kind, parts: list[np.ndarray], fringe: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """The members to draw, and their spots in the unit circle (as complex numbers)."""
    graph = summary.graph
    if kind == Kind.CHAIN:
        path = parts[0][:RING_LIMIT]
        return [path], _snake(len(path))
    if len(parts) == 2 and len(parts[0]) > 1:
        parts = [_drawn(graph, part, fringe, COLUMN_LIMIT) for part in parts]
        columns = (
            x + 1j * _spread(len(p), 0.78) for x, p in zip((-0.36, 0.36), parts, strict=True)
        )
        spots = np.concatenate(list(columns))
    else:
        parts = [_drawn(graph, part, fringe, RING_LIMIT) for part in parts]
        count = len(parts[-1])
        ring = 0.68 * np.exp(2j * np.pi * (np.arange(count) + 0.5) / count - 0.5j * np.pi)
        spots = np.concatenate([np.zeros(len(parts) - 1), ring * (count > 1)])
    return parts, spots


def _drawn(graph: Graph, part: np.ndarray, fringe: np.ndarray, limit: int) -> np.ndarray:
    """The best linked of the core and then of the fringe, each in its true share."""
    is_fringe = is_among(part, fringe)
    count = min(int(np.ceil(limit * is_fringe.mean())), limit - 2)
    outer = naming.best_known(graph, part[is_fringe], count)
    return np.append(naming.best_known(graph, part[~is_fringe], limit - len(outer)), outer)


def _spread(count: int, reach: float) -> np.ndarray:
    return np.linspace(-reach, reach, 2 * count + 1)[1::2]


def _snake(count: int, per_row: int = 6) -> np.ndarray:
    """A line that turns back at the end of each row."""
    row, column = np.divmod(np.arange(count), per_row)
    column = np.where(row % 2, per_row - 1 - column, column)
    return _spread(min(count, per_row), 0.78)[column] + 1j * _spread(row[-1] + 1, 0.7)[row]
