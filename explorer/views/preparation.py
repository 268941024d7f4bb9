"""Finding ahead all that would make a click read a whole large graph, or a whole large item.

To prepare gives the dotted names of the cached properties that are worth storing.
"""

import numpy as np

from explorer.answers import answers_of, keep_for
from explorer.graph import Graph
from explorer.graph.nearby import link_lists
from explorer.graph.search import name_index
from explorer.progress import Progress
from explorer.views import meaning, naming, timeline
from explorer.views.drawing.glyphs import Framing
from explorer.views.notes import Notebook
from explorer.views.picture import Picture
from explorer.views.reports import evidence, findings, ranking
from explorer.views.reports.rows import keep_row_facts
from explorer.views.selection import item_id, node_id
from explorer.views.shapes import SummaryView

REVISION = 4
"""Raise it when anything that is found here changes, so that what is stored is found anew."""
FIRST_ITEMS = 100
"""What the list and the picture open on."""
MOST_LARGE = 300
LARGE_MEMBERS, LARGE_VOLUME, LARGE_ROWS = 20_000, 1_000_000, 100_000
"""From which an item counts as large: its members, the sum of their degrees, or its rows."""


def prepare_graph(graph: Graph) -> list[str]:
    for work in (
        name_index,
        meaning.has_direction,
        meaning.has_signs,
        meaning.weights_in_order,
        timeline.activity,
    ):
        work(graph)
    names = ["degrees", "_edge_starts", "answers"]
    if meaning.telling_rows(graph) is None:  # the page never looks at them
        return names
    link_lists(graph)
    return [*names, "rows.index"]


def prepare_view(view: SummaryView, progress: Progress) -> list[str]:
    summary, notebook = view.summary, Notebook()
    answers_of(summary)
    if summary.IS_DETACHED or not len(summary.items):
        return []
    progress(0, "Scoring the findings")
    large, first = _large_items(view), np.arange(min(len(summary.items), FIRST_ITEMS))
    keep_for(summary, [*first.tolist(), *large])
    ranking.rows(view, notebook, first, summary.orders())
    progress(0.4, "Drawing the picture and the matrix")
    scene = Picture().scene(view, notebook)
    if not view.atlas:  # a supernode's partner may lie far down the list
        keep_for(summary, [glyph.item for glyph in scene.glyphs if glyph.item is not None])
        view.draw(Framing())
    if lanes := timeline.timeline_of(view):
        lanes.drawn(view, scene, scene)
    view.matrix.figure(None, None, None)
    view.score_details(brief=True)
    list(view.colourings)
    for order in findings.orders(view):
        keep_for(summary, top := findings.top_items(view, notebook, order))
        for item in top:
            findings.card(view, notebook, item, order)
    for done, item in enumerate(large):
        progress(0.7 + 0.3 * done / len(large), "Going through the largest items")
        keep_row_facts(summary, item_id(item))
        naming.short_label(summary, item)
        evidence.item_evidence(view, notebook, item)
    for node in _busiest_nodes(view.graph):
        keep_row_facts(summary, node_id(node))

    of_claims = ["cells", "_has_two_sides", *(column.key for column in summary.ORDERS)]
    of_claims += ["strangers"] * ("out_of_place" in of_claims)
    own = ["is_of_groups", "_cores", "items.sizes", "items.holders"]
    own += ["totals"] * ("totals" in vars(summary)) + [f"claims.{name}" for name in of_claims]
    names = [*view.prepared(), *(f"summary.{name}" for name in own)]
    # First, since the others may be reached through what is in it.
    return ["summary.answers", *names, *view.matrix.PREPARED]


def warm_up(view: SummaryView) -> None:
    """A click that nobody sees, so that the first real one finds its kernels loaded."""
    items, notebook = view.summary.items, Notebook()
    if len(items):
        evidence.item_evidence(view, notebook, int(items.kinds.argmin()))
        evidence.item_evidence(view, notebook, len(items) - 1)
        evidence.node_evidence(view, notebook, int(items.members[0]))


def _large_items(view: SummaryView) -> list[int]:
    graph, items = view.graph, view.summary.items

    def of_items(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values.astype(np.float32)[items.members], items.starts[:-1])

    load = np.maximum(items.sizes / LARGE_MEMBERS, of_items(graph.degrees) / LARGE_VOLUME)
    load = np.maximum(load, of_items(_rows_at(graph)) / LARGE_ROWS)
    return _largest(load)


def _busiest_nodes(graph: Graph) -> list[int]:
    return _largest(_rows_at(graph) / LARGE_ROWS)


def _rows_at(graph: Graph) -> np.ndarray:
    rows, count = meaning.telling_rows(graph), graph.node_count
    ends = () if rows is None else (rows.source, rows.target)
    return sum((np.bincount(end, minlength=count) for end in ends), np.zeros(count))


def _largest(load: np.ndarray) -> list[int]:
    found = np.flatnonzero(load >= 1)
    return found[np.argsort(-load[found], kind="stable")[:MOST_LARGE]].tolist()
