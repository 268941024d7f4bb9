"""The adjacency matrix. Zooming asks the server for a sharper picture of the window."""

from __future__ import annotations

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from explorer.app import context, ids
from explorer.app.state import need, selected, while_open
from explorer.app.widgets import chart, in_browser

HINT = (
    "Each dot is an edge, with the nodes ordered by the summary. Drag to zoom in, double-click to "
    "zoom out, click to select."
)


def layout() -> list[Any]:
    return [
        html.Div(html.P(HINT, className="muted"), className="toolbar"),
        html.Div(id="matrix-slot"),
    ]


def register(app: Dash) -> None:
    @app.callback(
        Output("matrix-slot", "children"),
        while_open("matrix"),
        State(ids.SELECTION, "data"),
        prevent_initial_call=True,
    )
    def mount(key: str | None, selection: str) -> list[Any] | None:
        if key is None:
            return None
        view = context.summary_view(need(key))
        if view.summary.IS_DETACHED:
            return [html.P("This summary keeps no nodes or edges, so it has no matrix.")]
        figure = view.matrix.figure(None, None, selected(selection, view, "item"))
        graph = chart(figure, "100%", id="matrix", config={"doubleClick": "autosize"})
        return [dcc.Store(ids.MATRIX_WINDOW, data={}), graph]

    in_browser(app, "matrixMoved", Input("matrix", "relayoutData"))

    @app.callback(
        Output("matrix", "figure"),
        Input(ids.MATRIX_WINDOW, "data"),
        Input(ids.SELECTION, "data"),
        State(ids.SHOWN, "data"),
        prevent_initial_call=True,
    )
    def sharpen(window: dict[str, Any], selection: str, key: str | None) -> dict[str, Any]:
        view = context.summary_view(need(key))
        across, down = (
            (window[f"{axis}.range[0]"], window[f"{axis}.range[1]"])
            if f"{axis}.range[0]" in window
            else None
            for axis in ("xaxis", "yaxis")
        )
        return view.matrix.figure(across, down, selected(selection, view, "item"))

    @app.callback(
        Output(ids.SELECTION, "data", allow_duplicate=True),
        Input("matrix", "clickData"),
        State(ids.SHOWN, "data"),
        prevent_initial_call=True,
    )
    def select(click: dict[str, Any] | None, key: str | None) -> str:
        point = need(click)["points"][0]
        return context.summary_view(need(key)).matrix.selection_at(point["x"], point["y"])
