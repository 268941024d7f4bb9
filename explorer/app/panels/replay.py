"""The replay bar under the canvas. `assets/replay.js` plays it."""

from dash import Dash, Input, dcc, html

from explorer.app.widgets import button, fragment, in_browser, register_fragment


def layout() -> html.Div:
    controls = [
        button("Play", id="replay-play", className="primary"),
        dcc.Slider(0, 1, 1, value=0, id="replay-slider", marks=None, updatemode="drag"),
        button("×", id="replay-close", className="close", aria_label="End the replay"),
    ]
    step = dcc.Store("replay-step")  # None while there is no replay
    return html.Div(
        [step, html.Div(controls, className="toolbar"), fragment("replay-bars")], id="replay"
    )


def register(app: Dash) -> None:
    register_fragment(app, "replay-bars")
    in_browser(app, "replayScrubbed", Input("replay-slider", "value"))
