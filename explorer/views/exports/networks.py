"""A summary, or a part of its graph, as a table of nodes and a table of edges."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.graph import Graph
from explorer.graph.interchange import Network, beside, link_columns
from explorer.views.drawing.scene import Glyph
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.exports.subject import Subject
from explorer.views.exports.tables import members_table, note_table, ranking_table
from explorer.views.notes import Notebook
from explorer.views.selection import item_id, node_id
from explorer.views.shapes import SummaryView

NODE_RADIUS, LARGEST_RADIUS, SHELF_GAP = 4.0, 46.0, 8.0


class Looks(NamedTuple):
    """How each node of a network is drawn. y runs downwards."""

    x: np.ndarray
    y: np.ndarray
    radius: np.ndarray
    colour: list[str]
    style: list[str]


def value_type(column: pa.Array) -> str:
    """As GEXF and CX2 name it."""
    if pa.types.is_integer(column.type):
        return "long" if column.type.bit_width > 32 else "integer"
    if pa.types.is_floating(column.type):
        return "double"
    return "boolean" if pa.types.is_boolean(column.type) else "string"


def node_columns(network: Network) -> dict[str, pa.Array]:
    return {name: network.nodes[name].combine_chunks() for name in network.nodes.column_names}


def summary_network(view: SummaryView, notebook: Notebook) -> Network:
    """A node for each item, named by its rank, and for each node that stands beside the items."""
    graph, count, wiring = view.graph, len(view.summary.items), view.wiring()
    table = ranking_table(view.summary)
    marks = note_columns(notebook, range(count))
    names = {item: note.name for item, note in notebook.notes.items()}
    table["label"] = [names.get(i) or text for i, text in enumerate(table.pop("description"))]
    items = pa.table({**table, **marks})
    ids = pa.array([item_id(rank) for rank in range(1, count + 1)], pa.string())

    edges = {name: pa.array(values) for name, values in wiring.values.items()}
    if not wiring.has_items:  # their arcs stand for them
        owners = np.asarray(wiring.values["rank"], np.int64) - 1
        edges |= {name: column.take(owners) for name, column in marks.items()}
        items, ids = items.slice(0, 0), ids.slice(0, 0)
    is_node = wiring.ends < graph.node_count
    nodes = np.unique(wiring.ends[is_node]) if wiring.nodes is None else wiring.nodes
    as_node = len(ids) + np.searchsorted(nodes, wiring.ends)
    ends = np.where(is_node, as_node, wiring.ends - graph.node_count)
    labels = graph.names.take(nodes)
    alone = pa.table({"label": labels, "type": pa.repeat("node", len(nodes))})
    items = pa.concat_tables([items, alone], promote_options="default")
    ids = pa.concat_arrays([ids, pc.binary_join_element_wise("node", graph.ids.take(nodes), ":")])
    return Network(ids, items, ends, edges, wiring.has_direction, not wiring.has_items)


def note_columns(notebook: Notebook, items: Iterable[int], prefix: str = "") -> dict[str, pa.Array]:
    return {
        title: pa.array([value or None for value in values], pa.string())
        if title.endswith(("name", "note"))
        else pa.array(values, pa.bool_())
        for title, values in note_table(notebook, items, prefix).items()
    }


def drawn_summary(subject: Subject) -> tuple[Network, Looks]:
    """What is in the picture keeps its place there. The rest stands in rows below, by rank."""
    view, items = subject.view, subject.summary.items
    network = summary_network(view, subject.notebook)
    names = network.ids.to_pylist()
    nodes = view.graph.index_of(name[5:] for name in names if name.startswith("node:")).tolist()
    count = len(names) - len(nodes)
    plain = subject.picture.model_copy(update={"opened": [], "original": False, "step": None})
    drawn = {glyph.id: glyph for glyph in plain.scene(view, subject.notebook).glyphs}
    ids = [*map(item_id, range(count)), *map(node_id, nodes)]
    shown = [drawn[name] for name in ids if name in drawn]
    scales = [g.radius / np.sqrt(items.sizes[g.item]) for g in shown if g.item is not None]
    radii = np.clip(min(scales, default=3) * np.sqrt(items.sizes), NODE_RADIUS, LARGEST_RADIUS)
    attribute = view.colourings.get(plain.colour or "")

    def undrawn(place: int) -> Glyph:
        if place < count:
            glyph, members = Glyph("", view.style(place), radii[place], "", ""), items.nodes(place)
        else:
            node = nodes[place - count]
            glyph, members = Glyph("", "node", NODE_RADIUS, "", "", node=node), np.array([node])
        return attribute.painted(glyph, members) if attribute else glyph

    glyphs = [drawn.get(name) or undrawn(place) for place, name in enumerate(ids)]
    x, y, radius = np.array([(g.x, g.y, g.radius) for g in glyphs]).reshape(-1, 3).T
    rest = np.array([name not in drawn for name in ids], bool)
    x[rest], y[rest] = _in_rows(radius[rest])
    y[rest] += max((glyph.y + glyph.radius for glyph in shown), default=0) + 80
    colours, styles = [_main_colour(g) for g in glyphs], [g.style for g in glyphs]
    return network, Looks(x.round(1), y.round(1), radius.round(2), colours, styles)


def _in_rows(radius: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Places for discs, like words on a page that is about as wide as it is long."""
    room = 2 * radius + SHELF_GAP
    width = max(np.sqrt((room**2).sum()), 720)
    row, x = np.divmod(np.cumsum(room) - room / 2, width)
    heights = np.zeros(int(row.max(initial=0)) + 1)
    np.maximum.at(heights, row.astype(int), room)
    return x - width / 2, (np.cumsum(heights) - heights / 2)[row.astype(int)]


def _main_colour(glyph: Glyph) -> str:
    if glyph.slices:
        return max(glyph.slices, key=lambda piece: piece[1])[0]
    return glyph.colour or GLYPH_STYLES[glyph.style].colour


def original_network(subject: Subject) -> Network:
    """Each node with the best-ranked item that holds it, and the ranks of all that do."""
    summary, n = subject.summary, subject.summary.graph.node_count
    items, table = summary.items, members_table(summary, attributes=False)
    order, counts = np.argsort(items.members, kind="stable"), np.bincount(items.members, None, n)
    starts, is_free = np.cumsum([0, *counts]), counts == 0
    first = pa.array(np.append(order, 0)[starts[:-1]], mask=is_free)
    has_core = "core" in table
    ranks = pa.array(items.owners + 1, pa.int32())
    lists = pa.ListArray.from_arrays(starts, ranks.take(order).cast(pa.string()))
    columns = {
        "group": ranks.take(first),
        "group_type": pa.array(table["type"], pa.string()).take(first),
        "group_role": pa.array(table["role"], pa.string()).take(first),
        **({"group_core": pa.array(table["core"], pa.bool_()).take(first)} if has_core else {}),
        "group_count": pa.array(counts, pa.int32()),
        "groups": pc.if_else(is_free, None, pc.binary_join(lists, "|")),
    }
    marks = note_columns(subject.notebook, range(len(items)), "group_")
    marks.pop("group_note", None)  # as in the table of members
    columns |= {title: own.take(items.owners).take(first) for title, own in marks.items()}
    return part_network(summary.graph, columns)


def selection_network(subject: Subject) -> Network:
    part = subject.summary.inside(item := subject.chosen_item())
    marks = note_columns(subject.notebook, [item] * part.node_count, "item_")
    marks.pop("item_note", None)
    if core := members_table(subject.summary, item, attributes=False).get("core"):
        marks["item_core"] = pa.array(core).take(np.argsort(subject.summary.items.nodes(item)))
    return part_network(part, marks)


def part_network(part: Graph, marks: dict[str, pa.Array] | None = None) -> Network:
    """Nodes with their attributes, and links as they were read."""
    labels = {"label": part.names}
    nodes = pa.table(beside(labels | (marks or {}), part.attributes))
    ends = np.column_stack([part.links.source, part.links.target])
    edges = link_columns(part.links, "interaction")
    return Network(part.ids, nodes, ends, edges, part.direction != "undirected", True)
