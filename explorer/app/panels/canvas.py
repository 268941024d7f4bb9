"""The picture: the Cytoscape canvas, its controls and its legend."""

from __future__ import annotations

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

from explorer.app import context, ids, overlays
from explorer.app.messages import labelled
from explorer.app.panels import replay, side_by_side, timeline
from explorer.app.state import need
from explorer.app.titles import run_title
from explorer.app.widgets import (
    button,
    choice,
    cytoscape,
    fragment,
    in_browser,
    menu,
)
from explorer.methods.registry import method_named
from explorer.views.drawing import cytoscape as drawing
from explorer.views.drawing import svg
from explorer.views.html import render
from explorer.views.picture import Picture

COUNTS = (10, 20, 40, 80, 150, 300)


def layout() -> list[Any]:
    options = [
        html.Label(
            [html.Span("Glyphs"), choice(ids.GLYPH_COUNT, list(COUNTS), Picture().count)],
            className="field",
            id="glyph-field",
        ),
        dcc.Checklist([], [], id=ids.SWITCHES),
        button("Put dragged glyphs back", id=ids.MOVED_RESET, hidden=True),
        button("Replay step by step", id=ids.REPLAY_OPEN),
        button("Summarize what is unexplained", data_inside=""),
    ]
    toolbar = [
        dcc.RadioItems(
            {"summary": "Summary", "original": "Original"},
            "summary",
            id=ids.ORIGINAL,
            className="segments",
        ),
        html.Div(
            choice(ids.COLOUR, [], None, clearable=True, placeholder="Colour by…"), id="colouring"
        ),
        html.Div(
            choice(ids.OVERLAY, {}, None, clearable=True, placeholder="Show on it…"),
            id="overlaying",
            hidden=True,
        ),
        html.Span(className="spacer"),
        menu("View", options, id="view-menu"),
        button("−", data_zoom="0.7", aria_label="Zoom out"),
        button("+", data_zoom="1.4", aria_label="Zoom in"),
        button("Fit", data_zoom="0"),
    ]
    main = [
        html.Div(id="canvas-title", className="canvas-title"),
        fragment("trail"),
        html.Div(id=ids.CANVAS_SLOT, className="canvas", tabIndex=0, role="group"),
        fragment("legend"),
    ]
    return [
        dcc.Store(ids.DRAWN),
        dcc.Store(ids.OPENED, data=[]),
        dcc.Store(ids.MOVED, data=[]),
        dcc.Store(ids.WANTED, data=[]),
        dcc.Store(ids.PLACE),
        dcc.Store(ids.FOCUS),
        html.Div(toolbar, className="toolbar"),
        html.Div([html.Div(main, className="pane"), side_by_side.layout()], className="panes"),
        timeline.layout(),
        replay.layout(),
    ]


def register(app: Dash) -> None:
    in_browser(app, "placeChanged", Input(ids.PLACE, "data"))
    in_browser(app, "canvasDrawn", Input(ids.DRAWN, "data"))
    in_browser(app, "selectionChanged", Input(ids.SELECTION, "data"))
    side_by_side.register(app)
    timeline.register(app)

    @app.callback(
        Output("canvas-title", "children"),
        Output(ids.COLOUR, "options"),
        Output("colouring", "hidden"),
        Output(ids.SWITCHES, "options"),
        Output(ids.OVERLAY, "options"),
        Output("overlaying", "hidden"),
        Output("glyph-field", "hidden"),
        Input(ids.SHOWN, "data"),
        prevent_initial_call=True,
    )
    def show_controls(key: str | None) -> tuple[Any, ...]:
        view = context.summary_view(need(key))
        summary = view.summary
        title: list[Any] = [html.B(run_title(context.store().summary_entry(need(key))))]
        if after := (method := method_named(summary.method)).after:
            title.append(html.Small(after, title=method.attribution))
        if verdict := summary.verdict():
            title.append(html.P(labelled(verdict, summary.method), className="verdict"))
        if summary.notes:
            title.append(
                html.P(labelled(" ".join(summary.notes), summary.method), className="remark")
            )
        colours, others = list(view.colourings), overlays.choices(need(key)) if view.atlas else {}
        return title, colours, not colours, view.switches(), others, not others, bool(view.atlas)

    @app.callback(
        Output(ids.CANVAS_SLOT, "children"),
        Output(ids.DRAWN, "data"),
        Output("legend-html", "data"),
        Output("replay-bars-html", "data"),
        Output("trail-html", "data"),
        inputs={
            "key": Input(ids.SHOWN, "data"),
            "mode": Input(ids.ORIGINAL, "value"),
            "switches": Input(ids.SWITCHES, "value"),
            "step": Input(ids.REPLAY_STEP, "data"),
            "edits": Input(ids.NOTES_CHANGED, "data"),
            "choices": {
                "count": Input(ids.GLYPH_COUNT, "value"),
                "colour": Input(ids.COLOUR, "value"),
                "opened": Input(ids.OPENED, "data"),
                "moved": Input(ids.MOVED, "data"),
                "wanted": Input(ids.WANTED, "data"),
                "place": Input(ids.PLACE, "data"),
                "focus": Input(ids.FOCUS, "data"),
                "overlay": Input(ids.OVERLAY, "value"),
            },
            "drawn": State(ids.DRAWN, "data"),
        },
        prevent_initial_call=True,
    )
    def draw(
        key: str | None,
        mode: str,
        switches: list[str],
        step: int | None,
        edits: Any,
        choices: dict[str, Any],
        drawn: dict[str, Any] | None,
    ) -> tuple[Any, ...]:
        view, notebook = context.summary_view(need(key)), context.notebook(need(key))
        flags = {name: name in switches for name in view.switches()}
        picture = Picture(original=mode == "original", step=step, **choices | flags)
        findings = overlays.findings(need(key), picture.overlay)
        scene, steps = picture.scene(view, notebook, findings), view.step_count(picture.count)
        reached = picture.replay_step(view)
        bars = "" if reached is None else view.replay_bars(reached)
        elements = drawing.elements(scene, picture.movable(view, notebook))

        # A new layout gets a new canvas; all else changes the one there is.
        framing = picture.framing(view, notebook)
        moving = () if view.keeps_places(framing) else framing.wanted
        layout = str([key, mode, framing.count, moving, framing.hidden, step is None])
        canvas: Any = no_update
        if drawn and drawn["layout"] == layout:
            set_props("summary-canvas", {"elements": elements})
        else:
            canvas = cytoscape("summary-canvas", elements, layout)
        drawn = {"layout": layout, "summary": key, "picture": picture.model_dump(), "steps": steps}
        drawn["timed"] = view.graph.rows is not None and view.graph.rows.time is not None
        drawn["window"] = scene.window
        legend = render("legend", entries=svg.legend(scene), caption=scene.caption)
        return canvas, drawn, legend, bars, render("trail", trail=scene.trail)
