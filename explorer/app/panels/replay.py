"""The replay bar under the canvas. `assets/modules/replay.js` plays it."""

from dash import Dash, Input, dcc, html

from explorer.app import ids
from explorer.app.widgets import button, fragment, in_browser


def layout() -> html.Div:
    controls = [
        button("Play", id=ids.REPLAY_PLAY, className="primary"),
        dcc.Slider(0, 1, 1, value=0, id=ids.REPLAY_SLIDER, marks=None, updatemode="drag"),
        button("×", id=ids.REPLAY_CLOSE, className="close", aria_label="End the replay"),
    ]
    step = dcc.Store(ids.REPLAY_STEP)  # None while there is no replay
    return html.Div(
        [step, html.Div(controls, className="toolbar"), fragment("replay-bars")], id=ids.REPLAY
    )


def register(app: Dash) -> None:
    in_browser(app, "replayScrubbed", Input(ids.REPLAY_SLIDER, "value"))
