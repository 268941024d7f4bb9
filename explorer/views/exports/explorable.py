"""What lets a report be explored without the product: evidence, opened glyphs, and names."""

from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from explorer.phrases import whole_names
from explorer.views import naming
from explorer.views.attributes import coloured
from explorer.views.drawing.figure import close_up_svg
from explorer.views.drawing.flows import with_flows
from explorer.views.drawing.scene import Scene
from explorer.views.exports.figure import item_titles
from explorer.views.exports.subject import Subject
from explorer.views.reports.evidence import item_evidence

SEARCHED_NODES = 50_000
MOST_ARROWS = 120
"""An opened glyph with more edges has plain lines: their arrows would run together."""


class Explored(NamedTuple):
    item: int
    title: str
    evidence: Markup
    opened: Markup


def explored_items(subject: Subject, items: list[int]) -> list[Explored]:
    return [
        Explored(
            item,
            title,
            item_evidence(subject.view, subject.notebook, item, for_report=True),
            Markup(close_up_svg(_opened(subject, item), item, title)),
        )
        for item, title in item_titles(subject, items).items()
    ]


def _opened(subject: Subject, item: int) -> Scene:
    view = subject.view
    with whole_names():
        scene = Scene(*view.contents(view.glyph(item, 60), {}), "")
        if len(scene.links) <= MOST_ARROWS:
            scene = with_flows(scene, view.summary)
    attribute = view.colourings.get(subject.picture.colour or "")
    return coloured(scene, view.summary, attribute) if attribute else scene


def node_index(subject: Subject, items: list[int]) -> dict[str, Any]:
    """Columns of the nodes to search, best linked first, and the members of each of these items.

    Of a large graph, the items' members come before all other nodes.
    """
    summary, graph = subject.summary, subject.summary.graph
    is_member = np.zeros(graph.node_count, bool)
    is_member[summary.items.take(np.array(items, np.int64)).members] = True
    nodes = naming.best_known(graph, np.flatnonzero(is_member), SEARCHED_NODES)
    others = naming.best_known(graph, np.flatnonzero(~is_member), SEARCHED_NODES - len(nodes))
    nodes = naming.best_known(graph, np.concatenate([nodes, others]), SEARCHED_NODES)
    is_listed = np.zeros(graph.node_count, bool)
    is_listed[nodes] = True
    return {
        "total": graph.node_count,
        "noun": summary.NOUN,
        "nodes": nodes.tolist(),
        "names": graph.names_of(nodes),
        "ids": None if graph.labels is None else graph.ids_of(nodes),
        "degrees": graph.degrees[nodes].tolist(),
        "holders": summary.items.holders.counts(nodes).tolist(),
        "parts": [
            [item, role, part[is_listed[part]].tolist()]
            for item in items
            for role, part in zip(
                naming.roles(summary, item), summary.items.parts(item), strict=False
            )
        ],
    }
