"""A second summary of the same graph beside the first, with a linked selection."""

from __future__ import annotations

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html, no_update

from explorer.app import context, ids
from explorer.app.state import need, selected
from explorer.app.titles import run_title
from explorer.app.widgets import button, cytoscape, fragment, in_browser
from explorer.views.drawing import cytoscape as drawing
from explorer.views.drawing import svg
from explorer.views.html import render
from explorer.views.picture import Picture
from explorer.views.selection import item_id
from explorer.views.shapes import SummaryView

LEAST_OVERLAP = 0.25
"""Of the smaller of two items, for one to light up with the other."""


def layout() -> html.Div:
    close = button("×", data_second="", className="close", aria_label="Close the second summary")
    return html.Div(
        [
            dcc.Store(ids.SECOND),
            dcc.Store(ids.SECOND_DRAWN),
            dcc.Store(ids.SECOND_TAP),
            dcc.Store(ids.SECOND_SELECTION),
            html.Div([html.B(id="second-title"), close], className="canvas-title"),
            html.Div(id=ids.SECOND_SLOT, className="canvas"),
            fragment("second-legend"),
        ],
        id="second-pane",
        className="pane",
        hidden=True,
    )


def _likeness(view: SummaryView, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each item's overlap with the nodes, as a share of the smaller set, and of the union."""
    shared, sizes = view.overlaps(nodes), view.summary.items.sizes
    return shared / np.minimum(sizes, len(nodes)), shared / (sizes + len(nodes) - shared)


def _matching(main: SummaryView, other: SummaryView, selection: str | None) -> list[int]:
    """The other summary's items that overlap the selection, the likest first."""
    item, node = selected(selection, main, "item"), selected(selection, main, "node")
    if item is None and node is None:
        return []
    nodes = np.array([node]) if item is None else main.summary.items.nodes(item)
    of_smaller, of_union = _likeness(other, nodes)
    found = np.flatnonzero((of_smaller >= LEAST_OVERLAP) | (of_union == of_union.max(initial=1e-9)))
    return found[np.argsort(-of_union[found], kind="stable")][:1000].tolist()


def _pair(shown: str | None, second: str | None) -> tuple[SummaryView, SummaryView]:
    keys = need(shown), need(second)
    need(len({context.store().summary_entry(key).graph for key in keys}) == 1)
    return context.summary_view(keys[0]), context.summary_view(keys[1])


def register(app: Dash) -> None:
    in_browser(app, "secondDrawn", Input(ids.SECOND_DRAWN, "data"))
    in_browser(app, "secondFollow", Input(ids.SECOND, "data"))

    @app.callback(
        Output("second-pane", "hidden"),
        Output(ids.SECOND_SLOT, "children"),
        Output("second-title", "children"),
        Output("second-legend-html", "data"),
        Output(ids.SECOND_DRAWN, "data"),
        Input(ids.SECOND, "data"),
        Input(ids.GLYPH_COUNT, "value"),
        Input(ids.COLOUR, "value"),
        Input(ids.SECOND_SELECTION, "data"),
        Input(ids.SHOWN, "data"),
        State(ids.SECOND_DRAWN, "data"),
        prevent_initial_call=True,
    )
    def draw(
        second: str | None,
        count: int,
        colour: str | None,
        selection: str | None,
        shown: str | None,
        drawn: dict[str, Any] | None,
    ) -> tuple[Any, ...]:
        if not (key := second):
            return True, None, "", "", None
        (main, other), notebook = _pair(shown, second), context.notebook(key)
        lit = _matching(main, other, selection)
        picture = Picture(count=count, colour=colour, wanted=lit[:1])
        scene, entry = picture.scene(other, notebook), context.store().summary_entry(key)
        layout_key = str([key, colour, picture.framing(other, notebook)])
        canvas: Any = no_update
        if not drawn or drawn["layout"] != layout_key:
            canvas = cytoscape("second-canvas", drawing.elements(scene), layout_key)
        return (
            False,
            canvas,
            f"{run_title(entry)} · {entry.headline.value} {entry.headline.label}",
            render("legend", entries=svg.legend(scene), caption=scene.caption),
            {"layout": layout_key, "lit": [item_id(item) for item in lit]},
        )

    @app.callback(
        Output(ids.SELECTION, "data"),
        Input(ids.SECOND_TAP, "data"),
        State(ids.SECOND, "data"),
        State(ids.SHOWN, "data"),
        prevent_initial_call=True,
    )
    def select_likest(tap: dict[str, Any], second: str, shown: str | None) -> str:
        main, other = _pair(shown, second)
        item = selected(tap["selection"], other, "item")
        if item is None:
            return tap["selection"]
        likeness = _likeness(main, other.summary.items.nodes(item))[1]
        return item_id(int(likeness.argmax())) if likeness.any() else ""
